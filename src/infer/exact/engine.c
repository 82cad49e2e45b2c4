/*
 * Compiling a model for inference, and reading the answers for a row.
 */
#include "infer/exact/engine.h"
#include "infer/exact/terms.h"

#include "math/special.h"

static void
compile_factor(Factor *factor, ModelNode *node)
{
	const Family *family = node->family;
	bool is_table = node->kind->factor == FACTOR_TABLE;
	int n = family->n_given + is_table;
	int stride = 1;

	factor->var = family->var;
	factor->form = node->kind->factor;
	factor->node = node;
	factor->n_scope = n;
	factor->scope = new_array(int, 4 * (int64) n);
	factor->strides = factor->scope + n;
	factor->term.vars = factor->strides + n;
	factor->term.strides = factor->term.vars + n;
	for (int i = 0; i < n; i++)
	{
		int parent = family->n_given - 1 - i + is_table;

		factor->scope[i] = parent == family->n_given ? family->var : family->given[parent];
		factor->strides[i] = stride;
		stride *= parent == family->n_given ? family->width : family->sizes[parent];
	}
	density_init(&factor->density, node);
}

static void
allocate_row(Engine *engine, int n_states)
{
	int n = engine->n_vars;

	engine->row = new_array(Value, n);
	engine->known = new_array(bool, n);
	engine->needed = new_array(bool, n);
	engine->evidence = new_array(double, n_states);
	engine->marginals = new_array(double, n_states);
	engine->free = new_array(int, n);
	engine->active = new_array(Factor *, engine->n_factors);
	engine->wide = new_array(Term *, engine->n_factors + 1);
	engine->open = new_array(ModelNode *, n);
	engine->links = new_array(int, n);
	engine->places = new_array(int, n);
	engine->joint.scope = new_array(int, 4 * (int64) n);
	engine->joint.strides = engine->joint.scope + n;
	engine->joint.term.vars = engine->joint.strides + n;
	engine->joint.term.strides = engine->joint.term.vars + n;
}

Engine *
engine_create(const Model *model, int part)
{
	Engine *engine = new_object(Engine);
	ModelNode **nodes = model_part(model, part);
	const int *order = part_order(model, nodes);
	int n = model->schema->n;
	int n_states = 0;

	engine->context = CurrentMemoryContext;
	engine->model = model;
	engine->part = model_parts(model) > 1 ? part : -1;
	engine->undirected = model->kind->undirected;
	engine->log_normalizer = NAN;
	engine->n_vars = n;
	engine->n_factors = engine->undirected ? model->n_nodes : n;
	engine->kinds = new_array(VarKind, n);
	engine->sizes = new_array(int, n);
	engine->starts = new_array(int, n);
	engine->empty = new_array(bool, n);
	engine->factors = new_array(Factor, engine->n_factors);
	engine->factor_of = new_array(Factor *, n);
	for (int v = 0; v < n; v++)
	{
		const Variable *var = model->schema->vars[v];

		engine->kinds[v] = var->kind;
		engine->sizes[v] = var->kind == VAR_CATEGORICAL ? var->n_states : 0;
		engine->empty[v] = variable_is_empty(var);
		engine->starts[v] = n_states;
		n_states += engine->sizes[v];
	}
	for (int f = 0; f < engine->n_factors; f++)
	{
		compile_factor(&engine->factors[f],
					   engine->undirected ? model->nodes[f] : nodes[order[n - 1 - f]]);
		if (f < n)
			engine->factor_of[engine->factors[f].var] = &engine->factors[f];
	}
	if (engine->undirected)
		engine->free_question.row = unknown_row(model->schema);
	engine->all_tables = model->membership == NULL;
	for (int f = 0; f < engine->n_factors; f++)
		engine->all_tables &= engine->factors[f].form == FACTOR_TABLE;
	allocate_row(engine, n_states);
	return engine;
}

void
engine_refresh(Engine *engine)
{
	engine->log_normalizer = NAN;
	for (int f = 0; f < engine->n_factors; f++)
		density_refresh(&engine->factors[f].density);
}

const Density *
engine_density(const Engine *engine, int var)
{
	return &engine->factor_of[var]->density;
}

static inline double
collect(Engine *engine, const Question *question)
{
	double log_probability;

	engine->question = question;
	engine->distributed = false;
	engine_slice(engine);
	log_probability = engine->log_constant;
	if (log_probability > -INFINITY)
		log_probability += question->mean_field ? mean_field_collect(engine) : tree_collect(engine);
	if (!(log_probability < INFINITY))
		fail(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, errmsg("the model's arithmetic overflowed"),
			 errhint("Rescale the numeric columns, and check any parameters written by hand."));
	return log_probability;
}

double
engine_bytes(Engine *engine, const Question *question)
{
	engine->question = question;
	engine_slice(engine);
	return engine->log_constant > -INFINITY ? tree_bytes(engine) : 0;
}

double
engine_run_free(Engine *engine, const char *remedy)
{
	engine->free_question.remedy = remedy;
	return engine->log_normalizer = collect(engine, &engine->free_question);
}

void
question_check(const Question *question, const Model *model)
{
	if (question->forced != NULL && model->kind->undirected)
		unsupported(errmsg("a Markov network cannot take option \"do\""),
					errdetail("Its edges do not say which variable is the cause."),
					errhint("Give the values as evidence, or learn a directed network."));
}

void
refuse_ranges(const Question *question, const Schema *schema)
{
	for (int v = 0; question->soft != NULL && v < schema->n; v++)
		if (question->soft[v] != NULL && kind_is_number(schema->vars[v]->kind))
			unsupported(errmsg("sampling cannot take a range for \"%s\"", schema->vars[v]->name),
						errhint("Give one number, or train with the column in option \"bins\"."));
}

double
engine_collect(Engine *engine, const Question *question)
{
	if (!engine->undirected)
		return collect(engine, question);
	question_check(question, engine->model);
	if (question->relative)
		return collect(engine, question);
	if (isnan(engine->log_normalizer))
		engine_run_free(engine, question->remedy);
	if (engine->log_normalizer == -INFINITY)
		bad_value("its potentials rule out every row");
	return collect(engine, question) - engine->log_normalizer;
}

void
engine_clique_margin(Engine *engine, int node, double weight, double *into)
{
	const Term *term = &engine->factors[node].term;

	tree_distribute(engine);
	term_posterior(engine, term, weight, into + term->offset);
}

const double *
engine_marginal(Engine *engine, int var)
{
	double *marginal = engine->marginals + engine->starts[var];

	if (engine->known[var])
		for (int s = 0; s < engine->sizes[var]; s++)
			marginal[s] = s == engine->row[var].code;
	else
		tree_distribute(engine);
	return marginal;
}

void
engine_joint(Engine *engine, double weight, double *joint)
{
	tree_distribute(engine);
	term_posterior(engine, &engine->joint.term, weight, joint + engine->joint.term.offset);
}

/* The posterior over a likelihood's cells, which takes the place of its values. */
static const double *
cell_weights(Engine *engine, Term *term, double weight)
{
	double *weights = term->buffer + term->size;

	tree_distribute(engine);
	memset(weights, 0, term->size * sizeof(double));
	term_posterior(engine, term, weight, weights);
	return weights;
}

static GapGroup *
group_of(const Engine *engine, int var)
{
	GapGroup *group = engine->groups;

	while (engine->places[var] >= group->gaussians.n ||
		   group->gaussians.unknowns[engine->places[var]] != var)
		group++;
	return group;
}

/* The posterior mean and variance of a number, mixed over its unknown categorical parents. */
void
engine_moments(Engine *engine, int var, double *mean, double *variance)
{
	Factor *factor = engine->factor_of[var];
	const GaussianGroup *group = NULL;
	Term *term = &factor->term;
	const double *weights;
	Mixture mixture = {0};

	*mean = engine->row[var].number;
	*variance = 0;
	if (engine->known[var])
		return;
	if (factor->form == FACTOR_GAUSSIAN)
	{
		group = &group_of(engine, var)->gaussians;
		term = &group_of(engine, var)->term;
	}
	weights = cell_weights(engine, term, 1);
	for (int cell = 0; cell < term->size; cell++)
	{
		if (weights[cell] == 0)
			continue;
		term_assign(engine, term, cell);
		if (group != NULL)
		{
			int place = engine->places[var];

			if (term->size > 1 || engine->solved != group)
				gaussian_solve(engine, group, engine->row);
			mixture_add(&mixture, weights[cell], gaussian_means(group, NULL)[place],
						gaussian_variance(group, place));
		}
		else
		{
			int config = family_config(factor->node->family, engine->row);

			mixture_add(&mixture, weights[cell], node_mean(factor->node, config, engine->row),
						node_variance(factor->node, config));
		}
	}
	term_release(engine, term);
	*mean = mixture.mean;
	*variance = mixture.variance;
}

/* Adds the row to the counts of one node, or with "group" to those of linked Gaussians. */
static void
expect_likelihood(Engine *engine, Term *term, const Factor *factor, const GaussianGroup *group,
				  double weight)
{
	const double *weights = cell_weights(engine, term, weight);

	for (int cell = 0; cell < term->size; cell++)
	{
		if (weights[cell] == 0)
			continue;
		term_assign(engine, term, cell);
		if (group != NULL)
		{
			gaussian_solve(engine, group, engine->row);
			gaussian_expect(group, engine->row, weights[cell]);
		}
		else
			factor->node->kind->observe(factor->node,
										family_config(factor->node->family, engine->row),
										engine->row, weights[cell]);
	}
	term_release(engine, term);
}

void
engine_expect(Engine *engine, double weight)
{
	tree_distribute(engine);
	for (int i = 0; i < engine->n_active; i++)
	{
		Factor *factor = engine->active[i];
		double *counts = factor->node->family->counts;

		if (factor->form != FACTOR_TABLE)
			expect_likelihood(engine, &factor->term, factor, NULL, weight);
		else if (factor->term.n == 0)
			counts[factor->term.offset] += weight;
		else
			term_posterior(engine, &factor->term, weight, counts + factor->term.offset);
	}
	for (int g = 0; g < engine->n_groups; g++)
		expect_likelihood(engine, &engine->groups[g].term, NULL, &engine->groups[g].gaussians,
						  weight);
}

static int
choose_state(const double *weights, int n, Random *random)
{
	return random != NULL ? random_choice(random, weights, n) : first_largest(weights, n);
}

/* Each clique holds its variable's distribution given those eliminated after it. */
void
engine_choose(Engine *engine, Random *random, Value *row)
{
	memcpy(row, engine->row, engine->n_vars * sizeof(Value));
	for (int i = 0; i < engine->n_free; i++)
	{
		int var = engine->free[i];

		if (engine->n_tree == 0 || engine->cliques[var].terms == NULL)
			row[var].code =
				choose_state(engine->marginals + engine->starts[var], engine->sizes[var], random);
	}
	for (int i = engine->n_tree - 1; i >= 0; i--)
	{
		int var = engine->tree[i];
		const Clique *clique = &engine->cliques[var];
		size_t line = 0;

		for (int j = 0; j < clique->message.n; j++)
			line += (size_t) clique->message.strides[j] * row[clique->message.vars[j]].code;
		row[var].code =
			choose_state(clique->cells + line * engine->sizes[var], engine->sizes[var], random);
	}

	for (int g = 0; g < engine->n_groups; g++)
	{
		const GaussianGroup *group = &engine->groups[g].gaussians;
		const double *numbers;

		gaussian_solve(engine, group, row);
		numbers = gaussian_means(group, random);
		for (int i = 0; i < group->n; i++)
			row[group->unknowns[i]].number = numbers[i];
	}
	for (int i = 0; i < engine->n_active; i++)
	{
		const ModelNode *node = engine->active[i]->node;
		int var = node->family->var;
		int config;

		if (engine->active[i]->form != FACTOR_LIKELIHOOD || engine->known[var])
			continue;
		config = family_config(node->family, row);
		row[var] = random != NULL ? node_draw(node, config, row, random)
								  : (Value){.number = node_mean(node, config, row)};
	}
}
