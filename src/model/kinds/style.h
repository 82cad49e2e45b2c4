/*
 * Latent classes with a response style: a second hidden variable, independent of the class, that
 * draws a respondent's ratings towards the ends of each scale or towards its middle. A rating's
 * first parent is the class, and its last the style.
 */
#ifndef BAYES_STYLE_H
#define BAYES_STYLE_H

#include "model/model.h"
#include "model/nodes/ordinal.h"

#define STYLE_NAME "response_style"

/* The variable, or -1 if the model has none. */
extern int model_style(const Model *model);

/* "style" is what model_style gave. */
static inline bool
node_has_style(const Model *model, const ModelNode *node, int style)
{
	const Family *family = node->family;

	return family->kind == VAR_CATEGORICAL && family->n_given >= 2 &&
		   family->given[0] == model->target && family->given[family->n_given - 1] == style;
}

/* Of an ordinal rating, each point's distance from the middle of its scale: from 0 to 1. */
static inline double *
extremities(const ModelNode *node)
{
	return node->ordinal->scores + (size_t) (node->family->n_given - 1) * node->ordinal->n_points;
}

/* Makes the style's slopes multiply those distances, where the class's multiply the positions. */
extern void style_set_scores(Model *model);

#endif
