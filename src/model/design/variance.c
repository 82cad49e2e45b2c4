/*
 * Within a stratum, the totals of its clusters vary about their mean. Without clusters each row is
 * its own, and the layers of squared weights give the sum of the rows' squared totals.
 */
#include "model/design/variance.h"

#include "math/moments.h"
#include "math/special.h"
#include "math/vector.h"

struct DesignSums
{
	const Design *design;
	int n;
	double *totals;	 /* for each layer; unused in those of squared weights */
	double *squares; /* the lower triangle of those layers, each times its stratum's factor */
};

static void
refuse_stratum(const Design *design, int stratum)
{
	const char *name = design->stratum_names.words[stratum];
	const char *unit = design->kind == DESIGN_CLUSTERS ? "cluster" : "row";

	bad_data(
		*name != '\0' ? errmsg("stratum \"%s\" has only one %s, so it has no sampling variance",
							   clipped(name), unit)
					  : errmsg("the sample has only one %s, so it has no sampling variance", unit),
		errhint(
			"If WHERE left out the others, pass every row and use option \"subgroup\". Otherwise "
			"join it to a similar stratum, or learn with \"single_cluster\": \"centre\"."));
}

/* The share of a stratum's population that was not sampled. */
static double
unsampled_share(const Design *design, int index)
{
	const Stratum *stratum = &design->strata[index];
	const char *name = design->stratum_names.words[index];

	if (stratum->fpc <= 1)
		return 1 - stratum->fpc;
	if (stratum->fpc < stratum->size * (1 - 1e-9))
		bad_data(
			errmsg("option \"fpc\" gives a population of %s for a sample of %s%s",
				   number_text(stratum->fpc), number_text(stratum->size),
				   *name != '\0' ? psprintf(" in stratum \"%s\"", clipped(name)) : ""),
			errhint(
				"Give the population's size, in clusters if there are any, or the fraction sampled."));
	return fmax(1 - stratum->size / stratum->fpc, 0);
}

/* What a stratum's sum of squares is multiplied by. One that was taken whole has no variance. */
static double
stratum_factor(const Design *design, int index)
{
	double size = design->strata[index].size;
	double share = unsampled_share(design, index);

	if (size <= 1 && share > 0 && (!design->centres || design->stratum_names.n == 1))
		refuse_stratum(design, index);
	return size > 1 ? share * size / (size - 1) : share;
}

DesignSums *
design_sums_create(const Design *design, int n)
{
	DesignSums *sums = new_object(DesignSums);

	memory_require(((double) design_layers(design) + design->stratum_names.n + 2.0 * n) * n *
					   sizeof(double),
				   "the variances under the sample design", "use fewer columns or states");
	*sums = (DesignSums){design, n, new_array(double, (int64) design_layers(design) * n),
						 new_array(double, (int64) n *n)};
	return sums;
}

static void
add_square(double *triangle, int n, const double *x, double factor)
{
	for (int a = 0; a < n; a++)
		if (x[a] != 0)
			add_scaled(triangle + (size_t) a * n, x, factor * x[a], a + 1);
}

static double
squares_factor(const Design *design, int layer)
{
	return design->kind == DESIGN_STRATA ? stratum_factor(design, layer / 2) : 1;
}

void
design_sums_add(DesignSums *sums, int layer, double weight, const double *scores)
{
	if (weight == 0)
		return;
	if (layer_is_squared(sums->design, layer))
		add_square(sums->squares, sums->n, scores, weight * squares_factor(sums->design, layer));
	else
		add_scaled(sums->totals + (size_t) layer * sums->n, scores, weight, sums->n);
}

void
design_sums_scale(DesignSums *sums, int layer, double factor)
{
	for (int a = 0; a < sums->n; a++)
		sums->totals[(size_t) layer * sums->n + a] *= factor;
}

void
design_sums_add_spread(DesignSums *sums, int layer, int a, int b, double products)
{
	if (layer_is_squared(sums->design, layer))
		sums->squares[(size_t) Max(a, b) * sums->n + Min(a, b)] +=
			products * squares_factor(sums->design, layer);
}

/* An only cluster is compared with zero, which is the mean of all clusters' influence. */
static void
add_clusters(const DesignSums *sums, double *covariance, double *room)
{
	const Design *design = sums->design;
	size_t n = sums->n;
	double *means = new_array(double, design->stratum_names.n *n);

	for (int c = 0; c < design->cluster_keys.n; c++)
	{
		double size = design->strata[design->cluster_strata[c]].size;

		add_scaled(means + design->cluster_strata[c] * n, sums->totals + c * n,
				   size > 1 ? 1 / size : 0, sums->n);
	}
	for (int c = 0; c < design->cluster_keys.n; c++)
	{
		CHECK_FOR_INTERRUPTS();
		set_equal(room, sums->totals + c * n, sums->n);
		add_scaled(room, means + design->cluster_strata[c] * n, -1, sums->n);
		add_square(covariance, sums->n, room, stratum_factor(design, design->cluster_strata[c]));
	}
	pfree(means);
}

static void
add_strata(const DesignSums *sums, double *covariance)
{
	const Design *design = sums->design;

	for (int s = 0; s < design->stratum_names.n; s++)
	{
		double factor = stratum_factor(design, s);

		CHECK_FOR_INTERRUPTS();
		if (design->strata[s].size > 1)
			add_square(covariance, sums->n, sums->totals + 2 * (size_t) s * sums->n,
					   -factor / design->strata[s].size);
	}
}

double *
design_covariance(const DesignSums *sums, double rows, const double *totals)
{
	const Design *design = sums->design;
	size_t n = sums->n;
	double *covariance = copy_array(double, sums->squares, n *n);
	double *room = new_array(double, n);

	if (design->kind == DESIGN_CLUSTERS)
		add_clusters(sums, covariance, room);
	else if (design->kind == DESIGN_STRATA)
		add_strata(sums, covariance);
	else if (design->kind == DESIGN_WEIGHTS && rows > 1)
	{
		if (totals != NULL)
			add_square(covariance, sums->n, totals, -1 / rows);
		scale_by(covariance, rows / (rows - 1), (int64) (n * n));
	}
	for (int r = 0; r < design->n_replicates; r++)
	{
		CHECK_FOR_INTERRUPTS();
		set_equal(room, sums->totals + r * n, sums->n);
		if (totals != NULL)
			add_scaled(room, totals, -1, sums->n);
		add_square(covariance, sums->n, room, design->scale);
	}
	for (size_t a = 0; a < n; a++)
		for (size_t b = 0; b < a; b++)
			covariance[b * n + a] = covariance[a * n + b];
	pfree(room);
	return covariance;
}

double
design_freedom(const Design *design, double rows)
{
	double units = 0;

	if (design->kind == DESIGN_WEIGHTS || design->kind == DESIGN_REPLICATES)
		return fmax((design->kind == DESIGN_WEIGHTS ? rows : design->n_replicates) - 1, 0);
	for (int s = 0; s < design->stratum_names.n; s++)
		units += fmax(design->strata[s].size - 1, 0);
	return units;
}

/* A subgroup that lies in few clusters has few degrees of freedom (Korn and Graubard 1999). */
static double
subgroup_freedom(const Design *design, const double *weights, size_t stride)
{
	bool *met = new_array(bool, design->stratum_names.n);
	double freedom = 0;
	int clusters = 0;

	for (int c = 0; c < design->cluster_keys.n; c++)
	{
		if (weights[stride * c] == 0)
			continue;
		freedom += met[design->cluster_strata[c]];
		met[design->cluster_strata[c]] = true;
		clusters++;
	}
	pfree(met);
	return clusters > 1 ? fmax(freedom, 1) : 0;
}

double
estimate_freedom(const Totals *totals, const double *weights, int stride)
{
	return totals->design->kind == DESIGN_CLUSTERS
			   ? subgroup_freedom(totals->design, weights, stride)
			   : design_freedom(totals->design, totals_size(totals));
}

Precision
mean_precision(const Totals *totals, const double *moments, const double *layers)
{
	const Design *design = totals->design;
	DesignSums *sums = design_sums_create(design, 1);
	Precision precision = {NAN, estimate_freedom(totals, layers, 3)};
	double variance;

	for (int layer = 0; layer < design_layers(design) && moments[0] > 0; layer++)
	{
		const double *own = layers + 3 * (size_t) layer;

		/* A replicate has an estimate of its own, unless it has none of these rows. */
		double base = design->kind == DESIGN_REPLICATES && own[0] > 0 ? own[0] : moments[0];

		design_sums_add(sums, layer, own[0], &(double){(own[1] - moments[1]) / base});
		design_sums_add_spread(sums, layer, 0, 0, own[2] / base / base);
	}
	variance = design_covariance(sums, totals_size(totals), NULL)[0];
	if (moments[0] > 0 && precision.freedom > 0 && isfinite(variance))
		precision.variance = fmax(variance, 0);
	return precision;
}

double
mean_effective_size(const Totals *totals, const double *moments, Precision precision)
{
	double n = totals_size(totals);
	double spread = moments[2] / moments[0];

	/* Below this, the variance is only rounding. */
	if (!(spread > 0 && precision.variance > 1e-20 * spread))
		return NAN;
	return spread / precision.variance *
		   (n > 1 && totals->design->kind <= DESIGN_STRATA ? n / (n - 1) : 1);
}

double
freedom_discount(const Design *design, Precision precision, double level)
{
	double ratio;

	if (design->kind <= DESIGN_STRATA || !(precision.freedom > 0))
		return 1;
	ratio = normal_quantile((1 + level) / 2) /
			student_upper_quantile((1 - level) / 2, precision.freedom);
	return ratio * ratio;
}

static void
block_moments(const Family *family, const double *block, int state, double *moments)
{
	const double *counts = block + kind_is_bag(family->kind);

	if (state < 0)
	{
		moments[0] = block[0];
		moments[1] = block[1];
		moments[2] = fmax(block[moments_product(family->dimension, 0, 0)], 0);
		return;
	}
	moments[0] =
		family->kind == VAR_SET ? block[0] : sum_of(counts, family->width - (counts - block));
	moments[1] = moments[0] > 0 ? fmin(counts[state] / moments[0], 1) : 0;
	moments[2] = moments[0] * moments[1] * (1 - moments[1]);
}

void
family_mean_moments(const Family *family, int config, int state, double *moments, double *layers)
{
	CHECK_FOR_INTERRUPTS();
	block_moments(family, family_block(family, config), state, moments);
	for (int layer = 0; layer < family->n_layers; layer++)
		block_moments(family, family_layer(family, config, layer), state,
					  layers + 3 * (size_t) layer);
}
