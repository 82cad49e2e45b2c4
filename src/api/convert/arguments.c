/*
 * The arguments that many SQL functions share.
 */
#include "api/convert/values.h"

#include "access/detoast.h"
#include "utils/builtins.h"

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
