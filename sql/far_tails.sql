-- Intervals keep their digits at levels near 1.
\i sql/include/begin.sql

-- With 1 and 2 degrees of freedom, Student's quantile has a closed form. The rows -1, 1 have the
-- standard error 1, and the rows -1, 0, 1 have 1 / sqrt(3).
CREATE TABLE levels AS SELECT level, (1 - level) / 2 AS tail
FROM unnest('{0.001,0.5,0.95,0.999,0.999999,0.99999999,0.999999999}'::float8[]) level;
CREATE FUNCTION upper_mean(xs float8[], level float8) RETURNS float8 RETURN (
  SELECT upper FROM bayes.tables((SELECT bayes.network(r, '{"x": []}', '{"continuous": ["x"]}') FROM (SELECT unnest(xs) x) r),
                                 jsonb_build_object('level', level)));
SELECT agree(level::text, upper_mean('{-1,1}', level), 1 / tan(pi() * tail), 1e-7) AS one_degree,
       agree(level::text, upper_mean('{-1,0,1}', level), level / sqrt(2 * tail * (1 - tail)) / sqrt(3), 1e-7) AS two_degrees
FROM levels;

-- One success under the prior 1/2 gives Beta(3/2, 1/2), whose distribution near zero is
-- 4 x^(3/2) / (3 pi) to a relative error of about x.
SELECT agree(level::text, lower / (3 * pi() * tail / 4) ^ (2 / 3.0::float8), 1, 1e-4) AS beta_lower
FROM levels, bayes.tables((SELECT bayes.network(r, '{"x": []}', '{"alpha": 0.5, "states": {"x": ["a", "b"]}}') FROM (SELECT 'a' x) r),
                          jsonb_build_object('level', level))
WHERE state = 'a' AND level > 0.9999;

\i sql/include/end.sql
