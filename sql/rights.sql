-- An ordinary role gains nothing through the registry's views, the support functions or the script.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE ROLE regress_ann;
CREATE ROLE regress_bob;
CREATE ROLE regress_team ROLE regress_bob;
GRANT USAGE, CREATE ON SCHEMA regress TO regress_ann, regress_bob;
GRANT SELECT ON survey TO regress_ann;
CREATE TABLE open AS SELECT y, a FROM survey WHERE id <= 20;
GRANT SELECT ON open TO PUBLIC;
CREATE FUNCTION outcome(query text) RETURNS text RETURN split_part(error_of(query), E'\n', 1);

SET ROLE regress_ann;
SELECT bayes.train('ann', 'survey', 'naive_bayes', 'y', '{"incremental": "id"}'), bayes.retrain('ann');
-- Her model is now among those that the connection keeps decoded, and load has its plan.
PREPARE ask AS SELECT bayes.predict((SELECT bayes.load('ann')), '{}') IS NOT NULL AS answered;
EXECUTE ask;
SET ROLE regress_bob;
EXECUTE ask;
SELECT bayes.train('bob', 'open', 'naive_bayes', 'y');
RESET ROLE;
ANALYZE bayes.model_store, bayes.version_store, bayes.run_store, bayes.part_store;
SELECT tablename, string_agg(attname, ', ' ORDER BY attname) AS statistics FROM pg_stats WHERE schemaname = 'bayes'
GROUP BY 1 ORDER BY 1;

-- Each condition holds for a row of hers and for none of his, with one value and not with the other.
-- A plan's counts and estimates must not tell the two apart.
CREATE FUNCTION counts_of(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || query INTO plan;
  RETURN (SELECT jsonb_object_agg(path, leaf) FROM leaves(plan) WHERE path ~ '/Plan/.*(Rows|Loops)');
END $$;
CREATE VIEW told_apart AS
SELECT query, counts_of(format(query, holds)) <> counts_of(format(query, fails)) AS differs FROM (VALUES
  ('SELECT FROM bayes.models WHERE source = %L', 'regress.survey', 'regress.other'),
  ('SELECT FROM bayes.versions WHERE rows > %s', '300', '500'),
  ('SELECT FROM bayes.versions WHERE (model).nodes[1].counts[1] > %s', '50', '500'),
  ('SELECT FROM bayes.kept_parts WHERE last_key = %L', '400', '401'),
  ('SELECT FROM bayes.runs WHERE rows > %s', '300', '500')) v (query, holds, fails);
GRANT SELECT ON told_apart TO PUBLIC;
SET ROLE regress_ann;
SELECT bool_and(differs) AS the_owner_can_tell FROM told_apart;
SET ROLE regress_bob;
TABLE told_apart;
SELECT counts_of('DELETE FROM bayes.runs WHERE rows > 300') <> counts_of('DELETE FROM bayes.runs WHERE rows > 500') AS differs;

-- A function in a condition sees only his own rows.
CREATE FUNCTION sees(name text) RETURNS boolean LANGUAGE plpgsql COST 0.0001 AS $$
BEGIN
  IF name = 'ann' THEN
    RAISE 'leaked';
  END IF;
  RETURN false;
END $$;
SELECT count(*) AS statements, string_agg(DISTINCT outcome(statement || ' WHERE sees(name)'), ', ') AS outcomes FROM (
  SELECT 'SELECT FROM bayes.' || v FROM unnest('{models,versions,runs,kept_parts,own_models,own_versions,own_parts}'::text[]) v
  UNION ALL SELECT 'DELETE FROM bayes.' || v FROM unnest('{runs,own_models,own_versions,own_parts}'::text[]) v
  UNION ALL SELECT 'UPDATE bayes.own_models SET method = NULL') s (statement);

-- Support functions, called directly with her table or a forged entry. Keys are not secret.
CREATE FUNCTION forged() RETURNS bayes.own_models
RETURN ROW('ann', CURRENT_USER, '{}', 'regress.open', 'naive_bayes', '{"target": "y", "incremental": "a"}', NULL, 7);
SELECT query, outcome(query) FROM unnest(ARRAY[
  $$SELECT bayes.query_parts('SELECT y, NULL::bayes.model, NULL::bayes.counts FROM survey', 'regress')$$,
  $$SELECT bayes.learn('survey', 'tan', '{"target": "y"}', 'true')$$,
  $$SELECT bayes.learn_shards('SELECT y FROM survey', 'chow_liu')$$,
  $$SELECT bayes.on_shards('survey', 'max(y)')$$,
  $$SELECT bayes.gate_score(bayes.load('bob'), 'accuracy', 'survey', '{}', 'true', '')$$,
  $$SELECT bayes.cross_validate('survey', 'tan', 'y')$$,
  $$SELECT bayes.compare_classes('survey', 1, 1)$$,
  $$SELECT bayes.validate_classes('survey', 1, 1)$$,
  $$SELECT bayes.drift(bayes.load('bob'), 'survey')$$,
  $$SELECT bayes.run_recipe(forged(), false, '')$$,
  $$SELECT bayes.add_version(forged(), bayes.load('bob'), now(), NULL, NULL)$$,
  $$SELECT bayes.store_recipe('ann', 'open', 'tan', 'y', '{}', NULL)$$,
  $$SELECT bayes.lock_model('ann', false)$$,
  $$INSERT INTO bayes.new_runs VALUES ('ann', now(), '0', 'failed')$$,
  $$INSERT INTO bayes.new_models VALUES ('gift', 'regress_team')$$,
  $$UPDATE bayes.own_models SET owner = 'regress_team'$$,
  $$SELECT FROM bayes.own_models WHERE source > ''$$,
  $$DELETE FROM bayes.own_versions WHERE rows > 300$$,
  $$DELETE FROM bayes.own_parts WHERE last_key > ''$$]) query;
SELECT (p.model).meta -> 'rows' = to_jsonb((SELECT count(*) FROM open WHERE a IS NOT NULL AND y IS NOT NULL)) AS none_of_her_counts
FROM unnest(bayes.updated_parts(forged(), 'open', 'true', '')) p;
DELETE FROM bayes.runs RETURNING name, version;
RESET ROLE;
SELECT name, owner, live_version, (SELECT count(*) FROM bayes.runs r WHERE r.name = m.name) AS runs
FROM bayes.models m ORDER BY name;

-- Whoever took a name first does not get the model that a stronger role saves under it.
SELECT outcome($$SELECT bayes.save('bob', bayes.load('ann'))$$);

-- A NULL or a misspelling does not pass for a change of rights.
SELECT outcome('SELECT bayes.' || call) FROM unnest(ARRAY[
  $$grant_read('ann', NULL)$$, $$revoke_read(NULL, 'public')$$, $$prune('ann', NULL)$$]) call;
SELECT bayes.revoke_read('ann', 'regress_bobb');

-- A renamed role keeps its models, and the statement that version 1.0 needed for that does no harm.
ALTER ROLE regress_ann RENAME TO regress_anne;
SET ROLE regress_anne;
SELECT count(*) FROM bayes.models;
RESET ROLE;
UPDATE bayes.model_store SET owner = 'regress_anne' WHERE owner = 'regress_ann';
SET ROLE regress_anne;
SELECT bayes.retrain('ann');

-- The server keeps the type "internal" from his own aggregates, and a direct call has no state to pass.
SET ROLE regress_bob;
CREATE AGGREGATE mixed(bayes.model) (SFUNC = bayes.merge_step, STYPE = internal, FINALFUNC = bayes.evaluate_final);
CREATE FUNCTION gives_a_value(function regprocedure) RETURNS boolean LANGUAGE plpgsql AS $f$
DECLARE
  result boolean;
BEGIN
  EXECUTE (SELECT format('SELECT %s(%s) IS NOT NULL FROM open r', function::regproc, string_agg(CASE type::text
      WHEN 'internal' THEN 'NULL' WHEN 'anyelement' THEN 'r' WHEN 'bayes.model' THEN $$bayes.load('bob')$$
      WHEN 'jsonb' THEN $$'{}'::jsonb$$ WHEN 'text' THEN $$'y'::text$$ WHEN 'integer' THEN '2'
      ELSE 'NULL::' || type END, ', ' ORDER BY i))
    FROM pg_proc, unnest(proargtypes::regtype[]) WITH ORDINALITY a (type, i) WHERE oid = function) INTO result;
  RETURN result;
EXCEPTION WHEN feature_not_supported OR cannot_coerce OR undefined_function THEN
  RETURN false;
END $f$;
SELECT count(*) > 40 AS checked, array_agg(oid::regprocedure) FILTER (WHERE gives_a_value(oid)) AS give_a_value
FROM pg_proc WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND 'internal'::regtype = ANY (proargtypes);

-- A scoring function can be the final function of his own aggregate, where the model is the state.
CREATE FUNCTION latest(bayes.model, bayes.model) RETURNS bayes.model RETURN $2;
CREATE AGGREGATE predicted("any", jsonb ORDER BY bayes.model) (SFUNC = latest, STYPE = bayes.model, FINALFUNC = bayes.predict);
CREATE TABLE classes AS SELECT y, bayes.naive_bayes(r, 'y') AS model FROM open r WHERE y IS NOT NULL GROUP BY y;
SELECT y, predicted('{}'::jsonb, '{}') WITHIN GROUP (ORDER BY model) FROM classes GROUP BY y ORDER BY y;
-- A call of bayes.fixed promises nothing.
SELECT y, bayes.predict(bayes.fixed(model), '{}') FROM classes ORDER BY y;
RESET ROLE;
SELECT count(bayes.drop_model(name)) FROM bayes.models;

-- The script, in a database of its own.
\set home :DBNAME
CREATE DATABASE regress_bayes_script TEMPLATE template0;
\c regress_bayes_script
CREATE SCHEMA bayes AUTHORIZATION regress_bob;
CREATE EXTENSION bayes;
\set VERBOSITY terse
ALTER SCHEMA bayes OWNER TO CURRENT_USER;
GRANT CREATE ON SCHEMA bayes TO PUBLIC;
CREATE EXTENSION bayes;
REVOKE CREATE ON SCHEMA bayes FROM PUBLIC;
CREATE FUNCTION bayes.load(text) RETURNS int RETURN 1;
ALTER FUNCTION bayes.load OWNER TO regress_bob;
CREATE EXTENSION bayes;
DROP FUNCTION bayes.load;
CREATE SCHEMA bayes_internal AUTHORIZATION regress_bob;
CREATE EXTENSION bayes;
DROP SCHEMA bayes_internal;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO regress_bob, PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO regress_bob, PUBLIC;
BEGIN;
CREATE EXTENSION bayes;
SHOW search_path;
COMMIT;
SELECT has_schema_privilege('regress_bob', 'bayes_internal', 'CREATE') AS can_add_helpers;
SELECT relname, string_agg(privilege, ' ' ORDER BY privilege) FILTER (WHERE has_table_privilege('regress_bob', oid, privilege)) AS granted
FROM pg_class, unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[]) privilege
WHERE relnamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND relkind IN ('r', 'v') GROUP BY 1 ORDER BY 1;

-- A column of models keeps the extension from being dropped; the registry does not.
CREATE TABLE kept AS SELECT bayes.assemble(bayes.cpt('coin', '{h,t}', '{}', '{0.5,0.5}')) AS model;
SELECT bayes.save('coin', model) FROM kept;
DROP EXTENSION bayes;
DROP TABLE kept;
DROP EXTENSION bayes;
\c :home
DROP DATABASE regress_bayes_script;

\i sql/include/end.sql
DROP ROLE regress_anne, regress_bob, regress_team;
