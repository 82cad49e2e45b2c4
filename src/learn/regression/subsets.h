/*
 * Which columns of a regression matter: the evidence of its subsets, from the stored factor.
 */
#ifndef BAYES_SUBSETS_H
#define BAYES_SUBSETS_H

#include "model/kinds/regression.h"

typedef struct Subset
{
	double log_evidence;
	double score;	 /* with the subset's log prior */
	double variance; /* of the noise */
	int id;			 /* a bit for each column; after a search, its place among those visited */
} Subset;

/* A variable, all of whose terms go in or out together. */
typedef struct Candidate
{
	int var;
	int first;
	int width;
	double inclusion;
} Candidate;

typedef struct Ranking
{
	const Regression *regression;
	double log_odds; /* of including a column, before the data */
	int n_candidates;
	Candidate *candidates;
	bool searched;
	Dictionary visited; /* by a search: a '0' or '1' for each candidate */
	int n;
	int64 capacity;
	Subset *subsets;
	double log_total; /* of the scores of all subsets, visited or not */
} Ranking;

extern const OptionSpec subset_options[];

extern Ranking *rank_subsets(const Regression *regression, const Json *options);
extern void ranking_sort(Ranking *ranking);
extern bool subset_has(const Ranking *ranking, const Subset *subset, int candidate);

#endif
