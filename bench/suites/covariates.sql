-- Five latent classes on 100,000 rows: 20 questions of 4 answers, and a covariate that differs in
-- every row. The case is 100 plain EM iterations from one start, less the time of a fit with one
-- iteration. poLCA's time is scaled from 20 iterations.

SELECT setseed(0.5) \gset
SELECT string_agg(format('CASE WHEN random() < 0.5 THEN 1 + (i %% 5 * %s + i %% 5 / 4 * %s) %% 4
                          ELSE 1 + floor(4 * random())::int END AS q%s', 1 + q % 3, q, q), ', ') AS questions
FROM generate_series(1, 20) q \gset
CREATE TABLE answers AS
  SELECT :questions, i % 5 / 2.0::float8 + sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()) AS x
  FROM generate_series(1, bench.scaled(100000)) i;
VACUUM (FREEZE, ANALYZE) answers;

CREATE FUNCTION fit(options jsonb) RETURNS bayes.model
RETURN (SELECT bayes.latent_class(r, 5, '{"covariates": ["x"], "tolerance": 0, "restarts": 1, "alpha": 0,
                                          "intervals": false}' || options) FROM answers r);

-- The two take different steps on the logit, so the check starts them near a peak, with no effects.
CREATE TABLE start AS SELECT fit('{"tolerance": 1e-6}') AS model;

CALL bench.query('with a covariate', $$SELECT fit('{"max_iterations": 101}')$$,
                 set_up => $$SELECT fit('{"max_iterations": 1}')$$);
CALL bench.query('with a covariate, whole fit', $$SELECT fit('{"max_iterations": 100}')$$);

\copy bench.reported FROM PROGRAM 'peer covariates.R' CSV
CALL bench.peer('poLCA', 'with a covariate', at_least => 10);
UPDATE bench.cases SET baseline = baseline || ', whole fit' WHERE name LIKE '%, from the table';

CALL bench.check('Log likelihood, 21 iterations from the same start', $$
  SELECT 'with a covariate', log_likelihood
  FROM start, bayes.summary(fit(jsonb_build_object('init', model, 'max_iterations', 21)))$$);
