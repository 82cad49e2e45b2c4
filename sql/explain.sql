-- explain, drivers and boundary, against brute force and the scoring functions.
\i sql/include/begin.sql
\i sql/include/networks.sql
\i sql/include/survey.sql
SET client_min_messages = warning;

-- By hand: prior 0.6 : 0.4, then 0.5 / 0.25 for "a".
CREATE TABLE tiny AS SELECT bayes.assemble(n, 'y') AS m FROM unnest(ARRAY[
  bayes.cpt('y', '{p,q}', '{}', '{0.6,0.4}'), bayes.cpt('x', '{a,b}', '{y}', '{0.5,0.5,0.25,0.75}'),
  bayes.cpt('w', '{a,b}', '{y}', '{0.5,0.5,0,1}')]) n;
SELECT variable, value, round(exp(contribution)::numeric, 6) AS odds, best, runner_up
FROM tiny, bayes.explain(m, '{"x": "a"}');
SELECT variable, value, contribution = 'Infinity' AS rules_out FROM tiny, bayes.explain(m, '{"x": "b", "w": "a"}');

-- The parts add up for every kind of model and column, with gaps.
CREATE TABLE mixed AS SELECT *, uniform('share', id) ^ (1 + e) AS share,
  ARRAY[a, d, d] AS said, ARRAY['b' || b, 'e' || e] AS ticked FROM survey;
\set mixed '{"exclude": ["id"], "proportions": ["share"], "sets": ["ticked"]'
CREATE TABLE models (name, m) AS
  SELECT 'naive_bayes', bayes.naive_bayes(r, 'y', (:'mixed' || '}')::jsonb) FROM mixed r UNION ALL
  SELECT 'tan', bayes.tan(r, 'y', (:'mixed' || '}')::jsonb) FROM mixed r UNION ALL
  SELECT 'per class', bayes.tan(r, 'y', (:'mixed' || ', "per_class": true}')::jsonb) FROM mixed r UNION ALL
  SELECT 'collider', bayes.network(r, '{"y": ["a", "b"], "c": ["y", "b"]}', '{"target": "y"}') FROM mixed r;
SELECT name, agree(id::text, total, ln(bayes.probability(m, r, best) / bayes.probability(m, r, runner_up))),
       bool_and(best = bayes.predict(m, r)) AS best_is_predicted
FROM models, mixed r,
     LATERAL (SELECT sum(contribution) AS total, min(best) AS best, min(runner_up) AS runner_up
              FROM bayes.explain(m, r)) e
GROUP BY name ORDER BY name;

-- Both kinds of information, from the joint table of random networks.
CREATE TABLE nets AS SELECT seed, random_network(seed, 5) AS nodes FROM generate_series(1, 4) seed;
CREATE TABLE worlds AS SELECT seed, j.* FROM nets, joint(nodes) j;
CREATE FUNCTION entropy(net int, names text[]) RETURNS float8 LANGUAGE sql AS $$
  SELECT -sum(p * ln(p)) FROM (SELECT sum(p) AS p FROM worlds WHERE seed = net
    GROUP BY ARRAY(SELECT world ->> name FROM unnest(names) name)) margin $$;
CREATE VIEW truth AS
  SELECT seed, variable,
         entropy(seed, '{v3}') + entropy(seed, ARRAY[variable]) - entropy(seed, ARRAY['v3', variable]) AS alone,
         entropy(seed, others || 'v3'::text) + entropy(seed, others || variable) - entropy(seed, others)
           - entropy(seed, '{v1,v2,v3,v4,v5}') AS given_others
  FROM nets, unnest('{v1,v2,v4,v5}'::text[]) variable, array_remove('{v1,v2,v4,v5}', variable) others;
CREATE TABLE net_models AS SELECT seed, (SELECT bayes.assemble(n, 'v3') FROM unnest(nodes) n) AS m FROM nets;
SELECT agree(variable, information, alone), agree(variable, conditional_information, given_others),
       max(standard_error)
FROM net_models JOIN truth t USING (seed), bayes.drivers(m) d (name, information, conditional_information)
WHERE name = variable;

-- A counted model gives the information of the unsmoothed pair, gaps or not.
SELECT name, agree(variable, information, (
    SELECT sum(n / total * ln(n * total / by_class / by_state)) FROM (
      SELECT count(*)::float8 AS n, sum(count(*)) OVER ()::float8 AS total,
             sum(count(*)) OVER (PARTITION BY y)::float8 AS by_class,
             sum(count(*)) OVER (PARTITION BY state)::float8 AS by_state
      FROM (SELECT y, labels(r) ->> variable AS state FROM answers r) pair
      WHERE y IS NOT NULL AND state IS NOT NULL GROUP BY y, state) cells))
FROM models, bayes.drivers(m, '{"samples": 50}') WHERE name <> 'collider' AND variable ~ '^[a-e]$'
GROUP BY name ORDER BY name;

-- Sampled, against an integral: two unit Gaussians 2 apart share 0.336831 nats with a fair class.
SELECT abs(information - 0.336831) < 4 * standard_error AS alone, standard_error BETWEEN 0.001 AND 0.003 AS error
FROM bayes.drivers((SELECT bayes.naive_bayes(t, 'y') FROM (VALUES (0, -1.0), (0, 1), (1, 1), (1, 3)) t (y, x)));

-- A question asked twice tells much alone, and little given its twin.
SELECT variable, information > 20 * conditional_information AS redundant
FROM bayes.drivers((SELECT bayes.tan(t, 'y', '{"alpha": 0.01}') FROM (SELECT y, a, a AS again FROM survey) t))
ORDER BY variable;

-- The boundary's weighted terms are the log-odds.
CREATE TABLE two AS SELECT bayes.naive_bayes(r, 'e', (:'mixed' || '}')::jsonb) AS m FROM mixed r;
CREATE TABLE weights AS SELECT b.* FROM two, bayes.boundary(m) b;
SELECT agree(id::text, (
    SELECT sum(weight * CASE term
      WHEN 'bias' THEN 1 WHEN 'known' THEN (cell <> 'null')::int
      WHEN 'has' THEN (cell ? state OR cell #>> '{}' = state)::int
      WHEN 'count' THEN cardinality(array_positions(said, state))
      WHEN 'x' THEN (cell #>> '{}')::float8 WHEN 'x^2' THEN (cell #>> '{}')::float8 ^ 2
      WHEN 'ln(x)' THEN ln(greatest(share, 1e-6)) WHEN 'ln(1-x)' THEN ln(1 - greatest(share, 1e-6)) END)
    FROM weights, LATERAL (SELECT to_jsonb(r) -> variable AS cell) c),
  ln(bayes.probability(m, r, '1') / bayes.probability(m, r, '0')))
FROM two, mixed r;

SELECT error_of($$SELECT bayes.boundary(m) FROM models WHERE name = 'naive_bayes'$$);
SELECT error_of($$SELECT bayes.drivers(m, '{"target": "x"}') FROM two$$);
SELECT error_of($$SELECT bayes.drivers(bayes.chow_liu(r)) FROM answers r$$);
\i sql/include/end.sql
