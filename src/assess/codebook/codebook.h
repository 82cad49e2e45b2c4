/*
 * What each column of a raw table seems to be, and what to do about it. The values decide; a name
 * or a label only lowers the evidence needed.
 */
#ifndef BAYES_CODEBOOK_H
#define BAYES_CODEBOOK_H

#include "assess/codebook/census.h"

#include "nodes/pg_list.h"

#define MOST_POINTS 11 /* of a rating, from 0 to 10 */

/* What a finding asks of a learner. */
typedef enum Remedy
{
	REMEDY_NONE,
	REMEDY_EXCLUDE,
	REMEDY_WEIGHT,
	REMEDY_DESIGN,	/* with options in place of labels */
	REMEDY_MISSING, /* with labels */
	REMEDY_STATES,	/* with labels */
	REMEDY_GAP_IS_STATE,
	REMEDY_CATEGORICAL,
	REMEDY_CONTINUOUS,
	REMEDY_NORMALIZE
} Remedy;

typedef struct Finding
{
	const char *name;
	const char *advice;
	Remedy remedy;
	const Json *labels;
	bool is_urgent; /* no option mends it, and a model would be wrong */
} Finding;

typedef struct Entry
{
	const Tally *tally;
	const char *hints; /* the name, as plain words */
	bool is_target;
	bool is_settled; /* it is not a variable, so nothing more need be found */

	/* The values kept, numbers first and in order: the answers, and the codes for no answer. */
	Kept **answers;
	int n_answers;
	Kept **codes;
	int n_codes;

	/* Of the answers, whether kept or not. */
	double cells;
	double number_cells;
	double distinct;
	double low;
	double high;

	bool is_checkbox;
	bool is_ticked_or_blank;
	bool is_measured; /* a number to every learner */
	List *findings;
} Entry;

typedef struct Codebook
{
	const Census *census;
	int n;
	Entry *entries;
} Codebook;

/* findings.c */
extern Codebook *codebook_create(const Census *census, const char *target);

/* entry.c */
extern void entry_init(Entry *entry, const Tally *tally);
extern Finding *entry_add(Entry *entry, const char *name, Remedy remedy, const char *advice);
extern Finding *entry_exclude(Entry *entry, const char *name, const char *reason);
extern bool entry_is_named(const Entry *entry, const char *names);
extern bool entry_is_numbered_name(const Entry *entry);
extern const char *value_text(const Kept *value);
extern Json *value_list(Kept *const *values, int n);
extern const char *listed(const Json *labels);

/* codes.c; the values are those of Entry.answers, before the codes leave them. */
extern void mark_codes(const Tally *tally, Kept *const *values, int n, bool *is_code);

/* weights.c */
extern int named_weight(const char *words);
extern const char *weight_obstacle(const Entry *entry, int64 rows);
extern void find_weights(Codebook *codebook);

/* roles.c, sample_design.c, fieldwork.c and routing.c */
extern void find_role(Entry *entry, double rows);
extern void find_design(Codebook *codebook);
extern void find_fieldwork(Codebook *codebook);
extern void find_routing(Codebook *codebook);

/* suggestion.c */
extern Json *finding_options(const Entry *entry, const Finding *finding); /* or NULL */
extern Json *codebook_options(const Codebook *codebook);

#endif
