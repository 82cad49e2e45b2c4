/*
 * EM for any directed network, on gathered rows.
 */
#ifndef BAYES_EM_H
#define BAYES_EM_H

#include "data/rows/dataset.h"
#include "infer/exact/engine.h"
#include "learn/em/em_driver.h"

extern const OptionSpec e_step_option[];

typedef struct NetworkEm
{
	EmTask task;
	const Counts *counts;
	bool mean_field;
	Family **settled;	/* the counts of the rows that need no inference */
	Family **available; /* and of the others, in the families that they know */
	Dataset *open_rows; /* NULL if shards hold the rows */
	double n_open;
	double shard_entropy;
	Engine *engine;

	/* May be NULL. Improves on a random start. */
	void (*refine_start)(struct NetworkEm *em, int index, Random *random);
} NetworkEm;

/* The model has its nodes and prior. Its variables are those of the counts, then any hidden ones.
 */
extern NetworkEm *network_em_create(Model *model, const Counts *counts, const Json *options);
extern void network_em_run(NetworkEm *em, const Json *options, Notices *notices);

/* These run over the rows under the present parameters. The second needs a target without parents.
 */
extern void network_em_count_bases(NetworkEm *em);
extern double network_em_entropy(NetworkEm *em);

/* Naive Bayes, with the rows that lack a label. */
extern Model *fit_semi_supervised(const Counts *counts, const Json *options, Notices *notices);

#endif
