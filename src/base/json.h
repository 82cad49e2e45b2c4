/*
 * A JSON value that plain C can read and extend: options, and the meta of stored values.
 */
#ifndef BAYES_JSON_H
#define BAYES_JSON_H

#include "base/base.h"

#include "utils/jsonb.h"

typedef enum JsonKind
{
	JSON_NULL,
	JSON_BOOL,
	JSON_NUMBER,
	JSON_STRING,
	JSON_ARRAY,
	JSON_OBJECT
} JsonKind;

typedef struct Json
{
	JsonKind kind;
	double number;	  /* 0 or 1 for a boolean */
	const char *text; /* any scalar but null, as a label */
	int n;
	int64 capacity;
	const struct Json **items;
	const char **keys;		 /* of an object's items */
	struct JsonIndex *index; /* made by the first search of a long one */
} Json;

extern Json *json_new_object(void);
extern Json *json_new_array(void);
extern Json *json_null(void);
extern Json *json_bool(bool value);
extern Json *json_number(double value); /* null unless finite */
extern Json *json_string(const char *value);
extern Json *json_numbers(const double *values, int n);
extern Json *json_strings(const char *const *values, int n);

extern void json_append(Json *array, const Json *item);
extern void json_add(Json *object, const char *key, const Json *item); /* the key must be new */
extern void json_set(Json *object, const char *key, const Json *item);
extern Json *json_copy(const Json *object); /* shares the items */

/* These treat NULL, or a Json of the wrong kind, as an empty object or array. */
extern const Json *json_get(const Json *object, const char *key);
extern bool json_lists(const Json *array, const char *label);

extern Json *json_from_jsonb(Jsonb *jsonb);
extern Jsonb *json_to_jsonb(const Json *json);

#endif
