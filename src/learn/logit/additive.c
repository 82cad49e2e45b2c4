/*
 * Fitting an additive logit.
 *
 * L-BFGS finds the mode, preconditioned by each term's own block of the curvature. The same blocks
 * give Laplace's approximation to each term's evidence, which MacKay's (1992) update climbs: a
 * variance becomes the squared length of its coefficients over the number that the rows determine.
 */
#include "learn/logit/additive.h"

#include "math/special.h"
#include "math/vector.h"

#define ENOUGH_GAIN 1e-4
#define MIN_VARIANCE 1e-6
#define MAX_VARIANCE 1e3

/* A family's variance counts as this many coefficients of a term, and its start as this many terms.
 */
#define POOLING 1.5
#define ANCHORING 0.1

/* The variances and the mode are improved in turns, and neither needs to converge in between. */
#define ROUNDS 6
#define ROUNDS_FROM_SAMPLE 2
#define UPDATES_IN_ROUND 3
#define PASSES_IN_ROUND 6

/* Bounds the steps of the intercept of a class without rows. */
#define INTERCEPT_PRECISION 1e-3

static const double first_variances[N_FAMILIES][N_PARTS] = {
	[FAMILY_NOMINAL] = {0.1, 0.02, 0.02, 0.1},
	[FAMILY_ORDERED] = {0.01, 0.05, 0.05, 0.1},
	[FAMILY_ITEMS] = {0.1}};

static void
precondition(void *argument, double *vector)
{
	const Additive *additive = argument;
	int width = additive->slots->width;
	double *next = vector + width;

	/* Each term is left only what the intercept cannot do, so that they do not all do that too. */
	for (int k = 0; k < width; k++)
		vector[k] /= additive->sums.curvature[k] + INTERCEPT_PRECISION;
	for (int t = 0; t < additive->slots->n_inputs; t++)
	{
		const Term *term = &additive->terms[t];

		for (int k = 0; k < width; k++, next += term_size(term))
		{
			const Block *block = &additive->blocks[(size_t) t * width + k];

			block_solve(term, block, next);
			if (term->n_shapes > 0)
				next[term_size(term) - 1] -= vector[k];
		}
	}
}

double
base_score(const double *classes, int width, int score)
{
	return width == 1 ? log((classes[1] + 0.5) / (classes[0] + 0.5))
					  : log((classes[score] + 0.5) * width / sum_of(classes, width));
}

Additive *
additive_create(const Binning *binning, const Schema *schema, const double *classes)
{
	Additive *additive = new_object(Additive);
	const Slots *slots = additive->slots = binning->slots;
	int width = slots->width;

	memcpy(additive->pooled, first_variances, sizeof(first_variances));
	additive->terms = new_array(Term, slots->n_inputs);
	additive->blocks = new_array(Block, (int64) slots->n_inputs * width);
	additive->size = width;
	for (int t = 0; t < slots->n_inputs; t++)
	{
		Term *term = &additive->terms[t];

		term_init(term, binning, t, schema->vars[slots->inputs[t].var]);
		set_equal(term->variances, first_variances[term->family], N_PARTS);
		for (int k = 0; k < width; k++)
			additive->blocks[(size_t) t * width + k] =
				(Block){new_array(double, term->n_slots),
						new_array(double, term->n_shapes * term->n_shapes)};
		additive->size += (int64) width * term_size(term);
	}
	additive->coefficients = new_array(double, additive->size);
	additive->gradient = new_array(double, additive->size);
	additive->effects = new_array(double, (int64) slots->n *width);
	additive->sums.gradient = new_array(double, (int64) slots->n *width);
	additive->sums.curvature = new_array(double, (int64) slots->n *width);
	additive->lbfgs =
		(Lbfgs){additive->size, precondition, additive, 1 / sqrt(slots->n_inputs + 1.0)};

	for (int k = 0; k < width; k++)
		additive->coefficients[k] = base_score(classes, width, k);
	return additive;
}

void
additive_use(Additive *additive, SlotPass pass, void *rows, SlotSlices *slices)
{
	additive->pass = pass;
	additive->rows = rows;
	additive->slices = slices;
}

static void
pass_in_memory(void *argument, const double *effects, SlotSums *sums)
{
	slot_slices_sum(argument, effects, sums);
}

void
additive_use_rows(Additive *additive, SlotRows *rows)
{
	SlotSlices *slices = slot_slices_of_rows(rows);

	additive_use(additive, pass_in_memory, slices, slices);
}

static void
expand(Additive *additive)
{
	size_t width = additive->slots->width;
	const double *next = additive->coefficients + width;

	set_equal(additive->effects, additive->coefficients, width);
	for (const Term *term = additive->terms; term < additive->terms + additive->slots->n_inputs;
		 term++)
		for (size_t k = 0; k < width; k++, next += term_size(term))
			term_expand(term, next, additive->effects + term->input->first * width + k, width);
}

/* Sets the objective and its gradient from the sums. */
static void
add_prior(Additive *additive)
{
	size_t width = additive->slots->width;
	int64 at = width;

	additive->objective = additive->sums.log_likelihood;
	for (const Term *term = additive->terms; term < additive->terms + additive->slots->n_inputs;
		 term++)
		for (size_t k = 0; k < width; k++, at += term_size(term))
		{
			term_contract(term, additive->sums.gradient + term->input->first * width + k, width,
						  additive->gradient + at);
			additive->objective +=
				term_prior(term, additive->coefficients + at, additive->gradient + at);
		}
	set_equal(additive->gradient, additive->sums.gradient, width);
}

static void
evaluate(Additive *additive, bool with_curvature)
{
	int64 n = (int64) additive->slots->n * additive->slots->width;
	SlotSums sums = {0, additive->sums.gradient, with_curvature ? additive->sums.curvature : NULL};

	expand(additive);
	set_zero(sums.gradient, n);
	if (with_curvature)
		set_zero(sums.curvature, n);
	additive->pass(additive->rows, additive->effects, &sums);
	additive->sums.log_likelihood = sums.log_likelihood;
	add_prior(additive);
}

static void
measure_curvature(Additive *additive)
{
	size_t width = additive->slots->width;
	Block *block = additive->blocks;

	evaluate(additive, true);
	for (const Term *term = additive->terms; term < additive->terms + additive->slots->n_inputs;
		 term++)
		for (size_t k = 0; k < width; k++, block++)
			for (int b = 0; b < term->n_slots; b++)
				block->curvature[b] =
					fmax(additive->sums.curvature[(term->input->first + b) * width + k], 0);
}

static void
factor_blocks(Additive *additive)
{
	size_t width = additive->slots->width;

	for (int t = 0; t < additive->slots->n_inputs; t++)
		for (size_t k = 0; k < width; k++)
			block_factor(&additive->terms[t], &additive->blocks[t * width + k]);
	lbfgs_forget(&additive->lbfgs);
}

/* Shortens the move until it gains, and makes it. Returns the passes taken. */
static int
search_line(Additive *additive, double *move, double slope, int max_passes)
{
	double start = additive->objective;

	add_scaled(additive->coefficients, move, 1, additive->size);
	for (int pass = 1;; pass++)
	{
		double share;

		evaluate(additive, false);
		if (additive->objective >= start + ENOUGH_GAIN * slope || pass > max_passes)
			return pass;

		/* The top of the parabola through what is known; out of passes, the start. */
		share = fmin(fmax(slope / (2 * (start + slope - additive->objective)), 0.1), 0.5);
		if (pass == max_passes)
			share = 0;
		add_scaled(additive->coefficients, move, share - 1, additive->size);
		scale_by(move, share, additive->size);
		slope *= share;
	}
}

/* False if there was nothing to gain. */
static bool
climb(Additive *additive, int max_passes, double tolerance)
{
	int64 n = additive->size;
	double *move = new_array(double, 2 * n);
	double *change = move + n;
	int passes = 0;

	while (passes < max_passes)
	{
		double slope;

		lbfgs_direction(&additive->lbfgs, additive->gradient, move);
		slope = dot(additive->gradient, move, n);
		if (!(slope > tolerance))
			break;
		set_equal(change, additive->gradient, n);
		passes += search_line(additive, move, slope, 20);
		add_scaled(change, additive->gradient, -1, n);
		lbfgs_remember(&additive->lbfgs, move, change);
	}
	pfree(move);
	return passes > 0;
}

static void
find_mode(Additive *additive, int max_passes, double tolerance)
{
	measure_curvature(additive);
	factor_blocks(additive);
	climb(additive, max_passes, tolerance);
}

void
additive_fit(Additive *additive, int max_passes, double tolerance)
{
	find_mode(additive, max_passes, tolerance);
	slot_slices_end(additive->slices);
}

/* What a term's coefficients would be under its present variances, if the other terms held still.
 */
static PartSums
refit_term(Additive *additive, int t)
{
	const Term *term = &additive->terms[t];
	size_t width = additive->slots->width;
	double *pull = new_array(double, term->n_slots + term_size(term));
	double *coefficients = pull + term->n_slots;
	PartSums sums = {{0}};

	for (size_t k = 0; k < width; k++)
	{
		Block *block = &additive->blocks[t * width + k];

		for (int b = 0; b < term->n_slots; b++)
		{
			size_t cell = (term->input->first + b) * width + k;

			pull[b] = additive->sums.gradient[cell] + block->curvature[b] * additive->effects[cell];
		}
		term_contract(term, pull, 1, coefficients);
		block_factor(term, block);
		block_solve(term, block, coefficients);
		block_add_sums(term, block, coefficients, &sums);
	}
	for (int part = 0; width > 1 && part < N_PARTS; part++)
		sums.determined[part] *= (width - 1.0) / width;
	pfree(pull);
	return sums;
}

/* Each variance is drawn towards the geometric mean of its family's, and that towards its start. */
static void
update_variances(Additive *additive)
{
	double logs[N_FAMILIES][N_PARTS] = {{0}};
	double terms[N_FAMILIES][N_PARTS] = {{0}};

	for (int t = 0; t < additive->slots->n_inputs; t++)
	{
		Term *term = &additive->terms[t];
		PartSums sums = refit_term(additive, t);

		for (int part = 0; part < N_PARTS; part++)
		{
			double variance =
				(sums.squares[part] + POOLING * additive->pooled[term->family][part]) /
				(fmax(sums.determined[part], 0) + POOLING);

			if (!term->has[part])
				continue;
			variance = fmin(fmax(variance, MIN_VARIANCE), MAX_VARIANCE);
			term->variances[part] = variance / term->design_effect;
			logs[term->family][part] += log(variance);
			terms[term->family][part]++;
		}
	}
	for (int family = 0; family < N_FAMILIES; family++)
		for (int part = 0; part < N_PARTS; part++)
			if (terms[family][part] > 0)
				additive->pooled[family][part] =
					exp((logs[family][part] + ANCHORING * log(first_variances[family][part])) /
						(terms[family][part] + ANCHORING));
}

static void
alternate(Additive *additive, int rounds, double tolerance)
{
	find_mode(additive, PASSES_IN_ROUND, tolerance);
	for (int round = 0; round < rounds; round++)
	{
		measure_curvature(additive);
		for (int i = 0; i < UPDATES_IN_ROUND; i++)
			update_variances(additive);
		factor_blocks(additive);
		add_prior(additive);
		climb(additive, PASSES_IN_ROUND, tolerance);
	}
}

void
additive_learn_variances(Additive *additive)
{
	alternate(additive, ROUNDS, 0.1);
	additive_fit(additive, 40, 0.01);
}

void
additive_relearn(Additive *additive, double tolerance)
{
	alternate(additive, ROUNDS_FROM_SAMPLE, tolerance);
	climb(additive, 2 * PASSES_IN_ROUND, tolerance);
	slot_slices_end(additive->slices);
}
