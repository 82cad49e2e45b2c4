/*
 * Matching a row type's columns with variables, by name.
 */
#include "data/read/reader.h"

#include "catalog/pg_type.h"
#include "data/read/table_facts.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

static Reader *
reader_create(Schema *schema)
{
	Reader *reader = new_object(Reader);

	reader->context = CurrentMemoryContext;
	reader->schema = schema;
	reader->required = reader->ignored = reader->optional = -1;
	dictionary_init(&reader->keys, reader->context);
	return reader;
}

void
reader_use_weights(Reader *reader, const Json *options)
{
	reader->weight = weight_column(options);
	reader->weight_option = json_get(options, "weight") != NULL ? "weight" : "sampling_weight";
	if (reader->selection == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->context);

		reader->design = design_reader_for_scoring(options);
		MemoryContextSwitchTo(caller);
	}
}

Reader *
reader_for_training(Schema *schema, const Json *options, Reading reading)
{
	Reader *reader = reader_create(schema);

	reader->selection = selection_create(options, reading);
	reader_use_weights(reader, options);
	reader->strict_columns = true;
	return reader;
}

Reader *
reader_for_scoring(Schema *schema, bool strict, Notices *notices)
{
	Reader *reader = reader_create(schema);

	reader->strict_columns = reader->strict_keys = strict;
	reader->notices = notices;
	reader->on_trial = notices != NULL;
	return reader;
}

/* Gives a coder to each variable that has none yet. */
void
reader_add_coders(Reader *reader, Unseen unseen)
{
	const Selection *selection = reader->selection;

	reserve_array(reader->context, Coder, reader->coders, reader->coder_capacity,
				  reader->schema->n);
	for (; reader->n_coders < reader->schema->n; reader->n_coders++)
		reader->coders[reader->n_coders] =
			(Coder){.var = reader->schema->vars[reader->n_coders],
					.unseen = selection != NULL ? UNSEEN_ADDED : unseen,
					.marks_unseen = (reader->marks_unseen || reader->given != NULL ||
									 reader->n_coders == reader->required) &&
									reader->schema->vars[reader->n_coders]->kind == VAR_CATEGORICAL,
					.max_states = selection != NULL ? selection->max_states : 0,
					.context = reader->context,
					.notices = reader->notices};
}

void
reader_start_design(Reader *reader, const Dictionary *columns)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);

	reader->design = design_reader_create(reader->selection->naming, columns);
	MemoryContextSwitchTo(caller);
}

void
reader_find_target(Reader *reader)
{
	int target = schema_find(reader->schema, reader->selection->target);
	const Variable *var;

	if (reader->selection->steps != NULL)
		reader->required = schema_find(reader->schema, reader->selection->steps);
	if (target < 0 || !reader->selection->reading.needs_target)
		return;
	var = reader->schema->vars[target];
	if (var->kind != VAR_CATEGORICAL && var->quantiles == 0)
		fail(ERRCODE_DATATYPE_MISMATCH, errmsg("the target \"%s\" is not categorical", var->name),
			 errhint("List it in option \"categorical\", or give it \"bins\"."));
	reader->required = target;
}

double
checked_weight(const Reader *reader, bool is_null, double weight)
{
	if (is_null || !(weight >= 0 && weight <= MAX_WEIGHT))
		bad_data(errmsg("weight column \"%s\" has the value %s", reader->weight,
						is_null ? "NULL" : number_text(weight)),
				 errhint("A weight is a number from 0 to 1e50. Use 0 to leave a row out."));
	return weight;
}

static const char *
column_name(TupleDesc descriptor, int index)
{
	return NameStr(TupleDescAttr(descriptor, index)->attname);
}

/* ROW(a, b) loses its names, and so can a subquery's row on its way from a Citus worker. */
static void
check_has_names(TupleDesc descriptor)
{
	for (int i = 0; i < descriptor->natts; i++)
	{
		const char *name = column_name(descriptor, i);

		if (descriptor->tdtypeid != RECORDOID ||
			(name[0] != '\0' && strcmp(name, psprintf("f%d", i + 1)) != 0))
			return;
	}
	fail(ERRCODE_DATATYPE_MISMATCH, errmsg("the row has no named columns"),
		 errhint("Pass the alias of a table, a view or a subquery, not ROW(...). On Citus, use a "
				 "table or cast the row to a composite type."));
}

static void
choose_variables(Reader *reader, const Dictionary *names)
{
	Selection *selection = reader->selection;
	const char *key = primary_key(reader->descriptor);
	const char **comments = column_comments(reader->descriptor);

	selection_start(selection, names);
	selection_require_columns(selection, names);
	reader_start_design(reader, names);
	for (int i = 0; i < reader->descriptor->natts; i++)
	{
		const char *name = column_name(reader->descriptor, i);

		if (TupleDescAttr(reader->descriptor, i)->attisdropped ||
			!selection_wants(selection, name) || schema_find(reader->schema, name) >= 0 ||
			(key != NULL && strcmp(key, name) == 0 && json_get(selection->mentions, name) == NULL))
			continue;
		selection_add(selection, reader->schema, name, &reader->columns[i].type, comments[i])
			->seen = true;
	}
	if (reader->schema->n == 0)
		bad_argument(errmsg("the row has no column to learn from"),
					 errhint("Check options \"columns\" and \"exclude\". A primary key is used "
							 "only when an option names it."));
	selection_add_hidden(selection, reader->schema);
	reader_find_target(reader);
}

static void
bind_variable(Reader *reader, Column *column, int index)
{
	const Variable *var = reader->schema->vars[index];
	CellForm form = column->type.form;

	if (!cell_fits(&column->type, var))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\" has type %s, but the model's variable is of kind \"%s\"",
					var->name, format_type_be(column->type.declared),
					variable_is_time(var) ? "date" : kind_names[var->kind]),
			 errhint("Cast the column to the type that it had in training."));
	column->var = index;
	column->path = PATH_CODED;
	if (var->kind == VAR_CATEGORICAL && !(var->cuts != NULL && form_is_float(form)) &&
		(column->by_value || column->length == -1))
		column->path = PATH_CACHED;
}

static void
bind_weight(const Reader *reader, Column *column)
{
	if (!form_is_number(column->type.form) || column->type.is_array)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("weight column \"%s\" has type %s, not a number", reader->weight,
					format_type_be(column->type.declared)),
			 errhint("Cast it to float8 in a subquery."));
	column->path = PATH_WEIGHT;
}

static bool
is_read(const Reader *reader, int var)
{
	return var >= 0 && var != reader->ignored && !reader->schema->vars[var]->hidden &&
		   (reader->selection != NULL || !variable_is_empty(reader->schema->vars[var]));
}

/* Starts a typed row, in which only the variables without a column are absent so far. */
void
reader_reset_given(Reader *reader)
{
	reader->any_given = false;
	for (int v = 0; v < reader->schema->n; v++)
	{
		reader->given[v] = (Given){.absent = reader->lacking[v]};
		reader->any_given |= reader->lacking[v] && v != reader->optional && is_read(reader, v);
	}
}

/* Under "given", makes a label that is no state absent, and returns whether the value was one. */
bool
reader_note_unseen(Reader *reader, int var, Value *value)
{
	if (reader->given == NULL || reader->marks_unseen || var == reader->required ||
		!value_is_unseen(*value, reader->schema->vars[var]->kind))
		return false;
	value->code = UNKNOWN;
	reader->given[var].absent = reader->any_given = true;
	return true;
}

static void
find_lacking(Reader *reader, const Dictionary *names)
{
	memory_free(reader->lacking);
	reader->lacking = new_array_in(reader->context, bool, reader->schema->n);
	for (int v = 0; v < reader->schema->n; v++)
		reader->lacking[v] = dictionary_find(names, span_of(reader->schema->vars[v]->name)) < 0;
	reader_reset_given(reader);
}

static void
bind_columns(Reader *reader, const Dictionary *names)
{
	bool *bound = new_array(bool, names->n);

	reader->n_columns = 0;
	for (int i = 0; i < reader->descriptor->natts; i++)
	{
		const char *name = column_name(reader->descriptor, i);
		int var = schema_find(reader->schema, name);
		bool is_weight = reader->weight != NULL && strcmp(reader->weight, name) == 0;
		int position = dictionary_find(names, span_of(name));

		if (TupleDescAttr(reader->descriptor, i)->attisdropped ||
			!(is_weight || is_read(reader, var)))
			continue;
		if (bound[position])
			fail(ERRCODE_AMBIGUOUS_COLUMN, errmsg("the row has two columns named \"%s\"", name),
				 errhint("Rename one of them in a subquery."));
		bound[position] = true;
		if (is_weight && is_read(reader, var))
			bad_argument(errmsg("\"%s\" is both a variable of the model and the weight", name),
						 errhint("Select the column twice under different names."));
		if (is_weight)
			bind_weight(reader, &reader->columns[i]);
		else
			bind_variable(reader, &reader->columns[i], var);
		reader->n_columns = i + 1;
	}
}

static void
check_complete(const Reader *reader, const Dictionary *names)
{
	if (reader->weight != NULL)
		require_column(names, reader->weight, reader->weight_option);
	for (int v = 0; v < reader->schema->n; v++)
	{
		const char *name = reader->schema->vars[v]->name;
		bool needed = v == reader->required || (reader->strict_columns && v != reader->optional);

		if (needed && is_read(reader, v) && dictionary_find(names, span_of(name)) < 0)
			fail(ERRCODE_UNDEFINED_COLUMN,
				 errmsg("the row has no column \"%s\", which the model uses", name),
				 v == reader->required
					 ? errhint_nearest(name, names->words, names->n, "columns")
					 : errhint("Rename the column to match, or pass option \"strict\": false to "
							   "treat it as unknown."));
	}
}

static uint8
alignment_of(char align)
{
	if (align == TYPALIGN_DOUBLE)
		return ALIGNOF_DOUBLE;
	if (align == TYPALIGN_INT)
		return ALIGNOF_INT;
	return align == TYPALIGN_SHORT ? ALIGNOF_SHORT : 1;
}

/* Prepares to read rows of a type; the first type that a learner meets gives its variables. */
void
reader_bind(Reader *reader, Oid type, int32 typmod)
{
	const TypeCacheEntry *entry = lookup_type_cache(type, 0);
	TupleDesc descriptor = lookup_rowtype_tupdesc(type, typmod);
	Dictionary names;

	reader->type = InvalidOid;
	reader->type_entry = entry;
	reader->layout = entry->tupDesc_identifier;
	reader->checked_stamp = typmod;
	reader->descriptor = descriptor;
	memory_free(reader->columns);
	memory_free(reader->pending);
	reader->columns = new_array_in(reader->context, Column, descriptor->natts);
	reader->pending = new_array_in(reader->context, PendingCell, descriptor->natts);
	dictionary_init(&names, CurrentMemoryContext);
	check_has_names(descriptor);
	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(descriptor, i);
		Column *column = &reader->columns[i];

		column->length = attribute->attlen;
		column->by_value = attribute->attbyval;
		column->alignment = alignment_of(attribute->attalign);
		cache_init(&column->cache);
		if (attribute->attisdropped)
			continue;
		column->type = cell_type(attribute->atttypid);
		if (dictionary_find(&names, span_of(NameStr(attribute->attname))) < 0)
			dictionary_add(&names, span_of(NameStr(attribute->attname)));
	}

	if (reader->selection != NULL && reader->schema->n == reader->n_preset)
		choose_variables(reader, &names);
	check_complete(reader, &names);
	if (reader->design != NULL)
		design_reader_bind(reader->design, descriptor);
	bind_columns(reader, &names);
	if (reader->given != NULL)
		find_lacking(reader, &names);
	reader_add_coders(reader, UNSEEN_UNKNOWN);
	reader->descriptor = NULL;
	ReleaseTupleDesc(descriptor);
	reader->type = type;
	reader->typmod = typmod;
}

/*
 * A training reader like one that is bound to a row type, but has read no row and has no design
 * columns. It fills the empty schema, and borrows the other's selection. Under "eager" it spends
 * memory on caches from the first row.
 */
Reader *
reader_like(const Reader *blank, Schema *schema, bool eager)
{
	Reader *reader = copy_array(Reader, blank, 1);

	Assert(blank->design == NULL && schema->n == 0);
	for (int v = 0; v < blank->schema->n; v++)
	{
		const Variable *var = blank->schema->vars[v];

		schema_add_as(schema, var, var->name, var->kind);
	}
	reader->context = CurrentMemoryContext;
	reader->schema = schema;
	dictionary_init(&reader->keys, reader->context);
	reader->columns = copy_array(Column, blank->columns, blank->n_columns);
	reader->pending = new_array(PendingCell, blank->n_columns);
	for (int i = 0; eager && i < reader->n_columns; i++)
		cache_start_at_once(&reader->columns[i].cache);
	reader->coders = NULL;
	reader->coder_capacity = reader->n_coders = 0;
	reader_add_coders(reader, UNSEEN_ADDED);
	return reader;
}

static void
bind_array(Reader *reader, Oid type)
{
	Selection *selection = reader->selection;
	Column *column = new_array_in(reader->context, Column, 1);
	const char *option = selection != NULL ? design_column_option(selection->options) : NULL;

	option = reader->weight != NULL ? reader->weight_option : option;
	if (option != NULL)
		bad_argument(errmsg("option \"%s\" names a column, but an array has none", option),
					 errhint("Pass the whole row, and name its array in option \"steps\"."));
	column->type = cell_type(type);
	if (selection != NULL && reader->schema->n == 0)
	{
		Dictionary names;

		dictionary_init(&names, CurrentMemoryContext);
		dictionary_add(&names, span_of(selection->steps));
		selection_start(selection, &names);
		selection_require_columns(selection, &names);
		selection_add(selection, reader->schema, selection->steps, &column->type, NULL)->seen =
			true;
	}
	bind_variable(reader, column, 0);
	reader_add_coders(reader, UNSEEN_UNKNOWN);
	reader->columns = column;
	reader->type = type;
}

bool
read_array(Reader *reader, Oid type, Datum array, Batch *batch)
{
	if (type != reader->type)
	{
		bind_array(reader, type);
		batch_resize(batch, reader->schema, batch->capacity);
	}
	batch->values[batch->n_rows] = cell_value(&reader->columns->type, array, reader->coders, batch);
	if (unlikely(reader->on_trial))
		reader_try_row(reader);
	batch->weights[batch->n_rows] = 1;
	batch->repeats[batch->n_rows++] = 1;
	return true;
}
