/*
 * A model does not store the covariance of all its parameters, and a profile may have few rows. So
 * rows are drawn from the model, with as many gaps as it was learnt with. Their scores give the
 * information, and the way in which their probabilities follow each parameter gives its effect.
 */
#include "learn/profile/model_error.h"

#include "infer/sampling/forward.h"
#include "learn/em/axes.h"
#include "learn/em/climb.h"
#include "learn/profile/items.h"
#include "learn/profile/confusion.h"
#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"
#include "model/nodes/estimates.h"

#define STEP 1e-5
#define FEWEST_DRAWS 4000
#define DRAWS_PER_PARAMETER 20

/* Added to each parameter's information, so that a probability of 0 has no error. */
#define LEAST_INFORMATION 0.05

/* Where the model has next to no error, the factor for its misfit is mostly noise. */
#define LEAST_ADDED 0.005
#define MOST_MISFIT 100.0

typedef struct Draws
{
	Model *model;
	const double *shares;
	int k;
	int n;
	Value **rows;
	double *weights; /* which give the classes the profile's shares */
	double *log_likelihoods;
	double *q;
	Confusion *confusion;
	Confusion *as_learnt; /* under the model's own shares */
	int64 n_estimates;
	double *estimates;
} Draws;

static void
draw_row(const Draws *draws, const Ancestry *ancestry, const Items *items, const double *answered,
		 Random *random, Value *row)
{
	const Schema *schema = draws->model->schema;

	draw_forward(ancestry, NULL, random, row);
	for (int v = 0; v < schema->n; v++)
		if (schema->vars[v]->hidden || (items->is_item[v] && random_uniform(random) > answered[v]))
			row[v] = unknown_value(schema->vars[v]->kind);
}

static double *
answered_shares(const Model *model)
{
	double *shares = new_array(double, model->schema->n);

	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];
		const Family *family = model->nodes[v]->family;

		if (var->margin != NULL)
			shares[v] = sum_of(var->margin, kind_is_number(var->kind) ? 1 : var->n_states);
		else
			shares[v] = family->counts != NULL ? family_total(family) : INFINITY;
		shares[v] /= totals_size(&model->totals);
	}
	return shares;
}

static void
draw_rows(Draws *draws, int wanted)
{
	const Model *model = draws->model;
	const Ancestry *ancestry = ancestry_create(model);
	const double *answered = answered_shares(model);
	Items *items = items_create(inference_create(model));
	Random random = random_stream(1, 0);
	double likelihoods[MAX_PROFILED_CLASSES];
	int k = draws->k;

	draws->rows = new_array(Value *, wanted);
	draws->weights = new_array(double, wanted);
	draws->log_likelihoods = new_array(double, wanted);
	draws->q = new_array(double, (int64) wanted *k);
	draws->confusion = confusion_create(k);
	draws->as_learnt = confusion_create(k);
	for (int i = 0; i < wanted; i++)
	{
		Value *row = draws->rows[draws->n] = unknown_row(model->schema);
		double *q = draws->q + (size_t) draws->n * k;

		draw_row(draws, ancestry, items, answered, &random, row);
		draws->log_likelihoods[draws->n] = items_likelihoods(items, row, likelihoods);
		if (!(draws->log_likelihoods[draws->n] > -INFINITY))
			continue;
		class_probabilities(likelihoods, items->prior, k, q);
		confusion_add(draws->as_learnt, q, 1);
		draws->weights[draws->n] = class_probabilities(likelihoods, draws->shares, k, q) /
								   dot(likelihoods, items->prior, k);
		confusion_add(draws->confusion, q, draws->weights[draws->n++]);
	}
}

/*
 * After a step along one axis: each row's score, and then the slopes. Those are the k by k sum of
 * q times the slope of q', followed by the slopes of the model's estimates.
 */
static void
follow_step(const Draws *draws, double *scores, double *slopes)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Items *items = items_create(inference_create(draws->model));
	double likelihoods[MAX_PROFILED_CLASSES];
	double moved[MAX_PROFILED_CLASSES];
	size_t k = draws->k;

	for (int i = 0; i < draws->n; i++)
	{
		const double *q = draws->q + i * k;
		double log_likelihood = items_likelihoods(items, draws->rows[i], likelihoods);

		CHECK_FOR_INTERRUPTS();
		if (!(log_likelihood > -INFINITY))
			continue;
		scores[i] = (log_likelihood - draws->log_likelihoods[i]) / STEP;
		class_probabilities(likelihoods, draws->shares, draws->k, moved);
		add_scaled(moved, q, -1, draws->k);
		for (size_t a = 0; a < k; a++)
			add_scaled(slopes + a * k, moved, draws->weights[i] * q[a] / STEP, draws->k);
	}
	model_estimates(draws->model, slopes + k * k);
	add_scaled(slopes + k * k, draws->estimates, -1, draws->n_estimates);
	scale_by(slopes + k * k, 1 / STEP, draws->n_estimates);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/* Turns the slopes along the n axes into the effects of n independent errors. */
static bool
whiten(const Draws *draws, const double *scores, int n, double *slopes, int64 width)
{
	double *factor = new_array(double, (int64) n *n);
	double scale = totals_effective_size(&draws->model->totals) / draws->n;

	for (int64 a = 0; a < n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int64 b = a; b < n; b++)
			factor[a * n + b] = scale * dot(scores + a * draws->n, scores + b * draws->n, draws->n);
		factor[a * n + a] += fmax(LEAST_INFORMATION, 1e-10 * factor[a * n + a]);
	}
	if (!triangle_factor(factor, n, 0))
		return false;
	for (int64 a = 0; a < n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		scale_by(slopes + a * width, 1 / factor[a * n + a], width);
		for (int64 b = a + 1; b < n; b++)
			add_scaled(slopes + b * width, slopes + a * width, -factor[a * n + b], width);
	}
	return true;
}

/* How much a design adds to Kish's effect, by the variances stored for the items' probabilities. */
static double
design_effect(const Model *model, const double *effects, int n, int64 width)
{
	double stored = 0;
	double drawn = 0;

	for (int i = 0; design_is_declared(model->totals.design) && i < model->n_nodes;
		 effects += node_estimates(model->nodes[i++]))
	{
		const ModelNode *node = model->nodes[i];

		if (!node->kind->has_probabilities || i == model->target || node->family->n_given == 0)
			continue;
		for (int64 e = 0; e < node_estimates(node); e++)
		{
			if (isnan(estimate_variance(node, e)))
				continue;
			stored += estimate_variance(node, e);
			for (int64 a = 0; a < n; a++)
				drawn += pow(effects[a * width + e], 2);
		}
	}
	return drawn > 0 ? stored / drawn : 1;
}

/*
 * Real answers fit their model less well than drawn ones, and pin it down less. This factor makes
 * up the difference from the variances that the model has stored for its shares.
 */
static double
misfit_effect(const Draws *draws, const double *effects, int n, int64 width, double effect)
{
	const Model *model = draws->model;
	double stored = 0;
	double drawn = 0;
	double known; /* the variance that the shares would have if the items' parameters were known */

	if (!confusion_finish(draws->as_learnt, 1e-8 * draws->n))
		return 0;
	known = confusion_share_variance(draws->as_learnt) / totals_effective_size(&model->totals);
	for (int i = 0; i < model->target; i++)
		effects += node_estimates(model->nodes[i]);
	for (int c = 0; c < draws->k; c++)
	{
		stored += estimate_variance(model->nodes[model->target], c);
		for (int64 a = 0; a < n; a++)
			drawn += pow(effects[a * width + c], 2);
	}

	/* Inverting the information of a finite number of draws overstates a variance by this much. */
	drawn *= 1 - (double) n / draws->n;
	return stored > 0 && known > 0
			   ? fmin((stored - effect * known) / fmax(drawn - known, LEAST_ADDED * known),
					  MOST_MISFIT)
			   : 0;
}

/* The shares follow the change in q, and the means follow both. */
static void
add_source(ModelError *error, const Draws *draws, const double *products, double scale)
{
	const Confusion *confusion = draws->confusion;
	int64 k = draws->k;
	double *shares = error->shares + error->n * k;
	double *means = error->means + error->n * k * k;
	double sums[MAX_PROFILED_CLASSES] = {0};

	for (int64 a = 0; a < k; a++)
		add_scaled(sums, products + a * k, scale, k);
	confusion_solve(confusion, sums, shares);
	for (int64 a = 0; a < k; a++)
		for (int64 j = 0; j < k; j++)
		{
			add_scaled(means + a * k, products + j * k, -scale * confusion->inverse[a * k + j], k);
			add_scaled(means + a * k, confusion->tilts + (a * k + j) * k, -shares[j], k);
		}
	for (int64 a = 0; a < k; a++)
		shares[a] *= confusion->sizes[a] / sum_of(confusion->sizes, draws->k);
	error->n++;
}

ModelError
model_error(Model *model, const double *shares, double effect)
{
	EmTask task = {.model = model};
	Axes axes = model_axes(model);
	int wanted = Max(FEWEST_DRAWS, DRAWS_PER_PARAMETER * axes.n);
	Draws draws = {model, shares, model->schema->vars[model->target]->n_states};
	int64 squared = (int64) draws.k * draws.k;
	int64 size = 0;
	int64 width;
	ModelError error = {0};
	double *fit;
	double *x;
	double *scores;
	double *slopes;
	double scale;

	for (int i = 0; i < model->n_nodes; i++)
	{
		size += node_cells(model->nodes[i]);
		draws.n_estimates += node_estimates(model->nodes[i]);
	}
	width = squared + draws.n_estimates;
	memory_require(((double) wanted * (axes.n + model->schema->n + draws.k) +
					(double) axes.n * (double) (axes.n + 2 * width)) *
					   sizeof(double),
				   "the model's own error", "set option \"model_error\" to false");
	fit = new_array(double, size);
	x = new_array(double, size);
	node_coordinates.read(&task, fit);
	node_coordinates.write(&task, fit);
	draws.estimates = new_array(double, draws.n_estimates);
	model_estimates(model, draws.estimates);
	draw_rows(&draws, wanted);

	scores = new_array(double, (int64) axes.n *draws.n);
	slopes = new_array(double, axes.n *width);
	for (int64 a = 0; a < axes.n; a++)
	{
		set_equal(x, fit, size);
		axis_step(&axes.items[a], x, STEP);
		node_coordinates.write(&task, x);
		follow_step(&draws, scores + a * draws.n, slopes + a * width);
	}
	confusion_finish(draws.confusion, 1e-8 * draws.n);
	if (draws.confusion->inverse == NULL || !whiten(&draws, scores, axes.n, slopes, width))
		bad_data(errmsg("the sampling error of the model cannot be found"),
				 errhint("Set option \"model_error\" to false."));
	scale = sqrt(fmax(design_effect(model, slopes + squared, axes.n, width),
					  misfit_effect(&draws, slopes + squared, axes.n, width, effect)));
	error.shares = new_array(double, (int64) axes.n *draws.k);
	error.means = new_array(double, axes.n *squared);
	for (int64 a = 0; a < axes.n; a++)
		add_source(&error, &draws, slopes + a * width, scale);
	return error;
}
