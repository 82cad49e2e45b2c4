-- Bad input gets an error that names the cause, with a hint.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE FUNCTION refusal(call text) RETURNS text RETURN error_of(format('SELECT bayes.%s FROM survey r', call));

-- Names and options.
SELECT call, refusal(call) FROM (VALUES
  ($$naive_bayes(r, 'yy')$$), ($$naive_bayes(r, NULL)$$), ($$naive_bayes(r, 'x')$$),
  ($$naive_bayes(r, 'y', '{"alpah": 1}')$$), ($$naive_bayes(r, 'y', '{"per_class": true}')$$),
  ($$naive_bayes(r, 'y', '{"alpha": "1"}')$$), ($$naive_bayes(r, 'y', '{"alpha": -1}')$$),
  ($$naive_bayes(r, 'y', '{"alpha": 1e400}')$$), ($$naive_bayes(r, 'y', '{"alpha": 1, "ess": 1}')$$),
  ($$naive_bayes(r, 'y', '{"columns": "a"}')$$), ($$naive_bayes(r, 'y', '{"max_states": 2.5}')$$),
  ($$naive_bayes(r, 'y', '[]')$$), ($$chow_liu(r, '{"columns": []}')$$), ($$chow_liu(r, '{"root": "aa"}')$$),
  ($$tan(r, 'y', '{"root": "y"}')$$)) c (call);

-- Something else where a row belongs.
SELECT call, refusal(call) FROM (VALUES ($$naive_bayes(a, 'y')$$), ($$chow_liu(ARRAY[a])$$), ($$tan(ROW(y, a), 'y')$$)) c (call);
SELECT error_of($$SELECT bayes.chow_liu(r) FROM (SELECT a, b AS a FROM survey) r$$);

-- Structures.
SELECT structure, refusal(format('network(r, %L)', structure)) FROM (VALUES
  ('{"a": ["a"]}'), ('{"a": ["b"], "b": ["c"], "c": ["a"], "d": ["a"]}'), ('{"a": ["bb"]}'), ('{"a": ["b", "b"]}'),
  ('{"a": "b"}'), ('{"a": [1]}'), ('{}'), ('["a"]'), (NULL), ('{"a": ["x"]}')) s (structure);
SELECT refusal($$em(r, '{"a": ["b"], "b": ["a"]}')$$);
SELECT error_of($$SELECT bayes.em_tables('survey', '{"a": ["bb"]}')$$);

-- Values.
SELECT error_of($$SELECT bayes.chow_liu(r) FROM (SELECT md5(i::text) AS token FROM generate_series(1, 1001) i) r$$);
SELECT error_of(format('SELECT bayes.chow_liu(r) FROM (SELECT x FROM survey UNION ALL SELECT %L) r', x))
FROM unnest('{Infinity,-Infinity,1e101}'::text[]) x;
SELECT error_of($$SELECT bayes.chow_liu(r) FROM (SELECT 1e400 AS x) r$$);
SELECT error_of($$SELECT bayes.predict((SELECT bayes.naive_bayes(s, 'y', '{"columns": ["x"]}') FROM survey s), r)
                  FROM (SELECT 'Infinity'::float8 AS x) r$$);

-- Tables, pair counts and cliques past the memory limit.
SET bayes.max_memory = '1MB';
CREATE VIEW fine AS SELECT i % 200 || 'a' AS a, i % 199 || 'b' AS b, i % 198 || 'c' AS c, i % 197 || 'd' AS d
FROM generate_series(1, 400) i;
CREATE FUNCTION without_sizes(message text) RETURNS text RETURN regexp_replace(message, 'need [0-9.e+]+ ?\w+', 'need ...');
SELECT without_sizes(error_of(format('SELECT bayes.%s FROM fine r', call))) FROM (VALUES
  ($$network(r, '{"a": ["b", "c"]}')$$), ($$em(r, '{"a": ["b", "c"]}')$$), ('chow_liu(r)')) c (call);

-- Each pair of 20 roots has an observed child, so one clique holds them all.
CREATE TABLE dense AS
SELECT bayes.assemble(n, 'r1') AS model, jsonb_object_agg(name, 1) FILTER (WHERE parents <> '{}') AS evidence
FROM unnest(ARRAY(
  SELECT CASE WHEN i = j THEN bayes.cpt('r' || i, '{0,1}', '{}', '{0.5,0.5}')
              ELSE bayes.cpt(i || '&' || j, '{0,1}', ARRAY['r' || i, 'r' || j], '{0.4,0.6,0.5,0.5,0.5,0.5,0.4,0.6}') END
  FROM generate_series(1, 20) i, generate_series(1, i) j)) n;
SELECT without_sizes(error_of('SELECT bayes.predict(model, evidence) FROM dense'));
RESET bayes.max_memory;
SELECT bayes.probability(model, evidence, '1')::real AS by_symmetry FROM dense;

\i sql/include/end.sql
