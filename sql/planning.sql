-- Only a model that cannot change between rows is marked as such, and whole rows are copied from a
-- scan. Each shortcut says so at DEBUG1.
\i sql/include/begin.sql

CREATE TABLE t AS SELECT i % 2 AS g, (i % 2 + (i % 7 = 0)::int) % 2 AS y, i % 3 AS x FROM generate_series(1, 40) i;
CREATE TABLE each_group AS SELECT g, bayes.naive_bayes(t, 'y') AS m FROM t GROUP BY g ORDER BY g;

CREATE FUNCTION classes(query text, OUT classes text) LANGUAGE plpgsql SET client_min_messages = debug1 AS $$
BEGIN
  EXECUTE format('SELECT string_agg(DISTINCT c::text, '' '') FROM (%s) q (c)', query) INTO classes;
END $$;

-- Most rows of group g have class g, so the model of group 1 gives class 1. These are marked.
\set learnt '(SELECT bayes.naive_bayes(to_jsonb(t), ''y'') m FROM t WHERE g = 1)'
SELECT classes(format($$SELECT bayes.predict(%s, '{}') FROM t$$, :'learnt'));
SELECT classes(format($$SELECT bayes.predict(m, '{}') FROM t, %s k$$, :'learnt'));
SELECT classes(format($$WITH k AS MATERIALIZED %s SELECT bayes.predict(m, '{}') FROM t, k$$, :'learnt'));
SELECT classes(format($$SELECT bayes.predict(m, '{}') FROM t, %s k WHERE x < (SELECT max(x) FROM t)$$, :'learnt'));

-- A model for each group must give both classes. None of these is marked.
SELECT name, classes(query) FROM (VALUES
  ('groups', $$SELECT bayes.predict(m, '{}') FROM (SELECT bayes.naive_bayes(to_jsonb(t), 'y') m FROM t GROUP BY g) k$$),
  ('correlated', $$SELECT bayes.predict((SELECT bayes.naive_bayes(to_jsonb(u), 'y') FROM t u WHERE u.g = t.g), '{}') FROM t$$),
  ('lateral', $$SELECT bayes.predict(m, '{}')
                FROM t, LATERAL (SELECT bayes.naive_bayes(to_jsonb(u), 'y') m FROM t u WHERE u.g = t.g) k$$),
  ('two levels up', $$SELECT (SELECT bayes.predict((SELECT m FROM each_group u WHERE u.g = t.g), '{}')) FROM t$$),
  ('correlated CTE', $$SELECT (WITH k AS MATERIALIZED (SELECT * FROM each_group u WHERE u.g = t.g)
                       SELECT bayes.predict((SELECT m FROM k), '{}')) FROM t$$),
  ('hashed EXISTS', $$SELECT CASE WHEN EXISTS (SELECT FROM each_group e WHERE bayes.predict(e.m, '{}') = t.y::text) THEN y END
                      FROM (SELECT count(*) FROM t) n, t$$)
) q (name, query);

-- An aggregate that is scanned again with another model notices: 17 of group 1's 20 rows have class 1.
SELECT g, (SELECT bayes.evaluate(m, u, '{"strict": false}') -> 'accuracy' FROM (SELECT y FROM t WHERE t.g = 1) u)
FROM each_group ORDER BY g;

-- Whole rows, for a learner and for an aggregate that scores; once, however many share the scan.
SELECT classes($$SELECT (bayes.tan(t, 'y')).kind || (bayes.naive_bayes(t, 'y')).kind FROM t$$);
SELECT classes($$SELECT bayes.evaluate((SELECT m FROM each_group WHERE g = 1), t) -> 'accuracy' FROM t$$);

-- For a scoring function too, but a query that calls none is left alone.
SELECT classes($$SELECT bayes.predict(m, t) IS NOT NULL FROM t, each_group k WHERE k.g = 1$$);
SELECT classes($$SELECT count(t) FROM t$$);

-- Also below the sort of a GROUP BY. Each group has 20 rows.
SET enable_hashagg = off;
SELECT classes($$SELECT (bayes.naive_bayes(t, 'y')).meta -> 'rows' FROM t GROUP BY g$$);
RESET enable_hashagg;

-- The setting turns both off, also in a plan that was made before.
PREPARE marked AS SELECT DISTINCT bayes.predict((SELECT m FROM each_group WHERE g = 1), '{}') FROM t;
EXECUTE marked;
SET bayes.enable_shortcuts = off;
SELECT classes(format($$SELECT bayes.predict(%s, '{}') FROM t$$, :'learnt'));
SELECT classes($$SELECT (bayes.tan(t, 'y')).kind FROM t$$);
SET client_min_messages = debug1;
EXECUTE marked;
RESET bayes.enable_shortcuts;
EXECUTE marked;
RESET client_min_messages;

\i sql/include/end.sql
