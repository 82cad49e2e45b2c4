\set ECHO none
-- Everything that the extension makes of the recipes in recipes.sql, as one document.

CREATE VIEW asked AS SELECT * FROM mixed WHERE id <= 12;
CREATE TABLE questions (question text, query text);
INSERT INTO questions VALUES
  ('model', 'SELECT $1'),
  ('summary', 'SELECT * FROM bayes.summary($1)'),
  ('tables', 'SELECT * FROM bayes.tables($1)'),
  ('edges', 'SELECT *, bayes.structure($1) FROM bayes.edges($1)'),
  ('coefficients', 'SELECT * FROM bayes.coefficients($1), bayes.subsets($1) s (r, c, e, p)'),
  ('log_likelihood', 'SELECT bayes.log_likelihood($1, r) FROM regress.asked r'),
  ('predict', 'SELECT bayes.predict($1, r), bayes.predict_proba($1, r) FROM regress.asked r'),
  ('expect', $$SELECT bayes.expect($1, r, '{"target": "z"}') FROM regress.asked r$$),
  ('posterior', 'SELECT p.* FROM regress.asked r, bayes.posterior($1, r) p'),
  ('most_probable', 'SELECT bayes.most_probable($1, r) FROM regress.asked r'),
  ('decode', 'SELECT bayes.decode($1, r) FROM regress.asked r'),
  ('explain', 'SELECT e.* FROM regress.asked r, bayes.explain($1, r) e'),
  ('impute', 'SELECT bayes.impute($1, r) FROM regress.asked r'),
  ('draw', $$SELECT bayes.impute($1, r, '{"draw": true}') FROM regress.asked r$$),
  ('draw in jsonb', $$SELECT bayes.impute($1, regress.exact(r), '{"draw": true, "strict": false}') FROM regress.asked r$$),
  ('sample', 'SELECT bayes.sample($1, 3)'),
  ('evaluate', 'SELECT bayes.evaluate($1, r) FROM regress.asked r'),
  ('drift', $$SELECT * FROM bayes.drift($1, 'regress.asked')$$),
  ('E and M step', 'SELECT bayes.maximize(bayes.expected_counts($1, r)) FROM regress.asked r'),
  ('cross_validate', $$SELECT * FROM bayes.cross_validate('regress.mixed', $2.method, $2.options ->> 'target',
                                                          $2.options - 'target' || '{"folds": 2}')$$),
  ('bif', $$SELECT bayes.export($1, f), bayes.import(bayes.export($1, f), f) FROM unnest('{bif,xmlbif}'::text[]) f$$),
  ('pictures', $$SELECT bayes.export($1, f) FROM unnest('{dot,mermaid,svg}'::text[]) f$$),
  ('report', $$SELECT bayes.report($1) WHERE $2.recipe IN ('network', 'linear', 'latent_class hard')$$),
  ('retrain', $$SELECT bayes.train('m', 'regress.mixed', $2.method, NULL, $2.options), bayes.retrain('m'),
                       regress.kept('m'), bayes.drop_model('m')$$);

-- What the registry holds of a model, less the times.
CREATE FUNCTION kept(name text) RETURNS jsonb LANGUAGE sql AS $$
  SELECT jsonb_agg(regress.exact(v) - 'created' || jsonb_build_object('reason', r.reason, 'keys',
           ARRAY(SELECT last_key FROM bayes.part_store p WHERE p.name = v.name ORDER BY position)) ORDER BY version)
  FROM bayes.versions v JOIN bayes.runs r USING (name, version) WHERE name = $1
$$;

-- Keys whose text depends on a setting or on the encoding. The second half contradicts the first.
CREATE TABLE keyed AS
SELECT i AS id, (i % 2 = 0) AS a, (i % 2 = 0) = (i <= 40) AS y, 1 + i / 7e13::float8 AS fraction,
       timestamptz '2024-03-30 12:00+00' + i * interval '1 hour' AS moment,
       interval '-1 day' + i * interval '1 minute' AS span, 'é' || to_char(i, 'FM00') AS label, int4send(i) AS bytes,
       daterange(date '2024-01-01' + i, NULL) AS period
FROM generate_series(1, 80) i;

CREATE FUNCTION by_key(key text, options jsonb, OUT answer jsonb) LANGUAGE plpgsql AS $$
BEGIN
  CREATE TABLE regress.growing AS SELECT * FROM regress.keyed WHERE id <= 40;
  PERFORM bayes.train('m', 'regress.growing', 'naive_bayes', 'y', options || '{"columns": ["a"]}');
  INSERT INTO regress.growing SELECT * FROM regress.keyed WHERE id > 40;
  PERFORM bayes.retrain('m');
  answer := regress.kept('m');
  PERFORM bayes.drop_model('m');
  DROP TABLE regress.growing;
END $$;

-- NULL if the question is not for this kind of model.
CREATE FUNCTION answer_to(query text, model bayes.model, r recipes) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
  RETURN regress.rows_of(query, model, r);
EXCEPTION WHEN feature_not_supported OR invalid_parameter_value OR undefined_column OR datatype_mismatch THEN
  RETURN NULL;
END $$;

CREATE VIEW outcomes (recipe, question, answer) AS
SELECT (r).recipe, question, answer_to(query, model, r)
FROM (SELECT r, model_of(r) AS model FROM recipes r OFFSET 0) learnt, questions
UNION ALL
SELECT key, 'gate', by_key(key, jsonb_build_object('gate', jsonb_build_object('key', key)))
FROM unnest('{id,fraction,moment,span,label,bytes,period}'::text[]) key
UNION ALL
SELECT key, 'incremental', by_key(key, jsonb_build_object('incremental', key))
FROM unnest('{id,fraction,moment,span,label}'::text[]) key;
\set ECHO all
