-- A crosstab of 20 five-point questions by 4 groups, on 1M weighted rows in 1,000 clusters and 50 strata.
-- Ours includes the tests. The peer's time is that of `svyby` for one question, times 20.

SELECT setseed(0.16) \g /dev/null
SELECT format($$
  CREATE TABLE answers AS
  SELECT psu %% 50 AS stratum, psu, 0.5 + random() AS wt, floor(4 * random())::int AS banner, %s
  FROM (SELECT floor(1000 * random())::int FROM generate_series(1, bench.scaled(1000000))) clusters (psu)$$,
  string_agg(format('1 + floor(4 * random() + (psu + %s) %% 7 / 7.0)::int AS q%1$s', q), ', '))
FROM generate_series(1, 20) q \gexec
VACUUM ANALYZE answers;

CREATE VIEW cells AS SELECT * FROM bayes.crosstab((
  SELECT bayes.naive_bayes(t, 'banner', '{"sampling_weight": "wt", "strata": "stratum", "cluster": "psu"}')
  FROM answers t));

CALL bench.query('count(t)', $$SELECT count(t) FROM answers t$$);
CALL bench.query('crosstab', $$TABLE cells$$, 'count(t)', at_most => 2);
\connect
SELECT count(*) FROM cells \g /dev/null
INSERT INTO bench.notes (note) SELECT format('Peak memory is %s MB.', bench.peak_kb() / 1024);

\copy bench.reported FROM PROGRAM 'peer crosstab.R' CSV
CALL bench.peer('svyby', 'crosstab', at_least => 20);
CALL bench.check('svyby: shares and standard errors', $$
  SELECT concat_ws(' ', figure, state, given ->> 'banner'), value
  FROM cells, LATERAL (VALUES ('share', estimate), ('error', standard_error)) f (figure, value)
  WHERE variable = 'q1' AND given <> '{}'$$);
