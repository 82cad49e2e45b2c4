/*
 * The direction of an input's effect.
 */
#include "assess/trend.h"

#include "infer/decision.h"
#include "math/special.h"

/* Effects are bent if the best monotone curve misses this share of their variance, beyond chance.
 */
#define MOST_MISSED 0.2

static int
compare_values(const void *a, const void *b, void *values)
{
	double x = ((const double *) values)[*(const int *) a];
	double y = ((const double *) values)[*(const int *) b];

	return (x > y) - (x < y);
}

/* Without "values", the states are in order already. */
static Levels
levels_by(const double *weights, const double *values, int n)
{
	Levels levels = {0, new_array(int, n), new_array(double, n), new_array(double, n)};
	double total = 0;
	double below = 0;

	for (int s = 0; s < n; s++)
		if (weights[s] > 0 && (values == NULL || !isnan(values[s])))
		{
			levels.states[levels.n++] = s;
			total += weights[s];
		}
	if (values != NULL)
		qsort_arg(levels.states, levels.n, sizeof(int), compare_values, (void *) values);
	for (int i = 0; i < levels.n; i++)
	{
		double weight = levels.weights[i] = weights[levels.states[i]];

		levels.contrast[i] = weight * ((below + weight / 2) / total - 0.5);
		below += weight;
	}
	return levels;
}

Levels
levels_in_order(const double *weights, int n)
{
	return levels_by(weights, NULL, n);
}

Levels
levels_of_states(const Variable *var, const double *weights)
{
	const double *values = state_ranks(var);

	return levels_by(weights, values, values != NULL ? var->n_states : 0);
}

/* The squares that the best rising curve leaves, by pooling adjacent violators. */
static double
missed_by_rising(const Levels *levels, const double *effects, double sign)
{
	Mixture *pools = new_array(Mixture, levels->n);
	double missed = 0;
	int n = 0;

	for (int i = 0; i < levels->n; i++)
	{
		pools[n++] = (Mixture){levels->weights[i], sign * effects[levels->states[i]], 0};
		for (; n > 1 && pools[n - 2].mean > pools[n - 1].mean; n--)
			mixture_add(&pools[n - 2], pools[n - 1].weight, pools[n - 1].mean,
						pools[n - 1].variance);
	}
	for (int i = 0; i < n; i++)
		missed += pools[i].weight * pools[i].variance;
	return missed;
}

Trend
levels_trend(const Levels *levels, const double *effects, double unit)
{
	Mixture all = {0};
	double slope = 0;
	double variance = 0;
	double chance = unit * (levels->n - 1);

	if (levels->n < 2)
		return (Trend){0, false};
	for (int i = 0; i < levels->n; i++)
	{
		mixture_add(&all, levels->weights[i], effects[levels->states[i]], 0);
		slope += levels->contrast[i] * effects[levels->states[i]];
		variance += unit * levels->contrast[i] * levels->contrast[i] / levels->weights[i];
	}
	return (Trend){slope / sqrt(variance),
				   missed_by_rising(levels, effects, slope < 0 ? -1 : 1) - chance >
					   MOST_MISSED * fmax(all.weight * all.variance - chance, 0)};
}

static int
settled_sign(Trend trend, double reach)
{
	return trend.bent ? 0 : (trend.z > reach) - (trend.z < -reach);
}

/* A share counts the input both alone and beside others, so neither trend may gainsay the other. */
double
trend_direction(Trend alone, Trend held, double reach)
{
	int sum = settled_sign(alone, reach) + settled_sign(held, reach);

	return sum == 0 || alone.bent ? NAN : copysign(1, sum);
}
