-- costs and expect, by hand.
\i sql/include/begin.sql

CREATE FUNCTION die(states text[]) RETURNS bayes.model
RETURN (SELECT bayes.assemble(bayes.cpt('y', states, '{}', '{0.5,0.3,0.2}'), 'y'));

-- Missing c costs 3, so the expected costs of a, b, c are 0.9, 1.1, 0.8; at 2.5, a and c tie.
SELECT costs, bayes.predict(die('{a,b,c}'), '{}', jsonb_build_object('costs', costs)) FROM unnest(ARRAY[
  '{}', '{"c": 3}', '{"c": 2.5}', '{"b": {"a": 2}}', '[[0, 1, 1], [1, 0, 1], [3, 3, 0]]']::jsonb[]) costs;
SELECT error_of(format($$SELECT bayes.predict(die('{a,b,c}'), '{}', %L)$$, options)) FROM unnest(ARRAY[
  '{"costs": {"d": 1}}', '{"costs": {"a": "high"}}', '{"costs": [[0, 1], [1, 0]]}']) options;

-- 0.5 * 10 + 0.3 * 20 + 0.2 * 40 = 19; codes 3, 2, 1 give 2.3; positions give 1.7.
SELECT states, round(bayes.expect(die(states::text[]), '{}')::numeric, 9)
FROM unnest(ARRAY['{10,20,40}', '{3 Often,2. Rarely,1) Never}', '{low,mid,high}']) states;
-- (0.5 * 0 + 0.3 * 8) / 0.8 = 3
SELECT round(bayes.expect(die('{no,yes,unsure}'), '{}', '{"values": {"no": 0, "yes": 8, "unsure": null}}')::numeric, 9);

CREATE TABLE t AS SELECT * FROM (VALUES ('p', 1, 1.0, true), ('p', 3, 2.0, true), ('p', NULL, 6.0, false),
  ('q', 5, 10.0, false)) v (g, score, x, flag);
CREATE TABLE models AS
  SELECT bayes.naive_bayes(t, 'g', '{"alpha": 0, "missing_as_state": ["score"]}') AS m FROM t;
-- The mean of each column, overall and where g is p.
SELECT target, round(bayes.expect(m, '{}', options)::numeric, 9) AS overall,
       round(bayes.expect(m, '{"g": "p"}', options)::numeric, 9) AS in_p
FROM models, unnest('{score,x,flag}'::text[]) target, jsonb_build_object('target', target) options;
SELECT bayes.expect(m, '{"g": "q", "flag": true}', '{"target": "x"}') AS impossible FROM models;
SELECT error_of($$SELECT bayes.expect(m, '{}') FROM models$$);
SELECT error_of($$SELECT bayes.expect(m, '{}', '{"values": {"p": 1}}') FROM models$$);
\i sql/include/end.sql
