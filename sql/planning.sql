-- Only a model that cannot change between rows is marked as fixed.
\i sql/include/begin.sql

CREATE TABLE t AS SELECT i % 2 AS g, (i % 2 + (i % 7 = 0)::int) % 2 AS y, i % 3 AS x FROM generate_series(1, 40) i;
CREATE FUNCTION check_query(query text, OUT fixed boolean, OUT classes text) LANGUAGE plpgsql AS $$
DECLARE
  plan json;
BEGIN
  EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || query INTO plan;
  fixed := plan::text LIKE '%bayes.fixed(%';
  EXECUTE format('SELECT string_agg(DISTINCT c, '' '') FROM (%s) q (c)', query) INTO classes;
END $$;

-- Most rows of group g have class g, so a model for each group must give both classes.
SELECT name, c.* FROM (VALUES
  ('subquery', $$SELECT bayes.predict((SELECT bayes.naive_bayes(t, 'y') FROM t WHERE g = 1), '{}') FROM t$$),
  ('join', $$SELECT bayes.predict(m, '{}') FROM t, (SELECT bayes.naive_bayes(t, 'y') m FROM t WHERE g = 1) k$$),
  ('CTE', $$WITH k AS MATERIALIZED (SELECT bayes.naive_bayes(t, 'y') m FROM t WHERE g = 1)
            SELECT bayes.predict(m, '{}') FROM t, k$$),
  ('groups', $$SELECT bayes.predict(m, '{}') FROM (SELECT bayes.naive_bayes(t, 'y') m FROM t GROUP BY g) k$$),
  ('correlated', $$SELECT bayes.predict((SELECT bayes.naive_bayes(u, 'y') FROM t u WHERE u.g = t.g), '{}') FROM t$$),
  ('lateral', $$SELECT bayes.predict(m, '{}')
                FROM t, LATERAL (SELECT bayes.naive_bayes(u, 'y') m FROM t u WHERE u.g = t.g) k$$),
  ('two levels up', $$SELECT (SELECT bayes.predict((SELECT bayes.naive_bayes(u, 'y') FROM t u WHERE u.g = t.g), '{}')) FROM t$$),
  ('correlated CTE', $$SELECT (WITH k AS MATERIALIZED (SELECT * FROM t u WHERE u.g = t.g)
                       SELECT bayes.predict((SELECT bayes.naive_bayes(k, 'y') FROM k), '{}')) FROM t$$)
) q (name, query), check_query(query) c;
-- An aggregate that is scanned again with another model notices: 17 of group 1's 20 rows have class 1.
SELECT g, (SELECT bayes.evaluate(m, u, '{"strict": false}') -> 'accuracy' FROM (SELECT y FROM t WHERE t.g = 1) u)
FROM (SELECT g, bayes.naive_bayes(t, 'y') AS m FROM t GROUP BY g) models ORDER BY g;
\i sql/include/end.sql
