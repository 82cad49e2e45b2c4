-- Starts, replicates and imputations in parallel workers give exactly what one process does.
\i sql/include/begin.sql
\i sql/include/survey.sql
\i sql/include/ratings.sql
\i sql/include/workers.sql
SET client_min_messages = error;  -- short fits warn
SET bayes.enable_shortcuts = off;  -- they have debug messages of their own

CREATE TABLE sample AS
  SELECT y, a, b, c, d, e, x, z, 1 / (1 + exp(-normal('p', id))) AS p, 0.5 + uniform('w', id) AS w,
         id % 3 AS stratum, id % 24 AS cluster
  FROM survey;
CREATE VIEW items AS SELECT y, a, b, c, d, e FROM sample;
CREATE VIEW measures AS SELECT y, a, b, c, x, z FROM sample;
CREATE VIEW clustered AS SELECT y, a, b, c, d, e, w, stratum, cluster FROM sample;
CREATE TABLE paths AS
  SELECT array_agg(chr(97 + (t / 4 + i + pick('s', 20 * i + t, 4) / 3) % 3) ORDER BY t) AS steps,
         array_agg(t / 4 % 2 * 3 + normal('r', 20 * i + t) ORDER BY t) AS readings
  FROM generate_series(1, 40) i, generate_series(1, 16) t GROUP BY i;
-- Only those who say yes to c are asked d.
CREATE TABLE routed AS SELECT y, a, c, CASE WHEN c THEN d END AS d, x, w, cluster FROM sample;

-- Starts, of each learner and each kind of node.
SELECT same('SELECT bayes.latent_class(r, 2) FROM items r');
SELECT same($$SELECT bayes.latent_class(r, 3, '{"restarts": 5, "covariance": "tied", "exclude": ["stratum", "cluster"],
  "sampling_weight": "w", "proportions": ["p"], "antifreeze": true, "alpha": "auto"}') FROM sample r$$);
SELECT same($$SELECT bayes.latent_class(r, 2, '{"restarts": 4, "covariates": ["x", "y"], "antifreeze": true}') FROM measures r$$);
SELECT same($$SELECT bayes.latent_class(r, 2, '{"restarts": 4, "ordinal": ["*"], "response_style": true, "antifreeze": true}')
  FROM (SELECT * FROM ratings LIMIT 300) r$$);
SELECT same($$SELECT bayes.latent_class(r, 2, '{"restarts": 3, "linked": [["a", "d"]], "sampling_weight": "w",
  "strata": "stratum", "cluster": "cluster"}') FROM clustered r$$);
SELECT same($$SELECT bayes.latent_class(r, 2, jsonb_build_object('restarts', 3, 'method', method, 'max_iterations', 20, 'check_gradient', method = 'gradient'))
  FROM measures r, unnest('{hard,stochastic,variational,gradient}'::text[]) method GROUP BY method ORDER BY method$$);
SELECT same($$SELECT bayes.em(r, '{"a": ["h"], "b": ["h", "y"], "c": ["b"], "x": ["h"], "z": ["x", "h"]}',
  '{"hidden": {"h": 2}, "restarts": 4, "max_iterations": 30, "init": {"h": [0.3, 0.7]}}') FROM measures r$$);
SELECT same($$SELECT bayes.markov_network(r, '[["a", "b"], ["b", "c"]]', '{"restarts": 3, "max_iterations": 20}') FROM items r$$);
SELECT same($$SELECT bayes.hmm(steps, 2, '{"restarts": 3}'), bayes.hmm(readings, 2, '{"restarts": 3}'),
  bayes.markov_mixture(steps, 2, '{"restarts": 3}') FROM paths$$);

-- Starts go on past the default number, in a second round.
CREATE VIEW rugged AS SELECT bayes.latent_class(r, 6, '{"intervals": false, "max_iterations": 4}') AS model FROM items r;
SELECT same('TABLE rugged'), (model).meta -> 'starts' > '20' AS extended FROM rugged;

-- Replicates. The test of two classes stops early, so later results are dropped.
SELECT same($$SELECT bayes.learn_network(r, '{"bootstrap": 6, "forbid": [["a", "b"]], "rounds": 2}') FROM measures r$$);
SELECT same($$SELECT bayes.learn_network(r, '{"bootstrap": 6, "missing_as_state": ["y", "a", "b", "c", "d"],
  "sampling_weight": "w", "strata": "stratum", "cluster": "cluster"}') FROM clustered r$$);
SELECT same($$SELECT * FROM bayes.validate_classes('items', 2, 2, '{"restarts": 1, "simulations": 30, "bootstrap": 4}')$$);
SELECT same($$SELECT * FROM bayes.validate_classes('clustered', 2, 2, '{"restarts": 1, "simulations": 4, "bootstrap": 4,
  "sampling_weight": "w", "cluster": "cluster", "covariates": ["stratum"]}')$$);

-- Imputations, in their order.
SELECT same($$SELECT * FROM bayes.imputations(NULL::routed, 5, '{"sampling_weight": "w", "cluster": "cluster"}')$$);

\set fit 'SELECT bayes.latent_class(r, 2, ''{"restarts": 3}'') FROM items r'
SELECT md5(result_of(:'fit', 0, true)) AS alone \gset

-- No more workers than jobs, or than the server allows.
SELECT md5(watched(:'fit', 7, true)) = :'alone' AS same;
SET max_parallel_workers = 1;
SELECT md5(watched(:'fit')) = :'alone' AS same;
SET max_parallel_workers = 0;
SELECT md5(watched(:'fit')) = :'alone' AS same;
RESET max_parallel_workers;

-- All the processes fit in bayes.max_memory together.
CREATE TABLE wide AS SELECT normal('u', i) AS u, normal('v', i) AS v FROM generate_series(1, 2000) i;
\set wide_fit 'SELECT bayes.latent_class(r, 2, ''{"restarts": 3, "max_iterations": 3, "tolerance": 0}'') FROM wide r'
SELECT md5(result_of(:'wide_fit', 0, true)) AS wide_alone \gset
SET bayes.max_memory = '2MB';
SELECT md5(watched(:'wide_fit')) = :'wide_alone' AS one_worker;
SET bayes.max_memory = '1MB';
SELECT md5(watched(:'wide_fit')) = :'wide_alone' AS no_worker;
RESET bayes.max_memory;

-- Work that is short beside parallel_setup_cost starts none.
SET parallel_setup_cost = 1e7;
SET client_min_messages = debug1;
SELECT (bayes.latent_class(r, 2)).kind FROM items r;

-- After a parallel scan. When its workers leave is a matter of timing, so only the model is shown.
SET client_min_messages = error;
ALTER TABLE sample SET (parallel_workers = 2);
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
EXPLAIN (COSTS OFF) :fit;
SELECT md5(r::text) = :'alone' AS same FROM (:fit) r;

-- Within a query's own worker, the fit starts no more.
SELECT set_config(name, 'on', false) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
ALTER TABLE sample SET (parallel_workers = 0);
SET client_min_messages = debug1;
SELECT md5(r::text) = :'alone' AS same FROM (:fit) r;
SET client_min_messages = error;
SELECT set_config(name, 'off', false) FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
ALTER TABLE sample RESET (parallel_workers);

-- A cancel and a worker's error leave no worker, and do not leave the backend in parallel mode.
CREATE FUNCTION workers_left() RETURNS bigint
RETURN (SELECT count(*) FROM pg_stat_activity WHERE leader_pid = pg_backend_pid());
SET statement_timeout = 500;
SELECT watched($$SELECT bayes.latent_class(r, 3, '{"tolerance": 0, "max_iterations": 1000000}') FROM measures r$$);
RESET statement_timeout;
SELECT workers_left();

-- Every two of six hidden variables share a child, which is too much for the E step.
CREATE TABLE tangle AS
  SELECT (SELECT jsonb_object_agg('h' || i, 40) FROM generate_series(1, 6) i) AS hidden,
         jsonb_object_agg(format('c%s%s', i, j), ARRAY['h' || i, 'h' || j]) AS structure,
         jsonb_object_agg(format('c%s%s', i, j), 'yes') AS yes, jsonb_object_agg(format('c%s%s', i, j), 'no') AS no
  FROM generate_series(1, 6) i, generate_series(1, i - 1) j;
DO $$
DECLARE
  context text;
BEGIN
  PERFORM watched('SELECT bayes.em(r, structure, jsonb_build_object(''hidden'', hidden)) FROM tangle, unnest(ARRAY[yes, no]) r');
EXCEPTION WHEN program_limit_exceeded THEN
  GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
  CREATE TABLE caught AS SELECT context ~ 'parallel worker' AS in_worker, workers_left();
END $$;
TABLE caught;
SELECT md5(watched(:'fit')) = :'alone' AS same;
\i sql/include/end.sql
