-- Trees over float columns are conditional Gaussian.
\i sql/include/begin.sql

-- u depends on a and b, v on u. The floats come first, yet cannot be parents of a or b.
CREATE TABLE mixed AS
SELECT 1 + 2 * u + y + normal('v', i) AS v, u, a, b, y
FROM (SELECT *, 3 * a + b + y + (1 + a) * normal('u', i) / 3 AS u
      FROM (SELECT i, pick('a', i, 3) AS a, pick('b', i, 2) AS b, pick('y', i, 2) AS y
            FROM generate_series(1, 500) i) s) s;
SELECT bayes.chow_liu(r, '{"exclude": ["y"]}') AS tree, bayes.tan(r, 'y') AS tan FROM mixed r \gset
SELECT parent, child FROM bayes.edges(:'tree') ORDER BY 2, 1;
SELECT parent, child FROM bayes.edges(:'tan') WHERE parent <> 'y' ORDER BY 2, 1;

-- Under a categorical parent: a mean for each state, and one variance.
SELECT avg(residual ^ 2) AS pooled FROM (SELECT u - avg(u) OVER (PARTITION BY a) AS residual FROM mixed) s \gset
SELECT compare((node(:'tree', 'u')).params,
               ARRAY(SELECT unnest(ARRAY[avg(u), :pooled]) FROM mixed GROUP BY a ORDER BY a));

-- Under a float parent: a regression.
SELECT compare((node(:'tree', 'v')).params,
               ARRAY[regr_intercept(v, u), regr_slope(v, u), var_pop(v) * (1 - regr_r2(v, u))]) FROM mixed;

SELECT agree(child, weight, nats) FROM bayes.edges(:'tree') JOIN (
  SELECT 'u', ln(var_pop(u) / :pooled) / 2 FROM mixed
  UNION ALL SELECT 'v', -ln(1 - regr_r2(v, u)) / 2 FROM mixed) e (child, nats) USING (child);

-- In TAN each class has its own variance and its own regression.
SELECT compare((node(:'tan', 'u')).params, ARRAY(
  SELECT unnest(ARRAY[mean, variance]) FROM (
    SELECT y, a, avg(u) AS mean,
           sum(count(*) * var_pop(u)) OVER (PARTITION BY y) / sum(count(*)) OVER (PARTITION BY y) AS variance
    FROM mixed GROUP BY y, a ORDER BY y, a) s));
SELECT compare((node(:'tan', 'v')).params, ARRAY(
  SELECT unnest(ARRAY[regr_intercept(v, u), regr_slope(v, u), var_pop(v) * (1 - regr_r2(v, u))])
  FROM mixed GROUP BY y ORDER BY y));

-- The likelihood from the counts is that of the rows.
SELECT agree(kind, log_likelihood, (SELECT sum(bayes.log_likelihood(model, r)) FROM mixed r))
FROM (VALUES (:'tree'::bayes.model), (:'tan')) m (model), bayes.summary(model);

-- Floats alone can have any root.
SELECT bayes.structure(bayes.chow_liu(r, '{"columns": ["u", "v"]}')) AS first,
       bayes.structure(bayes.chow_liu(r, '{"columns": ["u", "v"], "root": "u"}')) AS chosen FROM mixed r;

-- A copy of a column and a constant leave every score finite.
CREATE VIEW degenerate AS SELECT y, u, u AS copy, 2.5 AS constant FROM mixed;
SELECT count(*) AS finite_of_500 FROM degenerate r, (SELECT bayes.tan(r, 'y') AS model FROM degenerate r) m
WHERE abs(bayes.log_likelihood(model, r)) < 'Infinity';

\i sql/include/end.sql
