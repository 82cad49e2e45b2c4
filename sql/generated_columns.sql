-- A generated column is read like any other. From PostgreSQL 18 it can be virtual, and then the
-- stored tuple holds NULL in its place, so a row copied from a scan would have a silent gap.
\i sql/include/begin.sql
SET client_min_messages = error;
SELECT CASE WHEN current_setting('server_version_num')::int >= 180000 THEN 'VIRTUAL' ELSE 'STORED' END AS kept \gset

-- Table "plain" has the same rows in ordinary columns. Column "late" comes after the rows.
CREATE TABLE plain (id int PRIMARY KEY, n int, a text, y text, w int, x float8, late text);
INSERT INTO plain
SELECT i, n, 'a' || nullif(n % 4, 0), (n + pick('y', i, 3) > 5)::text, 1 + n % 3, n / 8.0, 'l' || n / 5
FROM generate_series(1, 400) i, pick('n', i, 10) n;

CREATE TABLE computed (
  id int PRIMARY KEY, n int, a text GENERATED ALWAYS AS ('a' || nullif(n % 4, 0)::text) :kept, y text,
  w int GENERATED ALWAYS AS (1 + n % 3) :kept, x float8 GENERATED ALWAYS AS (n / 8.0) :kept);
INSERT INTO computed (id, n, y) SELECT id, n, y FROM plain;
ALTER TABLE computed ADD late text GENERATED ALWAYS AS ('l' || (n / 5)::text) :kept;

CREATE TABLE parted (LIKE computed INCLUDING ALL) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted (id, n, y) SELECT id, n, y FROM plain;

-- Here only the child has one, and its rows are converted to the parent's type.
CREATE TABLE elder (LIKE plain INCLUDING ALL);
CREATE TABLE heir (extra int GENERATED ALWAYS AS (n + 1) :kept) INHERITS (elder);
INSERT INTO heir TABLE plain;

CREATE TABLE fitted AS SELECT bayes.naive_bayes(r, 'y') AS model FROM plain r;

CREATE FUNCTION as_plain(source text, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  got jsonb;
  expected jsonb;
BEGIN
  EXECUTE format('SELECT jsonb_agg(v ORDER BY v) FROM (' || query || ') v', source) INTO got;
  EXECUTE format('SELECT jsonb_agg(v ORDER BY v) FROM (' || query || ') v', 'plain') INTO expected;
  RETURN compare(got, expected);
END $$;

SELECT name, as_plain('computed', query) AS computed, as_plain('parted', query) AS parted,
       as_plain('elder', query) AS elder
FROM (VALUES
  ('learning', $$SELECT bayes.tan(r, 'y') FROM %s r$$),
  ('as target and weight', $$SELECT bayes.naive_bayes(r, 'late', '{"weight": "w"}') FROM %s r$$),
  ('in groups', $$SELECT bayes.naive_bayes(r, 'y') FROM %s r WHERE id < 90 GROUP BY late$$),
  ('scoring', $$SELECT id, bayes.probability(model, r, 'true') FROM %s r, fitted$$),
  ('evaluating', $$SELECT bayes.evaluate((TABLE fitted), r) FROM %s r$$),
  ('imputing', $$SELECT (bayes.impute(model, r)).* FROM %s r, fitted$$),
  ('folds', $$SELECT * FROM bayes.cross_validate(%L, 'naive_bayes', 'y')$$),
  ('drift', $$SELECT * FROM bayes.drift((TABLE fitted), %L)$$)) q (name, query);

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE by_workers AS SELECT bayes.naive_bayes(r, 'y') AS model FROM computed r;
SELECT compare((TABLE by_workers), (TABLE fitted)) AS in_parallel;
RESET parallel_setup_cost;
RESET parallel_tuple_cost;
RESET min_parallel_table_scan_size;

\i sql/include/end.sql
