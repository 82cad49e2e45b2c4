/*
 * The asking side of part.c.
 */
#include "learn/classifier/all_rows.h"

#include "learn/kept_rows.h"
#include "learn/classifier/message.h"
#include "learn/classifier/part.h"
#include "learn/classifier/thinning.h"
#include "math/vector.h"

/* The refit stops when it has about this much log likelihood left to gain, for each row. */
#define TOLERANCE 2e-5

struct AllRows
{
	const Counts *counts;
	double scale;	  /* of the weights as given */
	RowPart local;	  /* unless the rows are on shards */
	Model *model;	  /* for shards: how to read a row, and later the slots and the trees */
	const int *usual; /* as in SlotRows */
};

/* A network without edges is the simplest model that can carry the columns to a shard. */
static Model *
margins_model(const Counts *counts)
{
	Model *model = model_of_counts(&network_kind, counts);

	for (int v = 0; v < model->n_nodes; v++)
		node_estimate(model->nodes[v], model->schema);
	return model;
}

AllRows *
all_rows_open(const Counts *counts)
{
	AllRows *all = new_object(AllRows);
	const Totals *totals = &counts->totals;

	/* Unequal sampling weights carry less evidence than their number of rows (Kish). */
	*all = (AllRows){counts,
					 totals_scale(totals) * (totals_effective_size(totals) / totals_size(totals))};
	if (counts->shards != NULL)
		all->model = margins_model(counts);
	else
		all->local = (RowPart){.rows = {counts->rows->store, counts->rows->recoding, 1},
							   .target = counts->target,
							   .context = CurrentMemoryContext};
	return all;
}

/* The answer of each part, as a StringInfo. */
static List *
ask(AllRows *all, StringInfo request)
{
	KeptRows *shards = all->counts->shards;
	StringInfo answer;

	if (shards != NULL)
		return shards->ask(shards, all->model, request);
	answer = makeStringInfo();
	part_answer(&all->local, request, answer);
	return list_make1(answer);
}

static List *
ask_about_sample(AllRows *all, Question question, const Thinning *thinning)
{
	StringInfo request = request_create(question);

	thinning_write(thinning, request);
	return ask(all, request);
}

/* A frequency stands for that many rows, which may fall in different folds. */
static Sample
sample_of(const AllRows *all, Rows rows, bool frequencies)
{
	Sample sample = {NULL};
	const Batch *batch;
	int n = 0;

	rows.scale = all->scale;
	sample.dataset = dataset_build(&rows, NULL, NULL);
	sample.copies = new_array(double, sample.dataset->n_rows);
	for (int page = 0; (batch = dataset_batch(sample.dataset, page)) != NULL; page++)
		for (int r = 0; r < batch->n_rows; r++)
			sample.copies[n++] = fmax(rint(frequencies ? batch->weights[r] : batch->repeats[r]), 1);
	return sample;
}

Sample
all_rows_sample(AllRows *all, int size, uint64 seed)
{
	const Counts *counts = all->counts;
	bool frequencies = counts->totals.weighting == WEIGHTING_FREQUENCY;
	Thinning *thinning = thinning_create(counts->schema, counts->target, seed,
										 (int) fmin(size, counts->totals.rows));
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const Rows *rows = counts->rows;
	Sample sample;

	if (counts->totals.rows > size)
		thinning_use_census(thinning, ask_about_sample(all, ASK_CENSUS, thinning));
	MemoryContextReset(scratch);
	if (counts->shards != NULL || !thinning_keeps_all(thinning))
	{
		rows = sample_receive(thinning, ask_about_sample(all, ASK_SAMPLE, thinning), frequencies);
		frequencies = false;
	}
	MemoryContextSwitchTo(caller);
	sample = sample_of(all, *rows, frequencies);
	MemoryContextDelete(scratch);
	if (sample.dataset->n_rows == 0)
		bad_value("the shards sent no rows");
	sample.rates = thinning_keeps_all(thinning) ? NULL : thinning->rates;
	return sample;
}

Dataset *
sample_enlarged(const Sample *sample, int target)
{
	const Schema *schema = sample->dataset->schema;
	Rows *rows;
	Value *row;
	const Batch *batch;

	if (sample->rates == NULL)
		return sample->dataset;
	rows = rows_create_copy(schema);
	row = unknown_row(schema);
	for (int page = 0; (batch = dataset_batch(sample->dataset, page)) != NULL; page++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double rate = sample->rates[batch_column(batch, target)[r].code];

			batch_row(batch, r, row);
			row_store_add(rows->store, row, batch->weights[r] / rate, batch->repeats[r] / rate);
		}
	return dataset_build(rows, NULL, NULL);
}

static StringInfo
request_about_slots(const AllRows *all, Question question)
{
	StringInfo request = request_create(question);

	for (int i = 0; i < all->local.logit->slots->n_inputs; i++)
		pq_sendfloat8(request, all->usual[i]);
	return request;
}

static void
sum_all_rows(void *argument, const double *effects, SlotSums *sums)
{
	AllRows *all = argument;
	const Slots *slots = all->local.logit->slots;
	int64 n = (int64) slots->n * slots->width;
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	StringInfo request = request_about_slots(all, ASK_SUMS);
	List *answers;
	ListCell *cell;

	pq_sendbyte(request, sums->curvature != NULL);
	message_put(request, effects, n);
	answers = ask(all, request);
	foreach(cell, answers)
	{
		message_add(lfirst(cell), &sums->log_likelihood, all->scale, 1);
		message_add(lfirst(cell), sums->gradient, all->scale, n);
		if (sums->curvature != NULL)
			message_add(lfirst(cell), sums->curvature, all->scale, n);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static void
add_tally(SlotTally *tally, int n_slots, StringInfo answer)
{
	for (int slot = 0; slot < n_slots; slot++)
	{
		double rows = message_number(answer, 0, MAX_VALUE);
		double low = message_number(answer, -MAX_VALUE, MAX_VALUE);
		double high = message_number(answer, low, MAX_VALUE);

		if (rows > 0)
			tally_add(tally, slot, rows, low, high);
	}
}

static SlotTally
count_all_rows(AllRows *all, const Logit *logit)
{
	int64 n = (int64) logit->slots->n * logit->slots->n_classes;
	SlotTally tally = tally_create(logit->slots);
	List *answers = ask(all, request_about_slots(all, ASK_COUNTS));
	ListCell *cell;

	set_zero(logit->counts, n);
	foreach(cell, answers)
	{
		message_add(lfirst(cell), logit->counts, all->scale, n);
		add_tally(&tally, logit->slots->n, lfirst(cell));
	}
	for (int64 i = 0; i < n; i++)
		logit->counts[i] = fmax(logit->counts[i], 0);

	/* A frequency counts as that many rows. */
	for (int slot = 0; slot < logit->slots->n; slot++)
		if (all->counts->totals.weighting == WEIGHTING_FREQUENCY && tally.bases[slot] > 0)
			tally.bases[slot] = slot_weight(logit, slot);
	return tally;
}

SlotTally
all_rows_refit(AllRows *all, Ensemble *ensemble, SlotRows *sample)
{
	Logit *logit = &ensemble->logit;
	const Slots *slots = logit->slots;
	Additive *additive = ensemble->additive;
	SlotTally tally;

	forest_meet_rows(logit->forest, sample);
	all->local.logit = logit;
	all->usual = sample->usual;
	if (all->counts->shards != NULL)
		logit_store(all->model, logit);
	tally = count_all_rows(all, logit);
	if (additive == NULL)
		return tally;

	/* It starts from the blend. */
	scale_by(additive->coefficients, ensemble->factor, additive->size);
	set_equal(additive->coefficients, logit->effects, slots->width);
	ensemble->factor = 1;
	additive_use(additive, sum_all_rows, all, all->local.slices);
	additive_relearn(additive, fmax(TOLERANCE * slot_weight(logit, 0), 0.01));
	set_equal(logit->effects, additive->effects, (int64) slots->n * slots->width);
	return tally;
}
