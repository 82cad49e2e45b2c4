/*
 * The additive logit is best where each input acts alone and rows are few, as in most surveys.
 * Trees are best where inputs act together. Held-out rows decide how much of each to take.
 */
#include "learn/logit/ensemble.h"

#include "learn/logit/boost.h"
#include "math/special.h"
#include "math/vector.h"

/*
 * Boosting starts from this share of the additive scores. Where inputs interact, those scores are
 * a compromise that the trees would first have to undo.
 */
#define BOOSTING_START 0.5

/* Trees are kept if they add this much to the held-out log likelihood. */
#define GAIN_OF_TREES 2

static double *
count_slots(const SlotRows *rows)
{
	int64 n = (int64) rows->slots->n * rows->slots->n_classes;
	double *counts = new_array(double, n);

	slot_rows_add_counts(rows, counts);
	sums_unfold(rows, counts, rows->slots->n_classes);
	for (int64 i = 0; i < n; i++)
		counts[i] = fmax(counts[i], 0);
	return counts;
}

/* Refits the additive model without each fold. Returns where each fold's boosting starts. */
static double **
validate_additive(Additive *additive, const SlotRows *rows, const Folds *folds, const double *base)
{
	size_t width = folds->width;
	double *mode = copy_array(double, additive->coefficients, additive->size);
	double *folded = new_array(double, rows->slots->n *width);
	double **scores = new_array(double *, folds->n);
	SlotRows part = *rows;

	additive_use_rows(additive, &part);
	for (int f = 0; f < folds->n; f++)
	{
		Fold *fold = &folds->folds[f];
		double *own = scores[f] = new_array(double, rows->n *width);

		part.weights = fold->weights;
		additive_fit(additive, 20, 0.05);
		effects_fold(rows, additive->effects, folded);
		set_equal(additive->coefficients, mode, additive->size);

		slot_rows_scores(rows, folded, own);
		fold_pick(fold, own, folds->width, fold->additive);
		scale_by(own, BOOSTING_START, rows->n * width);
		for (int r = 0; r < rows->n; r++)
			add_scaled(own + r * width, base, 1 - BOOSTING_START, width);
	}
	return scores;
}

/* Sampling by class changes only the intercepts (Prentice and Pyke 1979). */
static void
undo_rates(Logit *logit, const Folds *folds, double *base, const double *rates)
{
	size_t width = folds->width;
	double *shift = new_array(double, width);

	for (size_t k = 0; k < width; k++)
		shift[k] = log(rates[0] / rates[width == 1 ? 1 : k]);
	add_scaled(logit->effects, shift, 1, width);
	add_scaled(base, shift, 1, width);
	for (const Fold *fold = folds->folds; fold < folds->folds + folds->n; fold++)
		for (int i = 0; i < fold->n_held; i++)
		{
			fold->held_weights[i] /= rates[fold->classes[i]];
			add_scaled(fold->additive + i * width, shift, 1, width);
			add_scaled(fold->boosted + i * width, shift, 1, width);
		}
}

static void
apply_blend(Ensemble *ensemble, const Folds *folds, const double *base, Blend blend)
{
	Logit *logit = &ensemble->logit;
	int width = folds->width;
	double held = folds_held_weight(folds);

	ensemble->factor = blend.additive - blend.boosted * (1 - BOOSTING_START);
	scale_by(logit->effects, ensemble->factor, (int64) logit->slots->n * width);
	add_scaled(logit->effects, base, 1 - ensemble->factor, width);
	scale_by(logit->forest->values, blend.boosted / folds->n,
			 (int64) logit->forest->n_nodes * width);
	forest_average(logit->forest);
	ensemble->log_loss = -blend.log_likelihood / held;
	ensemble->base_log_loss = -blend_log_likelihood(folds, base, (Blend){0}) / held;
}

Ensemble *
ensemble_fit(const Schema *schema, const Binning *binning, SlotRows *rows, const double *copies,
			 const double *rates, uint64 seed)
{
	const Slots *slots = binning->slots;
	int64 n_effects = (int64) slots->n * slots->width;
	Ensemble *ensemble = new_object(Ensemble);
	Logit *logit = &ensemble->logit;
	Additive *additive;
	const Features *features;
	double *base;
	const Folds *folds;
	double **scores;
	Blend blend;

	*logit = (Logit){slots, new_array(double, n_effects), count_slots(rows),
					 forest_create(slots->width)};
	ensemble->log_loss = ensemble->base_log_loss = NAN;
	if (slots->n_classes < 2)
		return ensemble;

	additive = ensemble->additive = additive_create(binning, schema, logit->counts);
	base = copy_array(double, additive->coefficients, slots->width);
	additive_use_rows(additive, rows);
	additive_learn_variances(additive);
	set_equal(logit->effects, additive->effects, n_effects);

	folds = folds_deal(rows, copies, seed);
	scores = validate_additive(additive, rows, folds, base);
	additive_use_rows(additive, rows);
	additive_fit(additive, 0, 0);
	blend = blend_fit(folds, base, false);

	features = features_create(binning, rows, logit->effects);
	if (features->n > 1)
	{
		Forest *forest = boost(features, rows, folds, scores, seed);
		Blend with_trees = blend_fit(folds, base, true);

		if (with_trees.log_likelihood > blend.log_likelihood + GAIN_OF_TREES)
		{
			blend = with_trees;
			logit->forest = forest;
		}
	}
	if (rates != NULL)
	{
		undo_rates(logit, folds, base, rates);
		blend.log_likelihood = blend_log_likelihood(folds, base, blend);
		for (int r = 0; r < rows->n; r++)
			rows->weights[r] /= rates[rows->classes[r]];
	}
	apply_blend(ensemble, folds, base, blend);
	return ensemble;
}
