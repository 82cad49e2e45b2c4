/*
 * Least squares by an upper triangle R with R'R = X'X, built one row of X at a time by Givens
 * rotations. It never forms X'X, so it keeps twice the digits on ill-conditioned data. R is stored
 * as a full n by n array, row by row.
 */
#ifndef BAYES_TRIANGLE_H
#define BAYES_TRIANGLE_H

#include "base/base.h"

extern void triangle_add_row(double *r, int n, double *row);
extern bool triangle_factor(double *a, int n, double tolerance);
extern void triangle_solve(const double *r, int n, int m, double *x);
extern void triangle_solve_transposed(const double *r, int n, int m, double *x);
extern double *triangle_inverse_square(const double *r, int n);
extern int symmetric_rank(double *a, int n, double tolerance);
extern double triangle_column_length(const double *r, int n, int column);
extern void triangle_settle(double *r, int n, double tolerance);
extern void triangle_select(const double *r, int n, const int *columns, int m, double *into,
							double *row);
extern void triangle_orthogonalize(double *r, int n, int m);

#endif
