-- From the second group on, a learner copies a blank state in place of reading its options again.
-- Each group's model must be the one that its rows give alone.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE TYPE mood AS ENUM ('low', 'mid', 'high');
CREATE TABLE t AS
  SELECT i % 6 AS g, i / 6 % 2 AS y, 'own ' || i % 6 || '/' || i * i % 7 AS own,
         (ARRAY['Yes', ' yes', 'No', 'refused', NULL])[1 + i * i % 11 % 5] AS answer,
         (enum_range(NULL::mood))[1 + i % 13 % 2] AS mood, i % 17 AS age, (i % 19)::float8 AS x,
         ARRAY['a' || i % 4, 'b' || i % 5] AS items, 1 + i % 23 AS w, i % 29 AS psu
  FROM generate_series(1, 1500) i;
COMMENT ON COLUMN t.answer IS 'Do you agree?';

-- Counts the groups, and those whose model differs from that of a query of its own.
CREATE FUNCTION each_group(call text, OUT groups int, OUT differ int) LANGUAGE plpgsql AS $$
DECLARE
  grouped record;
  alone record;
BEGIN
  groups := 0;
  differ := 0;
  FOR grouped IN EXECUTE format('SELECT g, %s AS m FROM t GROUP BY g', call) LOOP
    EXECUTE format('SELECT %s AS m FROM t WHERE g = %s', call, grouped.g) INTO alone;
    groups := groups + 1;
    differ := differ + (compare(grouped.m, alone.m) <> 'same')::int;
  END LOOP;
END $$;

CREATE TABLE calls (name, call) AS VALUES
  ('plain', $$bayes.naive_bayes(t, 'y', '{"exclude": ["g"]}')$$),
  ('coding', $$bayes.tan(t, 'y', '{"exclude": ["g", "p*"], "normalize": true, "missing": ["Refused"],
     "missing_as_state": ["answer"], "bins": {"x": [5, 10], "age": 3}, "sets": ["items"], "weight": "w",
     "states": {"y": [1, 0]}, "state_labels": {"y": {"1": "Voted"}}}')$$),
  ('options by group', $$bayes.tan(t, 'y', jsonb_build_object('columns', ARRAY['own', 'mood'], 'alpha', 1 + g % 2))$$),
  ('target by group', $$bayes.naive_bayes(t, (ARRAY['y', 'mood'])[1 + g % 2], '{"columns": ["own"]}')$$),
  ('regression', $$bayes.linear(t, 'x', '{"columns": ["own", "age"], "sampling_weight": "w"}')$$),
  ('clusters', $$bayes.naive_bayes(t, 'y', '{"columns": ["own"], "cluster": "psu"}')$$),
  ('jsonb', $$bayes.naive_bayes(to_jsonb(t), 'y', '{"columns": ["own", "answer"]}')$$),
  ('first row NULL', $$bayes.chow_liu(CASE WHEN w > 7 THEN t END, '{"columns": ["own", "answer"]}')$$);

SET enable_hashagg = off;
SELECT name, c.* FROM calls, each_group(call) c;
RESET enable_hashagg;
SET enable_sort = off;
SELECT name, c.* FROM calls, each_group(call) c;
RESET enable_sort;

-- The information of small whole counts comes from a table of n log n; others need logarithms. These
-- counts, 3 1 1 3, have 3/4 ln(3/2) + 1/4 ln(1/2) = 0.130812035941 nats at any scale, and c has none.
CREATE TABLE cells (a, b, n) AS VALUES (0, 0, 3), (0, 1, 1), (1, 0, 1), (1, 1, 3);
SELECT scale, parent, child, round(weight::numeric, 12) AS information, weight = 0 AS is_zero
FROM unnest('{0.25, 1, 42, 43, 1000}'::float8[]) scale,
     bayes.chow_liu_edges((SELECT bayes.pair_counts(r, '{"weight": "w"}')
                          FROM (SELECT a, b, c, n * scale * c AS w FROM cells, generate_series(1, 2) c) r))
ORDER BY 1, 2, 3;

-- Two columns that are known in the same rows take the margins of their table from their own counts.
-- Here d and e have as many gaps as each other, in other rows, and f has those of d. A weight of a
-- third sends every pair to the logarithms.
CREATE TABLE gappy AS
  SELECT i % 3 AS y, i * i % 7 % 3 AS a, i * i % 11 % 2 AS b, CASE WHEN i > 20 THEN i * i % 7 % 4 END AS d,
         CASE WHEN i <= 80 THEN i * i % 11 % 5 END AS e, CASE WHEN i > 20 THEN i * i % 13 % 2 END AS f
  FROM generate_series(1, 100) i;
SELECT count(*) AS pairs, count(*) FILTER (WHERE (whole > 0 AND abs(whole - thirds) < 1e-13) IS NOT TRUE) AS wrong
FROM (SELECT max(edge.weight) FILTER (WHERE divisor = 1) AS whole,
             max(edge.weight) FILTER (WHERE divisor = 3) AS thirds
      FROM unnest('{a, b, d, e, f}'::text[]) one, unnest('{a, b, d, e, f}'::text[]) other,
           unnest('{1, 3}'::float8[]) divisor,
           bayes.chow_liu_edges((SELECT bayes.pair_counts(r, jsonb_build_object('target', 'y', 'weight', 'w',
                                                                                'columns', ARRAY[one, other]))
                                 FROM (SELECT *, 1 / divisor AS w FROM gappy) r WHERE one < other)) edge
      GROUP BY one, other) s;

\i sql/include/end.sql
