-- Latent classes and Gaussian mixtures: the fit, the numbering, the summary, warnings and bad input.
\i sql/include/begin.sql
\i sql/include/segments.sql

-- BIC finds the planted number of classes, and the table agrees with its formulas.
SELECT k, parameters, bic = min(bic) OVER () AS chosen, converged,
       near(aic, -2 * log_likelihood + 2 * parameters) AS aic,
       near(bic, -2 * log_likelihood + parameters * ln(1500)) AS bic,
       near(adjusted_bic, -2 * log_likelihood + parameters * ln(1502 / 24.0)) AS adjusted_bic
FROM bayes.compare_classes('questions', 1, 4);

-- The entropy and the smallest class, from each row's posterior.
SELECT classes('mixed', 3) AS model \gset
WITH share AS (
  SELECT key, value::float8 AS p FROM mixed r, jsonb_each_text(bayes.predict_proba(:'model', r)))
SELECT near(entropy, (SELECT 1 + sum(p * ln(p)) / (1500 * ln(3)) FROM share WHERE p > 0)) AS entropy,
       near(smallest_class, (SELECT avg(p) FROM share WHERE key = '3')) AS smallest,
       starts, starts_at_best >= 3 AS replicated
FROM bayes.summary(:'model');

-- Eight separate clouds are found from every seed, under every covariance.
CREATE TABLE clouds AS
  SELECT i % 8 AS cloud, 12 * (i % 8 % 3) + normal('x', i) AS x, 12 * (i % 8 / 3) + normal('y', i) AS y
  FROM generate_series(1, 320) i;
SELECT covariance, seed, (bayes.summary(model)).parameters,
       (SELECT count(DISTINCT found) || ' classes, ' || count(DISTINCT (found, cloud)) || ' pairs'
        FROM clouds r, bayes.predict(model, r) found) AS matched
FROM unnest('{diagonal,full,tied}'::text[]) covariance, generate_series(1, 2) seed,
     LATERAL (SELECT classes('(SELECT x, y FROM clouds)', 8,
                             jsonb_build_object('covariance', covariance, 'seed', seed)) OFFSET 0) m (model);

-- With the clouds that far apart, the parameters are each cloud's own statistics.
CREATE VIEW two_clouds AS SELECT * FROM clouds WHERE cloud = 0 OR (cloud = 7 AND x < 12);
SELECT compare((node(classes('(SELECT x, y FROM two_clouds)', 2, '{"covariance": "full"}'), 'y')).params,
               ARRAY(SELECT unnest(ARRAY[regr_intercept(y, x), regr_slope(y, x), var_pop(y) * (1 - regr_r2(y, x))])
                     FROM two_clouds GROUP BY cloud ORDER BY cloud)) AS full;
SELECT rounded((node(model, 'x')).params) AS x, (node(model, 'class')).params AS sizes, (bayes.summary(model)).parameters
FROM (SELECT classes('(SELECT unnest(ARRAY[0.5, 1, 3, 40]) AS x)', 2, '{"variance": 4, "equal_weights": true}') OFFSET 0) m (model);

-- Equal variances. The figures are those of mclust's model EEI.
CREATE VIEW lattice AS
  SELECT i * 7 % 11 / 4::float8 + 3 * (i % 3 = 0)::int AS x, i * 5 % 13 / 2::float8 + 4 * (i % 3 = 0)::int AS y FROM generate_series(1, 40) i;
SELECT method, parameters, near(log_likelihood, -152.8964465, 1e-7) AS likelihood,
       compare((node(model, 'x')).params || (node(model, 'y')).params || (node(model, 'class')).params,
               '{1.232352, 0.6112782, 4.411926, 0.6112782, 2.983061, 3.4424184, 6.984962, 3.4424184, 0.6740451, 0.3259549}', tolerance => 1e-4)
FROM unnest('{em,gradient}'::text[]) method,
     LATERAL (SELECT classes('lattice', 2, jsonb_build_object('covariance', 'equal', 'method', method)) OFFSET 0) m (model), bayes.summary(model);

-- In a later wave the smallest class has become the largest. With "init" it keeps its number.
CREATE VIEW later AS SELECT a, b, c, d, e, f, x FROM planted WHERE truth = 3 OR i <= 200 * truth;
SELECT label, rounded((node(model, 'class')).params, 1) AS sizes, rounded((node(model, 'x')).params, 0) AS x
FROM (SELECT jsonb_build_object('init', to_jsonb(:'model'::bayes.model))) i (init),
     LATERAL (VALUES ('afresh', '{}'), ('init', init), ('init and restarts', init || '{"restarts": 8}'),
                     ('vague init', '{"init": {"x": [3, 900, 6, 900, 9, 900]}, "restarts": 8, "max_iterations": 5, "tolerance": 0}')) o (label, options),
     LATERAL (SELECT classes('later', 3, options) OFFSET 0) m (model);

-- The constraints of the new fit hold, whatever "init" has.
SELECT rounded((node(classes('later', 3, jsonb_build_object('init', to_jsonb(:'model'::bayes.model), 'equal_weights', true)),
                     'class')).params) AS equal;
SELECT near(y[2], y[5]) AND near(y[3], y[6]) AS pooled
FROM (SELECT (node(classes('(SELECT x, y FROM two_clouds)', 2, jsonb_build_object('covariance', 'tied', 'method', 'gradient',
        'init', to_jsonb(classes('(SELECT x, y FROM two_clouds)', 2, '{"covariance": "full"}')))), 'y')).params OFFSET 0) t (y);

-- A fit that says it has converged is within its tolerance of the top; one cut short says so.
SELECT converged, abs(log_likelihood - (bayes.summary(classes('questions', 4,
         '{"restarts": 1, "tolerance": 0, "max_iterations": 3000, "accelerate": true}'))).log_likelihood) < 0.01 AS at_top
FROM bayes.summary(classes('questions', 4, '{"restarts": 1}'));
SELECT iterations, converged FROM bayes.summary(classes('questions', 3, '{"max_iterations": 4, "restarts": 2}'));

-- Warnings: too many parameters, classes that coincide, and a class on one point.
SELECT (bayes.summary(classes('(SELECT a, b FROM planted)', 2))).parameters;
SELECT (bayes.summary(classes('(SELECT i % 2 AS a, i / 2 % 2 AS b, i / 4 % 2 AS c FROM generate_series(1, 80) i)', 2))).parameters;
SELECT to_jsonb(model)::text !~ 'NaN|Infinity' AS finite, bayes.predict(model, '{"x": 1000}') AS outlier
FROM (SELECT classes('(SELECT normal(''x'', i) AS x FROM generate_series(1, 50) i UNION ALL SELECT 1000)', 2) OFFSET 0) m (model);

-- Odd rows give a valid model, by every method.
SET client_min_messages = error;
SELECT label, count(*) FILTER (WHERE to_jsonb(model)::text !~ 'NaN|Infinity'
                                 AND bayes.probability(model, '{}', '1') BETWEEN 0 AND 1) AS valid
FROM (VALUES ('a class for each row', '(SELECT a, x FROM planted WHERE i <= 6)', 6),
             ('one row', '(SELECT a, x FROM planted WHERE i = 1)', 1),
             ('constant', '(SELECT true AS a, 1.5 AS x FROM generate_series(1, 9))', 3),
             ('empty columns', '(SELECT a, NULL::text AS b, NULL::float8 AS y, x FROM planted WHERE i <= 20)', 2),
             ('nothing known', '(SELECT NULL::text AS b, NULL::float8 AS y FROM generate_series(1, 9))', 2),
             ('far scales', '(SELECT x * 1e60 AS x, x * 1e-60 AS y, 1e9 + x AS z FROM planted WHERE i <= 20)', 2)) d (label, source, k),
     unnest(ARRAY['{}', '{"alpha": 0}', '{"alpha": "auto"}', '{"covariance": "full"}', '{"covariance": "tied"}',
                  '{"method": "hard", "alpha": 0}', '{"method": "stochastic", "alpha": 0}', '{"method": "variational"}',
                  '{"method": "gradient", "alpha": 0}', '{"antifreeze": true}']::jsonb[]) options,
     LATERAL (SELECT classes(source, k, options || '{"restarts": 3, "max_iterations": 50}') OFFSET 0) m (model)
GROUP BY label ORDER BY label COLLATE "C";
RESET client_min_messages;

SELECT error_of(format('SELECT classes(''(SELECT a, x FROM planted WHERE i <= 20)'', %L, %L)', k, options))
FROM (VALUES (0, '{}'), (-1, '{}'), (21, '{}'), (2000000000, '{}'), (NULL, '{}'), (2, '{"covariance": "ful"}'),
             (2, '{"covariance": "full", "variance": 1}'), (2, '{"method": "variational", "alpha": 0}'),
             (2, '{"method": "variational", "variance": 1}')) o (k, options);
SELECT error_of($$SELECT classes('(SELECT a AS class, b FROM planted)', 2)$$);
SELECT error_of($$SELECT bayes.compare_classes('questions', 3, 2)$$);
SELECT error_of(format('SELECT classes(''mixed'', 2, %L)', jsonb_build_object('init', to_jsonb(:'model'::bayes.model))));

-- Progress is reported, and a long fit stops when told to.
SELECT (bayes.summary(classes('questions', 1, '{"progress": true, "max_iterations": 2, "tolerance": 0}'))).starts;
SET statement_timeout = '100ms';
SELECT classes('mixed', 5, '{"restarts": 1000000, "tolerance": 0}');
SELECT classes('mixed', 5, '{"restarts": 1000000, "method": "gradient"}');
SELECT classes('mixed', 1000, '{"max_iterations": 1000000, "method": "stochastic"}');
RESET statement_timeout;

\i sql/include/end.sql
