/*
 * A leak is a column that was filled in from the target, or after it. It passes every test on
 * held-out rows, and the model fails only in use, so the fit is the place to point it out.
 */
#include "learn/logit/advice.h"

/* The fit is tuned on the held-out rows too, so chance alone can gain up to this many nats there.
 */
#define GAIN_OF_CHANCE 5

/*
 * A leak leaves less than this share of the base rates' log loss. It is not zero, since a few rows
 * may be miscoded, and one bin of a number may straddle two classes.
 */
#define LEFT_BY_LEAK 0.05

/* Below this many nats of log loss in all, an honest column can separate the classes by luck. */
#define ENOUGH_LOSS 20

/* A class was not asked if it gave under this share of the answers expected of it, of so many. */
#define STRAY_ANSWERS 0.02
#define ENOUGH_ANSWERS 20

/* Within a slot, the base rates count as this many rows. */
#define SMOOTHING 0.1

/*
 * The total log loss of predicting each row from the other rows in its slot. A row that is alone
 * there gets the base rates, so an identifier predicts nothing.
 */
static double
leave_one_out_loss(const Logit *logit, int first, int n_slots)
{
	const double *classes = slot_counts(logit, 0);
	double total = slot_weight(logit, 0);
	double loss = 0;

	for (int slot = first; slot < first + n_slots; slot++)
	{
		const double *counts = slot_counts(logit, slot);
		double weight = slot_weight(logit, slot);

		CHECK_FOR_INTERRUPTS();
		for (int k = 0; k < logit->slots->n_classes; k++)
		{
			double own = fmin(counts[k], 1);

			if (counts[k] > 0 && classes[k] > 0)
				loss -= counts[k] * log((counts[k] - own + SMOOTHING * classes[k] / total) /
										(weight - own + SMOOTHING));
		}
	}
	return loss;
}

/* A class that has next to none of its share of an input's answers, or -1. */
static int
class_never_asked(const Logit *logit, const Input *input)
{
	const double *classes = slot_counts(logit, 0);
	int gap = input->first + input_gap(input);
	double answering = 1 - slot_weight(logit, gap) / slot_weight(logit, 0);

	for (int k = 0; k < logit->slots->n_classes; k++)
	{
		double expected = answering * classes[k];

		if (expected >= ENOUGH_ANSWERS &&
			classes[k] - slot_counts(logit, gap)[k] < STRAY_ANSWERS * expected)
			return k;
	}
	return -1;
}

/* A whole block of questions is often routed alike, so one notice lists them. */
static void
notice_routing(const Model *model, const Logit *logit, const bool *leaks, Notices *notices)
{
	const Variable *target = model->schema->vars[model->target];
	StringInfo others = makeStringInfo();
	const char *first = NULL;
	int first_class = 0;

	for (int i = 0; i < logit->slots->n_inputs; i++)
	{
		const Input *input = &logit->slots->inputs[i];
		const char *name = model->schema->vars[input->var]->name;
		int class = leaks[i] ? -1 : class_never_asked(logit, input);

		if (class < 0 || !notice_is_new(notices, "leak", name))
			continue;
		if (first != NULL)
			appendStringInfo(others, "%s\"%s\"", others->len > 0 ? ", " : "", name);
		else
		{
			first = name;
			first_class = class;
		}
	}
	if (first != NULL)
		ereport(NOTICE,
				errmsg("column \"%s\" is almost never answered where \"%s\" is \"%s\"", first,
					   target->name, clipped(value_label(target, (Value){.code = first_class}))),
				others->len > 0 ? errdetail("The same holds, for some class, of %s.", others->data)
								: 0,
				errhint("If the target decides who is asked, the gaps give it away; list such "
						"columns in option \"exclude\"."));
}

static void
notice_leaks(const Model *model, const Logit *logit, Notices *notices)
{
	double base = leave_one_out_loss(logit, 0, 1);
	bool *leaks = new_array(bool, logit->slots->n_inputs);

	if (base < ENOUGH_LOSS)
		return;
	for (int i = 0; i < logit->slots->n_inputs; i++)
	{
		const Input *input = &logit->slots->inputs[i];
		const char *name = model->schema->vars[input->var]->name;

		leaks[i] = input->kind != INPUT_ITEMS &&
				   leave_one_out_loss(logit, input->first, input->size) < LEFT_BY_LEAK * base;
		if (leaks[i] && notice_is_new(notices, "leak", name))
			ereport(NOTICE,
					errmsg("column \"%s\" alone predicts \"%s\" almost perfectly", name,
						   model->schema->vars[model->target]->name),
					errhint("If it is recorded from the target or after it, list it in option "
							"\"exclude\"."));
	}
	notice_routing(model, logit, leaks, notices);
}

void
logit_advise(const Model *model, const Logit *logit, Notices *notices)
{
	double gain = option_number(model->meta, "base_log_loss", NAN) -
				  option_number(model->meta, "held_out_log_loss", NAN);

	if (logit->slots->n_inputs > 0 && gain * slot_weight(logit, 0) < GAIN_OF_CHANCE &&
		notice_is_new(notices, "no gain", ""))
		ereport(NOTICE,
				errmsg("the classifier of \"%s\" has no clear gain over the base rates on held-out "
					   "rows",
					   model->schema->vars[model->target]->name),
				errhint("It needs more rows, or columns that say more about the target."));
	notice_leaks(model, logit, notices);
}
