/*
 * A level of one column stops a question if next to nobody at that level answers it, and chance
 * cannot explain that. Unlike the codebook, which names one filter from a sample, this must judge
 * every row, and must not be put off by many refusals among those who were asked.
 */
#include "learn/imputation/filters.h"

#define FEWEST_STOPPED 5

/* Of the answers expected at a level, the most that may have been given in spite of the filter. */
#define MOST_STRAYS 0.02

/* Minus the log of the chance of no answers: to find a filter, and then to add a level to it. */
#define SURPRISE_OF_FILTER 14
#define SURPRISE_OF_LEVEL 3

/* A run of numbers is compared with this many rows on each side, so that a slow fall is no stop. */
#define NEIGHBOURS 20

typedef struct Response
{
	double rows;
	double answers;
} Response;

static void
add_response(Response *sum, Response part)
{
	sum->rows += part.rows;
	sum->answers += part.answers;
}

static bool
is_silent(Response response)
{
	return response.answers <= MOST_STRAYS * response.rows;
}

/* The response of the levels outside a run, or of the nearest of them. */
static Response
response_around(const Response *levels, int n, int from, int to, double enough)
{
	Response below = {0};
	Response above = {0};

	for (int l = from - 1; l >= 0 && below.rows < enough; l--)
		if (isfinite(enough) || !is_silent(levels[l]))
			add_response(&below, levels[l]);
	for (int l = to; l < n && above.rows < enough; l++)
		if (isfinite(enough) || !is_silent(levels[l]))
			add_response(&above, levels[l]);
	add_response(&below, above);
	return below;
}

/* Marks the levels that stop the question, and returns their rows; or 0 if this is no filter. */
static double
mark_stops(const SurveyItem *filter, const Response *levels, bool *stops)
{
	bool is_ordered = filter->numbers != NULL;
	int n = filter->n_levels;
	double stopped = 0;
	double surprise = 0;

	for (int from = 0, to = 1; from < n; from = to++)
	{
		Response run = levels[from];
		Response others;
		double rate;

		if (!is_silent(run))
			continue;
		for (; is_ordered && to < n && is_silent(levels[to]); to++)
			add_response(&run, levels[to]);
		others = response_around(levels, n, from, to, is_ordered ? NEIGHBOURS : INFINITY);
		rate = others.answers / (others.rows + 1);
		if (run.answers > MOST_STRAYS * rate * run.rows ||
			-run.rows * log1p(-rate) < SURPRISE_OF_LEVEL)
			continue;
		memset(stops + from, true, to - from);
		stopped += run.rows - run.answers;
		surprise = fmax(surprise, run.rows < FEWEST_STOPPED ? 0 : -run.rows * log1p(-rate));
	}
	return surprise >= SURPRISE_OF_FILTER ? stopped : 0;
}

static bool
leads_to(const Survey *survey, int filter, int item, bool *visited)
{
	const List *filters = survey->items[item].filters;

	check_stack_depth();
	visited[item] = true;
	for (int i = 0; i < list_length(filters); i++)
	{
		int next = ((const Filter *) list_nth(filters, i))->item;

		if (next == filter || (!visited[next] && leads_to(survey, filter, next, visited)))
			return true;
	}
	return false;
}

bool
filter_leads_to(const Survey *survey, int filter, int item)
{
	bool *visited = new_array(bool, survey->n_items);
	bool leads = leads_to(survey, filter, item, visited);

	pfree(visited);
	return leads;
}

/* The filter that stops most of the open rows, or NULL. The nearest earlier one wins a tie. */
static Filter *
best_filter(const Survey *survey, int target, const bool *open)
{
	const bool *answered = survey->items[target].answered;
	Filter best = {0};
	double most = 0;

	for (int step = 1; step < survey->n_items; step++)
	{
		int f = step <= target ? target - step : step;
		const SurveyItem *filter = &survey->items[f];
		Response *levels;
		bool *stops;
		double stopped;

		CHECK_FOR_INTERRUPTS();
		if (filter->n_levels < 2 || filter_leads_to(survey, target, f))
			continue;
		levels = new_array(Response, filter->n_levels);
		stops = new_array(bool, filter->n_levels + 1);
		for (int r = 0; r < survey->n_rows; r++)
			if (open[r] && filter->answered[r])
				add_response(&levels[filter->levels[r]], (Response){1, answered[r]});
		stopped = mark_stops(filter, levels, stops);
		pfree(levels);
		memory_free(stopped > most ? best.stops : stops);
		if (stopped > most)
			best = (Filter){f, stops};
		most = fmax(most, stopped);
	}
	return most > 0 ? copy_array(Filter, &best, 1) : NULL;
}

void
filters_find(Survey *survey)
{
	bool *open = new_array(bool, survey->n_rows);

	for (int target = 0; target < survey->n_items; target++)
	{
		SurveyItem *item = &survey->items[target];
		Filter *found;

		if (!item_is_filled(survey, item) || survey->n_rows - item->n_answered < FEWEST_STOPPED)
			continue;
		memset(open, true, survey->n_rows);
		while ((found = best_filter(survey, target, open)) != NULL)
		{
			const SurveyItem *filter = &survey->items[found->item];

			item->filters = lappend(item->filters, found);
			for (int r = 0; r < survey->n_rows; r++)
				open[r] &= !(filter->answered[r] && found->stops[filter->levels[r]]);
		}
	}
}
