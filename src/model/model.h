/*
 * A model in memory: variables, and nodes that give each a distribution given its parents.
 *
 * Node v belongs to variable v. Any further nodes are more tables over the same variables: the
 * other classes' trees in a per-class TAN.
 */
#ifndef BAYES_MODEL_H
#define BAYES_MODEL_H

#include "base/options.h"
#include "data/count/counter.h"
#include "model/kinds/kind.h"
#include "model/nodes/node.h"

/* Numbers that belong to no one variable, and are too many for the meta. */
typedef struct NamedArray
{
	const char *name;
	Numbers numbers;
	struct NamedArray *next;
} NamedArray;

typedef struct Model
{
	const ModelKind *kind;
	Schema *schema;
	int target; /* or -1 */
	int n_nodes;
	int64 capacity;
	ModelNode **nodes;
	Totals totals;
	Json *meta;			/* what else the stored meta holds: the prior, the likelihood, the trace */
	NamedArray *arrays; /* stored after the nodes, from format 2 */

	/* What only its kind understands, decoded once by the kind's "load"; or NULL. */
	const void *own;

	/* Of latent classes with covariates; otherwise NULL. */
	const struct Membership *membership;

	/* Of an average; see average.h. */
	int n_members;
	struct Model **members;
	const double *member_weights;
} Model;

/* One count for every cell, or a total spread over each table. */
typedef struct Prior
{
	bool spread;
	double count;
	bool automatic; /* the count is to be chosen for the data, or was */
} Prior;

extern const OptionSpec prior_options[];

static inline Variable *
node_variable(const Model *model, const ModelNode *node)
{
	return model->schema->vars[node->family->var];
}

/* Whether the model gives the variable a distribution, and does not merely condition on it. */
static inline bool
model_explains(const Model *model, int var)
{
	if (model->membership != NULL)
		return !model->nodes[var]->covariate;
	return !model->kind->conditional || var == model->target;
}

static inline double
model_parameters(const Model *model)
{
	return model->kind->parameters(model);
}

/* model.c */
extern Model *model_create(const ModelKind *kind, Schema *schema, int target, Totals totals);
extern ModelNode *model_add(Model *model, Family *family);
extern void model_require_tables(const Model *model, int copies, const char *what);
extern Model *model_of_counts(const ModelKind *kind, const Counts *counts);
extern Counts *counts_of_model(const Model *model);
extern int model_parts(const Model *model);
extern ModelNode **model_part(const Model *model, int part);
extern int *part_order(const Model *model, ModelNode *const *nodes);
extern Json *model_structure(const Model *model);
extern void model_require_states(const Model *model);
extern double table_parameters(const Model *model);
extern double model_patterns(const Model *model);
extern bool model_is_star(const Model *model);
extern int model_target(const Model *model, const Json *options, bool required);
extern Variable *require_categorical(const Model *model, int index);
extern bool model_counts_every_row(const Model *model);
extern void model_freeze(Model *model);

/* arrays.c */
extern void model_add_array(Model *model, const char *name, double *items, int64 n);
extern const Numbers *model_find_array(const Model *model, const char *name); /* or NULL */

/* The array must be there, with n numbers unless n is -1, each from "low" to "high". */
extern Numbers model_array(const Model *model, const char *name, int64 n, double low, double high);

/* comparable.c */
extern const double *model_margin(const Model *model, int var);

/* estimate.c */
extern Prior prior_of(const Json *options, Prior otherwise);
extern double prior_alpha(const Model *model, Prior prior, const ModelNode *node);
extern void model_set_prior(Model *model, Prior prior);
extern void model_estimate(Model *model, Prior prior);

/* likelihood.c */
extern double node_log_likelihood(const ModelNode *node);
extern double family_best_fit(Family *family, const Schema *schema, int pooled);
extern double family_information(Family *family, const Schema *schema, int parent, int pooled);

/* ties.c */
extern bool nodes_are_alike(const ModelNode *a, const ModelNode *b);
extern bool free_node(const Model *model, int index, ModelNode *view);
extern void release_view(const Model *model, int index, const ModelNode *view);
extern void model_copy_ties(Model *model);
extern void model_update(Model *model, void (*fit)(ModelNode *node, const Schema *schema));
extern double model_log_prior(const Model *model);

/* relabel.c */
extern void model_move_states(Model *model, int var, const int *places);
extern int *places_by_size(const double *sizes, int n);

#endif
