/*
 * What a cell, a name or a label reads as.
 */
#include "assess/codebook/phrases.h"

#include "lib/stringinfo.h"

#define DIGITS "0123456789"

static const char refusals[] =
	"refused|refusal|refuse|refused to answer|declined to answer|decline to answer|"
	"decline to state|dont know|do not know|dk|dk na|dk ref|dk rf|dont recall|dont remember|cant remember|"
	"cant say|cannot say|cant choose|not sure|unsure|no opinion|unknown|prefer not to say|"
	"prefer not to answer|prefer not to disclose|prefer not to respond|prefer not say|"
	"rather not say|dont want to answer|do not wish to answer|no answer|not answered|unanswered|"
	"no response|not stated|not ascertained|not available|not asked|skipped|skipped on web|not applicable|"
	"inapplicable|does not apply|doesnt apply|does not apply to me|doesnt apply to me|"
	"choose not to answer|iap|n a|na|nan|null|missing|system missing|";

/* What may stand around those, as in "I don't know / Refused (vol.)". */
static const char fillers[] = "i|id|im|am|would|or|vol|volunteered|do not read|";

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool
is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static bool
is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static void
end_word(StringInfo words)
{
	if (words->len > 0 && words->data[words->len - 1] != ' ')
		appendStringInfoChar(words, ' ');
}

static char *
split_words(const char *text, bool is_name)
{
	StringInfoData words = {.data = palloc0(2 * strlen(text) + 2), .maxlen = 2 * strlen(text) + 2};

	for (const char *c = text; *c != '\0'; c++)
	{
		if (is_name && c > text &&
			((is_lower(c[-1]) && is_upper(*c)) || is_digit(c[-1]) != is_digit(*c)))
			end_word(&words);
		/* The curly apostrophe of UTF-8, then that of Windows code pages. */
		if (strncmp(c, "\xE2\x80\x99", 3) == 0)
			c += 2;
		else if (*c == '\'' || *c == '\x92')
			continue;
		else if (is_digit(*c) || is_lower(*c) || is_upper(*c) || IS_HIGHBIT_SET(*c))
			appendStringInfoChar(&words, (char) pg_ascii_tolower((unsigned char) *c));
		else
			end_word(&words);
	}
	end_word(&words);
	return words.data;
}

char *
plain_words(const char *text)
{
	return split_words(text, false);
}

char *
name_words(const char *name)
{
	return split_words(name, true);
}

/* The length of the phrase and its space, if the words start with it; or 0. */
static int
match(const char *words, const char *phrase)
{
	int n = 0;

	while (phrase[n] != '|' && phrase[n] == words[n])
		n++;
	return phrase[n] == '|' && words[n] == ' ' ? n + 1 : 0;
}

int
phrase_index(const char *words, const char *phrases)
{
	for (int i = 0; *phrases != '\0'; i++, phrases = strchr(phrases, '|') + 1)
		if (*words != '\0' && words[match(words, phrases)] == '\0')
			return i;
	return -1;
}

int
leading_phrase(const char *words, const char *phrases)
{
	int longest = 0;

	for (; *phrases != '\0'; phrases = strchr(phrases, '|') + 1)
		longest = Max(longest, match(words, phrases));
	return longest;
}

bool
has_phrase(const char *words, const char *phrases)
{
	for (; *words != '\0'; words = strchr(words, ' ') + 1)
		if (leading_phrase(words, phrases) > 0)
			return true;
	return false;
}

/* The whole text must be one: "Don't know how to register" is an answer. */
bool
reads_as_refusal(const char *text)
{
	const char *words = plain_words(text);
	bool found = false;

	/* The marks of SAS, Stata and others for a gap. */
	if (strcmp(text, "?") == 0 || strcmp(text, "\\N") == 0 ||
		(text[0] == '.' && (text[1] == '\0' || (is_lower(text[1]) && text[2] == '\0'))))
		return true;
	if (words[strspn(words, DIGITS)] == ' ')
		words = strchr(words, ' ') + 1;
	while (*words != '\0')
	{
		int length = leading_phrase(words, refusals);

		found |= length > 0;
		if (length == 0)
			length = leading_phrase(words, fillers);
		if (length == 0)
			return false;
		words += length;
	}
	return found;
}

/* Qualtrics writes three lines of headers, and SurveyMonkey two. */
bool
reads_as_header(const char *text)
{
	return strstr(text, "{\"ImportId\"") == text || strcmp(text, "Open-Ended Response") == 0 ||
		   strcmp(text, "Response") == 0;
}

/* Whether the text starts with the pattern, in which 9 is one or two digits and Y is four. */
static bool
starts_like(const char *text, const char *pattern)
{
	for (; *pattern != '\0'; pattern++)
	{
		size_t digits = strspn(text, DIGITS);

		if (*pattern == '9' || *pattern == 'Y')
		{
			if (*pattern == 'Y' ? digits != 4 : digits < 1 || digits > 2)
				return false;
			text += digits;
		}
		else if (*pattern == 'a' ? !is_lower(*text) && !is_upper(*text) : *text != *pattern)
			return false;
		else
			text++;
	}
	return true;
}

bool
reads_as_time(const char *text)
{
	static const char *const patterns[] = {"Y-9-9",	  "Y/9/9", "Y.9.9",	   "9/9/Y",		 "9-9-Y",
										   "9.9.Y",	  "9/9/9", "9:9:9",	   "9-aaa-Y",	 "9-aaa-9",
										   "9 aaa Y", "9aaaY", "aaa 9, Y", "aaa aaa 9 ", "aaa 9 Y"};

	for (size_t i = 0; i < lengthof(patterns); i++)
		if (starts_like(text, patterns[i]))
			return true;
	return false;
}

/* Digits and separators, between any sign, currency or percent mark. */
bool
reads_as_formatted(const char *text)
{
	static const char marks[] = " -+$%\xE2\x82\xAC\xC2\xA3\xA0";

	text += strspn(text, marks);
	if (!is_digit(*text))
		return false;
	text += strspn(text, DIGITS ",.' ");
	return strpbrk(text, "+-") == NULL && text[strspn(text, marks)] == '\0';
}
