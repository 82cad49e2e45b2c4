-- One-row queries from one pgbench client, each parsed and planned anew. The model is a TAN, taken from
-- a table or by `(SELECT bayes.load(...))`. A run is the mean latency over a second.

\ir ../data/alarm.sql
\ir ../data/large-model.sql

CREATE TABLE patients AS SELECT row_number() OVER () AS id, * FROM gaps LIMIT 1000;
ALTER TABLE patients ADD PRIMARY KEY (id);
VACUUM ANALYZE patients;
CREATE TABLE small AS SELECT bayes.tan(t, 'BP') AS model FROM (TABLE alarm LIMIT 10000) t;
SELECT bayes.save('small', model) FROM small \gset
SELECT bayes.save('large', model) FROM large \gset

CREATE TABLE statements (name, query) AS VALUES ('plain SELECT', $$SELECT p FROM patients p WHERE id = 7$$);
INSERT INTO statements
  SELECT format('%s, %s TAN, %s', function, size, source), format(query, format(model, size))
  FROM (VALUES ('predict', $$SELECT bayes.predict((%s), p) FROM patients p WHERE id = 7$$),
               ('posterior', $$SELECT q.* FROM patients p, bayes.posterior((%s), p) q WHERE id = 7$$))
         f (function, query),
       unnest('{small,large}'::text[]) size,
       (VALUES ('table', 'SELECT model FROM %I'), ('load', 'SELECT bayes.load(%L)')) s (source, model)
  ORDER BY function DESC, size DESC, source DESC;

\copy bench.reported FROM PROGRAM 'latencies' CSV
INSERT INTO bench.cases (name, baseline, seconds)
  SELECT name, nullif('plain SELECT', name), bench.reported(name, 'run') FROM statements;
