/*
 * The ordinal node: a table whose states on a rating scale follow adjacent-category logits. A state
 * off the scale, such as "Don't know", has a free probability in each configuration.
 *
 * Its parameters are the table's probabilities, so inference cannot tell it from any other table.
 * Its coordinates are the coefficients, then each configuration's log odds of each state off the
 * scale against the whole scale; the rest are unused.
 */
#include "model/nodes/ordinal.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/nodes/table.h"

#define MOST_LOG_ODDS 200

/* A coordinate with less information, in rows, is at the boundary and is taken as known. */
#define LEAST_INFORMATION 1e-4

static bool
is_off_scale(const ModelNode *node, int state)
{
	return isnan(node->ordinal->positions[state]);
}

static int64
point_cells(const ModelNode *node)
{
	return (int64) node->family->n_configs * node->ordinal->n_points;
}

/* The cells of a table that are on the scale, each with "extra" added. */
static double *
on_scale(const ModelNode *node, const double *table, double extra)
{
	const Ordinal *ordinal = node->ordinal;
	double *cells = new_array(double, point_cells(node));
	double *next = cells;

	for (int config = 0; config < node->family->n_configs; config++, table += node_width(node))
		for (int j = 0; j < ordinal->n_points; j++)
			*next++ = table[ordinal->points[j]] + extra;
	return cells;
}

/* Each point's probability, given an answer on the scale. */
static double *
present_shares(const ModelNode *node)
{
	int m = node->ordinal->n_points;
	double *shares = on_scale(node, node->params, 0);

	for (int config = 0; config < node->family->n_configs; config++)
		normalize_sum(shares + (size_t) config * m, m);
	return shares;
}

static double
scale_total(const ModelNode *node, const double *block)
{
	double total = 0;

	for (int j = 0; j < node->ordinal->n_points; j++)
		total += block[node->ordinal->points[j]];
	return total;
}

/* Divides what each block gives to the scale by the shares of the present coefficients. */
static void
divide_scale(ModelNode *node, const double *shares)
{
	Ordinal *ordinal = node->ordinal;

	for (int config = 0; config < node->family->n_configs; config++)
	{
		double *params = node_block(node, config);
		double total = fmin(scale_total(node, params), 1);

		for (int j = 0; j < ordinal->n_points; j++)
			params[ordinal->points[j]] = total * *shares++;
	}
	set_equal(ordinal->table, node->params, node_cells(node));
}

static double
ordinal_n_free(const ModelNode *node)
{
	const Family *family = node->family;
	int m = node->ordinal->n_points;
	double n = m - 1 + (double) family->n_configs * (node_width(node) - m);

	for (int p = 0; p < family->n_given; p++)
		n += family->sizes[p] - 1;
	return n;
}

static void
ordinal_estimate(ModelNode *node, const Schema *schema)
{
	double *counts = on_scale(node, node->family->counts, node->alpha);
	double *shares = new_array(double, point_cells(node));

	table_estimate(node, schema);
	ordinal_fit(node->ordinal, node->family, counts, shares);
	divide_scale(node, shares);
	pfree(counts);
	pfree(shares);
}

/* Tilts the block along the scale. */
static void
ordinal_scatter(const ModelNode *node, double *params, double spread, Random *random)
{
	const Ordinal *ordinal = node->ordinal;
	double tilt = spread * random_normal(random);

	for (int j = 0; j < ordinal->n_points; j++)
		params[ordinal->points[j]] *= exp(tilt * ordinal->scores[j]);
	for (int s = 0; s < node_width(node); s++)
		if (is_off_scale(node, s))
			params[s] *= exp(spread * random_normal(random));
	normalize_sum(params, node_width(node));
}

/* A table that was set from outside, as by option "init", reads as the nearest ordinal one. */
static void
ordinal_to_coordinates(const ModelNode *node, const Schema *schema, double *x)
{
	Ordinal *ordinal = node->ordinal;
	int64 next = ordinal->n_coefficients;
	bool is_known = true;

	for (int64 cell = 0; is_known && cell < node_cells(node); cell++)
		is_known = ordinal->table[cell] == node->params[cell];
	if (!is_known)
	{
		double *table = on_scale(node, node->params, 0);
		double *shares = new_array(double, point_cells(node));

		ordinal_fit(ordinal, node->family, table, shares);
		set_equal(ordinal->table, node->params, node_cells(node));
		pfree(table);
		pfree(shares);
	}
	set_zero(x, node_cells(node));
	set_equal(x, ordinal->coefficients, ordinal->n_coefficients);
	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *params = node_block(node, config);

		for (int s = 0; s < node_width(node); s++)
			if (is_off_scale(node, s))
				x[next++] = fmax(log(params[s]), -MOST_LOG_ODDS) -
							fmax(log(scale_total(node, params)), -MOST_LOG_ODDS);
	}
}

static void
ordinal_from_coordinates(ModelNode *node, const Schema *schema, const double *x)
{
	Ordinal *ordinal = node->ordinal;
	double *shares = new_array(double, point_cells(node));

	set_equal(ordinal->coefficients, x, ordinal->n_coefficients);
	x += ordinal->n_coefficients;
	for (int config = 0; config < node->family->n_configs; config++)
	{
		double *params = node_block(node, config);

		for (int s = 0; s < node_width(node); s++)
			params[s] =
				is_off_scale(node, s) ? bounded_exp(*x++, 0, 1e200) : 1.0 / ordinal->n_points;
		normalize_sum(params, node_width(node));
	}
	ordinal_shares(ordinal, node->family, shares);
	divide_scale(node, shares);
	pfree(shares);
}

static double
smoothed_total(const ModelNode *node, int config)
{
	return family_weight(node->family, config) + node_width(node) * node->alpha;
}

static void
ordinal_gradient(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	double *counts = on_scale(node, node->family->counts, node->alpha);
	double *shares = present_shares(node);

	ordinal_slopes(node->ordinal, node->family, counts, shares, gradient);
	gradient += node->ordinal->n_coefficients;
	for (int config = 0; config < node->family->n_configs; config++)
		for (int s = 0; s < node_width(node); s++)
			if (is_off_scale(node, s))
				*gradient++ = node_state_counts(node, config)[s] + node->alpha -
							  smoothed_total(node, config) * node_block(node, config)[s];
	pfree(counts);
	pfree(shares);
}

/* Of a group that can shift together to no effect, the one that the rows know best is held. */
static void
free_all_but_one(const double *information, int n, bool *is_free)
{
	for (int a = 0; a < n; a++)
		is_free[a] = information[a] >= LEAST_INFORMATION;
	is_free[first_largest(information, n)] = false;
}

static void
ordinal_free_coordinates(const ModelNode *node, bool *is_free)
{
	const Ordinal *ordinal = node->ordinal;
	const Family *family = node->family;
	int64 n = ordinal->n_coefficients;
	double *matrix = new_array(double, n *n);
	double *information = new_array(double, n);

	ordinal_curvature(ordinal, family, on_scale(node, family->counts, node->alpha),
					  present_shares(node), matrix);
	for (int64 a = 0; a < n; a++)
		information[a] = matrix[a * n + a];
	pfree(matrix);
	free_all_but_one(information, ordinal->n_points, is_free);
	for (int p = 0; p < family->n_given; p++)
		if (ordinal->first_slopes[p] >= 0)
			free_all_but_one(information + ordinal->first_slopes[p], family->sizes[p],
							 is_free + ordinal->first_slopes[p]);
	for (int config = 0; config < family->n_configs; config++)
	{
		const double *params = node_block(node, config);
		double total = smoothed_total(node, config);

		/* If nobody answers on the scale, the likeliest state takes its place as the reference. */
		int held = total * scale_total(node, params) < LEAST_INFORMATION
					   ? first_largest(params, node_width(node))
					   : -1;

		for (int s = 0; s < node_width(node); s++)
			if (is_off_scale(node, s))
				is_free[n++] = s != held && total * params[s] >= LEAST_INFORMATION;
	}
}

const NodeKind ordinal_node = {
	.column = VAR_CATEGORICAL,
	.factor = FACTOR_TABLE,
	.has_probabilities = true,
	.sums_to_one = true,
	.width = table_width,
	.n_free = ordinal_n_free,
	.check = table_check,
	.observe = node_count_row,
	.estimate = ordinal_estimate,
	.log_likelihood = table_log_likelihood,
	.log_prior = table_log_prior,
	.scatter = ordinal_scatter,
	.prepare = table_prepare,
	.log_density = table_log_density,
	.draw = table_draw,
	.log_odds_terms = table_log_odds_terms,
	.to_coordinates = ordinal_to_coordinates,
	.from_coordinates = ordinal_from_coordinates,
	.gradient = ordinal_gradient,
	.free_coordinates = ordinal_free_coordinates,
};

static void
set_scores(Ordinal *ordinal, int n_parents)
{
	int m = ordinal->n_points;
	double low = INFINITY;
	double high = -INFINITY;

	for (int j = 0; j < m; j++)
	{
		low = fmin(low, ordinal->positions[ordinal->points[j]]);
		high = fmax(high, ordinal->positions[ordinal->points[j]]);
	}
	Assert(low < high);
	ordinal->scores = new_array(double, (int64) Max(n_parents, 1) * m);
	for (int i = 0; i < Max(n_parents, 1) * m; i++)
		ordinal->scores[i] =
			2 * (ordinal->positions[ordinal->points[i % m]] - low) / (high - low) - 1;
}

void
node_make_ordinal(ModelNode *node, const double *positions)
{
	const Family *family = node->family;
	Ordinal *ordinal = new_object(Ordinal);

	ordinal->positions = positions;
	ordinal->points = new_array(int, node_width(node));
	for (int s = 0; s < node_width(node); s++)
		if (!isnan(positions[s]))
			ordinal->points[ordinal->n_points++] = s;
	Assert(ordinal->n_points >= FEWEST_SCALE_POINTS && ordinal->n_points <= MOST_SCALE_POINTS);
	set_scores(ordinal, family->n_given);
	ordinal->n_coefficients = ordinal->n_points;
	ordinal->first_slopes = new_array(int, family->n_given);
	for (int p = 0; p < family->n_given; p++)
	{
		ordinal->first_slopes[p] = family->sizes[p] > 1 ? ordinal->n_coefficients : -1;
		ordinal->n_coefficients += family->sizes[p] > 1 ? family->sizes[p] : 0;
	}
	memory_require(pow(ordinal->n_coefficients, 2) * sizeof(double), "an ordinal item",
				   "use fewer classes");
	ordinal->coefficients = new_array(double, ordinal->n_coefficients);
	ordinal->table = new_array(double, node_cells(node));
	node->kind = &ordinal_node;
	node->ordinal = ordinal;
}

bool
nodes_share_scale(const ModelNode *a, const ModelNode *b)
{
	for (int s = 0; a->ordinal != NULL && s < node_width(a); s++)
		if (is_off_scale(a, s) ? !is_off_scale(b, s)
							   : a->ordinal->positions[s] != b->ordinal->positions[s])
			return false;
	return true;
}

void
ordinal_forget(const ModelNode *node)
{
	set_zero(node->ordinal->coefficients, node->ordinal->n_coefficients);
	set_zero(node->ordinal->table, node_cells(node));
}
