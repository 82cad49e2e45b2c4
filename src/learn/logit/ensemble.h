/*
 * The classifier's fit to rows that are in memory: an additive logit, trees, and their blend.
 */
#ifndef BAYES_ENSEMBLE_H
#define BAYES_ENSEMBLE_H

#include "learn/logit/design_effects.h"
#include "model/logit/logit.h"

typedef struct Ensemble
{
	Logit logit;
	Additive *additive;	  /* at its own mode, before blending; NULL if there is only one class */
	double factor;		  /* what the blend multiplied its effects by */
	Residuals *residuals; /* NULL without a sample design */

	/* Over the held-out rows: of the blend, and of the base rates. NaN if there were none. */
	double log_loss;
	double base_log_loss;
	Json *performance; /* see performance.h; or NULL */
} Ensemble;

/*
 * "copies" says how many rows of the source each row stands for. "rates", unless NULL, says what
 * share of each class of a larger table the rows are. The result then describes that table, and the
 * rows' weights are raised to stand for it. "clusters" may be NULL.
 */
extern Ensemble *ensemble_fit(const Counts *counts, const Binning *binning, SlotRows *rows,
							  const double *copies, const ClusterFolds *clusters,
							  const double *rates, uint64 seed);

#endif
