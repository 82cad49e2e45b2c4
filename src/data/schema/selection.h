/*
 * Which columns a learner uses, and what kind of variable each becomes.
 */
#ifndef BAYES_SELECTION_H
#define BAYES_SELECTION_H

#include "base/options.h"
#include "data/read/cell.h"

#define DEFAULT_MAX_STATES 1000
#define MAX_STATES 1000000

extern const OptionSpec column_options[];
extern const OptionSpec weight_options[];

/* How learners differ in reading the same rows under the same options. */
typedef struct Reading
{
	bool needs_target;	  /* the target is categorical, and rows without it are skipped */
	bool target_is_class; /* it is categorical even if its type is a float */
	bool ordered_numbers; /* integers, dates, timestamps and JSON numbers are numbers, not states */
} Reading;

typedef struct Selection
{
	Reading reading;
	const Json *options;
	const char *target; /* or NULL */
	const char *weight; /* or NULL */
	const char *steps;	/* the one column of a sequence learner, or NULL */
	int max_states;
	bool listed;	   /* only the names in "chosen" are used */
	Dictionary chosen; /* by the structure or by "columns" */
	Json *mentions;	   /* from each column that an option names, to that option */
} Selection;

extern Selection *selection_create(const Json *options, Reading reading);
extern const char *weight_column(const Json *options);
extern bool selection_wants(const Selection *selection, const char *name);
extern bool selection_sets_kind(const Selection *selection, const char *name);
extern Variable *selection_add(const Selection *selection, Schema *schema, const char *name,
							   const CellType *type);
extern void selection_add_hidden(const Selection *selection, Schema *schema);

#endif
