/*
 * From columns and options to variables.
 */
#include "data/schema/selection.h"

#include "data/schema/structure.h"
#include "utils/builtins.h"

#define MAX_MISSING_CODES 1000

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
	{"max_words", OPTION_INTEGER, "10000", 1, 2e9},
	{NULL}};

const OptionSpec weight_options[] = {
	{"weight", OPTION_TEXT, "\"n\""}, {"sampling_weight", OPTION_TEXT, "\"wt\""}, {NULL}};

/* The options that set a variable's kind. */
static const struct
{
	const char *option;
	VarKind kind;
} overrides[] = {{"categorical", VAR_CATEGORICAL},
				 {"continuous", VAR_GAUSSIAN},
				 {"proportions", VAR_BETA},
				 {"words", VAR_WORDS},
				 {"sets", VAR_SET},
				 {"bins", VAR_GAUSSIAN}};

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

static void
mention(Selection *selection, const char *name, const char *option)
{
	if (name != NULL && !option_names(selection->options, "hidden", name))
		json_add(selection->mentions, name, json_string(option));
}

static void
collect_mentions(Selection *selection, const char *structure_option)
{
	static const char *const lists[] = {
		"columns", "exclude", "categorical", "continuous", "proportions",	  "words",
		"sets",	   "bins",	  "states",		 "missing",	   "missing_as_state"};
	const Json *options = selection->options;

	mention(selection, selection->target, "target");
	mention(selection, selection->steps, "steps");
	mention(selection, option_text(options, "noise_sd", NULL), "noise_sd");
	mention(selection, option_text(options, "root", NULL), "root");
	for (int i = 0; i < selection->chosen.n; i++)
		mention(selection, selection->chosen.words[i], structure_option);
	for (size_t i = 0; i < lengthof(lists); i++)
	{
		const Json *list = json_get(options, lists[i]);

		if (list == NULL || (list->kind == JSON_ARRAY && strcmp(lists[i], "missing") == 0))
			continue;
		for (int j = 0; j < list->n; j++)
			mention(selection, list->keys != NULL ? list->keys[j] : list->items[j]->text, lists[i]);
	}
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
	const Dictionary *names = &selection->chosen;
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
		if (columns != NULL && !json_lists(columns, name) && json_get(hidden, name) == NULL &&
			!option_is(selection->options, "target", name))
			bad_argument(
				errmsg("\"%s\" is in the structure but not in option \"columns\"", clipped(name)),
				errhint("Leave out \"columns\": the structure chooses them."));
	}
}

Selection *
selection_create(const Json *options, Reading reading)
{
	Selection *selection = new_object(Selection);
	const char *structure_option = json_get(options, "cliques") != NULL ? "cliques" : "structure";
	const Json *structure = json_get(options, structure_option);
	const Json *columns = json_get(options, "columns");

	selection->reading = reading;
	selection->options = options;
	selection->target = option_text(options, "target", NULL);
	selection->weight = weight_column(options);
	selection->max_states = option_int(options, "max_states", DEFAULT_MAX_STATES);
	selection->steps = option_text(options, "steps", NULL);
	selection->listed = structure != NULL || columns != NULL || selection->steps != NULL;
	selection->mentions = json_new_object();
	dictionary_init(&selection->chosen, CurrentMemoryContext);
	if (selection->target != NULL)
		check_needed(selection, selection->target, "the target");
	if (option_text(options, "noise_sd", NULL) != NULL)
		check_needed(selection, option_text(options, "noise_sd", NULL), "the noise");
	if (selection->steps != NULL)
		check_needed(selection, selection->steps, "the sequence");
	if (structure != NULL)
	{
		structure_names(structure, &selection->chosen);
		check_structure(selection);
	}
	collect_mentions(selection, structure_option);
	for (int i = 0; structure == NULL && columns != NULL && i < columns->n; i++)
		if (dictionary_find(&selection->chosen, span_of(columns->items[i]->text)) < 0)
			dictionary_add(&selection->chosen, span_of(columns->items[i]->text));
	return selection;
}

bool
selection_wants(const Selection *selection, const char *name)
{
	if (option_names(selection->options, "exclude", name) ||
		option_names(selection->options, "hidden", name) ||
		(selection->weight != NULL && strcmp(selection->weight, name) == 0))
		return false;
	return !selection->listed || dictionary_find(&selection->chosen, span_of(name)) >= 0 ||
		   option_is(selection->options, "target", name) ||
		   option_is(selection->options, "noise_sd", name) ||
		   option_is(selection->options, "steps", name);
}

/* The option that sets this column's kind, or NULL. */
static const char *
find_override(const Json *options, const char *name, VarKind *kind)
{
	const char *found = NULL;

	for (size_t i = 0; i < lengthof(overrides); i++)
	{
		if (!option_names(options, overrides[i].option, name))
			continue;
		if (found != NULL && *kind != overrides[i].kind)
			bad_argument(errmsg("column \"%s\" is in both option \"%s\" and option \"%s\"", name,
								found, overrides[i].option),
						 errhint("Keep it in one of them."));
		found = overrides[i].option;
		*kind = overrides[i].kind;
	}
	return found;
}

static const Json *
checked_labels(const Json *list, const char *option, const char *name, int limit)
{
	bool valid = list->kind == JSON_ARRAY && list->n <= limit;

	for (int i = 0; valid && i < list->n; i++)
		valid = list->items[i]->text != NULL;
	if (!valid)
		bad_argument(errmsg("option \"%s\" must give column \"%s\" an array of at most %d labels",
							option, name, limit),
					 errhint("For example: {\"%s\": {\"%s\": [\"a\", 9]}}.", option, name));
	return list;
}

static void
set_missing(Variable *var, const Json *missing)
{
	if (missing != NULL && missing->kind == JSON_OBJECT)
		missing = json_get(missing, var->name);
	if (missing == NULL)
		return;
	checked_labels(missing, "missing", var->name, MAX_MISSING_CODES);
	for (int i = 0; i < missing->n; i++)
		variable_add_missing(var, missing->items[i]->text);
}

static void
set_bins(Variable *var, const Json *bins, int max_states)
{
	double *cuts = new_array(double, bins->n);
	bool valid = bins->kind == JSON_ARRAY && bins->n > 0 && bins->n < max_states;

	if (bins->kind == JSON_NUMBER && bins->number >= 2 && bins->number <= max_states &&
		bins->number == rint(bins->number))
	{
		var->quantiles = (int) bins->number;
		return;
	}
	for (int i = 0; valid && i < bins->n; i++)
	{
		cuts[i] = bins->items[i]->number;
		valid = bins->items[i]->kind == JSON_NUMBER && fabs(cuts[i]) <= MAX_VALUE &&
				(i == 0 || cuts[i] > cuts[i - 1]);
	}
	if (!valid)
		bad_argument(errmsg("option \"bins\" must give column \"%s\" increasing cut points, or a "
							"number of bins from 2 to %d",
							var->name, max_states),
					 errhint("For example: {\"bins\": {\"%s\": [30, 50]}}.", var->name));
	variable_set_cuts(var, cuts, bins->n);
}

/* Labels that mean unknown are not states. Returns false for a repeat. */
static bool
declare_state(Variable *var, const char *label)
{
	int before = var->n_states;

	var->order = ORDER_DECLARED;
	return label_is_unknown(var, span_of(label)) || variable_intern(var, span_of(label)) == before;
}

static const char *
label_of(const Json *scalar)
{
	return scalar->kind == JSON_NUMBER ? span_string(label_without_zeros(span_of(scalar->text)))
									   : scalar->text;
}

static void
declare_states(Variable *var, const Json *states)
{
	if (kind_is_number(var->kind) || var->cuts != NULL)
		bad_argument(
			errmsg("column \"%s\" is read as a number, so it takes no \"states\"", var->name),
			errhint("List it in option \"categorical\"."));
	checked_labels(states, "states", var->name, MAX_STATES);
	var->order = ORDER_DECLARED;
	for (int i = 0; i < states->n; i++)
		if (!declare_state(var, label_of(states->items[i])))
			bad_argument(errmsg("option \"states\" lists \"%s\" twice for column \"%s\"",
								clipped(states->items[i]->text), var->name),
						 errhint("List each state once."));
}

static StateOrder
order_of(CellForm form)
{
	if (form == CELL_JSON)
		return ORDER_MIXED;
	if (form == CELL_DATE)
		return ORDER_DATE;
	return form_is_number(form) ? ORDER_NUMBER : ORDER_TEXT;
}

static void
check_type(const Variable *var, const CellType *type, const char *override)
{
	bool is_text = type->form == CELL_TEXT || type->form == CELL_PADDED || type->form == CELL_JSON;

	if (override != NULL && !cell_fits(type, var))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\" has type %s, which option \"%s\" does not take", var->name,
					format_type_be(type->declared), override),
			 errhint("%s in a subquery, or list it in option \"exclude\".",
					 is_text && kind_is_bag(var->kind)
						 ? "Split it with to_tsvector or string_to_array"
						 : "Cast it"));
	if (override == NULL && (!cell_fits(type, var) || (type->is_array && !is_text)))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\" has type %s, which cannot be a variable", var->name,
					format_type_be(type->declared)),
			 errhint("List it in option \"exclude\"%s, or cast it in a subquery.",
					 type->is_array && type->form != CELL_OTHER ? " or \"sets\"" : ""));
}

/* Whether a column must have states, though no option gives its kind. */
static bool
needs_states(const Selection *selection, const char *name)
{
	const Json *options = selection->options;

	return option_names(options, "states", name) ||
		   (selection->reading.target_is_class && option_is(options, "target", name)) ||
		   (selection->reading.ordered_numbers && option_names(options, "missing_as_state", name));
}

/* Whether the options settle the kind of a scalar column, whatever its type. */
bool
selection_sets_kind(const Selection *selection, const char *name)
{
	VarKind kind = VAR_CATEGORICAL;

	return find_override(selection->options, name, &kind) != NULL || needs_states(selection, name);
}

/* The kind of a column that no option gives one. */
static VarKind
default_kind(const Selection *selection, const char *name, const CellType *type)
{
	if (type->is_array || type->form == CELL_TSVECTOR)
		return VAR_WORDS;
	if (needs_states(selection, name))
		return VAR_CATEGORICAL;
	if (selection->reading.ordered_numbers)
		return form_is_number(type->form) || cell_is_time(type) ? VAR_GAUSSIAN : VAR_CATEGORICAL;
	return form_is_float(type->form) ? VAR_GAUSSIAN : VAR_CATEGORICAL;
}

static Variable *
add_column(const Selection *selection, Schema *schema, const char *name, const CellType *type)
{
	const Json *options = selection->options;
	const Json *bins = json_get(json_get(options, "bins"), name);
	const Json *states = json_get(json_get(options, "states"), name);
	VarKind kind = VAR_CATEGORICAL;
	const char *override = find_override(options, name, &kind);
	Variable *var;

	if (override == NULL)
		kind = default_kind(selection, name, type);
	var = schema_add(schema, name, kind);
	var->order = kind_is_number(kind) ? ORDER_TEXT : order_of(type->form);
	var->unconfirmed = override == NULL && states == NULL;
	if (selection->reading.ordered_numbers)
	{
		var->unconfirmed = !selection_sets_kind(selection, name);
		if (kind == VAR_GAUSSIAN && bins == NULL && cell_is_time(type))
			var->order = ORDER_DATE;
	}
	check_type(var, type, override);

	/* Whole values are tallied only for the notice about a column that is Gaussian by default. */
	if (!var->unconfirmed || selection->reading.ordered_numbers)
		var->whole_values = PG_UINT64_MAX;
	var->normalize = option_bool(options, "normalize", false);
	var->missing_as_state = option_names(options, "missing_as_state", name);
	set_missing(var, json_get(options, "missing"));
	if (bins != NULL)
		set_bins(var, bins, selection->max_states);
	if (states != NULL)
		declare_states(var, states);
	else if (type->form == CELL_ENUM)
	{
		int n;
		const char **labels = enum_labels(type->base, &n);

		for (int i = 0; i < n; i++)
			declare_state(var, labels[i]);
	}

	if (var->missing_as_state && var->kind != VAR_CATEGORICAL && var->quantiles == 0)
	{
		/* A learner of ordered numbers gives every gap an effect anyway. */
		if (!selection->reading.ordered_numbers)
			bad_argument(
				errmsg("column \"%s\" is in option \"missing_as_state\" but is not categorical",
					   name),
				errhint("Give a number \"bins\". For an array, replace NULL by an item."));
		var->missing_as_state = false;
	}
	return var;
}

/* A step is read as a column of the array's element type would be. */
static Variable *
add_sequence(const Selection *selection, Schema *schema, const char *name, const CellType *type)
{
	CellType element = *type;
	Variable *var;

	if (type->form != CELL_JSON && (!type->is_array || type->form == CELL_OTHER))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\" has type %s, which cannot be a sequence", name,
					format_type_be(type->declared)),
			 errhint("Gather labels or numbers with array_agg(value ORDER BY time)."));
	element.is_array = false;
	var = add_column(selection, schema, name, &element);
	if (var->quantiles > 0)
		bad_argument(errmsg("option \"bins\" must give the steps in \"%s\" cut points", name),
					 errhint("For example: {\"bins\": {\"%s\": [30, 50]}}.", name));
	var->kind = sequence_kind(var->kind);
	return var;
}

Variable *
selection_add(const Selection *selection, Schema *schema, const char *name, const CellType *type)
{
	return selection->steps != NULL && strcmp(selection->steps, name) == 0
			   ? add_sequence(selection, schema, name, type)
			   : add_column(selection, schema, name, type);
}

/*
 * Orders names as jsonb orders its keys in a UTF-8 database. Its order differs in other encodings,
 * which would change the random starts.
 */
static int
compare_keys(const void *a, const void *b)
{
	Span x = label_in_utf8(span_of(*(const char *const *) a));
	Span y = label_in_utf8(span_of(*(const char *const *) b));

	return x.length != y.length ? x.length - y.length : memcmp(x.data, y.data, x.length);
}

/* Option "hidden" gives each variable a number of states, or their names. */
void
selection_add_hidden(const Selection *selection, Schema *schema)
{
	const Json *hidden = json_get(selection->options, "hidden");
	const char **names;

	if (hidden == NULL || hidden->n == 0)
		return;
	names = copy_array(const char *, hidden->keys, hidden->n);
	qsort(names, hidden->n, sizeof(const char *), compare_keys);
	for (int i = 0; i < hidden->n; i++)
	{
		const Json *size = json_get(hidden, names[i]);
		const Json *states = json_get(json_get(selection->options, "states"), names[i]);
		Variable *var = schema_add(schema, names[i], VAR_CATEGORICAL);

		var->hidden = var->seen = true;
		if (size->kind == JSON_ARRAY || states != NULL)
			declare_states(var, size->kind == JSON_ARRAY ? size : states);
		else if (size->kind == JSON_NUMBER && size->number >= 1 &&
				 size->number <= selection->max_states)
			variable_number_states(var, (int) size->number);
		if (var->n_states == 0 || (size->kind != JSON_ARRAY && var->n_states != size->number))
			bad_argument(
				errmsg("option \"hidden\" must give \"%s\" a number of states from 1 to %d, "
					   "or their names",
					   clipped(var->name), selection->max_states),
				errhint("For example: {\"hidden\": {\"h\": 3}}. Any \"states\" must agree."));
	}
}
