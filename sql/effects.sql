-- Each answer's effect on the log-odds, in a logistic model and in the classifier.
\i sql/include/begin.sql
\i sql/include/choices.sql

-- Logistic models, against the same contrasts of R's fits.
SELECT agree(concat(class, variable, state), e.effect, p.effect, 1e-6) AS effects,
       agree(concat(class, variable, state), e.sd, p.sd, 1e-5) AS sds
FROM (SELECT bayes.logistic(c, target, '{"columns": ["a", "b", "g"], "prior_precision": 1e-12}')
      FROM choices c, unnest('{yes,brand}'::text[]) target GROUP BY target) m (model), bayes.effects(model) e
JOIN (VALUES ('true', 'gp', -0.170307435, 0.117083716), ('true', 'gq', 0.521425068, 0.131900664),
             ('true', 'gr', -0.314514415, 0.124388277), ('true', 'b', -0.00365194087, 0.000913604929),
             ('u', 'a', 0.509233984, 0.0751781014), ('v', 'a', -0.864587263, 0.0891423182),
             ('w', 'a', 0.355353279, 0.0762782883)) p (whose, term, effect, sd)
  ON whose = class AND term = concat(variable, state);

-- A base counts frequencies, but not sampling weights.
SELECT agree(state, base, (SELECT sum(CASE weighting WHEN 'weight' THEN n ELSE 1 END) FROM choices WHERE g = state))
FROM unnest('{weight,sampling_weight}'::text[]) weighting, unnest('{logistic,classifier}'::text[]) method,
     bayes.effects(bayes.learn('choices', method, jsonb_build_object('target', 'yes', 'columns', '["g"]'::jsonb, weighting, 'n'), 'true'));

-- The classifier finds known effects, of a curved number, a gap and an item among them.
CREATE TABLE people AS
SELECT age, g, ticks, uniform('y', i) < 1 / (1 + exp(-of_age - of_g - ('tea' = ANY (ticks))::int)) AS y, of_age, of_g
FROM generate_series(1, 4000) i,
     LATERAL (SELECT CASE WHEN i % 11 > 0 THEN 20 + i % 50 END AS age, chr(112 + pick('g', i, 3)) AS g,
                     ('{tea,milk,beer}'::text[])[1 + pick('t', i, 3):3] AS ticks) r,
     LATERAL (SELECT coalesce((age - 45) ^ 2 / 400 - 1, 0.5) AS of_age, 0.7 * (g = 'q')::int AS of_g) e;
CREATE TABLE found AS SELECT e.* FROM bayes.effects((
  SELECT bayes.classifier(p, 'y', '{"columns": ["age", "g", "ticks"], "sets": ["ticks"]}') FROM people p)) e;
SELECT class, variable, state, base, abs(effect - truth) < 3 * sd AS close, sd < 0.15 AS sharp
FROM found, LATERAL (SELECT CASE variable
  WHEN 'age' THEN avg(of_age) FILTER (WHERE state = coalesce(20 + (age - 20) / 5 * 5 || ' to ' || 24 + (age - 20) / 5 * 5, '(missing)')) - avg(of_age)
  WHEN 'g' THEN avg(of_g) FILTER (WHERE g = state) - avg(of_g)
  ELSE (state = 'tea')::int END AS truth FROM people) t
WHERE state <> 'beer';
SELECT variable, near(sum(effect * base), 0) AS centred FROM found WHERE variable <> 'ticks' GROUP BY 1 ORDER BY 1;

-- Where trees carry much of the model, the effects are still the mean contributions.
CREATE TABLE crossed AS
SELECT a, b, uniform('y', i) < 1 / (1 + exp(-a - 3 * (a = b)::int + 2)) AS y
FROM generate_series(1, 1500) i, pick('a', i, 3) a, pick('b', i, 3) b;
CREATE TABLE boosted AS SELECT bayes.classifier(c, 'y') AS model FROM crossed c;
SELECT bool_and(((model).meta -> 'trees')::int > 0) AS trees, agree(variable || state, effect, mean)
FROM boosted, bayes.effects(model) JOIN (
  SELECT variable, value AS state,
         avg(contribution) - sum(sum(contribution)) OVER (PARTITION BY variable) / 1500 AS mean
  FROM boosted, crossed c, bayes.explain(model, c, '{"class": true}') GROUP BY 1, 2) e USING (variable, state);

-- With strong effects the prior hardly matters, so three classes agree with a logistic model.
SELECT count(*), bool_and(abs(c.effect - l.effect) < l.sd) AS effects, bool_and(c.sd / l.sd BETWEEN 0.75 AND 1.25) AS sds
FROM (SELECT bayes.classifier(r, 'brand'), bayes.logistic(r, 'brand') FROM (SELECT brand, a > 0 AS a FROM choices) r) m (x, y),
     bayes.effects(x) c JOIN bayes.effects(y) l USING (class, variable, state);

-- The rows cannot tell a column from its copy, so the interval of each is wider.
SELECT bool_and(twice.sd > 2 * once.sd) AS wider
FROM (SELECT bayes.classifier(r, 'y'), bayes.classifier(r, 'y', '{"columns": ["g"]}')
      FROM (SELECT g, g AS copy, y FROM people) r) m (x, y),
     bayes.effects(x) twice JOIN bayes.effects(y) once USING (variable, state);

-- Two questions that mostly agree, each of them a driver: the intervals cover in 60 samples.
CREATE TABLE sampled AS
SELECT bayes.classifier(r, 'y', '{"columns": ["a", "b"]}') AS model
FROM (SELECT i % 60 AS sample, a::text, b::text, uniform('y', i) < 1 / (1 + exp(0.7 * (2 - a - b))) AS y
      FROM generate_series(1, 48000) i, pick('a', i, 3) a,
           LATERAL (SELECT CASE WHEN uniform('same', i) < 0.75 THEN a ELSE pick('b', i, 3) END AS b) b) r
GROUP BY sample;
SELECT avg((0.7 * (state::int - 1) BETWEEN lower AND upper)::int) BETWEEN 0.9 AND 0.99 AS covers
FROM sampled, bayes.effects(model);

-- Small areas, few enough to be taken jointly and too many. Their intervals cover, their estimates
-- beat the raw log-odds, and an area without rows has the spread of the areas, 0.6.
CREATE TABLE areas AS
SELECT size, 'a' || k AS area, 0.6 * normal('area', k) AS truth, 3 + pick('rows', k, 30) AS n, k
FROM unnest('{200,600}'::int[]) size, generate_series(1, size) k;
CREATE TABLE asked AS
SELECT size, area, uniform('y', 100 * k + i) < 1 / (1 + exp(-truth)) AS y FROM areas, generate_series(1, n) i;
CREATE TABLE pooled AS
SELECT size, e.* FROM unnest('{200,600}'::int[]) size, bayes.effects((
  SELECT bayes.classifier(r, 'y', jsonb_build_object('columns', '["area"]'::jsonb, 'states', jsonb_build_object('area', labels)))
  FROM asked r, (SELECT array_agg(DISTINCT area) || '{none}' FROM areas a WHERE a.size = size.size) s (labels)
  WHERE r.size = size.size)) e;
SELECT p.size, avg((truth BETWEEN lower AND upper)::int) BETWEEN 0.91 AND 0.99 AS covers,
       sum((effect - truth) ^ 2) < 0.7 * sum((raw - truth) ^ 2) AS better
FROM pooled p JOIN areas a ON a.size = p.size AND area = state JOIN (
  SELECT size, area, ln((sum(y::int) + 0.5) / (sum(1 - y::int) + 0.5)) AS raw FROM asked GROUP BY 1, 2) r
  ON (r.size, r.area) = (a.size, a.area) GROUP BY 1 ORDER BY 1;
SELECT size, base, abs(effect) < sd AS average, sd BETWEEN 0.5 AND 0.7 AS spread FROM pooled WHERE state = 'none' ORDER BY 1;

-- Ranges show as many digits as it takes to tell them apart, and dates as dates.
SELECT string_agg(state, ', ') FROM bayes.effects((
  SELECT bayes.classifier(r, 'y') FROM (SELECT 1700000000 + i % 2 AS t, 1 + i % 3 * 1e-8::float8 AS x, i % 5 = 0 AS y,
                                               date '2024-02-28' + i % 4 AS day FROM generate_series(1, 60) i) r));

SELECT error_of('SELECT ' || query) FROM unnest(ARRAY[
  $$bayes.effects(bayes.naive_bayes(c, 'yes')) FROM choices c$$,
  $$bayes.coefficients(model) FROM boosted$$,
  $$bayes.effects(model, '{"level": 2}') FROM boosted$$,
  $$bayes.summary(jsonb_populate_record(NULL::bayes.model, jsonb_set(to_jsonb(model),
      ARRAY['nodes', (array_position(variables(model), 'answers') - 1)::text, 'params', '0'], '99'))) FROM boosted$$]) query;

\i sql/include/end.sql
