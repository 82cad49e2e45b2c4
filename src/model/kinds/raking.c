/*
 * Raked weights, and their stored form.
 */
#include "model/kinds/raking.h"

#include "model/stored/stored.h"

Raking *
raking_create(const Schema *schema, const Json *meta, double **factors, int64 *n)
{
	const Json *start = meta_field(meta, "start", JSON_STRING, "model");
	const Json *frequencies = meta_field(meta, "frequencies", JSON_BOOL, "model");
	Raking *raking = new_object(Raking);

	*raking =
		(Raking){schema,
				 start != NULL ? schema_require(schema, start->text, "the model's \"start\"") : -1,
				 frequencies != NULL && frequencies->number != 0,
				 meta_number(meta, "least_weight", 0, MAX_VALUE, 0, "model"),
				 meta_number(meta, "greatest_weight", 0, MAX_VALUE, MAX_VALUE, "model"),
				 new_array(double *, schema->n)};
	*n = 0;
	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		if (var->kind != (v == raking->start ? VAR_GAUSSIAN : VAR_CATEGORICAL))
			bad_value("\"%s\" is neither a margin with states nor the starting weight", var->name);
		*n += v != raking->start ? 1 + var->n_states : 0;
	}
	*factors = new_array(double, *n);
	for (int64 v = 0, next = 0; v < schema->n; v++)
		if (v != raking->start)
		{
			raking->factors[v] = *factors + next;
			next += 1 + schema->vars[v]->n_states;
		}
	return raking;
}

double
raking_start(const Raking *raking, const Value *row)
{
	double start = raking->start >= 0 ? row[raking->start].number : 1;

	if (!(start >= 0 && start <= MAX_WEIGHT))
		bad_data(errmsg("the starting weight in column \"%s\" is %s",
						raking->schema->vars[raking->start]->name,
						isnan(start) ? "NULL or a missing code" : number_text(start)),
				 errhint("Every row needs a number from 0 to 1e50."));
	return start;
}

double
raking_weight(const Raking *raking, const Value *row, double start)
{
	double weight = raking->frequencies ? 1 : start;

	for (int v = 0; v < raking->schema->n; v++)
	{
		double factor = v != raking->start ? raking->factors[v][1 + row[v].code] : 1;

		if (factor < 0)
			return NAN;
		weight *= factor;
	}

	/* Trimming does not bring back a row that was left out. */
	if (!(weight > 0))
		return 0;
	return Min(Max(weight, raking->low), raking->high) * (raking->frequencies ? start : 1);
}

static Model *
raking_load(const ModelKind *kind, const Stored *stored)
{
	Model *model = model_load_nodes(kind, stored);
	double *factors;
	int64 n;

	model->own = raking_create(model->schema, model->meta, &factors, &n);
	memory_fill(factors, model_array(model, "factors", n, NO_FACTOR, 1e300).items,
				n * sizeof(double));
	return model;
}

const ModelKind rake_kind = {.name = "rake",
							 .title = "Raked weights",
							 .form = FORM_NETWORK,
							 .format = FORMAT_WITH_ARRAYS,
							 .load = raking_load,
							 .store = model_store_nodes,
							 .parameters = table_parameters};
