-- The library serves a database that is still at version 1.0, and an update makes that database the
-- same as a fresh one, with all that its users have stored, built and granted.
\i sql/include/begin.sql
\set ECHO none
\i sql/include/definition.sql
\set ECHO all
SELECT jsonb_agg(d) AS fresh FROM definition d \gset

\set home :DBNAME
CREATE DATABASE regress_bayes_update TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER libc;
\c regress_bayes_update
\encoding UTF8
CREATE EXTENSION bayes VERSION '1.0';
\i sql/include/begin.sql
\set ECHO none
\i sql/include/definition.sql
\i sql/format1/registry.sql
\set ECHO all
SET client_min_messages = error;

-- The library has every function that the old script names.
SELECT count(fmgr_c_validator(p.oid)) AS found FROM pg_proc p JOIN pg_language l ON l.oid = prolang
WHERE pronamespace = 'bayes'::regnamespace AND lanname = 'c';

-- Frozen values, and their answers; format1.sql says where those come from.
CREATE TABLE people (id int PRIMARY KEY, code text, seen timestamptz, y text, a text, b text, day date, k int, x float8,
  z float8, share float8, said text[], ticks text[], path text[], levels float8[], n int, w float8);
CREATE TABLE models (name text, model bayes.model);
CREATE TABLE answers (name text, question text, expected float8);
\copy people FROM 'sql/format1/people.tsv'
\copy models FROM 'sql/format1/models.tsv'
\copy answers FROM 'sql/format1/answers.tsv'
CREATE FUNCTION ask(question text, value anyelement, OUT answer float8) LANGUAGE plpgsql
AS $$ BEGIN EXECUTE 'SELECT ' || question INTO answer USING value; END $$;
CREATE VIEW frozen AS
SELECT agree(question, ask(question, model), expected) FROM answers LEFT JOIN models USING (name)
WHERE name = 'registry' OR name IN (SELECT name FROM models);
TABLE frozen;

-- Every way in which version 1.0 makes a value. Format 1 holds them all, so an older library reads them.
CREATE VIEW few AS SELECT y, a, b, x FROM people;
CREATE VIEW made AS
SELECT key AS maker, value FROM jsonb_each((
  SELECT to_jsonb(learnt) || to_jsonb(sequences) || to_jsonb(derived) FROM
    (SELECT bayes.naive_bayes(r, 'y'), bayes.tan(r, 'y'), bayes.chow_liu(r), bayes.pair_counts(r), bayes.learn_network(r),
            bayes.network(r, '{"a": ["y"], "b": ["a"]}'), bayes.linear(r, 'x'), bayes.latent_class(r, 2),
            bayes.em(r, '{"a": ["h"], "b": ["h"]}', '{"hidden": {"h": 2}}'), bayes.markov_network(r, '[["y", "a"], ["a", "b"]]')
     FROM few r) learnt,
    (SELECT bayes.hmm(path, 2), bayes.markov_mixture(path, 2) FROM people) sequences,
    LATERAL (SELECT bayes.fit(pair_counts), bayes.average(ARRAY[naive_bayes, naive_bayes]),
                    bayes.import(bayes.export(network, 'bif'), 'bif'), (SELECT bayes.merge(m) FROM unnest(ARRAY[network, network]) m),
                    (SELECT bayes.assemble(n) FROM unnest((network).nodes) n),
                    (SELECT bayes.maximize(bayes.expected_counts(em, r)) FROM few r)) derived));
CREATE TABLE made_before AS TABLE made;
SELECT value -> 'format' AS format, string_agg(maker, ' ' ORDER BY maker) AS makers FROM made_before GROUP BY 1;

SELECT bayes.train('new', 'few', 'tan', 'y'), (SELECT count(*) FROM bayes.cross_validate('few', 'tan', 'y', '{"folds": 3}')) AS folds;
CREATE VIEW scored AS SELECT id, bayes.probability((SELECT bayes.load('new')), r, 'no') FROM people r;
CREATE MATERIALIZED VIEW scored_before AS TABLE scored;

-- A view over each public function and view, which no update may drop or be stopped by.
DO $$
DECLARE
  query text;
  n int := 0;
BEGIN
  FOR query IN
    SELECT format('SELECT bayes.%I(%s) IS NULL', proname, (
      SELECT string_agg('NULL::' || CASE WHEN type IN ('anyelement', '"any"') THEN 'few' ELSE type END, ', ')
      FROM unnest(proargtypes::regtype[]::text[]) type))
    FROM pg_proc WHERE pronamespace = 'bayes'::regnamespace AND prokind <> 'p' AND obj_description(oid, 'pg_proc') !~ '^\w+ support: '
    UNION ALL SELECT 'TABLE bayes.' || v FROM unnest('{models,versions,runs}'::text[]) v
  LOOP
    n := n + 1;
    EXECUTE format('CREATE VIEW over_%s AS %s', n, query);
  END LOOP;
END $$;
CREATE VIEW built AS SELECT count(*) AS views FROM pg_views WHERE viewname ^@ 'over_';
TABLE built;

CREATE VIEW registry AS
SELECT m::text FROM bayes.models m UNION ALL SELECT v::text FROM bayes.version_store v UNION ALL
SELECT r::text FROM bayes.run_store r UNION ALL SELECT p::text FROM bayes.part_store p;
CREATE TABLE registry_before AS TABLE registry;

-- An administrator's grants outlast the update. Where new functions are private, its helpers are not.
CREATE ROLE regress_owner;
CREATE ROLE regress_backup;
CREATE ROLE regress_reader;
BEGIN;
REVOKE USAGE ON SCHEMA bayes FROM PUBLIC;
GRANT USAGE ON SCHEMA bayes TO regress_owner;
REVOKE INSERT ON bayes.new_models FROM PUBLIC;
REVOKE DELETE ON bayes.runs FROM PUBLIC;
REVOKE EXECUTE ON FUNCTION bayes.report, bayes.explain FROM PUBLIC;
GRANT EXECUTE ON FUNCTION bayes.explain TO regress_owner;
GRANT SELECT ON bayes.version_store TO regress_backup;
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
CREATE TABLE rights_before AS SELECT * FROM definition WHERE aspect ^@ 'rights';
ALTER EXTENSION bayes UPDATE;
SELECT count(*) > 20 AS checked, array_agg(b.object) FILTER (WHERE b.value IS DISTINCT FROM d.value) AS changed
FROM rights_before b LEFT JOIN definition d USING (object, aspect);
SELECT role, has_function_privilege(role, 'bayes.predict(bayes.model, text, jsonb)', 'EXECUTE') AS predicts,
  has_function_privilege(role, 'bayes.explain(bayes.model, text, jsonb)', 'EXECUTE') AS explains
FROM unnest('{regress_owner,regress_reader}'::name[]) role;
SET ROLE regress_owner;
SELECT bayes.drop_model('folded');
ROLLBACK;

-- A schema that others can write to stops the update, and so does one that is not the extension's.
\set VERBOSITY terse
GRANT CREATE ON SCHEMA bayes TO regress_owner;
ALTER EXTENSION bayes UPDATE;
REVOKE CREATE ON SCHEMA bayes FROM regress_owner;
CREATE SCHEMA bayes_internal AUTHORIZATION regress_owner;
ALTER EXTENSION bayes UPDATE;
ALTER SCHEMA bayes_internal OWNER TO CURRENT_USER;
ALTER EXTENSION bayes UPDATE;
DROP SCHEMA bayes_internal;

CREATE TEMP VIEW differences AS
SELECT object, aspect FROM definition d FULL JOIN jsonb_populate_recordset(NULL::definition, :'fresh') f USING (object, aspect)
WHERE d::text IS DISTINCT FROM f::text;
SELECT count(*) > 5 AS differs_before FROM differences;
ALTER EXTENSION bayes UPDATE;
TABLE differences;

TABLE built;
TABLE frozen;
SELECT count(*) AS rows, count(*) FILTER (WHERE m IN (TABLE registry)) AS kept FROM registry_before;
SELECT count(*) AS makers, count(*) FILTER (WHERE m.value = b.value) AS same FROM made m JOIN made_before b USING (maker);
SELECT agree(id::text, s.probability, b.probability) FROM scored s JOIN scored_before b USING (id);
SELECT bayes.retrain('new'), bayes.drop_model('folded');
SELECT count(*) AS left_behind FROM registry WHERE m ^@ '(folded,';

-- Nothing of the extension stays behind.
DROP EXTENSION bayes CASCADE;
SELECT to_regnamespace('bayes_internal') AS helpers, (SELECT count(*) FROM pg_proc WHERE pronamespace = 'bayes'::regnamespace) AS functions;

\c :home
DROP DATABASE regress_bayes_update;
DROP ROLE regress_owner, regress_backup, regress_reader;
\i sql/include/end.sql
