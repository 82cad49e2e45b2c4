/*
 * What one read of a table keeps: each column's values, and a sample of the rows.
 */
#ifndef BAYES_CENSUS_H
#define BAYES_CENSUS_H

#include "assess/codebook/distinct.h"
#include "assess/codebook/metadata.h"
#include "data/read/cell.h"

/* In the sample of rows a cell is its value's code. The later values of a column share one. */
#define BLANK_CODE 0
#define LAST_CODE 255

/* A longer text is kept clipped, so no option can name it. */
#define LONGEST_VALUE 250

typedef enum ValueForm
{
	VALUE_NUMBER,	 /* which a learner can read */
	VALUE_FORMATTED, /* a number that it cannot, such as 1,5 or $20 */
	VALUE_TIME,
	VALUE_WORDS,
	VALUE_LONG,
	VALUE_SUSPECT,	/* a number that often is a code, such as -1 or 99 */
	VALUE_REFUSAL,	/* words that often are one */
	VALUE_DECLARED, /* missing by the metadata, or infinite */
	VALUE_HEADER,
	N_VALUE_FORMS
} ValueForm;

typedef struct Extreme
{
	double number;
	int64 count;
} Extreme;

typedef struct Tally
{
	const char *name;
	const char *label; /* or NULL */
	CellType type;
	int16 length;
	bool by_value;
	bool is_key;
	Declared declared;

	int64 answered;
	int64 forms[N_VALUE_FORMS]; /* the cells of each */

	/* Apart, so that a few codes or words are all kept, however many the numbers are. */
	Distinct numbers;
	Distinct words;
	Distinct codes;
	int n_codes; /* given out for the sample of rows */

	/* Of the cells of form VALUE_NUMBER. */
	Extreme low;
	Extreme high;
	bool has_fractions;
	double moments[3]; /* with the suspects */
} Tally;

typedef struct Census
{
	MemoryContext context;
	int n;
	Tally *tallies;
	int64 rows;
	Distinct sample; /* of the rows; the bytes of each are its cells' codes */
	uint8 *row;
} Census;

static inline bool
tally_is_text(const Tally *tally)
{
	return !tally->type.is_array &&
		   (tally->type.form == CELL_TEXT || tally->type.form == CELL_PADDED);
}

static inline bool
tally_is_number(const Tally *tally)
{
	return !tally->type.is_array && form_is_number(tally->type.form);
}

static inline bool
tally_is_exact(const Tally *tally)
{
	return tally->numbers.level == 0 && tally->words.level == 0 && tally->codes.level == 0;
}

/* The caller describes each column in its tally, down to "declared". */
extern Census *census_create(int n_columns);

/* Call it in a short-lived memory context. */
extern void census_add(Census *census, const Datum *cells, const bool *nulls);
extern double tally_distinct(const Tally *tally);

/* Whether it is often a code for no answer, such as -1 or 99. */
extern bool number_is_suspect(double x);

#endif
