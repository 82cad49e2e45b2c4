/*
 * The frame of a crosstab, and the intervals of its cells.
 */
#include "assess/crosstab/crosstab.h"

#include "math/special.h"

Crosstab *
crosstab_create(const Model *model, const Family *family, const Json *nets)
{
	const Variable *var = model->schema->vars[family->var];
	Crosstab *table = new_object(Crosstab);
	int64 cells;

	*table = (Crosstab){model, family, var, kind_is_number(var->kind) ? 1 : var->n_states};
	table->n_columns = family->n_given > 0 ? family->n_configs : 0;
	table->rows = new_array(CrosstabRow, table->n_rows);
	for (int s = 0; s < table->n_rows && !kind_is_number(var->kind); s++)
		table->rows[s] = (CrosstabRow){var->states[s], 1, copy_array(int, &s, 1)};
	crosstab_add_nets(table, nets);

	cells = (int64) table->n_rows * (table->n_columns + 1);
	memory_require((double) cells * sizeof(CrosstabCell), "the crosstab",
				   "use fewer columns or states");
	table->columns = new_array(CrosstabColumn, table->n_columns + 1);
	table->cells = new_array(CrosstabCell, cells);
	for (int64 i = 0; i < cells; i++)
		table->cells[i] = (CrosstabCell){NAN, {NAN, NAN}, NAN};
	return table;
}

/*
 * For a share, Clopper and Pearson's interval on the effective base (Korn and Graubard 1998). That
 * of a corrected share also takes in Student's.
 */
Bounds
crosstab_interval(const Crosstab *table, const CrosstabCell *cell, int column, double level)
{
	const Design *design = table->model->totals.design;
	double tail = (1 - level) / 2;
	double p = cell->estimate;
	double n = fmin(cell->effective_base, 1e10);
	double half;
	Bounds bounds;

	if (isnan(cell->precision.variance) || !(cell->effective_base > 0) ||
		!(cell->precision.freedom > 0))
		return (Bounds){NAN, NAN};
	half =
		kind_is_number(table->var->kind) || crosstab_is_corrected(table, column)
			? student_upper_quantile(tail, cell->precision.freedom) * sqrt(cell->precision.variance)
			: 0;
	if (kind_is_number(table->var->kind))
		return half > 0 ? (Bounds){p - half, p + half} : (Bounds){NAN, NAN};
	if (design != NULL)
		n *= freedom_discount(design, cell->precision, level);
	bounds = (Bounds){p > 0 ? beta_quantile(tail, n * p, n * (1 - p) + 1) : 0,
					  p < 1 ? beta_quantile(1 - tail, n * p + 1, n * (1 - p)) : 1};
	return (Bounds){fmin(bounds.lower, fmax(p - half, 0)), fmax(bounds.upper, fmin(p + half, 1))};
}
