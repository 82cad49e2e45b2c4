/*
 * Users' text, made fit to show.
 */
#ifndef BAYES_TEXT_H
#define BAYES_TEXT_H

#include "base/base.h"

#define MAX_LINES 4

typedef struct Lines
{
	int n;
	const char *text[MAX_LINES];
} Lines;

/* For the content of an XML or HTML element. Quotes are kept, so not for an attribute. */
extern char *markup_text(const char *text);

/* With references for all other characters, so that it is the same in every client's encoding. */
extern char *markup_in_ascii(const char *markup);

/* Short printable lines, not yet escaped. A text that needs too many loses its middle. */
extern Lines wrap_text(const char *text);

/* In ems; generous, because the reader's font is unknown. */
extern double text_width(const char *line);

#endif
