/*
 * Likelihood weighting (Fung and Chang 1989) and Gibbs sampling (Geman and Geman 1984).
 */
#include "infer/sampling/sampler.h"

#include "math/special.h"
#include "model/logit/membership.h"

#define START_DRAWS 200
#define MAX_START_DRAWS 200000

/*
 * Lists the nodes that involve each variable. Until the lists are allocated, it only counts them.
 */
static void
list_touching(Sampler *sampler)
{
	const Model *model = sampler->model;

	memset(sampler->n_touching, 0, model->schema->n * sizeof(int));
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;

		for (int p = model->nodes[i]->when >= 0 ? -2 : -1; p < family->n_parents; p++)
		{
			int var = p >= 0 ? family->parents[p] : (p == -1 ? family->var : model->target);

			if (sampler->touching[var] != NULL)
				sampler->touching[var][sampler->n_touching[var]] = i;
			sampler->n_touching[var]++;
		}
	}
}

Sampler *
sampler_create(const Model *model)
{
	Sampler *sampler = new_object(Sampler);
	int n = model->schema->n;
	int most_states = 0;

	refuse_covariates(model, "approximate inference");
	sampler->model = model;
	sampler->ancestry = ancestry_create(model);
	sampler->densities = new_array(Density, model->n_nodes);
	for (int i = 0; i < model->n_nodes; i++)
		density_init(&sampler->densities[i], model->nodes[i]);
	sampler->n_touching = new_array(int, n);
	sampler->touching = new_array(int *, n);
	list_touching(sampler);
	for (int v = 0; v < n; v++)
	{
		sampler->touching[v] = new_array(int, sampler->n_touching[v]);
		most_states = Max(most_states, model->schema->vars[v]->n_states);
	}
	list_touching(sampler);
	sampler->weights = new_array(double, most_states);
	sampler->needed = new_array(bool, n);
	sampler->row = unknown_row(model->schema);
	return sampler;
}

static bool
is_given(const Sampler *sampler, int var)
{
	return value_is_known(sampler->question->row[var], sampler->model->schema->vars[var]->kind);
}

static bool
is_forced(const Sampler *sampler, int var)
{
	return sampler->question->forced != NULL && sampler->question->forced[var];
}

static const double *
soft_evidence(const Sampler *sampler, int var)
{
	return sampler->question->soft != NULL ? sampler->question->soft[var] : NULL;
}

/* In a directed model, only the ancestors of what is known or asked for are drawn. */
void
sampler_ask(Sampler *sampler, const Question *question)
{
	const Schema *schema = sampler->model->schema;
	const Ancestry *ancestry = sampler->ancestry;
	bool undirected = sampler->model->kind->undirected;

	question_check(question, sampler->model);
	refuse_ranges(question, sampler->model->schema);
	sampler->question = question;
	for (int v = 0; v < schema->n; v++)
		sampler->needed[v] =
			undirected || is_given(sampler, v) || soft_evidence(sampler, v) != NULL ||
			((question->want_all || ancestry->n_parts > 1) && !kind_is_bag(schema->vars[v]->kind) &&
			 !variable_is_empty(schema->vars[v]));
	for (int i = 0; i < question->n_wanted; i++)
		sampler->needed[question->wanted[i]] = true;
	for (int i = schema->n - 1; i >= 0; i--)
	{
		int var = ancestry->orders[0][i];
		const Family *family = ancestry->nodes[0][var]->family;

		for (int p = 0; sampler->needed[var] && !is_forced(sampler, var) && p < family->n_parents;
			 p++)
			sampler->needed[family->parents[p]] = true;
	}
}

static bool
applies(const Sampler *sampler, const ModelNode *node)
{
	return sampler->needed[node->family->var] && !is_forced(sampler, node->family->var) &&
		   (node->when < 0 || node->when == sampler->row[sampler->model->target].code);
}

static double
node_log(const Sampler *sampler, int index)
{
	const ModelNode *node = sampler->model->nodes[index];

	return applies(sampler, node)
			   ? density_log(&sampler->densities[index], family_config(node->family, sampler->row),
							 sampler->row)
			   : 0;
}

double
sampler_weigh(Sampler *sampler, Random *random)
{
	const Model *model = sampler->model;
	int first_clique = model->kind->undirected ? model->schema->n : model->n_nodes;
	double log_weight = 0;

	memcpy(sampler->row, sampler->question->row, model->schema->n * sizeof(Value));
	draw_forward(sampler->ancestry, sampler->needed, random, sampler->row);
	for (int i = 0; i < model->n_nodes; i++)
		if (is_given(sampler, model->nodes[i]->family->var) || i >= first_clique)
			log_weight += node_log(sampler, i);
	for (int v = 0; v < model->schema->n; v++)
		if (soft_evidence(sampler, v) != NULL)
			log_weight += log(soft_evidence(sampler, v)[sampler->row[v].code]);
	return isnan(log_weight) ? -INFINITY : log_weight;
}

void
no_draw_fits(void)
{
	bad_data(
		errmsg("no sample agreed with the evidence, which is impossible or very unlikely"),
		errhint("Raise option \"samples\", or name fewer \"variables\" and use exact inference."));
}

void
sampler_start(Sampler *sampler, int burn_in, Random *random)
{
	size_t size = sampler->model->schema->n * sizeof(Value);
	Value *kept = palloc(size);
	double best = -INFINITY;

	/* The largest log weight plus Gumbel noise picks a draw in proportion to its weight. */
	for (int i = 0; i < START_DRAWS || best == -INFINITY; i++)
	{
		double key = sampler_weigh(sampler, random);

		key -= log(-log(random_uniform(random)));
		if (key > best)
			memcpy(kept, sampler->row, size);
		best = Max(best, key);
		if (i == MAX_START_DRAWS && best == -INFINITY)
			no_draw_fits();
	}
	memcpy(sampler->row, kept, size);
	pfree(kept);
	for (int i = 0; i < burn_in; i++)
		sampler_sweep(sampler, random);
}

static void
redraw_state(Sampler *sampler, int var, Random *random)
{
	int n = sampler->model->schema->vars[var]->n_states;
	const double *soft = soft_evidence(sampler, var);

	for (int s = 0; s < n; s++)
	{
		sampler->row[var].code = s;
		sampler->weights[s] = soft != NULL ? log(soft[s]) : 0;
		for (int i = 0; i < sampler->n_touching[var]; i++)
			sampler->weights[s] += node_log(sampler, sampler->touching[var][i]);
	}
	normalize_logs(sampler->weights, n);
	sampler->row[var].code = random_choice(random, sampler->weights, n);
}

/* Each node that involves the number is one linear measurement of it. */
static void
redraw_gaussian(Sampler *sampler, int var, Random *random)
{
	double precision = 0;
	double pull = 0;

	for (int i = 0; i < sampler->n_touching[var]; i++)
	{
		const ModelNode *node = sampler->model->nodes[sampler->touching[var][i]];
		const Family *family = node->family;
		int config = applies(sampler, node) ? family_config(family, sampler->row) : -1;
		double slope = 1;

		if (config < 0)
			continue;
		for (int p = 0; p < family->n_inputs; p++)
			slope = family->inputs[p] == var ? -node_block(node, config)[1 + p] : slope;
		precision += slope * slope / node_variance(node, config);
		pull -= slope * (sampler->row[family->var].number - node_mean(node, config, sampler->row)) /
				node_variance(node, config);
	}
	sampler->row[var].number += pull / precision + random_normal(random) / sqrt(precision);
}

void
sampler_sweep(Sampler *sampler, Random *random)
{
	const Model *model = sampler->model;

	CHECK_FOR_INTERRUPTS();
	for (int v = 0; v < model->schema->n; v++)
	{
		VarKind kind = model->schema->vars[v]->kind;
		const ModelNode *node;

		if (!sampler->needed[v] || is_given(sampler, v))
			continue;
		if (kind == VAR_CATEGORICAL)
			redraw_state(sampler, v, random);
		else if (model->nodes[v]->kind->factor == FACTOR_GAUSSIAN)
			redraw_gaussian(sampler, v, random);
		else
		{
			/* Any other node is a leaf, so its parents alone decide it. */
			node = sampler->ancestry
					   ->nodes[sampler->ancestry->n_parts > 1 ? sampler->row[model->target].code
															  : 0][v];
			sampler->row[v] =
				node_draw(node, family_config(node->family, sampler->row), sampler->row, random);
		}
	}
}

void
sampler_warn_of_zeros(const Sampler *sampler, Notices *notices)
{
	for (int i = 0; i < sampler->model->n_nodes; i++)
	{
		const ModelNode *node = sampler->model->nodes[i];
		bool has_zero = false;

		if (node->kind->factor != FACTOR_TABLE || node->family->n_parents == 0 ||
			!sampler->needed[node->family->var])
			continue;
		for (int64 cell = 0; cell < node_cells(node); cell++)
			has_zero |= node->params[cell] == 0;
		if (has_zero && notice_is_new(notices, "zeros", ""))
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("the table of \"%s\" has zeros, which can trap Gibbs sampling",
						   node_variable(sampler->model, node)->name),
					errhint("Check the standard errors, or use another \"method\"."));
	}
}
