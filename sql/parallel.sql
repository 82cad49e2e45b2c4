-- Parallel plans give what serial ones do.
\i sql/include/begin.sql
\i sql/include/survey.sql
SET client_min_messages = error;  -- fractional frequencies and constant columns are meant

-- Sorted, so that the workers meet different states in different orders.
CREATE TABLE large WITH (parallel_workers = 2) AS
SELECT y, a, b, c, d, e, x, z, 0.5 + pick('w', id, 4) AS w FROM respondents(6000) ORDER BY a DESC, b, y;
CREATE TABLE documents WITH (parallel_workers = 2) AS SELECT labels(r) - 'w' AS r FROM large r;
ANALYZE large, documents;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;

-- Runs a query both ways, and makes sure that workers really took part.
CREATE FUNCTION both_ways(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
  outcome text;
BEGIN
  SET LOCAL max_parallel_workers_per_gather = 0;
  EXECUTE 'CREATE TABLE serial AS ' || query;
  SET LOCAL max_parallel_workers_per_gather = 2;
  EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) CREATE TABLE parallel AS ' || query INTO plan;
  SELECT compare((SELECT jsonb_agg(p) FROM parallel p), (SELECT jsonb_agg(s) FROM serial s)) INTO outcome;
  DROP TABLE serial, parallel;
  RETURN CASE WHEN NOT plan @? '$.**."Workers Launched" ? (@ > 0)' THEN 'NOT PARALLEL'
              WHEN NOT plan @? '$.**."Partial Mode" ? (@ == "Partial")' THEN outcome || ' (scan only)'
              ELSE outcome END;
END $$;

-- EM keeps its rows, so it has no partial form: workers only scan for it.
SELECT learner,
       both_ways(format('SELECT %s FROM large r', call_of(l, '{"exclude": ["w"]}'))) AS plain,
       both_ways(format('SELECT %s FROM large r', call_of(l, '{"sampling_weight": "w"}'))) AS weighted,
       both_ways(format('SELECT %s FROM large r', call_of(l, '{"weight": "w", "bins": {"x": 3}}'))) AS quantiles,
       both_ways(format('SELECT %s FROM documents', call_of(l, '{"continuous": ["x", "z"]}'))) AS jsonb,
       both_ways(format('SELECT %s FILTER (WHERE ctid < ''(0,40)'') FROM large r',
                        call_of(l, '{"exclude": ["w"], "missing_as_state": ["a", "b", "y"]}'))) AS one_page
FROM learners l;
SELECT both_ways($$SELECT e, bayes.tan(r, 'y', '{"weight": "w"}') FROM large r GROUP BY e ORDER BY e$$);
SELECT both_ways($$SELECT bayes.tan(r, 'y') FILTER (WHERE e > 1) FROM large r$$) AS no_rows;

-- Words are dropped only after the workers' counts are joined.
CREATE TABLE texts WITH (parallel_workers = 2) AS
SELECT y, ARRAY[a, d, 'w' || b, 'x' || round(x)] AS bag, ARRAY[b, e] AS ticks FROM large;
SELECT both_ways($$SELECT bayes.naive_bayes(r, 'y', '{"max_words": 5, "sets": ["ticks"]}') FROM texts r$$);

-- Merging and scoring run in workers too.
CREATE TABLE parts WITH (parallel_workers = 2) AS
SELECT bayes.naive_bayes(r, 'y') AS model, bayes.pair_counts(r) AS counts FROM survey r GROUP BY id % 20;
SELECT both_ways('SELECT bayes.merge(model) AS model, bayes.merge(counts) AS counts FROM parts');
SELECT both_ways($$SELECT sum(bayes.probability((SELECT bayes.tan(s, 'y') FROM survey s), r, 'left')) FROM large r$$);

\i sql/include/end.sql
