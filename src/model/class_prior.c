/*
 * Replacing the shares of the classes. Each class's inputs are taken to be distributed as in
 * training (Saerens, Latinne and Decaestecker 2002).
 */
#include "model/class_prior.h"

#include "math/special.h"

/* These keep every ratio of two shares far from underflow. */
#define LEAST_SHARE 1e-15
#define MOST_SHARE 1e15

const OptionSpec class_prior_option[] = {
	{"class_prior", OPTION_OBJECT, "{\"yes\": 0.1, \"no\": 0.9}"}, {NULL}};

/* The shares, which sum to one. "absent" receives a name that is no class, if there is one. */
static double *
read_shares(const Variable *target, const Json *prior, const double *weights, const char **absent)
{
	double *shares = new_array(double, target->n_states);

	for (int i = 0; i < prior->n; i++)
	{
		int class = variable_find(target, span_of(prior->keys[i]));

		CHECK_FOR_INTERRUPTS();
		if (prior->items[i]->kind != JSON_NUMBER ||
			!is_within(prior->items[i]->number, LEAST_SHARE, MOST_SHARE))
			bad_argument(
				errmsg("option \"class_prior\" must give \"%s\" a number from 1e-15 to 1e15",
					   clipped(prior->keys[i])),
				errhint("To rule a class out, list the others in the evidence."));
		if (class >= 0 && shares[class] > 0)
			bad_argument(errmsg("option \"class_prior\" names the class \"%s\" twice",
								clipped(target->states[class])),
						 errhint("Give each class one share."));
		if (class >= 0 && weights[class] > 0)
			shares[class] = prior->items[i]->number;
		else
			*absent = prior->keys[i];
	}
	for (int class = 0; class < target->n_states; class ++)
		if (weights[class] > 0 && shares[class] == 0)
			bad_argument(
				errmsg("option \"class_prior\" gives no share to the class \"%s\" of \"%s\"",
					   clipped(target->states[class]), target->name),
				errhint("Give a share to every class that the rows have."));
	normalize_sum(shares, target->n_states);
	return shares;
}

/* A class without rows is no error, since a part that will be merged may well lack one. */
void
model_set_class_prior(Model *model, const Json *options, Notices *notices)
{
	const Json *prior = json_get(options, "class_prior");
	const char *absent = NULL;
	const Variable *target;
	const double *shares;
	ModelNode *node;
	double before;

	if (prior == NULL)
		return;
	if (model->target < 0)
		bad_argument(errmsg("option \"class_prior\" needs a target"),
					 errhint("Count the pairs with option \"target\"."));
	target = require_categorical(model, model->target);
	node = model->nodes[model->target];
	shares = read_shares(target, prior, node->family->counts, &absent);
	if (absent != NULL && (notices == NULL || notice_is_new(notices, "class_prior", absent)))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("option \"class_prior\" names \"%s\", which no row has as its \"%s\"",
					   clipped(absent), target->name),
				errdetail("The other classes divide its share."));
	json_set(model->meta, "class_prior", json_copy(prior));
	if (model->kind->conditional)
		return;
	before = node_log_likelihood(node);
	memcpy(node->params, shares, target->n_states * sizeof(double));
	node->fixed = true;
	json_set(model->meta, "log_likelihood",
			 json_number(option_number(model->meta, "log_likelihood", 0) - before +
						 node_log_likelihood(node)));
}

double *
class_prior_shifts(const Model *model, const double *weights)
{
	const Variable *target = model->schema->vars[model->target];
	const Json *prior = json_get(model->meta, "class_prior");
	double total = sum_of(weights, target->n_states);
	const char *absent;
	double *shifts;

	if (prior == NULL)
		return NULL;
	if (prior->kind != JSON_OBJECT)
		bad_value("its \"class_prior\" is not an object");
	shifts = read_shares(target, prior, weights, &absent);
	for (int class = 0; class < target->n_states; class ++)
		if (weights[class] > 0)
			shifts[class] = log(shifts[class] / fmax(weights[class] / total, 1e-100));
	return shifts;
}
