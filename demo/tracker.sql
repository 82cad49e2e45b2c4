-- Table tracker: three waves of 1,500 invented shoppers, the same on every run.
--
-- Three segments that the table does not show drive the ratings, the app and the spending. Their
-- shares start at 50%, 30% and 20%, and with each wave five points move from the first to the last.

CREATE TABLE tracker (
  id         int PRIMARY KEY,
  wave       int,
  wt         float8,   -- a sampling weight
  age        float8,
  uses_app   boolean,
  spend      float8,
  -- How much each matters, from 1 to 5.
  q_price    int,
  q_offers   int,
  q_quality  int,
  q_brands   int,
  q_local    int,
  q_speed    int,
  q_delivery int,
  q_queues   int       -- mostly repeats q_speed
);

-- One answer in twenty is a gap.
CREATE OR REPLACE FUNCTION pg_temp.rating(slope float8) RETURNS int VOLATILE LANGUAGE sql AS $$
  SELECT CASE WHEN random() >= 0.05 THEN answer END FROM generate_series(1, 5) answer
  ORDER BY -ln(1 - random()) / exp(slope * answer - 0.2 * (answer - 3) ^ 2) LIMIT 1
$$;

SET seed = 0.4;

WITH people AS (
  SELECT id, wave, 1 + width_bucket(random(), ARRAY[0.55 - 0.05 * wave, 0.85 - 0.05 * wave]::float8[]) AS segment
  FROM generate_series(1, 4500) id, LATERAL (SELECT 1 + (id - 1) / 1500) w (wave)
), rated AS (
  SELECT *, pg_temp.rating(('{-0.4,-0.2,1.2}'::float8[])[segment]) AS speed FROM people
)
INSERT INTO tracker
SELECT id, wave, round((0.5 + random())::numeric, 2),
       round(18 + ('{30,34,22}'::int[])[segment] * (random() + random())),
       random() < ('{0.2,0.3,0.8}'::float8[])[segment],
       round(('{50,90,70}'::int[])[segment] * (random() + random())),
       pg_temp.rating(('{1.2,-0.5,0}'::float8[])[segment]),
       pg_temp.rating(('{0.8,-0.5,-0.2}'::float8[])[segment]),
       pg_temp.rating(('{0,1.3,0.2}'::float8[])[segment]),
       pg_temp.rating(('{-0.7,0.5,0}'::float8[])[segment]),
       pg_temp.rating(('{-0.2,0.6,-0.6}'::float8[])[segment]),
       speed,
       pg_temp.rating(('{-0.6,-0.3,1}'::float8[])[segment]),
       CASE WHEN random() < 0.5 THEN speed ELSE pg_temp.rating(0) END
FROM rated;

ANALYZE tracker;
