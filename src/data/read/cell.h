/*
 * SQL values as cells: which types can be variables, and their labels, numbers and items.
 */
#ifndef BAYES_CELL_H
#define BAYES_CELL_H

#include "data/read/batch.h"
#include "data/read/coder.h"

typedef enum CellForm
{
	CELL_OTHER,
	CELL_TEXT,
	CELL_PADDED, /* char(n) */
	CELL_BOOL,
	CELL_ENUM,
	CELL_UUID,
	CELL_DATE,
	CELL_INT2, /* the numbers, from here to CELL_NUMERIC */
	CELL_INT4,
	CELL_INT8,
	CELL_FLOAT4,
	CELL_FLOAT8,
	CELL_NUMERIC,
	CELL_TSVECTOR,
	CELL_JSON /* a scalar or array under a key of a jsonb row */
} CellForm;

typedef struct CellType
{
	Oid declared;
	Oid base; /* of the value or its elements, below any domain */
	CellForm form;
	bool is_array;
	int16 length; /* of the elements */
	bool by_value;
	char align;
} CellType;

static inline bool
form_is_number(CellForm form)
{
	return form >= CELL_INT2 && form <= CELL_NUMERIC;
}

static inline bool
form_is_float(CellForm form)
{
	return form >= CELL_FLOAT4 && form <= CELL_NUMERIC;
}

static inline bool
form_is_integer(CellForm form)
{
	return form >= CELL_INT2 && form <= CELL_INT8;
}

static inline double
cell_integer(CellForm form, Datum datum)
{
	if (form == CELL_INT8)
		return (double) DatumGetInt64(datum);
	return form == CELL_INT4 ? DatumGetInt32(datum) : DatumGetInt16(datum);
}

extern CellType cell_type(Oid type);
extern bool cell_is_time(const CellType *type);
extern bool cell_fits(const CellType *type, const Variable *var);
extern const char **enum_labels(Oid type, int *n);
extern double cell_number(const CellType *type, Datum datum);
extern Span cell_label(const CellType *type, Datum datum);
extern Value cell_value(const CellType *type, Datum datum, Coder *coder, Batch *batch);

/* The cells of a jsonb row. */
extern JsonbValue *object_value(Jsonb *object, const char *key);
extern Span scalar_label(const JsonbValue *value);

#endif
