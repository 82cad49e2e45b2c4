-- One-row queries from one pgbench client, each parsed and planned anew, against a TAN in the registry.
-- The time is the mean latency over a second.

\ir ../data/alarm.sql
\ir ../data/large-model.sql

CREATE TABLE patients AS SELECT row_number() OVER () AS id, * FROM gaps LIMIT 1000;
ALTER TABLE patients ADD PRIMARY KEY (id);
VACUUM ANALYZE patients;
SELECT bayes.save('small', bayes.tan(t, 'BP')) FROM (TABLE alarm LIMIT 10000) t \gset
SELECT bayes.save('large', model) FROM large \gset

CREATE TABLE statements (name, query) AS VALUES
  ('plain SELECT', $$SELECT p FROM patients p WHERE id = 7$$),
  ('predict, small TAN', $$SELECT bayes.predict((SELECT bayes.load('small')), p) FROM patients p WHERE id = 7$$),
  ('predict, large TAN', $$SELECT bayes.predict((SELECT bayes.load('large')), p) FROM patients p WHERE id = 7$$),
  ('posterior, small TAN',
   $$SELECT q.* FROM patients p, bayes.posterior((SELECT bayes.load('small')), p) q WHERE id = 7$$),
  ('posterior, large TAN',
   $$SELECT q.* FROM patients p, bayes.posterior((SELECT bayes.load('large')), p) q WHERE id = 7$$);

\copy bench.reported FROM PROGRAM 'latencies' CSV
INSERT INTO bench.cases (name, baseline, seconds)
  SELECT name, nullif('plain SELECT', name), bench.reported(name, 'run') FROM statements;
