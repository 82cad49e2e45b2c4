/*
 * Givens updates of a triangular factor.
 */
#include "math/triangle.h"

#include "math/vector.h"

#define JACOBI_TOLERANCE 1e-14
#define JACOBI_SWEEPS 60

/* Overwrites the row. */
void
triangle_add_row(double *r, int n, double *row)
{
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < n; i++)
	{
		double *line = r + (size_t) i * n;
		double length;
		double c;
		double s;

		if (row[i] == 0)
			continue;
		length = hypot(line[i], row[i]);
		c = line[i] / length;
		s = row[i] / length;
		line[i] = length;
		for (int j = i + 1; j < n; j++)
		{
			double above = line[j];

			line[j] = c * above + s * row[j];
			row[j] = c * row[j] - s * above;
		}
	}
}

/* Solves R x = b in place, for the leading m by m part of R. */
void
triangle_solve(const double *r, int n, int m, double *x)
{
	for (int i = m - 1; i >= 0; i--)
	{
		const double *line = r + (size_t) i * n;

		for (int j = i + 1; j < m; j++)
			x[i] -= line[j] * x[j];
		x[i] /= line[i];
	}
}

/*
 * Replaces the upper triangle of a symmetric matrix by its Cholesky factor. Fails if a pivot keeps
 * no more than "tolerance" of its diagonal entry.
 */
bool
triangle_factor(double *a, int n, double tolerance)
{
	for (int i = 0; i < n; i++)
	{
		double *line = a + (size_t) i * n;
		double diagonal = line[i];
		double pivot;

		CHECK_FOR_INTERRUPTS();
		for (const double *above = a; above < line; above += n)
			for (int j = i; j < n; j++)
				line[j] -= above[i] * above[j];
		if (!(line[i] > tolerance * fabs(diagonal)))
			return false;
		pivot = sqrt(line[i]);
		for (int j = i; j < n; j++)
			line[j] /= pivot;
	}
	return true;
}

/* Solves R'x = b in place, for the leading m by m part of R. */
void
triangle_solve_transposed(const double *r, int n, int m, double *x)
{
	for (int i = 0; i < m; i++)
	{
		const double *line = r + (size_t) i * n;

		x[i] /= line[i];
		for (int j = i + 1; j < m; j++)
			x[j] -= line[j] * x[i];
	}
}

/* The whole inverse of R'R. */
double *
triangle_inverse_square(const double *r, int n)
{
	double *inverse = new_array(double, (int64) n *n);

	for (int i = 0; i < n; i++)
	{
		const double *corner = r + (size_t) i * n + i;
		double *line = inverse + (size_t) i * n + i;

		CHECK_FOR_INTERRUPTS();
		line[0] = 1;
		triangle_solve_transposed(corner, n, n - i, line);
		triangle_solve(corner, n, n - i, line);
		for (int j = 1; j < n - i; j++)
			line[(size_t) j * n] = line[j];
	}
	return inverse;
}

/*
 * The rank of X'X, from its upper triangle, which it overwrites. A column counts if the earlier
 * ones leave more than "tolerance" of its diagonal entry.
 */
int
symmetric_rank(double *a, int n, double tolerance)
{
	int rank = 0;

	for (int i = 0; i < n; i++)
	{
		double *line = a + (size_t) i * n;
		double least = tolerance * line[i];
		double scale;

		CHECK_FOR_INTERRUPTS();
		for (const double *above = a; above < line; above += n)
			add_scaled(line + i, above + i, -above[i], n - i);
		scale = line[i] > least ? 1 / sqrt(line[i]) : 0;
		scale_by(line + i, scale, n - i);
		rank += scale > 0;
	}
	return rank;
}

double
triangle_column_length(const double *r, int n, int column)
{
	double length = 0;

	for (int i = 0; i <= column; i++)
		length = hypot(length, r[(size_t) i * n + column]);
	return length;
}

/*
 * Empties each row whose pivot is no more than "tolerance" of its column's length, moving the rest
 * of it to the rows below. The factor of a singular matrix is then unique, and shows the rank.
 */
void
triangle_settle(double *r, int n, double tolerance)
{
	double *row = new_array(double, n);

	for (int i = 0; i < n; i++)
	{
		double *line = r + (size_t) i * n;

		if (line[i] > tolerance * triangle_column_length(r, n, i))
			continue;
		line[i] = 0;
		memcpy(row, line, n * sizeof(double));
		memset(line, 0, n * sizeof(double));
		triangle_add_row(r, n, row);
	}
	pfree(row);
}

/* The m by m factor of some columns, in the order listed. "row" is room for m numbers. */
void
triangle_select(const double *r, int n, const int *columns, int m, double *into, double *row)
{
	memset(into, 0, (size_t) m * m * sizeof(double));
	for (int i = 0; i < n; i++)
	{
		for (int j = 0; j < m; j++)
			row[j] = r[(size_t) i * n + columns[j]];
		triangle_add_row(into, m, row);
	}
}

/* Makes two rows orthogonal in their first m columns. False if they were already. */
static bool
rotate_apart(double *a, double *b, int n, int m)
{
	double aa = 0;
	double bb = 0;
	double ab = 0;
	double gap;
	double tangent;
	double cosine;

	for (int j = 0; j < m; j++)
	{
		aa += a[j] * a[j];
		bb += b[j] * b[j];
		ab += a[j] * b[j];
	}
	if (aa == 0 || bb == 0 || !(fabs(ab) > JACOBI_TOLERANCE * sqrt(aa) * sqrt(bb)))
		return false;
	gap = (bb - aa) / (2 * ab);
	tangent = copysign(1, gap) / (fabs(gap) + hypot(1, gap));
	cosine = 1 / hypot(1, tangent);
	for (int j = 0; j < n; j++)
	{
		double first = a[j];

		a[j] = cosine * (first - tangent * b[j]);
		b[j] = cosine * (b[j] + tangent * first);
	}
	return true;
}

/*
 * Rotates the first m rows until they are orthogonal in the first m columns (one-sided Jacobi).
 * Their lengths there are the singular values, and later columns are in the left singular basis.
 */
void
triangle_orthogonalize(double *r, int n, int m)
{
	bool moved = true;

	for (int sweep = 0; moved && sweep < JACOBI_SWEEPS; sweep++)
	{
		moved = false;
		for (int i = 0; i < m; i++)
		{
			CHECK_FOR_INTERRUPTS();
			for (int j = i + 1; j < m; j++)
				moved |= rotate_apart(r + (size_t) i * n, r + (size_t) j * n, n, m);
		}
	}
}
