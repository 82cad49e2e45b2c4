/*
 * The prior of a model, and the estimate of all its nodes under that prior.
 */
#include "model/model.h"

#include "model/nodes/conjugate.h"

const OptionSpec prior_options[] = {
	{"alpha", OPTION_NUMBER | OPTION_TEXT, "0.5", 0, 1e15, OPTION_CHOICES("auto")},
	{"ess", OPTION_NUMBER | OPTION_TEXT, "10", 0, 1e15, OPTION_CHOICES("auto")},
	{NULL}};

/* Reads options, or a model's meta, which also records what "auto" chose. */
Prior
prior_of(const Json *options, Prior otherwise)
{
	const char *key = json_get(options, "ess") != NULL ? "ess" : "alpha";

	options_exclusive(options, "alpha", "ess");
	if (json_get(options, key) == NULL)
		return otherwise;
	return (Prior){key[0] == 'e', option_number(options, key, option_number(options, "chosen", 1)),
				   option_is(options, key, "auto")};
}

double
prior_alpha(const Model *model, Prior prior, const ModelNode *node)
{
	const Family *family = node->family;
	double configs = family->n_configs;

	if (!node->kind->has_probabilities || node_cells(node) == 0)
		return 0;
	if (!prior.spread)
		return prior.count;
	if (node->when >= 0)
		configs *= model->schema->vars[model->target]->n_states;
	return prior.count / configs / node_outcomes(node);
}

/* The target's table is not smoothed: every class in it was seen, or was declared to be empty. */
void
model_set_prior(Model *model, Prior prior)
{
	json_set(model->meta, prior.spread ? "ess" : "alpha",
			 prior.automatic ? json_string("auto") : json_number(prior.count));
	if (prior.automatic)
		json_set(model->meta, "chosen", json_number(prior.count));
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		node->alpha = node->family->var == model->target ? 0 : prior_alpha(model, prior, node);
	}
}

/* Finishes a model whose nodes have their counts. */
void
model_estimate(Model *model, Prior prior)
{
	double log_likelihood = 0;

	model_require_states(model);
	model_require_tables(model, 2, "the model's counts and probabilities");
	if (prior.automatic)
		prior.count = best_prior_count(model, prior);
	model_set_prior(model, prior);
	for (int i = 0; i < model->n_nodes; i++)
	{
		node_estimate(model->nodes[i], model->schema);
		log_likelihood += node_log_likelihood(model->nodes[i]);
	}
	json_set(model->meta, "log_likelihood", json_number(log_likelihood));
}
