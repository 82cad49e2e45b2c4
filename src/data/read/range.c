/*
 * Reading a range, and finding the bins or states that it covers.
 */
#include "data/read/range.h"

#include "data/schema/days.h"

static bool
read_number(const Variable *var, const char *label, double *x)
{
	return var->order == ORDER_DATE ? label_days(span_of(label), x)
									: label_number(span_of(label), x);
}

/* A form's empty box arrives as null or as blank text. */
static double
read_end(const Variable *var, const Json *range, const char *key, double open)
{
	const Json *end = json_get(range, key);
	double x;

	if (end == NULL || end->kind == JSON_NULL ||
		(end->text != NULL && label_trim(span_of(end->text)).length == 0))
		return open;
	if (end->text == NULL || !read_number(var, end->text, &x) ||
		!(fabs(x) <= MAX_VALUE || x == open))
		bad_argument(errmsg("\"%s\" in the range for \"%s\" is not a %s", key, var->name,
							var->order == ORDER_DATE ? "date" : "number up to 1e100"),
					 errhint("Give one value, or null to leave that end open."));
	return x;
}

const double *
range_of(const Variable *var, const Json *evidence)
{
	double range[2];

	if (evidence->kind != JSON_OBJECT)
		return NULL;
	for (int i = 0; i < evidence->n; i++)
		if ((strcmp(evidence->keys[i], "min") != 0 && strcmp(evidence->keys[i], "max") != 0) ||
			(var->n_states > 0 && variable_find(var, span_of(evidence->keys[i])) >= 0))
			return NULL;
	range[0] = read_end(var, evidence, "min", -INFINITY);
	range[1] = read_end(var, evidence, "max", INFINITY);
	if (range[0] > range[1])
		bad_argument(errmsg("the range for \"%s\" has its \"min\" above its \"max\"", var->name),
					 errhint("Swap the two."));
	return copy_array(double, range, 2);
}

/* The values in a bin are taken to be evenly spread. One with an open end counts whole. */
static double
share_of_bin(const Coder *coder, int bin, const double *range)
{
	const Variable *var = coder->var;
	double low = bin > 0 ? var->cuts[bin - 1] : -INFINITY;
	double high = bin < var->n_cuts ? var->cuts[bin] : INFINITY;
	double covered = fmin(high, range[1]) - fmax(low, range[0]);

	if (range[0] == range[1])
		return bin == variable_bin(var, range[0]);
	if (covered <= 0)
		return 0;
	if (isfinite(high - low))
		return covered / (high - low);
	if ((range[0] > low || range[1] < high) && notice_is_new(coder->notices, "open bin", var->name))
		ereport(NOTICE,
				errmsg("the range for \"%s\" ends inside the bin \"%s\", which counts whole",
					   var->name, var->states[bin]),
				errhint("Train with a cut point there in option \"bins\"."));
	return 1;
}

static double
share_of_state(const Coder *coder, int state, const double *range)
{
	const Variable *var = coder->var;
	double x;

	if (state_is_gap(var, state))
		return 0;
	if (var->cuts != NULL)
		return share_of_bin(coder, state, range);
	if (!read_number(var, var->states[state], &x))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("\"%s\" cannot take a range, because its state \"%s\" is not a number",
					var->name, clipped(var->states[state])),
			 errhint("List the possible states in an array."));
	return x >= range[0] && x <= range[1];
}

const Json *
states_in_range(const Coder *coder, const double *range)
{
	Json *shares = json_new_object();

	for (int s = 0; s < coder->var->n_states; s++)
	{
		double share = share_of_state(coder, s, range);

		CHECK_FOR_INTERRUPTS();
		if (share > 0)
			json_add(shares, coder->var->states[s], json_number(share));
	}
	if (shares->n == 0)
		bad_argument(errmsg("no state of \"%s\" lies in its range", coder->var->name),
					 errhint("Widen the range. bayes.labels lists the states."));
	return shares;
}
