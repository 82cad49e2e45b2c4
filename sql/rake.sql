-- Raking. The weights are worked out again by iterative proportional fitting in SQL.
\i sql/include/begin.sql

CREATE TABLE s AS
SELECT i, chr(97 + a) AS a, (a + pick('b', i, 4)) % 5 > 1 AS b, (pick('c', i, 3) + 1)::float8 AS c, 1 + 3 * uniform('w', i) AS w, 1 + i % 3 AS n
FROM generate_series(1, 400) i, pick('a', i, 3) a;
CREATE FUNCTION margins() RETURNS jsonb IMMUTABLE
RETURN '{"a": {"a": 500, "b": 300, "c": 200}, "b": {"true": 450, "false": 550}, "c": {"1": 250, "2": 250, "3": 500}}'::jsonb;
CREATE TABLE by_hand AS SELECT i, a, b::text, c::text, w FROM s;
DO $$
DECLARE
  name text;
BEGIN
  FOR name IN SELECT jsonb_object_keys(margins()) FROM generate_series(1, 40) LOOP
    EXECUTE format('UPDATE by_hand h SET w = w * (margins() -> %1$L -> state)::float8 / total
                    FROM (SELECT %1$I, sum(w) FROM by_hand GROUP BY 1) t (state, total) WHERE h.%1$I = state', name);
  END LOOP;
END $$;

CREATE TABLE raked AS SELECT bayes.rake(s, margins(), '{"sampling_weight": "w"}') AS model FROM s;
SELECT agree(i::text, bayes.raked_weight(model, s), h.w) FROM raked, s JOIN by_hand h USING (i);
SELECT near(((model).meta -> 'design_effect')::float8, effect) AS effect, near(effective_size, 400 / effect) AS effective_size, converged
FROM raked, bayes.summary(model), (SELECT 400 * sum(w * w) / sum(w) ^ 2 AS effect FROM by_hand) h;
SELECT variable, state, probability::numeric(7, 6), lower FROM raked, bayes.tables(model) WHERE variable = 'a';

-- Equal starting weights are no mistake.
SELECT (bayes.rake(e, margins(), '{"sampling_weight": "w"}')).kind FROM (SELECT a, b, c, 2.0 AS w FROM s) e;
SET client_min_messages = warning;

-- The order of the rows, a design, jsonb rows, and the spelling of values change nothing.
CREATE VIEW untidy AS SELECT i, CASE WHEN i % 2 = 0 THEN upper(a) || ' ' ELSE a END AS a, initcap(b::text) AS b, c, w FROM s;
SELECT compare(model, (SELECT bayes.rake(s, margins(), '{"sampling_weight": "w", "cluster": "n"}' ORDER BY w) FROM s), 'iterations') FROM raked;
SELECT agree(i::text, bayes.raked_weight((SELECT bayes.rake(to_jsonb(s), margins(), '{"sampling_weight": "w"}') FROM s), to_jsonb(s)), h.w)
FROM s JOIN by_hand h USING (i);
SET client_min_messages = error;
SELECT agree(i::text, bayes.raked_weight((SELECT bayes.rake(u, margins(), '{"sampling_weight": "w"}') FROM untidy u), u), h.w)
FROM untidy u JOIN by_hand h USING (i);
SET client_min_messages = warning;

-- Shares, even rounded ones, give a mean of 1. A frequency is that many rows.
SELECT a, round(sum(bayes.raked_weight((SELECT bayes.rake(s, '{"a": {"a": 0.33, "b": 0.33, "c": 0.33}}') FROM s), s))::numeric * 3, 6) AS thrice
FROM s GROUP BY a ORDER BY a;
SELECT agree(i::text, bayes.raked_weight((SELECT bayes.rake(s, margins(), '{"weight": "n", "trim": [0.3, 3]}') FROM s), s),
             n * bayes.raked_weight((SELECT bayes.rake(s, margins(), '{"trim": [0.3, 3]}') FROM s, generate_series(1, n)), s)) FROM s;

-- Trimmed weights reach their bounds, of 0.2 and 3.2 times the mean of 2.5, and still meet the margins.
CREATE FUNCTION weighted(options jsonb) RETURNS TABLE (a text, b boolean, weight numeric) LANGUAGE sql AS $$
  SELECT a, b, bayes.raked_weight((SELECT bayes.rake(s, margins(), options) FROM s), s)::numeric FROM s
$$;
SELECT a, b, round(sum(weight), 5) AS total, CASE grouping(a, b) WHEN 3 THEN ARRAY[min(weight), max(weight)] END AS bounds
FROM weighted('{"sampling_weight": "w", "trim": [0.2, 3.2]}') GROUP BY GROUPING SETS (a, b, ()) ORDER BY a, b;

-- Bounds that are too tight name a margin, and still hold, as does the total.
SELECT round(sum(weight), 5) AS total, min(weight), max(weight) FROM weighted('{"trim": [0.9, 1.1]}');

-- A quarter of the rows lack "a", and keep a quarter of the weight.
CREATE VIEW gappy AS SELECT CASE WHEN i % 4 > 0 THEN a END AS a, b, c FROM s;
RESET client_min_messages;
SELECT a, round(sum(bayes.raked_weight((SELECT bayes.rake(g, margins()) FROM gappy g), g))::numeric, 5) FROM gappy g GROUP BY a ORDER BY a;
SET client_min_messages = warning;
SELECT w < 2 AS light, round(sum(bayes.raked_weight((SELECT bayes.rake(s, '{"w": {"<2": 70, ">=2": 30}}', '{"bins": {"w": [2]}}') FROM s), s))::numeric, 5)
FROM s GROUP BY 1 ORDER BY 1;

-- Mistakes.
CREATE VIEW faulty AS SELECT *, a AS twin, nullif(w, (SELECT min(w) FROM s)) AS lost, 0 AS nothing FROM s;
SELECT error_of(format('SELECT bayes.rake(f, %L, %L) FROM faulty f', margins, options)) FROM (VALUES
  ('{}', '{}'), ('{"a": [1]}', '{}'), ('{"a": {"a": "half"}}', '{}'), ('{"A": {"a": 1}}', '{}'), ('{"a": {"a": 0.5, "b": 0.3}}', '{}'),
  ('{"a": {"a": 0.5, "b": 0.5}}', '{}'), ('{"a": {"a": 0.4, "b": 0.3, "c": 0.2, "d": 0.1}}', '{}'),
  ('{"a": {"a": 5, "b": 3, "c": 2}, "b": {"true": 0.5, "false": 0.5}}', '{}'),
  ('{"a": {"a": 5, "b": 3, "c": 2}, "twin": {"a": 3, "b": 5, "c": 2}}', '{}'),
  (margins(), '{"trim": [3, 0.3]}'), (margins(), '{"sampling_weight": "lost"}'), (margins(), '{"sampling_weight": "nothing"}'),
  (margins(), '{"sampling_weight": "c"}')) v (margins, options);
SELECT error_of(format('SELECT bayes.raked_weight(model, r) FROM raked, (SELECT %s FROM s) r', columns))
FROM unnest(ARRAY['a, b, w', $$'z' AS a, b, c, w$$, 'NULL::text AS a, b, c, w', 'a, b, c, -1 AS w']) columns;
SELECT error_of($$SELECT bayes.raked_weight((SELECT bayes.naive_bayes(s, 'a') FROM s), s) FROM s$$);
\i sql/include/end.sql
