-- Chow-Liu trees and TAN against mutual information and Prim's algorithm in plain SQL.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE TABLE cell AS SELECT id, y, key, value FROM survey r, jsonb_each_text(labels(r) - '{id,x,z}'::text[]);

-- For each pair, over the rows that know both: alone, or given the class.
CREATE FUNCTION information(conditional boolean) RETURNS TABLE (parent text, child text, nats float8)
LANGUAGE sql AS $$
  SELECT one, other, sum(n * ln(n * in_class / with_u / with_v)) / sum(n) FROM (
    SELECT *, sum(n) OVER (PARTITION BY one, other, class) AS in_class,
           sum(n) OVER (PARTITION BY one, other, class, u) AS with_u,
           sum(n) OVER (PARTITION BY one, other, class, v) AS with_v
    FROM (SELECT p.key, q.key, CASE WHEN conditional THEN p.y END, p.value, q.value, count(*)::float8
          FROM cell p JOIN cell q ON p.id = q.id AND p.key <> q.key
          WHERE NOT conditional OR (p.y IS NOT NULL AND 'y' NOT IN (p.key, q.key))
          GROUP BY 1, 2, 3, 4, 5) c (one, other, class, u, v, n)) m
  GROUP BY 1, 2
$$;
CREATE FUNCTION check_tree(edges bayes.edge[], root text, conditional boolean) RETURNS text
LANGUAGE sql AS $$
  WITH RECURSIVE pair AS MATERIALIZED (SELECT * FROM information(conditional)),
  prim (reached, parent, child, nats) AS (
    SELECT ARRAY[root], NULL, NULL, NULL::float8
    UNION ALL
    SELECT reached || best.child, best.* FROM prim, LATERAL (
      SELECT * FROM pair WHERE parent = ANY (reached) AND child <> ALL (reached)
      ORDER BY nats DESC LIMIT 1) best)
  SELECT agree(parent || '>' || child, weight, nats)
  FROM prim FULL JOIN (SELECT * FROM unnest(edges) WHERE NOT conditional OR parent <> 'y') e
    USING (parent, child)
  WHERE child IS NOT NULL
$$;

SELECT bayes.pair_counts(r) AS pairs, bayes.pair_counts(r, '{"target": "y"}') AS class_pairs,
       bayes.chow_liu(r) AS tree, bayes.tan(r, 'y') AS tan,
       bayes.chow_liu(r, '{"root": "c", "alpha": 0}') AS rooted_tree,
       bayes.tan(r, 'y', '{"root": "d", "ess": 6}') AS rooted_tan,
       bayes.tan(r, 'y', '{"per_class": true}') AS multinet
FROM answers r \gset
SELECT check_tree(array_agg(e), 'y', false) FROM bayes.chow_liu_edges(:'pairs') e;
SELECT check_tree(array_agg(e), 'a', true) FROM bayes.chow_liu_edges(:'class_pairs') e;
SELECT check_tree(array_agg(e), 'y', false), check_tables(:'tree', 1) FROM bayes.edges(:'tree') e;
SELECT check_tree(array_agg(e), 'a', true), check_tables(:'tan', 1) FROM bayes.edges(:'tan') e;
SELECT check_tree(array_agg(e), 'c', false), check_tables(:'rooted_tree', 0) FROM bayes.edges(:'rooted_tree') e;
SELECT check_tree(array_agg(e), 'd', true), check_tables(:'rooted_tan', 0, 6) FROM bayes.edges(:'rooted_tan') e;
SELECT array_agg(child ORDER BY child) AS under_the_class FROM bayes.edges(:'tan') WHERE parent = 'y';

-- fit makes the same models from stored counts.
SELECT compare(bayes.fit(:'pairs'), :'tree') AS tree, compare(bayes.fit(:'class_pairs'), :'tan') AS tan,
       compare(bayes.fit(:'pairs', '{"root": "c", "alpha": 0}'), :'rooted_tree') AS rooted,
       compare(bayes.fit(:'class_pairs', '{"per_class": true}'), :'multinet') AS per_class;

-- With per_class, each class has the Chow-Liu tree of its own rows, and those trees differ.
CREATE TABLE own AS
SELECT y, count(*) / sum(count(*)) OVER () AS share, bayes.chow_liu(r, '{"exclude": ["y"]}') AS tree
FROM answers r WHERE y IS NOT NULL GROUP BY y;
SELECT count(DISTINCT bayes.structure(tree)) > 1 AS differ FROM own;
SELECT agree(id::text, got, expected) FROM (
  SELECT id, bayes.probability(:'multinet', r, own.y) AS got, p / sum(p) OVER (PARTITION BY id) AS expected
  FROM survey r, own, LATERAL (SELECT share * exp(bayes.log_likelihood(tree, r))) j (p)) t;

-- One feature has no edge. Columns that are constant, or never known together, carry nothing.
SELECT bayes.structure(bayes.tan(r, 'y', '{"columns": ["a"]}')) AS tan,
       bayes.structure(bayes.chow_liu(r, '{"columns": ["a"]}')) AS tree FROM answers r;
SELECT coalesce(sum(weight), 0) AS information FROM bayes.edges((SELECT bayes.chow_liu(r)
  FROM (VALUES (1, NULL, 0), (2, NULL, 0), (NULL, 1, 0), (NULL, 2, 0)) r (a, b, c)));

-- Equal weights are settled by column order, not by row order.
SELECT bayes.chow_liu(r ORDER BY a)::text = bayes.chow_liu(r ORDER BY a DESC)::text AS stable
FROM (SELECT i % 3 AS a, i % 3 AS b, -i % 3 AS c, i % 3 AS d FROM generate_series(1, 20) i) r;

\i sql/include/end.sql
