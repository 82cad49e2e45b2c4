-- One budget covers a connection's decoded models and work areas, and changes no answer.
\i sql/include/begin.sql
SET max_parallel_workers_per_gather = 0;

-- Called for each row, it reads the memory in the middle of a statement.
CREATE FUNCTION held_mb(answer anyelement) RETURNS float8 VOLATILE LANGUAGE sql
AS $$SELECT sum(total_bytes)::float8 / 2 ^ 20 FROM pg_backend_memory_contexts WHERE name = 'bayes'$$;

-- A table of 40,000 cells is 1 MB when decoded: its probabilities, their logs and its counts.
-- Twenty partitions and two expressions share one copy.
CREATE TABLE flat AS SELECT 'a' || i % 100 AS a, 'b' || i / 100 AS b, 'y' || i % 4 AS y FROM generate_series(0, 9999) i;
CREATE TABLE big AS
SELECT k, bayes.network(f, '{"y": ["a", "b"]}', jsonb_build_object('alpha', k)) AS model FROM flat f, generate_series(1, 4) k GROUP BY k;
CREATE TABLE parted (LIKE flat) PARTITION BY HASH (a);
DO $$
BEGIN
  FOR i IN 0..19 LOOP
    EXECUTE format('CREATE TABLE part%s PARTITION OF parted FOR VALUES WITH (MODULUS 20, REMAINDER %1$s)', i);
  END LOOP;
END $$;
INSERT INTO parted SELECT * FROM flat WHERE b = 'b0';
SELECT max(held_mb(y)) < 8 AS shared, count(*) AS right_of_100 FROM parted t
WHERE bayes.predict((SELECT model FROM big WHERE k = 1), t, '{"target": "y"}') = y
  AND near(bayes.probability((SELECT model FROM big WHERE k = 1), t, y, '{"target": "y"}'), 2 / 5.0);

-- A model that is larger than the budget serves any number of expressions.
SET bayes.max_memory = '1MB';
SELECT agree(a, bayes.probability(model, t, y, '{"target": "y"}') + bayes.probability(model, t, y, '{"target": "y"}')
              + bayes.probability(model, t, y, '{"target": "y"}'), 3 * 2 / 5.0)
FROM big, flat t WHERE k = 1 AND b = 'b0';

-- Models that do not fit together still give their own answers: (1 + alpha) / (1 + 4 alpha).
\set VERBOSITY terse
SELECT agree(a, bayes.probability((SELECT model FROM big WHERE k = 2), t, y, '{"target": "y"}'), 3 / 9.0) AS second,
       agree(a, bayes.probability((SELECT model FROM big WHERE k = 3), t, y, '{"target": "y"}'), 4 / 13.0) AS third,
       agree(a, bayes.probability((SELECT model FROM big WHERE k = 4), t, y, '{"target": "y"}'), 5 / 17.0) AS fourth,
       max(held_mb(y)) < 3 AS bounded
FROM (SELECT * FROM flat LIMIT 20) t;
\set VERBOSITY default
RESET bayes.max_memory;

-- Small models whose junction trees take over 32 MB in all: grids, with parents above and to the left.
CREATE TABLE cells AS SELECT format('v%s_%s', r, c) AS name, array_remove(ARRAY[
  CASE WHEN r > 0 THEN format('v%s_%s', r - 1, c) END, CASE WHEN c > 0 THEN format('v%s_%s', r, c - 1) END], NULL) AS parents
FROM generate_series(0, 5) r, generate_series(0, 5) c;
CREATE TABLE squares AS SELECT jsonb_object_agg(name, 's' || pick(name, i, 4)) || jsonb_build_object('x', normal('x', i)) AS r
FROM cells, generate_series(1, 200) i GROUP BY i;
CREATE TABLE grids AS
SELECT k, bayes.network(r, (SELECT jsonb_object_agg(name, parents) || '{"x": ["v5_5", "v5_4"]}' FROM cells),
                        jsonb_build_object('alpha', 1 + k / 1000.0, 'target', 'v5_5', 'continuous', ARRAY['x'])) AS model
FROM squares, generate_series(1, 20) k GROUP BY k;
CREATE VIEW each_grid AS SELECT k, p, held_mb(p) AS held
FROM (SELECT k, bayes.probability(model, '{}', 's0') AS p FROM grids OFFSET 0) s;
CREATE TABLE average AS SELECT bayes.average(array_agg(model ORDER BY k)) AS model FROM grids;
CREATE VIEW all_grids AS SELECT p, x, held_mb(p) AS held
FROM (SELECT bayes.probability(model, '{}', 's0') AS p, bayes.expect(model, '{}', '{"target": "x"}') AS x FROM average OFFSET 0) s;
CREATE TABLE each_roomy AS TABLE each_grid;
CREATE TABLE all_roomy AS TABLE all_grids;
SET bayes.max_memory = '8MB';
SELECT agree(k::text, t.p, r.p, 0), max(t.held) < 16 AS bounded
FROM each_grid t JOIN each_roomy r USING (k);
SELECT t.p = r.p AND t.x = r.x AS same, t.held < 16 AS bounded FROM all_grids t, all_roomy r;
RESET bayes.max_memory;

-- Copies of a row get different draws, even if the model is dropped between them.
CREATE VIEW draws AS
SELECT string_agg((bayes.impute((SELECT model FROM big WHERE k = 1), r, '{"draw": true}')) ->> 'y', '') AS drawn,
       count(bayes.predict((SELECT model FROM big WHERE k = 2), r, '{"target": "y"}')) +
       count(bayes.predict((SELECT model FROM big WHERE k = 3), r, '{"target": "y"}')) AS others
FROM (SELECT '{"a": "a1", "b": "b1"}'::jsonb AS r FROM generate_series(1, 9) OFFSET 0) s;
SELECT drawn FROM draws WHERE others = 18 \gset
SET bayes.max_memory = '1MB';
SELECT drawn = :'drawn' AS same, drawn !~ '^(y.)\1*$' AS varied FROM draws WHERE others = 18;

-- A domain's check can push out the model that is imputing its value.
CREATE FUNCTION scores() RETURNS boolean
RETURN (SELECT count(bayes.predict(model, '{"a": "a1", "b": "b1"}', '{"target": "y"}')) = 3 FROM big WHERE k > 1);
CREATE DOMAIN checked AS text CHECK (VALUE IS NULL OR scores());
SELECT bayes.impute((SELECT model FROM big WHERE k = 1), t)
FROM (SELECT NULL::checked AS y, a, b FROM flat WHERE b = 'b0' AND a IN ('a1', 'a2') ORDER BY a) t;

-- A model takes 16 bytes a cell. These 80,000 cells can be counted in 1 MB, but not estimated.
SELECT error_of($$SELECT bayes.network(f, '{"y": ["a", "b", "c"]}') FROM (SELECT *, y < 'y2' AS c FROM flat) f$$);

-- So it is with the models of all folds together: five of 20,000 cells each.
CREATE TABLE labelled AS SELECT 'y' || i % 100 AS y, 'a' || i / 10 AS a FROM generate_series(0, 1999) i;
SET bayes.max_memory = '1500kB';
SELECT error_of($$SELECT * FROM bayes.cross_validate('labelled', 'naive_bayes', 'y', '{"folds": 5}')$$);
RESET bayes.max_memory;

-- A fit frees its counts early, but not those that are read again.
CREATE TABLE few AS SELECT i, 'y' || i % 2 AS y, 'a' || i % 3 AS a, 'b' || i % 5 AS b FROM generate_series(1, 12) i;
SELECT bayes.tan(f, 'y', '{"exclude": ["i"]}') AS whole FROM few f \gset
SELECT compare(model, :'whole') AS in_a_window
FROM (SELECT i, bayes.tan(f, 'y', '{"exclude": ["i"]}') OVER (ORDER BY i) AS model FROM few f) s WHERE i = 12;
SET enable_sort = off;
SET enable_material = off;
SELECT round, compare(model, :'whole') AS scanned_twice FROM generate_series(1, 2) round, LATERAL (
  SELECT round AS seen, model
  FROM (SELECT bayes.tan(f, 'y', '{"exclude": ["i"]}') AS model FROM few f GROUP BY i / 100 OFFSET 0) hashed OFFSET 0) s;
RESET enable_sort;
RESET enable_material;

-- A sampled document is as long as those learnt from: here 100,000 words of 46 bytes each, then a billion.
CREATE FUNCTION wordy(words float8) RETURNS bayes.model RETURN (
  SELECT jsonb_populate_record(m, jsonb_set(to_jsonb(m), '{nodes,0,counts}', to_jsonb(ARRAY[1, words])))
  FROM (SELECT bayes.naive_bayes(t, 'y') AS m FROM (VALUES (ARRAY['hi'], 'a')) t (d, y)) s);
SELECT jsonb_array_length(s -> 'd') AS words FROM bayes.sample(wordy(1e5), 1) s;
SELECT error_of('SELECT bayes.sample(wordy(1e9), 1)');
SET bayes.max_memory = '1MB';
SELECT error_of('SELECT bayes.sample(wordy(1e5), 1)');
SET bayes.max_memory = '1900MB';
SELECT error_of('SELECT bayes.sample(wordy(2e7), 1)');
RESET bayes.max_memory;

-- A dump prints each backslash in a label as 32 of them, so the text of the second model passes 1 GB.
CREATE FUNCTION slashes(n int) RETURNS bayes.model
RETURN (SELECT bayes.naive_bayes(t, 'y') FROM (VALUES (repeat('\', n))) t (y));
SELECT 2 * (length(slashes(101)::text) - length(slashes(100)::text)) AS in_a_line_of_copy;
SELECT (slashes(30000000)).kind;
SELECT (slashes(34000000)).kind;

\i sql/include/end.sql
