/*
 * Leaving out incomplete rows, for a learner that has no model of its inputs.
 */
#include "data/count/least_squares.h"

#include "lib/stringinfo.h"

#define NAMED_COLUMNS 5

void
gaps_note(Gaps *gaps, const char *column)
{
	if (dictionary_find(&gaps->columns, span_of(column)) < 0)
		dictionary_add(&gaps->columns, span_of(column));
}

void
gaps_add(Gaps *into, const Gaps *from)
{
	into->rows += from->rows;
	for (int i = 0; i < from->columns.n; i++)
		gaps_note(into, from->columns.words[i]);
}

static bool
has_gap(const Variable *var, const Value *column, int n)
{
	bool found = false;

	if (!kind_is_number(var->kind) || var->quantiles > 0)
		for (int r = 0; r < n; r++)
			found |= !variable_is_answered(var, column[r]);
	else
		for (int r = 0; r < n && !found; r++)
			found = isnan(column[r].number);
	return found;
}

void
gaps_remove(Gaps *gaps, const Schema *schema, Batch *batch)
{
	bool incomplete[MAX_BATCH_ROWS] = {false};
	bool any = false;
	int kept = 0;

	for (int v = 0; v < schema->n; v++)
	{
		const Value *column = batch_column(batch, v);

		if (!has_gap(schema->vars[v], column, batch->n_rows))
			continue;
		any = true;
		gaps_note(gaps, schema->vars[v]->name);
		for (int r = 0; r < batch->n_rows; r++)
			incomplete[r] |= !variable_is_answered(schema->vars[v], column[r]);
	}
	if (!any)
		return;
	for (int r = 0; r < batch->n_rows; r++)
	{
		if (incomplete[r])
		{
			gaps->rows += batch->repeats[r];
			continue;
		}
		for (int v = 0; v < schema->n; v++)
			batch_column(batch, v)[kept] = batch_column(batch, v)[r];
		batch->weights[kept] = batch->weights[r];
		batch->repeats[kept++] = batch->repeats[r];
	}
	batch->n_rows = kept;
}

/*
 * Lists the columns whose gaps left rows out, in the order of the schema, whatever that of the
 * rows.
 */
Json *
gaps_columns(const Gaps *gaps, const Schema *schema)
{
	Json *names = json_new_array();

	for (int v = 0; v < schema->n; v++)
		if (dictionary_find(&gaps->columns, span_of(schema->vars[v]->name)) >= 0)
			json_append(names, json_string(schema->vars[v]->name));
	return names;
}

void
gaps_report(const Gaps *gaps, const Schema *schema, double used, Notices *notices)
{
	const Json *columns;
	StringInfoData names;

	if (gaps->rows == 0 || !notice_is_new(notices, "gaps", ""))
		return;
	columns = gaps_columns(gaps, schema);
	initStringInfo(&names);
	for (int i = 0; i < Min(columns->n, NAMED_COLUMNS); i++)
		appendStringInfo(&names, "%s\"%s\"", i > 0 ? ", " : "", clipped(columns->items[i]->text));
	if (columns->n > NAMED_COLUMNS)
		appendStringInfo(&names, " and %d more", columns->n - NAMED_COLUMNS);
	ereport(NOTICE,
			errmsg("left out %.0f of %.0f rows for gaps in %s", gaps->rows, gaps->rows + used,
				   names.data),
			errhint("To keep a row that lacks an input, list the column in option "
					"\"missing_as_state\" (a number also needs \"bins\") or \"exclude\"."));
}
