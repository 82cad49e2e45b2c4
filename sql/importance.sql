-- importance, against Shapley values that are worked out from a regression on every set of columns.
\i sql/include/begin.sql

CREATE TABLE d AS
SELECT i, a, b, c, g, 1 + pick('w', i, 3) AS w, 'place ' || pick('n', i, 150) AS noise,
       CASE WHEN i % 60 = 0 THEN md5(i::text) END AS other,
       a + 0.5 * b - 0.7 * c + (g = 'q')::int + normal('e', i) AS y
FROM generate_series(1, 600) i, normal('a', i) a, LATERAL (SELECT 0.6 * a + normal('b', i) AS b,
  normal('c', i) AS c, chr(112 + pick('g', i, 3)) AS g) r;
CREATE FUNCTION shares(query text, options jsonb DEFAULT '{}', level float8 DEFAULT 0.95)
RETURNS TABLE (variable text, share float8, lower float8, upper float8, direction int, base float8)
LANGUAGE plpgsql AS $$ BEGIN
  RETURN QUERY EXECUTE format('SELECT * FROM bayes.importance((SELECT bayes.linear(t, ''y'', $1) FROM (%s) t), $2)', query)
    USING options, jsonb_build_object('level', level);
END $$;

-- Adjusted R squared of the terms x on the target y, by Gram and Schmidt on the rows.
CREATE FUNCTION adjusted(terms text[], source text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
  p int := cardinality(terms);
  result float8;
BEGIN
  EXECUTE format('CREATE TEMP TABLE left_over AS SELECT y, ARRAY[%s]::float8[] AS x FROM %s', array_to_string(terms || '{y}', ', '), source);
  FOR j IN 1..p LOOP
    FOR later IN j + 1..p + 1 LOOP
      UPDATE left_over SET x[later] = x[later] - x[j] * (SELECT regr_slope(x[later], x[j]) FROM left_over);
    END LOOP;
  END LOOP;
  SELECT 1 - var_pop(x[p + 1]) / var_pop(y) * (count(*) - 1) / (count(*) - 1 - p) INTO result FROM left_over;
  DROP TABLE left_over;
  RETURN result;
END $$;
CREATE TABLE players (variable text, bit int, terms text[]);
INSERT INTO players VALUES ('a', 1, '{a}'), ('b', 2, '{b}'), ('c', 4, '{c}'), ('g', 8, $${(g = 'q')::int, (g = 'r')::int}$$);
CREATE TABLE worths AS
SELECT s, bit_count(s::bit(4)) AS size, adjusted(ARRAY(SELECT unnest(terms) FROM players WHERE s & bit > 0), 'd') AS worth
FROM generate_series(0, 15) s;
CREATE TABLE truth AS
SELECT variable, sum((joined.worth - w.worth) * factorial(w.size) * factorial(3 - w.size) / 24)
  / (SELECT worth FROM worths WHERE s = 15) AS expected
FROM players JOIN worths w ON w.s & bit = 0 JOIN worths joined ON joined.s = w.s + bit GROUP BY variable;
SELECT agree(variable, share, expected) FROM truth FULL JOIN shares('SELECT y, a, b, c, g FROM d') USING (variable);
SELECT variable, share::numeric(3, 2), lower < share AND share < upper AS inside, direction, base FROM shares('SELECT y, a, b, c, g FROM d');

-- Noise, a rare open answer and a constant get nothing and take nothing. Units change nothing.
SELECT agree(variable, share, coalesce(expected, 0), 1e-6), max(upper) FILTER (WHERE expected IS NULL) < 0.2 AS bounded
FROM truth FULL JOIN shares('SELECT y * 1e40 AS y, a + 1e6 AS a, b * 1e-40 AS b, c, g, noise, other, 0.1::float8 AS same FROM d',
  '{"missing_as_state": ["other"]}') USING (variable);

-- Frequencies are repeated rows. Uneven sampling weights, and a higher level, widen the intervals.
SELECT compare((SELECT jsonb_agg(s) FROM shares('SELECT y, a, b, g, w FROM d', '{"weight": "w"}') s),
               (SELECT jsonb_agg(s) FROM shares('SELECT y, a, b, g FROM d, generate_series(1, w)') s), tolerance => 1e-6);
SELECT bool_and(s.upper - s.lower > 1.2 * (f.upper - f.lower)) AS sampling, bool_and(h.lower < f.lower AND h.upper > f.upper) AS level, min(s.base) AS base
FROM shares('SELECT y, a, b, c, w FROM d', '{"weight": "w"}') f
JOIN shares('SELECT y, a, b, c, w FROM d', '{"sampling_weight": "w"}') s USING (variable)
JOIN shares('SELECT y, a, b, c, w FROM d', '{"weight": "w"}', 0.99) h USING (variable);

-- Twins split the credit. A column that only clears another of its error has a share too.
SELECT variable, share::numeric(3, 2), direction FROM shares('SELECT a + 0.01 * c AS y, a, -a AS twin FROM d');
SELECT variable, share > 0.1 AS counts, direction FROM shares($$SELECT a + 0.3 * normal('e', i) AS y, a + c AS blurred, c FROM d$$);

-- Directions: a scale, a U, unordered states, yes and no, a boolean, and a sign that others reverse.
SELECT variable, direction, base FROM shares($$
  SELECT 0.5 * scale + 0.5 * (u - 2) ^ 2 + (g = 'q')::int + (said = 'Yes')::int - flag::int + 3 * a - b + normal('e', i) AS y,
         CASE WHEN i > 100 THEN scale END AS scale, u, g, said, flag, a, b
  FROM d, pick('s', i, 5) scale, pick('u', i, 5) u, LATERAL (SELECT (ARRAY['No', 'Yes'])[1 + i % 2] AS said, i % 3 = 0 AS flag) r$$,
  '{"missing_as_state": ["scale"]}') ORDER BY variable;

-- Orders are sampled among 40 columns. In a balanced design each column adds the same to any set, so
-- its share goes by its squared coefficient, and a twin has half.
CREATE TABLE wide AS
SELECT jsonb_object_agg('x' || j, x) || jsonb_build_object('twin', max(x) FILTER (WHERE j = 39), 'y', sum(x * sqrt(j + 20)), 'w', 1e6) AS r
FROM generate_series(0, 63) i, generate_series(1, 39) j, LATERAL (SELECT bit_count((i & j)::bit(6)) % 2 AS x) x GROUP BY i;
CREATE TABLE sampled AS SELECT * FROM bayes.importance((SELECT bayes.linear(r, 'y', '{"weight": "w", "continuous": ["y"]}') FROM wide));
SELECT agree(variable, share * 1560 / CASE WHEN variable IN ('x39', 'twin') THEN 29.5 ELSE substr(variable, 2)::int + 20 END, 1, 0.03),
       near(max(share) FILTER (WHERE variable = 'twin'), max(share) FILTER (WHERE variable = 'x39')) AS twins, near(sum(share), 1) AS whole
FROM sampled;

-- With 200 inputs the sample of orders is uneven, and copies are equal all the same.
SELECT near(min(share), max(share)) AS twins, min(share) > 0 AS count
FROM bayes.importance((SELECT bayes.linear(r, 'y', '{"weight": "w", "continuous": ["y"]}') FROM (
  SELECT jsonb_object_agg('x' || j, x) || jsonb_build_object('twin', max(x) FILTER (WHERE j = 1), 'y', sum(x * sqrt(j)), 'w', 1e6) AS r
  FROM generate_series(0, 255) i, generate_series(1, 199) j, LATERAL (SELECT bit_count((i & j)::bit(8)) % 2 AS x) x GROUP BY i) t))
WHERE variable IN ('x1', 'twin');

-- Coverage over 300 samples. With a and b correlated by 0.6 and y = a + 0.5 b - 0.7 c + noise, a
-- explains 1.69 alone and 0.64 last, b 1.21 and 0.16, and c always 0.49.
CREATE TABLE samples AS
SELECT i % 300 AS sample, a, b, c, a + 0.5 * b - 0.7 * c + 1.5 * normal('e', i) AS y
FROM generate_series(1, 45000) i, normal('a', i) a, normal('c', i) c, LATERAL (SELECT 0.6 * a + 0.8 * normal('b', i) AS b) b;
SELECT avg((value / 2.34 BETWEEN lower AND upper)::int) BETWEEN 0.93 AND 0.97 AS covers
FROM (SELECT bayes.linear(s, 'y', '{"exclude": ["sample"]}') AS m FROM samples s GROUP BY sample) fits, bayes.importance(m)
JOIN (VALUES ('a', 1.165), ('b', 0.685), ('c', 0.49)) v (variable, value) USING (variable);

-- The report shows the shares, or why it cannot.
SELECT regexp_replace(substring(bayes.report(bayes.linear(t, 'y'), '{"max_rows": 1}') FROM 'Key drivers.*?</table>'), '(<[^>]*>)+', ' ', 'g') FROM (SELECT y, a, b, c, g FROM d) t;
SELECT substring(bayes.report(bayes.linear(t, 'y', '{"noise_sd": 1}')) FROM 'Key drivers.*?</p>') FROM (SELECT y, a, b, c FROM d WHERE i < 5) t;

-- Nothing to explain, and what is refused.
SELECT * FROM shares($$SELECT normal('z', i) AS y, a, g, noise FROM d$$);
SELECT * FROM shares('SELECT 1.5 AS y, a FROM d');
SELECT count(*) FROM shares('SELECT y FROM d');
SELECT error_of($$SELECT shares('SELECT y, a, b, c FROM d WHERE i < 5', '{"noise_sd": 1}')$$);
SELECT error_of($$SELECT shares('SELECT y, a FROM d', level => 1)$$);
SELECT error_of($$SELECT bayes.importance(bayes.naive_bayes(t, 'g')) FROM (SELECT g, a FROM d) t$$);

\i sql/include/end.sql
