/*
 * The rows of a table, held whole and also as a survey.
 */
#ifndef BAYES_SOURCE_H
#define BAYES_SOURCE_H

#include "data/read/reader.h"
#include "learn/imputation/survey.h"

/* A row of the survey. A row of the table with a frequency has that many. */
typedef struct Respondent
{
	uint64 answers;	 /* a hash of its coded values */
	uint64 contents; /* and of all its cells */
	int32 record;
	int32 coded; /* its place among the coded rows */
} Respondent;

typedef struct Source
{
	TupleDesc descriptor;
	Reader *reader;
	double bytes;

	int n_records;
	HeapTupleHeader *records;
	Datum *cells; /* record by record */
	bool *nulls;

	/* NULL if the reader took no row. The order of its rows follows from their contents. */
	Survey *survey;
	Respondent *respondents;
} Source;

extern Source *source_read(Oid table, const Json *options);
extern void source_require(Source *source, double more_bytes);

#endif
