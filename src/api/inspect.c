/*
 * A model as a whole: its summary, graph and trace.
 */
#include "api/result.h"

/* NaN where the model does not say. */
static double
recorded(const Model *model, const char *key)
{
	return option_number(model->meta, key, NAN);
}

SQL_FUNCTION(bayes_summary)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	bool learnt = model->totals.rows > 0;
	bool iterative = doc_get(model->meta, "converged") != NULL;
	double size = learnt ? totals_size(&model->totals) : NAN;
	double parameters = model_parameters(model);
	double log_likelihood = recorded(model, "log_likelihood");
	Output result;

	result_begin(&result, fcinfo);
	put_text(&result, model->kind);
	put_text(&result, model->target >= 0 ? model->schema->vars[model->target]->name : NULL);
	put_integer(&result, model->schema->n);
	put_integer(&result, learnt ? model->totals.rows : NAN);
	put_number(&result, size);
	put_number(&result, learnt ? totals_effective_size(&model->totals) : NAN);
	put_integer(&result, parameters);
	put_number(&result, log_likelihood);
	if (learnt)
		put_bool(&result, iterative || model_counts_every_row(model));
	else
		put_null(&result);
	put_number(&result, -2 * log_likelihood + 2 * parameters);
	put_number(&result, -2 * log_likelihood + parameters * log(size));
	put_integer(&result, recorded(model, "iterations"));
	if (iterative)
		put_bool(&result, option_bool(model->meta, "converged", false));
	else
		put_null(&result);
	return end_row(&result);
}

static const OptionSpec class_option[] = {{"class", OPTION_TEXT, "\"yes\""}, {NULL}};

SQL_FUNCTION(bayes_edges)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const char *class =
		option_text(options_argument(fcinfo, 1, OPTION_LISTS(class_option)), "class", NULL);
	const Edge *edges;
	int n;

	if (class != NULL && model_parts(model) == 1)
		bad_argument(errmsg("option \"class\" needs a model with a tree for each class"),
					 errhint("Leave it out, or learn the TAN with \"per_class\": true."));
	edges = model_edges(
		model, class != NULL ? state_require(model->schema->vars[model->target], class) : -1, &n);
	return return_edges(fcinfo, model->schema, edges, n);
}

SQL_FUNCTION(bayes_structure)
{
	return doc_to_datum(model_structure(model_from_datum(PG_GETARG_DATUM(0))));
}

SQL_FUNCTION(bayes_trace)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Doc *trace = meta_field(model->meta, "trace", DOC_ARRAY, "model");
	Output result;

	result_begin(&result, fcinfo);
	for (int i = 0; trace != NULL && i < trace->n; i++)
	{
		put_integer(&result, i);
		put_number(&result,
				   trace->items[i]->kind == DOC_NUMBER ? trace->items[i]->number : -INFINITY);
		end_row(&result);
	}
	return 0;
}
