/*
 * The direct E step for a star: one categorical variable that is the only categorical parent of all
 * the others, as in latent classes and Gaussian mixtures. Its states lie side by side in vector
 * lanes. It gives what the engine would, several times faster. A response style is taken as
 * part of the centre. Under a hidden centre, an item may also be linked to one other as its parent.
 */
#ifndef BAYES_STAR_H
#define BAYES_STAR_H

#include "math/lanes.h"
#include "model/model.h"

typedef struct Star Star;

/* For the present parameters. NULL unless the model is a star of tables and Gaussians. */
extern Star *star_create(const Model *model);

/*
 * The same for latent classes with covariates, whose batches go to star_expect_given. That takes
 * the log prior of each row's classes, and sets the row's weighted posterior, or 0 if it is not
 * done. Both arrays have DATASET_BATCH_ROWS lines for each block of classes.
 */
extern Star *star_with_covariates(const Model *model);
extern double star_expect_given(Star *star, const Batch *batch, bool *done, Lanes *priors,
								Lanes *posteriors);

/*
 * The centre is the variable that is the parent of the others. This takes the rows in which it is
 * unknown and each set of linked Gaussians is wholly known or wholly unknown, unless a known item's
 * linked parent is unknown and has other links. It marks them as done, and returns their log
 * likelihood. The batch must come from a Dataset, and may lack the centre's column if that is the
 * last.
 */
extern double star_expect(Star *star, const Batch *batch, bool *done);

/* Takes the same rows but counts none: returns the weighted sum of the entropy of their centre. */
extern double star_entropy(Star *star, const Batch *batch, bool *done);

/* Adds the expected counts of all those rows to the nodes. */
extern void star_finish(const Star *star);

#endif
