-- Pooled 95% intervals cover the truth in 93% to 97% of simulated surveys with answers missing at
-- random. Each case draws a sample of its own through a view.
\i sql/include/begin.sql
SET client_min_messages = warning;

-- Cheaper than uniform(), which would take most of the time.
CREATE FUNCTION draw(stream int, i int) RETURNS float8 IMMUTABLE
RETURN hashint8extended(hashint4extended(i, 1), stream)::float8 / 18446744073709551616::float8 + 0.5::float8;

-- y is skewed and "buys" is a choice. Both depend on x, and are lost more often where x is high.
-- z is lost at random, so the equations form a chain.
CREATE TABLE people AS
SELECT i / 200 AS sample, x, CASE WHEN draw(1, i) > 0.1 + 0.5 * x THEN y END AS y,
       CASE WHEN draw(2, i) > 0.15 THEN x + y + 2 * draw(3, i) END AS z,
       CASE WHEN draw(4, i) > 0.1 + 0.5 * x THEN draw(5, i) < 0.1 + 0.6 * x END AS buys
FROM generate_series(0, 200 * 500 - 1) i, draw(6, i) x, LATERAL (SELECT 2 * x - ln(draw(7, i)) / 2) _ (y);
CREATE INDEX ON people (sample);
ANALYZE people;
CREATE VIEW one AS SELECT x, y, z, buys FROM people WHERE sample = current_setting('regress.sample')::int;

CREATE FUNCTION analysis(sample int) RETURNS TABLE (figure text, truth float8, pooled jsonb) LANGUAGE sql AS $$
  SELECT set_config('regress.sample', sample::text, true);
  SELECT figure, truth, bayes.pool(estimate, sqrt(variance), '{"df": 198}')
  FROM (SELECT avg(y) AS mean, var_samp(y) AS spread, avg(buys::int)::float8 AS share, regr_slope(y, x) AS slope,
               regr_syy(y, x) / regr_sxx(y, x) AS ratio
        FROM bayes.imputations(NULL::one, 8, jsonb_build_object('seed', sample, 'iterations', 3)),
          LATERAL (SELECT (completed).*) _
        GROUP BY imputation) each,
    LATERAL (VALUES ('mean', 1.5, mean, spread / 200), ('share', 0.4, share, share * (1 - share) / 199),
                    ('slope', 2, slope, (ratio - slope ^ 2) / 198)) _ (figure, truth, estimate, variance)
  GROUP BY figure, truth
$$;

SELECT figure, avg(covers::int) BETWEEN 0.93 AND 0.97 AS covers,
       abs(avg(error)) < 0.25 * stddev(error) AS unbiased
FROM generate_series(0, 499) sample, analysis(sample),
  LATERAL (SELECT truth BETWEEN (pooled -> 'lower')::float8 AND (pooled -> 'upper')::float8,
                  (pooled -> 'estimate')::float8 - truth) _ (covers, error)
GROUP BY figure ORDER BY figure;

-- Thirty villages of eight, whose people are alike. Each copy's error is that of the villages' means.
CREATE TABLE villagers AS
SELECT i / 240 AS sample, i / 8 AS village, x,
       CASE WHEN draw(1, i) > 0.1 + 0.5 * x THEN x + draw(2, i / 8) + 2 * draw(3, i) END AS y
FROM generate_series(0, 240 * 500 - 1) i, draw(6, i) x;
CREATE INDEX ON villagers (sample);
ANALYZE villagers;
CREATE VIEW villages AS SELECT village, x, y FROM villagers WHERE sample = current_setting('regress.sample')::int;
CREATE FUNCTION clustered(sample int) RETURNS jsonb LANGUAGE sql AS $$
  SELECT set_config('regress.sample', sample::text, true);
  SELECT bayes.pool(estimate, error, '{"df": 29}') FROM (
    SELECT avg(y), stddev(y) / sqrt(30) FROM (
      SELECT imputation, avg((completed).y) AS y
      FROM bayes.imputations(NULL::villages, 8, jsonb_build_object('seed', sample, 'cluster', 'village'))
      GROUP BY imputation, (completed).village) means
    GROUP BY imputation) _ (estimate, error)
$$;
SELECT avg((2 BETWEEN (pooled -> 'lower')::float8 AND (pooled -> 'upper')::float8)::int) BETWEEN 0.93 AND 0.97 AS covers
FROM generate_series(0, 499) sample, clustered(sample) pooled;

-- The answers alone are far off.
SELECT avg(y) < 1.4 AS mean_is_low, avg(buys::int) < 0.37 AS share_is_low FROM people;

\i sql/include/end.sql
