/*
 * Householder updates of a triangular factor. Sums run lane by lane in a fixed order, so every
 * processor gives the same bits.
 */
#include "math/reflect.h"

#include "math/quads.h"

/* Below this a sum of squares is rounding error, and dividing by it could overflow. */
#define NEGLIGIBLE_SQUARES 1e-280

static pg_attribute_always_inline double
dot(const double *a, const double *b, int height)
{
	const Quad *x = (const Quad *) a;
	const Quad *y = (const Quad *) b;
	Quad sums[4] = {{0}};

	for (int i = 0; i < height / QUAD; i += 4)
	{
		sums[0] += x[i] * y[i];
		sums[1] += x[i + 1] * y[i + 1];
		sums[2] += x[i + 2] * y[i + 2];
		sums[3] += x[i + 3] * y[i + 3];
	}
	sums[0] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
	return (sums[0][0] + sums[0][1]) + (sums[0][2] + sums[0][3]);
}

static pg_attribute_always_inline void
subtract(double *restrict into, const double *restrict from, double scale, int height)
{
	Quad *x = (Quad *) into;
	const Quad *y = (const Quad *) from;

	for (int i = 0; i < height / QUAD; i += 4)
	{
		x[i] -= scale * y[i];
		x[i + 1] -= scale * y[i + 1];
		x[i + 2] -= scale * y[i + 2];
		x[i + 3] -= scale * y[i + 3];
	}
}

/* Each reflection would make its row's pivot negative, so the row changes sign too. */
WIDEST_LANES void
reflect_block(double *r, int n, double *block, int height)
{
	for (int i = 0; i < n; i++)
	{
		double *line = r + (size_t) i * n;
		const double *pivot = block + (size_t) i * height;
		double squares = dot(pivot, pivot, height);
		double length = sqrt(line[i] * line[i] + squares);
		double cosine;
		double over_length;
		double over_head;

		CHECK_FOR_INTERRUPTS();
		if (squares < NEGLIGIBLE_SQUARES)
			continue;
		cosine = line[i] / length;
		over_length = 1 / length;
		over_head = 1 / (line[i] + length);
		line[i] = length;
		for (int j = i + 1; j < n; j++)
		{
			double *column = block + (size_t) j * height;
			double above = line[j];

			line[j] = cosine * above + dot(pivot, column, height) * over_length;
			subtract(column, pivot, (above + line[j]) * over_head, height);
		}
	}
}
