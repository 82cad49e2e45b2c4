-- In scoring, a value matches the one state that plainly means the same.
\i sql/include/begin.sql

-- "y" copies the position of the state of "x", so the answer shows what a value was read as.
CREATE FUNCTION copying(states text[]) RETURNS bayes.model IMMUTABLE RETURN (
  SELECT bayes.naive_bayes(r, 'y', '{"alpha": 0}') FROM unnest(states) WITH ORDINALITY r (x, y));
CREATE FUNCTION read_as(states text[], evidence anyelement) RETURNS text STABLE LANGUAGE sql AS $$
  SELECT coalesce((SELECT states[key::int] FROM jsonb_each(
    bayes.predict_proba(copying(states), evidence, '{"strict": false}')) WHERE value = '1'), 'unknown') $$;

SELECT states, r.x, read_as(states, r) AS in_a_row, read_as(states, jsonb_build_object('x', r.x)) AS in_json,
       read_as(states, jsonb_build_object('x', ARRAY[r.x])) AS in_a_list
FROM (VALUES ('{True,False}'::text[], 'true'), ('{TRUE,FALSE}', 'f'), ('{Yes,No,Unsure}', 'false'), ('{t,f}', ' YES'),
  ('{0,1}', 'true'), ('{true,false}', '0'), ('{1.0,0.0}', '1'), ('{1,2}', '2.00'), ('{007,8}', '7'), ('{0.00001,1}', '1e-05'),
  ('{very good,bad}', ' Very  Good '), ('{Yes,yes}', 'yes '),
  ('{M,F}', 'false'), ('{0,1,2}', 'true'), ('{Yes,No}', '1'), ('{20,3}', '2e1'),
  ('{12345678901234567890,1}', '12345678901234567891')) v (states, x), LATERAL (SELECT x) r;
SELECT read_as('{True,False}', r) FROM (VALUES (true), (false)) r (x);
SELECT read_as('{1.0,0.0}', r) FROM (VALUES (1::float8), (0)) r (x);
SELECT bayes.impute(bayes.assemble(bayes.cpt('x', '{1.0,2.0}', '{}', '{0.3,0.7}')), (SELECT r FROM (SELECT NULL::int AS x) r));

-- A state as an argument, an intervention, and the true class.
SELECT bayes.naive_bayes(r, 'y', '{"alpha": 0}') AS model FROM (VALUES ('Yes', 'A'), ('No', 'B'), ('No', 'B'), ('No', 'B')) r (y, x) \gset
SELECT bayes.probability(:'model', '{}', 'true'), bayes.probability(:'model', '{}', 'a', '{"target": "x", "do": {"y": true}}');
SELECT bayes.evaluate(:'model', r) -> 'accuracy' AS accuracy FROM (VALUES (true, 'a'), (false, 'b')) r (y, x);

-- Ambiguity.
SELECT read_as('{Yes,yes,no}', r) FROM (VALUES ('YES')) r (x);
SELECT error_of($$SELECT bayes.predict(copying('{y,true,no}'), '{"x": "Yes"}')$$);

-- One warning names the columns that mostly match nothing. A minority of new values is ordinary.
SELECT bayes.naive_bayes(r, 'y') AS model FROM (VALUES ('k', 'a', 'a'), ('l', 'b', 'b')) r (y, u, v) \gset
SELECT count(bayes.predict(:'model', r)) FROM (SELECT i % 3 AS u, i % 2 AS v FROM generate_series(1, 3000) i) r;
SELECT count(bayes.predict(:'model', r))
FROM (SELECT CASE WHEN i % 4 = 0 THEN 'a' ELSE 'new' END AS u, 'b' AS v FROM generate_series(1, 3000) i) r;
SELECT count(bayes.predict(:'model', r))
FROM (SELECT CASE WHEN i % 3 = 0 THEN 'new' ELSE 'a' END AS u, CASE WHEN i < 30 THEN 'new' ELSE 'b' END AS v
      FROM generate_series(1, 3000) i) r;

\i sql/include/end.sql
