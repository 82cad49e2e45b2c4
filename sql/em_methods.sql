-- The methods of the EM family, their gradients and their bounds.
\i sql/include/begin.sql
\i sql/include/segments.sql
\i sql/include/networks.sql

-- Each method recovers the planted sizes, tables and Gaussians. Only stochastic EM may fall.
SELECT method, compare((node(model, 'class')).params, '{0.5,0.3,0.2}', tolerance => 0.02) AS sizes,
       compare((node(model, 'c')).params, '{0.9,0.1, 0.1,0.9, 0.9,0.1}', tolerance => 0.05) AS c,
       compare((node(model, 'x')).params, '{3,1, 6,1, 9,1}', tolerance => 0.15) AS x,
       never_falls(model), converged, evidence_method,
       near(log_likelihood, (SELECT sum(bayes.log_likelihood(model, r)) FROM mixed r)) AS row_by_row
FROM unnest('{em,hard,stochastic,variational,gradient}'::text[]) method,
     LATERAL (SELECT classes('mixed', 3, jsonb_build_object('method', method, 'restarts', 2, 'max_iterations', 100))
              OFFSET 0) m (model), bayes.summary(model);

-- Gradients agree with finite differences, for every kind of node.
CREATE TABLE kinds AS
  SELECT a, b, c, x, CASE WHEN i % 9 > 0 THEN x / 2 + normal('y', i) END AS y, uniform('p', i) ^ truth AS p,
         ARRAY['w' || pick('w', i, 2 + truth), 'w' || truth] AS words, ARRAY['s' || pick('s', i, 1 + truth)] AS items,
         1 + i % 3 AS w
  FROM planted WHERE i <= 150;
\set check '"check_gradient": true, "restarts": 1, "max_iterations": 1, "tolerance": 0'
SET client_min_messages = error;
SELECT options, ((classes('kinds', 3, options::jsonb || ('{' || :'check' || '}')::jsonb)).meta -> 'gradient_error')::float8
         BETWEEN 1e-14 AND 1e-5 AS agrees
FROM (VALUES ('{"columns": ["a", "b", "c"]}'), ('{"columns": ["a", "b", "c"], "alpha": 2, "weight": "w"}'),
             ('{"columns": ["a", "b", "c"], "tied": [["a", "c"]]}'),
             ('{"columns": ["a", "b"], "fixed": {"class": [0.2, 0.3, 0.5]}}'),
             ('{"columns": ["x", "y"]}'), ('{"columns": ["x", "y"], "tied": [["x", "y"]]}'),
             ('{"columns": ["x", "y", "p"], "covariance": "full"}'), ('{"columns": ["x", "y", "p"], "covariance": "tied"}'),
             ('{"columns": ["x", "y"], "variance": 2, "equal_weights": true}'), ('{"columns": ["a", "words"], "alpha": 1}'),
             ('{"columns": ["a", "items"], "sets": ["items"], "alpha": 1}'),
             ('{"columns": ["a", "p"], "proportions": ["p"]}')) o (options);
RESET client_min_messages;
SELECT ((bayes.em(r, '{"a": ["h", "b"], "c": ["a"], "x": ["h"], "y": ["x", "c"]}',
                  ('{"hidden": {"h": 2}, ' || :'check' || '}')::jsonb)).meta -> 'gradient_error')::float8
         BETWEEN 1e-14 AND 1e-5 AS agrees
FROM kinds r;

-- A star has an E step of its own. An unrelated root sends the same rows through the engine.
CREATE VIEW rooted AS SELECT *, 'only' AS root FROM kinds;
CREATE TABLE star AS SELECT '{"a": ["h"], "b": ["h"], "x": ["h"], "y": ["h", "x"]}'::jsonb AS structure;
SELECT k, compare((direct).nodes, ARRAY(SELECT node(engine, name) FROM unnest((direct).nodes)), tolerance => 1e-7) AS tables,
       compare((direct).meta -> 'trace', (engine).meta -> 'trace') AS trace
FROM star, unnest('{2,9}'::int[]) k, jsonb_build_object('hidden', jsonb_build_object('h', k), 'weight', 'w',
                                                        'restarts', 1, 'max_iterations', 3, 'tolerance', 0) options,
     LATERAL (SELECT options || jsonb_build_object('init', to_jsonb(bayes.em(r, structure, options))) FROM rooted r) i (again),
     LATERAL (SELECT bayes.em(r, structure, again), bayes.em(r, structure || '{"root": []}', again) FROM rooted r) m (direct, engine);

-- A hidden leaf explains nothing, and is not read from the rows.
SELECT near((bayes.summary(bayes.em(r, '{"b": ["a"], "h": ["a"]}', '{"hidden": {"h": 3}, "alpha": 0}'))).log_likelihood,
            (bayes.summary(bayes.em(r, '{"b": ["a"]}', '{"alpha": 0}'))).log_likelihood, 1e-7) AS same
FROM questions r;

-- Acceleration never lowers the objective, and needs fewer iterations.
SELECT source, bool_and(never_falls(fast)) AS never_falls,
       sum((bayes.summary(fast)).iterations) < sum((bayes.summary(plain)).iterations) AS sooner
FROM (VALUES ('questions', '{"alpha": 0}'::jsonb), ('(SELECT x, y FROM kinds)', '{"covariance": "tied"}')) s (source, own),
     generate_series(1, 6) seed, LATERAL (SELECT own || jsonb_build_object('seed', seed, 'restarts', 1, 'max_iterations', 20000)) o (options),
     LATERAL (SELECT classes(source, 4, options), classes(source, 4, options || '{"accelerate": false}') OFFSET 0) m (fast, plain)
GROUP BY source ORDER BY source COLLATE "C";

-- The exact evidence of ten rows under flat priors: a sum over all 1,024 ways to classify them.
CREATE TABLE ten AS SELECT i, i < 5 AS a, i < 4 AS b, i IN (0, 1, 2, 3, 9) AS c FROM generate_series(0, 9) i;
CREATE FUNCTION log_sequence(yes bigint, n bigint) RETURNS float8
IMMUTABLE RETURN ln((factorial(yes) * factorial(n - yes))::float8 / factorial(n + 1)::float8);
WITH class AS (
  SELECT way, count(*) AS n,
         log_sequence(count(*) FILTER (WHERE a), count(*)) + log_sequence(count(*) FILTER (WHERE b), count(*))
           + log_sequence(count(*) FILTER (WHERE c), count(*)) AS evidence
  FROM generate_series(0, 1023) way, ten GROUP BY way, way >> i & 1),
joint AS (SELECT sum(evidence) + log_sequence(max(n), 10) AS evidence FROM class GROUP BY way)
SELECT round(ln(sum(exp(evidence)))::numeric, 2) AS exact, round(bound::numeric, 2) AS bound,
       round(max(evidence)::numeric, 2) AS best_single_way
FROM joint, (SELECT (bayes.summary(classes('(SELECT a, b, c FROM ten)', 2, '{"method": "variational", "alpha": 1}'))).log_evidence) v (bound)
GROUP BY bound;

-- The mean-field bound lies a little below the likelihood found by enumeration.
CREATE TABLE sparse AS SELECT with_gaps(world, 0.4, i) AS world FROM draws(random_network(3, 5), 100);
SELECT bayes.structure(bayes.assemble(n)) AS structure FROM unnest(random_network(3, 5)) n \gset
SELECT e_step, likelihood_is_exact, near(log_likelihood, exact) AS equal, log_likelihood - exact BETWEEN 0.1 * exact AND 1e-9 AS below
FROM unnest('{exact,mean_field}'::text[]) e_step,
     LATERAL (SELECT bayes.em(world, :'structure', jsonb_build_object('e_step', e_step)) FROM sparse) m (model), bayes.summary(model),
     LATERAL (WITH j AS MATERIALIZED (SELECT * FROM joint((model).nodes))
              SELECT sum(ln((SELECT sum(p) FROM j WHERE j.world @> s.world))) FROM sparse s) e (exact);

-- A child for each pair of 20 hidden variables is too wide for exact inference in 1MB.
CREATE TABLE pairs AS SELECT i || '_' || j AS name, i, j FROM generate_series(1, 20) i, generate_series(1, i - 1) j;
CREATE FUNCTION wide(e_step text) RETURNS bayes.model LANGUAGE sql SET bayes.max_memory = '1MB' AS $$
  SELECT bayes.em(answers, (SELECT jsonb_object_agg(name, ARRAY['h' || i, 'h' || j]) FROM pairs),
                  (SELECT jsonb_build_object('hidden', jsonb_object_agg('h' || i, 2), 'e_step', e_step, 'restarts', 1,
                                             'max_iterations', 3, 'tolerance', 0) FROM generate_series(1, 20) i))
  FROM (SELECT jsonb_object_agg(name, uniform(name, n) < 0.5) FROM pairs, generate_series(1, 16) n GROUP BY n) r (answers)
$$;
SELECT error_of($$SELECT wide('exact')$$) ~ 'mean_field' AS suggested;
SELECT variables, log_likelihood > 16 * 190 * ln(0.5) AS beats_coin_flips FROM bayes.summary(wide('mean_field'));
SELECT error_of($$SELECT bayes.em(r, '{"a": ["b"]}', '{"e_step": "mean_field", "method": "hard"}') FROM questions r$$);

\i sql/include/end.sql
