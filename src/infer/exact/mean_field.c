/*
 * A stand-in for the junction tree when that would be too large: the posterior is taken to be a
 * product of marginals, each updated in turn given the others (Jordan and others 1999). The result
 * is a lower bound on the log probability of the evidence.
 */
#include "infer/exact/engine.h"
#include "infer/exact/terms.h"

#include "math/special.h"
#include "nodes/pg_list.h"

#define MAX_SWEEPS 100
#define SETTLED 1e-9

/* Stands in for the log of zero. Minus infinity could leave a marginal with no possible state. */
#define LEAST_LOG (-1000.0)

static double *
marginal_of(const Engine *engine, int var)
{
	return engine->marginals + engine->starts[var];
}

/* The mean of the term's log, under the marginals of its variables from number "depth" on. */
static double
expected_log(const Engine *engine, const Term *term, int depth, const double *logs)
{
	const double *marginal;
	double sum = 0;

	if (depth == term->n)
		return fmax(*logs, LEAST_LOG);
	marginal = marginal_of(engine, term->vars[depth]);
	for (int s = 0; s < engine->sizes[term->vars[depth]]; s++, logs += term->strides[depth])
		if (marginal[s] > 0)
			sum += marginal[s] * expected_log(engine, term, depth + 1, logs);
	return sum;
}

void
mean_field_posterior(const Engine *engine, const Term *term, int depth, double weight, double *into)
{
	if (depth == term->n)
	{
		*into += weight;
		return;
	}
	for (int s = 0; s < engine->sizes[term->vars[depth]]; s++, into += term->strides[depth])
		mean_field_posterior(engine, term, depth + 1,
							 weight * marginal_of(engine, term->vars[depth])[s], into);
}

/* Returns the largest change. */
static double
update_marginal(const Engine *engine, int var, const List *terms, double *work)
{
	int n = engine->sizes[var];
	double *marginal = marginal_of(engine, var);
	double *before = memcpy(work + n, marginal, n * sizeof(double));
	double change = 0;
	const ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	memset(marginal, 0, n * sizeof(double));
	for (int s = 0; s < n; s++)
	{
		marginal[s] = 1;
		work[s] = fmax(engine->evidence[engine->starts[var] + s], LEAST_LOG);
		foreach(cell, terms)
			work[s] += expected_log(engine, lfirst(cell), 0, ((const Term *) lfirst(cell))->logs);
		marginal[s] = 0;
	}
	normalize_logs(work, n);
	for (int s = 0; s < n; s++)
	{
		marginal[s] = work[s];
		change = fmax(change, fabs(work[s] - before[s]));
	}
	return change;
}

static double
lower_bound(const Engine *engine)
{
	double bound = 0;

	for (int i = 0; i < engine->n_wide; i++)
		bound += expected_log(engine, engine->wide[i], 0, engine->wide[i]->logs);
	for (int i = 0; i < engine->n_free; i++)
	{
		int start = engine->starts[engine->free[i]];

		for (int s = start; s < start + engine->sizes[engine->free[i]]; s++)
			bound += engine->marginals[s] * fmax(engine->evidence[s], LEAST_LOG) -
					 x_log_y(engine->marginals[s], engine->marginals[s]);
	}
	return bound;
}

double
mean_field_collect(Engine *engine)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	List **terms = new_array(List *, engine->n_vars);
	int most_states = 0;
	double change = 1;
	double *work;

	for (int i = 0; i < engine->n_wide; i++)
		for (int j = 0; j < engine->wide[i]->n; j++)
			terms[engine->wide[i]->vars[j]] =
				lappend(terms[engine->wide[i]->vars[j]], engine->wide[i]);
	for (int i = 0; i < engine->n_free; i++)
		most_states = Max(most_states, engine->sizes[engine->free[i]]);
	work = new_array(double, 2 * (int64) most_states);
	for (int i = 0; i < engine->n_free; i++)
		update_marginal(engine, engine->free[i], NIL, work);
	for (int sweep = 0; sweep < MAX_SWEEPS && change > SETTLED; sweep++)
	{
		change = 0;
		for (int i = 0; i < engine->n_free; i++)
			change = fmax(change,
						  update_marginal(engine, engine->free[i], terms[engine->free[i]], work));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	engine->n_tree = 0;
	return lower_bound(engine);
}
