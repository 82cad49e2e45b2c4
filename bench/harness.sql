-- What a suite declares its cases and checks with, and how they are run.

CREATE EXTENSION bayes;
CREATE SCHEMA bench;

CREATE TABLE bench.cases (
  position serial,
  name     text PRIMARY KEY,
  query    text,                          -- NULL if the case was timed when it was declared
  set_up   text,                          -- a query whose time is taken off
  workers  int,
  baseline text REFERENCES bench.cases,   -- the ratio is this case's time over the baseline's
  at_most  numeric,
  at_least numeric,
  is_peer  boolean NOT NULL DEFAULT false,
  seconds  float8[] DEFAULT '{}',
  peak_kb  bigint
);

-- What other programs print: seconds under the keys "load" and "run", or else answers.
CREATE TABLE bench.reported (name text, key text, value float8);

CREATE TABLE bench.checks (position serial, name text, compared bigint, difference float8, agrees boolean);
CREATE TABLE bench.notes (position serial, note text);

CREATE PROCEDURE bench.begin_suite() LANGUAGE sql AS $$
  TRUNCATE bench.cases, bench.reported, bench.checks, bench.notes;
  DROP SCHEMA IF EXISTS suite CASCADE;
  CREATE SCHEMA suite;
$$;

-- The number of rows to generate where a full run has this many.
CREATE FUNCTION bench.scaled(full_size bigint) RETURNS bigint STABLE
  RETURN ceil(full_size * current_setting('bench.scale')::numeric);

CREATE FUNCTION bench.seconds(query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
  started CONSTANT timestamptz := clock_timestamp();
BEGIN
  EXECUTE query;
  RETURN extract(epoch FROM clock_timestamp() - started);
END $$;

-- Linux records only the peak of all resident pages. Those of shared buffers and of program files
-- stay resident once touched, so taking them away leaves the peak of private memory.
CREATE FUNCTION bench.peak_kb() RETURNS bigint
  RETURN (SELECT sum(CASE field[1] WHEN 'VmHWM' THEN 1 ELSE -1 END * field[2]::bigint)
          FROM regexp_matches(pg_read_file('/proc/self/status'),
                              '(VmHWM|RssShmem|RssFile):\s*(\d+)', 'g') field);

-- Declares a query to time in the rounds.
CREATE PROCEDURE bench.query(name text, query text, baseline text DEFAULT NULL,
                             at_most numeric DEFAULT NULL, workers int DEFAULT 0,
                             is_peer boolean DEFAULT false, set_up text DEFAULT NULL)
BEGIN ATOMIC
  INSERT INTO bench.cases (name, query, baseline, at_most, workers, is_peer, set_up)
  VALUES (name, query, baseline, at_most, workers, is_peer, set_up);
END;

-- Runs a query once, and records its time and the peak memory of the connection, which must be new.
CREATE PROCEDURE bench.once(name text, query text, baseline text DEFAULT NULL)
BEGIN ATOMIC
  INSERT INTO bench.cases (name, baseline, seconds) VALUES (name, baseline, ARRAY[bench.seconds(query)]);
  UPDATE bench.cases c SET peak_kb = bench.peak_kb() WHERE c.name = once.name;
END;

CREATE FUNCTION bench.reported(name text, key text) RETURNS float8[] STABLE
  RETURN ARRAY(SELECT value FROM bench.reported r WHERE (r.name, r.key) = ($1, $2));

-- Declares the two cases of a peer that has reported its times.
CREATE PROCEDURE bench.peer(name text, baseline text, at_least numeric DEFAULT NULL)
BEGIN ATOMIC
  INSERT INTO bench.cases (name, baseline, at_least, is_peer, seconds)
  VALUES (name || ', in memory', baseline, at_least, true, bench.reported(name, 'run')),
         (name || ', from the table', baseline, NULL, true,
          ARRAY(SELECT run + (bench.reported(name, 'load'))[1] FROM unnest(bench.reported(name, 'run')) run));
END;

-- Compares two queries that give rows of a key and a number. The second is by default what a peer
-- reported under the check's name. A difference is relative where their number exceeds 1.
CREATE PROCEDURE bench.check(name text, ours text, tolerance float8 DEFAULT 1e-9, theirs text DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
  IF theirs IS NULL AND NOT current_setting('bench.peers')::boolean THEN
    INSERT INTO bench.checks (name) VALUES (name);
    RETURN;
  END IF;
  EXECUTE format($sql$
    INSERT INTO bench.checks (name, compared, difference, agrees)
    SELECT $1, count(*), max(difference), coalesce(max(difference) <= $2, false)
    FROM (%s) ours (key, value) FULL JOIN (%s) theirs (key, value) USING (key),
         coalesce(abs(ours.value - theirs.value)::float8 / greatest(abs(theirs.value), 1), 'Infinity') difference
    $sql$, ours, coalesce(theirs, 'SELECT key, value FROM bench.reported WHERE name = $1'))
  USING name, tolerance;
END $$;

CREATE PROCEDURE bench.require_agreement() LANGUAGE plpgsql AS $$
DECLARE
  names CONSTANT text := (SELECT string_agg(name, '; ') FROM bench.checks WHERE NOT agrees);
BEGIN
  IF names IS NOT NULL THEN
    RAISE 'the answers disagree: %', names;
  END IF;
END $$;

-- Each round runs every query once, so that a slow spell of the machine falls on a case and its
-- baseline alike. Round 0 only warms the caches, unless the query is too slow for that to matter.
CREATE PROCEDURE bench.measure(rounds int) LANGUAGE plpgsql AS $$
DECLARE
  slow    CONSTANT float8 := 2;
  enough  CONSTANT float8 := 12;
  this    bench.cases;
  elapsed float8;
BEGIN
  FOR round IN 0..rounds LOOP
    FOR this IN SELECT * FROM bench.cases
                WHERE query IS NOT NULL AND cardinality(seconds) < rounds
                  AND (SELECT coalesce(sum(run), 0) FROM unnest(seconds) run) < enough
                ORDER BY position LOOP
      PERFORM set_config('max_parallel_workers_per_gather', this.workers::text, true);
      elapsed := bench.seconds(this.query);
      IF this.set_up IS NOT NULL THEN
        elapsed := greatest(elapsed - bench.seconds(this.set_up), 0);
      END IF;
      UPDATE bench.cases SET seconds = seconds || elapsed
      WHERE name = this.name AND (round > 0 OR elapsed > slow);
    END LOOP;
  END LOOP;
END $$;
