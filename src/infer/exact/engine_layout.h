/*
 * The inside of the engine: its factors, cliques and work areas.
 */
#ifndef BAYES_ENGINE_LAYOUT_H
#define BAYES_ENGINE_LAYOUT_H

#include "infer/exact/question.h"
#include "model/model.h"

typedef struct GaussianGroup
{
	int n_nodes;
	ModelNode **nodes; /* every node that involves one of the unknowns */
	int n;
	int *unknowns;
	int *places; /* by variable: its position among the unknowns of its group, or -1 */
	double *work;
	double *const *ranges; /* the question's "soft" */
} GaussianGroup;

/* Unknown variables have two states or more, so a wider clique could not be indexed. */
#define MAX_CLIQUE 31
#define ENGINE_REMEDY "use a model with fewer parents or states"

/* A function of the unknown categorical variables: a sliced table, a likelihood or a message. */
typedef struct Term
{
	int n;
	int *vars;
	int *strides;
	int offset;			  /* of a table's slice */
	const double *values; /* NULL for a term that is 1 everywhere */
	const double *logs;
	struct Term *next; /* in its clique */
	struct Clique *clique;

	/* A likelihood is computed for each row; it has "size" logs, then as many values. */
	int size;
	int64 capacity;
	double *buffer;
} Term;

typedef struct Factor
{
	int var;
	FactorForm form;
	int n_scope; /* the categorical variables, with their strides in a table */
	int *scope;
	int *strides;
	Term term;
	ModelNode *node;
	Density density;
} Factor;

typedef struct GapGroup
{
	GaussianGroup gaussians;
	Term term;
} GapGroup;

/* Where one variable is summed out. It runs fastest; the others are the message's. */
typedef struct Clique
{
	int n;
	int vars[MAX_CLIQUE];
	int strides[MAX_CLIQUE];
	int size;
	Term *terms;
	Term message;
	double *cells;
} Clique;

typedef struct Direct Direct;
typedef struct Forest Forest;

struct Engine
{
	MemoryContext context;
	const Model *model;
	int part; /* or -1 */
	int n_vars;
	VarKind *kinds;
	int *sizes;
	int *starts; /* of each variable's states in "evidence" and "marginals" */
	bool *empty;
	int n_factors;
	Factor *factors; /* children before parents */
	Factor **factor_of;
	int *order; /* of elimination; NULL until a row needs one */
	bool all_tables;
	Direct *direct; /* NULL until a row needs it */
	Forest *forest; /* likewise */

	/* A Markov network has a factor for each node, in the model's order. */
	bool undirected;
	double log_normalizer; /* NaN until a question needs it */
	Question free_question;

	/* The present row. */
	const Question *question;
	Value *row;
	bool *known;
	bool *needed;
	double log_constant;
	double *evidence; /* logs, from the terms that have one variable */
	double *marginals;
	int n_free; /* the needed, unknown, categorical variables */
	int *free;
	int n_active;
	Factor **active;
	int n_wide; /* the terms with two variables or more */
	Term **wide;
	Factor joint;

	/* Its gaps among Gaussians. */
	int n_open;
	ModelNode **open; /* the Gaussian nodes that involve a gap and are in no group yet */
	int *links;		  /* a forest in which unknowns that share a node have one root */
	int *places;
	int n_groups;
	GapGroup *groups;
	ModelNode **group_nodes;
	int *group_vars;
	int64 work_capacity;
	double *work;
	const GaussianGroup *solved; /* the group whose solution is now in "work" */

	/* Its junction tree. */
	Clique *cliques; /* by variable */
	int *ranks;
	int n_tree;
	int *tree; /* the variables that have a clique, in order of elimination */
	bool in_logs;
	bool distributed;
	int64 cell_capacity;
	double *cells;
	int64 index_capacity;
	int *index;
};

#endif
