/*
 * The hidden states behind one sequence: bayes.decode and bayes.state_posteriors.
 */
#include "api/convert/output.h"
#include "api/scoring/scorer.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

static void
require_hidden_states(Scorer *scorer)
{
	if (scorer->model->kind != &hmm_kind)
		unsupported(errmsg("a model of kind \"%s\" has no hidden state for each step",
						   scorer->model->kind->name),
					errhint("Learn the model with bayes.hmm. For a class, use bayes.predict."));
}

static const Use decoding = {OPTION_LISTS(strict_option), .prepare = require_hidden_states,
							 .takes = FORM_SEQUENCES};

/* False if the steps are impossible. */
static bool
run_forward(const Scorer *scorer, const Bag *steps, Pass pass)
{
	const SequenceEngine *engine = scorer->sequences;

	return trellis_forward(engine->chains[0], engine->log_starts, steps->items, steps->n, pass) >
		   -INFINITY;
}

SQL_FUNCTION(bayes_decode)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &decoding);
	Question question = scorer_steps_question(scorer, fcinfo, 1);
	const Bag *steps = question_steps(&question);
	int *path = new_array(int, steps->n);
	Datum *states = new_array(Datum, steps->n);

	if (!run_forward(scorer, steps, PASS_LIKELIEST))
		PG_RETURN_NULL();
	trellis_path(scorer->sequences->chains[0], NULL, path);
	for (int t = 0; t < steps->n; t++)
		states[t] = Int32GetDatum(path[t] + 1);
	PG_RETURN_ARRAYTYPE_P(
		construct_array(states, steps->n, INT4OID, sizeof(int32), true, TYPALIGN_INT));
}

SQL_FUNCTION(bayes_state_posteriors)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &decoding);
	Question question = scorer_steps_question(scorer, fcinfo, 1);
	const Bag *steps = question_steps(&question);
	Trellis *chain = scorer->sequences->chains[0];
	Output output;

	if (!run_forward(scorer, steps, PASS_SUM))
		bad_data(errmsg("the steps are impossible under the model"),
				 errhint("Train with \"alpha\" above 0, so that no probability is zero."));
	if (steps->n > 0)
		trellis_smooth(chain, NULL, 0);
	output_begin(&output, fcinfo);
	for (int t = 0; t < steps->n; t++)
		for (int i = 0; i < chain->k; i++)
		{
			CHECK_FOR_INTERRUPTS();
			put_integer(&output, t + 1);
			put_integer(&output, i + 1);
			put_number(&output, fmin(trellis_row(chain, t)[i], 1));
			end_row(&output);
		}
	return 0;
}
