/*
 * What a gate needs to compare two models row by row: each model's loss on a row, and the sums that
 * give the standard error of the difference. The loss of a class is in validation/evaluate.c.
 */
#include "api/convert/composite.h"
#include "api/scoring/operations.h"
#include "assess/evaluation.h"

static const OptionSpec price_option[] = {{"price", OPTION_NUMBER, "8.5", 0, 1e6}, {NULL}};

static const Use pricing = {OPTION_LISTS(strict_option, price_option), .asks = ASKS_LIKELIHOOD};

static int64
unmatched_labels(const Reader *reader)
{
	int64 labels = 0;

	for (int v = 0; v < reader->n_coders; v++)
		labels += reader->coders[v].unmatched;
	return labels;
}

/*
 * Minus the log likelihood. Scoring sums out a label that is no state, so that the model that knows
 * the fewest would win; here each costs option "price", unless it is only an input.
 */
SQL_FUNCTION(bayes_likelihood_loss)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &pricing);
	Reader *reader = scorer->reader;
	Question question;
	double loss;

	/* A reader on trial counts every such label, and never warns of its first row. */
	reader->on_trial = true;
	reader->trial_rows = 0;
	for (int v = 0; v < reader->n_coders; v++)
		reader->coders[v].unmatched = 0;
	question = scorer->operations->read(scorer, fcinfo, 1);
	loss = -scorer->operations->log_likelihood(scorer, &question);
	if (!scorer->model->kind->conditional)
		loss += (double) unmatched_labels(reader) * option_number(scorer->options, "price", 0);
	fcinfo->isnull = isnan(loss);
	PG_RETURN_FLOAT8(loss);
}

static void
require_numeric_target(Scorer *scorer)
{
	const Variable *target = scorer->model->schema->vars[scorer->target];

	if (!kind_is_number(target->kind) || scorer->operations->mean == NULL ||
		scorer->model->kind->form == FORM_SEQUENCES)
		bad_argument(errmsg("metric \"rmse\" needs a target that is a number, which \"%s\" is not",
							target->name),
					 errhint("Leave out the gate's \"metric\"."));
}

static const Use regressing = {OPTION_LISTS(strict_option), true, false, require_numeric_target,
							   .asks = ASKS_MEAN};

SQL_FUNCTION(bayes_squared_error)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &regressing);
	Value *row = scorer_read(scorer, fcinfo, 1);
	double error = row[scorer->target].number;

	row[scorer->target].number = NAN;
	error -= scorer->operations->mean(scorer, &(Question){.row = row});
	fcinfo->isnull = isnan(error);
	PG_RETURN_FLOAT8(error * error);
}

/*
 * With w a row's weight, d the new loss less the old, and u = w for a frequency or else w squared,
 * the sums are of w, w times each loss, u, u d and u d d. They add up over shards.
 */
SQL_FUNCTION(bayes_paired_step)
{
	Numbers state = numbers_from_datum(PG_GETARG_DATUM(0), "sums");
	double new_loss = PG_GETARG_FLOAT8(1);
	double old_loss = PG_GETARG_FLOAT8(2);
	double w = PG_GETARG_FLOAT8(3);
	double u = PG_GETARG_BOOL(4) ? w : w * w;
	double d;

	/* A model that rules the row out pays a fixed sum more than one that does not. */
	if (isinf(old_loss))
		old_loss = (isinf(new_loss) ? 0 : new_loss) + RULED_OUT_LOSS;
	if (isinf(new_loss))
		new_loss = old_loss + (isinf(PG_GETARG_FLOAT8(2)) ? 0 : RULED_OUT_LOSS);
	d = new_loss - old_loss;
	{
		double sums[] = {w, w * new_loss, w * old_loss, u, u * d, u * d * d};

		for (int i = 0; i < Min(state.n, (int) lengthof(sums)); i++)
			sums[i] += state.items[i];
		return numbers_to_datum((Numbers){lengthof(sums), sums});
	}
}
