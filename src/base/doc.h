/*
 * A JSON document that plain C can read and extend: options, and the meta of stored values.
 */
#ifndef BAYES_DOC_H
#define BAYES_DOC_H

#include "base/base.h"

#include "utils/jsonb.h"

typedef enum DocKind
{
	DOC_NULL,
	DOC_BOOL,
	DOC_NUMBER,
	DOC_STRING,
	DOC_ARRAY,
	DOC_OBJECT
} DocKind;

typedef struct Doc
{
	DocKind kind;
	double number;	  /* 0 or 1 for a boolean */
	const char *text; /* any scalar but null, as a label */
	int n;
	int64 capacity;
	const struct Doc **items;
	const char **keys;		/* of an object's items */
	struct DocIndex *index; /* made by the first search of a long one */
} Doc;

extern Doc *doc_object(void);
extern Doc *doc_array(void);
extern Doc *doc_null(void);
extern Doc *doc_bool(bool value);
extern Doc *doc_number(double value); /* null unless finite */
extern Doc *doc_string(const char *value);
extern Doc *doc_numbers(const double *values, int n);
extern Doc *doc_strings(const char *const *values, int n);

extern void doc_append(Doc *array, const Doc *item);
extern void doc_add(Doc *object, const char *key, const Doc *item); /* the key must be new */
extern void doc_set(Doc *object, const char *key, const Doc *item);
extern Doc *doc_copy(const Doc *object); /* shares the items */

/* These take NULL, or a document of another kind, as an empty one. */
extern const Doc *doc_get(const Doc *object, const char *key);
extern bool doc_lists(const Doc *array, const char *label);

extern Doc *doc_from_jsonb(Jsonb *jsonb);
extern Jsonb *doc_to_jsonb(const Doc *doc);

#endif
