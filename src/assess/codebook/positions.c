/*
 * Placing states on a scale. Only their labels decide, never their counts, so that samples with the
 * same states get the same scale. A doubtful code is left off it, which costs only parameters.
 */
#include "assess/codebook/positions.h"

#include "assess/codebook/census.h"
#include "assess/codebook/phrases.h"
#include "assess/codebook/ratings.h"

/* Whole numbers keep their spacing if they span at most this many steps for each. */
#define MOST_STEPS_PER_POINT 1.5

/* A step is uneven if it differs from the mean step by this share. */
#define UNEVEN 0.1

typedef struct Point
{
	int state;
	double number;
} Point;

static bool
is_no_answer(const Variable *var, int state)
{
	Span label = span_of(var->states[state]);
	int code = var->wording != NULL ? dictionary_find(&var->wording->codes, label) : -1;
	double number;

	if (code >= 0)
		label = span_of(var->wording->code_labels[code]);
	return !label_number(label, &number) && reads_as_refusal(span_string(label_trim(label)));
}

/* "Not sure" is a point like any other where it has been given a place between two answers. */
static int
find_answers(const Variable *var, Point *points)
{
	int first = var->n_states;
	int last = -1;
	int n = 0;

	for (int s = 0; var->order == ORDER_DECLARED && s < var->n_states; s++)
		if (strcmp(var->states[s], MISSING_LABEL) != 0 && !is_no_answer(var, s))
		{
			first = Min(first, s);
			last = s;
		}
	for (int s = 0; s < var->n_states; s++)
	{
		CHECK_FOR_INTERRUPTS();
		if (strcmp(var->states[s], MISSING_LABEL) == 0 ||
			(is_no_answer(var, s) && !(s > first && s < last)))
			continue;
		points[n].state = s;
		if (!label_number(span_of(var->states[s]), &points[n].number) ||
			!isfinite(points[n].number))
			points[n].number = NAN;
		n++;
	}
	return n;
}

static int
compare_points(const void *a, const void *b)
{
	const Point *x = a;
	const Point *y = b;

	return x->number != y->number ? (x->number < y->number ? -1 : 1) : x->state - y->state;
}

/*
 * How many numbers at one end are codes: they look like codes, and a gap parts them from the rest.
 * "end" is the outermost, and "inward" is 1 or -1.
 */
static int
codes_at_end(const Point *end, int n, ptrdiff_t inward)
{
	int codes = 0;

	for (int i = 0; i < n - 1 && number_is_suspect(end[i * inward].number); i++)
	{
		double outer = end[i * inward].number;
		double inner = end[(i + 1) * inward].number;

		/* A scale from -2 to 2 may have no 0. */
		if (fabs(outer) - fabs(inner) >= 2 && outer * inner >= 0 && outer * (double) inward < 0)
			codes = i + 1;
	}
	return codes;
}

/* Negative numbers are codes, unless the scale runs about as far below zero as above. */
static int
codes_below(const Point *points, int n)
{
	double top = points[n - 1].number;
	bool has_zero = false;
	bool are_suspect = true;
	int negatives = 0;
	int depth = 0;

	for (int i = n - 1; i >= 0; i--)
	{
		has_zero |= points[i].number == 0;
		negatives += points[i].number < 0;
		are_suspect &= points[i].number >= 0 || number_is_suspect(points[i].number);
		depth += points[i].number == -depth - 1;
	}
	if (are_suspect && depth < top && !(has_zero && depth >= fmax(top - 1, 2)))
		return negatives;
	return codes_at_end(points, n, 1);
}

/* A point that nobody chose, such as the 3 of 1, 2, 4 and 5, still takes its step. */
static void
place_numbers(Positions *positions, Point *points, int n)
{
	bool keeps_spacing;
	double place = 0;
	double span;
	int below;

	qsort(points, n, sizeof(Point), compare_points);
	n -= codes_at_end(points + n - 1, n, -1);
	below = codes_below(points, n);
	points += below;
	n -= below;
	span = points[n - 1].number - points[0].number;
	keeps_spacing = span + 1 <= MOST_STEPS_PER_POINT * n;
	for (int i = 0; i < n; i++)
		keeps_spacing &= points[i].number == rint(points[i].number);
	for (int i = 0; i < n; i++)
	{
		double step = i > 0 ? points[i].number - points[i - 1].number : 0;

		positions->is_uneven |=
			!keeps_spacing && step > 0 && fabs(step * (n - 1) - span) > UNEVEN * span;
		place += keeps_spacing ? step : step > 0;
		positions->of_states[points[i].state] = place;
	}
	positions->n_points = n;
	positions->is_ordered = place > 0;
}

/* Among words, a number such as -99 is a code. */
static void
place_words(Positions *positions, const Variable *var, const Point *points, int n)
{
	const char **labels = new_array(const char *, n);
	int m = 0;

	for (int i = 0; i < n; i++)
		if (!(number_is_suspect(points[i].number) &&
			  (points[i].number < 0 || points[i].number > 10)))
			labels[m++] = var->states[points[i].state];
	positions->n_points = m;
	positions->is_ordered = order_ratings(labels, m) || order_bands(labels, m);
	for (int i = 0; i < m; i++)
		positions->of_states[variable_find(var, span_of(labels[i]))] = i;
}

Positions
scale_positions(const Variable *var)
{
	Point *points = new_array(Point, var->n_states);
	int n = find_answers(var, points);
	Positions positions = {new_array(double, var->n_states), n, true};
	bool are_numbers = true;

	for (int s = 0; s < var->n_states; s++)
		positions.of_states[s] = NAN;
	for (int i = 0; i < n; i++)
		are_numbers &= !isnan(points[i].number);
	if (n == 0 || var->order == ORDER_DECLARED || var->order == ORDER_DATE)
		for (int i = 0; i < n; i++)
			positions.of_states[points[i].state] = i;
	else if (are_numbers)
		place_numbers(&positions, points, n);
	else
		place_words(&positions, var, points, n);
	return positions;
}
