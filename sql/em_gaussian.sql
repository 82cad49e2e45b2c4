-- EM with Gaussian nodes against closed forms.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- Clusters so far apart that every row's class is certain: the mixture has their own moments.
CREATE TABLE clusters AS
SELECT far, CASE WHEN far THEN 50 + 2 * normal('x', i) ELSE normal('x', i) END AS x
FROM generate_series(1, 400) i, LATERAL (SELECT i % 4 = 0) c (far);
SELECT compare(
  ARRAY(SELECT ARRAY[(node(model, 'h')).params[k], params[2 * k - 1], params[2 * k]]
        FROM node(model, 'x'), generate_series(1, 2) k ORDER BY 1),
  ARRAY(SELECT ARRAY[count(*) / 400.0, avg(x), var_pop(x)] FROM clusters GROUP BY far ORDER BY 1))
FROM (SELECT bayes.em(r, '{"x": ["h"]}', '{"hidden": {"h": 2}, "alpha": 0}') AS model FROM clusters r) m;

-- If only the parent x has gaps, the likelihood factors the other way: z from all rows, and x
-- given z from the complete ones. Gaps depend on z, so dropping their rows would be biased.
CREATE TABLE censored AS SELECT z, CASE WHEN z < 4 THEN x END AS x FROM survey WHERE z IS NOT NULL;
SELECT compare((node(model, 'x')).params,
               ARRAY[intercept + slope * mean, noise + slope ^ 2 * variance], tolerance => 1e-6)
FROM (SELECT bayes.em(r, '{"z": ["x"]}', '{"tolerance": 0, "max_iterations": 500}') AS model,
             avg(z) AS mean, var_pop(z) AS variance, regr_intercept(x, z) AS intercept,
             regr_slope(x, z) AS slope, var_pop(x) * (1 - regr_r2(x, z)) AS noise FROM censored r) m;

-- With gaps of both kinds, the likelihood reported is that of the rows, and it only climbs.
SELECT bayes.em(r, '{"a": ["y"], "x": ["a", "y"], "z": ["y", "x"]}') AS model FROM survey r \gset
SELECT converged, near(log_likelihood, (SELECT sum(bayes.log_likelihood(:'model', r)) FROM survey r)) AS likelihood,
       (SELECT bool_and(gain > -1e-8) FROM (SELECT objective - lag(objective) OVER (ORDER BY iteration) AS gain
                                            FROM bayes.trace(:'model')) t) AS climbs
FROM bayes.summary(:'model');

\i sql/include/end.sql
