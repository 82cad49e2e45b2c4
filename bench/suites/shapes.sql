-- Ways to write a query, each beside the best way to write the same thing, on 200,000 ALARM rows. The loops
-- and triggers have a fifth of them. A retrain runs EM for two iterations.

SET client_min_messages = error;
\ir ../data/alarm.sql
\ir ../data/large-model.sql

CREATE TABLE patients AS SELECT (row_number() OVER () % 3)::text AS ward, * FROM alarm LIMIT bench.scaled(200000);
CREATE TABLE few AS TABLE patients LIMIT bench.scaled(40000);
VACUUM (FREEZE, ANALYZE) patients, few;
CREATE TABLE small AS SELECT bayes.tan(t, 'BP') AS model FROM (TABLE alarm LIMIT 10000) t;
SELECT bayes.save('small', model) FROM small \gset
SELECT bayes.train('wards', 'few', 'tan', 'BP', '{"by": "ward"}') \gset

CALL bench.query('load in a subquery', $$SELECT count(bayes.predict((SELECT bayes.load('small')), p)) FROM patients p$$);
CALL bench.query('bare load', $$SELECT count(bayes.predict(bayes.load('small'), p)) FROM patients p$$,
                 'load in a subquery', 1.3);
CALL bench.query('load_group in a CTE', $$
  WITH m AS MATERIALIZED (SELECT ward, bayes.load_group('wards', ward) AS model FROM unnest('{0,1,2}'::text[]) ward)
  SELECT count(bayes.predict(model, p)) FROM patients p JOIN m USING (ward)$$);
CALL bench.query('bare load_group', $$SELECT count(bayes.predict(bayes.load_group('wards', ward), p)) FROM patients p$$,
                 'load_group in a CTE', 1.3);

CREATE PROCEDURE add_trigger(name text, model text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($sql$
    CREATE UNLOGGED TABLE %1$I (LIKE few, guess text);
    CREATE FUNCTION %1$I() RETURNS trigger LANGUAGE plpgsql AS %2$L;
    CREATE TRIGGER guess BEFORE INSERT ON %1$I FOR EACH ROW EXECUTE FUNCTION %1$I()$sql$,
    name, format('BEGIN NEW.guess := bayes.predict(%s, NEW); RETURN NEW; END', model));
END $$;
SELECT model FROM small \gset
CALL add_trigger('by_constant', quote_literal(:'model'));
CALL add_trigger('by_load', $$bayes.load('small')$$);
CALL bench.query('trigger, constant model', 'TRUNCATE by_constant; INSERT INTO by_constant TABLE few');
CALL bench.query('trigger, bare load', 'TRUNCATE by_load; INSERT INTO by_load TABLE few', 'trigger, constant model', 1.3);

-- The large model is restored from text, as a dump leaves it.
CREATE TABLE restored AS SELECT model::text::bayes.model FROM large;
CREATE FUNCTION in_loop(model bayes.model, source regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  p few;
  guess text;
BEGIN
  FOR p IN EXECUTE format('TABLE %s', source) LOOP
    guess := bayes.predict(model, p);
  END LOOP;
END $$;
CREATE FUNCTION in_loop_by_load(source regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  p few;
  guess text;
BEGIN
  FOR p IN EXECUTE format('TABLE %s', source) LOOP
    guess := bayes.predict(bayes.load('large'), p);
  END LOOP;
END $$;
CREATE FUNCTION in_query(model bayes.model) RETURNS bigint LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan
AS $$BEGIN RETURN (SELECT count(bayes.predict(model, p)) FROM patients p); END$$;
SELECT bayes.save('large', model) FROM restored \gset
CALL bench.query('large model, subquery', 'SELECT count(bayes.predict((TABLE restored), p)) FROM patients p');
CALL bench.query('large model, variable in a query', 'SELECT in_query(model) FROM restored', 'large model, subquery', 1.3);
CALL bench.query('large model, load in a loop', $$SELECT in_loop_by_load('few')$$);
CALL bench.query('large model, variable in a loop', $$SELECT in_loop(model, 'few') FROM restored$$,
                 'large model, load in a loop', 1.3);

-- Both ways learn the models, which have 15 unused states for each feature.
SELECT format($$SELECT ward, bayes.tan(t, 'BP', %L) AS model FROM (TABLE few LIMIT 3000) t GROUP BY ward$$,
              jsonb_build_object('exclude', '{ward}'::text[], 'states', jsonb_object_agg(
                name, states || ARRAY(SELECT 'unused' || generate_series(1, 15))))) AS learn
FROM network, unnest((model).nodes) WHERE name <> 'BP' \gset
CREATE TABLE by_ward AS :learn;
ANALYZE by_ward;
CREATE TABLE uses (name, query) AS VALUES
  ('predict', 'SELECT count(bayes.predict(model, p)) FROM patients p JOIN by_ward USING (ward)'),
  ('evaluate', 'SELECT bayes.evaluate(model, p) FROM patients p JOIN by_ward USING (ward)'),
  ('evaluate by group', 'SELECT ward, bayes.evaluate(model, p) FROM patients p JOIN by_ward USING (ward) GROUP BY ward');
INSERT INTO bench.cases (name, query, baseline, at_most, workers)
  SELECT name || way, format(frame, :'learn', query), name || baseline, at_most, 0
  FROM uses, (VALUES (', models in a table', '%s; %s', NULL, NULL),
                     (', grouped CTE', 'WITH by_ward AS (%s) %s', ', models in a table', 1.3)) w (way, frame, baseline, at_most)
  ORDER BY name DESC, way DESC;

CREATE TABLE incomplete AS TABLE gaps LIMIT bench.scaled(200000);
SELECT count(bayes.train(name, 'incomplete', 'latent_class', NULL, jsonb_build_object(
         'k', 8, 'restarts', 1, 'max_iterations', 2, 'intervals', false, 'warm_start', name = 'warm')))
FROM unnest('{cold,warm}'::text[]) name \gset
CALL bench.query('cold retrain', $$SELECT bayes.retrain('cold')$$);
CALL bench.query('warm retrain', $$SELECT bayes.retrain('warm')$$, 'cold retrain', 1.3);

CALL bench.check('bare load_group and the models of a grouped CTE: log likelihoods',
  $$SELECT ward, sum(bayes.log_likelihood(bayes.load_group('wards', ward), p)) FROM few p GROUP BY ward$$,
  theirs => $$WITH m AS (SELECT ward, bayes.tan(p, 'BP', '{"exclude": ["ward"]}') AS model FROM few p GROUP BY ward)
              SELECT ward, sum(bayes.log_likelihood(model, p)) FROM few p JOIN m USING (ward) GROUP BY ward$$);
