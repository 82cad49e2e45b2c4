-- A TAN's predictions for 1M ALARM rows with a fifth of the cells missing; the target is BP. Then
-- drivers, for TANs of about 3 million parameters: one of ALARM with 165 unused states added to each
-- feature, and one of four linked codes with 600 states each and two numbers that depend on them.

\ir ../data/alarm.sql

SET client_min_messages = error;
CREATE TABLE codes AS
  SELECT y, a, b, c, d, d / 100.0 + y + random() AS x, a % 7 + random() AS z
  FROM (SELECT i % 3 AS y, floor(600 * random())::int AS a, floor(10 * random())::int AS to_b,
               floor(10 * random())::int AS to_c, floor(10 * random())::int AS to_d
        FROM generate_series(1, 50000) i) steps,
       mod(a + to_b, 600) b, mod(b + y + to_c, 600) c, mod(c + to_d, 600) d;
SELECT jsonb_build_object('states', jsonb_object_agg(
         name, states || ARRAY(SELECT 'unused' || generate_series(1, 165)))) AS padded
FROM network, unnest((model).nodes) WHERE name <> 'BP' \gset
CREATE TABLE models AS
  SELECT (SELECT bayes.tan(t, 'BP') FROM alarm t) AS tan,
         (SELECT bayes.tan(t, 'BP', '{"per_class": true}') FROM alarm t) AS per_class,
         (SELECT bayes.tan(t, 'BP', :'padded') FROM (TABLE alarm LIMIT 10000) t) AS padded,
         (SELECT bayes.tan(t, 'y') FROM codes t) AS coded;

CALL bench.query('count(t)', $$SELECT count(t) FROM gaps t$$);
CALL bench.query('predict TAN, a fifth missing',
                 $$SELECT count(bayes.predict((SELECT tan FROM models), t)) FROM gaps t$$, 'count(t)', at_most => 2.5);
CALL bench.query('predict per-class TAN, a fifth missing',
                 $$SELECT count(bayes.predict((SELECT per_class FROM models), t)) FROM gaps t$$, 'count(t)');

CALL bench.query('summary, ALARM', $$SELECT bayes.summary(padded) FROM models$$);
CALL bench.query('drivers, ALARM', $$SELECT count(*) FROM models, bayes.drivers(padded)$$, 'summary, ALARM');
CALL bench.query('summary, codes', $$SELECT bayes.summary(coded) FROM models$$);
CALL bench.query('drivers, codes', $$SELECT count(*) FROM models, bayes.drivers(coded)$$, 'summary, codes');

CALL bench.check('the junction tree: TAN predictions, 10,000 rows', $$
  SELECT row_number() OVER (), bayes.probability((SELECT tan FROM models), t, 'LOW') FROM (TABLE gaps LIMIT 10000) t$$,
  theirs => $$
  SELECT row_number() OVER (), exp(bayes.log_likelihood((SELECT tan FROM models), to_jsonb(t) || '{"BP": "LOW"}')
                                   - bayes.log_likelihood((SELECT tan FROM models), to_jsonb(t) - 'BP'))
  FROM (TABLE gaps LIMIT 10000) t$$);

CREATE FUNCTION planned_rows(query text) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
  RETURN plan #>> '{0,Plan,Plan Rows}';
END $$;
CALL bench.check('the planner: rows of sample(m, 10000000)',
  $$SELECT 'rows', planned_rows('SELECT * FROM bayes.sample((SELECT tan FROM models), 10000000)')$$,
  theirs => $$SELECT 'rows', 10000000$$);
