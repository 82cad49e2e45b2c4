/*
 * From a row to the terms whose product is the posterior of its gaps.
 *
 * Nodes are visited children first. One that is unknown, not asked for and has no such child sums
 * to one, and is dropped. Potentials do not sum to one, so a Markov network keeps them all.
 */
#include "infer/exact/terms.h"

#include "math/special.h"
#include "model/logit/membership.h"

static inline void
mark_needed(Engine *engine, int var)
{
	if (engine->needed[var])
		return;
	engine->needed[var] = true;
	engine->links[var] = var;
	if (engine->kinds[var] == VAR_CATEGORICAL)
	{
		double *evidence = engine->evidence + engine->starts[var];

		engine->free[engine->n_free++] = var;
		for (int s = 0; s < engine->sizes[var]; s++)
			evidence[s] = 0;
	}
}

/* A term with no variables is a constant, and one with one variable is evidence about it. */
static inline void
place_term(Engine *engine, Term *term)
{
	if (term->n > 1)
		engine->wide[engine->n_wide++] = term;
	else if (term->logs == NULL)
		return;
	else if (term->n == 0)
		engine->log_constant += term->logs[0];
	else
	{
		double *evidence = engine->evidence + engine->starts[term->vars[0]];
		const double *logs = term->logs;
		int stride = term->strides[0];
		int size = engine->sizes[term->vars[0]];

		for (int s = 0; s < size; s++, logs += stride)
			evidence[s] += *logs;
	}
}

static inline void
slice_table(Engine *engine, Factor *factor)
{
	Term *term = &factor->term;
	int offset = 0;
	int n = 0;

	for (int i = 0; i < factor->n_scope; i++)
	{
		int var = factor->scope[i];
		int code = engine->row[var].code;

		if (code != UNKNOWN)
			offset += code * factor->strides[i];
		else
		{
			mark_needed(engine, var);
			term->vars[n] = var;
			term->strides[n++] = factor->strides[i];
		}
	}
	term->n = n;
	term->offset = offset;
}

/* Puts the states of one of a likelihood's cells into the engine's row, until term_release. */
void
term_assign(Engine *engine, const Term *term, int cell)
{
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < term->n - 1; i++)
	{
		engine->row[term->vars[i]].code = cell % engine->sizes[term->vars[i]];
		cell /= engine->sizes[term->vars[i]];
	}
	if (term->n > 0)
		engine->row[term->vars[term->n - 1]].code = cell;
}

void
term_release(Engine *engine, const Term *term)
{
	for (int i = 0; i < term->n; i++)
		engine->row[term->vars[i]].code = UNKNOWN;
}

/* Adds a node's unknown categorical parents to a likelihood's variables. */
static void
add_parents(Engine *engine, Term *term, const Family *family)
{
	for (int p = 0; p < family->n_given; p++)
	{
		int parent = family->given[p];
		int i = 0;

		while (i < term->n && term->vars[i] != parent)
			i++;
		if (engine->known[parent] || i < term->n)
			continue;
		mark_needed(engine, parent);
		if (term->size > MAX_TABLE_CELLS / engine->sizes[parent])
			too_large(errmsg("the gaps in this row tie together too many categorical parents of "
							 "Gaussian nodes"),
					  errhint("Give the Gaussian nodes fewer parents."));
		term->vars[term->n] = parent;
		term->strides[term->n++] = term->size;
		term->size *= engine->sizes[parent];
	}
}

/*
 * Fills a term with a density for each state of its variables: that of one node, or with "group"
 * that of linked Gaussians with gaps. The largest cell is scaled to one.
 */
static void
compute_likelihood(Engine *engine, Term *term, const Factor *factor, const GaussianGroup *group)
{
	double largest;

	if (2 * (int64) term->size > term->capacity)
		memory_require(2.0 * term->size * sizeof(double), "exact inference", ENGINE_REMEDY);
	reserve_array(engine->context, double, term->buffer, term->capacity, 2 * (int64) term->size);
	for (int cell = 0; cell < term->size; cell++)
	{
		term_assign(engine, term, cell);
		if (group != NULL)
			term->buffer[cell] = gaussian_solve(engine, group, engine->row);
		else if (engine->known[factor->var])
			term->buffer[cell] = density_log(
				&factor->density, family_config(factor->node->family, engine->row), engine->row);
		else
			term->buffer[cell] = 0;
	}
	term_release(engine, term);

	largest = isnan(sum_of(term->buffer, term->size)) ? NAN : largest_of(term->buffer, term->size);
	engine->log_constant += largest;
	for (int cell = 0; cell < term->size && isfinite(largest); cell++)
	{
		term->buffer[cell] -= largest;
		if (term->n > 1)
			term->buffer[term->size + cell] = exp(term->buffer[cell]);
	}
	term->logs = term->buffer;
	term->values = term->buffer + term->size;
	place_term(engine, term);
}

static int
root_of(Engine *engine, int var)
{
	while (engine->links[var] != var)
		var = engine->links[var] = engine->links[engine->links[var]];
	return var;
}

/* Joins the unknown numbers of a Gaussian node. Returns their root, or -1 if there are none. */
static int
link_unknowns(Engine *engine, const Family *family)
{
	int root = -1;

	for (int i = -1; i < family->n_inputs; i++)
	{
		int var = i < 0 ? family->var : family->inputs[i];

		engine->places[var] = -1;
		if (engine->known[var])
			continue;
		mark_needed(engine, var);
		if (root < 0)
			root = root_of(engine, var);
		engine->links[root_of(engine, var)] = root;
	}
	return root;
}

static void
slice_density(Engine *engine, Factor *factor)
{
	const Family *family = factor->node->family;

	factor->term.n = 0;
	factor->term.size = 1;
	add_parents(engine, &factor->term, family);
	if (factor->form == FACTOR_GAUSSIAN && link_unknowns(engine, family) >= 0)
		engine->open[engine->n_open++] = factor->node;
	else
	{
		compute_likelihood(engine, &factor->term, factor, NULL);
		engine->active[engine->n_active++] = factor;
	}
}

static GapGroup *
new_group(Engine *engine)
{
	GapGroup *group;

	if (engine->groups == NULL)
	{
		engine->groups = new_array_in(engine->context, GapGroup, engine->n_vars);
		engine->group_nodes = new_array_in(engine->context, ModelNode *, engine->n_vars);
		engine->group_vars = new_array_in(engine->context, int, engine->n_vars);
	}
	group = &engine->groups[engine->n_groups++];
	if (group->term.vars == NULL)
	{
		group->term.vars = new_array_in(engine->context, int, 2 * (int64) MAX_CLIQUE);
		group->term.strides = group->term.vars + MAX_CLIQUE;
	}
	group->term.n = 0;
	group->term.size = 1;
	return group;
}

/* Sorts the Gaussian nodes with gaps into groups that share unknowns. Each gives one term. */
static void
integrate_gaussians(Engine *engine)
{
	int n_nodes = 0;
	int n_vars = 0;
	int64 work = 0;

	while (engine->n_open > 0)
	{
		GapGroup *group = new_group(engine);
		GaussianGroup *gaussians = &group->gaussians;
		int root = link_unknowns(engine, engine->open[0]->family);
		int left = 0;

		CHECK_FOR_INTERRUPTS();
		*gaussians = (GaussianGroup){.nodes = engine->group_nodes + n_nodes,
									 .unknowns = engine->group_vars + n_vars,
									 .places = engine->places,
									 .ranges = engine->question->soft};
		for (int i = 0; i < engine->n_open; i++)
		{
			ModelNode *node = engine->open[i];

			if (link_unknowns(engine, node->family) != root)
			{
				engine->open[left++] = node;
				continue;
			}
			gaussians->nodes[gaussians->n_nodes++] = node;
			add_parents(engine, &group->term, node->family);
			if (!engine->known[node->family->var])
				gaussians->unknowns[gaussians->n++] = node->family->var;
		}
		for (int i = 0; i < gaussians->n; i++)
			engine->places[gaussians->unknowns[i]] = i;
		engine->n_open = left;
		n_nodes += gaussians->n_nodes;
		n_vars += gaussians->n;
		work = Max(work, gaussian_work_size(gaussians->n));
	}

	memory_require((double) work * sizeof(double), "exact inference", ENGINE_REMEDY);
	reserve_array(engine->context, double, engine->work, engine->work_capacity, work);
	for (int g = 0; g < engine->n_groups; g++)
	{
		engine->groups[g].gaussians.work = engine->work;
		compute_likelihood(engine, &engine->groups[g].term, NULL, &engine->groups[g].gaussians);
	}
}

static void
read_row(Engine *engine)
{
	const Value *row = engine->question->row;

	for (int v = 0; v < engine->n_vars; v++)
	{
		/* A variable with one state is as good as known, and would only widen cliques. */
		engine->row[v] = engine->sizes[v] == 1 ? (Value){.code = 0} : row[v];
		engine->known[v] = value_is_known(engine->row[v], engine->kinds[v]);
	}
	memset(engine->needed, 0, engine->n_vars * sizeof(bool));

	if (engine->part >= 0)
	{
		int target = engine->model->target;

		if (engine->known[target] && row[target].code != engine->part)
			engine->log_constant = -INFINITY;
		engine->row[target].code = engine->part;
		engine->known[target] = true;
	}
}

static void
add_soft_evidence(Engine *engine, int var, const double *likelihoods)
{
	if (engine->known[var])
	{
		engine->log_constant += log(likelihoods[engine->row[var].code]);
		return;
	}
	mark_needed(engine, var);
	for (int s = 0; s < engine->sizes[var]; s++)
		engine->evidence[engine->starts[var] + s] += log(likelihoods[s]);
}

/* A term that is 1 everywhere makes some clique hold all the variables. */
static void
add_joint(Engine *engine)
{
	Factor *joint = &engine->joint;
	int stride = 1;

	joint->n_scope = engine->question->n_wanted;
	for (int i = joint->n_scope - 1; i >= 0; i--)
	{
		joint->scope[i] = engine->question->wanted[i];
		joint->strides[i] = stride;
		stride *= engine->sizes[joint->scope[i]];
	}
	slice_table(engine, joint);
	place_term(engine, &joint->term);
}

static void
read_question(Engine *engine)
{
	const Question *question = engine->question;
	bool want_all = question->want_all || engine->undirected;

	for (int i = 0; i < (want_all ? engine->n_vars : question->n_wanted); i++)
	{
		int var = want_all ? i : question->wanted[i];

		if (!engine->known[var] && !engine->empty[var] && !kind_is_bag(engine->kinds[var]) &&
			!engine->factor_of[var]->node->covariate)
			mark_needed(engine, var);
	}
	for (int v = 0; question->soft != NULL && v < engine->n_vars; v++)
		if (question->soft[v] != NULL)
			add_soft_evidence(engine, v, question->soft[v]);
	if (question->jointly)
		add_joint(engine);
}

static void
refuse_covariate(const Engine *engine, int var, const char *what)
{
	if (engine->factor_of[var]->node->covariate)
		unsupported(
			errmsg("the covariate \"%s\" cannot %s", engine->model->schema->vars[var]->name, what),
			errdetail("The model takes it as given, and says nothing of its distribution."),
			errhint("Give it one value, or none. To model it, make it an item."));
}

/* Covariates are evidence on the class, which turns its table into the row's own probabilities. */
static void
add_membership(Engine *engine)
{
	const Question *question = engine->question;
	int class = engine->model->target;
	const double *table = engine->factor_of[class]->density.logs;
	double *logs = engine->marginals + engine->starts[class];

	for (int i = 0; i < question->n_wanted; i++)
		if (!engine->known[question->wanted[i]])
			refuse_covariate(engine, question->wanted[i], "be predicted");
	for (int v = 0; question->soft != NULL && v < engine->n_vars; v++)
		if (question->soft[v] != NULL)
			refuse_covariate(engine, v, "take several values or a range");
	if ((question->forced != NULL && question->forced[class]) ||
		!membership_logs(engine->model->membership, question->row, logs))
		return;
	if (engine->known[class])
	{
		engine->log_constant += logs[engine->row[class].code] - table[engine->row[class].code];
		return;
	}
	mark_needed(engine, class);
	for (int c = 0; c < engine->sizes[class]; c++)
		engine->evidence[engine->starts[class] + c] += logs[c] - table[c];
}

void
engine_slice(Engine *engine)
{
	const bool *forced = engine->question->forced;

	engine->log_constant = 0;
	engine->n_free = engine->n_active = engine->n_wide = engine->n_open = engine->n_groups = 0;
	if (forest_slice(engine) || direct_slice(engine))
		return;
	read_row(engine);
	if (engine->log_constant == -INFINITY)
		return;
	if (engine->model->membership != NULL)
		add_membership(engine);
	read_question(engine);
	for (int f = 0; f < engine->n_factors; f++)
	{
		Factor *factor = &engine->factors[f];
		Term *term = &factor->term;

		if (!(engine->known[factor->var] | engine->needed[factor->var]) ||
			factor->node->covariate || (forced != NULL && forced[factor->var]))
			continue;
		if (factor->form != FACTOR_TABLE)
		{
			slice_density(engine, factor);
			continue;
		}
		slice_table(engine, factor);
		term->values = factor->node->params + term->offset;
		term->logs = factor->density.logs + term->offset;
		place_term(engine, term);
		engine->active[engine->n_active++] = factor;
	}
	if (engine->n_open > 0)
		integrate_gaussians(engine);
}
