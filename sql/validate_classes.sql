-- Choosing the number of classes: held-out likelihood, the bootstrap test, and recurrence.
\i sql/include/begin.sql

-- Three classes, of a half, three tenths and a fifth. A tenth of the answers to "a" and "f" are gaps.
CREATE FUNCTION answer(item text, id int, yes boolean) RETURNS boolean
RETURN uniform(item, id) < CASE WHEN yes THEN 0.9 ELSE 0.1 END;
CREATE TABLE survey AS
SELECT id, id / 10 % 5 AS town, 1 + pick('w', id, 4) AS w,
       CASE WHEN uniform('gap a', id) > 0.1 THEN answer('a', id, c = 1) END AS a, answer('b', id, c = 1) AS b,
       answer('c', id, c = 2) AS c, answer('d', id, c = 2) AS d,
       answer('e', id, c = 3) AS e, CASE WHEN uniform('gap f', id) > 0.1 THEN answer('f', id, c = 3) END AS f
FROM generate_series(1, 600) id, LATERAL (SELECT 1 + (id % 10 >= 5)::int + (id % 10 >= 8)::int) planted (c);
CREATE VIEW items AS SELECT a, b, c, d, e, f FROM survey;
CREATE TABLE found AS SELECT * FROM bayes.validate_classes('items', 1, 4, '{"simulations": 19, "bootstrap": 10}');

-- Every measure finds three. With 19 replicates, the least p value is 1 / 20.
SELECT k, gain > 2 * standard_error AS gains, held_out = max(held_out) OVER () AS best, p_value = 0.05 AS significant,
       0.9 < ALL (recurrence) AS all_recur, cardinality(recurrence), design_effect
FROM found ORDER BY k;
SELECT agree('size ' || class, sizes[class], planted, 0.03)
FROM found, unnest('{0.5, 0.3, 0.2}'::float8[]) WITH ORDINALITY p (planted, class) WHERE k = 3;

-- The ratio is that of latent_class's own fits, and a gain is the step from the row before.
SELECT agree('ratio ' || k, likelihood_ratio, ratio) AS ratios, agree('gain ' || k, gain, step) AS gains FROM (
  SELECT *, 2 * (log_likelihood - lag(log_likelihood) OVER by_k) AS ratio, held_out - lag(held_out) OVER by_k AS step
  FROM found JOIN bayes.compare_classes('items', 1, 4) USING (k) WINDOW by_k AS (ORDER BY k)) f;

-- A row depends neither on the range, nor on the rows' order, nor on whether they come as frequencies.
CREATE VIEW reversed AS SELECT a, b, c, d, e, f FROM survey ORDER BY id DESC;
CREATE VIEW counted AS SELECT *, count(*) AS n FROM items GROUP BY a, b, c, d, e, f;
SELECT compare(to_jsonb(v), to_jsonb(found)) FROM found JOIN (
  SELECT * FROM bayes.validate_classes('reversed', 4, 4, '{"simulations": 19, "bootstrap": 10}')
  UNION ALL SELECT * FROM bayes.validate_classes('counted', 4, 4, '{"simulations": 19, "bootstrap": 10, "weight": "n"}')) v USING (k);
SELECT v.held_out <> found.held_out AS another_seed_differs, v.p_value, v.recurrence
FROM found JOIN bayes.validate_classes('items', 3, 3, '{"simulations": 0, "bootstrap": 0, "seed": 2}') v USING (k);

-- Five clusters make five folds, so plain SQL can hold each out. The weights are rescaled to the rows.
\set design '{"exclude": ["id"], "cluster": "town", "sampling_weight": "w", "alpha": 0, "tolerance": 1e-13}'
CREATE TABLE fits AS
SELECT k, without, (SELECT bayes.latent_class(s, k, :'design') FROM survey s WHERE town <> without) AS model
FROM generate_series(2, 3) k, generate_series(-1, 4) without;
CREATE TABLE scored AS
SELECT town, w / (SELECT avg(w) FROM survey)::float8 AS w, three.without >= 0 AS is_held,
       bayes.log_likelihood(three.model, s) AS l, bayes.log_likelihood(three.model, s) - bayes.log_likelihood(two.model, s) AS g
FROM survey s JOIN fits three ON three.without IN (-1, town) AND three.k = 3 JOIN fits two ON (two.without, two.k) = (three.without, 2);
CREATE VIEW centred AS
SELECT *, g - sum(w * g) OVER (PARTITION BY is_held) / 600 AS deviation FROM scored;
SELECT agree(label, got, expected, 1e-4)
FROM bayes.validate_classes('survey', 3, 3, :'design'::jsonb || '{"simulations": 0, "bootstrap": 0}'),
  (SELECT sum(w * l), sum(w * g), sum(w * deviation ^ 2) FROM centred WHERE is_held) held (l, g, squares),
  (SELECT 5 * var_samp(total) / sum(squares) FROM (
     SELECT sum(w * deviation) AS total, sum(w * deviation ^ 2) AS squares FROM centred WHERE NOT is_held GROUP BY town) t) d (effect),
  LATERAL (VALUES ('held out', held_out, l), ('gain', gain, g), ('design effect', design_effect, effect),
                  ('standard error', standard_error, sqrt(effect * squares))) v (label, got, expected);

-- A bootstrap sample of two clusters is one of them, so plain SQL can find the overlaps of both.
CREATE VIEW halves AS SELECT a, b, c, d, e, f, w, (id <= 60)::int AS half FROM survey WHERE id <= 120;
\set halves '{"cluster": "half", "sampling_weight": "w", "alpha": 1e-6}'
CREATE TABLE classed AS
SELECT kept, w, bayes.predict(whole, h)::int AS class, bayes.predict(part, h) AS again
FROM halves h, (SELECT bayes.latent_class(h, 3, :'halves') FROM halves h) f (whole),
  (SELECT half, bayes.latent_class(h, 3, :'halves'::jsonb || '{"intervals": false}') FROM halves h GROUP BY half) r (kept, part);
SELECT count(*) AS matching_halves, bool_and(1 > ANY (recurrence)) AS is_inexact FROM (
  SELECT array_agg(best ORDER BY class) AS expected FROM (
    SELECT kept, class, max(shared / (size + other - shared))::float8 AS best FROM (
      SELECT kept, class, sum(w) AS shared, sum(sum(w)) OVER (PARTITION BY kept, class) AS size,
             sum(sum(w)) OVER (PARTITION BY kept, again) AS other
      FROM classed GROUP BY kept, class, again) pairs GROUP BY kept, class) classes GROUP BY kept) by_half,
  bayes.validate_classes('halves', 3, 3, :'halves'::jsonb || '{"simulations": 0, "bootstrap": 1}')
WHERE compare(recurrence, expected) = 'same';

-- One class, each respondent entered eight times. That looks like two, unless the copies are a cluster
-- or the eight is a sampling weight among light ones.
CREATE TABLE alike AS
SELECT id, uniform('a', id) < 0.5 AS a, uniform('b', id) < 0.4 AS b, uniform('c', id) < 0.6 AS c, uniform('d', id) < 0.5 AS d
FROM generate_series(1, 1000) id;
CREATE VIEW copied AS SELECT alike.* FROM alike, generate_series(1, 8) WHERE id <= 125;
CREATE VIEW uneven AS SELECT *, CASE WHEN id <= 125 THEN 8 ELSE 0.001 END AS w FROM alike;
SELECT source, options, p_value = 0.05 AS significant, round(design_effect) AS design_effect, gain > 0 AS gains
FROM (VALUES ('copied', '{"exclude": ["id"]}'::jsonb), ('copied', '{"cluster": "id"}'),
             ('uneven', '{"exclude": ["id"], "sampling_weight": "w"}')) v (source, options),
  bayes.validate_classes(source::regclass, 2, 2, options || '{"simulations": 19, "bootstrap": 0, "restarts": 5}');

-- Where there is one class, p values are uniform: their mean is near 0.55, with a deviation of 0.045.
CREATE TABLE sample (a boolean, b boolean, c boolean, d boolean, w float8);
CREATE FUNCTION p_of_sample(number int) RETURNS float8 LANGUAGE sql AS $$
  DELETE FROM sample;
  INSERT INTO sample SELECT uniform('a', i) < 0.5, uniform('b', i) < 0.4, uniform('c', i) < 0.6,
    CASE WHEN uniform('gap', i) < 0.7 THEN uniform('d', i) < 0.5 END, exp(0.8 * normal('w', i))
  FROM generate_series(300 * number, 300 * number + 299) i;
  SELECT p_value FROM bayes.validate_classes('sample', 2, 2,
    jsonb_build_object('simulations', 9, 'bootstrap', 0, 'restarts', 3, 'sampling_weight', 'w', 'seed', number))
$$;
SET client_min_messages = error;
SELECT avg(p_of_sample(number)) BETWEEN 0.43 AND 0.67 AS uniform FROM generate_series(1, 40) number;
RESET client_min_messages;

-- The test stops early either way: a million simulations would not end. An ordinary ratio stops at
-- the tenth that reaches it, so 10 / p is a whole number.
CREATE VIEW clear AS SELECT a, b, c, d, e, f, n * 100 AS n FROM counted;
SELECT p_value = 1 / 1000000::float8 AS least
FROM bayes.validate_classes('clear', 2, 2, '{"weight": "n", "simulations": 999999, "bootstrap": 0, "restarts": 2}');
SELECT p_value > 0.1 AND near(10 / p_value, round(10 / p_value)) AS stopped
FROM bayes.validate_classes('alike', 2, 2, '{"exclude": ["id"], "bootstrap": 0, "restarts": 5}');

-- Two clumps far apart recur exactly. A third class must cut one of them, and where is chance.
CREATE TABLE clumps AS SELECT 20 * (i % 2) + normal('x', i) AS x, normal('y', i) AS y FROM generate_series(1, 200) i;
SELECT k, p_value = 0.05 AS significant, 1 = ALL (recurrence) AS exact, 0.75 > ANY (recurrence) AS one_is_weak
FROM bayes.validate_classes('clumps', 2, 3, '{"simulations": 19, "restarts": 5, "covariance": "equal"}');

-- Two classes on rating scales, whose chances depend on age. Each form of the model finds two.
CREATE FUNCTION rating(item text, id int, high boolean) RETURNS int
RETURN (SELECT 1 + count(*) FROM generate_series(1, 3) i WHERE uniform(item || i, id) < CASE WHEN high THEN 0.75 ELSE 0.25 END);
CREATE TABLE rated AS
SELECT age, rating('a', id, high) AS qa, rating('b', id, high) AS qb, rating('c', id, high) AS qc, rating('d', id, high) AS qd
FROM generate_series(1, 300) id, LATERAL (SELECT CASE WHEN id % 10 > 0 THEN normal('age', id) END AS age,
  uniform('high', id) < 1 / (1 + exp(-2 * normal('age', id))) AS high) planted;
SELECT options, min(p_value) FILTER (WHERE k = 2) AS p_of_two, array_agg(gain > 2 * standard_error ORDER BY k) AS gains
FROM unnest(ARRAY['{"ordinal": ["q*"], "exclude": ["age"]}', '{"linked": [["qa", "qb"]], "exclude": ["age"]}',
                  '{"ordinal": ["q*"], "response_style": true, "exclude": ["age"]}', '{"covariates": ["age"]}']::jsonb[]) options,
  bayes.validate_classes('rated', 2, 3, options || '{"simulations": 9, "bootstrap": 2, "restarts": 2, "tolerance": 1e-4}')
GROUP BY options ORDER BY options::text COLLATE "C";

-- Age helps to predict held-out answers, and is not itself scored. Clusters give both the same folds.
CREATE VIEW grouped AS SELECT *, ntile(5) OVER (ORDER BY md5(rated::text) COLLATE "C") AS town FROM rated;
SELECT k, CASE k WHEN 1 THEN near(aged.held_out, plain.held_out) ELSE aged.held_out > plain.held_out + 20 END AS as_expected
FROM bayes.validate_classes('grouped', 1, 2, '{"simulations": 0, "bootstrap": 0, "cluster": "town", "covariates": ["age"]}') aged
  JOIN bayes.validate_classes('grouped', 1, 2, '{"simulations": 0, "bootstrap": 0, "cluster": "town", "exclude": ["age"]}') plain USING (k)
ORDER BY k;

-- Large frequencies are not simulated one by one.
CREATE VIEW census AS SELECT a, b, c, d, e, f, n * 1e7 AS n FROM counted;
SELECT p_value FROM bayes.validate_classes('census', 2, 2, '{"simulations": 3, "bootstrap": 3, "weight": "n", "restarts": 2}');

-- Without smoothing, an answer that one row gives cannot be predicted from the others.
CREATE VIEW rare AS SELECT a, b, c, id = 1 AS first FROM survey;
SELECT k, held_out, gain, standard_error FROM bayes.validate_classes('rare', 1, 2, '{"simulations": 0, "bootstrap": 0, "alpha": 0}');

CREATE VIEW few AS SELECT * FROM items LIMIT 19;
CREATE VIEW one_town AS SELECT * FROM survey WHERE town = 1;
SELECT error_of('SELECT bayes.validate_classes(' || arguments || ')') FROM unnest(ARRAY[
  $$NULL, 1, 2$$, $$'items', 3, 2$$, $$'items', NULL, 2$$, $$'items', 1, 601$$, $$'few', 1, 2$$,
  $$'items', 1, 2, '{"bootstrap": -1}'$$, $$'items', 1, 2, '{"botstrap": 9}'$$, $$'items', 1, 2, '{"init": {}}'$$,
  $$'one_town', 1, 2, '{"cluster": "town", "columns": ["a", "b", "c"]}'$$]) arguments;

\i sql/include/end.sql
