/*
 * Pictures of a model's graph.
 */
#ifndef BAYES_PICTURES_H
#define BAYES_PICTURES_H

#include "model/model.h"

extern char *model_to_dot(const Model *model);
extern char *model_to_mermaid(const Model *model);

/* One element with no ids or style sheet, so a page can hold any number of them. */
extern char *model_to_svg(const Model *model);

#endif
