-- Long fits in one process and in two, on ten items from four latent classes, with a tenth of the answers missing.

SELECT setseed(0.5) \gset
-- Without parallel scans, only the fit itself can use the second process.
CREATE UNLOGGED TABLE t WITH (parallel_workers = 0) AS
  SELECT q[1] AS q1, q[2] AS q2, q[3] AS q3, q[4] AS q4, q[5] AS q5,
         q[6] AS q6, q[7] AS q7, q[8] AS q8, q[9] AS q9, q[10] AS q10
  FROM generate_series(1, bench.scaled(50000)::int) i, LATERAL (
    SELECT array_agg(CASE WHEN random() > 0.1 THEN
                       chr(97 + CASE WHEN random() < 0.5 THEN (i % 4 * j + j / 4) % 4 ELSE floor(4 * random())::int END) END)
    FROM generate_series(1, 10) j) answers (q);
CREATE UNLOGGED TABLE few AS SELECT * FROM t LIMIT greatest(bench.scaled(2000), 100);
CREATE UNLOGGED TABLE some_rows AS SELECT * FROM t LIMIT greatest(bench.scaled(10000), 100);
VACUUM ANALYZE t, few, some_rows;

\ir ../data/both-ways.sql
CALL both_ways('20 starts', $$SELECT bayes.latent_class(t, 4, '{"intervals": false}') FROM t$$);
CALL both_ways('40 replicates of a search', $$SELECT bayes.learn_network(t, '{"bootstrap": 40, "missing_as_state": ["*"]}') FROM some_rows t$$);
CALL both_ways('validate_classes', $$SELECT * FROM bayes.validate_classes('few', 4, 4)$$);
CALL both_ways('10 imputations', $$SELECT count(*) FROM bayes.imputations(NULL::some_rows, 10, '{"iterations": 2}')$$);
CALL both_ways('small fits', $$
  SELECT bayes.latent_class(r, 2, '{"restarts": 5}')
  FROM (SELECT q1, q2, q3, q4 FROM few LIMIT 100) r, generate_series(1, 100) g GROUP BY g$$, at_most => 1.1);
