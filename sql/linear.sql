-- Linear regression, against the normal equations in 150-digit arithmetic.
\i sql/include/begin.sql

CREATE TABLE d WITH (parallel_workers = 2) AS
SELECT i, a, b, c, g, sd, w, 3 + 2 * a - 0.004 * b + (g = 'q')::int + sd * normal('e', i) AS y
FROM generate_series(1, 500) i, LATERAL (SELECT normal('a', i) AS a, 100 * normal('b', i) AS b,
  normal('c', i) AS c, CASE WHEN i > 400 THEN 'o' ELSE chr(112 + pick('g', i, 2)) END AS g,
  0.5 + uniform('s', i) AS sd, 1 + pick('w', i, 3) AS w) r;

-- Every binary digit of a double, down to 2^-62.
CREATE FUNCTION exact(x float8) RETURNS numeric
RETURN floor(x)::bigint + round(((x - floor(x)) * 2 ^ 62)::bigint, 150) / 4611686018427387904;

-- The query gives x (the terms, then the target) and each row's sd. A precision of 0 marks the
-- intercept, whose flat prior is left out of the evidence.
CREATE FUNCTION solved(query text, precisions float8[], OUT means float8[], OUT sds float8[],
                       OUT evidence float8) LANGUAGE plpgsql AS $$
DECLARE
  n int := cardinality(precisions) + 1;
  m numeric[];
  total numeric;
  pivot numeric;
BEGIN
  EXECUTE format('WITH r AS MATERIALIZED (SELECT ARRAY(SELECT exact(v) FROM unnest(x) v) x,
      round(1 / exact(sd) ^ 2, 150) w FROM (%s) q)
    SELECT array_agg(line ORDER BY i) FROM (SELECT i, array_agg(s ORDER BY j) line FROM (
      SELECT i, j, round(sum(x[i] * x[j] * w), 150) s
      FROM r, generate_series(1, $1) i, generate_series(1, $1) j GROUP BY i, j) c GROUP BY i) l',
    query) INTO m USING n;
  EXECUTE format('SELECT sum(ln(2 * pi() * sd ^ 2)) FROM (%s) q', query) INTO total;
  FOR k IN 1 .. n - 1 LOOP  -- the sweep operator
    pivot := m[k][k] + precisions[k]::numeric;
    total := total + ln(pivot) - ln(coalesce(nullif(precisions[k], 0), 2 * pi()))::numeric;
    FOR i IN 1 .. n LOOP FOR j IN 1 .. n LOOP
      IF i <> k AND j <> k THEN m[i][j] := round(m[i][j] - m[i][k] * m[k][j] / pivot, 150); END IF;
    END LOOP; END LOOP;
    FOR i IN 1 .. n LOOP m[i][k] := m[i][k] / pivot; m[k][i] := m[i][k]; END LOOP;
    m[k][k] := -1 / pivot;
  END LOOP;
  means := ARRAY(SELECT m[k][n] FROM generate_series(1, n - 1) k);
  sds := ARRAY(SELECT sqrt(-m[k][k]) FROM generate_series(1, n - 1) k);
  evidence := -(total + m[n][n]) / 2;
END $$;
CREATE FUNCTION meta(m bayes.model, key text) RETURNS float8 RETURN ((m).meta ->> key)::float8;
CREATE FUNCTION against(m bayes.model, query text, precisions float8[], tolerance float8 DEFAULT 1e-9)
RETURNS text LANGUAGE sql AS $$
  WITH s AS MATERIALIZED (SELECT * FROM solved(query, precisions))
  SELECT agree(label, got, expected, tolerance) FROM (
    SELECT v.* FROM s, bayes.coefficients(m) WITH ORDINALITY c, LATERAL (VALUES
      ('mean', mean, means[ordinality]), ('sd', sd, sds[ordinality]),
      ('upper', upper, means[ordinality] + 1.959963984540054 * sds[ordinality])) v
    UNION ALL
    SELECT 'evidence', meta(m, 'log_evidence'), evidence - CASE WHEN precisions[1] > 0 THEN 0
      ELSE ln(2 * pi() * (node(m, m.target)).counts[3] / (node(m, m.target)).counts[1]) / 2 END
    FROM s) v (label, got, expected)
$$;

-- Given settings: no intercept, with states; an intercept, with noise from a column.
SELECT against(bayes.linear(d, 'y', '{"columns": ["a", "g"], "intercept": false, "prior_precision": 2, "noise_sd": 0.5}'),
  $$SELECT ARRAY[a, (g = 'o')::int, (g = 'p')::int, (g = 'q')::int, y] x, 0.5::float8 sd FROM d$$, '{2,2,2,2}') FROM d;
SELECT against(bayes.linear(d, 'y', '{"columns": ["a", "b"], "prior_precision": 3, "noise_sd": "sd"}'),
  'SELECT ARRAY[1, a, b, y] x, sd FROM d', '{0,3,3}') FROM d;

-- Offsets of 1e9; exactly and nearly collinear columns under a nearly flat prior.
CREATE TABLE far AS SELECT a + 1e9 AS a, b - 1e9 AS b, y + 1e9 AS y FROM d;
SELECT against(bayes.linear(f, 'y', '{"prior_precision": 1, "noise_sd": 1}'),
  'SELECT ARRAY[1, a, b, y] x, 1::float8 sd FROM far', '{0,1,1}') FROM far f;
SELECT against(bayes.linear(f, 'y', '{"prior_precision": 1, "noise_sd": 1, "intercept": false}'),
  'SELECT ARRAY[a, b, y] x, 1::float8 sd FROM far', '{1,1}') FROM far f;
CREATE TABLE twins AS SELECT a, 2 * a AS twice, a + 1e-8 * c AS almost, 7.5::float8 AS flat, y FROM d;
SELECT against(m, 'SELECT ARRAY[1, a, twice, flat, y] x, 1::float8 sd FROM twins', '{0,1e-10,1e-10,1e-10}', 1e-6),
  (bayes.summary(m)).parameters
FROM (SELECT bayes.linear(t, 'y', '{"exclude": ["almost"], "prior_precision": 1e-10, "noise_sd": 1}') m FROM twins t) s;
SELECT against(bayes.linear(t, 'y', '{"columns": ["a", "almost"], "prior_precision": 1e-18, "noise_sd": 1}'),
  'SELECT ARRAY[1, a, almost, y] x, 1::float8 sd FROM twins', '{0,1e-18,1e-18}', 1e-6) FROM twins t;

-- By default the prior is on standardized columns, and what is learnt is a peak of the evidence.
CREATE VIEW v AS SELECT a, b, c, g, y FROM d;
CREATE TABLE fit AS SELECT bayes.linear(v, 'y') AS m FROM v;
SELECT against(m, format('SELECT ARRAY[1, a, b, y] x, %s::float8 sd FROM d', meta(m, 'noise_sd')),
  ARRAY[0, va * meta(m, 'prior_precision'), vb * meta(m, 'prior_precision')]), (m).meta ->> 'evidence_method'
FROM (SELECT bayes.linear(d, 'y', '{"columns": ["a", "b"]}') m, var_pop(a) va, var_pop(b) vb FROM d) s;
CREATE FUNCTION refit(options jsonb) RETURNS bayes.model
RETURN (SELECT bayes.linear(v.*, 'y', '{"standardize": true}' || options) FROM v);
SELECT given, key, bool_and(meta(refit(jsonb_build_object('prior_precision', (m).meta -> 'prior_precision',
    'noise_sd', (m).meta -> 'noise_sd', key, meta(m, key) * step)), 'log_evidence') < meta(m, 'log_evidence')) AS peak
FROM (SELECT given, refit(given) m FROM unnest(ARRAY['{}', '{"noise_sd": 2}', '{"prior_precision": 50}']::jsonb[]) given) s,
  jsonb_array_elements_text((m).meta -> 'learnt') key, unnest('{0.999,1.001}'::float8[]) step
GROUP BY 1, 2 ORDER BY 1, 2;
SELECT near(meta(bayes.linear(s, 'y'), 'log_evidence'), (SELECT meta(m, 'log_evidence') FROM fit), 1e-7) AS units_do_not_matter
FROM (SELECT a * 1e-20 AS a, b + 1e9 AS b, c * 1e30 AS c, translate(g, 'o', 'z') AS g, y - 1e7 AS y FROM d) s;
SELECT variable, state, round(mean::numeric, 3) AS mean, round(sd::numeric, 3) AS sd FROM fit, bayes.coefficients(m);

-- Predictions. The density of a new row is the ratio of the evidence with it and without.
SELECT agree('mean', bayes.expect(m, v), (SELECT sum(mean * CASE WHEN variable IS NULL THEN 1
    WHEN state IS NOT NULL THEN (state = g)::int ELSE (to_jsonb(v) ->> variable)::float8 END) FROM bayes.coefficients(m))),
  agree('density', bayes.log_likelihood(m, v), log_normal(y, p.mean, p.sd ^ 2)),
  near(sum(log_normal(y, p.mean, meta(m, 'noise_sd') ^ 2)), min(meta(m, 'log_likelihood'))) AS likelihood,
  round(avg((y BETWEEN lower AND upper)::int), 2) AS covered
FROM fit, v, bayes.predict_interval(m, v, '{"level": 0.9}') p;
SELECT near(bayes.log_likelihood(before, d), meta(after, 'log_evidence') - meta(before, 'log_evidence')),
  near((bayes.predict_interval(before, d)).sd ^ 2 - (bayes.predict_interval(before, d, '{"noise": false}')).sd ^ 2, sd ^ 2),
  bayes.expect(before, (SELECT s FROM (SELECT d.a, d.g) s)) = bayes.expect(before, d) AS needs_no_noise
FROM d, (SELECT bayes.linear(d, 'y', o) FILTER (WHERE i > 1) AS before, bayes.linear(d, 'y', o) AS after FROM d,
  CAST('{"columns": ["a", "g"], "intercept": false, "prior_precision": 1, "noise_sd": "sd"}' AS jsonb) o) s WHERE i = 1;
SELECT bayes.expect(m, '{"a": 1}'), bayes.log_likelihood(m, '{"a": 1, "b": 1, "c": 1, "g": "p"}'),
  bayes.predict_interval(m, '{"a": 1}') FROM fit;

-- Weights, order, merging and workers.
SELECT compare(bayes.linear(d, 'y', '{"exclude": ["i"], "weight": "w", "noise_sd": "sd"}'),
  (SELECT bayes.linear(d, 'y', '{"exclude": ["i", "w"], "noise_sd": "sd"}') FROM d, generate_series(1, w)), 'base|rows|weight') FROM d;
SELECT compare(bayes.linear(s, 'y', '{"sampling_weight": "w"}'), (SELECT m FROM fit), 'base|weight|format|nodes/[67]')
FROM (SELECT *, 0.01 AS w FROM v ORDER BY y) s;
SET client_min_messages = error;
SELECT compare(bayes.merge(m), (SELECT m FROM fit))
FROM (SELECT bayes.linear(v, 'y') m FROM v GROUP BY g, a > 0, y = (SELECT max(y) FROM v)) s;
RESET client_min_messages;
SELECT compare(bayes.merge(m), (SELECT bayes.linear(f, 'y') FROM far f), 'factor/[234]$', 1e-6)
FROM (SELECT bayes.linear(f, 'y') m FROM far f GROUP BY a > 1e9) s;
CREATE TABLE holes WITH (parallel_workers = 2) AS
SELECT CASE WHEN i % 10 > 0 THEN a END AS a, CASE WHEN i % 25 > 0 THEN g END AS g,
  CASE WHEN i > 1 THEN y END AS y, sd, w FROM d, generate_series(1, 10);
CREATE VIEW learnt AS SELECT bayes.linear(h, 'y', '{"noise_sd": "sd", "sampling_weight": "w"}') m FROM holes h;
SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS TABLE learnt;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) TABLE learnt;
CREATE TABLE parallel AS TABLE learnt;
SET max_parallel_workers_per_gather = 0;
SELECT compare(p.m, s.m) FROM parallel p, serial s;

-- Gaps.
SELECT compare(m, (SELECT bayes.linear(h, 'y', '{"noise_sd": "sd", "sampling_weight": "w"}') FROM holes h
  WHERE h IS NOT NULL), 'rows_left_out|gaps_in'), meta(m, 'rows_left_out') FROM serial;
SELECT meta(bayes.linear(h, 'y', '{"missing_as_state": ["a", "g"], "bins": {"a": 3}}'), 'rows') FROM holes h;
SELECT bayes.linear(h, 'y') IS NULL FROM holes h WHERE a IS NULL;
SELECT near(meta(bayes.linear(jsonb_strip_nulls(jsonb_build_object('y', y, 'b', b, 'a', CASE WHEN i > 100 THEN a END)),
  'y', '{"continuous": ["b"]}'), 'rows'), 400) AS late_key
FROM (SELECT i, y, b, (a > 0)::int AS a FROM d ORDER BY i) s;

-- A perfect fit, a constant target, one row, no inputs, and a target of integers.
SELECT label, round(bayes.expect(m, '{"x": 4}', '{"strict": false}')::numeric, 6), meta(m, 'log_evidence') IS NOT NULL AS finite FROM (
  SELECT label, bayes.linear(s, 'y', o) m FROM generate_series(1, 9) i, LATERAL (VALUES
    ('line', 2 * i + 1, '{}'::jsonb), ('constant', 5, '{}'), ('alone', i, '{"exclude": ["x"]}'), ('one', 3, '{}')) c (label, y, o),
    LATERAL (SELECT i::float8 AS x, y) s WHERE label <> 'one' OR i = 1 GROUP BY label) s ORDER BY label;

-- Subsets against refits, inclusion against the subsets, and the search against both.
SELECT agree(columns::text, log_evidence, meta(refit(jsonb_build_object('columns', columns || 'y'::text,
  'prior_precision', prior_precision, 'noise_sd', noise_sd)), 'log_evidence')), near(sum(probability), 1)
FROM fit, bayes.subsets(m);
SELECT rank, columns, round(probability::numeric, 3) FROM fit, bayes.subsets(m, '{"top": 2}');
SELECT agree(variable, probability, (SELECT sum(s.probability) FROM bayes.subsets(m) s WHERE variable = ANY (columns)))
FROM fit, bayes.inclusion(m);
CREATE TABLE wide AS SELECT n, bayes.linear(r, 'y', jsonb_build_object('continuous', names)) m
FROM unnest('{10,24}'::int[]) n, generate_series(1, 150) i, LATERAL (
  SELECT jsonb_object_agg('x' || j, normal('x' || j, i) + 2 * normal('shared', i)) ||
    jsonb_build_object('y', normal('x1', i) - normal('x2', i) + 0.2 * normal('x3', i) + normal('e', i)) r,
    array_agg('x' || j) names FROM generate_series(1, n) j) s GROUP BY n;
SELECT agree(variable, s.probability, e.probability, 0.04) FROM wide,
  bayes.inclusion(m, '{"method": "search", "prior_inclusion": 0.3}') s
  JOIN bayes.inclusion(m, '{"prior_inclusion": 0.3}') e USING (variable) WHERE n = 10;
SELECT agree(columns::text, s.log_evidence, e.log_evidence), agree(columns::text, s.probability, e.probability, 0.01)
FROM wide, bayes.subsets(m, '{"method": "search"}') s JOIN bayes.subsets(m) e USING (rank, columns) WHERE n = 10;
SELECT variable, method FROM wide, bayes.inclusion(m) WHERE n = 24 AND probability > 0.99;

-- Refusals.
SELECT error_of(format('SELECT bayes.linear(d, %L, %L) FROM d', target, options)) FROM (VALUES
  ('y', '{"noise_sd": "a"}'), ('y', '{"noise_sd": "sdd"}'), ('y', '{"noise_sd": "y"}'), ('y', '{"noise_sd": 0}'),
  ('y', '{"bins": {"y": 3}}'), ('g', '{}'), ('y', '{"categorical": ["a", "b", "c"]}')) c (target, options);
SELECT split_part(error_of(format('SELECT bayes.%s FROM fit, v', call)), E'\n', 1) FROM unnest(ARRAY[
  'predict(m, v)', 'posterior(m, v)', 'most_probable(m, v)', 'impute(m, v)', 'sample(m, 1)', 'explain(m, v)',
  'evaluate(m, v)', 'decode(m, v)', 'drivers(m)', 'tables(m)', 'edges(m)', 'structure(m)', 'boundary(m)', $$export(m, 'dot')$$,
  $$markov_blanket(m, 'y')$$, $$expect(m, v, '{"target": "a"}')$$, $$expect(m, v, '{"do": {"a": 1}}')$$,
  'coefficients((SELECT bayes.chow_liu(v) FROM v))', 'predict_interval((SELECT bayes.chow_liu(v) FROM v), v)',
  $$merge(CASE WHEN a > 0 THEN m ELSE (SELECT refit('{"noise_sd": 1}')) END)$$]) call;
SELECT split_part(error_of(format('SELECT bayes.coefficients(ROW(1, %L, %L, (m).nodes, (m).meta || %L)::bayes.model) FROM fit',
  'linear', target, change)), E'\n', 1) FROM (VALUES ('y', '{"factor": [1]}'), ('y', '{"shifts": null}'),
  ('y', '{"prior_precision": 0}'), ('y', '{"noise_sd": "z", "learnt": []}'), ('g', '{}'), (NULL, '{}')) c (target, change);
\i sql/include/end.sql
