/*
 * bayes.import and bayes.export.
 */
#include "api/convert/values.h"
#include "api/convert/xml_elements.h"
#include "formats/exchange/formats.h"
#include "formats/exchange/model_json.h"
#include "formats/exchange/properties.h"
#include "formats/pictures/pictures.h"

#include "utils/builtins.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct Format
{
	const char *name;
	char *(*draw)(const Model *model); /* NULL for a file that can be read back */
	char *(*write)(const Model *model, bool portable);
	Stored *(*read)(const char *content);
	char *(*copy)(const Stored *stored); /* in place of "write", if the file holds every field */
} Format;

static Stored *
xmlbif_parse(const char *content)
{
	return xmlbif_read(xml_elements(content));
}

static const Format formats[] = {
	{"bif", NULL, bif_write, bif_read},
	{"xmlbif", NULL, xmlbif_write, xmlbif_parse},
	{"json", .read = model_json_read, .copy = model_json_write},
	{"dot", model_to_dot},
	{"mermaid", model_to_mermaid},
	{"svg", model_to_svg},
};

static const OptionSpec import_options[] = {{"target", OPTION_TEXT, "\"class\""},
											{"bins", OPTION_OBJECT, "{\"age\": [30, 50]}"},
											{"normalize", OPTION_BOOL, "true"},
											{NULL}};
static const OptionSpec file_options[] = {{"portable", OPTION_BOOL, "true"}, {NULL}};
static const OptionSpec no_options[] = {{NULL}};

/* The name of another format is no slip of the hand, so the nearest of ours would mislead. */
static int
errhint_format(const char *name, const char *const *known, int n)
{
	static const char *const foreign[] = {"net", "hugin", "dsc", "xdsl", "uai", "dne"};

	if (pg_strcasecmp(name, "bifxml") == 0 || pg_strcasecmp(name, "xml") == 0 ||
		pg_strcasecmp(name, "xbif") == 0)
		return errhint("Did you mean \"xmlbif\"?");
	if (pg_strcasecmp(name, "html") == 0)
		return errhint("bayes.report writes a model as an HTML page.");
	for (size_t i = 0; i < lengthof(foreign); i++)
		if (pg_strcasecmp(name, foreign[i]) == 0)
			return errhint("Use \"bif\" or \"xmlbif\", and convert the file with a tool such as "
						   "pyAgrum or bnlearn.");
	return errhint_nearest(name, known, n, "formats");
}

static const Format *
format_named(const char *name, bool to_read)
{
	const char *known[lengthof(formats)];
	int n = 0;

	for (size_t i = 0; i < lengthof(formats); i++)
	{
		if (to_read && formats[i].read == NULL)
			continue;
		if (pg_strcasecmp(name, formats[i].name) == 0)
			return &formats[i];
		known[n++] = formats[i].name;
	}
	bad_argument(
		errmsg("cannot %s the format \"%s\"", to_read ? "import" : "export", clipped(name)),
		errhint_format(name, known, n));
}

SQL_FUNCTION(bayes_import)
{
	const Format *format = format_named(string_argument(fcinfo, 1), true);
	const Json *options = options_argument(
		fcinfo, 2, OPTION_LISTS(format->copy != NULL ? no_options : import_options));
	const char *content = string_argument(fcinfo, 0);
	Stored *stored;
	Model *model;

	if (strlen(content) > MAX_FILE_BYTES)
		too_large(errmsg("the file is larger than %d MB", MAX_FILE_MEGABYTES),
				  errhint("Load its tables as rows, and use bayes.cpt and bayes.assemble."));
	if (strncmp(content, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		content += strlen(BYTE_ORDER_MARK);
	stored = format->read(content);
	if (format->copy != NULL)
		return stored_to_datum(stored);
	reading_options_apply(stored, options);
	model = model_load(stored);
	model->target = model_target(model, options, false);
	return model_to_datum(model);
}

SQL_FUNCTION(bayes_export)
{
	const Format *format = format_named(string_argument(fcinfo, 1), false);
	const Json *options = options_argument(
		fcinfo, 2, OPTION_LISTS(format->write != NULL ? file_options : no_options));
	const Model *model;

	if (format->copy != NULL)
	{
		Stored stored = stored_from_datum(PG_GETARG_DATUM(0));

		model_load(&stored); /* so that no file is written that import would refuse */
		PG_RETURN_TEXT_P(cstring_to_text(format->copy(&stored)));
	}
	model = model_from_datum(PG_GETARG_DATUM(0));
	require_form(model, format->read != NULL ? FORM_NETWORK : FORM_SEQUENCES,
				 psprintf("the format \"%s\"", format->name));
	PG_RETURN_TEXT_P(cstring_to_text(
		format->draw != NULL ? format->draw(model)
							 : format->write(model, option_bool(options, "portable", false))));
}
