/*
 * The shapes and the linear algebra of a term. Its own parts have a diagonal curvature, so they are
 * eliminated slot by slot, and only the few shapes need a matrix.
 */
#include "learn/logit/term.h"

#include "data/schema/scale.h"
#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"

#define MAX_WAVES 12

/* A slope stops this many standard deviations from the mean, so that an outlier cannot lever it. */
#define SLOPE_REACH 6

static double *
add_shape(Term *term, Part part)
{
	term->parts[term->n_shapes] = part;
	if (part < N_PARTS)
		term->has[part] = true;
	return term->shapes + (size_t) term->n_slots * term->n_shapes++;
}

/* Returns the standard deviation. Centring leaves the gap, whose value is 0, at the mean. */
static double
centre(double *shape, const double *weights, int n)
{
	Mixture moments = {0};

	for (int b = 0; b < n; b++)
		if (weights[b] > 0)
			mixture_add(&moments, weights[b], shape[b], 0);
	for (int b = 0; b < n; b++)
		shape[b] -= moments.mean;
	return sqrt(moments.variance);
}

static void
add_slope(Term *term, const double *values, const double *weights, int n)
{
	double *shape = add_shape(term, PART_SLOPE);
	double sd;

	set_equal(shape, values, n);
	sd = centre(shape, weights, n);
	for (int b = 0; b < n; b++)
		shape[b] = sd > 0 ? fmax(fmin(shape[b] / sd, SLOPE_REACH), -SLOPE_REACH) : 0;
}

/*
 * A random walk is a sum of cosines whose sizes fall with their frequency. It runs along a scale
 * halfway between the slots' positions and their ranks, so it can bend where the rows are dense,
 * and also between rare values.
 */
static void
add_trends(Term *term, const double *values, const double *weights, int n)
{
	double scale[MAX_BINS];
	double total = sum_of(weights, n);
	double below = 0;

	for (int b = 0; b < n; b++)
	{
		scale[b] = ((b + 0.5) / n + (below + weights[b] / 2) / total) / 2;
		below += weights[b];
	}
	add_slope(term, values != NULL ? values : scale, weights, n);
	if (values != NULL && n > 2)
		add_slope(term, scale, weights, n);
	for (int wave = 1; n > 2 && wave <= Min(n - 1, MAX_WAVES); wave++)
	{
		double *shape = add_shape(term, PART_WALK);

		for (int b = 0; b < n; b++)
			shape[b] = cos(M_PI * wave * scale[b]) / wave;
		centre(shape, weights, n);
	}
}

/* Trends across the states in "codes", in that order. Other states stay at the mean. */
static void
add_state_trends(Term *term, const int *codes, const double *weights, int n)
{
	double along[MAX_BINS];

	for (int i = 0; i < n; i++)
		along[i] = weights[codes[i]];
	if (sum_of(along, n) == 0)
		return;
	add_trends(term, NULL, along, n);
	for (int s = 0; s < term->n_shapes; s++)
	{
		double *shape = term->shapes + (size_t) s * term->n_slots;

		set_equal(along, shape, n);
		set_zero(shape, n);
		for (int i = 0; i < n; i++)
			shape[codes[i]] = along[i];
	}
}

void
term_init(Term *term, const Binning *binning, int index, const Variable *var)
{
	const Input *input = &binning->slots->inputs[index];
	const double *weights = binning->weights + input->first;
	int known = input->size - 1;
	int codes[MAX_BINS];
	int n_ordered = input->kind == INPUT_BINS ? known : 0;
	double *constant;

	*term = (Term){input, FAMILY_NOMINAL, input->size, .design_effect = 1};
	term->has[PART_OWN] = true;
	if (input->kind == INPUT_ITEMS)
	{
		term->family = FAMILY_ITEMS;
		return;
	}
	if (input->kind == INPUT_STATES && known < MAX_BINS)
		n_ordered = variable_scale(var, codes);
	term->shapes = new_array(double, (int64) term->n_slots *(Min(n_ordered, MAX_WAVES) + 4));
	if (n_ordered > 2 && input->kind == INPUT_STATES)
		add_state_trends(term, codes, weights, n_ordered);
	else if (n_ordered > 2)
	{
		term->family = FAMILY_ORDERED;
		add_trends(term, binning->means + input->first, weights, known);
	}
	if (weights[known] > 0)
		add_shape(term, PART_GAP)[known] = 1;
	constant = add_shape(term, N_PARTS);
	for (int b = 0; b < term->n_slots; b++)
		constant[b] = 1;
}

static inline const double *
shape_of(const Term *term, int s)
{
	return term->shapes + (size_t) s * term->n_slots;
}

static inline double
shape_precision(const Term *term, int s)
{
	return term->parts[s] == N_PARTS ? 0 : 1 / term->variances[term->parts[s]];
}

void
term_expand(const Term *term, const double *coefficients, double *effects, int stride)
{
	for (int b = 0; b < term->n_slots; b++)
		effects[(size_t) b * stride] = coefficients[b];
	for (int s = 0; s < term->n_shapes; s++)
		for (int b = 0; b < term->n_slots; b++)
			effects[(size_t) b * stride] += coefficients[term->n_slots + s] * shape_of(term, s)[b];
}

void
term_contract(const Term *term, const double *by_slot, int stride, double *gradient)
{
	for (int b = 0; b < term->n_slots; b++)
		gradient[b] = by_slot[(size_t) b * stride];
	for (int s = 0; s < term->n_shapes; s++)
		gradient[term->n_slots + s] = dot(gradient, shape_of(term, s), term->n_slots);
}

double
term_prior(const Term *term, const double *coefficients, double *gradient)
{
	double precision = 1 / term->variances[PART_OWN];
	double squares = precision * dot(coefficients, coefficients, term->n_slots);

	add_scaled(gradient, coefficients, -precision, term->n_slots);
	for (int s = 0; s < term->n_shapes; s++)
	{
		double x = coefficients[term->n_slots + s];

		gradient[term->n_slots + s] -= shape_precision(term, s) * x;
		squares += shape_precision(term, s) * x * x;
	}
	return -squares / 2;
}

/* The share of a slot's residual that its own part takes up. */
static inline double
own_share(const Term *term, const Block *block, int b)
{
	double signal = block->curvature[b] * term->variances[PART_OWN];

	return signal / (1 + signal);
}

void
block_factor(const Term *term, Block *block)
{
	int n = term->n_shapes;
	double *left = new_array(double, 2 * (int64) term->n_slots);
	double *weighted = left + term->n_slots;

	CHECK_FOR_INTERRUPTS();
	for (int b = 0; b < term->n_slots; b++)
		left[b] = own_share(term, block, b) / term->variances[PART_OWN];
	for (int s = 0; s < n; s++)
	{
		for (int b = 0; b < term->n_slots; b++)
			weighted[b] = left[b] * shape_of(term, s)[b];
		for (int t = s; t < n; t++)
			block->factor[s * n + t] = dot(weighted, shape_of(term, t), term->n_slots);

		/* The two small additions keep every pivot positive, whatever the rounding. */
		block->factor[s * n + s] =
			block->factor[s * n + s] * (1 + 1e-10) + shape_precision(term, s) + 1e-10;
	}
	triangle_factor(block->factor, n, 0);
	pfree(left);
}

void
block_solve(const Term *term, const Block *block, double *vector)
{
	int n = term->n_shapes;
	double *shaped = vector + term->n_slots;
	double *taken = new_array(double, term->n_slots);

	for (int b = 0; b < term->n_slots; b++)
		taken[b] = own_share(term, block, b) * vector[b];
	for (int s = 0; s < n; s++)
		shaped[s] -= dot(taken, shape_of(term, s), term->n_slots);
	triangle_solve_transposed(block->factor, n, n, shaped);
	triangle_solve(block->factor, n, n, shaped);

	set_zero(taken, term->n_slots);
	for (int s = 0; s < n; s++)
		add_scaled(taken, shape_of(term, s), shaped[s], term->n_slots);
	for (int b = 0; b < term->n_slots; b++)
		vector[b] = (vector[b] - block->curvature[b] * taken[b]) /
					(block->curvature[b] + 1 / term->variances[PART_OWN]);
	pfree(taken);
}

/* A coefficient counts as determined by the share of its prior variance that the rows remove. */
void
block_add_sums(const Term *term, const Block *block, const double *coefficients, PartSums *sums)
{
	int n = term->n_shapes;
	int m = term->n_slots;
	double *shares = new_array(double, (int64) m *(n + 1));
	double *whitened = shares + m;

	for (int b = 0; b < m; b++)
		shares[b] = own_share(term, block, b);
	sums->squares[PART_OWN] += dot(coefficients, coefficients, m);
	sums->determined[PART_OWN] += sum_of(shares, m);
	for (int s = 0; s < n; s++)
	{
		double *line = whitened + (size_t) s * m;
		double unit[MAX_SHAPES] = {0};

		/* What the shapes could as well explain is not the own parts' doing. */
		for (int b = 0; b < m; b++)
			line[b] = shares[b] * shape_of(term, s)[b];
		for (int t = 0; t < s; t++)
			add_scaled(line, whitened + (size_t) t * m, -block->factor[t * n + s], m);
		scale_by(line, 1 / block->factor[s * n + s], m);
		sums->determined[PART_OWN] -= dot(line, line, m) / term->variances[PART_OWN];

		if (term->parts[s] == N_PARTS)
			continue;
		unit[s] = 1;
		triangle_solve_transposed(block->factor, n, n, unit);
		sums->squares[term->parts[s]] += pow(coefficients[m + s], 2);
		sums->determined[term->parts[s]] += 1 - dot(unit, unit, n) * shape_precision(term, s);
	}
	pfree(shares);
}
