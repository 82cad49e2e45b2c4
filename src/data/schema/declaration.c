/*
 * The variable that a chosen column becomes: its kind, states, missing codes and labels.
 */
#include "data/schema/selection.h"

#include "utils/builtins.h"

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

static bool
is_class(const Selection *selection, const char *name)
{
	return (selection->reading.target_is_class || selection->reading.needs_target) &&
		   option_is(selection->options, "target", name);
}

/*
 * How firmly one of the overrides names a column. A pattern gives way to a closer entry in
 * "states" or "ordinal", and cannot leave a class without states.
 */
static int
override_rank(const Selection *selection, size_t index, const char *name)
{
	const char *option = overrides[index].option;
	VarKind kind = overrides[index].kind;
	int rank = naming_match(selection->naming, option, name).rank;

	if (rank == 0 || rank == RANK_EXACT || kind == VAR_CATEGORICAL)
		return rank;
	if ((is_class(selection, name) ||
		 naming_match(selection->naming, "ordinal", name).rank > rank) &&
		strcmp(option, "bins") != 0)
		return 0;
	return kind_is_number(kind) && naming_match(selection->naming, "states", name).rank > rank
			   ? 0
			   : rank;
}

/* The option that sets a column's kind. */
typedef struct Override
{
	const char *option; /* or NULL */
	VarKind kind;
	int rank;
} Override;

static Override
find_override(const Selection *selection, const char *name)
{
	Override found = {NULL, VAR_CATEGORICAL, 0};
	const char *rival = NULL;

	for (size_t i = 0; i < lengthof(overrides); i++)
	{
		int rank = override_rank(selection, i, name);

		if (rank == 0 || rank < found.rank)
			continue;
		if (rank > found.rank)
			rival = NULL;
		else if (found.kind != overrides[i].kind)
			rival = found.option;
		found = (Override){overrides[i].option, overrides[i].kind, rank};
	}
	if (rival != NULL)
		bad_argument(errmsg("column \"%s\" is in both option \"%s\" and option \"%s\"", name, rival,
							found.option),
					 errhint("Keep it in one of them."));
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
set_missing(const Selection *selection, Variable *var)
{
	const Json *missing = json_get(selection->options, "missing");

	if (missing != NULL && missing->kind == JSON_OBJECT)
		missing = naming_match(selection->naming, "missing", var->name).value;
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

/* A null, like an empty string, stands for no label. */
static void
set_wording(const Selection *selection, Variable *var, const char *comment)
{
	const Json *label = naming_match(selection->naming, "labels", var->name).value;
	const Json *codes = naming_match(selection->naming, "state_labels", var->name).value;

	if (label != NULL && label->kind != JSON_STRING && label->kind != JSON_NULL)
		bad_argument(errmsg("option \"labels\" must give column \"%s\" a string", var->name),
					 errhint("The labels of its codes go in option \"state_labels\"."));
	if (codes != NULL && codes->kind != JSON_NULL && !is_object_of_strings(codes))
		bad_argument(
			errmsg("option \"state_labels\" must give column \"%s\" an object of strings",
				   var->name),
			errhint("For example: {\"state_labels\": {\"%s\": {\"1\": \"Never\"}}}.", var->name));
	wording_add_label(&var->wording, var->keys.context, label != NULL ? label->text : comment);
	wording_add_codes(&var->wording, var->keys.context, codes);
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
	if (override == NULL && type->is_array && form_is_float(type->form))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\" has type %s, which cannot be a variable", var->name,
					format_type_be(type->declared)),
			 errhint("Give each element a column of its own in a subquery, or list it in option "
					 "\"exclude\". For a series in time, use bayes.hmm."));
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

	return naming_match(selection->naming, "states", name).rank > 0 ||
		   naming_match(selection->naming, "ordinal", name).rank >
			   naming_match(selection->naming, "covariates", name).rank ||
		   (selection->reading.target_is_class && option_is(options, "target", name)) ||
		   (selection->reading.ordered_numbers &&
			naming_match(selection->naming, "missing_as_state", name).rank > 0);
}

/* Whether an option gives a column's kind or its states. */
bool
selection_names_kind(const Selection *selection, const char *name)
{
	return find_override(selection, name).option != NULL ||
		   naming_match(selection->naming, "states", name).rank > 0;
}

/* Whether the options settle the kind of a scalar column, whatever its type. */
bool
selection_sets_kind(const Selection *selection, const char *name)
{
	return find_override(selection, name).option != NULL || needs_states(selection, name);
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

/* The column's "bins", unless a closer entry has given it another kind. */
static const Json *
column_bins(const Selection *selection, const char *name, Override override)
{
	Match bins = naming_match(selection->naming, "bins", name);

	return override.kind == VAR_GAUSSIAN && bins.rank == override.rank ? bins.value : NULL;
}

/* Its "states", unless it has been made a number by a closer entry, or as a regression's target. */
static const Json *
column_states(const Selection *selection, const char *name, Override override)
{
	Match states = naming_match(selection->naming, "states", name);

	if (kind_is_number(override.kind) && !selection->reading.needs_target &&
		option_is(selection->options, "target", name))
		return NULL;
	return kind_is_number(override.kind) && states.rank < override.rank ? NULL : states.value;
}

static Variable *
add_column(const Selection *selection, Schema *schema, const char *name, const CellType *type)
{
	const Json *options = selection->options;
	Override found = find_override(selection, name);
	const char *override = found.option;
	const Json *bins = column_bins(selection, name, found);
	const Json *states = column_states(selection, name, found);
	int gap_rank = naming_match(selection->naming, "missing_as_state", name).rank;
	VarKind kind = override != NULL ? found.kind : default_kind(selection, name, type);
	Variable *var;

	var = schema_add(schema, name, kind);
	var->order = kind_is_number(kind) ? ORDER_TEXT : order_of(type->form);
	var->unconfirmed = override == NULL && states == NULL &&
					   naming_match(selection->naming, "ordinal", name).rank < RANK_EXACT;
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
	var->missing_as_state = gap_rank > 0;
	set_missing(selection, var);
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
		if (!selection->reading.ordered_numbers && gap_rank == RANK_EXACT)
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

/* "comment" is the column's, or NULL. */
Variable *
selection_add(const Selection *selection, Schema *schema, const char *name, const CellType *type,
			  const char *comment)
{
	Variable *var = selection->steps != NULL && strcmp(selection->steps, name) == 0
						? add_sequence(selection, schema, name, type)
						: add_column(selection, schema, name, type);

	set_wording(selection, var, comment);
	return var;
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
		set_wording(selection, var, NULL);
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
