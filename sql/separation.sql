-- Independence in the graph against independence in the joint distribution.
\i sql/include/begin.sql
\i sql/include/networks.sql

CREATE TABLE net AS
  SELECT seed, nodes, (SELECT bayes.assemble(n) FROM unnest(nodes) n) AS model
  FROM generate_series(1, 6) seed, random_network(seed, 5) nodes;
CREATE TABLE world AS SELECT seed, j.* FROM net, joint(nodes) j;
CREATE TABLE question AS
  SELECT seed, 'v' || a AS x, 'v' || b AS y,
         ARRAY(SELECT 'v' || v FROM generate_series(1, 5) v WHERE mask >> (v - 1) & 1 = 1) AS given
  FROM net, generate_series(1, 5) a, generate_series(a + 1, 5) b, generate_series(0, 31) mask
  WHERE mask >> (a - 1) & 1 = 0 AND mask >> (b - 1) & 1 = 0;
CREATE TABLE answer AS
  SELECT q.*, (SELECT max(abs(gap)) < 1e-12 FROM (
      SELECT p * sum(p) OVER (PARTITION BY z) - sum(p) OVER (PARTITION BY z, u) * sum(p) OVER (PARTITION BY z, v)
      FROM (SELECT world -> x, world -> y, ARRAY(SELECT world -> g FROM unnest(given) g), sum(p)
            FROM world w WHERE w.seed = q.seed GROUP BY 1, 2, 3) m (u, v, z, p)) g (gap)) AS independent
  FROM question q;

SELECT independent, bayes.d_separated(model, x, y, given), count(*)
FROM answer JOIN net USING (seed) GROUP BY 1, 2 ORDER BY 1, 2;

-- The blanket holds the variables that stay dependent given all the others.
SELECT count(*), bool_and(independent <> (y = ANY (bayes.markov_blanket(model, x)))
                      AND independent <> (x = ANY (bayes.markov_blanket(model, y))))
FROM answer JOIN net USING (seed) WHERE cardinality(given) = 3;

-- Names, arrays and literals.
SELECT bool_and(bayes.d_separated(model, 'v1', '{v4,v5}', 'v3') =
  (bayes.d_separated(model, 'v1', 'v4', '{v3}') AND bayes.d_separated(model, ARRAY['v1'], 'v5', ARRAY['v3'])))
  AND bool_and(bayes.d_separated(model, 'v1', 'v2') = bayes.d_separated(model, 'v1', 'v2', '{}')) AS same
FROM net;
SELECT error_of($$SELECT bayes.d_separated(model, 'v1', 'v2', 'v33') FROM net$$);
SELECT error_of($$SELECT bayes.d_separated(model, 'v1', ARRAY['v2', NULL]) FROM net$$);
SELECT error_of($$SELECT bayes.markov_blanket(model, 'V1') FROM net$$);

\i sql/include/end.sql
