/*
 * The server adds the whole text of a PL/pgSQL function's query to any error within it. A function
 * that builds a query catches the error and raises it again from here, without that text.
 */
#include "api/convert/values.h"

SQL_FUNCTION(bayes_raise_again)
{
	const char *code = string_argument(fcinfo, 0);
	const char *detail = string_argument(fcinfo, 2);
	const char *hint = string_argument(fcinfo, 3);

	if (strlen(code) != 5)
		bad_argument(errmsg("\"%s\" is not a SQLSTATE", clipped(code)),
					 errhint("Give its five characters."));

	/* The innermost context is the PERFORM that made this call. Whoever catches restores it. */
	if (error_context_stack != NULL)
		error_context_stack = error_context_stack->previous;
	fail(MAKE_SQLSTATE(code[0], code[1], code[2], code[3], code[4]),
		 errmsg_internal("%s", string_argument(fcinfo, 1)),
		 detail[0] != '\0' ? errdetail_internal("%s", detail) : 0,
		 hint[0] != '\0' ? errhint("%s", hint) : 0);
}
