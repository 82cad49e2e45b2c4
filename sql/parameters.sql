-- Calls as a client library makes them: parameters without a type, and strings of any type.
\i sql/include/begin.sql
\i sql/include/recipes.sql

CREATE TABLE models AS SELECT recipe, model_of(r) AS model FROM recipes r WHERE recipe IN ('tan', 'linear', 'rake', 'hmm');
CREATE FUNCTION m(name text) RETURNS bayes.model STABLE RETURN (SELECT model FROM models WHERE recipe = name);

-- Every function that takes "any" has a twin for text, with the same labels.
SELECT count(*) > 10 AS checked, array_agg(a.proname) FILTER (WHERE t.oid IS NULL) AS without_twin
FROM pg_proc a LEFT JOIN pg_proc t
  ON t.proargtypes::text = replace(a.proargtypes::text, '"any"'::regtype::oid::text, 'text'::regtype::oid::text)
  AND (t.proname, t.prosrc, t.proargnames, t.prorettype, t.provolatile, t.proparallel, t.procost, t.prosupport::oid)
    = (a.proname, a.prosrc, a.proargnames, a.prorettype, a.provolatile, a.proparallel, a.procost, a.prosupport::oid)
WHERE a.pronamespace = 'bayes'::regnamespace AND '"any"'::regtype = ANY (a.proargtypes);

CREATE FUNCTION prepared(call text, model text, evidence text, type text, OUT answer jsonb) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('PREPARE ask AS SELECT jsonb_agg(q) FROM (SELECT * FROM bayes.%s) q', format(call, 'm($1), $2' || type));
  EXECUTE format('EXECUTE ask(%L, %L)', model, evidence) INTO answer;
  DEALLOCATE ask;
END $$;
SELECT call, bool_and(prepared(call, model, evidence, type) = prepared(call, model, evidence, '::jsonb')) AS as_for_jsonb
FROM (SELECT unnest('{predict(%s),"probability(%s, ''zut'')",predict_proba(%s),log_likelihood(%s),posterior(%s),most_probable(%s),explain(%s),impute(%s)}'::text[]),
             'tan', '{"x": 1, "flag": true}'
      UNION ALL SELECT unnest('{expect(%s),predict_interval(%s)}'::text[]), 'linear', to_jsonb(r)::jsonb - ARRAY(
        SELECT jsonb_object_keys(to_jsonb(r)) EXCEPT SELECT unnest(variables(m('linear')))) #>> '{}'
      FROM (SELECT * FROM mixed WHERE (y, mood, journée, x) IS NOT NULL ORDER BY id LIMIT 1) r
      UNION ALL SELECT 'raked_weight(%s)', 'rake', '{"y": "zut", "flag": true, "w": 1}'
      UNION ALL SELECT unnest('{decode(%s),state_posteriors(%s),log_likelihood(%s)}'::text[]), 'hmm', '["o", null, "N"]') c (call, model, evidence),
     unnest('{"",::text,::varchar,::json,::char(200)}'::text[]) type
GROUP BY call, model ORDER BY call COLLATE "C";

SELECT prepared('decode(%s)', 'hmm', '{o,NULL,N}', '') = prepared('decode(%s)', 'hmm', '["o", null, "N"]', '::json') AS either_array;
PREPARE separated AS SELECT bayes.d_separated(m('tan'), $1, $2) AS with_the_class, bayes.d_separated(m('tan'), $1, $3, $2) AS given_it;
EXECUTE separated('{said}', 'y', 'ticks');
SELECT error_of($$SELECT bayes.predict(m('tan'), 'north'::varchar)$$);

\i sql/include/end.sql
