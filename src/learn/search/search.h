/*
 * The parts of structure search. A graph is a matrix of flags, with a row for each child.
 */
#ifndef BAYES_SEARCH_H
#define BAYES_SEARCH_H

#include "data/rows/row_index.h"
#include "math/random.h"
#include "model/model.h"

#define EDGE(n, parent, child) ((size_t) (child) * (n) + (parent))

typedef struct Constraints
{
	int n;
	int max_parents;
	bool *allowed;
	bool *required;
	bool *unobserved; /* by variable: no row knows it, so it takes no part */
} Constraints;

typedef struct Scores Scores;

/* search_constraints.c */
extern void constraints_check(const Json *options);
extern Constraints *constraints_create(const Counts *counts, const Json *options);
extern double search_bytes(int n); /* the memory of a search over n variables, without its rows */
extern int graph_parents(const bool *graph, int n, int child, int *parents);

/* search_scores.c; "may_pool" lets a Gaussian share its variance between configurations. */
extern Scores *scores_create(const Counts *counts, Dataset *rows, const Constraints *constraints,
							 const Json *options, bool may_pool);
extern int scores_pooled(const Scores *scores, Family *family);

/* Of a child's parents in the graph, with one added or removed unless it is -1; -inf if unfit. */
extern double family_score(Scores *scores, const bool *graph, int child, int toggled);

/* search_climb.c: replaces the graph with the best that is found from it. */
extern void search_graph(bool *graph, Scores *scores, const Constraints *constraints,
						 const Json *options, Random *random);

/* search_rows.c */
extern Dataset *search_dataset(const Rows *rows);
extern bool rows_have_gaps(Dataset *rows, const Constraints *constraints);
extern Rows *rows_completed(Dataset *rows, const Model *model, const Constraints *constraints,
							Random *random);

#endif
