/*
 * Which rows were not asked a question.
 */
#ifndef BAYES_FILTERS_H
#define BAYES_FILTERS_H

#include "learn/imputation/survey.h"

/* Sets the filters of every item that is to be filled. They never form a circle. */
extern void filters_find(Survey *survey);

/* Whether "filter" decides, directly or through others, who is asked "item". */
extern bool filter_leads_to(const Survey *survey, int filter, int item);

#endif
