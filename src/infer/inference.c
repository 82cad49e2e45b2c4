/*
 * Mixing the answers of a model's parts.
 */
#include "infer/inference.h"

#include "math/special.h"

Inference *
inference_create(const Model *model)
{
	Inference *inference = new_object(Inference);
	int most_states = 0;

	inference->model = model;
	inference->n_parts = model_parts(model);
	inference->engines = new_array(Engine *, inference->n_parts);
	inference->shares = new_array(double, inference->n_parts);
	for (int part = 0; part < inference->n_parts; part++)
		inference->engines[part] = engine_create(model, part);
	for (int v = 0; v < model->schema->n; v++)
		if (model->schema->vars[v]->kind == VAR_CATEGORICAL)
			most_states = Max(most_states, model->schema->vars[v]->n_states);
	inference->mixed = new_array(double, most_states);
	return inference;
}

double
infer(Inference *inference, const Question *question)
{
	double largest;
	double sum;

	if (inference->n_parts == 1)
	{
		inference->shares[0] = 1;
		return engine_collect(inference->engines[0], question);
	}
	for (int part = 0; part < inference->n_parts; part++)
		inference->shares[part] = engine_collect(inference->engines[part], question);
	largest = largest_of(inference->shares, inference->n_parts);
	sum = normalize_logs(inference->shares, inference->n_parts);
	return question->maximize ? largest : sum;
}

void
inferred_choice(Inference *inference, Random *random, Value *row)
{
	int part = random != NULL ? random_choice(random, inference->shares, inference->n_parts)
							  : first_largest(inference->shares, inference->n_parts);

	engine_choose(inference->engines[part], random, row);
}

const double *
inferred_marginal(Inference *inference, int var)
{
	int n = inference->model->schema->vars[var]->n_states;

	if (inference->n_parts == 1)
		return engine_marginal(inference->engines[0], var);
	memset(inference->mixed, 0, n * sizeof(double));
	for (int part = 0; part < inference->n_parts; part++)
	{
		double share = inference->shares[part];
		const double *marginal = share > 0 ? engine_marginal(inference->engines[part], var) : NULL;

		for (int s = 0; marginal != NULL && s < n; s++)
			inference->mixed[s] += share * marginal[s];
	}
	return inference->mixed;
}

void
inferred_joint(Inference *inference, double *joint)
{
	for (int part = 0; part < inference->n_parts; part++)
		if (inference->shares[part] > 0)
			engine_joint(inference->engines[part], inference->shares[part], joint);
}

/*
 * Replaces each potential of a Markov network with the probabilities of its variable given the
 * rest of its clique, which are NaN where that rest is impossible. The result is only for display.
 */
void
potentials_to_tables(const Model *model)
{
	Engine *engine = engine_create(model, 0);
	Question question = {.row = unknown_row(model->schema)};

	engine_collect(engine, &question);
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		node->params = new_array(double, node_cells(node));
		engine_clique_margin(engine, i, 1, node->params);
		for (int config = 0; config < node->family->n_configs; config++)
		{
			double *block = node_block(node, config);
			double total = sum_of(block, node_width(node));

			for (int s = 0; s < node_width(node); s++)
				block[s] = total > 0 ? block[s] / total : NAN;
		}
	}
}

void
inferred_moments(Inference *inference, int var, double *mean, double *variance)
{
	Mixture mixture = {0};

	for (int part = 0; part < inference->n_parts; part++)
		if (inference->shares[part] > 0)
		{
			engine_moments(inference->engines[part], var, mean, variance);
			mixture_add(&mixture, inference->shares[part], *mean, *variance);
		}
	*mean = mixture.mean;
	*variance = mixture.variance;
}

/* The posterior of one categorical variable, unknown in the row; NULL if the row is impossible. */
const double *
infer_variable(Inference *inference, const Value *row, int var)
{
	Question question = {.row = row, .n_wanted = 1, .wanted = &var, .relative = true};

	return infer(inference, &question) > -INFINITY ? inferred_marginal(inference, var) : NULL;
}

/* The log probability of the row with one variable in a given state. This cannot underflow. */
double
infer_with_state(Inference *inference, Value *row, int var, int state)
{
	Value before = row[var];
	double log_probability;

	row[var].code = state;
	log_probability = infer(inference, &(Question){.row = row});
	row[var] = before;
	return log_probability;
}

/* Fills a copy of the question's row with the likeliest joint state; false if it is impossible. */
bool
infer_likeliest(Inference *inference, Question question, Value *row)
{
	question.want_all = question.maximize = question.relative = true;
	if (infer(inference, &question) == -INFINITY)
		return false;
	inferred_choice(inference, NULL, row);
	return true;
}
