/*
 * Notices for columns that are probably not being read as their owner means.
 */
#include "data/count/counter.h"

#include "base/culprits.h"
#include "base/options.h"
#include "data/schema/naming.h"
#include "data/schema/selection.h"
#include "lib/stringinfo.h"
#include "math/special.h"
#include "port/pg_bitutils.h"
#include "utils/json.h"

/* With fewer rows for each value, a few whole values may be chance. */
#define ROWS_PER_WHOLE_VALUE 10
/* Frequencies nearly always include some small ones; weights that expand to a population do not. */
#define LEAST_EXPANSION 20
#define MOST_SPLITS 10

static bool
is_all_unknown(const Variable *var, const Family *family)
{
	if (kind_is_bag(var->kind))
		return family_total(family) == 0;
	return kind_is_number(var->kind) ? var->margin[0] == 0
									 : sum_of(var->margin, var->n_states) == 0;
}

static bool
has_many_numbers(const Variable *var)
{
	int numbers = 0;
	double x;

	if (step_kind(var->kind) != VAR_CATEGORICAL || var->order == ORDER_DECLARED ||
		var->n_states < MANY_NUMBERED_STATES)
		return false;
	for (int s = 0; s < var->n_states; s++)
		numbers += label_number(span_of(var->states[s]), &x);
	return numbers >= MANY_NUMBERED_STATES;
}

static bool
has_few_whole_values(const Variable *var, const Counts *counts)
{
	int whole = pg_popcount64(var->whole_values);

	return var->kind == VAR_GAUSSIAN && whole > 1 && whole < 64 &&
		   counts->totals.rows >= ROWS_PER_WHOLE_VALUE * whole;
}

/* Rules out most variables without folding a label, which counts in a query of many groups. */
static bool
initials_differ(const Variable *var)
{
	uint32 seen = 0;

	for (int s = 0; s < var->n_states; s++)
	{
		unsigned letter = ((unsigned char) var->states[s][0] | 0x20U) - 'a';

		if (letter > 'z' - 'a' || (seen >> letter & 1) != 0)
			return false;
		seen |= 1U << letter;
	}
	return true;
}

/* Two states that differ only in case or spacing, as a message names them; or NULL. */
static char *
respelt_states(const Variable *var)
{
	Dictionary folded;

	if (var->normalize || var->order == ORDER_DECLARED || var->kind == VAR_WORDS ||
		initials_differ(var))
		return NULL;
	dictionary_init(&folded, CurrentMemoryContext);
	for (int s = 0; s < var->n_states; s++)
	{
		Span key = label_fold(span_of(var->states[s]), false);
		int earlier = dictionary_find(&folded, key);

		if (earlier >= 0)
			return psprintf("\"%s\" and \"%s\"", clipped(var->states[earlier]),
							clipped(var->states[s]));
		dictionary_add(&folded, key);
	}
	return NULL;
}

static void
notice_spellings(const Schema *schema, Notices *notices)
{
	Culprits respelt = {0};
	const char *example = NULL;

	for (int v = 0; v < schema->n; v++)
	{
		const char *states = respelt_states(schema->vars[v]);

		if (states != NULL && culprits_add(&respelt, schema->vars[v]->name))
			example = states;
	}
	if (culprits_are_new(&respelt, notices, "spelling"))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("%s %s %s, which differ only in case or spacing", culprits_text(&respelt),
					   culprits_word(&respelt, "has the states", "have states such as"), example),
				errhint("Set option \"normalize\": true to count them as one."));
}

static void
notice_kinds(const Counts *counts, Notices *notices)
{
	Culprits many = {0};
	Culprits few = {0};
	int most = 0;

	for (int v = 0; v < counts->schema->n; v++)
	{
		const Variable *var = counts->schema->vars[v];

		if (var->unconfirmed && has_many_numbers(var))
		{
			culprits_add(&many, var->name);
			most = Max(most, var->n_states);
		}
		if (var->unconfirmed && has_few_whole_values(var, counts))
			culprits_add(&few, var->name);
	}
	if (culprits_are_new(&many, notices, "many"))
		ereport(NOTICE,
				errmsg("%s %s %d numbers, each read as a separate state", culprits_text(&many),
					   culprits_word(&many, "has", "have up to"), most),
				errhint("List %s in option \"continuous\", \"bins\" or \"exclude\"; or in "
						"\"categorical\" if that is meant.",
						culprits_word(&many, "it", culprits_json(&many))));
	if (culprits_are_new(&few, notices, "few"))
		ereport(NOTICE,
				errmsg("%s %s only a few whole values, but %s read as Gaussian",
					   culprits_text(&few), culprits_word(&few, "has", "have"),
					   culprits_word(&few, "is", "are")),
				errhint("List %s in option \"categorical\"; or in \"continuous\" if that is meant.",
						culprits_word(&few, "it", culprits_json(&few))));
}

static void
notice_far_codes(const Counts *counts, Notices *notices)
{
	Culprits coded = {0};
	StringInfo option = makeStringInfo();
	const char *example = NULL;

	for (int v = 0; v < counts->schema->n; v++)
	{
		const char *name = counts->schema->vars[v]->name;
		double low;
		double high;
		const char *codes = clues_far_codes(&counts->clues, v, &low, &high);

		if (codes == NULL)
			continue;
		if (culprits_add(&coded, name))
			example = psprintf("Column \"%s\" has %s among values from %g to %g.", name, codes,
							   low + 0.0, high + 0.0);
		else
			appendStringInfoString(option, ", ");
		escape_json(option, name);
		appendStringInfo(option, ": [%s]", codes);
	}
	if (culprits_are_new(&coded, notices, "far code"))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("%s %s, read as %s", culprits_text(&coded),
				   culprits_word(&coded, "has a code far from its scale",
								 "have codes far from their scales"),
				   culprits_word(&coded, "a number", "numbers")),
			errdetail("%s", example),
			errhint("If such a code means no answer, set option \"missing\": {%s}.", option->data));
}

/*
 * About one row for each combination of states, as in a table of counts or of probabilities. Whole
 * counts may also be split, by a column that is left out or among the folds of a validation.
 */
static bool
is_cross_table(const Counts *counts)
{
	double splits = counts->clues.fractional_weights ? 1 : MOST_SPLITS;
	double patterns = 1;

	for (int v = 0; v < counts->schema->n; v++)
		patterns *= counts->schema->vars[v]->kind == VAR_CATEGORICAL
						? (double) Max(counts->schema->vars[v]->n_states, 1)
						: INFINITY;
	return counts->totals.rows <= splits * patterns && patterns <= 2 * counts->totals.rows;
}

static void
notice_weights(const Counts *counts, const char *column, Notices *notices)
{
	const Totals *totals = &counts->totals;
	const Clues *clues = &counts->clues;
	Totals design = {WEIGHTING_SAMPLING, totals->rows, totals->weight, totals->squares};
	bool vary = totals->weight > clues->least_weight * totals->rows * (1 + 1e-9);

	if (column != NULL && vary &&
		(clues->fractional_weights || clues->least_weight >= LEAST_EXPANSION) &&
		!is_cross_table(counts) && notice_is_new(notices, "design weights", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("column \"%s\" looks like design weights, but is read as frequencies",
					   clipped(column)),
				errdetail("Smoothing, intervals and evidence assume a sample of %.0f. As design "
						  "weights, these are worth %.0f rows.",
						  totals->weight, totals_effective_size(&design)),
				errhint("Unless each weight counts identical rows, name the column in option "
						"\"sampling_weight\" in place of \"weight\"."));
}

/*
 * A column in option "columns" that the rows lack has raised an error already, unless they are
 * jsonb.
 */
static void
notice_absent(const Schema *schema, const Json *columns, Notices *notices)
{
	Culprits absent = {0};

	for (int i = 0; columns != NULL && schema->from_json && i < columns->n; i++)
		if (schema_find(schema, columns->items[i]->text) < 0 &&
			!pattern_matches_any(columns->items[i]->text, &schema->names))
			culprits_add(&absent, columns->items[i]->text);
	if (culprits_are_new(&absent, notices, "absent"))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("no row has a value for %s, named in option \"columns\"",
					   culprits_text(&absent)),
				errhint("Check %s spelling and case against jsonb_object_keys of the rows.",
						culprits_word(&absent, "its", "their")));
}

static void
notice_unknown(const Counts *counts, Notices *notices)
{
	Culprits unknown = {0};

	for (int v = 0; v < counts->schema->n; v++)
	{
		const Variable *var = counts->schema->vars[v];

		if (!var->hidden && is_all_unknown(var, counts->families[v]) &&
			(counts->totals.rows > 0 || (v == counts->target && counts->gaps.rows == 0)))
			culprits_add(&unknown, var->name);
	}
	if (culprits_are_new(&unknown, notices, "unknown"))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("%s %s unknown in every row%s", culprits_text(&unknown),
				   culprits_word(&unknown, "is", "are"),
				   counts->totals.weighting != WEIGHTING_NONE ? " that has weight" : ""),
			errhint("Check the source and option \"missing\", or list %s in option \"exclude\".",
					culprits_word(&unknown, "the column", culprits_json(&unknown))));
}

void
notice_mistakes(const Counts *counts, const Json *options, Notices *notices)
{
	const Schema *schema = counts->schema;
	const Variable *target = counts->target >= 0 ? schema->vars[counts->target] : NULL;

	gaps_report(&counts->gaps, schema, counts->totals.rows, notices);
	if (counts->totals.rows > 0)
		notice_absent(schema, json_get(options, "columns"), notices);
	if (target != NULL && !target->hidden && !target->seen)
		fail(ERRCODE_UNDEFINED_COLUMN,
			 errmsg("no row has the key \"%s\", named as the target", target->name),
			 errhint("Check its spelling and case against jsonb_object_keys of the rows."));
	notice_unknown(counts, notices);
	if (counts->totals.rows == 0)
		return;
	notice_spellings(schema, notices);
	notice_kinds(counts, notices);
	if (counts->totals.rows < FEWEST_ROWS_JUDGED)
		return;
	notice_far_codes(counts, notices);
	notice_weights(counts, option_text(options, "weight", NULL), notices);
}
