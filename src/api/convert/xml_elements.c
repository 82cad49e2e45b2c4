/*
 * Parsing XML with the routines behind the server's XMLTABLE. They load nothing external and turn
 * libxml2's errors into the server's, and using them needs none of libxml2's headers.
 */
#include "api/convert/xml_elements.h"

#include "formats/exchange/draft.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/execnodes.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/xml.h"

/* libxml2 cannot be cancelled while it parses, and allocates outside the memory contexts. */
#define MAX_ELEMENTS 1000000
#define MAX_ATTRIBUTES 100 /* it compares every two of one tag */
#define BYTES_PER_ELEMENT 600.0
#define COPIES_OF_TEXT 6.0

enum
{
	COLUMN_NAME,
	COLUMN_DEPTH,
	COLUMN_TYPE,
	COLUMN_TEXT,
	N_COLUMNS
};

static const char *const column_paths[N_COLUMNS] = {"local-name()", "string(count(ancestor::*))",
													"string(@TYPE | @type)",
													"string(self::*[not(*)])"};

static bool
starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* Past the comment, CDATA section or instruction that opens here; or else past one byte. */
static const char *
skip_verbatim(const char *at)
{
	static const char *const brackets[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}};

	for (size_t i = 0; i < lengthof(brackets); i++)
		if (starts_with(at, brackets[i][0]))
		{
			const char *end = strstr(at + strlen(brackets[i][0]), brackets[i][1]);

			return end != NULL ? end + strlen(brackets[i][1]) : at + strlen(at);
		}
	return at + 1;
}

/* The server reads an entity that it cannot load as empty, which would change a label silently. */
static void
check_reference(const char *at, int line)
{
	static const char *const known[] = {"&#", "&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};

	for (size_t i = 0; i < lengthof(known); i++)
		if (starts_with(at, known[i]))
			return;
	bad_file(line, "Write an ampersand as &amp;, and any other character as itself.",
			 "\"&\" does not begin one of XML's own entities");
}

/* The server's message for these has no line. */
static void
check_comment(const char *comment, int line)
{
	const char *dashes = strstr(comment + strlen("<!--"), "--");

	if (dashes == NULL)
		bad_file(line, "Close it with -->.", "a comment never ends");
	if (dashes[2] != '>')
		bad_file(line + count_line_ends(comment, dashes),
				 "XML allows two hyphens in a comment only in the --> that closes it.",
				 "a comment holds \"--\"");
}

static int
count_attributes(const char *tag, int line)
{
	char quote = '\0';
	int n = 0;

	for (const char *at = tag + 1; *at != '\0' && *at != '<' && (quote || *at != '>'); at++)
		if (*at == quote)
			quote = '\0';
		else if (!quote && (*at == '"' || *at == '\''))
		{
			quote = *at;
			n++;
		}
	if (n > MAX_ATTRIBUTES)
		too_large(errmsg("line %d: a tag has more than %d attributes", line, MAX_ATTRIBUTES),
				  errhint("Remove them: only TYPE is read."));
	return n;
}

/*
 * XPath cannot tell an element's line, so this makes an Element for each start tag in the text.
 * "nodes" also counts attributes, comments and other markup, which cost libxml2 as much.
 */
static Element *
locate_elements(const char *content, int *n, int *nodes)
{
	Element *elements = NULL;
	int64 capacity = 0;
	const char *counted = content;
	int line = 1;

	*n = *nodes = 0;
	for (const char *at = content; (at = strpbrk(at, "<&")) != NULL; at = skip_verbatim(at))
	{
		bool is_element;

		CHECK_FOR_INTERRUPTS();
		line += count_line_ends(counted, at);
		counted = at;
		if (*at == '&')
			check_reference(at, line);
		if (starts_with(at, "<!--"))
			check_comment(at, line);
		if (*at == '&' || at[1] == '/')
			continue;
		is_element = strchr("!?", at[1]) == NULL;
		*nodes += 1 + (is_element ? count_attributes(at, line) : 0);
		if (*nodes > MAX_ELEMENTS)
			too_large(errmsg("line %d: the file has more than %d elements", line, MAX_ELEMENTS),
					  errhint("Use the format \"bif\". Attributes and comments count too."));
		if (!is_element)
			continue;
		reserve_array(CurrentMemoryContext, Element, elements, capacity, *n + 2);
		elements[(*n)++].line = line;
	}
	return elements;
}

/*
 * The text as libxml2 should see it: in UTF-8 whatever its declaration says, and with the lines
 * that the user sees. The server would drop a line end at the very start, hence the space.
 */
static Datum
document_of(const char *content)
{
	char *copy = psprintf(" %s", pg_server_to_any(content, (int) strlen(content), PG_UTF8));
	char *start = copy + strspn(copy, WHITE_SPACE);
	const char *end = starts_with(start, "<?xml") ? strstr(start, "?>") : NULL;

	for (char *at = copy; (at = strchr(at, '\r')) != NULL; at++)
		if (at[1] != '\n')
			*at = '\n';
	for (char *at = start; end != NULL && at < end + 2; at++)
		if (*at != '\n')
			*at = ' ';
	return CStringGetTextDatum(copy);
}

static const char *
column_text(TableFuncScanState *state, int column)
{
	bool is_null;
	Datum value = XmlTableRoutine.GetValue(state, column, TEXTOID, -1, &is_null);
	const char *utf8 = is_null ? "" : TextDatumGetCString(value);

	return pg_any_to_server(utf8, (int) strlen(utf8), PG_UTF8);
}

static void
fetch_elements(TableFuncScanState *state, Datum document, Element *elements, int n)
{
	int i = 0;

	XmlTableRoutine.SetDocument(state, document);
	XmlTableRoutine.SetRowFilter(state, "/descendant::*");
	for (int column = 0; column < N_COLUMNS; column++)
		XmlTableRoutine.SetColumnFilter(state, column_paths[column], column);
	for (; XmlTableRoutine.FetchRow(state); i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (i == n)
			bad_file(1, "Remove the DOCTYPE.", "the DOCTYPE holds markup in a quoted value");
		elements[i].name = column_text(state, COLUMN_NAME);
		elements[i].depth = pg_strtoint32(column_text(state, COLUMN_DEPTH));
		elements[i].type = column_text(state, COLUMN_TYPE);
		elements[i].text = column_text(state, COLUMN_TEXT);
	}
	if (i == 0)
		bad_file(1, "Pass the whole content of the file.", "the file has no elements");
	elements[i].depth = -1;
}

static void
hint_at_syntax(void *unused)
{
	if (geterrcode() == ERRCODE_INVALID_XML_DOCUMENT)
		errhint("Check that the file is whole, and that \"<\" in a label is written as &lt;.");
}

static void
parse(Datum document, Element *elements, int n)
{
	FmgrInfo inputs[N_COLUMNS];
	Oid parameters[N_COLUMNS] = {0};
	TableFuncScanState *state = makeNode(TableFuncScanState);
	ErrorContextCallback hint = {.previous = error_context_stack, .callback = hint_at_syntax};

	for (int column = 0; column < N_COLUMNS; column++)
		fmgr_info(F_TEXTIN, &inputs[column]);
	state->in_functions = inputs;
	state->typioparams = parameters;
	XmlTableRoutine.InitOpaque(state, N_COLUMNS);
	PG_TRY();
	{
		error_context_stack = &hint; /* until the block ends */
		fetch_elements(state, document, elements, n);
	}
	PG_FINALLY();
	{
		XmlTableRoutine.DestroyOpaque(state);
	}
	PG_END_TRY();
}

Element *
xml_elements(const char *content)
{
	const char *entity = strstr(content, "<!ENTITY");
	Element *elements;
	int n;
	int nodes;

	if (entity != NULL)
		bad_file(1 + count_line_ends(content, entity),
				 "Write the entity's text where it is used, and remove the declaration.",
				 "the file declares an entity");
	elements = locate_elements(content, &n, &nodes);
	if (n == 0 || content[strspn(content, WHITE_SPACE)] != '<')
		bad_file(1, "For BIF, use the format \"bif\".", "the file is not XML");
	memory_require(BYTES_PER_ELEMENT * nodes + COPIES_OF_TEXT * (double) strlen(content),
				   "parsing the XML", "use the format \"bif\"");
	parse(document_of(content), elements, n);
	return elements;
}
