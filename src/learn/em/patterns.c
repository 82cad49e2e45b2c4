/*
 * Finding the patterns of covariates, and the passes over them.
 */
#include "learn/em/patterns.h"

#include "math/softmax.h"
#include "math/special.h"
#include "math/vector.h"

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
	for (int t = 0; t < patterns->n_terms; t++)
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

	patterns->n_terms = slots->n_inputs;
	memory_require((double) rows->n_rows *
					   ((double) patterns->n_terms * sizeof(DesignTerm) + 3.0 * sizeof(double)),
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
	int *run_of = patterns->pattern_of = new_array(int, (int64) n + GROUP);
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
	patterns->offsets = new_array(double, (int64) patterns->n + GROUP);
	patterns->effects = new_lanes((int64) (1 + membership->n_columns) * patterns->blocks);
	patterns->sums = new_lanes((int64) (1 + membership->n_columns) * patterns->blocks);
	patterns->priors = new_lanes((int64) DATASET_BATCH_ROWS * patterns->blocks);
	patterns->posteriors = new_lanes((int64) DATASET_BATCH_ROWS * patterns->blocks);
	return patterns;
}

/* One block of "effects" or "sums", to be indexed by column from -1. */
static inline Lanes *
by_column(const Patterns *patterns, Lanes *lines, size_t block)
{
	return lines + block * (1 + patterns->membership->n_columns) + 1;
}

static inline double *
column_cell(const Patterns *patterns, Lanes *lines, int column, int class)
{
	return (double *) (by_column(patterns, lines, class / LANES) + column) + class % LANES;
}

static void
clear_sums(const Patterns *patterns)
{
	memset(patterns->sums, 0,
		   (size_t) (1 + patterns->membership->n_columns) * patterns->blocks * sizeof(Lanes));
}

static void
collect_sums(const Patterns *patterns, double *sums)
{
	for (int column = 0; column < patterns->membership->n_columns; column++)
		for (int c = 1; c < patterns->membership->k; c++)
			*sums++ += *column_cell(patterns, patterns->sums, column, c);
}

/* Sets one block of the scores of a group of patterns. */
static pg_attribute_always_inline void
find_scores(const Patterns *patterns, const int *group, size_t block, Lanes *scores)
{
	const Lanes *effects = by_column(patterns, patterns->effects, block);

	FOR_GROUP(r)
		scores[r] = effects[0];
	for (int t = 0; t < patterns->n_terms; t++)
		FOR_GROUP(r)
		{
			const DesignTerm *term = pattern_terms(patterns, group[r]) + t;

			scores[r] += term->x * effects[term->column];
		}
}

/* Adds each pattern's line, times each of its terms, to one block of the sums of the columns. */
static pg_attribute_always_inline void
add_lines(const Patterns *patterns, const int *group, size_t block, const Lanes *lines)
{
	Lanes *sums = by_column(patterns, patterns->sums, block);
	Lanes sum = {0};

	FOR_GROUP(r)
		sum += lines[r];
	sums[0] += sum;
	for (int t = 0; t < patterns->n_terms; t++)
	{
		int columns[GROUP];
		Lanes products[GROUP];
		int differ = 0;

		FOR_GROUP(r)
		{
			const DesignTerm *term = pattern_terms(patterns, group[r]) + t;

			columns[r] = term->column;
			products[r] = term->x * lines[r];
			differ |= columns[r] ^ columns[0];
		}
		if (differ != 0)
		{
			FOR_GROUP(r)
				sums[columns[r]] += products[r];
			continue;
		}
		/* A number usually has one column, whose sum need not go through memory for each row. */
		sum = (Lanes){0};
		FOR_GROUP(r)
			sum += products[r];
		sums[columns[0]] += sum;
	}
}

/*
 * Takes the patterns from "first" on, repeating the last with no weight if they run out. Sets their
 * offsets, and leaves their shares, not yet divided by their totals, in "priors".
 */
static pg_attribute_always_inline void
exponentiate(const Patterns *patterns, int first, int *group, double *weights, double *totals)
{
	Lanes *shares = patterns->priors;
	double largest[GROUP];

	CHECK_FOR_INTERRUPTS();
	FOR_GROUP(r)
	{
		group[r] = Min(first + r, patterns->n - 1);
		weights[r] = first + r < patterns->n ? patterns->weights[first + r] : 0;
	}
	for (size_t block = 0; block < patterns->blocks; block++)
	{
		Lanes scores[GROUP];

		find_scores(patterns, group, block, scores);
		FOR_GROUP(r)
			shares[block * GROUP + r] = scores[r];
	}
	group_exponentiate(shares, patterns->membership->k, largest, totals);
	for (int r = 0; r < GROUP; r += LANES)
	{
		Lanes logs = *(Lanes *) (totals + r);

		lanes_log(&logs);
		*(Lanes *) (patterns->offsets + first + r) = *(Lanes *) (largest + r) + logs;
	}
}

WIDEST_LANES static void
sum_shares(const Patterns *patterns)
{
	for (int first = 0; first < patterns->n; first += GROUP)
	{
		int group[GROUP];
		double weights[GROUP];
		double totals[GROUP];

		exponentiate(patterns, first, group, weights, totals);
		FOR_GROUP(r)
			weights[r] /= totals[r];
		for (size_t block = 0; block < patterns->blocks; block++)
		{
			Lanes lines[GROUP];

			FOR_GROUP(r)
				lines[r] = weights[r] * patterns->priors[block * GROUP + r];
			add_lines(patterns, group, block, lines);
		}
	}
}

double
patterns_settle(const Patterns *patterns, double *fitted, double *shares)
{
	const Membership *membership = patterns->membership;
	const double *parameter = membership->parameters;

	for (int column = 0; column < membership->n_columns; column++)
		for (int c = 1; c < membership->k; c++)
			*column_cell(patterns, patterns->effects, column, c) = *parameter++;
	clear_sums(patterns);
	sum_shares(patterns);
	set_zero(fitted, membership->size);
	collect_sums(patterns, fitted);
	for (int c = 0; c < membership->k; c++)
		shares[c] = *column_cell(patterns, patterns->sums, 0, c) / patterns->total;
	return dot(patterns->weights, patterns->offsets, patterns->n);
}

void
pattern_shares(const Patterns *patterns, int pattern, double *shares)
{
	const DesignTerm *terms = pattern_terms(patterns, pattern);

	for (int c = 0; c < patterns->membership->k; c++)
	{
		double score = *column_cell(patterns, patterns->effects, 0, c);

		for (int t = 0; t < patterns->n_terms; t++)
			score += terms[t].x * *column_cell(patterns, patterns->effects, terms[t].column, c);
		shares[c] = exp(score - patterns->offsets[pattern]);
	}
}

/* Among the products: a line for each class but the first, for two columns in order. */
static inline size_t
product_start(const Patterns *patterns, int a, int b)
{
	return ((size_t) b * (b + 1) / 2 + a) * (patterns->membership->k - 1) * patterns->blocks;
}

/* Adds the products of every two of a pattern's columns and every two of its shares. */
static pg_attribute_always_inline void
add_products(const Patterns *patterns, int pattern, double weight, const Lanes *shares,
			 Lanes *products)
{
	const DesignTerm *terms = pattern_terms(patterns, pattern);
	size_t k = patterns->membership->k;
	size_t blocks = patterns->blocks;

	for (int s = -1; s < patterns->n_terms; s++)
	{
		DesignTerm one = s < 0 ? (DesignTerm){0, 1} : terms[s];

		for (int t = s; one.column >= 0 && t < patterns->n_terms; t++)
		{
			DesignTerm other = t < 0 ? one : terms[t];
			Lanes *sums;

			if (other.column < 0)
				continue;
			sums = products + product_start(patterns, one.column, other.column);
			for (size_t c = 1; c < k; c++)
			{
				double scale = weight * one.x * other.x * shares[c / LANES * GROUP][c % LANES];

				for (size_t b = 0; b < blocks; b++)
					*sums++ += scale * shares[b * GROUP];
			}
		}
	}
}

WIDEST_LANES static void
sum_products(const Patterns *patterns, Lanes *products)
{
	for (int first = 0; first < patterns->n; first += GROUP)
	{
		int group[GROUP];
		double weights[GROUP];
		double totals[GROUP];

		exponentiate(patterns, first, group, weights, totals);
		for (int r = 0; r < GROUP; r++)
			add_products(patterns, group[r], weights[r] / (totals[r] * totals[r]),
						 patterns->priors + r, products);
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
find_priors(const Patterns *patterns, const int *of_rows, int n_rows)
{
	for (size_t block = 0; block < patterns->blocks; block++)
	{
		Lanes *priors = patterns->priors + block * DATASET_BATCH_ROWS;

		for (int first = 0; first < n_rows; first += GROUP)
		{
			Lanes scores[GROUP];

			find_scores(patterns, of_rows + first, block, scores);
			FOR_GROUP(r)
				scores[r] -= patterns->offsets[of_rows[first + r]];
			FOR_GROUP(r)
				priors[first + r] = scores[r];
		}
	}
}

WIDEST_LANES static void
sum_posteriors(const Patterns *patterns, const int *of_rows, int n_rows)
{
	for (int first = 0; first < n_rows; first += GROUP)
		for (size_t block = 0; block < patterns->blocks; block++)
			add_lines(patterns, of_rows + first, block,
					  patterns->posteriors + block * DATASET_BATCH_ROWS + first);
}

/* A last group runs past the batch, into rows whose posteriors stay 0. */
double
patterns_expect(const Patterns *patterns, Star *star, const Batch *batch, int index, bool *done,
				double *sums)
{
	const int *of_rows = patterns->pattern_of + patterns->batch_starts[index];
	double log_likelihood;

	find_priors(patterns, of_rows, batch->n_rows);
	log_likelihood = star_expect_given(star, batch, done, patterns->priors, patterns->posteriors);
	clear_sums(patterns);
	sum_posteriors(patterns, of_rows, batch->n_rows);
	collect_sums(patterns, sums);
	return log_likelihood;
}
