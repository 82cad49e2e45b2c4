-- Folds, and fits with a single start, in one process and in two. EM has 100,000 ALARM rows with a fifth of
-- the cells missing, the classifier has 250,000 complete ones, and the folds have 10,000.

\ir ../data/alarm.sql

-- Without parallel scans, only the fit itself can use the second process.
CREATE UNLOGGED TABLE some_gaps WITH (parallel_workers = 0) AS TABLE gaps LIMIT bench.scaled(100000);
CREATE UNLOGGED TABLE complete WITH (parallel_workers = 0) AS TABLE alarm LIMIT bench.scaled(250000);
CREATE UNLOGGED TABLE few WITH (parallel_workers = 0) AS TABLE alarm LIMIT greatest(bench.scaled(10000), 500);
VACUUM ANALYZE some_gaps, complete, few;

\ir ../data/both-ways.sql
CALL both_ways('10 folds of a classifier', $$SELECT * FROM bayes.cross_validate('few', 'classifier', 'BP')$$);
CALL both_ways('em, 100 iterations', $$
  SELECT bayes.em(t, (SELECT bayes.structure(model) FROM network),
                  '{"max_iterations": 100, "tolerance": 0, "intervals": false}') FROM some_gaps t$$);
CALL both_ways('8 latent classes, 100 iterations', $$
  SELECT bayes.latent_class(t, 8, '{"restarts": 1, "max_iterations": 100, "tolerance": 0, "intervals": false}')
  FROM some_gaps t$$);
CALL both_ways('classifier', $$SELECT bayes.classifier(t, 'BP') FROM complete t$$);

-- So few rows draw warnings about rare answers.
SET client_min_messages = error;
CALL both_ways('small fits', $$
  SELECT bayes.em(r, (SELECT bayes.structure(model) FROM network), '{"max_iterations": 5, "tolerance": 0}'),
         bayes.classifier(r, 'BP')
  FROM (TABLE some_gaps LIMIT 300) r, generate_series(1, 10) g GROUP BY g$$, at_most => 1.1);
