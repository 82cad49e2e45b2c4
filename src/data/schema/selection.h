/*
 * Which columns a learner uses, and what kind of variable each becomes.
 */
#ifndef BAYES_SELECTION_H
#define BAYES_SELECTION_H

#include "base/options.h"
#include "data/read/cell.h"
#include "data/schema/naming.h"

#define DEFAULT_MAX_STATES 1000
#define MAX_STATES 1000000
#define MAX_MISSING_CODES 1000

/* So many numbers, read as states, may well be amounts. */
#define MANY_NUMBERED_STATES 24

#define LABEL_OPTIONS                                                                              \
	{"labels", OPTION_OBJECT, "{\"q1\": \"How satisfied are you?\"}"},                             \
	{                                                                                              \
		"state_labels", OPTION_OBJECT, "{\"q1\": {\"1\": \"Not at all\"}}"                         \
	}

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
	Naming *naming;
	bool listed;		   /* the structure, "columns" or "steps" says which columns are used */
	Dictionary structured; /* the names in the structure */
	Json *mentions;		   /* from each column that an option names exactly, to that option */
	const Dictionary *withheld; /* columns that are never used; or NULL */
} Selection;

extern Selection *selection_create(const Json *options, Reading reading);
extern void selection_start(Selection *selection, const Dictionary *columns);
extern void selection_require_columns(const Selection *selection, const Dictionary *columns);
extern void require_column(const Dictionary *columns, const char *name, const char *option);
extern const char *weight_column(const Json *options);
extern bool selection_wants(const Selection *selection, const char *name);

/* In declaration.c. */
extern bool selection_names_kind(const Selection *selection, const char *name);
extern bool selection_sets_kind(const Selection *selection, const char *name);
extern Variable *selection_add(const Selection *selection, Schema *schema, const char *name,
							   const CellType *type, const char *comment);
extern void selection_add_hidden(const Selection *selection, Schema *schema);

#endif
