/*
 * One part of a classifier's rows: those of a shard, or all those of this process. It answers
 * requests, and the same code does so in both cases.
 */
#ifndef BAYES_PART_H
#define BAYES_PART_H

#include "learn/logit/slot_slices.h"

typedef struct RowPart
{
	Rows rows; /* with their weights as given; each knows its class */
	int target;
	const Logit *logit; /* its slots and trees; NULL until the sample has been fitted */

	MemoryContext context; /* of the pages, which are built when first needed */
	SlotPages *pages;
	SlotSlices *slices; /* of the pages; whoever asks for sums must end them */
} RowPart;

/* Appends to "answer". */
extern void part_answer(RowPart *part, StringInfo request, StringInfo answer);

#endif
