/*
 * What the rows behind one model have in common with those behind another, from the counts that
 * the two store. No row is read.
 */
#ifndef BAYES_RECORD_H
#define BAYES_RECORD_H

#include "model/model.h"

/*
 * An object for each column that both count, in the same kind. If "added", the new model's rows are
 * the old one's and some more, and only those are compared.
 */
extern Json *record_changes(const Model *old, const Model *new, bool added);

/*
 * A metric's loss under the margins alone: that of one variable, or with -1 the sum over all the
 * columns. The loss of an accuracy is the share of errors. NaN if the margins do not give it.
 */
extern double guessing_loss(const Model *model, int var, const char *metric);

#endif
