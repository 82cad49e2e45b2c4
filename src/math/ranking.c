/*
 * Ranking numbers.
 */
#include "math/ranking.h"

static int
compare_places(const void *a, const void *b, void *values)
{
	int i = *(const int *) a;
	int j = *(const int *) b;
	double x = ((const double *) values)[i];
	double y = ((const double *) values)[j];

	x = isnan(x) ? -INFINITY : x;
	y = isnan(y) ? -INFINITY : y;
	return x != y ? (x < y ? 1 : -1) : i - j;
}

int *
largest_first(const double *values, int n)
{
	int *order = new_array(int, n);

	for (int i = 0; i < n; i++)
		order[i] = i;
	qsort_interruptible(order, n, sizeof(int), compare_places, (void *) values);
	return order;
}
