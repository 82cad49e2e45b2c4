/*
 * Whether a crosstab's columns differ at all.
 *
 *            simple random sample    otherwise
 *   shares   Pearson's chi-square    its second-order correction (Rao and Scott 1984), as an F
 *   means    Welch's F (1951)        Wald's F
 */
#include "assess/crosstab/crosstab.h"

#include "math/moments.h"
#include "math/tails.h"
#include "math/triangle.h"
#include "math/vector.h"

/* The cells' shares of the whole table, column by column. */
typedef struct Joint
{
	int n_outcomes;
	int n_columns;
	int n;
	double *shares;
	double *margins; /* of the outcomes, and then of the columns */
} Joint;

static const CrosstabColumn *
total_column(const Crosstab *table)
{
	return &table->columns[table->n_columns];
}

static double
table_freedom(const Crosstab *table)
{
	return crosstab_cell(table, 0, table->n_columns)->precision.freedom;
}

static Joint
joint_of(const Crosstab *table, int item)
{
	int outcomes = crosstab_outcomes(table, item);
	Joint joint = {outcomes, table->n_columns, outcomes * table->n_columns};

	joint.shares = new_array(double, joint.n);
	joint.margins = new_array(double, outcomes + table->n_columns);
	for (int c = 0; c < table->n_columns; c++)
		for (int s = 0; s < outcomes && table->columns[c].weight > 0; s++)
		{
			double estimate = crosstab_cell(table, item < 0 ? s : item, c)->estimate;
			double share = (item >= 0 && s == 1 ? 1 - estimate : estimate) *
						   table->columns[c].weight / total_column(table)->weight;

			joint.shares[c * outcomes + s] = share;
			joint.margins[s] += share;
			joint.margins[outcomes + c] += share;
		}
	return joint;
}

static double
expected_share(const Joint *joint, int cell)
{
	return joint->margins[cell % joint->n_outcomes] *
		   joint->margins[joint->n_outcomes + cell / joint->n_outcomes];
}

static int
count_positive(const double *values, int n)
{
	int count = 0;

	for (int i = 0; i < n; i++)
		count += values[i] > 0;
	return count;
}

/* Groups the margins, so that an empty cell's outcome and column are in the same group. */
static int *
groups_of_margins(const Joint *joint)
{
	int n = joint->n_outcomes + joint->n_columns;
	int *groups = new_array(int, n);

	for (int m = 0; m < n; m++)
		groups[m] = m;
	for (int cell = 0; cell < joint->n; cell++)
	{
		int into = groups[cell % joint->n_outcomes];
		int from = groups[joint->n_outcomes + cell / joint->n_outcomes];

		for (int m = 0; joint->shares[cell] == 0 && expected_share(joint, cell) > 0 && m < n; m++)
			if (groups[m] == from)
				groups[m] = into;
	}
	return groups;
}

/* Replaces a symmetric matrix M by P M P, where P projects away from the unit vector u. */
static void
project_away(double *matrix, int n, const double *u, double *image)
{
	CHECK_FOR_INTERRUPTS();
	for (int a = 0; a < n; a++)
		image[a] = dot(matrix + (size_t) a * n, u, n);
	add_scaled(image, u, -dot(image, u, n) / 2, n);
	for (int a = 0; a < n; a++)
	{
		add_scaled(matrix + (size_t) a * n, image, -u[a], n);
		add_scaled(matrix + (size_t) a * n, u, -image[a], n);
	}
}

/*
 * Turns the shares' covariance into a matrix whose eigenvalues are the generalised design effects,
 * over the sample's size, and returns how many there are. Scaled by the roots of the shares, the
 * interactions are what is orthogonal to those main effects that vanish in the empty cells.
 */
static int
design_effects(const Joint *joint, double *matrix)
{
	int n = joint->n;
	int n_margins = joint->n_outcomes + joint->n_columns;
	const int *groups = groups_of_margins(joint);
	double *basis = new_array(double, (int64) n_margins *n);
	double *roots = new_array(double, n);
	double *room = new_array(double, n);
	int rank = 0;

	for (int a = 0; a < n; a++)
		roots[a] = sqrt(joint->shares[a]);
	for (int a = 0; a < n; a++)
		for (int b = 0; b < n; b++)
			matrix[(size_t) a * n + b] *= roots[a] * roots[b] > 0 ? 1 / (roots[a] * roots[b]) : 0;
	for (int group = 0; group < n_margins; group++)
	{
		double *u = basis + (size_t) rank * n;
		double square;

		for (int a = 0; a < n; a++)
			u[a] = roots[a] * ((groups[a % joint->n_outcomes] == group) -
							   (groups[joint->n_outcomes + a / joint->n_outcomes] == group));
		square = dot(u, u, n);
		for (const double *earlier = basis; earlier < u; earlier += n)
			add_scaled(u, earlier, -dot(u, earlier, n), n);
		if (!(dot(u, u, n) > 1e-16 * square))
			continue;
		scale_by(u, 1 / sqrt(dot(u, u, n)), n);
		project_away(matrix, n, u, room);
		rank++;
	}
	return count_positive(joint->shares, n) - rank;
}

static double
shares_p_value(const Crosstab *table, int item)
{
	Joint joint = joint_of(table, item);
	double freedom = (count_positive(joint.margins, joint.n_outcomes) - 1.0) *
					 (count_positive(joint.margins + joint.n_outcomes, joint.n_columns) - 1.0);
	double distance = 0; /* Pearson's statistic, over the sample's size */
	double *effects;
	double sum = 0;
	double rank;
	double above;

	if (freedom < 1)
		return NAN;
	for (int a = 0; a < joint.n; a++)
		if (expected_share(&joint, a) > 0)
			distance +=
				pow(joint.shares[a] - expected_share(&joint, a), 2) / expected_share(&joint, a);
	if (table->joint_covariance == NULL)
		return f_tail(distance * total_column(table)->weight / freedom, freedom, INFINITY);

	effects = table->joint_covariance(table, item);
	rank = design_effects(&joint, effects);
	for (int a = 0; a < joint.n; a++)
		sum += effects[(size_t) a * joint.n + a];

	/* Without sampling error, as in a census, any difference is a real one. */
	if (sum * total_column(table)->base < 1e-12)
		return distance < 1e-20;

	/* Empty cells can hide some of the design effects, which are taken to be like the others. */
	above = sum * sum / dot(effects, effects, (int64) joint.n * joint.n) * freedom / rank;
	return f_tail(distance / (sum * freedom / rank), above, above * table_freedom(table));
}

/* Each item of a set has a table of its own, and Bonferroni's bound joins their tests. */
static double
items_p_value(const Crosstab *table)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	double least = NAN;
	int tests = 0;

	for (int item = 0; item < table->var->n_states; item++)
	{
		double p = shares_p_value(table, item);

		CHECK_FOR_INTERRUPTS();
		least = fmin(least, p);
		tests += !isnan(p);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return tests > 0 ? fmin(least * tests, 1) : NAN;
}

static double
welch_p_value(const Crosstab *table, const int *columns, int n)
{
	double moments[3] = {0}; /* of the means, each weighted by its precision */
	double imbalance = 0;

	for (int i = 0; i < n; i++)
	{
		const CrosstabCell *cell = crosstab_cell(table, 0, columns[i]);

		if (cell->precision.variance == 0)
			return NAN;
		moments_add(moments, 1, &cell->estimate, 1 / cell->precision.variance);
	}
	for (int i = 0; i < n; i++)
	{
		Precision own = crosstab_cell(table, 0, columns[i])->precision;

		imbalance += pow(1 - 1 / own.variance / moments[0], 2) / own.freedom;
	}
	imbalance /= (double) n * n - 1;
	return f_tail(moments[2] / (n - 1) / (1 + 2 * (n - 2) * imbalance), n - 1, 1 / (3 * imbalance));
}

/* Tests the differences of the first columns' means from the last's. */
static double
wald_p_value(const Crosstab *table, const int *columns, int n)
{
	const double *covariance = table->row_covariance(table, 0);
	int m = n - 1;
	const double *last = covariance + (size_t) columns[m] * table->n_columns;
	double *factor = new_array(double, (int64) m *m);
	double *differences = new_array(double, m);

	for (int a = 0; a < m; a++)
	{
		const double *own = covariance + (size_t) columns[a] * table->n_columns;

		differences[a] = crosstab_cell(table, 0, columns[a])->estimate -
						 crosstab_cell(table, 0, columns[m])->estimate;
		for (int b = a; b < m; b++)
			factor[(size_t) a * m + b] =
				own[columns[b]] - own[columns[m]] - last[columns[b]] + last[columns[m]];
	}
	if (!triangle_factor(factor, m, 1e-10))
		return NAN;
	triangle_solve_transposed(factor, m, m, differences);
	return f_tail(dot(differences, differences, m) / m, m, table_freedom(table) - m);
}

bool
crosstab_is_too_large(const Crosstab *table)
{
	return table->n_columns > MAX_COMPARED_COLUMNS ||
		   (table->joint_covariance != NULL && table->var->kind == VAR_CATEGORICAL &&
			(int64) table->n_columns * table->var->n_states > MAX_TESTED_CELLS);
}

double
crosstab_p_value(const Crosstab *table)
{
	int *columns = new_array(int, table->n_columns);
	int n = 0;

	for (int c = 0; c < table->n_columns; c++)
		if (!isnan(crosstab_cell(table, 0, c)->precision.variance))
			columns[n++] = c;
	if (n < 2 || crosstab_is_too_large(table))
		return NAN;
	if (kind_is_number(table->var->kind))
		return (table->row_covariance != NULL ? wald_p_value : welch_p_value)(table, columns, n);
	return table->var->kind == VAR_SET ? items_p_value(table) : shares_p_value(table, -1);
}
