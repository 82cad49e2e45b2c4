/*
 * The source of a crosstab for latent classes, which are its columns. No row's class is known, so
 * each cell is a function of the fitted estimates, and its variance follows from theirs.
 */
#include "assess/crosstab/crosstab.h"

#include "base/culprits.h"
#include "math/moments.h"
#include "model/nodes/estimates.h"
#include "model/nodes/interval.h"
#include "model/stored/stored.h"

static const ModelNode *
node_of(const Crosstab *table)
{
	return table->model->nodes[table->family->var];
}

/* A share is that of the expected counts, without smoothing, unless its table is ordinal, given or
 * tied. */
static double
class_estimate(const Crosstab *table, int row, int class)
{
	const ModelNode *node = node_of(table);
	const CrosstabRow *own = &table->rows[row];
	double trials = family_weight(table->family, class);
	bool counted = trials > 0 && node->ordinal == NULL && !node->fixed && node->tied_to < 0 &&
				   node->n_tied == 0;
	double share = 0;

	if (!node->kind->has_probabilities)
		return class_mean(table->model, table->family->var, class);
	for (int i = 0; i < own->n_states; i++)
		share += counted ? node_state_counts(node, class)[own->states[i]] / trials
						 : node_block(node, class)[own->states[i]];
	return fmin(share, 1);
}

/* The covariance of one class's cell with one of the node's estimates, or with a class's share. */
static double
covariance_with(const Crosstab *table, int row, int class, int64 estimate)
{
	const ModelNode *node = node_of(table);
	const CrosstabRow *own = &table->rows[row];
	double sum = 0;

	if (!node->kind->has_probabilities)
		return estimate_covariance(node, class, estimate);
	for (int i = 0; i < own->n_states; i++)
		sum +=
			estimate_covariance(node, (int64) class * node_width(node) + own->states[i], estimate);
	return sum;
}

static double
cell_covariance(const Crosstab *table, int row, int a, int b)
{
	const ModelNode *node = node_of(table);
	const CrosstabRow *own = &table->rows[row];
	double sum = 0;

	CHECK_FOR_INTERRUPTS();
	if (!node->kind->has_probabilities)
		return covariance_with(table, row, a, b);
	for (int i = 0; i < own->n_states; i++)
		sum += covariance_with(table, row, a, (int64) b * node_width(node) + own->states[i]);
	return sum;
}

static double *
row_covariance(const Crosstab *table, int row)
{
	int k = table->n_columns;
	double *covariance = new_array(double, (int64) k *k);

	for (int a = 0; a < k; a++)
		for (int b = 0; b < k; b++)
			covariance[a * k + b] = cell_covariance(table, row, a, b);
	return covariance;
}

/* The absence of an item moves against its presence. */
static double *
joint_covariance(const Crosstab *table, int item)
{
	const ModelNode *node = node_of(table);
	int outcomes = crosstab_outcomes(table, item);
	size_t n = (size_t) outcomes * table->n_columns;
	double *covariance = new_array(double, n *n);
	double *scales = new_array(double, n);
	int64 *places = new_array(int64, n);

	for (int a = 0; a < (int) n; a++)
	{
		places[a] = (int64) (a / outcomes) * node_width(node) + (item < 0 ? a % outcomes : item);
		scales[a] = (item >= 0 && a % outcomes == 1 ? -1 : 1) *
					table->columns[a / outcomes].weight / table->columns[table->n_columns].weight;
	}
	for (size_t a = 0; a < n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		for (size_t b = 0; b < n; b++)
			covariance[a * n + b] =
				scales[a] * scales[b] * estimate_covariance(node, places[a], places[b]);
	}
	return covariance;
}

/* The variance of a number among the rows of a class, or of the total. */
static double
column_spread(const Crosstab *table, int column)
{
	const Family *family = table->family;
	double *moments = new_array(double, family->width);

	for (int c = 0; c < family->n_configs; c++)
		if (c == column || column == table->n_columns)
			family_merge_block(family, moments, family_block(family, c), 1);
	return moments[moments_product(family->dimension, 0, 0)] / moments[0];
}

/*
 * A corrected share is noisy even near 0 or 1, where its variance would suggest almost no rows. So
 * its base is found as if it lay two standard errors inside.
 */
static double
effective_base(const Crosstab *table, int column, double share, double variance)
{
	double weight = table->columns[column].weight;
	double size = share_effective_size(table->model, share, variance, weight);
	double inside = fmin(2 * sqrt(variance), 0.5);

	if (!crosstab_is_corrected(table, column) || !(fmin(share, 1 - share) < inside))
		return size;
	return fmin(inside * (1 - inside) / variance, fmax(size, weight));
}

static void
set_cell(Crosstab *table, int row, int column, double estimate, double variance)
{
	const CrosstabColumn *own = &table->columns[column];
	CrosstabCell cell = {estimate, {NAN, errors_freedom(table->model)}, NAN};

	if (isfinite(variance))
		cell.precision.variance = fmax(variance, 0);
	if (!kind_is_number(table->var->kind))
		cell.effective_base = effective_base(table, column, estimate, cell.precision.variance);
	else if (cell.precision.variance > 0 && own->base > 1)
	{
		cell.precision.freedom = fmin(cell.precision.freedom, own->base - 1);
		cell.effective_base = column_spread(table, column) / cell.precision.variance;
	}
	else
		cell.precision.variance = NAN;
	if (own->weight > 0)
		*crosstab_cell(table, row, column) = cell;
}

/*
 * The total mixes the classes by their shares, so it stands for the rows that did not answer too.
 * The shares sum to 1, so only the cells' distances from the total carry their error.
 */
static void
set_total(Crosstab *table, int row, bool known)
{
	const ModelNode *node = node_of(table);
	const double *shares = table->model->nodes[table->model->target]->params;
	int k = table->n_columns;
	double *cells = new_array(double, k);
	double variance = known ? 0 : NAN;
	double total = 0;

	for (int c = 0; c < k; c++)
		total += shares[c] * (cells[c] = class_estimate(table, row, c));
	for (int a = 0; known && a < k; a++)
		for (int b = 0; b < k; b++)
			variance +=
				shares[a] * shares[b] * cell_covariance(table, row, a, b) +
				2 * shares[a] * (cells[b] - total) *
					covariance_with(table, row, a, node_estimates(node) + b) +
				(cells[a] - total) * (cells[b] - total) *
					estimate_covariance(node, node_estimates(node) + a, node_estimates(node) + b);
	set_cell(table, row, k, node->kind->has_probabilities ? fmin(total, 1) : total, variance);
	pfree(cells);
}

/* The total of a profile needs no correction, so it is that of the rows that answered. */
static void
set_observed_total(Crosstab *table, int row)
{
	const ModelNode *node = node_of(table);
	const CrosstabRow *own = &table->rows[row];
	const double *totals =
		meta_numbers(node->meta, "totals", block_estimates(node), table->var->name);
	const int *places = own->n_states > 0 ? own->states : &(int){0};
	int64 first = node_estimates(node);
	double variance = 0;
	double total = 0;

	if (totals == NULL)
		bad_value("\"%s\" lacks its totals", table->var->name);
	for (int a = 0; a < Max(own->n_states, 1); a++)
	{
		total += totals[places[a]];
		for (int b = 0; b < Max(own->n_states, 1); b++)
			variance += estimate_covariance(node, first + places[a], first + places[b]);
	}
	table->columns[table->n_columns].base =
		meta_number(node->meta, "answered", 0, 1e80, 0, table->var->name);
	set_cell(table, row, table->n_columns, own->n_states > 0 ? fmin(fmax(total, 0), 1) : total,
			 variance);
}

static bool
has_covariances(const Model *model, const ModelNode *node)
{
	const ModelNode *classes = model->nodes[model->target];

	if (!classes->fixed && isnan(estimate_variance(classes, 0)))
		return false;
	for (int64 e = 0; e < node_estimates(node); e++)
		if (isnan(estimate_covariance(node, e, node_estimates(node))))
			return false;
	return true;
}

void
crosstab_latent(Crosstab *table)
{
	const Family *family = table->family;
	bool has_base = table->model->totals.weighting == WEIGHTING_SAMPLING && family->base != NULL;
	bool known = has_covariances(table->model, node_of(table));
	int k = table->n_columns;

	table->row_covariance = row_covariance;
	table->joint_covariance = joint_covariance;
	for (int c = 0; c < family->n_configs; c++)
	{
		CrosstabColumn own = {family_weight(family, c),
							  has_base ? family->base[c] : family_weight(family, c)};

		table->columns[k].weight += own.weight;
		table->columns[k].base += own.base;
		table->columns[c] = own;
	}
	for (int row = 0; row < table->n_rows; row++)
	{
		for (int c = 0; c < family->n_configs; c++)
			set_cell(table, row, c, class_estimate(table, row, c),
					 known ? cell_covariance(table, row, c, c) : NAN);
		if (k > 0 && table->model->kind == &profile_kind)
			set_observed_total(table, row);
		else if (k > 0)
			set_total(table, row, known);
	}
}

void
crosstab_check_latent(const Model *model)
{
	Culprits large = {0};

	if (json_get(model->meta, "intervals") == NULL)
		unsupported(errmsg("bayes.crosstab needs sampling errors, which this model lacks"),
					errhint("Learn it again with this version of bayes.latent_class."));
	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		const Variable *var = node_variable(model, node);

		if (!is_class_or_item(model, node) && !node->covariate)
			unsupported(errmsg("\"%s\" does not depend on the class alone", var->name),
						errhint("Use bayes.tables for this model."));
		if (var->kind != VAR_WORDS && json_get(node->meta, "variances") != NULL &&
			!keeps_covariances(model, node))
			culprits_add(&large, var->name);
	}
	notice_missing_errors(model);
	if (large.n > 0)
		ereport(NOTICE, errmsg("the crosstab has no standard errors for %s", culprits_text(&large)),
				errhint("Join rare states, or take the intervals from bayes.tables."));
}
