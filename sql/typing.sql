-- short_form and scorecard, against predict on the answers that a form keeps.
\i sql/include/begin.sql
\i sql/include/segments.sql
SET client_min_messages = warning;

-- By hand: "a" has probability 0.4 overall, 0.5 in p and 0.25 in q. "w" = a rules q out.
CREATE TABLE tiny AS SELECT bayes.assemble(n, 'y') AS m FROM unnest(ARRAY[
  bayes.cpt('y', '{p,q}', '{}', '{0.6,0.4}'), bayes.cpt('x', '{a,b}', '{y}', '{0.5,0.5,0.25,0.75}'),
  bayes.cpt('w', '{a,b}', '{y}', '{0.5,0.5,0,1}')]) n;
SELECT class, variable, state, term, round(exp(points)::numeric, 4) AS times FROM tiny, bayes.scorecard(m);

CREATE TABLE people AS SELECT *, 1 + pick('n', i, 3) AS n, uniform('share', i) ^ truth AS share,
  truth + pick('r1', i, 3) AS r1, truth + pick('r2', i, 3) AS r2, truth + pick('r3', i, 3) AS r3,
  ARRAY['w' || truth, 'w' || pick('said', i, 4), 'w0'] AS said,
  ARRAY['t' || pick('ticked', i, truth + 1), 'u' || pick('other', i, 2)] AS ticked FROM planted WHERE i <= 300;
\set items '"columns": ["a", "b", "c", "d", "e", "f"'
CREATE TABLE models (name, m) AS
  SELECT 'classes', classes('questions', 3) UNION ALL
  SELECT 'gaps as states', classes('questions', 3, '{"missing_as_state": ["a", "c"]}') UNION ALL
  SELECT 'with a number', classes('mixed', 3) UNION ALL
  SELECT 'ordinal', classes('people', 3, '{"columns": ["a", "c", "r*"], "ordinal": ["r*"], "restarts": 2}') UNION ALL
  SELECT 'style', classes('people', 3, '{"columns": ["a", "c", "r*"], "ordinal": ["r*"], "restarts": 2, "response_style": true}') UNION ALL
  SELECT 'covariates', classes('mixed', 3, '{"covariates": ["x", "f"]}') UNION ALL
  SELECT 'naive_bayes', bayes.naive_bayes(r, 'truth', '{"exclude": ["i", "n", "r*"], "proportions": ["share"], "sets": ["ticked"],
    "class_prior": {"1": 0.2, "2": 0.2, "3": 0.6}}') FROM people r UNION ALL
  SELECT 'tan', bayes.tan(r, 'truth', ('{' || :'items' || ']}')::jsonb) FROM people r UNION ALL
  SELECT 'per_class', bayes.tan(r, 'truth', ('{' || :'items' || '], "per_class": true}')::jsonb) FROM people r UNION ALL
  SELECT 'a linked pair', bayes.network(r, '{"a": ["truth"], "b": ["truth", "a"], "c": ["truth"], "truth": ["e"]}', '{"target": "truth"}') FROM people r;
CREATE FUNCTION model(text) RETURNS bayes.model RETURN (SELECT m FROM models WHERE name = $1);
CREATE FUNCTION only_these(r jsonb, variables text[]) RETURNS jsonb
RETURN (SELECT coalesce(jsonb_object_agg(v, r -> v), '{}') FROM unnest(variables) v);

-- The points give the model's probabilities, for every kind of column and with gaps.
CREATE FUNCTION times(r jsonb, variable text, term text, state text) RETURNS float8 RETURN CASE
  WHEN term = 'bias' THEN 1
  WHEN jsonb_typeof(r -> variable) = 'null' THEN 0
  WHEN jsonb_typeof(r -> variable) = 'array' AND term <> 'known'
    THEN (SELECT count(*) FROM jsonb_array_elements_text(r -> variable) item WHERE item = state)
  ELSE CASE term WHEN 'has' THEN (r ->> variable = state)::int WHEN 'known' THEN 1
    WHEN 'x' THEN (r -> variable)::float8 WHEN 'x^2' THEN (r -> variable)::float8 ^ 2
    WHEN 'ln(x)' THEN ln((r -> variable)::float8) WHEN 'ln(1-x)' THEN ln(1 - (r -> variable)::float8) END END;
SELECT name, variables, agree(i || ' ' || class, got, bayes.probability(m, only_these(r, variables), class))
FROM (SELECT *, exp(total) / sum(exp(total)) OVER (PARTITION BY name, variables, i) AS got
      FROM (VALUES ('classes', '{a,b,c,d,e,f}'::text[]), ('classes', '{e,a}'), ('classes', '{}'), ('with a number', '{a,x}'),
                   ('covariates', '{a,c}'), ('covariates', '{a,f}'), ('covariates', '{a,x}'), ('covariates', '{a,b,c,d,e,f,x}'),
                   ('naive_bayes', '{a,x,share,said,ticked}'), ('a linked pair', '{b,c,e}'), ('per_class', '{d}'),
                   ('ordinal', '{c,r1,r2}'), ('style', '{c,r1}')) v (name, variables)
        JOIN models USING (name), (SELECT i, to_jsonb(p) AS r FROM people p WHERE i <= 50 AND share > 1e-6) p,
        LATERAL (SELECT class, sum(points * times(r, variable, term, state)) AS total
                 FROM bayes.scorecard(m, jsonb_build_object('variables', variables)) GROUP BY 1) t) s
GROUP BY 1, 2 ORDER BY 1, 2;
SELECT array_agg(DISTINCT variable) FROM bayes.scorecard(model('naive_bayes'), '{"variables": ["s*", "share"]}');

-- Each step's agreement is that of predict, overall and in each class, and no other question does better.
CREATE FUNCTION agreement(m bayes.model, variables text[], within text DEFAULT NULL) RETURNS float8
RETURN (SELECT sum(n * (bayes.predict(m, only_these(to_jsonb(p), variables)) = bayes.predict(m, p))::int)::float8 / sum(n)
        FROM people p WHERE within IS NULL OR within = bayes.predict(m, p));
CREATE TABLE forms AS SELECT name, m, f.*, array_agg(variable) OVER (PARTITION BY name ORDER BY step) AS asked
FROM models, bayes.short_form(m, 'people', '{"weight": "n"}') f;
SELECT name, agree(variable, agreement, agreement(m, asked)) AS overall,
       agree(variable, (by_class -> '2')::float8, agreement(m, asked, '2')) AS class_2, max(agreement) AS at_best
FROM forms GROUP BY 1 ORDER BY 1;
SELECT name, agree(variable, agreement, (SELECT max(agreement(f.m, f.asked[1:f.step - 1] || later.variable))
                                         FROM forms later WHERE later.name = f.name AND later.step >= f.step))
FROM forms f WHERE step <= 3 GROUP BY 1 ORDER BY 1;

-- Weights count as repeated rows, in any order; a subgroup as a filter.
CREATE FUNCTION form(name text, source regclass, options jsonb DEFAULT '{}') RETURNS jsonb
RETURN (SELECT jsonb_agg(f ORDER BY step) FROM bayes.short_form(model(name), source, options) f);
CREATE VIEW repeated AS SELECT p.* FROM people p, generate_series(1, n) ORDER BY x;
CREATE VIEW scaled AS SELECT *, n / 7.0 AS wt, i <= 100 AS early FROM people;
CREATE VIEW early AS SELECT * FROM people WHERE i <= 100;
SELECT compare(form('classes', 'people', '{"weight": "n"}'), form('classes', 'repeated')) AS frequencies,
       compare(form('classes', 'scaled', '{"sampling_weight": "wt"}'), form('classes', 'repeated')) AS sampling,
       compare(form('classes', 'scaled', '{"subgroup": "early", "strata": "truth"}'), form('classes', 'early')) AS subgroup;

SELECT array_agg(variable ORDER BY step) AS asked
FROM bayes.short_form(model('with a number'), 'people', '{"include": ["f", "b"], "exclude": ["a", "c", "d", "e"]}');
SELECT count(*) AS steps FROM bayes.short_form(model('classes'), 'people', '{"steps": 2}');
SELECT count(*) AS steps FROM bayes.short_form(model('classes'), 'people', '{"steps": 2, "include": ["*"]}');

-- With many distinct rows a sample chooses, but all are measured. The number tells most.
CREATE TABLE many AS SELECT a, b, c, d, e, f, x + normal('more' || copy, i) / 10 AS x FROM planted, generate_series(1, 8) copy;
SET bayes.max_memory = '1MB';
SELECT variable, near(agreement, (SELECT avg((bayes.predict(m, r) = bayes.predict(m, jsonb_build_object('x', x)))::int) FROM many r))
FROM model('with a number') m, bayes.short_form(m, 'many', '{"steps": 1}');
RESET bayes.max_memory;

-- No one answer outweighs the large class, so the more telling question goes first.
CREATE TABLE rare AS SELECT bayes.assemble(n, 'y') AS m FROM unnest(ARRAY[
  bayes.cpt('y', '{p,q}', '{}', '{0.9,0.1}'), bayes.cpt('weak', '{0,1}', '{y}', '{0.8,0.2,0.4,0.6}'),
  bayes.cpt('strong', '{0,1}', '{y}', '{0.9,0.1,0.2,0.8}')]) n;
CREATE TABLE cells (weak, strong, n) AS VALUES (0, 0, 656), (0, 1, 104), (1, 0, 174), (1, 1, 66);
SELECT step, variable, agreement, by_class FROM rare, bayes.short_form(m, 'cells', '{"weight": "n"}');

RESET client_min_messages;
SELECT count(*) FROM bayes.short_form(classes('(SELECT a, b, c, d, e, f, n FROM people)', 2, '{"weight": "n"}'), 'people');
SELECT count(*) FROM bayes.scorecard(model('covariates'));
SET client_min_messages = error;
CREATE VIEW nobody AS SELECT * FROM people WHERE false;
SELECT error_of('SELECT bayes.' || call) FROM (VALUES
  ($$scorecard(model('a linked pair'))$$),
  ($$scorecard(model('style'))$$),
  ($$scorecard(model('classes'), '{"variables": ["aa"]}')$$),
  ($$scorecard(model('classes'), '{"variables": ["class"]}')$$),
  ($$scorecard(bayes.naive_bayes(r, 'truth', '{"columns": ["ticked"], "sets": ["ticked"], "alpha": 0}')) FROM (SELECT truth, ARRAY['t' || truth] AS ticked FROM people) r$$),
  ($$scorecard(bayes.network(r, '{"x": ["truth", "a"]}', '{"target": "truth"}'), '{"variables": ["x"]}') FROM people r$$),
  ($$scorecard(bayes.logistic(r, 'truth', '{"columns": ["x"]}')) FROM people r$$),
  ($$short_form(model('with a number'), 'questions')$$),
  ($$short_form(model('classes'), 'nobody')$$),
  ($$short_form(model('classes'), 'people', '{"steps": 0}')$$)) c (call);

\i sql/include/end.sql
