/*
 * A column has *features*, each 0 in a gap: first whether it was answered, and then its states, its
 * items, or its value and that value's square. A cell is the ratio of a feature's mean in a class
 * to the first's, so the chance of a gap may depend on the class.
 */
#include "learn/profile/columns.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/design/sandwich.h"

/* A class has no estimates unless its share of answers is this many standard errors above zero. */
#define CLEARLY_ANSWERED 2.0

typedef struct ColumnFit
{
	const Profiling *profiling;
	int index;
	const Variable *var;
	int width; /* the estimates in each class */
	int n_features;
	double *features; /* of one row */
	double *totals;	  /* of each feature */
	double *means;	  /* of each feature in each class */
	double *tilts;	  /* for each feature, the confusion's times its means */
	double *weights;  /* the expected weight of each class among those who answered */
	double *rows;	  /* the same, unweighted */
	double *changes;  /* in the means */
} ColumnFit;

typedef struct Squaring
{
	RowScorer scorer;
	void *argument;
	double *scores;
	ScoreCovariance covariance;
} Squaring;

void
row_probabilities(const Profiling *profiling, const Value *row, double *q)
{
	double total = 0;

	for (int c = 0; c < profiling->k; c++)
		total += q[c] = row[c].number * profiling->shares[c];
	scale_by(q, 1 / total, profiling->k);
}

/* Only the lower triangle of a covariance is kept up to date. */
static void
add_square(ScoreCovariance *covariance, const double *scores, double weight)
{
	for (int a = 0; a < covariance->n; a++)
		add_scaled(covariance->matrix + (size_t) a * covariance->n, scores, weight * scores[a],
				   a + 1);
}

static void
square_row(void *argument, Value *row, double weight, double repeats)
{
	Squaring *squaring = argument;

	if (squaring->scorer(squaring->argument, row, squaring->scores))
		add_square(&squaring->covariance, squaring->scores, weight);
}

/* The scorer must set every score. */
static ScoreCovariance
sampling_covariance(const Counts *counts, int n, RowScorer scorer, void *argument)
{
	Squaring squaring;

	if (counts->totals.design != NULL)
		return score_covariance(counts, n, scorer, argument);
	squaring = (Squaring){
		scorer, argument, new_array(double, n), {n, new_array(double, (int64) n *n), INFINITY}};
	rows_visit(counts->rows, square_row, &squaring);
	return squaring.covariance;
}

/* In the form of model/nodes/estimates.h, with the first "n" scores as the node's estimates. */
static void
record_covariance(ModelNode *node, const ScoreCovariance *covariance, int n, int n_totals)
{
	Json *variances = json_new_array();
	Json *triangle = json_new_array();

	for (int a = 0; a < n + n_totals; a++)
	{
		const double *line = covariance->matrix + (size_t) a * covariance->n;

		CHECK_FOR_INTERRUPTS();
		if (a < n)
			json_append(variances, json_number(isfinite(line[a]) ? fmax(line[a], 0) : -1));
		for (int b = 0; b <= a; b++)
			json_append(triangle, json_number(line[b]));
	}
	json_set(node->meta, "variances", variances);
	json_set(node->meta, "covariances", triangle);
}

static double
centre_of(const Variable *var)
{
	return kind_is_number(var->kind) ? var->margin[1] : 0;
}

static void
find_features(const ColumnFit *fit, const Value *row)
{
	Value value = row[fit->index];

	set_zero(fit->features, fit->n_features);
	if (!value_is_known(value, fit->var->kind))
		return;
	fit->features[0] = 1;
	if (fit->var->kind == VAR_CATEGORICAL)
		fit->features[1 + value.code] = 1;
	else if (fit->var->kind == VAR_SET)
		for (int i = 0; i < value.bag->n; i++)
			fit->features[1 + value.bag->items[i].code] = 1;
	else
	{
		fit->features[1] = value.number - centre_of(fit->var);
		fit->features[2] = fit->features[1] * fit->features[1];
	}
}

static void
sum_features(void *argument, Value *row, double weight, double repeats)
{
	const ColumnFit *fit = argument;
	int k = fit->profiling->k;
	double q[MAX_PROFILED_CLASSES];

	row_probabilities(fit->profiling, row, q);
	find_features(fit, row);
	add_scaled(fit->weights, q, weight * fit->features[0], k);
	add_scaled(fit->rows, q, repeats * fit->features[0], k);
	add_scaled(fit->totals, fit->features, weight, fit->n_features);
	for (int f = 0; f < fit->n_features; f++)
		if (fit->features[f] != 0)
			add_scaled(fit->changes + (size_t) f * k, q, weight * fit->features[f], k);
}

static void
regress(ColumnFit *fit)
{
	const Confusion *confusion = fit->profiling->confusion;
	int64 k = confusion->k;

	rows_visit(fit->profiling->counts->rows, sum_features, fit);
	for (int64 f = 0; f < fit->n_features; f++)
	{
		confusion_solve(confusion, fit->changes + f * k, fit->means + f * k);
		for (int64 pair = 0; pair < k * k; pair++)
			fit->tilts[f * k * k + pair] = dot(confusion->tilts + pair * k, fit->means + f * k, k);
	}
}

static double
cell_of(const ColumnFit *fit, int feature, int class)
{
	return fit->means[feature * fit->profiling->k + class] / fit->means[class];
}

/* At least half a row of the class answered. */
static bool
has_answers(const ColumnFit *fit, int class)
{
	return fit->means[class] * fit->profiling->bases[class] >= 0.5;
}

/*
 * The scores are the changes in the cells, class by class; then in the total's cells, which this
 * leaves at zero; and then in each class's share of answers.
 */
static void
score_changes(const ColumnFit *fit, double *scores)
{
	int k = fit->profiling->k;

	set_zero(scores, (int64) (k + 1) * fit->width);
	for (int c = 0; c < k; c++)
	{
		for (int s = 0; s < fit->width && has_answers(fit, c); s++)
			scores[c * fit->width + s] =
				(fit->changes[(1 + s) * k + c] - cell_of(fit, 1 + s, c) * fit->changes[c]) /
				fit->means[c];
		scores[(k + 1) * fit->width + c] = fit->changes[c];
	}
}

/* A row moves the means by its residual, and by moving the classes' shares. */
static bool
score_row(void *argument, Value *row, double *scores)
{
	const ColumnFit *fit = argument;
	int64 k = fit->profiling->k;
	double q[MAX_PROFILED_CLASSES];
	double leverage[MAX_PROFILED_CLASSES];

	row_probabilities(fit->profiling, row, q);
	confusion_solve(fit->profiling->confusion, q, leverage);
	find_features(fit, row);
	for (int64 f = 0; f <= fit->width; f++)
	{
		double residual = fit->features[f] - dot(q, fit->means + f * k, k);

		for (int64 c = 0; c < k; c++)
			fit->changes[f * k + c] =
				leverage[c] * residual - dot(fit->tilts + (f * k + c) * k, leverage, k);
	}
	score_changes(fit, scores);
	for (int s = 0; s < fit->width; s++)
		scores[k * fit->width + s] =
			(fit->features[1 + s] - fit->features[0] * fit->totals[1 + s] / fit->totals[0]) /
			fit->totals[0];
	return true;
}

static void
add_model_error(const ColumnFit *fit, ScoreCovariance *covariance)
{
	const ModelError *error = &fit->profiling->error;
	int64 k = fit->profiling->k;
	double *scores = new_array(double, covariance->n);

	for (int64 source = 0; source < error->n; source++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int64 f = 0; f <= fit->width; f++)
			for (int64 c = 0; c < k; c++)
				fit->changes[f * k + c] =
					dot(error->means + (source * k + c) * k, fit->means + f * k, k);
		score_changes(fit, scores);
		add_square(covariance, scores, 1);
	}
}

/* The correction can take a share past 0 or 1, or a variance below 0. It then stops there. */
static void
fill_block(const ColumnFit *fit, int class, double weight, double *block)
{
	if (kind_is_number(fit->var->kind))
	{
		double mean = cell_of(fit, 1, class);

		block[0] = weight;
		block[1] = centre_of(fit->var) + mean;
		block[2] = weight * fmax(cell_of(fit, 2, class) - mean * mean, 0);
	}
	else if (fit->var->kind == VAR_SET)
	{
		block[0] = weight;
		for (int s = 1; s <= fit->width; s++)
			block[s] = weight * fmin(fmax(cell_of(fit, s, class), 0), 1);
	}
	else
	{
		for (int s = 0; s < fit->width; s++)
			block[s] = fmax(cell_of(fit, 1 + s, class), 0);
		scale_by(block, weight / sum_of(block, fit->width), fit->width);
	}
}

void
profile_column(const Profiling *profiling, int var, ModelNode *node)
{
	const Variable *variable = profiling->counts->schema->vars[var];
	bool is_number = kind_is_number(variable->kind);
	int width = is_number ? 1 : variable->n_states;
	int64 n = 1 + width + is_number;
	int k = profiling->k;
	ColumnFit fit = {.profiling = profiling,
					 .index = var,
					 .var = variable,
					 .width = width,
					 .n_features = (int) n,
					 .features = new_array(double, n),
					 .totals = new_array(double, n),
					 .means = new_array(double, n *k),
					 .tilts = new_array(double, n *k *k),
					 .weights = new_array(double, k),
					 .rows = new_array(double, k),
					 .changes = new_array(double, n *k)};
	ScoreCovariance covariance;
	Json *totals = json_new_array();

	regress(&fit);
	covariance = sampling_covariance(profiling->counts, (k + 1) * width + k, score_row, &fit);
	add_model_error(&fit, &covariance);
	for (int c = 0; c < k; c++)
	{
		double variance = covariance.matrix[(size_t) ((k + 1) * width + c) * (covariance.n + 1)];
		double weight = fmin(fit.means[c], 1) * profiling->confusion->sizes[c];

		if (!has_answers(&fit, c) || !(fit.weights[c] > 0) ||
			fit.means[c] < CLEARLY_ANSWERED * sqrt(variance))
			continue;
		fill_block(&fit, c, weight, family_block(node->family, c));
		if (node->family->base != NULL)
			node->family->base[c] = weight * fit.rows[c] / fit.weights[c];
	}
	record_covariance(node, &covariance, k * width, width);
	for (int s = 1; s <= width; s++)
		json_append(totals, json_number(centre_of(variable) + fit.totals[s] / fit.totals[0]));
	json_set(node->meta, "totals", totals);
	json_set(node->meta, "answered",
			 json_number(profiling->counts->totals.weighting == WEIGHTING_SAMPLING
							 ? profiling->counts->families[var]->base[0]
							 : fit.totals[0]));
	pfree(covariance.matrix);
}

/* The sizes are their own totals, so each score comes twice. */
static bool
score_sizes(void *argument, Value *row, double *scores)
{
	const Profiling *profiling = argument;
	int k = profiling->k;
	double q[MAX_PROFILED_CLASSES];

	row_probabilities(profiling, row, q);
	confusion_solve(profiling->confusion, q, scores);
	for (int c = 0; c < k; c++)
		scores[k + c] = scores[c] =
			profiling->shares[c] * (scores[c] - 1 / totals_size(&profiling->counts->totals));
	return true;
}

double
sizes_design_effect(const Profiling *profiling)
{
	const Totals *totals = &profiling->counts->totals;
	double simple = confusion_share_variance(profiling->confusion) / totals_effective_size(totals);
	ScoreCovariance covariance;
	double variance = 0;

	if (!design_is_declared(totals->design) || !(simple > 0))
		return 1;
	covariance = score_covariance(profiling->counts, 2 * profiling->k, score_sizes,
								  unconstify(Profiling *, profiling));
	for (int c = 0; c < profiling->k; c++)
		variance += covariance.matrix[c * covariance.n + c];
	return variance / simple;
}

double
profile_sizes(const Profiling *profiling, const Profiling *inside, ModelNode *node)
{
	int k = profiling->k;
	ScoreCovariance covariance =
		sampling_covariance(profiling->counts, 2 * k, score_sizes, unconstify(Profiling *, inside));
	double scores[2 * MAX_PROFILED_CLASSES] = {0};

	for (int source = 0; source < profiling->error.n; source++)
	{
		for (int c = 0; c < 2 * k; c++)
			scores[c] = profiling->error.shares[source * k + c % k];
		add_square(&covariance, scores, 1);
	}
	set_equal(node->family->counts, profiling->confusion->sizes, k);
	if (node->family->base != NULL)
		node->family->base[0] = profiling->counts->totals.rows;
	record_covariance(node, &covariance, k, k);
	return covariance.freedom;
}
