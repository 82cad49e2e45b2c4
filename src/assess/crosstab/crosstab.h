/*
 * A crosstab: one variable's shares, or its mean, in each column of a banner and in the total.
 *
 * A *source* supplies the cells and their covariances; counted.c is the source for observed counts.
 * Intervals and tests read only this structure, and so serve every source.
 */
#ifndef BAYES_CROSSTAB_H
#define BAYES_CROSSTAB_H

#include "model/design/variance.h"
#include "model/model.h"

/* Larger tables have no tests, whose work is the square of these. */
#define MAX_TESTED_CELLS 2500
#define MAX_COMPARED_COLUMNS 250

/* A state, an item of a set or a net of states; or the mean of a number, which has no states. */
typedef struct CrosstabRow
{
	const char *name;
	int n_states;
	int *states;
} CrosstabRow;

typedef struct CrosstabColumn
{
	double weight; /* of its rows that answered */
	double base;   /* how many they are */
} CrosstabColumn;

/* Its numbers are NaN in an empty column. */
typedef struct CrosstabCell
{
	double estimate;
	Precision precision;
	double effective_base;
} CrosstabCell;

typedef struct Crosstab
{
	const Model *model;
	const Family *family; /* its configurations are the columns */
	const Variable *var;
	int n_rows; /* the variable's states come first, in order, and then its nets */
	CrosstabRow *rows;
	int n_columns; /* without the total, which follows them; 0 if there is no banner */

	/* The source fills the rest. */
	CrosstabColumn *columns;
	CrosstabCell *cells;
	const void *source;

	/*
	 * Both are NULL if the columns are independent simple random samples. The first gives the
	 * covariance of one row's estimates, across the columns.
	 *
	 * The second gives that of the cells' shares of the whole table, column by column. Each column
	 * has a cell for each state or, unless "item" is -1, two: with that item of a set, and without.
	 * A source may take the columns' weights as fixed.
	 */
	double *(*row_covariance)(const struct Crosstab *table, int row);
	double *(*joint_covariance)(const struct Crosstab *table, int item);
} Crosstab;

static inline CrosstabCell *
crosstab_cell(const Crosstab *table, int row, int column)
{
	return table->cells + (size_t) row * (table->n_columns + 1) + column;
}

/* Whether a column's cells are corrected for misclassification, which adds normal noise. */
static inline bool
crosstab_is_corrected(const Crosstab *table, int column)
{
	return table->model->kind == &profile_kind && (column < table->n_columns || column == 0);
}

/* How many cells each column has in "joint_covariance". */
static inline int
crosstab_outcomes(const Crosstab *table, int item)
{
	return item < 0 ? table->var->n_states : 2;
}

/* crosstab.c. A new table has its rows, and empty cells. "nets" has passed nets_check. */
extern Crosstab *crosstab_create(const Model *model, const Family *family, const Json *nets);
extern Bounds crosstab_interval(const Crosstab *table, const CrosstabCell *cell, int column,
								double level);

/* nets.c */
extern void nets_check(const Json *nets, const Schema *schema);
extern void crosstab_add_nets(Crosstab *table, const Json *nets);

/* counted.c */
extern void crosstab_count(Crosstab *table);

/* latent.c. The check comes first, and says what the crosstab will lack. */
extern void crosstab_check_latent(const Model *model);
extern void crosstab_latent(Crosstab *table);

/* association.c: the p-value of no difference between the columns; NaN if there is no test. */
extern double crosstab_p_value(const Crosstab *table);
extern bool crosstab_is_too_large(const Crosstab *table);

/*
 * differences.c: for each two columns, whether they differ in one row. Those that are not "shown"
 * take no part, and the function clears that flag of any other that cannot.
 */
extern bool *crosstab_differences(const Crosstab *table, int row, bool *shown, double level);

#endif
