-- Versions, recipes, gates, folding in new rows, and roles.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- Names stay text.
CREATE TABLE "it's; --" AS SELECT y AS "the ""y""", a FROM survey;
SELECT bayes.train($$'; DROP$$, $$"it's; --"$$, 'naive_bayes', 'the "y"'), bayes.retrain($$'; DROP$$);
SELECT name, source, method, options, live_version FROM bayes.models;
SELECT bayes.drop_model($$'; DROP$$);

-- Every learner gives what its aggregate does.
CREATE TABLE walks AS SELECT ARRAY[b, e, e] AS steps FROM survey;
SET client_min_messages = error;
CREATE FUNCTION trains_alike(method text, source regclass, options jsonb, call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  direct jsonb;
BEGIN
  PERFORM bayes.train(method, source, method, NULL, options);
  EXECUTE format('SELECT to_jsonb(bayes.%s(r, %s)) FROM %s r', method, call, source) INTO direct;
  RETURN compare(to_jsonb(bayes.load(method)), direct) || ', then version ' || bayes.retrain(method);
END $$;
SELECT method, trains_alike(method, source::regclass, options::jsonb, call) FROM (VALUES
  ('naive_bayes', 'survey', '{"target": "y"}', $$'y'$$), ('tan', 'survey', '{"target": "y", "alpha": 2}', $$'y', '{"alpha": 2}'$$),
  ('chow_liu', 'survey', '{}', $$'{}'$$), ('network', 'survey', '{"structure": {"a": ["y"]}}', $$'{"a": ["y"]}'$$),
  ('em', 'survey', '{"structure": {"a": ["y"]}}', $$'{"a": ["y"]}'$$), ('learn_network', 'answers', '{}', $$'{}'$$),
  ('latent_class', 'answers', '{"k": 2}', '2'), ('markov_network', 'answers', '{"cliques": [["a", "b"]]}', $$'[["a", "b"]]'$$),
  ('linear', 'survey', '{"target": "z"}', $$'z'$$), ('hmm', 'walks', '{"k": 2}', '2'), ('markov_mixture', 'walks', '{"k": 2}', '2')
) v (method, source, options, call);
RESET client_min_messages;
-- A retrain starts from the live model.
SELECT version, (metrics -> 'starts')::int > 1 AS many_starts FROM bayes.versions WHERE name = 'latent_class' ORDER BY version;
SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models OFFSET 0) m;

-- Pruning spares the live version, and numbers are never reused.
SELECT bayes.train('m', 'survey', 'naive_bayes', 'y', '{"keep": 2}'), bayes.retrain('m'), bayes.retrain('m');
SELECT bayes.save('m', (SELECT bayes.tan(r, 'y') FROM survey r)), bayes.promote('m', 3), bayes.prune('m', 0), bayes.retrain('m');
SELECT version, live, method, rows FROM bayes.versions ORDER BY version;

-- A bad night: the labels of the rows that are not held out are shuffled.
CREATE TABLE nightly (id int PRIMARY KEY, x int, y int);
INSERT INTO nightly SELECT i, i % 2, i % 2 FROM generate_series(1, 1000) i;
SELECT bayes.train('gated', 'nightly', 'naive_bayes', 'y', '{"gate": {"metric": "accuracy"}}'), bayes.retrain('gated');
SELECT rows BETWEEN 750 AND 850 AS four_fifths FROM bayes.summary(bayes.load('gated'));
SELECT format('UPDATE nightly source SET y = 1 - y WHERE NOT %s', bayes.held_out('nightly', '{}')) \gexec
SELECT bayes.retrain('gated');
TRUNCATE nightly;
CALL bayes.run('gated');
SELECT outcome, version, metrics -> 'gate' AS gate, reason FROM bayes.runs WHERE name = 'gated' ORDER BY started;
SELECT live_version, bayes.predict(bayes.load(name), '{"x": 1}') FROM bayes.models WHERE name = 'gated';
-- An unsupervised model is judged by its likelihood, here on a table of its own.
CREATE TABLE checked AS SELECT 0 AS x, 0 AS y;
INSERT INTO nightly SELECT i, (i > 3)::int, (i > 3)::int FROM generate_series(1, 4) i;
SELECT bayes.train('tree', 'nightly', 'chow_liu', NULL, '{"gate": {"holdout": "checked"}, "alpha": 0}');
UPDATE nightly SET x = 1, y = 1 WHERE id > 1;
SELECT bayes.retrain('tree');

-- New rows are folded in; the old ones are not read again, so deleting them changes nothing.
CREATE TABLE growing AS SELECT id, date '2020-01-01' + id / 50 AS day, y, a, b, x FROM survey WHERE id <= 220;
SELECT bayes.train(method, 'growing', method, 'y', '{"incremental": "id", "exclude": ["day"]}') FROM unnest('{naive_bayes,tan}'::text[]) method;
SELECT bayes.train('window', 'growing', 'tan', 'y', '{"incremental": "day", "window": 3, "exclude": ["id"]}');
INSERT INTO growing SELECT id, date '2020-01-01' + id / 50, y, a, b, x FROM survey WHERE id BETWEEN 221 AND 280;
CREATE TABLE whole AS SELECT bayes.naive_bayes(r, 'y') AS nb, bayes.tan(r, 'y') AS tan, bayes.tan(r, 'y') FILTER (WHERE id >= 150) AS recent
  FROM growing g, LATERAL (SELECT g.y, g.a, g.b, g.x) r;
DELETE FROM growing WHERE id < 200;
SELECT bayes.retrain(name), bayes.retrain(name) FROM unnest('{naive_bayes,tan,window}'::text[]) name;
SELECT compare(bayes.load('naive_bayes'), nb), compare(bayes.load('tan'), tan), compare(bayes.load('window'), recent) FROM whole;

SELECT error_of('SELECT bayes.' || call) FROM unnest(ARRAY[
  $$train('n', 'survey', 'naive_baye', 'y')$$, $$train('n', 'survey', 'tan')$$, $$train('n', 'survey', 'tan', 'y', '{"kep": 1}')$$,
  $$train('n', 'answers', 'tan', 'y', '{"gate": {}}')$$, $$train('n', 'survey', 'latent_class', NULL, '{"k": 2, "incremental": "id"}')$$,
  $$retrain('n')$$, $$load('m', 1)$$, $$promote('m', 9)$$, $$save('n', NULL)$$, $$save('', NULL)$$,
  $$save('n', ROW(1, 'tan', NULL, '{}', '{}')::bayes.model)$$, $$grant_read('m', 'nobody')$$]) call;

-- Two roles.
CREATE ROLE regress_ann;
CREATE ROLE regress_bob;
GRANT USAGE ON SCHEMA regress TO regress_ann, regress_bob;
GRANT SELECT ON survey TO regress_ann;
ALTER TABLE survey ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON survey TO regress_ann USING (id <= 100 AND y IS NOT NULL);
SET ROLE regress_ann;
SELECT bayes.train('ann', 'survey', 'naive_bayes', 'y');
SELECT name, rows = (SELECT count(*) FROM survey) AS only_visible_rows FROM bayes.versions;
SET ROLE regress_bob;
SELECT (SELECT count(*) FROM bayes.models) + (SELECT count(*) FROM bayes.versions) + (SELECT count(*) FROM bayes.runs)
     + (SELECT count(*) FROM bayes.own_parts) AS visible;
CREATE TEMP VIEW attempts AS SELECT split_part(error_of(query), E'\n', 1) AS outcome FROM unnest(ARRAY[
  $$SELECT bayes.load('ann')$$, $$SELECT bayes.retrain('ann')$$, $$SELECT bayes.drop_model('ann')$$,
  $$SELECT bayes.train('ann', 'survey', 'tan', 'y')$$, $$SELECT bayes.train('bob', 'survey', 'tan', 'y')$$,
  $$SELECT bayes.grant_read('ann', 'regress_bob')$$, $$TABLE bayes.version_store$$,
  $$INSERT INTO bayes.new_models VALUES ('ann', 'regress_bob') ON CONFLICT (name) DO UPDATE SET owner = 'regress_bob'$$,
  $$INSERT INTO bayes.own_versions (name, version, created, model) VALUES ('ann', 7, now(), ROW(1, '', '', '{}', '{}'))$$]) query;
TABLE attempts;
SET ROLE regress_ann;
SELECT bayes.grant_read('ann', 'regress_bob');
SET ROLE regress_bob;
TABLE attempts;
DROP VIEW attempts;
RESET ROLE;
SELECT error_of($$SELECT bayes.retrain('ann')$$);
SELECT bayes.revoke_read('ann', 'regress_bob');
SET ROLE regress_bob;
SELECT count(*) FROM bayes.versions;
RESET ROLE;

SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models OFFSET 0) m;
\i sql/include/end.sql
DROP ROLE regress_ann, regress_bob;
