/*
 * Each row holds the posterior of a step's state given the steps so far, so nothing shrinks with
 * the length of the sequence. Smoothing needs only those rows and the moves.
 *
 * Plain products lose a state whose share underflows. That is harmless while every state can be
 * reached from the likely ones, but not in a chain with forbidden moves, where later steps may
 * leave no other. Such a sequence is done again in logs.
 */
#include "infer/sequences/trellis.h"

#include <float.h>

#include "math/lanes_exp.h"
#include "math/quads.h"
#include "math/special.h"

/* While each state has this much chance before a step, what underflow took cannot matter. */
#define SAFE_CHANCE 1e-100

/* A likelihood below exp of this, about 1e-250, becomes zero before it can turn subnormal and slow.
 */
#define LEAST_LOG_SHARE (-575.0)

/* Steps whose likelihoods are computed together, since they do not wait for the recursion. */
#define STEPS_AHEAD (8 * LANES)

/* Loops over a constant number of states are unrolled and kept in registers. */
#define WITH_CONSTANT_SIZE(k, call)                                                                \
	((k) == 2 ? call(2) : (k) == 3 ? call(3) : (k) == 4 ? call(4) : (k) == 8 ? call(8) : call(k))

void
node_logs(const ModelNode *node, int config, double *logs)
{
	double offset = node->offsets != NULL ? node->offsets[config] : 0;

	CHECK_FOR_INTERRUPTS();
	for (int s = 0; s < node->family->width; s++)
		logs[s] = log(node_block(node, config)[s]) + offset;
}

Trellis *
trellis_create(int k, const ModelNode *emission)
{
	Trellis *trellis = new_object(Trellis);
	int64 labels = emission != NULL ? node_width(emission) : 0;

	memory_require((4.0 * k + 2.0 * (double) labels) * k * sizeof(double), "the tables of a chain",
				   "use fewer states");
	trellis->context = CurrentMemoryContext;
	trellis->k = k;
	trellis->emission = emission;
	trellis->moves = new_array(double, (int64) k *k);
	trellis->log_moves = new_array(double, (int64) k *k);
	trellis->moves_back = new_array(double, (int64) k *k);
	trellis->means = new_array(double, k);
	trellis->half_precisions = new_array(double, k);
	trellis->pairs = new_array(double, (int64) k *k);
	trellis->log_scales = new_array(double, k);
	trellis->likelihoods = new_array(double, labels *k);
	trellis->log_likelihoods = new_array(double, labels *k);
	trellis->peaks = new_array(double, labels);
	trellis->work = new_array(double, 3 * (int64) k);
	trellis->ahead = (double *) new_lanes((int64) k * STEPS_AHEAD / LANES);
	return trellis;
}

/* Subtracts the largest, and returns it. */
static pg_attribute_always_inline double
subtract_largest(double *logs, int k)
{
	double peak = largest_of(logs, k);

	for (int i = 0; peak > -INFINITY && i < k; i++)
		logs[i] -= peak;
	return peak;
}

static void
load_emission(Trellis *trellis)
{
	const ModelNode *node = trellis->emission;
	bool gaussian = node->kind == &gaussian_node;
	int k = trellis->k;

	for (int i = 0; i < k; i++)
		trellis->log_scales[i] = (node->offsets != NULL ? node->offsets[i] : 0) -
								 (gaussian ? (LOG_TWO_PI + log(node_block(node, i)[1])) / 2 : 0);
	for (int i = 0; gaussian && i < k; i++)
	{
		trellis->means[i] = node_block(node, i)[0];
		trellis->half_precisions[i] = fmin(0.5 / node_block(node, i)[1], DBL_MAX);
	}
	for (int label = 0; !gaussian && label < node_width(node); label++)
	{
		double *logs = trellis->log_likelihoods + (size_t) label * k;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < k; i++)
			logs[i] = log(node_block(node, i)[label]) + trellis->log_scales[i];
		trellis->peaks[label] = subtract_largest(logs, k);
		for (int i = 0; i < k; i++)
			trellis->likelihoods[(size_t) label * k + i] = exp(logs[i]);
	}
}

void
trellis_load(Trellis *trellis, const ModelNode *moves, int first_config)
{
	size_t k = trellis->k;

	for (int i = 0; i < trellis->k; i++)
		node_logs(moves, first_config + i, trellis->log_moves + i * k);
	for (size_t cell = 0; cell < k * k; cell++)
		trellis->moves[cell] = trellis->moves_back[cell % k * k + cell / k] =
			exp(trellis->log_moves[cell]);
	if (trellis->emission != NULL)
		load_emission(trellis);
}

/* The step's log likelihood in each state, less the largest, which is returned. */
static pg_attribute_always_inline double
step_logs(const Trellis *trellis, BagItem step, double *restrict logs, int k)
{
	const ModelNode *node = trellis->emission;

	if (step.code == UNKNOWN || node == NULL)
	{
		for (int i = 0; i < k; i++)
			logs[i] = step.code == UNKNOWN || step.code == i ? 0 : -INFINITY;
		return 0;
	}
	if (node->kind->factor == FACTOR_TABLE)
	{
		memcpy(logs, trellis->log_likelihoods + (size_t) step.code * k, k * sizeof(double));
		return trellis->peaks[step.code];
	}
	for (int i = 0; i < k; i++)
	{
		double distance = step.amount - trellis->means[i];

		logs[i] = trellis->log_scales[i] - distance * distance * trellis->half_precisions[i];
	}
	return subtract_largest(logs, k);
}

/*
 * Fills "ahead" with each state's likelihood for the next n steps, relative to the largest of the
 * step. Returns the sum of the logs of those largest.
 */
static pg_attribute_always_inline double
next_likelihoods(const Trellis *trellis, const BagItem *steps, int n, int k)
{
	bool tabled = trellis->emission != NULL && trellis->emission->kind->factor == FACTOR_TABLE;
	double total = 0;

	for (int t = 0; t < n; t++)
	{
		double *likelihoods = trellis->ahead + (size_t) t * k;

		if (!tabled)
			total += step_logs(trellis, steps[t], likelihoods, k);
		else if (steps[t].code == UNKNOWN)
			for (int i = 0; i < k; i++)
				likelihoods[i] = 1;
		else
		{
			total += trellis->peaks[steps[t].code];
			memcpy(likelihoods, trellis->likelihoods + (size_t) steps[t].code * k,
				   k * sizeof(double));
		}
	}
	for (int i = 0; !tabled && i * LANES < n * k; i++)
		lanes_exp((Lanes *) trellis->ahead + i, LEAST_LOG_SHARE);
	return total;
}

static pg_attribute_always_inline void
move_on(const double *restrict moves, const double *restrict from, double *restrict to, int k)
{
	int j = 0;

#pragma GCC unroll 8
	for (; j + QUAD <= k; j += QUAD)
	{
		Quad sum = from[0] * *(const Quad *) (moves + j);

#pragma GCC unroll 8
		for (int i = 1; i < k; i++)
			sum += from[i] * *(const Quad *) (moves + (size_t) i * k + j);
		*(Quad *) (to + j) = sum;
	}
	for (; j < k; j++)
	{
		double sum = from[0] * moves[j];

#pragma GCC unroll 8
		for (int i = 1; i < k; i++)
			sum += from[i] * moves[(size_t) i * k + j];
		to[j] = sum;
	}
}

/* The forward pass in plain products. Returns NaN if it must be repeated in logs. */
static pg_attribute_always_inline double
forward_scaled(Trellis *trellis, const double *log_start, const BagItem *steps, int k)
{
	double *restrict chances = trellis->work;
	double total = 0;
	double product = 1;

#pragma GCC unroll 8
	for (int i = 0; i < k; i++)
		chances[i] = exp(log_start[i]);
	for (int t = 0; t < trellis->n; t++)
	{
		const double *likelihoods = trellis->ahead + (size_t) (t % STEPS_AHEAD) * k;
		double *restrict row = trellis_row(trellis, t);
		double sum;
		bool safe = true;

		CHECK_FOR_INTERRUPTS();
		if (t % STEPS_AHEAD == 0)
			total += next_likelihoods(trellis, steps + t, Min(trellis->n - t, STEPS_AHEAD), k);
#pragma GCC unroll 8
		for (int i = 0; i < k; i++)
			safe &= chances[i] >= SAFE_CHANCE;
		sum = multiply(row, chances, likelihoods, k);
		if ((!safe && t > 0) || !(sum >= SAFE_CHANCE))
			return NAN;
		/* Scaling comes last, so that the move does not wait for the division. */
		move_on(trellis->moves, row, chances, k);
		scale_by(row, 1 / sum, k);
		scale_by(chances, 1 / sum, k);
		if ((product *= sum) < SAFE_CHANCE)
		{
			total += log(product);
			product = 1;
		}
	}
	return total + log(product);
}

/* For each state of a row of logs, its log chance together with a move to "next". */
static void
arrivals(const Trellis *trellis, const double *row, int next, double *logs)
{
	for (int i = 0; i < trellis->k; i++)
		logs[i] = row[i] + trellis->log_moves[(size_t) i * trellis->k + next];
}

/* The largest, or the log of the sum. */
static double
combine_logs(const double *logs, int k, Pass pass)
{
	double peak = largest_of(logs, k);
	double sum = 0;

	if (pass == PASS_LIKELIEST || peak == -INFINITY)
		return peak;
	for (int i = 0; i < k; i++)
		sum += logs[i] > -INFINITY ? exp(logs[i] - peak) : 0;
	return peak + log(sum);
}

static double
forward_in_logs(Trellis *trellis, const double *log_start, const BagItem *steps)
{
	int k = trellis->k;
	double total = 0;

	for (int t = 0; t < trellis->n && total > -INFINITY; t++)
	{
		double *row = trellis_row(trellis, t);
		double scale;

		CHECK_FOR_INTERRUPTS();
		total += step_logs(trellis, steps[t], row, k);
		for (int j = 0; j < k; j++)
		{
			if (t > 0)
				arrivals(trellis, trellis_row(trellis, t - 1), j, trellis->work);
			row[j] += t > 0 ? combine_logs(trellis->work, k, trellis->pass) : log_start[j];
		}
		total += scale = combine_logs(row, k, trellis->pass);
		for (int j = 0; scale > -INFINITY && j < k; j++)
			row[j] -= scale;
	}
	return total;
}

static void
make_room(Trellis *trellis)
{
	int64 cells = (int64) (trellis->pass == PASS_FILTER ? 2 : trellis->n) * trellis->k;

	if (cells <= trellis->capacity)
		return;
	memory_require((double) cells * sizeof(double), "the states of one sequence",
				   "use fewer states or shorter sequences");
	memory_free(trellis->rows);
	trellis->rows = NULL;
	trellis->capacity = 0;
	trellis->rows =
		new_array_in(trellis->context, double, cells + QUAD); /* rows are read by quads */
	trellis->capacity = cells;
}

#define FORWARD(size) forward_scaled(trellis, log_start, steps, size)

static FOUR_LANES double
forward_quickly(Trellis *trellis, const double *log_start, const BagItem *steps)
{
	return WITH_CONSTANT_SIZE(trellis->k, FORWARD);
}

double
trellis_forward(Trellis *trellis, const double *log_start, const BagItem *steps, int n, Pass pass)
{
	double total = NAN;

	trellis->pass = pass;
	trellis->n = n;
	make_room(trellis);
	if (pass != PASS_LIKELIEST)
		total = forward_quickly(trellis, log_start, steps);
	trellis->in_logs = isnan(total);
	return trellis->in_logs ? forward_in_logs(trellis, log_start, steps) : total;
}

void
trellis_last(const Trellis *trellis, double *posterior)
{
	const double *row = trellis_row(trellis, trellis->n - 1);

	for (int i = 0; i < trellis->k; i++)
		posterior[i] = trellis->in_logs ? exp(row[i]) : row[i];
}

void
trellis_advance(const Trellis *trellis, double *posterior)
{
	move_on(trellis->moves, posterior, trellis->work, trellis->k);
	memcpy(posterior, trellis->work, trellis->k * sizeof(double));
}

/* Each state hands its posterior back to those before it, in proportion to what they gave it. */
static pg_attribute_always_inline void
smooth_scaled(Trellis *trellis, int k)
{
	const double *restrict moves = trellis->moves;
	double *restrict ratios = trellis->work;
	double *restrict gains = trellis->work + k;
	double *restrict pairs = trellis->pairs;

	for (int t = trellis->n - 2; t >= 0; t--)
	{
		double *restrict row = trellis->rows + (size_t) t * k;

		CHECK_FOR_INTERRUPTS();
		move_on(moves, row, ratios, k);
		for (int j = 0; j + QUAD <= k; j += QUAD)
			*(Quad *) (ratios + j) = *(const Quad *) (row + k + j) / *(const Quad *) (ratios + j);
		for (int j = k - k % QUAD; j < k; j++)
			ratios[j] = row[k + j] / ratios[j];
#pragma GCC unroll 8
		for (int i = 0; i < k; i++)
			add_scaled(pairs + (size_t) i * k, ratios, row[i], k);
		move_on(trellis->moves_back, ratios, gains, k);
		multiply(row, row, gains, k);
	}
	for (size_t cell = 0; cell < (size_t) k * k; cell++)
		pairs[cell] *= moves[cell];
}

#define SMOOTH(size) smooth_scaled(trellis, size)

static FOUR_LANES void
smooth_quickly(Trellis *trellis)
{
	WITH_CONSTANT_SIZE(trellis->k, SMOOTH);
}

static void
smooth_in_logs(Trellis *trellis)
{
	int k = trellis->k;
	double *shares = trellis->work;
	double *posterior = trellis->work + k;

	trellis_last(trellis, trellis_row(trellis, trellis->n - 1));
	for (int t = trellis->n - 2; t >= 0; t--)
	{
		double *row = trellis_row(trellis, t);

		CHECK_FOR_INTERRUPTS();
		memset(posterior, 0, k * sizeof(double));
		for (int j = 0; j < k; j++)
		{
			if (row[k + j] == 0)
				continue;
			arrivals(trellis, row, j, shares);
			normalize_logs(shares, k);
			for (int i = 0; i < k; i++)
			{
				posterior[i] += shares[i] * row[k + j];
				trellis->pairs[(size_t) i * k + j] += shares[i] * row[k + j];
			}
		}
		memcpy(row, posterior, k * sizeof(double));
	}
}

void
trellis_smooth(Trellis *trellis, double *move_counts, double weight)
{
	size_t cells = (size_t) trellis->k * trellis->k;

	memset(trellis->pairs, 0, cells * sizeof(double));
	if (trellis->in_logs)
		smooth_in_logs(trellis);
	else
		smooth_quickly(trellis);
	for (size_t cell = 0; move_counts != NULL && cell < cells; cell++)
		move_counts[cell] += weight * trellis->pairs[cell];
}

void
trellis_path(const Trellis *trellis, Random *random, int *path)
{
	int k = trellis->k;
	double *shares = trellis->work;

	for (int t = trellis->n - 1; t >= 0; t--)
	{
		const double *row = trellis_row(trellis, t);

		CHECK_FOR_INTERRUPTS();
		if (t == trellis->n - 1)
			memcpy(shares, row, k * sizeof(double));
		else if (trellis->in_logs)
			arrivals(trellis, row, path[t + 1], shares);
		else
			for (int i = 0; i < k; i++)
				shares[i] = row[i] * trellis->moves[(size_t) i * k + path[t + 1]];
		if (trellis->in_logs)
			normalize_logs(shares, k);
		path[t] = random != NULL ? random_choice(random, shares, k) : first_largest(shares, k);
	}
}
