/*
 * The score of a variable given its parents, on the scale of a log likelihood, and a cache of them.
 *
 * BDeu and K2 are marginal likelihoods under Dirichlet priors (Heckerman, Geiger and Chickering
 * 1995). Numbers have no such prior here, so they get BIC, which approximates one.
 */
#include "learn/search/search.h"

#include "math/moments.h"
#include "math/special.h"
#include "model/nodes/conjugate.h"

/* Larger tables are not tried. A vocabulary counts as one cell. */
#define MAX_SEARCH_CELLS 1000000

/* A configuration with its own variance needs this many rows, and this share of the column's. */
#define MIN_CELL_ROWS 10
#define MIN_CELL_VARIANCE 1e-7

struct Scores
{
	const Counts *counts;
	const Constraints *constraints;
	RowIndex *index;
	double size;
	double penalty; /* for each parameter */
	bool dirichlet;
	Prior prior;
	bool may_pool;
	MemoryContext scratch;
	MemoryContext cache; /* of the three below */
	Dictionary keys;
	int64 capacity;
	double *values;
};

Scores *
scores_create(const Counts *counts, Dataset *rows, const Constraints *constraints,
			  const Json *options, bool may_pool)
{
	Scores *scores = new_object(Scores);
	bool bdeu = option_is(options, "score", "bdeu");

	scores->counts = counts;
	scores->constraints = constraints;
	scores->index = row_index_create(rows);
	scores->size = totals_size(&counts->totals);
	scores->penalty = option_is(options, "score", "aic") ? 1 : fmax(log(scores->size), 0) / 2;
	scores->dirichlet = bdeu || option_is(options, "score", "k2");
	scores->prior = (Prior){bdeu, bdeu ? option_number(options, "ess", 1) : 1};
	scores->may_pool = may_pool;
	scores->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bayes score", ALLOCSET_DEFAULT_SIZES);
	scores->cache = memory_context(CurrentMemoryContext);
	dictionary_init(&scores->keys, scores->cache);
	return scores;
}

static double
dirichlet_score(const Scores *scores, Family *family)
{
	ModelNode node = node_of_family(family);

	return node_log_evidence(&node, scores->counts->schema,
							 prior_alpha(NULL, scores->prior, &node));
}

static double
penalised_fit(const Scores *scores, Family *family, int pooled)
{
	ModelNode node = node_of_family(family);

	node.pooled = pooled;
	return family_best_fit(family, scores->counts->schema, pooled) -
		   scores->penalty * node_parameters(&node);
}

/*
 * Whether some configuration has so few rows, or such equal ones, that a density of its own would
 * be a spike. Filled gaps do not count as rows.
 */
static bool
has_spike(const Scores *scores, const Family *family)
{
	const double *margin = scores->counts->schema->vars[family->var]->margin;
	int d = family->dimension;
	double known = fmin(margin[0] / family_total(family), 1);
	double variance = margin[moments_product(d - family->n_inputs, 0, 0)] / margin[0];
	double slopes[MAX_PARENTS];

	for (int config = 0; config < family->n_configs; config++)
	{
		const double *block = family_block(family, config);
		double squares;

		if (block[0] == 0)
			continue;
		if (block[0] * known < MIN_CELL_ROWS + family->n_inputs - 1e-6)
			return true;
		squares = family->kind == VAR_GAUSSIAN ? moments_regress(block, d, slopes)
											   : block[moments_product(d, 0, 0)];
		if (family->n_given > 0 && squares < MIN_CELL_VARIANCE * variance * block[0])
			return true;
	}
	return false;
}

static bool
is_poolable(const Scores *scores, const Family *family)
{
	return scores->may_pool && family->kind == VAR_GAUSSIAN && family->n_given > 0;
}

/* How many parents share the variance in the better form of a family: none or all. */
int
scores_pooled(const Scores *scores, Family *family)
{
	if (is_poolable(scores, family) &&
		(has_spike(scores, family) ||
		 penalised_fit(scores, family, family->n_given) >= penalised_fit(scores, family, 0)))
		return family->n_given;
	return 0;
}

/* A family that the constraints force must have a finite score. */
static double
score_of(const Scores *scores, Family *family, bool forced)
{
	int pooled;

	if (!kind_is_number(family->kind))
		return scores->dirichlet ? dirichlet_score(scores, family)
								 : penalised_fit(scores, family, 0);
	pooled = scores_pooled(scores, family);
	if (!forced &&
		(pooled > 0 ? family_total(family) < 2.0 * (family->n_configs + family->dimension)
					: has_spike(scores, family)))
		return -INFINITY;
	return penalised_fit(scores, family, pooled);
}

static bool
is_worth_counting(const Scores *scores, int child, const int *parents, int n)
{
	Variable *const *vars = scores->counts->schema->vars;
	double width = vars[child]->kind == VAR_CATEGORICAL ? vars[child]->n_states : 1;
	double configs = 1;

	for (int i = 0; i < n; i++)
		if (vars[parents[i]]->kind == VAR_CATEGORICAL)
			configs *= vars[parents[i]]->n_states;
	return configs <= scores->size + 0.5 && configs * width <= MAX_SEARCH_CELLS;
}

static double
fresh_score(Scores *scores, int child, int *parents, int n, int toggled)
{
	const Constraints *constraints = scores->constraints;
	bool forced = true;
	MemoryContext caller;
	double score;

	for (int i = 0; i < n; i++)
	{
		forced &= constraints->required[EDGE(constraints->n, parents[i], child)];
		/* The new parent goes first, so that the others' counts are used again. */
		if (parents[i] == toggled)
		{
			memmove(parents + 1, parents, i * sizeof(int));
			parents[0] = toggled;
		}
	}
	if (!forced && !is_worth_counting(scores, child, parents, n))
		return -INFINITY;
	caller = MemoryContextSwitchTo(scores->scratch);
	score = score_of(scores, row_index_family(scores->index, child, parents, n), forced);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scores->scratch);
	return isnan(score) ? -INFINITY : score;
}

static void
cache_score(Scores *scores, Span key, double score)
{
	int index;

	if (scores->keys.bytes > memory_limit() / 32)
	{
		MemoryContextReset(scores->cache);
		dictionary_init(&scores->keys, scores->cache);
		scores->values = NULL;
		scores->capacity = 0;
	}
	index = dictionary_add(&scores->keys, key);
	reserve_array(scores->cache, double, scores->values, scores->capacity, index + 1);
	scores->values[index] = score;
}

/*
 * Appends a variable to a key of the cache, as two bytes that are not zero, since a key is a
 * string.
 */
static void
extend_key(char *key, int *length, int var)
{
	StaticAssertStmt(MAX_VARIABLES <= 127 * 127, "a variable must fit two digits");
	key[(*length)++] = (char) (1 + var / 127);
	key[(*length)++] = (char) (1 + var % 127);
}

double
family_score(Scores *scores, const bool *graph, int child, int toggled)
{
	const Constraints *constraints = scores->constraints;
	const bool *flags = graph + EDGE(constraints->n, 0, child);
	int parents[MAX_PARENTS];
	char key[2 * (MAX_PARENTS + 1)];
	int length = 0;
	int n = 0;
	int index;
	double score;

	CHECK_FOR_INTERRUPTS();
	if (constraints->unobserved[child])
		return 0;
	extend_key(key, &length, child);
	for (int v = 0; v < constraints->n; v++)
		if (flags[v] != (v == toggled))
		{
			if (n == constraints->max_parents)
				return -INFINITY;
			parents[n++] = v;
			extend_key(key, &length, v);
		}
	index = dictionary_find(&scores->keys, (Span){key, length});
	if (index >= 0)
		return scores->values[index];
	score = fresh_score(scores, child, parents, n, toggled);
	cache_score(scores, (Span){key, length}, score);
	return score;
}
