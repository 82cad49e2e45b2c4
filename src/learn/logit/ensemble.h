/*
 * The classifier's fit to rows that are in memory: an additive logit, trees, and their blend.
 */
#ifndef BAYES_ENSEMBLE_H
#define BAYES_ENSEMBLE_H

#include "learn/logit/additive.h"
#include "model/logit/logit.h"

typedef struct Ensemble
{
	Logit logit;
	Additive *additive; /* at its own mode, before blending; NULL if there is only one class */
	double factor;		/* what the blend multiplied its effects by */

	/* Over the held-out rows: of the blend, and of the base rates. NaN if there were none. */
	double log_loss;
	double base_log_loss;
} Ensemble;

/* "copies" says how many rows of the source each row stands for. */
extern Ensemble *ensemble_fit(const Schema *schema, const Binning *binning, SlotRows *rows,
							  const double *copies, uint64 seed);

#endif
