-- No name in the extension's SQL is looked up in the caller's path, while those in a source's are.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- Before pg_catalog comes a schema that hides each of its operators, functions, types and relations
-- whose name the extension's SQL contains. Using any of them is an error.
CREATE SCHEMA trap;
CREATE TABLE words AS
SELECT DISTINCT lower(word[1]) AS word
FROM pg_proc, regexp_matches(pg_get_functiondef(oid), '\w+|[-+*/%<>=!~&|#?@^]+', 'g') word
WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND prokind <> 'a';
SET client_min_messages = error;
DO $$
DECLARE
  failing text := 'CREATE FUNCTION trap.%I(%s) RETURNS %s LANGUAGE internal AS ''shell_in''';
  o record;
BEGIN
  FOR o IN SELECT * FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace AND proname IN (TABLE words) LOOP
    EXECUTE format(failing, o.proname,
                   regexp_replace(oidvectortypes(o.proargtypes), '([^,]+)$', CASE WHEN o.provariadic <> 0 THEN ' VARIADIC \1' ELSE '\1' END),
                   o.prorettype::regtype);
  END LOOP;
  FOR o IN SELECT * FROM pg_operator WHERE oprnamespace = 'pg_catalog'::regnamespace AND oprname IN (TABLE words) AND oprkind = 'b' LOOP
    EXECUTE format(failing, 'operator' || o.oid, concat(o.oprleft::regtype, ', ', o.oprright::regtype), o.oprresult::regtype);
    EXECUTE format('CREATE OPERATOR trap.%s (LEFTARG = %s, RIGHTARG = %s, FUNCTION = trap.operator%s)',
                   o.oprname, o.oprleft::regtype, o.oprright::regtype, o.oid);
  END LOOP;
  FOR o IN SELECT * FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace AND typname IN (TABLE words) LOOP
    EXECUTE format(CASE o.typtype WHEN 'c' THEN 'CREATE TABLE trap.%I ()' ELSE 'CREATE TYPE trap.%I' END, o.typname);
  END LOOP;
END $$;

-- The source has an enum, and calls a function that finds its table by the path.
CREATE TYPE wave AS ENUM ('spring', 'autumn');
CREATE TABLE unit AS SELECT 1 AS one;
CREATE FUNCTION one() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN (TABLE unit); END';
CREATE VIEW source AS
SELECT id, y, a, x, z, one() + e AS w, CASE WHEN id > 50 THEN 'autumn' ELSE 'spring' END::wave FROM survey WHERE id <= 100;
CREATE VIEW empty AS SELECT * FROM source WHERE false;

CREATE FUNCTION answer(query text, path text) RETURNS text LANGUAGE plpgsql SET search_path = regress AS $$
DECLARE
  result pg_catalog.text;
BEGIN
  PERFORM pg_catalog.set_config('search_path', path, true);
  EXECUTE pg_catalog.format('SELECT pg_catalog.array_agg(q)::pg_catalog.text FROM (%s) q', query) INTO result;
  RETURN result;
EXCEPTION WHEN OTHERS THEN
  RETURN pg_catalog.concat(SQLSTATE, ' ', SQLERRM);
END $$;
CREATE FUNCTION under_traps(query text) RETURNS text RETURN (
  SELECT CASE WHEN plain <> trapped THEN 'DIFFERS: ' || left(trapped, 100) WHEN plain ^@ '{' THEN 'same'
              ELSE 'same error: ' || plain END
  FROM answer(query, 'regress') plain, answer(query, 'trap, regress, pg_catalog') trapped);

SELECT query, under_traps(query) FROM unnest(ARRAY['SELECT 1 + 1', $$SELECT format('%s', 1)$$, 'SELECT NULL::text']) query;

SELECT call, under_traps('SELECT bayes.' || call) FROM unnest(ARRAY[
  $$em_tables('source', '{"a": ["wave"]}')$$, $$em_tables(NULL, '{}')$$, $$em_tables(1::pg_catalog.regclass, '{}')$$,
  $$compare_classes('source', 1, 1, '{"columns": ["a", "y"]}')$$, $$compare_classes('source', NULL, 1)$$,
  $$cross_validate('source', 'tan', 'y', '{"weight": "w", "folds": 2}')$$, $$cross_validate('empty', 'tan', 'y')$$,
  $$drift((SELECT bayes.tan(s, 'y') FROM source s), 'source')$$, $$drift((SELECT bayes.tan(s, 'y') FROM source s), 'empty')$$,
  $$report((SELECT bayes.tan(s, 'y') FROM source s))$$, $$on_shards('source', '1')$$]) call;

CREATE FUNCTION life_of_a_model(options jsonb) RETURNS bayes.model LANGUAGE plpgsql AS $$
DECLARE
  model bayes.model;
BEGIN
  PERFORM bayes.train('m', 'source', 'tan', 'y', options), bayes.retrain('m');
  model := bayes.load('m');
  PERFORM bayes.save('m', model), bayes.promote('m', 2), bayes.prune('m', 1), bayes.grant_read('m', 'public'),
          bayes.revoke_read('m', 'public'), bayes.drop_model('m');
  RETURN model;
END $$;
SELECT options, under_traps(format('SELECT life_of_a_model(%L)', options)) FROM unnest(ARRAY[
  '{"gate": {"key": "id"}, "keep": 1}', '{"gate": {"holdout": "source", "metric": "log_likelihood"}, "weight": "w"}',
  '{"incremental": "id"}', '{"incremental": "wave", "window": 1}']) options;

-- What a gate sends to shards, here to a stand-in that has one, scores as it does on one node.
BEGIN;
CREATE OR REPLACE FUNCTION bayes.on_shards(source regclass, call text, condition text DEFAULT 'true')
RETURNS SETOF text LANGUAGE plpgsql SET search_path = trap, regress, pg_catalog AS $$
BEGIN
  RETURN QUERY EXECUTE pg_catalog.format('SELECT %s::pg_catalog.text FROM %s source WHERE %s', call, source, condition);
END $$;
SELECT agree(metric, score, bayes.gate_score(model, metric, 'source', options, held_out, 'regress')), count(score)
FROM (SELECT bayes.tan(s, 'y', '{"exclude": ["w"]}') AS model FROM source s) m, bayes.held_out('source', '{"key": "id"}'),
  unnest('{log_likelihood,brier}'::text[]) metric, unnest(ARRAY['{}', '{"weight": "w"}']::jsonb[]) options,
  bayes.shard_score(model, metric, 'source', options, held_out) score;
ROLLBACK;

SELECT bayes.train('m', 'source', 'tan', 'y');
SET search_path = trap, regress, pg_catalog;
CALL bayes.run('m');
TRUNCATE survey;
CALL bayes.run('m');
SHOW search_path;
SET search_path = regress;
SELECT outcome, version FROM bayes.runs ORDER BY started;
SELECT bayes.drop_model('m');

DROP SCHEMA trap CASCADE;
\i sql/include/end.sql
