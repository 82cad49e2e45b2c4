-- Every kind of question, against the joint table of seeded random networks.
\i sql/include/begin.sql
\i sql/include/networks.sql

CREATE TABLE nets AS SELECT seed, nodes, (SELECT bayes.assemble(n) FROM unnest(nodes) n) AS m
  FROM generate_series(1, 6) seed, random_network(seed, 6, CASE WHEN seed > 4 THEN 0.3 ELSE 0 END) nodes;
CREATE TABLE worlds AS SELECT seed, j.* FROM nets, joint(nodes) j;
CREATE TABLE cases AS SELECT seed, i, m, with_gaps(world, 0.6, 10 * seed + i) AS evidence FROM nets, draws(nodes, 5);

-- Compares the marginals with those of a weighted set of worlds, and counts a lost row as wrong.
CREATE TABLE weighted (kind text, seed int, i int, evidence jsonb, options jsonb, world jsonb, p float8);
INSERT INTO weighted
  SELECT 'hard', seed, i, evidence, '{}'::jsonb, world, p FROM cases JOIN worlds USING (seed) WHERE world @> evidence
  UNION ALL
  SELECT 'soft', seed, i, evidence - 'v2' - 'v5' || '{"v2": {"a": 0.9, "b": 3}, "v5": ["a", "b"]}', '{}', world,
         p * CASE world ->> 'v2' WHEN 'a' THEN 0.9 WHEN 'b' THEN 3 ELSE 0 END * (world ->> 'v5' <> 'c')::int
  FROM cases JOIN worlds USING (seed) WHERE world @> (evidence - 'v2' - 'v5') AND seed <= 4
  UNION ALL
  -- An intervention divides out the variable's own table.
  SELECT 'do', seed, i, evidence, '{"do": {"v3": "b"}}', world, p / c.probability
  FROM cases JOIN worlds USING (seed) JOIN nets USING (seed), cells(nodes) c
  WHERE world @> (evidence || '{"v3": "b"}') AND c.variable = 'v3' AND c.state = 'b' AND world @> c.given AND seed <= 4;
CREATE TABLE questions AS SELECT kind, seed, i, evidence, options, sum(p) AS total, max(p) AS best FROM weighted GROUP BY 1, 2, 3, 4, 5;
CREATE VIEW asked AS SELECT * FROM questions JOIN nets USING (seed);
CREATE TABLE truth AS
  SELECT kind, seed, i, key AS variable, value AS state, sum(p) / total AS expected
  FROM weighted w JOIN questions USING (kind, seed, i), jsonb_each_text(world)
  WHERE jsonb_typeof((w.evidence || coalesce(w.options -> 'do', '{}')) -> key) IS DISTINCT FROM 'string'
  GROUP BY 1, 2, 3, 4, 5, total;
CREATE FUNCTION answers(extra jsonb) RETURNS TABLE (kind text, seed int, label text, got float8, expected float8, error float8)
LANGUAGE sql AS $$
  SELECT kind, seed, concat_ws(' ', seed, i, variable, state), probability, expected, standard_error
  FROM (SELECT kind, seed, i, p.* FROM asked, bayes.posterior(m, evidence, options || extra) p) got
  FULL JOIN truth USING (kind, seed, i, variable, state) $$;

SELECT kind, agree(label, got, expected) FROM answers('{}') GROUP BY kind ORDER BY kind;
SELECT kind, agree(i::text, bayes.log_likelihood(m, evidence, options), ln(total)) FROM asked GROUP BY kind ORDER BY kind;

-- Chosen variables, and their joint.
SELECT agree(label, got, expected) FROM answers('{"variables": ["v4", "v1"]}') WHERE got IS NOT NULL OR label ~ 'v[14]';
SELECT kind, agree(state, probability, (SELECT coalesce(sum(p), 0) / total FROM weighted w
    WHERE (w.kind, w.seed, w.i) = (a.kind, a.seed, a.i) AND world @> states))
FROM asked a, bayes.posterior(m, evidence, options || '{"variables": ["v6", "v1", "v4"], "joint": true}')
GROUP BY kind ORDER BY kind;

-- The likeliest world.
SELECT kind, agree(i::text, (SELECT p FROM weighted w WHERE (w.kind, w.seed, w.i) = (a.kind, a.seed, a.i)
    AND world = bayes.most_probable(m, a.evidence, a.options)) / best, 1) FROM asked a GROUP BY kind ORDER BY kind;

-- Samplers are within their standard errors, and those are honest: the mean square of z is near 1.
SELECT method, max(abs(got - expected)) < 0.05 AS close,
       avg(((got - expected) / nullif(error, 0)) ^ 2) BETWEEN 0.7 AND 1.5 AS honest
FROM unnest('{likelihood_weighting,gibbs}'::text[]) method, answers(jsonb_build_object('method', method))
WHERE seed <= 4 GROUP BY method ORDER BY method;

-- Drawn rows, from sample and impute, have the posterior's frequencies: chi-square per cell is near 1.
CREATE FUNCTION fits(source text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  statistic float8;
BEGIN
  EXECUTE format($q$
    SELECT sum((coalesce(n, 0) - 2000 * p / total) ^ 2 / (2000 * p / total)) / count(*)
    FROM weighted JOIN questions USING (kind, seed, i) LEFT JOIN (
      SELECT kind, seed, i, world, count(*) AS n FROM asked, %s WHERE i = 1 GROUP BY 1, 2, 3, 4) drawn
      USING (kind, seed, i, world)
    WHERE i = 1 AND seed <= 4 AND p / total > 0.003 AND (kind <> 'soft' OR $1)$q$,
    source) INTO statistic USING source !~ 'impute';
  RETURN statistic BETWEEN 0.6 AND 1.4;
END $$;
SET client_min_messages = error;
SELECT fits($$bayes.sample(m, 2000, options || jsonb_build_object('evidence', evidence)) world$$) AS exact,
       fits($$bayes.sample(m, 2000, options || jsonb_build_object('evidence', evidence, 'method', 'gibbs')) world$$) AS gibbs,
       fits($$LATERAL (SELECT bayes.impute(m, evidence, options || '{"draw": true}') || coalesce(options -> 'do', '{}') AS world
                       FROM generate_series(1, 2000) WHERE kind <> 'soft') d$$) AS impute;
RESET client_min_messages;

-- Refusals.
CREATE TABLE gate AS SELECT bayes.assemble(n) AS m FROM unnest(ARRAY[
  bayes.cpt('a', '{0,1}', '{}', '{0.5,0.5}'), bayes.cpt('b', '{0,1}', '{a}', '{1,0,0,1}')]) n;
SELECT bayes.most_probable(m, '{"a": 0, "b": 1}') AS impossible FROM gate;
SELECT count(*) FROM gate, bayes.posterior(m, '{}', '{"method": "gibbs"}');
SELECT error_of(format('SELECT bayes.posterior(m, %L, %L) FROM gate', evidence, options)) FROM (VALUES
  ('{"a": 0, "b": 1}', '{}'), ('{"a": 0, "b": 1}', '{"method": "likelihood_weighting"}'),
  ('{"a": {"0": -1}}', '{}'), ('{"a": [0, 2]}', '{}'), ('{}', '{"joint": true}'), ('{}', '{"variables": ["a", "a"]}'),
  ('{}', '{"do": {"a": null}}'), ('{}', '{"method": "gibs"}')) v (evidence, options);
SELECT error_of('SELECT bayes.sample(m, -1) FROM gate');

-- Every pair of 24 coins has a child, so with those known one clique holds them all. Sampling still answers, and so does
-- a question that needs little of the network.
CREATE TABLE dense AS SELECT bayes.assemble(n) AS m FROM (
  SELECT bayes.cpt('c' || i, '{h,t}', '{}', '{0.5,0.5}') FROM generate_series(1, 24) i UNION ALL
  SELECT bayes.cpt(i || '-' || j, '{h,t}', ARRAY['c' || i, 'c' || j], '{0.9,0.1,0.5,0.5,0.5,0.5,0.3,0.7}')
  FROM generate_series(1, 24) i, generate_series(1, i - 1) j) nodes (n);
SET bayes.max_memory = '10MB';
SELECT error_of($$SELECT bayes.posterior(m, (SELECT jsonb_object_agg(name, 'h') FROM unnest((m).nodes) WHERE name ~ '-')) FROM dense$$);
SELECT state, round(probability::numeric, 9) FROM dense, bayes.posterior(m, '{}', '{"variables": ["2-1"]}');
SELECT count(*) FROM dense, bayes.posterior(m, '{}', '{"method": "likelihood_weighting", "samples": 100}');
-- A child for each pair of 40 coins ties them all into one clique of 2^40 cells, but each marginal
-- needs only two of them. Coin i is heads with probability i / 50, and a child is their AND.
CREATE TABLE tangle AS SELECT bayes.assemble(node) AS model FROM (
  SELECT bayes.cpt('c' || i, '{no,yes}', '{}', ARRAY[1 - i / 50.0, i / 50.0]) FROM generate_series(1, 40) i
  UNION ALL SELECT bayes.cpt(i || ' ' || j, '{no,yes}', ARRAY['c' || i, 'c' || j], '{1,0, 1,0, 1,0, 0,1}')
  FROM generate_series(1, 40) i, generate_series(i + 1, 40) j) nodes (node);
SELECT agree(variable, probability, CASE i WHEN 1 THEN 1 ELSE i / 50.0 END * j / 50.0) AS every_marginal
FROM tangle, bayes.posterior(model, '{"c1": "yes"}'),
     LATERAL (SELECT split_part(variable, ' ', 1)::int, split_part(variable, ' ', 2)::int WHERE variable !~ 'c' OFFSET 0) coins (i, j)
WHERE state = 'yes';

\i sql/include/end.sql
