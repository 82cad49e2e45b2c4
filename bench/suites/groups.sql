-- A model for each of 10,000 groups of 100 ALARM rows, against one model of the same 1M rows. The
-- grouped `count(t)` is the server's own cost of forming those groups.

\ir ../data/alarm.sql

CREATE UNLOGGED TABLE grouped AS SELECT row_number() OVER () % bench.scaled(10000) AS g, * FROM alarm;
VACUUM (FREEZE, ANALYZE) grouped;

CALL bench.query('naive_bayes', $$SELECT bayes.naive_bayes(t, 'BP') FROM alarm t$$);
CALL bench.query('tan', $$SELECT bayes.tan(t, 'BP') FROM alarm t$$);
CALL bench.query('count(t), grouped', $$SELECT count(t) FROM grouped t GROUP BY g$$, 'naive_bayes');

-- Counting the models keeps them from piling up as the query's result.
CALL bench.query('naive_bayes, grouped', $$
  SELECT count(m) FROM (SELECT bayes.naive_bayes(t, 'BP', '{"exclude": ["g"]}') AS m FROM grouped t GROUP BY g) s$$,
  'naive_bayes', at_most => 4);
CALL bench.query('tan, grouped', $$
  SELECT count(m) FROM (SELECT bayes.tan(t, 'BP', '{"exclude": ["g"]}') AS m FROM grouped t GROUP BY g) s$$,
  'tan', at_most => 6);
