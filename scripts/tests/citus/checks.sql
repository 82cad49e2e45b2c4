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

CREATE TABLE swapped AS SELECT id, id % 2 AS y, (id % 2 + (id % 7 = 0)::int) % 2 AS a FROM generate_series(1, 4000) id;
SELECT FROM create_distributed_table('swapped', 'id');
SELECT FROM unnest('{log_loss,auc}'::text[]) metric, bayes.train('swapped ' || metric, 'swapped', 'naive_bayes', 'y',
  jsonb_build_object('columns', '["a"]'::jsonb, 'gate', jsonb_build_object('key', 'id', 'metric', metric)));
UPDATE swapped SET y = 1 - y;
SELECT FROM bayes.retrain('swapped log_loss') a, bayes.retrain('swapped auc') b;
SELECT verdict('the record stops ' || name, reason, '%max_score_lost%') FROM bayes.runs WHERE name LIKE 'swapped %' AND version = 2;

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
               compare(bayes.load('large'), bayes.classifier(r, 'y', '{"exclude": ["id"]}'), tolerance => 1e-8), 'same')
FROM large_on_one_node r;

CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql
  AS $$BEGIN RETURN QUERY EXECUTE 'EXPLAIN (VERBOSE) ' || query; END$$;
CREATE TABLE scored (LIKE whole INCLUDING ALL, guess text);
SELECT FROM create_distributed_table('scored', 'id');
INSERT INTO scored TABLE whole;
CREATE TABLE right_guesses AS SELECT id, bayes.predict((SELECT bayes.load('TAN')), s) AS guess FROM whole s;

-- The forms of docs/shards.md.
CREATE VIEW guesses AS
SELECT id, bayes.predict((SELECT bayes.load('TAN') FROM pg_database LIMIT 1), s) AS guess FROM scored s;
\set updating 'UPDATE scored s SET guess = g.guess FROM guesses g WHERE g.id = s.id'
SELECT verdict(label || ' is in the workers'' query', bool_or(line ~ 'Query: .*bayes\.predict\(.*scored_\d+'))
FROM (VALUES ('scoring', 'TABLE guesses'), ('an update''s scoring', :'updating')) queries (label, query), plan_of(query) line
GROUP BY label;
SELECT count(*) AS agreeing FROM guesses JOIN right_guesses USING (id, guess) \gset
SELECT verdict('scores equal one node''s', :agreeing, '400');
SELECT guess FROM guesses WHERE id = 7 \gset
SELECT verdict('so does the score of one row', guess = :'guess') FROM right_guesses WHERE id = 7;
:updating AND s.id = 7;
SELECT string_agg(id || guess, ',') AS stored FROM scored \gset
SELECT verdict('an update stores one row''s score', :'stored'::text, 7 || :'guess');
:updating;
SELECT count(*) AS agreeing FROM scored JOIN right_guesses USING (id, guess) \gset
SELECT verdict('an update stores every score', :agreeing, '400');
SELECT verdict('load on a worker names the remedy',
  error_of($$SELECT bayes.predict((SELECT bayes.load('TAN')), s) FROM scored s WHERE id = 7$$), '42704 %FROM pg_database LIMIT 1%');

SELECT verdict('a row that lost its names is refused',
  error_of($$SELECT bayes.tan(s, 'y') FROM (SELECT y, a, b FROM spread) s$$), '42804 the row has no named columns%');
SELECT bayes.tan(s, 'y') AS fenced FROM (SELECT y, a, b FROM spread OFFSET 0) s \gset
SELECT verdict('OFFSET 0 keeps them', compare(:'fenced', bayes.tan(s, 'y')), 'same') FROM (SELECT y, a, b FROM whole) s;

-- Each worker has 50 of these shards, and 45 connections.
CREATE TABLE public."Many %s" (LIKE whole INCLUDING ALL);
SELECT FROM create_distributed_table('public."Many %s"', 'id', shard_count => 100);
INSERT INTO public."Many %s" TABLE whole;
SELECT FROM bayes.train('many', 'public."Many %s"', 'tan', 'y');
SELECT verdict('more shards than connections equal one node''s', compare(bayes.load('many'), bayes.tan(r, 'y')), 'same')
FROM whole r;

-- A worker's search path may lead to another table with a shard's name.
SELECT current_user AS own_schema \gset
CREATE SCHEMA :"own_schema";
SELECT FROM run_command_on_shards('public."Many %s"', 'CREATE TABLE IF NOT EXISTS %s ()', parallel => false);
SELECT verdict('an empty table hides each shard', count(*) FILTER (WHERE result = '0'), '100')
FROM run_command_on_shards('public."Many %s"', 'SELECT count(*) FROM %s', parallel => false);
SELECT verdict('shards are read by their full names', sum(part::int), '400')
FROM bayes.on_shards('public."Many %s"', 'count(*)') part;

CREATE TABLE copied (LIKE whole INCLUDING ALL);
SET citus.shard_replication_factor = 2;
SELECT FROM create_distributed_table('copied', 'id', colocate_with => 'none');
RESET citus.shard_replication_factor;
INSERT INTO copied TABLE whole;
SELECT verdict('a shard with two copies counts once', sum(part::int), '400') FROM bayes.on_shards('copied', 'count(*)') part;

SELECT FROM bayes.train('by', 'spread', 'tan', 'y', '{"by": "e"}') a, bayes.train('by on one node', 'whole', 'tan', 'y', '{"by": "e"}') b;
SELECT verdict('a group''s model equals one node''s', compare(bayes.load('by/1'), bayes.load('by on one node/1')), 'same');

INSERT INTO copied SELECT id + 400, y, a, b, c, d, e, x, z FROM respondents(3000);
SELECT FROM bayes.train('gated', 'copied', 'tan', 'y', '{"gate": {}, "exclude": ["w", "words"]}');
SELECT verdict('the gate passes a good night', bayes.retrain('gated'), '2');
UPDATE copied SET y = CASE y WHEN 'left' THEN 'right' WHEN 'right' THEN 'left' ELSE y END;
SELECT FROM bayes.retrain('gated');
SELECT verdict('and rejects swapped codes', outcome || ': ' || reason, 'rejected: %max_score_lost%')
FROM bayes.runs WHERE name = 'gated' ORDER BY started DESC LIMIT 1;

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
