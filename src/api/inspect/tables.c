/*
 * A model's tables as rows.
 */
#include "api/convert/output.h"
#include "api/inspect/given.h"
#include "infer/inference.h"
#include "math/special.h"
#include "model/nodes/estimates.h"
#include "model/nodes/interval.h"

/* One configuration of one node. */
typedef struct Line
{
	const Model *model;
	const ModelNode *node;
	int config;
	Datum given;
	double level;
	double weight; /* NaN without counts, as is the base */
	double base;
} Line;

static Json *
given_states(const Model *model, const ModelNode *node, int config)
{
	Json *given = family_given(node->family, model->schema, config);

	if (node->when >= 0)
	{
		const Variable *target = model->schema->vars[model->target];

		json_set(given, target->name, json_string(target->states[node->when]));
	}
	return given;
}

static void
put_start(Output *output, const Line *line, const char *state, double probability, double count,
		  Bounds interval)
{
	put_text(output, node_variable(line->model, line->node)->name);
	put_datum(output, line->given);
	put_text(output, state);
	put_number(output, probability);
	put_number(output, count);
	put_number(output, interval.lower);
	put_number(output, interval.upper);
	put_number(output, line->base);
}

static void
put_states(Output *output, const Line *line)
{
	const Family *family = line->node->family;
	const Variable *var = node_variable(line->model, line->node);
	const double *counts =
		family->counts != NULL ? node_state_counts(line->node, line->config) : NULL;

	for (int s = 0; s < var->n_states; s++)
	{
		double count = counts != NULL ? counts[s] : NAN;

		put_start(
			output, line, var->states[s], node_block(line->node, line->config)[s], count,
			line->model->kind->undirected
				? (Bounds){NAN, NAN}
				: probability_interval(line->model, line->node, line->config, s, line->level));
		put_null(output);
		put_null(output);
		put_null(output);
		end_row(output);
	}
}

static void
put_density(Output *output, const Line *line)
{
	const Family *family = line->node->family;
	const double *params = node_block(line->node, line->config);
	Json *slopes = family->n_inputs > 0 ? json_new_object() : NULL;

	for (int i = 0; i < family->n_inputs; i++)
		json_add(slopes, line->model->schema->vars[family->inputs[i]]->name,
				 json_number(params[1 + i]));
	put_start(output, line, NULL, NAN, line->weight,
			  mean_interval(line->model, line->node, line->config, line->level));
	put_number(output, node_mean(line->node, line->config, NULL));
	put_number(output, sqrt(node_variance(line->node, line->config)));
	put_json(output, slopes);
	end_row(output);
}

SQL_FUNCTION(bayes_tables)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(level_option));
	double level = spec_number(options, level_option, "level");
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller;
	Output output;

	if (model->kind->undirected)
		potentials_to_tables(model);
	require_form(model, FORM_SEQUENCES, "bayes.tables");
	notice_missing_errors(model);
	output_begin(&output, fcinfo);
	caller = MemoryContextSwitchTo(scratch);
	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		const Family *family = node->family;

		for (int config = 0;
			 config < family->n_configs && !variable_is_empty(node_variable(model, node)); config++)
		{
			Line line = {model, node, config, json_to_datum(given_states(model, node, config)),
						 level};

			line.weight = family->counts != NULL ? family_weight(family, config) : NAN;
			line.base = family->base != NULL ? family->base[config] : line.weight;
			if (node->kind->has_probabilities)
				put_states(&output, &line);
			else
				put_density(&output, &line);
			MemoryContextReset(scratch);
		}
	}
	MemoryContextSwitchTo(caller);
	return 0;
}
