/*
 * What the learners of sequences share: their options, their rows and the frame of the E step.
 */
#ifndef BAYES_SEQUENCE_EM_H
#define BAYES_SEQUENCE_EM_H

#include "data/rows/dataset.h"
#include "data/schema/selection.h"
#include "infer/sequences/sequence.h"
#include "learn/em/classes.h"
#include "learn/em/em_driver.h"
#include "learn/em/errors.h"
#include "learn/learner.h"

extern const OptionSpec step_options[];

#define SEQUENCE_OPTIONS                                                                           \
	OPTION_LISTS(step_options, weight_options, design_options, prior_options, k_option,            \
				 iteration_options, method_options, given_options)

typedef struct SequenceEm
{
	EmTask task;
	Dataset *rows;
	SequenceEngine *engine;
	double *margin; /* of the known steps, as for a column */
	double known;	/* their weight */
	double length;	/* the steps in all distinct rows */
	int longest;
	int *path; /* room for the longest */

	/* Adds one sequence to the nodes' counts, and returns its part of the E step's result. */
	double (*count)(struct SequenceEm *em, const Bag *steps, double weight, Filling filling,
					Random *random);
} SequenceEm;

extern void prepare_step_options(Json *options);

/*
 * The first reads the rows. The caller then sets the task's model, start and origin, and "count".
 * The second completes the task.
 */
extern SequenceEm *sequence_em_create(const Counts *counts);
extern EmTask *sequence_em_task(SequenceEm *em, const Json *options);
extern void sequence_em_run(SequenceEm *em, const Json *options, Notices *notices);

/* Gives every configuration of a node the distribution of all the steps, or else an even one. */
extern void start_from_margin(const SequenceEm *em, ModelNode *node);

/* How many completions share the weight of a row. */
extern int completions(double weight, Filling filling);

#endif
