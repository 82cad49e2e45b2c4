/*
 * The rows that replicates are drawn from, the options of a refit, and scoring rows under one.
 */
#include "learn/choosing/candidate.h"

#include "learn/em/em_driver.h"
#include "learn/learner.h"
#include "model/stored/model_parcels.h"

/* Starts of a refit, unless option "restarts" is given: at random, and with a model to start from.
 */
#define RANDOM_STARTS 20
#define GUIDED_STARTS 3

/* A refit stops this many nats short of its maximum, unless option "tolerance" is given. */
#define NATS_LEFT 0.01

static void
add_weight(void *argument, Value *row, double weight, double repeats)
{
	row_store_add(argument, row, weight, 0);
}

typedef struct Squares
{
	const Design *design;
	RowStore *store;
} Squares;

static void
add_square(void *argument, int layer, Value *row, double weight)
{
	const Squares *squares = argument;

	if (layer_is_squared(squares->design, layer))
		row_store_add(squares->store, row, 0, weight);
}

/* The distinct rows, with the sum of their squared weights as "repeats". */
static Dataset *
rows_with_squares(const Counts *counts)
{
	Rows *rows = rows_create_copy(counts->schema);

	rows_visit(counts->rows, add_weight, rows->store);
	layer_rows_visit(counts->layer_rows, add_square,
					 &(Squares){counts->totals.design, rows->store});
	return dataset_build_within(rows, NULL, NULL, rows_copy_budget());
}

/*
 * Equal rows are kept as one, and their unequal sampling weights are lost. Drawing them as Kish's
 * effective number of equal respondents gives their total weight its true variance.
 */
Dataset *
respondent_rows(const Counts *counts)
{
	const Design *design = counts->totals.design;
	bool is_sampled = counts->totals.weighting == WEIGHTING_SAMPLING;
	bool has_squares =
		is_sampled && (design->kind == DESIGN_WEIGHTS || design->kind == DESIGN_STRATA);
	Dataset *distinct = has_squares
							? rows_with_squares(counts)
							: dataset_build_within(counts->rows, NULL, NULL, rows_copy_budget());
	Rows *rows = rows_create_copy(counts->schema);
	Value *row = unknown_row(counts->schema);
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(distinct, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double weight = batch->weights[r];
			double respondents = is_sampled ? batch->repeats[r] : weight;

			if (has_squares)
				respondents = batch->repeats[r] > 0 ? weight * weight / batch->repeats[r] : 1;
			batch_row(batch, r, row);
			row_store_add(rows->store, row, weight, fmax(rint(respondents), 1));
		}
	return dataset_build_within(rows, NULL, NULL, rows_copy_budget());
}

Json *
options_with_classes(const Json *options, int k)
{
	Json *own = json_copy(options);

	json_set(own, "k", json_number(k));
	json_set(own, "intervals", json_bool(false));
	return own;
}

/* Every k has the same folds and bootstrap samples, so that their figures can be compared. */
Resampling
candidate_resampling(const Candidate *candidate, Purpose purpose, Resampling functions,
					 size_t result_bytes)
{
	Random random = random_stream(option_seed(candidate->options), PG_UINT64_MAX - purpose);
	Resampling resampling = functions;

	resampling.counts = candidate->counts;
	resampling.rows = candidate->rows;
	resampling.seed = pg_prng_uint64(&random);
	resampling.result_bytes = result_bytes;
	/* A replicate may fit both k classes and one fewer. */
	resampling.own_bytes = 2 * em_bytes(candidate->model);
	return resampling;
}

void
parcel_candidate(Parcel *parcel, const Candidate **candidate, const Resampling *resampling)
{
	Candidate *own = parcel_items(parcel, *candidate, 1, sizeof(Candidate));

	*candidate = own;
	own->counts = resampling->counts;
	own->rows = resampling->rows;
	parcel_json(parcel, &own->options);
	parcel_model(parcel, &own->model);
	parcel_model(parcel, &own->fewer);
}

/* As option "init" takes them. */
static Json *
flat_tables(const Model *model)
{
	Json *tables = json_new_object();

	for (int v = 0; v < model->n_nodes; v++)
	{
		const ModelNode *node = model->nodes[v];

		if (!node->fixed && !variable_is_empty(node_variable(model, node)))
			json_add(tables, node_variable(model, node)->name,
					 json_numbers(node->params, (int) node_cells(node)));
	}
	return tables;
}

const Model *
candidate_refit(const Candidate *candidate, const Counts *replicate, int k, const Model *start,
				Random *random)
{
	Json *options = options_with_classes(candidate->options, k);

	json_set(options, "seed", json_number(pg_prng_uint32(random)));
	if (json_get(options, "tolerance") == NULL)
		json_set(options, "tolerance",
				 json_number(NATS_LEFT / fmax(totals_size(&replicate->totals), 1)));
	if (json_get(options, "restarts") == NULL && k > 1)
		json_set(options, "restarts", json_number(start != NULL ? GUIDED_STARTS : RANDOM_STARTS));
	if (start != NULL && k > 1)
		json_set(options, "init", flat_tables(start));
	return latent_class_learner.fit(replicate, options, NULL);
}

Classing
classing_create(const Model *model, const Counts *counts)
{
	return (Classing){inference_create(model), counts->schema->n, unknown_row(model->schema)};
}

static double
ask(const Classing *classing, const Value *row, int n_wanted)
{
	CHECK_FOR_INTERRUPTS();
	memcpy(classing->row, row, classing->n_columns * sizeof(Value));
	return infer(classing->inference, &(Question){.row = classing->row,
												  .n_wanted = n_wanted,
												  .wanted = &classing->inference->model->target});
}

double
classing_log_likelihood(const Classing *classing, const Value *row)
{
	return ask(classing, row, 0);
}

const double *
classing_posterior(const Classing *classing, const Value *row)
{
	if (ask(classing, row, 1) == -INFINITY)
		return NULL;
	return inferred_marginal(classing->inference, classing->inference->model->target);
}
