-- A bare bayes.load reads the registry once, and yet sees every change that it would see otherwise.
\i sql/include/begin.sql
CREATE EXTENSION dblink;
CREATE ROLE regress_reader;
CREATE ROLE regress_team;
CREATE ROLE regress_stranger;
GRANT USAGE ON SCHEMA regress TO PUBLIC;

-- Version k of each model gives k as its answer.
CREATE FUNCTION numbered(k int) RETURNS bayes.model RETURN (
  SELECT bayes.assemble(bayes.cpt('coin', '{h,t}', '{}', ARRAY[k / 16.0, 1 - k / 16.0]), 'coin'));
CREATE FUNCTION answer(name text DEFAULT 'coin', version int DEFAULT NULL) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  RETURN 16 * bayes.probability(bayes.load(name, version), '{}', 'h');
END $$;
CREATE FUNCTION attempt() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN answer();
EXCEPTION WHEN undefined_object OR insufficient_privilege THEN
  RETURN 'refused';
END $$;
SELECT bayes.save('coin', numbered(k)) FROM generate_series(1, 3) k;
SELECT bayes.save('coin1', numbered(9));
SELECT answer(), answer('coin', 1), answer('coin1'), answer('coin', 2), answer();

-- Runs each step within one statement, and asks twice after it.
CREATE FUNCTION after(VARIADIC steps text[]) RETURNS TABLE (step text, answers text) LANGUAGE plpgsql AS $$
BEGIN
  FOREACH step IN ARRAY steps LOOP
    EXECUTE step;
    answers := attempt() || ' ' || attempt();
    RETURN NEXT;
  END LOOP;
END $$;
SELECT * FROM after('SELECT', $$SELECT bayes.promote('coin', 1)$$, $$SELECT bayes.save('coin', numbered(4))$$);
SELECT * FROM after('SELECT', 'SET ROLE regress_stranger', 'RESET ROLE');

-- A reader who loses the right, in each way. The owner's part is played by a definer's function.
CREATE FUNCTION as_owner(command text) RETURNS void SECURITY DEFINER LANGUAGE plpgsql AS 'BEGIN EXECUTE command; END';
SELECT bayes.grant_read('coin', 'regress_team');
GRANT regress_team TO regress_reader;
SET ROLE regress_reader;
SELECT * FROM after('SELECT',
  $$SELECT as_owner('REVOKE regress_team FROM regress_reader')$$,
  $$SELECT as_owner('GRANT regress_team TO regress_reader')$$,
  $$SELECT as_owner('REVOKE SELECT ON bayes.versions FROM PUBLIC')$$,
  $$SELECT as_owner('GRANT SELECT ON bayes.versions TO PUBLIC')$$,
  $$SELECT as_owner('SELECT bayes.revoke_read(''coin'', ''regress_team'')')$$);
RESET ROLE;

-- A promotion that is rolled back, within a statement and between statements.
DO $$
DECLARE
  seen int[] := ARRAY[answer()];
BEGIN
  BEGIN
    PERFORM bayes.promote('coin', 2);
    seen := seen || answer();
    RAISE division_by_zero;
  EXCEPTION WHEN division_by_zero THEN
    seen := seen || answer();
  END;
  PERFORM bayes.promote('coin', 3);
  seen := seen || answer();
  ROLLBACK;
  RAISE NOTICE '%', seen || answer();
END $$;
BEGIN;
SAVEPOINT before;
SELECT bayes.promote('coin', 2);
SELECT answer();
ROLLBACK TO before;
SELECT answer();
COMMIT;

-- A query keeps its own snapshot while a volatile function in it sees the promotions.
SELECT k, (16 * bayes.probability(bayes.load('coin'), '{}', 'h'))::int AS in_query, answer() AS in_function
FROM generate_series(1, 3) k, LATERAL (SELECT bayes.promote('coin', k) OFFSET 0) promotion;

-- A statement that is still changing the registry.
SELECT bayes.save('coin1', numbered(10));
WITH changed AS (UPDATE bayes.own_models SET live_version = 1 WHERE name LIKE 'coin%' RETURNING answer() + answer('coin1') AS total)
SELECT min(total) = 1 + 9 AS last_row_sees_both FROM changed;

-- Another session's promotion shows at the next snapshot, which under REPEATABLE READ is the next transaction's.
SELECT dblink_connect(format('host=%s port=%s dbname=%s user=%s',
  coalesce(nullif(split_part(current_setting('unix_socket_directories'), ',', 1), ''), 'localhost'),
  current_setting('port'), current_database(), current_user));
\set elsewhere 'SELECT dblink_exec(''DO ''''BEGIN PERFORM bayes.promote($n$coin$n$, %s); END'''''')'
SELECT answers FROM after('SELECT', format(:'elsewhere', 2), format(:'elsewhere', 3));
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT answers FROM after('SELECT', format(:'elsewhere', 4));
COMMIT;
SELECT answer();

-- After another session has committed, a rollback leaves the snapshot just as it was.
DO $$
DECLARE
  inside int;
BEGIN
  PERFORM bayes.promote('coin', 2);
  PERFORM dblink_exec('DO ''BEGIN PERFORM pg_current_xact_id(); END''');
  inside := answer();
  RAISE division_by_zero;
EXCEPTION WHEN division_by_zero THEN
  RAISE NOTICE '% then %', inside, answer();
END $$;
SELECT dblink_disconnect();

-- How often the registry is read for 100 rows.
SET client_min_messages = error;
CREATE TABLE t AS SELECT i % 2 AS g, chr(97 + i % 2) AS y, i % 3 AS x FROM generate_series(1, 100) i;
SELECT bayes.train('local', 't', 'naive_bayes', 'y', '{"by": "g"}');
CREATE TABLE scored (LIKE t);
CREATE TABLE audit (answer int);
CREATE FUNCTION score() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.x := answer();
  INSERT INTO audit VALUES (NEW.x);
  RETURN NEW;
END $$;
CREATE TRIGGER score BEFORE INSERT ON scored FOR EACH ROW EXECUTE FUNCTION score();
CREATE FUNCTION reads(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  before bigint := (SELECT seq_scan + idx_scan FROM pg_stat_xact_all_tables WHERE relname = 'version_store');
BEGIN
  EXECUTE query;
  RETURN (SELECT seq_scan + idx_scan - before FROM pg_stat_xact_all_tables WHERE relname = 'version_store');
END $$;
CREATE VIEW ways AS SELECT name, reads(query) < 20 AS few FROM (VALUES
  ('query', $$SELECT bayes.predict(bayes.load('coin'), '{}') FROM t$$),
  ('groups', $$SELECT bayes.predict(bayes.load_group('local', g::text), t) FROM t$$),
  ('trigger that writes', 'INSERT INTO scored TABLE t')) q (name, query);
TABLE ways;
SET bayes.enable_shortcuts = off;
TABLE ways;
RESET bayes.enable_shortcuts;
SELECT x, count(*) FROM scored GROUP BY x;
SELECT count(*) AS right_of_100 FROM t WHERE bayes.predict(bayes.load_group('local', g::text), '{}') = y;

-- More requests than are kept.
SELECT count(*) AS right_of_4200 FROM generate_series(1, 4200) i
WHERE bayes.predict(bayes.load_group('local', repeat(' ', i / 70) || i % 2 || repeat(' ', i % 70)), '{}') = chr(97 + i % 2);

SELECT bayes.drop_model(name) FROM unnest('{coin,coin1,local}'::text[]) name;
DROP EXTENSION dblink;
DROP OWNED BY regress_reader, regress_team, regress_stranger;
DROP ROLE regress_reader, regress_team, regress_stranger;
\i sql/include/end.sql
