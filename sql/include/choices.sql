\set ECHO none
-- Rows with a binary, a nominal and an ordinal outcome of two numbers and a label.
CREATE TABLE choices AS
SELECT a, b, g, score + noise > 0 AS yes,
       CASE WHEN score + noise > 0.8 THEN 'u' WHEN uniform('v', i) < 1 / (1 + exp(a)) THEN 'v' ELSE 'w' END AS brand,
       ('{low,mid,high,top}'::text[])[1 + width_bucket(score + noise, '{-1,0.2,1.5}'::float8[])] AS grade,
       1 + pick('n', i, 3) AS n
FROM generate_series(1, 600) i,
     LATERAL (SELECT normal('a', i) AS a, 500 + 100 * normal('b', i) AS b, chr(112 + pick('g', i, 3)) AS g,
                     -ln(1 / uniform('e', i) - 1) AS noise) r,
     LATERAL (SELECT 2 + 0.8 * a - 0.004 * b + 0.7 * (g = 'q')::int AS score) s;
\set ECHO all
