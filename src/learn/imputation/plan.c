/*
 * Every other column predicts a target, since a relation that is left out is weakened in the
 * completed rows. Only where the predictors would be too many are the strongest chosen.
 */
#include "learn/imputation/plan.h"

#include "learn/imputation/filters.h"
#include "math/ranking.h"

#define ANSWERS_PER_PREDICTOR 5
#define FEWEST_PREDICTORS 3

/* A number's levels largely repeat what its value says, so they count for less in the choice. */
#define WORTH_OF_NUMBERS_LEVEL 0.25

/* Fewer answers than this, among the rows that left its filter blank, are strays. */
#define LEAST_ANSWERED_SHARE 0.02

typedef struct Candidates
{
	int n;
	int64 capacity;
	Predictor *predictors;
} Candidates;

static void
add_candidate(Candidates *candidates, int item, int level)
{
	reserve_array(CurrentMemoryContext, Predictor, candidates->predictors, candidates->capacity,
				  candidates->n + 1);
	candidates->predictors[candidates->n++] = (Predictor){item, level};
}

/*
 * A follow-up's imputed answer would only echo its filter's. That it has a real answer does tell,
 * unless a blank filter always skips it.
 */
static bool
tells_of_filter(const Survey *survey, const SurveyItem *follow_up, const SurveyItem *filter)
{
	int answers = 0;

	for (int r = 0; r < survey->n_rows; r++)
		answers += follow_up->answered[r] && !filter->answered[r];
	return answers > LEAST_ANSWERED_SHARE * (survey->n_rows - filter->n_answered) *
						 follow_up->n_answered / survey->n_rows;
}

static Candidates
list_candidates(const Survey *survey, int target)
{
	Candidates candidates = {0};

	for (int i = 0; i < survey->n_items; i++)
	{
		const SurveyItem *item = &survey->items[i];
		bool is_number = item->numbers != NULL;

		if (i == target || item->n_answered == 0)
			continue;
		if (filter_leads_to(survey, target, i))
		{
			if (tells_of_filter(survey, item, &survey->items[target]))
				add_candidate(&candidates, i, PREDICTOR_ANSWERED);
			continue;
		}
		if (is_number)
			add_candidate(&candidates, i, PREDICTOR_NUMBER);
		if (item->keeps_gaps && item->n_answered < survey->n_rows)
			add_candidate(&candidates, i, PREDICTOR_ANSWERED);

		/* A number's value and the intercept stand for two of its levels. */
		for (int level = is_number ? 2 : item->n_levels == 2;
			 item->is_nominal && level < item->n_levels; level++)
			add_candidate(&candidates, i, level);
		if (item->is_nominal && item->filters != NIL)
			add_candidate(&candidates, i, item->n_levels);
	}
	return candidates;
}

/* The predictor's variance that the target explains, as a share, times the rows that know both. */
static double
strength(const Survey *survey, const SurveyItem *target, Predictor predictor)
{
	const SurveyItem *item = &survey->items[predictor.item];
	int n_levels = target->is_nominal ? target->n_levels : 0;
	double *counts = new_array(double, 2 * n_levels + 1);
	double *sums = counts + n_levels;
	double n = 0, sum = 0, squares = 0, y_sum = 0, y_squares = 0, products = 0, explained = 0;

	CHECK_FOR_INTERRUPTS();
	for (int r = 0; r < survey->n_rows; r++)
	{
		double x = item->answered[r];

		if (!target->answered[r] || (!item->answered[r] && predictor.level != PREDICTOR_ANSWERED))
			continue;
		if (predictor.level != PREDICTOR_ANSWERED)
			x = predictor.level < 0 ? item->numbers[r] : item->levels[r] == predictor.level;
		n++;
		sum += x;
		squares += x * x;
		if (target->is_nominal)
		{
			counts[target->levels[r]]++;
			sums[target->levels[r]] += x;
			continue;
		}
		y_sum += target->numbers[r];
		y_squares += target->numbers[r] * target->numbers[r];
		products += x * target->numbers[r];
	}
	for (int l = 0; l < n_levels; l++)
		explained += counts[l] > 0 ? pow(sums[l] - counts[l] * sum / n, 2) / counts[l] : 0;
	if (!target->is_nominal)
		explained = pow(products - sum * y_sum / n, 2) / (y_squares - y_sum * y_sum / n);
	pfree(counts);
	explained *= n / (squares - sum * sum / n);
	if (!isfinite(explained))
		return 0;
	return item->numbers != NULL && predictor.level >= 0 ? WORTH_OF_NUMBERS_LEVEL * explained
														 : explained;
}

static void
choose_predictors(Survey *survey, int target)
{
	SurveyItem *item = &survey->items[target];
	Candidates candidates = list_candidates(survey, target);
	int room = Max(FEWEST_PREDICTORS, item->n_answered / ANSWERS_PER_PREDICTOR);
	double *strengths = new_array(double, candidates.n);
	int *order;

	item->n_predictors = Min(candidates.n, Min(room, MOST_PREDICTORS));
	item->predictors = new_array(Predictor, item->n_predictors);
	for (int c = 0; c < candidates.n && item->n_predictors < candidates.n; c++)
		strengths[c] = strength(survey, item, candidates.predictors[c]);
	order = largest_first(strengths, candidates.n);
	for (int p = 0; p < item->n_predictors; p++)
		item->predictors[p] = candidates.predictors[order[p]];
	memory_free(candidates.predictors);
	memory_free(strengths);
	memory_free(order);
}

static void
add_target(Survey *survey, int target, bool *added)
{
	const SurveyItem *item = &survey->items[target];

	check_stack_depth();
	if (added[target] || !item_is_filled(survey, item))
		return;
	added[target] = true;
	for (int i = 0; i < list_length(item->filters); i++)
		add_target(survey, ((const Filter *) list_nth(item->filters, i))->item, added);
	survey->targets[survey->n_targets++] = target;
	choose_predictors(survey, target);
}

void
survey_plan(Survey *survey)
{
	bool *added = new_array(bool, survey->n_items);

	survey->targets = new_array(int, survey->n_items);
	for (int i = 0; i < survey->n_items; i++)
		add_target(survey, i, added);
}
