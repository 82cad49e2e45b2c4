/*
 * Networks in the file formats of other tools; see docs/exchange.md.
 */
#ifndef BAYES_FORMATS_H
#define BAYES_FORMATS_H

#include "model/stored/stored.h"

#include "lib/stringinfo.h"

#define MAX_FILE_MEGABYTES 64
#define MAX_FILE_BYTES (MAX_FILE_MEGABYTES << 20)
#define WHITE_SPACE " \t\r\n\f\v"

#define bad_file(line, hint, ...)                                                                  \
	fail(ERRCODE_INVALID_TEXT_REPRESENTATION, errmsg("line %d: %s", line, psprintf(__VA_ARGS__)),  \
		 errhint("%s", hint))

/* An element of an XML document. A list of them is in document order, and ends with depth -1. */
typedef struct Element
{
	const char *name;
	int depth; /* 0 for the root */
	int line;
	const char *type; /* its attribute TYPE, or "" */
	const char *text; /* "" if it holds other elements */
} Element;

extern Stored *bif_read(const char *content);
extern char *bif_write(const Model *original, bool portable);
extern Stored *xmlbif_read(const Element *root);
extern char *xmlbif_write(const Model *original, bool portable);

/* formats.c */
extern int count_line_ends(const char *from, const char *to);
extern void strings_append(Strings *strings, int64 *capacity, const char *item);
extern void require_plain_tables(const Model *model, const char *format);
extern void append_probabilities(StringInfo file, const ModelNode *node, int config,
								 const char *separator);

#endif
