/*
 * bayes.residuals: the pairs of items that latent classes do not explain.
 */
#include "assess/residuals/residuals.h"

#include "api/convert/output.h"
#include "api/inspect/call_notices.h"

SQL_FUNCTION(bayes_residuals)
{
	const Model *model = any_model_from_datum(PG_GETARG_DATUM(0));
	Json *fit_options;
	const Counts *counts = counts_from_datum(PG_GETARG_DATUM(1), &fit_options);
	const Residual *residuals;
	Output output;
	int n;

	if (model->kind != &latent_class_kind || model->target < 0 ||
		model->schema->vars[model->target]->kind != VAR_CATEGORICAL || model_parts(model) > 1)
		unsupported(
			errmsg("bayes.residuals does not apply to a model of kind \"%s\"", model->kind->name),
			errhint("It takes a model from bayes.latent_class."));
	if (counts->target >= 0)
		bad_argument(errmsg("the counts are split by the target \"%s\"",
							counts->schema->vars[counts->target]->name),
					 errhint("Call bayes.pair_counts without option \"target\"."));
	residuals = pair_residuals(model, counts, call_notices(fcinfo), &n);
	output_begin(&output, fcinfo);
	for (int i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		put_text(&output, model->schema->vars[residuals[i].a]->name);
		put_text(&output, model->schema->vars[residuals[i].b]->name);
		put_number(&output, residuals[i].residual);
		put_number(&output, residuals[i].p_value);
		end_row(&output);
	}
	return 0;
}
