-- Covariates of class membership: the fit, effects and their errors, gaps, scoring and bad input.
\i sql/include/begin.sql
\i sql/include/segments.sql

-- Against class 1, the log-odds of class 2 are -0.5 + 0.04 (age - 50), and 1 more in the north;
-- those of class 3 are -1 - 0.05 (age - 50). Each class says yes to its own two questions with
-- probability 0.85, and to the others with 0.15.
CREATE TABLE people AS
  SELECT i, truth, age, region, yes[1] AS a, yes[2] AS b, yes[3] AS c, yes[4] AS d, yes[5] AS e, yes[6] AS f
  FROM generate_series(1, 3000) i,
       LATERAL (SELECT round(50 + 15 * normal('age', i)), (ARRAY['east', 'north', 'south'])[1 + pick('region', i, 3)]) x (age, region),
       LATERAL (SELECT exp(-0.5 + 0.04 * (age - 50) + (region = 'north')::int), exp(-1 - 0.05 * (age - 50))) odds (second, third),
       width_bucket(uniform('class', i) * (1 + second + third), ARRAY[0, 1, 1 + second]) truth,
       LATERAL (SELECT array_agg(CASE WHEN uniform('gap' || q, i) > 0.05 THEN
                  uniform('q' || q, i) < CASE (q + 1) / 2 WHEN truth THEN 0.85 ELSE 0.15 END END ORDER BY q)
                FROM generate_series(1, 6) q) answers (yes);
CREATE FUNCTION fit(source text, k int, options jsonb DEFAULT '{}') RETURNS bayes.model
RETURN classes(source, k, '{"columns": ["a", "b", "c", "d", "e", "f"], "covariates": ["age", "region"],
                            "alpha": 0, "restarts": 3, "tolerance": 1e-12}' || options);
SELECT fit('people', 3) AS model \gset

-- poLCA finds the same likelihood and number of parameters.
SELECT (:'model'::bayes.model).format, parameters, round(log_likelihood::numeric, 4) AS log_likelihood,
       never_falls(:'model') FROM bayes.summary(:'model');

-- The planted effects, from the mean over classes and regions, lie within three deviations.
WITH planted (class, slope, north) AS (VALUES ('1', 0, 0), ('2', 0.04, 1), ('3', -0.05, 0))
SELECT class, variable, state, effect::numeric(5, 4), sd::numeric(5, 4), base,
       abs(effect - CASE variable WHEN 'age' THEN slope + 0.01 / 3
                    ELSE (north - 1 / 3.0) * ((state = 'north')::int - 1 / 3.0) END) < 3 * sd AS recovered
FROM bayes.effects(:'model') JOIN planted USING (class);

-- Scoring uses the covariates: the rows' likelihoods add up to the fit's, as do their classes.
SELECT near(sum(bayes.log_likelihood(:'model', p)), (bayes.summary(:'model')).log_likelihood) AS likelihood,
       near(avg((bayes.predict_proba(:'model', p) ->> '3')::float8), (node(:'model', 'class')).params[3], 1e-6) AS share
FROM people p;
CREATE FUNCTION odds(model bayes.model, evidence jsonb) RETURNS float8
RETURN ln((bayes.predict_proba(model, evidence) ->> '1')::float8 / (bayes.predict_proba(model, evidence) ->> '2')::float8);
SELECT near(odds(:'model', '{"age": 60, "region": "east", "a": true}') - odds(:'model', '{"age": 50, "region": "east", "a": true}'),
            10 * sum(effect * CASE class WHEN '1' THEN 1 WHEN '2' THEN -1 END)) AS slope
FROM bayes.effects(:'model') WHERE variable = 'age';

-- A covariate that is not given counts as average. Without any, the classes have their shares.
SELECT near(odds(:'model', '{"region": "north"}'),
            odds(:'model', jsonb_build_object('region', 'north', 'age', (SELECT avg(age) FROM people)))) AS number,
       near(odds(:'model', '{"age": 30}'),
            (SELECT avg(odds(:'model', jsonb_build_object('age', 30, 'region', region))) FROM people)) AS state,
       near(odds(:'model', '{}'), ln((node(:'model', 'class')).params[1] / (node(:'model', 'class')).params[2])) AS neither;

-- An explanation adds up, and gives a covariate its effect.
SELECT near(sum(contribution), odds(:'model', evidence)) AS total,
       near(sum(contribution) FILTER (WHERE variable = 'region'),
            (SELECT sum(effect * CASE class WHEN '1' THEN 1 WHEN '2' THEN -1 END)
             FROM bayes.effects(:'model') WHERE state = 'north')) AS region
FROM CAST('{"age": 70, "region": "north", "a": true, "b": true}' AS jsonb) evidence, bayes.explain(:'model', evidence) GROUP BY evidence;

-- When the items give the class away, the logit is a logistic regression on it, and a class's share
-- has the error of a proportion. Both hold under a design too.
CREATE TABLE plain AS
  SELECT truth = 3 AS a, truth = 3 AS b, truth = 3 AS c, age, region, w, i % 40 AS psu, i % 4 AS block,
         truth = 3 AS stratum, w * (i % 4 <> 0)::int / 0.75 AS rep_1, w * (i % 4 <> 1)::int / 0.75 AS rep_2,
         w * (i % 4 <> 2)::int / 0.75 AS rep_3, w * (i % 4 <> 3)::int / 0.75 AS rep_4
  FROM people, LATERAL (SELECT 1 + pick('w', i, 4)) weights (w);
CREATE TABLE designs AS
  SELECT name, design, fit('plain', 2, design || '{"columns": ["a", "b", "c"]}') AS model,
         (SELECT bayes.logistic(p, 'a', design || '{"columns": ["age", "region"], "prior_precision": 1e-9}') FROM plain p) AS regression
  FROM (VALUES ('none', '{}'::jsonb), ('counts', '{"weight": "w"}'), ('sampling', '{"sampling_weight": "w"}'),
               ('clusters', '{"sampling_weight": "w", "cluster": "psu"}'),
               ('strata', '{"sampling_weight": "w", "strata": "stratum"}'),
               ('clusters in strata', '{"sampling_weight": "w", "strata": "block", "cluster": "psu"}'),
               ('replicates', '{"sampling_weight": "w", "replicate_weights": ["rep_*"], "replicate_method": "jackknife"}')) d (name, design);
SELECT name, agree('mean', x.mean, y.mean, 1e-5) AS coefficients, agree('sd', x.sd / nullif(y.sd, 0), y.sd / nullif(y.sd, 0), 1e-3) AS sds
FROM designs, bayes.coefficients(model) x, bayes.coefficients(regression) y
WHERE (x.variable, x.state) IS NOT DISTINCT FROM (y.variable, y.state) GROUP BY 1 ORDER BY 1;
SELECT name, agree('effect', x.effect, y.effect, 1e-5) AS effects, agree('upper', x.upper, y.upper, 1e-3) AS uppers,
       agree('base', x.base, y.base) AS bases
FROM designs, bayes.effects(model) x, bayes.effects(regression) y
WHERE (x.variable, x.state) IS NOT DISTINCT FROM (y.variable, y.state) GROUP BY 1 ORDER BY 1;
SELECT name, near(x.estimate, y.estimate, 1e-6) AS share, near(x.standard_error / y.standard_error, 1, 5e-3) AS error
FROM designs, bayes.crosstab(model) x,
     bayes.crosstab((SELECT bayes.naive_bayes(p, 'a', design || '{"columns": ["b"]}') FROM plain p)) y
WHERE (x.variable, x.state, y.variable, y.state) = ('class', '2', 'a', 'true') ORDER BY 1;

-- Where classes overlap, effects and shares have the errors that refitting without each cluster gives.
-- The strata follow class and age, so ignoring them would make the errors of age several times larger.
CREATE TABLE surveyed AS
  SELECT *, 1 + pick('w', i, 4) AS w, i % 6 + 6 * stratum AS psu
  FROM people, LATERAL (SELECT ((truth = 2) = (age > 50))::int) strata (stratum);
SELECT string_agg(format('w * (psu <> %s)::int * 12 / 11.0 AS rep_%1$s', j), ', ') AS replicates
FROM generate_series(0, 11) j \gset
CREATE TABLE replicated AS SELECT *, :replicates FROM surveyed;
CREATE FUNCTION estimates(model bayes.model) RETURNS TABLE (cell text, estimate float8, sd float8)
LANGUAGE sql SET client_min_messages = warning AS $$
  SELECT concat_ws(' ', variable, state, class), effect, sd FROM bayes.effects(model)
  UNION ALL
  SELECT state, estimate, standard_error FROM bayes.crosstab(model) WHERE variable = 'class'
$$;
CREATE TABLE jackknives AS
  SELECT name, factor, scale, fit('replicated', 3, design || '{"sampling_weight": "w"}') AS model
  FROM (VALUES ('strata', '{"strata": "stratum", "cluster": "psu"}'::jsonb, 'CASE stratum WHEN %1$s / 6 THEN 1.2 ELSE 1 END', 5 / 6.0),
               ('replicates', '{"replicate_weights": ["rep_*"], "replicate_method": "jackknife"}', '1', 11 / 12.0))
       d (name, design, factor, scale);
SELECT name, count(*) AS estimates, bool_and(coalesce(ratio BETWEEN 0.9 AND 1.1, false)) AS within_a_tenth FROM (
  SELECT name, whole.sd / sqrt(scale * sum((part.estimate - whole.estimate) ^ 2)) AS ratio
  FROM jackknives, generate_series(0, 11) j,
       estimates(fit(format('(SELECT *, w * ' || factor || ' AS kept FROM surveyed WHERE psu <> %1$s)', j), 3,
                     jsonb_build_object('sampling_weight', 'kept', 'init', model, 'restarts', 1, 'intervals', false))) part
       JOIN estimates(model) whole USING (cell)
  GROUP BY name, cell, whole.sd, scale) ratios
GROUP BY 1 ORDER BY 1;

-- Class 3 withholds its age far more often. Its gap says so, and the slopes are still recovered.
CREATE TABLE shy AS
  SELECT CASE WHEN uniform('shy', i) > CASE truth WHEN 3 THEN 0.5 ELSE 0.1 END THEN age END AS age,
         region, a, b, c, d, e, f FROM people;
SELECT fit('shy', 3) AS gapped \gset
SELECT class, state, base,
       CASE WHEN state IS NULL THEN abs(effect - slope - 0.01 / 3) < 3 * sd ELSE (lower > 0) = (class = '3') END AS found
FROM bayes.effects(:'gapped') JOIN (VALUES ('1', 0), ('2', 0.04), ('3', -0.05)) p (class, slope) USING (class)
WHERE variable = 'age';
SELECT rows, parameters, near(log_likelihood, (SELECT sum(bayes.log_likelihood(:'gapped', s)) FROM shy s)) AS likelihood
FROM bayes.summary(:'gapped');

-- Every route reaches the same fit.
SELECT compare(:'model'::bayes.model, fit('(SELECT * FROM people ORDER BY i DESC)', 3)) AS row_order,
       compare(:'model'::bayes.model, bayes.import(bayes.export(:'model', 'json'), 'json')) AS json;
SELECT name, agree('effect', x.effect, y.effect, 1e-4), agree('sd', x.sd, y.sd, 1e-4)
FROM (VALUES ('init', jsonb_build_object('init', :'model'::bayes.model, 'restarts', 1)),
             ('gradient', '{"method": "gradient"}'), ('pattern', '{"covariates": ["ag*", "reg*"]}')) r (name, options),
     bayes.effects(fit('people', 3, options)) x, bayes.effects(:'model') y
WHERE (x.class, x.variable, x.state) IS NOT DISTINCT FROM (y.class, y.variable, y.state) GROUP BY 1 ORDER BY 1;
SELECT ((fit('shy', 3, '{"alpha": 1, "check_gradient": true, "restarts": 1}')).meta ->> 'gradient_error')::float8 < 1e-5 AS gradient;

-- Linked items take the general engine, and floats the star's other path.
SELECT name, never_falls(m), near((bayes.summary(m)).log_likelihood, (SELECT sum(bayes.log_likelihood(m, r)) FROM (
         SELECT *, truth + normal('x', i) AS x FROM people WHERE i <= 600) r)) AS likelihood
FROM (VALUES ('linked', '{"linked": [["a", "c"]]}'::jsonb), ('floats', '{"columns": ["a", "c", "e", "x"], "covariance": "full"}'),
             ('smoothed', '{"alpha": 0.5}')) r (name, options),
     LATERAL (SELECT fit('(SELECT *, truth + normal(''x'', i) AS x FROM people WHERE i <= 600)', 3,
                         options || '{"tolerance": 1e-8}') OFFSET 0) f (m);

-- Ratings under a response style: the class follows age, and the style does not.
CREATE TABLE ratings AS
  SELECT age, r[1] AS a, r[2] AS b, r[3] AS c, r[4] AS d, r[5] AS e, r[6] AS f
  FROM people, LATERAL (
    SELECT array_agg(least(5, greatest(1, round(3 + (0.7 + 1.3 * (i % 2)) *
                       (CASE truth WHEN 2 THEN 1 ELSE -1 END * (-1) ^ q + normal('r' || q, i)))))::int ORDER BY q)
    FROM generate_series(1, 6) q) answers (r)
  WHERE truth < 3 AND i <= 1200;
SELECT fit('ratings', 2, '{"covariates": ["age"], "ordinal": ["*"], "response_style": true, "tolerance": 1e-9}') AS styled \gset
SELECT abs(abs(effect) - 0.04) < 3 * sd AS recovered,
       near((bayes.summary(:'styled')).log_likelihood, (SELECT sum(bayes.log_likelihood(:'styled', r)) FROM ratings r)) AS likelihood,
       (SELECT bool_and(standard_error > 0) FROM bayes.crosstab(:'styled')) AS errors
FROM bayes.effects(:'styled');

-- Nine classes fill more than one vector. At the peak, each class's expected age is the same whether or
-- not the items are known.
SELECT fit('(SELECT age, i % 9 AS a, (i + (i % 11 = 0)::int) % 9 AS b, i % 9 AS c FROM people)', 9,
           '{"covariates": ["age"], "columns": ["a", "b", "c"], "restarts": 1, "intervals": false}') AS nine \gset
SELECT agree(class, before, after, 1e-5) FROM (
  SELECT class, avg(age * (bayes.predict_proba(:'nine', jsonb_build_object('age', age)) ->> class)::float8) AS before,
         avg(age * (bayes.predict_proba(:'nine', r) ->> class)::float8) AS after
  FROM (SELECT age, i % 9 AS a, (i + (i % 11 = 0)::int) % 9 AS b, i % 9 AS c FROM people) r,
       unnest((node(:'nine', 'class')).states) class GROUP BY 1) s;

-- One class leaves nothing to predict. Copies of a covariate have no errors of their own.
SELECT parameters, (SELECT count(*) FROM bayes.effects(fit('people', 1))) AS effects FROM bayes.summary(fit('people', 1));
SELECT variable, bool_and(sd IS NOT NULL) AS identified
FROM bayes.effects(fit('(SELECT *, 12 * age AS months FROM people)', 2, '{"covariates": ["age", "months", "region"]}'))
GROUP BY 1 ORDER BY 1;

-- A fit that declines its intervals says so.
SELECT count(effect) AS effects, count(sd) AS sds FROM bayes.effects(fit('people', 2, '{"intervals": false}'));

SELECT bayes.structure(:'model') -> 'class' AS parents, bayes.report(:'model') LIKE '%What each answer does%' AS report,
       (SELECT bool_or(s ? 'age') FROM bayes.sample(:'model', 5) s) AS draws_covariates;

-- The report lists a covariate's gaps, for two classes and for more.
SELECT k, bayes.report(fit('(SELECT *, CASE WHEN hashtext(age::text) % 5 <> 0 THEN region END AS area FROM people)', k,
                           '{"covariates": ["area"]}')) LIKE '%What each answer does%No answer%' AS lists_gap
FROM generate_series(2, 3) k;

SELECT error_of(format('SELECT fit(%L, 2, %L)', '(SELECT *, NULL::float8 AS blank, ARRAY[region] AS bag FROM people)', options))
FROM unnest(ARRAY['{"covariates": ["agee"]}', '{"covariates": ["blank"]}', '{"covariates": ["bag"]}',
                  '{"covariates": ["a", "b"], "columns": ["a"]}', '{"exclude": ["age"]}', '{"weight": "age"}',
                  '{"method": "hard"}', '{"evidence": "laplace"}', '{"equal_weights": true}',
                  '{"fixed": {"class": [0.5, 0.5]}}']) options;
SELECT error_of(format('SELECT bayes.' || call, :'model'))
FROM unnest(ARRAY['coefficients(%L)', 'drivers(%L)', $$export(%L, 'bif')$$,
                  $$predict(%L, '{}'::jsonb, '{"target": "region"}')$$,
                  $$posterior(%L, '{"region": ["east", "north"]}')$$,
                  $$posterior(%L, '{}', '{"method": "gibbs"}')$$]) call;

-- A stored model must be whole.
SELECT error_of(format('SELECT bayes.summary(%L)', ROW(format, kind, target,
         ARRAY(SELECT n FROM unnest(nodes) n WHERE n.name <> dropped), meta)::bayes.model))
FROM (SELECT (:'model'::bayes.model).*) m, unnest('{membership,region}'::text[]) dropped;

\i sql/include/end.sql
