/*
 * The junction tree over a row's unknown variables, with one clique for each variable eliminated.
 *
 * Products are taken in plain doubles. No term exceeds one, so whatever underflows changes the
 * total by less than about 1e-290; if a total is not far above that, the pass is repeated in logs.
 */
#include "infer/exact/engine.h"
#include "infer/exact/terms.h"

#include "infer/exact/elimination.h"
#include "math/special.h"

#define SAFE_TOTAL 1e-200

/* A tree this large is worth an elimination order made for the row's own gaps. */
#define REORDER_CELLS 300000
#define MAX_TREE_CELLS 2e9

typedef struct TreeSize
{
	double cells; /* infinite if a clique is too large to index */
	int largest;  /* clique */
	double bytes;
} TreeSize;

static void
compile_order(Engine *engine)
{
	MemoryContext caller = MemoryContextSwitchTo(engine->context);
	int n = engine->n_vars;
	Scope *scopes = new_array(Scope, engine->n_factors);
	int *sizes = new_array(int, n);

	for (int f = 0; f < engine->n_factors; f++)
		scopes[f] = (Scope){engine->factors[f].n_scope, engine->factors[f].scope};
	for (int v = 0; v < n; v++)
		sizes[v] = Max(engine->sizes[v], 1);
	engine->cliques = new_array(Clique, n);
	engine->tree = new_array(int, n);
	engine->ranks = new_array(int, 2 * (int64) n);
	engine->order = new_array(int, 2 * (int64) n);
	elimination_order(n, sizes, scopes, engine->n_factors, engine->order);
	for (int i = 0; i < n; i++)
		engine->ranks[engine->order[i]] = i;
	MemoryContextSwitchTo(caller);
}

/* A term belongs to the clique of whichever of its variables goes first. */
static inline void
attach_term(Engine *engine, Term *term, const int *ranks)
{
	int first = term->vars[0];

	for (int i = 1; i < term->n; i++)
		if (ranks[term->vars[i]] < ranks[first])
			first = term->vars[i];
	term->clique = &engine->cliques[first];
	term->next = term->clique->terms;
	term->clique->terms = term;
}

/* Gathers the variables of the clique's terms. Returns false if they are too many. */
static bool
shape_clique(const Engine *engine, Clique *clique, int var)
{
	int64 lines = 1;

	clique->vars[0] = var;
	clique->n = 1;
	for (const Term *term = clique->terms; term != NULL; term = term->next)
		for (int i = 0; i < term->n; i++)
		{
			int j = 0;

			while (j < clique->n && clique->vars[j] != term->vars[i])
				j++;
			if (j < clique->n)
				continue;
			clique->strides[clique->n] = (int) lines;
			clique->vars[clique->n++] = term->vars[i];
			lines *= engine->sizes[term->vars[i]];
			if (lines * engine->sizes[var] > PG_INT32_MAX / 2)
				return false;
		}
	clique->size = (int) lines * engine->sizes[var];
	clique->message.n = clique->n - 1;
	clique->message.vars = clique->vars + 1;
	clique->message.strides = clique->strides + 1;
	clique->message.size = (int) lines;
	return true;
}

/*
 * Lays out the tree under the model's elimination order (0) or one made for this row (1). Returns
 * the number of doubles that it needs.
 */
static double
plan_in_order(Engine *engine, int which)
{
	const int *order = engine->order + (size_t) which * engine->n_vars;
	const int *ranks = engine->ranks + (size_t) which * engine->n_vars;
	double total = 0;

	engine->n_tree = 0;
	for (int i = 0; i < engine->n_free; i++)
		engine->cliques[engine->free[i]].terms = NULL;
	for (int i = 0; i < engine->n_wide; i++)
		attach_term(engine, engine->wide[i], ranks);
	for (int i = 0; i < engine->n_vars; i++)
	{
		int var = order[i];
		Clique *clique = &engine->cliques[var];

		if (!engine->needed[var] || clique->terms == NULL)
			continue;
		if (!shape_clique(engine, clique, var))
			return INFINITY;
		if (clique->n > 1)
			attach_term(engine, &clique->message, ranks);
		engine->tree[engine->n_tree++] = var;
		total += clique->size + 2.0 * clique->message.size;
	}
	return total;
}

/* Makes an elimination order for this row's terms. Returns an estimate of its cells. */
static double
reorder(Engine *engine)
{
	int n = engine->n_vars;
	Scope *scopes = new_array(Scope, engine->n_wide);
	int *sizes = new_array(int, n);
	double cells;

	for (int i = 0; i < engine->n_wide; i++)
		scopes[i] = (Scope){engine->wide[i]->n, engine->wide[i]->vars};
	for (int v = 0; v < n; v++)
		sizes[v] = Max(engine->sizes[v], 1);
	cells = elimination_order(n, sizes, scopes, engine->n_wide, engine->order + n);
	for (int i = 0; i < n; i++)
		engine->ranks[n + engine->order[n + i]] = i;
	pfree(scopes);
	pfree(sizes);
	return cells;
}

/* Lays out the tree under the model's order or the row's own, whichever is smaller. */
static TreeSize
plan_tree(Engine *engine)
{
	TreeSize size = {0};
	double estimate = 0;

	if (engine->order == NULL)
		compile_order(engine);
	size.cells = plan_in_order(engine, 0);
	if (size.cells > REORDER_CELLS)
	{
		double fitted;

		estimate = reorder(engine);
		fitted = plan_in_order(engine, 1);
		size.cells = fitted < size.cells ? fitted : plan_in_order(engine, 0);
	}
	for (int i = 0; i < engine->n_tree; i++)
		size.largest = Max(size.largest, engine->cliques[engine->tree[i]].size);
	size.bytes = (isinf(size.cells) ? estimate : size.cells) * sizeof(double) +
				 (double) size.largest * sizeof(int);
	return size;
}

double
tree_bytes(Engine *engine)
{
	return engine->n_wide > 0 ? plan_tree(engine).bytes : 0;
}

double
engine_tree_memory(const Engine *engine)
{
	return (double) (engine->cell_capacity * sizeof(double) + engine->index_capacity * sizeof(int));
}

void
engine_free_tree(Engine *engine)
{
	memory_free(engine->cells);
	memory_free(engine->index);
	engine->cells = NULL;
	engine->index = NULL;
	engine->cell_capacity = engine->index_capacity = 0;
}

static void
build_tree(Engine *engine)
{
	const char *remedy =
		engine->question->remedy != NULL ? engine->question->remedy : ENGINE_REMEDY;
	TreeSize size = plan_tree(engine);
	double total = size.cells;
	int largest = size.largest;
	double *cells;

	if (total > (double) engine->cell_capacity || largest > engine->index_capacity)
	{
		memory_require(size.bytes, "exact inference", remedy);
		if (total > MAX_TREE_CELLS)
			too_large(errmsg("exact inference would need more than 2e9 cells"),
					  errhint("Instead, %s.", remedy));
		engine_free_tree(engine);
		engine->cells =
			MemoryContextAllocHuge(engine->context, (size_t) (total + 1000) * sizeof(double));
		engine->index = MemoryContextAllocHuge(engine->context, (largest + 1000) * sizeof(int));
		engine->cell_capacity = (int64) total + 1000;
		engine->index_capacity = largest + 1000;
	}
	cells = engine->cells;
	for (int i = 0; i < engine->n_tree; i++)
	{
		Clique *clique = &engine->cliques[engine->tree[i]];

		clique->cells = cells;
		clique->message.buffer = cells + clique->size;
		clique->message.values = clique->message.logs = clique->message.buffer;
		cells += clique->size + 2 * (size_t) clique->message.size;
	}
}

/* For each cell of the term's clique, the matching cell of the term. */
static inline const int *
term_index(const Engine *engine, const Term *term)
{
	const Clique *clique = term->clique;
	int *index = engine->index;
	int filled = 1;

	CHECK_FOR_INTERRUPTS();
	index[0] = 0;
	for (int j = 0; j < clique->n; j++)
	{
		int size = filled * engine->sizes[clique->vars[j]];
		int stride = 0;

		for (int i = 0; i < term->n; i++)
			stride = term->vars[i] == clique->vars[j] ? term->strides[i] : stride;
		for (int cell = filled; cell < size; cell++)
			index[cell] = index[cell - filled] + stride;
		filled = size;
	}
	return index;
}

/* Fills the clique and its message. Returns the log of the factor that was scaled out. */
static double
sum_clique(const Engine *engine, Clique *clique)
{
	int k = engine->sizes[clique->vars[0]];
	const double *evidence = engine->evidence + engine->starts[clique->vars[0]];
	double largest = largest_of(evidence, k);
	double *cells = clique->cells;

	for (int s = 0; s < k; s++)
		cells[s] = evidence[s] == largest ? 1 : exp(evidence[s] - largest);
	/* Potentials need not sum to one, so the evidence is scaled to keep the message at most one. */
	if (engine->undirected)
		largest += log(normalize_sum(cells, k));
	for (int cell = k; cell < clique->size; cell++)
		cells[cell] = cells[cell - k];
	for (const Term *term = clique->terms; term != NULL; term = term->next)
	{
		const int *index = term->values != NULL ? term_index(engine, term) : NULL;

		for (int cell = 0; index != NULL && cell < clique->size; cell++)
			cells[cell] *= term->values[index[cell]];
	}
	for (int line = 0; line < clique->message.size; line++)
		clique->message.buffer[line] = sum_of(cells + (size_t) line * k, k);
	return largest;
}

/* Turns logs into weights, and returns the log of their sum, or of the largest. */
static double
reduce_logs(const Engine *engine, double *logs, int n)
{
	double largest = engine->question->maximize ? largest_of(logs, n) : 0;
	double sum = normalize_logs(logs, n);

	return engine->question->maximize ? largest : sum;
}

/* The message is left in logs, and each line of the clique sums to one. */
static void
log_clique(const Engine *engine, Clique *clique)
{
	int k = engine->sizes[clique->vars[0]];
	double *cells = clique->cells;

	for (int cell = 0; cell < clique->size; cell++)
		cells[cell] =
			cell < k ? engine->evidence[engine->starts[clique->vars[0]] + cell] : cells[cell - k];
	for (const Term *term = clique->terms; term != NULL; term = term->next)
	{
		const int *index = term->logs != NULL ? term_index(engine, term) : NULL;

		for (int cell = 0; index != NULL && cell < clique->size; cell++)
			cells[cell] += term->logs[index[cell]];
	}
	for (int line = 0; line < clique->message.size; line++)
	{
		CHECK_FOR_INTERRUPTS();
		clique->message.buffer[line] = reduce_logs(engine, cells + (size_t) line * k, k);
	}
}

static double
run_tree(Engine *engine, bool in_logs)
{
	double total = 0;

	engine->in_logs = in_logs;
	for (int i = 0; i < engine->n_tree; i++)
	{
		Clique *clique = &engine->cliques[engine->tree[i]];

		if (in_logs)
			log_clique(engine, clique);
		else
			total += sum_clique(engine, clique);
		if (clique->n > 1)
			continue;
		if (!in_logs && !(clique->message.buffer[0] > SAFE_TOTAL))
			return run_tree(engine, true);
		total += in_logs ? clique->message.buffer[0] : log(clique->message.buffer[0]);
	}
	return total;
}

double
tree_collect(Engine *engine)
{
	double total = 0;

	engine->n_tree = 0;
	if (engine->n_wide > 0)
	{
		build_tree(engine);
		total = run_tree(engine, engine->question->maximize);
	}
	for (int i = 0; i < engine->n_free; i++)
	{
		int var = engine->free[i];
		int start = engine->starts[var];

		if (engine->n_tree > 0 && engine->cliques[var].terms != NULL)
			continue;
		for (int s = 0; s < engine->sizes[var]; s++)
			engine->marginals[start + s] = engine->evidence[start + s];
		total += reduce_logs(engine, engine->marginals + start, engine->sizes[var]);
	}
	return total;
}

static inline void
project(const Engine *engine, const Term *term, double weight, double *into)
{
	const int *index = term_index(engine, term);
	const Clique *clique = term->clique;

	for (int cell = 0; cell < clique->size; cell++)
		into[index[cell]] += weight * clique->cells[cell];
}

/* Turns each clique into the posterior of its variables, from the roots down. */
void
tree_distribute(Engine *engine)
{
	if (engine->distributed)
		return;
	engine->distributed = true;
	for (int i = engine->n_tree - 1; i >= 0; i--)
	{
		int var = engine->tree[i];
		int k = engine->sizes[var];
		Clique *clique = &engine->cliques[var];
		const Term *message = &clique->message;
		double *above = message->buffer + message->size;
		double *marginal = engine->marginals + engine->starts[var];

		for (int line = 0; line < message->size; line++)
			above[line] = clique->n == 1;
		if (clique->n > 1)
			project(engine, message, 1, above);
		for (int s = 0; s < k; s++)
			marginal[s] = 0;
		for (int line = 0; line < message->size; line++)
		{
			double *cells = clique->cells + (size_t) line * k;
			double scale = above[line];

			if (!engine->in_logs && scale > 0)
				scale /= message->buffer[line];
			for (int s = 0; s < k; s++)
				marginal[s] += cells[s] *= scale;
		}
	}
}

/* Adds the posterior of a term's variables to an array laid out as the term is. */
void
term_posterior(Engine *engine, const Term *term, double weight, double *into)
{
	if (term->n == 0)
		into[0] += weight;
	else if (term->n > 1 && engine->n_tree == 0)
		mean_field_posterior(engine, term, 0, weight, into);
	else if (term->n > 1)
		project(engine, term, weight, into);
	else
	{
		const double *marginal = engine->marginals + engine->starts[term->vars[0]];

		for (int s = 0; s < engine->sizes[term->vars[0]]; s++, into += term->strides[0])
			*into += weight * marginal[s];
	}
}
