/*
 * The learner bayes.classifier.
 */
#include "data/schema/selection.h"
#include "learn/learner.h"
#include "learn/logit/advice.h"
#include "learn/logit/answer_effects.h"
#include "learn/logit/measure.h"

static const OptionSpec classifier_options[] = {SEED_OPTION, {NULL}};

/* A frequency stands for that many rows, which may fall in different folds. */
static double *
row_copies(Dataset *dataset, Weighting weighting)
{
	double *copies = new_array(double, dataset->n_rows);
	const Batch *batch;
	int n = 0;

	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		for (int r = 0; r < batch->n_rows; r++)
			copies[n++] = weighting == WEIGHTING_FREQUENCY ? fmax(rint(batch->weights[r]), 1)
														   : batch->repeats[r];
	return copies;
}

static Model *
fit_classifier(const Counts *counts, const Json *options, Notices *notices)
{
	Model *model = model_of_counts(&classifier_kind, counts);
	Rows weighted = *counts->rows;
	const Binning *binning;
	Dataset *dataset;
	SlotRows *rows;
	Ensemble *ensemble;

	model_require_states(model);
	require_categorical(model, model->target);

	/* Unequal sampling weights carry less evidence than their number of rows (Kish). */
	weighted.scale *= totals_effective_size(&counts->totals) / totals_size(&counts->totals);
	dataset = dataset_build(&weighted, NULL, NULL);
	binning = binning_create(dataset, model->target);
	rows = binning_rows(binning, dataset, model->target);
	ensemble = ensemble_fit(model->schema, binning, rows,
							row_copies(dataset, counts->totals.weighting), option_seed(options));

	for (int v = 0; v < model->n_nodes; v++)
		node_estimate(model->nodes[v], model->schema);
	logit_store(model, &ensemble->logit);
	spread_store(
		model, binning->slots,
		spread_measure(&ensemble->logit, dataset, model->target, counts->totals.weighting));
	record_effects(model, ensemble, rows,
				   tally_slots(binning->slots, dataset, counts->totals.weighting));
	json_set(model->meta, "trees", json_number(ensemble->logit.forest->n_trees));
	if (!isnan(ensemble->log_loss))
	{
		json_set(model->meta, "held_out_log_loss", json_number(ensemble->log_loss));
		json_set(model->meta, "base_log_loss", json_number(ensemble->base_log_loss));
	}
	logit_advise(model, &ensemble->logit, notices);
	return model;
}

const Learner classifier_learner = {
	.name = "classifier",
	.argument = "target",
	.gather = GATHER_ROWS,
	.conditional = true,
	.ordered_numbers = true,
	.options = OPTION_LISTS(column_options, weight_options, target_option, classifier_options),
	.fit = fit_classifier};
