-- Ten imputations of 100,000 rows: six related numbers, a yes or no, and a choice of four. Six of the columns have gaps.

SELECT setseed(0.5) \gset
CREATE UNLOGGED TABLE t AS
  SELECT x1, x2,
         CASE WHEN random() > 0.4 * x1 THEN x1 + trait + random() END AS y1,
         CASE WHEN random() > 0.4 * x2 THEN x2 - trait + random() END AS y2,
         CASE WHEN random() > 0.2 THEN exp(trait + random()) END AS y3,
         CASE WHEN random() > 0.2 THEN x1 * x2 + random() END AS y4,
         CASE WHEN random() > 0.2 THEN CASE WHEN random() < trait THEN 'yes' ELSE 'no' END END AS buys,
         CASE WHEN random() > 0.2 THEN chr(97 + floor(2 * (x2 + random()))::int) END AS brand
  FROM (SELECT random() AS x1, random() AS x2, random() AS trait
        FROM generate_series(1, bench.scaled(100000)::int)) inputs;
VACUUM ANALYZE t;

CALL bench.query('imputations', $$SELECT count(*) FROM bayes.imputations(NULL::t, 10)$$);

\copy bench.reported FROM PROGRAM 'peer imputation.R' CSV
CALL bench.peer('mice', 'imputations', at_least => 10);
CALL bench.peer('mice, matching only', 'imputations');

CALL bench.check('mice: completed means', $$
  SELECT key, avg(value)
  FROM bayes.imputations(NULL::t, 10),
       LATERAL (VALUES ('y1', (completed).y1), ('y2', (completed).y2), ('y1 y2', (completed).y1 * (completed).y2),
                       ('yes', ((completed).buys = 'yes')::int)) figures (key, value)
  GROUP BY key$$, tolerance => 2 / sqrt(bench.scaled(100000)));
