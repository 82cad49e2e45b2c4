/*
 * Drift is the Hellinger distance, which runs from 0 to 1 for every kind of variable and needs no
 * smoothing of empty cells.
 */
#include "assess/drift.h"

#include "math/moments.h"

static double
total_of(const double *counts, int n)
{
	double total = 0;

	for (int i = 0; i < n; i++)
		total += counts[i];
	return total;
}

int
baseline_width(const Baseline *baseline)
{
	return kind_is_number(baseline->kind) ? moments_width(1) : baseline->n_states;
}

Baseline
baseline_of(const Model *model, const Variable *var)
{
	const Model *learnt = model->members != NULL ? model->members[0] : model;
	const double *margin = model_margin(learnt, schema_find(learnt->schema, var->name));
	Baseline then = {var->name, var->kind, var->n_states, var->truncated, variable_is_empty(var),
					 NAN};

	if (margin != NULL)
		then.known = total_of(margin, var->kind == VAR_CATEGORICAL ? var->n_states : 1);
	if (margin == NULL || !(then.known > 0))
		then.counts = new_array(double, baseline_width(&then));
	else if (kind_is_number(var->kind))
		then.counts =
			copy_array(double, ((double[]){margin[0], margin[1], margin_squares(var, margin)}), 3);
	else
		then.counts = copy_array(double, margin + kind_is_bag(var->kind), var->n_states);
	/* A regression counts only complete rows, which say nothing of the gaps. */
	if (learnt->totals.rows > 0 && !model->kind->complete_rows)
		then.unknown = fmax(0, 1 - then.known / totals_size(&learnt->totals));
	return then;
}

void
drift_init(Drift *drift, const Baseline *then)
{
	*drift = (Drift){.context = CurrentMemoryContext,
					 .then = *then,
					 .counts = new_array(double, baseline_width(then))};
	drift->then.name = pstrdup(then->name);
	drift->then.counts = copy_array(double, then->counts, baseline_width(then));
}

static void
add_example(Drift *drift, const char *text)
{
	int place = 0;

	while (place < drift->n_examples && strcmp(drift->examples[place], text) < 0)
		place++;
	if (place == DRIFT_EXAMPLES ||
		(place < drift->n_examples && strcmp(drift->examples[place], text) == 0))
		return;
	for (int i = drift->n_examples++; i > place; i--)
		drift->examples[i] = drift->examples[i - 1];
	drift->examples[place] = MemoryContextStrdup(drift->context, text);
	if (drift->n_examples > DRIFT_EXAMPLES)
		pfree(drift->examples[--drift->n_examples]);
}

void
drift_note_unseen(void *argument, Span label)
{
	Drift *drift = argument;

	drift->unseen_items++;
	add_example(drift, span_string(drift->var->normalize ? label_fold(label, true) : label));
}

void
drift_add(Drift *drift, Value value, double weight)
{
	VarKind kind = drift->var->kind;

	drift->weight += weight;
	if (!variable_is_answered(drift->var, value))
		return;
	drift->known += weight;
	if (kind_is_number(kind))
		moments_add(drift->counts, 1, &value.number, weight);
	else if (kind == VAR_CATEGORICAL)
		*(value.code >= 0 ? &drift->counts[value.code] : &drift->unseen) += weight;
	else
	{
		for (int i = 0; i < value.bag->n; i++)
			drift->counts[value.bag->items[i].code] += weight * value.bag->items[i].amount;
		drift->unseen += weight * drift->unseen_items;
	}
	drift->unseen_items = 0;
}

void
drift_merge(Drift *drift, const Drift *part)
{
	drift->has_column |= part->has_column;
	drift->weight += part->weight;
	drift->known += part->known;
	drift->unseen += part->unseen;
	if (kind_is_number(drift->then.kind))
		moments_merge(drift->counts, part->counts, 1, 1);
	else
		for (int s = 0; s < drift->then.n_states; s++)
			drift->counts[s] += part->counts[s];
	for (int i = 0; i < part->n_examples; i++)
		add_example(drift, part->examples[i]);
}

/*
 * The Hellinger distance between two sets of counts; NaN if either is empty. Labels that training
 * never saw count as one more state.
 */
static double
states_distance(const double *now, double unseen, const double *then, int n)
{
	double now_total = total_of(now, n) + unseen;
	double then_total = total_of(then, n);
	double squares = unseen / now_total;

	for (int s = 0; s < n; s++)
		squares += pow(sqrt(now[s] / now_total) - sqrt(then[s] / then_total), 2);
	return sqrt(squares / 2);
}

/* The distance of a set is that of the item whose share of the rows has moved most. */
static double
set_distance(const Drift *drift)
{
	double largest = NAN;

	for (int s = 0; s < drift->then.n_states; s++)
	{
		double now[] = {drift->counts[s], fmax(drift->known - drift->counts[s], 0)};
		double then[] = {drift->then.counts[s], fmax(drift->then.known - drift->then.counts[s], 0)};

		largest = fmax(largest, states_distance(now, 0, then, 2));
	}
	return largest;
}

static double
normal_distance(double mean_a, double sd_a, double mean_b, double sd_b)
{
	double spread = hypot(sd_a, sd_b);
	double overlap;

	if (spread == 0)
		return mean_a == mean_b ? 0 : 1;
	overlap =
		sqrt(2 * (sd_a / spread) * (sd_b / spread)) * exp(-pow((mean_a - mean_b) / spread, 2) / 4);
	return overlap > 1 ? 0 : sqrt(1 - overlap);
}

static double
add_moments(Json *row, const Drift *drift)
{
	const Baseline *then = &drift->then;
	double mean = drift->known > 0 ? drift->counts[1] : NAN;
	double sd = sqrt(drift->counts[2] / drift->known);
	double training_mean = then->known > 0 ? then->counts[1] : NAN;
	double training_sd = sqrt(then->counts[2] / then->known);

	json_add(row, "mean", json_number(mean));
	json_add(row, "sd", json_number(sd));
	json_add(row, "training_mean", json_number(training_mean));
	json_add(row, "training_sd", json_number(training_sd));
	return normal_distance(mean, sd, training_mean, training_sd);
}

static double
add_states(Json *row, const Drift *drift)
{
	const Baseline *then = &drift->then;

	json_add(
		row, "unseen",
		json_number(drift->unseen / (total_of(drift->counts, then->n_states) + drift->unseen)));
	json_add(row, "examples",
			 json_strings((const char *const *) drift->examples, drift->n_examples));
	if (!(then->known > 0))
		return NAN;
	if (then->kind == VAR_SET)
		return set_distance(drift);
	/* The words that "max_words" dropped would look new in the training rows themselves. */
	return states_distance(drift->counts, then->truncated ? 0 : drift->unseen, then->counts,
						   then->n_states);
}

/* A JSON null would fail a cast to a number, where a missing key gives NULL. */
static Json *
without_nulls(const Json *object)
{
	Json *kept = json_new_object();

	for (int i = 0; i < object->n; i++)
		if (object->items[i]->kind != JSON_NULL)
			json_add(kept, object->keys[i], object->items[i]);
	return kept;
}

Json *
drift_describe(const Drift *drift)
{
	const Baseline *then = &drift->then;
	const char *status = then->known > 0 ? "compared" : "no training counts";
	Json *row = json_new_object();

	json_add(row, "kind", json_string(kind_names[then->kind]));
	json_add(row, "training_unknown", json_number(then->unknown));
	if (then->unused)
		status = "not used";
	else if (!drift->has_column)
		status = "no column";
	else
	{
		json_add(row, "unknown", json_number(1 - drift->known / drift->weight));
		json_add(row, "distance",
				 json_number(kind_is_number(then->kind) ? add_moments(row, drift)
														: add_states(row, drift)));
		status = drift->known > 0 ? status : "all unknown";
	}
	json_add(row, "status", json_string(status));
	return without_nulls(row);
}
