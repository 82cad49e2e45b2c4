-- How often the 95% intervals of bayes.profile hold the truth:
--   scripts/helpers/with-server psql -Xq -v samples=200 -f scripts/tests/profile-coverage.sql
-- In 200 samples of each design, they held the sizes, shares and means 94% to 99% of the time.
-- Without the model's own error, that of the sizes fell to 89%.
CREATE EXTENSION IF NOT EXISTS bayes;
SET client_min_messages = error;
SET jit = off;
SELECT setseed(0.5) \g /dev/null

-- Each of three classes says yes to its own two items with probability 0.85, and to the others with
-- 0.15. Under weights, non-owners are drawn half as often. In half of the clusters a class and
-- the outcomes are commoner, and in the others rarer.
CREATE FUNCTION pg_temp.draw(design text, third float8)
RETURNS TABLE (a bool, b bool, c bool, d bool, e bool, f bool, owner bool, rare bool, coin bool, x float8, w int, psu int)
LANGUAGE sql AS $$
  WITH clusters AS MATERIALIZED (
    SELECT psu, CASE WHEN design <> 'clusters' THEN 0 WHEN random() < 0.5 THEN 0.1 ELSE -0.1 END AS tilt FROM generate_series(1, 40) psu
  ), members AS MATERIALIZED (
    SELECT *, width_bucket(random(), ARRAY[0, 0.5 + tilt, 1 - third]) AS class FROM clusters, generate_series(1, 30)
  ), people AS MATERIALIZED (
    SELECT *, random() < 1.1 - 0.3 * class + tilt AS owner,
           ARRAY(SELECT CASE WHEN random() > 0.05 THEN random() < CASE (q + 1) / 2 WHEN class THEN 0.85 ELSE 0.15 END END
                 FROM generate_series(1, 6) q) AS yes FROM members)
  SELECT yes[1], yes[2], yes[3], yes[4], yes[5], yes[6], owner, random() < CASE class WHEN 1 THEN 0.3 ELSE 0.02 END, random() < 0.5,
         CASE WHEN random() > 0.1 * class THEN class + tilt + 3 * (random() - 0.5) END, CASE WHEN design = 'simple' OR owner THEN 1 ELSE 2 END, psu
  FROM people WHERE design = 'simple' OR owner OR random() < 0.5
$$;

CREATE TEMP TABLE start AS SELECT to_jsonb(bayes.latent_class(r, 3, '{"columns": ["a", "b", "c", "d", "e", "f"]}')) AS init
  FROM (SELECT r.* FROM generate_series(1, 10) i, pg_temp.draw('simple', 0.2 + 0 * i) r) r;
CREATE TEMP TABLE cells (design text, wave int, model_error bool, variable text, state text, class int, lower float8, upper float8, p_value float8);
CREATE FUNCTION pg_temp.run(design text, options jsonb) RETURNS void LANGUAGE sql AS $$
  WITH waves AS MATERIALIZED (
    SELECT wave, r FROM generate_series(1, 2) wave, pg_temp.draw(design, CASE wave WHEN 1 THEN 0.2 ELSE 0.02 END) r
  ), fitted AS MATERIALIZED (
    SELECT bayes.latent_class(r, 3, options || jsonb_build_object('columns', '{a,b,c,d,e,f}'::text[], 'init', init)) AS model
    FROM (SELECT (r).* FROM waves WHERE wave = 1) r, start
  ), profiles AS MATERIALIZED (
    SELECT wave, model_error,
           bayes.profile(model, r, options || jsonb_build_object('columns', '{owner,rare,coin,x}'::text[], 'model_error', model_error)) AS profile
    FROM (SELECT wave, (r).* FROM waves) r, fitted, unnest('{t,f}'::bool[]) model_error GROUP BY 1, 2)
  INSERT INTO cells SELECT design, wave, model_error, variable, state, (given ->> 'class')::int, lower, upper, p_value
  FROM profiles, bayes.crosstab(profile) WHERE variable = 'class' OR (wave = 1 AND given <> '{}' AND state IS DISTINCT FROM 'false')
$$;
SELECT pg_temp.run(design, options::jsonb) FROM generate_series(1, :samples),
  (VALUES ('simple', '{}'), ('weights', '{"sampling_weight": "w"}'), ('clusters', '{"sampling_weight": "w", "cluster": "psu"}')) d (design, options) \g /dev/null

-- A cluster's tilt also moves the outcomes of the classes that it favours.
SELECT model_error, design, round(100 * avg(held) FILTER (WHERE variable = 'class' AND wave = 1), 1) AS sizes,
       round(100 * avg(held) FILTER (WHERE wave = 2), 1) AS later_sizes,
       round(100 * avg(held) FILTER (WHERE wave = 2 AND state = '3'), 1) AS size_of_2_percent,
       round(100 * avg(held) FILTER (WHERE variable = 'owner'), 1) AS shares,
       round(100 * avg(held) FILTER (WHERE variable = 'rare' AND class > 1), 1) AS share_of_2_percent,
       round(100 * avg(held) FILTER (WHERE variable = 'x'), 1) AS means,
       round(100 * avg((p_value < 0.05)::int) FILTER (WHERE variable = 'coin'), 1) AS false_alarms
FROM cells, LATERAL (SELECT CASE design WHEN 'clusters' THEN ('{0.02,-0.033333,0}'::float8[])[class] ELSE 0 END) t (tilt),
     LATERAL (SELECT coalesce(CASE variable
       WHEN 'class' THEN ('{{0.5,0.3,0.2},{0.5,0.48,0.02}}'::float8[])[wave][state::int] WHEN 'owner' THEN 1.1 - 0.3 * class + tilt
       WHEN 'rare' THEN 0.02 WHEN 'x' THEN class + tilt END BETWEEN lower AND upper, false)::int) h (held)
GROUP BY 1, 2 ORDER BY 1 DESC, 2 DESC;
