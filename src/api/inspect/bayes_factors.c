/*
 * Evidence straight from counts: for a coin or die, and for whether two columns are related.
 *
 * Two categorical columns have a Dirichlet prior on their joint table. For a number and a group,
 * each group's mean is normal about the overall one, with the variance of one row; for two numbers,
 * so is the standardised slope. Under a design, a pair's counts are first divided by the design
 * effect of its association, but never raised above its number of rows.
 */
#include "api/convert/output.h"
#include "math/special.h"
#include "model/design/pair_design.h"
#include "model/nodes/conjugate.h"

#define PRIOR_HINT                                                                                 \
	"For example: [{\"weight\": 0.5, \"dirichlet\": [3, 10]}, {\"weight\": 0.5, \"point\": [0.5, 0.5]}]."

static const OptionSpec component_options[] = {{"weight", OPTION_NUMBER, "0.5", 0, MAX_VALUE},
											   {"dirichlet", OPTION_ARRAY, "[3, 10]"},
											   {"point", OPTION_ARRAY, "[0.5, 0.5]"},
											   {NULL}};

/* A Dirichlet is a chain of Betas: each outcome against all those after it. */
static double
component_evidence(const Json *component, Numbers counts)
{
	const Json *point = json_get(component, "point");
	const Json *list = point != NULL ? point : json_get(component, "dirichlet");
	bool valid = list != NULL && list->n == counts.n;
	double later = 0;
	double later_counts = 0;
	double sum = 0;

	for (int64 s = counts.n - 1; valid && s >= 0; s--)
	{
		double x = list->items[s]->number;

		valid = list->items[s]->kind == JSON_NUMBER && x <= MAX_VALUE &&
				(point != NULL ? x >= 0 : x >= 1 / MAX_VALUE);
		if (point != NULL)
			sum += x_log_y(counts.items[s], x);
		else if (later > 0)
			sum += log_beta(x + counts.items[s], later + later_counts) - log_beta(x, later);
		later += x;
		later_counts += counts.items[s];
	}
	if (!valid || (point != NULL && fabs(later - 1) > 1e-6))
		bad_argument(
			errmsg(
				"each part of the prior needs " INT64_FORMAT
				" positive numbers under \"dirichlet\", or probabilities that sum to 1 under \"point\"",
				counts.n),
			errhint(PRIOR_HINT));
	return sum;
}

SQL_FUNCTION(bayes_log_evidence)
{
	Numbers counts = numbers_from_datum(PG_GETARG_DATUM(0), "the counts");
	const Json *prior = json_from_datum(PG_GETARG_DATUM(1));
	const Json *const *components = prior->kind == JSON_ARRAY ? prior->items : &prior;
	int n = prior->kind == JSON_ARRAY ? prior->n : 1;
	double *logs = new_array(double, n);
	double weight = 0;

	for (int64 s = 0; s < counts.n; s++)
		if (!(counts.items[s] >= 0 && counts.items[s] <= MAX_WEIGHT))
			bad_argument(
				errmsg("count " INT64_FORMAT " is %s", s + 1, number_text(counts.items[s])),
				errhint("Each count is a number from 0 to 1e50."));
	for (int i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (components[i]->kind != JSON_OBJECT)
			bad_argument(errmsg("the prior must be an array of objects"), errhint(PRIOR_HINT));
		options_check(components[i], OPTION_LISTS(component_options));
		options_exclusive(components[i], "dirichlet", "point");
		weight += option_number(components[i], "weight", 1);
		logs[i] = log(option_number(components[i], "weight", 1)) +
				  component_evidence(components[i], counts);
	}
	if (weight == 0)
		bad_argument(errmsg("the prior has no part with a weight above 0"), errhint(PRIOR_HINT));
	PG_RETURN_FLOAT8(normalize_logs(logs, n) - log(weight));
}

static const OptionSpec related_options[] = {
	{"alpha", OPTION_NUMBER, "0.5", 1e-9, 1e15}, {"ess", OPTION_NUMBER, "10", 1e-9, 1e15}, {NULL}};

/*
 * The counts of a simple random sample that would tell as much about the pair, but never of more
 * rows than there are; NULL if the design cannot say. An effect that is estimated from few clusters
 * may be too low, so the deviance shrinks as Student's log density does beside the normal's.
 */
static Family *
effective_counts(const Counts *counts, Family *family, int parent)
{
	PairEffect design = pair_design_effect(counts, family);
	double weight = family_total(family);
	double share = 1;
	Family *scaled;

	if (isnan(design.effect))
		return NULL;
	if (counts->totals.weighting == WEIGHTING_SAMPLING)
		share = sum_of(family->base, family->n_configs) / weight;
	share = fmin(share, 1 / design.effect);
	if (isfinite(design.freedom))
	{
		int pooled = family->kind == VAR_GAUSSIAN && family->n_inputs == 0;
		double ratio = 2 * share * weight *
					   family_information(family, counts->schema, parent, pooled) / design.freedom;

		share *= ratio > 0 && isfinite(ratio) ? log1p(ratio) / ratio : 1;
	}
	scaled = family_create(counts->schema, family->var, family->parents, family->n_parents, false);
	family_add(scaled, family, NULL, share);
	return scaled;
}

/*
 * The evidence of the child given the parent, against that of the child alone. The second prior is
 * the margin of the first, so it makes no difference which of two categorical columns is the
 * parent.
 */
static double
log_bayes_factor(const Schema *schema, Family *family, int parent, Prior prior)
{
	int states = schema->vars[parent]->n_states;
	ModelNode joined = node_of_family(family);
	ModelNode apart = node_of_family(family_without(family, schema, parent));
	double alpha = prior_alpha(NULL, prior, &joined);

	/* A prior worth one row expects differences of about one standard deviation. */
	if (joined.kind == &gaussian_node)
	{
		joined.pooled = states > 0;
		return node_log_evidence(&joined, schema, 1) - node_log_evidence(&apart, schema, 1);
	}

	return node_log_evidence(&joined, schema, alpha) -
		   node_log_evidence(&apart, schema, alpha * states);
}

static void
put_pair(Output *output, const Counts *counts, int a, int b, Prior prior)
{
	const Schema *schema = counts->schema;
	int child = schema->vars[b]->kind == VAR_CATEGORICAL ? a : b;
	int parent = a + b - child;
	Family *given = pair_family(counts, parent, child);
	double factor = 0;

	if (family_total(given) > 0)
	{
		Family *effective = effective_counts(counts, given, parent);

		factor = effective != NULL ? log_bayes_factor(schema, effective, parent, prior) : NAN;
	}
	put_text(output, schema->vars[a]->name);
	put_text(output, schema->vars[b]->name);
	put_number(output, family_total(given));
	put_number(output, factor);
	put_number(output, 1 / (1 + exp(-factor)));
	end_row(output);
}

SQL_FUNCTION(bayes_related)
{
	Prior prior =
		prior_of(options_argument(fcinfo, 1, OPTION_LISTS(related_options)), (Prior){false, 1});
	Json *stored_options;
	const Counts *counts = counts_from_datum(PG_GETARG_DATUM(0), &stored_options);
	const Pairs *pairs = counts->pairs;
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller;
	Output output;

	output_begin(&output, fcinfo);
	caller = MemoryContextSwitchTo(scratch);
	for (int i = 0; i < pairs->n_features; i++)
		for (int j = i + 1; j < pairs->n_features; j++)
		{
			put_pair(&output, counts, pairs->features[i], pairs->features[j], prior);
			MemoryContextReset(scratch);
		}
	MemoryContextSwitchTo(caller);
	return 0;
}
