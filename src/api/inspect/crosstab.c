/*
 * A model's crosstabs as rows.
 */
#include "assess/crosstab/crosstab.h"

#include "api/convert/output.h"
#include "api/inspect/given.h"
#include "base/culprits.h"
#include "infer/by_class.h"
#include "model/nodes/estimates.h"
#include "model/nodes/interval.h"

static const OptionSpec crosstab_options[] = {
	{"nets", OPTION_OBJECT, "{\"q1\": {\"top two\": [4, 5]}}"},
	{"min_base", OPTION_NUMBER, "30", 0, 1e15},
	{NULL}};

/* What the rows of one variable share. */
typedef struct Sheet
{
	const Crosstab *table;
	double level;
	double min_base;
	double p_value;
	Json **givens; /* for each column and the total */
} Sheet;

/* Fills a new table's columns and cells. */
typedef void (*CrosstabSource)(Crosstab *table);

static CrosstabSource
source_of(const Model *model)
{
	bool latent = has_latent_classes(model);

	if (model->kind != &naive_bayes_kind && model->kind != &network_kind && !latent)
		unsupported(
			errmsg("bayes.crosstab does not apply to a model of kind \"%s\"", model->kind->name),
			errhint("Learn bayes.naive_bayes, with the banner's column as its target."));
	if (!latent && json_get(model->meta, "iterations") != NULL)
		unsupported(
			errmsg("bayes.crosstab needs observed counts, and this model has expected ones"),
			errhint("Learn it without option \"semi_supervised\"."));
	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->family->counts == NULL)
			unsupported(
				errmsg("bayes.crosstab needs counts, and \"%s\" has none",
					   node_variable(model, model->nodes[i])->name),
				errhint("Use bayes.tables for a model that was imported or written by hand."));
	if (latent)
		crosstab_check_latent(model);
	return latent ? crosstab_latent : crosstab_count;
}

static Json **
column_givens(const Crosstab *table)
{
	Json **givens = new_array(Json *, table->n_columns + 1);

	for (int c = 0; c < table->n_columns; c++)
	{
		CHECK_FOR_INTERRUPTS();
		givens[c] = family_given(table->family, table->model->schema, c);
	}
	givens[table->n_columns] = json_new_object();
	return givens;
}

static void
put_cell(Output *output, const Sheet *sheet, int row, int column, const Json *differs_from)
{
	const Crosstab *table = sheet->table;
	double base = table->columns[column].base;
	double total = crosstab_cell(table, row, table->n_columns)->estimate;
	CrosstabCell cell = *crosstab_cell(table, row, column);
	Bounds interval;

	if (base < sheet->min_base)
		cell = (CrosstabCell){NAN, {NAN, NAN}, NAN};
	interval = crosstab_interval(table, &cell, column, sheet->level);
	put_text(output, table->var->name);
	put_text(output, table->rows[row].name);
	put_json(output, sheet->givens[column]);
	put_number(output, cell.estimate);
	put_number(output, sqrt(cell.precision.variance));
	put_number(output, interval.lower);
	put_number(output, interval.upper);
	put_number(output, base);
	put_number(output, cell.effective_base);
	put_number(output,
			   total > 0 && !variable_is_time(table->var) ? 100 * (cell.estimate / total) : NAN);
	put_json(output, differs_from);
	put_number(output, sheet->p_value);
	end_row(output);
}

static void
put_row(Output *output, const Sheet *sheet, int row)
{
	const Crosstab *table = sheet->table;
	int n = table->n_columns;
	bool *compared = new_array(bool, n);
	const bool *differ = NULL;

	for (int c = 0; c < n; c++)
		compared[c] = table->columns[c].base >= sheet->min_base;
	if (n > 0 && !crosstab_is_too_large(table))
		differ = crosstab_differences(table, row, compared, sheet->level);
	put_cell(output, sheet, row, n, NULL);
	for (int c = 0; c < n; c++)
	{
		Json *others = differ != NULL && compared[c] ? json_new_array() : NULL;

		CHECK_FOR_INTERRUPTS();
		for (int other = 0; others != NULL && other < n; other++)
			if (differ[c * n + other])
				json_append(others, sheet->givens[other]);
		put_cell(output, sheet, row, c, others);
	}
}

static void
put_table(Output *output, const Crosstab *table, const Json *options)
{
	Sheet sheet = {table, spec_number(options, level_option, "level"),
				   spec_number(options, crosstab_options, "min_base"), NAN, column_givens(table)};
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	if (table->columns[table->n_columns].base >= sheet.min_base)
		sheet.p_value = crosstab_p_value(table);
	for (int row = 0; row < table->n_rows; row++)
	{
		MemoryContextReset(scratch);
		put_row(output, &sheet, row);
	}
	MemoryContextSwitchTo(caller);
}

/* The variables of which a crosstab says less than it does of others. */
typedef struct Shortfalls
{
	Culprits words;
	Culprits untested;
	Culprits approximate;
} Shortfalls;

static void
notice_shortfalls(const Shortfalls *shortfalls)
{
	if (shortfalls->words.n > 0)
		ereport(
			NOTICE,
			errmsg("the crosstab leaves out the words of %s", culprits_text(&shortfalls->words)),
			errhint("Use option \"sets\" for a question with several answers."));
	if (shortfalls->untested.n > 0)
		ereport(NOTICE,
				errmsg("the crosstab has no tests for %s", culprits_text(&shortfalls->untested)),
				errdetail("Tests take at most %d banner columns and, with weights or a design, %d "
						  "cells.",
						  MAX_COMPARED_COLUMNS, MAX_TESTED_CELLS),
				errhint("Join rare states."));
	if (shortfalls->approximate.n > 0)
		ereport(NOTICE,
				errmsg("the standard errors of %s use one design effect for the whole sample",
					   culprits_text(&shortfalls->approximate)),
				errdetail("The model has no squared weights: it was learnt by version 1.0, or the "
						  "table is very large."),
				errhint("Learn it again, or join rare states."));
}

SQL_FUNCTION(bayes_crosstab)
{
	const Model *model = model_by_class(any_model_from_datum(PG_GETARG_DATUM(0)));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(level_option, crosstab_options));
	const Json *nets = json_get(options, "nets");
	CrosstabSource fill = source_of(model);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	Shortfalls shortfalls = {0};
	Output output;

	nets_check(nets, model->schema);
	output_begin(&output, fcinfo);
	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];
		const Family *family = model->nodes[v]->family;
		MemoryContext caller;
		Crosstab *table;

		if (var->kind == VAR_WORDS)
			culprits_add(&shortfalls.words, var->name);
		if (var->kind == VAR_WORDS || variable_is_empty(var) || model->nodes[v]->covariate)
			continue;
		caller = MemoryContextSwitchTo(scratch);
		table = crosstab_create(model, family, nets);
		fill(table);
		put_table(&output, table, options);
		MemoryContextSwitchTo(caller);
		if (crosstab_is_too_large(table))
			culprits_add(&shortfalls.untested, var->name);
		if (fill == crosstab_count && model->totals.design != NULL && family->layers == NULL &&
			family_cells(family) > 0)
			culprits_add(&shortfalls.approximate, var->name);
		MemoryContextReset(scratch);
	}
	notice_shortfalls(&shortfalls);
	return 0;
}
