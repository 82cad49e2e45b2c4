-- A call site decodes each model once, and never confuses two.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- Models of one size that differ in a few bytes: each gives its own number as a probability.
CREATE FUNCTION numbered(k int, states int) RETURNS bayes.model RETURN (
  SELECT bayes.assemble(n, 'coin') FROM unnest(ARRAY[
    bayes.cpt('padding', ARRAY(SELECT md5(i::text) FROM generate_series(1, states) i), '{}',
              array_fill(1::float8 / states, ARRAY[states])),
    bayes.cpt('coin', '{h,t}', '{}', ARRAY[k / 1024.0, 1 - k / 1024.0])]) n);
CREATE TABLE small AS SELECT k, numbered(k, 1) AS model FROM generate_series(0, 299) k;
CREATE TABLE toasted AS SELECT k, numbered(k, 1000) AS model FROM generate_series(0, 4) k;
CREATE TABLE turns AS SELECT i FROM generate_series(1, 3000) i;
ANALYZE small, toasted, turns;

SELECT agree(i::text, bayes.probability(model, '{}', 'h'), k / 1024.0) AS joined
FROM (SELECT * FROM turns JOIN small ON k = i % 300 ORDER BY i) t;
SELECT agree(i::text, bayes.probability((SELECT model FROM toasted WHERE k = i % 5), '{}', 'h'), i % 5 / 1024.0) AS subquery
FROM turns WHERE i <= 300;
WITH fresh AS MATERIALIZED (SELECT k, numbered(k, 100) AS model FROM generate_series(0, 6) k)
SELECT agree(i::text, bayes.probability(model, '{}', 'h'), k / 1024.0) AS cte FROM turns JOIN fresh ON k = i % 7;
SELECT agree(i::text, bayes.probability(numbered(i, 1), '{}', 'h'), i / 1024.0) AS computed FROM turns WHERE i <= 100;

-- Models stored out of line are not fetched again for each row.
CREATE FUNCTION buffers(query text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE query;
  EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
  RETURN (plan #> '{0,Plan,Shared Hit Blocks}')::int + (plan #> '{0,Plan,Shared Read Blocks}')::int;
END $$;
SELECT source, buffers(query) < 300 AS few_for_3000_rows FROM (VALUES
  ('join', $$SELECT bayes.predict(model, '{}') FROM turns JOIN toasted ON k = i % 5$$),
  ('subquery', $$SELECT bayes.predict((SELECT model FROM toasted WHERE k = 1), '{}') FROM turns$$),
  ('cte', $$WITH m AS MATERIALIZED (TABLE toasted) SELECT bayes.predict(model, '{}') FROM turns JOIN m ON k = i % 5$$)) q (source, query);

-- A function's call site outlives a change to the stored model.
CREATE FUNCTION heads(model bayes.model) RETURNS float8 LANGUAGE plpgsql
AS $$BEGIN RETURN 1024 * bayes.probability(model, '{}', 'h'); END$$;
BEGIN;
SELECT heads(model)::real FROM toasted WHERE k = 1;
UPDATE toasted SET model = numbered(9, 1000) WHERE k = 1;
SELECT heads(model)::real FROM toasted WHERE k = 1;
COMMIT;

-- A connection keeps a bounded number of models between statements, even after an error.
CREATE FUNCTION kept() RETURNS bigint
RETURN (SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'bayes');
SELECT count(bayes.predict(model, '{}')) FROM small;
SELECT kept();
SELECT error_of($$SELECT bayes.probability(model, '{}', 'edge') FROM small WHERE k = 299$$) ~ 'edge' AS refused;
SELECT 1024 * bayes.probability(model, '{}', 'h')::real AS again FROM small WHERE k = 299;
SELECT kept();
SET bayes.max_memory = '1MB';
SELECT count(bayes.predict(model, '{}')) FROM toasted;
SELECT kept() < 16 AS fewer;
RESET bayes.max_memory;

-- Options that change from row to row are honoured.
SELECT bayes.tan(r, 'y') AS model FROM survey r \gset
SELECT count(*) AS right_of_400 FROM survey r
WHERE bayes.predict(:'model', r, jsonb_build_object('target', CASE id % 2 WHEN 0 THEN 'a' ELSE 'd' END)) =
  CASE id % 2 WHEN 0 THEN bayes.predict(:'model', r, '{"target": "a"}') ELSE bayes.predict(:'model', r, '{"target": "d"}') END;

\i sql/include/end.sql
