/*
 * bayes.pool: Rubin's rules, with the degrees of freedom of Barnard and Rubin (1999).
 */
#include "api/training/training.h"

#include "math/special.h"
#include "model/nodes/interval.h"

static const OptionSpec pool_options[] = {
	{"df", OPTION_NUMBER, "30", 1, 1e15, .otherwise = INFINITY}, {NULL}};

typedef struct Pooled
{
	Mixture estimates;
	double variances; /* their sum */
	double complete_df;
	double level;
} Pooled;

SQL_FUNCTION(bayes_pool_step)
{
	MemoryContext context = aggregate_context(fcinfo);
	const Json *options = options_argument(fcinfo, 3, OPTION_LISTS(pool_options, level_option));
	double df = spec_number(options, pool_options, "df");
	double level = spec_number(options, level_option, "level");
	Pooled *pooled;

	if (PG_ARGISNULL(1))
		return state_unchanged(fcinfo);
	if (!is_within(PG_GETARG_FLOAT8(1), -MAX_VALUE, MAX_VALUE))
		bad_data(errmsg("cannot pool the estimate %s", number_text(PG_GETARG_FLOAT8(1))),
				 errhint("An estimate is a number from -1e100 to 1e100."));
	if (PG_ARGISNULL(2) || !is_within(PG_GETARG_FLOAT8(2), 0, MAX_VALUE))
		bad_data(errmsg("cannot pool an estimate whose standard error is %s",
						PG_ARGISNULL(2) ? "NULL" : number_text(PG_GETARG_FLOAT8(2))),
				 errhint("A standard error is a number from 0 to 1e100."));
	pooled = PG_ARGISNULL(0) ? new_array_in(context, Pooled, 1) : (Pooled *) PG_GETARG_POINTER(0);
	if (!PG_ARGISNULL(0) && level != pooled->level)
		bad_argument(errmsg("option \"level\" of bayes.pool differs between rows"),
					 errhint("Give the same one for every row of a group."));
	pooled->level = level;
	pooled->complete_df = PG_ARGISNULL(0) ? df : fmin(df, pooled->complete_df);
	pooled->variances += PG_GETARG_FLOAT8(2) * PG_GETARG_FLOAT8(2);
	mixture_add(&pooled->estimates, 1, PG_GETARG_FLOAT8(1), 0);
	PG_RETURN_POINTER(pooled);
}

/* "lost" is the share of the variance that is due to the gaps. */
static double
pooled_df(double m, double lost, double complete)
{
	double observed = (complete + 1) / (complete + 3) * complete * (1 - lost);

	return 1 / (lost * lost / (m - 1) + (isinf(complete) ? 0 : 1 / observed));
}

SQL_FUNCTION(bayes_pool_final)
{
	const Pooled *pooled = (const Pooled *) PG_GETARG_POINTER(0);
	double m = pooled->estimates.weight;
	double tail = (1 - pooled->level) / 2;
	Json *result = json_new_object();
	double between, total, lost, df, margin;

	if (m < 2)
		bad_data(errmsg("cannot pool a single estimate"),
				 errhint("Give a row for each of at least two imputations, and do not group by "
						 "the imputation."));
	between = (m + 1) / (m - 1) * pooled->estimates.variance;
	total = pooled->variances / m + between;
	lost = total > 0 ? between / total : 0;
	df = pooled_df(m, lost, pooled->complete_df);

	/* With next to no degrees of freedom, the interval has no ends that a double can hold. */
	margin = df < 0.05 ? INFINITY : sqrt(total) * student_upper_quantile(tail, df);
	json_add(result, "estimate", json_number(pooled->estimates.mean));
	json_add(result, "standard_error", json_number(sqrt(total)));
	json_add(result, "lower", json_number(pooled->estimates.mean - margin));
	json_add(result, "upper", json_number(pooled->estimates.mean + margin));
	json_add(result, "df", json_number(df));
	json_add(result, "missing_information", json_number(lost + (1 - lost) * 2 / (df + 3)));
	json_add(result, "imputations", json_number(m));
	return json_to_datum(result);
}
