\i sql/include/begin.sql
\i sql/include/segments.sql

-- Whole populations, as weighted patterns. Class 1 is 60% of wave 1 and 30% of wave 2. Its members
-- say yes with probability 0.72, and the others with 0.28. Owners are 80% and 20%. Only class 1 is
-- asked "routed", and 90% and 50% answer "spend", which is 10 in class 1 and 30 in class 2, plus or minus 5.
CREATE TABLE population AS
  SELECT wave, q1, q2, q3, q4, owner, CASE WHEN class = 1 THEN coin END AS routed,
         CASE WHEN tells THEN 20 * class - 15 + 10 * coin::int END::float8 AS spend,
         CASE WHEN owner THEN '{house,car}' ELSE '{car}' END::text[] AS goods,
         1e5::float8 * abs(class - 1 - 0.6 / wave) * p ^ yes * (1 - p) ^ (4 - yes)
           * CASE WHEN owner = (class = 1) THEN 0.8 ELSE 0.2 END * abs((NOT tells)::int - (1.3 - 0.4 * class)) / 2 AS n
  FROM generate_series(1, 2) wave, generate_series(1, 2) class, unnest('{t,f}'::bool[]) q1, unnest('{t,f}'::bool[]) q2,
       unnest('{t,f}'::bool[]) q3, unnest('{t,f}'::bool[]) q4, unnest('{t,f}'::bool[]) owner,
       unnest('{t,f}'::bool[]) coin, unnest('{t,f}'::bool[]) tells,
       LATERAL (SELECT 1.16 - 0.44 * class, q1::int + q2::int + q3::int + q4::int) s (p, yes);
SET client_min_messages = error;
CREATE TABLE two AS SELECT bayes.latent_class(p, 2,
  '{"columns": ["q*"], "weight": "n", "alpha": 0, "tolerance": 1e-14, "names": ["Settled", "Mobile"]}') AS model
  FROM population p WHERE wave = 1;
CREATE TABLE waves AS SELECT wave, bayes.profile(model, p, '{"weight": "n", "exclude": ["wave"], "sets": ["goods"]}') AS profile
  FROM population p, two GROUP BY wave;
RESET client_min_messages;
SELECT wave, variable, state, rounded(array_agg(estimate ORDER BY given), 4) AS total_and_classes,
       rounded(array_agg(base ORDER BY given), 0) AS bases
FROM waves, bayes.crosstab(profile) WHERE state IS DISTINCT FROM 'false' GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
SELECT rounded(array_agg(sd), 3) FROM waves, bayes.tables(profile) WHERE variable = 'spend';
SELECT state, state_label FROM waves, bayes.labels(profile) WHERE variable = 'class' AND wave = 1;
SELECT compare(profile, bayes.import(bayes.export(profile, 'json'), 'json')) FROM waves;

-- On the model's own rows, the sizes have the errors that its observed information gives.
SELECT agree(state, a.standard_error / b.standard_error, 1, 0.05)
FROM waves, two, bayes.crosstab(profile) a JOIN bayes.crosstab(model) b USING (variable, state) WHERE wave = 1;

-- So they do when two classes are too few for the rows.
SELECT agree(state, a.standard_error / b.standard_error, 1, 0.05)
FROM classes('questions', 2) model, LATERAL (SELECT bayes.profile(model, q) FROM questions q) p (profile),
     bayes.crosstab(profile) a JOIN bayes.crosstab(model) b USING (variable, state);

-- A sample with gaps, weights, strata and clusters.
CREATE TABLE sample AS
  SELECT a, b, c, d, e, f, truth, CASE WHEN uniform('no x', i) > 0.1 * truth THEN x END AS x,
         (truth + pick('noise', i, 3)) % 4 AS colour, 1 + 2 * uniform('w', i) AS w, i / 30 AS psu, i / 30 % 5 AS stratum
  FROM planted WHERE i < 1500;

-- Where the items give the class away, a profile is the plain crosstab.
CREATE TABLE certain AS SELECT bayes.latent_class(s, 3, '{"alpha": 0}') AS model
  FROM (SELECT truth, truth AS again, truth AS thrice FROM sample) s;
CREATE VIEW told AS SELECT *, truth AS again, truth AS thrice FROM sample;
SELECT design, agree(p.variable, p.estimate, n.estimate, 1e-6) AS estimates,
       agree(p.variable, p.standard_error, n.standard_error, 1e-3) AS errors, agree(p.variable, p.base, n.base, 1e-6) AS bases
FROM unnest(ARRAY['{}', '{"sampling_weight": "w"}', '{"sampling_weight": "w", "strata": "stratum"}',
                  '{"sampling_weight": "w", "strata": "stratum", "cluster": "psu", "subgroup": "a"}']::jsonb[]) design,
     LATERAL (SELECT design || '{"columns": ["x", "colour"]}') o (options),
     bayes.crosstab((SELECT bayes.profile(model, t, options || '{"model_error": false}') FROM told t, certain WHERE a IS NOT NULL)) p,
     bayes.crosstab((SELECT bayes.naive_bayes(t, 'truth', options) FROM told t WHERE a IS NOT NULL)) n
WHERE p.variable = n.variable AND p.state IS NOT DISTINCT FROM n.state
  AND p.given ->> 'class' IS NOT DISTINCT FROM n.given ->> 'truth'
GROUP BY design ORDER BY design;

-- A class that these rows lack has a size of 0, and no estimates.
SELECT variable, state, given, estimate::numeric(5, 2)
FROM bayes.crosstab((SELECT bayes.profile(model, t, '{"columns": ["x"]}') FROM told t, certain WHERE truth < 3));

-- With three items the classes are confused. The errors agree with a jackknife of the clusters.
CREATE TABLE rough AS SELECT classes('questions', 3) AS model;
CREATE FUNCTION rough_crosstab(without int, design jsonb DEFAULT '{}')
RETURNS TABLE (cell text, estimate float8, standard_error float8) LANGUAGE sql AS $$
  SELECT concat(variable, state, given), estimate, standard_error FROM bayes.crosstab((
    SELECT bayes.profile(model, s, design || '{"columns": ["x", "colour"], "sampling_weight": "w", "strict": false, "model_error": false}')
    FROM (SELECT a, c, e, x, colour, w, psu FROM sample WHERE psu <> without) s, rough))
$$;
SELECT agree(cell, standard_error / jackknife, 1, 0.1)
FROM rough_crosstab(-1, '{"cluster": "psu"}') JOIN (
  SELECT cell, sqrt(49 * var_pop(estimate)) AS jackknife FROM generate_series(0, 49) psu, rough_crosstab(psu) GROUP BY cell) j USING (cell)
WHERE estimate > 0.1;

-- The order of the rows does not matter, and a window goes on from its state.
SELECT compare((SELECT bayes.profile(model, s, '{"columns": ["x"]}' ORDER BY w) FROM sample s, rough),
               (SELECT bayes.profile(model, s, '{"columns": ["x"]}') OVER (ORDER BY stratum) FROM sample s, rough ORDER BY stratum DESC LIMIT 1),
               tolerance => 1e-6);

-- Sizes alone, bins and nets.
SELECT state, estimate::numeric(2, 1) FROM bayes.crosstab((SELECT bayes.profile(model, q) FROM questions q, rough));
SELECT given, estimate::numeric(2, 1)
FROM bayes.crosstab((SELECT bayes.profile(model, s, '{"columns": ["truth", "w"], "bins": {"w": 2}}') FROM sample s, rough),
                    '{"nets": {"truth": {"first two": [1, 2]}}}') WHERE state = 'first two';

-- Other forms of the model give the planted means of 3, 6 and 9. A covariate is an outside column.
SELECT options, rounded(array_agg(estimate ORDER BY given), 0)
FROM unnest(ARRAY['{"covariates": ["x"], "columns": ["a", "b", "c", "d", "e", "f"]}', '{"exclude": ["x"], "ordinal": ["a", "b"]}',
                  '{"exclude": ["x"], "linked": [["a", "c"]]}']::jsonb[]) options,
     classes('mixed', 3, options) model, LATERAL (SELECT bayes.profile(model, m) FROM mixed m) p (profile), bayes.crosstab(profile)
WHERE variable = 'x' AND given <> '{}' GROUP BY 1 ORDER BY 1;

-- Messages.
SELECT bayes.profile(model, s) IS NULL AS no_rows FROM sample s, rough WHERE false;
SELECT bayes.profile(model, q, '{"strict": false}') IS NULL AS one_item FROM (SELECT a FROM questions) q, rough;
SELECT variables(bayes.profile(model, p, '{"columns": ["i", "x"], "max_states": 2000, "categorical": ["i"]}')) FROM planted p, rough;
SELECT variables(bayes.profile(model, p, '{"columns": ["owner"]}')) FROM population p, two;
SELECT error_of(query) FROM unnest(ARRAY[
  $$SELECT bayes.profile((SELECT bayes.naive_bayes(q, 'a') FROM questions q), s) FROM sample s$$,
  $$SELECT bayes.profile(model, s, '{"columns": ["a"]}') FROM sample s, rough$$,
  $$SELECT bayes.profile(model, s) FROM (SELECT x FROM sample) s, rough$$,
  $$SELECT bayes.profile(model, s) FROM (SELECT *, 1 AS class FROM questions) s, rough$$,
  $$SELECT bayes.profile(model, to_jsonb(s)) FROM sample s, rough$$,
  $$SELECT bayes.profile(model, s, jsonb_build_object('model_error', a)) FROM sample s, rough WHERE a IS NOT NULL$$,
  $$SELECT bayes.profile(model, t) FROM told t, (TABLE rough UNION ALL TABLE certain) m$$]) query;

\i sql/include/end.sql
