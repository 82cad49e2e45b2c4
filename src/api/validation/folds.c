/*
 * What bayes.cross_validate needs: a key by which rows are dealt into folds, and the model of each
 * fold's complement from one pass over the rows.
 */
#include "api/convert/output.h"
#include "api/registry/recipe.h"
#include "api/validation/fold_models.h"
#include "common/hashfn.h"
#include "data/read/fingerprint.h"

#define MAX_COPIES 1e15
#define ROWS_BETWEEN_CHECKS 4096
#define STRATUM_BITS 20

static const OptionSpec fold_options[] = {
	{"folds", OPTION_INTEGER, "5", 2, 1000, .otherwise = 10}, SEED_OPTION, {NULL}};

typedef struct Validation
{
	const Learner *learner;
	Json *options;		/* the learner's own */
	const char *target; /* NULL if there is none, or it is hidden */
	int n_folds;
	uint64 seed;
} Validation;

typedef struct Dealer
{
	Validation validation;
	Reader *reader;
	Batch *batch;
} Dealer;

typedef struct Folds
{
	Validation validation;
	Training **parts; /* NULL until the fold has a row */
	int64 n_rows;
} Folds;

/* From three arguments in a row: the method, the target and the options. */
static Validation
validation_arguments(FunctionCallInfo fcinfo, int first)
{
	const char *target = PG_ARGISNULL(first + 1) ? NULL : string_argument(fcinfo, first + 1);
	const Learner *learner =
		learner_named(PG_ARGISNULL(first) ? "" : string_argument(fcinfo, first));
	Json *own = json_new_object();
	const Json *given;

	given = options_argument(fcinfo, first + 2, recipe_options(learner, fold_options));
	if (json_get(given, "target") != NULL)
		bad_argument(errmsg("option \"target\" repeats the third argument"),
					 errhint("Give the target only there."));
	for (int i = 0; i < given->n; i++)
		if (options_include(learner->options, given->keys[i]))
			json_add(own, given->keys[i], given->items[i]);
	if (target != NULL && options_include(learner->options, "target"))
		json_add(own, "target", json_string(target));
	recipe_check_method(learner, own, "third");

	/* Holding out a fold can leave a stratum with one cluster. */
	if (design_is_declared(design_of(own)))
		json_set(own, "single_cluster", json_string("centre"));

	/* Nothing reads the intervals of a fold's model, which cost time after EM. */
	if (options_include(learner->options, "intervals") &&
		option_bool(own, "semi_supervised", learner->gather == GATHER_ROWS))
		json_set(own, "intervals", json_bool(false));
	prior_of(own, LAPLACE_PRIOR);
	if (learner->prepare != NULL)
		learner->prepare(own);
	if (target != NULL && json_get(json_get(own, "hidden"), target) != NULL)
		target = NULL;
	return (Validation){learner, own, target, (int) spec_number(given, fold_options, "folds"),
						option_seed(given)};
}

static HeapTupleHeader
row_argument(FunctionCallInfo fcinfo, int index, bool is_first)
{
	if (PG_ARGISNULL(index) ||
		(is_first && row_type_is_json(get_fn_expr_argtype(fcinfo->flinfo, index))))
		bad_argument(errmsg("folds are made of the rows of a table or view"),
					 errhint("Call bayes.cross_validate."));
	return PG_GETARG_HEAPTUPLEHEADER(index);
}

static uint64
hash_text(const char *text, uint64 seed)
{
	return text_fingerprint(span_of(text), seed);
}

static uint64
hash_number(double x, uint64 seed)
{
	x += 0.0; /* -0 is 0 */
	return hash_bytes_extended((const unsigned char *) &x, sizeof(x), seed);
}

/* Codes follow the order of arrival, so labels are hashed, and the items of a bag in any order. */
static uint64
hash_value(const Variable *var, Value value, uint64 seed)
{
	uint64 hash = seed;

	if (var->kind == VAR_CATEGORICAL)
		return hash_text(var->keys.words[value.code], seed);
	if (kind_is_number(var->kind))
		return hash_number(value.number, seed);
	for (int i = 0; i < value.bag->n; i++)
	{
		BagItem item = value.bag->items[i];
		uint64 step = hash_number(item.amount, seed + (kind_has_steps(var->kind) ? i : 0));

		hash += hash_text(
			item.code == UNKNOWN || var->kind == VAR_SERIES ? "" : var->keys.words[item.code],
			step);
	}
	return hash;
}

/* Rows that the learner cannot tell apart have the same hash, so their order does not matter. */
static uint64
hash_row(const Schema *schema, const Value *row, uint64 seed)
{
	uint64 hash = 0;

	for (int v = 0; v < schema->n; v++)
		if (value_is_known(row[v], schema->vars[v]->kind))
			hash += hash_value(schema->vars[v], row[v], hash_text(schema->vars[v]->name, seed));
	return hash_bytes_extended((const unsigned char *) &hash, sizeof(hash), seed);
}

static Dealer *
dealer_create(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	Dealer *dealer = new_object(Dealer);
	Design *design;

	dealer->validation = validation_arguments(fcinfo, 1);
	dealer->reader =
		training_reader(dealer->validation.learner, dealer->validation.options, schema_create());
	dealer->batch = batch_create(dealer->reader->schema, 1);
	design = design_of(dealer->validation.options);
	if (design != NULL && (design->kind == DESIGN_STRATA || design->kind == DESIGN_CLUSTERS))
		dealer->batch->design =
			copy_array(DesignCells, (&(DesignCells){CurrentMemoryContext, design}), 1);
	MemoryContextSwitchTo(caller);
	return dealer;
}

static bool
has_clusters(const Validation *validation)
{
	return json_get(validation->options, "cluster") != NULL;
}

/*
 * The row's place in the shuffle. The rows of a cluster share one. Its leading bits are the
 * stratum's, so that each stratum is dealt in turn, and spread over the folds.
 */
static uint64
row_place(const Dealer *dealer)
{
	const DesignCells *cells = dealer->batch->design;
	uint64 seed = dealer->validation.seed;
	uint64 place = hash_row(dealer->reader->schema, dealer->batch->values, seed);
	int stratum;

	if (cells == NULL)
		return place;
	stratum = cells->units[0];
	if (has_clusters(&dealer->validation))
	{
		place = hash_text(cells->design->cluster_keys.words[cells->units[0]], seed);
		stratum = cells->design->cluster_strata[cells->units[0]];
	}
	return hash_text(cells->design->stratum_names.words[stratum], seed) << (64 - STRATUM_BITS) |
		   place >> STRATUM_BITS;
}

/*
 * Puts the row's target in the columns "class" and "actual". A target with quantile bins has no cut
 * points yet, so all its rows are dealt as one class.
 */
static void
put_target(Output *output, const Dealer *dealer)
{
	const Schema *schema = dealer->reader->schema;
	const char *name = dealer->validation.target;
	const char *class = NULL;
	double actual = NAN;

	if (name != NULL)
	{
		int target = schema_require(schema, name, "the target");
		const Variable *var = schema->vars[target];
		Value value = dealer->batch->values[target];

		if (kind_is_bag(var->kind))
			fail(ERRCODE_DATATYPE_MISMATCH,
				 errmsg("the target \"%s\" is neither categorical nor a number", name),
				 errhint("Give NULL as the target, to judge by the likelihood."));
		if (var->kind == VAR_CATEGORICAL)
			class = value.code >= 0 ? var->keys.words[value.code] : NULL;
		else if (var->quantiles > 0)
			class = variable_is_answered(var, value) ? "" : NULL;
		else
			actual = value.number;
	}
	put_text(output, class);
	put_number(output, actual);
}

/* NULL for a row that the learner skips. */
SQL_FUNCTION(bayes_fold_key)
{
	HeapTupleHeader row = row_argument(fcinfo, 0, fcinfo->flinfo->fn_extra == NULL);
	Dealer *dealer = fcinfo->flinfo->fn_extra;
	Output output;
	double weight;
	bool is_frequency;

	if (dealer == NULL)
		fcinfo->flinfo->fn_extra = dealer = dealer_create(fcinfo);
	batch_clear(dealer->batch);
	if (!read_tuple(dealer->reader, row, dealer->batch))
		PG_RETURN_NULL();
	weight = dealer->batch->weights[0];
	is_frequency = weighting_of(dealer->validation.options) == WEIGHTING_FREQUENCY &&
				   weight == rint(weight) && weight <= MAX_COPIES &&
				   !has_clusters(&dealer->validation);
	output_begin(&output, fcinfo);
	put_target(&output, dealer);
	put_datum(&output, Int64GetDatum((int64) row_place(dealer)));
	put_number(&output, weight);
	put_integer(&output, is_frequency ? weight : 1);
	put_bool(&output, dealer->validation.target != NULL);
	return end_row(&output);
}

/* Checks the arguments before any row is read. */
SQL_FUNCTION(bayes_fold_count)
{
	PG_RETURN_INT32(validation_arguments(fcinfo, 0).n_folds);
}

static Training *
part_create(const Validation *validation)
{
	Training *part = training_create(validation->learner, validation->options);
	Counter *counter = part->counter;

	/* The folds share the memory that one learner has for its rows. */
	if (counter->rows != NULL)
		counter->rows = row_store_within(counter->schema, rows_budget() / validation->n_folds);
	part->reader = training_reader(validation->learner, validation->options, counter->schema);
	return part;
}

SQL_FUNCTION(bayes_fold_models_step)
{
	MemoryContext context = aggregate_context(fcinfo);
	Folds *folds = PG_ARGISNULL(0) ? NULL : (Folds *) PG_GETARG_POINTER(0);
	HeapTupleHeader row = row_argument(fcinfo, 1, folds == NULL);
	int fold = PG_ARGISNULL(2) ? 0 : PG_GETARG_INT32(2);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Training *part;

	if (folds == NULL)
	{
		folds = new_object(Folds);
		folds->validation = validation_arguments(fcinfo, 3);
		folds->parts = new_array(Training *, folds->validation.n_folds);
	}
	if (fold < 1 || fold > folds->validation.n_folds)
		bad_argument(errmsg("there is no fold %d", fold), errhint("Call bayes.cross_validate."));
	if (folds->parts[fold - 1] == NULL)
		folds->parts[fold - 1] = part_create(&folds->validation);
	MemoryContextSwitchTo(caller);
	part = folds->parts[fold - 1];
	read_tuple(part->reader, row, counter_batch(part->counter));
	if (++folds->n_rows % ROWS_BETWEEN_CHECKS == 0 || folds->n_rows <= folds->validation.n_folds)
		memory_require((double) MemoryContextMemAllocated(context, true), "counting every fold",
					   "use fewer folds or columns");
	PG_RETURN_POINTER(folds);
}

SQL_FUNCTION(bayes_fold_models_final)
{
	const Folds *folds = (Folds *) PG_GETARG_POINTER(0);
	int n = folds->validation.n_folds;
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext counted = memory_context(caller);
	Counts **parts = new_array(Counts *, n);
	Datum models;

	if (json_get(folds->validation.options, "replicate_weights") != NULL)
		ereport(NOTICE,
				errmsg("replicate weights do not name the clusters, so the folds may split them"),
				errdetail("The scores may then be better than new clusters would give."),
				errhint("If the table has the clusters, give option \"cluster\" instead."));
	MemoryContextSwitchTo(counted);
	for (int f = 0; f < n; f++)
	{
		if (folds->parts[f] == NULL && has_clusters(&folds->validation))
			bad_data(
				errmsg("there are %d clusters to learn from, too few for %d folds", f, n),
				errdetail("Each cluster stays in one fold."),
				errhint(
					"Lower option \"folds\". If the clusters' names start again in each stratum, give option \"strata\"."));
		if (folds->parts[f] == NULL)
			bad_data(errmsg("there are %d rows to learn from, too few for %d folds", f, n),
					 errhint("Lower option \"folds\"."));
		parts[f] = counter_partial(folds->parts[f]->counter);
	}
	MemoryContextSwitchTo(caller);
	models = fold_models(folds->validation.learner, folds->validation.options, parts, n,
						 (double) MemoryContextMemAllocated(counted, true));
	MemoryContextDelete(counted);
	return models;
}
