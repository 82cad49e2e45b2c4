/*
 * Adding each scored row to the sums and score bins of an evaluation.
 */
#include "assess/evaluation.h"

#include "common/hashfn.h"
#include "math/special.h"

/* Bins for each unit of log-odds near zero; further out they widen in proportion. */
#define BINS_PER_UNIT 16384
#define MAX_LOG_ODDS 800

#define SH_PREFIX scores
#define SH_ELEMENT_TYPE ScoreBin
#define SH_KEY_TYPE uint64
#define SH_KEY key
#define SH_HASH_KEY(table, key)                                                                    \
	hash_combine(murmurhash32((uint32) (key)), murmurhash32((key) >> 32))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

Evaluation *
evaluation_create(const char *const *labels, int n_classes, bool rescaled, bool has_costs)
{
	Evaluation *evaluation = new_object(Evaluation);

	*evaluation = (Evaluation){n_classes, new_array(const char *, n_classes), rescaled, has_costs};
	memory_require((double) evaluation_sums(evaluation) * sizeof(double), "the confusion matrix",
				   "use fewer classes");
	for (int s = 0; s < n_classes; s++)
		evaluation->labels[s] = pstrdup(labels[s]);
	evaluation->sums = new_array(double, evaluation_sums(evaluation));
	evaluation->bins = scores_create(CurrentMemoryContext, 16, NULL);
	return evaluation;
}

void
evaluation_require_labels(const Evaluation *evaluation, const char *const *labels, int n)
{
	bool same = n == evaluation->n_classes;

	for (int s = 0; same && s < n; s++)
		same = strcmp(labels[s], evaluation->labels[s]) == 0;
	if (!same)
		bad_argument(errmsg("the models being evaluated together have different classes"),
					 errhint("GROUP BY the model, or declare the classes in option \"states\" when "
							 "training."));
}

void
evaluation_add_bin(Evaluation *evaluation, const ScoreBin *bin)
{
	bool found;
	ScoreBin *kept = scores_insert(evaluation->bins, bin->key, &found);

	if (!found)
	{
		*kept = (ScoreBin){.key = bin->key, .lowest = 1, .status = kept->status};
		memory_require(3.0 * sizeof(ScoreBin) * evaluation->bins->members, "the scores",
					   "use fewer classes");
	}
	kept->positive += bin->positive;
	kept->negative += bin->negative;
	kept->predicted += bin->predicted;
	kept->lowest = Min(kept->lowest, bin->lowest);
}

/* "rest" is the probability of the other classes, which is more exact than one less the score. */
static uint64
bin_key(int class, double score, double rest)
{
	double log_odds =
		score > 0 ? fmax(fmin(log(score / rest), MAX_LOG_ODDS), -MAX_LOG_ODDS) : -MAX_LOG_ODDS;
	double bin = rint(BINS_PER_UNIT * copysign(log1p(fabs(log_odds)), log_odds));

	return (uint64) class << 32 | (uint32) (bin + 0x1p31);
}

void
evaluation_add(Evaluation *evaluation, const Outcome *outcome)
{
	int n = evaluation->n_classes;
	const double *posterior = outcome->posterior;
	double weight = outcome->weight;
	double *sums = evaluation->sums;
	bool ruled_out = outcome->log_probability == -INFINITY;
	double squares = outcome->actual < 0;

	for (int s = 0; s < n; s++)
	{
		double score = posterior != NULL ? fmin(posterior[s], 1) : 1.0 / n;
		double rest = score > 0.5 && posterior != NULL
						  ? sum_of(posterior, s) + sum_of(posterior + s + 1, n - s - 1)
						  : 1 - score;
		bool right = s == outcome->actual;

		squares += right ? rest * rest : score * score;
		evaluation_add_bin(evaluation, &(ScoreBin){bin_key(s, score, rest), right ? weight : 0,
												   right ? 0 : weight, weight * score, score});
	}
	sums[SUM_ROWS]++;
	sums[SUM_WEIGHT] += weight;
	sums[SUM_LOG_LOSS] += weight * (ruled_out ? RULED_OUT_LOSS : -outcome->log_probability);
	sums[SUM_BRIER] += weight * squares;
	sums[SUM_COST] += weight * outcome->cost;
	sums[SUM_RULED_OUT] += ruled_out;
	sums[N_SUMS + (size_t) (outcome->actual < 0 ? n : outcome->actual) * (n + 1) +
		 (posterior == NULL ? n : outcome->predicted)] += weight;
}

static inline int
compare_bins(const ScoreBin *a, const ScoreBin *b)
{
	uint64 x = a->key ^ PG_UINT32_MAX;
	uint64 y = b->key ^ PG_UINT32_MAX;

	return (x > y) - (x < y);
}

#define ST_SORT sort_bins
#define ST_ELEMENT_TYPE ScoreBin
#define ST_COMPARE(a, b) compare_bins(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

ScoreBin *
evaluation_bins(const Evaluation *evaluation, int *n)
{
	ScoreBin *bins = new_array(ScoreBin, evaluation->bins->members);
	scores_iterator iterator;
	const ScoreBin *bin;

	*n = 0;
	scores_start_iterate(evaluation->bins, &iterator);
	while ((bin = scores_iterate(evaluation->bins, &iterator)) != NULL)
		bins[(*n)++] = *bin;
	sort_bins(bins, *n);
	return bins;
}
