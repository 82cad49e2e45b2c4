/*
 * Finding gaps that are not random, by comparing a variable's counts in the rows that know another
 * with its counts in the rest. Tests are corrected for their number (Bonferroni), and use tail
 * bounds that err towards "random".
 */
#include "learn/networks/skips.h"

#include "math/moments.h"
#include "math/special.h"

/* The chance that a table whose gaps are all random is taken for one with a skip pattern. */
#define FALSE_ALARM 0.01

/* A table is distorted if this much of its probability moves, or it loses this share of its rows.
 */
#define MOST_SHIFT 0.01
#define MOST_LOST 0.25

/* A class is skipped if it answers at less than this fraction of the rate of all rows. */
#define SKIPPED_CLASS 0.25

/* The largest mean of a G statistic for each degree of freedom, which sparse tables reach. */
#define SPARSE_MEAN 1.4

/* Counts found by subtraction can be off zero by this share. */
#define ROUNDING 1e-9

typedef enum Verdict
{
	UNTESTED,
	RANDOM,
	PATTERNED
} Verdict;

struct Skips
{
	const Counts *counts;
	double n_tests;
	Verdict *verdicts;
};

/* A variable's margin in each class: in all the rows that know it, and in those that are kept. */
typedef struct Subset
{
	const Variable *var;
	int n_classes;
	const double *all;
	const double *kept;
} Subset;

static double
margin_weight(const Variable *var, const double *margin)
{
	return var->kind == VAR_CATEGORICAL ? sum_of(margin, var->n_states) : margin[0];
}

static int
tests_of(const Variable *var)
{
	return var->kind == VAR_CATEGORICAL ? var->n_states : 1;
}

/* The log likelihood of some hits at their own rate. */
static double
binomial_fit(double hits, double n)
{
	return hits > 0 && hits < n ? hits * log(hits / n) + (n - hits) * log((n - hits) / n) : 0;
}

/* The G statistic of a two-by-two table. */
static double
rate_statistic(double hits, double n, double kept_hits, double kept)
{
	return 2 * (binomial_fit(kept_hits, kept) + binomial_fit(hits - kept_hits, n - kept) -
				binomial_fit(hits, n));
}

/* Welch's statistic, squared. No variance is taken below the whole one, so skew cannot inflate it.
 */
static double
mean_statistic(const double *all, const double *kept)
{
	double lost = all[0] - kept[0];
	double difference = (kept[1] - all[1]) * all[0] / lost;
	double lost_squares = all[2] - kept[2] - difference * difference * kept[0] * lost / all[0];
	double variance = all[2] / all[0];

	if (variance <= pow(ROUNDING * all[1], 2))
		return 0;
	return difference * difference /
		   (fmax(kept[2] / kept[0], variance) / kept[0] +
			fmax(lost_squares / lost, variance) / lost);
}

/* By Chernoff's bound on the tail of a chi-square. Sampling weights count for their effective size.
 */
static bool
is_significant(const Counts *counts, double statistic, int freedom, double n_tests)
{
	double mean = SPARSE_MEAN * freedom;

	statistic *= totals_effective_size(&counts->totals) / totals_size(&counts->totals);
	return freedom > 0 && statistic > mean &&
		   (statistic - mean - mean * log(statistic / mean)) / 2 > log(n_tests / FALSE_ALARM);
}

/* Whether the mean, or the share of some state, differs between the kept rows and the rest. */
static bool
subset_differs(const Subset *subset, const Counts *counts, double n_tests)
{
	const Variable *var = subset->var;
	int n = tests_of(var);
	double *statistics = new_array(double, n);
	int freedom = 0;

	for (int c = 0; c < subset->n_classes; c++)
	{
		const double *all = subset->all + (size_t) c * margin_width(var);
		const double *kept = subset->kept + (size_t) c * margin_width(var);
		double total = margin_weight(var, all);
		double size = margin_weight(var, kept);

		if (size == 0 || total - size <= ROUNDING * total)
			continue;
		freedom++;
		for (int s = 0; s < n; s++)
			statistics[s] += var->kind == VAR_CATEGORICAL
								 ? rate_statistic(all[s], total, kept[s], size)
								 : mean_statistic(all, kept);
	}
	return is_significant(counts, largest_of(statistics, n), freedom, n_tests);
}

/* Total variation distance; for a number, that of a small shift of a Gaussian. */
static double
margin_shift(const Variable *var, const double *all, const double *kept)
{
	double total = margin_weight(var, all);
	double size = margin_weight(var, kept);
	double shift = 0;

	if (size == 0)
		return 1;
	if (var->kind != VAR_CATEGORICAL)
		return all[2] > 0 ? fmin(fabs(kept[1] - all[1]) / sqrt(2 * M_PI * all[2] / total), 1) : 0;
	for (int s = 0; s < var->n_states; s++)
		shift += fabs(kept[s] / size - all[s] / total) / 2;
	return shift;
}

/* In one class, or with -1 in all. */
static bool
subset_distorts(const Subset *subset, int class)
{
	double total = 0;
	double size = 0;
	double shift = 0;

	for (int c = Max(class, 0); c < (class < 0 ? subset->n_classes : class + 1); c++)
	{
		const double *all = subset->all + (size_t) c * margin_width(subset->var);
		const double *kept = subset->kept + (size_t) c * margin_width(subset->var);
		double weight = margin_weight(subset->var, all);

		total += weight;
		size += margin_weight(subset->var, kept);
		shift += weight > 0 ? weight * margin_shift(subset->var, all, kept) : 0;
	}
	return shift > (MOST_SHIFT + ROUNDING) * total || total - size > (MOST_LOST + ROUNDING) * total;
}

/* One feature, in the rows that know another. */
static Subset
subset_knowing(const Counts *counts, int var, int other)
{
	const Schema *schema = counts->schema;
	Subset subset = {schema->vars[var], counts->pairs->n_classes, counts->families[var]->counts};
	const Family *pair;
	double *kept;

	if (subset.var->kind == VAR_GAUSSIAN || schema->vars[other]->kind == VAR_CATEGORICAL)
	{
		subset.kept =
			family_without(pairs_family(counts->pairs, other, var), schema, other)->counts;
		return subset;
	}
	pair = pairs_family(counts->pairs, var, other);
	subset.kept = kept = new_array(double, pair->n_configs);
	for (int config = 0; config < pair->n_configs; config++)
		kept[config] = family_weight(pair, config);
	return subset;
}

/* Its children would have next to no rows in that class, however random the gaps are within it. */
static bool
skips_a_class(const Skips *skips, int var)
{
	const Counts *counts = skips->counts;
	const Family *family = counts->families[var];
	double total = totals_size(&counts->totals);
	double known = family_total(family);

	for (int c = 0; counts->target >= 0 && c < family->n_configs; c++)
	{
		double size = counts->families[counts->target]->counts[c];
		double answered = family_weight(family, c);

		if (answered * total < SKIPPED_CLASS * known * size &&
			is_significant(counts, rate_statistic(known, total, answered, size), 1, skips->n_tests))
			return true;
	}
	return false;
}

static bool
has_pattern(const Skips *skips, int var)
{
	const Counts *counts = skips->counts;
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	bool found = skips_a_class(skips, var);

	for (int i = 0; !found && i < counts->pairs->n_features; i++)
	{
		int other = counts->pairs->features[i];
		Subset subset;

		CHECK_FOR_INTERRUPTS();
		if (other == var || variable_is_empty(counts->schema->vars[other]))
			continue;
		subset = subset_knowing(counts, other, var);
		found = subset_differs(&subset, counts, skips->n_tests);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return found;
}

Skips *
skips_create(const Counts *counts)
{
	Skips *skips = new_object(Skips);
	const Pairs *pairs = counts->pairs;
	double whole = (1 - ROUNDING) * totals_size(&counts->totals);
	double states = pairs->n_classes;

	skips->counts = counts;
	skips->verdicts = new_array(Verdict, counts->schema->n);
	for (int i = 0; i < pairs->n_features; i++)
	{
		int var = pairs->features[i];

		states += tests_of(counts->schema->vars[var]);
		if (family_total(counts->families[var]) >= whole)
			skips->verdicts[var] = RANDOM;
		else
			skips->n_tests++;
	}
	skips->n_tests *= states;
	return skips;
}

/*
 * The pattern may show in any variable, not only in the child: a few hundred rows can give a child
 * a wrong table without proving it.
 */
bool
skips_bar_edge(Skips *skips, int parent, int child, int class)
{
	Subset subset;

	if (skips->verdicts[parent] == RANDOM)
		return false;
	subset = subset_knowing(skips->counts, child, parent);
	if (!subset_distorts(&subset, class))
		return false;
	if (skips->verdicts[parent] == UNTESTED)
		skips->verdicts[parent] = has_pattern(skips, parent) ? PATTERNED : RANDOM;
	return skips->verdicts[parent] == PATTERNED;
}

/* One warning names the variable that is moved furthest. */
void
warn_of_skips(const Counts *counts, Notices *notices)
{
	const Schema *schema = counts->schema;
	Subset worst = {0};
	double furthest = 0;
	double n_tests = 0;
	int n = 0;

	for (int v = 0; v < schema->n; v++)
		n_tests += tests_of(schema->vars[v]);
	for (int v = 0; v < schema->n; v++)
	{
		Subset subset = {schema->vars[v], 1, schema->vars[v]->margin};
		double shift;

		if (!is_feature(schema, v, -1) || subset.all == NULL ||
			margin_weight(subset.var, subset.all) == 0)
			continue;
		subset.kept = family_margin(counts->families[v]);
		shift = margin_shift(subset.var, subset.all, subset.kept);
		if (shift <= MOST_SHIFT || !subset_differs(&subset, counts, n_tests))
			continue;
		n++;
		if (shift > furthest)
		{
			furthest = shift;
			worst = subset;
		}
	}
	if (worst.var != NULL && notice_is_new(notices, "skips", ""))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("the table of \"%s\" comes from the %.0f%% of its rows that know its parents, "
				   "and they differ from the rest",
				   worst.var->name,
				   100 * margin_weight(worst.var, worst.kept) /
					   margin_weight(worst.var, worst.all)),
			n > 1 ? errdetail("In all, %d tables are distorted in this way.", n) : 0,
			errhint("Use bayes.em, which learns from every row. If a parent was put only to some "
					"people, reverse the edge or use option \"missing_as_state\"."));
}
