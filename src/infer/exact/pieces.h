/*
 * The E step of a network of tables, for rows that are read many times.
 *
 * Known values cut a row's gaps into pieces that are independent of each other. Rows seldom repeat,
 * but their pieces do, so each distinct piece is kept once with the sum of its weights. Pieces with
 * the same gaps and tables share a circuit. It gives what the engine would, many times faster.
 */
#ifndef BAYES_PIECES_H
#define BAYES_PIECES_H

#include "base/slices.h"
#include "data/rows/dataset.h"
#include "model/model.h"

typedef struct Pieces Pieces;

/* NULL unless every node is a table. The parameters may change afterwards, but not the graph. */
extern Pieces *pieces_create(const Model *model, Dataset *rows);

/*
 * A row is left out if one of its pieces is too large, or finds no room for its circuit. The last
 * function marks the rows of one batch that were taken.
 */
extern bool pieces_take_all(const Pieces *pieces);
extern double pieces_rows_left(const Pieces *pieces);
extern void pieces_taken(const Pieces *pieces, int batch, bool *taken);

/*
 * Adds the expected counts of a slice of the pieces to the nodes, and their log likelihood to the
 * sum. If one of them is impossible or nears underflow, it adds nothing and returns false.
 */
extern bool pieces_expect(const Pieces *pieces, Slice slice, bool unweighted,
						  double *log_likelihood);

/* The work of a whole pass, in the units of EmTask's "pass_work", and a worker's memory. */
extern double pieces_work(const Pieces *pieces);
extern double pieces_bytes(const Pieces *pieces);

/* The pieces may be NULL. Both ends have the model already. */
extern void parcel_pieces(Parcel *parcel, Pieces **pieces, const Model *model);

#endif
