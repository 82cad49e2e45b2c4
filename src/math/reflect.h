/*
 * Adding a block of rows to a triangular factor (see triangle.h) by Householder reflections.
 */
#ifndef BAYES_REFLECT_H
#define BAYES_REFLECT_H

#include "math/lanes.h"

/* A block of this height and a few dozen columns stays in the processor's first cache. */
#define REFLECT_ROWS 192
#define REFLECT_STEP 16

/* The block lies column by column and is overwritten. Its height is a multiple of REFLECT_STEP. */
extern void reflect_block(double *r, int n, double *block, int height);

#endif
