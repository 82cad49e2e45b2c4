/*
 * The column "given" of tables and crosstabs.
 */
#ifndef BAYES_GIVEN_H
#define BAYES_GIVEN_H

#include "data/count/family.h"

/* One configuration, as an object from each parent's name to its state. */
extern Json *family_given(const Family *family, const Schema *schema, int config);

#endif
