-- Mistakes for which the nearest spelling, or the usual advice, would mislead.
\i sql/include/begin.sql

CREATE TABLE t AS SELECT i % 2 AS y, ARRAY[i / 3.0]::float8[] AS x FROM generate_series(1, 20) i;
SELECT error_of('SELECT bayes.' || call || ' FROM t') FROM (VALUES
  ($$naive_bayes(t, 'y')$$), ($$naive_bayes(t, 'y', '{"weights": "x"}')$$), ($$naive_bayes(t, 'y', '{"survey_weight": "x"}')$$),
  ($$naive_bayes(t, 'y', '{"include": ["x"]}')$$),
  ($$import('', 'bifxml')$$), ($$import('', 'net')$$), ($$import('', 'dot')$$), ($$import('net { }', 'bif')$$),
  ($$export(bayes.naive_bayes(t, 'y', '{"exclude": ["x"]}'), 'png')$$),
  ($$import('<smile><nodes/></smile>', 'xmlbif')$$),
  ($$import(E'<BIF VERSION="0.2"><NETWORK>\n<PROBABILITY/></NETWORK></BIF>', 'xmlbif')$$),
  ($$import(E'<BIF>\n<!-- a\n -- b --></BIF>', 'xmlbif')$$), ($$import(E'<BIF>\n<!-- a </BIF>', 'xmlbif')$$)) v (call);

-- In scoring, a list that cannot be used is not blamed on a learner's options.
CREATE TABLE models AS SELECT bayes.linear(r, 'z') AS line, bayes.naive_bayes(r, 'y') AS naive
FROM (SELECT i % 2 AS y, sin(i) AS z FROM generate_series(1, 20) i) r;
SELECT error_of('SELECT bayes.' || call || ' FROM models') FROM (VALUES
  ($$expect(line, '{"y": 1, "z": [1, 2]}')$$), ($$predict(naive, '{"z": {"1": 0.5}}')$$),
  ($$evaluate(naive, '{"y": [0, 1]}'::jsonb)$$)) v (call);

-- A function that builds a query does not print it after an error.
CREATE FUNCTION prints_sql(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  context text;
BEGIN
  EXECUTE query;
  RETURN 'NO ERROR';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
  RETURN SQLSTATE || ' ' || (replace(context, query, '') ~ 'SELECT');
END $$;
SELECT call, prints_sql('SELECT bayes.' || call) FROM (VALUES ($$cross_validate('t', 'tan', 'y')$$), ($$compare_classes('t', 1, 2)$$),
  ($$em_tables('t', '{"x": ["y"]}')$$), ($$train('hints', 't', 'tan', 'y')$$),
  ($$drift((SELECT bayes.chow_liu(r) FROM (SELECT 1 AS x) r), 't')$$)) v (call);

\i sql/include/end.sql
