/*
 * A two-class naive Bayes as a linear classifier: the log-odds of its second class against its
 * first are a weighted sum of terms.
 */
#include "api/convert/output.h"
#include "math/special.h"

typedef struct Boundary
{
	Output output;
	const char *variable;
} Boundary;

static void
put_term(Boundary *boundary, const char *term, const char *state, double weight)
{
	put_text(&boundary->output, boundary->variable);
	put_text(&boundary->output, term);
	put_text(&boundary->output, state);
	put_number(&boundary->output, weight);
	end_row(&boundary->output);
}

/* "no" and "yes" are the node's parameters in the first class and in the second. */
static void
put_node(Boundary *boundary, const Variable *var, const double *no, const double *yes)
{
	double constant = 0;

	boundary->variable = var->name;
	for (int s = 0; s < var->n_states; s++)
	{
		double absent = var->kind == VAR_SET ? log1p(-yes[s]) - log1p(-no[s]) : 0;

		constant += absent;
		put_term(boundary, var->kind == VAR_WORDS ? "count" : "has", var->states[s],
				 log(yes[s]) - log(no[s]) - absent);
	}
	if (var->kind == VAR_GAUSSIAN)
	{
		put_term(boundary, "x", NULL, yes[0] / yes[1] - no[0] / no[1]);
		put_term(boundary, "x^2", NULL, 0.5 / no[1] - 0.5 / yes[1]);
		constant = 0.5 * (no[0] * no[0] / no[1] - yes[0] * yes[0] / yes[1] + log(no[1] / yes[1]));
	}
	else if (var->kind == VAR_BETA)
	{
		put_term(boundary, "ln(x)", NULL, yes[0] - no[0]);
		put_term(boundary, "ln(1-x)", NULL, yes[1] - no[1]);
		constant = log_beta(no[0], no[1]) - log_beta(yes[0], yes[1]);
	}
	if (var->kind != VAR_CATEGORICAL && var->kind != VAR_WORDS)
		put_term(boundary, "known", NULL, constant);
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
		if (v != model->target && !variable_is_empty(model->schema->vars[v]))
			put_node(&boundary, model->schema->vars[v], node_block(model->nodes[v], 0),
					 node_block(model->nodes[v], 1));
	return 0;
}
