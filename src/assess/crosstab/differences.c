/*
 * Which columns of a crosstab differ in one row: a t test of every pair, corrected for their number
 * by Holm's method (1979).
 */
#include "assess/crosstab/crosstab.h"

#include "math/tails.h"

typedef struct Comparison
{
	int a;
	int b;
	double p;
} Comparison;

static int
by_p_value(const void *one, const void *other)
{
	double a = ((const Comparison *) one)->p;
	double b = ((const Comparison *) other)->p;

	return (a > b) - (a < b);
}

/*
 * A share near 0 or 1 has almost no variance of its own, however small its base. So a difference's
 * variance is at least what it would be if both columns had their pooled share.
 */
static double
pair_p_value(const Crosstab *table, int row, int first, int second, double covariance)
{
	const CrosstabCell *a = crosstab_cell(table, row, first);
	const CrosstabCell *b = crosstab_cell(table, row, second);
	double of_a = a->precision.variance;
	double of_b = b->precision.variance;
	double overlap = of_a + of_b > 0 ? 2 * covariance / (of_a + of_b) : 0;
	double difference = a->estimate - b->estimate;
	double freedom;

	if (!kind_is_number(table->var->kind))
	{
		double pooled =
			b->estimate + difference * a->effective_base / (a->effective_base + b->effective_base);
		double spread = pooled * (1 - pooled);

		if (spread / a->effective_base + spread / b->effective_base > of_a + of_b)
		{
			of_a = spread / a->effective_base;
			of_b = spread / b->effective_base;
		}
	}
	if (!(of_a + of_b > 0) || fabs(difference) <= 1e-12 * fabs(a->estimate))
		return 1;

	/* Satterthwaite's degrees of freedom; but columns that share clusters have no more than all. */
	freedom = fmin(1 / (pow(of_a / (of_a + of_b), 2) / a->precision.freedom +
						pow(of_b / (of_a + of_b), 2) / b->precision.freedom),
				   crosstab_cell(table, row, table->n_columns)->precision.freedom);
	return f_tail(difference * difference / ((of_a + of_b) * fmax(1 - overlap, 0)), 1, freedom);
}

bool *
crosstab_differences(const Crosstab *table, int row, bool *shown, double level)
{
	int n = table->n_columns;
	const double *covariance =
		table->row_covariance != NULL ? table->row_covariance(table, row) : NULL;
	Comparison *pairs = new_array(Comparison, (int64) n * n / 2);
	bool *differ = new_array(bool, (int64) n *n);
	int n_pairs = 0;

	for (int a = 0; a < n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		shown[a] = shown[a] && !isnan(crosstab_cell(table, row, a)->precision.variance);
		for (int b = 0; b < a && shown[a]; b++)
			if (shown[b])
				pairs[n_pairs++] =
					(Comparison){a, b,
								 fmin(pair_p_value(table, row, a, b,
												   covariance != NULL ? covariance[a * n + b] : 0),
									  1)};
	}
	qsort(pairs, n_pairs, sizeof(Comparison), by_p_value);
	for (int i = 0; i < n_pairs && pairs[i].p * (n_pairs - i) <= 1 - level; i++)
		differ[pairs[i].a * n + pairs[i].b] = differ[pairs[i].b * n + pairs[i].a] = true;
	return differ;
}
