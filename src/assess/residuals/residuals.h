/*
 * Bivariate residuals: how far each pair of items is from what a latent class model implies.
 */
#ifndef BAYES_RESIDUALS_H
#define BAYES_RESIDUALS_H

#include "model/model.h"

typedef struct Residual
{
	int a; /* variables of the model, a before b */
	int b;
	double residual; /* NaN if the rows cannot show a link */
	double p_value;
} Residual;

/* One for each pair of items that the counts hold, the largest first. */
extern Residual *pair_residuals(const Model *model, const Counts *counts, Notices *notices, int *n);

#endif
