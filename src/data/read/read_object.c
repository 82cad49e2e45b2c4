/*
 * Reading a jsonb object as a row. Keys may vary between rows: in training a key becomes a
 * variable when it first has a value, and a key that is absent is unknown.
 */
#include "data/read/reader.h"

#include "data/read/range.h"

#define NOT_USED (-1)
#define NOT_YET (-2) /* wanted, but only null so far */

static bool
is_array(const JsonbValue *value)
{
	return value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data);
}

static void
refuse_value(const Variable *var, const char *what)
{
	fail(ERRCODE_DATATYPE_MISMATCH,
		 errmsg("key \"%s\" holds %s, but its variable is of kind \"%s\"", var->name, what,
				kind_names[var->kind]),
		 errhint("List a key that holds arrays in option \"sets\" or \"words\", and one that holds "
				 "objects in \"exclude\"."));
}

/* For scoring, where a learner's options are no remedy. */
static void
refuse_list(const Variable *var, const JsonbValue *value)
{
	fail(
		ERRCODE_DATATYPE_MISMATCH,
		errmsg("key \"%s\" holds %s, but takes a single %s", var->name,
			   is_array(value) ? "an array" : "an object",
			   kind_is_number(var->kind) ? "number" : "state here"),
		kind_is_number(var->kind)
			? errhint(
				  "Give one number, or leave the key out. In a query of a network or a classifier, a Gaussian also takes a range such as {\"min\": 30, \"max\": 50}, and a column in option \"bins\" a list.")
			: errhint(
				  "Give one state, or leave the key out. Only a query of a network or a classifier takes a list or soft evidence."));
}

/* A scalar is one item, as when a form saves a single tick without an array. */
static Value
items_value(Coder *coder, const JsonbValue *value, Batch *batch)
{
	int n = is_array(value) ? (int) JsonContainerSize(value->val.binary.data) : 1;
	BagCoder items = {coder, batch_new_bag(batch, n)};

	for (int i = 0; i < n; i++)
	{
		const JsonbValue *item =
			is_array(value) ? getIthJsonbValueFromContainer(value->val.binary.data, i) : value;

		if (item->type == jbvBinary)
			refuse_value(coder->var, "nested values");
		if (item->type == jbvNumeric)
			code_item(&items, label_without_zeros(scalar_label(item)), 1);
		else if (item->type != jbvNull)
			code_item(&items, scalar_label(item), 1);
	}
	return code_bag(&items);
}

static Value
scalar_value(Coder *coder, const JsonbValue *value)
{
	const Variable *var = coder->var;
	Span label = scalar_label(value);

	/* JSON has one type of number, and whole numbers are already being counted as states. */
	if (value->type == jbvNumeric && var->unconfirmed && !coder_takes_numbers(coder) &&
		!label_is_unknown(var, label) &&
		memchr(label.data, '.', label_without_zeros(label).length) != NULL)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("key \"%s\" holds the fraction %s, but JSON numbers are categorical by default",
					var->name, clipped(span_string(label))),
			 errhint("List the key in option \"continuous\", \"bins\" or \"categorical\"."));
	return code_label(coder, label, value->type == jbvNumeric);
}

static Value
steps_value(Coder *coder, const JsonbValue *value, Batch *batch)
{
	JsonbIterator *iterator;
	JsonbIteratorToken token;
	JsonbValue step;
	Bag *steps;

	if (!is_array(value))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("key \"%s\" does not hold an array of steps", coder->var->name),
			 errhint("Write a sequence as [\"a\", null, \"b\"]."));
	steps = batch_new_bag(batch, JsonContainerSize(value->val.binary.data));
	iterator = JsonbIteratorInit(value->val.binary.data);
	while ((token = JsonbIteratorNext(&iterator, &step, true)) != WJB_DONE)
	{
		if (token != WJB_ELEM)
			continue;
		if (step.type == jbvBinary)
			fail(ERRCODE_DATATYPE_MISMATCH,
				 errmsg("key \"%s\" holds nested values", coder->var->name),
				 errhint("Each step is a label, a number or null."));
		add_step(steps, coder->var,
				 step.type == jbvNull ? code_gap(coder) : scalar_value(coder, &step));
	}
	return (Value){.bag = steps};
}

static Value
key_value(const Reader *reader, Coder *coder, const JsonbValue *value, Batch *batch)
{
	const Variable *var = coder->var;

	if (value == NULL || value->type == jbvNull)
		return code_null(coder);
	if (kind_has_steps(var->kind))
		return steps_value(coder, value, batch);
	if (value->type == jbvBinary && !kind_is_bag(var->kind))
	{
		if (reader->selection == NULL)
			refuse_list(var, value);
		refuse_value(var, is_array(value) ? "an array" : "an object");
	}
	if (kind_is_bag(var->kind))
	{
		if (value->type == jbvBinary || !var->unconfirmed)
			return value->type == jbvString && label_trim(scalar_label(value)).length == 0
					   ? code_null(coder)
					   : items_value(coder, value, batch);
		refuse_value(var, "a scalar");
	}

	return scalar_value(coder, value);
}

/* Whether a key's kind is that of the values which it holds: numbers, or else labels. */
static bool
follows_json_type(const Reader *reader)
{
	return reader->selection != NULL && reader->selection->reading.ordered_numbers;
}

/*
 * Whether a value is unknown, and so says nothing of its key's type. "NaN" is how to_jsonb writes
 * that number.
 */
static bool
is_untyped(const Variable *var, const JsonbValue *value)
{
	if (value->type == jbvBinary || value->type == jbvNull)
		return value->type == jbvNull;
	if (value->type == jbvNumeric && var->n_missing == 0)
		return false;
	return span_is(scalar_label(value), "NaN") || label_is_unknown(var, scalar_label(value));
}

/* The first row has chosen the kind, so to accept "34" after 34 would make row order matter. */
static void
check_json_type(const Variable *var, const JsonbValue *value)
{
	if (value->type != jbvBinary && !kind_is_bag(var->kind) &&
		(value->type == jbvNumeric) != kind_is_number(var->kind))
		fail(
			ERRCODE_DATATYPE_MISMATCH,
			errmsg("key \"%s\" holds both numbers and other values", var->name),
			errhint("List the key in option \"continuous\" or \"categorical\", and answer codes in "
					"\"missing\"."));
}

/* In scoring: a list, soft evidence or a range. The cell is unknown so far. */
static void
read_filter(Reader *reader, int var, JsonbValue *value, Value *cell)
{
	Coder *coder = &reader->coders[var];
	VarKind kind = coder->var->kind;
	const Json *filter = json_from_jsonb(JsonbValueToJsonb(value));
	const double *range = range_of(coder->var, filter);
	Given given = {0};

	if (filter->n == 0 || (range != NULL && range[0] == -INFINITY && range[1] == INFINITY))
		given.absent = true;
	else if (range != NULL && kind_is_number(kind) && range[0] == range[1])
		*cell = code_number(coder, range[0]);
	else if (range != NULL && kind_is_number(kind) && reader->given != NULL)
		given.range = range;
	else if (range != NULL && kind == VAR_GAUSSIAN && reader->soft != NULL)
		reader->soft[var] = copy_array(double, range, 2);
	else if (reader->given != NULL)
		given = given_list(coder, range != NULL ? states_in_range(coder, range) : filter);
	else if (reader->soft != NULL && kind == VAR_CATEGORICAL)
		reader->soft[var] =
			state_likelihoods(coder, range != NULL ? states_in_range(coder, range) : filter);
	else
		refuse_list(coder->var, value);
	if (reader->given != NULL)
		reader->given[var] = given;
}

static void
read_key(Reader *reader, int var, JsonbValue *value, Batch *batch)
{
	Coder *coder = &reader->coders[var];
	VarKind kind = coder->var->kind;
	Value *cell = &batch_column(batch, var)[batch->n_rows];

	if (follows_json_type(reader) && coder->var->unconfirmed)
	{
		if (is_untyped(coder->var, value))
			return;
		check_json_type(coder->var, value);
	}
	if (value->type == jbvBinary && reader->selection == NULL && !kind_is_bag(kind))
		read_filter(reader, var, value, cell);
	else
	{
		*cell = key_value(reader, coder, value, batch);
		if (reader->given != NULL)
			reader->given[var].absent = false;
		reader_note_unseen(reader, var, cell);
	}
}

/* "first" is the key's first known value, or NULL. */
static void
add_variable(Reader *reader, const char *name, const JsonbValue *first)
{
	CellType type = {.form = CELL_JSON, .is_array = first != NULL && is_array(first)};

	if (follows_json_type(reader) && first != NULL && first->type == jbvNumeric &&
		!selection_sets_kind(reader->selection, name))
		type.form = CELL_NUMERIC;
	if (schema_find(reader->schema, name) < 0 && selection_wants(reader->selection, name))
		selection_add(reader->selection, reader->schema, name, &type, NULL);
}

static const Dictionary *
key_names(Jsonb *object)
{
	const Json *json = json_from_jsonb(object);
	Dictionary *names = new_object(Dictionary);

	dictionary_init(names, CurrentMemoryContext);
	for (int i = 0; i < json->n; i++)
		dictionary_add(names, span_of(json->keys[i]));
	return names;
}

/*
 * Variables that options name exist from the start, since a structure refers to them. Those whose
 * kind will follow their values must wait for one.
 */
static void
start_training(Reader *reader, Jsonb *first)
{
	const Naming *naming = reader->selection->naming;
	const Json *mentions;
	Dictionary starred;

	dictionary_init(&starred, CurrentMemoryContext);
	for (int i = 0; i < naming->n_patterns; i++)
		if (object_value(first, naming->patterns[i].text) != NULL &&
			dictionary_find(&starred, span_of(naming->patterns[i].text)) < 0)
			dictionary_add(&starred, span_of(naming->patterns[i].text));
	selection_start(reader->selection, &starred);
	reader_start_design(reader, key_names(first));
	mentions = reader->selection->mentions;
	reader->schema->from_json = true;
	for (int i = 0; i < mentions->n; i++)
		if (strcmp(mentions->items[i]->text, "columns") != 0 &&
			(!follows_json_type(reader) ||
			 selection_sets_kind(reader->selection, mentions->keys[i])))
			add_variable(reader, mentions->keys[i], NULL);
	selection_add_hidden(reader->selection, reader->schema);
	reader_find_target(reader);
}

static void
refuse_key(const Reader *reader, const char *name)
{
	const Schema *schema = reader->schema;

	fail(ERRCODE_UNDEFINED_COLUMN,
		 errmsg("the model has no variable \"%s\", named in the evidence", clipped(name)),
		 errdetail("Option \"strict\": false ignores unknown keys and states."),
		 errhint_nearest(name, schema->names.words, schema->n, "variables"));
}

static int
scoring_variable(const Reader *reader, Span key, const JsonbValue *value)
{
	int var = dictionary_find(&reader->schema->names, key);

	if (var < 0 && reader->strict_keys && value->type != jbvNull)
		refuse_key(reader, span_string(key));
	if (var < 0 || (var == reader->ignored && value->type != jbvBinary) ||
		variable_is_empty(reader->schema->vars[var]))
		return NOT_USED;
	return var;
}

/* Whether a value is too unknown to give its key a variable. */
static bool
must_wait(const Reader *reader, const char *name, const JsonbValue *value)
{
	if (value->type == jbvNull ||
		(value->type == jbvString && label_trim(scalar_label(value)).length == 0))
		return true;
	if (!follows_json_type(reader) || selection_sets_kind(reader->selection, name))
		return false;

	/* A variable that is thrown away lends its missing codes. */
	return is_untyped(selection_add(reader->selection, schema_create(), name,
									&(CellType){.form = CELL_JSON}, NULL),
					  value);
}

static int
training_variable(Reader *reader, Span key, const JsonbValue *value, Batch *batch)
{
	int index = dictionary_find(&reader->keys, key);
	const char *name;

	if (index < 0)
	{
		memory_require(reader->keys.bytes, "the keys of the rows", "remove the keys that vary");
		naming_meet_key(reader->selection->naming, span_string(key), &reader->keys);
		index = dictionary_add(&reader->keys, key);
		reserve_array(reader->context, int, reader->key_vars, reader->key_capacity, index + 1);
		reader->key_vars[index] =
			selection_wants(reader->selection, reader->keys.words[index]) ? NOT_YET : NOT_USED;
	}
	if (reader->key_vars[index] != NOT_YET)
		return reader->key_vars[index];

	name = reader->keys.words[index];
	if (schema_find(reader->schema, name) < 0)
	{
		if (must_wait(reader, name, value))
			return NOT_USED;
		add_variable(reader, name, value);
		reader_add_coders(reader, UNSEEN_ADDED);
		batch_widen(batch, reader->schema);
	}
	reader->key_vars[index] = schema_find(reader->schema, name);
	reader->schema->vars[reader->key_vars[index]]->seen = true;
	return reader->key_vars[index];
}

static double
object_weight(const Reader *reader, Jsonb *object)
{
	const JsonbValue *value = object_value(object, reader->weight);
	bool is_null = value == NULL || value->type == jbvNull;
	double weight = NAN;

	if (!is_null && (value->type == jbvBinary || !label_number(scalar_label(value), &weight)))
		weight = NAN;
	return checked_weight(reader, is_null, weight);
}

static bool
knows_required(Reader *reader, Jsonb *object, Batch *batch)
{
	Coder *coder = &reader->coders[reader->required];
	const JsonbValue *value = object_value(object, coder->var->name);

	coder->var->seen |= value != NULL;
	return variable_is_answered(coder->var, key_value(reader, coder, value, batch));
}

/*
 * In rows of data, a key that is absent was not answered: it is a gap, as in training, which
 * "missing_as_state" makes a state. In a question typed by a person, it was not asked.
 */
static void
fill_absent(Reader *reader, Jsonb *object, Batch *batch)
{
	bool is_data = reader->schema->from_json && !reader->strict_keys;

	for (int v = 0; v < reader->schema->n; v++)
	{
		const Variable *var = reader->schema->vars[v];
		bool unanswered = is_data && var->missing_as_state && v != reader->ignored &&
						  object_value(object, var->name) == NULL;

		if (reader->soft != NULL)
			reader->soft[v] = NULL;
		if (reader->given != NULL)
			reader->given[v] = (Given){.absent = !is_data};
		batch_column(batch, v)[batch->n_rows] =
			unanswered ? code_null(&reader->coders[v]) : unknown_value(var->kind);
	}
}

static bool
has_any_given(const Reader *reader)
{
	for (int v = 0; v < reader->schema->n; v++)
		if (reader->given[v].values != NULL || reader->given[v].range != NULL ||
			(reader->given[v].absent && v != reader->optional))
			return true;
	return false;
}

bool
read_object(Reader *reader, Jsonb *object, Batch *batch)
{
	JsonbIterator *iterator = JsonbIteratorInit(&object->root);
	JsonbIteratorToken token;
	JsonbValue value;
	Span key = {"", 0};
	double weight;

	if (!JB_ROOT_IS_OBJECT(object))
		fail(ERRCODE_DATATYPE_MISMATCH, errmsg("a jsonb row must be an object"),
			 errhint("Write it as '{\"name\": value}'."));
	if (reader->selection != NULL && !reader->schema->from_json)
		start_training(reader, object);
	reader_add_coders(reader, reader->strict_keys ? UNSEEN_REFUSED : UNSEEN_UNKNOWN);
	if (batch->n_vars < reader->schema->n)
		batch_resize(batch, reader->schema, batch->capacity);

	weight = reader->weight != NULL ? object_weight(reader, object) : 1;
	if ((reader->design != NULL && !design_read_object(reader->design, object, weight, batch)) ||
		weight == 0 || (reader->required >= 0 && !knows_required(reader, object, batch)))
		return false;

	fill_absent(reader, object, batch);
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		int var = NOT_USED;

		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY)
			key = scalar_label(&value);
		else if (token == WJB_VALUE)
			var = reader->selection != NULL ? training_variable(reader, key, &value, batch)
											: scoring_variable(reader, key, &value);
		if (var >= 0)
			read_key(reader, var, &value, batch);
	}
	if (reader->given != NULL)
		reader->any_given = has_any_given(reader);
	if (unlikely(reader->on_trial))
		reader_try_row(reader);
	batch->weights[batch->n_rows] = weight;
	batch->repeats[batch->n_rows++] = 1;
	return true;
}
