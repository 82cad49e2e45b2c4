-- A granted view needs no right on the schema, and none on a function that it does not name.
\i sql/include/begin.sql

CREATE TABLE t AS SELECT i % 2 AS y, i % 2 + (i % 5 = 0)::int AS x FROM generate_series(1, 40) i;
CREATE TABLE stored AS SELECT bayes.tan(t, 'y') AS model FROM t;
-- The 4 multiples of 10 look like odd rows, so 36 of 40 are classified correctly.
CREATE VIEW answers AS SELECT
  (SELECT count(*) FROM t WHERE bayes.predict((SELECT model FROM stored), t) = y::text) AS correct,
  (SELECT (bayes.tan(t, 'y')).kind FROM t),
  (SELECT bayes.evaluate((SELECT model FROM stored), t) -> 'accuracy' FROM t) AS accuracy,
  (SELECT bayes.report(model) LIKE '%</html>%' FROM stored) AS reported;
CREATE ROLE regress_bayes_viewer;
GRANT USAGE ON SCHEMA regress TO regress_bayes_viewer;
GRANT SELECT ON answers TO regress_bayes_viewer;

BEGIN;
REVOKE USAGE ON SCHEMA bayes FROM PUBLIC;
REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA bayes FROM PUBLIC;
GRANT EXECUTE ON FUNCTION bayes.tan(anyelement, text), bayes.predict(bayes.model, "any", jsonb), bayes.evaluate(bayes.model, anyelement),
  bayes.report TO regress_bayes_viewer;
SET ROLE regress_bayes_viewer;
TABLE answers;
ROLLBACK;

DROP OWNED BY regress_bayes_viewer;
DROP ROLE regress_bayes_viewer;

\i sql/include/end.sql
