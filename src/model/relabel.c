/*
 * Renumbering the states of a hidden variable, whose order a fit leaves to chance.
 */
#include "model/model.h"

/* "places" gives the new position of each block of "width" numbers. */
static void
move_blocks(double *values, const int *places, int n, int width)
{
	double *old = copy_array(double, values, (int64) n *width);

	for (int i = 0; values != NULL && i < n; i++)
		memcpy(values + (size_t) places[i] * width, old + (size_t) i * width,
			   width * sizeof(double));
	memory_free(old);
}

/* State s becomes state places[s], in the variable's own table and in its children's. */
void
model_move_states(Model *model, int var, const int *places)
{
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];
		Family *family = node->family;
		int *configs = new_array(int, family->n_configs);

		for (int config = 0; config < family->n_configs; config++)
		{
			int states[MAX_PARENTS];

			CHECK_FOR_INTERRUPTS();
			family_states(family, config, states);
			for (int p = 0; p < family->n_given; p++)
				configs[config] = configs[config] * family->sizes[p] +
								  (family->given[p] == var ? places[states[p]] : states[p]);
			if (family->var != var)
				continue;
			move_blocks(node_block(node, config), places, family->width, 1);
			if (family->counts != NULL)
				move_blocks(family_block(family, config), places, family->width, 1);
		}
		move_blocks(node->params, configs, family->n_configs, node_width(node));
		move_blocks(family->counts, configs, family->n_configs, family->width);
		move_blocks(family->base, configs, family->n_configs, 1);
		pfree(configs);
	}
}

/* The places that put the largest of n sizes first. */
int *
places_by_size(const double *sizes, int n)
{
	int *places = new_array(int, n);

	/* Single precision keeps rounding from ordering two classes of one size. */
	for (int a = 0; a < n; a++)
		for (int b = 0; b < n; b++)
			places[a] += (float) sizes[b] > (float) sizes[a] ||
						 ((float) sizes[b] == (float) sizes[a] && b < a);
	return places;
}
