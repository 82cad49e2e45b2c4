/*
 * A residual is a chi-square over its degrees of freedom and its design effect (Rao and Scott
 * 1981). It compares only the association, and not the margins: those of the rows that answer both
 * items need not be the sample's, even if the model is true.
 *
 * The p value of a table comes from its likelihood ratio, which a rare answer cannot inflate. It is
 * cautious, because the model was fitted to the same rows. Under a true model of three classes and
 * 20 items, it was below 0.05 for 0.4% of pairs in 40 samples of 1,000 rows, for 0.7% with weights
 * and for 0.1% with 30 clusters. With eight ordinal items and a response style, it was so for 2.6%
 * in 25 samples of 1,000.
 */
#include "assess/residuals/residuals.h"

#include "assess/residuals/implied.h"
#include "base/culprits.h"
#include "math/moments.h"
#include "math/tails.h"
#include "model/design/pair_design.h"

#define MOST_RAKINGS 1000
#define RAKING_TOLERANCE 1e-10
#define SAME_OPTIONS_HINT                                                                          \
	"Give bayes.pair_counts the model's options for columns, such as \"missing\", \"bins\" and "   \
	"\"categorical\"."

/* An item of the model, as the counts hold it. */
typedef struct CountedItem
{
	int var;
	int column;	 /* its variable in the counts */
	int *states; /* for each state there, the model's; -1 only if no row has it */
} CountedItem;

typedef struct ChiSquare
{
	double value;
	double tested; /* for a table, the likelihood ratio: one rare cell cannot inflate its tail */
	double freedom;
} ChiSquare;

static int *
match_states(const Variable *own, const Counts *counts, int column)
{
	const Variable *counted = counts->schema->vars[column];
	int *states = new_array(int, counted->n_states);

	if (counted->kind != own->kind)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("\"%s\" is %s in the model, but %s in the counts", own->name,
					kind_names[own->kind], kind_names[counted->kind]),
			 errhint(SAME_OPTIONS_HINT));
	for (int s = 0; own->kind == VAR_CATEGORICAL && s < counted->n_states; s++)
	{
		CHECK_FOR_INTERRUPTS();
		states[s] = variable_find(own, span_of(counted->states[s]));
		if (states[s] < 0 && counts->families[column]->counts[s] > 0)
			bad_argument(errmsg("the counts of \"%s\" have the state \"%s\", which the model lacks",
								own->name, clipped(counted->states[s])),
						 errhint(SAME_OPTIONS_HINT));
	}
	return states;
}

static CountedItem *
match_items(const Model *model, const Counts *counts, Notices *notices, int *n)
{
	CountedItem *items = new_array(CountedItem, model->schema->n);
	Culprits absent = {0};
	Culprits unpaired = {0};

	*n = 0;
	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];
		int column = schema_find(counts->schema, var->name);

		if (!is_feature(model->schema, v, -1))
			culprits_add(&unpaired, var->name);
		if (!implied_covers(model, v))
			continue;
		if (column < 0 || variable_is_empty(counts->schema->vars[column]))
			culprits_add(&absent, var->name);
		else
			items[(*n)++] = (CountedItem){v, column, match_states(var, counts, column)};
	}
	if (*n < 2 && absent.n > 0)
		fail(ERRCODE_UNDEFINED_COLUMN, errmsg("the counts lack %s", culprits_text(&absent)),
			 errhint("Give bayes.pair_counts the rows that the model was learnt from."));
	if (culprits_are_new(&absent, notices, "absent"))
		ereport(NOTICE, errmsg("the counts lack %s", culprits_text(&absent)),
				errdetail("Only the other items have residuals."));
	if (culprits_are_new(&unpaired, notices, "unpaired"))
		ereport(NOTICE, errmsg("there are no residuals for %s", culprits_text(&unpaired)),
				errdetail("Pairs are counted only for categorical and Gaussian items."));
	return items;
}

/* Scales each line of a table to its target, and returns the largest change in a line's sum. */
static double
rake_lines(double *table, const double *targets, int64 n, int64 apart, int64 length, int64 step)
{
	double change = 0;

	CHECK_FOR_INTERRUPTS();
	for (int64 line = 0; line < n; line++)
	{
		double sum = 0;

		for (int64 i = 0; i < length; i++)
			sum += table[line * apart + i * step];
		for (int64 i = 0; sum > 0 && i < length; i++)
			table[line * apart + i * step] = table[line * apart + i * step] / sum * targets[line];
		change = fmax(change, fabs(sum - targets[line]));
	}
	return change;
}

/* Pearson's statistic, against the model's table once that is raked to the observed margins. */
static ChiSquare
table_distance(double *expected, int height, int width, const Family *family, CountedItem a,
			   CountedItem b)
{
	int64 cells = (int64) height * width;
	double *observed = new_array(double, cells);
	double *rows = new_array(double, height);
	double *columns = new_array(double, width);
	double total = family_total(family);
	double filled[2] = {0};
	ChiSquare distance = {0};

	for (int i = 0; i < family->n_configs; i++)
		for (int j = 0; a.states[i] >= 0 && j < family->width; j++)
		{
			double count = family_block(family, i)[j];

			if (b.states[j] < 0 || !(count > 0))
				continue;
			filled[0] += rows[a.states[i]] == 0;
			filled[1] += columns[b.states[j]] == 0;
			observed[(int64) a.states[i] * width + b.states[j]] += count;
			rows[a.states[i]] += count;
			columns[b.states[j]] += count;
		}
	for (int round = 0; round < MOST_RAKINGS; round++)
	{
		rake_lines(expected, rows, height, width, width, 1);
		if (rake_lines(expected, columns, width, 1, height, width) <= RAKING_TOLERANCE * total)
			break;
	}
	for (int64 i = 0; i < cells; i++)
		if (observed[i] != expected[i])
		{
			distance.value += pow(observed[i] - expected[i], 2) / expected[i];
			distance.tested += 2 * x_log_y(observed[i], observed[i] / expected[i]);
		}
	distance.freedom = fmax(filled[0] - 1, 0) * fmax(filled[1] - 1, 0);
	return distance;
}

/* How much the groups' means differ from the model's, apart from a shift that they share. */
static ChiSquare
means_distance(const Mixture *groups, const Family *family, CountedItem a)
{
	double moments[3] = {0};
	int filled = 0;

	for (int i = 0; i < family->n_configs; i++)
	{
		const double *own = family_block(family, i);

		if (a.states[i] < 0 || !(own[0] > 0 && groups[a.states[i]].variance > 0))
			continue;
		moments_add(moments, 1, &(double){own[1] - groups[a.states[i]].mean},
					own[0] / groups[a.states[i]].variance);
		filled++;
	}
	return (ChiSquare){moments[2], moments[2], filled - 1};
}

static ChiSquare
correlation_distance(Correlation expected, const Family *family)
{
	const double *moments = family->counts;
	double scale =
		sqrt(moments[moments_product(2, 0, 0)]) * sqrt(moments[moments_product(2, 1, 1)]);
	double value = moments[0] * pow(moments[moments_product(2, 0, 1)] / scale - expected.value, 2) /
				   expected.variance;

	return (ChiSquare){value, value, scale > 0 ? 1 : 0};
}

/* If only one of the two items is categorical, it must be "a". */
static Residual
residual_of(Implied *implied, const Schema *schema, const Counts *counts, CountedItem a,
			CountedItem b)
{
	const Family *family = pair_family(counts, a.column, b.column);
	ItemPair pair = {a.var, b.var, family_total(family) / totals_size(&counts->totals)};
	Residual result = {Min(a.var, b.var), Max(a.var, b.var), NAN, NAN};
	ChiSquare distance;
	PairEffect design;

	if (family->kind == VAR_CATEGORICAL)
		distance = table_distance(implied_table(implied, pair), schema->vars[a.var]->n_states,
								  schema->vars[b.var]->n_states, family, a, b);
	else if (family->n_inputs == 0)
		distance = means_distance(implied_means(implied, pair), family, a);
	else
		distance = correlation_distance(implied_correlation(implied, pair), family);
	if (distance.freedom < 1)
		return result;
	design = pair_design_effect(counts, family);
	result.residual = distance.value / distance.freedom / design.effect;
	result.p_value = f_tail(distance.tested / distance.freedom / design.effect, distance.freedom,
							design.freedom);
	return result;
}

static int
largest_first(const void *left, const void *right)
{
	const Residual *x = left;
	const Residual *y = right;
	double sizes[] = {fmax(x->residual, -1), fmax(y->residual, -1)};

	if (sizes[0] != sizes[1])
		return sizes[0] > sizes[1] ? -1 : 1;
	return x->a != y->a ? x->a - y->a : x->b - y->b;
}

static void
warn_of_other_weights(const Model *model, const Counts *counts, Notices *notices)
{
	bool weighted = model->totals.weighting == WEIGHTING_SAMPLING;

	if (weighted != (counts->totals.weighting == WEIGHTING_SAMPLING) &&
		notice_is_new(notices, "weights", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				weighted ? errmsg("the model has sampling weights, but the counts have none")
						 : errmsg("the counts have sampling weights, but the model has none"),
				errhint("Give both the same weights and design."));
	else if (design_is_declared(model->totals.design) &&
			 !design_is_declared(counts->totals.design) && notice_is_new(notices, "design", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("the model has a sample design, but the counts have none"),
				errhint("Give both the same weights and design."));
}

Residual *
pair_residuals(const Model *model, const Counts *counts, Notices *notices, int *n)
{
	int n_items;
	const CountedItem *items = match_items(model, counts, notices, &n_items);
	int64 n_pairs = (int64) n_items * (n_items - 1) / 2;
	Implied *implied = implied_create(model);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller;
	Residual *residuals;

	warn_of_other_weights(model, counts, notices);
	memory_require((double) n_pairs * sizeof(Residual), "the residuals", "count fewer columns");
	residuals = new_array(Residual, n_pairs);
	caller = MemoryContextSwitchTo(scratch);
	*n = 0;
	for (int a = 0; a < n_items; a++)
		for (int b = a + 1; b < n_items; b++)
		{
			bool swapped = model->schema->vars[items[a].var]->kind != VAR_CATEGORICAL;

			residuals[(*n)++] = residual_of(implied, model->schema, counts, items[swapped ? b : a],
											items[swapped ? a : b]);
			MemoryContextReset(scratch);
		}
	MemoryContextSwitchTo(caller);
	qsort(residuals, *n, sizeof(Residual), largest_first);
	return residuals;
}
