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

SELECT same(folds('naive_bayes', 'y', '{"columns": ["y", "a", "x", "tags"], "sampling_weight": "w"}'));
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

-- A warning comes once, whether every fold earns it or only a later one. Only fold 3 lets b identify the classes.
CREATE TABLE odd AS SELECT y, a, CASE WHEN cluster % 4 = 2 THEN b ELSE 8 END AS b, cluster FROM sample;
\set odd 'SELECT bayes.fold_models(r, 1 + cluster % 4, ''latent_class'', NULL, ''{"folds": 4, "k": 2, "restarts": 1, "max_iterations": 2, "exclude": ["cluster"]}'') FROM odd r'
SET client_min_messages = notice;
SELECT md5(result_of(:'odd', 0, true)) AS odd_alone \gset
SELECT md5(watched(:'odd')) = :'odd_alone' AS same;
SET client_min_messages = error;

-- A fold's error keeps its words. It is the first fold's, since an earlier one's notice would race with it.
CREATE TABLE lopsided AS SELECT CASE WHEN cluster % 4 = 0 THEN x END AS x, z, cluster FROM sample;
SELECT error_of($q$SELECT watched($$SELECT bayes.fold_models(r, 1 + cluster % 2, 'linear', 'z', '{"folds": 2, "exclude": ["cluster"]}')
  FROM lopsided r$$)$q$);

-- The classifier's passes, over rows in memory. With less memory they are over a sample, and then over pages in a file.
SELECT setseed(0.3) \gset
CREATE TABLE many WITH (parallel_workers = 0) AS
  SELECT y, (y + (random() * 4)::int) % 5 AS a, (y * (random() * 2)::int) % 3 AS b, (random() * 6)::int AS c,
         (random() * 6)::int AS d, (random() * 6)::int AS e, (random() * 6)::int AS f, (random() * 6)::int AS g,
         round(y + 4 * random()::numeric, 1)::float8 AS x, 0.5 + random() AS w
  FROM (SELECT i % 3 AS y FROM generate_series(1, 16000) i) classes;
SELECT same($$SELECT bayes.classifier(r, 'y', '{"sampling_weight": "w"}') FROM many r$$);
SET bayes.max_memory = '4MB';
SELECT same($$SELECT bayes.classifier(r, 'y', '{"sampling_weight": "w"}') FROM many r, generate_series(1, 3)$$);
RESET bayes.max_memory;

-- Its trees, for five folds, with rows that are partly held out, and for one fold. The class is a pure interaction.
CREATE TABLE crossed WITH (parallel_workers = 0) AS
  SELECT (c + d + (w > 1.3)::int) % 2 AS two, (c + d + (w > 1.3)::int) % 7 AS seven, c, d, e, w FROM many;
CREATE FUNCTION check_trees(query text, OUT same boolean, OUT has_trees boolean) LANGUAGE plpgsql AS $$
BEGIN
  same := same(query);
  EXECUTE format('SELECT (m).meta -> ''trees'' > ''0'' FROM (%s) s (m)', query) INTO has_trees;
END $$;
SELECT * FROM check_trees($$SELECT bayes.classifier(r, 'seven', '{"columns": ["seven", "c", "d", "e"]}') FROM crossed r$$);
SELECT * FROM check_trees($$SELECT bayes.classifier(r, 'two', '{"exclude": ["seven", "w"]}')
  FROM (SELECT *, w + copy AS u FROM crossed, generate_series(1, 2) copy) r$$);

-- Workers that join after some rounds start from the scores so far. The setting decides when, if ever.
CREATE VIEW boosted AS SELECT bayes.classifier(r, 'two', '{"exclude": ["seven"]}')::text FROM (TABLE crossed LIMIT 2000) r;
CREATE FUNCTION boosted_at(setup_cost float8) RETURNS text LANGUAGE sql SET parallel_setup_cost = 0
SET max_parallel_workers_per_gather = 2 AS $$
  SELECT set_config('parallel_setup_cost', setup_cost::text, true);
  TABLE boosted;
$$;
SELECT count(DISTINCT boosted_at(cost)) AS models FROM unnest('{1e9, 0, 200, 400, 800, 1600}'::float8[]) cost;

-- EM's passes. One E step of bayes.expected_counts, which is never sliced, must give the fit's own counts.
CREATE FUNCTION gap(x anyelement) RETURNS anyelement LANGUAGE sql AS 'SELECT CASE WHEN random() > 0.3 THEN x END';
CREATE TABLE gaps WITH (parallel_workers = 0) AS
  SELECT gap(y) AS y, gap(a) AS a, gap(b) AS b, gap(c) AS c, gap(d) AS d, gap(e) AS e, gap(f) AS f, gap(g) AS g,
         gap(x) AS x, gap(w - 0.5) AS p, gap(ARRAY['t' || a, 't' || c]) AS tags, w
  FROM many, generate_series(1, 3);
CREATE TABLE fewer AS TABLE gaps LIMIT 8000;
CREATE FUNCTION check_fit(source text, call text, options jsonb, OUT same boolean, OUT counts text) LANGUAGE plpgsql AS $$
DECLARE
  query text := format('SELECT %s FROM %I r', format(call, '{"max_iterations": 2, "tolerance": 0, "restarts": 1,
                       "intervals": false, "sampling_weight": "w"}' || options), source);
  alone text := result_of(query, 0, true);
  model bayes.model;
  plain bayes.expectation;
BEGIN
  same := watched(query) = alone AND result_of(query, 1, true) = alone;
  EXECUTE format('SELECT (m).* FROM (%s OFFSET 0) s (m)', query) INTO model;
  EXECUTE format('SELECT (e).* FROM (SELECT bayes.expected_counts($1, r, $2) AS e FROM %I r) s', source) INTO plain
  USING model, jsonb_strip_nulls(jsonb_build_object('sampling_weight', 'w', 'e_step', options -> 'e_step'));
  counts := compare(ARRAY(SELECT c FROM contents(model) c), ARRAY(SELECT c FROM contents((plain).model) c));
END $$;

\set em 'bayes.em(r, ''{"a": ["y"], "b": ["y", "a"], "c": ["b", "a"], "d": ["c", "b"], "e": ["d"], "f": ["e", "d"], "g": ["f", "e"]}'', %L)'
\set tables '"columns": ["y", "a", "b", "c", "d", "e", "f", "g"]'
-- Pieces; pieces and the junction tree, for want of memory; mean field.
SELECT * FROM check_fit('gaps', :'em', ('{' || :'tables' || '}')::jsonb);
SET bayes.max_memory = '2MB';
SELECT * FROM check_fit('gaps', :'em', ('{' || :'tables' || '}')::jsonb);
RESET bayes.max_memory;
SELECT * FROM check_fit('fewer', :'em', ('{"e_step": "mean_field", ' || :'tables' || '}')::jsonb);
-- A piece that underflows in one slice sends the whole pass to the junction tree.
SELECT * FROM check_fit('gaps', :'em', ('{' || :'tables' || '}')::jsonb || jsonb_build_object('fixed',
  jsonb_build_object('b', ARRAY(SELECT p FROM generate_series(1, 15), unnest('{1e-250, 0.5, 0.5}'::float8[]) p ORDER BY generate_series, p))));
-- Every kind of node, and a star.
SELECT * FROM check_fit('gaps', 'bayes.em(r, ''{"x": ["y"], "p": ["a"], "tags": ["y"], "b": ["a", "y"]}'', %L)', '{"proportions": ["p"]}');
SELECT * FROM check_fit('gaps', 'bayes.latent_class(r, 2, %L)', '{"exclude": ["p", "tags"]}');
-- Other methods, ordinal items with styles, and the passes that find intervals.
SELECT same(format('SELECT bayes.latent_class(r, 2, %L) FROM gaps r', '{"max_iterations": 2, "tolerance": 0, "restarts": 1,
  "intervals": false, "exclude": ["p", "tags", "w"]}'::jsonb || options))
FROM unnest(ARRAY['{"method": "variational"}', '{"method": "hard"}',
                  '{"ordinal": ["c", "d", "e", "f", "g"], "response_style": true}']::jsonb[]) options;
SELECT same($$SELECT bayes.em(r, '{"x": ["y"], "p": ["y"], "w": ["y"], "b": ["y"]}', '{"max_iterations": 2, "tolerance": 0, "intervals": true,
  "proportions": ["p"]}') FROM gaps r$$);
\i sql/include/end.sql
