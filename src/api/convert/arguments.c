/*
 * The arguments that many SQL functions share.
 */
#include "api/convert/values.h"

#include "access/detoast.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

char *
string_argument(FunctionCallInfo fcinfo, int index)
{
	return text_to_cstring(PG_GETARG_TEXT_PP(index));
}

Json *
options_argument(FunctionCallInfo fcinfo, int index, const OptionSpec *const *lists)
{
	Json *options;

	if (index >= PG_NARGS() || PG_ARGISNULL(index))
		return json_new_object();
	options = json_from_datum(PG_GETARG_DATUM(index));
	options_check(options, lists);
	return options;
}

Span
argument_bytes(Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);

	/* These hold an address, which says nothing about the contents. */
	if (VARATT_IS_EXTERNAL(value) && !VARATT_IS_EXTERNAL_ONDISK(value))
		value = detoast_external_attr(value);
	return (Span){(const char *) value, (int) VARSIZE_ANY(value)};
}

/* An aggregate's transition function is named after it, with "_step". */
char *
called_name(FunctionCallInfo fcinfo)
{
	char *name = get_func_name(fcinfo->flinfo->fn_oid);
	char *suffix = strrchr(name, '_');

	if (suffix != NULL && strcmp(suffix, "_step") == 0)
		*suffix = '\0';
	return name;
}
