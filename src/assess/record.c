/*
 * Each figure comes with an allowance for chance, as if the two models had independent samples.
 * Where they share rows, as from one night to the next, that errs towards finding no change.
 */
#include "assess/record.h"

#include "assess/drift.h"
#include "math/special.h"

/* A sound column exceeds an allowance about once in exp(RARITY) times. */
#define RARITY 7.0
#define STANDARD_ERRORS 3.5

/* Rare states, and the deviations of skewed numbers, vary more than the chi-square law says. */
#define STATES_INFLATION 1.5
#define NUMBERS_INFLATION 4.0

/* The same variable in both models. */
typedef struct Change
{
	const Variable *old;
	const Variable *new;
	Baseline then;
	Baseline now;
	double old_size; /* the weight of all the rows */
	double new_size;
	double old_worth; /* the effective number of rows in a unit of weight */
	double new_worth;
} Change;

static bool
same_cuts(const Variable *a, const Variable *b)
{
	return a->n_cuts == b->n_cuts && (a->cuts == NULL || b->cuts == NULL ||
									  memcmp(a->cuts, b->cuts, a->n_cuts * sizeof(double)) == 0);
}

/* "scale" turns a weight of the old model into one of the new. */
static void
keep_added_rows(Change *change, double scale)
{
	const double *then = change->then.counts;
	double *now = change->now.counts;

	change->new_size -= scale * change->old_size;
	change->now.known -= scale * change->then.known;
	if (!kind_is_number(change->old->kind))
		for (int s = 0; s < change->old->n_states; s++)
		{
			int state = variable_find(change->new, span_of(change->old->states[s]));

			if (state >= 0)
				now[state] = fmax(0, now[state] - scale * then[s]);
		}
	else if (change->now.known > 0)
	{
		double gap = (now[1] - then[1]) * now[0] / change->now.known;
		double between = gap * gap * scale * then[0] * change->now.known / now[0];

		now[0] = change->now.known;
		now[1] = then[1] + gap;
		now[2] = fmax(0, now[2] - scale * then[2] - between);
	}
}

/* The variance is the largest that a fall from the old share can have. */
static void
add_answered(Json *row, const Change *change)
{
	double share = fmin(0.5, change->then.known / change->old_size);
	double spread =
		1 / (change->old_size * change->old_worth) + 1 / (change->new_size * change->new_worth);

	json_add(row, "answered_then", json_number(change->then.known / change->old_size));
	json_add(row, "answered", json_number(fmax(0, change->now.known / change->new_size)));
	json_add(row, "answered_chance",
			 json_number(STANDARD_ERRORS * sqrt(share * (1 - share) * spread)));
}

/*
 * Quantile bins move with the rows, so it is their cuts that tell. This is the distance between the
 * shares below and above an old cut, where that is surely largest.
 */
static double
cuts_distance(const Change *change)
{
	double old_total = sum_of(change->then.counts, change->old->n_cuts + 1);
	double new_total = sum_of(change->now.counts, change->new->n_cuts + 1);
	double below = 0;
	double least_overlap = 1;

	for (int c = 0; c < change->old->n_cuts; c++)
	{
		int bin = variable_bin(change->new, change->old->cuts[c]);
		double least = sum_of(change->now.counts, bin) / new_total;
		double most = least + change->now.counts[bin] / new_total;
		double p;
		double q;

		CHECK_FOR_INTERRUPTS();
		below += change->then.counts[c];
		p = fmin(below / old_total, 1);
		q = fmin(fmin(fmax(p, least), most), 1);
		least_overlap = fmin(least_overlap, sqrt(p * q) + sqrt((1 - p) * (1 - q)));
	}
	return sqrt(1 - least_overlap);
}

/* Fills in the new counts of the old states, and gives the figures of the other labels. */
static void
match_states(Json *row, const Change *change, Drift *drift)
{
	double total = sum_of(change->now.counts, change->new->n_states);
	double unseen = 0;
	double singles = 0;
	int commonest = -1;

	for (int s = 0; s < change->new->n_states; s++)
	{
		int state = variable_find(change->old, span_of(change->new->states[s]));
		double count = change->now.counts[s];

		CHECK_FOR_INTERRUPTS();
		if (state >= 0 && (change->then.counts[state] > 0 || change->old->cuts != NULL))
			drift->counts[state] = count;
		else
		{
			unseen += count;
			if (commonest < 0 || count > change->now.counts[commonest])
				commonest = s;
		}
	}
	if (commonest < 0 || change->old->truncated)
		return;
	/* By Good and Turing, new labels come about as often as those that were seen once. */
	for (int s = 0; s < change->old->n_states; s++)
		if (change->then.counts[s] * change->old_worth < 1.5)
			singles += change->then.counts[s];
	json_add(row, "unseen", json_number(unseen / total));
	json_add(row, "unseen_chance",
			 json_number(singles / sum_of(change->then.counts, change->old->n_states) +
						 STANDARD_ERRORS * sqrt(0.25 / (change->now.known * change->new_worth))));
	json_add(row, "example", json_string(change->new->states[commonest]));
}

/* Eight times a squared distance is chi-square over the sample size; the bound is Laurent and
 * Massart's. */
static double
chance_distance(const Change *change)
{
	bool number = kind_is_number(change->old->kind);
	bool set = change->old->kind == VAR_SET;
	double freedom = number ? 2 : set ? 1 : Max(change->old->n_states - 1, 1);
	double rarity = RARITY + (set ? log1p(change->old->n_states) : 0);
	double spread =
		1 / (change->then.known * change->old_worth) + 1 / (change->now.known * change->new_worth);

	return sqrt((number ? NUMBERS_INFLATION : STATES_INFLATION) *
				(freedom + 2 * sqrt(freedom * rarity) + 2 * rarity) * spread / 8);
}

static void
add_distance(Json *row, const Change *change)
{
	Drift drift;
	const Json *distance;

	json_add(row, "distance_chance", json_number(chance_distance(change)));
	if (!same_cuts(change->old, change->new))
	{
		json_add(row, "distance", json_number(cuts_distance(change)));
		return;
	}
	drift_init(&drift, &change->then);
	drift.has_column = true;
	drift.weight = change->new_size;
	drift.known = change->now.known;
	if (kind_is_number(change->old->kind))
		drift.counts = change->now.counts;
	else
		match_states(row, change, &drift);
	distance = json_get(drift_describe(&drift), "distance");
	if (distance != NULL)
		json_add(row, "distance", distance);
}

static bool
is_counted(const Model *model)
{
	return model->totals.rows > 0 && (model->kind->form & (FORM_SEQUENCES | FORM_AVERAGE)) == 0;
}

Json *
record_changes(const Model *old, const Model *new, bool added)
{
	Json *rows = json_new_array();

	if (!is_counted(old) || !is_counted(new) || (added && new->totals.rows <= old->totals.rows))
		return rows;
	for (int v = 0; v < old->schema->n; v++)
	{
		int other = schema_find(new->schema, old->schema->vars[v]->name);
		Change change = {old->schema->vars[v], other >= 0 ? new->schema->vars[other] : NULL};
		Json *row;

		CHECK_FOR_INTERRUPTS();
		if (change.new == NULL || change.old->hidden || change.old->kind != change.new->kind ||
			(change.old->cuts == NULL) != (change.new->cuts == NULL))
			continue;
		change.then = baseline_of(old, change.old);
		change.now = baseline_of(new, change.new);
		if (!(change.then.known > 0))
			continue;
		change.old_size = totals_size(&old->totals);
		change.new_size = totals_size(&new->totals);
		change.old_worth = totals_effective_size(&old->totals) / change.old_size;
		change.new_worth = totals_effective_size(&new->totals) / change.new_size;
		if (added)
			keep_added_rows(&change, totals_scale(&new->totals) / totals_scale(&old->totals));
		row = json_new_object();
		json_add(row, "variable", json_string(change.old->name));
		add_answered(row, &change);
		/* Time moves on; and a subtraction's rounding would set a constant apart from itself. */
		if (change.now.known > 1e-9 * change.new_size && change.old->order != ORDER_DATE &&
			!(added && kind_is_number(change.old->kind) && change.then.counts[2] == 0))
			add_distance(row, &change);
		json_append(rows, row);
	}
	return rows;
}

static double
margin_loss(const Baseline *margin, const char *metric)
{
	double entropy = 0;
	double squares = 0;
	double largest = 0;

	if (margin->kind == VAR_GAUSSIAN)
	{
		double variance = margin->counts[2] / margin->known;

		return strcmp(metric, "rmse") == 0 ? sqrt(variance) : (1 + log(2 * M_PI * variance)) / 2;
	}
	if (margin->kind != VAR_CATEGORICAL)
		return NAN;
	for (int s = 0; s < margin->n_states; s++)
	{
		double p = margin->counts[s] / margin->known;

		entropy -= p > 0 ? p * log(p) : 0;
		squares += p * p;
		largest = fmax(largest, p);
	}
	if (strcmp(metric, "brier") == 0)
		return (1 - squares) / (margin->n_states == 2 ? 2 : 1);
	if (strcmp(metric, "auc") == 0)
		return 0.5;
	return strcmp(metric, "accuracy") == 0 ? 1 - largest : entropy;
}

double
guessing_loss(const Model *model, int var, const char *metric)
{
	double loss = 0;

	if (!is_counted(model))
		return NAN;
	for (int v = 0; v < model->schema->n; v++)
		if (var >= 0 ? v == var : !model->schema->vars[v]->hidden)
		{
			Baseline margin = baseline_of(model, model->schema->vars[v]);

			CHECK_FOR_INTERRUPTS();
			if (margin.known > 0)
				loss += margin_loss(&margin, metric) *
						(var >= 0 ? 1 : margin.known / totals_size(&model->totals));
		}
	return loss;
}
