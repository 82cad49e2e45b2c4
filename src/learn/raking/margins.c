/*
 * Checking the margins of bayes.rake.
 */
#include "learn/raking/margins.h"

#include "data/schema/matching.h"
#include "math/special.h"

#define MARGINS_HINT                                                                               \
	"Give shares or counts for each column, as in '{\"sex\": {\"f\": 0.51, \"m\": 0.49}}'."

/* Published margins are rounded, so their totals may differ by this fraction. */
#define ROUNDING 0.025

static double
margin_total(const char *name, const Json *margin)
{
	double total = 0;

	for (int i = 0; margin->kind == JSON_OBJECT && i < margin->n; i++)
	{
		const Json *item = margin->items[i];

		if (item->kind != JSON_NUMBER || !(item->number >= 0 && item->number <= MAX_WEIGHT))
			bad_argument(errmsg("the margin of \"%s\" gives \"%s\" no number from 0 to 1e50",
								clipped(name), clipped(margin->keys[i])),
						 errhint(MARGINS_HINT));
		total += item->number;
	}
	if (!(total > 1e-50))
		bad_argument(errmsg("the margin of \"%s\" has no share or count", clipped(name)),
					 errhint(MARGINS_HINT));
	return total;
}

double
margins_total(const Json *margins)
{
	double first;
	double sum = 0;

	if (margins == NULL || margins->n == 0)
		bad_argument(errmsg("there are no margins"), errhint(MARGINS_HINT));
	first = margin_total(margins->keys[0], margins->items[0]);
	for (int m = 0; m < margins->n; m++)
	{
		double total = margin_total(margins->keys[m], margins->items[m]);

		if (fabs(total - first) > ROUNDING * fmax(total, first))
			bad_argument(
				errmsg("the margin of \"%s\" sums to %g, but that of \"%s\" to %g",
					   clipped(margins->keys[0]), first, clipped(margins->keys[m]), total),
				errhint("Give all margins as shares, or all as counts of one population."));
		sum += total;
	}
	sum /= margins->n;
	if (sum < 2 && fabs(sum - 1) > ROUNDING)
		bad_argument(
			errmsg("the shares of \"%s\" sum to %g, not 1", clipped(margins->keys[0]), first),
			errhint("List every state of the column, with its share of the population."));
	return sum < 2 ? 1 : sum;
}

/* A variable whose states are the margin's entries, so that labels match them as in scoring. */
static const Variable *
entries_of(const Variable *var, const Json *given)
{
	Variable *entries = schema_add(schema_create(), var->name, VAR_CATEGORICAL);

	for (int i = 0; i < given->n; i++)
		if (variable_intern(entries, span_of(given->keys[i])) != i)
			bad_argument(errmsg("the margin of \"%s\" lists \"%s\" twice", var->name,
								clipped(given->keys[i])),
						 errhint("Give each state once."));
	return entries;
}

static int *
match_states(const Variable *var, const Json *given, const double *weights)
{
	const Variable *entries = entries_of(var, given);
	const Matcher *matcher = matcher_create(entries, CurrentMemoryContext);
	int *groups = new_array(int, 1 + var->n_states);

	for (int s = 0; s < var->n_states; s++)
	{
		StateMatch match = {variable_find(entries, span_of(var->states[s])), UNKNOWN};

		CHECK_FOR_INTERRUPTS();
		if (match.state == UNKNOWN)
			match = matcher_find(matcher, span_of(var->states[s]));
		if (match.state != UNKNOWN && match.rival == UNKNOWN)
			groups[1 + s] = 1 + match.state;
		else if (weights[1 + s] > 0)
			bad_data(errmsg("column \"%s\" has the value \"%s\", which its margin does not list",
							var->name, clipped(var->states[s])),
					 errdetail("If it is no answer, list it in option \"missing\"."),
					 errhint_nearest(var->states[s], given->keys, given->n, "margin's states"));
	}
	return groups;
}

Margin
margin_match(const Variable *var, const Json *given, const double *weights)
{
	Margin margin = {var, given, 1 + given->n, match_states(var, given, weights),
					 new_array(double, 1 + given->n)};
	double whole = sum_of(weights, 1 + var->n_states);
	double known = sum_of(weights + 1, var->n_states) / whole;
	double total = margin_total(var->name, given);

	for (int s = 0; s <= var->n_states; s++)
		margin.wanted[margin.groups[s]] += weights[s] / whole;
	for (int i = 0; i < given->n; i++)
	{
		if (given->items[i]->number > 0 && margin.wanted[1 + i] == 0)
			bad_data(errmsg("the margin of \"%s\" cannot be met, since no row has the value \"%s\"",
							var->name, clipped(given->keys[i])),
					 errhint("Check its spelling, or join it to a similar state in both the rows "
							 "and the margin."));
		margin.wanted[1 + i] = known * given->items[i]->number / total;
	}
	return margin;
}
