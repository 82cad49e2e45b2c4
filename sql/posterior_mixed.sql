-- Questions with Gaussians and with a tree for each class; imputing typed rows.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- g is a or b. x given g has means 0, 2 and variance 1. z is 1 + 2x with variance 4.
CREATE TABLE hand AS SELECT bayes.assemble(n) AS m FROM unnest(ARRAY[bayes.cpt('g', '{a,b}', '{}', '{0.5,0.5}'),
  ROW('x', 'gaussian', '{}', '{g}', '{0,1,2,1}', '{}', '{}')::bayes.node,
  ROW('z', 'gaussian', '{}', '{x}', '{1,2,4}', '{}', '{}')::bayes.node]) n;
-- With no evidence, x has variance 1 + 1 and z has 4 * 2 + 4. Given z = 3 the classes are level, and x
-- has means 0.5, 1.5 and variance 0.5. Setting x to 2 leaves g alone; seeing it gives odds of e^2.
SELECT question, variable, state, round(probability::numeric, 6) AS p, round(mean::numeric, 6) AS mean,
       round((sd ^ 2)::numeric, 6) AS variance
FROM hand, (VALUES ('none', '{}'::jsonb, '{}'::jsonb), ('z', '{"z": 3}', '{}'), ('do', '{}', '{"do": {"x": 2}}'),
                   ('see', '{"x": 2}', '{}')) q (question, evidence, options), bayes.posterior(m, evidence, options);
-- Given z = 5 and b, x has the mean 2.
SELECT compare(bayes.most_probable(m, '{"z": 5}'), '{"g": "b", "x": 2, "z": 5}') FROM hand;
SELECT abs(avg((s -> 'x')::float8) - 1) < 0.03 AS mean, abs(var_pop((s -> 'x')::float8) - 0.75) < 0.04 AS variance
FROM hand, bayes.sample(m, 10000, '{"evidence": {"z": 3}}') s;

-- Both samplers agree with exact inference on learnt models of every shape.
CREATE TABLE models (name, m) AS
  SELECT 'tan', bayes.tan(r, 'y', '{"proportions": ["share"], "exclude": ["id"]}')
  FROM (SELECT *, uniform('share', id) ^ (1 + e) AS share FROM survey) r
  UNION ALL SELECT 'per class', bayes.tan(r, 'y', '{"per_class": true}') FROM survey r;
SELECT name, method, count(*), bool_and(abs(coalesce(s.probability - e.probability, s.mean - e.mean)) < 5 * s.standard_error) AS within,
       max(abs(s.sd / e.sd - 1)) < 0.06 AS spread
FROM models, unnest('{likelihood_weighting,gibbs}'::text[]) method, bayes.posterior(m, '{"z": 4, "c": true}') e,
     bayes.posterior(m, '{"z": 4, "c": true}', jsonb_build_object('method', method, 'samples', 20000)) s
WHERE (e.variable, e.state) IS NOT DISTINCT FROM (s.variable, s.state) GROUP BY 1, 2 ORDER BY 1, 2;

-- impute keeps answers, fills with the likeliest world, and its draws do not depend on row order.
SELECT name, bool_and(filled IS NOT NULL AND to_jsonb(filled) @> jsonb_strip_nulls(to_jsonb(r))) AS kept,
       bool_and(labels(filled) - 'id' - 'x' - 'z' = bayes.most_probable(m, r) - 'x' - 'z') AS likeliest
FROM (SELECT name, m, r, bayes.impute(m, r) AS filled FROM models, survey r WHERE name = 'per class') i GROUP BY name;
CREATE FUNCTION drawn(direction int, seed int) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(filled::text, '' ORDER BY (filled).id) FROM (
    SELECT bayes.impute((SELECT m FROM models WHERE name = 'per class'), r, jsonb_build_object('draw', true, 'seed', seed)) AS filled
    FROM (SELECT r FROM survey r ORDER BY direction * id OFFSET 0) ordered) i $$;
SELECT drawn(1, 1) = drawn(-1, 1) AS any_order, drawn(1, 1) <> drawn(1, 2) AS seeded;

-- Codes and blanks are gaps; an unseen answer is not. A mean of 2.6 is rounded for an integer column.
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE typed (q text, n int, day date, mood mood, age float8, note text);
INSERT INTO typed SELECT 'yes', 2 + i / 3, '2020-02-03', 'glad', i FROM generate_series(1, 5) i;
CREATE TABLE typed_model AS SELECT bayes.chow_liu(t,
  '{"continuous": ["n"], "missing": ["refused"], "bins": {"age": [3]}, "exclude": ["note"]}') AS m FROM typed t;
SELECT to_jsonb(bayes.impute(m, ROW(q, NULL, NULL, NULL, NULL, NULL)::typed))
FROM typed_model, unnest('{refused," ",maybe}'::text[]) q;
\i sql/include/end.sql
