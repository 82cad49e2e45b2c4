/*
 * Models of sequences. Their three nodes are not a network over a row, but the tables that repeat
 * along a sequence:
 *
 *   hmm              state (at the first step); next_state given state; step given state
 *   markov_mixture   class; step (the first) given class; next_step given class and step
 */
#ifndef BAYES_MODEL_SEQUENCE_H
#define BAYES_MODEL_SEQUENCE_H

#include "model/model.h"

#define DEFAULT_STEPS_COLUMN "steps"

typedef struct SequenceNodes
{
	ModelNode *first;	 /* the state or step that a chain starts in */
	ModelNode *moves;	 /* from each to the next */
	ModelNode *emission; /* NULL in a mixture */
	ModelNode *classes;	 /* NULL in a hidden Markov model */
} SequenceNodes;

static inline bool
model_has_steps(const Model *model)
{
	return model->kind->form == FORM_SEQUENCES;
}

/* Both have their nodes, without parameters. "steps" is the variable that the rows hold. */
extern Model *hmm_model(const Variable *steps, int k, Totals totals);
extern Model *markov_mixture_model(const Variable *steps, int k, Totals totals);

extern SequenceNodes sequence_nodes(const Model *model);
extern Variable *step_variable(const Model *model);
extern Schema *sequence_row_schema(const Model *model); /* the one variable of its evidence */
extern int sequence_target(const Model *model, const Json *options);

#endif
