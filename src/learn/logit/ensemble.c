/*
 * The additive logit is best where each input acts alone and rows are few, as in most surveys.
 * Trees are best where inputs act together. Held-out rows decide how much of each to take.
 */
#include "learn/logit/ensemble.h"

#include "learn/logit/boost.h"
#include "learn/logit/performance.h"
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
static double *
shift_of_rates(const double *rates, int width)
{
	double *shift = new_array(double, width);

	for (int k = 0; rates != NULL && k < width; k++)
		shift[k] = log(rates[0] / rates[width == 1 ? 1 : k]);
	return shift;
}

/* Sets the effects of the residuals from the additive model, which it leaves at its mode. */
static void
fit_residuals(Residuals *residuals, Additive *additive, SlotRows *rows, const double *rates)
{
	const ClusterFolds *folds = residuals->folds;
	int width = rows->slots->width;
	int64 n = (int64) rows->slots->n * width;
	const double *shift = shift_of_rates(rates, width);
	double *mode = copy_array(double, additive->coefficients, additive->size);
	SlotRows part = *rows;

	part.weights = new_array(double, rows->n);
	additive_use_rows(additive, &part);
	for (int f = 0; folds != NULL && f < folds->n; f++)
	{
		for (size_t r = 0; r < (size_t) rows->n; r++)
			part.weights[r] = rows->weights[r] * (1 - folds->shares[r * folds->n + f]);
		additive_fit(additive, 20, 0.05);
		memory_free(residuals->held_out[f]);
		residuals->held_out[f] = copy_array(double, additive->effects, n);
		add_scaled(residuals->held_out[f], shift, 1, width);
		set_equal(additive->coefficients, mode, additive->size);
	}
	additive_use_rows(additive, rows);
	additive_fit(additive, 0, 0);
	residuals->effects = copy_array(double, additive->effects, n);
	add_scaled(residuals->effects, shift, 1, width);
	pfree(part.weights);
	pfree(mode);
}

/*
 * An input that is shared by a cluster's rows has far less evidence than their number suggests, so
 * the variances are learnt again with each input's design effect. Returns that of the whole.
 */
static double
follow_design(Residuals *residuals, Additive *additive, const Binning *binning, SlotRows *rows,
			  const double *rates)
{
	DesignEffects found;

	fit_residuals(residuals, additive, rows, rates);
	if (residuals->folds == NULL && residuals->counts->totals.design->kind != DESIGN_REPLICATES)
		return 1;
	found = design_effects(residuals, additive, binning->weights, NULL, 0);
	for (int t = 0; t < binning->slots->n_inputs; t++)
		additive->terms[t].design_effect = fmax(found.tests[t], 1);
	additive_learn_variances(additive);
	fit_residuals(residuals, additive, rows, rates);
	return fmax(found.overall, 1);
}

/*
 * Holding out clusters that are rich in a class makes it rarer in the rest, so a fold's scores err
 * against its own rows. They are moved to the base rates of all the rows, with which they compete.
 */
static void
level_fold(const Fold *fold, const SlotRows *rows, const double *base, double *scores)
{
	int width = rows->slots->width;
	double *classes = new_array(double, rows->slots->n_classes);
	double *shift = copy_array(double, base, width);

	for (int r = 0; r < rows->n; r++)
		classes[rows->classes[r]] += fold->weights[r];
	for (int k = 0; k < width && sum_of(classes, rows->slots->n_classes) > 0; k++)
		shift[k] -= base_score(classes, width, k);
	for (size_t i = 0; i < (size_t) fold->n_held; i++)
		add_scaled(scores + i * width, shift, 1, width);
}

static void
undo_rates(Logit *logit, const Folds *folds, double *base, const double *rates)
{
	size_t width = folds->width;
	const double *shift = shift_of_rates(rates, folds->width);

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
ensemble_fit(const Counts *counts, const Binning *binning, SlotRows *rows, const double *copies,
			 const ClusterFolds *clusters, const double *rates, uint64 seed)
{
	const Slots *slots = binning->slots;
	int64 n_effects = (int64) slots->n * slots->width;
	Ensemble *ensemble = new_object(Ensemble);
	Logit *logit = &ensemble->logit;
	Additive *additive;
	const Features *features;
	double *base;
	Folds *folds;
	double **scores;
	Blend blend;

	*logit = (Logit){slots, new_array(double, n_effects), count_slots(rows),
					 forest_create(slots->width)};
	ensemble->log_loss = ensemble->base_log_loss = NAN;
	if (slots->n_classes < 2)
		return ensemble;

	additive = ensemble->additive = additive_create(binning, counts->schema, logit->counts);
	base = copy_array(double, additive->coefficients, slots->width);
	additive_use_rows(additive, rows);
	additive_learn_variances(additive);
	folds = folds_deal(rows, copies, clusters, seed);
	if (counts->layer_rows != NULL && slots->n_inputs > 0)
	{
		ensemble->residuals = copy_array(Residuals, (&(Residuals){counts, clusters}), 1);
		folds->design_effect = follow_design(ensemble->residuals, additive, binning, rows, rates);
	}
	set_equal(logit->effects, additive->effects, n_effects);

	scores = validate_additive(additive, rows, folds, base);
	additive_use_rows(additive, rows);
	additive_fit(additive, 0, 0);
	for (int f = 0; clusters != NULL && f < folds->n; f++)
		level_fold(&folds->folds[f], rows, base, folds->folds[f].additive);
	blend = blend_fit(folds, base, false);

	features = features_create(binning, rows, logit->effects);
	if (features->n > 1)
	{
		Forest *forest = boost(features, rows, folds, scores, seed);
		Blend with_trees;

		for (int f = 0; clusters != NULL && f < folds->n; f++)
			level_fold(&folds->folds[f], rows, base, folds->folds[f].boosted);
		with_trees = blend_fit(folds, base, true);
		if (with_trees.log_likelihood > blend.log_likelihood + GAIN_OF_TREES * folds->design_effect)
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
	ensemble->performance = folds_performance(folds, copies, base, blend);
	return ensemble;
}
