-- EM with hidden variables: symmetry, seeds and restarts.
\i sql/include/begin.sql
\i sql/include/networks.sql

-- Two classes, 30 and 70 in a hundred, behind four questions. The weights are exact probabilities.
CREATE TABLE population AS
SELECT world - 'h' || jsonb_build_object('n', 1000 * sum(p)) AS r, sum(p) AS p
FROM (SELECT world - 'h' AS world, p FROM joint(bayes.cpt('h', '{1,2}', '{}', '{0.3,0.7}') || ARRAY(
  SELECT bayes.cpt('q' || i, '{no,yes}', '{h}', '{0.9,0.1,0.2,0.8}') FROM generate_series(1, 4) i))) j
GROUP BY world;
CREATE FUNCTION learn(options jsonb) RETURNS bayes.model
RETURN (SELECT bayes.em(r, '{"q1": ["h"], "q2": ["h"], "q3": ["h"], "q4": ["h"]}',
                        '{"hidden": {"h": 2}, "weight": "n", "alpha": 0}' || options) FROM population);

-- Every seed finds the truth, up to the names of the classes.
SELECT seed, ARRAY(SELECT round(p::numeric, 4) FROM unnest((node(model, 'h')).params) p ORDER BY 1) AS classes,
       ARRAY(SELECT round(p::numeric, 4) FROM unnest((node(model, 'q3')).params) p ORDER BY 1) AS answers,
       near((bayes.summary(model)).log_likelihood, (SELECT 1000 * sum(p * ln(p)) FROM population)) AS likelihood
FROM generate_series(1, 4) seed,
     LATERAL (SELECT learn(jsonb_build_object('seed', seed, 'tolerance', 0, 'max_iterations', 500)) OFFSET 0) m (model);

-- A seed fixes the start, and has a fixed default.
SELECT learn('{}')::text = learn('{}')::text AS repeatable,
       node(learn('{"seed": 7, "max_iterations": 2, "tolerance": 0}'), 'q1') <> node(learn('{"seed": 8, "max_iterations": 2, "tolerance": 0}'), 'q1') AS seeds_differ;

-- More starts never do worse, and sometimes do better.
SELECT bool_and(many >= one) AS never_worse, bool_or(many > one) AS sometimes_better
FROM generate_series(1, 6) seed, jsonb_build_object('seed', seed, 'max_iterations', 2, 'tolerance', 0) options,
     LATERAL (SELECT (bayes.summary(learn(options || '{"restarts": 1}'))).log_likelihood,
                     (bayes.summary(learn(options || '{"restarts": 8}'))).log_likelihood) l (one, many);

-- Hidden states can be named, and a row needs no column for them.
SELECT learn('{"hidden": {"h": ["this", "that"]}, "tolerance": 0, "max_iterations": 500}') AS model \gset
SELECT (node(:'model', 'h')).states,
       near(greatest(p, 1 - p), 0.7 * 0.8 / (0.7 * 0.8 + 0.3 * 0.1), 1e-6) AS posterior
FROM (SELECT 'yes' AS q1, NULL::text AS q2, NULL::text AS q3, NULL::text AS q4) r,
     bayes.probability(:'model', r, 'this', '{"target": "h"}') p;

SELECT options, error_of(format('SELECT learn(%L)', options)) FROM (VALUES
  ('{"hidden": {"h": 0}}'), ('{"hidden": {"h": 2.5}}'), ('{"hidden": {"h": "two"}}'), ('{"hidden": {"hh": 2}}'),
  ('{"states": {"h": ["only"]}}'), ('{"restarts": -1}'), ('{"max_iterations": -1}'), ('{"tolerance": -1}')) o (options);

\i sql/include/end.sql
