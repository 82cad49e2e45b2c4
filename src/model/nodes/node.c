/*
 * The list of the kinds of node, and what is done alike for all of them.
 *
 * To add a kind, fill a NodeKind in a new file, of which beta.c is the smallest example. Declare it
 * in node.h and list it here. With FACTOR_LIKELIHOOD the engine needs only log_density, and the E
 * step passes each row and its posterior weight to observe. Only tables and Gaussians take the fast
 * paths.
 *
 * Three limits lie outside that file. A stored node names only its column's type, so a second kind
 * for one type must be recorded in its meta, as scale_stored.c does. family_shape allows numeric
 * parents only for a Gaussian. And terms.c takes every categorical variable's node to be a table.
 */
#include "model/nodes/node.h"

#include "math/special.h"

/* A column gets the first kind that describes its type. */
static const NodeKind *const node_kinds[] = {&table_node, &gaussian_node, &beta_node, &words_node,
											 &set_node};

static const NodeKind *
default_kind(VarKind column)
{
	/* A whole sequence has a node only to carry its counts, which are laid out as a bag's. */
	if (kind_has_steps(column))
		return &words_node;
	for (size_t i = 0; i < lengthof(node_kinds); i++)
		if (node_kinds[i]->column == column)
			return node_kinds[i];
	elog(ERROR, "no kind of node describes a column of type %s", kind_names[column]);
}

/* It has no parameters yet. The variable must already have all its states. */
ModelNode
node_of_family(Family *family)
{
	const NodeKind *kind = default_kind(family->kind);

	return (ModelNode){
		.kind = kind, .family = family, .width = kind->width(family), .when = -1, .tied_to = -1};
}

/* The "observe" of every kind whose sufficient statistics are its family's counts. */
void
node_count_row(ModelNode *node, int config, const Value *row, double weight)
{
	family_count_row(node->family, config, row, weight);
}

/* The counting learners do this once, and EM at every M step. */
void
node_estimate(ModelNode *node, const Schema *schema)
{
	Assert(node->width == node->kind->width(node->family));
	if (node->params == NULL)
		node->params = new_array(double, node_cells(node));
	node->kind->estimate(node, schema);
}

/* Moves every parameter at random; "spread" is a standard deviation, on a scale of the kind's. */
void
node_scatter(ModelNode *node, double spread, Random *random)
{
	for (int config = 0; config < node->family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		node->kind->scatter(node, node_block(node, config), spread, random);
	}
}

/* Empties the cells that are held at zero. The other cells of each block divide what those had. */
void
node_restore_zeros(ModelNode *node)
{
	for (int config = 0; node->zeros != NULL && config < node->family->n_configs; config++)
	{
		double *params = node_block(node, config);
		double rest = 0;

		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < node_width(node); s++)
			rest += node_holds_zero(node, config, s) ? 0 : params[s];
		for (int s = 0; s < node_width(node); s++)
			params[s] = node_holds_zero(node, config, s) ? 0 : rest > 0 ? params[s] : 1;
		normalize_sum(params, node_width(node));
	}
}

void
density_init(Density *density, const ModelNode *node)
{
	if (node->density != NULL)
	{
		*density = *node->density;
		return;
	}
	*density = (Density){node};
	density_refresh(density);
}

void
density_refresh(Density *density)
{
	density->node->kind->prepare(density);
}
