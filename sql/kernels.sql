-- Every pair counter gives the same counts. A kernel that the processor lacks falls back.
\i sql/include/begin.sql

-- "late" gains states as rows arrive, and "many" has too many for bitmaps to pay.
CREATE TABLE wide AS
SELECT i, pick('y', i, 3) AS y, pick('a', i, 2) AS a, nullif(pick('b', i, 4), 0) AS b,
       pick('c', i, 5) AS c, nullif(pick('d', i, 10), 3) AS d, 1 AS constant, i / 1500 AS late,
       pick('many', i, 70) AS many, i % 2 AS e, i % 3 AS f, i % 7 AS g, 1 + pick('w', i, 3) AS w
FROM generate_series(1, 9000) i;
SET client_min_messages = warning;

CREATE FUNCTION counted(kernel text, n int, options jsonb) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('bayes.kernel', kernel, true);
  RETURN (SELECT bayes.pair_counts(r, '{"exclude": ["i"]}' || options)::text FROM wide r WHERE i <= n);
END $$;

-- Row counts lie on both sides of the word and block sizes.
SELECT kernel, count(*) AS compared,
       array_agg(n || ' ' || options) FILTER (WHERE counted(kernel, n, options) IS DISTINCT FROM plain) AS differ
FROM (SELECT n, options, counted('increments', n, options) AS plain
      FROM unnest('{1,63,64,65,511,513,1024,2049,4097,9000}'::int[]) n,
           (VALUES ('{}'::jsonb), ('{"target": "y"}'), ('{"target": "d"}'), ('{"weight": "w"}'),
                   ('{"exclude": ["i", "many"], "target": "late"}')) o (options) OFFSET 0) p,
     unnest('{portable,avx2,avx512}'::text[]) kernel
GROUP BY kernel ORDER BY kernel;

-- The default kernel against GROUP BY: the first column runs slower.
SELECT compare((SELECT (bayes.pair_counts(r, '{"columns": ["b", "d"]}')).pairs FROM wide r),
               ARRAY(SELECT count(*)::float8 FROM wide WHERE (b, d) IS NOT NULL GROUP BY b, d ORDER BY b, d));

-- Among many narrow columns, one with more states than a byte holds is still counted by bitmaps.
CREATE TABLE lopsided AS
  SELECT jsonb_object_agg('q' || j, CASE WHEN j > 0 THEN (i * j / 7) % 2 WHEN i % 11 > 0 THEN i % 300 END) AS r
  FROM generate_series(1, 3000) i, generate_series(0, 150) j GROUP BY i;
SET bayes.kernel = increments;
CREATE TABLE plainly AS SELECT bayes.pair_counts(r, '{"categorical": ["q0"]}') AS counts FROM lopsided;
RESET bayes.kernel;
SELECT (bayes.pair_counts(r, '{"categorical": ["q0"]}')).pairs = (SELECT (counts).pairs FROM plainly) AS same FROM lopsided;
\i sql/include/end.sql
