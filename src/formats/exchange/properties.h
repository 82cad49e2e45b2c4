/*
 * The rules for reading a variable's cells, as properties in a file and as options of import.
 */
#ifndef BAYES_PROPERTIES_H
#define BAYES_PROPERTIES_H

#include "model/stored/stored.h"

#include "lib/stringinfo.h"

/* "written" is the variable as the file names it. Each property goes between "open" and "close". */
extern void properties_write(StringInfo file, const Variable *var, const Variable *written,
							 const char *open, const char *close);

/* Ignores the properties of other tools. "line" is that of the variable. */
extern void property_read(StoredNode *node, const char *property, int line);
extern void reading_options_apply(Stored *stored, const Json *options);

#endif
