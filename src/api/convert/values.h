/*
 * The composite types, in and out, and the arguments that many functions share.
 */
#ifndef BAYES_VALUES_H
#define BAYES_VALUES_H

#include "api/convert/composite.h"

#include "fmgr.h"

/* Declares an entry point that SQL can call, and opens its definition. */
#define SQL_FUNCTION(name)                                                                         \
	PG_FUNCTION_INFO_V1(name);                                                                     \
	PGDLLEXPORT Datum name(PG_FUNCTION_ARGS)

extern Oid type_named(const char *name); /* in the schema bayes */
extern Strings strings_from_datum(Datum datum, const char *what);
extern Numbers numbers_from_datum(Datum datum, const char *what);

extern StoredNode node_from_datum(Datum datum);
extern Datum node_to_datum(const StoredNode *node);
extern Model *any_model_from_datum(Datum datum);
extern Model *model_from_datum(Datum datum); /* refuses an average */
extern Datum model_to_datum(const Model *model);

/* A model's fields as they stand. Only the second checks them. */
extern Stored stored_from_datum(Datum datum);
extern Datum stored_to_datum(const Stored *stored);

/* The meta of counts holds the options for bayes.fit that they were counted with. */
extern Counts *counts_from_datum(Datum datum, Json **fit_options);
extern Datum counts_to_datum(const Counts *counts, const Json *options);
extern Json *options_for_fit(const Json *options);

extern Json *json_from_datum(Datum jsonb);
extern Datum json_to_datum(const Json *json);

/* arguments.c */
extern char *called_name(FunctionCallInfo fcinfo); /* the function or aggregate, as users know it */
extern char *string_argument(FunctionCallInfo fcinfo, int index);

/* Checked against the lists; empty if the argument is absent or NULL. */
extern Json *options_argument(FunctionCallInfo fcinfo, int index, const OptionSpec *const *lists);

/* The bytes of a variable-length argument as it was passed, perhaps a TOAST pointer. */
extern Span argument_bytes(Datum datum);

/* fingerprint.c: for a model's value that has just been built. */
extern void fingerprint_model(Datum model);

/*
 * Bytes that are equal only for equal models: a TOAST pointer, a fingerprint or the whole value.
 * Equal models can have different keys.
 */
extern Span model_key(Datum model);

/* Bytes that are the same for every form of a model: toasted or not, with a fingerprint or not. */
extern Span model_contents(Datum model);

#endif
