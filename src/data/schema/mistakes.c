/*
 * Notices for columns that are probably not being read as their owner means.
 */
#include "data/count/counter.h"

#include "data/schema/naming.h"
#include "math/special.h"
#include "port/pg_bitutils.h"

#define DOZENS 24
/* With fewer rows for each value, a few whole values may be chance. */
#define ROWS_PER_WHOLE_VALUE 10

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

	for (int s = 0; step_kind(var->kind) == VAR_CATEGORICAL && var->order != ORDER_DECLARED &&
					s < var->n_states;
		 s++)
		numbers += label_number(span_of(var->states[s]), &x);
	return numbers >= DOZENS;
}

static void
notice_spellings(const Variable *var, Notices *notices)
{
	Dictionary folded;

	dictionary_init(&folded, CurrentMemoryContext);
	for (int s = 0; s < var->n_states; s++)
	{
		Span key = label_fold(span_of(var->states[s]), false);
		int earlier = dictionary_find(&folded, key);

		if (earlier < 0)
		{
			dictionary_add(&folded, key);
			continue;
		}
		if (notice_is_new(notices, "spelling", var->name))
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("column \"%s\" has the states \"%s\" and \"%s\", which differ only in "
						   "case or spacing",
						   var->name, clipped(var->states[earlier]), clipped(var->states[s])),
					errhint("Set option \"normalize\": true to count them as one."));
		return;
	}
}

static void
notice_kind(const Variable *var, const Counts *counts, Notices *notices)
{
	int whole = pg_popcount64(var->whole_values);

	if (has_many_numbers(var) && notice_is_new(notices, "many", var->name))
		ereport(NOTICE,
				errmsg("column \"%s\" has %d numbers, each read as a separate state", var->name,
					   var->n_states),
				errhint("List it in option \"continuous\", \"bins\" or \"exclude\"; or in "
						"\"categorical\" if that is meant."));
	if (var->kind == VAR_GAUSSIAN && whole > 1 && whole < 64 &&
		counts->totals.rows >= ROWS_PER_WHOLE_VALUE * whole &&
		notice_is_new(notices, "few", var->name))
		ereport(
			NOTICE,
			errmsg("column \"%s\" has only a few whole values, but is read as Gaussian", var->name),
			errhint("List it in option \"categorical\"; or in \"continuous\" if that is meant."));
}

void
notice_mistakes(const Counts *counts, const Json *columns, Notices *notices)
{
	gaps_report(&counts->gaps, counts->schema, counts->totals.rows, notices);
	/*
	 * A column in option "columns" that the rows lack has raised an error already, unless they are
	 * jsonb.
	 */
	for (int i = 0;
		 columns != NULL && counts->schema->from_json && counts->totals.rows > 0 && i < columns->n;
		 i++)
		if (schema_find(counts->schema, columns->items[i]->text) < 0 &&
			!pattern_matches_any(columns->items[i]->text, &counts->schema->names) &&
			notice_is_new(notices, "absent", columns->items[i]->text))
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("no row has a value for \"%s\", named in option \"columns\"",
						   clipped(columns->items[i]->text)),
					errhint("Check its spelling and case against jsonb_object_keys of the rows."));
	for (int v = 0; v < counts->schema->n; v++)
	{
		const Variable *var = counts->schema->vars[v];

		if (var->hidden || (counts->totals.rows == 0 && v != counts->target))
			continue;
		if (!var->seen && v == counts->target)
			fail(ERRCODE_UNDEFINED_COLUMN,
				 errmsg("no row has the key \"%s\", named as the target", var->name),
				 errhint("Check its spelling and case against jsonb_object_keys of the rows."));
		if (counts->totals.rows == 0 && counts->gaps.rows > 0)
			continue;
		if (is_all_unknown(var, counts->families[v]))
		{
			if (notice_is_new(notices, "unknown", var->name))
				ereport(
					WARNING, errcode(ERRCODE_WARNING),
					errmsg("column \"%s\" is unknown in every row%s", var->name,
						   counts->totals.weighting != WEIGHTING_NONE ? " that has weight" : ""),
					errhint("Check the source and option \"missing\", or list the column in "
							"option \"exclude\"."));
			continue;
		}
		if (var->unconfirmed)
			notice_kind(var, counts, notices);
		if (!var->normalize && var->order != ORDER_DECLARED && var->kind != VAR_WORDS)
			notice_spellings(var, notices);
	}
}
