/*
 * How sequences start and move, and what each hidden state or segment is like.
 */
#include "formats/report/report_sequences.h"

#include "formats/report/report_parameters.h"
#include "formats/report/withholding.h"
#include "model/kinds/sequence.h"

#define MOST_DESCRIBED 6

/* A finding cannot know which cells a table has withheld as partners, so it quotes none of them. */
static bool
may_quote(const Report *report)
{
	return report->min_base == 0 && report->min_count == 0;
}

static void
describe_state(const Report *report, const Model *model, SequenceNodes nodes, int state)
{
	const Variable *step = node_variable(model, nodes.emission);
	const char *shows;

	if (kind_is_number(step->kind))
		shows = psprintf("has steps that average <strong>%s</strong>",
						 html_number(node_mean(nodes.emission, state, NULL)));
	else
	{
		const double *shares = node_block(nodes.emission, state);
		int commonest = largest_first(shares, step->n_states)[0];

		shows = psprintf("most often shows %s (<strong>%s</strong> of its steps)",
						 answer_markup(step, commonest), html_share(shares[commonest]));
	}
	report_finding(
		report, "%s %s. A sequence in it stays for the next step <strong>%s</strong> of the time.",
		html_text(answer_text(node_variable(model, nodes.first), state)), shows,
		html_share(node_block(nodes.moves, state)[state]));
}

static void
describe_segment(const Report *report, const Model *model, SequenceNodes nodes, int segment)
{
	const Variable *step = node_variable(model, nodes.first);
	const Family *moves = nodes.moves->family;
	int n = step->n_states;
	const char *habit = "";

	if (step->kind == VAR_CATEGORICAL && moves->counts != NULL)
	{
		int move = largest_first(family_block(moves, segment * n), n * n)[0];

		habit = psprintf(" Its commonest move is from %s to %s.", answer_markup(step, move / n),
						 answer_markup(step, move % n));
	}
	report_finding(report, "%s holds <strong>%s</strong> of the sequences.%s",
				   html_text(answer_text(node_variable(model, nodes.classes), segment)),
				   html_share(nodes.classes->params[segment]), habit);
}

static void
put_table(const Report *report, const Model *model, const ModelNode *node, const char *title,
		  const char *caption)
{
	html_heading(report->out, report->level + 1, title);
	if (caption != NULL)
		html_note(report->out, caption);
	report_parameters(report, model, node, false);
}

void
report_sequences(const Report *report, const Model *model)
{
	SequenceNodes nodes = sequence_nodes(model);
	bool is_mixture = nodes.classes != NULL;
	int k = node_variable(model, is_mixture ? nodes.classes : nodes.first)->n_states;
	bool has_steps = !variable_is_empty(step_variable(model));
	const ModelNode *first = is_mixture ? nodes.classes : nodes.emission;

	report_finding(
		report,
		is_mixture ? "The model sorts the sequences into <strong>%d</strong> %s."
				   : "The model describes the sequences by <strong>%d</strong> hidden %s.",
		k, is_mixture ? (k == 1 ? "segment" : "segments") : (k == 1 ? "state" : "states"));
	if (!has_steps)
		return;
	for (int i = 0; i < Min(k, MOST_DESCRIBED) && may_quote(report); i++)
		(is_mixture ? describe_segment : describe_state)(report, model, nodes, i);
	html_heading(report->out, report->level, "Tables");
	report_parameters_key(report, model);
	if (report->most_tables > 0)
		put_table(report, model, first,
				  is_mixture ? "Sizes of the segments" : "What each state shows", NULL);
	if (report->most_tables > 1)
		put_table(report, model, nodes.moves, "What comes next",
				  is_mixture
					  ? "Columns are the segment and the present step; rows are the next step."
					  : "Columns are the present state; rows are the next.");
	if (report->most_tables > 2)
		put_table(report, model, nodes.first, "How sequences start", NULL);
	html_left_out(report->out, report->most_tables, 3, "tables", "bayes.tables");
}
