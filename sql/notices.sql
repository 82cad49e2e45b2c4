-- Likely mistakes are reported once a query, and the option named in the hint silences them.
\i sql/include/begin.sql

CREATE TABLE form WITH (parallel_workers = 2) AS
SELECT i % 2 AS y, i % 5 AS part, 18 + i % 31 AS age, (1 + i % 3)::float8 AS likert,
       ('{Yes,yes,no}'::text[])[1 + i % 3] AS reply, NULL::text AS nothing
FROM generate_series(1, 600) i;

SELECT count(model) FROM (SELECT bayes.naive_bayes(r, 'y') AS model FROM form r) m;
SELECT count(model) FROM (SELECT bayes.tan(r, 'y') AS model FROM form r GROUP BY part) m;
SELECT count(model) FROM (SELECT bayes.naive_bayes(r, 'y', '{"columns": ["age"]}') OVER (ORDER BY part) AS model FROM form r) m;

SELECT variables(bayes.naive_bayes(r, 'y',
  '{"continuous": ["age"], "categorical": ["likert"], "normalize": true, "exclude": ["nothing"]}')) FROM form r;
SELECT variables(bayes.naive_bayes(r, 'y',
  '{"categorical": ["age"], "continuous": ["likert"], "exclude": ["nothing", "reply"]}')) FROM form r;

-- The leader reports for its workers.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
PREPARE in_parallel AS SELECT (bayes.naive_bayes(r, 'y', '{"columns": ["likert", "reply"]}')).kind FROM form r;
EXPLAIN (COSTS OFF) EXECUTE in_parallel;
EXECUTE in_parallel;

\i sql/include/end.sql
