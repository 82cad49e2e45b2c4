/*
 * How well parameters fit counts.
 */
#include "model/model.h"

/* The log likelihood of the node's counts. For words it leaves out the multinomial coefficient. */
double
node_log_likelihood(const ModelNode *node)
{
	double sum = 0;

	for (int config = 0; config < node->family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		sum += node->kind->log_likelihood(node, config, node_block(node, config));
		if (node->offsets != NULL)
			sum += node->offsets[config] * family_weight(node->family, config);
	}
	return sum;
}

/* The largest log likelihood that any parameters give these counts. */
double
family_best_fit(Family *family, const Schema *schema, int pooled)
{
	ModelNode node = node_of_family(family);
	double fit;

	node.pooled = pooled;
	node_estimate(&node, schema);
	fit = node_log_likelihood(&node);
	pfree(node.params);
	return fit;
}

/*
 * What one parent tells about the variable, given the other parents, in nats for each row counted:
 * their conditional mutual information.
 */
double
family_information(Family *family, const Schema *schema, int parent, int pooled)
{
	double total = family_total(family);
	int pooled_without = pooled;
	double gain;

	if (total == 0)
		return 0;
	for (int i = Max(family->n_given - pooled, 0); i < family->n_given; i++)
		pooled_without -= family->given[i] == parent;
	gain = family_best_fit(family, schema, pooled) -
		   family_best_fit(family_without(family, schema, parent), schema, pooled_without);
	return fmax(gain / total, 0);
}
