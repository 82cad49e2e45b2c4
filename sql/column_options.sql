-- The options that choose columns, kinds and states.
\i sql/include/begin.sql

CREATE TABLE form (y text, level text, n int, f float8, typed text);
INSERT INTO form VALUES ('k', 'low', 1, 1, '1.5'), ('k', 'high', 2, 1, ' 2.5 '), ('k', 'low', 6, 2, '5e0');
CREATE FUNCTION read_with(options jsonb)
RETURNS TABLE (name text, kind text, states text[], counts float8[]) LANGUAGE sql
AS $$SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y', options) FROM form r)) WHERE name <> 'y'$$;

SELECT * FROM read_with('{"columns": ["n", "level", "n"]}');
SELECT * FROM read_with('{"columns": ["n", "level"], "exclude": ["n"]}');
SELECT * FROM read_with('{"exclude": ["level"], "categorical": ["f"], "continuous": ["n", "typed"]}');
SELECT * FROM read_with('{"exclude": ["typed"],
  "states": {"level": ["low", "mid", "high"], "n": [6, 2, 1, 0], "f": [2.0, 1]}}');

-- max_states is inclusive.
SELECT * FROM read_with('{"columns": ["n"], "max_states": 3}');
SELECT error_of($$SELECT read_with('{"columns": ["n"], "max_states": 2}')$$);

-- The first state wins a tie, so a declared order decides it.
SELECT bayes.predict(bayes.naive_bayes(r, 'y'), '{}') AS by_value,
       bayes.predict(bayes.naive_bayes(r, 'y', '{"states": {"y": ["l", "k"]}}'), '{}') AS declared
FROM (VALUES ('l', 1), ('k', 1)) r (y, a);

SELECT options, error_of(format('SELECT read_with(%L)', options)) FROM (VALUES
  ('{"columns": ["levl"]}'), ('{"exclude": ["Level"]}'), ('{"states": {"nothing": [1]}}'),
  ('{"exclude": ["y"]}'), ('{"categorical": ["n"], "continuous": ["n"]}'),
  ('{"continuous": ["level"]}'), ('{"sets": ["n"]}'), ('{"states": {"level": ["low"]}}'),
  ('{"states": {"level": ["low", "high", "low"]}}'), ('{"states": {"level": "low"}}'),
  ('{"states": {"level": [["low"]]}}'), ('{"states": {"n": [1]}, "continuous": ["n"]}')) o (options);

\i sql/include/end.sql
