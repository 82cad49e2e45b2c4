/*
 * Names that every reader of BIF takes.
 */
#ifndef BAYES_PORTABLE_NAMES_H
#define BAYES_PORTABLE_NAMES_H

#include "model/model.h"

extern bool label_is_portable(const char *label, bool is_state);

/* The model under such names. It serves only for writing: its labels cannot be looked up. */
extern const Model *model_made_portable(const Model *model);

#endif
