/*
 * Givens updates of a triangular factor.
 */
#include "math/triangle.h"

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
