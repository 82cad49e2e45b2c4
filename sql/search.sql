-- Structure search against exhaustive search with scores in plain SQL.
\i sql/include/begin.sql
\i sql/include/networks.sql

CREATE TABLE drawn AS
  SELECT seed, i, world FROM generate_series(1, 6) seed, draws(random_network(seed, 4), 100 * seed);

-- A set of parents is a mask with bit v - 1 for each variable v in it.
CREATE TABLE family AS
  WITH cell AS (
    SELECT seed, child, mask, world ->> ('v' || child) AS state, count(*)::int AS n,
           ARRAY(SELECT world ->> ('v' || v) FROM generate_series(1, 4) v WHERE mask >> (v - 1) & 1 = 1) AS given
    FROM drawn, generate_series(1, 4) child, generate_series(0, 15) mask
    WHERE mask >> (child - 1) & 1 = 0 GROUP BY seed, child, mask, state, given),
  size AS (
    SELECT seed, child AS v, count(*)::float8 AS r FROM cell WHERE mask = 0 GROUP BY 1, 2),
  shaped AS (
    SELECT cell.*, r, (SELECT coalesce(round(exp(sum(ln(r)))), 1) FROM size p
                       WHERE p.seed = cell.seed AND mask >> (v - 1) & 1 = 1) AS q,
           sum(n) OVER w AS total, sum(n) OVER (w ORDER BY state) - n AS before
    FROM cell JOIN size ON size.seed = cell.seed AND v = child
    WINDOW w AS (PARTITION BY cell.seed, child, mask, given))
  SELECT seed, child, mask, score, CASE score
      WHEN 'aic' THEN sum(n * ln(n::float8 / total)) - q * (r - 1)
      WHEN 'bic' THEN sum(n * ln(n::float8 / total)) - q * (r - 1) * ln(sum(n)) / 2
      -- The marginal likelihood, as a product of predictions of one row after another.
      ELSE sum((SELECT sum(ln((alpha + j) / (r * alpha + before + j))) FROM generate_series(0, n - 1) j)) END AS value
  FROM shaped, unnest('{aic,bic,bdeu,k2}'::text[]) score,
       LATERAL (SELECT CASE score WHEN 'k2' THEN 1 ELSE 1 / q / r END) a (alpha)
  GROUP BY seed, child, mask, score, q, r;

-- The best graph is the best, over all orders, of each variable's best parents among earlier ones.
CREATE TABLE optimum AS
  SELECT seed, score, max(total) AS best FROM (
    SELECT seed, score, sum(value) AS total FROM (
      SELECT seed, score, ranks, max(value) AS value
      FROM (SELECT ARRAY[a, b, c, 10 - a - b - c] FROM generate_series(1, 4) a, generate_series(1, 4) b,
              generate_series(1, 4) c WHERE a <> b AND b <> c AND a <> c) o (ranks), family
      WHERE NOT EXISTS (SELECT FROM generate_series(1, 4) v WHERE mask >> (v - 1) & 1 = 1 AND ranks[v] > ranks[child])
      GROUP BY seed, score, ranks, child) f GROUP BY seed, score, ranks) t
  GROUP BY 1, 2;
SELECT score, agree(seed::text, (
    SELECT sum(value) FROM unnest((model).nodes) n JOIN family f ON n.name = 'v' || child
    WHERE (f.seed, f.score) = (m.seed, m.score)
      AND mask = (SELECT coalesce(sum(1 << (right(p, 1)::int - 1)), 0) FROM unnest(n.parents) p)), best)
FROM (SELECT seed, score, best, bayes.learn_network(world, jsonb_build_object('score', score)) AS model
      FROM drawn JOIN optimum USING (seed) GROUP BY 1, 2, 3) m
GROUP BY 1 ORDER BY 1;

-- The truth is a -> c <- b, c -> d, c -> x -> y and d -> words; e and z are noise.
CREATE TABLE t AS
  SELECT i, a, b, c, d, pick('e', i, 3) AS e, x, 2 * x + normal('y', i) AS y, normal('z', i) AS z,
         ARRAY['w' || (d::int + pick('w', i, 2))] AS words, 1 + pick('n', i, 3) AS n
  FROM generate_series(1, 1500) i,
       LATERAL (SELECT uniform('a', i) < 0.5 AS a, uniform('b', i) < 0.4 AS b) roots,
       LATERAL (SELECT (a OR b) <> (uniform('c', i) < 0.1) AS c) c,
       LATERAL (SELECT c <> (uniform('d', i) < 0.2) AS d, 2 * c::int + normal('x', i) AS x) d;
CREATE FUNCTION arrows(model bayes.model) RETURNS text RETURN (
  SELECT string_agg(parent || '>' || child, ' ' ORDER BY parent, child) FROM bayes.edges(model));
CREATE FUNCTION learnt(options jsonb) RETURNS bayes.model RETURN (
  SELECT bayes.learn_network(t, '{"exclude": ["i", "n"]}' || options) FROM t);
SELECT options, arrows(learnt(options)) FROM unnest(ARRAY[
  '{}', '{"score": "bdeu"}', '{"score": "k2", "sets": ["words"]}', '{"target": "c"}', '{"max_parents": 0}',
  '{"require": [["e", "a"]]}', '{"forbid": [["x", "y"]]}', '{"tiers": [["d"], ["c"], ["a"], ["b"]]}']::jsonb[]) options;
SELECT max(cardinality(parents)) FROM unnest((learnt('{"max_parents": 1}')).nodes);
SELECT near((bayes.summary(m)).log_likelihood, (SELECT sum(bayes.log_likelihood(m, t)) FROM t)) FROM learnt('{}') m;

-- Gaps, in a fifth of the cells and in a whole column.
CREATE TABLE gaps AS
  SELECT i, n, with_gaps(to_jsonb(t) - '{i,n}'::text[], 0.2, i) AS world FROM t;
CREATE TABLE holed AS SELECT r.*, NULL::text AS blank FROM gaps, jsonb_populate_record(NULL::t, world) r;
SELECT arrows(m), near((bayes.summary(m)).log_likelihood, (SELECT sum(bayes.log_likelihood(m, h)) FROM holed h), 1e-6)
FROM (SELECT bayes.learn_network(h, '{"exclude": ["i", "n"]}') FROM holed h) l (m);

-- Weights equal repeated rows, in any order, with gaps and in the bootstrap.
SELECT compare(
  (SELECT bayes.learn_network(world || jsonb_build_object('n', n), '{"columns": ["a", "b", "c", "d"], "weight": "n", "bootstrap": 5}')
   FROM gaps WHERE i <= 200),
  (SELECT bayes.learn_network(world, '{"columns": ["a", "b", "c", "d"], "bootstrap": 5}' ORDER BY i DESC)
   FROM gaps, generate_series(1, n) WHERE i <= 200), 'base|rows|weight');

-- True edges are found in every resample.
SELECT * FROM bayes.edges(learnt('{"bootstrap": 10, "restarts": 20}')) ORDER BY 1, 2;

-- A state with one row gets no variance of its own.
SELECT arrows(m), (node(m, 'x')).meta -> 'pooled' AS pooled
FROM (SELECT bayes.learn_network(r) FROM (SELECT CASE WHEN i > 1 THEN c::text ELSE 'rare' END AS c, x FROM t) r) l (m);

-- A small limit on memory changes nothing.
CREATE TABLE roomy AS SELECT learnt('{}') AS model;
SET bayes.max_memory = '1MB';
SELECT compare(learnt('{}'), model) FROM roomy;
RESET bayes.max_memory;

-- One row, with and without a gap.
SELECT (bayes.summary(bayes.learn_network(t, '{"bootstrap": 2}'))).rows FROM t WHERE i = 1;
SELECT (bayes.summary(bayes.learn_network(world, '{"bootstrap": 2, "continuous": ["x", "y", "z"]}'))).rows FROM gaps WHERE i <= 3;

SELECT error_of(format('SELECT learnt(%L)', options)) FROM unnest(ARRAY[
  '{"require": ["a", "b"]}', '{"forbid": [["a", "wrods"]]}', '{"require": [["a", "b"], ["b", "a"]]}',
  '{"require": [["a", "b"]], "forbid": [["a", "b"]]}', '{"require": [["x", "a"]]}',
  '{"require": [["a", "b"]], "max_parents": 0}', '{"tiers": [["a"], ["a"]]}', '{"score": "bdeu", "ess": 0}']) options;

\i sql/include/end.sql
