/*
 * The class of a TAN of tables, on a row with gaps.
 *
 * Given the class, each variable has at most one parent. One sweep from the leaves therefore sums
 * out the gaps: each passes to its parent the likelihood of the answers below it. No cliques are
 * laid out, and nothing comes back down. Four classes go through the sweep side by side.
 */
#include "infer/exact/terms.h"

#include "math/lanes.h"
#include "math/quads.h"

/* Plain products are exact down to here. The running product is logged before it can underflow. */
#define SAFE_LIKELIHOOD 1e-200
#define SAFE_PRODUCT 1e-100

/* A likelihood that comes out as zero is truly below this. */
#define UNDERFLOW_BOUND 1e-300

/* A variable's table. Where it has no variable or parent but the class, the class stands in. */
typedef struct Branch
{
	const ModelNode *node;
	const double *logs;
	int own;
	int parent;
	int parent_stride;
	int class_stride;
} Branch;

/* The first class's cell in a table without a gap. */
typedef struct Answered
{
	const double *log;
	int class_stride;
} Answered;

struct Forest
{
	bool applies;
	Branch *branches; /* children before parents */

	/* The present row. */
	int n_answered;
	Answered *answered;
	int n_open;
	const Branch **open;
	bool *matters;	/* for each gap, whether an answer lies below it */
	bool *informed; /* and whether the sweep has reached one */
	Quad *below;	/* for each state of such a gap, the likelihood of those answers */
	bool *vanished; /* for each class, whether a likelihood was zero */
};

/* The table's cell for each of four classes. */
#define FOUR_CELLS(cells, at)                                                                      \
	((Quad){(cells)[(at)[0]], (cells)[(at)[1]], (cells)[(at)[2]], (cells)[(at)[3]]})

/* Returns false if the table is not one that a TAN could have. */
static bool
branch_init(Branch *branch, const Engine *engine, const Factor *factor, int class)
{
	*branch = (Branch){factor->node, factor->density.logs, factor->var, class};
	for (int i = 0; i < factor->n_scope; i++)
	{
		if (factor->scope[i] == class)
			branch->class_stride = factor->strides[i];
		else if (factor->scope[i] != factor->var)
		{
			if (branch->parent != class || factor->var == class)
				return false;
			branch->parent = factor->scope[i];
			branch->parent_stride = factor->strides[i];
		}
	}
	/* A table without the class would be summed again for every class. */
	return branch->class_stride > 0 || engine->part >= 0 || engine->empty[factor->var];
}

static Forest *
forest_create(const Engine *engine)
{
	MemoryContext caller = MemoryContextSwitchTo(engine->context);
	Forest *forest = new_object(Forest);
	int class = engine->model->target;
	int n = engine->n_vars;
	bool fits = true;
	bool has_edge = false;

	forest->branches = new_array(Branch, n);
	for (int f = 0; f < n && fits; f++)
	{
		fits = branch_init(&forest->branches[f], engine, &engine->factors[f], class);
		has_edge |= forest->branches[f].parent != class;
	}
	forest->applies = fits && has_edge;
	if (forest->applies)
	{
		forest->open = new_array(const Branch *, n);
		forest->answered = new_array(Answered, n);
		forest->matters = new_array(bool, n);
		forest->informed = new_array(bool, n);
		forest->below = new_array(Quad, engine->starts[n - 1] + engine->sizes[n - 1]);
		forest->vanished = new_array(bool, engine->sizes[class]);
	}
	MemoryContextSwitchTo(caller);
	return forest;
}

static pg_attribute_always_inline void
class_offsets(const int *classes, int stride, size_t *at)
{
#pragma GCC unroll 4
	for (int lane = 0; lane < QUAD; lane++)
		at[lane] = (size_t) classes[lane] * stride;
}

/*
 * Lists the tables without a gap, and those whose gap has an answer below it. The others sum to
 * one. Gaps are unpredictable, so the loop does not branch on them.
 */
static void
sort_branches(Forest *forest, const Value *row, int n)
{
	const Branch *branch = forest->branches;
	const Branch **open = forest->open;
	Answered *answered = forest->answered;
	bool *matters = forest->matters;

	memset(matters, 0, n * sizeof(bool));
	for (int f = 0; f < n; f++, branch++)
	{
		int own = row[branch->own].code;
		int parent = row[branch->parent].code;
		bool has_gap = (own | parent) < 0;
		bool is_open = has_gap & ((own >= 0) | matters[branch->own]);

		*answered = (Answered){branch->logs + Max(own + parent * branch->parent_stride, 0),
							   branch->class_stride};
		answered += !has_gap;
		*open = branch;
		open += is_open;
		matters[branch->parent] |= is_open;
	}
	forest->n_answered = (int) (answered - forest->answered);
	forest->n_open = (int) (open - forest->open);
}

/* The likelihood of the answers below a gap, given one line of its table. */
static pg_attribute_always_inline void
sum_out(const double *line, const size_t *at, const Quad *below, int n_states, Quad *likelihood)
{
	Quad sum = {0};

	for (int s = 0; s < n_states; s++)
		sum += FOUR_CELLS(line + s, at) * below[s];
	*likelihood = sum;
}

/* Passes a variable's answer, or the answers below it, to a parent that is a gap. */
static pg_attribute_always_inline void
inform_parent(const Engine *engine, const Forest *forest, const Branch *branch, const size_t *at)
{
	const double *line = branch->node->params;
	Quad *above = forest->below + engine->starts[branch->parent];
	int own = engine->row[branch->own].code;
	bool informed = forest->informed[branch->parent];

	for (int s = 0; s < engine->sizes[branch->parent]; s++, line += branch->parent_stride)
	{
		Quad likelihood;

		if (own >= 0)
			likelihood = FOUR_CELLS(line + own, at);
		else
			sum_out(line, at, forest->below + engine->starts[branch->own],
					engine->sizes[branch->own], &likelihood);
		above[s] = informed ? above[s] * likelihood : likelihood;
	}
	forest->informed[branch->parent] = true;
}

/*
 * Puts the log probability of the row with each of four classes in "logs". For a class that has
 * vanished it is only an upper bound. Returns false if a likelihood is too small to trust.
 */
FOUR_LANES static bool
sweep(const Engine *engine, const Forest *forest, const int *classes, double *logs)
{
	Quad product = {1, 1, 1, 1};
	Quad sums = {0};
	size_t at[QUAD];

	for (int i = 0; i < forest->n_answered; i++)
	{
		class_offsets(classes, forest->answered[i].class_stride, at);
		sums += FOUR_CELLS(forest->answered[i].log, at);
	}
	memset(forest->informed, 0, engine->n_vars * sizeof(bool));
	for (int i = 0; i < forest->n_open; i++)
	{
		const Branch *branch = forest->open[i];
		int parent = engine->row[branch->parent].code;
		Quad likelihood;

		class_offsets(classes, branch->class_stride, at);
		if (parent < 0)
		{
			inform_parent(engine, forest, branch, at);
			continue;
		}
		sum_out(branch->node->params + parent * branch->parent_stride, at,
				forest->below + engine->starts[branch->own], engine->sizes[branch->own],
				&likelihood);
		for (int lane = 0; lane < QUAD; lane++)
		{
			if (likely(likelihood[lane] > SAFE_LIKELIHOOD))
				product[lane] *= likelihood[lane];
			else if (likelihood[lane] == 0)
			{
				forest->vanished[classes[lane]] = true;
				sums[lane] += log(UNDERFLOW_BOUND);
			}
			else
				return false;
			if (unlikely(product[lane] < SAFE_PRODUCT))
			{
				sums[lane] += log(product[lane]);
				product[lane] = 1;
			}
		}
	}
	for (int lane = 0; lane < QUAD && (lane == 0 || classes[lane] > classes[lane - 1]); lane++)
		logs[classes[lane]] = sums[lane] + log(product[lane]);
	return true;
}

/* Rules out the classes that vanished. Returns false if one may have underflowed and yet matter. */
static bool
drop_vanished(const Forest *forest, int first, int end, double *logs)
{
	double best = -INFINITY;
	double bound = -INFINITY;

	for (int c = first; c < end; c++)
	{
		if (!forest->vanished[c])
			best = Max(best, logs[c]);
		else
		{
			bound = Max(bound, logs[c]);
			logs[c] = -INFINITY;
		}
	}
	return bound <= best + log(SAFE_LIKELIHOOD);
}

static inline int
count_gaps(const Value *row, int n)
{
	int gaps = 0;

	for (int v = 0; v < n; v++)
		gaps += row[v].code < 0;
	return gaps;
}

/*
 * Does the work of engine_slice, or returns false if the model or question is of another sort.
 * Naive Bayes, and a row that lacks only its class, are left to the direct path.
 */
bool
forest_slice(Engine *engine)
{
	const Question *question = engine->question;
	Forest *forest;
	double *logs;
	int class;
	int first;
	int end;

	if (!engine->all_tables || engine->undirected || question->n_wanted != 1 ||
		question->want_all || question->jointly || question->maximize || question->mean_field ||
		question->soft != NULL || question->forced != NULL)
		return false;
	class = question->wanted[0];
	if (class != engine->model->target || question->row[class].code != UNKNOWN ||
		engine->sizes[class] < 2)
		return false;
	if (engine->forest == NULL)
		engine->forest = forest_create(engine);
	forest = engine->forest;
	if (!forest->applies || (engine->part < 0 && count_gaps(question->row, engine->n_vars) == 1))
		return false;

	/* With a tree for each class, this engine has only one of them. */
	first = Max(engine->part, 0);
	end = engine->part >= 0 ? first + 1 : engine->sizes[class];
	logs = engine->evidence + engine->starts[class];
	memcpy(engine->row, question->row, engine->n_vars * sizeof(Value));
	engine->row[class].code = 0;
	sort_branches(forest, engine->row, engine->n_vars);
	memset(forest->vanished + first, 0, (end - first) * sizeof(bool));
	for (int c = first; c < end; c += QUAD)
	{
		int classes[QUAD] = {c, Min(c + 1, end - 1), Min(c + 2, end - 1), Min(c + 3, end - 1)};

		CHECK_FOR_INTERRUPTS();
		if (!sweep(engine, forest, classes, logs))
			return false;
	}
	if (!drop_vanished(forest, first, end, logs))
		return false;

	engine->known[class] = engine->part >= 0;
	engine->row[class].code = engine->part >= 0 ? engine->part : UNKNOWN;
	if (engine->part >= 0)
		engine->log_constant = logs[first];
	else
		engine->free[engine->n_free++] = class;
	return true;
}
