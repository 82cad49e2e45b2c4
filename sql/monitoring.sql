-- What people are told of a model's runs: bayes.health, the log and the errors of bayes.run.
\i sql/include/begin.sql
CREATE ROLE regress_owner;
CREATE ROLE regress_reader;
GRANT ALL ON SCHEMA regress TO regress_owner, regress_reader;
SET ROLE regress_owner;

-- Column a gives y in nine rows of ten. The table "state" can spoil it, or make reading it fail.
CREATE TABLE checked AS SELECT (i % 2)::text AS y, ((i + (i % 20 < 2)::int) % 2)::text AS a FROM generate_series(1, 400) i;
CREATE TABLE state AS SELECT false AS spoilt, '1' AS number;
CREATE VIEW answers AS SELECT y, CASE WHEN spoilt THEN translate(a, '01', '10') ELSE a END AS a
  FROM checked, state WHERE number::int = 1;
CREATE VIEW told WITH (security_invoker) AS SELECT status, live_version, reason IS NOT DISTINCT FROM
    (SELECT reason FROM bayes.runs WHERE outcome <> 'promoted' AND status <> 'ok' ORDER BY started DESC LIMIT 1) AS explained
  FROM bayes.health WHERE name = 'vote';
SET client_min_messages = error;

SELECT bayes.train('vote', 'answers', 'naive_bayes', 'y', '{"gate": {"holdout": "checked"}}'), bayes.grant_read('vote', 'regress_reader');
TABLE told;

-- A rejection stands until a good run, or a promotion by hand, which is logged.
UPDATE state SET spoilt = true;
CALL bayes.run('vote');
TABLE told;
SELECT last_run = (SELECT started FROM bayes.runs WHERE version = 2) AS last_run,
  last_promotion = (SELECT started FROM bayes.runs WHERE version = 1) AS last_promotion FROM bayes.health;
SELECT bayes.promote('vote', 2);
TABLE told;
SELECT bayes.promote('vote', 1);
SELECT outcome, version, rows, reason, metrics #>> '{by_hand,role}' = SESSION_USER AS by_me
FROM bayes.runs WHERE metrics ? 'by_hand' ORDER BY started;

-- A promotion does not mend a failing job.
UPDATE state SET spoilt = false, number = 'secret';
CALL bayes.run('vote');
SELECT bayes.promote('vote', 1);
SELECT status, reason FROM bayes.health;

-- A reader sees the runs, but cannot read, match or delete their reasons.
SET ROLE regress_reader;
SELECT status, reason FROM bayes.health;
SELECT outcome, version, reason FROM bayes.runs ORDER BY started;
SELECT count(*) AS matches FROM bayes.runs r WHERE r::text LIKE '%secret%';
DELETE FROM bayes.runs RETURNING reason;
SET ROLE regress_owner;
SELECT count(*) AS still_six FROM bayes.runs;
SELECT bayes.revoke_read('vote', 'regress_reader');
SET ROLE regress_reader;
SELECT (SELECT count(*) FROM bayes.runs) AS runs, (SELECT count(*) FROM bayes.health) AS models;
SET ROLE regress_owner;

-- Where run cannot commit, it still gives the real error.
BEGIN;
CALL bayes.run('vote');
ROLLBACK;
SELECT error_of($$CALL bayes.run('vote')$$);
DO $$ BEGIN CALL bayes.run('vote'); EXCEPTION WHEN invalid_text_representation THEN NULL; END $$;
SELECT count(*) AS still_one FROM bayes.runs WHERE outcome = 'failed';
DO $$ BEGIN CALL bayes.run('vote'); END $$;
SELECT count(*) AS now_two FROM bayes.runs WHERE outcome = 'failed';
UPDATE state SET number = '1';
BEGIN;
CALL bayes.run('vote');
COMMIT;
TABLE told;

-- With on_reject, run keeps the version and the run, and then fails. retrain still returns.
SELECT bayes.train('strict', 'answers', 'naive_bayes', 'y', '{"gate": {"holdout": "checked", "on_reject": "error"}}');
CALL bayes.run('strict');
UPDATE state SET spoilt = true;
\set VERBOSITY sqlstate
CALL bayes.run('strict');
\set VERBOSITY default
SELECT :'LAST_ERROR_MESSAGE' = 'version 3 of model "strict" was not promoted: ' || reason AS explained, status, live_version
FROM bayes.health WHERE name = 'strict';
SELECT bayes.retrain('strict');
SELECT version, outcome FROM bayes.runs JOIN bayes.versions USING (name, version) WHERE name = 'strict' ORDER BY 1;
SELECT error_of($$SELECT bayes.train('x', 'answers', 'naive_bayes', 'y', '{"gate": {"on_reject": "fail"}}')$$);

-- Staleness. Each model gets runs so many hours apart, latest first, and has since been idle.
CREATE TABLE histories (name, gaps, idle, options) AS VALUES
  ('nightly, on time', array_fill(24, '{10}'), 35, '{}'::jsonb),
  ('nightly, late', array_fill(24, '{10}'), 37, '{}'),
  ('nightly, late after an outage', '{24,24,240}'::int[] || array_fill(24, '{10}'), 37, '{}'),
  ('weekdays, on Monday', '{24,24,24,24,72,24,24,24,24,72}', 71, '{}'),
  ('weekly, on time', '{168,168}', 170, '{}'),
  ('weekly, late', '{168,168}', 253, '{}'),
  ('tried twice, a week ago', '{1}', 168, '{}'),
  ('tried twice, nine days ago', '{1}', 216, '{}'),
  ('with a limit, late', '{1,1}', 3, '{"stale_hours": 2}'),
  ('with a limit, on time', '{24,24}', 500, '{"stale_hours": 800}');
SELECT count(bayes.train(name, 'checked', 'naive_bayes', 'y', options)) FROM histories;
SELECT bayes.save('saved once, a year ago', bayes.load('vote'));
RESET ROLE;
UPDATE bayes.run_store SET started = now() - interval '8760 h' WHERE name ^@ 'saved';
DELETE FROM bayes.run_store WHERE name IN (SELECT name FROM histories);
INSERT INTO bayes.run_store SELECT name, now() - make_interval(hours => idle + sum(gap) OVER (PARTITION BY name ORDER BY i)::int), '0', 'promoted'
FROM histories, unnest(0 || gaps) WITH ORDINALITY g (gap, i);
SELECT name, status, reason FROM bayes.health WHERE name ~ ',' ORDER BY name;
-- Without its runs, a model is as old as its newest version.
DELETE FROM bayes.runs WHERE name = 'nightly, late';
SELECT status, last_run = created AND last_promotion = created AS dated
FROM bayes.health JOIN bayes.versions USING (name) WHERE name = 'nightly, late';

SELECT count(bayes.drop_model(name)) FROM bayes.models;
DROP OWNED BY regress_owner, regress_reader;
DROP ROLE regress_owner, regress_reader;
\i sql/include/end.sql
