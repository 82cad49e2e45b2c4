-- The names of latent classes follow the classes through every kind of refit.
\i sql/include/begin.sql
\i sql/include/segments.sql

-- Each class is shown with its mean of x, which tells the planted class: 3, 6 or 9.
CREATE FUNCTION named(model bayes.model) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(format('%s %s at %s', state, state_label, round((node(model, 'x')).params[2 * state::int - 1])), ', ' ORDER BY state)
  FROM bayes.labels(model) WHERE variable = 'class' $$;
SELECT classes('mixed', 3, '{"names": ["Low", " Middle ", "High"]}') AS model \gset
SELECT named(:'model') AS fitted, named(bayes.import(bayes.export(:'model', 'json'), 'json')) AS imported,
       bayes.predict(:'model', '{"x": 9}'::jsonb) AS predicted;

-- In a later wave the sizes are in the opposite order.
CREATE VIEW later AS SELECT a, b, c, d, e, f, x FROM planted WHERE truth = 3 OR i <= 200 * truth;
SELECT label, named(classes('later', 3, options))
FROM (SELECT to_jsonb(:'model'::bayes.model)) i (old), LATERAL (VALUES
  ('init', jsonb_build_object('init', old)),
  ('init and restarts', jsonb_build_object('init', old, 'restarts', 8)),
  ('fixed', jsonb_build_object('fixed', old)),
  ('renamed', jsonb_build_object('init', old, 'names', '{A,B,C}'::text[]))) o (label, options);

-- A start that says nothing of what the classes are gives no names.
SELECT (node(classes('later', 3, jsonb_build_object('init', ARRAY[node(:'model', 'class')])), 'class')).meta ? 'state_labels' AS has_names;

CREATE TABLE wave AS TABLE mixed;
SELECT bayes.train(name, 'wave', 'latent_class', options => jsonb_build_object(
         'k', 3, 'names', '{Low,Middle,High}'::text[], 'warm_start', name = 'warm'))
FROM unnest('{warm,cold}'::text[]) name;
TRUNCATE wave;
INSERT INTO wave SELECT later.* FROM later, generate_series(1, 3);
SELECT name, bayes.retrain(name) FROM unnest('{warm,cold}'::text[]) name;
SELECT name, named(model), rounded((node(model, 'class')).params, 1) AS sizes, (bayes.summary(model)).starts
FROM unnest('{warm,cold}'::text[]) name, bayes.load(name, 2) m, LATERAL (SELECT m) l (model);
SELECT bayes.drop_model(name) FROM unnest('{warm,cold}'::text[]) name;

SELECT error_of(format('SELECT classes(''mixed'', 2, %L)', options))
FROM unnest(ARRAY['{"names": ["A"]}', '{"names": []}', '{"names": ["A", "A "]}', '{"names": ["A", " "]}', '{"names": ["A", 2]}']) options;
\i sql/include/end.sql
