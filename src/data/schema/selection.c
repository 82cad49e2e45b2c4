/*
 * Which columns a learner uses. declaration.c makes their variables.
 */
#include "data/schema/selection.h"

#include "data/design/design.h"
#include "data/schema/structure.h"

const OptionSpec column_options[] = {
	{"columns", OPTION_NAMES, "[\"age\", \"region\"]"},
	{"exclude", OPTION_NAMES, "[\"id\"]"},
	{"categorical", OPTION_NAMES, "[\"score\"]"},
	{"continuous", OPTION_NAMES, "[\"age\"]"},
	{"proportions", OPTION_NAMES, "[\"share\"]"},
	{"words", OPTION_NAMES, "[\"comment\"]"},
	{"sets", OPTION_NAMES, "[\"brands\"]"},
	{"bins", OPTION_OBJECT, "{\"age\": [30, 50], \"income\": 5}"},
	{"states", OPTION_OBJECT, "{\"q1\": [\"low\", \"mid\", \"high\"]}"},
	{"missing", OPTION_ARRAY | OPTION_OBJECT, "{\"q1\": [8, 9]}"},
	{"missing_as_state", OPTION_NAMES, "[\"income\"]"},
	{"normalize", OPTION_BOOL, "true"},
	{"max_states", OPTION_INTEGER, "5000", 1, MAX_STATES},
	LABEL_OPTIONS,
	{"max_words", OPTION_INTEGER, "10000", 1, 2e9},
	{NULL}};

/* Which rows count, and how much, both in learning and in judging a model. */
const OptionSpec weight_options[] = {{"subgroup", OPTION_TEXT, "\"is_adult\""},
									 {"weight", OPTION_TEXT, "\"n\""},
									 {"sampling_weight", OPTION_TEXT, "\"wt\""},
									 {NULL}};

const char *
weight_column(const Json *options)
{
	options_exclusive(options, "weight", "sampling_weight");
	return option_text(options, "weight", option_text(options, "sampling_weight", NULL));
}

static bool
option_names(const Json *options, const char *option, const char *name)
{
	const Json *value = json_get(options, option);

	return json_lists(value, name) || json_get(value, name) != NULL;
}

static const char *
structure_option(const Json *options)
{
	return json_get(options, "cliques") != NULL ? "cliques" : "structure";
}

static void
mention(Selection *selection, const char *name, const char *option)
{
	if (name != NULL && !option_names(selection->options, "hidden", name))
		json_add(selection->mentions, name, json_string(option));
}

static bool
is_for_display(const char *option)
{
	return strcmp(option, "labels") == 0 || strcmp(option, "state_labels") == 0;
}

/* Neither a pattern nor a label mentions a column, so neither brings in a primary key. */
static void
collect_mentions(Selection *selection)
{
	const Json *options = selection->options;
	const Json *margins = json_get(options, "margins");

	for (int i = 0; margins != NULL && i < margins->n; i++)
		mention(selection, margins->keys[i], "margins");
	mention(selection, selection->target, "target");
	mention(selection, selection->steps, "steps");
	mention(selection, option_text(options, "noise_sd", NULL), "noise_sd");
	mention(selection, option_text(options, "root", NULL), "root");
	for (int i = 0; i < selection->structured.n; i++)
		mention(selection, selection->structured.words[i], structure_option(options));
	for (const char *const *option = naming_options; *option != NULL; option++)
		for (int i = 0; !is_for_display(*option) && i < naming_count(options, *option); i++)
			if (!naming_is_pattern(selection->naming, naming_entry(options, *option, i)))
				mention(selection, naming_entry(options, *option, i), *option);
}

/* A name that the model needs must not also be left out or used as the weight. */
static void
check_needed(const Selection *selection, const char *name, const char *role)
{
	if (option_names(selection->options, "exclude", name))
		bad_argument(errmsg("\"%s\" is both %s and in option \"exclude\"", clipped(name), role),
					 errhint("Remove it from one of them."));
	if (selection->weight != NULL && strcmp(selection->weight, name) == 0)
		bad_argument(errmsg("\"%s\" is both %s and the weight", clipped(name), role),
					 errhint("To use a column for both, select it twice under different names."));
}

/* Every hidden variable and the target must have a place in the structure. */
static void
check_structure(const Selection *selection)
{
	const Dictionary *names = &selection->structured;
	const Json *hidden = json_get(selection->options, "hidden");
	const Json *columns = json_get(selection->options, "columns");

	for (int i = -1; i < (hidden != NULL ? hidden->n : 0); i++)
	{
		const char *name = i < 0 ? selection->target : hidden->keys[i];

		if (name != NULL && dictionary_find(names, span_of(name)) < 0)
			bad_argument(errmsg("\"%s\", named in option \"%s\", is not in the structure",
								clipped(name), i < 0 ? "target" : "hidden"),
						 errhint_nearest(name, names->words, names->n, "structure's variables"));
	}
	for (int i = 0; i < names->n; i++)
	{
		const char *name = names->words[i];

		check_needed(selection, name, "in the structure");
		if (columns != NULL && naming_match(selection->naming, "columns", name).rank == 0 &&
			json_get(hidden, name) == NULL && !option_is(selection->options, "target", name))
			bad_argument(
				errmsg("\"%s\" is in the structure but not in option \"columns\"", clipped(name)),
				errhint("Leave out \"columns\": the structure chooses them."));
	}
}

Selection *
selection_create(const Json *options, Reading reading)
{
	Selection *selection = new_object(Selection);
	const Json *structure = json_get(options, structure_option(options));
	const Json *columns = json_get(options, "columns");

	selection->reading = reading;
	selection->options = options;
	selection->target = option_text(options, "target", NULL);
	selection->weight = weight_column(options);
	selection->max_states = option_int(options, "max_states", DEFAULT_MAX_STATES);
	selection->steps = option_text(options, "steps", NULL);
	selection->listed = structure != NULL || columns != NULL || selection->steps != NULL;
	selection->naming = naming_create(options);
	dictionary_init(&selection->structured, CurrentMemoryContext);
	if (selection->target != NULL)
		check_needed(selection, selection->target, "the target");
	if (option_text(options, "noise_sd", NULL) != NULL)
		check_needed(selection, option_text(options, "noise_sd", NULL), "the noise");
	for (int i = 0; i < naming_count(options, "covariates"); i++)
		check_needed(selection, naming_entry(options, "covariates", i), "a covariate");
	if (selection->steps != NULL)
		check_needed(selection, selection->steps, "the sequence");
	if (structure != NULL)
	{
		structure_names(structure, &selection->structured);
		check_structure(selection);
	}
	return selection;
}

/* Must come before the first variable is chosen. "columns" may be a first jsonb row's keys. */
void
selection_start(Selection *selection, const Dictionary *columns)
{
	naming_settle(selection->naming, columns);
	selection->mentions = json_new_object();
	collect_mentions(selection);
}

void
require_column(const Dictionary *columns, const char *name, const char *option)
{
	if (dictionary_find(columns, span_of(name)) < 0)
		fail(
			ERRCODE_UNDEFINED_COLUMN,
			errmsg("the row has no column \"%s\", named in \"%s\"", clipped(name), option),
			strcmp(option, "structure") == 0
				? errdetail("A variable without a column must be in option \"hidden\" of bayes.em.")
				: 0,
			errhint_nearest(name, columns->words, columns->n, "columns"));
}

/* For rows of a type, whose columns are all known: every name and pattern must find one. */
void
selection_require_columns(const Selection *selection, const Dictionary *columns)
{
	const Json *options = selection->options;

	for (int i = 0; i < selection->mentions->n; i++)
		require_column(columns, selection->mentions->keys[i], selection->mentions->items[i]->text);
	for (const char *const *option = naming_options; *option != NULL; option++)
		for (int i = 0; is_for_display(*option) && i < naming_count(options, *option); i++)
		{
			const char *name = naming_entry(options, *option, i);

			if (!name_is_pattern(name) && !option_names(options, "hidden", name))
				require_column(columns, name, *option);
		}
	naming_require_matches(selection->naming, columns);
}

bool
selection_wants(const Selection *selection, const char *name)
{
	const Json *options = selection->options;
	int excluded = naming_match(selection->naming, "exclude", name).rank;
	int listed = json_get(options, structure_option(options)) == NULL
					 ? naming_match(selection->naming, "columns", name).rank
					 : 0;

	listed = Max(listed, naming_match(selection->naming, "covariates", name).rank);
	if (selection->withheld != NULL && dictionary_find(selection->withheld, span_of(name)) >= 0)
		return false;
	if (excluded == RANK_EXACT || option_names(options, "hidden", name) ||
		(selection->weight != NULL && strcmp(selection->weight, name) == 0))
		return false;
	if (listed == RANK_EXACT || dictionary_find(&selection->structured, span_of(name)) >= 0 ||
		option_is(options, "target", name) || option_is(options, "noise_sd", name) ||
		option_is(options, "steps", name))
		return true;
	if (design_uses(options, name) ||
		naming_match(selection->naming, "replicate_weights", name).rank > 0)
		return false;
	return (excluded == 0 || option_is(options, "root", name)) &&
		   (listed > 0 || !selection->listed);
}
