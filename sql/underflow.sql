-- Evidence far less likely than the smallest double still gives exact answers.
\i sql/include/begin.sql

-- A chain of 3001 nodes, every other one observed, each observed one unlike the last.
SELECT bayes.assemble(CASE i WHEN 0 THEN bayes.cpt('n0', '{0,1}', '{}', '{0.5,0.5}')
         ELSE bayes.cpt('n' || i, '{0,1}', ARRAY['n' || i - 1], '{0.9,0.1,0.1,0.9}') END, 'n1501') AS chain,
       jsonb_object_agg('n' || i, i / 2 % 2) FILTER (WHERE i % 2 = 0) AS evidence
FROM generate_series(0, 3000) i \gset
SELECT near(bayes.log_likelihood(:'chain', :'evidence'), ln(0.5) + 1500 * ln(0.18)) AS likelihood,
       near(bayes.probability(:'chain', :'evidence', '0'), 0.5) AS between_unlike,
       near(bayes.probability(:'chain', '{"n1491": 0}', '0'), (1 + 0.8 ^ 10) / 2) AS ten_steps_on;

-- A hidden Markov chain, in which all the gaps are connected, against the forward recursion.
SELECT bayes.assemble(n, 'h1500') AS ladder FROM generate_series(1, 1500) i, unnest(ARRAY[
  CASE i WHEN 1 THEN bayes.cpt('h1', '{0,1}', '{}', '{0.5,0.5}')
         ELSE bayes.cpt('h' || i, '{0,1}', ARRAY['h' || i - 1], '{0.9,0.1,0.2,0.8}') END,
  bayes.cpt('o' || i, '{0,1}', ARRAY['h' || i], '{0.99,0.01,0.3,0.7}')]) n \gset
SELECT jsonb_object_agg('o' || i, pick('o', i, 2)) AS evidence FROM generate_series(1, 1500) i \gset
WITH RECURSIVE forward (i, prior, posterior, total) AS (
  SELECT 0, 0.5::float8, 0::float8, 0::float8
  UNION ALL
  SELECT i + 1, (0.9 * p + 0.2 * q) / (p + q), p / (p + q), total + ln(p + q)
  FROM forward, pick('o', i + 1, 2) o,
       LATERAL (SELECT prior * abs(o - 0.99), (1 - prior) * abs(o - 0.3)) j (p, q) WHERE i < 1500)
SELECT total < -745 AS underflows, near(bayes.log_likelihood(:'ladder', :'evidence'), total) AS likelihood,
       near(bayes.probability(:'ladder', :'evidence', '0'), posterior) AS posterior
FROM forward WHERE i = 1500;

-- A star: 1001 leaves favour one state by 9 to 1, then 1000 favour the other. Midway the odds
-- are beyond any double. The centre is the target, or a gap between the target and the leaves.
SELECT jsonb_object_agg('leaf' || i, (i > 1001)::int) AS evidence FROM generate_series(1, 2001) i \gset
SELECT bayes.assemble(n, 'centre') AS star FROM unnest(
  ARRAY[bayes.cpt('top', '{0,1}', '{}', '{0.5,0.5}'), bayes.cpt('centre', '{0,1}', '{top}', '{0.75,0.25,0.25,0.75}')]
  || ARRAY(SELECT bayes.cpt('leaf' || i, '{0,1}', '{centre}', '{0.9,0.1,0.1,0.9}') FROM generate_series(1, 2001) i)) n \gset
SELECT near(bayes.log_likelihood(:'star', :'evidence'), ln(0.5) + 1000 * ln(0.09)) AS likelihood,
       near(bayes.probability(:'star', :'evidence', '0'), 0.9) AS centre,
       near(bayes.probability(:'star', :'evidence', '0', '{"target": "top"}'), 0.7) AS top;

-- A state that was all but excluded is the only one left by the last leaf.
SELECT near(bayes.log_likelihood(model, evidence), ln(0.5) + 5 * ln(1e-200)) AS likelihood,
       bayes.predict(model, evidence)
FROM (SELECT bayes.assemble(n, 'centre') AS model, jsonb_object_agg(name, 1) - 'centre' AS evidence FROM unnest(
  bayes.cpt('centre', '{usual,rare}', '{}', '{0.5,0.5}')
  || ARRAY(SELECT bayes.cpt('leaf' || i, '{0,1}', '{centre}', '{0,1,1,1e-200}') FROM generate_series(1, 5) i)
  || bayes.cpt('last', '{0,1}', '{centre}', '{1,0,0,1}')) n) m;

-- A measurement far from every class goes to the wider one.
SELECT bayes.predict_proba(bayes.naive_bayes(r, 'y'), '{"x": 1e50}')
FROM (VALUES ('narrow', 1.5), ('narrow', 2.5), ('wide', -5), ('wide', 5)) r (y, x);

\i sql/include/end.sql
