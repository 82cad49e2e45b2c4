-- What the extension installs, and that an ordinary role can use it.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE VIEW member AS
SELECT classid, objid, pg_describe_object(classid, objid, 0) AS object FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bayes');

-- Array types and the relations behind composite types are members in some server versions only.
SELECT count(*) > 30 AS checked,
       array_agg(object) FILTER (WHERE obj_description(objid, classid::regclass::name) IS NULL) AS without_comment
FROM member WHERE object !~ '^composite type |^type .*\[\]$';

-- Dumps depend on these field lists.
SELECT type, string_agg(attname || ' ' || format_type(atttypid, NULL), ', ' ORDER BY attnum)
FROM unnest('{bayes.edge,bayes.model,bayes.node}'::regclass[]) type JOIN pg_attribute ON attrelid = type
GROUP BY type ORDER BY type::text;

SELECT array_agg(proname) AS security_definers FROM pg_proc WHERE pronamespace = 'bayes'::regnamespace AND prosecdef;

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
