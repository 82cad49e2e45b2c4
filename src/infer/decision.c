/*
 * Costs, and the numbers that states stand for.
 */
#include "infer/decision.h"

#include "math/special.h"

const OptionSpec costs_option[] = {
	{"costs", OPTION_OBJECT | OPTION_ARRAY, "{\"sick\": {\"well\": 10}}"}, {NULL}};
const OptionSpec values_option[] = {{"values", OPTION_OBJECT, "{\"low\": 0, \"high\": 10}"},
									{NULL}};

static void
refuse_costs(const Variable *target)
{
	bad_argument(
		errmsg("option \"costs\" does not give numbers for the states of \"%s\"", target->name),
		errhint("Write {\"actual\": {\"predicted\": cost}}, or {\"actual\": cost} for any "
				"mistake, or a square array with a row for each actual state."));
}

static double
cost_of(const Json *cost, const Variable *target)
{
	if (cost->kind != JSON_NUMBER || !(fabs(cost->number) <= MAX_VALUE))
		refuse_costs(target);
	return cost->number;
}

/* The state that item i of an object or a full array is for. */
static int
state_at(const Json *list, int i, const Variable *target)
{
	if (list->kind == JSON_ARRAY && list->n != target->n_states)
		refuse_costs(target);
	return list->kind == JSON_OBJECT ? state_require(target, list->keys[i]) : i;
}

/* A right answer costs 0 and a wrong one 1, unless the option says otherwise. */
double *
decision_costs(const Variable *target, const Json *options)
{
	const Json *given = json_get(options, "costs");
	size_t n = target->n_states;
	double *costs;

	if (given == NULL)
		return NULL;
	memory_require((double) n * (double) n * sizeof(double), "the costs", "use fewer classes");
	costs = new_array(double, n *n);
	for (size_t cell = 0; cell < n * n; cell++)
		costs[cell] = cell / n != cell % n;
	for (int i = 0; i < given->n; i++)
	{
		const Json *line = given->items[i];
		size_t actual = state_at(given, i, target);

		for (size_t s = 0; line->kind < JSON_ARRAY && s < n; s++)
			costs[actual * n + s] = s == actual ? 0 : cost_of(line, target);
		for (int j = 0; j < line->n; j++)
			costs[actual * n + state_at(line, j, target)] = cost_of(line->items[j], target);
	}
	return costs;
}

int
decide(const double *posterior, int n, const double *costs)
{
	double *gains;
	int best;

	if (costs == NULL)
		return first_largest(posterior, n);
	gains = new_array(double, n);
	for (int actual = 0; actual < n; actual++)
		for (int s = 0; s < n; s++)
			gains[s] -= posterior[actual] * costs[(size_t) actual * n + s];
	best = first_largest(gains, n);
	pfree(gains);
	return best;
}

static bool
read_numbers(const Variable *target, int n, double *values)
{
	for (int s = 0; s < n; s++)
	{
		const char *label = target->states[s];

		if (strcmp(label, "true") == 0 || strcmp(label, "false") == 0)
			values[s] = label[0] == 't';
		else if (!label_number(span_of(label), &values[s]) || !(fabs(values[s]) <= MAX_VALUE))
			return false;
	}
	return true;
}

/* Labels such as "1 Agree" and "2. Neither", whose numbers run without a gap. */
static bool
read_codes(const Variable *target, int n, double *values)
{
	double lowest = INFINITY;

	for (int s = 0; s < n; s++)
	{
		char *rest;

		values[s] = (double) strtol(target->states[s], &rest, 10);
		if (rest == target->states[s] || strchr(" .):=", *rest) == NULL)
			return false;
		lowest = Min(lowest, values[s]);
	}
	return largest_of(values, n) - lowest == n - 1;
}

static void
read_given(const Variable *target, const Json *given, int n, double *values)
{
	for (int s = 0; s < n; s++)
		values[s] = INFINITY;
	for (int i = 0; i < given->n; i++)
	{
		const Json *value = given->items[i];

		values[state_require(target, given->keys[i])] =
			value->kind == JSON_NUMBER ? value->number
									   : (value->kind == JSON_NULL ? NAN : INFINITY);
	}
	for (int s = 0; s < target->n_states; s++)
		if (fabs(values[s]) > MAX_VALUE)
			bad_argument(
				errmsg("option \"values\" has no number for state \"%s\" of \"%s\"",
					   clipped(target->states[s]), target->name),
				errhint("Give every state a number, or null to leave it out of the mean."));
}

double *
state_values(const Variable *target, const Json *options)
{
	double *values = new_array(double, target->n_states);
	int n = target->n_states;

	if (state_is_gap(target, n - 1))
		values[--n] = NAN;
	if (json_get(options, "values") != NULL)
		read_given(target, json_get(options, "values"), n, values);
	else if (!read_numbers(target, n, values) && !read_codes(target, n, values))
	{
		if (target->order != ORDER_DECLARED || target->cuts != NULL)
			fail(ERRCODE_DATATYPE_MISMATCH,
				 errmsg("the states of \"%s\" are not numbers or a declared scale", target->name),
				 errhint("Give each a number in option \"values\", or train with their order in "
						 "option \"states\"."));
		for (int s = 0; s < n; s++)
			values[s] = s + 1;
	}
	return values;
}

static bool
read_no_and_yes(const Variable *var, int n, double *values)
{
	for (int s = 0; s < n; s++)
	{
		values[s] = pg_strcasecmp(var->states[s], "yes") == 0;
		if (values[s] == 0 && pg_strcasecmp(var->states[s], "no") != 0)
			return false;
	}
	return true;
}

double *
state_ranks(const Variable *var)
{
	double *values = new_array(double, var->n_states);
	int n = var->n_states;

	if (n > 0 && state_is_gap(var, n - 1))
		values[--n] = NAN;
	if (read_numbers(var, n, values) || read_codes(var, n, values) ||
		read_no_and_yes(var, n, values))
		return values;
	for (int s = 0; s < n; s++)
		values[s] = s;
	return var->order == ORDER_DECLARED || var->order == ORDER_DATE ? values : NULL;
}

/* NaN if no state with a value is possible. */
double
posterior_mean(const double *posterior, int n, const double *values)
{
	double sum = 0;
	double weight = 0;

	for (int s = 0; s < n; s++)
		if (!isnan(values[s]))
		{
			sum += posterior[s] * values[s];
			weight += posterior[s];
		}
	return weight > 0 ? sum / weight : NAN;
}
