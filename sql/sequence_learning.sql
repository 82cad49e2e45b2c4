-- Learning from sequences.
\i sql/include/begin.sql

-- State 0 stays with chance 0.9 and state 1 with 0.8. A tenth of the steps are unknown.
CREATE TABLE planted AS
  WITH RECURSIVE walk (id, t, state) AS (
    SELECT id, 1, pick('start', id, 2) FROM generate_series(1, 100) id
    UNION ALL
    SELECT id, t + 1, CASE WHEN uniform('move', id * 1000 + t) < 0.9 - 0.1 * state THEN state ELSE 1 - state END
    FROM walk WHERE t < 20 + id % 60)
  SELECT id, 1 + id % 3 AS n,
    array_agg(CASE WHEN known THEN CASE WHEN u < 0.7 THEN chr(97 + 2 * state) WHEN u < 0.9 THEN 'b'
                                   ELSE chr(99 - 2 * state) END END ORDER BY t) steps,
    array_agg(CASE WHEN known THEN 3 * state + (1 + state) * normal('x', i) END ORDER BY t) readings
  FROM walk, LATERAL (SELECT id * 1000 + t i) i,
       LATERAL (SELECT uniform('label', i) u, uniform('gap', i) > 0.1 known) u
  GROUP BY id;
CREATE FUNCTION within(got float8[], expected float8[], tolerance float8) RETURNS boolean
RETURN (SELECT bool_and(coalesce(near(a, b, tolerance), false)) FROM unnest(got, expected) u (a, b));

CREATE TABLE fits AS SELECT bayes.hmm(steps, 2) labels, bayes.hmm(readings, 2) numbers FROM planted;
SELECT within((node(labels, 'next_state')).params, '{.9,.1,.2,.8}', 0.04) moves,
       within((node(labels, 'step')).params, '{.7,.2,.1,.1,.2,.7}', 0.04) labels,
       within((node(numbers, 'next_state')).params, '{.9,.1,.2,.8}', 0.04) moves,
       within((node(numbers, 'step')).params, '{0,1,3,4}', 0.1) numbers FROM fits;
SELECT kind, target, rows, parameters, converged,
       near(log_likelihood, (SELECT sum(bayes.log_likelihood(labels, steps)) FROM planted)) likelihood,
       near(bic, -2 * log_likelihood + 7 * ln((SELECT count(s) FROM planted, unnest(steps) s))) bic_by_steps
FROM fits, bayes.summary(labels);
SELECT parent, child, (SELECT count(*) FROM bayes.tables(labels)) cells,
       bayes.export(numbers, 'svg') LIKE '%next_state%' picture FROM fits, bayes.edges(labels) ORDER BY 2;

-- Every method nears the same fit, and only the stochastic one may fall on its way.
SELECT options, near((bayes.summary(m)).log_likelihood, (bayes.summary(numbers)).log_likelihood, 0.01) near_best,
  options ->> 'method' = 'stochastic' OR (SELECT bool_and(objective >= before - 1e-6) FROM (
    SELECT objective, lag(objective) OVER (ORDER BY iteration) before FROM bayes.trace(m)) t) rises
FROM fits, unnest(ARRAY['{"method": "hard"}', '{"method": "stochastic"}', '{"method": "variational"}',
                        '{"method": "gradient"}', '{"accelerate": false}']::jsonb[]) options,
LATERAL (SELECT bayes.hmm(readings, 2, options || '{"restarts": 2}') m FROM planted) m;
SELECT (bayes.hmm(steps, 2, o)).meta -> 'gradient_error' < '1e-4' labels,
       (bayes.hmm(readings, 2, o)).meta -> 'gradient_error' < '1e-4' numbers,
       (bayes.markov_mixture(steps, 2, o)).meta -> 'gradient_error' < '1e-4' mixture
FROM planted, (SELECT '{"check_gradient": true, "restarts": 1, "max_iterations": 1, "tolerance": 0}'::jsonb o) o;
SELECT (bayes.summary(bayes.hmm(steps, 2, '{"alpha": "auto", "restarts": 1}'))).alpha BETWEEN 0.1 AND 50 chosen,
       near(((bayes.hmm(steps, 2, jsonb_build_object('init', labels))).meta #> '{trace,0}')::float8,
            (SELECT max(objective) FROM fits, bayes.trace(labels))) resumed
FROM planted, fits;

-- Weights, row order, and the forms of a row.
SELECT compare((SELECT bayes.hmm(p, 2, '{"steps": "readings", "weight": "n"}') FROM planted p),
               (SELECT bayes.hmm(readings, 2) FROM planted, generate_series(1, n)),
               '^/meta/(rows|weight|steps)') weights,
       compare((SELECT bayes.hmm(steps, 2 ORDER BY uniform('order', id)) FROM planted), labels, '^-', 0) row_order,
       compare((SELECT bayes.hmm(to_jsonb(p), 2) FROM planted p), labels, 'order') json,
       compare((SELECT bayes.hmm(p, 2, '{"sampling_weight": "w"}') FROM (SELECT steps, 8 w FROM planted) p),
               labels, '^/meta/(weight|freedom|intervals)|/variances/') sampling
FROM fits;
SELECT states, counts FROM node((SELECT bayes.hmm(s, 1,
  '{"normalize": true, "missing": ["n/a"], "states": ["low", "mid", "high"]}')
  FROM (VALUES ('{High," low",N/A,"",LOW}'::text[]), (NULL), ('{}')) v (s)), 'step');
SELECT states, counts FROM node((SELECT bayes.markov_mixture('{0.5,2,NaN,3,0}'::float8[], 1, '{"bins": [1]}')), 'step');

-- Three walkers in four go up by one with chance 0.8, and the others down.
CREATE TABLE walks AS
  WITH RECURSIVE walk (id, t, place) AS (
    SELECT id, 1, pick('start', id, 3) FROM generate_series(1, 120) id
    UNION ALL
    SELECT id, t + 1, (place + CASE WHEN uniform('go', id * 100 + t) > 0.8 THEN 0 WHEN id % 4 = 0 THEN 2 ELSE 1 END) % 3
    FROM walk WHERE t < 30)
  SELECT id, 1 + id % 3 AS n,
         array_agg(CASE WHEN uniform('gap', id * 100 + t) > 0.15 THEN place END ORDER BY t) steps
  FROM walk GROUP BY id;
-- Hard EM fills each gap with the likeliest steps, which sharpens the moves.
SELECT method, within((node(m, 'class')).params, '{.75,.25}', 0.01) classes,
  within((node(m, 'next_step')).params, '{.2,.8,0,0,.2,.8,.8,0,.2, .2,0,.8,.8,.2,0,0,.8,.2}',
         CASE method WHEN 'hard' THEN 0.12 ELSE 0.07 END) moves,
  (SELECT bool_and((bayes.predict(m, w) = '2') = (id % 4 = 0)) FROM walks w) assigned
FROM unnest('{em,hard,stochastic,variational,gradient}'::text[]) method,
LATERAL (SELECT bayes.markov_mixture(steps, 2, jsonb_build_object('method', method, 'restarts', 4)) m FROM walks) m;
SELECT compare((SELECT bayes.markov_mixture(w, 2, '{"weight": "n"}') FROM walks w),
               (SELECT bayes.markov_mixture(steps, 2) FROM walks, generate_series(1, n)),
               '^/meta/(rows|weight)') weights;

-- A million steps; a state that cannot be reached; constant steps; no rows.
SELECT near((bayes.summary(m)).log_likelihood, bayes.log_likelihood(m, s)), cardinality(bayes.decode(m, s))
FROM (SELECT array_agg(i / 50 % 2) s FROM generate_series(1, 1000000) i) s,
LATERAL (SELECT bayes.hmm(x, 2, '{"restarts": 1, "max_iterations": 2, "tolerance": 0}') m FROM (SELECT s x OFFSET 0) x) m;
SELECT to_jsonb(bayes.hmm(readings, 2, '{"alpha": 0, "fixed": {"state": [1, 0], "next_state": [1, 0, 0, 1]}}'))::text
  !~ 'NaN|Infinity' finite FROM planted;
SELECT (node(bayes.hmm('{5,5,5,5}'::float8[], 2), 'step')).params;
SELECT bayes.hmm(steps, 2) FROM planted WHERE false;

SELECT error_of(format('SELECT bayes.%s FROM planted p', call)) FROM unnest(ARRAY[
  'hmm(steps, 0)', 'hmm(steps, 100000)', $$hmm('{a}'::text[], 500)$$, 'markov_mixture(steps, 500)',
  'hmm(id, 2)', 'hmm(ARRAY[now()], 2)', 'hmm(ARRAY[steps, steps], 2)', 'hmm(ARRAY[NULL::int], 2)',
  $$hmm('{Infinity}'::float8[], 2)$$, 'markov_mixture(readings, 2)', $$hmm(steps, 2, '{"weight": "n"}')$$,
  $$hmm(p, 2, '{"steps": "reading"}')$$, $$hmm(p, 2, '{"steps": "id"}')$$,
  $$hmm(steps, 2, '{"states": ["a"]}')$$, $$hmm(steps, 2, '{"max_states": 2}')$$,
  $$hmm(readings, 2, '{"bins": {"steps": 3}}')$$, $$hmm(steps, 2, '{"missing": {"x": [1]}}')$$,
  $$hmm('{"steps": "a"}'::jsonb, 2)$$, 'latent_class(steps, 2)']) call;
\i sql/include/end.sql
