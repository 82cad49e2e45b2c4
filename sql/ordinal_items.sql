-- Ordinal items in latent classes: the fit, its intervals, and the stored scale.
\i sql/include/begin.sql
\i sql/include/segments.sql
\i sql/include/ordinal_items.sql

SELECT classes('ratings', 2, '{"ordinal": ["*"], "alpha": 0, "tolerance": 1e-12}') AS model \gset
SET client_min_messages = warning;
CREATE FUNCTION ordinal(options jsonb DEFAULT '{}', k int DEFAULT 2, source text DEFAULT 'ratings') RETURNS bayes.model
RETURN classes(source, k, '{"ordinal": ["*"], "restarts": 2, "tolerance": 1e-12}' || options);

-- The planted probabilities are recovered.
SELECT agree(format('%s %s %s', q, class, point), t.probability,
             truth.probability * CASE q WHEN 4 THEN 1 - 0.05 * class ^ 2 ELSE 1 END, 0.035)
FROM rating_truth truth JOIN bayes.tables(:'model') t
  ON (t.variable, t.given ->> 'class', t.state) = (chr(96 + q), class::text, point::text);

-- Four intercepts and a slope for each item, two shares of the code 9, and one size: 23 parameters.
-- The likelihoods and standard errors below come from direct maximisation and a numerical Hessian in R.
SELECT parameters, near(log_likelihood, -16241.371361) AS at_peak, near(bic, 2 * 16241.371361 + 23 * ln(rows)) AS bic,
       never_falls(:'model')
FROM bayes.summary(:'model');
CREATE FUNCTION against(model bayes.model, estimates float8[], errors float8[]) RETURNS TABLE (estimates text, errors text)
LANGUAGE sql AS $$
  SELECT agree(name, n.params[cell], estimate, 1e-5), agree(name, sqrt((n.meta -> 'variances' ->> cell - 1)::float8), error, 2e-6)
  FROM unnest('{a,c,d,d,class}'::text[], '{1,9,12,3,1}'::int[], $2, $3) r (name, cell, estimate, error),
       LATERAL (SELECT params, meta FROM node(model, r.name)) n (params, meta) $$;
SELECT * FROM against(:'model', '{0.2472395, 0.1527987, 0.1916338, 0.1401582, 0.5978756}',
                      '{0.0109785, 0.0123581, 0.0131227, 0.0070883, 0.0145722}');

-- The sandwich, with weights, clusters and smoothing.
SELECT * FROM against(ordinal('{"exclude": ["i"], "sampling_weight": "w", "cluster": "area", "alpha": 5}', 2, 'rated'),
                      '{0.2532235, 0.1594900, 0.1939860, 0.1386320, 0.6011500}',
                      '{0.0102175, 0.0127500, 0.0112743, 0.0082052, 0.0138572}');

-- Frequencies are repeated rows.
CREATE VIEW patterns AS SELECT a, b, c, d, count(*) AS n FROM ratings GROUP BY a, b, c, d;
SELECT compare((node(ordinal('{"alpha": 0, "weight": "n"}', 2, 'patterns'), 'd')).params, (node(:'model', 'd')).params, tolerance => 1e-5);

-- Whatever the method or the start, the odds ratio between the classes is the same at every step.
CREATE FUNCTION is_ordinal(model bayes.model) RETURNS boolean RETURN (
  SELECT bool_and(near(p[j + 1] / p[j] * p[w + j] / p[w + j + 1], p[2] / p[1] * p[w + 1] / p[w + 2]))
  FROM (SELECT params, cardinality(states) FROM unnest((model).nodes) WHERE name <> 'class') n (p, w), generate_series(2, 4) j);
SELECT label, is_ordinal(m), round(log_likelihood::numeric + 16241.371, CASE label WHEN 'stochastic' THEN -1 ELSE 2 END) AS below_peak
FROM (VALUES ('plain', '{"accelerate": false}'::jsonb), ('gradient', '{"method": "gradient"}'),
             ('stochastic', '{"method": "stochastic"}'), ('antifreeze', '{"antifreeze": true}'),
             ('from itself', jsonb_build_object('init', :'model'::bayes.model, 'restarts', 1, 'max_iterations', 1, 'tolerance', 0)),
             ('from a nominal fit', jsonb_build_object('init', classes('ratings', 2, '{"restarts": 2}'), 'restarts', 1))) o (label, options),
     LATERAL (SELECT ordinal(options || '{"alpha": 0}') AS m OFFSET 0) f, bayes.summary(m);
SELECT is_ordinal(ordinal('{"method": "hard"}')) AS hard, is_ordinal(classes('ratings', 2, '{"restarts": 2}')) AS nominal,
       ((ordinal('{"check_gradient": true}', 2)).meta ->> 'gradient_error')::float8 < 1e-6 AS gradient_is_right;

-- The M step by hand keeps the scale, and stays at the peak.
SELECT compare((node(m, 'd')).params, (node(:'model', 'd')).params, tolerance => 1e-6), (node(m, 'd')).meta -> 'scale' AS scale
FROM (SELECT bayes.maximize(bayes.expected_counts(:'model', r)) AS m FROM ratings r) s;

-- One class has the margins: 4 + 4 + 4 + 5 parameters. Three have 4 × 6 + 3 + 2. Tying a and b saves 5, and so does
-- fixing a. A link adds a slope for each answer to a but one. A state for gaps adds a share for each class.
SELECT label, (bayes.summary(ordinal(options || '{"tolerance": 1e-5}', k))).parameters
FROM (VALUES ('one class', 1, '{}'::jsonb), ('three', 3, '{}'), ('tied', 2, '{"tied": [["a", "b"]]}'),
             ('fixed', 2, jsonb_build_object('fixed', ARRAY[node(:'model', 'a')])), ('linked', 2, '{"linked": [["a", "b"]]}'),
             ('gaps as a state', 2, '{"missing_as_state": ["a"]}'), ('9 as a gap', 2, '{"missing": [9]}'),
             ('only a', 2, '{"ordinal": ["a"]}')) o (label, k, options);

-- Classes at the very ends of a long scale need infinite slopes. A listed point that nobody chose has probability 0.
CREATE VIEW poles AS SELECT p AS a, p AS b, 100 - p AS c FROM generate_series(1, 100) i, LATERAL (SELECT 100 * (i % 4 = 0)::int) p (p);
SELECT near((bayes.summary(m)).log_likelihood, 75 * ln(0.75) + 25 * ln(0.25), 1e-6) AS at_peak, (node(m, 'a')).params[51] AS middle
FROM (SELECT ordinal(jsonb_build_object('alpha', 0, 'tolerance', 1e-8, 'states', jsonb_build_object('*', ARRAY(SELECT generate_series(0, 100)))),
                     2, 'poles') AS m) s;

SELECT (:'model'::bayes.model).format, compare(bayes.import(bayes.export(:'model', 'json'), 'json'), :'model'::bayes.model);
CREATE TABLE wave AS TABLE ratings;
SELECT bayes.train('rated', 'wave', 'latent_class', options => '{"k": 2, "ordinal": ["*"], "restarts": 2}');
DELETE FROM wave WHERE a = 1 AND b = 1;
SELECT bayes.retrain('rated');
SELECT is_ordinal(bayes.load('rated')), parameters FROM bayes.summary(bayes.load('rated'));
SELECT bayes.drop_model('rated');

SELECT error_of(format('SELECT ordinal(%L)', options))
FROM (VALUES ('{"method": "variational"}'::jsonb), ('{"evidence": "laplace"}'), ('{"alpha": "auto"}'),
             ('{"tied": [["a", "d"]]}'), ('{"ordinal": true}'), ('{"ordinal": ["e"]}'), ('{"ordinal": ["z*"]}'),
             ('{"ordinal": ["a"], "continuous": ["a"]}'),
             ('{"init": {"a": [0, 0.25, 0.25, 0.25, 0.25, 0.2, 0.2, 0.2, 0.2, 0.2]}, "keep_zeros": true}')) o (options);
SELECT error_of(format('SELECT bayes.summary(ROW(2, ''network'', NULL, ARRAY[%L::bayes.node], NULL))',
                       ROW('a', 'categorical', '{x,y,z}', '{}', '{0.2,0.3,0.5}', '{}', jsonb_build_object('scale', scale))::bayes.node))
FROM (VALUES ('[0, 1]'::jsonb), ('[0, 1, null]'), ('[1, 1, 1]'), ('[0, 1, "2"]'), ('[0, 1, 1e300]'), ('true')) s (scale);
\i sql/include/end.sql
