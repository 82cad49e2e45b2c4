/*
 * Questions to a whole model. A model with a network for each class runs an engine for each, and
 * mixes their answers. An average asks each of its members, and has only infer, inferred_marginal
 * and inferred_moments.
 */
#ifndef BAYES_INFERENCE_H
#define BAYES_INFERENCE_H

#include "infer/exact/engine.h"

typedef struct Inference
{
	const Model *model;
	int n_parts;
	Engine **engines;
	double *shares; /* the posterior of each part */
	double *mixed;

	/* For an average, in place of the engines. */
	struct Member *members;
} Inference;

/* These follow the functions of engine.h. */
extern Inference *inference_create(const Model *model);
extern double inference_bytes(Inference *inference,
							  const Question *question); /* not of an average */
extern double infer(Inference *inference, const Question *question);
extern void inferred_choice(Inference *inference, Random *random, Value *row);
extern const double *inferred_marginal(Inference *inference, int var); /* until the next call */
extern void inferred_joint(Inference *inference, double *joint);
extern void inferred_moments(Inference *inference, int var, double *mean, double *variance);

extern const double *infer_variable(Inference *inference, const Value *row, int var);
extern bool infer_likeliest(Inference *inference, Question question, Value *row);
extern double infer_with_state(Inference *inference, Value *row, int var, int state);
extern void potentials_to_tables(const Model *model);

#endif
