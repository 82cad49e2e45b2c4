/*
 * What the caller says about the tables: options "init", "fixed" and "tied".
 */
#ifndef BAYES_GIVEN_H
#define BAYES_GIVEN_H

#include "model/model.h"

extern const OptionSpec given_options[];

/* For each node, NULL or parameters laid out as its own, with NaN where none are given. */
typedef struct GivenTables
{
	bool has_init;
	bool has_fixed;
	double **params;
} GivenTables;

/* Also marks the model's nodes as fixed or tied. */
extern GivenTables given_tables(Model *model, const Json *options);

/* Overwrites a start: the fixed nodes, and with "init" the others too. */
extern void given_apply(const GivenTables *given, Model *model, bool init);

#endif
