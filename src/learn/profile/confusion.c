/*
 * The moments of the rows' probabilities of the classes.
 */
#include "learn/profile/confusion.h"

#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"

Confusion *
confusion_create(int k)
{
	Confusion *confusion = new_object(Confusion);
	int64 n = k;

	*confusion =
		(Confusion){k, new_array(double, n), new_array(double, n *n), new_array(double, n *n *n)};
	return confusion;
}

void
confusion_add(Confusion *confusion, const double *q, double weight)
{
	size_t k = confusion->k;

	add_scaled(confusion->sizes, q, weight, confusion->k);
	for (size_t a = 0; a < k; a++)
	{
		add_scaled(confusion->squares + a * k, q, weight * q[a], confusion->k);
		for (size_t b = 0; b < k; b++)
			add_scaled(confusion->cubes + (a * k + b) * k, q, weight * q[a] * q[b], confusion->k);
	}
}

bool
confusion_finish(Confusion *confusion, double ridge)
{
	int64 k = confusion->k;
	double *factor = copy_array(double, confusion->squares, k *k);
	bool distinct = true;

	for (int64 a = 0; a < k; a++)
		factor[a * k + a] += ridge;
	if (!triangle_factor(factor, confusion->k, 1e-14))
		return false;
	confusion->inverse = triangle_inverse_square(factor, confusion->k);
	confusion->tilts = new_array(double, k *k *k);
	for (int64 a = 0; a < k; a++)
	{
		const double *line = confusion->inverse + a * k;

		/* The class has rows, and yet the ridge is what holds its mean in place. */
		distinct &= !(line[a] * ridge > 0.1 && confusion->sizes[a] > 1000 * ridge);
		for (int64 b = 0; b < k; b++)
		{
			add_scaled(confusion->tilts + a * k * k, confusion->cubes + b * k * k, -line[b], k * k);
			confusion->tilts[(a * k + b) * k + b] += dot(line, confusion->squares + b * k, k);
		}
	}
	return distinct;
}

double
confusion_share_variance(const Confusion *confusion)
{
	int k = confusion->k;
	double n = sum_of(confusion->sizes, k);
	double variance = 0;

	for (int c = 0; c < k; c++)
		variance += pow(confusion->sizes[c] / n, 2) * (n * confusion->inverse[c * k + c] - 1);
	return variance;
}

void
confusion_solve(const Confusion *confusion, const double *sums, double *into)
{
	for (int a = 0; a < confusion->k; a++)
		into[a] = dot(confusion->inverse + (size_t) a * confusion->k, sums, confusion->k);
}

double
class_probabilities(const double *likelihoods, const double *shares, int k, double *q)
{
	double total = dot(likelihoods, shares, k);

	for (int c = 0; c < k; c++)
		q[c] = likelihoods[c] * shares[c] / total;
	return total;
}
