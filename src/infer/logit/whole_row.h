/*
 * The scores of a row that gives every input.
 */
#ifndef BAYES_WHOLE_ROW_H
#define BAYES_WHOLE_ROW_H

#include "model/logit/logit.h"

typedef struct WholeRow WholeRow;

extern WholeRow *whole_row_create(const Logit *logit, const Schema *schema);

/* Returns false, with no scores, if the row has a gap in an input that had none in training. */
extern bool whole_row_scores(WholeRow *work, const Value *row, double *scores);

#endif
