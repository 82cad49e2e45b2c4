/*
 * The figures by which a gate holds a new model to the live one's record.
 */
#include "assess/record.h"

#include "api/convert/values.h"

SQL_FUNCTION(bayes_record_changes)
{
	return json_to_datum(record_changes(any_model_from_datum(PG_GETARG_DATUM(0)),
										any_model_from_datum(PG_GETARG_DATUM(1)),
										PG_GETARG_BOOL(2)));
}

SQL_FUNCTION(bayes_guessing_loss)
{
	const Model *model = any_model_from_datum(PG_GETARG_DATUM(0));
	const char *metric = string_argument(fcinfo, 1);
	bool whole_rows = strcmp(metric, "log_likelihood") == 0 && !model->kind->conditional;
	double loss = guessing_loss(model, whole_rows ? -1 : model->target, metric);

	fcinfo->isnull = !isfinite(loss);
	PG_RETURN_FLOAT8(loss);
}
