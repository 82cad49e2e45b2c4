/*
 * Reading a linear model: predictive intervals, and the choice of columns.
 */
#include "api/inspect/call_notices.h"
#include "api/inspect/coefficients.h"
#include "api/scoring/scorer.h"
#include "learn/regression/subsets.h"
#include "math/special.h"
#include "model/kinds/regression_design.h"
#include "model/nodes/interval.h"

static const OptionSpec noise_option[] = {{"noise", OPTION_BOOL, "false", .otherwise = true},
										  {NULL}};
static const OptionSpec top_option[] = {{"top", OPTION_INTEGER, "100", 1, 2e9, .otherwise = 20},
										{NULL}};

static void
require_linear(const Model *model)
{
	if (model->kind->form != FORM_LINEAR)
		unsupported(errmsg("the model is of kind \"%s\", not a linear model", model->kind->name),
					errhint("Learn one with bayes.linear. For this model, use %s.",
							model->kind->form == FORM_LOGIT
								? "bayes.predict_proba, bayes.effects or bayes.importance"
								: "bayes.tables, bayes.posterior or bayes.drivers"));
}

static const Regression *
regression_argument(FunctionCallInfo fcinfo)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));

	require_linear(model);
	return regression_discounted(regression_under_design(regression_of(model)));
}

typedef struct Bounding
{
	double reach;
	double line_reach; /* for the mean, which has a design's degrees of freedom */
	bool with_noise;
} Bounding;

static void
prepare_bounds(Scorer *scorer)
{
	Bounding bounds = {reach_of(scorer->options), 0,
					   spec_bool(scorer->options, noise_option, "noise")};

	require_linear(scorer->model);
	scorer->regression = regression_under_design(scorer->regression);
	bounds.line_reach =
		regression_reach(scorer->regression, spec_number(scorer->options, level_option, "level"));
	if (!bounds.with_noise)
		scorer->reader->optional = scorer->regression->squares->noise;
	scorer->prepared = copy_array(Bounding, &bounds, 1);
}

static const Use bounding = {OPTION_LISTS(strict_option, level_option, noise_option),
							 .hides_target = true, .prepare = prepare_bounds, .takes = FORM_LINEAR};

SQL_FUNCTION(bayes_predict_interval)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &bounding);
	const Bounding *bounds = scorer->prepared;
	const Value *row = scorer_read(scorer, fcinfo, 1);
	Normal answer = forecast(scorer->regression, row, false);
	double noise = bounds->with_noise ? forecast_noise(scorer->regression, row) : 0;
	double reach = bounds->line_reach;
	Output output;

	answer.variance += noise;
	if (noise > 0)
		reach += (bounds->reach - reach) * noise / answer.variance;
	output_begin(&output, fcinfo);
	put_normal(&output, answer, reach);
	return end_row(&output);
}

static const char *
method_of(const Ranking *ranking)
{
	return ranking->searched ? "search" : "all";
}

/* The position of each variable among the candidates, or -1. */
static int *
candidate_places(const Ranking *ranking)
{
	int n = ranking->regression->model->schema->n;
	int *places = memset(new_array(int, n), -1, n * sizeof(int));

	for (int c = 0; c < ranking->n_candidates; c++)
		places[ranking->candidates[c].var] = c;
	return places;
}

SQL_FUNCTION(bayes_subsets)
{
	const Regression *regression = regression_argument(fcinfo);
	const Schema *schema = regression->model->schema;
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(subset_options, top_option));
	Ranking *ranking = rank_subsets(regression, options);
	int top = Min((int) spec_number(options, top_option, "top"), ranking->n);
	const int *places = candidate_places(ranking);
	const char **names = new_array(const char *, schema->n);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	Output output;

	ranking_sort(ranking);
	output_begin(&output, fcinfo);
	for (int i = 0; i < top; i++)
	{
		const Subset *subset = &ranking->subsets[i];
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		Strings columns = {0, names};

		CHECK_FOR_INTERRUPTS();
		for (int v = 0; v < schema->n; v++)
			if (places[v] >= 0 && subset_has(ranking, subset, places[v]))
				names[columns.n++] = schema->vars[v]->name;
		put_integer(&output, i + 1);
		put_datum(&output, strings_to_datum(columns));
		put_number(&output, subset->log_evidence);
		put_number(&output, fmin(exp(subset->score - ranking->log_total), 1));
		put_number(&output, regression->precision * (regression->variance / subset->variance));
		put_number(&output, regression->squares->noise >= 0 ? NAN : sqrt(subset->variance));
		put_text(&output, method_of(ranking));
		end_row(&output);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
	}
	return 0;
}

SQL_FUNCTION(bayes_inclusion)
{
	const Regression *regression = regression_argument(fcinfo);
	const Schema *schema = regression->model->schema;
	const Ranking *ranking =
		rank_subsets(regression, options_argument(fcinfo, 1, OPTION_LISTS(subset_options)));
	const int *places = candidate_places(ranking);
	Output output;

	output_begin(&output, fcinfo);
	for (int v = 0; v < schema->n; v++)
	{
		if (places[v] < 0)
			continue;
		put_text(&output, schema->vars[v]->name);
		put_number(&output, fmin(ranking->candidates[places[v]].inclusion, 1));
		put_text(&output, method_of(ranking));
		end_row(&output);
	}
	return 0;
}
