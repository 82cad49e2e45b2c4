/*
 * bayes.validate_classes, which reads its source once, with the caller's rights.
 */
#include "api/convert/output.h"
#include "api/convert/source_rows.h"
#include "api/registry/recipe.h"
#include "api/training/training.h"
#include "catalog/pg_type.h"
#include "learn/cautions.h"
#include "learn/choosing/choosing.h"
#include "learn/em/classes.h"
#include "utils/array.h"

/* With fewer respondents, a fold can hold them all. */
#define FEWEST_RESPONDENTS 20

static const OptionSpec validation_options[] = {
	{"simulations", OPTION_INTEGER, "199", 0, 1e6, .otherwise = 99},
	{"bootstrap", OPTION_INTEGER, "100", 0, 1e6, .otherwise = 25},
	{NULL}};

/* These describe particular classes, and so suit only one k. */
static const char *const refused_options[] = {"k", "init", "fixed", "names"};

static Json *
fit_options(const Json *given, int k)
{
	const Learner *learner = &latent_class_learner;
	Json *own = json_new_object();

	for (size_t i = 0; i < lengthof(refused_options); i++)
		if (json_get(given, refused_options[i]) != NULL)
			bad_argument(
				errmsg("option \"%s\" suits only one number of classes", refused_options[i]),
				errhint("Leave it out, and give it to bayes.latent_class once k is chosen."));
	for (int i = 0; i < given->n; i++)
		if (options_include(learner->options, given->keys[i]))
			json_add(own, given->keys[i], given->items[i]);
	own = options_with_classes(own, k);
	prior_of(own, LAPLACE_PRIOR);
	learner->prepare(own);
	return own;
}

static void
count_record(void *argument, Datum record)
{
	const Training *training = argument;

	read_tuple(training->reader, DatumGetHeapTupleHeader(record), counter_batch(training->counter));
}

static const Counts *
count_source(Oid source, const Json *options)
{
	Training *training = training_create(&latent_class_learner, options);

	training->reader = training_reader(training->learner, options, training->counter->schema);
	source_visit(source, count_record, training);
	return counter_finish(training->counter);
}

static void
check_sample(const Counts *counts, const Json *options, bool bootstraps, Notices *notices)
{
	const Design *design = counts->totals.design;

	notice_mistakes(counts, options, notices);
	if (totals_effective_size(&counts->totals) < FEWEST_RESPONDENTS)
		bad_data(
			errmsg("the sample's effective size is %.0f, too small to resample",
				   floor(totals_effective_size(&counts->totals))),
			errhint(
				"It must be at least %d. Rows without a weight, and those hidden by row-level security, do not count.",
				FEWEST_RESPONDENTS));
	if (counts->schema->n == 0)
		bad_data(errmsg("no row has a value to learn from"),
				 errhint("Check options \"columns\" and \"exclude\"."));
	class_count(counts, options);
	if (bootstraps && design != NULL && design->kind == DESIGN_REPLICATES)
		ereport(NOTICE,
				errmsg("recurrence resamples single rows, whatever their replicate weights"),
				errdetail("Classes may then recur better than they would in new clusters."),
				errhint("If the table has the clusters, give option \"cluster\" instead."));
}

static void
put_shares(Output *output, const double *shares, int n)
{
	Datum *items = new_array(Datum, n);

	for (int i = 0; i < n; i++)
		items[i] = Float8GetDatum(shares[i]);
	put_datum(output, PointerGetDatum(construct_array(items, n, FLOAT8OID, sizeof(float8),
													  FLOAT8PASSBYVAL, TYPALIGN_DOUBLE)));
}

static void
put_candidate(Output *output, const Candidate *candidate, const Json *given, Notices *notices)
{
	bool several = candidate->k > 1;
	int simulations = several ? (int) spec_number(given, validation_options, "simulations") : 0;
	int samples = several ? (int) spec_number(given, validation_options, "bootstrap") : 0;
	HeldOut held_out = held_out_fit(candidate);
	GainDesign design = several ? gain_design(candidate) : (GainDesign){NAN, NAN};

	if (held_out.log_likelihood == -INFINITY && notice_is_new(notices, "held out", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("a held-out row is impossible under the classes of the other rows"),
				errhint("Give option \"alpha\" or \"ess\" a value above 0."));
	put_integer(output, candidate->k);
	put_number(output, held_out.log_likelihood);
	put_number(output, held_out.gain);
	put_number(output, held_out.standard_error * sqrt(design.effect));
	put_number(output, several ? likelihood_ratio(candidate) : NAN);
	put_number(output, design.effect);
	put_number(output, simulations > 0 ? ratio_p_value(candidate, design, simulations) : NAN);
	put_shares(output, class_sizes(candidate), candidate->k);
	if (samples > 0)
		put_shares(output, class_recurrence(candidate, samples), candidate->k);
	else
		put_null(output);
	end_row(output);
}

static int
classes_argument(FunctionCallInfo fcinfo, int index, int least)
{
	if (PG_ARGISNULL(index) || PG_GETARG_INT32(index) < least ||
		PG_GETARG_INT32(index) > MAX_CLASSES)
		bad_argument(errmsg("the numbers of classes must run from low to high, between 1 and %d",
							MAX_CLASSES),
					 errhint("For example: bayes.validate_classes('survey', 1, 6)."));
	return PG_GETARG_INT32(index);
}

SQL_FUNCTION(bayes_validate_classes)
{
	int min_k = classes_argument(fcinfo, 1, 1);
	int max_k = classes_argument(fcinfo, 2, min_k);
	const Json *given =
		options_argument(fcinfo, 3, recipe_options(&latent_class_learner, validation_options));
	Candidate candidate = {.options = fit_options(given, max_k)};
	Notices *notices = notices_create(CurrentMemoryContext);
	MemoryContext caller = CurrentMemoryContext;

	/* A model outlives its own row, as the next one's "fewer". */
	MemoryContext contexts[] = {memory_context(caller), memory_context(caller)};
	Output output;

	if (PG_ARGISNULL(0))
		fail(ERRCODE_NULL_VALUE_NOT_ALLOWED, errmsg("the source must not be NULL"),
			 errhint("Give the name of a table or view."));
	output_begin(&output, fcinfo);
	candidate.counts = count_source(PG_GETARG_OID(0), candidate.options);
	check_sample(candidate.counts, candidate.options,
				 spec_number(given, validation_options, "bootstrap") > 0, notices);
	candidate.rows = respondent_rows(candidate.counts);
	for (int k = Max(min_k - 1, 1); k <= max_k; k++)
	{
		MemoryContextReset(contexts[k % 2]);
		MemoryContextSwitchTo(contexts[k % 2]);
		candidate.k = k;
		candidate.fewer = candidate.model;
		candidate.model =
			fit_with_cautions(&latent_class_learner, candidate.counts,
							  options_with_classes(candidate.options, k), false, notices);
		if (k >= min_k)
			put_candidate(&output, &candidate, given, notices);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(contexts[0]);
	MemoryContextDelete(contexts[1]);
	return (Datum) 0;
}
