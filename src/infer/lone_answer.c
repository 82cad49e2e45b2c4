/*
 * In a TAN, the path up from a number reaches the tables at one categorical variable, its anchor.
 * The tables above bear on the number only through the anchor's distribution in each class. That is
 * found once, and then stands in for them: the anchor is cut from its parents, and takes its
 * distribution as soft evidence.
 */
#include "infer/lone_answer.h"

#include "math/special.h"

#define NO_ANCHOR (-1)

struct Lone
{
	Inference *inference;
	int target;
	int var;
	int n_classes;
	Value *row;

	/* For each class. Without anchors the whole model is asked. */
	int *anchors;
	double **shares; /* of the anchor's states; NULL if the class is impossible */
	double *posterior;

	/* For each variable, as a question has them. */
	bool *forced;
	double **soft;
};

/* The only parent besides the target; or the target if there is none, or NO_ANCHOR if several. */
static int
other_parent(const Family *family, int target)
{
	int found = target;

	for (int p = 0; p < family->n_parents; p++)
		if (family->parents[p] != target)
			found = found == target ? family->parents[p] : NO_ANCHOR;
	return found;
}

/* NO_ANCHOR too if no table lies above the anchor, since there is then nothing to save. */
static int
find_anchor(ModelNode *const *nodes, int target, int var)
{
	while (var != NO_ANCHOR && nodes[var]->family->kind != VAR_CATEGORICAL)
		var = other_parent(nodes[var]->family, target);
	return var != NO_ANCHOR && other_parent(nodes[var]->family, target) != target ? var : NO_ANCHOR;
}

/* NULL unless the target has no parents, and there is an anchor in every class. */
static int *
find_anchors(const Model *model, int target, int var)
{
	int n_classes = model->schema->vars[target]->n_states;
	bool per_class = model_parts(model) > 1;
	int *anchors;

	if (model->kind->undirected || model->nodes[target]->family->n_parents > 0 ||
		(per_class && target != model->target))
		return NULL;
	anchors = new_array(int, n_classes);
	for (int c = 0; c < n_classes; c++)
	{
		anchors[c] =
			c == 0 || per_class ? find_anchor(model_part(model, c), target, var) : anchors[0];
		if (anchors[c] == NO_ANCHOR)
			return NULL;
	}
	return anchors;
}

Lone *
lone_create(Inference *inference, int target, int var)
{
	const Schema *schema = inference->model->schema;
	Lone *lone = new_object(Lone);

	*lone = (Lone){inference,
				   target,
				   var,
				   schema->vars[target]->n_states,
				   unknown_row(schema),
				   find_anchors(inference->model, target, var)};
	if (lone->anchors == NULL)
		return lone;
	lone->shares = new_array(double *, lone->n_classes);
	lone->posterior = new_array(double, lone->n_classes);
	lone->forced = new_array(bool, schema->n);
	lone->soft = new_array(double *, schema->n);
	for (int c = 0; c < lone->n_classes; c++)
	{
		const double *shares;

		CHECK_FOR_INTERRUPTS();
		lone->row[target].code = c;
		if ((shares = infer_variable(inference, lone->row, lone->anchors[c])) != NULL)
			lone->shares[c] = copy_array(double, shares, schema->vars[lone->anchors[c]]->n_states);
	}
	return lone;
}

static double
log_joint(Lone *lone, int class)
{
	int anchor = lone->anchors[class];
	double log_probability;

	CHECK_FOR_INTERRUPTS();
	if (lone->shares[class] == NULL)
		return -INFINITY;
	lone->row[lone->target].code = class;
	lone->forced[anchor] = true;
	lone->soft[anchor] = lone->shares[class];
	log_probability = infer(
		lone->inference, &(Question){.row = lone->row, .soft = lone->soft, .forced = lone->forced});
	lone->forced[anchor] = false;
	lone->soft[anchor] = NULL;
	return log_probability;
}

const double *
lone_posterior(Lone *lone, Value answer)
{
	lone->row[lone->var] = answer;
	if (lone->anchors == NULL)
		return infer_variable(lone->inference, lone->row, lone->target);
	for (int c = 0; c < lone->n_classes; c++)
		lone->posterior[c] = log_joint(lone, c);
	return normalize_logs(lone->posterior, lone->n_classes) > -INFINITY ? lone->posterior : NULL;
}
