/*
 * A classifier as a table of points, which add up to the log probability of each class plus an
 * amount that is the same for all classes.
 */
#ifndef BAYES_SCORECARD_H
#define BAYES_SCORECARD_H

#include "assess/typing/questions.h"

typedef struct CardLine
{
	const char *class;
	const char *variable; /* NULL for the constant */
	const char *state;	  /* or NULL */
	const char *term;	  /* as in a TermSink */
	double points;
} CardLine;

typedef void (*CardSink)(void *argument, const CardLine *line);

/* Raises an error unless the points are exact for a row that knows only these questions. */
extern void scorecard_write(const Model *model, int target, const Questions *questions,
							CardSink put, void *argument);

#endif
