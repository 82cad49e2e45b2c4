/*
 * SQL values as cells. A label is the value cast to text under the default settings.
 */
#include "data/read/cell.h"

#include <float.h>

#include "access/htup_details.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "data/schema/days.h"
#include "tsearch/ts_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

static CellForm
form_of(Oid type)
{
	static const struct
	{
		Oid type;
		CellForm form;
	} forms[] = {{TEXTOID, CELL_TEXT},		  {VARCHAROID, CELL_TEXT},	{BPCHAROID, CELL_PADDED},
				 {BOOLOID, CELL_BOOL},		  {UUIDOID, CELL_UUID},		{DATEOID, CELL_DATE},
				 {INT2OID, CELL_INT2},		  {INT4OID, CELL_INT4},		{INT8OID, CELL_INT8},
				 {FLOAT4OID, CELL_FLOAT4},	  {FLOAT8OID, CELL_FLOAT8}, {NUMERICOID, CELL_NUMERIC},
				 {TSVECTOROID, CELL_TSVECTOR}};

	for (size_t i = 0; i < lengthof(forms); i++)
		if (forms[i].type == type)
			return forms[i].form;
	return type_is_enum(type) ? CELL_ENUM : CELL_OTHER;
}

CellType
cell_type(Oid type)
{
	CellType cell = {.declared = type, .base = type, .form = form_of(type)};
	Oid element;

	if (cell.form != CELL_OTHER)
		return cell;
	cell.base = getBaseType(type);
	element = get_element_type(cell.base);
	if (OidIsValid(element))
	{
		cell.is_array = true;
		cell.base = getBaseType(element);
		get_typlenbyvalalign(element, &cell.length, &cell.by_value, &cell.align);
	}
	cell.form = form_of(cell.base);
	if (cell.is_array && cell.form == CELL_TSVECTOR)
		cell.form = CELL_OTHER;
	return cell;
}

/* A timestamp has no form of its own, since it can be a number but never a state. */
bool
cell_is_time(const CellType *type)
{
	return !type->is_array &&
		   (type->form == CELL_DATE || type->base == TIMESTAMPOID || type->base == TIMESTAMPTZOID);
}

/* Whether values of this type can be read as the variable's. */
bool
cell_fits(const CellType *type, const Variable *var)
{
	bool has_items = type->is_array || type->form == CELL_TSVECTOR;

	if (variable_is_time(var) && (cell_is_time(type) || form_is_number(type->form)))
		return cell_is_time(type);
	if (type->form == CELL_OTHER || type->form == CELL_JSON)
		return type->form == CELL_JSON;
	if (kind_has_steps(var->kind) && !type->is_array)
		return false;
	if (!kind_has_steps(var->kind) && (has_items || kind_is_bag(var->kind)))
		return has_items && kind_is_bag(var->kind);
	if (kind_is_number(step_kind(var->kind)) || var->cuts != NULL)
		return form_is_number(type->form) || type->form == CELL_TEXT || type->form == CELL_PADDED;
	return true;
}

static int
compare_enum_labels(const void *a, const void *b)
{
	float4 x = (*(const Form_pg_enum *) a)->enumsortorder;
	float4 y = (*(const Form_pg_enum *) b)->enumsortorder;

	return (x > y) - (x < y);
}

const char **
enum_labels(Oid type, int *n)
{
	CatCList *list = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
	Form_pg_enum *rows = new_array(Form_pg_enum, list->n_members);
	const char **labels = new_array(const char *, list->n_members);

	*n = list->n_members;
	for (int i = 0; i < *n; i++)
		rows[i] = (Form_pg_enum) GETSTRUCT(&list->members[i]->tuple);
	qsort(rows, *n, sizeof(Form_pg_enum), compare_enum_labels);
	for (int i = 0; i < *n; i++)
		labels[i] = pstrdup(NameStr(rows[i]->enumlabel));
	ReleaseSysCacheList(list);
	return labels;
}

/*
 * The server converts a numeric by way of its text. A usual one is stored as a word with its sign,
 * scale and weight, then digits in base 10,000. If those digits and the power of ten are both exact
 * as doubles, one division rounds just as reading the text would.
 */
static double
numeric_number(Datum datum)
{
	static const double powers[] = {1, 1e4, 1e8, 1e12, 1e16, 1e20};
	const char *cell = DatumGetPointer(datum);
	uint16 words[5] = {0};
	int64 digits = 0;
	int n = VARATT_IS_EXTERNAL(cell) || VARATT_IS_COMPRESSED(cell)
				? 0
				: (int) (VARSIZE_ANY_EXHDR(cell) / sizeof(uint16));
	int places;
	double size;

	for (int i = 0; i < n && n <= (int) lengthof(words); i++)
	{
		memcpy(&words[i], VARDATA_ANY(cell) + i * sizeof(uint16), sizeof(uint16));
		digits = i == 0 ? 0 : digits * 10000 + words[i];
	}
	places = n - 2 - ((words[0] & 0x3F) - (words[0] & 0x40));
	if ((words[0] & 0xC000) != 0x8000 || digits >> DBL_MANT_DIG != 0 ||
		abs(places) >= (int) lengthof(powers))
		return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, datum));
	size = places > 0 ? (double) digits / powers[places] : (double) digits * powers[-places];
	return (words[0] & 0x2000) != 0 ? -size : size;
}

/* The form must be a number. */
double
cell_number(const CellType *type, Datum datum)
{
	switch (type->form)
	{
		case CELL_INT2:
		case CELL_INT4:
		case CELL_INT8:
			return cell_integer(type->form, datum);
		case CELL_FLOAT4:
			return DatumGetFloat4(datum);
		case CELL_FLOAT8:
			return DatumGetFloat8(datum);
		default:
			return numeric_number(datum);
	}
}

static Span
text_label(Datum datum, bool padded)
{
	text *value = DatumGetTextPP(datum);
	Span label = {VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value)};

	while (padded && label.length > 0 && label.data[label.length - 1] == ' ')
		label.length--;
	return label;
}

static char *
date_label(DateADT date)
{
	char *label = palloc(MAXDATELEN + 1);
	struct pg_tm tm = {0};

	if (DATE_NOT_FINITE(date))
		EncodeSpecialDate(date, label);
	else
	{
		j2date(date + POSTGRES_EPOCH_JDATE, &tm.tm_year, &tm.tm_mon, &tm.tm_mday);
		EncodeDateOnly(&tm, USE_ISO_DATES, label);
	}
	return label;
}

static Span
output_of(PGFunction output, Datum datum)
{
	return span_of(DatumGetCString(DirectFunctionCall1(output, datum)));
}

Span
cell_label(const CellType *type, Datum datum)
{
	switch (type->form)
	{
		case CELL_BOOL:
			return span_of(DatumGetBool(datum) ? "true" : "false");
		case CELL_ENUM:
			return output_of(enum_out, datum);
		case CELL_UUID:
			return output_of(uuid_out, datum);
		case CELL_DATE:
			return span_of(date_label(DatumGetDateADT(datum)));
		case CELL_INT2:
			return output_of(int2out, datum);
		case CELL_INT4:
			return output_of(int4out, datum);
		case CELL_INT8:
			return output_of(int8out, datum);
		case CELL_FLOAT4:
			return span_of(float_to_shortest_decimal(DatumGetFloat4(datum) + 0.0F));
		case CELL_FLOAT8:
			return span_of(number_text(DatumGetFloat8(datum)));
		case CELL_NUMERIC:
			return output_of(numeric_out, datum);
		default:
			return text_label(datum, type->form == CELL_PADDED);
	}
}

static Value
array_value(const CellType *type, Datum datum, Coder *coder, Batch *batch)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	BagCoder items = {coder};
	Datum *elements;
	bool *nulls;
	int n;

	deconstruct_array(array, ARR_ELEMTYPE(array), type->length, type->by_value, type->align,
					  &elements, &nulls, &n);
	items.bag = batch_new_bag(batch, n);
	for (int i = 0; i < n; i++)
		if (!nulls[i])
			code_item(&items, cell_label(type, elements[i]), 1);
	return code_bag(&items);
}

/* A lexeme counts once for each position, or once if it has none. */
static Value
tsvector_value(Datum datum, Coder *coder, Batch *batch)
{
	TSVector vector = DatumGetTSVector(datum);
	WordEntry *entries = ARRPTR(vector);
	BagCoder items = {coder, batch_new_bag(batch, vector->size)};

	for (int i = 0; i < vector->size; i++)
		code_item(&items, (Span){STRPTR(vector) + entries[i].pos, entries[i].len},
				  Max(1, POSDATALEN(vector, &entries[i])));
	return code_bag(&items);
}

static inline Value
scalar_value(const CellType *type, Datum datum, Coder *coder)
{
	if (variable_is_time(coder->var) && cell_is_time(type))
		return code_number(coder, type->form == CELL_DATE
									  ? days_of_date(DatumGetDateADT(datum))
									  : days_of_timestamp(DatumGetTimestamp(datum)));

	/* A real must meet a cut point as it prints: widened to a double, 0.7 lies below 0.7. */
	if (type->form == CELL_FLOAT4 && (coder->var->cuts != NULL || coder->var->quantiles > 0))
		return code_label(coder, cell_label(type, datum), true);
	if (form_is_number(type->form) && coder_takes_numbers(coder))
		return code_number(coder, cell_number(type, datum));
	if (form_is_float(type->form) && !isfinite(cell_number(type, datum)))
		return code_number(coder, cell_number(type, datum));
	return code_label(coder, cell_label(type, datum), form_is_number(type->form));
}

static Value
steps_value(const CellType *type, Datum datum, Coder *coder, Batch *batch)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	Bag *steps = batch_new_bag(batch, ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)));
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Datum element;
	bool is_null;

	if (ARR_NDIM(array) > 1)
		fail(ERRCODE_ARRAY_SUBSCRIPT_ERROR,
			 errmsg("column \"%s\" has an array of %d dimensions", coder->var->name,
					ARR_NDIM(array)),
			 errhint("Give each sequence a row of its own, with one value for each step."));
	while (array_iterate(iterator, &element, &is_null))
		add_step(steps, coder->var, is_null ? code_gap(coder) : scalar_value(type, element, coder));
	array_free_iterator(iterator);
	return (Value){.bag = steps};
}

Value
cell_value(const CellType *type, Datum datum, Coder *coder, Batch *batch)
{
	if (kind_has_steps(coder->var->kind))
		return steps_value(type, datum, coder, batch);
	if (type->is_array)
		return array_value(type, datum, coder, batch);
	if (type->form == CELL_TSVECTOR)
		return tsvector_value(datum, coder, batch);
	return scalar_value(type, datum, coder);
}

JsonbValue *
object_value(Jsonb *object, const char *key)
{
	return getKeyJsonValueFromContainer(&object->root, key, (int) strlen(key), NULL);
}

/* The value must be a scalar other than null. */
Span
scalar_label(const JsonbValue *value)
{
	if (value->type == jbvString)
		return (Span){value->val.string.val, value->val.string.len};
	if (value->type == jbvBool)
		return span_of(value->val.boolean ? "true" : "false");
	return span_of(
		DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric))));
}
