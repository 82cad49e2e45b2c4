/*
 * The prior adds one row for each term, so the posterior factor of a subset is the factor of those
 * columns of the full posterior, as long as the ratio of prior to noise stays the same.
 *
 * So each subset has the full model's settings, except that if both were learnt it learns its own
 * noise and keeps that ratio. A categorical column goes in or out whole, and the intercept stays.
 * The search is Gibbs sampling with swaps: its evidence is exact, but its probabilities are
 * estimates.
 */
#include "learn/regression/subsets.h"

#include "math/random.h"
#include "math/triangle.h"

#define ENUMERATED_COLUMNS 20
#define MAX_ENUMERATED_COLUMNS 25
#define DEFAULT_SWEEPS 1000

const OptionSpec subset_options[] = {
	{"prior_inclusion", OPTION_NUMBER, "0.2", 1e-9, 1 - 1e-9},
	{"method", OPTION_TEXT, "\"search\"", .choices = OPTION_CHOICES("all", "search")},
	{"sweeps", OPTION_INTEGER, "5000", 10, 1e8},
	SEED_OPTION,
	{NULL}};

/* Room for the factor of any subset. */
typedef struct Workspace
{
	Ranking *ranking;
	int *terms;
	double *row;
	double *factor;
	double **levels; /* in enumeration, a factor for each candidate that is left out */
} Workspace;

static void
add_subset(Ranking *ranking, int id, int size, double residual, double log_gain)
{
	const Regression *regression = ranking->regression;
	double variance = regression->learns_noise && regression->learns_precision
						  ? regression_best_variance(regression, residual * residual)
						  : regression->variance;
	double evidence = regression_evidence(regression, variance, residual * residual, log_gain);

	ranking->subsets[ranking->n++] =
		(Subset){evidence, evidence + size * ranking->log_odds, variance, id};
}

/*
 * Decides on each candidate in turn. "factor" is of the m columns still open, given those taken.
 * Taking a candidate only steps down the diagonal, and half of all the work is on the last one.
 */
static void
enumerate(Workspace *space, int next, const double *factor, int stride, int m, int id,
		  double log_gain)
{
	Ranking *ranking = space->ranking;
	const Candidate *candidate = &ranking->candidates[next];
	const double *corner;
	double *without;
	double gain = 0;
	int rest;

	check_stack_depth();
	if (next == ranking->n_candidates)
	{
		add_subset(ranking, id, __builtin_popcount(id), factor[0], log_gain);
		return;
	}
	rest = m - candidate->width;
	corner = factor + (size_t) candidate->width * (stride + 1);
	without = space->levels[next];
	for (int i = 0; i < rest; i++)
		memcpy(without + (size_t) i * rest, corner + (size_t) i * stride, rest * sizeof(double));
	for (int i = 0; i < candidate->width; i++)
	{
		const double *line = factor + (size_t) i * stride;

		gain += regression_log_gain(ranking->regression, candidate->first + i, line[i]);
		memcpy(space->row, line + candidate->width, rest * sizeof(double));
		triangle_add_row(without, rest, space->row);
	}
	enumerate(space, next + 1, without, rest, rest, id, log_gain);
	enumerate(space, next + 1, corner, stride, rest, id | 1 << next, log_gain + gain);
}

/* Factors the chosen candidates, or all if "chosen" is NULL, and the target. Returns the width. */
static int
select_terms(Workspace *space, const char *chosen)
{
	const Ranking *ranking = space->ranking;
	const Regression *regression = ranking->regression;
	int m = 0;

	for (int c = 0; c < ranking->n_candidates; c++)
		for (int i = 0; (chosen == NULL || chosen[c] == '1') && i < ranking->candidates[c].width;
			 i++)
			space->terms[m++] = ranking->candidates[c].first + i;
	space->terms[m++] = regression->p;
	triangle_select(regression->posterior, regression->p + 1, space->terms, m, space->factor,
					space->row);
	return m;
}

static double
log_total(const Subset *subsets, int n)
{
	double best = -INFINITY;
	double sum = 0;

	for (int i = 0; i < n; i++)
		best = fmax(best, subsets[i].score);
	for (int i = 0; i < n; i++)
		sum += exp(subsets[i].score - best);
	return best + log(sum);
}

static int
widest_first(const void *a, const void *b)
{
	const Candidate *x = a;
	const Candidate *y = b;

	return x->width != y->width ? y->width - x->width : x->var - y->var;
}

static void
rank_all(Workspace *space)
{
	Ranking *ranking = space->ranking;
	int k = ranking->n_candidates;
	int m = ranking->regression->p + 1;

	if (k > MAX_ENUMERATED_COLUMNS)
		too_large(errmsg("%d columns have too many subsets to list", k),
				  errhint("Leave out option \"method\" to search them."));
	memory_require(ldexp(sizeof(Subset), k) + sizeof(double) * (double) k * m * m, "the subsets",
				   "set option \"method\" to \"search\"");
	ranking->subsets = new_array(Subset, 1 << k);
	qsort(ranking->candidates, k, sizeof(Candidate), widest_first);
	space->levels = new_array(double *, k);
	for (int c = 0, rest = m; c < k; c++)
	{
		rest -= ranking->candidates[c].width;
		space->levels[c] = new_array(double, (int64) rest *rest);
	}
	select_terms(space, NULL);
	enumerate(space, 0, space->factor, m, m, 0, 0);
	ranking->log_total = log_total(ranking->subsets, ranking->n);
	for (const Subset *subset = ranking->subsets; subset < ranking->subsets + ranking->n; subset++)
	{
		double probability = exp(subset->score - ranking->log_total);

		CHECK_FOR_INTERRUPTS();
		for (int c = 0; c < k; c++)
			ranking->candidates[c].inclusion += probability * (subset->id >> c & 1);
	}
}

/* The place of a subset among those visited. Each is scored once. */
static int
visit(Workspace *space, const char *chosen)
{
	Ranking *ranking = space->ranking;
	int id = dictionary_find(&ranking->visited, span_of(chosen));
	double log_gain = 0;
	int size = 0;
	int m;

	CHECK_FOR_INTERRUPTS();
	if (id >= 0)
		return id;
	memory_require(ranking->visited.bytes + 2.0 * sizeof(Subset) * ranking->n,
				   "the subsets visited", "lower option \"sweeps\"");
	id = dictionary_add(&ranking->visited, span_of(chosen));
	reserve_array(CurrentMemoryContext, Subset, ranking->subsets, ranking->capacity, id + 1);
	m = select_terms(space, chosen);
	for (int i = 0; i < m - 1; i++)
		log_gain += regression_log_gain(ranking->regression, space->terms[i],
										space->factor[(size_t) i * (m + 1)]);
	for (int c = 0; c < ranking->n_candidates; c++)
		size += chosen[c] == '1';
	add_subset(ranking, id, size, space->factor[(size_t) m * m - 1], log_gain);
	return id;
}

static double
score_of(Workspace *space, const char *chosen)
{
	int id = visit(space, chosen);

	return space->ranking->subsets[id].score;
}

/* Draws one candidate given the others, and returns the probability that it had of going in. */
static double
redraw(Workspace *space, char *chosen, int candidate, Random *random)
{
	double without;
	double probability;

	chosen[candidate] = '0';
	without = score_of(space, chosen);
	chosen[candidate] = '1';
	probability = 1 / (1 + exp(without - score_of(space, chosen)));
	chosen[candidate] = random_uniform(random) < probability ? '1' : '0';
	return probability;
}

/* Columns that stand in for each other would seldom change places one at a time. */
static void
try_swap(Workspace *space, char *chosen, int a, Random *random)
{
	int b = (int) pg_prng_uint64_range(random, 0, space->ranking->n_candidates - 1);
	char was = chosen[a];
	double before;

	if (chosen[b] == was)
		return;
	before = score_of(space, chosen);
	chosen[a] = chosen[b];
	chosen[b] = was;
	if (log(random_uniform(random)) < score_of(space, chosen) - before)
		return;
	chosen[b] = chosen[a];
	chosen[a] = was;
}

/*
 * Gibbs sampling, from the full model. The total over all subsets is estimated by recapture: the
 * share of its second half that the chain spends among the subsets scored in its first.
 */
static void
search(Workspace *space, int sweeps, Random random)
{
	Ranking *ranking = space->ranking;
	int k = ranking->n_candidates;
	char *chosen = memset(new_array(char, k + 1), '1', k);
	int early = 0;
	double late = 0;
	double recaptured = 0;

	dictionary_init(&ranking->visited, CurrentMemoryContext);
	for (int sweep = -sweeps / 10; sweep < sweeps; sweep++)
	{
		if (sweep == sweeps / 2)
			early = ranking->n;
		for (int c = 0; c < k; c++)
		{
			double probability = redraw(space, chosen, c, &random);

			ranking->candidates[c].inclusion += sweep >= 0 ? probability / sweeps : 0;
			try_swap(space, chosen, c, &random);
			late += early > 0;
			recaptured += visit(space, chosen) < early;
		}
	}
	ranking->log_total = fmax(log_total(ranking->subsets, ranking->n),
							  log_total(ranking->subsets, early) + log(late / fmax(recaptured, 1)));
}

Ranking *
rank_subsets(const Regression *regression, const Json *options)
{
	Ranking *ranking = new_object(Ranking);
	double prior = option_number(options, "prior_inclusion", 0.5);
	int n = regression->p + 1;
	Workspace space = {ranking, new_array(int, n), new_array(double, n),
					   new_array(double, (int64) n *n)};

	ranking->regression = regression;
	ranking->log_odds = log(prior / (1 - prior));
	ranking->candidates = new_array(Candidate, n);
	for (int j = 0; j < regression->p; j++)
	{
		Regressor term = regression->squares->terms[j + 1];

		if (term.state <= 0)
			ranking->candidates[ranking->n_candidates++] = (Candidate){term.var, j};
		ranking->candidates[ranking->n_candidates - 1].width++;
	}
	ranking->searched =
		!option_is(options, "method", "all") &&
		ranking->n_candidates > (option_is(options, "method", "search") ? 0 : ENUMERATED_COLUMNS);
	if (ranking->searched)
		search(&space, option_int(options, "sweeps", DEFAULT_SWEEPS),
			   random_stream(option_seed(options), 0));
	else
		rank_all(&space);
	return ranking;
}

static int
best_first(const void *a, const void *b, void *unused)
{
	const Subset *x = a;
	const Subset *y = b;

	if (x->score != y->score)
		return x->score > y->score ? -1 : 1;
	return x->id - y->id;
}

void
ranking_sort(Ranking *ranking)
{
	qsort_interruptible(ranking->subsets, ranking->n, sizeof(Subset), best_first, NULL);
}

bool
subset_has(const Ranking *ranking, const Subset *subset, int candidate)
{
	return ranking->searched ? ranking->visited.words[subset->id][candidate] == '1'
							 : (subset->id >> candidate & 1) != 0;
}
