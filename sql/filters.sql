-- Evidence from a dashboard's filters: empty lists, and ranges of numbers.
\i sql/include/begin.sql

SET client_min_messages = warning;
CREATE TABLE t AS
SELECT y::text, a, round(x + 3)::int AS k, x, x + y + normal('z', i) AS z, CASE WHEN i % 9 > 0 THEN pick('b', i, 2) END AS b
FROM generate_series(1, 1500) i, pick('y', i, 2) y, chr(112 + y + pick('a', i, 2)) a, LATERAL (SELECT y + normal('x', i) AS x) x;
CREATE TABLE models (name, model) AS VALUES
  ('tan', (SELECT bayes.tan(t, 'y', '{"exclude": ["k"], "missing_as_state": ["b"]}') FROM t)),
  ('per class', (SELECT bayes.tan(t, 'y', '{"exclude": ["k"], "per_class": true}') FROM t)),
  ('average', (SELECT bayes.average(ARRAY[bayes.naive_bayes(r, 'y'), bayes.tan(r, 'y')]) FROM (SELECT y, a, x, z FROM t LIMIT 60) r)),
  ('binned', (SELECT bayes.naive_bayes(t, 'y', '{"bins": {"x": [0, 1, 2]}}') FROM t)),
  ('classifier', (SELECT bayes.classifier(t, 'y', '{"exclude": ["k"]}') FROM t)),
  ('logistic', (SELECT bayes.logistic(t, 'y', '{"columns": ["x"]}') FROM t)),
  ('linear', (SELECT bayes.linear(t, 'z', '{"columns": ["x"]}') FROM t));
RESET client_min_messages;
CREATE FUNCTION m(wanted text) RETURNS bayes.model STABLE RETURN (SELECT model FROM models WHERE name = wanted);
CREATE FUNCTION p(name text, evidence jsonb) RETURNS float8 STABLE RETURN bayes.probability(m(name), evidence, '1');

-- A filter that is not set is a question that was not asked, and not a gap.
SELECT agree(name || ' ' || unset, p(name, jsonb_build_object(key, unset) || '{"z": 1}'), p(name, '{"z": 1}'))
FROM unnest('{tan,binned,classifier}'::text[]) name, unnest('{y,a,b,x}'::text[]) key,
     unnest(ARRAY['[]', '{}', '{"min": null, "max": " "}']::jsonb[]) unset;

-- One range of a Gaussian, against the midpoint rule over single values.
CREATE VIEW grid AS
SELECT name, jsonb_build_object('a', 'q', 'x', jsonb_build_object('min', low, 'max', high)) AS ranged, x, e,
       exp(bayes.log_likelihood(model, e)) * width AS mass, bayes.probability(model, e, '1') AS p,
       bayes.expect(model, e, '{"target": "z"}') AS z
FROM models, (VALUES (0::float8, 1::float8), (-1, NULL), (NULL, 0.5), (7, 7.5), (1, 1.000001)) r (low, high),
  LATERAL (SELECT (coalesce(high, 8) - coalesce(low, -8)) / 1000 AS width) w, generate_series(0.5, 1000) i,
  LATERAL (SELECT coalesce(low, -8) + width * i AS x) x, jsonb_build_object('a', 'q', 'x', x) e
WHERE name IN ('tan', 'per class', 'average');
CREATE TABLE sums AS
SELECT name, ranged, sum(mass) AS mass, sum(mass * p) / sum(mass) AS p, sum(mass * z) / sum(mass) AS z,
       sum(mass * x) / sum(mass) AS x, sum(mass * x * x) / sum(mass) AS xx FROM grid GROUP BY 1, 2;
-- An average weighs its members' answers by fixed shares, so only its likelihood adds up.
SELECT agree(name || ranged, bayes.log_likelihood(m(name), ranged), ln(mass), 1e-4) AS likelihood,
       agree(name || ranged, p(name, ranged), p, 1e-4) FILTER (WHERE name <> 'average') AS class,
       agree(name || ranged, bayes.expect(m(name), ranged, '{"target": "z"}'), z, 1e-4) FILTER (WHERE name <> 'average') AS neighbour
FROM sums;
SELECT agree(name || ranged, mean, x, 1e-4) AS mean, agree(name || ranged, sd ^ 2, xx - x * x, 1e-4) AS variance
FROM sums, bayes.posterior(m(name), ranged) WHERE variable = 'x' AND name <> 'average';

-- Two linked ranges are approximate. Here the second is summed over by the midpoint rule.
SELECT agree(x::text, p('tan', jsonb_build_object('x', x, 'z', '{"min": 0, "max": 3}'::jsonb)), share, 0.002) FROM (
  SELECT x, sum(mass * p('tan', e)) / sum(mass) AS share
  FROM unnest(ARRAY['{"min": 0}', '{"min": -1, "max": 1}', '{"max": 0}']::jsonb[]) x, generate_series(0.005, 3, 0.01) z,
    jsonb_build_object('x', x, 'z', z) e, exp(bayes.log_likelihood(m('tan'), e)) mass GROUP BY x) s;

-- Bins and numeric states, against the same evidence written out.
SELECT agree(ranged::text, p(name, ranged), p(name, listed)) FROM (VALUES
  ('binned', '{"x": {"min": 0, "max": 2}}'::jsonb, '{"x": ["[0,1)", "[1,2)"]}'::jsonb),
  ('binned', '{"x": {"min": "0.75"}}', '{"x": {"[0,1)": 0.25, "[1,2)": 1, ">=2": 1}}'),
  ('binned', '{"x": {"min": 1, "max": 3}}', '{"x": ["[1,2)", ">=2"]}'),
  ('binned', '{"x": {"min": 1, "max": 1}}', '{"x": 1}'),
  ('binned', '{"k": {"min": 2, "max": 4}}', '{"k": [2, 3, 4]}'),
  ('tan', '{"b": {"min": 0}}', '{"b": [0, 1]}'),
  ('tan', '{"x": {"min": 1, "max": 1}}', '{"x": 1}'),
  ('classifier', '{"b": {"max": 0.2}}', '{"b": 0}')) c (name, ranged, listed);

-- Conditional models, against the share among the rows in the range.
SELECT agree(name || low, p(name, jsonb_build_object('x', jsonb_build_object('min', low, 'max', high))),
             (SELECT avg(y::int) FROM t WHERE x BETWEEN coalesce(low, -99) AND coalesce(high, 99)), 0.04)
FROM unnest('{classifier,logistic}'::text[]) name, (VALUES (0, 1), (1, NULL), (NULL, 0), (-1, 3)) r (low, high);

SELECT error_of(format('SELECT bayes.' || call, format('m(%L), %L', name, evidence))) FROM (VALUES
  ('predict(%s)', 'tan', '{"x": {"min": 2, "max": 1}}'), ('predict(%s)', 'tan', '{"x": {"min": "low"}}'),
  ('predict(%s)', 'tan', '{"x": {"max": "NaN"}}'), ('predict(%s)', 'tan', '{"x": {"from": 1}}'),
  ('predict(%s)', 'tan', '{"a": {"min": 1}}'), ('predict(%s)', 'binned', '{"k": {"min": 100}}'),
  ('explain(%s)', 'tan', '{"x": {"min": 1}}'), ('explain(%s)', 'classifier', '{"x": {"min": 1}}'),
  ('expect(%s)', 'linear', '{"x": {"min": 1}}'),
  ($$posterior(%s, '{"method": "gibbs"}')$$, 'tan', '{"x": {"min": 1}}')) c (call, name, evidence);
SELECT error_of($$SELECT bayes.sample(m('tan'), 1, '{"evidence": {"x": {"min": 1}}}')$$);

\i sql/include/end.sql
