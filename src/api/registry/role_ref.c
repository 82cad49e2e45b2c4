/*
 * The type by which the registry refers to a role. It holds the role's OID, so it follows a rename
 * and does not pass to a later role of the same name. Its text, which a dump carries to another
 * server, is the role's current name, or empty once the role has been dropped.
 *
 * Unlike regrole, it accepts a name that no role has: a dump may be restored before its roles
 * exist.
 */
#include "api/convert/values.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

typedef struct RoleRef
{
	Oid role;	   /* InvalidOid if no role had the name */
	NameData name; /* stands in for the role in that case */
} RoleRef;

StaticAssertDecl(sizeof(RoleRef) == 68, "must equal the INTERNALLENGTH of role_ref");

static RoleRef *
role_ref_named(const char *name)
{
	/* The server frees an array's elements, so this must escape the sanitizers' own palloc. */
	RoleRef *ref = MemoryContextAllocZero(CurrentMemoryContext, sizeof(RoleRef));

	ref->name = *DatumGetName(DirectFunctionCall1(namein, CStringGetDatum(name)));
	ref->role = get_role_oid(NameStr(ref->name), true);
	return ref;
}

static char *
current_name(const RoleRef *ref)
{
	char *name;

	if (!OidIsValid(ref->role))
		return pstrdup(NameStr(ref->name));
	name = GetUserNameFromId(ref->role, true);
	return name != NULL ? name : pstrdup("");
}

SQL_FUNCTION(bayes_role_ref_in)
{
	PG_RETURN_POINTER(role_ref_named(PG_GETARG_CSTRING(0)));
}

SQL_FUNCTION(bayes_role_ref_out)
{
	PG_RETURN_CSTRING(current_name((RoleRef *) PG_GETARG_POINTER(0)));
}

SQL_FUNCTION(bayes_role_ref_recv)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int length;

	PG_RETURN_POINTER(
		role_ref_named(pq_getmsgtext(message, message->len - message->cursor, &length)));
}

SQL_FUNCTION(bayes_role_ref_send)
{
	return DirectFunctionCall1(textsend,
							   CStringGetTextDatum(current_name((RoleRef *) PG_GETARG_POINTER(0))));
}
