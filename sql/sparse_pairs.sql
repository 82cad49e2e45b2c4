-- Pairs counted without each column's usual value, against GROUP BY.
\i sql/include/begin.sql
SET client_min_messages = error;
SET max_parallel_workers_per_gather = 0;

-- A source has a class y, weights, and an array x of cells. It is learnt from as jsonb rows, in
-- which a column first appears with its first known cell.
CREATE FUNCTION as_row(y int, x int[]) RETURNS jsonb IMMUTABLE PARALLEL SAFE
RETURN (SELECT jsonb_object_agg('x' || 1000 + j, cell::text) || jsonb_build_object('y', y::text)
        FROM unnest(x) WITH ORDINALITY u (cell, j) WHERE cell IS NOT NULL);

-- 1 to 6 all swap their usual state midway. 7 is mostly gaps, 8 has some, and 9 has them only late.
-- 10 gains states, 11 appears late, 12 is constant, and 13 and 14 repeat and negate 1, which leaves
-- cells empty. A class appears late. There are more rows than are held between two settlements.
CREATE TABLE long AS
SELECT i, y, x, as_row(y, x) AS r, 1 AS one, 1 + i % 5 AS whole, 0.1 + 3 * u AS fraction,
       10 ^ (60 * u - 30) AS wild, (1 + u) * 2 ^ (i / 2000) AS rising,
       CASE WHEN x[2] = 1 AND x[3] = 1 THEN 1e-18 * u ELSE u END AS faint
FROM (SELECT i, (i * 7919 % 10007 + 0.5::float8) / 10007 AS u, CASE WHEN i > 9000 AND i % 7 = 0 THEN 2 ELSE i % 2 END AS y,
             flags || ARRAY[CASE WHEN i % 13 = 0 THEN i % 3 END,
                            CASE WHEN i % 9 > 0 THEN (i % 17 = 0)::int END,
                            CASE WHEN i < 12000 OR i % 5 > 0 THEN (i % 19 = 0)::int END,
                            CASE WHEN i % 23 = 0 THEN i / 15000 ELSE 0 END,
                            CASE WHEN i > 11000 THEN (i % 29 = 0)::int END,
                            0, flags[1], 1 - flags[1]] AS x
      FROM generate_series(1, 76000) i,
           LATERAL (SELECT ARRAY(SELECT ((i % p < 2) <> (i > 6000))::int
                                 FROM unnest('{31,37,41,43,47,53}'::int[]) p) AS flags OFFSET 0) f
      OFFSET 0) s;

-- More columns than are settled together, with states that appear in no order.
CREATE TABLE broad AS
SELECT i, y, x, as_row(y, x) AS r, 0.1 + uniform('w', i) AS fraction
FROM (SELECT i, i % 2 AS y, ARRAY(SELECT nullif(greatest(pick('x' || j, i, 30) - 27, 0), 2)
                                  FROM generate_series(1, 135) j) AS x
      FROM generate_series(1, 200) i OFFSET 0) s;

-- Every cell of every table, in the stored order.
CREATE FUNCTION by_hand(source text, weight text, OUT weights float8[], OUT rows float8[])
LANGUAGE plpgsql AS $f$
BEGIN
  EXECUTE format($$
    WITH patterns AS (SELECT y, x, sum(%s::text::numeric)::float8 AS w, count(*) AS n FROM %I GROUP BY y, x),
    states AS (SELECT DISTINCT j, s FROM patterns, unnest(x) WITH ORDINALITY u (s, j) WHERE s IS NOT NULL),
    cells AS (
      SELECT b, a, y, x[a] AS sa, x[b] AS sb, w, n
      FROM patterns, generate_subscripts(x, 1) b, generate_series(1, b - 1) a
      WHERE x[a] IS NOT NULL AND x[b] IS NOT NULL
      UNION ALL
      SELECT b.j, a.j, y, a.s, b.s, 0, 0
      FROM states a JOIN states b ON a.j < b.j, (SELECT DISTINCT y FROM patterns) classes)
    SELECT array_agg(w ORDER BY b, a, y, sa, sb), array_agg(n ORDER BY b, a, y, sa, sb)
    FROM (SELECT b, a, y, sa, sb, sum(w)::float8 AS w, sum(n)::float8 AS n
          FROM cells GROUP BY b, a, y, sa, sb) sums$$, weight, source)
  INTO weights, rows;
END $f$;

CREATE FUNCTION counted(source text, weight text, ordering text DEFAULT 'i') RETURNS bayes.counts
LANGUAGE plpgsql AS $f$
DECLARE
  result record;
BEGIN
  EXECUTE format($$SELECT bayes.pair_counts(r || jsonb_strip_nulls(jsonb_build_object('w', %s)), $1) AS counts
                   FROM (SELECT * FROM %I ORDER BY %s) s$$, coalesce(weight, 'NULL'), source, ordering)
  INTO result
  USING CASE WHEN weight IS NULL THEN '{"target": "y"}' ELSE '{"target": "y", "weight": "w"}' END::jsonb;
  RETURN result.counts;
END $f$;

-- The tolerance is relative however small the cell, so an empty one must be exactly zero.
CREATE FUNCTION differences(got float8[], expected float8[], tolerance float8) RETURNS text IMMUTABLE
RETURN (SELECT format('%s wrong of %s, %s empty',
                      count(*) FILTER (WHERE (abs(g - e) <= tolerance * e) IS NOT TRUE), count(*),
                      count(*) FILTER (WHERE e = 0))
        FROM unnest(got, expected) u (g, e));

CREATE TABLE expected AS
SELECT source, weight, tolerance, h.*
FROM (VALUES ('long', NULL, 0), ('long', 'one', 0), ('long', 'whole', 0), ('long', 'fraction', 1e-13),
             ('long', 'faint', 1e-13), ('long', 'wild', 1e-13), ('long', 'rising', 1e-13),
             ('broad', 'fraction', 1e-13)) v (source, weight, tolerance),
     by_hand(source, coalesce(weight, '1')) h;

SELECT source, weight, differences(pairs, weights, tolerance) AS weights,
       differences(coalesce(nullif(pair_rows, '{}'), pairs), rows, 0) AS rows
FROM expected, counted(source, weight);

-- In reverse, the usual states change late, and the weights fall.
SELECT weight, differences(pairs, weights, tolerance)
FROM expected, counted(source, weight, 'i DESC') WHERE source = 'long' AND coalesce(weight, 'rising') = 'rising';

-- No kernel changes a bit, even of fractional counts.
CREATE TABLE widest AS SELECT weight, pairs, pair_rows FROM unnest('{NULL,fraction}'::text[]) weight, counted('long', weight);
SET bayes.kernel = increments;
SELECT weight, (c.pairs, c.pair_rows) IS NOT DISTINCT FROM (w.pairs, w.pair_rows) AS same FROM widest w, counted('long', weight) c;
SET bayes.kernel = portable;
SELECT weight, (c.pairs, c.pair_rows) IS NOT DISTINCT FROM (w.pairs, w.pair_rows) AS same FROM widest w, counted('long', weight) c;
RESET bayes.kernel;

-- With memory for the full counts but little else, rows are counted in full.
SET bayes.max_memory = '2MB';
SELECT differences(pairs, weights, tolerance)
FROM expected, counted(source, weight) WHERE source = 'broad' AND weight = 'fraction';
RESET bayes.max_memory;

-- A window goes on counting after each result.
SELECT differences((c).pairs, weights, tolerance)
FROM expected,
     (SELECT i, bayes.pair_counts(r || jsonb_build_object('w', fraction), '{"target": "y", "weight": "w"}')
                  OVER (ORDER BY i > 190) AS c
      FROM broad) w
WHERE i = 200 AND source = 'broad' AND weight = 'fraction';

-- The weight of each edge of the tree is the mutual information given the class.
WITH edges AS (SELECT * FROM bayes.chow_liu_edges(counted('long', 'fraction'))),
patterns AS (SELECT y, as_row(y, x) AS r, sum(fraction) AS w FROM long GROUP BY y, x),
cells AS (
  SELECT parent, child, weight, y, r ->> parent AS a, r ->> child AS b, sum(w) AS n
  FROM edges, patterns WHERE r ? parent AND r ? child GROUP BY 1, 2, 3, 4, 5, 6),
terms AS (
  SELECT *, ln(n * sum(n) OVER (PARTITION BY child, y) / sum(n) OVER (PARTITION BY child, y, a)
                 / sum(n) OVER (PARTITION BY child, y, b)) AS gain
  FROM cells)
SELECT agree(child, weight, information, 1e-12)
FROM (SELECT child, weight, sum(n * gain) / sum(n) AS information FROM terms GROUP BY 1, 2) e;
\i sql/include/end.sql
