-- EM against EM by enumeration in plain SQL.
\i sql/include/begin.sql
\i sql/include/networks.sql

CREATE FUNCTION structure_of(nodes bayes.node[]) RETURNS jsonb
RETURN (SELECT jsonb_object_agg(name, parents) FROM unnest(nodes));
CREATE TABLE net AS SELECT seed, random_network(seed, 4) AS nodes FROM generate_series(1, 4) seed;
CREATE TABLE observed AS SELECT seed, with_gaps(world, 0.25, i) AS evidence FROM net, draws(nodes, 600);
CREATE TABLE pattern AS SELECT seed, evidence, count(*) AS n FROM observed GROUP BY 1, 2;

CREATE FUNCTION likelihood(nodes bayes.node[], sample int) RETURNS float8 LANGUAGE sql AS $$
  SELECT sum(n * ln(p)) FROM (SELECT n, sum(p) AS p FROM pattern JOIN joint(nodes) ON world @> evidence
                              WHERE seed = sample GROUP BY evidence, n) e
$$;
CREATE FUNCTION em_step(nodes bayes.node[], sample int, alpha float8) RETURNS bayes.node[] LANGUAGE sql AS $$
  WITH filled AS MATERIALIZED (
    SELECT world, sum(share) AS n
    FROM (SELECT world, n * p / sum(p) OVER (PARTITION BY evidence) AS share
          FROM pattern JOIN joint(nodes) ON world @> evidence WHERE seed = sample) e GROUP BY world),
  estimate AS (
    SELECT variable, place, mass / sum(mass) OVER (PARTITION BY variable, given) AS p
    FROM cells(nodes), LATERAL (SELECT alpha + sum(n) FROM filled
                                WHERE world @> given AND world ->> variable = state) c (mass))
  SELECT array_agg(bayes.cpt(name, states, parents,
                             ARRAY(SELECT p FROM estimate WHERE variable = name ORDER BY place)) ORDER BY name)
  FROM unnest(nodes)
$$;
CREATE FUNCTION parameters(nodes bayes.node[]) RETURNS jsonb
RETURN (SELECT jsonb_object_agg(name, params) FROM unnest(nodes));

CREATE FUNCTION distribution(nodes bayes.node[]) RETURNS jsonb
RETURN (SELECT jsonb_object_agg(world::text, p) FROM joint(nodes));

CREATE TABLE learnt AS
SELECT seed, alpha, (SELECT bayes.em(evidence, structure_of(nodes),
    jsonb_build_object('alpha', alpha, 'tolerance', 1e-14, 'max_iterations', 5000))
  FROM observed WHERE seed = net.seed) AS model
FROM net, unnest('{0,0.5}'::float8[]) alpha;

-- The result is a fixed point, its likelihood is as reported, and no iteration loses ground.
-- Joint distributions are compared, as a table's row is free once its parents become impossible.
SELECT seed, alpha,
       compare(distribution((model).nodes), distribution(em_step((model).nodes, seed, alpha)), tolerance => 1e-7) AS fixed_point,
       near((bayes.summary(model)).log_likelihood, likelihood((model).nodes, seed)) AS likelihood,
       (SELECT bool_and(gain > -1e-8) FROM (SELECT objective - lag(objective) OVER (ORDER BY iteration) AS gain
                                            FROM bayes.trace(model)) t) AS climbs
FROM learnt ORDER BY 1, 2;

-- It is the optimum that enumeration reaches from the true tables.
WITH RECURSIVE run (step, nodes) AS (
  SELECT 0, nodes FROM net WHERE seed = 1
  UNION ALL SELECT step + 1, em_step(nodes, 1, 0.5) FROM run WHERE step < 80)
SELECT compare(parameters((model).nodes), parameters(nodes), tolerance => 1e-3)
FROM run, learnt WHERE step = 80 AND seed = 1 AND alpha = 0.5;

-- Without gaps EM is counting.
SELECT seed, compare(parameters((bayes.em(world, structure_of(nodes), '{"alpha": 1}')).nodes),
                     parameters((bayes.network(world, structure_of(nodes), '{"alpha": 1}')).nodes))
FROM net, draws(nodes, 100) GROUP BY seed ORDER BY seed;

-- "converged" is true only if the tolerance was met.
SELECT structure_of(nodes) AS structure FROM net WHERE seed = 1 \gset
CREATE TABLE "Sample One" AS SELECT r.* FROM observed, jsonb_to_record(evidence) r (v1 text, v2 text, v3 text, v4 text)
WHERE seed = 1;
SELECT options, converged, CASE WHEN NOT converged THEN iterations END AS iterations,
       (SELECT max(iteration) FROM bayes.trace(model)) = iterations AS traced
FROM (VALUES ('{}'::jsonb), ('{"max_iterations": 2}'), ('{"max_iterations": 300, "tolerance": 0}')) o (options),
     LATERAL (SELECT bayes.em(r, :'structure', options) FROM "Sample One" r) m (model), bayes.summary(model);

-- em_tables returns the aggregate's nodes, and none for an empty table.
SELECT compare(ARRAY(SELECT n FROM bayes.em_tables('"Sample One"', :'structure', '{"alpha": 2}') n),
               (bayes.em(r, :'structure', '{"alpha": 2}')).nodes) FROM "Sample One" r;
CREATE TABLE nobody (LIKE "Sample One");
SELECT count(*) FROM bayes.em_tables('nobody', :'structure');

\i sql/include/end.sql
