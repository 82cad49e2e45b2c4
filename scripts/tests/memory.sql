-- Run by scripts/tests/test-memory. Memory is read while the work goes on, inside statements too.
CREATE EXTENSION bayes;
\i sql/include/begin.sql
\set ECHO none
\i sql/include/recipes.sql
\set ECHO none
SET max_parallel_workers_per_gather = 0;

CREATE TABLE readings (work text, done float8, contexts bigint, private bigint);
CREATE FUNCTION take_reading(work text, done float8) RETURNS boolean LANGUAGE sql AS $$
  INSERT INTO readings SELECT work, done, sum(total_bytes) / 1024,
    substring(pg_read_file('/proc/self/status') FROM 'RssAnon:\s*(\d+) kB')::bigint
  FROM pg_backend_memory_contexts RETURNING true
$$;

-- Scores about n rows in one statement. The same rows come round again, so nothing is stored.
CREATE TABLE models AS SELECT recipe, model_of(r) AS model FROM recipes r;
CREATE FUNCTION score(work text, call text, recipe text, n bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT count(%s) FROM (SELECT generate_series(1, $2) AS round) rounds,
                    LATERAL (SELECT r FROM mixed r WHERE round > 0 OFFSET 0) one_round
                  WHERE round %% ($2 / 10) > 0 OR (r).id > 1 OR take_reading($3, round::float8 / $2)', call)
  USING (SELECT model FROM models m WHERE m.recipe = score.recipe), 10 * ((n + 1199) / 1200), work;
END $$;
SELECT count(score(work, call, recipe, (:rows * share)::bigint)) AS statements FROM (VALUES
  ('predict', 'bayes.predict($1, r)', 'naive_bayes', 1),
  ('predict_proba, TAN', 'bayes.predict_proba($1, r)', 'tan', 0.05),
  ('log_likelihood, hidden variables', 'bayes.log_likelihood($1, r)', 'em', 0.05),
  ('predict, jsonb', $$bayes.predict($1, to_jsonb(r), '{"strict": false}')$$, 'network', 0.02),
  ('predict, a new label in each row', $$bayes.predict($1, (SELECT n FROM (SELECT round || '/' || (r).id AS season, (r).x) n))$$,
   'naive_bayes normalized', 0.05),
  ('posterior', '(SELECT count(*) FROM bayes.posterior($1, r))', 'markov_network', 0.02),
  ('impute', 'bayes.impute($1, r)', 'tan', 0.02),
  ('decode', 'bayes.decode($1, r)', 'hmm', 0.05),
  ('expect', 'bayes.expect($1, r)', 'linear', 0.05)) s (work, call, recipe, share) \gset

-- Every recipe takes its turn, and three also have a gate or keep their counts. Each run has a changed
-- row, so its model is new to the connection's store of decoded models.
CREATE TABLE source AS SELECT * FROM mixed WHERE id <= 40;
ALTER TABLE source ADD PRIMARY KEY (id);
CREATE TABLE jobs AS SELECT recipe AS name, method, options FROM recipes WHERE method <> 'pair_counts'
UNION ALL VALUES ('gated', 'tan', '{"target": "y", "columns": ["mood", "x"], "gate": {"tolerance": 1000}}'::jsonb),
  ('folded', 'naive_bayes', '{"target": "y", "columns": ["mood", "x"], "incremental": "id"}'),
  ('windowed', 'tan', '{"target": "y", "columns": ["mood", "x"], "incremental": "n", "window": 2}');
SELECT count(bayes.train(name, 'source', method, NULL, options || '{"keep": 2}')) AS jobs FROM jobs \gset

CREATE PROCEDURE retrain(n int) LANGUAGE plpgsql AS $$
DECLARE
  names text[] := ARRAY(SELECT name FROM jobs);
  job text;
BEGIN
  FOR i IN 1..n LOOP
    job := names[1 + i % cardinality(names)];
    UPDATE source SET x = normal('again', i), z = normal('more', i) WHERE id = 1 + i % 37;
    PERFORM bayes.retrain(job);
    PERFORM bayes.log_likelihood((SELECT bayes.load(job)), r) FROM source r WHERE id = 1;
    IF i % (n / 10) = 0 THEN
      PERFORM take_reading('retrain', i::float8 / n);
    END IF;
    COMMIT;
  END LOOP;
END $$;
CALL retrain(:retrains);

-- The first readings are left to caches. At full size, the least leak for each scored row would
-- exceed the allowance, as would about 75 bytes for each retrain.
CREATE VIEW growth AS
SELECT work, count(*) AS readings, max(contexts) AS contexts_kb, max(private) AS private_kb,
       max(contexts) FILTER (WHERE done > 0.85) - max(contexts) FILTER (WHERE done < 0.35) AS contexts_growth,
       max(private) FILTER (WHERE done > 0.85) - max(private) FILTER (WHERE done < 0.35) AS private_growth
FROM readings GROUP BY work ORDER BY work;
\pset format aligned
TABLE growth;
DO $$
BEGIN
  ASSERT (SELECT count(*) = 10 AND bool_and((contexts_growth < 512 AND private_growth < 1024) IS TRUE) FROM growth),
    'memory grew';
END $$;
