-- Rows past bayes.max_memory go to a temporary file, which changes nothing and is removed.
\i sql/include/begin.sql

-- Mostly distinct rows, and each one twice, far apart.
CREATE TABLE many WITH (parallel_workers = 2) AS
SELECT nullif(n % 5, 0) AS a, nullif(n / 5 % 5, 0) AS b, nullif(n / 25 % 5, 0) AS c, n / 125 % 5 AS d,
       nullif(n / 625 % 5, 0) AS e, n / 3125 % 5 AS f, n / 15625 % 5 AS g, n / 78125 % 5 AS h, n::float8 AS x
FROM generate_series(1, 2) copy, (SELECT pick('n', i, 390625) AS n FROM generate_series(1, 30000) i OFFSET 0) s
ORDER BY copy;
\set structure '{"b": ["a"], "c": ["a", "b"], "d": ["c"], "f": ["e", "d"], "g": ["f"], "h": ["g"]}'
\set options '{"max_iterations": 3, "tolerance": 0, "restarts": 1}'
CREATE VIEW by_em AS SELECT bayes.em(r, :'structure', :'options') AS model FROM many r;
CREATE VIEW by_bins AS SELECT bayes.naive_bayes(r, 'd', '{"bins": {"x": 4}}') AS model FROM many r;
CREATE VIEW files AS SELECT count(*) AS left_behind FROM pg_ls_tmpdir()
WHERE name LIKE 'pgsql_tmp' || pg_backend_pid() || '.%';
SET max_parallel_workers_per_gather = 0;

-- By default everything fits in memory.
SET temp_file_limit = 0;
SELECT e.model AS em, b.model AS bins FROM by_em e, by_bins b \gset

-- With less it does not.
SET bayes.max_memory = '1MB';
SELECT left(error_of('TABLE by_em'), 5) AS em, left(error_of('TABLE by_bins'), 5) AS bins;
TABLE files;
RESET temp_file_limit;

BEGIN;
SELECT compare(model, :'em') FROM by_em;
SELECT compare(model, :'bins') FROM by_bins;
SELECT compare(ARRAY(SELECT n FROM bayes.em_tables('many', :'structure', :'options') n), (:'em'::bayes.model).nodes);
TABLE files;

-- A window adds rows to a file that it has already read.
SELECT compare(model, :'em')
FROM (SELECT h, bayes.em(r, :'structure', :'options') OVER (ORDER BY h / 3) AS model FROM many r) w WHERE h = 4 LIMIT 1;
TABLE files;
COMMIT;

-- The file goes to one of the temp_tablespaces. A cursor over a window keeps its state open, and a
-- failed subtransaction closes the file.
SET allow_in_place_tablespaces = on;
CREATE TABLESPACE regress_bayes_spill LOCATION '';
SET temp_tablespaces = regress_bayes_spill;
SET work_mem = '64MB';
CREATE VIEW spilled AS SELECT count(*) > 0 AS in_tablespace
FROM pg_tablespace, pg_ls_tmpdir(oid) WHERE spcname = 'regress_bayes_spill';
BEGIN;
SAVEPOINT before;
DECLARE running CURSOR FOR SELECT bayes.naive_bayes(r, 'd', '{"bins": {"x": 4}}') OVER () IS NULL AS failed FROM many r;
FETCH running;
SELECT * FROM spilled, files;
SELECT 1 / 0;
ROLLBACK TO before;
SELECT * FROM spilled, files;
COMMIT;
RESET temp_tablespaces;
RESET work_mem;
DROP TABLESPACE regress_bayes_spill;

-- Workers spill on their own.
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) TABLE by_bins;
CREATE TABLE in_parallel AS TABLE by_bins;
SELECT compare(model, :'bins') FROM in_parallel;

\i sql/include/end.sql
