/*
 * The scale of an ordinal node, in its meta: each state's position, or null if it is off the scale.
 */
#include "model/stored/stored.h"

#include "math/special.h"
#include "model/nodes/ordinal.h"

#define MOST_POSITION 1e6

int
scale_store(Json *meta, const ModelNode *node)
{
	if (node->ordinal == NULL)
		return 1;
	json_set(meta, "scale", json_numbers(node->ordinal->positions, node_width(node)));
	return FORMAT_WITH_SCALES;
}

void
scale_load(ModelNode *node, const StoredNode *stored)
{
	const Json *scale = meta_field(stored->meta, "scale", JSON_ARRAY, stored->name);
	double low = INFINITY;
	double high = -INFINITY;
	double *positions;
	int n_points = 0;

	if (scale == NULL)
		return;
	if (node->kind != &table_node || node->zeros != NULL || scale->n != node_width(node))
		bad_value("the scale of \"%s\" does not match its table", stored->name);
	positions = new_array(double, scale->n);
	for (int s = 0; s < scale->n; s++)
	{
		const Json *item = scale->items[s];

		positions[s] = item->kind == JSON_NUMBER ? item->number : NAN;
		if (item->kind == JSON_NULL)
			continue;
		if (!is_within(positions[s], 0, MOST_POSITION))
			bad_value("the scale of \"%s\" has a position that is not a number from 0 to %.0f",
					  stored->name, MOST_POSITION);
		low = fmin(low, positions[s]);
		high = fmax(high, positions[s]);
		n_points++;
	}
	if (n_points < FEWEST_SCALE_POINTS || n_points > MOST_SCALE_POINTS || low == high)
		bad_value("the scale of \"%s\" must have from %d to %d points, not all in one place",
				  stored->name, FEWEST_SCALE_POINTS, MOST_SCALE_POINTS);
	node_make_ordinal(node, positions);
}
