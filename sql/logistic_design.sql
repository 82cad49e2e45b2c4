-- logistic under a sample design. Pinned figures are from R's survey package, on the same rows.
\i sql/include/begin.sql

CREATE TABLE s WITH (parallel_workers = 2) AS
SELECT i, h, psu, 1.0 + i * 7 % 5 + h AS w, x, g, z > 5 AS y, (z > 4)::int + (z > 6)::int AS r, 20 AS population,
       psu <> 2 AND i % 4 > 0 AS chosen
FROM generate_series(1, 900) i, LATERAL (SELECT i % 3 AS h, i / 3 % (4 + i % 3) AS psu) d,
     LATERAL (SELECT i * 37 % 101 / 25::float8 + psu % 3 AS x, chr(97 + (i * i + i / 7) % 3) AS g) inputs,
     LATERAL (SELECT x / 2 + (g = 'b')::int + (3 * h + psu * psu) % 5 / 2::float8 + i * 61 % 97 / 20::float8 AS z) score;
CREATE VIEW gapped AS SELECT h, psu, w, g, y, CASE WHEN chosen THEN x END AS x FROM s;
SELECT format('CREATE VIEW replicated AS SELECT w, x, g, y, %s FROM s',
              string_agg(format('w * 10 / 9 * (i %% 10 <> %s)::int AS rep_%1$s', k), ', ')) AS view
FROM generate_series(0, 9) k \gset
:view;
CREATE FUNCTION learnt(options jsonb, source text DEFAULT 's', target text DEFAULT 'y', OUT model bayes.model)
LANGUAGE plpgsql SET client_min_messages = error AS $$
BEGIN
  EXECUTE format($q$SELECT (m).* FROM (SELECT bayes.logistic(t, %L, $1) FROM %s t OFFSET 0) learnt (m)$q$, target, source)
  INTO model USING jsonb_strip_nulls('{"columns": ["x", "g"], "sampling_weight": "w", "prior_precision": 1e-9}' || options);
END $$;
\set design '"strata": "h", "cluster": "psu"'

-- svyglm's standard errors. It refits each replicate, where one step is taken here.
SELECT name, agree(term, sd, error, tolerance) FROM (VALUES
  ('clusters', 's', '{' || :'design' || '}', '{0.3717338, 0.1031088, 0.2153417, 0.1512363}'::float8[], 1e-6),
  ('weights', 's', '{}', '{0.2088063, 0.0588034, 0.1958878, 0.1810271}', 1e-6),
  ('strata', 's', '{"strata": "h"}', '{0.2087642, 0.0588534, 0.1960929, 0.1809287}', 1e-6),
  ('fpc', 's', '{"fpc": "population", ' || :'design' || '}', '{0.3247382, 0.0888168, 0.1859566, 0.1306229}', 1e-6),
  ('subgroup', 's', '{"subgroup": "chosen", ' || :'design' || '}', '{0.4279038, 0.1080630, 0.2258762, 0.2084550}', 1e-6),
  ('gaps', 'gapped', '{' || :'design' || '}', '{0.4279038, 0.1080630, 0.2258762, 0.2084550}', 1e-6),
  ('replicates', 'replicated', '{"replicate_weights": ["rep_*"], "replicate_method": "jackknife"}', '{0.21103, 0.05869, 0.20878, 0.20090}', 6e-3)
) v (name, source, options, errors, tolerance), bayes.coefficients(learnt(options::jsonb, source)) c,
  unnest('{"", x, gb, gc}'::text[], errors) e (term, error)
WHERE term = concat(variable, state) GROUP BY name ORDER BY name;

-- A refit would not notice that a replicate's weights are all too small, and nor do these errors.
SELECT format('CREATE VIEW unscaled AS SELECT w, x, g, y, %s FROM replicated',
              string_agg(format('rep_%s / %s AS rep_%1$s', k, k + 2), ', ')) AS view FROM generate_series(0, 9) k \gset
:view;
SELECT agree(concat(variable, state), u.sd, r.sd, 1e-9)
FROM CAST('{"replicate_weights": ["rep_*"], "replicate_method": "jackknife"}' AS jsonb) options,
  LATERAL (SELECT row_number() OVER () n, * FROM bayes.coefficients(learnt(options, 'unscaled'))) u
  JOIN LATERAL (SELECT row_number() OVER () n, sd FROM bayes.coefficients(learnt(options, 'replicated'))) r USING (n);

-- Its interval, on the design's 12 degrees of freedom, in both functions.
CREATE TABLE fit AS SELECT learnt(('{' || :'design' || '}')::jsonb) AS model;
SELECT agree('lower', lower, 0.2640667256, 1e-6), agree('upper', upper, 0.7133762269, 1e-6)
FROM fit, LATERAL (SELECT variable, lower, upper FROM bayes.coefficients(model)
                   UNION ALL SELECT variable, lower, upper FROM bayes.effects(model)) c WHERE variable = 'x';

-- svyolr.
SELECT agree(term, sd, error, 1e-5)
FROM bayes.coefficients(learnt(('{"ordinal": true, ' || :'design' || '}')::jsonb, target => 'r'))
JOIN (VALUES ('x', 0.0902091), ('gb', 0.2035496), ('gc', 0.1330021), ('0|1', 0.3278192), ('1|2', 0.3747667)) r (term, error)
  ON term = concat(variable, state);

-- A multinomial model of one input is saturated, so its effects are contrasts of the logarithms of svytotal.
SELECT agree(class, sd, (ARRAY[0.0882341, 0.0845182, 0.0865026])[class::int + 1], 1e-6)
FROM bayes.effects(learnt(('{"columns": ["g"], ' || :'design' || '}')::jsonb, target => 'r')) WHERE state = 'b';

-- Neither the workers nor the scale of the weights matter.
CREATE VIEW scaled AS SELECT h, psu, 1000 * w AS w, x, g, y FROM s ORDER BY -i;
SELECT compare(ARRAY(SELECT c FROM bayes.coefficients(learnt('{}', 'scaled')) c), ARRAY(SELECT c FROM bayes.coefficients(learnt('{}')) c));
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
CREATE TABLE shared AS
SELECT bayes.logistic(s, 'y', '{"columns": ["x", "g"], "sampling_weight": "w", "prior_precision": 1e-9, "strata": "h", "cluster": "psu"}') AS model FROM s;
RESET parallel_setup_cost;
RESET parallel_tuple_cost;
SELECT compare(shared.model, fit.model) FROM shared, fit;

-- Equal weights leave the doubt about a state that separates the classes, reference or not, and about one without rows.
CREATE VIEW separated AS
SELECT 1 AS w, g, y AND g <> rare AS y, r * (g <> rare)::int AS r, rare FROM s, unnest('{a, c}'::text[]) rare WHERE g <> rare OR i < 30;
SELECT agree(concat_ws(' ', rare, target, ordinal, class, state), weighted.sd / plain.sd, 1, 0.1)
FROM unnest('{a, c}'::text[]) rare, (VALUES ('y', false), ('r', false), ('r', true)) t (target, ordinal),
     format('(SELECT * FROM separated WHERE rare = %L)', rare) source,
     jsonb_build_object('columns', '["g"]'::jsonb, 'prior_precision', NULL, 'ordinal', ordinal,
                        'states', '{"g": ["a", "b", "c", "d"]}'::jsonb) options,
     LATERAL (SELECT * FROM bayes.effects(learnt(options, source, target))) weighted
     JOIN LATERAL bayes.effects(learnt(options || '{"sampling_weight": null}', source, target)) plain USING (class, state)
WHERE state IN (rare, 'd');

-- A stratum with one cluster is refused, and rows that all lie in one cluster have no interval.
SELECT error_of($$SELECT learnt('{"strata": "h", "cluster": "psu"}', '(SELECT * FROM s WHERE h > 0 OR psu = 0)')$$);
CREATE TABLE lone AS
SELECT learnt('{"cluster": "psu", "subgroup": "first"}', '(SELECT *, psu = 0 AS first FROM s)') AS model;
SELECT count(mean) AS means, count(sd) AS sds, count(lower) AS bounds FROM lone, bayes.coefficients(model);

-- Ten copies of each row, taken as one cluster, give the evidence that the row gave. Their Bayes factor
-- would otherwise be far greater. The design effect is 10 n / (n - 1).
CREATE VIEW few AS SELECT i, g, y, 1 AS w FROM s WHERE i <= 300;
CREATE VIEW copied AS SELECT few.* FROM few, generate_series(1, 10);
CREATE FUNCTION log_factor(options jsonb, source text) RETURNS float8
RETURN (bayes.summary(learnt(options || '{"columns": ["g"], "prior_precision": 1}', source))).log_evidence
       - (bayes.summary(learnt(options || '{"columns": ["y"], "prior_precision": 1}', source))).log_evidence;
SELECT near(log_factor('{"cluster": "i"}', 'copied'), plain, 0.01) AS clustered, log_factor('{}', 'copied') > 10 * plain AS ignored,
       plain > 1 AS telling
FROM log_factor('{"sampling_weight": null}', 'few') plain;
SELECT error_of($$SELECT c.* FROM fit, bayes.compare('{clusters,weights}', ARRAY[model, learnt('{}')]) c$$);

-- 400 samples of 40 villages, with weights that depend on the answer. People of a village share a draw
-- half of the time, which leaves each one's log-odds as they are.
CREATE TABLE villages AS
SELECT sample, village, a, b, village % 4 < 2 AS idle, u = own AS independent, z > 0 AS y, (z > 0)::int + (z > 1.2)::int AS r, 1 + (z > 0)::int AS w
FROM (SELECT sample, village, village % 2 = 0 AS a, uniform('village', 100 * sample + village) AS common
      FROM generate_series(1, 400) sample, generate_series(1, 40) village OFFSET 0) v,
     LATERAL (SELECT person % 2 = 0 AS b, uniform('person', 10000 * sample + 100 * village + person) AS own
              FROM generate_series(1, 10) person OFFSET 0) p,
     LATERAL (SELECT CASE WHEN (own * 1e4)::int % 2 = 0 THEN common ELSE own END AS u) draw,
     LATERAL (SELECT 0.6 * a::int - 0.4 * b::int + ln(u / (1 - u)) AS z) score
WHERE z <= 0 OR (own * 1e8)::int % 2 = 0;
CREATE TABLE covered AS
SELECT name, avg((CASE variable WHEN 'a' THEN 0.6 ELSE -0.4 END BETWEEN lower AND upper)::int) AS share
FROM (SELECT name, bayes.logistic(v, target, '{"columns": ["a", "b"], "sampling_weight": "w"}' || options::jsonb) AS model
      FROM villages v, (VALUES ('binary', 'y', '{"cluster": "village"}'), ('ordinal', 'r', '{"cluster": "village", "ordinal": true}'),
                               ('weights alone', 'y', '{}')) m (name, target, options)
      WHERE independent OR name <> 'weights alone' GROUP BY name, sample) m, bayes.coefficients(model)
WHERE state = 'true' GROUP BY name;

-- Where b is false the classes' shares are known for each a, and half of the villages have each.
WITH shares AS (SELECT a, class, ln(1 / (1 + exp(0.6 * a - high)) - 1 / (1 + exp(0.6 * a - low))) AS log
                FROM generate_series(0, 1) a, (VALUES ('0', -99, 0), ('1', 0, 1.2), ('2', 1.2, 99)) c (class, low, high)),
     truth AS (SELECT class, sum((a - 0.5) * log) - avg(sum((a - 0.5) * log)) OVER () AS effect FROM shares GROUP BY class)
INSERT INTO covered
SELECT 'multinomial', avg((truth.effect BETWEEN lower AND upper)::int)
FROM (SELECT bayes.logistic(v, 'r', '{"columns": ["a"], "sampling_weight": "w", "cluster": "village"}') AS model
      FROM villages v WHERE NOT b GROUP BY sample) m, bayes.effects(model) JOIN truth USING (class) WHERE state = 'true';
SELECT name, round(share, 3), share BETWEEN 0.93 AND 0.97 AS honest FROM covered ORDER BY name;

-- A trait of villages that does nothing seldom gets a share or a Bayes factor of 3, unless the clusters are ignored.
CREATE TABLE idle AS
SELECT design, bayes.logistic(v, 'y', options || '{"columns": ["idle"]}') AS model,
       bayes.logistic(v, 'y', options || '{"columns": ["y"]}') AS empty
FROM villages v, (VALUES ('given', '{"sampling_weight": "w", "cluster": "village"}'::jsonb), ('ignored', '{"sampling_weight": "w"}'))
     d (design, options)
WHERE sample <= 200 GROUP BY design, sample;
SET client_min_messages = warning;
SELECT design, avg((share > 0)::int) < 0.07 AS seldom_shares,
       avg(((bayes.summary(model)).log_evidence - (bayes.summary(empty)).log_evidence > ln(3))::int) < 0.02 AS seldom_favoured
FROM idle, bayes.importance(model) GROUP BY design ORDER BY design;
RESET client_min_messages;

\i sql/include/end.sql
