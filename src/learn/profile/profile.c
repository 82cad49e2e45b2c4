/*
 * The classes keep their meaning, but their shares are estimated afresh, since the rows may be a
 * later wave or a subgroup. Then each column is corrected by itself.
 */
#include "learn/profile/profile.h"

#include "base/culprits.h"
#include "learn/profile/columns.h"
#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"
#include "model/nodes/estimates.h"

/* The part of a row that every class is given, which keeps the share of an absent one above 0. */
#define RIDGE_ROWS 1e-6

#define MOST_STEPS 200
#define SETTLED 1e-7

const OptionSpec profile_options[] = {{"model_error", OPTION_BOOL, "false", .otherwise = true},
									  {NULL}};

typedef struct Newton
{
	const Profiling *profiling;
	double *slopes;
	double *curvature;
} Newton;

static Profiling
profiling_create(const Counts *counts, int k)
{
	return (Profiling){counts, k, new_array(double, k), new_array(double, k), confusion_create(k)};
}

static void
add_to_step(void *argument, Value *row, double weight, double repeats)
{
	const Newton *newton = argument;
	int k = newton->profiling->k;
	double q[MAX_PROFILED_CLASSES];

	row_probabilities(newton->profiling, row, q);
	add_scaled(newton->slopes, q, weight, k);
	for (int a = 0; a < k; a++)
		add_scaled(newton->curvature + (size_t) a * k, q, weight * q[a], k);
}

/* Maximum likelihood by Newton's method, in which each step is a fraction of each share. */
static bool
find_shares(Profiling *profiling, double ridge)
{
	int k = profiling->k;
	double size = totals_size(&profiling->counts->totals) + k * ridge;
	Newton newton = {profiling, new_array(double, k), new_array(double, (int64) k *k)};

	for (int c = 0; c < k; c++)
		profiling->shares[c] = 1.0 / k;
	for (int step = 0; step < MOST_STEPS; step++)
	{
		double furthest = 0;
		double steepest_fall = 0.9;

		set_zero(newton.curvature, (int64) k * k);
		for (int c = 0; c < k; c++)
		{
			newton.slopes[c] = ridge - size * profiling->shares[c];
			newton.curvature[c * k + c] = ridge;
		}
		rows_visit(profiling->counts->rows, add_to_step, &newton);
		if (!triangle_factor(newton.curvature, k, 1e-14))
			return false;
		triangle_solve_transposed(newton.curvature, k, k, newton.slopes);
		triangle_solve(newton.curvature, k, k, newton.slopes);
		for (int c = 0; c < k; c++)
		{
			furthest = fmax(furthest, fabs(newton.slopes[c]));
			steepest_fall = fmax(steepest_fall, -newton.slopes[c]);
		}
		for (int c = 0; c < k; c++)
			profiling->shares[c] *= 1 + newton.slopes[c] * 0.9 / steepest_fall;
		scale_by(profiling->shares, 1 / sum_of(profiling->shares, k), k);
		if (furthest < SETTLED)
			return true;
	}
	return false;
}

static void
add_to_confusion(void *argument, Value *row, double weight, double repeats)
{
	const Profiling *profiling = argument;
	bool are_frequencies = profiling->counts->totals.weighting == WEIGHTING_FREQUENCY;
	double q[MAX_PROFILED_CLASSES];

	row_probabilities(profiling, row, q);
	confusion_add(profiling->confusion, q, weight);
	add_scaled(profiling->bases, q, are_frequencies ? weight : repeats, profiling->k);
}

static bool
find_classes(Profiling *profiling)
{
	double ridge = RIDGE_ROWS * fmax(1, 1e-6 * totals_size(&profiling->counts->totals));

	if (!find_shares(profiling, ridge))
		return false;
	rows_visit(profiling->counts->rows, add_to_confusion, profiling);
	return confusion_finish(profiling->confusion, ridge);
}

/*
 * A share of 0 has no variance of its own, however poorly the items detect its class. A row more
 * for each class moves that share about one standard error inside, where it has.
 */
static Profiling
away_from_zero(const Profiling *profiling)
{
	int k = profiling->k;
	Profiling inside = profiling_create(profiling->counts, k);
	bool at_zero = false;

	for (int c = 0; c < k; c++)
		at_zero |= profiling->bases[c] < 0.5;
	if (!at_zero || !find_shares(&inside, 1))
		return *profiling;
	rows_visit(inside.counts->rows, add_to_confusion, &inside);
	confusion_finish(inside.confusion, 0.1);
	return inside.confusion->inverse != NULL ? inside : *profiling;
}

static void
find_model_error(Profiling *profiling, Model *segments, Notices *notices)
{
	bool has_words = false;
	bool is_learnt = segments->totals.rows > 0;

	for (int i = 0; i < segments->n_nodes; i++)
		is_learnt &= segments->nodes[i]->family->counts != NULL;
	for (int v = 0; v < segments->schema->n; v++)
		has_words |= segments->schema->vars[v]->kind == VAR_WORDS;
	if (is_learnt && !has_words && model_parameters(segments) <= MAX_ERRING_PARAMETERS)
		profiling->error = model_error(segments, profiling->shares, sizes_design_effect(profiling));
	else if (notice_is_new(notices, "model error", ""))
		ereport(
			NOTICE, errmsg("the profile's intervals take the model as exact"),
			errdetail("Its own error is found only if it was learnt from rows, and has no words "
					  "and at most %d parameters.",
					  MAX_ERRING_PARAMETERS),
			errhint("Set option \"model_error\" to false if that is meant."));
}

/* The columns that can be profiled, and then the class. */
static Schema *
profile_schema(const Counts *counts, const Variable *class, Notices *notices)
{
	Schema *schema = schema_create();
	Culprits left_out = {0};

	for (int v = class->n_states; v < counts->schema->n; v++)
	{
		Variable *var = counts->schema->vars[v];

		if (var->kind == VAR_WORDS || var->kind == VAR_BETA ||
			(int64) var->n_states * class->n_states > MOST_COVARIED)
			culprits_add(&left_out, var->name);
		else if (!variable_is_empty(var) && family_total(counts->families[v]) > 0)
			schema_share(schema, var);
	}
	if (culprits_are_new(&left_out, notices, "not profiled"))
		ereport(NOTICE, errmsg("the profile leaves out %s", culprits_text(&left_out)),
				errdetail("It takes no words or proportions, and at most %d states for %d classes.",
						  MOST_COVARIED / class->n_states, class->n_states),
				errhint("List a number in option \"continuous\" or \"bins\", and an array in "
						"\"sets\"; or join rare states."));
	schema_add_as(schema, class, class->name, VAR_CATEGORICAL);
	return schema;
}

Model *
profile_fit(Model *segments, const Counts *counts, const Json *options, Notices *notices)
{
	const Variable *class = segments->schema->vars[segments->target];
	int k = class->n_states;
	bool weighted = counts->totals.weighting != WEIGHTING_NONE;
	Profiling profiling = profiling_create(counts, k);
	Profiling inside;
	Schema *schema = profile_schema(counts, class, notices);
	Model *model = model_create(&profile_kind, schema, schema->n - 1, counts->totals);
	double freedom;

	if (!find_classes(&profiling))
	{
		if (notice_is_new(notices, "classes alike", ""))
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("the rows cannot tell the classes apart, so their profile is NULL"),
					errhint("Use more rows or more of the model's items, or fewer classes."));
		return NULL;
	}
	if (k > 1 && spec_bool(options, profile_options, "model_error"))
		find_model_error(&profiling, segments, notices);
	for (int v = 0; v < model->target; v++)
		profile_column(&profiling, schema_find(counts->schema, schema->vars[v]->name),
					   model_add(model, family_create(schema, v, &model->target, 1, weighted)));
	inside = away_from_zero(&profiling);
	freedom =
		profile_sizes(&profiling, &inside,
					  model_add(model, family_create(schema, model->target, NULL, 0, weighted)));
	model_set_prior(model, (Prior){0});
	for (int v = 0; v < model->n_nodes; v++)
		node_estimate(model->nodes[v], schema);
	json_set(model->meta, "intervals", json_string(error_source_names[ERRORS_SANDWICH]));
	if (isfinite(freedom))
		json_set(model->meta, "freedom", json_number(freedom));
	return model;
}
