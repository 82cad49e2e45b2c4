/*
 * The row reader: from a row of any type, or a jsonb object, to a coded row in a batch. Every
 * learner and every scoring function reads through it.
 */
#ifndef BAYES_READER_H
#define BAYES_READER_H

#include "data/design/design_reader.h"
#include "data/read/code_cache.h"
#include "data/read/given.h"
#include "data/schema/selection.h"

#include "access/htup_details.h"
#include "utils/typcache.h"

/* How the walk over a tuple treats a column. */
typedef enum ColumnPath
{
	PATH_SKIP,
	PATH_CACHED,  /* looked up by its bytes */
	PATH_FLOAT,	  /* a double that needs only a range check */
	PATH_INTEGER, /* read as a number, which needs no check */
	PATH_CODED,	  /* always passed to the coder */
	PATH_WEIGHT
} ColumnPath;

typedef struct Column
{
	int16 length;
	uint8 alignment;
	bool by_value;
	bool null_is_unknown; /* known to be, in a cached column */
	ColumnPath path;
	int var;
	CodeCache cache;
	CellType type;
} Column;

/* A cell that the walk left for the coder. */
typedef struct PendingCell
{
	Column *column;
	Datum datum;
	bool is_null;
} PendingCell;

typedef struct Reader
{
	MemoryContext context;
	Schema *schema;
	int n_coders;
	int64 coder_capacity;
	Coder *coders; /* one for each variable */

	const char *weight; /* the column of weights, or NULL */
	const char *weight_option;
	DesignReader *design; /* NULL unless an option of the sample design names a column */

	/* The caller may set these before the first row. */
	int required;		 /* rows that do not know this variable are skipped; or -1 */
	int ignored;		 /* a variable whose single values are not read; or -1 */
	int optional;		 /* a variable that a row may lack; or -1 */
	bool strict_columns; /* a row must have a column for every other variable */
	bool strict_keys;	 /* an object may hold only known keys and states */
	bool marks_unseen;	 /* see Coder; the required variable always does */
	double **soft;		 /* if not NULL, receives each variable's soft evidence, or NULL */
	Given *given;		 /* if not NULL, receives one for each variable; see reader_given */
	int n_preset; /* a learner's first variables, which are hidden and which it fills itself */
	Notices *notices;

	bool on_trial; /* the first rows are still being checked for columns that match no state */
	int trial_rows;

	bool any_given; /* the last row left an input absent, or gave a list */

	Selection *selection; /* NULL when scoring */

	/* The row type last seen. */
	Oid type;
	int32 typmod;
	const TypeCacheEntry *type_entry; /* its tupDesc_identifier changes if the columns may have */
	uint64 layout;					  /* that identifier when the columns were bound */
	int32 checked_stamp;			  /* see check_not_stale */
	TupleDesc descriptor;
	int n_columns;
	Column *columns;
	PendingCell *pending;
	bool *lacking; /* for each variable, whether it has no column; only with "given" */

	/* The keys seen in objects, and the variable of each or -1. */
	Dictionary keys;
	int64 key_capacity;
	int *key_vars;
} Reader;

/* Fills the schema as it meets columns and states. */
extern Reader *reader_for_training(Schema *schema, const Json *options, Reading reading);
extern Reader *reader_for_scoring(Schema *schema, bool strict, Notices *notices);
extern Reader *reader_like(const Reader *blank, Schema *schema, bool eager);
extern void reader_use_weights(Reader *reader, const Json *options);

/* Each appends a row to the batch, which must have room, or skips it and returns false. */
extern bool read_tuple(Reader *reader, HeapTupleHeader tuple, Batch *batch);
extern bool read_object(Reader *reader, Jsonb *object, Batch *batch);

/* Appends a bare array likewise, as the one column of a row. The reader must be for a sequence. */
extern bool read_array(Reader *reader, Oid type, Datum array, Batch *batch);

/* The last row's "given", or NULL if its coded values say all that there is about its inputs. */
static inline const Given *
reader_given(const Reader *reader)
{
	return reader->any_given ? reader->given : NULL;
}

/* read_tuple binds the reader itself, to each row of a type that it is not bound to. */
extern void reader_bind(Reader *reader, Oid type, int32 typmod);

static inline bool
reader_is_bound(const Reader *reader, HeapTupleHeader tuple)
{
	return HeapTupleHeaderGetTypeId(tuple) == reader->type &&
		   HeapTupleHeaderGetTypMod(tuple) == reader->typmod &&
		   reader->type_entry->tupDesc_identifier == reader->layout;
}

/* These serve read_tuple.c and read_object.c. */
extern void reader_add_coders(Reader *reader, Unseen unseen);
extern void reader_start_design(Reader *reader, const Dictionary *columns);
extern void reader_find_target(Reader *reader);
extern void reader_reset_given(Reader *reader);
extern bool reader_note_unseen(Reader *reader, int var, Value *value);
extern void reader_try_row(Reader *reader);
extern double checked_weight(const Reader *reader, bool is_null, double weight);

#endif
