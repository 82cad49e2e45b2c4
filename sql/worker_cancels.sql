-- Folds, passes and trees that are stopped while workers share them leave no worker, and a usable connection.
\i sql/include/begin.sql
\i sql/include/workers.sql
CREATE EXTENSION dblink;

-- The classifier slices no pass over so few rows, so only its trees start workers. With one input it grows no trees.
CREATE TABLE few WITH (parallel_workers = 0) AS
  SELECT (a + b + c) % 2 AS y, a, b, c, d, i % 4 + 1 AS fold
  FROM generate_series(1, 2000) i, pick('a', i, 4) a, pick('b', i, 4) b, pick('c', i, 4) c, pick('d', i, 9) d;
CREATE TABLE many WITH (parallel_workers = 0) AS
  SELECT i % 3 AS y, i % 3 + normal('x', i) AS x FROM generate_series(1, 30000) i;
CREATE TABLE gaps WITH (parallel_workers = 0) AS
  SELECT nullif(y, i % 3) AS y, nullif(i, y) AS k, x, sin(i * x) AS u, cos(i * x) AS v, sin(i + x) AS w, cos(i + x) AS z
  FROM many, generate_series(1, 3) i;

SELECT dblink_connect('fit', format('host=%s port=%s dbname=%s user=%s',
  coalesce(nullif(split_part(current_setting('unix_socket_directories'), ',', 1), ''), 'localhost'),
  current_setting('port'), current_database(), current_user));
SELECT dblink_exec('fit', 'SET search_path = regress; SET jit = off; SET client_min_messages = error;
  SET parallel_setup_cost = 0; SET max_parallel_workers_per_gather = 2; SET statement_timeout = ''1min''');
CREATE TABLE leader AS SELECT * FROM dblink('fit', 'SELECT pg_backend_pid()') t (pid int);
CREATE VIEW workers AS SELECT pid FROM pg_stat_activity WHERE leader_pid = (TABLE leader) AND pid <> leader_pid;

-- The fit is repeated until it fails, so it cannot end before it is stopped.
CREATE FUNCTION stopped(query text, stop text, OUT state text, OUT was_stopped boolean, OUT workers_left bigint,
                        OUT still_fits boolean) LANGUAGE plpgsql AS $$
DECLARE
  short text := 'SELECT bayes.classifier(r, ''y'')::text FROM (TABLE few LIMIT 200) r';
  signals bigint;
BEGIN
  was_stopped := false;
  PERFORM dblink_send_query('fit', format('DO %L', format('BEGIN LOOP EXECUTE %L; END LOOP; END', query)));
  WHILE dblink_is_busy('fit') = 1 LOOP
    PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
    EXECUTE format('SELECT count(%s) FROM (TABLE workers LIMIT 1) w', stop) INTO signals;
    was_stopped := was_stopped OR signals > 0;
  END LOOP;
  BEGIN
    PERFORM FROM dblink_get_result('fit') t (status text);
  EXCEPTION WHEN query_canceled OR OTHERS THEN
    state := SQLSTATE;
  END;
  PERFORM FROM dblink_get_result('fit') t (status text);
  PERFORM pg_stat_clear_snapshot();
  workers_left := count(*) FROM workers;

  -- Parallel mode would forbid the table.
  PERFORM dblink_exec('fit', 'DROP TABLE IF EXISTS pg_temp.later; CREATE TEMP TABLE later AS ' || short);
  still_fits := row(model)::text = result_of(short, 0, true) FROM dblink('fit', 'TABLE later') t (model text);
END $$;

CREATE TABLE jobs (name, query) AS VALUES
  ('folds', $$SELECT bayes.fold_models(r, fold, 'classifier', 'y', '{"folds": 4, "exclude": ["fold"]}') FROM few r$$),
  ('trees', $$SELECT bayes.classifier(r, 'y') FROM few r$$),
  ('passes of the classifier', $$SELECT bayes.classifier(r, 'y') FROM many r$$),
  ('passes of em', $$SELECT bayes.em(r, '{"x": ["y", "k"], "u": ["k", "x"]}', '{"intervals": false}') FROM gaps r$$),
  ('passes of latent_class', $$SELECT bayes.latent_class(r, 8, '{"restarts": 1, "intervals": false}') FROM gaps r$$);

SET client_min_messages = error;  -- short fits warn, and so does a signal to a worker that has just left
SELECT name, s.* FROM jobs, stopped(query, 'pg_cancel_backend((TABLE leader))') s;

-- A worker that is ended while it starts gives another error than one that is ended later.
SELECT name, state IN ('57P01', '55000') AS failed, was_stopped, workers_left, still_fits
FROM jobs, stopped(query, 'pg_terminate_backend(w.pid)');

SELECT dblink_disconnect('fit');
DROP EXTENSION dblink CASCADE;
\i sql/include/end.sql
