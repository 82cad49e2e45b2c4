/*
 * Variables and schemas.
 */
#include "data/schema/variable.h"

#include "data/schema/days.h"

const char *const kind_names[N_VAR_KINDS] = {"categorical", "gaussian", "beta",	 "words",
											 "set",			"sequence", "series"};

Bag *
bag_create(MemoryContext context, int64 capacity)
{
	memory_require((double) capacity * sizeof(BagItem), "one cell's items", "shorten the cell");
	return (Bag *) new_array_in(context, BagItem, capacity + 1);
}

#define ST_SORT sort_items
#define ST_ELEMENT_TYPE BagItem
#define ST_COMPARE(a, b) ((a)->code - (b)->code)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* Orders the items, and joins repeats. */
void
bag_sort(Bag *bag, VarKind kind)
{
	int n = 0;

	sort_items(bag->items, bag->n);
	for (int i = 0; i < bag->n; i++)
	{
		if (n > 0 && bag->items[n - 1].code == bag->items[i].code)
			bag->items[n - 1].amount += bag->items[i].amount;
		else
			bag->items[n++] = bag->items[i];
		if (kind == VAR_SET)
			bag->items[n - 1].amount = 1;
	}
	bag->n = n;
}

static Span
key_of(const Variable *var, Span label)
{
	if (var->normalize)
		label = label_fold(label, true);
	return var->order == ORDER_NUMBER ? label_without_zeros(label) : label;
}

int
variable_find(const Variable *var, Span label)
{
	return dictionary_find(&var->keys, key_of(var, label));
}

static const char *
kept_label(const Variable *var, int code, Span label)
{
	if (span_is(label, var->keys.words[code]))
		return var->keys.words[code];
	return memcpy(new_array_in(var->keys.context, char, label.length + 1), label.data,
				  label.length);
}

/*
 * The label's code, as a new state if need be. Which of several equal spellings is kept does not
 * depend on the order of the rows.
 */
int
variable_intern(Variable *var, Span label)
{
	Span key = key_of(var, label);
	int code = dictionary_find(&var->keys, key);

	if (code < 0)
	{
		bool as_given = var->order == ORDER_DECLARED || var->order == ORDER_NUMBER;

		reserve_array(var->keys.context, const char *, var->states, var->capacity,
					  var->n_states + 1);
		code = dictionary_add(&var->keys, key);
		var->states[code] = kept_label(var, code, as_given ? label : key);
		var->n_states++;
	}
	else if (var->order == ORDER_NUMBER && label.length < (int) strlen(var->states[code]))
		var->states[code] = kept_label(var, code, label);
	return code;
}

/* Declares the states 1 to n. */
void
variable_number_states(Variable *var, int n)
{
	var->order = ORDER_DECLARED;
	for (int i = 1; i <= n; i++)
		variable_intern(var, span_of(psprintf("%d", i)));
}

/* Whether the label is one of the variable's numbers, which may be infinite or NaN. */
bool
variable_number(const Variable *var, Span label, double *number)
{
	return variable_is_time(var) ? label_days(label, number) : label_number(label, number);
}

void
variable_add_missing(Variable *var, const char *code)
{
	Span folded = label_without_zeros(label_fold(span_of(code), var->normalize));
	int n = var->n_missing++;
	int64 capacity = n;

	/* Both arrays double at the same powers of two. */
	if ((n & (n - 1)) == 0)
	{
		reserve_array(var->keys.context, const char *, var->missing, capacity, n + 1);
		capacity = n;
		reserve_array(var->keys.context, double, var->missing_numbers, capacity, n + 1);
	}
	var->missing[n] = MemoryContextStrdup(var->keys.context, span_string(folded));
	if (!variable_number(var, folded, &var->missing_numbers[n]))
		var->missing_numbers[n] = NAN;
}

/* Keeps the cut points, which must increase. */
static void
keep_cuts(Variable *var, const double *cuts, int n)
{
	var->cuts = memcpy(new_array_in(var->keys.context, double, n), cuts, n * sizeof(double));
	var->n_cuts = n;
}

/* Makes the variable binned, with a state for each interval. */
void
variable_set_cuts(Variable *var, const double *cuts, int n)
{
	keep_cuts(var, cuts, n);
	var->kind = VAR_CATEGORICAL;
	var->order = ORDER_DECLARED;
	var->quantiles = 0;
	variable_intern(var, span_of(n > 0 ? psprintf("<%s", number_text(cuts[0])) : "all"));
	for (int i = 1; i < n; i++)
		variable_intern(
			var, span_of(psprintf("[%s,%s)", number_text(cuts[i - 1]), number_text(cuts[i]))));
	if (n > 0)
		variable_intern(var, span_of(psprintf(">=%s", number_text(cuts[n - 1]))));
}

/* A value on a cut point belongs to the bin above, as in width_bucket. */
int
variable_bin(const Variable *var, double x)
{
	int low = 0;
	int high = var->n_cuts;

	while (low < high)
	{
		int middle = (low + high) / 2;

		if (x >= var->cuts[middle])
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* No training row knew the variable, so the model has nothing to say about it. */
bool
variable_is_empty(const Variable *var)
{
	if (kind_is_number(var->kind))
		return var->margin != NULL && var->margin[0] == 0;
	return var->n_states == 0 && var->kind != VAR_SERIES;
}

/* The label of a known value that is not a bag. */
const char *
value_label(const Variable *var, Value value)
{
	if (var->kind == VAR_CATEGORICAL)
		return var->states[value.code];
	return variable_is_time(var) ? days_text(value.number) : number_text(value.number);
}

/*
 * A known value as JSON: a label, a number, or an array that repeats each item as often as it
 * occurs.
 */
Json *
value_json(const Variable *var, Value value)
{
	Json *items;

	if (!kind_is_bag(var->kind))
		return var->kind == VAR_CATEGORICAL || variable_is_time(var)
				   ? json_string(value_label(var, value))
				   : json_number(value.number);
	items = json_new_array();
	for (const BagItem *item = value.bag->items; item < value.bag->items + value.bag->n; item++)
	{
		const Json *word = json_string(var->states[item->code]);

		for (int i = 0; i < (int) item->amount; i++)
			json_append(items, word);
	}
	return items;
}

Schema *
schema_create(void)
{
	Schema *schema = new_object(Schema);

	schema->context = CurrentMemoryContext;
	dictionary_init(&schema->names, schema->context);
	return schema;
}

/* The name must be new. */
Variable *
schema_add(Schema *schema, const char *name, VarKind kind)
{
	Variable *var = new_array_in(schema->context, Variable, 1);
	int index;

	if (schema->n == MAX_VARIABLES)
		too_large(errmsg("\"%s\" is past the limit of %d variables", clipped(name), MAX_VARIABLES),
				  errhint("Choose the variables with option \"columns\"."));
	index = dictionary_add(&schema->names, span_of(name));
	var->name = schema->names.words[index];
	var->kind = kind;
	dictionary_init(&var->keys, schema->context);
	reserve_array(schema->context, Variable *, schema->vars, schema->capacity, index + 1);
	schema->vars[schema->n++] = var;
	return var;
}

static Variable *
copy_rules(Variable *like, const Variable *var)
{
	like->order = var->order;
	like->normalize = var->normalize;
	like->missing_as_state = var->missing_as_state;
	like->hidden = var->hidden;
	like->truncated = var->truncated;
	like->quantiles = var->quantiles;
	like->unconfirmed = var->unconfirmed;
	like->seen = var->seen;
	like->whole_values = var->whole_values;
	wording_add_all(&like->wording, like->keys.context, var->wording);
	for (int i = 0; i < var->n_missing; i++)
		variable_add_missing(like, var->missing[i]);
	if (var->cuts != NULL)
		keep_cuts(like, var->cuts, var->n_cuts);
	return like;
}

/* Adds a variable that reads cells as another does, but has no states or margin yet. */
Variable *
schema_add_like(Schema *schema, const Variable *var)
{
	return copy_rules(schema_add(schema, var->name, var->kind), var);
}

/*
 * Adds a copy of a variable with its states, under another name and kind. It turns a sequence into
 * the variable of one step, or the reverse.
 */
Variable *
schema_add_as(Schema *schema, const Variable *var, const char *name, VarKind kind)
{
	Variable *like = copy_rules(schema_add(schema, name, kind), var);

	for (int s = 0; s < var->n_states; s++)
		variable_intern(like, span_of(var->states[s]));
	return like;
}

/* Adds a variable of another schema, whose name must be new. */
void
schema_share(Schema *schema, Variable *var)
{
	reserve_array(schema->context, Variable *, schema->vars, schema->capacity, schema->n + 1);
	dictionary_add(&schema->names, span_of(var->name));
	schema->vars[schema->n++] = var;
}

/* A schema that can take more variables; it shares the present ones. */
Schema *
schema_copy(const Schema *schema)
{
	Schema *copy = schema_create();

	for (int v = 0; v < schema->n; v++)
		schema_share(copy, schema->vars[v]);
	copy->from_json = schema->from_json;
	return copy;
}

/* -1 if there is no such variable, or the name is NULL. */
int
schema_find(const Schema *schema, const char *name)
{
	return name != NULL ? dictionary_find(&schema->names, span_of(name)) : -1;
}

/* "where" completes "named in". */
int
schema_require(const Schema *schema, const char *name, const char *where)
{
	int index = schema_find(schema, name);

	if (index < 0)
		fail(ERRCODE_UNDEFINED_COLUMN,
			 errmsg("the model has no variable \"%s\", named in %s", clipped(name), where),
			 errhint_nearest(name, schema->names.words, schema->n, "variables"));
	return index;
}

Value *
unknown_row(const Schema *schema)
{
	Value *row = new_array(Value, schema->n);

	for (int v = 0; v < schema->n; v++)
		row[v] = unknown_value(schema->vars[v]->kind);
	return row;
}

/* A code finds its state as a cell would, and "1.0" finds "1". The state's own spelling wins. */
const char **
variable_state_labels(const Variable *var)
{
	const Wording *wording = var->wording;
	const char **labels = new_array(const char *, var->n_states);

	for (int i = 0; wording != NULL && i < wording->codes.n; i++)
	{
		Span code = span_of(wording->codes.words[i]);
		int state = variable_find(var, code);

		if (state < 0)
			state = variable_find(var, label_without_zeros(code));
		if (state >= 0 && (labels[state] == NULL || span_is(code, var->states[state])))
			labels[state] = wording->code_labels[i];
	}
	return labels;
}
