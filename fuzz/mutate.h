/*
 * Mutations that keep an input well formed, so that it gets past the server's own parsers.
 */
#ifndef BAYES_MUTATE_H
#define BAYES_MUTATE_H

#include "base/dictionary.h"

typedef enum Syntax
{
	SYNTAX_JSON,
	SYNTAX_TEXT,
	SYNTAX_BYTES
} Syntax;

/* Keeps the parts of a seed, in the current context, to splice into other inputs. */
extern void mutate_learn(Syntax syntax, Span seed);

/* Raises an error if a JSON input is not JSON. */
extern Span mutate(Syntax syntax, Span input, unsigned int seed);

#endif
