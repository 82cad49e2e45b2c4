-- Models and counts written by hand are checked by every reader.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- Tables.
SELECT arguments, split_part(error_of(format($$SELECT bayes.assemble(n) FROM unnest(ARRAY[
  bayes.cpt('p', '{0,1}', '{}', '{0.5,0.5}'), bayes.cpt(%s)]) n$$, arguments)), E'\n', 1) FROM (VALUES
  ($$'c', '{h,t}', '{}', '{1}'$$), ($$'c', '{h,t}', '{p}', '{0.5,0.5}'$$), ($$'c', '{h,t}', '{}', '{0.5,0.6}'$$),
  ($$'c', '{h,t}', '{}', '{-1,2}'$$), ($$'c', '{h,t}', '{}', '{NaN,1}'$$), ($$'c', '{h,t}', '{}', '{NULL,1}'$$),
  ($$'c', '{h,h}', '{}', '{0.5,0.5}'$$), ($$'c', '{h,NULL}', '{}', '{0.5,0.5}'$$), ($$'c', '{h}', '{q}', '{1}'$$),
  ($$'c', '{h}', '{c}', '{1}'$$), ($$'c', '{h}', '{p,p}', '{1,1,1,1}'$$), ($$'p', '{0,1}', '{}', '{1,0}'$$)) a (arguments);

-- One field of a learnt model at a time. Its nodes are y, a, x and z.
SELECT to_jsonb(bayes.tan(r, 'y', '{"columns": ["a", "x", "z"]}')) AS model,
       to_jsonb(bayes.pair_counts(r, '{"columns": ["a", "x", "z"], "target": "y"}')) AS counts FROM survey r \gset
CREATE FUNCTION reading(reader text, type text, document jsonb) RETURNS text
RETURN error_of(format('SELECT bayes.%s FROM (SELECT jsonb_populate_record(NULL::bayes.%s, %L) AS v) s', reader, type, document));
SELECT path, value, split_part(reading($$predict(v, '{}')$$, 'model', jsonb_set(:'model', path::text[], value::jsonb)), E'\n', 1)
FROM (VALUES
  ('{format}', '99'), ('{format}', 'null'), ('{kind}', '"forest"'), ('{kind}', 'null'), ('{target}', '"w"'),
  ('{nodes}', '[]'), ('{nodes}', 'null'), ('{nodes,1}', 'null'), ('{meta}', '[]'), ('{meta,rows}', '-1'),
  ('{meta,rows}', '"many"'), ('{meta,weighting}', '"heavy"'), ('{nodes,1,name}', 'null'), ('{nodes,1,kind}', '"poisson"'),
  ('{nodes,1,kind}', '"gaussian"'), ('{nodes,1,states}', '["p"]'), ('{nodes,1,parents}', '["x"]'),
  ('{nodes,1,params}', 'null'), ('{nodes,1,counts}', '[1]'), ('{nodes,1,counts,0}', '-1'),
  ('{nodes,1,counts,0}', '"Infinity"'), ('{nodes,1,meta}', '7'), ('{nodes,1,meta,cuts}', '[2, 1]'),
  ('{nodes,1,meta,when}', '"never"'), ('{nodes,1,meta,when}', '"left"'), ('{nodes,1,meta,missing}', '[1]'),
  ('{nodes,1,meta,margin}', '[1]'), ('{nodes,2,meta,pooled}', '9'), ('{nodes,2,params,1}', '0'),
  ('{nodes,2,params,0}', '"NaN"'), ('{nodes,2,counts,2}', '-1')) e (path, value);
SELECT path, value, split_part(reading('fit(v)', 'counts', jsonb_set(:'counts', path::text[], value::jsonb)), E'\n', 1)
FROM (VALUES ('{format}', '0'), ('{target}', '"a"'), ('{target}', 'null'), ('{pairs}', '[1]'), ('{pairs,0}', '-1'),
  ('{pairs,0}', 'null'), ('{pair_rows}', '[1]'), ('{nodes,1,counts}', '[]')) e (path, value);

-- Damage to any field must be refused with a hint, or else give an answer without NaN.
CREATE TABLE sound (type text, document jsonb);
INSERT INTO sound SELECT CASE learner WHEN 'pair_counts' THEN 'counts' ELSE 'model' END,
  learn(l, '(SELECT y, a, b, c, x, z, 1 + e AS w FROM survey)', '{"weight": "w", "bins": {"b": [10]}, "missing": [99]}') FROM learners l;
INSERT INTO sound SELECT 'model', to_jsonb(bayes.naive_bayes(r, 'y', '{"sets": ["a"], "proportions": ["x"]}'))
FROM (SELECT y, ARRAY[a] AS a, ARRAY[d] AS d, uniform('x', id) AS x FROM survey) r;
CREATE FUNCTION outcome(reader text, type text, document jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  answer text;
  hint text;
BEGIN
  EXECUTE format('SELECT string_agg(a::text, '''') FROM (SELECT bayes.%s AS a
                  FROM (SELECT jsonb_populate_record(NULL::bayes.%s, $1) AS v) s) t', reader, type) INTO answer USING document;
  RETURN CASE WHEN answer ~ 'NaN' THEN 'NaN' ELSE 'answered' END;
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RETURN CASE WHEN hint = '' OR SQLSTATE = 'XX000' THEN SQLERRM ELSE 'refused' END;
END $$;
SET client_min_messages = error;
CREATE TABLE damaged AS
SELECT type, path, value, jsonb_set(document, steps, value) AS document
FROM sound, LATERAL (SELECT DISTINCT ON (regexp_replace(path, '/\d+$', '')) * FROM leaves(document)
                     ORDER BY regexp_replace(path, '/\d+$', ''), uniform(path, 0)) l,
     LATERAL (SELECT array_agg(CASE WHEN step ~ '^\d+$' THEN (step::int - 1)::text ELSE step END)
              FROM string_to_table(substr(path, 2), '/') step) s (steps),
     jsonb_array_elements(CASE
       WHEN jsonb_typeof(leaf) = 'number' AND path <> '/format' THEN '[0, -1, 1e-300, 1e79, 1e300, null]'
       WHEN jsonb_typeof(leaf) = 'string' THEN '["", "y", "x", "set", "beta", null]'
       ELSE '[0, 2, null]' END::jsonb) v (value);
SELECT reader, bool_or(outcome = 'answered') AS answers, bool_or(outcome = 'refused') AS refuses,
       array_agg(concat_ws(' ', path, value, outcome)) FILTER (WHERE outcome NOT IN ('answered', 'refused')) AS faults
FROM damaged JOIN (VALUES
  ('model', $$predict_proba(v, '{"z": 0.5, "c": true}', '{"target": "y", "strict": false}')$$),
  ('model', $$log_likelihood(v, '{"a": "p", "x": 0.5}', '{"strict": false}')$$), ('model', 'summary(v)'),
  ('model', 'tables(v)'), ('model', 'edges(v)'), ('model', 'merge(v)'),
  ('counts', 'fit(v)'), ('counts', 'chow_liu_edges(v)'), ('counts', 'merge(v)')) r (type, reader) USING (type),
  outcome(reader, type, document)
GROUP BY type, reader ORDER BY type, reader;

\i sql/include/end.sql
