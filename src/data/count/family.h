/*
 * The counts of one variable given its parents.
 *
 * Categorical parents choose a configuration, the last parent running fastest. Each configuration
 * has a block of "width" numbers:
 *
 *   categorical   a count for each state
 *   words, set    the weight of the rows, then a count for each item
 *   gaussian      the moments of the variable followed by its Gaussian parents
 *   beta          the moments of x, log x and log(1 - x)
 */
#ifndef BAYES_FAMILY_H
#define BAYES_FAMILY_H

#include "data/read/batch.h"
#include "data/schema/recoding.h"

/* Proportions of exactly 0 or 1 have no Beta density, so they are moved this far inside. */
#define BETA_EDGE 1e-6

typedef struct Family
{
	int var;
	VarKind kind;
	int n_parents;
	int *parents;
	int n_given; /* the categorical parents */
	int *given;
	int *sizes;
	int n_inputs; /* the Gaussian parents */
	int *inputs;
	int dimension; /* of the moments; 0 if there are none */
	int n_configs;
	int width;
	double *counts;
	double *base; /* unweighted rows in each configuration; NULL if rows have no weights */

	/* Under a sample design, for each configuration a block for each layer; or NULL. */
	int n_layers;
	double *layers;
} Family;

static inline int64
family_cells(const Family *family)
{
	return (int64) family->n_configs * family->width;
}

static inline double *
family_block(const Family *family, int config)
{
	return family->counts + (size_t) config * family->width;
}

static inline double *
family_layer(const Family *family, int config, int layer)
{
	return family->layers + ((size_t) config * family->n_layers + layer) * family->width;
}

static inline double
beta_inside(double x)
{
	return fmin(fmax(x, BETA_EDGE), 1 - BETA_EDGE);
}

/* A family with its parents and sizes set, but no counts allocated. */
extern Family *family_shape(const Schema *schema, int var, const int *parents, int n_parents);
extern Family *family_create(const Schema *schema, int var, const int *parents, int n_parents,
							 bool weighted);
extern void family_allocate(Family *family, const Schema *schema, bool weighted);
extern void family_clear(Family *family);
extern double family_cells_needed(const Family *family, const Schema *schema);
extern void family_grow(Family *family, const Schema *schema);
extern void family_reserve_layers(Family *family, const Schema *schema, int n_layers);

extern double family_weight(const Family *family, int config);
extern double family_total(const Family *family);
extern void family_states(const Family *family, int config, int *states);
extern int family_config(const Family *family, const Value *row); /* -1 if a parent is unknown */

extern void family_count(Family *family, const Batch *batch);
extern void family_count_layers(Family *family, const Batch *batch, const int *layers,
								const double *weights);
extern void family_count_complete(Family *family, const Batch *batch);
extern void family_count_row(Family *family, int config, const Value *row, double weight);
extern void family_merge_block(const Family *family, double *into, const double *from,
							   double scale);
extern void family_add(Family *into, const Family *from, const Recoding *recoding, double scale);
extern Family *family_recoded(const Family *family, const Recoding *recoding, double scale);
extern Family *family_without(const Family *family, const Schema *schema, int parent);
extern Family *family_slice(const Family *family, const Schema *schema, int state);
extern double *family_margin(const Family *family);
extern int margin_width(const Variable *var);
extern double margin_squares(const Variable *var, const double *margin);

#endif
