/*
 * The posterior variance of each answer's centred effect, by Laplace's approximation to the
 * additive model, one score at a time.
 *
 * A term's own block gives that variance with the other terms held still. That is too little where
 * inputs are correlated, so the terms with the widest priors are also taken jointly, with one
 * coefficient for each answer. A term with a narrow prior can take little from the others.
 */
#include "learn/logit/answer_effects.h"

#include "math/ranking.h"
#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"

/* The cube of the number of joint answers, times the scores, is at most this: 400 for two classes.
 */
#define JOINT_WORK 6.4e7

/* Beyond this share, the distance by which an effect was shrunk cannot be told from the effect. */
#define MOST_SHRINKAGE 0.75

/* A term's answers, and the mean of each shape over each answer's slots. */
typedef struct TermView
{
	const Term *term;
	int first;
	int n;
	const double *shares;
	double *shapes; /* for each answer in turn */
	double *own;	/* the variance of the mean of its slots' own parts */
} TermView;

/* Under the prior if "curvature" is NULL. Otherwise each slot's own part has taken up what it can.
 */
static TermView
view_term(const Grouping *grouping, const Additive *additive, int t, const double *curvature)
{
	const Term *term = &additive->terms[t];
	int first = grouping->starts[t];
	TermView view = {term, first, grouping->starts[t + 1] - first, grouping->shares + first};

	view.own = new_array(double, (int64) view.n *(term->n_shapes + 1));
	view.shapes = view.own + view.n;
	for (int b = 0; b < term->n_slots; b++)
	{
		int a = grouping->owners[term->input->first + b] - first;
		double part = grouping->parts[term->input->first + b];
		double left = curvature != NULL ? 1 / (1 + curvature[b] * term->variances[PART_OWN]) : 1;

		if (a < 0)
			continue;
		view.own[a] += part * part * left * term->variances[PART_OWN];
		for (int s = 0; s < term->n_shapes; s++)
			view.shapes[(size_t) a * term->n_shapes + s] +=
				part * left * term->shapes[(size_t) s * term->n_slots + b];
	}
	return view;
}

/* Given the shapes' coefficients the own parts are independent, so their variances just add. */
static void
set_block_variances(const Grouping *grouping, const Additive *additive, int t, int score)
{
	const Block *block = &additive->blocks[(size_t) t * grouping->slots->width + score];
	TermView view = view_term(grouping, additive, t, block->curvature);
	int m = view.term->n_shapes;
	double mean[MAX_SHAPES] = {0};
	double of_mean = 0;

	for (int a = 0; a < view.n; a++)
	{
		add_scaled(mean, view.shapes + (size_t) a * m, view.shares[a], m);
		of_mean += view.shares[a] * view.shares[a] * view.own[a];
	}
	for (int a = 0; a < view.n; a++)
	{
		double *contrast = view.shapes + (size_t) a * m;

		CHECK_FOR_INTERRUPTS();
		add_scaled(contrast, mean, -1, m);
		triangle_solve_transposed(block->factor, m, m, contrast);
		grouping->answers.items[view.first + a].variances[score] =
			fmax(of_mean + (1 - 2 * view.shares[a]) * view.own[a], 0) + dot(contrast, contrast, m);
	}
	pfree(view.own);
}

/* Between two answers, under the prior. */
static double
prior_covariance(const TermView *view, int a, int b)
{
	const Term *term = view->term;
	size_t m = term->n_shapes;
	double sum = a == b ? view->own[a] : 0;

	for (size_t s = 0; s < m; s++)
		if (term->parts[s] != N_PARTS)
			sum +=
				term->variances[term->parts[s]] * view->shapes[a * m + s] * view->shapes[b * m + s];
	return sum;
}

/*
 * The coefficients taken jointly: the intercept, and then each chosen term's answers. The rows do
 * not list an input's usual slot, so each answer is measured from the usual one, which has no
 * column.
 */
typedef struct Joint
{
	int size;
	int *columns;  /* for each answer; 0 if it has none */
	int *firsts;   /* for each term, its first column; 0 if it is not chosen */
	double *prior; /* the precision matrix */
} Joint;

static void
choose_terms(Joint *joint, const Grouping *grouping, const Additive *additive, const int *usual)
{
	int n = grouping->slots->n_inputs;
	double room = cbrt(JOINT_WORK / grouping->slots->width);
	double *widths = new_array(double, n);
	const int *order;

	for (int t = 0; t < n; t++)
	{
		TermView view = view_term(grouping, additive, t, NULL);

		for (int a = 0; a < view.n; a++)
			widths[t] += view.shares[a] * (1 - view.shares[a]) * prior_covariance(&view, a, a);
		pfree(view.own);
	}
	order = largest_first(widths, n);
	for (int i = 0; i < n; i++)
	{
		int t = order[i];
		int answers = grouping->starts[t + 1] - grouping->starts[t];

		if (usual[t] < 0 || answers < 2 || room < answers - 1)
			continue;
		room -= answers - 1;
		joint->firsts[t] = 1;
	}
}

static int
usual_answer(const Grouping *grouping, const SlotRows *rows, int t)
{
	return grouping->owners[grouping->slots->inputs[t].first + rows->usual[t]];
}

static void
add_term_prior(Joint *joint, const TermView *view, int usual, size_t first)
{
	size_t n = view->n - 1;
	double *covariance = new_array(double, (int64) (n * n));
	double *precision;

	for (size_t i = 0; i < n; i++)
	{
		int a = (int) i + ((int) i >= usual);

		for (size_t j = i; j < n; j++)
		{
			int b = (int) j + ((int) j >= usual);

			covariance[i * n + j] =
				prior_covariance(view, a, b) - prior_covariance(view, a, usual) -
				prior_covariance(view, usual, b) + prior_covariance(view, usual, usual);
		}

		/* This keeps every pivot positive, whatever the rounding. */
		covariance[i * n + i] *= 1 + 1e-9;
	}
	triangle_factor(covariance, (int) n, 0);
	precision = triangle_inverse_square(covariance, (int) n);
	for (size_t i = 0; i < n; i++)
		set_equal(joint->prior + (first + i) * joint->size + first, precision + i * n, (int64) n);
	pfree(covariance);
	pfree(precision);
}

static Joint
joint_create(const Grouping *grouping, const Additive *additive, const SlotRows *rows)
{
	int n = grouping->slots->n_inputs;
	Joint joint = {1, new_array(int, grouping->answers.n), new_array(int, n)};

	choose_terms(&joint, grouping, additive, rows->usual);
	for (int t = 0; t < n; t++)
	{
		if (joint.firsts[t] == 0)
			continue;
		joint.firsts[t] = joint.size;
		for (int a = grouping->starts[t]; a < grouping->starts[t + 1]; a++)
			if (a != usual_answer(grouping, rows, t))
				joint.columns[a] = joint.size++;
	}
	joint.prior = new_array(double, (int64) joint.size *joint.size);
	for (int t = 0; t < n; t++)
		if (joint.firsts[t] > 0)
		{
			TermView view = view_term(grouping, additive, t, NULL);

			add_term_prior(&joint, &view, usual_answer(grouping, rows, t) - view.first,
						   joint.firsts[t]);
			pfree(view.own);
		}
	return joint;
}

static pg_attribute_always_inline void
add_pairs(double *restrict matrix, size_t line, const size_t *columns, int n,
		  const double *restrict curvature, size_t width)
{
	for (int i = 0; i < n; i++)
		for (int j = i; j < n; j++)
			for (size_t k = 0; k < width; k++)
				matrix[columns[i] * line + columns[j] * width + k] += curvature[k];
}

/* The upper triangle of the likelihood's curvature. Each cell has a number for each score. */
static double *
joint_curvature(const Joint *joint, const Grouping *grouping, const Additive *additive,
				const SlotRows *rows)
{
	int width = rows->slots->width;
	size_t line = (size_t) joint->size * width;
	double *matrix = new_array(double, (int64) (joint->size * line));
	double *folded = new_array(double, (int64) rows->slots->n *width);
	double *scores = new_array(double, (int64) rows->n *width);
	double *curvature = new_array(double, width);
	size_t *columns = new_array(size_t, joint->size);

	effects_fold(rows, additive->effects, folded);
	slot_rows_scores(rows, folded, scores);
	for (int r = 0; r < rows->n; r++)
	{
		int n = 1;

		CHECK_FOR_INTERRUPTS();
		row_derivatives(scores + (size_t) r * width, width, rows->classes[r], rows->weights[r],
						curvature);
		for (int32 i = rows->starts[r]; i < rows->starts[r + 1]; i++)
		{
			int a = grouping->owners[rows->filled[i]];

			if (a >= 0 && joint->columns[a] > 0)
				columns[n++] = joint->columns[a];
		}
		WITH_CONSTANT_WIDTH(width, add_pairs, matrix, line, columns, n, curvature);
	}
	pfree(folded);
	pfree(scores);
	return matrix;
}

/* Raises a term's variances to those of its centred answers under the joint covariance. */
static void
widen_term(const Grouping *grouping, const Joint *joint, const double *covariance, int t, int score)
{
	double *with_mean = new_array(double, joint->size);
	double of_mean = 0;

	for (int a = grouping->starts[t]; a < grouping->starts[t + 1]; a++)
		if (joint->columns[a] > 0)
			add_scaled(with_mean, covariance + (size_t) joint->columns[a] * joint->size,
					   grouping->shares[a], joint->size);
	with_mean[0] = 0;
	for (int a = grouping->starts[t]; a < grouping->starts[t + 1]; a++)
		of_mean += grouping->shares[a] * with_mean[joint->columns[a]];
	for (int a = grouping->starts[t]; a < grouping->starts[t + 1]; a++)
	{
		size_t column = joint->columns[a];
		double own = column > 0 ? covariance[column * joint->size + column] : 0;
		double *variance = &grouping->answers.items[a].variances[score];

		*variance = fmax(*variance, own - 2 * with_mean[column] + of_mean);
	}
	pfree(with_mean);
}

static void
widen_jointly(const Grouping *grouping, const Additive *additive, const SlotRows *rows)
{
	int width = grouping->slots->width;
	Joint joint = joint_create(grouping, additive, rows);
	int64 cells = (int64) joint.size * joint.size;
	double *curvature = joint_curvature(&joint, grouping, additive, rows);
	double *factor = new_array(double, cells);

	for (int score = 0; score < width; score++)
	{
		double *covariance;

		for (int64 i = 0; i < cells; i++)
			factor[i] = joint.prior[i] + curvature[i * width + score];
		if (!triangle_factor(factor, joint.size, 0))
			continue;
		covariance = triangle_inverse_square(factor, joint.size);
		for (int t = 0; t < grouping->slots->n_inputs; t++)
			if (joint.firsts[t] > 0)
				widen_term(grouping, &joint, covariance, t, score);
		pfree(covariance);
	}
	pfree(curvature);
}

/*
 * From the variances of the scores to those of the scores less their mean. Taking the scores as
 * independent suits a common class; a rare one is better taken alone against the rest.
 */
static void
centre_on_classes(double *variances, int width)
{
	double mean = sum_of(variances, width) / width;

	for (int k = 0; k < width; k++)
		variances[k] = ((width - 2) * variances[k] + fmax(variances[k], mean)) / width;
}

/* Under the prior, of each of a term's answers less their mean. */
static double *
prior_variances(const TermView *view)
{
	const Term *term = view->term;
	size_t m = term->n_shapes;
	double *variances = new_array(double, view->n);
	double mean[MAX_SHAPES] = {0};
	double of_mean = 0;

	for (int a = 0; a < view->n; a++)
	{
		add_scaled(mean, view->shapes + a * m, view->shares[a], term->n_shapes);
		of_mean += view->shares[a] * view->shares[a] * view->own[a];
	}
	for (int a = 0; a < view->n; a++)
	{
		variances[a] = of_mean + (1 - 2 * view->shares[a]) * view->own[a];
		for (size_t s = 0; s < m; s++)
			if (term->parts[s] != N_PARTS)
				variances[a] +=
					term->variances[term->parts[s]] * pow(view->shapes[a * m + s] - mean[s], 2);
	}
	return variances;
}

/*
 * Few clusters leave much to the prior, whose own variance rests on the term's few answers. So the
 * distance that an effect was shrunk by is uncertain too (Morris 1983).
 */
static void
follow_design(const Grouping *grouping, const Additive *additive, int t,
			  const double *design_effects)
{
	size_t width = grouping->slots->width;
	TermView view = view_term(grouping, additive, t, NULL);
	double *priors = prior_variances(&view);

	for (int a = 0; a < view.n; a++)
		for (size_t k = 0; k < width; k++)
		{
			Answer *answer = &grouping->answers.items[view.first + a];
			double shrinkage = fmin(answer->variances[k] / priors[a], MOST_SHRINKAGE);
			double distance = answer->effects[k] * shrinkage / (1 - shrinkage);

			answer->variances[k] *= design_effects[(view.first + a) * width + k];
			if (view.term->design_effect > 1)
				answer->variances[k] += (1 - 1 / view.term->design_effect) * distance * distance *
										2 / Max(view.n - 1, 1);
		}
	pfree(priors);
	pfree(view.own);
}

void
find_variances(const Grouping *grouping, const Additive *additive, const SlotRows *rows,
			   const double *design_effects)
{
	int width = grouping->slots->width;

	for (int t = 0; t < grouping->slots->n_inputs; t++)
		for (int score = 0; score < width; score++)
			set_block_variances(grouping, additive, t, score);
	widen_jointly(grouping, additive, rows);
	for (int t = 0; t < grouping->slots->n_inputs && design_effects != NULL; t++)
		follow_design(grouping, additive, t, design_effects);
	for (int a = 0; a < grouping->answers.n && width > 1; a++)
		centre_on_classes(grouping->answers.items[a].variances, width);
}
