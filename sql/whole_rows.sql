-- Rows copied straight from a scan are the rows that the server would have formed. A subquery with
-- OFFSET 0 forms them in the server's own way.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE TABLE plain (gone text, k int, y text, a text, long text);
ALTER TABLE plain ALTER long SET STORAGE EXTERNAL;
INSERT INTO plain
SELECT 'g', i % 50, pick('y', i, 2), nullif(pick('a', i, 4), 0), repeat(pick('long', i, 2)::text, 1 + i % 2 * 3000)
FROM generate_series(1, 600) i;
ALTER TABLE plain DROP gone, ADD late text DEFAULT 'old';
INSERT INTO plain SELECT k, y, a, long, 'new' FROM plain WHERE k % 3 = 0;
DELETE FROM plain WHERE k = 7;
UPDATE plain SET a = 'changed' WHERE k = 8;
CREATE INDEX ON plain (k);

CREATE TABLE parted (LIKE plain) PARTITION BY LIST (y);
CREATE TABLE part0 PARTITION OF parted FOR VALUES IN ('0');
CREATE TABLE part1 (late text, long text, a text, y text, k int);
ALTER TABLE parted ATTACH PARTITION part1 FOR VALUES IN ('1');
INSERT INTO parted TABLE plain;
CREATE TABLE elder (LIKE plain);
CREATE TABLE heir (extra int DEFAULT 1) INHERITS (elder);
INSERT INTO elder SELECT * FROM plain WHERE k < 20;
INSERT INTO heir SELECT * FROM plain WHERE k >= 20;
ANALYZE plain, parted, elder, heir;

-- The rows themselves are compared too, through an aggregate that shares the scan and keeps them.
CREATE FUNCTION both_ways(source text, ending text DEFAULT '') RETURNS text LANGUAGE plpgsql AS $f$
DECLARE
  query text := $$SELECT jsonb_agg(v ORDER BY v) FROM (SELECT jsonb_build_array(
    bayes.tan(r, 'y', '{"exclude": ["k"]}'), count(r), max(k), md5(array_agg(r ORDER BY r::text)::text)) FROM %s r %s) t (v)$$;
  copied jsonb;
  formed jsonb;
BEGIN
  EXECUTE format(query, source, ending) INTO copied;
  EXECUTE format(query, format('(SELECT * FROM %s OFFSET 0)', source), ending) INTO formed;
  RETURN compare(copied, formed);
END $f$;

SELECT source, ending, both_ways(source, ending)
FROM unnest('{plain,parted,elder}'::text[]) source,
     unnest('{"","WHERE a <> ''2''","GROUP BY a","GROUP BY ROLLUP (late)"}'::text[]) ending;

SET enable_seqscan = off;
SET enable_bitmapscan = off;
SELECT both_ways('plain', 'WHERE k < 10') AS index_scan, both_ways('plain', 'WHERE k < 5 GROUP BY k') AS sorted;
RESET enable_bitmapscan;
SET enable_indexscan = off;
SELECT both_ways('plain', 'WHERE k < 10') AS bitmap_scan;
RESET enable_indexscan;
RESET enable_seqscan;

-- A scan that starts again for each outer row.
SELECT agree(i::text, (SELECT (bayes.summary(bayes.naive_bayes(r, 'y'))).rows FROM plain r WHERE k <= i),
             (SELECT count(*) FROM plain WHERE k <= i)) AS rescanned
FROM generate_series(0, 9) i;

-- Scoring, wherever the call stands. Each query also shows the row that was scored.
CREATE TABLE model AS SELECT bayes.tan(r, 'y', '{"exclude": ["k"]}') AS m FROM plain r;
CREATE FUNCTION scored(query text, source text, shortcuts boolean, OUT answer text) LANGUAGE plpgsql
SET bayes.enable_shortcuts = on AS $f$
BEGIN
  PERFORM set_config('bayes.enable_shortcuts', shortcuts::text, true);
  query := replace(replace(query, 'ROWS', source), 'SCORE', $$bayes.probability((TABLE model), r, '1')$$);
  EXECUTE format('WITH q AS (%s) SELECT md5(array_agg(q::text ORDER BY q::text)::text) FROM q', query) INTO answer USING 20;
  RAISE SQLSTATE 'UNDO0';
EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
END $f$;
SELECT count(scored(query, source, true)) AS answered,
       array_agg(query) FILTER (WHERE scored(query, source, true) <> scored(query, source, false)) AS disagree
FROM unnest('{plain,parted,elder}'::text[]) source, (VALUES
  ('SELECT r, SCORE FROM ROWS r'),
  ('SELECT k + $1, r FROM ROWS r WHERE k < $1 AND SCORE > 0.5'),
  ('SELECT CASE k % 2 WHEN 0 THEN SCORE::text WHEN length(r::text) % 2 THEN r::text END FROM ROWS r'),
  ('SELECT r, SCORE, (SELECT max(k) FROM plain p WHERE p.k < r.k) FROM ROWS r WHERE k < 3'),
  ('SELECT r, o, SCORE FROM plain o LEFT JOIN ROWS r ON r.k = o.k - 1 WHERE o.k < 2'),
  ('SELECT i, (SELECT max(SCORE || r::text) FROM ROWS r WHERE k = i) FROM generate_series(0, 9) i'),
  ('SELECT r, SCORE FROM ROWS r WHERE k < 9 FOR UPDATE'),
  ('UPDATE ROWS r SET a = SCORE WHERE SCORE > 0.5 RETURNING r')) queries (query);

-- PL/pgSQL compiles the parameters of a generic plan in its own way.
CREATE FUNCTION scored_below(most int) RETURNS bigint LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  m bayes.model := (TABLE model);
BEGIN
  RETURN (SELECT count(*) FROM plain r WHERE k + 0 < most AND bayes.predict(m, r) IS NOT NULL);
END $$;
SELECT scored_below(most) = (SELECT count(*) FROM plain WHERE k < most) AS parameters FROM unnest('{5,30}'::int[]) most;

-- Policies and rights on columns still apply.
CREATE ROLE regress_bayes_rows;
GRANT USAGE ON SCHEMA regress TO regress_bayes_rows;
GRANT SELECT ON plain TO regress_bayes_rows;
GRANT SELECT (y, a) ON elder TO regress_bayes_rows;
ALTER TABLE plain ENABLE ROW LEVEL SECURITY;
CREATE POLICY old_only ON plain USING (late = 'old');
SET ROLE regress_bayes_rows;
SELECT both_ways('plain'), (node(bayes.naive_bayes(r, 'y'), 'late')).states FROM plain r;
SELECT left(error_of($$SELECT bayes.naive_bayes(r, 'y') FROM elder r$$), 5) AS whole_row_of_two_columns;
RESET ROLE;
DROP OWNED BY regress_bayes_rows;
DROP ROLE regress_bayes_rows;

\i sql/include/end.sql
