-- All that the catalog says of the extension, in a form that does not depend on OIDs.
CREATE TEMP VIEW definition (object, aspect, value) AS
WITH member AS (
  SELECT classid, objid, pg_describe_object(classid, objid, 0) AS object
  FROM pg_depend JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid) WHERE deptype = 'e' AND extname = 'bayes'),
routine AS (SELECT object, p.* FROM member JOIN pg_proc p ON (classid, objid) = (p.tableoid, p.oid)),
relation AS (
  SELECT c.oid::regclass::text AS object, c.* FROM pg_class c
  WHERE relnamespace::regnamespace::text IN ('bayes', 'bayes_internal')),
acl (object, aspect, acl) AS (
  SELECT object, 'rights', coalesce(proacl, acldefault('f', proowner)) FROM routine
  UNION ALL SELECT object, 'rights', coalesce(relacl, acldefault('r', relowner)) FROM relation
  UNION ALL SELECT object, 'rights on ' || attname, attacl FROM relation r JOIN pg_attribute ON attrelid = r.oid
  UNION ALL SELECT nspname, 'rights', nspacl FROM pg_namespace WHERE nspname IN ('bayes', 'bayes_internal')
  UNION ALL SELECT pg_describe_object(classid, objid, objsubid), 'rights that a dump assumes', initprivs
            FROM member JOIN pg_init_privs ON (classid, objid) = (classoid, objoid))
SELECT object, 'comment', obj_description(objid, classid::regclass::name) FROM member
UNION ALL
SELECT object, 'source', pg_get_functiondef(oid) FROM routine WHERE prokind <> 'a'
UNION ALL
SELECT object, 'aggregate', concat(pg_get_function_arguments(oid), pg_get_function_result(oid), provolatile, proparallel,
  to_jsonb(a) - '{aggtranstype,aggmtranstype}'::text[], aggtranstype::regtype, aggmtranstype::regtype)
FROM routine JOIN pg_aggregate a ON aggfnoid = oid
UNION ALL
SELECT object, 'relation', (relkind, relpersistence, relreplident, relrowsecurity, reloptions, pg_get_indexdef(oid))::text FROM relation
UNION ALL
SELECT object, 'column ' || row_number() OVER (PARTITION BY object ORDER BY attnum), (attname, format_type(atttypid, atttypmod),
  attnotnull, attstorage, attcollation::regcollation, attstattarget, pg_get_expr(adbin, adrelid), col_description(r.oid, attnum))::text
FROM relation r JOIN pg_attribute ON attrelid = r.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
WHERE attnum > 0 AND NOT attisdropped
UNION ALL
SELECT object, 'constraint ' || conname, pg_get_constraintdef(c.oid) FROM relation r JOIN pg_constraint c ON conrelid = r.oid
UNION ALL
SELECT object, 'rule ' || rulename, pg_get_ruledef(w.oid) FROM relation r JOIN pg_rewrite w ON ev_class = r.oid
UNION ALL
SELECT object, 'trigger ' || tgname, concat(tgenabled, pg_get_triggerdef(t.oid))
FROM relation r JOIN pg_trigger t ON tgrelid = r.oid WHERE NOT tgisinternal
UNION ALL
SELECT object, aspect, ARRAY(SELECT item::text FROM unnest(acl) item ORDER BY 1)::text FROM acl WHERE acl IS NOT NULL
UNION ALL
SELECT dumped::regclass::text, 'dumped', condition FROM pg_extension, unnest(extconfig, extcondition) c (dumped, condition)
WHERE extname = 'bayes'
UNION ALL
SELECT extname, 'version', extversion FROM pg_extension WHERE extname = 'bayes';
