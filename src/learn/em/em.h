/*
 * EM for any directed network, on gathered rows.
 */
#ifndef BAYES_EM_H
#define BAYES_EM_H

#include "learn/em/e_slices.h"
#include "learn/em/em_driver.h"

typedef struct NetworkEm
{
	EmTask task;
	EStep *step;
	ESlices *slices;
	double entropy; /* set by network_em_run; see e_step_finish */

	/* May be NULL. Improves on a random start. */
	void (*refine_start)(struct NetworkEm *em, int index, Random *random);
} NetworkEm;

/* The model has its prior, and is otherwise as for e_step_create. */
extern NetworkEm *network_em_create(Model *model, const Counts *counts, const Json *options);
extern void network_em_run(NetworkEm *em, const Json *options, Notices *notices);

/* After network_em_run, and after any renumbering of states. */
extern void network_em_record_errors(NetworkEm *em, const Json *options);

/* Naive Bayes, with the rows that lack a label. */
extern Model *fit_semi_supervised(const Counts *counts, const Json *options, Notices *notices);

#endif
