/*
 * An imputation first gives every row a random weight (Rubin's Bayesian bootstrap). The weights
 * serve both the regressions and the choice of donors, so each imputation has its own draw of the
 * parameters and of the distribution about them. It then fills each column in turn from the others.
 */
#include "learn/imputation/chain.h"

#include "learn/imputation/donors.h"
#include "learn/imputation/equation.h"
#include "learn/imputation/plan.h"
#include "math/ranking.h"
#include "math/special.h"

typedef struct Chain
{
	const Survey *survey;
	Random random;
	double *weights;
	int32 **sources;
} Chain;

static bool
is_asked(const Chain *chain, const SurveyItem *item, int row)
{
	for (int i = 0; i < list_length(item->filters); i++)
	{
		const Filter *filter = list_nth(item->filters, i);
		const int32 *levels = chain->survey->items[filter->item].levels;

		if (filter->stops[levels[chain->sources[filter->item][row]]])
			return false;
	}
	return true;
}

/*
 * Adds to each prediction a draw of its group's random intercept. The variances between and within
 * groups come from a one-way analysis of the donors' residuals.
 */
static void
add_group_effects(Chain *chain, const Pairing *pairing, const double *outcomes, double *predictions)
{
	const Survey *survey = chain->survey;
	Mixture *groups = new_array(Mixture, survey->n_groups);
	Mixture all = {0};
	double n = pairing->n_donors;
	double used = 0, squared_sizes = 0, within = 0, between;

	for (int i = 0; i < pairing->n_donors; i++)
		mixture_add(&groups[survey->groups[pairing->rows[i]]], 1, outcomes[i] - predictions[i], 0);
	for (const Mixture *group = groups; group < groups + survey->n_groups; group++)
		if (group->weight > 0)
		{
			used++;
			squared_sizes += group->weight * group->weight;
			within += group->weight * group->variance;
			mixture_add(&all, group->weight, group->mean, 0);
		}
	within /= n - used;
	between = (n * all.variance - (used - 1) * within) / (n - squared_sizes / n);
	if (used > 1 && used < n && between > 0)
	{
		for (Mixture *group = groups; group < groups + survey->n_groups; group++)
		{
			double trust = group->weight > 0 ? between / (between + within / group->weight) : 0;

			group->mean = trust * (group->mean - all.mean) +
						  sqrt((1 - trust) * between) * random_normal(&chain->random);
		}
		for (int i = 0; i < pairing->n; i++)
			predictions[i] += groups[survey->groups[pairing->rows[i]]].mean;
	}
	pfree(groups);
}

static void
fill_number(Chain *chain, const Equation *equation, int32 *sources)
{
	double *predictions = equation_scores(equation);
	Pairing pairing = {equation->rows, predictions, equation->n_donors, equation->n,
					   chain->weights};

	if (chain->survey->groups != NULL)
	{
		double *outcomes = new_array(double, equation->n_donors);

		for (int i = 0; i < equation->n_donors; i++)
			outcomes[i] = equation->target->numbers[equation->rows[i]];
		add_group_effects(chain, &pairing, outcomes, predictions);
	}
	donors_draw(&pairing, &chain->random, sources);
}

/* Turns each level's scores into its probability, given that it is none earlier in the order. */
static void
condition_scores(double *scores, int n, const int *order, int n_levels)
{
	for (int i = 0; i < n; i++)
	{
		double highest = scores[(size_t) order[n_levels - 1] * n + i];
		double total = 1; /* of the levels so far, in units of the highest */

		CHECK_FOR_INTERRUPTS();
		for (int step = n_levels - 2; step >= 0; step--)
		{
			double *score = &scores[(size_t) order[step] * n + i];
			double ratio = exp(-fabs(*score - highest));
			bool is_highest = *score > highest;

			highest = Max(highest, *score);
			total = is_highest ? total * ratio + 1 : total + ratio;
			*score = (is_highest ? 1 : ratio) / total;
		}
	}
}

/*
 * Settles one level at a time, commonest first. Rows are matched on the probability of that level.
 * One whose donor has it is done; the rest go on, with the donors of the remaining levels.
 */
static void
fill_levels(Chain *chain, const Equation *equation, int32 *sources)
{
	const SurveyItem *item = equation->target;
	double *scores = equation_scores(equation);
	double *counts = new_array(double, item->n_levels);
	double *predictions = new_array(double, equation->n);
	double *outcomes = new_array(double, equation->n_donors);
	int32 *rows = copy_array(int32, equation->rows, equation->n);
	int32 *places = new_array(int32, equation->n); /* of those rows, in the equation */
	Pairing pairing = {rows, predictions, equation->n_donors, equation->n, chain->weights};
	int n_levels = 0;
	int *order;

	for (int i = 0; i < equation->n; i++)
		places[i] = i;
	for (int i = 0; i < equation->n_donors; i++)
		n_levels += counts[item->levels[rows[i]]]++ == 0;
	order = largest_first(counts, item->n_levels);
	condition_scores(scores, equation->n, order, n_levels);
	for (int step = 0; step < Max(n_levels - 1, 1) && pairing.n > pairing.n_donors; step++)
	{
		int level = order[step];
		int kept = 0;

		for (int i = 0; i < pairing.n; i++)
			predictions[i] = scores[(size_t) level * equation->n + places[i]];
		if (chain->survey->groups != NULL)
		{
			for (int i = 0; i < pairing.n_donors; i++)
				outcomes[i] = item->levels[rows[i]] == level;
			add_group_effects(chain, &pairing, outcomes, predictions);
		}
		donors_draw(&pairing, &chain->random, sources);
		for (int i = 0; i < pairing.n; i++)
		{
			places[kept] = places[i];
			rows[kept] = rows[i];
			kept += item->levels[sources[rows[i]]] != level;
		}
		pairing.n = kept;
		pairing.n_donors -= (int) counts[level];
	}
}

static void
fill_rows(Chain *chain, const Equation *equation, int32 *sources)
{
	if (equation->n == equation->n_donors || equation->n_donors == 0)
		return;
	if (equation->target->is_nominal)
		fill_levels(chain, equation, sources);
	else
		fill_number(chain, equation, sources);
}

/* Whoever answered a follow-up was asked it. Draws that say otherwise are made again. */
static void
let_through(Chain *chain, const Equation *all, const Filter *filter, const bool *answered)
{
	int32 *sources = chain->sources[filter->item];
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	int32 *rows = new_array(int32, all->n);
	Equation equation = {all->survey, all->target, all->sources, all->weights, rows};

	for (int i = 0; i < all->n; i++)
	{
		int row = all->rows[i];
		bool is_stopped = filter->stops[all->target->levels[sources[row]]];

		if (i < all->n_donors ? !is_stopped : is_stopped && answered[row])
			rows[equation.n++] = row;
		if (i < all->n_donors)
			equation.n_donors = equation.n;
	}
	fill_rows(chain, &equation, sources);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static void
agree_with_follow_ups(Chain *chain, const Equation *equation, int target)
{
	const Survey *survey = chain->survey;

	for (const SurveyItem *item = survey->items; item < survey->items + survey->n_items; item++)
		for (int i = 0; i < list_length(item->filters); i++)
			if (((const Filter *) list_nth(item->filters, i))->item == target)
				let_through(chain, equation, list_nth(item->filters, i), item->answered);
}

/* The first fill, which only starts the chain, takes donors at random. */
static void
fill(Chain *chain, int target, bool is_first)
{
	const Survey *survey = chain->survey;
	const SurveyItem *item = &survey->items[target];
	int32 *sources = chain->sources[target];
	int32 *rows = new_array(int32, survey->n_rows);
	Equation equation = {survey, item, chain->sources, chain->weights, rows, 0, item->n_answered};

	CHECK_FOR_INTERRUPTS();
	for (int r = 0; r < survey->n_rows; r++)
	{
		if (item->answered[r])
			rows[equation.n_donors++] = r;
		else if (is_asked(chain, item, r))
			rows[equation.n++] = r;
		else
			sources[r] = survey->n_rows;
	}
	if (is_first)
	{
		for (int i = equation.n_donors; i < equation.n; i++)
			sources[rows[i]] = rows[(int) (random_uniform(&chain->random) * equation.n_donors)];
		return;
	}
	fill_rows(chain, &equation, sources);
	agree_with_follow_ups(chain, &equation, target);
}

int32 **
chain_run(const Survey *survey, int iterations, uint64 seed, int number)
{
	Chain chain = {survey, random_stream(seed, number), new_array(double, survey->n_rows),
				   new_array(int32 *, survey->n_items)};
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller;

	for (int r = 0; r < survey->n_rows; r++)
		chain.weights[r] = -log(random_uniform(&chain.random));
	for (int i = 0; i < survey->n_items; i++)
	{
		CHECK_FOR_INTERRUPTS();
		chain.sources[i] = new_array(int32, survey->n_rows);
		for (int r = 0; r < survey->n_rows; r++)
			chain.sources[i][r] = survey->items[i].answered[r] ? r : survey->n_rows;
	}

	/* A lone target has predictors that never change. */
	if (survey->n_targets <= 1)
		iterations = 1;
	caller = MemoryContextSwitchTo(scratch);
	for (int iteration = 0; iteration <= iterations; iteration++)
		for (int t = 0; t < survey->n_targets; t++)
		{
			fill(&chain, survey->targets[t], iteration == 0);
			MemoryContextReset(scratch);
		}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return chain.sources;
}

double
chain_bytes(const Survey *survey)
{
	double scores = 1;

	for (const SurveyItem *item = survey->items; item < survey->items + survey->n_items; item++)
		if (item->is_nominal && item_is_filled(survey, item))
			scores = fmax(scores, item->n_levels);
	return (survey->n_rows + 2.0 * MOST_PREDICTORS) *
		   ((double) sizeof(int32) * survey->n_items + sizeof(double) * 2 * (scores + 7));
}
