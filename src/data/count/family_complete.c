/*
 * Counting rows that are known to have no gaps.
 */
#include "data/count/family.h"

#include "math/lanes.h"
#include "math/moments.h"
#include "math/quads.h"
#include "math/special.h"

/* The weighted sums of 1, x - centre and its square. */
WIDEST_LANES static void
power_sums(const Value *cells, const double *weights, int n, double centre, double *sums)
{
	Quad zeroth = {0};
	Quad first = {0};
	Quad second = {0};
	int r = 0;

	for (; r + QUAD <= n; r += QUAD)
	{
		Quad weight = *(const Quad *) (weights + r);
		Quad x;

		memcpy(&x, cells + r, sizeof(x));
		x -= centre;
		zeroth += weight;
		first += weight * x;
		second += weight * x * x;
	}
	sums[0] = zeroth[0] + zeroth[1] + zeroth[2] + zeroth[3];
	sums[1] = first[0] + first[1] + first[2] + first[3];
	sums[2] = second[0] + second[1] + second[2] + second[3];
	for (; r < n; r++)
	{
		double x = cells[r].number - centre;

		sums[0] += weights[r];
		sums[1] += weights[r] * x;
		sums[2] += weights[r] * x * x;
	}
}

/*
 * For a batch without gaps. A Gaussian without parents then needs two quick passes and no division
 * for each row.
 */
void
family_count_complete(Family *family, const Batch *batch)
{
	const Value *cells = batch_column(batch, family->var);
	double moments[3];
	double mean;

	if (family->kind != VAR_GAUSSIAN || family->n_parents > 0 || batch->n_rows == 0)
	{
		family_count(family, batch);
		return;
	}
	power_sums(cells, batch->weights, batch->n_rows, cells[0].number, moments);
	mean = cells[0].number + moments[1] / moments[0];
	power_sums(cells, batch->weights, batch->n_rows, mean, moments);
	moments[1] = mean;
	moments_merge(family->counts, moments, 1, 1);
	if (family->base != NULL)
		family->base[0] += sum_of(batch->repeats, batch->n_rows);
}
