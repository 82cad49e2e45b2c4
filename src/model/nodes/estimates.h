/*
 * The sampling errors of a model that EM has fitted, whose counts are only expected ones.
 *
 * A node's *estimates* are its probabilities or, for a number, its mean in each configuration. Its
 * meta holds their "variances", with -1 for one that the data do not identify. A node of a
 * latent_class model also holds "covariances": the lower triangle for its estimates, followed by
 * the classes' shares. In a profile they are followed by the "totals" of those who answered.
 */
#ifndef BAYES_ESTIMATES_H
#define BAYES_ESTIMATES_H

#include "model/model.h"

/* The key of an item's meta that holds the same two for its table in model_by_class. */
#define BY_CLASS "by_class"

/* An item with more estimates than this keeps only their variances. */
#define MOST_COVARIED 300

/* Where a model's intervals come from or, after ERRORS_SANDWICH, why it has none. */
typedef enum ErrorSource
{
	ERRORS_COUNTS,
	ERRORS_INFORMATION,
	ERRORS_SANDWICH,
	ERRORS_DECLINED,
	ERRORS_APPROXIMATE,
	ERRORS_UNCONVERGED,
	ERRORS_SHARDED,
	ERRORS_TOO_LARGE,
	ERRORS_SLOW,
	ERRORS_STEPPED,
	N_ERROR_SOURCES
} ErrorSource;

/* As in "intervals" in the model's meta. */
extern const char *const error_source_names[N_ERROR_SOURCES];

static inline bool
has_latent_classes(const Model *model)
{
	return model->kind == &latent_class_kind || model->kind == &profile_kind;
}

static inline int
block_estimates(const ModelNode *node)
{
	return node->kind->has_probabilities ? node_width(node) : 1;
}

static inline int64
node_estimates(const ModelNode *node)
{
	return (int64) node->family->n_configs * block_estimates(node);
}

/* Those of all the nodes, end to end. */
extern void model_estimates(const Model *model, double *estimates);

/* In a latent_class model, a number's mean in one class, whatever its Gaussian parents are. */
extern double class_mean(const Model *model, int var, int class);

/* Whether a node of a latent_class model is the class or the response style, or has the class as
 * its one categorical parent. */
extern bool is_class_or_item(const Model *model, const ModelNode *node);
extern bool keeps_covariances(const Model *model, const ModelNode *node);

/* Whether a node's intervals must come from its variances, and not from its counts. */
extern bool counts_are_expected(const Model *model, const ModelNode *node);

/* Both are NaN if they are not known. */
extern double estimate_variance(const ModelNode *node, int64 estimate);
extern double estimate_covariance(const ModelNode *node, int64 a, int64 b);

/* The degrees of freedom of those variances; infinity without a sample design. */
extern double errors_freedom(const Model *model);

/* After an M step outside the driver, which leaves any errors out of date. */
extern void forget_errors(Model *model);

/* Whether version 1.0 fitted it by EM, so that its intervals come from expected counts. */
extern bool errors_are_outdated(const Model *model);

/* A sentence, or NULL if the model has intervals. */
extern const char *why_no_errors(const Model *model);

/* Reports either of those, and any estimates that the data do not identify. */
extern void notice_missing_errors(const Model *model);

#endif
