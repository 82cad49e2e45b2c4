-- Linear regression under a sample design.
\i sql/include/begin.sql

-- Clusters share part of x and of the noise, which also grows with x.
CREATE TABLE s WITH (parallel_workers = 2) AS
SELECT i, stratum, psu, g, x, w, 1 + i % 4 AS sd, psu <> 2 AND i % 5 > 0 AS chosen, 20 AS population, 500 AS people,
       2 * x + (g = 'b')::int + sin(5 * psu * stratum) + (1 + x ^ 2) * sin(i * i) AS y
FROM generate_series(1, 600) i,
     LATERAL (SELECT 1 + i % 3 AS stratum, 1 + i * 7 % 11 % (4 + i % 3) AS psu, chr(97 + i * i % 7 % 3) AS g) d,
     LATERAL (SELECT sin(i) + cos(3 * psu + stratum) AS x, 1 + i % 13 * stratum / 4::float8 AS w) n;
SELECT format('CREATE VIEW r AS SELECT *, %s FROM s',
              string_agg(format('w * (0.5 + ((psu * 3 + stratum) * %s * 7 %% 11 < 5)::int) AS rep_%1$s', k), ', ')) AS view
FROM generate_series(1, 8) k \gset
:view;
CREATE FUNCTION learnt(options jsonb, source text DEFAULT 'r', OUT model bayes.model) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$SELECT (m).* FROM (SELECT bayes.linear(r, 'y', $1) FROM %s r OFFSET 0) learnt (m)$q$, source)
  INTO model USING '{"columns": ["g", "x"], "sampling_weight": "w", "prior_precision": 1e-9}' || options;
END $$;
CREATE FUNCTION errors(model bayes.model) RETURNS float8[] STABLE
RETURN ARRAY(SELECT sd FROM bayes.coefficients(model) WHERE sd > 0 ORDER BY variable NULLS FIRST, state);

-- The standard errors are those of svyglm and withReplicates in R's survey package. "t" is Student's
-- quantile at the design's degrees of freedom: 599, 597, 12, 9 or 7.
CREATE TABLE designs AS
SELECT name, '{"columns": ["g", "x"], "sampling_weight": "w", "prior_precision": 1e-9}' || options::jsonb AS options, t, errors::float8[]
FROM (VALUES
  ('weights', '{}', 1.963932, '{0.193764017, 0.224352568, 0.237520741, 0.113119259}'),
  ('noise', '{"noise_sd": "sd"}', 1.963932, '{0.232429135, 0.278417101, 0.3278272, 0.155268634}'),
  ('strata', '{"strata": "stratum", "fpc": "people"}', 1.963946, '{0.150236873, 0.174006855, 0.183746374, 0.0876639649}'),
  ('clusters', '{"strata": "stratum", "cluster": "psu"}', 2.178813, '{0.250656011, 0.255757218, 0.278204512, 0.168835107}'),
  ('fpc', '{"strata": "stratum", "cluster": "psu", "fpc": "population"}', 2.178813, '{0.217588908, 0.217010917, 0.235357731, 0.147043796}'),
  ('subgroup', '{"strata": "stratum", "cluster": "psu", "subgroup": "chosen"}', 2.262157, '{0.318159771, 0.330319894, 0.265057728, 0.199453535}'),
  ('no intercept', '{"strata": "stratum", "cluster": "psu", "intercept": false}', 2.178813, '{0.250656011, 0.234365341, 0.219335506, 0.168835107}'),
  ('replicates', '{"replicate_weights": ["rep_*"], "replicate_method": "fay"}', 2.364624, '{0.275123242, 0.333762368, 0.323448404, 0.179311054}')
) v (name, options, t, errors);
CREATE TABLE whole AS SELECT *, learnt(options) AS model FROM designs;
SELECT name, compare(errors(model), errors, '^-', 1e-7) AS errors,
       (SELECT near((upper - mean) / sd, t, 1e-6) FROM bayes.coefficients(model) WHERE variable = 'x') AS freedom
FROM whole ORDER BY name;
SELECT near(sd, 0.340867749, 1e-7) AND near((upper - mean) / sd, t, 1e-6) AS as_predicted_by_r
FROM whole, bayes.predict_interval(model, '{"g": "b", "x": 1.5}', '{"noise": false}') WHERE name = 'clusters';

-- Row order, parts that cut across clusters and lack states, workers, gaps, offsets and quantile bins change nothing.
SET client_min_messages = error;
CREATE VIEW gappy AS SELECT * FROM r UNION ALL SELECT (jsonb_populate_record(r, '{"x": null}')).* FROM r WHERE i <= 50;
CREATE VIEW far AS SELECT (jsonb_populate_record(r, jsonb_build_object('x', x + 1e6, 'y', y - 1e6, 'w', w))).* FROM r;
SELECT name, compare(model, (SELECT bayes.linear(r, 'y', options ORDER BY x) FROM r)) AS shuffled,
       compare(model, (SELECT bayes.merge(part) FROM (SELECT bayes.linear(r, 'y', options) AS part FROM r GROUP BY g, x > 0, i = 7) parts)) AS merged,
       compare(errors(learnt(options || '{"bins": {"x": 2}}')),
               errors(learnt(options || jsonb_build_object('bins', jsonb_build_object('x', (node(learnt(options || '{"bins": {"x": 2}}'), 'x')).meta -> 'cuts'))))) AS binned,
       compare((errors(model))[2:], (errors(learnt(options, 'far')))[2:], '^-', 1e-7) AS far
FROM whole WHERE name IN ('weights', 'noise', 'strata', 'clusters', 'replicates') ORDER BY name;
SELECT name, compare(errors(model), errors(learnt(options, 'gappy'))) AS with_gaps
FROM whole WHERE name IN ('weights', 'clusters', 'replicates') ORDER BY name;
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET parallel_leader_participation = off;
SELECT DISTINCT compare(model, learnt(options)) AS in_parallel FROM whole;
RESET parallel_setup_cost; RESET parallel_tuple_cost; RESET parallel_leader_participation; RESET client_min_messages;

-- A copy of a column leaves both coefficients unknown, and the others as they were.
CREATE VIEW twins AS SELECT *, x AS x2 FROM s;
SELECT compare(e[:3], errors[:3], '^-', 1e-7) AS others, e[4] > 1000 AS unknown
FROM designs, errors(learnt(options || '{"columns": ["g", "x", "x2"]}', 'twins')) e WHERE name IN ('weights', 'clusters');

-- With many terms, weights alone give the sandwich for constant noise. For a state's mean, that is by hand:
CREATE VIEW many AS SELECT y, w, i % 60 AS k FROM s;
WITH e AS (SELECT k, w, y - sum(w * y) OVER (PARTITION BY k) / sum(w) OVER (PARTITION BY k) AS e FROM many)
SELECT near((errors(learnt('{"columns": ["k"]}', 'many')))[1],
            sqrt(600 / 599.0 * sum((w * e) ^ 2) / sum(w ^ 2) * sum(w ^ 2) FILTER (WHERE k = 0)) / sum(w) FILTER (WHERE k = 0), 1e-7) AS same
FROM e;

-- Version 1.0 stored no sums for the weights, so its models get Kish's factor, and so do their merges.
CREATE TABLE old AS
SELECT jsonb_populate_record(model, jsonb_build_object('format', 1, 'nodes', (model).nodes[:3])) AS model FROM whole WHERE name = 'weights';
SELECT near((errors(model))[4], sqrt(kish) * (errors(plain))[4]) AS same
FROM old, (SELECT 600 * sum(w ^ 2) / sum(w) ^ 2 AS kish FROM s) k,
     (SELECT bayes.linear(t, 'y', '{"weight": "w", "prior_precision": 1e-9}') AS plain
      FROM (SELECT g, x, y, w / avg(w) OVER () AS w FROM s) t) p;
SELECT cardinality((bayes.merge(model)).nodes) AS nodes FROM (TABLE old UNION ALL SELECT model FROM whole WHERE name = 'weights') parts;

-- Over 600 samples, 95% intervals cover a slope of 1: in 50 villages, and where weights rise with the noise.
CREATE TABLE villages AS
SELECT sample, village, w, place, x, x + shared + own AS y, x + w * own AS z
FROM generate_series(1, 600) sample, generate_series(1, 50) village,
     LATERAL (SELECT normal('shared', sample * 50 + village) AS shared, normal('place', sample * 50 + village) AS place OFFSET 0) v,
     LATERAL (SELECT normal('own', i) AS own, place + 3 * uniform('x', i) AS x, 1 + 2 * uniform('w', i) AS w
              FROM generate_series((sample * 50 + village) * 4, (sample * 50 + village) * 4 + 3) i OFFSET 0) p;
SELECT target, options, avg((1 BETWEEN lower AND upper)::int) BETWEEN 0.93 AND 0.97 AS covers
FROM (SELECT target, options, bayes.linear(v, target, '{"columns": ["x"]}' || options::jsonb) AS model
      FROM villages v, (VALUES ('y', '{"sampling_weight": "w", "cluster": "village"}'), ('y', '{}'), ('z', '{"sampling_weight": "w"}')) o (target, options)
      GROUP BY sample, target, options) fits, bayes.coefficients(model)
WHERE variable = 'x' GROUP BY target, options ORDER BY target, options COLLATE "C";

-- A coin tossed for each village seldom looks like a cause, unless the villages are ignored.
CREATE TABLE coins AS
SELECT options, bayes.linear(v, 'y', '{"columns": ["x", "coin"]}' || options::jsonb) AS model
FROM (SELECT sample, village, x, y, pick('coin', sample * 50 + village, 2) = 0 AS coin FROM villages, generate_series(1, 5) WHERE sample <= 60) v,
     unnest('{"{}", "{\"cluster\": \"village\"}"}'::text[]) options GROUP BY sample, options;
SELECT options, variable, CASE WHEN avg((probability > 0.95)::int) < 0.05 THEN 'seldom' WHEN min(probability) > 0.95 THEN 'always' ELSE 'often' END AS sure
FROM coins, bayes.inclusion(model) GROUP BY options, variable ORDER BY options COLLATE "C", variable;
SET client_min_messages = warning;
SELECT options, variable, CASE WHEN avg((share > 0)::int) < 0.15 THEN 'seldom' WHEN min(share) > 0 THEN 'always' ELSE 'often' END AS shares
FROM coins, bayes.importance(model) GROUP BY options, variable ORDER BY options COLLATE "C", variable;

-- Two independent inputs of equal variance and slope each have half the importance, and one is constant in a village.
-- The intervals of shares run narrow, but far less so than if the villages were ignored.
SELECT options, avg((0.5 BETWEEN lower AND upper)::int) > 0.85 AS mostly_covers
FROM (SELECT options, bayes.linear(v, 'y', '{"columns": ["place", "u"], "sampling_weight": "w"}' || options::jsonb) AS model
      FROM (SELECT sample, village, w, place, u, y - x + place + u AS y FROM villages, LATERAL (SELECT (x - place) / sqrt(0.75) AS u) u
            WHERE sample <= 300) v, unnest('{"{}", "{\"cluster\": \"village\"}"}'::text[]) options
      GROUP BY sample, options) fits, bayes.importance(model)
WHERE variable = 'place' GROUP BY options ORDER BY options COLLATE "C";
RESET client_min_messages;

-- A part may have a stratum with one cluster, and predict; only a variance is refused.
CREATE VIEW lonely AS SELECT * FROM s WHERE stratum < 3 OR psu = 1;
SELECT bayes.expect(learnt('{"strata": "stratum", "cluster": "psu"}', 'lonely'), '{"g": "a", "x": 0}') IS NOT NULL AS predicts;
SELECT error_of($$SELECT errors(learnt('{"strata": "stratum", "cluster": "psu"}', 'lonely'))$$);
CREATE VIEW narrow AS SELECT *, psu = 1 AS first FROM s;
SELECT error_of($$SELECT errors(learnt('{"cluster": "psu", "subgroup": "first"}', 'narrow'))$$);
SELECT error_of($$SELECT errors(jsonb_populate_record(model, jsonb_build_object('nodes', (model).nodes[:3]))) FROM whole WHERE name = 'clusters'$$);
SET bayes.max_memory = '1MB';
SELECT error_of($$SELECT learnt('{"cluster": "i", "columns": ["k"]}', '(SELECT *, i % 60 AS k FROM s)')$$) ~ 'the sums of the regression in each of \d+ clusters' AS checked;
RESET bayes.max_memory;
\i sql/include/end.sql
