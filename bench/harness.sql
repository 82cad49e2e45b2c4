-- What a suite declares its cases with, and how they are timed and reported.

CREATE EXTENSION bayes;
CREATE SCHEMA bench;

SET jit = off;
SET max_parallel_workers_per_gather = 0;
SET bench.scale = :'scale';

CREATE TABLE bench.cases (
  position serial,
  name     text PRIMARY KEY,
  query    text,                          -- NULL for a peer, which times itself
  workers  int,
  baseline text REFERENCES bench.cases,   -- the ratio is this case's time over the baseline's
  at_most  numeric,
  at_least numeric,
  seconds  float8[] NOT NULL DEFAULT '{}'
);

-- The number of rows to generate where a full run has this many.
CREATE FUNCTION bench.scaled(full_size bigint) RETURNS bigint STABLE
  RETURN ceil(full_size * current_setting('bench.scale')::numeric);

-- Declares a query to time.
CREATE PROCEDURE bench.query(name text, query text, baseline text DEFAULT NULL,
                             at_most numeric DEFAULT NULL, workers int DEFAULT 0)
BEGIN ATOMIC
  INSERT INTO bench.cases (name, query, baseline, at_most, workers)
  VALUES (name, query, baseline, at_most, workers);
END;

-- Records a peer's output: the seconds of each of its runs, or nothing if it could not run.
CREATE PROCEDURE bench.peer(name text, output text, baseline text, at_least numeric DEFAULT NULL)
BEGIN ATOMIC
  INSERT INTO bench.cases (name, baseline, at_least, seconds)
  VALUES (name, baseline, at_least, array_remove(regexp_split_to_array(output, '\s+'), '')::float8[]);
END;

-- Each round runs every query once, so that a slow spell of the machine falls on a case and its
-- baseline alike. Round 0 only warms the caches.
CREATE PROCEDURE bench.measure(rounds int) LANGUAGE plpgsql AS $$
DECLARE
  this    bench.cases;
  started timestamptz;
  elapsed float8;
BEGIN
  FOR round IN 0..rounds LOOP
    FOR this IN SELECT * FROM bench.cases WHERE query IS NOT NULL ORDER BY position LOOP
      PERFORM set_config('max_parallel_workers_per_gather', this.workers::text, true);
      started := clock_timestamp();
      EXECUTE this.query;
      elapsed := extract(epoch FROM clock_timestamp() - started);
      UPDATE bench.cases SET seconds = seconds || elapsed WHERE name = this.name AND round > 0;
    END LOOP;
  END LOOP;
END $$;

CREATE VIEW bench.report AS
  WITH timed AS (
    SELECT c.*, s.*
    FROM bench.cases c,
         LATERAL (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY run)::numeric AS median,
                         (max(run) - min(run))::numeric AS range
                  FROM unnest(c.seconds) run) s)
  SELECT c.name AS "case",
         round(c.median, 3) AS seconds,
         round(100 * c.range / nullif(c.median, 0)) AS "range %",
         round(ratio, 2) AS ratio,
         c.baseline AS "to",
         coalesce('<= ' || c.at_most, '>= ' || c.at_least) AS target,
         CASE WHEN c.median IS NULL THEN 'NOT RUN'
              WHEN ratio <= c.at_most OR ratio >= c.at_least THEN 'met'
              WHEN ratio > c.at_most OR ratio < c.at_least THEN 'MISSED'
         END AS outcome
  FROM timed c
  LEFT JOIN timed b ON b.name = c.baseline,
  LATERAL (SELECT c.median / nullif(b.median, 0) AS ratio) r
  ORDER BY c.position;
