-- A row is read the same however the server stores or delivers it.
\i sql/include/begin.sql

-- Labels of 1 to 40 bytes that differ only in their first or last byte, after fields of every
-- alignment, with and without NULLs.
CREATE TABLE sized AS
SELECT 'k' AS y, CASE WHEN i % 7 > 0 THEN i % 2 = 0 END AS flag,
       repeat('x', i % 40) || pick('last', i, 2) AS tail,
       CASE WHEN i % 5 > 0 THEN (i % 3)::int2 END AS small,
       chr(97 + pick('first', i, 2)) || repeat('x', pick('length', i, 40)) AS head,
       (i % 4)::int8 << 40 AS big, repeat('y', 120 + i % 12) AS long, i % 3 - 1 AS whole
FROM generate_series(1, 2000) i;
CREATE FUNCTION check_counts(source regclass) RETURNS SETOF text LANGUAGE plpgsql AS $f$
BEGIN
  RETURN QUERY EXECUTE format($$
    SELECT agree(variable || '=' || left(state, 50), count, n)
    FROM bayes.tables((SELECT bayes.naive_bayes(r, 'y') FROM %1$s r))
    FULL JOIN (SELECT key, value, count(*) FROM %1$s r, jsonb_each_text(labels(r)) GROUP BY 1, 2)
      c (variable, state, n) USING (variable, state)$$, source);
END $f$;
SELECT check_counts('sized');
CREATE VIEW reordered AS SELECT whole, long, head || '' AS head, y, big, tail FROM sized;
SELECT check_counts('reordered');

-- The same labels inline, compressed and out of line.
CREATE TABLE toasted (y text, cell text, after int);
CREATE VIEW bulky (y, cell, after) AS SELECT 'k', repeat(md5((i % 2)::text), 400), i % 3 FROM generate_series(1, 4) i;
INSERT INTO toasted TABLE bulky;
ALTER TABLE toasted ALTER cell SET STORAGE EXTERNAL;
INSERT INTO toasted TABLE bulky;
INSERT INTO toasted VALUES ('k', 'short', 0);
SELECT pg_column_compression(cell) IS NOT NULL AS compressed, length(cell), count(*)
FROM toasted GROUP BY 1, 2 ORDER BY 1, 2;
SELECT check_counts('toasted');

-- Rows written before columns were dropped and added.
CREATE TABLE altered (gone float8, y text, lost text, a int);
INSERT INTO altered VALUES (1, 'k', 'p', 1), (NULL, 'k', repeat('q', 300), 2);
ALTER TABLE altered DROP gone, DROP lost, ADD b text DEFAULT 'old', ADD c int, ADD d int8 DEFAULT 7;
INSERT INTO altered VALUES ('k', 2, 'new', 5, NULL);
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y') FROM altered r));

-- Partitions may order their columns differently.
CREATE TABLE parted (y text, a int, b text) PARTITION BY LIST (a);
CREATE TABLE part1 PARTITION OF parted FOR VALUES IN (1);
CREATE TABLE part2 (b text, a int, y text);
ALTER TABLE parted ATTACH PARTITION part2 FOR VALUES IN (2);
INSERT INTO parted VALUES ('k', 1, 'p'), ('k', 2, 'q'), ('k', 2, 'p');
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y') FROM parted r));

-- The NULL row of an outer join is no row.
SELECT (bayes.summary(bayes.naive_bayes(r, 'y'))).rows
FROM generate_series(1, 5) i LEFT JOIN parted r ON a = i;

-- A table's single-column primary key is left out unless something names it.
CREATE TABLE keyed (a int, id int PRIMARY KEY, y text);
INSERT INTO keyed VALUES (1, 1, 'k'), (2, 2, 'l');
CREATE TABLE twice_keyed (LIKE keyed, PRIMARY KEY (id, a));
INSERT INTO twice_keyed TABLE keyed;
CREATE VIEW viewed AS TABLE keyed;
SELECT 'table' AS source, variables(bayes.naive_bayes(r, 'y')) FROM keyed r
UNION ALL SELECT 'columns', variables(bayes.naive_bayes(r, 'y', '{"columns": ["id"]}')) FROM keyed r
UNION ALL SELECT 'continuous', variables(bayes.naive_bayes(r, 'y', '{"continuous": ["id"]}')) FROM keyed r
UNION ALL SELECT 'target', variables(bayes.naive_bayes(r, 'id')) FROM keyed r
UNION ALL SELECT 'structure', variables(bayes.network(r, '{"a": ["id"]}')) FROM keyed r
UNION ALL SELECT 'two-column key', variables(bayes.naive_bayes(r, 'y')) FROM twice_keyed r
UNION ALL SELECT 'view', variables(bayes.naive_bayes(r, 'y')) FROM viewed r
UNION ALL SELECT 'subquery', variables(bayes.naive_bayes(r, 'y')) FROM (SELECT a, id, y FROM keyed) r;

\i sql/include/end.sql
