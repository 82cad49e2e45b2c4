/*
 * Tables for a fixed structure: a given one, or the star of naive Bayes.
 */
#include "data/schema/selection.h"
#include "learn/em/em.h"
#include "learn/learner.h"
#include "learn/networks/skips.h"
#include "model/class_prior.h"

static const OptionSpec semi_supervised_option[] = {
	{"semi_supervised", OPTION_BOOL, "true"}, {"intervals", OPTION_BOOL, "true"}, {NULL}};

static Model *
fit_tables(const Counts *counts, const Json *options, Notices *notices)
{
	Model *model;

	if (counts->rows != NULL && json_get(options, "class_prior") != NULL)
		bad_argument(errmsg("options \"class_prior\" and \"semi_supervised\" cannot be combined"),
					 errhint("Use bayes.em, and give the target's table in option \"fixed\"."));
	if (counts->rows != NULL)
		return fit_semi_supervised(counts, options, notices);
	if (json_get(options, "intervals") != NULL)
		bad_argument(errmsg("option \"intervals\" needs option \"semi_supervised\""),
					 errhint("Leave it out: observed counts always have intervals."));
	model = model_of_counts(
		json_get(options, "structure") != NULL ? &network_kind : &naive_bayes_kind, counts);

	model_estimate(model, prior_of(options, LAPLACE_PRIOR));
	model_set_class_prior(model, options, notices);
	if (model->kind == &network_kind)
		warn_of_skips(counts, notices);
	return model;
}

const Learner naive_bayes_learner = {
	.name = "naive_bayes",
	.argument = "target",
	.gather = GATHER_TABLES,
	.mergeable = true,
	.options = OPTION_LISTS(column_options, weight_options, design_options, prior_options,
							target_option, semi_supervised_option, class_prior_option),
	.fit = fit_tables};

const Learner network_learner = {.name = "network",
								 .argument = "structure",
								 .gather = GATHER_TABLES,
								 .mergeable = true,
								 .options =
									 OPTION_LISTS(column_options, weight_options, design_options,
												  prior_options, target_option, structure_option),
								 .fit = fit_tables};
