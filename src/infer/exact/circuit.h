/*
 * An arithmetic circuit (Darwiche 2003): the sum over a few gaps of a product of tables, written
 * out as a flat list of multiplications. Running the list backwards gives the expected counts. It
 * is made once, and serves whatever values the tables' other variables have.
 */
#ifndef BAYES_CIRCUIT_H
#define BAYES_CIRCUIT_H

#include "base/parcel.h"
#include "model/model.h"

#define CIRCUIT_GAPS 64
#define CIRCUIT_VALUES 8192

typedef struct Circuit Circuit;

/* A table's variables, and how far a step in each moves through its cells. */
typedef struct TableScope
{
	int n;
	int *vars;
	int *strides;
} TableScope;

/* Gaps that are joined by the tables that hold them. Each gap is in two tables or more. */
typedef struct CircuitShape
{
	int n_gaps;
	const int *gaps;
	int n_tables;
	const int *tables;
} CircuitShape;

/* Made in "context", with its work in the current one. NULL if it would be too large. */
extern Circuit *circuit_compile(const CircuitShape *shape, const TableScope *scopes,
								const int *sizes, MemoryContext context);

/*
 * "cells" has the place in "params" and "counts" of each table's cell in which every gap has its
 * first state. Returns the sum, and adds its weighted terms to the counts; or, if the sum nears
 * underflow, returns 0. The work area holds twice CIRCUIT_VALUES.
 */
extern double circuit_expect(const Circuit *circuit, const int *cells, double weight,
							 const double *params, double *counts, double *work);

/* Also a measure of its time. */
extern int64 circuit_bytes(const Circuit *circuit);

/* The circuit may be NULL. */
extern void parcel_circuit(Parcel *parcel, const Circuit **circuit);

#endif
