/*
 * What an SPSS or Stata file declares of a column, from the JSON of ReadStat's extract_metadata.
 */
#ifndef BAYES_METADATA_H
#define BAYES_METADATA_H

#include "base/json.h"

/* Any of these can be NULL. */
typedef struct Declared
{
	const char *label;
	const Json *categories;
	const Json *missing;
} Declared;

extern void metadata_check(const Json *metadata);

/* Returns false if the metadata has no such variable, in any letter case. */
extern bool metadata_find(const Json *metadata, const char *name, Declared *declared);

/* A value is a number, or else NaN and a text. */
extern const char *declared_label(const Declared *declared, const char *text, double number);
extern bool declared_missing(const Declared *declared, const char *text, double number);

#endif
