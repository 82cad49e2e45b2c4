/*
 * Likelihood weighting (Fung and Chang 1989) and Gibbs sampling (Geman and Geman 1984).
 */
#include "infer/sampling/chain.h"

#include "math/special.h"
#include "model/kinds/undirected.h"

#define START_DRAWS 200
#define MAX_START_DRAWS 200000

/* Fills the lists if they have been allocated; otherwise only measures them. */
static void
list_touching(Chain *chain)
{
	const Model *model = chain->model;

	memset(chain->n_touching, 0, model->schema->n * sizeof(int));
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;

		for (int p = model->nodes[i]->when >= 0 ? -2 : -1; p < family->n_parents; p++)
		{
			int var = p >= 0 ? family->parents[p] : (p == -1 ? family->var : model->target);

			if (chain->touching[var] != NULL)
				chain->touching[var][chain->n_touching[var]] = i;
			chain->n_touching[var]++;
		}
	}
}

Chain *
chain_create(const Model *model)
{
	Chain *chain = new_object(Chain);
	int n = model->schema->n;
	int most_states = 0;

	chain->model = model;
	chain->ancestry = ancestry_create(model);
	chain->densities = new_array(Density, model->n_nodes);
	for (int i = 0; i < model->n_nodes; i++)
		density_init(&chain->densities[i], model->nodes[i]);
	chain->n_touching = new_array(int, n);
	chain->touching = new_array(int *, n);
	list_touching(chain);
	for (int v = 0; v < n; v++)
	{
		chain->touching[v] = new_array(int, chain->n_touching[v]);
		most_states = Max(most_states, model->schema->vars[v]->n_states);
	}
	list_touching(chain);
	chain->weights = new_array(double, most_states);
	chain->needed = new_array(bool, n);
	chain->row = unknown_row(model->schema);
	return chain;
}

static bool
is_given(const Chain *chain, int var)
{
	return value_is_known(chain->question->row[var], chain->model->schema->vars[var]->kind);
}

static bool
is_forced(const Chain *chain, int var)
{
	return chain->question->forced != NULL && chain->question->forced[var];
}

static const double *
soft_evidence(const Chain *chain, int var)
{
	return chain->question->soft != NULL ? chain->question->soft[var] : NULL;
}

/* In a directed model, only the ancestors of what is known or asked for are drawn. */
void
chain_ask(Chain *chain, const Question *question)
{
	const Schema *schema = chain->model->schema;
	const Ancestry *ancestry = chain->ancestry;
	bool undirected = model_is_undirected(chain->model);

	question_check(question, chain->model);
	chain->question = question;
	for (int v = 0; v < schema->n; v++)
		chain->needed[v] =
			undirected || is_given(chain, v) || soft_evidence(chain, v) != NULL ||
			((question->want_all || ancestry->n_parts > 1) && !kind_is_bag(schema->vars[v]->kind) &&
			 !variable_is_empty(schema->vars[v]));
	for (int i = 0; i < question->n_wanted; i++)
		chain->needed[question->wanted[i]] = true;
	for (int i = schema->n - 1; i >= 0; i--)
	{
		int var = ancestry->orders[0][i];
		const Family *family = ancestry->nodes[0][var]->family;

		for (int p = 0; chain->needed[var] && !is_forced(chain, var) && p < family->n_parents; p++)
			chain->needed[family->parents[p]] = true;
	}
}

static bool
applies(const Chain *chain, const ModelNode *node)
{
	return chain->needed[node->family->var] && !is_forced(chain, node->family->var) &&
		   (node->when < 0 || node->when == chain->row[chain->model->target].code);
}

static double
node_log(const Chain *chain, int index)
{
	const ModelNode *node = chain->model->nodes[index];

	return applies(chain, node) ? density_log(&chain->densities[index],
											  family_config(node->family, chain->row), chain->row)
								: 0;
}

double
chain_weigh(Chain *chain, Random *random)
{
	const Model *model = chain->model;
	int first_clique = model_is_undirected(model) ? model->schema->n : model->n_nodes;
	double log_weight = 0;

	memcpy(chain->row, chain->question->row, model->schema->n * sizeof(Value));
	draw_forward(chain->ancestry, chain->needed, random, chain->row);
	for (int i = 0; i < model->n_nodes; i++)
		if (is_given(chain, model->nodes[i]->family->var) || i >= first_clique)
			log_weight += node_log(chain, i);
	for (int v = 0; v < model->schema->n; v++)
		if (soft_evidence(chain, v) != NULL)
			log_weight += log(soft_evidence(chain, v)[chain->row[v].code]);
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
chain_start(Chain *chain, int burn_in, Random *random)
{
	size_t size = chain->model->schema->n * sizeof(Value);
	Value *kept = palloc(size);
	double best = -INFINITY;

	/* The largest log weight plus Gumbel noise picks a draw in proportion to its weight. */
	for (int i = 0; i < START_DRAWS || best == -INFINITY; i++)
	{
		double key = chain_weigh(chain, random);

		key -= log(-log(random_uniform(random)));
		if (key > best)
			memcpy(kept, chain->row, size);
		best = Max(best, key);
		if (i == MAX_START_DRAWS && best == -INFINITY)
			no_draw_fits();
	}
	memcpy(chain->row, kept, size);
	pfree(kept);
	for (int i = 0; i < burn_in; i++)
		chain_sweep(chain, random);
}

static void
redraw_state(Chain *chain, int var, Random *random)
{
	int n = chain->model->schema->vars[var]->n_states;
	const double *soft = soft_evidence(chain, var);

	for (int s = 0; s < n; s++)
	{
		chain->row[var].code = s;
		chain->weights[s] = soft != NULL ? log(soft[s]) : 0;
		for (int i = 0; i < chain->n_touching[var]; i++)
			chain->weights[s] += node_log(chain, chain->touching[var][i]);
	}
	normalize_logs(chain->weights, n);
	chain->row[var].code = random_choice(random, chain->weights, n);
}

/* Each node that involves the number is one linear measurement of it. */
static void
redraw_gaussian(Chain *chain, int var, Random *random)
{
	double precision = 0;
	double pull = 0;

	for (int i = 0; i < chain->n_touching[var]; i++)
	{
		const ModelNode *node = chain->model->nodes[chain->touching[var][i]];
		const Family *family = node->family;
		int config = applies(chain, node) ? family_config(family, chain->row) : -1;
		double slope = 1;

		if (config < 0)
			continue;
		for (int p = 0; p < family->n_inputs; p++)
			slope = family->inputs[p] == var ? -node_block(node, config)[1 + p] : slope;
		precision += slope * slope / node_variance(node, config);
		pull -= slope * (chain->row[family->var].number - node_mean(node, config, chain->row)) /
				node_variance(node, config);
	}
	chain->row[var].number += pull / precision + random_normal(random) / sqrt(precision);
}

void
chain_sweep(Chain *chain, Random *random)
{
	const Model *model = chain->model;

	CHECK_FOR_INTERRUPTS();
	for (int v = 0; v < model->schema->n; v++)
	{
		VarKind kind = model->schema->vars[v]->kind;
		const ModelNode *node;

		if (!chain->needed[v] || is_given(chain, v))
			continue;
		if (kind == VAR_CATEGORICAL)
			redraw_state(chain, v, random);
		else if (kind == VAR_GAUSSIAN)
			redraw_gaussian(chain, v, random);
		else
		{
			node =
				chain->ancestry
					->nodes[chain->ancestry->n_parts > 1 ? chain->row[model->target].code : 0][v];
			chain->row[v] =
				node_draw(node, family_config(node->family, chain->row), chain->row, random);
		}
	}
}

void
chain_warn_of_zeros(const Chain *chain, Notices *notices)
{
	for (int i = 0; i < chain->model->n_nodes; i++)
	{
		const ModelNode *node = chain->model->nodes[i];
		bool has_zero = false;

		if (node->family->kind != VAR_CATEGORICAL || node->family->n_parents == 0 ||
			!chain->needed[node->family->var])
			continue;
		for (int64 cell = 0; cell < node_cells(node); cell++)
			has_zero |= node->params[cell] == 0;
		if (has_zero && notice_is_new(notices, "zeros", ""))
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("the table of \"%s\" has zeros, which can trap Gibbs sampling",
						   node_variable(chain->model, node)->name),
					errhint("Check the standard errors, or use another \"method\"."));
	}
}
