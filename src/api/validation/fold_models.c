/*
 * Each fold's fit is a job for the parallel workers, which all have the counts of every fold.
 *
 * A warning is given once, and in the words of the first fold that earns it. So a fit that runs out
 * of turn only lists its warnings' topics, and the leader repeats it if one of them is new.
 */
#include "api/validation/fold_models.h"

#include "base/workers.h"
#include "data/rows/row_parcels.h"
#include "learn/cautions.h"
#include "utils/array.h"

/* A fit holds the folds' rows, their union, and a sorted copy. */
#define COPIES_OF_ROWS 3

/* Learners that keep rows take at least this long for each byte of them. */
#define SECONDS_PER_BYTE 2e-8

/* A fold's counts cross as a partial state, which is a single allocation. */
#define MOST_BYTES_OF_FOLD (MaxAllocSize / 4.0)

typedef struct FoldFits
{
	Work work;
	const Learner *learner;
	const Json *options;
	int n;
	Counts **parts;

	/* Only in the leader. */
	Notices *notices;
	int n_collected;
	ArrayBuildState *models;
	double bytes_of_models;
} FoldFits;

/*
 * Learns from all folds but one. Quantile bins, rare words and the scale of the weights are decided
 * here, so that the held-out fold has no part in them.
 */
static char *
model_without(const FoldFits *fits, int held_out, Notices *notices)
{
	Training *training = training_create(fits->learner, fits->options);
	const Counts *counts;

	for (int f = 0; f < fits->n; f++)
	{
		CHECK_FOR_INTERRUPTS();
		if (f != held_out)
			counter_absorb(training->counter, fits->parts[f]);
	}
	counts = counter_finish(training->counter);
	counter_release(training->counter);
	notice_mistakes(counts, fits->options, notices);
	if (counts->totals.rows == 0)
		bad_data(errmsg("no row outside fold %d can be learnt from", held_out + 1),
				 errhint("Leave out the columns that are mostly unknown."));
	return DatumGetPointer(
		model_to_datum(fit_with_cautions(fits->learner, counts, fits->options, true, notices)));
}

/* The reader passes NULL. */
static char *
parcel_varlena(Parcel *parcel, char *value)
{
	int64 size = value != NULL ? VARSIZE(value) : 0;

	parcel_value(parcel, size);
	return parcel_items(parcel, value, size, 1);
}

static void
fit_fold(Work *work, int fold, Parcel *result)
{
	const FoldFits *fits = (FoldFits *) work;
	bool is_in_turn = fits->notices != NULL && fold == fits->n_collected;
	Notices *withheld = notices_create(CurrentMemoryContext);

	withheld->are_withheld = true;
	parcel_varlena(result, model_without(fits, fold, is_in_turn ? fits->notices : withheld));
	parcel_value(result, withheld->topics.n);
	for (int i = 0; i < withheld->topics.n; i++)
		parcel_string(result, &withheld->topics.words[i]);
}

static bool
has_new_topic(Parcel *result, const Notices *given)
{
	int n = 0;
	bool is_new = false;

	parcel_value(result, n);
	for (int i = 0; i < n; i++)
	{
		const char *topic = NULL;

		parcel_string(result, &topic);
		is_new |= dictionary_find(&given->topics, span_of(topic)) < 0;
	}
	return is_new;
}

static bool
collect_fold(Work *work, int fold, Parcel *result)
{
	FoldFits *fits = (FoldFits *) work;
	MemoryContext caller = MemoryContextSwitchTo(memory_context(CurrentMemoryContext));
	char *model = parcel_varlena(result, NULL);

	if (has_new_topic(result, fits->notices))
		model_without(fits, fold, fits->notices);
	fits->bytes_of_models += VARSIZE(model);
	memory_require(fits->bytes_of_models, "the models of the folds",
				   "use fewer folds, columns or states");
	accumArrayResult(fits->models, PointerGetDatum(model), false, type_named("model"), caller);
	fits->n_collected++;
	MemoryContextDelete(MemoryContextSwitchTo(caller));
	return true;
}

/* The rows cross apart from the counts, which keep margins and totals only to rounding. */
static void
parcel_part(Parcel *parcel, const FoldFits *fits, Counts **part)
{
	char *bytes = NULL;
	Rows *rows = NULL;

	if (!parcel->is_read)
	{
		Counts counts = **part;

		/* counter_absorb takes the weights in a store to be those that were read. */
		if (counts.rows != NULL)
			rows = copy_array(Rows, (&(Rows){counts.rows->store, counts.rows->recoding, 1}), 1);
		counts.rows = NULL;
		counts.layer_rows = NULL;
		bytes =
			(char *) partial_state_write(&(PartialState){fits->learner, fits->options, &counts});
	}
	bytes = parcel_varlena(parcel, bytes);
	if (parcel->is_read)
		*part = unconstify(Counts *, partial_state_read((bytea *) bytes)->counts);
	else
		pfree(bytes);
	for (int v = 0; v < (*part)->schema->n; v++)
	{
		Variable *var = (*part)->schema->vars[v];

		parcel_array(parcel, var->margin, margin_width(var));
	}
	parcel_value(parcel, (*part)->totals.weight);
	parcel_value(parcel, (*part)->totals.squares);
	parcel_rows(parcel, parcel->is_read ? &(*part)->rows : &rows, (*part)->schema);
	parcel_layer_rows(parcel, &(*part)->layer_rows, (*part)->schema);
}

static void
parcel_fits(Work *work, Parcel *state)
{
	FoldFits *fits = (FoldFits *) work;
	const char *learner = state->is_read ? NULL : fits->learner->name;

	parcel_string(state, &learner);
	parcel_json(state, &fits->options);
	parcel_value(state, fits->n);
	if (state->is_read)
	{
		fits->learner = learner_named(learner);
		fits->parts = new_array(Counts *, fits->n);
	}
	for (int f = 0; f < fits->n; f++)
		parcel_part(state, fits, &fits->parts[f]);
}

WORK_UNPACKER(bayes_unpack_folds)
{
	FoldFits *fits = new_object(FoldFits);

	fits->work.run = fit_fold;
	parcel_fits(&fits->work, state);
	return &fits->work;
}

Datum
fold_models(const Learner *learner, const Json *options, Counts **parts, int n_folds, double bytes)
{
	double of_rows = 0;
	FoldFits fits = {{bytes / n_folds <= MOST_BYTES_OF_FOLD ? "bayes_unpack_folds" : NULL,
					  parcel_fits, fit_fold, collect_fold},
					 learner,
					 options,
					 n_folds,
					 parts,
					 notices_create(CurrentMemoryContext),
					 .models = initArrayResult(type_named("model"), CurrentMemoryContext, true)};

	for (int f = 0; f < n_folds; f++)
		of_rows += parts[f]->rows != NULL ? rows_bytes(parts[f]->rows) : 0;
	fits.work.bytes = 2 * bytes + COPIES_OF_ROWS * of_rows;
	fits.work.job_seconds = SECONDS_PER_BYTE * of_rows;
	work_run(&fits.work, n_folds);
	work_end(&fits.work);
	return makeArrayResult(fits.models, CurrentMemoryContext);
}
