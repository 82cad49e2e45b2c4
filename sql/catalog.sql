-- What the extension installs, and that an ordinary role can use it.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE VIEW member AS
SELECT classid, objid, pg_describe_object(classid, objid, 0) AS object FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bayes');

-- Array types, row types and the relations behind composite types are members in some server versions only.
SELECT count(*) > 30 AS checked,
       array_agg(object) FILTER (WHERE obj_description(objid, classid::regclass::name) IS NULL) AS without_comment
FROM member WHERE object !~ '^composite type |^type .*\[\]$'
  AND (classid, objid) NOT IN (SELECT 'pg_type'::regclass, reltype FROM pg_class WHERE relkind <> 'c');

-- Dumps depend on these field lists.
SELECT type, string_agg(attname || ' ' || format_type(atttypid, NULL), ', ' ORDER BY attnum)
FROM unnest('{bayes.counts,bayes.edge,bayes.expectation,bayes.model,bayes.node}'::regclass[]) type JOIN pg_attribute ON attrelid = type
GROUP BY type ORDER BY type::text;

SELECT array_agg(proname) AS security_definers FROM pg_proc WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND prosecdef;
SELECT array_agg(proname) AS leakproof FROM pg_proc WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND proleakproof;

-- These must qualify every name, which the test search_path checks.
SELECT array_agg(proname ORDER BY proname) AS under_the_callers_path
FROM pg_proc p JOIN pg_language l ON l.oid = prolang
WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND lanname IN ('sql', 'plpgsql') AND prosqlbody IS NULL
  AND ('search_path=pg_catalog, pg_temp' = ANY (proconfig)) IS NOT TRUE;

-- IMMUTABLE is for functions of values alone: not of rows, relations, roles or settings. Those that
-- write, or run a query on what the caller names, are not parallel safe.
SELECT CASE provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' ELSE 'VOLATILE' END
       || CASE proparallel WHEN 's' THEN ' SAFE' WHEN 'r' THEN ' RESTRICTED' ELSE ' UNSAFE' END
       || CASE WHEN proisstrict THEN ' STRICT' ELSE '' END AS labels,
       string_agg(DISTINCT proname, ' ' ORDER BY proname) AS functions
FROM pg_proc WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND prokind <> 'a' GROUP BY 1 ORDER BY 1;

-- The planner reads only an aggregate's own label, so its functions must be as safe.
SELECT count(DISTINCT a.oid) > 30 AS checked, array_agg(a.proname) FILTER (WHERE 'u' IN (a.proparallel, f.proparallel)
                                                                           OR f.proparallel = 'r') AS not_parallel
FROM pg_aggregate JOIN pg_proc a ON a.oid = aggfnoid
  JOIN pg_proc f ON f.oid IN (aggtransfn, aggfinalfn, aggcombinefn, aggserialfn, aggdeserialfn)
WHERE a.pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace);

-- A C function that is not strict looks before it reads an argument.
SELECT proname, split_part(error_of(format('SELECT bayes.%I(%s)', proname, (
         SELECT string_agg('NULL::' || replace(type::text, 'anyelement', 'survey'), ', ') FROM unnest(proargtypes::regtype[]) type))),
       E'\n', 1) AS given_nulls
FROM pg_proc p JOIN pg_language l ON l.oid = prolang
WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND lanname = 'c' AND NOT proisstrict AND 'internal'::regtype <> ALL (proargtypes)
ORDER BY proname;

-- The interface. Calls name these arguments and columns, so they are kept for good.
SELECT replace(concat(proname, '(', pg_get_function_arguments(oid), ')', ' ' || pg_get_function_result(oid)),
               'double precision', 'float8') AS interface
FROM pg_proc WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND obj_description(oid, 'pg_proc') !~ '^\w+ support: ' ORDER BY 1;
SELECT relname, string_agg(attname, ', ' ORDER BY attnum) AS columns FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
WHERE relnamespace = 'bayes'::regnamespace AND relkind IN ('r', 'v') AND obj_description(c.oid, 'pg_class') !~ '^\w+ support: '
GROUP BY 1 ORDER BY 1;

CREATE ROLE regress_bayes_analyst;
CREATE TABLE private AS TABLE survey;
CREATE TABLE guarded AS TABLE survey;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_rows ON guarded USING (id <= 50);
GRANT USAGE ON SCHEMA regress TO regress_bayes_analyst;
GRANT SELECT ON survey, learners, guarded TO regress_bayes_analyst;
SELECT array_agg(object) AS not_executable FROM member
WHERE classid = 'pg_proc'::regclass AND NOT has_function_privilege('regress_bayes_analyst', objid, 'EXECUTE');

SET ROLE regress_bayes_analyst;
SET bayes.max_memory = '64MB';
SET bayes.kernel = portable;
SELECT learner, learn(l, 'survey') -> 'format' AS format FROM learners l;

-- em_tables reads with the caller's rights.
SELECT error_of($$SELECT bayes.em_tables('private', '{"e": []}')$$) LIKE '42501 %' AS denied;
SELECT counts[1] + counts[2] AS visible_rows FROM bayes.em_tables('guarded', '{"e": []}');

-- Nothing depends on the search path, which is empty in a restore.
SET search_path = '';
SELECT bayes.predict(model, '{}') = (SELECT mode() WITHIN GROUP (ORDER BY y) FROM regress.survey) AS commonest,
       (bayes.summary(model)).kind, (SELECT count(*) FROM bayes.edges(model)) AS edges,
       (SELECT count(*) FROM bayes.em_tables('regress.survey', '{"a": ["b"]}')) AS em_tables
FROM (SELECT bayes.fit(bayes.pair_counts(r, '{"target": "y"}')) AS model FROM regress.survey r) m;

RESET ROLE;
DROP OWNED BY regress_bayes_analyst;
DROP ROLE regress_bayes_analyst;

\i sql/include/end.sql
