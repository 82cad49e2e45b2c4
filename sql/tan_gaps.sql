-- The shortcuts for a TAN: its class on rows with gaps, and its drivers. The plain way is by the
-- likelihood of the row with each class filled in, which takes the junction tree.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE FUNCTION plain(m bayes.model, evidence jsonb) RETURNS TABLE (class text, probability float8)
LANGUAGE sql AS $$
  SELECT class, CASE WHEN max(l) OVER () > '-Infinity' THEN weight / sum(weight) OVER () END
  FROM (SELECT *, CASE WHEN l > max(l) OVER () - 700 THEN exp(l - max(l) OVER ()) ELSE 0 END AS weight
        FROM unnest((node(m, 'y')).states) class,
             bayes.log_likelihood(m, evidence || jsonb_build_object('y', class)) l) w
$$;

-- A chain with a fork, a constant and an empty column. Without smoothing, many cells are zero.
CREATE TABLE d AS
SELECT k, y, a, b, c, (c + pick('d', i, 2)) % 3 AS d, (b + y * pick('e', i, 2)) % 4 AS e, pick('f', i, 2) AS f,
       'same' AS constant, NULL::text AS empty, c + y + normal('x', i) AS x, i
FROM unnest('{2,4,5,9}'::int[]) k, generate_series(1, 400) i, pick('y', i, k) y,
     LATERAL (SELECT (y + pick('a', i, 3)) % 4) a (a), LATERAL (SELECT (a + pick('b', i, 2)) % 5) b (b),
     LATERAL (SELECT (b + y % 2 + pick('c', i, 2)) % 3) c (c);
CREATE TABLE models AS
SELECT k, options, bayes.tan(d.*, 'y', options || '{"exclude": ["k", "i", "x"]}') AS m
FROM d, unnest(ARRAY['{}', '{"alpha": 0}', '{"per_class": true}', '{"per_class": true, "alpha": 0}']::jsonb[]) options
GROUP BY k, options;

-- Every pattern of gaps, on rows from the data and on rows that may be impossible.
CREATE TABLE rows AS
SELECT k, (SELECT coalesce(jsonb_object_agg(name, CASE WHEN i <= 64 THEN to_jsonb(d.*) -> name
                                                       ELSE to_jsonb(pick(name, i + 1000, 2)) END), '{}')
           FROM unnest('{a,b,c,d,e,f}'::text[]) WITH ORDINALITY n (name, place) WHERE i >> place::int - 1 & 1 = 1) AS evidence
FROM d WHERE i <= 128;
SELECT options, agree(concat_ws(' ', k, class, evidence), bayes.probability(m, evidence, class), probability, 1e-12),
       bool_or(probability = 0) AS some_ruled_out, bool_or(probability IS NULL) AS some_impossible
FROM models JOIN rows USING (k), plain(m, evidence) GROUP BY options ORDER BY options::text COLLATE "C";

-- Underflow. A gap has n answers below it, each with probability p in class 0 and 2p in class 1. An
-- answer elsewhere can make up for them. The odds of class 1 are 2 ^ n, times that answer's ratio.
CREATE FUNCTION hub(n int, p0 float8, p1 float8, other0 float8, other1 float8) RETURNS bayes.model
LANGUAGE sql AS $$
  SELECT (m.format, m.kind, 'y', m.nodes, m.meta)::bayes.model FROM (SELECT bayes.assemble(node) AS model FROM (
    VALUES (bayes.cpt('y', '{0,1}', '{}', '{0.5,0.5}')), (bayes.cpt('gap', '{0,1}', '{y}', '{0.3,0.7,0.6,0.4}')),
           (bayes.cpt('other', '{0,1}', '{y}', ARRAY[1 - other0, other0, 1 - other1, other1]))
    UNION ALL
    SELECT bayes.cpt('q' || i, '{0,1}', '{y,gap}', ARRAY[1 - p0, p0, 1 - p0, p0, 1 - p1, p1, 1 - p1, p1])
    FROM generate_series(1, n) i) nodes (node)) a, LATERAL (SELECT (a.model).*) m
$$;
SELECT name, bayes.probability(hub(n, p0, p1, other0, other1),
         (SELECT jsonb_object_agg('q' || i, 1) || '{"other": 1}' FROM generate_series(1, n) i), '1')::numeric(10, 9)
FROM (VALUES ('small: 4 to 1', 2, 1e-75, 2e-75, 0.5, 0.5),
             ('nearly lost: 8 to 1', 3, 1e-107, 2e-107, 0.5, 0.5),
             ('both lost: 16 to 1', 4, 1e-100, 2e-100, 0.5, 0.5),
             ('one lost, but made up for: 1 to 1', 2, 1e-170, 1e-20, 1, 1e-300),
             ('one truly impossible', 2, 0, 0.1, 0.5, 0.5)) c (name, n, p0, p1, other0, other1);

-- So many gaps that the product of their likelihoods would underflow: 0.01 ^ 300 in class 0. The odds
-- of class 1 are 1.001 ^ 300, or 1.349656.
SELECT bayes.probability((m.format, m.kind, 'y', m.nodes, m.meta)::bayes.model,
         (SELECT jsonb_object_agg('q' || i, 1) FROM generate_series(1, 300) i), '1')::numeric(7, 6)
FROM (SELECT bayes.assemble(node) AS model FROM (
        SELECT bayes.cpt('y', '{0,1}', '{}', '{0.5,0.5}')
        UNION ALL
        SELECT unnest(ARRAY[bayes.cpt('gap' || i, '{0,1}', '{y}', '{0.5,0.5,0.5,0.5}'),
                            bayes.cpt('q' || i, '{0,1}', ARRAY['y', 'gap' || i], '{1,0,0.98,0.02,1,0,0.97998,0.02002}')])
        FROM generate_series(1, 300) i) nodes (node)) a, LATERAL (SELECT (a.model).*) m;

-- What a number tells alone is the mean divergence over the drawn rows. Here the mean is an integral
-- over a grid, so the two agree within the error of 20,000 draws.
CREATE TABLE mixed AS
SELECT options, bayes.tan(t, 'y', options) AS m
FROM (SELECT y, a, b, c, x, x + normal('z', i) / 2 AS z FROM d WHERE k = 2) t,
     unnest(ARRAY['{}', '{"per_class": true}']::jsonb[]) options
GROUP BY options;
SELECT bool_and(cardinality((node(m, 'c')).parents) = 2
                AND 'c' = ANY ((node(m, 'x')).parents) AND 'x' = ANY ((node(m, 'z')).parents)) AS below_two_tables
FROM mixed WHERE options = '{}';
SELECT agree(variable, information, (
         SELECT sum(0.1 * exp(bayes.log_likelihood(m, evidence)) * probability * ln(probability / bayes.probability(m, '{}', class)))
         FROM generate_series(-6, 9, 0.1) v, jsonb_build_object(variable, v) evidence, plain(m, evidence)), 0.003)
FROM mixed, bayes.drivers(m) WHERE variable IN ('x', 'z');

-- With another target, the information comes from the tables: for all variables at once, or by the
-- states of either one. It must be that of each pair's joint distribution.
SELECT agree(concat_ws(' ', options, target, variable), information, (
         SELECT sum(exp(pair) * (pair - bayes.log_likelihood(m, one) - bayes.log_likelihood(m, other)))
         FROM unnest((node(m, target)).states) s, unnest((node(m, variable)).states) t,
              jsonb_build_object(target, s) one, jsonb_build_object(variable, t) other,
              bayes.log_likelihood(m, one || other) pair WHERE pair > '-Infinity'))
FROM models, unnest('{b,d,f}'::text[]) target, bayes.drivers(m, jsonb_build_object('target', target, 'samples', 2))
WHERE k = 5;

\i sql/include/end.sql
