/*
 * Hill climbing over graphs by adding, removing and reversing edges, with a tabu list (Glover
 * 1989) and restarts.
 *
 * A climb gets stuck where several edges around one variable point the wrong way, and each has
 * drawn in others to make up for it. So a restart disturbs one neighbourhood of the best graph, and
 * keeps what was learnt elsewhere.
 */
#include "learn/search/search.h"

#include "common/hashfn.h"

#define DEFAULT_TABU 10
#define DEFAULT_RESTARTS 300
#define RANDOM_PARENTS 6

/* Scores that differ by less than this share are a tie, which the earlier move wins. */
#define SCORE_TIE 1e-11

typedef struct Move
{
	int parent; /* -1 for no move */
	int child;
	bool reverse; /* or else add or remove */
	double gain;
} Move;

typedef struct Climber
{
	int n;
	const Constraints *constraints;
	Scores *scores;
	bool *graph;
	uint64 hash;
	double tie;

	bool *stale;	/* by child: the next two are out of date */
	double *own;	/* each child's score */
	double *gains;	/* from adding or removing each edge */
	int words;		/* in a set of variables */
	uint64 *remote; /* for each variable, the ancestors of its parents */
	uint64 *ancestors;
	bool *traced;

	int tabu;
	int n_recent;
	uint64 *recent; /* the hashes of the last graphs */
	bool *peak;		/* the best graph of this climb */
} Climber;

static uint64
edge_hash(int parent, int child)
{
	return hash_bytes_uint32_extended((uint32) parent * MAX_VARIABLES + child, 0);
}

static bool
has_edge(const Climber *climber, int parent, int child)
{
	return climber->graph[EDGE(climber->n, parent, child)];
}

static void
toggle(Climber *climber, int parent, int child)
{
	climber->graph[EDGE(climber->n, parent, child)] ^= true;
	climber->hash ^= edge_hash(parent, child);
	climber->stale[child] = true;
}

static bool
may_toggle(const Climber *climber, int parent, int child)
{
	size_t edge = EDGE(climber->n, parent, child);

	return climber->constraints->allowed[edge] && !climber->constraints->required[edge];
}

static void
move_to(Climber *climber, const bool *graph)
{
	for (int child = 0; child < climber->n; child++)
		for (int parent = 0; parent < climber->n; parent++)
			if (has_edge(climber, parent, child) != graph[EDGE(climber->n, parent, child)])
				toggle(climber, parent, child);
}

static void
trace_from(Climber *climber, int child)
{
	int words = climber->words;
	uint64 *ancestors = climber->ancestors + (size_t) child * words;
	uint64 *remote = climber->remote + (size_t) child * words;

	check_stack_depth();
	climber->traced[child] = true;
	memset(ancestors, 0, words * sizeof(uint64));
	memset(remote, 0, words * sizeof(uint64));
	for (int parent = 0; parent < climber->n; parent++)
	{
		if (!has_edge(climber, parent, child))
			continue;
		if (!climber->traced[parent])
			trace_from(climber, parent);
		ancestors[parent / 64] |= UINT64CONST(1) << (parent % 64);
		for (int w = 0; w < words; w++)
			remote[w] |= climber->ancestors[(size_t) parent * words + w];
	}
	for (int w = 0; w < words; w++)
		ancestors[w] |= remote[w];
}

static void
trace_ancestors(Climber *climber)
{
	CHECK_FOR_INTERRUPTS();
	memset(climber->traced, 0, climber->n * sizeof(bool));
	for (int v = 0; v < climber->n; v++)
		if (!climber->traced[v])
			trace_from(climber, v);
}

static bool
is_among(const Climber *climber, int var, const uint64 *sets, int owner)
{
	return (sets[(size_t) owner * climber->words + var / 64] >> (var % 64)) & 1;
}

/* Brings the gains up to date, and returns the graph's score. */
static double
rescore(Climber *climber)
{
	double total = 0;

	for (int child = 0; child < climber->n; child++)
	{
		if (climber->stale[child])
			climber->own[child] = family_score(climber->scores, climber->graph, child, -1);
		for (int parent = 0; climber->stale[child] && parent < climber->n; parent++)
			climber->gains[EDGE(climber->n, parent, child)] =
				may_toggle(climber, parent, child)
					? family_score(climber->scores, climber->graph, child, parent) -
						  climber->own[child]
					: -INFINITY;
		climber->stale[child] = false;
		total += climber->own[child];
	}
	return total;
}

static void
consider(const Climber *climber, Move move, Move *best)
{
	uint64 hash;

	if (!(move.gain > best->gain + climber->tie))
		return;
	hash = climber->hash ^ edge_hash(move.parent, move.child) ^
		   (move.reverse ? edge_hash(move.child, move.parent) : 0);
	for (int i = 0; i < Min(climber->n_recent, climber->tabu); i++)
		if (climber->recent[i] == hash)
			return;
	*best = move;
}

static Move
best_move(Climber *climber)
{
	int n = climber->n;
	Move best = {.parent = -1, .gain = -INFINITY};

	trace_ancestors(climber);
	for (int parent = 0; parent < n; parent++)
		for (int child = 0; child < n; child++)
		{
			double gain = climber->gains[EDGE(n, parent, child)];

			if (gain > best.gain && !is_among(climber, child, climber->ancestors, parent))
				consider(climber, (Move){parent, child, false, gain}, &best);
			if (has_edge(climber, parent, child) &&
				!is_among(climber, parent, climber->remote, child))
				consider(climber,
						 (Move){parent, child, true, gain + climber->gains[EDGE(n, child, parent)]},
						 &best);
		}
	return best;
}

/* Leaves the best graph that it passes in "peak", and returns its score. */
static double
climb(Climber *climber)
{
	double best = -INFINITY;
	int setbacks = 0;

	climber->n_recent = 0;
	for (;;)
	{
		double score = rescore(climber);
		Move move;

		if (score > best + climber->tie)
		{
			best = score;
			setbacks = 0;
			memcpy(climber->peak, climber->graph, EDGE(climber->n, 0, climber->n) * sizeof(bool));
		}
		else if (++setbacks > climber->tabu)
			return best;
		move = best_move(climber);
		if (move.parent < 0 || (climber->tabu == 0 && move.gain <= climber->tie))
			return best;
		if (climber->tabu > 0)
			climber->recent[climber->n_recent++ % climber->tabu] = climber->hash;
		toggle(climber, move.parent, move.child);
		if (move.reverse)
			toggle(climber, move.child, move.parent);
	}
}

/* A family that is unfit to score falls back to its required parents. */
static void
drop_unfit_families(Climber *climber)
{
	for (int child = 0; child < climber->n; child++)
		if (climber->stale[child] &&
			family_score(climber->scores, climber->graph, child, -1) == -INFINITY)
			for (int parent = 0; parent < climber->n; parent++)
				if (has_edge(climber, parent, child) && may_toggle(climber, parent, child))
					toggle(climber, parent, child);
}

/* Removes an edge if it may go, and if asked adds its reverse where that makes no cycle. */
static void
disturb_edge(Climber *climber, int parent, int child, bool reverse)
{
	if (!has_edge(climber, parent, child) || !may_toggle(climber, parent, child))
		return;
	toggle(climber, parent, child);
	if (!reverse || !may_toggle(climber, child, parent))
		return;
	trace_ancestors(climber);
	if (!is_among(climber, parent, climber->ancestors, child))
		toggle(climber, child, parent);
}

/* Some parents tell nothing until they are together, so no single move would bring them in. */
static void
add_random_parents(Climber *climber, int child, Random *random)
{
	trace_ancestors(climber);
	for (int i = 0; i < RANDOM_PARENTS; i++)
	{
		int parent = (int) pg_prng_uint64_range(random, 0, climber->n - 1);

		if (may_toggle(climber, parent, child) && !has_edge(climber, parent, child) &&
			!is_among(climber, child, climber->ancestors, parent))
			toggle(climber, parent, child);
	}
}

/* Reverses or removes the edges of the variables on a short random walk. */
static void
disturb(Climber *climber, Random *random)
{
	int var = (int) pg_prng_uint64_range(random, 0, climber->n - 1);
	int steps = (int) pg_prng_uint64_range(random, 1, 4);

	for (; steps > 0 && var >= 0; steps--)
	{
		bool inward = pg_prng_bool(random);
		bool reverse = random_uniform(random) < 0.8;
		int neighbours = 0;
		int next = -1;

		for (int other = 0; other < climber->n; other++)
		{
			if ((has_edge(climber, other, var) || has_edge(climber, var, other)) &&
				pg_prng_uint64_range(random, 0, neighbours++) == 0)
				next = other;
			if (inward || !reverse)
				disturb_edge(climber, other, var, reverse);
			if (!inward || !reverse)
				disturb_edge(climber, var, other, reverse);
		}
		if (random_uniform(random) < 0.1)
			add_random_parents(climber, var, random);
		var = next;
	}
	drop_unfit_families(climber);
}

static Climber *
climber_create(Scores *scores, const Constraints *constraints, int tabu)
{
	Climber *climber = new_object(Climber);
	int64 n = constraints->n;

	climber->n = constraints->n;
	climber->constraints = constraints;
	climber->scores = scores;
	climber->graph = new_array(bool, n *n);
	climber->peak = copy_array(bool, constraints->required, n *n);
	climber->stale = memset(new_array(bool, n), true, n * sizeof(bool));
	climber->own = new_array(double, n);
	climber->gains = new_array(double, n *n);
	climber->words = (constraints->n + 63) / 64;
	climber->remote = new_array(uint64, n * climber->words);
	climber->ancestors = new_array(uint64, n * climber->words);
	climber->traced = new_array(bool, n);
	climber->tabu = tabu;
	climber->recent = new_array(uint64, tabu);
	return climber;
}

void
search_graph(bool *graph, Scores *scores, const Constraints *constraints, const Json *options,
			 Random *random)
{
	Climber *climber =
		climber_create(scores, constraints, option_int(options, "tabu", DEFAULT_TABU));
	int restarts = option_int(options, "restarts", DEFAULT_RESTARTS);
	double best = -INFINITY;

	move_to(climber, graph);
	drop_unfit_families(climber);
	rescore(climber);
	for (int v = 0; v < climber->n; v++)
		climber->tie += SCORE_TIE * (1 + fabs(climber->own[v]));
	for (int start = 0; start <= restarts; start++)
	{
		double score;

		if (start > 0)
			disturb(climber, random);
		score = climb(climber);
		/* A tie is accepted, so that restarts wander among equivalent graphs. */
		if (score > best - climber->tie)
			memcpy(graph, climber->peak, EDGE(climber->n, 0, climber->n) * sizeof(bool));
		best = fmax(best, score);
		move_to(climber, graph);
	}
}
