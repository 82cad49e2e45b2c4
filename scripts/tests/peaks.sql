-- Run by scripts/tests/test-memory, after memory.sql. Each fit nearly fills bayes.max_memory, and runs on a
-- new connection, since the kernel keeps only a process's highest use.
\connect
CREATE TABLE cube AS SELECT 'a' || i % 200 AS a, 'b' || i % 199 AS b, 'y' || i % 101 AS y FROM generate_series(1, 20000) i;
CREATE TABLE square AS SELECT 'a' || i % 990 AS a, 'b' || i % 989 AS b, 'y' || i % 4 AS y FROM generate_series(1, 20000) i;
CREATE TABLE wide AS
SELECT (SELECT jsonb_object_agg('v' || j, 's' || (i + j) % 100) FROM generate_series(1, 40) j) AS r FROM generate_series(1, 5000) i;
CREATE TABLE wordy AS SELECT 'y' || i % 2 AS y, ARRAY['w' || i] AS words FROM generate_series(1, 500000) i;

CREATE FUNCTION highest_mb() RETURNS float8
RETURN substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::float8 / 1024;
CREATE TABLE peaks (fit text, times_the_setting numeric(3, 1));
CREATE PROCEDURE measure(fit text, source text) LANGUAGE plpgsql
SET bayes.max_memory = '64MB' SET max_parallel_workers_per_gather = 0 SET jit = off SET client_min_messages = warning AS $$
DECLARE
  before float8;
BEGIN
  EXECUTE format('SELECT count(t) FROM %I t', source);
  before := highest_mb();
  EXECUTE format('SELECT pg_column_size(bayes.%s) FROM %I t', fit, source);
  INSERT INTO peaks VALUES (fit, (highest_mb() - before) / 64);
END $$;

\connect
CALL measure($$network(t, '{"y": ["a", "b"]}')$$, 'cube');
\connect
CALL measure($$tan(t, 'y')$$, 'square');
\connect
CALL measure('chow_liu(r)', 'wide');
\connect
CALL measure('pair_counts(r)', 'wide');
\connect
CALL measure($$naive_bayes(t, 'y')$$, 'wordy');

TABLE peaks;
DO $$
BEGIN
  ASSERT (SELECT count(*) = 5 AND max(times_the_setting) <= 3 FROM peaks), 'a fit took too much memory';
END $$;
