/*
 * The covariance is a sandwich of the rows' gradients (Binder 1983). The design effects are the
 * first-order ones of Rao and Scott (1984).
 *
 * A replicate takes one Newton step from the estimate. The evidence divides the log likelihood's
 * gain over the base rates by the target's design effect, which is cautious about inputs that vary
 * within clusters.
 */
#include "learn/logit/logistic_design.h"

#include "math/vector.h"
#include "model/design/sandwich.h"

/* Counts found by subtraction can be off zero by this share of all the rows. */
#define ROUNDING 1e-12

typedef struct Gradients
{
	const Newton *newton;
	SlotRows *page; /* of one row */
} Gradients;

/*
 * A row's scores are its class's indicators less their means, and then its outcomes times what it
 * has in each slot. The outcomes are those indicators or, if there is one score, the class's rank.
 */
typedef struct Products
{
	const Predictors *predictors;
	int n_classes;
	int n_outcomes;
	double *rates;
	double *ranks; /* centred, with a variance of 1 */
	double weight; /* of all the rows */
	ScoreCovariance covariance;
} Products;

static bool
is_complete(const Schema *schema, const Value *row)
{
	for (int v = 0; v < schema->n; v++)
		if (!value_is_known(row[v], schema->vars[v]->kind))
			return false;
	return true;
}

static bool
score_gradient(void *argument, Value *row, double *scores)
{
	const Gradients *gradients = argument;
	const Predictors *predictors = gradients->newton->predictors;
	Batch one = {.n_rows = 1, .stride = 1, .values = row, .weights = &(double){1}};

	if (!is_complete(predictors->schema, row))
		return false;
	page_fill(predictors, gradients->page, &one);
	page_gradients(predictors, gradients->page, gradients->newton->parameters, scores);
	return true;
}

/* Adds the change in the parameters that raises one slot's score of a class by "amount". */
static void
raise_slot(const Predictors *predictors, int slot, int class, double amount, double *change)
{
	for (int t = 0; slot == 0 && t < predictors->n_thresholds; t++)
		change[first_threshold(predictors) + t] -= amount;
	for (int k = 0; predictors->columns[slot] >= 0 && k < predictors->n_scores; k++)
		if (predictors->n_scores == 1 || class == 0 || class == k + 1)
			change[slot_parameter(predictors, slot) + k] += amount;
}

/* Adds to the meat the part of the curvature that lies along a change in the parameters. */
static void
add_curvature_along(const Newton *newton, const double *change, double *meat)
{
	size_t n = newton->predictors->size;
	double *pull = new_array(double, (int64) n);
	double length;

	CHECK_FOR_INTERRUPTS();
	for (size_t a = 0; a < n; a++)
		for (size_t b = 0; change[a] != 0 && b < n; b++)
			pull[b] += change[a] * newton->sums.curvature[Min(a, b) * n + Max(a, b)];
	length = dot(pull, change, (int) n);
	for (size_t a = 0; length > 0 && a < n; a++)
		if (pull[a] != 0)
			add_scaled(meat + a * n, pull, pull[a] / length, (int) n);
	pfree(pull);
}

/* With one score, the state has only the first class or only the last, and "class" is that one. */
static bool
is_separated(const Logistic *logistic, int slot, int class)
{
	const Logit *logit = &logistic->logit;
	double count = slot_counts(logit, slot)[class];
	double none = ROUNDING * slot_weight(logit, 0);

	if (slot_weight(logit, slot) <= none)
		return false;
	if (logistic->predictors->n_scores > 1)
		return count <= none && slot_counts(logit, 0)[class] > 0;
	return (class == 0 || class == logit->slots->n_classes - 1) &&
		   slot_weight(logit, slot) - count <= none;
}

/*
 * The rows of a state that separates the classes all agree, so a sandwich would take its effect to
 * be well known. It gets the variance that the model expects of those rows.
 */
static void
allow_for_separation(const Logistic *logistic, const Newton *newton, int index, double *meat)
{
	const Predictors *predictors = logistic->predictors;
	const Input *input = &predictors->slots->inputs[index];
	int end = input->first + input_gap(input);
	double *change = new_array(double, predictors->size);

	for (int slot = input->first; slot < end; slot++)
		for (int class = 0; class < predictors->slots->n_classes; class ++)
		{
			if (!is_separated(logistic, slot, class))
				continue;
			set_zero(change, predictors->size);
			raise_slot(predictors, predictors->columns[slot] >= 0 ? slot : 0, class, 1, change);

			/* A reference rises with the constant, while the other states fall back. */
			for (int other = input->first; predictors->columns[slot] < 0 && other < end; other++)
				raise_slot(predictors, other, class, -1, change);
			add_curvature_along(newton, change, meat);
		}
	pfree(change);
}

/*
 * The prior's precision joins the meat. The result is then the posterior covariance wherever the
 * rows vary as the model expects, and the prior's wherever they say nothing.
 */
static void
set_covariance(Logistic *logistic, const Newton *newton, const Counts *counts)
{
	const Predictors *predictors = logistic->predictors;
	int n = predictors->size;
	ScoreCovariance meat = score_covariance(counts, n, score_gradient,
											&(Gradients){newton, page_create(predictors, 1)});

	add_scaled(meat.matrix, newton->prior, newton->precision, (int64) n * n);
	for (int i = 0; i < predictors->slots->n_inputs; i++)
		if (predictors->slots->inputs[i].kind == INPUT_STATES)
			allow_for_separation(logistic, newton, i, meat.matrix);
	logistic->covariance = sandwich(logistic->covariance, meat.matrix, n);
	logistic->freedom = meat.freedom;
	pfree(meat.matrix);
}

static Products
products_create(const Logistic *logistic)
{
	const Predictors *predictors = logistic->predictors;
	int n = predictors->slots->n_classes;
	Products products = {.predictors = predictors,
						 .n_classes = n,
						 .n_outcomes = predictors->n_scores == 1 ? 1 : n,
						 .rates = copy_array(double, slot_counts(&logistic->logit, 0), n),
						 .ranks = new_array(double, n),
						 .weight = slot_weight(&logistic->logit, 0)};
	double below = 0;
	double variance = 0;

	scale_by(products.rates, 1 / products.weight, n);
	for (int k = 0; k < n; k++)
	{
		products.ranks[k] = below + products.rates[k] / 2 - 0.5;
		variance += products.rates[k] * products.ranks[k] * products.ranks[k];
		below += products.rates[k];
	}
	scale_by(products.ranks, variance > 0 ? 1 / sqrt(variance) : 0, n);
	return products;
}

static size_t
product_of(const Products *products, int slot, int outcome)
{
	return products->n_classes + (size_t) slot * products->n_outcomes + outcome;
}

/* Each indicator is scaled so that its squares add up to a chi-square. */
static bool
score_products(void *argument, Value *row, double *scores)
{
	const Products *products = argument;
	const Slots *slots = products->predictors->slots;
	int class = row[products->predictors->target].code;
	double *outcomes = scores + product_of(products, 0, 0);

	if (!is_complete(products->predictors->schema, row))
		return false;
	for (int k = 0; k < products->n_classes; k++)
		if (products->rates[k] > 0)
			scores[k] = ((k == class) - products->rates[k]) / sqrt(products->rates[k]);
	set_equal(outcomes, products->n_outcomes == 1 ? &products->ranks[class] : scores,
			  products->n_outcomes);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		add_scaled(scores +
					   product_of(products, input->first + input_place(input, row[input->var]), 0),
				   outcomes, input_multiplier(input, row[input->var]), products->n_outcomes);
	return true;
}

/* As a multiple of what a simple random sample gives for a score whose variance is 1. */
static double
relative_covariance(const Products *products, size_t a, size_t b)
{
	return products->covariance.matrix[a * products->covariance.n + b] / products->weight;
}

/* The degrees of freedom of a chi-square over states that have these shares. */
static int
contrasts_of(const double *shares, int n)
{
	int used = 0;

	for (int i = 0; i < n; i++)
		used += shares[i] > 0;
	return Max(used - 1, 1);
}

/*
 * That of the classes' shares, or of their mean rank if that is more. It depends on neither the
 * inputs nor the form of the model, so it is the same for all models of the same rows.
 */
static double
target_effect(const Products *products)
{
	double shares = 0;
	double rank = 0;

	for (int k = 0; k < products->n_classes; k++)
	{
		shares += relative_covariance(products, k, k);
		for (int l = 0; l < products->n_classes; l++)
			rank += products->ranks[k] * products->ranks[l] *
					sqrt(products->rates[k] * products->rates[l]) *
					relative_covariance(products, k, l);
	}
	return fmax(shares / contrasts_of(products->rates, products->n_classes), rank);
}

/* That of an input's association with the target. */
static double
input_effect(const Products *products, const Input *input)
{
	const double *means = products->predictors->means;
	bool is_line = input->kind == INPUT_LINE;
	double sum = 0;

	for (int slot = input->first; slot < input->first + input_gap(input); slot++)
		for (int k = 0; (is_line || means[slot] > 0) && k < products->n_outcomes; k++)
		{
			size_t own = product_of(products, slot, k);
			size_t all = product_of(products, 0, k);

			sum += (relative_covariance(products, own, own) -
					2 * means[slot] * relative_covariance(products, own, all) +
					means[slot] * means[slot] * relative_covariance(products, all, all)) /
				   (is_line ? 1 : means[slot]);
		}
	return sum / contrasts_of(means + input->first, input_gap(input)) /
		   (products->n_outcomes == 1 ? 1 : contrasts_of(products->rates, products->n_classes));
}

static void
set_design_effects(Logistic *logistic, const Counts *counts)
{
	const Slots *slots = logistic->predictors->slots;
	Products products = products_create(logistic);
	double *effects = new_array(double, slots->n_inputs + 1);

	products.covariance = score_covariance(counts, (int) product_of(&products, slots->n, 0),
										   score_products, &products);

	/* Strata may fix the target's shares well, but do little for its relations. */
	effects[0] = fmax(target_effect(&products),
					  totals_size(&counts->totals) / totals_effective_size(&counts->totals));
	for (int i = 0; i < slots->n_inputs; i++)
		effects[i + 1] = fmax(input_effect(&products, &slots->inputs[i]), 0);
	logistic->design_effects = effects;
	pfree(products.covariance.matrix);
}

void
logistic_follow_design(Logistic *logistic, const Newton *newton, const Counts *counts)
{
	set_covariance(logistic, newton, counts);
	set_design_effects(logistic, counts);
}
