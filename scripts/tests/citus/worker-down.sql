-- Run by scripts/tests/test-citus after checks.sql, with one worker stopped.
SET search_path = regress;
SET client_min_messages = error;

\set ON_ERROR_STOP off
\warn The next error is expected.
CALL bayes.run('TAN');
\set ON_ERROR_STOP on
SELECT verdict('a stopped worker fails the run', outcome || ': ' || reason, 'failed: shard % failed: %')
FROM bayes.runs WHERE name = 'TAN' ORDER BY started DESC LIMIT 1;
SELECT verdict('the live model stays', max(version) = 1 AND compare(bayes.load('TAN'), bayes.load('TAN on one node')) = 'same')
FROM bayes.versions WHERE name = 'TAN';

DO $$
BEGIN
  IF NOT (SELECT bool_and(passed) FROM verdicts) THEN
    RAISE 'some checks failed';
  END IF;
END $$;
