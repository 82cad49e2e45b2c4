/*
 * Questions that only some were asked, and the filter question that chose them, from the sample of
 * rows.
 */
#include "assess/codebook/codebook.h"

#define MOST_FILTER_VALUES 15
#define MOST_STATES 30
#define FEWEST_ROWS 10

/* Of the rows that a filter lets through, the most that may still have no answer. */
#define MOST_UNANSWERED 0.15
/* Of the answers, the most that may come from rows that it stops. */
#define MOST_STRAYS 0.02

typedef struct Sample
{
	int n;
	double *counts;
	uint8 **columns; /* the codes of each */
} Sample;

/* The rows with each value of a filter, without an answer and with one. */
typedef double Crossing[LAST_CODE + 1][2];

static Sample
sample_by_column(const Census *census)
{
	Kept **rows = distinct_list(&census->sample);
	Sample sample = {census->sample.n, new_array(double, census->sample.n),
					 new_array(uint8 *, census->n)};

	for (int r = 0; r < sample.n; r++)
		sample.counts[r] = (double) rows[r]->count;
	for (int c = 0; c < census->n; c++)
	{
		CHECK_FOR_INTERRUPTS();
		sample.columns[c] = new_array(uint8, sample.n);
		for (int r = 0; r < sample.n; r++)
			sample.columns[c][r] = (uint8) rows[r]->bytes[c];
	}
	return sample;
}

/*
 * A code for no answer counts as a gap. With many values the later ones share a code, and which
 * those are depends on the order of the rows, so then only blanks count.
 */
static void
mark_answered(const Entry *entry, const uint8 *codes, int n, bool *answered)
{
	bool is_gap[LAST_CODE + 1] = {[BLANK_CODE] = true};

	for (int i = 0; i < entry->n_codes && entry->tally->n_codes < LAST_CODE; i++)
		is_gap[entry->codes[i]->code] = true;
	for (int r = 0; r < n; r++)
		answered[r] = !is_gap[codes[r]];
}

static bool
is_asked(const double *rows)
{
	return rows[true] > rows[false];
}

/* The rows that the filter gets wrong; or infinity, as soon as they are more than "allowed". */
static double
cross(const Sample *sample, const bool *answered, int filter, int n_codes, double allowed,
	  Crossing crossing)
{
	const uint8 *codes = sample->columns[filter];
	double wrong = 0;

	memset(crossing, 0, (n_codes + 1) * sizeof(crossing[0]));
	for (int start = 0; start < sample->n && wrong <= allowed; start += 64)
	{
		for (int r = start; r < Min(start + 64, sample->n); r++)
			crossing[codes[r]][answered[r]] += sample->counts[r];
		wrong = 0;
		for (int code = 0; code <= n_codes; code++)
			wrong += Min(crossing[code][false], crossing[code][true]);
	}
	return wrong <= allowed ? wrong : INFINITY;
}

/* Sharing a question's gaps is not enough: one answer must lead to it, and another stop it. */
static bool
is_filter(const Entry *filter, Crossing crossing, double answers)
{
	bool leads = false;
	double stopped = 0;
	double strays = 0;

	for (int code = 0; code <= filter->tally->n_codes; code++)
		strays += is_asked(crossing[code]) ? 0 : crossing[code][true];
	for (int i = 0; i < filter->n_answers; i++)
	{
		const double *rows = crossing[filter->answers[i]->code];

		leads |= is_asked(rows);
		stopped += rows[true] <= MOST_STRAYS * rows[false] ? rows[false] : 0;
	}
	if (filter->is_ticked_or_blank && !is_asked(crossing[BLANK_CODE]) &&
		filter->cells < 1.5 * answers)
		stopped += crossing[BLANK_CODE][false];
	return leads && stopped >= FEWEST_ROWS && strays <= MOST_STRAYS * answers;
}

static const char *
condition(const Entry *filter, Crossing crossing)
{
	Kept **asked = new_array(Kept *, filter->n_answers + filter->n_codes);
	int n = 0;

	for (int i = 0; i < filter->n_answers + filter->n_codes; i++)
	{
		Kept *value =
			i < filter->n_answers ? filter->answers[i] : filter->codes[i - filter->n_answers];

		if (is_asked(crossing[value->code]))
			asked[n++] = value;
	}
	return psprintf("Asked only where \"%s\" is %s%s.", filter->tally->name,
					listed(value_list(asked, n)),
					is_asked(crossing[BLANK_CODE]) ? " or blank" : "");
}

/* Says who was asked, or returns NULL. The nearest earlier question wins a tie. */
static const char *
explain_gaps(const Codebook *codebook, const Sample *sample, int column, bool *answered)
{
	const char *best = NULL;
	double rows[2] = {0};
	double allowed;
	Crossing crossing;

	mark_answered(&codebook->entries[column], sample->columns[column], sample->n, answered);
	for (int r = 0; r < sample->n; r++)
		rows[answered[r]] += sample->counts[r];
	if (Min(rows[false], rows[true]) < FEWEST_ROWS)
		return NULL;
	allowed = fmin(MOST_UNANSWERED * rows[true], 0.3 * rows[false]);
	for (int step = 1; step < codebook->n && (step <= column || best == NULL); step++)
	{
		int f = step <= column ? column - step : step;
		const Entry *filter = &codebook->entries[f];
		double wrong;

		CHECK_FOR_INTERRUPTS();
		/* A later column can be a filter, such as a sample's country, but seldom is. */
		if (f > column)
			allowed = fmin(allowed, MOST_STRAYS * Min(rows[false], rows[true]));
		if (filter->is_settled || filter->tally->n_codes > MOST_FILTER_VALUES ||
			filter->tally->type.is_array || filter->tally->type.form == CELL_TSVECTOR ||
			filter->tally->type.form == CELL_OTHER)
			continue;
		wrong = cross(sample, answered, f, filter->tally->n_codes, allowed, crossing);
		if (isinf(wrong) || !is_filter(filter, crossing, rows[true]))
			continue;
		best = condition(filter, crossing);
		allowed = wrong - 1;
	}
	return best;
}

void
find_routing(Codebook *codebook)
{
	Sample sample = sample_by_column(codebook->census);
	bool *answered = new_array(bool, sample.n);
	double rows = (double) codebook->census->rows;

	for (int c = 0; c < codebook->n; c++)
	{
		Entry *entry = &codebook->entries[c];
		const CellType *type = &entry->tally->type;
		const char *who;

		if (entry->is_settled || entry->is_ticked_or_blank || entry->cells > 0.98 * rows)
			continue;
		who = explain_gaps(codebook, &sample, c, answered);
		if (who == NULL && entry->cells < rows / 2 && rows >= 2 * FEWEST_ROWS)
			entry_add(entry, "routed", REMEDY_NONE,
					  psprintf("Only %.0f%% of the rows answer it, and no one column says which. "
							   "If that is not by chance, list it in \"missing_as_state\".",
							   100 * entry->cells / rows));
		if (who == NULL)
			continue;
		if (entry->is_target)
			entry_add(entry, "routed", REMEDY_NONE,
					  psprintf("%s A model of it describes only those rows.", who));
		else if (entry->is_measured || entry->distinct > MOST_STATES || type->is_array ||
				 type->form == CELL_TSVECTOR)
			entry_add(entry, "routed", REMEDY_NONE,
					  psprintf("%s Its figures describe only those rows.", who));
		else
			entry_add(entry, "routed", REMEDY_GAP_IS_STATE,
					  psprintf("%s Having no answer becomes a state.", who));
	}
}
