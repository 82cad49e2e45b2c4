/*
 * Raking: iterative scaling of the rows' weights, until they give the population's margins. The
 * bounds of option "trim" hold during every step, so the margins are met by the trimmed weights
 * (Deville and Sarndal 1992).
 */
#include "data/rows/dataset.h"
#include "data/schema/selection.h"
#include "learn/learner.h"
#include "learn/networks/scaling.h"
#include "learn/raking/margins.h"
#include "math/special.h"
#include "math/vector.h"
#include "model/kinds/raking.h"

#define MAX_SWEEPS 2000

/* Misses, as a fraction of what a state should have: one that ends the fit, and one to report. */
#define MET 1e-12
#define MISSED 1e-5

/* The factors of margins that cannot be met drift apart for ever, so each is kept within this. */
#define LOG_LIMIT 40.0

typedef struct RakeFit
{
	Raking *raking;
	Dataset *rows;
	Margin *margins; /* for each variable but the starting weight */
	double total;
	Totals raked; /* of the last pass, in which a frequency is that many rows */
	double lightest;
	double heaviest;
} RakeFit;

/* The state that is furthest from its share. */
typedef struct Miss
{
	double size;
	const Margin *margin;
	int group;
	double share;
} Miss;

static void
note_weight(RakeFit *fit, double weight, double people)
{
	fit->raked.rows += people;
	fit->raked.weight += weight * people;
	fit->raked.squares += weight * weight * people;
	fit->lightest = Min(fit->lightest, weight);
	fit->heaviest = Max(fit->heaviest, weight);
}

/* The weight of one variable's gap, and then of each of its states. */
static double *
weigh_states(RakeFit *fit, int var)
{
	const Raking *raking = fit->raking;
	double *weights = new_array(double, 1 + raking->schema->vars[var]->n_states);
	Value *row = unknown_row(raking->schema);
	const Batch *batch;

	fit->raked = (Totals){WEIGHTING_SAMPLING};
	fit->lightest = INFINITY;
	fit->heaviest = 0;
	for (int b = 0; (batch = dataset_batch(fit->rows, b)) != NULL; b++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int r = 0; r < batch->n_rows; r++)
		{
			double start;
			double weight;

			batch_row(batch, r, row);
			start = raking_start(raking, row);
			weight = raking_weight(raking, row, start);
			weights[1 + row[var].code] += weight * batch->weights[r];
			if (weight > 0)
				note_weight(fit, raking->frequencies ? weight / start : weight,
							batch->weights[r] * (raking->frequencies ? start : 1));
		}
	}
	pfree(row);
	return weights;
}

/* Each group's share of the total that is wanted. It updates "miss". */
static double *
weigh_groups(RakeFit *fit, int var, Miss *miss)
{
	const Margin *margin = &fit->margins[var];
	double *weights = weigh_states(fit, var);
	double *shares = new_array(double, margin->n_groups);

	for (int s = 0; s <= margin->var->n_states; s++)
		shares[margin->groups[s]] += weights[s] / fit->total;
	for (int g = 0; g < margin->n_groups; g++)
	{
		double size = fabs(shares[g] - margin->wanted[g]) / fmax(margin->wanted[g], 1e-300);

		if (size > miss->size)
			*miss = (Miss){size, margin, g, shares[g]};
	}
	pfree(weights);
	return shares;
}

static void
scale_factor(double *factor, double wanted, double current)
{
	if (wanted > 0)
		*factor = exp(fmin(fmax(scaled_log(*factor, wanted, current), -LOG_LIMIT), LOG_LIMIT));
	else
		*factor = 0;
}

/* Returns the worst miss that it met. */
static Miss
sweep(RakeFit *fit, bool scales)
{
	Miss miss = {.margin = fit->margins};

	for (int v = 0; v < fit->raking->schema->n; v++)
	{
		const Margin *margin = &fit->margins[v];
		double *shares;

		if (v == fit->raking->start)
			continue;
		shares = weigh_groups(fit, v, &miss);
		for (int s = 0; scales && s <= margin->var->n_states; s++)
			scale_factor(&fit->raking->factors[v][s], margin->wanted[margin->groups[s]],
						 shares[margin->groups[s]]);
		pfree(shares);
	}
	return miss;
}

/* Brings the weights to their total, by the factors of one margin, whatever the others miss. */
static void
meet_total(RakeFit *fit, int var)
{
	for (int i = 0; i < MAX_SWEEPS; i++)
	{
		pfree(weigh_states(fit, var));
		if (!(fabs(fit->raked.weight / fit->total - 1) > MET && fit->raked.weight > 0))
			return;
		scale_by(fit->raking->factors[var], fit->total / fit->raked.weight,
				 1 + fit->raking->schema->vars[var]->n_states);
	}
}

static void
report_miss(Miss miss, bool trims)
{
	const Margin *margin = miss.margin;

	ereport(
		trims ? WARNING : ERROR, errcode(trims ? ERRCODE_WARNING : ERRCODE_DATA_EXCEPTION),
		errmsg("the margin of \"%s\" cannot be met%s: \"%s\" has %.2f%% of the weight, not %.2f%%",
			   margin->var->name, trims ? " within option \"trim\"" : "",
			   miss.group > 0 ? clipped(margin->given->keys[miss.group - 1]) : "(missing)",
			   100 * miss.share, 100 * margin->wanted[miss.group]),
		trims ? errhint("Widen the bounds, or join that state to a similar one.")
			  : errhint("Its rows are tied to the states of another margin. Join some states, "
						"or leave out one of the margins."));
}

typedef struct Pooling
{
	const Raking *raking;
	Rows *rows;
} Pooling;

static void
pool_row(void *argument, Value *row, double weight, double repeats)
{
	const Pooling *pooling = argument;
	double pooled = weight * raking_start(pooling->raking, row);

	row[pooling->raking->start].number = 1;
	if (pooled > 0)
		row_store_add(pooling->rows->store, row, pooled, repeats);
}

/* Where a weight is proportional to its start, the rows with the same states can be one. */
static Dataset *
pooled_rows(const Counts *counts, const Raking *raking)
{
	Pooling pooling = {raking, rows_create_copy(counts->schema)};

	rows_visit(counts->rows, pool_row, &pooling);
	return dataset_build(pooling.rows, NULL, NULL);
}

/* A jsonb row may lack a key, and options may have made a column something else. */
static void
require_margins(const Schema *schema, const Json *options)
{
	const Json *columns = json_get(options, "columns");

	for (int i = 0; i < columns->n; i++)
	{
		const char *name = columns->items[i]->text;
		const Variable *var = schema->vars[schema_require(schema, name, "the margins")];

		if (var->kind != VAR_CATEGORICAL && json_get(json_get(options, "margins"), name) != NULL)
			fail(ERRCODE_DATATYPE_MISMATCH,
				 errmsg("\"%s\" is not categorical, so it cannot be a margin", name),
				 errhint("Give it \"bins\", or recode it in a subquery."));
	}
}

static void
match_margins(RakeFit *fit, const Json *margins)
{
	const Schema *schema = fit->raking->schema;

	for (int v = 0; v < schema->n; v++)
	{
		const double *weights;

		if (v == fit->raking->start)
			continue;
		weights = weigh_states(fit, v);
		if (!(fit->raked.weight > 0))
			bad_data(errmsg("every starting weight is zero"),
					 errhint("Check the column of the weights."));
		fit->margins[v] =
			margin_match(schema->vars[v], json_get(margins, schema->vars[v]->name), weights);
	}
}

/* The tables become the raked shares. They were set, not estimated, so they keep no counts. */
static void
describe(Model *model, RakeFit *fit, Notices *notices)
{
	double effect;

	for (int v = 0; v < model->schema->n; v++)
	{
		const Margin *margin = &fit->margins[v];
		const double *weights;

		model->nodes[v]->family->counts = NULL;
		if (v == fit->raking->start)
			continue;
		weights = weigh_states(fit, v) + 1;
		for (int s = 0; s < margin->var->n_states; s++)
		{
			model->nodes[v]->params[s] = weights[s] / sum_of(weights, margin->var->n_states);
			if (margin->groups[1 + s] == 0)
				fit->raking->factors[v][1 + s] = NO_FACTOR;
		}
		if (margin->wanted[0] == 0)
			fit->raking->factors[v][0] = NO_FACTOR;
		else if (notice_is_new(notices, "raked gaps", margin->var->name))
			ereport(NOTICE,
					errmsg("the rows without a value of \"%s\" keep their %.1f%% of the weight",
						   margin->var->name, 100 * margin->wanted[0]),
					errdetail("The other rows meet the margin's shares."));
	}
	model->totals = fit->raked;
	model->totals.rows = ceil(fit->raked.rows);
	effect = fit->raked.rows * fit->raked.squares / fit->raked.weight / fit->raked.weight;
	json_set(model->meta, "design_effect", json_number(effect));
	if (notice_is_new(notices, "design effect", ""))
		ereport(NOTICE,
				errmsg("the raked weights have a design effect of %.2f, so %.0f rows count as %.0f",
					   effect, fit->raked.rows, fit->raked.rows / effect),
				errdetail("They sum to %.6g, and run from %.2f to %.2f times their mean.",
						  fit->raked.weight, fit->lightest * fit->raked.rows / fit->raked.weight,
						  fit->heaviest * fit->raked.rows / fit->raked.weight));
}

static Model *
fit_rake(const Counts *counts, const Json *options, Notices *notices)
{
	const Json *margins = json_get(options, "margins");
	const Json *trim = json_get(options, "trim");
	const Schema *schema = counts->schema;
	Model *model = model_of_counts(&rake_kind, counts);
	RakeFit fit = {.margins = new_array(Margin, schema->n), .total = margins_total(margins)};
	int first = schema_find(schema, margins->keys[0]);
	Dataset *every_row = dataset_build(counts->rows, NULL, NULL);
	int sweeps = 1;
	double *factors;
	int64 n_factors;
	double mean;
	Miss miss;

	require_margins(schema, options);
	model_estimate(model, (Prior){0});
	model->meta = json_copy(json_get(options, "starting"));
	fit.raking = raking_create(schema, model->meta, &factors, &n_factors);
	fit.rows = every_row;
	for (int64 i = 0; i < n_factors; i++)
		factors[i] = 1;
	match_margins(&fit, margins);
	if (fit.total == 1)
		fit.total = fit.raked.rows;
	mean = fit.total / fit.raked.rows;
	meet_total(&fit, first);
	if (trim != NULL)
	{
		fit.raking->low = trim->items[0]->number * mean;
		fit.raking->high = trim->items[1]->number * mean;
		json_set(model->meta, "least_weight", json_number(fit.raking->low));
		json_set(model->meta, "greatest_weight", json_number(fit.raking->high));
	}
	if (fit.raking->start >= 0 && (trim == NULL || fit.raking->frequencies))
		fit.rows = pooled_rows(counts, fit.raking);
	while (sweep(&fit, true).size > MET && sweeps < MAX_SWEEPS)
		sweeps++;
	fit.rows = every_row;
	meet_total(&fit, first);
	miss = sweep(&fit, false);
	if (miss.size > MISSED)
		report_miss(miss, trim != NULL);
	json_set(model->meta, "iterations", json_number(sweeps));
	json_set(model->meta, "converged", json_bool(miss.size <= MISSED));
	describe(model, &fit, notices);
	model_add_array(model, "factors", factors, n_factors);
	return model;
}

static void
check_trim(const Json *trim)
{
	if (trim != NULL && !(trim->n == 2 && trim->items[0]->kind == JSON_NUMBER &&
						  trim->items[1]->kind == JSON_NUMBER && trim->items[0]->number >= 0 &&
						  trim->items[0]->number < 1 && trim->items[1]->number > 1 &&
						  trim->items[1]->number <= 1e9))
		bad_argument(errmsg("option \"trim\" must be a number below 1 and a number above 1"),
					 errhint("They bound each weight, in multiples of the mean: [0.3, 3]."));
}

/* The margins choose the columns, and of a design only the subgroup bears on the weights. */
static bool
is_kept(const char *option)
{
	static const OptionSpec replaced[] = {
		{"columns"}, {"exclude"}, {"categorical"}, {"continuous"}, {NULL}};

	return strcmp(option, "subgroup") == 0 ||
		   !options_include(OPTION_LISTS(replaced, weight_options, design_options), option);
}

/* Trimming needs each row's own starting weight, so that is read as a variable. */
static void
prepare_rake(Json *options)
{
	const Json *margins = json_get(options, "margins");
	const char *start = weight_column(options);
	Json *prepared = json_new_object();
	Json *starting = json_new_object();
	Json *categorical = json_new_array();
	Json *columns;

	margins_total(margins);
	check_trim(json_get(options, "trim"));
	columns = json_strings(margins->keys, margins->n);
	for (int m = 0; m < margins->n; m++)
		if (json_get(json_get(options, "bins"), margins->keys[m]) == NULL)
			json_append(categorical, columns->items[m]);
	for (int i = 0; i < options->n; i++)
		if (is_kept(options->keys[i]))
			json_add(prepared, options->keys[i], options->items[i]);
	if (start != NULL)
	{
		if (json_get(margins, start) != NULL)
			bad_argument(errmsg("\"%s\" is both a margin and the weight", clipped(start)),
						 errhint("Remove it from one of them."));
		json_append(columns, json_string(start));
		json_add(prepared, "continuous", json_strings(&start, 1));
		json_add(starting, "start", json_string(start));
		json_add(starting, "frequencies", json_bool(json_get(options, "weight") != NULL));
	}
	json_add(prepared, "starting", starting);
	json_add(prepared, "columns", columns);
	json_add(prepared, "categorical", categorical);
	*options = *prepared;
}

static const OptionSpec rake_options[] = {
	{"margins", OPTION_OBJECT, "{\"sex\": {\"f\": 0.51, \"m\": 0.49}}"},
	{"trim", OPTION_ARRAY, "[0.3, 3]"},
	{NULL}};

const Learner rake_learner = {
	.name = "rake",
	.argument = "margins",
	.gather = GATHER_ROWS,
	.options = OPTION_LISTS(column_options, weight_options, design_options, rake_options),
	.prepare = prepare_rake,
	.fit = fit_rake};
