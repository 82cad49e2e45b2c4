/*
 * The rows that are to be completed, column by column, and the plan for each column's gaps. Nothing
 * here changes once the first imputation starts.
 */
#ifndef BAYES_SURVEY_H
#define BAYES_SURVEY_H

#include "base/parcel.h"
#include "data/read/batch.h"

#include "nodes/pg_list.h"

/* A predictor: a column's number, or whether the column is at one level. */
typedef struct Predictor
{
	int item;
	int level; /* or one of these two */
} Predictor;

#define PREDICTOR_NUMBER (-1)
#define PREDICTOR_ANSWERED (-2) /* whether the row answered, before any imputation */

/* An earlier question, some of whose answers mean that a question is not asked. */
typedef struct Filter
{
	int item;
	bool *stops; /* for each level */
} Filter;

/*
 * A column. Its numbers and levels have an entry beyond the last row, which stands for a question
 * that was not asked: the mean, and the level n_levels.
 */
typedef struct SurveyItem
{
	const Variable *var; /* NULL for the sampling weight */
	double *numbers;	 /* standardised; NULL unless it is a number */
	int32 *levels;		 /* its state, or the rank among a few whole numbers; or NULL */
	int n_levels;
	const char **labels; /* of the levels */
	bool is_nominal;	 /* it is drawn level by level, not as a number */
	bool keeps_gaps;

	bool *answered;
	int n_answered;

	List *filters;
	int n_predictors;
	Predictor *predictors;
} SurveyItem;

typedef struct Survey
{
	int n_rows;
	int n_items;
	SurveyItem *items; /* the schema's variables, and then any weight */
	int n_groups;
	const int32 *groups; /* each row's cluster or, without those, its stratum; or NULL */

	/* The items to fill, each after its filters. */
	int n_targets;
	int *targets;
} Survey;

static inline bool
item_is_filled(const Survey *survey, const SurveyItem *item)
{
	return !item->keeps_gaps && item->n_answered > 0 && item->n_answered < survey->n_rows;
}

/* The batch holds every row. Its weights become an item if "is_weighted". */
extern Survey *survey_create(const Schema *schema, const Batch *rows, bool is_weighted);

/* What an imputation needs of the survey: all but the items' variables and labels. */
extern void parcel_survey(Parcel *parcel, const Survey **survey);

#endif
