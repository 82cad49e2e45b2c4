/*
 * From coded rows to the columns of a survey.
 */
#include "learn/imputation/survey.h"

#include "math/special.h"

/* Whole numbers in so narrow a range have levels, and so can be a filter, as an age can. */
#define WIDEST_LEVELS 128

/* So few may be the codes of groups, whose order means nothing. */
#define MOST_NOMINAL_NUMBERS 11

static void
set_states(SurveyItem *item, const Value *column, int n)
{
	item->levels = new_array(int32, n + 1);
	item->levels[n] = item->n_levels = item->var->n_states;
	item->labels = item->var->states;
	item->is_nominal = true;
	for (int r = 0; r < n; r++)
		item->levels[r] = column[r].code;
}

static void
rank_whole_numbers(SurveyItem *item, const Value *column, int n)
{
	int ranks[WIDEST_LEVELS] = {0};
	double low = INFINITY;

	for (int r = 0; r < n; r++)
		low = fmin(low, column[r].number);
	for (int r = 0; r < n; r++)
	{
		double x = column[r].number;

		if (!item->answered[r])
			continue;
		if (x != rint(x) || x - low >= WIDEST_LEVELS)
			return;
		ranks[(int) (x - low)] = true;
	}
	item->labels = new_array(const char *, WIDEST_LEVELS);
	for (int i = 0; i < WIDEST_LEVELS; i++)
		if (ranks[i])
		{
			item->labels[item->n_levels] = value_label(item->var, (Value){.number = low + i});
			ranks[i] = item->n_levels++;
		}
	item->levels = new_array(int32, n + 1);
	item->levels[n] = item->n_levels;
	for (int r = 0; r < n; r++)
		item->levels[r] = item->answered[r] ? ranks[(int) (column[r].number - low)] : UNKNOWN;
	item->is_nominal = item->var->unconfirmed && item->n_levels <= MOST_NOMINAL_NUMBERS;
}

static void
standardise(SurveyItem *item, int n)
{
	Mixture all = {0};
	double sd;

	for (int r = 0; r < n; r++)
		if (item->answered[r])
			mixture_add(&all, 1, item->numbers[r], 0);
	sd = all.variance > 0 ? sqrt(all.variance) : 1;
	for (int r = 0; r < n; r++)
		item->numbers[r] = item->answered[r] ? (item->numbers[r] - all.mean) / sd : 0;
}

static void
set_variable(SurveyItem *item, const Variable *var, const Value *column, int n)
{
	item->var = var;
	item->answered = new_array(bool, n);
	if (kind_is_bag(var->kind))
		return;
	for (int r = 0; r < n; r++)
		item->n_answered += item->answered[r] = value_is_known(column[r], var->kind);
	if (var->kind == VAR_CATEGORICAL)
	{
		set_states(item, column, n);
		return;
	}
	item->numbers = new_array(double, n + 1);
	for (int r = 0; r < n; r++)
		item->numbers[r] = column[r].number;
	standardise(item, n);
	rank_whole_numbers(item, column, n);
}

static void
set_weight(SurveyItem *item, const double *weights, int n)
{
	item->answered = memset(new_array(bool, n), true, n);
	item->n_answered = n;
	item->numbers = memcpy(new_array(double, n + 1), weights, n * sizeof(double));
	standardise(item, n);
}

Survey *
survey_create(const Schema *schema, const Batch *rows, bool is_weighted)
{
	Survey *survey = new_object(Survey);

	survey->n_rows = rows->n_rows;
	survey->n_items = schema->n + is_weighted;
	survey->items = new_array(SurveyItem, survey->n_items);
	for (int v = 0; v < schema->n; v++)
	{
		CHECK_FOR_INTERRUPTS();
		set_variable(&survey->items[v], schema->vars[v], batch_column(rows, v), rows->n_rows);
	}
	if (is_weighted)
		set_weight(&survey->items[schema->n], rows->weights, rows->n_rows);
	return survey;
}

static void
parcel_filters(Parcel *parcel, const Survey *survey, SurveyItem *item)
{
	int n = parcel->is_read ? 0 : list_length(item->filters);

	parcel_value(parcel, n);
	if (parcel->is_read)
		item->filters = NIL;
	for (int i = 0; i < n; i++)
	{
		Filter *filter;

		if (parcel->is_read)
			item->filters = lappend(item->filters, new_object(Filter));
		filter = list_nth(item->filters, i);
		parcel_value(parcel, filter->item);
		filter->stops = parcel_items(parcel, filter->stops,
									 survey->items[filter->item].n_levels + 1, sizeof(bool));
	}
}

void
parcel_survey(Parcel *parcel, const Survey **survey)
{
	Survey *own = parcel_items(parcel, *survey, 1, sizeof(Survey));

	*survey = own;
	parcel_array(parcel, own->items, own->n_items);
	parcel_array(parcel, own->groups, own->n_rows);
	parcel_array(parcel, own->targets, own->n_targets);
	for (SurveyItem *item = own->items; item < own->items + own->n_items; item++)
	{
		if (parcel->is_read)
		{
			item->var = NULL;
			item->labels = NULL;
		}
		parcel_array(parcel, item->numbers, own->n_rows + 1);
		parcel_array(parcel, item->levels, own->n_rows + 1);
		parcel_array(parcel, item->answered, own->n_rows);
		parcel_array(parcel, item->predictors, item->n_predictors);
		parcel_filters(parcel, own, item);
	}
}
