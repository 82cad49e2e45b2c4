-- Past a bounded sample, a classifier still learns from every row, wherever and however they lie.
\i sql/include/begin.sql

-- Class 1 is rare. It depends on an interaction, and on a column with too many states for a sample.
-- A tenth of the rows are copies of one, and some have no class.
CREATE TABLE big WITH (parallel_workers = 2) AS
SELECT i, a, b, 'k' || k AS k, x, CASE WHEN i % 50 > 0 THEN (uniform('y', i) < p)::int END AS y, p,
       0.5 + pick('w', i, 4) AS w, CASE WHEN j % 7 > 0 THEN ARRAY['t' || j % 5, 't' || j % 3] END AS tags
FROM generate_series(1, 40000) i,
     LATERAL (SELECT CASE WHEN i % 10 = 3 THEN 0 ELSE i END OFFSET 0) j (j),
     LATERAL (SELECT pick('a', j, 2) AS a, pick('b', j, 2) AS b, pick('k', j, 300) AS k, uniform('x', j) AS x OFFSET 0) inputs,
     LATERAL (SELECT 1 / (1 + exp(5 - 2 * (a # b) - 1.5 * (k % 2) - x)) AS p OFFSET 0) chance;
\set options '{"columns": ["a", "b", "k", "x", "tags"]}'
SET max_parallel_workers_per_gather = 0;
CREATE TABLE whole AS SELECT bayes.classifier(r, 'y', :'options') AS model FROM big r;

-- Little memory makes the sample small, and the rows spill.
SET bayes.max_memory = '1MB';
SET temp_file_limit = 0;
SELECT left(error_of(format($$SELECT bayes.classifier(r, 'y', %L) FROM big r$$, :'options')), 5) AS spills;
RESET temp_file_limit;
CREATE TABLE sampled AS SELECT bayes.classifier(r, 'y', :'options') AS model FROM big r;
SET client_min_messages = warning;

-- The counts are those of all the rows, and so is the mean probability. The held-out base loss is
-- the table's, not that of a sample in which the rare class is common.
CREATE FUNCTION stored(model bayes.model, array_name text) RETURNS float8[]
RETURN (SELECT params FROM unnest((model).nodes) WHERE name = array_name AND kind = 'array');
SELECT compare((stored(model, 'counts'))[:8], ARRAY(
  SELECT count(*) FILTER (WHERE y = class AND coalesce(a = value, true))::float8
  FROM big, (VALUES (1, NULL), (2, 0), (3, 1), (4, -1)) slots (slot, value), generate_series(0, 1) class
  GROUP BY slot, class ORDER BY slot, class)) AS counts FROM sampled;
SELECT agree(state, base, (SELECT count(y) FROM big WHERE k = state)) AS bases
FROM sampled, bayes.effects(model) WHERE variable = 'k';
CREATE VIEW scores AS
SELECT name, avg(q) AS mean, avg(y) AS rate, avg(p * ln(p / q) + (1 - p) * ln((1 - p) / (1 - q))) AS divergence
FROM (SELECT 'sampled', model FROM sampled UNION ALL SELECT 'whole', model FROM whole) models (name, model),
     big r, LATERAL (SELECT bayes.probability(model, r, '1') OFFSET 0) q (q)
WHERE y IS NOT NULL GROUP BY name;
SELECT abs(s.mean - s.rate) < 0.001 AS calibrated, s.divergence < 1.5 * w.divergence AS nearly_as_good,
       abs(((model).meta -> 'base_log_loss')::float8 + s.rate * ln(s.rate) + (1 - s.rate) * ln(1 - s.rate)) < 0.05 AS base_loss,
       abs(bayes.probability(model, '{}', '1') - s.rate) < 0.001 AS base_rate
FROM scores s, scores w, sampled WHERE s.name = 'sampled' AND w.name = 'whole';

-- The order of the rows changes nothing; nor do parallel workers, which change that order.
SELECT compare(bayes.classifier(r, 'y', :'options'), (TABLE sampled), tolerance => 1e-7) AS reordered
FROM (SELECT * FROM big ORDER BY x DESC) r;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET max_parallel_workers_per_gather = 2;
CREATE TABLE in_parallel AS SELECT bayes.classifier(r, 'y', :'options') AS model FROM big r WHERE uniform('all', i) > 0;
SET max_parallel_workers_per_gather = 0;
SELECT compare((TABLE in_parallel), (TABLE sampled), tolerance => 1e-7) AS in_parallel;

-- Nor do shards, though each has some copies of the common row. The last has no rows.
CREATE TABLE calls (call text, bytes bigint);
CREATE FUNCTION on_each(call text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  part text;
BEGIN
  FOREACH part IN ARRAY '{i <= 9000, i > 9000, i < 0}'::text[] LOOP
    EXECUTE format('SELECT %s::text FROM big source WHERE %s', call, part) INTO part;
    INSERT INTO calls VALUES (call, length(part));
    RETURN NEXT part;
  END LOOP;
END $$;
CREATE FUNCTION without_variances(model bayes.model) RETURNS jsonb LANGUAGE sql RETURN jsonb_build_array(
  (SELECT jsonb_agg(n) FROM unnest(model.nodes) n WHERE n.name !~ '^answers$|design_effects$'),
  model.meta - 'design_freedom',
  (SELECT jsonb_agg(to_jsonb(e) - '{sd,lower,upper}'::text[]) FROM bayes.effects(model) e));
\set weighted '{"columns": ["a", "b", "k", "x", "tags"], "sampling_weight": "w"}'
-- With sampling weights only the variances differ, which on shards come from Kish's effective size.
SELECT compare(without_variances(bayes.learn_shards('SELECT on_each($1)', 'classifier', :'weighted'::jsonb || '{"target": "y"}')),
               (SELECT without_variances(bayes.classifier(r, 'y', :'weighted')) FROM big r), tolerance => 1e-7) AS on_shards;
SELECT count(*) / 3 < 40 AS few_passes, max(bytes) < 400000 AS small_answers FROM calls;

-- Rows that change between passes, and requests that are not the fit's own.
SELECT error_of($$SELECT bayes.learn_shards($q$SELECT on_each($1) LIMIT CASE WHEN $1 ~ '_part' THEN 3 ELSE 1 END$q$,
                                            'classifier', '{"target": "y", "columns": ["a"]}')$$);
SELECT error_of(format($$SELECT bayes_internal.classifier_pass(r, m, %L, '{}')
                         FROM big r, (SELECT bayes.network(r, '{"a": ["y"]}', '{"target": "y"}') FROM big r) n (m) WHERE i < 9$$, request))
FROM unnest(ARRAY['', '\x09', '\x03', '\x00', '\x0100000000000000007ff0000000000000']) request;

-- A model that cannot fit is refused before any work.
SELECT error_of($$SELECT bayes.classifier(r, 'y') FROM (SELECT i % 100 AS y, k FROM big) r$$);

-- While the sample has room, spilling the other rows changes nothing.
CREATE TABLE tall AS SELECT i % 2 AS y, pick('n', i, 1000 + i % 2 * 200) AS n, pick('m', i, 500) AS m FROM generate_series(1, 260000) i;
RESET bayes.max_memory;
SET temp_file_limit = 0;
CREATE TABLE in_memory AS SELECT bayes.classifier(r, 'y') AS model FROM tall r;
SET bayes.max_memory = '18MB';
RESET client_min_messages;
SELECT left(error_of($$SELECT bayes.classifier(r, 'y') FROM tall r$$), 5) AS spills;
RESET temp_file_limit;
SELECT compare(bayes.classifier(r, 'y'), (TABLE in_memory), tolerance => 1e-7) AS spilled FROM tall r;

\i sql/include/end.sql
