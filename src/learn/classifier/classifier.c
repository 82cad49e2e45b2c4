/*
 * The learner bayes.classifier.
 */
#include "data/schema/selection.h"
#include "learn/classifier/all_rows.h"
#include "learn/classifier/sample_size.h"
#include "learn/learner.h"
#include "learn/logit/advice.h"
#include "learn/logit/answer_effects.h"
#include "learn/logit/measure.h"
#include "model/class_prior.h"

static const OptionSpec classifier_options[] = {SEED_OPTION, {NULL}};

/* Only then can bayes.max_memory change the model. */
static void
notice_small_sample(const Counts *counts, int size, Notices *notices)
{
	if (size < sample_size_wanted(counts) && notice_is_new(notices, "sample", ""))
		ereport(NOTICE,
				errmsg("bayes.max_memory leaves room to grow the classifier's trees on only about "
					   "%d distinct rows",
					   size),
				errhint("Raise it, and they will use up to %d.", sample_size_wanted(counts)));
}

/* Shards answer with sums over their rows, which do not tell the layers of a design apart. */
static void
check_shards(const Counts *counts, Notices *notices)
{
	if (counts->shards == NULL || counts->totals.design == NULL)
		return;
	if (design_is_declared(counts->totals.design))
		unsupported(errmsg("a classifier on shards cannot follow the %s of a sample design",
						   design_kind_names[counts->totals.design->kind]),
					errhint("To learn it on one node, copy the rows to a local table."));
	if (notice_is_new(notices, "design", ""))
		ereport(
			NOTICE,
			errmsg("on shards, a classifier's intervals allow for sampling weights only by their "
				   "effective number of rows"),
			errhint("For intervals that follow each answer's weights, copy the rows to a local "
					"table."));
}

static Model *
fit_classifier(const Counts *counts, const Json *options, Notices *notices)
{
	Model *model = model_of_counts(&classifier_kind, counts);
	const Binning *binning;
	AllRows *all;
	Sample sample;
	SlotRows *rows;
	Ensemble *ensemble;
	SlotTally tally;
	int size;

	model_require_states(model);
	require_categorical(model, model->target);
	model_set_class_prior(model, options, notices);

	check_shards(counts, notices);
	size = sample_size(counts);
	all = all_rows_open(counts);
	sample = all_rows_sample(all, size, option_seed(options));
	sample_require_memory(counts, (double) sample.dataset->n_rows);
	binning = binning_create(sample.dataset, model->target);
	rows = binning_rows(binning, sample.dataset, model->target);
	ensemble = ensemble_fit(counts, binning, rows, sample.copies,
							cluster_folds_deal(counts, sample.dataset, option_seed(options)),
							sample.rates, option_seed(options));
	if (sample.rates != NULL)
	{
		notice_small_sample(counts, size, notices);
		tally = all_rows_refit(all, ensemble, rows);
	}
	else
		tally = tally_slots(binning->slots, sample.dataset, counts->totals.weighting);

	for (int v = 0; v < model->n_nodes; v++)
		node_estimate(model->nodes[v], model->schema);
	logit_store(model, &ensemble->logit);
	spread_store(model, binning->slots,
				 spread_measure(&ensemble->logit, sample_enlarged(&sample, model->target),
								model->target, counts->totals.weighting));
	record_effects(model, ensemble, rows, tally);
	json_set(model->meta, "trees", json_number(ensemble->logit.forest->n_trees));
	if (!isnan(ensemble->log_loss))
	{
		json_set(model->meta, "held_out_log_loss", json_number(ensemble->log_loss));
		json_set(model->meta, "base_log_loss", json_number(ensemble->base_log_loss));
	}
	if (ensemble->performance != NULL)
		json_set(model->meta, "held_out", ensemble->performance);
	logit_advise(model, &ensemble->logit, notices);
	return model;
}

const Learner classifier_learner = {.name = "classifier",
									.argument = "target",
									.gather = GATHER_ROWS,
									.sharded_passes = true,
									.conditional = true,
									.ordered_numbers = true,
									.options = OPTION_LISTS(column_options, weight_options,
															design_options, target_option,
															class_prior_option, classifier_options),
									.fit = fit_classifier};
