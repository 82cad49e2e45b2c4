/*
 * Accuracy against the base rates, and calibration. A classifier holds these figures for the rows
 * that it held out. Options "evaluation" and "curves" give them for any model, on any rows.
 */
#include "formats/report/report_prediction.h"

#include "assess/drift.h"
#include "formats/report/charts.h"
#include "formats/report/withholding.h"
#include "math/special.h"
#include "model/logit/logit.h"

#define GROUPS 10

/* A smaller group of forecasts is too noisy to draw. */
#define LEAST_GROUP 10

/* The gain in log loss, over all the rows, that chance and tuning can give. */
#define GAIN_OF_CHANCE 5

/* A model that leaves less than this share of the base rates' log loss is suspect. */
#define LEFT_BY_LEAK 0.05

/* Forecasts are sound if they miss by at most the first, and by the second beyond chance. */
#define SOUND_GAP 0.05
#define HARMLESS_GAP 0.02

typedef struct Performance
{
	const char *where; /* markup that names the rows */
	double rows;
	double accuracy;
	double base_accuracy;
	double log_loss;
	double base_log_loss;
	double auc;
	bool has_rare; /* a class whose count is withheld */
} Performance;

/* Groups of forecasts, from the lowest chance up. */
typedef struct Calibration
{
	int n;
	double predicted[GROUPS];
	double observed[GROUPS];
	double rows[GROUPS];
	bool lacks_first; /* whether the group at that end was too small to show */
	bool lacks_last;
} Calibration;

bool
predicts_classes(const Model *model)
{
	const Variable *target = model->target >= 0 ? model->schema->vars[model->target] : NULL;

	return target != NULL && target->kind == VAR_CATEGORICAL && !target->hidden &&
		   model->kind->form != FORM_SEQUENCES;
}

BaseRates
base_rates(const Report *report, const Model *model)
{
	const Variable *target = model->schema->vars[model->target];
	Baseline margin = baseline_of(model, target);
	int n = target->n_states;
	double rows = model->totals.weighting == WEIGHTING_SAMPLING ? model->totals.rows : margin.known;
	BaseRates rates = {new_array(double, n), new_array(double, n)};

	for (int k = 0; k < n; k++)
	{
		rates.shares[k] = margin.counts[k] / margin.known;
		rates.counts[k] = rows * rates.shares[k];
	}
	rates.withheld = withheld_counts(report, rates.counts, n);
	for (int k = 0; k < n; k++)
	{
		rates.withheld[k] = rates.withheld[k] || base_is_withheld(report, rows);
		rates.any_withheld = rates.any_withheld || rates.withheld[k];
	}
	return rates;
}

static Performance
own_performance(const Model *model)
{
	const Json *held_out = json_get(model->meta, "held_out");
	double rows = number_in(held_out, "rows");

	return (Performance){psprintf("%s rows that were held out", html_count(rows)),
						 rows,
						 number_in(held_out, "accuracy"),
						 number_in(held_out, "base_accuracy"),
						 number_in(model->meta, "held_out_log_loss"),
						 number_in(model->meta, "base_log_loss"),
						 number_in(held_out, "auc")};
}

/* The base rates are those of the evaluated rows, which are the hardest to beat. */
static Performance
given_performance(const Report *report, const Json *evaluation, const Variable *target)
{
	const Json *classes = json_get(evaluation, "classes");
	double weight = number_in(evaluation, "weight");
	Performance given = {
		psprintf("%s test rows", html_count(weight)), weight, number_in(evaluation, "accuracy"),
		.log_loss = number_in(evaluation, "log_loss"), .auc = number_in(evaluation, "auc")};

	for (int k = 0; k < target->n_states; k++)
	{
		double share = number_in(json_get(classes, target->states[k]), "support") / weight;

		if (!(share >= 0) || isnan(given.accuracy + given.log_loss))
			bad_argument(errmsg("option \"evaluation\" is not an evaluation of this model"),
						 errhint("Give the result of bayes.evaluate(model, row)."));
		given.base_accuracy = fmax(given.base_accuracy, share);
		given.has_rare = given.has_rare || count_is_withheld(report, share * weight);
		given.base_log_loss -= x_log_y(share, share);
	}
	return given;
}

static double
number_at(const Json *array, int i)
{
	return array->kind == JSON_ARRAY && i < array->n && array->items[i]->kind == JSON_NUMBER
			   ? array->items[i]->number
			   : NAN;
}

static void
add_group(const Report *report, Calibration *calibration, double predicted, double observed,
		  double rows)
{
	if (!(rows > 0))
		return;
	calibration->lacks_last = rows < LEAST_GROUP || !is_within(predicted, 0, 1) ||
							  !is_within(observed, 0, 1) || base_is_withheld(report, rows) ||
							  count_is_withheld(report, rows * observed) ||
							  count_is_withheld(report, rows * (1 - observed));
	if (calibration->n == 0 && calibration->lacks_last)
		calibration->lacks_first = true;
	if (calibration->lacks_last)
		return;
	calibration->predicted[calibration->n] = predicted;
	calibration->observed[calibration->n] = observed;
	calibration->rows[calibration->n++] = rows;
}

static Calibration
own_calibration(const Report *report, const Model *model)
{
	const Json *groups = items_in(json_get(model->meta, "held_out"), "calibration");
	Calibration calibration = {0};

	for (int g = 0; g < Min(groups->n, GROUPS); g++)
		add_group(report, &calibration, number_at(groups->items[g], 0),
				  number_at(groups->items[g], 1), number_at(groups->items[g], 2));
	return calibration;
}

/* The forecasts of the second of two classes, or else those of all the classes together. */
static Calibration
given_calibration(const Report *report, const Json *curves, const Variable *target)
{
	const Json *points = items_in(curves, "calibration");
	Calibration sums = {0};
	Calibration calibration = {0};

	for (int i = 0; i < Max(points->n, 1); i++)
	{
		const Json *point = i < points->n ? points->items[i] : json_null();
		double bin = number_at(point, 1) - 1;
		double rows = number_at(point, 4);
		int class = is_within(bin, 0, GROUPS - 1) && point->items[0]->kind == JSON_STRING
						? variable_find(target, span_of(point->items[0]->text))
						: -1;

		CHECK_FOR_INTERRUPTS();
		if (class < 0)
			bad_argument(errmsg("option \"curves\" does not hold the curves of this model"),
						 errhint("Give the result of bayes.curves(model, row)."));
		if (target->n_states == 2 && class == 0)
			continue;
		sums.predicted[(int) bin] += rows * number_at(point, 2);
		sums.observed[(int) bin] += rows * number_at(point, 3);
		sums.rows[(int) bin] += rows;
	}
	for (int g = 0; g < GROUPS; g++)
		add_group(report, &calibration, sums.predicted[g] / sums.rows[g],
				  sums.observed[g] / sums.rows[g], sums.rows[g]);
	return calibration;
}

/* A log loss of the base rates would give away those that are withheld. */
static void
put_performance(const Report *report, const Performance *p, const char *commonest, bool with_losses)
{
	const char *right = html_share(p->accuracy);
	const char *guessed = html_share(p->base_accuracy);
	Bar bars[] = {{"This model", p->accuracy, html_percent(p->accuracy)},
				  {"Always guessing the commonest answer", p->base_accuracy,
				   html_percent(p->base_accuracy), .faint = true}};
	Tile tiles[3];
	int n = 0;

	if (!((p->base_log_loss - p->log_loss) * p->rows >= GAIN_OF_CHANCE) &&
		!(p->accuracy - p->base_accuracy > 1 / sqrt(p->rows)))
		report_finding(report,
					   "<strong>The model does not clearly beat guessing.</strong> On %s it was "
					   "right for %s, and always guessing %s for %s.",
					   p->where, right, commonest, guessed);
	else if (p->accuracy - p->base_accuracy < 0.01)
		report_finding(
			report,
			"<strong>The model tells who is more or less likely to give each answer</strong>, "
			"but picks the answer no better than always guessing %s: %s right against %s, on %s.",
			commonest, right, guessed, p->where);
	else
		report_finding(report,
					   "<strong>The model picks the right answer for %s</strong> of %s, against %s "
					   "for always guessing %s.",
					   right, p->where, guessed, commonest);
	if (p->log_loss < LEFT_BY_LEAK * p->base_log_loss)
		report_finding(
			report,
			"That is nearly perfect, which often means that a question gives the answer away. Check the key drivers.");
	html_note(report->out, psprintf("The share of right answers, on %s.", p->where));
	chart_bars(report->out, bars, lengthof(bars), 0, 1);
	if (!isnan(p->auc))
		tiles[n++] = (Tile){"AUC (0.5 is guessing)", psprintf("%.2f", p->auc)};
	if (with_losses)
	{
		tiles[n++] = (Tile){"Log loss (lower is better)", html_number(p->log_loss)};
		tiles[n++] = (Tile){"Log loss of the base rates", html_number(p->base_log_loss)};
	}
	html_tiles(report->out, tiles, n);
}

/* Even true chances miss by sampling error, which uneven weights enlarge. */
static void
judge_calibration(const Report *report, const Model *model, const Calibration *c)
{
	double worth = model->totals.weighting == WEIGHTING_SAMPLING
					   ? totals_effective_size(&model->totals) / model->totals.rows
					   : 1;
	double rows = sum_of(c->rows, c->n);
	double gap = 0;
	double chance = 0;

	for (int g = 0; g < c->n; g++)
	{
		double p = c->predicted[g];

		gap += c->rows[g] / rows * fabs(c->observed[g] - p);
		chance += c->rows[g] / rows * sqrt(2 / M_PI * p * (1 - p) / (c->rows[g] * worth));
	}
	report_finding(report, "%s: they were %.1f points from what happened, on average.",
				   gap > 2 * chance + HARMLESS_GAP
					   ? "<strong>Do not take its probabilities at face value</strong>"
				   : gap <= SOUND_GAP ? "Its probabilities hold up"
									  : "There are too few rows to vouch for its probabilities",
				   100 * gap);
}

static void
put_calibration(const Report *report, const Model *model, const Calibration *c, const char *what)
{
	double top = fmax(largest_of(c->predicted, c->n), largest_of(c->observed, c->n));
	double ends[] = {0, fmin(ceil(top * 10) / 10, 1)};
	Series series[] = {{"This model", c->n, c->predicted, c->observed, .dots = true},
					   {"Perfect", 2, ends, ends, .guide = true}};

	if (c->n < 2)
		return;
	if (model->schema->vars[model->target]->n_states == 2 && !c->lacks_first && !c->lacks_last)
		report_finding(
			report, "Of the %s rows that it rated highest, %s were %s; of the %s lowest, %s were.",
			html_count(c->rows[c->n - 1]), html_share(c->observed[c->n - 1]), what,
			html_count(c->rows[0]), html_share(c->observed[0]));
	judge_calibration(report, model, c);
	html_heading(report->out, report->level + 1, "Can its probabilities be trusted?");
	html_note(report->out,
			  psprintf("Rows are grouped by the probability that the model gave to %s. The nearer "
					   "the dots lie to the dashed line, the better it is calibrated.",
					   what));
	chart_lines(report->out, series, lengthof(series), (Axis){"Probability given", html_share},
				(Axis){"How often it came true", html_share});
}

void
report_prediction(const Report *report, const Model *model)
{
	const Variable *target = model->schema->vars[model->target];
	const Json *evaluation = json_get(report->options, "evaluation");
	const Json *curves = json_get(report->options, "curves");
	bool is_own = evaluation == NULL && curves == NULL;
	BaseRates rates = base_rates(report, model);
	Performance performance =
		evaluation != NULL ? given_performance(report, evaluation, target) : own_performance(model);
	Calibration calibration = {0};
	int commonest;

	if (target->n_states < 2 || report->findings == NULL)
		return;
	if (is_own && isnan(performance.accuracy))
	{
		report_offer(report, "accuracy and calibration on test rows",
					 "options <code>evaluation</code> and <code>curves</code>");
		return;
	}
	html_heading(report->out, report->level, "How well it predicts");
	commonest = first_largest(rates.counts, target->n_states);
	if (rates.withheld[commonest] || base_is_withheld(report, performance.rows) ||
		count_is_withheld(report, performance.rows * (1 - performance.base_accuracy)))
	{
		html_note(report->out, WITHHELD " These figures would give away a count of few rows.");
		return;
	}
	if (!isnan(performance.accuracy))
		put_performance(report, &performance,
						evaluation != NULL ? "the commonest answer"
										   : answer_markup(target, commonest),
						!rates.any_withheld && !performance.has_rare);
	if (evaluation == NULL && !isnan(performance.accuracy))
		html_note(
			report->out,
			psprintf(
				"Each row was predicted by a fit that had not seen it. Those rows also tuned the "
				"model, so the figures are a little optimistic.%s",
				model->kind == &classifier_kind && ((const Logit *) model->own)->shifts != NULL
					? " They leave out the shares that were set by <code>class_prior</code>."
					: ""));
	if (curves != NULL)
		calibration = given_calibration(report, curves, target);
	else if (is_own)
		calibration = own_calibration(report, model);
	else
		report_offer(report, "calibration on the test rows", "option <code>curves</code>");
	put_calibration(report, model, &calibration,
					target->n_states == 2 ? answer_markup(target, 1)
					: is_own			  ? "their likeliest answer"
										  : "each answer");
}
