/*
 * Gaps among Gaussian nodes. Each node is one equation in the unknowns, scaled to unit noise. Their
 * triangular factor is the square root of the posterior precision.
 */
#include "infer/exact/gaussian.h"

#include "math/moments.h"
#include "math/special.h"
#include "math/triangle.h"
#include "math/truncated.h"

#define RANGE_SWEEPS 8

/* One more equation, coefficient * unknown = value, that takes the place of a range. */
typedef struct StandIn
{
	double coefficient;
	double value;
	double log_scale;
} StandIn;

/* The work area holds the factor, its inverse, the covariance and one row, each n + 1 wide, and
 * then the stand-ins. */
static double *
work_part(const GaussianGroup *group, int part)
{
	return group->work + (size_t) part * (group->n + 1) * (group->n + 1);
}

int64
gaussian_work_size(int n)
{
	return (3 * (int64) (n + 1) + 4) * (n + 1);
}

/* Number i of a node's moments: its own variable, then its Gaussian parents. */
static int
moment_variable(const Family *family, int i)
{
	return i == 0 ? family->var : family->inputs[i - 1];
}

/* The log of the integral of the factor's equations, up to a constant. */
static double
log_volume(const double *factor, int n)
{
	double sum = 0;

	for (int i = 0; i < n; i++)
		sum -= log(factor[i * (n + 1) + i]);
	return sum - 0.5 * pow(factor[n * (n + 1) + n], 2);
}

/* Finds the stand-in that gives an unknown the mean and variance which it has within its range. */
static StandIn
stand_in_for(const GaussianGroup *group, int place, const double *range)
{
	double mean = gaussian_means(group, NULL)[place];
	double sd = sqrt(gaussian_variance(group, place));
	Truncated inside = truncated_normal((range[0] - mean) / sd, (range[1] - mean) / sd);
	double left = fmax(inside.variance, 1e-16);
	double lost = 1 - left;
	double coefficient;

	if (!(lost > 1e-9))
		return (StandIn){0, 0, inside.log_mass};
	coefficient = sqrt(lost / left) / sd;
	return (StandIn){coefficient, coefficient * (mean + sd * inside.mean / lost),
					 inside.log_mass - 0.5 * log(left) + 0.5 * inside.mean * inside.mean / lost};
}

/* Sets the factor to the one saved in part 2, with every stand-in but one. */
static void
add_stand_ins(const GaussianGroup *group, const StandIn *stand_ins, int except)
{
	int n = group->n;

	memcpy(work_part(group, 0), work_part(group, 2), sizeof(double) * (n + 1) * (n + 1));
	for (int i = 0; i < n; i++)
		if (i != except && stand_ins[i].coefficient > 0)
		{
			double *equation = memset(work_part(group, 3), 0, sizeof(double) * n);

			equation[i] = stand_ins[i].coefficient;
			equation[n] = stand_ins[i].value;
			triangle_add_row(work_part(group, 0), n + 1, equation);
		}
}

/*
 * Confines unknowns to their ranges by expectation propagation (Minka 2001), and returns what the
 * log density needs besides the new factor. With one range, that density and all means and
 * variances are exact.
 */
static double
confine(const GaussianGroup *group)
{
	int n = group->n;
	StandIn *stand_ins = (StandIn *) (work_part(group, 3) + n + 1);
	int n_ranges = 0;
	double log_scale = 0;

	for (int i = 0; i < n; i++)
		n_ranges += group->ranges[group->unknowns[i]] != NULL;
	if (n_ranges == 0)
		return 0;
	memset(stand_ins, 0, n * sizeof(StandIn));
	memcpy(work_part(group, 2), work_part(group, 0), sizeof(double) * (n + 1) * (n + 1));
	for (int sweep = 0; sweep < (n_ranges > 1 ? RANGE_SWEEPS : 1); sweep++)
		for (int i = 0; i < n; i++)
			if (group->ranges[group->unknowns[i]] != NULL)
			{
				add_stand_ins(group, stand_ins, i);
				stand_ins[i] = stand_in_for(group, i, group->ranges[group->unknowns[i]]);
			}
	add_stand_ins(group, stand_ins, -1);
	for (int i = 0; i < n; i++)
		log_scale += stand_ins[i].log_scale;
	return log_scale;
}

double
gaussian_solve(Engine *engine, const GaussianGroup *group, const Value *row)
{
	int n = group->n;
	double *factor = work_part(group, 0);
	double *equation = work_part(group, 3);
	double log_density = -0.5 * (group->n_nodes - n) * LOG_TWO_PI;

	engine->solved = group;
	memset(factor, 0, sizeof(double) * (n + 1) * (n + 1));
	for (int k = 0; k < group->n_nodes; k++)
	{
		const Family *family = group->nodes[k]->family;
		const double *params = node_block(group->nodes[k], family_config(family, row));
		double scale = 1 / sqrt(params[family->dimension]);

		memset(equation, 0, sizeof(double) * n);
		equation[n] = scale * params[0];
		for (int i = 0; i < family->dimension; i++)
		{
			int var = moment_variable(family, i);
			double coefficient = i == 0 ? scale : -scale * params[i];

			if (group->places[var] >= 0)
				equation[group->places[var]] = coefficient;
			else
				equation[n] -= coefficient * row[var].number;
		}
		triangle_add_row(factor, n + 1, equation);
		log_density += log(scale);
	}
	if (group->ranges != NULL)
		log_density += confine(group);
	return log_density + log_volume(factor, n);
}

/* With a generator, a joint draw in place of the means. */
const double *
gaussian_means(const GaussianGroup *group, Random *draw)
{
	int n = group->n;
	const double *factor = work_part(group, 0);
	double *means = work_part(group, 3);

	for (int i = 0; i < n; i++)
		means[i] = factor[i * (n + 1) + n] + (draw != NULL ? random_normal(draw) : 0);
	triangle_solve(factor, n + 1, n, means);
	return means;
}

double
gaussian_variance(const GaussianGroup *group, int place)
{
	double *line = memset(work_part(group, 1), 0, sizeof(double) * group->n);
	double variance = 0;

	CHECK_FOR_INTERRUPTS();
	line[place] = 1;
	triangle_solve_transposed(work_part(group, 0), group->n + 1, group->n, line);
	for (int i = place; i < group->n; i++)
		variance += line[i] * line[i];
	return variance;
}

/* An n by n array. */
static const double *
gaussian_covariance(const GaussianGroup *group)
{
	size_t n = group->n;
	double *inverse = work_part(group, 1);
	double *covariance = work_part(group, 2);

	memset(inverse, 0, sizeof(double) * n * n);
	memset(covariance, 0, sizeof(double) * n * n);
	for (size_t k = 0; k < n; k++)
	{
		double *column = inverse + k * n;

		CHECK_FOR_INTERRUPTS();
		column[k] = 1;
		triangle_solve(work_part(group, 0), (int) n + 1, (int) k + 1, column);
		for (size_t i = 0; i <= k; i++)
			for (size_t j = 0; j <= k; j++)
				covariance[i * n + j] += column[i] * column[j];
	}
	return covariance;
}

/* Adds the row's expected moments to the counts of the group's nodes. */
void
gaussian_expect(const GaussianGroup *group, const Value *row, double weight)
{
	const double *means = gaussian_means(group, NULL);
	const double *covariance = gaussian_covariance(group);

	for (int k = 0; k < group->n_nodes; k++)
	{
		const Family *family = group->nodes[k]->family;
		double *block = family_block(family, family_config(family, row));
		int d = family->dimension;
		int places[MAX_MOMENTS];
		double x[MAX_MOMENTS];

		for (int i = 0; i < d; i++)
		{
			places[i] = group->places[moment_variable(family, i)];
			x[i] = places[i] >= 0 ? means[places[i]] : row[moment_variable(family, i)].number;
		}
		moments_add(block, d, x, weight);
		for (int i = 0; i < d; i++)
			for (int j = 0; places[i] >= 0 && j <= i; j++)
				if (places[j] >= 0)
					block[moments_product(d, i, j)] +=
						weight * covariance[places[i] * group->n + places[j]];
	}
}
