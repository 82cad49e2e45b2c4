/*
 * Laying out, evaluating and storing the logit of class membership.
 */
#include "model/logit/membership.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/kinds/regression.h"
#include "model/stored/stored.h"

#define PARAMETERS "membership"
#define COVARIANCE "membership_covariance"
#define BASES "membership_bases"

Slots *
membership_slots(const Model *model)
{
	Slots *slots = slots_create(model->schema, model->target);

	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];
		Input *input = &slots->inputs[slots->n_inputs];

		if (!model->nodes[v]->covariate)
			continue;
		slots_add(slots, model->schema, v, var->kind == VAR_GAUSSIAN ? INPUT_LINE : INPUT_STATES,
				  NULL, 0);
		if (input->kind != INPUT_LINE)
			continue;
		input->centre = var->margin[1];
		input->scale = sqrt(variance_or_one(var));
	}
	return slots;
}

static void
add_columns(Membership *membership, const Input *input, const Variable *var)
{
	const double *bases = membership->bases + input->first;
	double *shares = membership->shares + input->first;
	int reference = input->kind == INPUT_STATES ? first_largest(bases, var->n_states) : -1;

	for (int place = 0; place < input->size; place++)
		membership->columns[input->first + place] =
			bases[place] > 0 && place != reference ? membership->n_columns++ : -1;
	for (int s = 0; s < var->n_states; s++)
		shares[s] = bases[s] > 0 ? var->margin[s] : 0;
	if (sum_of(shares, var->n_states) > 0)
		normalize_sum(shares, var->n_states);
}

static void
require_room(const Model *model, const Membership *membership)
{
	const Slots *slots = membership->slots;
	const Input *widest = slots->inputs;
	double size = (double) membership->n_columns * Max(membership->k - 1, 1);

	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		widest = input->size > widest->size ? input : widest;
	if (size > MAX_MEMBERSHIP_PARAMETERS)
		too_large(errmsg("the covariates would have %.0f coefficients, but at most %d are allowed",
						 size, MAX_MEMBERSHIP_PARAMETERS),
				  errdetail("There is one for each state and class, and \"%s\" has the most.",
							model->schema->vars[widest->var]->name),
				  errhint("List a measurement in option \"continuous\", or use fewer covariates."));
}

Membership *
membership_create(const Model *model, const Slots *slots, double *bases)
{
	Membership *membership = new_object(Membership);

	*membership = (Membership){slots, slots->n_classes, .n_columns = 1, .bases = bases};
	membership->columns = new_array(int, slots->n);
	membership->shares = new_array(double, slots->n);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		add_columns(membership, input, model->schema->vars[input->var]);
	require_room(model, membership);
	membership->size = membership->n_columns * (membership->k - 1);
	membership->parameters = new_array(double, membership->size);
	membership->effects = new_array(double, (int64) slots->n * membership->k);
	return membership;
}

void
membership_refresh(Membership *membership)
{
	const Slots *slots = membership->slots;
	int64 k = membership->k;
	double *effects = membership->effects;

	set_zero(effects, slots->n * k);
	for (int slot = 0; slot < slots->n; slot++)
		if (membership->columns[slot] >= 0)
			set_equal(effects + slot * k + 1,
					  membership->parameters + membership->columns[slot] * (k - 1), k - 1);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		for (int slot = input->first; slot < input->first + input->size; slot++)
			for (int other = input->first;
				 membership->bases[slot] == 0 && other < input->first + input->size; other++)
				if (membership->shares[other] > 0)
					add_scaled(effects + slot * k, effects + other * k, membership->shares[other],
							   k);
}

bool
membership_logs(const Membership *membership, const Value *row, double *logs)
{
	const Slots *slots = membership->slots;
	int k = membership->k;
	bool applies = membership->being_fitted;
	double largest;
	double total = 0;

	set_equal(logs, membership->effects, k);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
	{
		int place = input_place(input, row[input->var]);

		applies |= place != input_gap(input);
		add_scaled(logs, membership->effects + (size_t) (input->first + place) * k,
				   input_multiplier(input, row[input->var]), k);
	}
	largest = largest_of(logs, k);
	for (int c = 0; c < k; c++)
		total += exp(logs[c] -= largest);
	total = log(total);
	for (int c = 0; c < k; c++)
		logs[c] -= total;
	return applies;
}

void
membership_centred(const Membership *membership, const Input *input, int place, double *weights)
{
	set_zero(weights, membership->n_columns);
	for (int slot = input->first; slot < input->first + input->size; slot++)
		if (membership->columns[slot] >= 0)
			weights[membership->columns[slot]] =
				(slot == input->first + place) - membership->shares[slot];
}

void
membership_store(Model *model)
{
	const Membership *membership = model->membership;

	model_add_array(model, PARAMETERS, membership->parameters, membership->size);
	model_add_array(model, BASES, membership->bases, membership->slots->n);
	if (membership->covariance != NULL)
		model_add_array(model, COVARIANCE, membership->covariance,
						(int64) membership->size * membership->size);
}

static void
check_nodes(const Model *model)
{
	const ModelNode *class = model->target >= 0 ? model->nodes[model->target] : NULL;

	if (model->kind != &latent_class_kind || class == NULL || class->covariate ||
		class->kind != &table_node || class->family->n_parents > 0 ||
		model->n_nodes != model->schema->n || model_parts(model) > 1)
		bad_value("it has covariates, but no latent class for them to predict");
	for (int c = 0; c < node_width(class); c++)
		if (class->params[c] <= 0)
			bad_value("it has covariates, and a class with no share");
	for (int v = 0; v < model->n_nodes; v++)
	{
		const Family *family = model->nodes[v]->family;
		const Variable *var = model->schema->vars[v];

		if (model->nodes[v]->covariate &&
			((var->kind != VAR_CATEGORICAL && var->kind != VAR_GAUSSIAN) || var->margin == NULL ||
			 variable_is_empty(var) || family->n_parents > 0))
			bad_value("\"%s\" cannot be a covariate", var->name);
		for (int p = 0; p < family->n_parents; p++)
			if (model->nodes[family->parents[p]]->covariate)
				bad_value("\"%s\" has a covariate as its parent", var->name);
	}
}

void
membership_load(Model *model)
{
	bool any = false;
	const Slots *slots;
	Membership *membership;
	int64 size;

	for (int i = 0; i < model->n_nodes; i++)
		any |= model->nodes[i]->covariate;
	if (!any)
		return;
	check_nodes(model);
	slots = membership_slots(model);
	membership =
		membership_create(model, slots, model_array(model, BASES, slots->n, 0, 1e80).items);
	size = membership->size;
	if (size > 0)
		membership->parameters = model_array(model, PARAMETERS, size, -1e15, 1e15).items;
	if (size > 0 && model_find_array(model, COVARIANCE) != NULL)
		membership->covariance = model_array(model, COVARIANCE, size * size, -1e200, 1e200).items;
	membership_refresh(membership);
	model->membership = membership;
}

void
refuse_covariates(const Model *model, const char *what)
{
	if (model->membership != NULL)
		unsupported(errmsg("%s does not apply to latent classes with covariates", what),
					errhint("Learn the model without option \"covariates\"."));
}
