/*
 * Any number of rows as lists of slots, in pages that go to a temporary file past their budget.
 */
#ifndef BAYES_SLOT_PAGES_H
#define BAYES_SLOT_PAGES_H

#include "base/spool.h"
#include "data/rows/rows.h"
#include "learn/logit/slot_rows.h"
#include "learn/logit/slot_tally.h"
#include "model/logit/logit.h"

typedef struct SlotPages
{
	SlotRows page; /* the one last read */
	bool has_offsets;
	Spool *spool;
	SlotTally tally; /* of the rows of the source, whatever their weights */
} SlotPages;

/* The rows are in no particular order, and their offsets are what the logit's trees give them. */
extern SlotPages *slot_pages_build(const Rows *rows, int target, const Logit *logit,
								   const int *usual);

/* Pages are numbered from 0; NULL after the last. Each is valid until the next is read. */
extern const SlotRows *slot_pages_read(SlotPages *pages, int index);

/* Sets the shares of the trees' splits from these rows, and the rows' offsets from the trees. */
extern void forest_meet_rows(Forest *forest, SlotRows *rows);

#endif
