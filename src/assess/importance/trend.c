/*
 * The direction of an input's effect.
 */
#include "assess/importance/trend.h"

#include "infer/decision.h"
#include "math/special.h"
#include "math/vector.h"

/* Effects are bent if the best monotone curve misses this share of their variance, beyond chance.
 */
#define MOST_MISSED 0.2

/* On a scale, the middle's squared distance from either end is at most this share of the ends'. */
#define FARTHEST_MIDDLE 0.8

static const double ticked_then_empty[] = {1, 0};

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
levels_of_states(const Variable *var, const double *weights)
{
	const double *values = state_ranks(var);

	/* A box that is ticked or else left empty. */
	if (var->n_states == 2 && state_is_gap(var, 1))
		values = ticked_then_empty;
	return levels_by(weights, values, values != NULL ? var->n_states : 0);
}

Levels
levels_of_input(const Logit *logit, const Input *input, const Variable *var)
{
	double *weights = new_array(double, input->size);

	for (int place = 0; place < input->size; place++)
		weights[place] = slot_weight(logit, input->first + place);
	if (input->size == 2)
		return levels_by(weights, ticked_then_empty, 2);
	return input->kind == INPUT_BINS ? levels_by(weights, NULL, input_gap(input))
									 : levels_of_states(var, weights);
}

ClassOrder *
class_order(const Variable *target, const double *weights, bool as_listed)
{
	int n = target->n_states;
	Levels levels = as_listed ? levels_by(weights, NULL, n) : levels_of_states(target, weights);
	double total = sum_of(weights, n);
	ClassOrder *order = new_object(ClassOrder);

	order->ranks = new_array(double, n);
	for (int i = 0; i < levels.n; i++)
	{
		double rank = order->ranks[levels.states[i]] = levels.contrast[i] / levels.weights[i];

		order->variance += rank * levels.contrast[i] / total;
	}
	return levels.n < 2 ? NULL : order;
}

/* The weights of the lowest, the middle and the highest third of the classes. */
static void
pool_thirds(const Levels *classes, const double *counts, double *thirds)
{
	int outer = (classes->n + 1) / 3;

	set_zero(thirds, 3);
	for (int i = 0; i < classes->n; i++)
		thirds[(i >= outer) + (i >= classes->n - outer)] += counts[classes->states[i]];
}

/*
 * Each third of the classes has its own shares of the inputs' answers. This compares the chi-square
 * distances between them, each less what sampling alone would give it.
 */
bool
order_is_refuted(const Model *model)
{
	const Logit *logit = model->own;
	const Variable *target = model->schema->vars[model->target];
	Levels classes = levels_of_states(target, slot_counts(logit, 0));
	double total = slot_weight(logit, 0);
	double row = total / totals_effective_size(&model->totals);
	double sizes[3];
	double distances[3] = {0}; /* each between the other two thirds */
	double freedom = 0;
	double noise[3];

	if (classes.n < 3 || (target->order == ORDER_DECLARED &&
						  !label_number(span_of(target->states[0]), &(double){0})))
		return false;
	pool_thirds(&classes, slot_counts(logit, 0), sizes);
	for (const Input *input = logit->slots->inputs;
		 input < logit->slots->inputs + logit->slots->n_inputs; input++)
	{
		CHECK_FOR_INTERRUPTS();
		if (input->kind == INPUT_ITEMS)
			continue;
		freedom--;
		for (int slot = input->first; slot < input->first + input->size; slot++)
		{
			double share = slot_weight(logit, slot) / total;
			double thirds[3];

			if (!(share > 1e-12))
				continue;
			freedom++;
			pool_thirds(&classes, slot_counts(logit, slot), thirds);
			for (int t = 0; t < 3; t++)
				distances[t] += pow(thirds[(t + 1) % 3] / sizes[(t + 1) % 3] -
										thirds[(t + 2) % 3] / sizes[(t + 2) % 3],
									2) /
								share;
		}
	}
	for (int t = 0; t < 3; t++)
	{
		noise[t] = row / sizes[(t + 1) % 3] + row / sizes[(t + 2) % 3];
		distances[t] -= freedom * noise[t];
	}
	for (int end = 0; end < 3 && freedom > 0; end += 2)
		if (distances[end] - FARTHEST_MIDDLE * distances[1] >
			2 * sqrt(2 * freedom) * hypot(noise[end], noise[1]))
			return true;
	return false;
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

	/* Two standard deviations above the mean of a chi-square. */
	double chance = unit * (levels->n - 1 + sqrt(8.0 * Max(levels->n - 1, 0)));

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

Trend
class_trend(const Logit *logit, const Input *input, const Levels *levels, const ClassOrder *order,
			double row)
{
	double *means = new_array(double, input->size);

	for (int i = 0; i < levels->n; i++)
		means[levels->states[i]] = dot(slot_counts(logit, input->first + levels->states[i]),
									   order->ranks, logit->slots->n_classes) /
								   levels->weights[i];
	return levels_trend(levels, means, order->variance * row);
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
