/*
 * A two-class naive Bayes as a linear classifier: the log-odds of its second class against its
 * first are a weighted sum of terms.
 */
#include "api/convert/output.h"

typedef struct Boundary
{
	Output output;
	const char *variable;
} Boundary;

static void
put_term(void *argument, const char *term, const char *state, double weight)
{
	Boundary *boundary = argument;

	put_text(&boundary->output, boundary->variable);
	put_text(&boundary->output, term);
	put_text(&boundary->output, state);
	put_number(&boundary->output, weight);
	end_row(&boundary->output);
}

SQL_FUNCTION(bayes_boundary)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Variable *target = model->target >= 0 ? model->schema->vars[model->target] : NULL;
	Boundary boundary = {.variable = NULL};
	const double *prior;

	if (target == NULL || target->n_states != 2 || !model_is_star(model))
		bad_argument(errmsg("only a naive Bayes model with two classes has a linear boundary"),
					 errhint("Use bayes.explain for any other classifier."));
	output_begin(&boundary.output, fcinfo);
	prior = model->nodes[model->target]->params;
	put_term(&boundary, "bias", NULL, log(prior[1]) - log(prior[0]));
	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];

		boundary.variable = var->name;
		if (v != model->target && !variable_is_empty(var))
			model->nodes[v]->kind->log_odds_terms(model->nodes[v], var, put_term, &boundary);
	}
	return 0;
}
