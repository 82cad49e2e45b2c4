/*
 * What the caller says about the tables: options "init", "keep_zeros", "fixed" and "tied".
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
	bool holds_zeros;
} GivenTables;

/* Whether the states of a hidden variable cannot be exchanged. */
static inline bool
given_names_states(const GivenTables *given)
{
	return given->has_fixed || given->holds_zeros;
}

/* Also marks the model's nodes as fixed or tied, and the cells that they hold at zero. */
extern GivenTables given_tables(Model *model, const Json *options);

/* Overwrites a start: the fixed nodes, and with "init" the others too. */
extern void given_apply(const GivenTables *given, Model *model, bool init);

/* After the fit, says if smoothing has made possible what "init" ruled out. */
extern void given_warn_of_zeros(const GivenTables *given, const Model *model, const Json *options,
								Notices *notices);

#endif
