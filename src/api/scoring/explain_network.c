/*
 * Explaining the class that a network predicts.
 *
 * The answers are revealed one at a time, parents first, and each is credited with the change that
 * it makes to the log-odds. So the parts always add up, gaps or not; and for naive Bayes, or a TAN
 * and a row without gaps, each is the log ratio of two cells of its own table.
 */
#include "api/scoring/explain.h"
#include "model/logit/membership.h"

/* The general way: the log-odds of all that is revealed, less the parts already given. */
static double
change_in_odds(Explanation *why)
{
	const Scorer *scorer = why->scorer;

	return infer_with_state(scorer->inference, why->revealed, scorer->target, why->classes[0]) -
		   infer_with_state(scorer->inference, why->revealed, scorer->target, why->classes[1]) -
		   why->log_odds;
}

/* Whether the variable's own table gives its part; if so, the configuration under each class. */
static bool
table_decides(Explanation *why, int var, int *configs)
{
	const Model *model = why->scorer->model;
	const Family *family = model->nodes[var]->family;
	int target = why->scorer->target;
	bool decides = why->scorer->inference->n_parts == 1 &&
				   model->nodes[target]->family->n_parents == 0 && !model->kind->undirected;

	for (int i = 0; i < family->n_inputs; i++)
		decides &= !isnan(why->revealed[family->inputs[i]].number);
	for (int i = 0; i < 2; i++)
	{
		why->revealed[target].code = why->classes[i];
		configs[i] = family_config(family, why->revealed);
	}
	why->revealed[target].code = UNKNOWN;
	return decides && configs[0] >= 0;
}

/* A row for each item present. A set has one more, with no value, for all that are absent. */
static void
put_items(Explanation *why, const Density *density, const int *configs, const Bag *bag)
{
	const ModelNode *node = density->node;
	const Variable *var = node_variable(why->scorer->model, node);
	double absent[2];

	for (int c = 0; c < 2; c++)
		absent[c] = set_log_absent(density, configs[c], bag);
	for (int i = 0; i < bag->n; i++)
	{
		int code = bag->items[i].code;

		explanation_put(why, var->name, var->states[code],
						bag->items[i].amount * (log(node_block(node, configs[0])[code]) -
												log(node_block(node, configs[1])[code])));
	}
	if (var->kind == VAR_SET)
		explanation_put(why, var->name, NULL, absent[0] - absent[1]);
}

static void
reveal(Explanation *why, int index, Value value)
{
	const Variable *var = why->scorer->model->schema->vars[index];
	const Density *density = engine_density(why->scorer->inference->engines[0], index);
	const char *label = kind_is_bag(var->kind) ? NULL : value_label(var, value);
	int configs[2];

	why->revealed[index] = value;
	if (!table_decides(why, index, configs))
		explanation_put(why, var->name, label, change_in_odds(why));
	else if (kind_is_bag(var->kind))
		put_items(why, density, configs, value.bag);
	else
		explanation_put(why, var->name, label,
						density_log(density, configs[0], why->revealed) -
							density_log(density, configs[1], why->revealed));
}

/* A covariate's effect on the log-odds, measured from its average as in bayes.effects. */
static double
covariate_part(const Explanation *why, const Input *input, Value value)
{
	const Membership *membership = why->scorer->model->membership;
	int own = input->first + input_place(input, value);
	double part = 0;

	for (int slot = input->first; slot < input->first + input->size; slot++)
	{
		const double *effects = membership->effects + (size_t) slot * membership->k;

		part += ((slot == own) * input_multiplier(input, value) - membership->shares[slot]) *
				(effects[why->classes[0]] - effects[why->classes[1]]);
	}
	return part;
}

/*
 * Puts the part that no variable gives, and then those of the covariates. They are revealed
 * together, since one that was held back would count as a gap. False if the logit does not apply.
 */
static bool
reveal_covariates(Explanation *why, const Value *row)
{
	const Model *model = why->scorer->model;
	const Membership *membership = model->membership;
	const Slots *slots;
	double parts = 0;

	if (membership == NULL)
		return false;
	slots = membership->slots;
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		why->revealed[input->var] = row[input->var];
	if (why->scorer->target != model->target ||
		!membership_logs(membership, row, new_array(double, membership->k)))
		return false;
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		parts += covariate_part(why, input, row[input->var]);
	explanation_put(why, NULL, NULL, change_in_odds(why) - parts);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
	{
		const Variable *var = model->schema->vars[input->var];
		Value value = row[input->var];

		if (value_is_known(value, var->kind))
			explanation_put(why, var->name, value_label(var, value),
							covariate_part(why, input, value));
		else if (membership->bases[input->first + input_gap(input)] > 0)
			explanation_put(why, var->name, MISSING_LABEL, covariate_part(why, input, value));
	}
	return true;
}

void
explain_network(Explanation *why, Value *row)
{
	const Scorer *scorer = why->scorer;
	const Schema *schema = scorer->model->schema;
	const int *order = scorer->prepared;
	int n = categorical_target(scorer)->n_states;
	double *logs = new_array(double, n);

	for (int s = 0; s < n; s++)
		logs[s] = infer_with_state(scorer->inference, row, scorer->target, s);
	if (!explanation_rank(why, logs))
		return;
	why->revealed = unknown_row(schema);
	if (!reveal_covariates(why, row))
		explanation_put(why, NULL, NULL, change_in_odds(why));
	for (int i = 0; i < schema->n; i++)
		if (value_is_known(row[order[i]], schema->vars[order[i]]->kind) &&
			!scorer->model->nodes[order[i]]->covariate)
			reveal(why, order[i], row[order[i]]);
}
