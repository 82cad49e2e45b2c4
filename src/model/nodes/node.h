/*
 * A node: the distribution of one variable given its parents.
 *
 * A variable's VarKind says how its cells are read and counted. A node's NodeKind says what
 * distribution is fitted to them. Each kind is one file in this folder.
 */
#ifndef BAYES_NODE_H
#define BAYES_NODE_H

#include "data/count/family.h"
#include "math/random.h"

typedef struct NodeKind NodeKind;

/* Each configuration of the categorical parents has a block of parameters, laid out by the kind. */
typedef struct ModelNode
{
	const NodeKind *kind;
	Family *family; /* its counts are NULL in a table written by hand */
	int width;		/* of a block */
	double *params;
	double alpha; /* the prior count in each cell */
	int when;	  /* the only state of the target in which the node applies, or -1 */
	bool fixed;	  /* its parameters were given, not learnt */
	int tied_to;  /* the node whose parameters it shares, or -1 */
	int n_tied;	  /* how many share its own */
	Json *meta;	  /* what else the stored node's meta holds */

	/* It is only the margin of a variable that the model conditions on; see membership.h. */
	bool covariate;

	/* While EM fits a kind whose counts are not enough for that: what else it needs. */
	void *owner;

	/* For each cell of a table, whether it is held at zero and so has no prior; or NULL. */
	const bool *zeros;

	struct Ordinal *ordinal; /* the scale of an ordinal node; or NULL */

	/* How many of the last categorical parents share a Gaussian's slopes and variance. */
	int pooled;
	double variance; /* of a Gaussian, if given; or 0 */

	/* During variational Bayes, added to each configuration's log density; otherwise NULL. */
	double *offsets;

	const struct Density *density; /* once the parameters can no longer change; or NULL */
} ModelNode;

/* Logs taken ahead of time, so that a row's log density costs few of its own. */
typedef struct Density
{
	const ModelNode *node;
	double *logs;	   /* for each parameter of a table or bag; log odds for a set */
	double *constants; /* for each configuration: the part that does not depend on the value */
	int *certain;	   /* for each configuration of a set, the items that are always present */
} Density;

/* An interval; NaN where there is none. */
typedef struct Bounds
{
	double lower;
	double upper;
} Bounds;

/* How exact inference takes a node in. */
typedef enum FactorForm
{
	FACTOR_TABLE,	  /* the parameters are probabilities, which a row's known values slice */
	FACTOR_GAUSSIAN,  /* a linear equation, whose unknown numbers are integrated out together */
	FACTOR_LIKELIHOOD /* a leaf, whose density is computed for each state of its unknown parents */
} FactorForm;

/* Receives one term of a linear classifier. "state" is NULL for a term that is not about one. */
typedef void (*TermSink)(void *argument, const char *term, const char *state, double weight);

/* Every operation is required, unless its comment says when it is NULL. */
struct NodeKind
{
	VarKind column; /* the type of column that it describes */
	FactorForm factor;

	/* Each parameter is the probability of a state or item, with a Dirichlet prior of "alpha". */
	bool has_probabilities;
	bool sums_to_one; /* in each block */

	/* Parameters. The check raises an error unless one stored block is valid. */
	int (*width)(const Family *family);
	double (*n_free)(const ModelNode *node);
	void (*check)(const ModelNode *node, const double *params, const char *owner);

	/*
	 * Fitting. The E step hands "observe" each row with its posterior weight; only for tables and
	 * Gaussians may it add to the counts directly. "estimate" fits the parameters to what was seen.
	 */
	void (*observe)(ModelNode *node, int config, const Value *row, double weight);
	void (*estimate)(ModelNode *node, const Schema *schema);

	/* Of what one configuration observed, under any block of parameters. */
	double (*log_likelihood)(const ModelNode *node, int config, const double *params);

	/* What smoothing adds to the objective that "estimate" maximises; NULL if nothing. */
	double (*log_prior)(const ModelNode *node);

	/* Moves one block at random, for a new start of EM. */
	void (*scatter)(const ModelNode *node, double *params, double spread, Random *random);

	/* NULL without a conjugate prior. See node_log_evidence and node_variational. */
	double (*log_evidence)(const ModelNode *node, const Schema *schema, double alpha);
	void (*variational)(ModelNode *node, const Schema *schema);

	/* The distribution. "prepare" fills the Density, and allocates what it still lacks. */
	void (*prepare)(Density *density);
	double (*log_density)(const Density *density, int config, const Value *row);
	Value (*draw)(const ModelNode *node, int config, const Value *row, Random *random);

	/* NULL unless the column is a number. The interval is also NULL where none is known. */
	double (*mean)(const ModelNode *node, int config, const Value *row);
	double (*variance)(const ModelNode *node, int config);
	Bounds (*mean_interval)(const ModelNode *node, int config, double count_scale, double level);

	/* The log density in configuration 1 less that in configuration 0, as a sum of terms. */
	void (*log_odds_terms)(const ModelNode *node, const Variable *var, TermSink put,
						   void *argument);

	/*
	 * Unconstrained coordinates x, one for each parameter, in which acceleration and gradient
	 * ascent move. The gradient is that of log_likelihood plus log_prior.
	 */
	void (*to_coordinates)(const ModelNode *node, const Schema *schema, double *x);
	void (*from_coordinates)(ModelNode *node, const Schema *schema, const double *x);
	void (*gradient)(const ModelNode *node, const Schema *schema, const double *x,
					 double *gradient);

	/*
	 * NULL if each coordinate belongs to the parameter in its place. Otherwise marks, among those
	 * of the whole node, the ones that are free: not implied by the others, and not at the
	 * boundary.
	 */
	void (*free_coordinates)(const ModelNode *node, bool *is_free);

	/*
	 * For Laplace's method. The first returns what log_prior lacks of a proper log prior density,
	 * and adds its gradient. The others are NULL if the posterior is near to Gaussian in x itself.
	 * Otherwise they give x after a step in a basis where it is, and the slope of x in that basis.
	 */
	double (*rest_of_prior)(const ModelNode *node, const Schema *schema, const double *x,
							double *gradient);
	double (*laplace_step)(double x, double step);
	double (*laplace_slope)(double x);
};

extern const NodeKind table_node;
extern const NodeKind ordinal_node; /* only by node_make_ordinal */
extern const NodeKind gaussian_node;
extern const NodeKind beta_node;
extern const NodeKind words_node;
extern const NodeKind set_node;

static inline int
node_width(const ModelNode *node)
{
	return node->width;
}

static inline int64
node_cells(const ModelNode *node)
{
	return (int64) node->family->n_configs * node_width(node);
}

static inline double *
node_block(const ModelNode *node, int config)
{
	return node->params + (size_t) config * node_width(node);
}

/* The number of parameters that are free to vary. */
static inline double
node_parameters(const ModelNode *node)
{
	return node->kind->n_free(node);
}

/* With probabilities: the count behind each of those in one block. */
static inline double *
node_state_counts(const ModelNode *node, int config)
{
	return family_block(node->family, config) + kind_is_bag(node->family->kind);
}

/* With probabilities: how many outcomes share one prior. An item of a set is present or absent. */
static inline int
node_outcomes(const ModelNode *node)
{
	return node->kind->sums_to_one ? node_width(node) : 2;
}

static inline bool
node_holds_zero(const ModelNode *node, int config, int state)
{
	return node->zeros != NULL && node->zeros[(size_t) config * node_width(node) + state];
}

/* Those of node_outcomes that are possible in one configuration. */
static inline int
node_possible_outcomes(const ModelNode *node, int config)
{
	int n = node_outcomes(node);

	for (int s = 0; node->zeros != NULL && s < node_width(node); s++)
		n -= node_holds_zero(node, config, s);
	return n;
}

/* The row must know the node's variable and its Gaussian parents. */
static inline double
density_log(const Density *density, int config, const Value *row)
{
	return density->node->kind->log_density(density, config, row);
}

/* The row must know the Gaussian parents. */
static inline Value
node_draw(const ModelNode *node, int config, const Value *row, Random *random)
{
	return node->kind->draw(node, config, row, random);
}

/* The row gives the Gaussian parents. Without one they count as 0, which gives the intercept. */
static inline double
node_mean(const ModelNode *node, int config, const Value *row)
{
	return node->kind->mean(node, config, row);
}

static inline double
node_variance(const ModelNode *node, int config)
{
	return node->kind->variance(node, config);
}

/* node.c */
extern ModelNode node_of_family(Family *family);
extern void node_count_row(ModelNode *node, int config, const Value *row, double weight);
extern void node_estimate(ModelNode *node, const Schema *schema);
extern void node_scatter(ModelNode *node, double spread, Random *random);
extern void node_restore_zeros(ModelNode *node);
extern void density_init(Density *density, const ModelNode *node);
extern void density_refresh(Density *density); /* after the parameters change */

/* gaussian.c */
extern int pool_size(const ModelNode *node);

/* bag.c */
extern double set_log_absent(const Density *density, int config, const Bag *bag);

#endif
