/*
 * A number of classes under study, and what its refits share.
 */
#ifndef BAYES_CANDIDATE_H
#define BAYES_CANDIDATE_H

#include "infer/inference.h"
#include "learn/resampling.h"

/* Nothing here changes while replicates run. */
typedef struct Candidate
{
	const Counts *counts;
	const Json *options; /* of latent_class, prepared */
	Dataset *rows;		 /* from respondent_rows */
	int k;
	const Model *model;
	const Model *fewer; /* with k - 1 classes; NULL if k is 1 */
} Candidate;

/* The distinct rows. The "repeats" of each is how many independent respondents it is worth. */
extern Dataset *respondent_rows(const Counts *counts);

/* The options for a fit of k classes to the rows as given. */
extern Json *options_with_classes(const Json *options, int k);

/* The driver's state for one use. "purpose" keeps its random numbers apart from other uses'. */
typedef enum Purpose
{
	PURPOSE_FOLDS,
	PURPOSE_TEST,
	PURPOSE_RECURRENCE
} Purpose;

/* "functions" has those of the use, and its unpacker. */
extern Resampling candidate_resampling(const Candidate *candidate, Purpose purpose,
									   Resampling functions, size_t result_bytes);

/* For a "parcel_own". The candidate shares the counts and rows of the resampling. */
extern void parcel_candidate(Parcel *parcel, const Candidate **candidate,
							 const Resampling *resampling);

/* Fits k classes to a replicate, silently. "start" is NULL, or a model to start from. */
extern const Model *candidate_refit(const Candidate *candidate, const Counts *replicate, int k,
									const Model *start, Random *random);

/* Asks a model about gathered rows, which lack its hidden variables. */
typedef struct Classing
{
	Inference *inference;
	int n_columns;
	Value *row;
} Classing;

extern Classing classing_create(const Model *model, const Counts *counts);
extern double classing_log_likelihood(const Classing *classing, const Value *row);

/* The probability of each class, until the next question; NULL if the row cannot occur. */
extern const double *classing_posterior(const Classing *classing, const Value *row);

#endif
