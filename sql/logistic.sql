-- Logistic regression, against R's glm, MASS::polr and a direct maximum of the multinomial likelihood.
\i sql/include/begin.sql
\i sql/include/choices.sql

CREATE FUNCTION fit(target text, options jsonb DEFAULT '{}') RETURNS bayes.model STABLE
RETURN (SELECT bayes.logistic(c, target, '{"columns": ["a", "b", "g"]}' || options) FROM choices c);
\set flat '"prior_precision": 1e-12'
\set graded '"ordinal": true, "states": {"grade": ["low", "mid", "high", "top"]}'
CREATE TABLE models AS SELECT name, fit(target, ('{' || options || '}')::jsonb) AS model FROM (VALUES
  ('binary', 'yes', :'flat'), ('default', 'yes', ''), ('nominal', 'brand', :'flat'),
  ('ordinal', 'grade', :'flat' || ',' || :'graded'),
  ('origin', 'yes', :'flat' || ', "intercept": false, "columns": ["a", "g"]')) r (name, target, options);
CREATE FUNCTION model(text) RETURNS bayes.model STABLE RETURN (SELECT model FROM models WHERE name = $1);

CREATE TABLE peer (name, term, mean, sd) AS VALUES
  ('binary', '', 1.83790811, 0.481881819), ('binary', 'a', 0.664324835, 0.101193665),
  ('binary', 'b', -0.00365194087, 0.000913604929), ('binary', 'gp', 0, 0),
  ('binary', 'gq', 0.691732503, 0.216622926), ('binary', 'gr', -0.144206979, 0.208746816),
  ('origin', 'a', 0.624820332, 0.0994998461), ('origin', 'gp', -0.000225986448, 0.14268385),
  ('origin', 'gq', 0.698040997, 0.158919397), ('origin', 'gr', -0.0827251196, 0.147619443),
  ('ordinal', 'low|mid', -2.97518665, 0.41847307), ('ordinal', 'mid|high', -1.81252683, 0.407497016),
  ('ordinal', 'high|top', -0.446840644, 0.402465064), ('ordinal', 'a', 0.669307084, 0.0851305936),
  ('ordinal', 'b', -0.00385544401, 0.00077395558), ('ordinal', 'gp', 0, 0),
  ('ordinal', 'gq', 0.781386771, 0.18413445), ('ordinal', 'gr', -0.323712787, 0.181446005);
SELECT name, agree(term, c.mean, p.mean, 1e-6) AS means, agree(term, c.sd, p.sd, 1e-5) AS sds,
       agree(term, upper, p.mean + 1.6448536 * p.sd, 1e-5) AS uppers
FROM models JOIN peer p USING (name), bayes.coefficients(model, '{"level": 0.9}') c
WHERE term = concat(variable, state) GROUP BY name ORDER BY name;

SELECT name, near(log_likelihood, expected, 1e-8), parameters, evidence_method
FROM models JOIN (VALUES ('binary', -376.41811), ('nominal', -569.975672), ('ordinal', -773.965744)) e (name, expected)
  USING (name), bayes.summary(model) ORDER BY name;
SELECT agree(class, bayes.probability(model(name), '{"a": 1, "b": 400, "g": "q"}', class), expected, 1e-6)
FROM (VALUES ('binary', 'true', 0.849819887), ('nominal', 'u', 0.750316208), ('nominal', 'v', 0.069512222),
             ('ordinal', 'low', 0.0529650917), ('ordinal', 'mid', 0.0987717649), ('ordinal', 'top', 0.587916006)
     ) e (name, class, expected);
SELECT agree(name, (SELECT sum(bayes.log_likelihood(model, c)) FROM choices c), log_likelihood)
FROM models, bayes.summary(model);

-- The default prior moves no coefficient by a twentieth of its standard error.
SELECT bool_and(abs(c.mean - p.mean) <= p.sd / 20) AS weak
FROM peer p JOIN bayes.coefficients(model('default')) c ON term = concat(variable, state) WHERE name = 'binary';

-- The evidence, against the integral over a grid. The intercept's prior has the height p (1 - p).
SELECT near(log_evidence, (
  SELECT ln(sum(exp(joint + 400)) * 0.05 * 0.05) - 400 + (SELECT ln(avg(yes::int) * avg(1 - yes::int)) FROM choices)
  FROM (SELECT log_normal(slope, 0, 0.25) - sum(ln(1 + exp((1 - 2 * yes::int) * (constant + slope * a)))) AS joint
        FROM choices, (SELECT i * 0.05::float8 FROM generate_series(-6, 14) i) c (constant),
             (SELECT i * 0.05::float8 FROM generate_series(2, 22) i) s (slope) GROUP BY constant, slope) grid), 2e-5)
FROM bayes.summary(fit('yes', '{"columns": ["a"], "prior_precision": 4}'));
SELECT name, probability > 0.99 AS best
FROM bayes.compare('{all,one}', ARRAY[model('default'), fit('yes', '{"columns": ["a"]}')]) ORDER BY name;

-- Frequencies are copies; neither row order, units nor spilling matter; two ordinal classes are binary.
SELECT compare((SELECT jsonb_agg(c) FROM bayes.coefficients(fit('yes', '{"weight": "n"}')) c),
               (SELECT jsonb_agg(c) FROM bayes.coefficients((SELECT bayes.logistic(r, 'yes' ORDER BY b)
                  FROM (SELECT a, b, g, yes FROM choices, generate_series(1, n)) r)) c));
SELECT near(x.log_evidence, y.log_evidence) AS units, near(x.log_evidence, z.log_evidence) AS ordinal
FROM bayes.summary(model('default')) x, bayes.summary(fit('yes', '{"ordinal": true}')) z,
     bayes.summary((SELECT bayes.logistic(r, 'yes') FROM (SELECT a * 1e-9 AS a, b + 1e7 AS b, g, yes FROM choices) r)) y;
CREATE TABLE many AS SELECT a + i / 100.0 AS a, b, g, yes FROM choices, generate_series(1, 70) i;
CREATE TABLE roomy AS SELECT bayes.logistic(m, 'yes') AS model FROM many m;
SET bayes.max_memory = '1MB';
SELECT compare(bayes.logistic(m, 'yes'), (SELECT model FROM roomy), tolerance => 1e-7) FROM many m;
RESET bayes.max_memory;

-- An input that is not known counts as average.
SELECT agree(name, ln(p / (1 - p)), (SELECT avg(ln(q / (1 - q))) FROM choices c, bayes.probability(model, c, 'true') q))
FROM models, bayes.probability(model, '{"a": null}', 'true') p WHERE name IN ('binary', 'origin');

-- Explanations add up to the log-odds of the two classes, whichever is asked for.
SELECT agree(name, total, ln(bayes.probability(model, c, best) / bayes.probability(model, c, runner_up))),
       bool_and(best = coalesce(options ->> 'class', bayes.predict(model, c))) AS as_asked
FROM (VALUES ('binary', '{}'::jsonb), ('binary', '{"class": false}'), ('nominal', '{"class": "v"}'),
             ('ordinal', '{}'), ('ordinal', '{"class": "mid"}')) o (name, options)
  JOIN models USING (name), (SELECT * FROM choices ORDER BY a LIMIT 10) c,
  LATERAL (SELECT sum(contribution) AS total, best, runner_up FROM bayes.explain(model, c, options) GROUP BY 2, 3) e;
SELECT best, runner_up, near(sum(contribution), ln(bayes.probability(m, '{"a": 2}', 'v') / bayes.probability(m, '{"a": 2}', 'u')))
FROM (SELECT bayes.naive_bayes(c, 'brand', '{"columns": ["a"]}') FROM choices c) n (m),
     bayes.explain(m, '{"a": 2}', '{"class": "v"}') GROUP BY 1, 2, m;

-- Separation, by a number and by a state; a class without rows; gaps.
SELECT bayes.probability(bayes.logistic(r, 'y'), '{"x": 3}', 'true') BETWEEN 0.9 AND 0.9999 AS finite
FROM (SELECT i / 3.0::float8 AS x, normal('z', i) AS z, i > 0 AS y FROM generate_series(-9, 10) i) r;
SELECT max(abs(mean)) < 10 AS finite FROM bayes.coefficients((
  SELECT bayes.logistic(r, 'yes') FROM (SELECT a, g, yes AND g <> 'r' AS yes FROM choices) r));
SELECT bayes.probability(fit('brand', '{"states": {"brand": ["t", "u", "v", "w"]}}'), '{}', 't') BETWEEN 1e-4 AND 2e-3 AS rare;
SELECT rows FROM bayes.summary((SELECT bayes.logistic(r, 'yes') FROM (
  SELECT CASE WHEN i > 10 THEN a END AS a, CASE WHEN i < 596 THEN yes END AS yes
  FROM (SELECT *, row_number() OVER (ORDER BY b) AS i FROM choices) c) r));

-- 95% intervals cover the true slope in 95% of 200 samples, give or take 3.
SELECT avg((0.8 BETWEEN lower AND upper)::int) BETWEEN 0.92 AND 0.98 AS covers
FROM (SELECT bayes.logistic(r, 'y', '{"columns": ["x"]}') FROM (
        SELECT i % 200 AS sample, x, uniform('y', i) < 1 / (1 + exp(0.5 - 0.8 * x)) AS y
        FROM generate_series(1, 30000) i, normal('x', i) x) r GROUP BY sample) m (model), bayes.coefficients(model)
WHERE variable = 'x';

-- The functions that take any classifier.
SELECT near((bayes.evaluate(model('ordinal'), c) ->> 'log_loss')::float8, 773.965744 / 600, 1e-8) FROM choices c;
SELECT count(*), avg(log_loss) BETWEEN 376.4 / 600 AND 0.65 AS held_out
FROM bayes.cross_validate('choices', 'logistic', 'yes', '{"columns": ["a", "b", "g"], "folds": 3}');
SELECT count(*) FROM bayes.drift(model('binary'), 'choices');
SELECT name, bayes.report(model) ~ '>Coefficients<' AS coefficients, bayes.report(model) ~ '>What each answer does<' AS effects
FROM models WHERE name IN ('ordinal', 'nominal') ORDER BY name;

SELECT error_of('SELECT ' || query) FROM unnest(ARRAY[
  $$bayes.coefficients(model('nominal'))$$,
  $$bayes.subsets(model('binary'))$$,
  $$bayes.explain(model('nominal'), '{}'::jsonb, '{"class": "x"}')$$,
  $$fit('grade', '{"ordinal": true}')$$,
  $$fit('yes', '{"ordinal": true, "intercept": false}')$$,
  $$fit('yes', '{"noise_sd": 1}')$$,
  $$bayes.logistic(c, 'yes') FROM choices c WHERE yes$$,
  $$bayes.logistic(r, 'y') FROM (SELECT i % 900 AS id, i % 7 AS y FROM generate_series(1, 9000) i) r$$,
  $$bayes.logistic(r, 'yes') FROM (SELECT yes, ARRAY[g] AS words FROM choices) r$$]) query;

-- Edited models.
SELECT error_of(format('SELECT bayes.summary(%L)', jsonb_populate_record(NULL::bayes.model, jsonb_set(to_jsonb(model),
  ARRAY['nodes', (array_position(variables(model), part) - 1)::text, 'params'] || place, value))))
FROM (SELECT model('ordinal')) m (model), (VALUES ('thresholds', '{0}'::text[], '9'::jsonb), ('posterior', '{0}', '-1'),
     ('design', '{}', '[1]')) e (part, place, value);

\i sql/include/end.sql
