-- Mixtures of 5 classes on 100,000 rows: 20 questions of 4 answers, and 10 overlapping Gaussians.
-- Each case is 100 plain EM iterations from one start, less the set-up: the time of a fit with one
-- iteration is taken off that of a longer one. A peer's time is scaled from 20 iterations. Reading the
-- rows is in the peer's case "from the table", and for ours in the case "whole fit".

SELECT setseed(0.5) \gset
SELECT string_agg(format('CASE WHEN random() < 0.35 THEN 1 + (i %% 5 * %s + i %% 5 / 4 * %s) %% 4
                          ELSE 1 + floor(4 * random())::int END AS q%s', 1 + q % 3, q, q), ', ') AS questions,
       string_agg(format('(i %% 5 * %s %% 7) / 3.0::float8 + sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())
                          AS x%s', q, q), ', ') FILTER (WHERE q <= 10) AS measures
FROM generate_series(1, 20) q \gset
CREATE TABLE answers AS SELECT :questions FROM generate_series(1, bench.scaled(100000)) i;
CREATE TABLE points AS SELECT :measures FROM generate_series(1, bench.scaled(100000)) i;
VACUUM (FREEZE, ANALYZE) answers, points;

CREATE TABLE fits (name, source, options) AS VALUES
  ('latent classes', 'answers', '{}'::jsonb),
  ('diagonal', 'points', '{"covariance": "diagonal"}'),
  ('full', 'points', '{"covariance": "full"}'),
  ('tied', 'points', '{"covariance": "tied"}');

CREATE FUNCTION fit(name text, options jsonb, OUT model bayes.model) LANGUAGE plpgsql AS $$
DECLARE
  this CONSTANT fits := (SELECT f FROM fits f WHERE f.name = fit.name);
BEGIN
  EXECUTE format('SELECT (bayes.latent_class(r, 5, $1)).* FROM %I r', this.source) INTO model
  USING '{"tolerance": 0, "restarts": 1, "alpha": 0, "intervals": false}' || this.options || options;
END $$;

-- Where both sides start from in the checks. poLCA always starts with classes of equal size.
CREATE TABLE starts AS SELECT name, fit(name, '{"max_iterations": 1, "equal_weights": true}') AS model FROM fits;

SELECT format('CALL bench.query(%L, $$SELECT fit(%1$L, %2$L)$$, set_up => $$SELECT fit(%1$L, %3$L)$$)',
              name, '{"max_iterations": 101}', '{"max_iterations": 1}'),
       format('CALL bench.query(%L, $$SELECT fit(%L, %L)$$)', name || ', whole fit', name, '{"max_iterations": 100}')
FROM fits \gexec

\copy bench.reported FROM PROGRAM 'peer classes.R' CSV
\copy bench.reported FROM PROGRAM 'peer gaussians.py' CSV
CALL bench.peer('poLCA', 'latent classes', at_least => 10);
CALL bench.peer('scikit-learn diagonal', 'diagonal', at_least => 3);
CALL bench.peer('scikit-learn full', 'full', at_least => 3);
CALL bench.peer('scikit-learn tied', 'tied', at_least => 3);
UPDATE bench.cases SET baseline = baseline || ', whole fit' WHERE name LIKE '%, from the table';

CALL bench.check('Log likelihoods, 21 iterations from the same start', $$
  SELECT name, log_likelihood
  FROM starts, bayes.summary(fit(name, jsonb_build_object('init', model, 'max_iterations', 21)))$$);
