/*
 * Fitting the logit of class membership. Each M step is one step of Newton's method, halved until
 * it gains (Bandeen-Roche et al. 1997). Rows with the same covariates are taken together.
 */
#include "learn/em/class_logit.h"

#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"

/*
 * The prior's standard deviations, of the effect of a state or of a number's standard deviation,
 * and of the effect of a gap. The first only keeps effects finite. The second is tight, since a few
 * rows with gaps must not decide the class of every later one.
 */
#define EFFECT_SD 5.0
#define GAP_SD 1.0

/* Added to the curvature, for each row, so that collinear covariates still give a step. */
#define RIDGE 1e-10

#define LONGEST_STEP 5.0
#define MOST_HALVINGS 20
#define LEAST_SHARE 1e-300

static DesignTerm
design_term(const Membership *membership, const Input *input, Value value)
{
	return (DesignTerm){membership->columns[input->first + input_place(input, value)],
						input_multiplier(input, value)};
}

static const DesignTerm *
pattern_terms(const ClassLogit *logit, int pattern)
{
	return logit->terms + (size_t) pattern * logit->n_terms;
}

/* Adds a term times each class's amount to sums that are laid out as the parameters. */
static inline void
add_term(double *sums, DesignTerm term, const double *amounts, double weight, int k)
{
	if (term.column >= 0)
		add_scaled(sums + (size_t) term.column * (k - 1), amounts + 1, weight * term.x, k - 1);
}

static void
settle_pattern(ClassLogit *logit, int pattern)
{
	int k = logit->membership->k;
	const DesignTerm *terms = pattern_terms(logit, pattern);
	double *logs = logit->logs + (size_t) pattern * k;
	double *p = logit->probabilities + (size_t) pattern * k;
	double weight = logit->weights[pattern];
	double first;

	set_zero(logs, k);
	for (int t = 0; t < logit->n_terms; t++)
		if (terms[t].column >= 0)
			add_scaled(logs + 1, logit->node.params + (size_t) terms[t].column * (k - 1),
					   terms[t].x, k - 1);
	set_equal(p, logs, k);
	first = k > 1 ? scores_to_probabilities(p, k, 0) : log(p[0] = 1);
	for (int c = 0; c < k; c++)
		logs[c] += first;
	logit->normalizer -= weight * first;
	add_scaled(logit->table->params, p, weight / logit->total, k);
	for (int t = 0; t < logit->n_terms; t++)
		add_term(logit->fitted, terms[t], p, weight, k);
}

static void
settle_anew(ClassLogit *logit)
{
	Membership *membership = logit->membership;

	set_equal(logit->settled_at, logit->node.params, membership->size);
	membership_refresh(membership);
	logit->normalizer = 0;
	set_zero(logit->fitted, membership->size);
	set_zero(logit->table->params, membership->k);
	for (int pattern = 0; pattern < logit->n_patterns; pattern++)
	{
		CHECK_FOR_INTERRUPTS();
		settle_pattern(logit, pattern);
	}
	for (int c = 0; c < membership->k; c++)
		logit->table->params[c] = fmax(logit->table->params[c], LEAST_SHARE);
	normalize_sum(logit->table->params, membership->k);
}

void
class_logit_settle(ClassLogit *logit)
{
	if (memcmp(logit->settled_at, logit->node.params, logit->node.width * sizeof(double)) != 0)
		settle_anew(logit);
}

/* The driver may hand an operation a copy of the node. */
static ClassLogit *
logit_of(const ModelNode *node)
{
	return node->owner;
}

/* Returns the log prior and, unless "gradient" is NULL, adds its gradient. */
static double
add_prior(const ClassLogit *logit, double *gradient)
{
	size_t n = logit->membership->n_columns;
	int k = logit->membership->k;
	const double *x = logit->node.params;
	double sum = 0;

	for (size_t b = 0; b < n; b++)
	{
		double mean = sum_of(x + b * (k - 1), k - 1) / k;

		for (size_t a = 0; a < n; a++)
			for (int c = 0; logit->penalty[b * n + a] != 0 && c < k - 1; c++)
			{
				double slope = -logit->penalty[b * n + a] * (x[b * (k - 1) + c] - mean);

				sum += slope * x[a * (k - 1) + c] / 2;
				if (gradient != NULL)
					gradient[a * (k - 1) + c] += slope;
			}
	}
	return sum;
}

static double
logit_log_prior(const ModelNode *node)
{
	return add_prior(logit_of(node), NULL);
}

static double
objective(ClassLogit *logit)
{
	const ModelNode *node = &logit->node;

	class_logit_settle(logit);
	return dot(node->params, node->family->counts, node->width) - logit->normalizer +
		   add_prior(logit, NULL);
}

static void
logit_gradient(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	ClassLogit *logit = logit_of(node);

	class_logit_settle(logit);
	set_equal(gradient, node->family->counts, node->width);
	add_scaled(gradient, logit->fitted, -node->family->counts[node->width], node->width);
	add_prior(logit, gradient);
}

/* For two columns, the second no earlier: a block with a cell for each two classes. */
static double *
curvature_block(const ClassLogit *logit, double *blocks, int a, int b)
{
	size_t m = logit->membership->k - 1;

	return blocks + ((size_t) a * logit->membership->n_columns + b) * m * m;
}

static void
add_curvature(const ClassLogit *logit, int pattern, double *spread, double *blocks)
{
	int m = logit->membership->k - 1;
	const DesignTerm *terms = pattern_terms(logit, pattern);
	const double *p = logit->probabilities + (size_t) pattern * (m + 1) + 1;

	for (int c = 0; c < m; c++)
		for (int d = 0; d < m; d++)
			spread[c * m + d] = logit->weights[pattern] * p[c] * ((c == d) - p[d]);
	for (int s = 0; s < logit->n_terms; s++)
		for (int t = s; terms[s].column >= 0 && t < logit->n_terms; t++)
			if (terms[t].column >= 0)
				add_scaled(curvature_block(logit, blocks, terms[s].column, terms[t].column), spread,
						   terms[s].x * terms[t].x, (int64) m * m);
}

/* Minus the second derivatives of the objective. */
static double *
curvature(const ClassLogit *logit)
{
	int m = logit->membership->k - 1;
	int n = logit->node.width;
	double *blocks = new_array(double, (int64) n *n);
	double *matrix = new_array(double, (int64) n *n);
	double *spread = new_array(double, (int64) m *m);

	for (int pattern = 0; pattern < logit->n_patterns; pattern++)
	{
		CHECK_FOR_INTERRUPTS();
		add_curvature(logit, pattern, spread, blocks);
	}
	for (int i = 0; i < n; i++)
		for (int j = i; j < n; j++)
			matrix[i * n + j] = matrix[j * n + i] =
				curvature_block(logit, blocks, i / m, j / m)[i % m * m + j % m] +
				logit->penalty[i / m * logit->membership->n_columns + j / m] *
					((i % m == j % m) - 1.0 / (m + 1)) +
				(i == j) * RIDGE * logit->total;
	return matrix;
}

static void
logit_estimate(ModelNode *node, const Schema *schema)
{
	ClassLogit *logit = logit_of(node);
	int n = node->width;
	double before = objective(logit);
	double *start = copy_array(double, node->params, n);
	double *step = new_array(double, n);
	double *factor = curvature(logit);
	double length = 1;

	logit_gradient(node, schema, start, step);
	if (n == 0 || !triangle_factor(factor, n, 0))
		return;
	triangle_solve_transposed(factor, n, n, step);
	triangle_solve(factor, n, n, step);
	for (int i = 0; i < n; i++)
		length = fmin(length, LONGEST_STEP / fabs(step[i]));
	for (int halvings = 0; halvings < MOST_HALVINGS; halvings++)
	{
		add_scaled(node->params, step, ldexp(length, -halvings), n);
		/* At the peak, rounding alone can lose this much. */
		if (objective(logit) >= before - 1e-12 * (fabs(before) + logit->normalizer))
			return;
		set_equal(node->params, start, n);
	}
}

static int
logit_width(const Family *family)
{
	return family->width - 1;
}

static double
logit_n_free(const ModelNode *node)
{
	return node->width;
}

static void
logit_to_coordinates(const ModelNode *node, const Schema *schema, double *x)
{
	set_equal(x, node->params, node->width);
}

static void
logit_from_coordinates(ModelNode *node, const Schema *schema, const double *x)
{
	set_equal(node->params, x, node->width);
}

/* It has only the operations that EM and gradient ascent call. */
static const NodeKind logit_node = {.column = VAR_CATEGORICAL,
									.factor = FACTOR_LIKELIHOOD,
									.width = logit_width,
									.n_free = logit_n_free,
									.estimate = logit_estimate,
									.log_prior = logit_log_prior,
									.to_coordinates = logit_to_coordinates,
									.from_coordinates = logit_from_coordinates,
									.gradient = logit_gradient};

static double *
count_bases(const Model *model, const Slots *slots, Dataset *rows)
{
	double *bases = new_array(double, slots->n);
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
	{
		const double *sizes =
			model->totals.weighting == WEIGHTING_SAMPLING ? batch->repeats : batch->weights;

		CHECK_FOR_INTERRUPTS();
		bases[0] += sum_of(sizes, batch->n_rows);
		for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
			for (int r = 0; r < batch->n_rows; r++)
				bases[input->first + input_place(input, batch_column(batch, input->var)[r])] +=
					sizes[r];
	}
	return bases;
}

/* The argument is a logit whose patterns are still its rows. */
static int
compare_rows(const void *a, const void *b, void *argument)
{
	const ClassLogit *logit = argument;
	const DesignTerm *one = pattern_terms(logit, *(const int *) a);
	const DesignTerm *other = pattern_terms(logit, *(const int *) b);

	CHECK_FOR_INTERRUPTS();
	for (int t = 1; t < logit->n_terms; t++)
	{
		if (one[t].column != other[t].column)
			return one[t].column - other[t].column;
		if (one[t].x != other[t].x)
			return one[t].x < other[t].x ? -1 : 1;
	}
	return 0;
}

/* Makes each row a pattern of its own. */
static void
read_rows(ClassLogit *logit, Dataset *rows)
{
	const Slots *slots = logit->membership->slots;
	int64 n_batches = 0;
	DesignTerm *term;
	const Batch *batch;

	logit->n_terms = 1 + slots->n_inputs;
	memory_require((double) rows->n_rows * ((double) logit->n_terms * sizeof(DesignTerm) +
											(2.0 * slots->n_classes + 3) * sizeof(double)),
				   "the covariates of the rows", "use fewer covariates or rows");
	term = logit->terms = new_array(DesignTerm, rows->n_rows * logit->n_terms);
	logit->weights = new_array(double, rows->n_rows);
	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
	{
		CHECK_FOR_INTERRUPTS();
		reserve_array(CurrentMemoryContext, int, logit->batch_starts, n_batches, b + 1);
		logit->batch_starts[b] = logit->n_patterns;
		for (int r = 0; r < batch->n_rows; r++)
		{
			logit->total += logit->weights[logit->n_patterns++] = batch->weights[r];
			*term++ = (DesignTerm){0, 1};
			for (int i = 0; i < slots->n_inputs; i++)
				*term++ = design_term(logit->membership, &slots->inputs[i],
									  batch_column(batch, slots->inputs[i].var)[r]);
		}
	}
}

/* Patterns keep the order of their first rows, so that an E step reads them in turn. */
static void
merge_patterns(ClassLogit *logit)
{
	int n = logit->n_patterns;
	int *order = new_array(int, n);
	int *run_of = logit->pattern_of = new_array(int, n);
	int *pattern_of_run = order;
	int run = 0;

	for (int r = 0; r < n; r++)
		order[r] = r;
	qsort_interruptible(order, n, sizeof(int), compare_rows, logit);
	for (int i = 1; i < n; i++)
		run_of[order[i]] = run += compare_rows(&order[i - 1], &order[i], logit) != 0;
	memset(pattern_of_run, -1, n * sizeof(int));
	logit->n_patterns = 0;
	for (int r = 0; r < n; r++)
	{
		int *pattern = &pattern_of_run[run_of[r]];
		double weight = logit->weights[r];

		if (*pattern < 0)
		{
			*pattern = logit->n_patterns++;
			logit->weights[*pattern] = 0;
			memmove(logit->terms + (size_t) *pattern * logit->n_terms, pattern_terms(logit, r),
					logit->n_terms * sizeof(DesignTerm));
		}
		logit->weights[*pattern] += weight;
		logit->pattern_of[r] = *pattern;
	}
	memory_free(order);
}

/* The prior is on the effects as bayes.effects shows them, so no state or class is special. */
static double *
prior_precision(const Membership *membership, bool smoothed)
{
	const Slots *slots = membership->slots;
	int64 n = membership->n_columns;
	double *penalty = new_array(double, n *n);
	double *weights = new_array(double, n);

	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		for (int place = smoothed ? 0 : input_gap(input); place < input->size; place++)
		{
			double sd = place == input_gap(input) ? GAP_SD : EFFECT_SD;

			CHECK_FOR_INTERRUPTS();
			membership_centred(membership, input, place, weights);
			for (int a = 0; membership->bases[input->first + place] > 0 && a < n; a++)
				if (weights[a] != 0)
					add_scaled(penalty + a * n, weights, weights[a] / (sd * sd), n);
		}
	return penalty;
}

ClassLogit *
class_logit_create(Model *model, Dataset *rows, bool smoothed)
{
	ClassLogit *logit = new_object(ClassLogit);
	const Slots *slots = membership_slots(model);
	Membership *membership = membership_create(model, slots, count_bases(model, slots, rows));
	Family *family = family_shape(model->schema, model->target, NULL, 0);

	memory_require(3.0 * membership->size * membership->size * sizeof(double),
				   "the effects of the covariates", "use fewer covariates, states or classes");
	membership->being_fitted = true;
	model->membership = logit->membership = membership;
	logit->model = model;
	logit->table = model->nodes[model->target];
	logit->table->params = new_array(double, membership->k);
	family->width = membership->size + 1;
	family->counts = new_array(double, family->width);
	logit->node = (ModelNode){&logit_node, family,		  membership->size, membership->parameters,
							  .when = -1,  .tied_to = -1, .owner = logit};
	logit->penalty = prior_precision(membership, smoothed);
	read_rows(logit, rows);
	merge_patterns(logit);
	logit->settled_at = new_array(double, membership->size);
	logit->fitted = new_array(double, membership->size);
	logit->logs = new_array(double, (int64) logit->n_patterns * membership->k);
	logit->probabilities = new_array(double, (int64) logit->n_patterns * membership->k);
	return logit;
}

void
class_logit_swap(ClassLogit *logit)
{
	ModelNode **place = logit != NULL ? &logit->model->nodes[logit->model->target] : NULL;

	if (place == NULL)
		return;
	*place = *place == logit->table ? &logit->node : logit->table;
	/* The driver counts a node's prior only if it is smoothed. */
	logit->node.alpha = 1;
}

void
class_logit_reset(ClassLogit *logit)
{
	if (logit == NULL)
		return;
	set_zero(logit->node.params, logit->node.width);
	settle_anew(logit);
}

void
class_logit_begin(ClassLogit *logit)
{
	class_logit_settle(logit);
	set_zero(logit->node.family->counts, logit->node.width);
	logit->node.family->counts[logit->node.width] = 1;
}

double
class_logit_expect(ClassLogit *logit, Star *star, const Batch *batch, int index, bool *done)
{
	const int *patterns = logit->pattern_of + logit->batch_starts[index];
	int k = logit->membership->k;
	double *sizes = new_array(double, k);
	double log_likelihood;

	for (int r = 0; r < batch->n_rows; r++)
		star_set_prior(star, r, logit->logs + (size_t) patterns[r] * k);
	log_likelihood = star_expect(star, batch, done);
	for (int r = 0; r < batch->n_rows; r++)
	{
		const DesignTerm *terms = pattern_terms(logit, patterns[r]);

		star_take_posterior(star, r, sizes);
		for (int t = 0; t < logit->n_terms; t++)
			add_term(logit->node.family->counts, terms[t], sizes, 1, k);
	}
	pfree(sizes);
	return log_likelihood;
}

void
class_logit_count(ClassLogit *logit, const Value *row, const double *posterior, double weight)
{
	const Membership *membership = logit->membership;
	const Slots *slots = membership->slots;
	double *counts = logit->node.family->counts;

	add_term(counts, (DesignTerm){0, 1}, posterior, weight, membership->k);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		add_term(counts, design_term(membership, input, row[input->var]), posterior, weight,
				 membership->k);
}

void
class_logit_isolate(ClassLogit *logit, const Value *row)
{
	double *prior = new_array(double, logit->membership->k);

	membership_logs(logit->membership, row, prior);
	normalize_logs(prior, logit->membership->k);
	class_logit_count(logit, row, prior, -1);
	pfree(prior);
}

void
class_logit_move(ClassLogit *logit, const int *places)
{
	int k = logit->membership->k;
	double *moved = new_array(double, k);

	for (int column = 0; column < logit->membership->n_columns; column++)
	{
		double *params = logit->node.params + (size_t) column * (k - 1);

		for (int c = 0; c < k; c++)
			moved[places[c]] = c > 0 ? params[c - 1] : 0;
		for (int c = 1; c < k; c++)
			params[c - 1] = moved[c] - moved[0];
	}
	settle_anew(logit);
}
