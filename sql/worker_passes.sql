-- Folds and passes over the rows give exactly the same in parallel workers as in one process.
\i sql/include/begin.sql
\i sql/include/survey.sql
\i sql/include/workers.sql
SET client_min_messages = error;  -- short fits warn
SET bayes.enable_shortcuts = off;  -- they have debug messages of their own

CREATE TABLE sample AS
  SELECT y, a, b, c, d, e, x, z, 0.5 + uniform('w', id) AS w, id % 3 AS stratum, id % 24 AS cluster,
         ARRAY['t' || pick('s', id, 9), 't' || b] AS tags
  FROM survey;

-- The folds' models, for each thing that a learner may gather.
CREATE FUNCTION folds(method text, target text, options jsonb DEFAULT '{}') RETURNS text RETURN format(
  'SELECT bayes.fold_models(r, 1 + cluster %% 4, %L, %L, %L) FROM sample r', method, target,
  '{"folds": 4, "columns": ["y", "a", "b", "c", "d", "e", "x", "z"]}' || options);

SELECT same(folds('naive_bayes', 'y', '{"columns": ["y", "a", "x", "tags"], "weight": "w"}'));
SELECT same(folds('tan', 'y', '{"bins": {"x": 4}}'));
SELECT same(folds('tan', 'y', '{"sampling_weight": "w", "strata": "stratum", "cluster": "cluster"}'));
SELECT same(folds('linear', 'z', '{"sampling_weight": "w", "cluster": "cluster"}'));
SELECT same(folds('logistic', 'e', '{"sampling_weight": "w", "cluster": "cluster"}'));
SELECT same(folds('classifier', 'y', '{"sampling_weight": "w"}'));
SELECT same(folds('latent_class', NULL, '{"k": 2, "restarts": 2, "max_iterations": 10}'));
SELECT same(folds('learn_network', NULL, '{"columns": ["y", "a", "b", "c"]}'));

-- The whole function.
SET parallel_setup_cost = 1e9;
CREATE TABLE alone AS SELECT * FROM bayes.cross_validate('answers', 'classifier', 'y');
RESET parallel_setup_cost;
SELECT watched($$SELECT * FROM bayes.cross_validate('answers', 'classifier', 'y')$$) = result_of('TABLE alone', 0, true) AS same;

-- A warning comes once, whether every fold earns it or only a later one. Column "third" varies only in fold 3.
CREATE TABLE odd AS SELECT y, a, 'k' AS constant, CASE WHEN cluster % 4 = 2 THEN b ELSE 8 END AS third, cluster FROM sample;
\set odd 'SELECT bayes.fold_models(r, 1 + cluster % 4, ''latent_class'', NULL, ''{"folds": 4, "k": 2, "restarts": 1, "max_iterations": 2, "exclude": ["cluster"]}'') FROM odd r'
SET client_min_messages = notice;
SELECT md5(result_of(:'odd', 0, true)) AS odd_alone \gset
SELECT md5(watched(:'odd')) = :'odd_alone' AS same;
SET client_min_messages = error;

-- A fold's error keeps its words.
CREATE TABLE lopsided AS SELECT CASE WHEN cluster % 4 = 1 THEN x END AS x, z, cluster FROM sample;
SELECT error_of($q$SELECT watched($$SELECT bayes.fold_models(r, 1 + cluster % 2, 'linear', 'z', '{"folds": 2, "exclude": ["cluster"]}')
  FROM lopsided r$$)$q$);

-- The classifier's passes, over rows in memory. With less memory they are over a sample, and then over pages in a file.
SELECT setseed(0.3) \gset
CREATE TABLE many WITH (parallel_workers = 0) AS
  SELECT y, (y + (random() * 4)::int) % 5 AS a, (y * (random() * 2)::int) % 3 AS b, (random() * 6)::int AS c,
         (random() * 6)::int AS d, (random() * 6)::int AS e, (random() * 6)::int AS f, (random() * 6)::int AS g,
         round(y + 4 * random()::numeric, 1)::float8 AS x, 0.5 + random() AS w
  FROM (SELECT i % 3 AS y FROM generate_series(1, 16000) i) classes;
SELECT same($$SELECT bayes.classifier(r, 'y', '{"weight": "w"}') FROM many r$$);
SET bayes.max_memory = '2MB';
SELECT same($$SELECT bayes.classifier(r, 'y', '{"weight": "w"}') FROM many r, generate_series(1, 3)$$);
RESET bayes.max_memory;
\i sql/include/end.sql
