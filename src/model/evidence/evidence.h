/*
 * The marginal likelihood of a model's rows, and what may be compared by it.
 */
#ifndef BAYES_EVIDENCE_H
#define BAYES_EVIDENCE_H

#include "model/model.h"

/* Option "evidence" names a method; by default, the best that the model allows. */
extern const OptionSpec evidence_option[];

typedef struct LogEvidence
{
	double log; /* NaN for a model that was not learnt from rows */
	const char *method;
} LogEvidence;

extern double model_observations(const Model *model); /* the N of BIC */
extern LogEvidence conjugate_evidence(const Model *model);
extern LogEvidence model_evidence(const Model *model, const Json *options);

/* AIC, BIC and all evidence but a logistic model's take the rows for a simple random sample. */
extern bool evidence_ignores_design(const Model *model);
extern void notice_ignored_design(const Model *model, const char *what, Notices *notices);

extern void record_evidence(Model *model, LogEvidence evidence);

/* The models must be of the same variables and rows; the names are for the message. */
extern void require_comparable(Model *const *models, const char *const *names, int n);

/* Checks them as above, and warns if their figures come from different approximations. */
extern double *comparable_evidence(Model *const *models, const char *const *names, int n,
								   const Json *options);

/* "prior" may be NULL for equal ones, and need not sum to one. */
extern double *posterior_probabilities(const double *log_evidence, const double *prior, int n);

#endif
