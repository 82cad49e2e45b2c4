/*
 * What the caller says about the tables: options "init", "fixed" and "tied".
 */
#ifndef BAYES_GIVEN_H
#define BAYES_GIVEN_H

#include "model/model.h"

extern const OptionSpec given_options[];

/* For each node, NULL or parameters laid out as its own, with NaN where none are given. */
typedef struct Given
{
	bool has_init;
	bool has_fixed;
	double **params;
} Given;

/* Also marks the model's nodes as fixed or tied. */
extern Given given_tables(Model *model, const Json *options);

/* Overwrites a start: the fixed nodes, and with "init" the others too. */
extern void given_apply(const Given *given, Model *model, bool init);

#endif
