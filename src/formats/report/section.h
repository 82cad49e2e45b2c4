/*
 * What the sections of a report share.
 *
 * A page has its findings first, then the evidence, and last how the model was fitted. A section
 * writes its evidence to "out", and adds a finding for each conclusion that a client should read.
 * What a model does not hold, such as an evaluation, reaches a section through "options".
 */
#ifndef BAYES_SECTION_H
#define BAYES_SECTION_H

#include "formats/report/html.h"
#include "math/ranking.h"
#include "model/model.h"

/* No further table is begun once the page is this long. */
#define REPORT_BYTES 1000000

/* Of every interval and test. */
#define REPORT_LEVEL 0.95

/* The rows that the SQL function of this name gives for a model: objects that leave out NULLs. */
typedef const Json *(*ModelRows)(const Model *model, const char *function);

typedef struct Report
{
	StringInfo out;
	StringInfo findings; /* NULL for a member of an average, which has none */
	StringInfo offers;
	ModelRows rows_of;
	const Json *options; /* checked against report_options */
	int most_rows;
	int most_tables;
	double min_base; /* both are for withholding.h */
	double min_count;
	int level; /* of a section's heading */
} Report;

/* A sentence or two in plain words. Findings are listed in the order in which they are added. */
extern void report_finding(const Report *report, const char *format, ...) pg_attribute_printf(2, 3);

/* The most rows of a table with so many columns. */
extern int table_rows(const Report *report, int n_columns);

/* Adds to the page's last line, which says how to get more. Both are markup. */
extern void report_offer(const Report *report, const char *what, const char *how);

/* A field of any JSON, or of NULL: NaN or an empty array unless it is there, and of that type. */
extern double number_in(const Json *object, const char *key);
extern const Json *items_in(const Json *object, const char *key);

/* The model that an option holds, as to_jsonb writes it; or NULL. */
extern const Model *report_option_model(const Report *report, const char *name);

/*
 * The words to show, not yet escaped: the label if there is one, or else the name or code. A hidden
 * variable's state that is only a number reads "Segment 2".
 */
extern const char *question_text(const Variable *var);
extern const char *answer_text(const Variable *var, int state);

/* The answers that make one configuration of a family's parents, such as "North / Female". */
extern const char *group_text(const Model *model, const Family *family, int config);

/* The same for the names in a function's rows. A name that the model lacks is returned as it is. */
extern const char *question_named(const Model *model, const char *variable);
extern const char *answer_named(const Model *model, const char *variable, const char *state);

/* For a sentence: markup that sets the words apart from those around them. */
extern const char *question_markup(const Variable *var);
extern const char *answer_markup(const Variable *var, int state);

#endif
