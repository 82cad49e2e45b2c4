/*
 * Checking and reading options.
 */
#include "base/options.h"

#include "lib/stringinfo.h"
#include "utils/varlena.h"

#define DEFAULT_SEED 1

static bool
all_strings(const Json *array)
{
	for (int i = 0; i < array->n; i++)
		if (array->items[i]->kind != JSON_STRING)
			return false;
	return true;
}

static int
forms_of(const Json *value)
{
	switch (value->kind)
	{
		case JSON_BOOL:
			return OPTION_BOOL;
		case JSON_NUMBER:
			return OPTION_NUMBER | (value->number == rint(value->number) ? OPTION_INTEGER : 0);
		case JSON_STRING:
			return OPTION_TEXT;
		case JSON_ARRAY:
			return OPTION_ARRAY | (all_strings(value) ? OPTION_NAMES : 0);
		case JSON_OBJECT:
			return OPTION_OBJECT;
		default:
			return 0;
	}
}

static char *
forms_text(int forms)
{
	static const char *const names[] = {"true or false", "a number",		  "a whole number",
										"a string",		 "an array of names", "an array",
										"an object"};
	StringInfoData phrase;

	initStringInfo(&phrase);
	for (size_t i = 0; i < lengthof(names); i++)
		if (forms & (1 << i))
			appendStringInfo(&phrase, "%s%s", phrase.len > 0 ? " or " : "", names[i]);
	return phrase.data;
}

static void
check_value(const OptionSpec *spec, const Json *value)
{
	int n = 0;

	/* A number in quotes is a mistake of type, even where some other text is allowed. */
	if (value->kind == JSON_STRING && (spec->forms & OPTION_NUMBER) && spec->choices != NULL &&
		strcmp(value->text, spec->choices[0]) != 0)
		bad_argument(
			errmsg("option \"%s\" must be a number or \"%s\"", spec->name, spec->choices[0]),
			errhint("For example: {\"%s\": %s}.", spec->name, spec->example));
	if ((forms_of(value) & spec->forms) == 0)
		bad_argument(errmsg("option \"%s\" must be %s", spec->name, forms_text(spec->forms)),
					 errhint("For example: {\"%s\": %s}.", spec->name, spec->example));
	if (value->kind == JSON_NUMBER && !(value->number >= spec->low && value->number <= spec->high))
		bad_argument(errmsg("option \"%s\" must be between %s and %s", spec->name,
							number_text(spec->low), number_text(spec->high)),
					 errhint("For example: {\"%s\": %s}.", spec->name, spec->example));
	if (value->kind != JSON_STRING || spec->choices == NULL)
		return;
	for (; spec->choices[n] != NULL; n++)
		if (strcmp(spec->choices[n], value->text) == 0)
			return;
	bad_argument(errmsg("option \"%s\" cannot be \"%s\"", spec->name, clipped(value->text)),
				 errhint_nearest(value->text, spec->choices, n, "choices"));
}

static const OptionSpec *
find_spec(const OptionSpec *const *lists, const char *name)
{
	for (; *lists != NULL; lists++)
		for (const OptionSpec *spec = *lists; spec->name != NULL; spec++)
			if (strcmp(spec->name, name) == 0)
				return spec;
	return NULL;
}

bool
options_include(const OptionSpec *const *lists, const char *name)
{
	return find_spec(lists, name) != NULL;
}

/* Our option for a name that other tools use, or NULL. By spelling, "include" is nearest "exclude".
 */
static const char *
synonym(const OptionSpec *const *lists, const char *name)
{
	static const char *const pairs[][2] = {
		{"include", "columns"},	   {"features", "columns"},	 {"ignore", "exclude"},
		{"drop", "exclude"},	   {"smoothing", "alpha"},	 {"laplace", "alpha"},
		{"na", "missing"},		   {"na_values", "missing"}, {"discrete", "categorical"},
		{"numeric", "continuous"}, {"cuts", "bins"},		 {"breaks", "bins"},
		{"levels", "states"},	   {"random_state", "seed"}};

	for (size_t i = 0; i < lengthof(pairs); i++)
		if (strcmp(name, pairs[i][0]) == 0 && find_spec(lists, pairs[i][1]) != NULL)
			return pairs[i][1];
	return NULL;
}

const OptionSpec *
option_spec(const OptionSpec *const *lists, const char *name)
{
	const OptionSpec *found = find_spec(lists, name);
	const char *meant;
	Json *known;

	if (found != NULL)
		return found;

	/* The two kinds of weight give different answers, so the nearer spelling is no guide. */
	if (find_spec(lists, "sampling_weight") != NULL &&
		(strstr(name, "weight") != NULL || strcmp(name, "wt") == 0 ||
		 varstr_levenshtein(clipped(name), (int) strlen(clipped(name)), "weight",
							(int) strlen("weight"), 1, 1, 1, true) <= 2))
		bad_argument(
			errmsg("unknown option \"%s\"", clipped(name)),
			errhint("Use \"sampling_weight\" for survey weights, or \"weight\" for a count "
					"of identical rows."));
	meant = synonym(lists, name);
	known = json_new_object();
	for (; *lists != NULL; lists++)
		for (const OptionSpec *spec = *lists; spec->name != NULL; spec++)
			json_add(known, spec->name, NULL);
	bad_argument(errmsg("unknown option \"%s\"", clipped(name)),
				 errhint_nearest(meant != NULL ? meant : name, known->keys, known->n, "options"));
}

void
options_check(const Json *options, const OptionSpec *const *lists)
{
	if (options->kind != JSON_OBJECT)
		bad_argument(errmsg("options must be a JSON object"),
					 errhint("Write them as '{\"name\": value}'."));
	for (int i = 0; i < options->n; i++)
		check_value(option_spec(lists, options->keys[i]), options->items[i]);
}

void
options_exclusive(const Json *options, const char *one, const char *other)
{
	if (json_get(options, one) != NULL && json_get(options, other) != NULL)
		bad_argument(errmsg("options \"%s\" and \"%s\" cannot be used together", one, other),
					 errhint("Keep one of them."));
}

static const Json *
option_of_kind(const Json *options, const char *name, JsonKind kind)
{
	const Json *value = json_get(options, name);

	return value != NULL && value->kind == kind ? value : NULL;
}

bool
option_bool(const Json *options, const char *name, bool otherwise)
{
	const Json *value = option_of_kind(options, name, JSON_BOOL);

	return value != NULL ? value->number != 0 : otherwise;
}

double
option_number(const Json *options, const char *name, double otherwise)
{
	const Json *value = option_of_kind(options, name, JSON_NUMBER);

	return value != NULL ? value->number : otherwise;
}

int
option_int(const Json *options, const char *name, int otherwise)
{
	return (int) fmax(INT_MIN, fmin(option_number(options, name, otherwise), INT_MAX));
}

const char *
option_text(const Json *options, const char *name, const char *otherwise)
{
	const Json *value = option_of_kind(options, name, JSON_STRING);

	return value != NULL ? value->text : otherwise;
}

bool
option_is(const Json *options, const char *name, const char *value)
{
	return strcmp(option_text(options, name, ""), value) == 0;
}

uint64
option_seed(const Json *options)
{
	return (uint64) (int64) option_number(options, "seed", DEFAULT_SEED);
}

bool
spec_bool(const Json *options, const OptionSpec *list, const char *name)
{
	return option_bool(options, name, option_spec(OPTION_LISTS(list), name)->otherwise != 0);
}

double
spec_number(const Json *options, const OptionSpec *list, const char *name)
{
	return option_number(options, name, option_spec(OPTION_LISTS(list), name)->otherwise);
}

const char *
spec_choice(const Json *options, const OptionSpec *list, const char *name)
{
	return option_text(options, name, option_spec(OPTION_LISTS(list), name)->choices[0]);
}
