-- Warnings of a model that will mislead: each beside a near case that stays quiet.
\i sql/include/begin.sql

-- Tick boxes. Forty give one warning, whose hint silences it. The classifier needs none.
CREATE TABLE boxes AS
SELECT i % 2 AS y, i % 4 AS part, CASE WHEN i % 3 = 0 THEN 'Squash' END AS squash,
       CASE WHEN i % 5 = 0 THEN 1::float8 END AS "say ""pie""", 'web' AS mode
FROM generate_series(1, 200) i;
SELECT (bayes.naive_bayes(b, 'y')).kind FROM boxes b;
SELECT (bayes.naive_bayes(b, 'y', '{"missing_as_state": ["squash", "say \"pie\""],
  "categorical": ["say \"pie\""], "exclude": ["mode"]}')).kind FROM boxes b;
SELECT (bayes.classifier(b, 'y', '{"columns": ["squash", "part", "mode"]}')).kind FROM boxes b;
SELECT (bayes.naive_bayes(b, 'squash', '{"columns": ["y"]}')).kind FROM boxes b;
SELECT (bayes.naive_bayes(r, 'y')).kind
FROM (SELECT jsonb_object_agg('q' || q, CASE WHEN (i + q) % 3 = 0 THEN 'x' END) || jsonb_build_object('y', i % 2 = 0) AS r
      FROM generate_series(1, 60) i, generate_series(10, 49) q GROUP BY i) t;

-- Groups and folds give one between them, and the column that makes the groups is no mistake.
SELECT count(m) FROM (SELECT bayes.chow_liu(b, '{"columns": ["squash", "part"]}') AS m FROM boxes b GROUP BY part) g;
SELECT count(*) FROM bayes.cross_validate('boxes', 'naive_bayes', 'y', '{"columns": ["squash", "mode"]}');

-- Codes far from a scale. The columns from "income" on are left alone.
CREATE TABLE scales WITH (parallel_workers = 2) AS
SELECT i, i % 2 AS y,
       CASE WHEN i % 25 = 0 THEN 9999 WHEN i = 7 THEN 9998 ELSE i % 11 END::float8 AS liking,
       CASE WHEN i % 31 = 0 THEN 99 ELSE 1 + i % 5 END AS rating,
       CASE WHEN i % 37 = 0 THEN -99 ELSE 18 + i % 73 END::float8 AS age,
       CASE WHEN i IN (1, 1000) THEN 88 ELSE i % 13 END::float8 AS twice,
       round(exp(10 + 1.5 * normal('income', i))) AS income,
       CASE WHEN i % 100 = 0 THEN 5000 ELSE i % 17 END::float8 AS outliers,
       CASE WHEN i = 500 THEN 88 ELSE i % 13 END::float8 AS once,
       CASE WHEN i % 47 = 0 THEN 99 ELSE i % 61 END::float8 AS hours,
       (i % 19 - 9)::float8 AS bipolar
FROM generate_series(1, 1000) i;
\set numbers '"exclude": ["i"], "continuous": ["liking", "rating", "age", "twice", "income", "outliers", "once", "hours", "bipolar"]'
\set plain '{' :numbers '}'
\set mended '{' :numbers ', "missing": {"liking": [9998, 9999], "rating": [99], "age": [-99], "twice": [88]}}'
SELECT (bayes.naive_bayes(s, 'y', :'plain')).kind FROM scales s;
SELECT (bayes.naive_bayes(s, 'y', :'plain' ORDER BY liking DESC, age)).kind FROM scales s;
SELECT (bayes.naive_bayes(s, 'y', :'mended')).kind FROM scales s;
SELECT (bayes.linear(s, 'hours', '{"columns": ["liking"]}')).kind FROM scales s;
SELECT (bayes.logistic(s, 'y', '{"columns": ["rating"], "continuous": ["rating"]}')).kind FROM scales s;
SELECT (bayes.latent_class(s, 1, '{"columns": ["age", "hours"]}')).kind FROM scales s;
SELECT (bayes.naive_bayes(s, 'y', '{"columns": ["age"], "bins": {"age": 3}}')).kind FROM scales s;
SELECT count(*) FROM bayes.cross_validate('scales', 'naive_bayes', 'y', '{"columns": ["age"]}');

-- As a state of its own, a code distorts nothing.
SELECT (bayes.naive_bayes(s, 'y', '{"columns": ["rating"]}')).kind FROM scales s;

-- A variance that collapses in a class, unless it is binned, or merely smaller there.
CREATE TABLE refunds AS
SELECT i % 2 AS y, CASE WHEN i % 40 = 1 THEN 25.5 ELSE 0 END::float8 AS refund,
       normal('narrow', i) * (1 + 50 * (i % 2)) AS narrow
FROM generate_series(1, 400) i;
SELECT (bayes.naive_bayes(r, 'y')).kind FROM refunds r;
SELECT (bayes.tan(r, 'y')).kind FROM refunds r;
SELECT (bayes.naive_bayes(r, 'y', '{"bins": {"refund": [1]}}')).kind FROM refunds r;

-- Design weights, fractional or whole. Counts, and a whole table of large counts, are frequencies.
CREATE TABLE weighted AS
SELECT i % 2 AS y, i % 3 AS x, 0.5 + i % 4 / 2.0 AS wt, 1000 + i % 4 * 100 AS expansion, 1 + i % 40 AS n
FROM generate_series(1, 400) i;
SELECT (bayes.naive_bayes(w, 'y', '{"columns": ["x"], "weight": "wt"}')).kind FROM weighted w;
SELECT (bayes.naive_bayes(w, 'y', '{"columns": ["x"], "weight": "expansion"}')).kind FROM weighted w;
SELECT (bayes.naive_bayes(w, 'y', '{"columns": ["x"], "sampling_weight": "wt"}')).kind FROM weighted w;
SELECT (bayes.naive_bayes(w, 'y', '{"columns": ["x"], "weight": "n"}')).kind FROM weighted w;
CREATE TABLE census AS SELECT y, x, 5000 + x * y AS n FROM generate_series(1, 4) y, generate_series(1, 10) x;
SELECT (bayes.naive_bayes(c, 'y', '{"weight": "n"}')).kind FROM census c;
SELECT count(*) FROM bayes.cross_validate('census', 'naive_bayes', 'y', '{"weight": "n"}');

-- TAN has 1 + 2 * 60 + 2 * 61 * 66 = 8173 parameters here, and naive Bayes 253.
CREATE TABLE places AS SELECT i % 2 AS y, 'a' || i % 61 AS a, 'b' || i % 67 AS b FROM generate_series(1, 300) i;
SELECT (bayes.tan(p, 'y')).kind FROM places p;
SELECT (bayes.naive_bayes(p, 'y')).kind FROM places p;

-- Chance gives "noise" about 99 / (2 * 400). A weak column, or a strong one with many states, is no surprise.
CREATE TABLE answers AS
SELECT i % 2 AS y, 'n' || pick('noise', i, 100) AS noise, i % 3 AS weak, 's' || i % 100 AS strong
FROM generate_series(1, 400) i;
SELECT count(*) FROM bayes.drivers((SELECT bayes.naive_bayes(a, 'y') FROM answers a), '{"samples": 2}');
SELECT count(*) FROM bayes.drivers((SELECT bayes.naive_bayes(a, 'y', '{"exclude": ["noise"]}') FROM answers a));

-- A refit is quiet if it repeats the options, even where other rows move the quantiles.
CREATE TABLE wave AS
SELECT i, CASE WHEN i % 9 = 0 THEN -1 ELSE i % 2 END AS a, i % 3 AS b, i / 7.0 AS c, 1 + i % 4 AS wt
FROM generate_series(1, 200) i;
\set rules '{"columns": ["a", "b", "c"], "missing": {"a": [-1]}, "bins": {"c": 3}, "sampling_weight": "wt"}'
SELECT jsonb_build_object('init', bayes.latent_class(w, 1, :'rules')) AS init FROM wave w \gset
SELECT (bayes.latent_class(w, 1, :'init'::jsonb || :'rules')).kind FROM wave w WHERE i > 20;
SELECT (bayes.latent_class(w, 1, :'init'::jsonb || '{"columns": ["a", "b", "c"], "continuous": ["b"]}')).kind FROM wave w;
SELECT (bayes.latent_class(w, 1, :'init'::jsonb || :'rules' || '{"normalize": true, "missing_as_state": ["a"]}')).kind FROM wave w;

-- Cut points are compared even when a pattern gives them.
\set cuts '{"columns": ["b", "c"], "bins": {"c*": [10, 20]}}'
SELECT jsonb_build_object('init', bayes.latent_class(w, 1, :'cuts')) AS init FROM wave w \gset
SELECT (bayes.latent_class(w, 1, :'init'::jsonb || :'cuts')).kind FROM wave w;
SELECT (bayes.latent_class(w, 1, :'init'::jsonb || :'cuts' || '{"bins": {"c*": [5, 20]}}')).kind FROM wave w;

-- Workers see parts of a column, and the leader says the same of the whole.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
PREPARE in_parallel AS SELECT (bayes.naive_bayes(s, 'y', :'plain')).kind FROM scales s;
EXPLAIN (COSTS OFF) EXECUTE in_parallel;
EXECUTE in_parallel;

\i sql/include/end.sql
