-- Run by scripts/tests/test-citus on the coordinator.
SET client_min_messages = error;
CREATE EXTENSION bayes;
CREATE EXTENSION pg_stat_statements;
\o /dev/null
\i sql/include/begin.sql
\set ECHO none
\i sql/include/survey.sql
\set ECHO none
\i sql/include/shards.sql
\set ECHO none

CREATE TABLE verdicts (passed boolean);
CREATE FUNCTION verdict(label text, got anyelement, pattern text DEFAULT 'true') RETURNS text LANGUAGE sql AS $$
  INSERT INTO regress.verdicts VALUES (coalesce(got::text LIKE pattern, false))
  RETURNING format('check %s ... %s', label, CASE WHEN passed THEN 'ok' ELSE format('FAILED: got %L', got) END)
$$;

CREATE TABLE spread (LIKE whole INCLUDING ALL);
SELECT create_distributed_table('spread', 'id');
INSERT INTO spread TABLE whole;

-- The most rows that any one statement on a shard has returned, on average, since the last call.
CREATE FUNCTION rows_sent() RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  most numeric := (SELECT max(nullif(result, '')::numeric) FROM run_command_on_workers(
    $q$SELECT max(rows::numeric / calls) FROM public.pg_stat_statements WHERE query ~ 'spread_\d+'$q$));
BEGIN
  PERFORM run_command_on_workers('SELECT public.pg_stat_statements_reset()');
  RETURN most;
END $$;

-- Trains one recipe on both tables, and compares the models and the gates' scores.
CREATE FUNCTION both_ways(name text, method text, options jsonb) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM bayes.train(name, 'spread', method, NULL, options);
  PERFORM bayes.train(name || ' on one node', 'whole', method, NULL, options);
  RETURN (SELECT compare(jsonb_build_array(a.model, a.metrics), jsonb_build_array(b.model, b.metrics), tolerance => 1e-7)
          FROM bayes.versions a, bayes.versions b WHERE a.name = both_ways.name AND b.name = a.name || ' on one node');
END $$;
SELECT rows_sent();
\o
\pset tuples_only on

SELECT verdict('both workers hold shards', count(DISTINCT nodeport), '2') FROM citus_shards;
SELECT verdict(label || ' equals one node''s', both_ways(label, method, options), 'same') FROM recipes;
SELECT verdict('the gate''s ' || metric || ' equals one node''s',
               both_ways(metric, 'tan', jsonb_build_object('target', 'y', 'weight', 'w', 'gate', jsonb_build_object('metric', metric))), 'same')
FROM unnest('{log_loss,auc,log_likelihood}'::text[]) metric;
SELECT FROM bayes.retrain('classes') a, bayes.retrain('classes on one node') b;
SELECT verdict('a warm start equals one node''s',
               compare(bayes.load('classes', 2), bayes.load('classes on one node', 2), tolerance => 1e-7), 'same');

SELECT verdict('each shard sent one value for each pass', rows_sent() = 1);
TABLE spread \g /dev/null
SELECT verdict('pulled rows would have been noticed', rows_sent() > 50);

CREATE TABLE large (LIKE whole);
SELECT FROM create_distributed_table('large', 'id');
INSERT INTO large SELECT id + 400 * i, y, a, b, c, d, e, x + i, z, w, words FROM whole, generate_series(1, 100) i;
SELECT verdict('a hundred times the rows send no more for ' || label,
  (SELECT sum(length(part)) FROM bayes.on_shards('large', call) part)
    < 1.5 * (SELECT sum(length(part)) FROM bayes.on_shards('spread', call) part))
FROM (VALUES ('counts', $$bayes.tan_part(source.*, 'y', '{"exclude": ["id"]}')$$),
             ('EM''s first pass', $$bayes.latent_class_part(source.*, 2, '{"exclude": ["id"]}')$$),
             ('an E step', format('bayes.expected_counts(%L, source.*)', bayes.load('EM')))) calls (label, call);

-- Its rows are too many for the classifier's sample, so the shards also sum gradients.
INSERT INTO large SELECT id + 100000 * i, y, a, b, c, d, e, x + i / 7.0, z, w, words FROM large, generate_series(1, 4) i;
CREATE TABLE large_on_one_node AS TABLE large;
SELECT FROM bayes.train('large', 'large', 'classifier', 'y', '{"exclude": ["id"]}');
SELECT verdict('a classifier of many rows equals one node''s',
               compare(bayes.load('large'), bayes.classifier(r, 'y', '{"exclude": ["id"]}'), tolerance => 1e-6), 'same')
FROM large_on_one_node r;

CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql
  AS $$BEGIN RETURN QUERY EXECUTE 'EXPLAIN (VERBOSE) ' || query; END$$;
\set scoring 'SELECT id, bayes.predict((SELECT bayes.load(''TAN'')), s) AS guess FROM spread s'
SELECT verdict('scoring is in the workers'' query', bool_or(line ~ 'Query: .*bayes\.predict\(.*spread_\d+'))
FROM plan_of(:'scoring') line;
CREATE TABLE guesses AS :scoring;
SELECT verdict('scores equal one node''s', count(*), '400')
FROM guesses JOIN whole s USING (id) WHERE guess = bayes.predict((SELECT bayes.load('TAN')), s);

SELECT verdict(label, error_of(query), pattern) FROM (VALUES
  ('a search is refused', $$SELECT bayes.train('m', 'spread', 'learn_network')$$, '0A000 %cannot run on shards%'),
  ('quantile bins are refused', $$SELECT bayes.train('m', 'spread', 'tan', 'y', '{"bins": {"x": 3}}')$$, '0A000 quantile%'),
  ('option incremental is refused', $$SELECT bayes.train('m', 'spread', 'tan', 'y', '{"incremental": "id"}')$$, '0A000 %incremental%')
) refusals (label, query, pattern);
SELECT verdict('uncommitted rows are refused',
               error_of($$DO 'BEGIN DELETE FROM spread WHERE id = 1; PERFORM bayes.retrain(''TAN''); END'$$), '55000 %');

CREATE VIEW through AS SELECT y, a, x FROM spread;
\warn The next notice is expected.
SET client_min_messages = notice;
SELECT FROM bayes.train('view', 'through', 'tan', 'y');
SET client_min_messages = error;
SELECT verdict('a view equals one node''s', compare(bayes.load('view'), bayes.tan(r, 'y')), 'same')
FROM (SELECT y, a, x FROM whole) r;

\getenv password PGPASSWORD
CREATE ROLE analyst LOGIN PASSWORD :'password';
GRANT USAGE ON SCHEMA regress TO analyst;
GRANT ALL ON verdicts TO analyst;
SET ROLE analyst;
SELECT verdict('shards are read with the caller''s rights',
               error_of($$SELECT bayes.train('theirs', 'spread', 'tan', 'y')$$), '%permission denied%');
RESET ROLE;
GRANT SELECT ON spread TO analyst;
ALTER TABLE spread ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_rows ON spread USING (id <= 50);
SET ROLE analyst;
SELECT FROM bayes.train('theirs', 'spread', 'chow_liu');
SELECT verdict('and under row-level security', (bayes.summary(bayes.load('theirs'))).rows, '50');
RESET ROLE;

UPDATE spread SET w = -1 WHERE id = 7;
SELECT verdict('an error on one shard fails the run', error_of($$SELECT bayes.retrain('TAN')$$),
               '38000 shard % of regress.spread failed: weight column "w" has the value -1%');
UPDATE spread SET w = 1 WHERE id = 7;
