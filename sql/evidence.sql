-- What scoring accepts as evidence: rows leniently, jsonb strictly.
\i sql/include/begin.sql

SELECT bayes.assemble(n, 'rain') AS model FROM unnest(ARRAY[
  bayes.cpt('rain', '{no,yes}', '{}', '{0.75,0.25}'),
  bayes.cpt('grass', '{dry,wet,frozen}', '{rain}', '{0.75,0.25,0, 0.25,0.75,0}'),
  bayes.cpt('clouds', '{0,1}', '{rain}', '{0.5,0.5, 0,1}')]) n \gset

-- Wet grass makes rain an even bet, and clouds as well make it two to one.
SELECT bayes.probability(:'model', '{"grass": "wet"}', 'yes')::real AS literal,
       bayes.probability(:'model', jsonb_build_object('grass', 'wet', 'clouds', 1.0), 'yes')::real AS jsonb,
       bayes.probability(:'model', '{"grass": "wet", "clouds": null, "rain": "no"}', 'yes')::real AS own_value,
       bayes.probability(:'model', '{"rain": "yes"}', 'wet', '{"target": "grass"}')::real AS other_target;

-- Columns match by name; extra ones are ignored, and an unseen state is unknown.
SELECT grass, clouds, bayes.probability(:'model', r, 'yes')::real
FROM (VALUES (now(), 1, 'wet'), (now(), 7, 'wet'), (now(), NULL, 'mown')) r (extra, clouds, grass);

SELECT bayes.probability(:'model', r, 'yes', '{"strict": false}')::real AS missing_column,
       bayes.probability(:'model', '{"grass": "wet", "clouds": 7, "wind": 1}', 'yes', '{"strict": false}')::real AS unknown_key
FROM (SELECT 'wet' AS grass) r;

-- Impossible evidence, and NULL arguments.
SELECT bayes.predict(m, e), bayes.probability(m, e, 'yes'), bayes.predict_proba(m, e), bayes.log_likelihood(m, e)
FROM (VALUES (:'model'::bayes.model, '{"grass": "frozen"}'::jsonb), (NULL, '{}'), (:'model', NULL)) v (m, e);

SELECT call, error_of(format('SELECT bayes.%s FROM (SELECT %L::bayes.model) m (m), (SELECT ''wet'' AS grass) r,
                              (SELECT ''wet'' AS grass, now() AS clouds) odd', call, :'model')) FROM (VALUES
  ('predict(m.m, r)'), ('predict(m.m, odd)'), ('predict(m.m, 1)'), ($$predict(m.m, ROW('wet', 1))$$),
  ($$predict(m.m, '[]')$$), ($$predict(m.m, '{"gras": "wet"}')$$), ($$predict(m.m, '{"grass": "wett"}')$$),
  ($$predict(m.m, '{"grass": [["wet"]]}')$$), ($$probability(m.m, '{}', 'yess')$$),
  ($$predict(m.m, '{}', '{"target": "cloud"}')$$), ($$predict(m.m, '{}', '{"strickt": false}')$$)) c (call);
SELECT error_of($$SELECT bayes.predict(bayes.assemble(bayes.cpt('a', '{0}', '{}', '{1}')), '{}')$$);

\i sql/include/end.sql
