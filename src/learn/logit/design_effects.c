/*
 * A design effect is the design's variance of a total of scores, over the variance that the model
 * expects of it (Rao and Scott 1981). Inputs are taken one at a time, so the cost is linear in
 * them.
 *
 * A fit absorbs part of each cluster's residual, and all of it if an input names the cluster. So a
 * cluster's residuals come from the fit that held it out, as in a jackknife.
 */
#include "learn/logit/design_effects.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/design/variance.h"

/* An answer's own ratio is drawn towards its input's, which counts as this many clusters. */
#define POOLING 4

#define MOST_EFFECT 1e12

/* The totals of an input, as in DesignEffects. */
enum
{
	TEST,
	ALONE,
	VALUE,
	N_TOTALS
};

typedef struct Pass
{
	const Residuals *residuals;
	const Slots *slots;
	const int *owners;
	size_t width;

	/* An input's part is the sum of its effects in a row, less one of these means. */
	const double *effects;
	double *means;	/* for each input and score */
	double *pivots; /* the same, weighted by curvature, which makes it free of the intercept */

	/* Under the full weights. */
	double weight;
	double *squares;	  /* of each input's part, in units of information */
	double *expected;	  /* the model's variance of each input's TEST */
	double *input_totals; /* of each input's TEST */
	double *alone_totals;
	double *curvatures;		 /* for the intercept and then each answer, of each score */
	double *answer_totals;	 /* of the residuals, likewise */
	const double *curvature; /* of the additive model's intercepts */
	double fitted_weight;
	double *rates; /* the share of each score's class */

	/*
	 * For each layer a line: its weight, the residuals of the intercept and of the answers from
	 * "first_answer", and the totals of the inputs from "from" up to "to". In a layer of squared
	 * weights these are squared.
	 */
	int from;
	int to;
	int first_answer;
	int n_answers;
	size_t line;
	double *table;

	/* Of the present row. */
	int *filled;
	int *starts; /* of each input's slots in "filled" */
	double *probabilities;
	double *errors;
	double *part;
} Pass;

static void
find_slots(const Pass *pass, const Value *row)
{
	int n = 0;

	for (int i = 0; i < pass->slots->n_inputs; i++)
	{
		const Input *input = &pass->slots->inputs[i];
		Value value = row[input->var];

		if (input->kind != INPUT_ITEMS)
			pass->filled[n++] = input->first + input_place(input, value);
		else if (value.bag == NULL)
			pass->filled[n++] = input->first + input_gap(input);
		else
			for (int item = 0; item < value.bag->n; item++)
				pass->filled[n++] = input->first + value.bag->items[item].code;
		pass->starts[i + 1] = n;
	}
}

static void
add_effects(const Pass *pass, const double *effects, int from, int to, double *scores)
{
	for (int i = pass->starts[from]; i < pass->starts[to]; i++)
		for (size_t k = 0; k < pass->width; k++)
			scores[k] += effects[pass->filled[i] * pass->width + k];
}

/* "layer" is -1 under the full weights. */
static void
read_row(const Pass *pass, int layer, const Value *row)
{
	const Residuals *residuals = pass->residuals;
	int fold = residuals->folds != NULL ? cluster_fold_of(residuals->folds, layer, row) : -1;
	const double *effects = fold >= 0 ? residuals->held_out[fold] : residuals->effects;
	int width = pass->slots->width;
	int class = row[residuals->counts->target].code;

	CHECK_FOR_INTERRUPTS();
	find_slots(pass, row);
	set_equal(pass->probabilities, effects, width);
	add_effects(pass, effects, 0, pass->slots->n_inputs, pass->probabilities);
	scores_to_probabilities(pass->probabilities, width, class);
	for (int k = 0; k < width; k++)
		pass->errors[k] = (k == score_of_class(width, class)) - pass->probabilities[k];
}

/* Leaves an input's part about its pivots. Returns its square about its means. */
static double
read_part(const Pass *pass, size_t input)
{
	double square = 0;

	set_zero(pass->part, pass->slots->width);
	add_effects(pass, pass->effects, (int) input, (int) input + 1, pass->part);
	for (size_t k = 0; k < pass->width; k++)
	{
		double centred = pass->part[k] - pass->means[input * pass->width + k];

		square += pass->curvature[k] * centred * centred;
		pass->part[k] -= pass->pivots[input * pass->width + k];
	}
	return square / pass->fitted_weight;
}

/* After read_part: the row's score if the input were alone, to the first order. */
static double
score_alone(const Pass *pass, double square)
{
	double score = -square;

	for (size_t k = 0; k < pass->width; k++)
		score += pass->part[k] * (pass->errors[k] + pass->probabilities[k] - pass->rates[k]);
	return score;
}

static void
add_to_answer(const Pass *pass, size_t place, double weight)
{
	for (size_t k = 0; k < pass->width; k++)
	{
		pass->curvatures[place * pass->width + k] +=
			weight * pass->probabilities[k] * (1 - pass->probabilities[k]);
		pass->answer_totals[place * pass->width + k] += weight * pass->errors[k];
	}
}

static void
add_to_whole(void *argument, Value *row, double weight, double repeats)
{
	Pass *pass = argument;
	int width = pass->slots->width;

	read_row(pass, -1, row);
	pass->weight += weight;
	for (int i = 0; i < pass->slots->n_inputs; i++)
	{
		double square = read_part(pass, i);
		double mean;

		pass->squares[i] += weight * square;
		pass->alone_totals[i] += weight * score_alone(pass, square);
		pass->input_totals[i] += weight * dot(pass->part, pass->errors, width);
		mean = dot(pass->part, pass->probabilities, width);
		for (int k = 0; k < width; k++)
			pass->expected[i] +=
				weight * pass->probabilities[k] * pass->part[k] * (pass->part[k] - mean);
	}
	add_to_answer(pass, 0, weight);
	for (int i = 0; pass->owners != NULL && i < pass->starts[pass->slots->n_inputs]; i++)
		if (pass->owners[pass->filled[i]] >= 0)
			add_to_answer(pass, 1 + pass->owners[pass->filled[i]], weight);
}

static size_t
answer_column(const Pass *pass, int answer)
{
	return 1 + (size_t) (1 + answer - pass->first_answer) * pass->width;
}

static size_t
input_column(const Pass *pass, int input)
{
	return answer_column(pass, pass->first_answer + pass->n_answers) +
		   (size_t) N_TOTALS * (input - pass->from);
}

static void
add_to_layer(void *argument, int layer, Value *row, double weight)
{
	const Pass *pass = argument;
	const Residuals *residuals = pass->residuals;
	bool squared = layer_is_squared(residuals->counts->totals.design, layer);
	double *line = pass->table + layer * pass->line;
	int width = pass->slots->width;

	read_row(pass, layer, row);
	line[0] += weight;
	for (int i = pass->from; i < pass->to; i++)
	{
		double square = read_part(pass, i);
		double alone = score_alone(pass, square);
		double test = dot(pass->part, pass->errors, width);
		double value = square - pass->squares[i] / pass->weight + 2 * test;

		line[input_column(pass, i) + TEST] += weight * test * (squared ? test : 1);
		line[input_column(pass, i) + ALONE] += weight * alone * (squared ? alone : 1);
		line[input_column(pass, i) + VALUE] += weight * value * (squared ? value : 1);
	}
	for (int k = 0; squared && k < width; k++)
		pass->errors[k] *= pass->errors[k];
	add_scaled(line + 1, pass->errors, weight, width);
	for (int i = pass->starts[pass->from]; pass->owners != NULL && i < pass->starts[pass->to]; i++)
		if (pass->owners[pass->filled[i]] >= 0)
			add_scaled(line + answer_column(pass, pass->owners[pass->filled[i]]), pass->errors,
					   weight, width);
}

/*
 * The design effect of a column's total, less "share" times another column that includes its rows.
 * "total" is that under the full weights. It is 1 if the model expects no variance.
 */
static double
column_effect(const Pass *pass, size_t column, size_t whole, double share, double total,
			  double expected)
{
	const Totals *totals = &pass->residuals->counts->totals;
	DesignSums *sums = design_sums_create(totals->design, 1);
	double size = totals_size(totals);
	double effect;

	for (int layer = 0; layer < design_layers(totals->design); layer++)
	{
		const double *line = pass->table + layer * pass->line;
		bool rescales = totals->design->kind == DESIGN_REPLICATES && line[0] > 0;

		CHECK_FOR_INTERRUPTS();
		if (layer_is_squared(totals->design, layer))
			design_sums_add_spread(sums, layer, 0, 0,
								   (1 - 2 * share) * line[column] + share * share * line[whole]);
		else
			design_sums_add(sums, layer, rescales ? pass->weight / line[0] : 1,
							&(double){line[column] - share * line[whole]});
	}
	effect =
		design_covariance(sums, size, &total)[0] / expected * totals_effective_size(totals) / size;
	return expected > 1e-20 && isfinite(effect) ? fmin(fmax(effect, 0), MOST_EFFECT) : 1;
}

/* A rare answer, or one that few clusters give, says little about its own design effect. */
static double
answer_effect(const Pass *pass, int answer, size_t score, double of_input)
{
	const Totals *totals = &pass->residuals->counts->totals;
	size_t cell = (1 + answer) * pass->width + score;
	size_t column = answer_column(pass, answer) + score;
	double curvature = pass->curvatures[cell];
	double share = curvature > 0 ? fmin(curvature / pass->curvatures[score], 1) : 0;
	double evidence = fmin(curvature * (1 - share),
						   estimate_freedom(totals, pass->table + column, (int) pass->line));
	double own = column_effect(pass, column, 1 + score, share,
							   pass->answer_totals[cell] - share * pass->answer_totals[score],
							   curvature * (1 - share));

	return (evidence * own + POOLING * of_input) / (evidence + POOLING);
}

static void
measure_input(const Pass *pass, int i, DesignEffects *found)
{
	const Input *input = &pass->slots->inputs[i];
	size_t column = input_column(pass, i);
	double squares = pass->squares[i];
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	int last = -1;

	found->tests[i] =
		column_effect(pass, column + TEST, 0, 0, pass->input_totals[i], pass->expected[i]);
	found->alone[i] = column_effect(pass, column + ALONE, 0, 0, pass->alone_totals[i], squares);

	/* Importance takes the parts to be normal, so their squares have twice the square of the mean.
	 */
	found->values[i] = column_effect(pass, column + VALUE, 0, 0, 2 * pass->input_totals[i],
									 2 * squares * squares / pass->weight + 4 * pass->expected[i]);
	for (int slot = input->first; pass->owners != NULL && slot < input->first + input->size; slot++)
	{
		if (pass->owners[slot] <= last)
			continue;
		last = pass->owners[slot];
		for (size_t k = 0; k < pass->width; k++)
			found->answers[last * pass->width + k] = answer_effect(pass, last, k, found->tests[i]);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/* Takes the next inputs: as many as have room, so that many clusters cost only more passes. */
static void
take_inputs(Pass *pass)
{
	double layers = design_layers(pass->residuals->counts->totals.design);

	pass->from = pass->to;
	pass->first_answer += pass->n_answers;
	pass->n_answers = 0;
	do
	{
		const Input *input = &pass->slots->inputs[pass->to++];

		for (int b = 0; pass->owners != NULL && b < input->size; b++)
			pass->n_answers =
				Max(pass->n_answers, pass->owners[input->first + b] + 1 - pass->first_answer);
		pass->line = input_column(pass, pass->to);
	} while (pass->to < pass->slots->n_inputs &&
			 layers * (double) pass->line * sizeof(double) < memory_limit() / 8);
	memory_require(layers * (double) pass->line * sizeof(double),
				   "a classifier's variances under the sample design", "use fewer states");
	pass->table = new_array(double, (int64) (layers * (double) pass->line));
}

static double *
mean_parts(const Slots *slots, const double *effects, const double *weights, size_t step)
{
	size_t width = slots->width;
	double *means = new_array(double, (int64) slots->n_inputs * slots->width);

	for (int i = 0; i < slots->n_inputs; i++)
		for (size_t k = 0; k < width; k++)
		{
			const double *own = weights + (step == width ? k : 0);
			size_t first = slots->inputs[i].first;

			for (size_t slot = first; own[0] > 0 && slot < first + slots->inputs[i].size; slot++)
				means[i * width + k] += own[slot * step] / own[0] * effects[slot * width + k];
		}
	return means;
}

DesignEffects
design_effects(const Residuals *residuals, const Additive *additive, const double *weights,
			   const int *owners, int n_answers)
{
	const Slots *slots = additive->slots;
	const Counts *counts = residuals->counts;
	int n = slots->n_inputs;
	int64 cells = (int64) (n_answers + 1) * slots->width;
	DesignEffects found = {0,
						   1,
						   new_array(double, n),
						   new_array(double, n),
						   new_array(double, n),
						   new_array(double, cells)};
	Pass pass = {residuals,
				 slots,
				 owners,
				 slots->width,
				 additive->effects,
				 mean_parts(slots, additive->effects, weights, 1),
				 mean_parts(slots, additive->effects, additive->sums.curvature, slots->width),
				 .squares = new_array(double, n),
				 .expected = new_array(double, n),
				 .input_totals = new_array(double, n),
				 .alone_totals = new_array(double, n),
				 .rates = new_array(double, slots->width),
				 .curvatures = new_array(double, cells),
				 .answer_totals = new_array(double, cells),
				 .curvature = additive->sums.curvature,
				 .fitted_weight = weights[0],
				 .filled = new_array(int, slots->n),
				 .starts = new_array(int, n + 1),
				 .probabilities = new_array(double, slots->width),
				 .errors = new_array(double, slots->width),
				 .part = new_array(double, slots->width)};

	for (int class = 0; class < slots->n_classes; class ++)
		if (score_of_class(slots->width, class) >= 0)
			pass.rates[score_of_class(slots->width, class)] =
				counts->families[counts->target]->counts[class] /
				family_total(counts->families[counts->target]);
	rows_visit(counts->rows, add_to_whole, &pass);
	while (pass.to < n)
	{
		take_inputs(&pass);
		layer_rows_visit(counts->layer_rows, add_to_layer, &pass);
		found.freedom = estimate_freedom(&counts->totals, pass.table, (int) pass.line);
		for (int i = pass.from; i < pass.to; i++)
			measure_input(&pass, i, &found);
		pfree(pass.table);
	}
	if (sum_of(pass.expected, n) > 0)
		found.overall = dot(found.tests, pass.expected, n) / sum_of(pass.expected, n);
	return found;
}
