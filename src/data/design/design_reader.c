/*
 * A column of the design can be a variable too, as when the strata are regions, so these few cells
 * are read apart from the walk over the row.
 */
#include "data/design/design_reader.h"

#include "data/schema/selection.h"
#include "utils/builtins.h"

/* The replicate weights follow these. */
typedef enum Role
{
	ROLE_STRATA,
	ROLE_CLUSTER,
	ROLE_FPC,
	ROLE_SUBGROUP,
	N_ROLES
} Role;

static const char *const role_options[N_ROLES + 1] = {"strata", "cluster", "fpc", "subgroup",
													  "replicate_weights"};

typedef struct DesignColumn
{
	const char *name; /* NULL if its option is absent */
	const char *option;
	int position;
	CellType type;
	char digits[MAXINT8LEN + 1];
} DesignColumn;

struct DesignReader
{
	MemoryContext context;
	int n_replicates;
	double scale;
	DesignColumn *columns;
	StringInfoData key;
	bool fetches_singly; /* the columns come so early that a walk to each beats one over all */

	/* The present row: an object, or else the cells of a tuple. */
	Jsonb *object;
	TupleDesc descriptor;
	Datum *datums;
	bool *nulls;
};

/* Fay's method is taken with its usual coefficient of a half. */
static double
replicate_scale(const Json *options, double n)
{
	const char *method = spec_choice(options, design_options, "replicate_method");
	double scale = 1 / (n - 1);

	if (strcmp(method, "jackknife") == 0)
		scale = (n - 1) / n;
	else if (strcmp(method, "bootstrap") != 0)
		scale = (strcmp(method, "fay") == 0 ? 4 : 1) / n;
	return option_number(options, "replicate_scale", scale);
}

const char *
design_column_option(const Json *options)
{
	for (int role = 0; role <= N_ROLES; role++)
		if (json_get(options, role_options[role]) != NULL)
			return role_options[role];
	return NULL;
}

static int
compare_names(const void *a, const void *b)
{
	return strcmp(((const DesignColumn *) a)->name, ((const DesignColumn *) b)->name);
}

/* In order of name, so that parts agree. A pattern does not take the weight itself. */
static void
choose_replicates(DesignReader *reader, const Naming *naming, const Dictionary *columns)
{
	const char *option = role_options[N_ROLES];
	DesignColumn *replicates = reader->columns + N_ROLES;

	for (int i = 0; i < columns->n; i++)
	{
		const char *name = columns->words[i];
		int rank = naming_match(naming, option, name).rank;

		if (rank == RANK_EXACT ||
			(rank > 0 && !option_is(naming->options, "sampling_weight", name)))
			replicates[reader->n_replicates++] = (DesignColumn){pstrdup(name), option};
	}
	if (reader->n_replicates < 2 || reader->n_replicates > MAX_REPLICATES)
		bad_argument(
			errmsg("option \"%s\" must name from 2 to %d columns, not %d", option, MAX_REPLICATES,
				   reader->n_replicates),
			errhint("Give one column for each replicate, or a pattern such as [\"rep_*\"]."));
	qsort(replicates, reader->n_replicates, sizeof(DesignColumn), compare_names);
	reader->scale = replicate_scale(naming->options, reader->n_replicates);
}

static DesignReader *
reader_of_roles(const Json *options, int most_replicates)
{
	DesignReader *reader = new_object(DesignReader);

	reader->context = CurrentMemoryContext;
	reader->columns = new_array(DesignColumn, N_ROLES + most_replicates);
	for (int i = 0; i < N_ROLES; i++)
		reader->columns[i] =
			(DesignColumn){option_text(options, role_options[i], NULL), role_options[i]};
	initStringInfo(&reader->key);
	return reader;
}

DesignReader *
design_reader_for_scoring(const Json *options)
{
	return json_get(options, "subgroup") != NULL ? reader_of_roles(options, 0) : NULL;
}

DesignReader *
design_reader_create(const Naming *naming, const Dictionary *columns)
{
	DesignReader *reader;

	if (design_column_option(naming->options) == NULL)
		return NULL;
	reader = reader_of_roles(naming->options, columns->n);
	if (json_get(naming->options, role_options[N_ROLES]) != NULL)
		choose_replicates(reader, naming, columns);
	return reader;
}

static void
bind_column(DesignColumn *column, TupleDesc descriptor, const Dictionary *names,
			const int *positions)
{
	require_column(names, column->name, column->option);
	column->position = positions[dictionary_find(names, span_of(column->name))];
	column->type = cell_type(TupleDescAttr(descriptor, column->position)->atttypid);
	if (column->type.is_array || column->type.form == CELL_OTHER ||
		column->type.form >= CELL_TSVECTOR)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("column \"%s\", named in \"%s\", has type %s", column->name, column->option,
					format_type_be(column->type.declared)),
			 errhint("Cast it to text or a number in a subquery."));
}

void
design_reader_bind(DesignReader *reader, TupleDesc descriptor)
{
	int *positions = new_array(int, descriptor->natts);
	MemoryContext caller;
	Dictionary names;
	int steps = 0;

	dictionary_init(&names, CurrentMemoryContext);
	for (int i = 0; i < descriptor->natts; i++)
	{
		Span name = span_of(NameStr(TupleDescAttr(descriptor, i)->attname));

		if (!TupleDescAttr(descriptor, i)->attisdropped && dictionary_find(&names, name) < 0)
			positions[dictionary_add(&names, name)] = i;
	}
	for (int i = 0; i < N_ROLES + reader->n_replicates; i++)
	{
		if (reader->columns[i].name == NULL)
			continue;
		bind_column(&reader->columns[i], descriptor, &names, positions);
		steps += reader->columns[i].position + 1;
	}
	reader->fetches_singly = steps < descriptor->natts;
	caller = MemoryContextSwitchTo(reader->context);
	reader->descriptor = CreateTupleDescCopyConstr(descriptor);
	reader->datums = new_array(Datum, descriptor->natts);
	reader->nulls = new_array(bool, descriptor->natts);
	MemoryContextSwitchTo(caller);
}

/* Without its surrounding space. It is empty for NULL, and for an option that is absent. */
static Span
read_label(const DesignReader *reader, DesignColumn *column)
{
	Span none = {"", 0};
	const JsonbValue *value;

	if (column->name == NULL || (reader->object == NULL && reader->nulls[column->position]))
		return none;
	if (reader->object == NULL && form_is_integer(column->type.form))
	{
		Datum datum = reader->datums[column->position];
		int64 number = column->type.form == CELL_INT8
						   ? DatumGetInt64(datum)
						   : (int64) cell_integer(column->type.form, datum);

		return (Span){column->digits, pg_lltoa(number, column->digits)};
	}
	if (reader->object == NULL)
		return label_trim(cell_label(&column->type, reader->datums[column->position]));
	value = object_value(reader->object, column->name);
	return value == NULL || value->type == jbvNull || value->type == jbvBinary
			   ? none
			   : label_trim(scalar_label(value));
}

static double
read_number(const DesignReader *reader, DesignColumn *column, bool may_be_zero)
{
	double number = NAN;

	if (reader->object == NULL && form_is_number(column->type.form) &&
		!reader->nulls[column->position])
		number = cell_number(&column->type, reader->datums[column->position]);
	else if (!label_number(read_label(reader, column), &number))
		number = NAN;
	if (!(number >= 0 && number <= MAX_WEIGHT) || (number == 0 && !may_be_zero))
		bad_data(
			errmsg("column \"%s\", named in \"%s\", has the value \"%s\"", column->name,
				   column->option, clipped(span_string(read_label(reader, column)))),
			errhint("Every row needs a number %s.", may_be_zero ? "from 0 to 1e50" : "above 0"));
	return number;
}

/* As in a WHERE clause, NULL is outside. */
static bool
is_in_subgroup(const DesignReader *reader)
{
	DesignColumn *column = &reader->columns[ROLE_SUBGROUP];
	Span label = read_label(reader, column);
	bool inside = column->name == NULL;

	if (label.length > 0 && !parse_bool_with_len(label.data, label.length, &inside))
		bad_data(
			errmsg("column \"%s\", named in \"subgroup\", has the value \"%s\"", column->name,
				   clipped(span_string(label))),
			errhint("It must be true or false, such as (age >= 18) AS is_adult in a subquery."));
	return inside;
}

/* A row without weight need not have a place. */
static void
read_unit(DesignReader *reader, DesignCells *cells, int row, double weight)
{
	Design *design = cells->design;
	Span labels[2];
	int stratum;

	for (int role = ROLE_STRATA; role <= ROLE_CLUSTER; role++)
	{
		labels[role] = read_label(reader, &reader->columns[role]);
		if (labels[role].length > 0 || reader->columns[role].name == NULL)
			continue;
		if (weight == 0)
			return;
		bad_data(
			errmsg("column \"%s\", named in \"%s\", is NULL or blank", reader->columns[role].name,
				   role_options[role]),
			errhint(
				"Every row needs its place in the design. Leave out rows that were not sampled."));
	}
	reserve_array(cells->context, int32, cells->units, cells->capacities[0], row + 1);
	if (design->kind == DESIGN_CLUSTERS)
	{
		cells->units[row] =
			design_cluster(design, labels[ROLE_STRATA], labels[ROLE_CLUSTER], &reader->key);
		stratum = design->cluster_strata[cells->units[row]];
	}
	else
	{
		stratum = cells->units[row] = design_stratum(design, labels[ROLE_STRATA]);
		design->strata[stratum].size += cells->frequencies ? weight : 1;
	}
	if (reader->columns[ROLE_FPC].name != NULL)
		design_set_fpc(design, stratum, read_number(reader, &reader->columns[ROLE_FPC], false));
}

static void
read_replicates(const DesignReader *reader, DesignCells *cells, int64 row)
{
	int n = cells->design->n_replicates = reader->n_replicates;

	cells->design->scale = reader->scale;
	reserve_array(cells->context, double, cells->replicates, cells->capacities[1], (row + 1) * n);
	for (int i = 0; i < n; i++)
		cells->replicates[row * n + i] = read_number(reader, &reader->columns[N_ROLES + i], true);
}

static bool
read_design(DesignReader *reader, double weight, Batch *batch)
{
	DesignCells *cells = batch->design;
	bool inside = is_in_subgroup(reader);

	if (cells == NULL || cells->design->kind == DESIGN_WEIGHTS)
		return inside;
	if (cells->design->kind != DESIGN_REPLICATES)
		read_unit(reader, cells, batch->n_rows, weight);
	else if (inside && weight > 0)
		read_replicates(reader, cells, batch->n_rows);
	return inside;
}

bool
design_read_tuple(DesignReader *reader, HeapTupleHeader tuple, double weight, Batch *batch)
{
	HeapTupleData whole = {.t_len = HeapTupleHeaderGetDatumLength(tuple), .t_data = tuple};

	reader->object = NULL;
	if (!reader->fetches_singly)
		heap_deform_tuple(&whole, reader->descriptor, reader->datums, reader->nulls);
	for (int i = 0; reader->fetches_singly && i < N_ROLES + reader->n_replicates; i++)
	{
		int at = reader->columns[i].position;

		if (reader->columns[i].name != NULL)
			reader->datums[at] =
				heap_getattr(&whole, at + 1, reader->descriptor, &reader->nulls[at]);
	}
	return read_design(reader, weight, batch);
}

bool
design_read_object(DesignReader *reader, Jsonb *object, double weight, Batch *batch)
{
	reader->object = object;
	return read_design(reader, weight, batch);
}
