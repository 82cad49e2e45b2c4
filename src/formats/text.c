/*
 * Escaping, wrapping and measuring text.
 */
#include "formats/text.h"

#include "data/schema/label.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/xml.h"

#define LINE_COLUMNS 24

/* XML cannot hold most control characters, U+FFFE or U+FFFF, even as references. */
static char *
printable_text(const char *text)
{
	bool unicode = GetDatabaseEncoding() == PG_UTF8;
	StringInfoData out;

	initStringInfo(&out);
	for (const char *c = text; *c != '\0'; c += pg_mblen(c))
	{
		CHECK_FOR_INTERRUPTS();
		if (*c == '\r' && c[1] == '\n')
			continue;
		if (*c == '\r' || *c == '\n')
			appendStringInfoChar(&out, '\n');
		else if (*c == '\t')
			appendStringInfoChar(&out, ' ');
		else if ((unsigned char) *c < ' ' || *c == '\x7f')
			appendStringInfo(&out, "\\x%02X", *c);
		else if (unicode && (utf8_to_unicode((const unsigned char *) c) | 1) == 0xFFFF)
			appendStringInfo(&out, "\\u%04X", utf8_to_unicode((const unsigned char *) c));
		else
			appendBinaryStringInfo(&out, c, pg_mblen(c));
	}
	return out.data;
}

/* A byte that is not UTF-8, as SQL_ASCII may hold, is taken for LATIN1. */
char *
markup_in_ascii(const char *markup)
{
	Span utf8 = label_in_utf8(span_of(markup));
	StringInfoData out;

	initStringInfo(&out);
	for (int i = 0, length; i < utf8.length; i += Max(length, 1))
	{
		const unsigned char *c = (const unsigned char *) utf8.data + i;

		CHECK_FOR_INTERRUPTS();
		length = IS_HIGHBIT_SET(*c)
					 ? pg_encoding_verifymbchar(PG_UTF8, (const char *) c, utf8.length - i)
					 : 1;
		if (length == 1)
			appendStringInfoChar(&out, (char) *c);
		else
			appendStringInfo(&out, "&#%u;", length > 1 ? utf8_to_unicode(c) : *c);
	}
	return out.data;
}

char *
markup_text(const char *text)
{
	return markup_in_ascii(escape_xml(printable_text(text)));
}

/* Where the line that starts here ends: between words, if it can. */
static const char *
line_end(const char *start)
{
	const char *c = start;
	const char *gap = NULL;
	int columns = 0;

	for (; *c != '\0' && *c != '\n'; c += pg_mblen(c))
	{
		if (*c == ' ' && c > start)
			gap = c;
		columns += Max(pg_dsplen(c), 0);
		if (columns > LINE_COLUMNS)
			return gap != NULL ? gap : c;
		if (*c == '_' && columns > LINE_COLUMNS / 3)
			gap = c + 1;
	}
	return c;
}

Lines
wrap_text(const char *text)
{
	const char *start = printable_text(text);
	Lines lines = {0};

	do
	{
		const char *end = line_end(start);

		CHECK_FOR_INTERRUPTS();
		/* Long names often differ only at the end, so the last line is kept. */
		if (lines.n == MAX_LINES)
			lines.text[--lines.n - 1] = "...";
		lines.text[lines.n++] = pnstrdup(start, end - start);
		start = end + (*end == ' ' || *end == '\n');
	} while (*start != '\0');
	return lines;
}

static double
character_width(const char *c)
{
	if (IS_HIGHBIT_SET(*c))
		return pg_dsplen(c) > 1 ? 1.25 : 0.8 * Max(pg_dsplen(c), 0);
	if (strchr("mwMW@%", *c) != NULL)
		return 1;
	if (strchr("fijlrtI .,:;'!|()[]/\\-", *c) != NULL)
		return 0.38;
	return (*c >= 'a' && *c <= 'z') || *c == '_' ? 0.62 : 0.74;
}

double
text_width(const char *line)
{
	double width = 0;

	for (const char *c = line; *c != '\0'; c += pg_mblen(c))
		width += character_width(c);
	return width;
}
