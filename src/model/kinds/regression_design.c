/*
 * The work is done in *white* coordinates: the coefficients times the factor of the data, after one
 * for the intercept. There, independent rows would give the covariance of the noise variance times
 * the identity. A term that the data cannot tell from earlier ones has a coordinate of zero.
 */
#include "model/kinds/regression_design.h"

#include "data/count/layer_moments.h"
#include "math/triangle.h"
#include "math/vector.h"
#include "model/design/variance.h"

/* Sums of products lose too many digits if a term keeps less of its length than this. */
#define LEAST_PIVOT 1e-6

/* A replicate that keeps less of a direction than this has no estimate of its own. */
#define LEAST_REPLICATE_PIVOT 1e-9

typedef struct Linearisation
{
	const Regression *regression;
	const LayerMoments *moments;
	int q;			  /* the terms with the ones, but not the target */
	double *origin;	  /* of each term and the target, from its shift in the moments */
	double *residual; /* what each is multiplied by in the residual of least squares */
	int rank;
	bool well_conditioned;
} Linearisation;

static const double *
data_row(const Regression *regression, int term)
{
	return regression->data + (size_t) term * (regression->p + 1);
}

static Linearisation
linearise(const Regression *regression)
{
	const LeastSquares *squares = regression->squares;
	int p = regression->p;
	Linearisation linear = {regression,
							squares->layers,
							p + 1,
							new_array(double, p + 2),
							new_array(double, p + 2),
							regression->intercept,
							true};

	for (int j = 1; j < p + 2; j++)
		linear.origin[j] = regression->intercept ? squares->shifts[j] - linear.moments->shifts[j] +
													   squares->factor[j] / squares->factor[0]
												 : -linear.moments->shifts[j];
	linear.residual[p + 1] = 1;
	for (int j = p - 1; j >= 0; j--)
	{
		const double *row = data_row(regression, j);

		if (row[j] == 0)
			continue;
		linear.residual[j + 1] = -dot(row + j + 1, linear.residual + j + 2, p - j) / row[j];
		linear.rank++;
		if (row[j] < LEAST_PIVOT * triangle_column_length(regression->data, p + 1, j))
			linear.well_conditioned = false;
	}
	linear.residual[0] = -dot(linear.origin, linear.residual, p + 2);
	return linear;
}

/* Turns totals of scores into the change that they make in the white coordinates. */
static void
whiten(const Linearisation *linear, double *scores)
{
	const Regression *regression = linear->regression;
	int p = regression->p;
	double *terms = scores + 1;

	CHECK_FOR_INTERRUPTS();
	add_scaled(terms, linear->origin + 1, -scores[0], p);
	scores[0] = regression->intercept ? scores[0] / regression->squares->factor[0] : 0;
	for (int j = 0; j < p; j++)
	{
		const double *row = data_row(regression, j);

		terms[j] = row[j] > 0 ? terms[j] / row[j] : 0;
		add_scaled(terms + j + 1, row + j + 1, -terms[j], p - j - 1);
	}
}

static void
whiten_matrix(const Linearisation *linear, double *matrix)
{
	size_t q = linear->q;

	for (size_t a = 0; a < q; a++)
		whiten(linear, matrix + a * q);
	for (size_t a = 0; a < q; a++)
		for (size_t b = 0; b < a; b++)
		{
			double below = matrix[a * q + b];

			matrix[a * q + b] = matrix[b * q + a];
			matrix[b * q + a] = below;
		}
	for (size_t a = 0; a < q; a++)
		whiten(linear, matrix + a * q);
}

/* A layer's total of the residual times each term, and then times the target. */
static void
layer_scores(const Linearisation *linear, int layer, double *scores)
{
	const double *line = layer_seconds(linear->moments, layer);

	CHECK_FOR_INTERRUPTS();
	for (int a = 0; a <= linear->q; line += ++a)
	{
		scores[a] = dot(line, linear->residual, a + 1);
		add_scaled(scores, line, linear->residual[a], a);
	}
}

/* Turns a replicate's white scores into the change in its own estimate, if it has one. */
static void
refit(const Linearisation *linear, int layer, double *scores)
{
	const double *seconds = layer_seconds(linear->moments, layer);
	int q = linear->q;
	double *curvature = new_array(double, (int64) q *q);

	for (int a = 0; a < q; a++)
		for (int b = 0; b <= a; b++)
			curvature[(size_t) a * q + b] = curvature[(size_t) b * q + a] = *seconds++;
	whiten_matrix(linear, curvature);
	for (int a = 0; a < q; a++)
		if (a == 0 ? !linear->regression->intercept
				   : data_row(linear->regression, a - 1)[a - 1] == 0)
			curvature[(size_t) a * (q + 1)] = 1;
	if (triangle_factor(curvature, q, LEAST_REPLICATE_PIVOT))
	{
		bool whole = true;

		for (int a = 0; a < q; a++)
			whole &= pow(curvature[(size_t) a * (q + 1)], 2) > LEAST_REPLICATE_PIVOT;
		if (whole)
		{
			triangle_solve_transposed(curvature, q, q, scores);
			triangle_solve(curvature, q, q, scores);
		}
	}
	pfree(curvature);
}

/* The mean squared residual, in units of any noise column. */
static double
mean_square(const Regression *regression)
{
	return pow(data_row(regression, regression->p)[regression->p], 2) /
		   totals_size(&regression->model->totals);
}

/* A layer's total of the squared residual times terms a and b. */
static double
score_product(const Linearisation *linear, int layer, int a, int b)
{
	const double *fourths = layer_fourths(linear->moments, layer);
	double sum = 0;

	for (int c = 0; c <= linear->q; c++)
		for (int d = 0; d <= c; d++)
			sum += (d < c ? 2 : 1) * linear->residual[c] *
				   (linear->residual[d] * fourths[product_place((int[]){d, c, b, a}, 4)]);
	return sum;
}

/* Without the products of four, the size of a residual is taken not to depend on the terms. */
static void
add_squared_layer(const Linearisation *linear, DesignSums *sums, int layer, const double *scores)
{
	const double *seconds = layer_seconds(linear->moments, layer);
	double noise = linear->regression->squares->noise >= 0
					   ? mean_square(linear->regression)
					   : fmax(dot(scores, linear->residual, linear->q + 1), 0) / seconds[0];

	for (int a = 0; a < linear->q; a++)
		for (int b = 0; b <= a; b++, seconds++)
			design_sums_add_spread(sums, layer, a, b,
								   linear->moments->order == 4 ? score_product(linear, layer, a, b)
															   : noise * *seconds);
}

static double *
white_covariance(const Linearisation *linear)
{
	const Totals *totals = &linear->regression->model->totals;
	const Design *design = totals->design;
	bool by_rows = design->kind <= DESIGN_STRATA;
	DesignSums *sums = design_sums_create(design, linear->q);
	double *scores = new_array(double, linear->q + 1);
	double *covariance;

	for (int layer = 0; layer < design_layers(design); layer++)
	{
		if (!(layer_seconds(linear->moments, layer)[0] > 0))
			continue;
		layer_scores(linear, layer, scores);
		if (!by_rows)
			whiten(linear, scores);
		if (design->kind == DESIGN_REPLICATES && linear->well_conditioned)
			refit(linear, layer, scores);
		if (layer_is_squared(design, layer))
			add_squared_layer(linear, sums, layer, scores);
		else
			design_sums_add(sums, layer, 1, scores);
	}
	covariance = design_covariance(sums, totals_size(totals), NULL);
	if (by_rows)
		whiten_matrix(linear, covariance);
	return covariance;
}

/* Why the layers can give no covariance, or NULL. */
static const char *
obstacle(const Linearisation *linear)
{
	const Totals *totals = &linear->regression->model->totals;

	if (linear->moments->order == 0)
		return "The model lacks the sums that they need, as one from version 1.0 does. Learn it again.";
	if (linear->rank >= totals_size(totals))
		return "There are no more rows than coefficients. Use fewer columns or states.";
	if (totals->design->kind <= DESIGN_STRATA && !linear->well_conditioned)
		return "A column is almost a combination of others. Leave it out, or centre it before "
			   "taking powers.";
	return NULL;
}

static double *
covariance_of(const Linearisation *linear)
{
	const Totals *totals = &linear->regression->model->totals;
	const char *why = obstacle(linear);
	double *covariance;

	if (why == NULL && linear->moments->order == 2 && totals->design->kind <= DESIGN_STRATA)
		ereport(NOTICE,
				errmsg("the intervals follow the sample design, but take the noise to be the same "
					   "whatever the inputs"),
				errhint("With fewer terms or strata, or with option \"cluster\", they need no such "
						"assumption."));
	if (why == NULL)
		return white_covariance(linear);
	ereport(NOTICE,
			errmsg("the intervals do not follow the sample design, beyond Kish's factor for the "
				   "weights"),
			errhint("%s", why));
	covariance = new_array(double, (int64) linear->q * linear->q);
	for (int a = 0; a < linear->q; a++)
		covariance[(size_t) a * (linear->q + 1)] =
			linear->regression->variance * totals_size(totals) / totals_effective_size(totals);
	return covariance;
}

/*
 * The data's part of the posterior takes the design's covariance, and the prior's part stays. So a
 * contrast that the data cannot tell keeps its wide interval.
 */
static double *
posterior_spread(const Regression *regression, const double *covariance)
{
	int p = regression->p;
	size_t q = p + 1;
	double *gains = new_array(double, q *q); /* from the posterior's coordinates to the white */
	double *spread = new_array(double, q *q);
	double *line = new_array(double, q);

	gains[0] = 1;
	for (int j = 0; j < p; j++)
	{
		CHECK_FOR_INTERRUPTS();
		set_equal(gains + (j + 1) * q + 1, data_row(regression, j), p);
		triangle_solve_transposed(regression->posterior, p + 1, p, gains + (j + 1) * q + 1);
	}
	for (size_t a = 0; a < q; a++)
	{
		CHECK_FOR_INTERRUPTS();
		set_zero(line, p + 1);
		for (size_t b = 0; b < q; b++)
			add_scaled(line, gains + b * q,
					   covariance[a * q + b] - (a == b ? regression->variance : 0), p + 1);
		for (size_t b = 0; b < q; b++)
			add_scaled(spread + b * q, line, gains[a * q + b], p + 1);
		spread[a * (q + 1)] += regression->variance;
	}
	pfree(gains);
	return spread;
}

const Regression *
regression_under_design(const Regression *regression)
{
	const Totals *totals = &regression->model->totals;
	Linearisation linear;
	Regression *sampled;

	if (totals->design == NULL)
		return regression;
	memory_require(9.0 * sizeof(double) * regression->p * regression->p,
				   "the regression under its sample design", "use fewer columns or states");
	linear = linearise(regression);
	sampled = copy_array(Regression, regression, 1);
	sampled->white_covariance = covariance_of(&linear);
	sampled->posterior_spread = posterior_spread(regression, sampled->white_covariance);
	sampled->design_freedom =
		estimate_freedom(totals, linear.moments->seconds, (int) seconds_of(linear.moments->n));
	if (design_is_declared(totals->design) && !(sampled->design_freedom > 0))
		bad_data(errmsg("the rows of the regression lie in too few clusters to give a variance"),
				 errhint("Widen the subgroup, or leave out the columns that have many gaps."));
	sampled->design_freedom = fmax(sampled->design_freedom, 1);
	return sampled;
}

/*
 * Each direction of the data is shrunk by the root of its design effect (Rao and Scott 1984), which
 * makes likelihood ratios into Wald statistics (Lumley and Scott 2015). Few clusters show only a
 * few directions, so none counts as better known than from independent rows.
 */
const Regression *
regression_discounted(const Regression *regression)
{
	int p = regression->p;
	size_t q = p + 1;
	Regression *discounted;
	double *directions;
	double *row;
	double unit;

	if (regression->white_covariance == NULL)
		return regression;
	unit =
		regression->variance * freedom_discount(regression->model->totals.design,
												(Precision){0, regression->design_freedom}, 0.95);

	/* Adding the identity keeps the eigenvectors, and lets a singular matrix be factored. */
	directions = new_array(double, (int64) p *p);
	for (int a = 0; a < p; a++)
		for (int b = a; b < p; b++)
			directions[(size_t) a * p + b] =
				regression->white_covariance[(a + 1) * q + b + 1] / unit + (a == b);

	/* That fails only where the fit is perfect, and the covariance is all rounding. */
	if (mean_square(regression) < 1e-12 * regression->spread || !triangle_factor(directions, p, 0))
		return regression;
	triangle_orthogonalize(directions, p, p);

	discounted = copy_array(Regression, regression, 1);
	discounted->white_covariance = discounted->posterior_spread = NULL;
	discounted->data = new_array(double, q *q);
	discounted->data[q * q - 1] = data_row(regression, p)[p];
	row = new_array(double, q);
	for (int i = 0; i < p; i++)
	{
		const double *direction = directions + (size_t) i * p;
		double length = dot(direction, direction, p);

		set_zero(row, p + 1);
		for (int j = 0; j < p; j++)
			add_scaled(row, data_row(regression, j),
					   direction[j] / sqrt(length * fmax(length - 1, 1)), p + 1);
		triangle_add_row(discounted->data, p + 1, row);
	}
	triangle_settle(discounted->data, p + 1, COLLINEAR);
	regression_solve(discounted, regression->precision, regression->variance);
	return discounted;
}
