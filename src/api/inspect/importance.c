/*
 * The key drivers of a classifier or a regression.
 */
#include "assess/importance/importance.h"

#include "api/convert/output.h"
#include "model/logit/spread.h"
#include "model/nodes/interval.h"

/* A notice says when the shares leave out this part of what the model explains. */
#define MUCH_UNSHARED 0.25

SQL_FUNCTION(bayes_importance)
{
	const Model *model = any_model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(level_option));
	int n;
	double unshared;
	const Importance *inputs =
		model_importance(model, spec_number(options, level_option, "level"), &n, &unshared);
	int understated = 0;
	Output output;

	if (n > 0 && inputs[0].share == 0)
		ereport(NOTICE,
				errmsg("the model explains no more than chance would, so every share is 0"));
	else if (unshared > MUCH_UNSHARED)
		ereport(
			NOTICE,
			errmsg("the shares divide only about %.0f%% of what the model explains",
				   100 * (1 - unshared)),
			errdetail(
				"The rest comes from inputs that are each too weak to tell from chance, and get 0."),
			errhint("Read the intervals rather than the shares, or use bayes.effects."));
	for (int i = 0; i < n; i++)
		understated += inputs[i].understated;
	if (understated > 0)
		ereport(
			NOTICE,
			errmsg_plural("the share of %d lesser input is understated, and has no upper bound",
						  "the shares of %d lesser inputs are understated, and have no upper bound",
						  understated, understated),
			errdetail(
				"Only a classifier's %d leading inputs split the credit for what they have in common.",
				MAX_LEADERS),
			errhint("To rank them, learn from fewer columns, or use bayes.logistic."));
	output_begin(&output, fcinfo);
	for (int i = 0; i < n; i++)
	{
		put_text(&output, model->schema->vars[inputs[i].var]->name);
		put_number(&output, inputs[i].share);
		put_number(&output, inputs[i].lower);
		put_number(&output, inputs[i].upper);
		put_integer(&output, inputs[i].direction);
		put_number(&output, inputs[i].base);
		end_row(&output);
	}
	return 0;
}
