/*
 * The warning about columns whose values are mostly not states of the model.
 *
 * A scoring function never learns which row is its last, so the columns are judged each time the
 * number of rows has doubled, for the first few thousand. Until then a cell that matches nothing
 * stays out of the cache of codes, so that every one is counted.
 */
#include "data/read/reader.h"

#include "base/culprits.h"
#include "port/pg_bitutils.h"

#define FIRST_TRIAL 5
#define LAST_TRIAL (FIRST_TRIAL << 9)
#define MANY_VALUES 80

/* A few rows of one new state are ordinary, as at the head of a sorted table. */
static bool
mostly_unmatched(const Coder *coder, int rows)
{
	if (coder->var->kind == VAR_WORDS || coder->var->truncated)
		return false;
	if (coder->matched == 0)
		return coder->unmatched >= (coder->unmatched_vary ? FIRST_TRIAL : MANY_VALUES);

	/* Matches that the cache served were not counted, so any other row is taken for one. */
	return coder->unmatched >= MANY_VALUES &&
		   2 * coder->unmatched > Max(rows, coder->matched + coder->unmatched);
}

static void
warn_of_unmatched(const Reader *reader)
{
	const Coder *first = NULL;
	Culprits columns = {0};

	for (const Coder *coder = reader->coders; coder < reader->coders + reader->n_coders; coder++)
		if (mostly_unmatched(coder, reader->trial_rows) &&
			notice_is_new(reader->notices, "unmatched", coder->var->name) &&
			culprits_add(&columns, coder->var->name))
			first = coder;
	if (first == NULL)
		return;
	ereport(WARNING, errcode(ERRCODE_WARNING),
			errmsg("most values of %s match no state of the model", culprits_text(&columns)),
			errdetail("In the first %d rows, \"%s\" has values such as \"%s\", but its states are "
					  "such as \"%s\".",
					  reader->trial_rows, clipped(first->var->name), first->first_unmatched,
					  first->var->n_states > 0 ? clipped(first->var->states[0]) : ""),
			errhint("Code the values as in training. For numbers, give bayes.import option "
					"\"bins\"; leave an identifier out in training."));
}

void
reader_try_row(Reader *reader)
{
	int rows = ++reader->trial_rows;

	if (rows % FIRST_TRIAL == 0 && pg_popcount32(rows / FIRST_TRIAL) == 1)
		warn_of_unmatched(reader);
	reader->on_trial = rows < LAST_TRIAL;
}
