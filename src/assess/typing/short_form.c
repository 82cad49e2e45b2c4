/*
 * Forward selection of questions on real rows, which show the links between questions that the
 * model leaves out. Each step adds the question that puts most rows in their class. Where several
 * do, as when no one answer outweighs a large class, the cross-entropy of the posteriors decides.
 */
#include "assess/typing/short_form.h"

#include <float.h>

#include "infer/inference.h"
#include "math/special.h"

/* Choosing takes a pass for each step, so it sees at most so many distinct rows. */
#define MOST_CHOOSING_ROWS 10000

/* Sums of the same weights in another order differ by less than this share. */
#define ROUNDING 1e-12

/* One row at a time, whose answers are revealed in turn. */
typedef struct Interview
{
	const Model *model;
	int target;
	int k;
	Inference *inference;
	Value *row;
	double *whole; /* the posterior given all of the row */
	int class;	   /* the likeliest in that */
	Value *revealed;
	double *posterior;

	/* In a star each answer adds its own term to the log odds, so the engine is not needed. */
	double *terms;	/* for each variable and class; NULL for any other model */
	double *scores; /* the sum of those revealed */
} Interview;

static Interview
interview_create(const Model *model, int target)
{
	int k = model->schema->vars[target]->n_states;
	bool is_star = target == model->target && model_is_star(model);

	return (Interview){.model = model,
					   .target = target,
					   .k = k,
					   .inference = inference_create(model),
					   .row = unknown_row(model->schema),
					   .whole = new_array(double, k),
					   .revealed = unknown_row(model->schema),
					   .posterior = new_array(double, k),
					   .terms = is_star ? new_array(double, (int64) model->schema->n *k) : NULL,
					   .scores = new_array(double, k)};
}

static double *
terms_of(const Interview *interview, int var)
{
	return interview->terms + (size_t) var * interview->k;
}

static void
find_terms(Interview *interview)
{
	const Schema *schema = interview->model->schema;

	for (int v = 0; v < schema->n; v++)
	{
		const Density *density = engine_density(interview->inference->engines[0], v);
		bool known = value_is_known(interview->row[v], schema->vars[v]->kind);

		for (int c = 0; c < interview->k; c++)
			terms_of(interview, v)[c] = known ? density_log(density, c, interview->row) : 0;
	}
	for (int c = 0; c < interview->k; c++)
		interview->scores[c] = log(interview->model->nodes[interview->target]->params[c]);
}

/* Turns to a row, with nothing revealed. Returns false if the row is impossible. */
static bool
interview_start(Interview *interview, const Batch *batch, int index)
{
	const Schema *schema = interview->model->schema;
	const double *whole;

	CHECK_FOR_INTERRUPTS();
	batch_row(batch, index, interview->row);
	whole = infer_variable(interview->inference, interview->row, interview->target);
	if (whole == NULL)
		return false;
	memcpy(interview->whole, whole, interview->k * sizeof(double));
	interview->class = first_largest(whole, interview->k);
	for (int v = 0; v < schema->n; v++)
		interview->revealed[v] = unknown_value(schema->vars[v]->kind);
	if (interview->terms != NULL)
		find_terms(interview);
	return true;
}

static void
reveal(Interview *interview, int var)
{
	interview->revealed[var] = interview->row[var];
	for (int c = 0; interview->terms != NULL && c < interview->k; c++)
		interview->scores[c] += terms_of(interview, var)[c];
}

/* The posterior if one more answer were revealed. */
static const double *
posterior_with(Interview *interview, int var)
{
	Value before = interview->revealed[var];
	const double *posterior;

	if (interview->terms != NULL)
	{
		for (int c = 0; c < interview->k; c++)
			interview->posterior[c] = interview->scores[c] + terms_of(interview, var)[c];
		normalize_logs(interview->posterior, interview->k);
		return interview->posterior;
	}
	CHECK_FOR_INTERRUPTS();
	interview->revealed[var] = interview->row[var];
	posterior = infer_variable(interview->inference, interview->revealed, interview->target);
	interview->revealed[var] = before;

	/* Part of a possible row is possible, unless a density underflows. */
	return posterior != NULL ? posterior : interview->posterior;
}

/* A systematic sample in proportion to weight. The rows are sorted, so their order is no matter. */
static Dataset *
rows_to_choose_by(Dataset *rows)
{
	double spacing = rows->weight / MOST_CHOOSING_ROWS;
	double position = 0.5;
	Value *row = unknown_row(rows->schema);
	Rows *sample;
	const Batch *batch;

	if (rows->n_rows <= MOST_CHOOSING_ROWS)
		return rows;
	sample = rows_create_copy(rows->schema);
	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double hits = floor(position += batch->weights[r] / spacing);

			CHECK_FOR_INTERRUPTS();
			if (hits < 1)
				continue;
			position -= hits;
			batch_row(batch, r, row);
			row_store_add(sample->store, row, hits, 1);
		}
	return dataset_build_within(sample, NULL, NULL, rows_copy_budget());
}

/* Weighted sums over the rows, for a form with one more question. */
typedef struct Merit
{
	double kept;
	double loss;
} Merit;

static void
add_merit(Merit *merit, const Interview *interview, const double *posterior, double weight)
{
	if (first_largest(posterior, interview->k) == interview->class)
		merit->kept += weight;
	for (int c = 0; c < interview->k; c++)
		merit->loss -= weight * interview->whole[c] * log(fmax(posterior[c], DBL_MIN));
}

static bool
is_better(Merit a, Merit b)
{
	if (fabs(a.kept - b.kept) > ROUNDING * b.kept)
		return a.kept > b.kept;
	return a.loss < b.loss * (1 - ROUNDING);
}

/* -1 if no candidate is left. */
static int
next_question(Interview *interview, Dataset *rows, const Questions *form,
			  const Questions *candidates)
{
	Merit *merits = new_array(Merit, interview->model->schema->n);
	const Batch *batch;
	int best = -1;

	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			if (!interview_start(interview, batch, r))
				continue;
			for (int i = 0; i < form->n; i++)
				reveal(interview, form->vars[i]);
			for (int i = 0; i < candidates->n; i++)
			{
				int var = candidates->vars[i];

				if (!form->listed[var])
					add_merit(&merits[var], interview, posterior_with(interview, var),
							  batch->weights[r]);
			}
		}
	for (int i = 0; i < candidates->n; i++)
	{
		int var = candidates->vars[i];

		if (!form->listed[var] && (best < 0 || is_better(merits[var], merits[best])))
			best = var;
	}
	pfree(merits);
	return best;
}

static void
measure(Interview *interview, Dataset *rows, ShortForm *form)
{
	int k = interview->k;
	const Batch *batch;

	form->weights = new_array(double, k);
	form->kept = new_array(double, (int64) form->questions.n *k);
	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			if (!interview_start(interview, batch, r))
				continue;
			form->weights[interview->class] += batch->weights[r];
			for (int i = 0; i < form->questions.n; i++)
			{
				int var = form->questions.vars[i];

				if (first_largest(posterior_with(interview, var), k) == interview->class)
					form->kept[(size_t) i * k + interview->class] += batch->weights[r];
				reveal(interview, var);
			}
		}
}

ShortForm
short_form_find(const Model *model, int target, Dataset *rows, Questions first,
				const Questions *candidates, int steps)
{
	ShortForm form = {first};
	Interview interview;
	Dataset *sample = rows_to_choose_by(rows);

	memory_require(2.0 * model->schema->n * model->schema->vars[target]->n_states * sizeof(double),
				   "the short form", "use fewer variables or classes");
	interview = interview_create(model, target);
	while (form.questions.n < steps)
	{
		int var = next_question(&interview, sample, &form.questions, candidates);

		if (var < 0)
			break;
		questions_add(&form.questions, var);
	}
	measure(&interview, rows, &form);
	return form;
}
