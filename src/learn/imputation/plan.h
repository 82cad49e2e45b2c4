/*
 * The order in which columns are filled, and what predicts each.
 */
#ifndef BAYES_PLAN_H
#define BAYES_PLAN_H

#include "learn/imputation/survey.h"

#define MOST_PREDICTORS 64

/* Call it once the filters are known. */
extern void survey_plan(Survey *survey);

#endif
