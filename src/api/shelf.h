/*
 * Decoded models, kept between the statements of a connection.
 */
#ifndef BAYES_SHELF_H
#define BAYES_SHELF_H

#include "model/model.h"

/*
 * The model is on loan until the current memory context ends, and must not be changed. Its memory
 * is not that context's, so its size is added to "bytes".
 */
extern Model *shelf_borrow(Datum datum, double *bytes);

#endif
