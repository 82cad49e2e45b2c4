-- Weighted pairs of many dense columns, which are counted in vector lanes, against GROUP BY.
\i sql/include/begin.sql
SET client_min_messages = error;
SET max_parallel_workers_per_gather = 0;

-- x[2] repeats x[1], which leaves cells empty; x[3] has gaps; and x[4] gains a state late.
CREATE TABLE cells AS
SELECT i, i % 2 AS y, uniform('w', i) AS u,
       ARRAY[pick('a', i, 3), pick('a', i, 3), nullif(pick('b', i, 4), 0), pick('c', i, 2 + i / 2500)]
         || ARRAY(SELECT ((i::int8 * (i + 17 * j) * (2 * j + 1) % 10007) % 3)::int FROM generate_series(5, 90) j) AS x
FROM generate_series(1, 4000) i;

-- Weights of one size, of all the sizes that one unit serves, and of far more.
CREATE TABLE weights (name, formula) AS VALUES
  ('narrow', '0.5 + u'), ('whole', '(1 + i % 5)::float8'), ('spread', '2 ^ (16 * u - 8) / 3'),
  ('wild', 'CASE WHEN i % 4 = 0 THEN 10 ^ (40 * u - 20) ELSE u END');

CREATE FUNCTION counted(formula text, kernel text) RETURNS float8[] LANGUAGE plpgsql AS $f$
DECLARE
  pairs float8[];
BEGIN
  PERFORM set_config('bayes.kernel', kernel, true);
  EXECUTE format($$SELECT (bayes.pair_counts(r, '{"target": "y", "weight": "w"}')).pairs
                   FROM (SELECT y, %s AS w, %s FROM cells) r$$, formula,
                 (SELECT string_agg(format('x[%s] AS x%1$s', j), ', ') FROM generate_series(1, 90) j))
  INTO pairs;
  RETURN pairs;
END $f$;

-- The tables of column b with each earlier one, which lie together in the stored order.
CREATE FUNCTION by_hand(formula text, b int) RETURNS float8[] LANGUAGE plpgsql AS $f$
DECLARE
  tables float8[];
BEGIN
  EXECUTE format($$
    WITH states AS (SELECT DISTINCT j, s FROM cells, unnest(x[:$1]) WITH ORDINALITY v (s, j) WHERE s IS NOT NULL)
    SELECT array_agg(w ORDER BY a, y, sa, sb)
    FROM (SELECT a, y, sa, sb, sum(w) AS w
          FROM (SELECT a, y, x[a] AS sa, x[$1] AS sb, %s AS w FROM cells, generate_series(1, $1 - 1) a
                UNION ALL
                SELECT a.j, y, a.s, b.s, 0 FROM states a, states b, generate_series(0, 1) y WHERE a.j < $1 AND b.j = $1) c
          WHERE (sa, sb) IS NOT NULL GROUP BY 1, 2, 3, 4) sums$$, formula)
  INTO tables USING b;
  RETURN tables;
END $f$;

CREATE TABLE widest AS SELECT name, formula, counted(formula, 'avx512') AS pairs FROM weights;

-- The first columns and the last. The tolerance is relative, so an empty cell must be exactly zero.
SELECT name, count(*) AS cells, count(*) FILTER (WHERE e = 0) > 0 AS some_empty,
       count(*) FILTER (WHERE (abs(g - e) <= 1e-13 * e) IS NOT TRUE) AS wrong
FROM widest,
     LATERAL (SELECT by_hand(formula, 2) || by_hand(formula, 3) || by_hand(formula, 4) AS head,
                     by_hand(formula, 90) AS tail OFFSET 0) h,
     unnest(pairs[:cardinality(head)] || pairs[cardinality(pairs) - cardinality(tail) + 1:], head || tail) v (g, e)
GROUP BY name ORDER BY name;

-- No kernel changes a bit of any cell.
SELECT name, counted(formula, 'increments') = pairs AS same FROM widest ORDER BY name;

\i sql/include/end.sql
