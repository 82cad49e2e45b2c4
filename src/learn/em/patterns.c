/*
 * Finding the patterns of covariates, and the passes over them.
 */
#include "learn/em/patterns.h"

#include "math/lanes_exp.h"
#include "math/special.h"
#include "math/vector.h"

/* A class this far behind in log probability gets nothing, which keeps denormals away. */
#define NEGLIGIBLE (-230.0)

static inline const DesignTerm *
pattern_terms(const Patterns *patterns, int pattern)
{
	return patterns->terms + (size_t) pattern * patterns->n_terms;
}

/* The patterns are still the rows. */
static int
compare_rows(const void *a, const void *b, void *argument)
{
	const Patterns *patterns = argument;
	const DesignTerm *one = pattern_terms(patterns, *(const int *) a);
	const DesignTerm *other = pattern_terms(patterns, *(const int *) b);

	CHECK_FOR_INTERRUPTS();
	for (int t = 1; t < patterns->n_terms; t++)
	{
		if (one[t].column != other[t].column)
			return one[t].column - other[t].column;
		if (one[t].x != other[t].x)
			return one[t].x < other[t].x ? -1 : 1;
	}
	return 0;
}

/* Makes each row a pattern of its own. */
static void
read_rows(Patterns *patterns, Dataset *rows)
{
	const Slots *slots = patterns->membership->slots;
	int64 n_batches = 0;
	DesignTerm *term;
	const Batch *batch;

	patterns->n_terms = 1 + slots->n_inputs;
	memory_require((double) rows->n_rows *
					   ((double) patterns->n_terms * sizeof(DesignTerm) +
						(double) patterns->blocks * sizeof(Lanes) + 2.0 * sizeof(double)),
				   "the covariates of the rows", "use fewer covariates or rows");
	term = patterns->terms = new_array(DesignTerm, rows->n_rows * patterns->n_terms);
	patterns->weights = new_array(double, rows->n_rows);
	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
	{
		CHECK_FOR_INTERRUPTS();
		reserve_array(CurrentMemoryContext, int, patterns->batch_starts, n_batches, b + 1);
		patterns->batch_starts[b] = patterns->n;
		for (int r = 0; r < batch->n_rows; r++)
		{
			patterns->total += patterns->weights[patterns->n++] = batch->weights[r];
			*term++ = (DesignTerm){0, 1};
			for (int i = 0; i < slots->n_inputs; i++)
				*term++ = design_term(patterns->membership, &slots->inputs[i],
									  batch_column(batch, slots->inputs[i].var)[r]);
		}
	}
}

/* Patterns keep the order of their first rows, so that an E step reads them in turn. */
static void
merge_patterns(Patterns *patterns)
{
	int n = patterns->n;
	int *order = new_array(int, n);
	int *run_of = patterns->pattern_of = new_array(int, n);
	int *pattern_of_run = order;
	int run = 0;

	for (int r = 0; r < n; r++)
		order[r] = r;
	qsort_interruptible(order, n, sizeof(int), compare_rows, patterns);
	for (int i = 1; i < n; i++)
		run_of[order[i]] = run += compare_rows(&order[i - 1], &order[i], patterns) != 0;
	memset(pattern_of_run, -1, n * sizeof(int));
	patterns->n = 0;
	for (int r = 0; r < n; r++)
	{
		int *pattern = &pattern_of_run[run_of[r]];
		double weight = patterns->weights[r];

		if (*pattern < 0)
		{
			*pattern = patterns->n++;
			patterns->weights[*pattern] = 0;
			memmove(patterns->terms + (size_t) *pattern * patterns->n_terms,
					pattern_terms(patterns, r), patterns->n_terms * sizeof(DesignTerm));
		}
		patterns->weights[*pattern] += weight;
		patterns->pattern_of[r] = *pattern;
	}
	memory_free(order);
}

Patterns *
patterns_create(const Membership *membership, Dataset *rows)
{
	Patterns *patterns = new_object(Patterns);

	patterns->membership = membership;
	patterns->blocks = (membership->k + LANES - 1) / LANES;
	read_rows(patterns, rows);
	merge_patterns(patterns);
	patterns->logs = new_lanes((int64) patterns->n * patterns->blocks);
	patterns->columns = new_lanes((int64) membership->n_columns * patterns->blocks);
	patterns->line = new_lanes(patterns->blocks);
	return patterns;
}

static inline double *
column_line(const Patterns *patterns, int column)
{
	return (double *) (patterns->columns + (size_t) column * patterns->blocks);
}

static void
clear_columns(const Patterns *patterns)
{
	memset(patterns->columns, 0,
		   (size_t) patterns->membership->n_columns * patterns->blocks * sizeof(Lanes));
}

/* Adds the line, times each of a pattern's terms, to that term's column. */
static pg_attribute_always_inline void
add_line(const Patterns *patterns, int pattern)
{
	const DesignTerm *terms = pattern_terms(patterns, pattern);

	for (int t = 0; t < patterns->n_terms; t++)
		for (int b = 0; terms[t].column >= 0 && b < patterns->blocks; b++)
			patterns->columns[(size_t) terms[t].column * patterns->blocks + b] +=
				terms[t].x * patterns->line[b];
}

static void
collect_columns(const Patterns *patterns, double *sums)
{
	int m = patterns->membership->k - 1;

	for (int column = 0; column < patterns->membership->n_columns; column++)
		add_scaled(sums + (size_t) column * m, column_line(patterns, column) + 1, 1, m);
}

/* Sets each pattern's scores, less the largest. The lanes past the last class get minus infinity.
 */
WIDEST_LANES static void
find_scores(const Patterns *patterns)
{
	const Membership *membership = patterns->membership;
	int k = membership->k;

	clear_columns(patterns);
	for (int column = 0; column < membership->n_columns; column++)
		set_equal(column_line(patterns, column) + 1,
				  membership->parameters + (size_t) column * (k - 1), k - 1);
	for (int c = k; c < patterns->blocks * LANES; c++)
		column_line(patterns, 0)[c] = -INFINITY;
	for (int pattern = 0; pattern < patterns->n; pattern++)
	{
		const DesignTerm *terms = pattern_terms(patterns, pattern);
		Lanes *scores = (Lanes *) pattern_logs(patterns, pattern);
		double largest = 0;

		CHECK_FOR_INTERRUPTS();
		for (int b = 0; b < patterns->blocks; b++)
		{
			Lanes sum = patterns->columns[b];

			for (int t = 1; t < patterns->n_terms; t++)
				if (terms[t].column >= 0)
					sum += terms[t].x *
						   patterns->columns[(size_t) terms[t].column * patterns->blocks + b];
			scores[b] = sum;
		}
		for (int c = 1; c < k; c++)
			largest = Max(largest, pattern_logs(patterns, pattern)[c]);
		for (int b = 0; b < patterns->blocks; b++)
			scores[b] -= largest;
	}
}

static pg_attribute_always_inline void
exponentiate(const Patterns *patterns, int pattern)
{
	for (int b = 0; b < patterns->blocks; b++)
	{
		Lanes values = patterns->logs[(size_t) pattern * patterns->blocks + b];

		lanes_exp(&values, NEGLIGIBLE);
		patterns->line[b] = values;
	}
}

/* Turns the scores into log probabilities. The first class's score was 0, which gives the sum. */
WIDEST_LANES static double
normalize_scores(const Patterns *patterns)
{
	double normalizer = 0;

	clear_columns(patterns);
	for (int pattern = 0; pattern < patterns->n; pattern++)
	{
		Lanes *logs = (Lanes *) pattern_logs(patterns, pattern);
		double total = 0;
		double log_total;

		CHECK_FOR_INTERRUPTS();
		exponentiate(patterns, pattern);
		for (int c = 0; c < patterns->membership->k; c++)
			total += ((const double *) patterns->line)[c];
		log_total = log(total);
		normalizer += patterns->weights[pattern] * (log_total - pattern_logs(patterns, pattern)[0]);
		for (int b = 0; b < patterns->blocks; b++)
		{
			logs[b] -= log_total;
			patterns->line[b] *= patterns->weights[pattern] / total;
		}
		add_line(patterns, pattern);
	}
	return normalizer;
}

double
patterns_settle(const Patterns *patterns, double *fitted, double *shares)
{
	double normalizer;

	find_scores(patterns);
	normalizer = normalize_scores(patterns);
	set_zero(fitted, patterns->membership->size);
	collect_columns(patterns, fitted);
	for (int c = 0; c < patterns->membership->k; c++)
		shares[c] = column_line(patterns, 0)[c] / patterns->total;
	return normalizer;
}

/* Among the products: a line for each class but the first, for two columns in order. */
static inline size_t
product_start(const Patterns *patterns, int a, int b)
{
	return ((size_t) b * (b + 1) / 2 + a) * (patterns->membership->k - 1) * patterns->blocks;
}

/* Sums the products of every two columns and the probabilities of every two classes. */
WIDEST_LANES static void
sum_products(const Patterns *patterns, Lanes *products)
{
	const double *p = (const double *) patterns->line;

	for (int pattern = 0; pattern < patterns->n; pattern++)
	{
		const DesignTerm *terms = pattern_terms(patterns, pattern);

		CHECK_FOR_INTERRUPTS();
		exponentiate(patterns, pattern);
		for (int s = 0; s < patterns->n_terms; s++)
			for (int t = s; terms[s].column >= 0 && t < patterns->n_terms; t++)
			{
				double weight = patterns->weights[pattern] * terms[s].x * terms[t].x;
				Lanes *sums;

				if (terms[t].column < 0)
					continue;
				sums = products + product_start(patterns, terms[s].column, terms[t].column);
				for (int c = 1; c < patterns->membership->k; c++)
					for (int b = 0; b < patterns->blocks; b++)
						*sums++ += weight * p[c] * patterns->line[b];
			}
	}
}

/* The probabilities sum to 1, so a class's variance is the sum of its products with the others. */
double *
patterns_curvature(const Patterns *patterns)
{
	int m = patterns->membership->k - 1;
	int n = patterns->membership->size;
	Lanes *products =
		new_lanes((int64) product_start(patterns, 0, patterns->membership->n_columns));
	double *matrix = new_array(double, (int64) n *n);

	sum_products(patterns, products);
	for (int i = 0; i < n; i++)
		for (int j = i; j < n; j++)
		{
			const double *line = (double *) (products + product_start(patterns, i / m, j / m) +
											 (size_t) (i % m) * patterns->blocks);
			int own = 1 + j % m;

			matrix[i * n + j] =
				i % m != j % m ? -line[own] : sum_of(line, own) + sum_of(line + own + 1, m - own);
		}
	return matrix;
}

WIDEST_LANES static void
count_posteriors(const Patterns *patterns, const Star *star, const int *of_rows, int n_rows)
{
	clear_columns(patterns);
	for (int r = 0; r < n_rows; r++)
	{
		star_take_posterior(star, r, patterns->line);
		add_line(patterns, of_rows[r]);
	}
}

double
patterns_expect(const Patterns *patterns, Star *star, const Batch *batch, int index, bool *done,
				double *sums)
{
	const int *of_rows = patterns->pattern_of + patterns->batch_starts[index];
	double log_likelihood;

	for (int r = 0; r < batch->n_rows; r++)
		star_set_prior(star, r, (const Lanes *) pattern_logs(patterns, of_rows[r]));
	log_likelihood = star_expect(star, batch, done);
	count_posteriors(patterns, star, of_rows, batch->n_rows);
	collect_columns(patterns, sums);
	return log_likelihood;
}
