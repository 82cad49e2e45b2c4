\set ECHO none
-- Planted ratings. Classes 1 and 2 have three fifths and two fifths of the rows. Each of four items
-- has five points, and the class adds its slope times the point to the log probabilities.
CREATE TABLE rating_truth AS
  SELECT q, class, point, odds / sum(odds) OVER (PARTITION BY q, class) AS probability
  FROM generate_series(1, 4) q, generate_series(1, 2) class, generate_series(1, 5) point,
       exp(('{0, 1, 0.4, 1.2, 0}'::float8[])[point] + (class - 1.5) * ('{1, 1.4, -1.2, 0.8}'::float8[])[q] * point) odds;

-- A tenth of the cells are gaps. On item d, 5% of class 1 and 20% of class 2 give the code 9.
CREATE TABLE rated AS
  WITH bounds AS MATERIALIZED (
    SELECT q, class, array_agg(below ORDER BY point) AS bounds
    FROM (SELECT *, sum(probability) OVER (PARTITION BY q, class ORDER BY point) - probability AS below
          FROM rating_truth) t GROUP BY q, class)
  SELECT i, i % 50 AS area, 1 + i % 3 AS w, answers[1] AS a, answers[2] AS b, answers[3] AS c, answers[4] AS d
  FROM (SELECT i, array_agg(CASE WHEN uniform('gap' || q, i) < 0.1 THEN NULL
                                 WHEN q = 4 AND uniform('code', i) < 0.05 * class ^ 2 THEN 9
                                 ELSE width_bucket(uniform('rating' || q, i), bounds) END ORDER BY q)
        FROM generate_series(1, 3000) i JOIN bounds ON class = 1 + (uniform('class', i) < 0.4)::int
        GROUP BY i) r (i, answers);
CREATE VIEW ratings AS SELECT a, b, c, d FROM rated;
\set ECHO all
