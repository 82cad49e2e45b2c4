-- Any model as a JSON file.
\i sql/include/begin.sql
\i sql/include/recipes.sql

SET client_min_messages = error;
CREATE TABLE models AS SELECT recipe, model_of(r) AS model FROM recipes r;
INSERT INTO models SELECT 'average', bayes.average(ARRAY[bayes.naive_bayes(r, 'y'), bayes.tan(r, 'y')])
FROM (SELECT y, mood, flag FROM mixed WHERE (y, mood, flag) IS NOT NULL) r;
RESET client_min_messages;

-- The server's own to_jsonb gives the same document, and import reads that too.
SELECT count(*) > 20 AS checked, array_agg(recipe) FILTER (WHERE bayes.import(file, 'json')::text <> model::text) AS changed,
  array_agg(recipe) FILTER (WHERE replace(file, '"-0"', '0')::jsonb <> exact(model)) AS not_its_fields,
  array_agg(recipe) FILTER (WHERE exact(bayes.import(exact(model)::text, 'json')) <> exact(model)) AS not_from_to_jsonb
FROM models, bayes.export(model, 'json') file;

CREATE TABLE small AS SELECT bayes.export(ROW(1, 'network', 'b', ARRAY[
  ROW('a "1"', 'categorical', ARRAY[E'x\ny', '\'], '{}', '{1,-0}', '{}', '{}'),
  ROW('b', 'categorical', '{p,q}', ARRAY['a "1"'], '{0.1,0.9,5e-324,1}', '{}', '{"missing": ["9"]}')]::bayes.node[], '{}')::bayes.model, 'JSON') AS file;
TABLE small;
SELECT (node(model, 'a "1"')).params, (node(model, 'b')).params, bayes.export(model, 'json') = file AS same
FROM small, LATERAL (SELECT bayes.import(replace(file, E'\n', E'\r\n'), 'json') AS model) m;

SELECT error_of(format($$SELECT bayes.import(%L, 'json')$$, replace(file, old, new))) FROM small, LATERAL (VALUES
  (file, '[]'), ('"target"', '"Target"'), ('"format": 1', '"format": 1, "name": 2'), ('"format": 1', '"format": 1.5'),
  ('"format": 1', '"format": 99'), ('0.9', '"0.9"'), ('0.9', '0.8'), ('"p"', 'null'), ('"meta": {}', '"meta": []'),
  ('"nodes": [', '"nodes": [1, '), ('"counts": []', '"counts": {}')) c (old, new);
SELECT error_of($$SELECT bayes.import(file, 'json', '{"target": "b"}') FROM small$$);

\i sql/include/end.sql
