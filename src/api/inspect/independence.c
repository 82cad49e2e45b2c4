/*
 * Markov blankets and d-separation.
 */
#include "api/convert/values.h"
#include "model/separation.h"

#include "catalog/pg_type.h"
#include "model/logit/membership.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

static const Model *
network_argument(FunctionCallInfo fcinfo)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));

	require_form(model, FORM_NETWORK, psprintf("bayes.%s", get_func_name(fcinfo->flinfo->fn_oid)));
	refuse_covariates(model, psprintf("bayes.%s", get_func_name(fcinfo->flinfo->fn_oid)));
	return model;
}

SQL_FUNCTION(bayes_markov_blanket)
{
	const Model *model = network_argument(fcinfo);
	const Schema *schema = model->schema;
	const bool *blanket = markov_blanket(
		model, schema_require(schema, string_argument(fcinfo, 1), "the second argument"));
	Strings names = {0, new_array(const char *, schema->n)};

	for (int v = 0; v < schema->n; v++)
		if (blanket[v])
			names.items[names.n++] = schema->vars[v]->name;
	return strings_to_datum(names);
}

/* A name or an array of names. Text in braces is an array, unless it is a name. */
static Strings
names_argument(FunctionCallInfo fcinfo, int index, const Schema *schema, const char *what)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, index);
	Oid output;
	bool is_varlena;
	const char *string;

	getTypeOutputInfo(type, &output, &is_varlena);
	string = OidOutputFunctionCall(output, PG_GETARG_DATUM(index));
	if (type_is_array_domain(type) || ((type == UNKNOWNOID || type == TEXTOID) &&
									   string[0] == '{' && schema_find(schema, string) < 0))
		return strings_from_datum(
			OidInputFunctionCall(F_ARRAY_IN, unconstify(char *, string), TEXTOID, -1), what);
	return (Strings){1, copy_array(const char *, &string, 1)};
}

static bool *
set_argument(FunctionCallInfo fcinfo, int index, const Schema *schema, const char *what)
{
	bool *set = new_array(bool, schema->n);
	Strings names = index < PG_NARGS() ? names_argument(fcinfo, index, schema, what) : (Strings){0};

	for (int i = 0; i < names.n; i++)
		set[schema_require(schema, names.items[i], what)] = true;
	return set;
}

SQL_FUNCTION(bayes_d_separated)
{
	const Model *model = network_argument(fcinfo);
	const Schema *schema = model->schema;
	const bool *x = set_argument(fcinfo, 1, schema, "argument \"x\"");
	const bool *y = set_argument(fcinfo, 2, schema, "argument \"y\"");
	const bool *given = set_argument(fcinfo, 3, schema, "argument \"given\"");
	const bool *connected = d_connected(model, x, given);

	for (int v = 0; v < schema->n; v++)
		if (y[v] && connected[v])
			PG_RETURN_BOOL(false);
	PG_RETURN_BOOL(true);
}
