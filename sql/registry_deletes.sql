-- However a model is deleted, its versions, runs and parts go with it, also under a publication.
-- scripts/tests/test-races deletes models while others write to them.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE ROLE regress_ann;
CREATE ROLE regress_bob;
GRANT USAGE ON SCHEMA regress TO PUBLIC;
CREATE TABLE answers AS SELECT i AS id, i % 2 AS y, i % 3 AS a FROM generate_series(1, 12) i;
CREATE FUNCTION train(name text) RETURNS int RETURN bayes.train(name, 'answers', 'naive_bayes', 'y', '{"incremental": "id"}');
CREATE VIEW kept AS
SELECT name, string_agg(store, ' ' ORDER BY store) AS rows FROM (
  SELECT name, 'model' FROM bayes.model_store UNION ALL SELECT name, 'version' FROM bayes.version_store UNION ALL
  SELECT name, 'run' FROM bayes.run_store UNION ALL SELECT name, 'part' FROM bayes.part_store) s (name, store)
GROUP BY name ORDER BY name;
GRANT SELECT ON answers, kept TO PUBLIC;
CREATE PUBLICATION regress_everything FOR ALL TABLES;

-- These must hold for tables that are added later, too. Only the table of models is not kept by model.
SELECT count(*) >= 4 AS checked,
       array_agg(relname) FILTER (WHERE relreplident <> 'f' AND pg_get_replica_identity_index(c.oid) IS NULL) AS without_identity,
       array_agg(relname) FILTER (WHERE c.oid IN (SELECT conrelid FROM pg_constraint WHERE contype = 'f')) AS with_foreign_key,
       array_agg(relname) FILTER (WHERE c.oid <> ALL (extconfig)) AS not_dumped,
       array_agg(relname) FILTER (WHERE c.oid NOT IN (SELECT tgrelid FROM pg_trigger WHERE tgname = 'hold_models')) AS not_holding,
       array_agg(relname) FILTER (WHERE definition !~ ('DELETE FROM bayes.' || relname)) AS not_cleared
FROM pg_class c, pg_extension, pg_rules
WHERE relnamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND relkind = 'r' AND extname = 'bayes'
  AND (schemaname, tablename) = ('bayes_internal', 'model_contents');

-- Every statement that updates or deletes.
SET ROLE regress_ann;
SELECT train('a'), bayes.retrain('a'), train('a');
SELECT bayes.save('a', bayes.load('a'));
SELECT bayes.promote('a', 3), bayes.prune('a', 0), bayes.grant_read('a', 'public'), bayes.revoke_read('a', 'public');
DELETE FROM bayes.runs WHERE version <> 3;
SELECT train(name) FROM unnest('{b,c,d,e}'::text[]) name;
TABLE kept;
SELECT bayes.drop_model('a');
DELETE FROM bayes.own_models WHERE name = 'b';

-- Another role can delete nothing of hers, and finds nothing under her old names.
SET ROLE regress_bob;
DELETE FROM bayes.own_models;
DELETE FROM bayes_internal.model_contents;
INSERT INTO bayes.new_models VALUES ('a', CURRENT_USER), ('b', CURRENT_USER);
TABLE kept;
RESET ROLE;

-- A role that was given the table itself.
GRANT SELECT, DELETE ON bayes.model_store TO regress_bob;
SET ROLE regress_bob;
DELETE FROM bayes.model_store WHERE name <= 'c';
RESET ROLE;
REVOKE ALL ON bayes.model_store FROM regress_bob;

-- Rows without a model, as a failed restore leaves them, do not pass to a new one.
SET session_replication_role = replica;
DELETE FROM bayes.model_store WHERE name = 'd';
RESET session_replication_role;
TABLE kept;
SET ROLE regress_bob;
SELECT bayes.train('d', 'answers', 'tan', 'y');
TABLE kept;
RESET ROLE;

TRUNCATE bayes.model_store;
TABLE kept;

DROP PUBLICATION regress_everything;
\i sql/include/end.sql
DROP ROLE regress_ann, regress_bob;
