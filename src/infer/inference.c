/*
 * Mixing the answers of a model's parts.
 */
#include "infer/inference.h"

#include "math/special.h"

/* For the junction trees that an average's members keep from row to row. */
#define MEMBERS_SHARE_OF_MEMORY 0.5

/* One model of an average, whose variables are in an order of its own. */
typedef struct Member
{
	Inference *inference;
	int *vars; /* its own index for each variable of the average */
	Question question;
	Value *row;
	int *wanted;
	double **soft;
	bool *forced;

	/* If its trees have been freed, the mean and variance of each wanted number. */
	bool trees_freed;
	double *means;
	double *variances;
} Member;

static Member
member_create(const Schema *shared, const Model *model)
{
	int n = model->schema->n;
	Member member = {inference_create(model),
					 new_array(int, n),
					 {0},
					 unknown_row(model->schema),
					 new_array(int, n),
					 new_array(double *, n),
					 new_array(bool, n),
					 false,
					 new_array(double, n),
					 new_array(double, n)};

	for (int v = 0; v < shared->n; v++)
		member.vars[v] = schema_find(model->schema, shared->vars[v]->name);
	return member;
}

static double
ask_member(Member *member, const Question *question, int n)
{
	for (int v = 0; v < n; v++)
	{
		member->row[member->vars[v]] = question->row[v];
		member->soft[member->vars[v]] = question->soft != NULL ? question->soft[v] : NULL;
		member->forced[member->vars[v]] = question->forced != NULL && question->forced[v];
	}
	for (int i = 0; i < question->n_wanted; i++)
		member->wanted[i] = member->vars[question->wanted[i]];
	member->question = (Question){.row = member->row,
								  .n_wanted = question->n_wanted,
								  .wanted = member->wanted,
								  .soft = member->soft,
								  .forced = question->forced != NULL ? member->forced : NULL};
	return infer(member->inference, &member->question);
}

static double
member_tree_memory(const Member *member)
{
	double bytes = 0;

	for (int part = 0; part < member->inference->n_parts; part++)
		bytes += engine_tree_memory(member->inference->engines[part]);
	return bytes;
}

/* Works out the wanted answers now, and then frees the member's junction trees. */
static void
free_member_trees(Member *member, bool possible)
{
	Inference *inference = member->inference;

	for (int i = 0; possible && i < member->question.n_wanted; i++)
	{
		int var = member->wanted[i];
		VarKind kind = inference->model->schema->vars[var]->kind;

		if (kind == VAR_CATEGORICAL)
			inferred_marginal(inference, var);
		else if (kind_is_number(kind))
			inferred_moments(inference, var, &member->means[var], &member->variances[var]);
	}
	for (int part = 0; part < inference->n_parts; part++)
		engine_free_tree(inference->engines[part]);
}

static void
member_moments(const Member *member, int var, double *mean, double *variance)
{
	*mean = member->means[var];
	*variance = member->variances[var];
	if (!member->trees_freed)
		inferred_moments(member->inference, var, mean, variance);
}

/* Each member's answer counts by its weight, unless it finds the evidence impossible. */
static double
infer_average(Inference *inference, const Question *question)
{
	const Model *model = inference->model;
	double *logs = inference->shares + inference->n_parts;
	double room = MEMBERS_SHARE_OF_MEMORY * memory_limit();

	for (int i = 0; i < inference->n_parts; i++)
	{
		Member *member = &inference->members[i];
		double weight = model->member_weights[i];
		double held;

		logs[i] =
			weight > 0 ? log(weight) + ask_member(member, question, model->schema->n) : -INFINITY;
		inference->shares[i] = logs[i] > -INFINITY ? weight : 0;
		held = member_tree_memory(member);
		member->trees_freed = held > room;
		if (member->trees_freed)
			free_member_trees(member, logs[i] > -INFINITY);
		else
			room -= held;
	}
	normalize_sum(inference->shares, inference->n_parts);
	return normalize_logs(logs, inference->n_parts);
}

static const double *
part_marginal(Inference *inference, int part, int var)
{
	if (inference->members == NULL)
		return engine_marginal(inference->engines[part], var);
	return inferred_marginal(inference->members[part].inference,
							 inference->members[part].vars[var]);
}

Inference *
inference_create(const Model *model)
{
	Inference *inference = new_object(Inference);
	int most_states = 0;

	inference->model = model;
	inference->n_parts = model->members != NULL ? model->n_members : model_parts(model);
	inference->engines = new_array(Engine *, inference->n_parts);
	inference->members = model->members != NULL ? new_array(Member, inference->n_parts) : NULL;
	inference->shares = new_array(double, 2 * (int64) inference->n_parts);
	for (int part = 0; part < inference->n_parts; part++)
		if (model->members != NULL)
			inference->members[part] = member_create(model->schema, model->members[part]);
		else
			inference->engines[part] = engine_create(model, part);
	for (int v = 0; v < model->schema->n; v++)
		if (model->schema->vars[v]->kind == VAR_CATEGORICAL)
			most_states = Max(most_states, model->schema->vars[v]->n_states);
	inference->mixed = new_array(double, most_states);
	return inference;
}

double
inference_bytes(Inference *inference, const Question *question)
{
	double most = 0;

	for (int part = 0; part < inference->n_parts; part++)
		most = fmax(most, engine_bytes(inference->engines[part], question));
	return most;
}

double
infer(Inference *inference, const Question *question)
{
	double largest;
	double sum;

	if (inference->members != NULL)
		return infer_average(inference, question);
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
		return part_marginal(inference, 0, var);
	memset(inference->mixed, 0, n * sizeof(double));
	for (int part = 0; part < inference->n_parts; part++)
	{
		double share = inference->shares[part];
		const double *marginal = share > 0 ? part_marginal(inference, part, var) : NULL;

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
			if (inference->members != NULL)
				member_moments(&inference->members[part], inference->members[part].vars[var], mean,
							   variance);
			else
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
