/*
 * Fitting the logit of class membership. Each M step is one step of Newton's method, halved until
 * it gains (Bandeen-Roche et al. 1997).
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

/* The curvature is found anew once some parameter has moved this far. */
#define STALE 0.02

#define LONGEST_STEP 5.0
#define MOST_HALVINGS 20
#define LEAST_SHARE 1e-300

/* Adds a term times each class's amount to sums that are laid out as the parameters. */
static inline void
add_term(double *sums, DesignTerm term, const double *amounts, double weight, int k)
{
	if (term.column >= 0)
		add_scaled(sums + (size_t) term.column * (k - 1), amounts + 1, weight * term.x, k - 1);
}

static void
settle_anew(ClassLogit *logit)
{
	Membership *membership = logit->membership;

	set_equal(logit->settled_at, logit->node.params, membership->size);
	membership_refresh(membership);
	logit->normalizer = patterns_settle(logit->patterns, logit->fitted, logit->table->params);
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

/* Minus the second derivatives of the objective. */
static double *
curvature(const ClassLogit *logit)
{
	int m = logit->membership->k - 1;
	int n = logit->node.width;
	double *matrix = patterns_curvature(logit->patterns);

	for (int i = 0; i < n; i++)
		for (int j = i; j < n; j++)
			matrix[i * n + j] = matrix[j * n + i] =
				matrix[i * n + j] +
				logit->penalty[i / m * logit->membership->n_columns + j / m] *
					((i % m == j % m) - 1.0 / (m + 1)) +
				(i == j) * RIDGE * logit->patterns->total;
	return matrix;
}

/* False if the curvature cannot be factored. */
static bool
update_factor(ClassLogit *logit)
{
	int n = logit->node.width;

	for (int i = 0; i < n; i++)
		logit->has_factor &= fabs(logit->node.params[i] - logit->factored_at[i]) < STALE;
	if (logit->has_factor)
		return true;
	set_equal(logit->factored_at, logit->node.params, n);
	set_equal(logit->factor, curvature(logit), (int64) n * n);
	logit->has_factor = n > 0 && triangle_factor(logit->factor, n, 0);
	return logit->has_factor;
}

static void
logit_estimate(ModelNode *node, const Schema *schema)
{
	ClassLogit *logit = logit_of(node);
	int n = node->width;
	double before = objective(logit);
	double *start = copy_array(double, node->params, n);
	double *step = new_array(double, n);
	double length = 1;

	logit_gradient(node, schema, start, step);
	if (!update_factor(logit))
		return;
	triangle_solve_transposed(logit->factor, n, n, step);
	triangle_solve(logit->factor, n, n, step);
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

	memory_require(6.0 * membership->size * membership->size * sizeof(double),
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
	logit->patterns = patterns_create(membership, rows);
	logit->settled_at = new_array(double, membership->size);
	logit->factored_at = new_array(double, membership->size);
	logit->factor = new_array(double, (int64) membership->size * membership->size);
	logit->fitted = new_array(double, membership->size);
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
	logit->has_factor = false;
	settle_anew(logit);
}

void
class_logit_begin(ClassLogit *logit)
{
	class_logit_settle(logit);
	set_zero(logit->node.family->counts, logit->node.width);
	logit->node.family->counts[logit->node.width] = 1;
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
