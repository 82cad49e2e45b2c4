\set ECHO none
-- Ways to run a query with and without the extension's own parallel workers.

CREATE FUNCTION result_of(query text, workers int, leader boolean) RETURNS text LANGUAGE plpgsql
SET parallel_setup_cost = 0 SET max_parallel_workers_per_gather = 0 SET parallel_leader_participation = on AS $$
DECLARE
  line record;
  lines text := '';
BEGIN
  PERFORM set_config('max_parallel_workers_per_gather', workers::text, true),
          set_config('parallel_leader_participation', leader::text, true);
  FOR line IN EXECUTE query LOOP  -- a cursor's plan is never parallel
    lines := lines || line::text;
  END LOOP;
  RETURN lines;
END $$;

-- Prints a line whenever workers start.
CREATE FUNCTION watched(query text, workers int DEFAULT 2, leader boolean DEFAULT false) RETURNS text
SET client_min_messages = debug1 RETURN result_of(query, workers, leader);

CREATE FUNCTION same(query text) RETURNS boolean LANGUAGE sql AS $$
  SELECT alone <> '' AND alone = watched(query) AND alone = result_of(query, 1, true)
         AND alone = result_of(query, 3, true)
  FROM result_of(query, 0, true) alone
$$;
\set ECHO all
