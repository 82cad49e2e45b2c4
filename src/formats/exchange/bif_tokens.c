/*
 * Splitting BIF into tokens.
 */
#include "formats/exchange/bif_tokens.h"

#include "formats/exchange/formats.h"

#define NO_BREAK_SPACE "\xC2\xA0"

static bool
opens_comment(const char *at)
{
	return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static void
move_to(Tokens *tokens, const char *to)
{
	tokens->line += count_line_ends(tokens->rest, to);
	tokens->rest = to;
}

static void
skip_space(Tokens *tokens)
{
	for (;;)
	{
		const char *end;

		CHECK_FOR_INTERRUPTS();
		move_to(tokens, tokens->rest + strspn(tokens->rest, WHITE_SPACE));
		if (!opens_comment(tokens->rest))
			return;
		if (tokens->rest[1] == '/')
			tokens->rest += strcspn(tokens->rest, "\r\n");
		else if ((end = strstr(tokens->rest + 2, "*/")) != NULL)
			move_to(tokens, end + 2);
		else
			bad_file(tokens->line, "Close it with */.", "a comment never ends");
	}
}

/* The text between the quote at the cursor and the next on its line. */
static Span
take_quoted(Tokens *tokens)
{
	Span text = {tokens->rest + 1, (int) strcspn(tokens->rest + 1, "\"\r\n")};

	if (text.data[text.length] != '"')
		bad_file(tokens->line, "Close it on the same line.", "a quotation never ends");
	tokens->rest += text.length + 2;
	return text;
}

void
tokens_advance(Tokens *tokens)
{
	const char *start;

	skip_space(tokens);
	start = tokens->rest;
	if (*start == '"')
	{
		tokens->kind = TOKEN_QUOTED;
		tokens->text = take_quoted(tokens);
		return;
	}
	if (*start == '\0')
		tokens->kind = TOKEN_END;
	else if (strchr(BIF_MARKS, *tokens->rest++) != NULL)
		tokens->kind = TOKEN_MARK;
	else
	{
		tokens->kind = TOKEN_WORD;
		while (strchr(BIF_MARKS WHITE_SPACE, *tokens->rest) == NULL && !opens_comment(tokens->rest))
			tokens->rest++;
	}
	tokens->text = (Span){start, (int) (tokens->rest - start)};
}

Tokens
tokens_begin(const char *content)
{
	Tokens tokens = {.line = 1, .rest = content};

	tokens_advance(&tokens);
	return tokens;
}

bool
tokens_at(const Tokens *tokens, const char *syntax)
{
	return tokens->kind != TOKEN_QUOTED && strlen(syntax) == (size_t) tokens->text.length &&
		   pg_strncasecmp(tokens->text.data, syntax, tokens->text.length) == 0;
}

bool
tokens_accept(Tokens *tokens, const char *syntax)
{
	if (!tokens_at(tokens, syntax))
		return false;
	tokens_advance(tokens);
	return true;
}

void
tokens_expect(Tokens *tokens, const char *syntax)
{
	if (!tokens_accept(tokens, syntax))
		tokens_refuse(tokens, psprintf("\"%s\"", syntax));
}

void
tokens_refuse(const Tokens *tokens, const char *expected)
{
	if (tokens->kind == TOKEN_END)
		bad_file(tokens->line, "Check that the file is whole.", "expected %s, but the file ends",
				 expected);
	if (strstr(span_string(tokens->text), NO_BREAK_SPACE) != NULL)
		bad_file(tokens->line, "Replace no-break spaces with ordinary ones.",
				 "expected %s, but found a no-break space", expected);
	bad_file(tokens->line,
			 "Check the syntax up to here. A label with punctuation goes in double quotes.",
			 "expected %s, but found \"%s\"", expected, clipped(span_string(tokens->text)));
}

/* A property is free text up to a semicolon, so the // of an address in it is no comment. */
const char *
tokens_property(Tokens *tokens)
{
	Span text = {tokens->rest};
	int line = tokens->line;

	if (!tokens_at(tokens, "property"))
		return NULL;
	while (*tokens->rest != ';')
	{
		CHECK_FOR_INTERRUPTS();
		if (*tokens->rest == '\0')
			bad_file(line, "End it with a semicolon.", "a property never ends");
		if (*tokens->rest == '"' && tokens->rest[1 + strcspn(tokens->rest + 1, "\"\r\n")] == '"')
			take_quoted(tokens);
		else
			move_to(tokens, tokens->rest + 1);
	}
	text.length = (int) (tokens->rest++ - text.data);
	tokens_advance(tokens);
	return span_string(text);
}

/* Brackets may be part of a label, as in the name of a bin, but no other mark is. */
static bool
at_label(const Tokens *tokens, const char *ends)
{
	if (tokens->kind == TOKEN_MARK)
		return strchr(ends, *tokens->text.data) == NULL && strchr("()[]", *tokens->text.data);
	return tokens->kind != TOKEN_END;
}

/* Takes a label, and what follows it with nothing between but characters of "joints". */
static char *
take_label(Tokens *tokens, const char *ends, const char *joints)
{
	Span label = tokens->text;
	bool quoted = tokens->kind == TOKEN_QUOTED;

	for (tokens_advance(tokens); !quoted && tokens->kind != TOKEN_QUOTED && at_label(tokens, ends);
		 tokens_advance(tokens))
	{
		const char *end = label.data + label.length;

		if (end + strspn(end, joints) != tokens->text.data)
			break;
		label.length = (int) (tokens->rest - label.data);
	}
	return span_string(label);
}

static Strings
take_labels(Tokens *tokens, const char *ends, const char *joints)
{
	Strings labels = {0};
	int64 capacity = 0;

	while (at_label(tokens, ends))
	{
		strings_append(&labels, &capacity, take_label(tokens, ends, joints));
		tokens_accept(tokens, ",");
	}
	return labels;
}

LabelList
tokens_labels(Tokens *tokens, const char *ends)
{
	Tokens again = *tokens;

	return (LabelList){take_labels(tokens, ends, " \t"), take_labels(&again, ends, "")};
}
