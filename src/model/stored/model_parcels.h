/*
 * Models and counts for a parallel worker, by way of their stored form; see base/parcel.h.
 */
#ifndef BAYES_MODEL_PARCELS_H
#define BAYES_MODEL_PARCELS_H

#include "base/parcel.h"
#include "model/model.h"

/* The model may be NULL. */
extern void parcel_model(Parcel *parcel, const Model **model);

/* The schema, totals and families. The reader may then add rows; see data/rows/row_parcels.h. */
extern Counts *parcel_counts(Parcel *parcel, const Counts *counts);

#endif
