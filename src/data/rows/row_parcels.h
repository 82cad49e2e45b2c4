/*
 * Rows for a parallel worker. Both ends have the schema already; see base/parcel.h.
 */
#ifndef BAYES_ROW_PARCELS_H
#define BAYES_ROW_PARCELS_H

#include "base/parcel.h"
#include "data/design/layer_rows.h"
#include "data/rows/dataset.h"

/* Any of these rows may be NULL. */
extern void parcel_rows(Parcel *parcel, Rows **rows, Schema *schema);
extern void parcel_layer_rows(Parcel *parcel, LayerRows **rows, const Schema *schema);

/* The worker keeps at most "budget" bytes of the pages in memory. */
extern void parcel_dataset(Parcel *parcel, Dataset **dataset, const Schema *schema, double budget);

#endif
