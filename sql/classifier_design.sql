-- A classifier follows its sample design: in its folds, its priors, its effects and its importance.
\i sql/include/begin.sql
SET client_min_messages = warning;

-- 200 samples of 40 villages of 25 people. A village has a level of its own, which is -1 or 1, and
-- "town" and three columns of noise. Its people differ in x and v.
CREATE TABLE villages AS
SELECT sample, village, 2 * pick('level', j, 2) - 1 AS level, pick('town', j, 2) = 1 AS town,
       pick('coin', j, 2) = 1 AS coin, 'k' || pick('five', j, 5) AS five, uniform('height', j) AS height
FROM generate_series(1, 200) sample, generate_series(1, 40) village, LATERAL (SELECT 40 * sample + village) j (j);
CREATE TABLE people AS
SELECT villages.*, i, x, v, uniform('y', i) < 1 / (1 + exp(2.1 - 0.6 * level - 2 * town::int - 1.4 * x::int - 0.8 * v::int)) AS y
FROM villages, generate_series(1, 25) person, LATERAL (SELECT 1000 * sample + 25 * village + person) i (i),
     LATERAL (SELECT pick('x', i, 2) = 1 AS x, pick('v', i, 2) = 1 AS v OFFSET 0) inputs;
CREATE INDEX ON people (sample);

-- The true effects are half the log odds ratios over all villages, and the shares follow their squares.
CREATE TABLE truth AS
WITH cells AS (
  SELECT town, x, v, avg(1 / (1 + exp(-0.6 * level - 2 * town - 1.4 * x - 0.8 * v))) AS p
  FROM unnest('{-0.5,0.5}'::float8[]) town, unnest('{-0.5,0.5}'::float8[]) x, unnest('{-0.5,0.5}'::float8[]) v,
       unnest('{-1,1}'::int[]) level
  GROUP BY 1, 2, 3)
SELECT variable, true_effect, true_effect ^ 2 / sum(true_effect ^ 2) OVER () AS true_share
FROM (SELECT variable, avg(2 * side * ln(p / (1 - p))) AS true_effect
      FROM cells, LATERAL (VALUES ('town', town), ('x', x), ('v', v)) sides (variable, side) GROUP BY 1) e;

\set columns '{"columns": ["town", "coin", "five", "height", "x", "v"]}'
\set design '{"columns": ["town", "coin", "five", "height", "x", "v"], "cluster": "village"}'
CREATE TABLE models AS
SELECT 'given' AS design, sample, bayes.classifier(p, 'y', :'design') AS model FROM people p GROUP BY sample
UNION ALL
SELECT 'ignored', sample, bayes.classifier(p, 'y', :'columns') FROM people p WHERE sample <= 50 GROUP BY sample;
CREATE TABLE shares AS SELECT design, i.* FROM models, bayes.importance(model) i;

-- An effect is measured from the sample's average row.
SELECT design, avg(covered) BETWEEN 0.93 AND 0.97 AS effects_are_covered,
       avg(covered) FILTER (WHERE variable = 'town') BETWEEN 0.93 AND 0.97 AS so_is_town
FROM models, bayes.effects(model) JOIN truth USING (variable),
     LATERAL (SELECT (2 * true_effect * (1 - base / 1000) BETWEEN lower AND upper)::int AS covered) c
WHERE state = 'true' GROUP BY 1 ORDER BY 1;
SELECT design, avg((true_share BETWEEN lower AND upper)::int) > 0.93 AS shares_are_covered, avg((share > 0)::int) > 0.9 AS drivers_are_found
FROM shares JOIN truth USING (variable) GROUP BY 1 ORDER BY 1;
SELECT design, avg((share > 0)::int) < 0.05 AS noise_is_no_driver
FROM shares WHERE variable IN ('coin', 'five', 'height') GROUP BY 1 ORDER BY 1;

-- The intervals are Student's, on 40 - 1 degrees of freedom: R's qt(0.975, 39) is 2.022691.
SELECT DISTINCT ((upper - effect) / sd)::numeric(7, 6) AS reach
FROM models, bayes.effects(model) WHERE design = 'given' AND sample = 1;

-- A column that names the village predicts nothing about a new one, and only whole folds show that.
CREATE TABLE one AS SELECT *, 'v' || village AS name, village % 4 AS region FROM people WHERE sample = 1;
SELECT design, ((model).meta -> 'base_log_loss')::float8 - ((model).meta -> 'held_out_log_loss')::float8 > 0.02 AS seems_to_gain,
       (SELECT share FROM bayes.importance(model))
FROM (VALUES ('ignored', '{}'::jsonb), ('given', '{"cluster": "village"}')) d (design, options),
     LATERAL (SELECT bayes.classifier(o, 'y', options || '{"columns": ["name"]}') AS model FROM one o) m;

-- The order of the rows changes nothing.
SELECT compare(bayes.classifier(o, 'y', :'design' ORDER BY i), bayes.classifier(o, 'y', :'design' ORDER BY -i), tolerance => 1e-7)
FROM one o;

-- Jackknife weights that drop each village give about the errors that the villages do, and whole folds.
SELECT string_agg(format('(village <> %s)::int * 40 / 39.0 AS rep_%1$s', r), ', ') AS replicates
FROM generate_series(1, 40) r \gset
\set jackknife '{"replicate_weights": ["rep_*"], "replicate_method": "jackknife"}'
CREATE VIEW replicated AS SELECT *, :replicates FROM people;
SELECT variable, avg(r.sd / c.sd) BETWEEN 0.8 AND 1.2 AS alike
FROM (SELECT sample, bayes.classifier(r, 'y', :'columns'::jsonb || :'jackknife') AS jackknifed
      FROM replicated r WHERE sample <= 10 GROUP BY sample) j JOIN models USING (sample),
     bayes.effects(model) c JOIN bayes.effects(jackknifed) r USING (variable, state)
WHERE design = 'given' AND state = 'true' GROUP BY 1 ORDER BY 1;
SELECT share FROM bayes.importance((
  SELECT bayes.classifier(r, 'y', '{"columns": ["height", "i"]}'::jsonb || :'jackknife') FROM replicated r WHERE sample = 1));

-- Weights alone, with three classes. Group 0 has few rows of great weight, so one effective size for
-- all the rows would make its intervals too narrow. The log-odds are the effects themselves.
CREATE TABLE weighted AS
SELECT sample, 'g' || g AS g, CASE g WHEN 0 THEN 8 ELSE 1 END AS w,
       'c' || CASE WHEN u < e THEN g WHEN u < e + 1 THEN (g + 1) % 3 ELSE (g + 2) % 3 END AS y
FROM generate_series(1, 200) sample, generate_series(1, 1700) i, exp(1.5) e,
     LATERAL (SELECT CASE WHEN i <= 100 THEN 0 ELSE 1 + i % 2 END AS g, uniform('u', 2000 * sample + i) * (e + 2) AS u OFFSET 0) draws;
SELECT state = 'g0' AS heavy, avg((CASE WHEN right(class, 1) = right(state, 1) THEN 1 ELSE -0.5 END BETWEEN lower AND upper)::int) BETWEEN 0.93 AND 0.97 AS covered
FROM (SELECT bayes.classifier(r, 'y', '{"columns": ["g"], "sampling_weight": "w"}') AS model FROM weighted r GROUP BY sample) m,
     bayes.effects(model)
GROUP BY 1 ORDER BY 1;

-- Little memory thins the rows, and takes the inputs a few at a time. Each household is one person
-- four times over, so the errors are those of the people alone.
CREATE TABLE households AS
SELECT i AS household, x, v, y, ARRAY['t' || i % 5, 't' || i % 3] AS tags, uniform('z', i) AS z FROM people WHERE sample <= 8;
CREATE TABLE alone AS SELECT e.* FROM bayes.effects((SELECT bayes.classifier(h, 'y', '{"exclude": ["household"]}') FROM households h)) e;
SET bayes.max_memory = '3MB';
SELECT variable, e.sd / alone.sd BETWEEN 0.95 AND 1.05 AS alike
FROM bayes.effects((SELECT bayes.classifier(h, 'y', '{"cluster": "household"}') FROM households h, generate_series(1, 4))) e
JOIN alone USING (variable, state) WHERE state = 'true' ORDER BY 1;
RESET bayes.max_memory;

-- Too few clusters.
SELECT error_of($$SELECT bayes.classifier(o, 'y', '{"columns": ["x"], "strata": "region", "cluster": "village"}') FROM one o WHERE village <= 7$$);
CREATE TABLE lone AS
SELECT bayes.classifier(o, 'y', '{"columns": ["x"], "cluster": "village", "subgroup": "first"}') AS model
FROM (SELECT x, y, i % 2 AS village, i % 2 = 0 AS first FROM one) o;
SELECT state, sd, lower FROM lone, bayes.effects(model);
SELECT error_of('SELECT bayes.importance(model) FROM lone');

-- Shards refuse a design, and say how they take weights.
CREATE FUNCTION on_each(call text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT %s::text FROM one source GROUP BY region', call);
END $$;
SELECT error_of($$SELECT bayes.learn_shards('SELECT on_each($1)', 'classifier', '{"target": "y", "columns": ["x"], "cluster": "village"}')$$);
RESET client_min_messages;
SELECT rows FROM bayes.summary(bayes.learn_shards('SELECT on_each($1)', 'classifier', '{"target": "y", "columns": ["x"], "sampling_weight": "height"}'));

-- Thirty inputs that are each too weak to pass explain as much as one that passes. Its true share
-- is 0.5 ^ 2 / (0.5 ^ 2 + 30 * 0.1 ^ 2), or 0.45, and its interval must not claim the whole.
CREATE TABLE diffuse AS
SELECT answers || jsonb_build_object('y', uniform('y', i) < 1 / (1 + exp(-score))) AS answers
FROM generate_series(1, 1000) i,
     LATERAL (SELECT jsonb_object_agg('q' || q, side > 0) AS answers, sum(side * CASE q WHEN 0 THEN 0.5 ELSE 0.1 END) AS score
              FROM generate_series(0, 30) q, LATERAL (SELECT 2 * pick('q' || q, i, 2) - 1 AS side) s) a;
SELECT variable, share > 0.7 AS overstated, 0.45 BETWEEN lower AND upper AS covered
FROM bayes.importance((SELECT bayes.classifier(answers, 'y') FROM diffuse)) LIMIT 1;
\i sql/include/end.sql
