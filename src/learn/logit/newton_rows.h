/*
 * What Newton's method needs of rows: the gradient and the whole curvature of their log likelihood.
 */
#ifndef BAYES_NEWTON_ROWS_H
#define BAYES_NEWTON_ROWS_H

#include "data/rows/dataset.h"
#include "learn/logit/slot_rows.h"
#include "model/logit/predictors.h"

/* Pages are numbered from 0; NULL after the last. Each is valid until the next is read. */
typedef const SlotRows *(*PageReader)(void *source, int page);

/* The source of dataset_page. Its rows must have no gaps. */
typedef struct DatasetPages
{
	const Predictors *predictors;
	Dataset *dataset;
	SlotRows *rows;
} DatasetPages;

typedef struct NewtonSums
{
	double log_likelihood;
	double *gradient;
	double *curvature; /* only its upper triangle is filled */
	double *reaches;   /* the largest absolute value in each column */
	double rows;
} NewtonSums;

/* An empty page with room for so many rows. */
extern SlotRows *page_create(const Predictors *predictors, int rows);

/*
 * Replaces a page's rows by a batch's, which must have no gaps in the inputs. The caller may then
 * change their weights, or give them "shares".
 */
extern void page_fill(const Predictors *predictors, SlotRows *page, const Batch *batch);

extern DatasetPages *dataset_pages(const Predictors *predictors, Dataset *dataset);
extern const SlotRows *dataset_page(void *source, int page);

extern void page_add_sums(const Predictors *predictors, const SlotRows *page,
						  const double *parameters, NewtonSums *sums);

/* Each row's score vector, for a sandwich: the gradient of its log likelihood, without its weight.
 */
extern void page_gradients(const Predictors *predictors, const SlotRows *page,
						   const double *parameters, double *gradients);

/* Adds each row's weight times the product of every two columns, to an upper triangle. */
extern void page_add_products(const Predictors *predictors, const SlotRows *page, double *products);

#endif
