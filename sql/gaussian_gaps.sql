-- Unknown Gaussian variables are integrated out exactly.
\i sql/include/begin.sql

-- y > g, (y, g) > x1 > x2 > x3 > x4, where g also sets the intercept, slope and variance of x3.
CREATE FUNCTION gaussian(name text, parents text[], params float8[]) RETURNS bayes.node
RETURN ROW(name, 'gaussian', '{}', parents, params, '{}', '{}')::bayes.node;
SELECT bayes.assemble(n, 'y') AS model FROM unnest(ARRAY[
  bayes.cpt('y', '{0,1}', '{}', '{0.3,0.7}'), bayes.cpt('g', '{0,1}', '{y}', '{0.8,0.2,0.4,0.6}'),
  gaussian('x1', '{y,g}', '{0,1, 1,1, 2,2, 3,2}'), gaussian('x2', '{x1}', '{1,-0.5,0.25}'),
  gaussian('x3', '{g,x2}', '{0,2,1, 1,3,2}'), gaussian('x4', '{x3}', '{-1,0.5,3}')]) n \gset

-- Every pattern of gaps in g and the four measurements.
CREATE TABLE asked AS
SELECT i, CASE WHEN i & 16 > 0 THEN i / 32 END AS g,
       CASE WHEN i & 1 > 0 THEN normal('1', i) END AS x1, CASE WHEN i & 2 > 0 THEN normal('2', i) END AS x2,
       CASE WHEN i & 4 > 0 THEN normal('3', i) END AS x3, CASE WHEN i & 8 > 0 THEN normal('4', i) END AS x4
FROM generate_series(0, 63) i;

-- Given y and g, a mean and a variance pass down the chain; a known value resets them.
WITH RECURSIVE walk (i, y, g, step, mean, variance, p) AS (
  SELECT i, y, h, 0, 0::float8, 0::float8, (0.3 + 0.4 * y) * abs(h - (0.8 - 0.4 * y))::float8
  FROM asked, generate_series(0, 1) y, generate_series(0, 1) h WHERE h = coalesce(g, h)
  UNION ALL
  SELECT i, y, w.g, step + 1, coalesce(x, m), CASE WHEN x IS NULL THEN v ELSE 0 END,
         p * coalesce(exp(log_normal(x, m, v)), 1)
  FROM walk w JOIN asked USING (i),
       LATERAL (VALUES (0, x1, 2 * y + w.g, 0, 1 + y), (1, x2, 1, -0.5, 0.25), (2, x3, w.g, 2 + w.g, 1 + w.g),
                       (3, x4, -1, 0.5, 3)) link (number, x, intercept, slope, noise),
       LATERAL (SELECT intercept + slope * mean, noise + slope ^ 2 * variance) next (m, v)
  WHERE number = step)
SELECT agree(i::text, bayes.log_likelihood(:'model', r), ln(total)) AS likelihood,
       agree(i::text, bayes.probability(:'model', r, '1'), with_y / total) AS posterior
FROM (SELECT i, sum(p) AS total, sum(p * y) AS with_y FROM walk WHERE step = 4 GROUP BY i) t JOIN asked r USING (i);

-- A diamond: total = 2u - v + noise, where u and v both follow source.
SELECT bayes.assemble(n) AS diamond FROM unnest(ARRAY[
  gaussian('source', '{}', '{1,2}'), gaussian('u', '{source}', '{0,1,1}'),
  gaussian('v', '{source}', '{1,3,4}'), gaussian('total', '{u,v}', '{0,2,-1,0.5}')]) n \gset
SELECT agree(evidence, bayes.log_likelihood(:'diamond', evidence::jsonb), expected) FROM (VALUES
  ('{}', 0),
  ('{"total": 3}', log_normal(3, -2, 2 + 4 + 4 + 0.5)),
  ('{"source": 2, "total": 3}', log_normal(2, 1, 2) + log_normal(3, -3, 8.5)),
  -- Given u = 4, source has mean 3 and variance 2/3, so v has mean 10 and variance 10.
  ('{"u": 4, "v": 5}', log_normal(4, 1, 3) + log_normal(5, 10, 10)),
  ('{"u": 4, "total": 3}', log_normal(4, 1, 3) + log_normal(3, -2, 10.5))) e (evidence, expected);

\i sql/include/end.sql
