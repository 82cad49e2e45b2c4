-- A digest of the extension's members, of its functions with their labels, of its rights, and of
-- the tables that it has dumped.
SELECT md5(string_agg(line, ' ' ORDER BY line))
FROM (
  SELECT pg_describe_object(classid, objid, 0)
  FROM pg_depend WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bayes')
  UNION ALL
  SELECT (oid::regprocedure, provolatile, proparallel, proisstrict, prosupport, procost, proconfig, proacl)::text
  FROM pg_proc WHERE pronamespace = 'bayes'::regnamespace
  UNION ALL
  SELECT (oid::regclass, reloptions, ARRAY(SELECT a::text FROM unnest(relacl) a ORDER BY 1))::text
  FROM pg_class WHERE relnamespace = 'bayes'::regnamespace
  UNION ALL
  SELECT extconfig::regclass[]::text FROM pg_extension WHERE extname = 'bayes'
) d (line);
