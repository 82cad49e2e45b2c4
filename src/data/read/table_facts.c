/*
 * What the catalogs say of the table or view behind a row type.
 */
#include "data/read/table_facts.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_description.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

/* The name of the table's primary key, if the row is a table's and the key has one column. */
const char *
primary_key(TupleDesc descriptor)
{
	Oid table = get_typ_typrelid(descriptor->tdtypeid);
	Oid constraint;
	int member;

	if (!OidIsValid(table) ||
		!bms_get_singleton_member(get_primary_key_attnos(table, true, &constraint), &member))
		return NULL;
	return get_attname(table, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber), true);
}

/* Each column's comment, or NULL. One scan costs less than GetComment for each. */
const char **
column_comments(TupleDesc descriptor)
{
	Oid table = get_typ_typrelid(descriptor->tdtypeid);
	const char **comments = new_array(const char *, descriptor->natts);
	ScanKeyData keys[2];
	Relation catalog;
	SysScanDesc scan;
	HeapTuple tuple;

	if (!OidIsValid(table))
		return comments;
	ScanKeyInit(&keys[0], Anum_pg_description_objoid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	ScanKeyInit(&keys[1], Anum_pg_description_classoid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationRelationId));
	catalog = table_open(DescriptionRelationId, AccessShareLock);
	scan = systable_beginscan(catalog, DescriptionObjIndexId, true, NULL, lengthof(keys), keys);
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		int column = ((Form_pg_description) GETSTRUCT(tuple))->objsubid;
		bool is_null;
		Datum comment = heap_getattr(tuple, Anum_pg_description_description,
									 RelationGetDescr(catalog), &is_null);

		if (column >= 1 && column <= descriptor->natts && !is_null)
			comments[column - 1] = TextDatumGetCString(comment);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return comments;
}
