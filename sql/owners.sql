-- Owners change, roles come and go, and a role copies its own models. scripts/tests/test-restore runs pg_dump.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE ROLE regress_ann;
CREATE ROLE regress_bob;
CREATE ROLE "regress_Team, ""a""" ROLE regress_ann;
GRANT USAGE ON SCHEMA regress TO PUBLIC;
GRANT SELECT ON survey TO regress_ann;
CREATE FUNCTION outcome(query text) RETURNS text RETURN split_part(error_of(query), E'\n', 1);
-- Every view that a role can read, also those that are added later.
CREATE FUNCTION visible(OUT rows bigint) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE (SELECT 'SELECT ' || string_agg(format('(SELECT count(*) FROM %s)', oid::regclass), ' + ') FROM pg_class
           WHERE relnamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND relkind = 'v'
             AND has_any_column_privilege(oid, 'SELECT')) INTO rows;
END $$;
-- All that the dumped tables hold under a name, less that name and the owner.
CREATE FUNCTION stored(model text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  store regclass;
BEGIN
  FOR store IN SELECT unnest(extconfig) FROM pg_extension WHERE extname = 'bayes' LOOP
    RETURN QUERY EXECUTE format($q$SELECT %L || jsonb_populate_record(r, '{"name": "", "owner": "", "owner_ref": ""}')
                                   FROM %1$s r WHERE name = $1$q$, store) USING model;
  END LOOP;
END $$;
CREATE FUNCTION alike(a text, b text) RETURNS boolean
RETURN ARRAY(SELECT stored(a) ORDER BY 1) = ARRAY(SELECT stored(b) ORDER BY 1) AND EXISTS (SELECT stored(a));

SET client_min_messages = error;
SET ROLE regress_ann;
SELECT bayes.train('folded', 'survey', 'tan', 'y', '{"incremental": "id"}'), bayes.retrain('folded');
SELECT bayes.train('gated', 'survey', 'naive_bayes', 'y', '{"gate": {}}'), bayes.retrain('gated'), bayes.promote('gated', 1);
SELECT bayes.save('saved', (SELECT bayes.linear(r, 'z') FROM survey r));
SELECT bayes.grant_read('folded', 'regress_bob'), bayes.grant_read('saved', 'public'), bayes.revoke_read('saved', 'public');

-- A dump holds everything, through text and whatever the session's settings.
SET extra_float_digits = -5;
SET IntervalStyle = iso_8601;
SELECT bayes.restore_model(bayes.dump_model(name)::text::jsonb, name || ' copy') FROM unnest('{folded,gated,saved}'::text[]) name;
RESET extra_float_digits;
RESET IntervalStyle;
RESET ROLE;
SELECT name, alike(name, name || ' copy') FROM unnest('{folded,gated,saved}'::text[]) name;
SELECT alike('folded', 'gated copy') AS unlike_models_are_alike;
SELECT array_agg(store) AS tables_not_tried FROM pg_extension, unnest(extconfig::regclass[]) store
WHERE extname = 'bayes' AND NOT EXISTS (SELECT FROM bayes.models, stored(name) s WHERE s ^@ (store || '('));
-- The copy goes on from the stored counts, and reads no old row again.
CREATE TABLE original AS TABLE survey;
UPDATE survey SET a = NULL;
SET ROLE regress_ann;
SELECT bayes.retrain('folded copy');
SELECT compare(bayes.load('folded copy'), bayes.load('folded'));
SELECT count(bayes.drop_model(name || ' copy')) FROM unnest('{folded,gated,saved}'::text[]) name;
RESET ROLE;
UPDATE survey s SET a = o.a FROM original o WHERE o.id = s.id;
SET ROLE regress_ann;

-- A model's groups go with it, under its new name, each with its own readers.
SELECT bayes.train('split', 'survey', 'naive_bayes', 'y', '{"by": "a"}'), bayes.grant_read('split', 'regress_bob');
SELECT min(name) AS first, min(options #>> '{group,value}') AS value FROM bayes.models WHERE options ? 'group' \gset
SELECT bayes.revoke_read(:'first', 'regress_bob');
SELECT bayes.restore_model(bayes.dump_model('split'), 'twin');
RESET ROLE;
SELECT name, alike(name, replace(name, 'split', 'twin')) FROM bayes.models WHERE name ^@ 'split' ORDER BY name;
SET ROLE regress_ann;
SELECT bayes.retrain('twin');
SELECT compare(bayes.load_group('twin', :'value'), bayes.load(:'first')), outcome(format('SELECT bayes.dump_model(%L)', :'first'));
SELECT bayes.drop_model('split'), bayes.drop_model('twin');

-- A damaged dump leaves nothing behind.
SELECT bayes.dump_model('folded') AS dump \gset
SELECT fault, outcome(format('SELECT bayes.restore_model(%L, ''new'')', damaged)) FROM (SELECT :'dump'::jsonb) d (dump), LATERAL (VALUES
  ('NULL', NULL), ('an array', '[1]'), ('a bare model', dump #> '{versions,0,model}'), ('no runs', dump - 'runs'),
  ('a later format', dump || '{"dump_format": 2}'), ('no method', dump - 'method'), ('a wrong method', dump || '{"method": "tann"}'),
  ('a lost version', dump || '{"live_version": 7}'), ('versions in an object', dump || '{"versions": {}}'),
  ('a version twice', jsonb_set(dump, '{versions,0,version}', '2')),
  ('a probability of 2', jsonb_set(dump, '{versions,0,model,nodes,0,params,0}', '2')),
  ('lost counts', jsonb_set(dump, '{parts,0,counts,pairs}', '[]'))) v (fault, damaged);
SELECT error_of(format('SELECT bayes.restore_model(%L)', :'dump'));
SELECT string_agg(name, ' ' ORDER BY name) AS models FROM bayes.models;
RESET client_min_messages;

-- Only the owner dumps. Whoever restores owns the copy, whatever the dump says.
SET ROLE regress_bob;
SELECT outcome('SELECT bayes.' || call) FROM unnest(ARRAY[$$dump_model('folded')$$, $$dump_model('gated')$$, $$dump_model(NULL)$$,
  format('restore_model(%L)', :'dump'), $$set_owner('folded', 'regress_bob')$$, $$grant_backup('regress_bob')$$]) call;
SELECT bayes.restore_model(:'dump'::jsonb || '{"owner": "regress_ann", "readers": ["regress_gone", "regress_ann"]}', 'his');
SELECT owner, readers FROM bayes.models WHERE name = 'his';

-- A change of owner takes the privileges of both roles.
SET ROLE regress_ann;
SELECT outcome(query) FROM unnest(ARRAY[$$SELECT bayes.set_owner('gated', 'regress_bob')$$, $$SELECT bayes.set_owner('gated', 'public')$$,
  $$SELECT bayes.set_owner('gated', NULL)$$, $$UPDATE bayes_internal.model_roles SET owner_ref = 'regress_bob'$$]) query;
SELECT bayes.set_owner('gated', 'regress_Team, "a"');
RESET ROLE;
GRANT SELECT ON survey TO "regress_Team, ""a""";
SET ROLE "regress_Team, ""a""";
SELECT bayes.retrain('gated');
RESET ROLE;
SELECT bayes.set_owner('saved', 'regress_bob'), bayes.grant_read('saved', 'regress_Team, "a"');
CREATE VIEW roles AS SELECT name, owner, readers FROM bayes.models ORDER BY name;
TABLE roles;

-- A role that takes the name of a renamed or dropped one gets nothing, however the rows are rewritten.
ALTER ROLE regress_ann RENAME TO regress_anne;
DROP ROLE regress_bob;
CREATE ROLE regress_ann;
CREATE ROLE regress_bob;
TABLE roles;
SET ROLE regress_bob;
SELECT visible(), outcome($$SELECT bayes.load('folded')$$), outcome($$SELECT bayes.drop_model('his')$$);
RESET ROLE;
UPDATE bayes.model_store SET readers = readers || '{regress_anne}' WHERE name = 'folded';
UPDATE bayes.model_store SET last_version = last_version;
SET ROLE regress_ann;
SELECT visible();
SET ROLE regress_bob;
SELECT visible();
SET ROLE regress_anne;
SELECT visible() > 0 AS sees, bayes.retrain('folded');
RESET ROLE;
-- Nobody runs a recipe that has no owner, but a superuser can hand it on.
SELECT outcome($$SELECT bayes.retrain('his')$$);
SELECT bayes.set_owner('saved', 'regress_bob'), bayes.grant_read('folded', 'regress_bob');
TABLE roles;

-- A row that was restored before its role existed is tied to that role by its next change.
INSERT INTO bayes.model_store (name, owner) VALUES ('early', 'regress_late');
CREATE ROLE regress_late;
SET ROLE regress_late;
SELECT bayes.grant_read('early', 'regress_ann');
RESET ROLE;
DROP ROLE regress_late;
CREATE ROLE regress_late;
SET ROLE regress_late;
SELECT visible();
RESET ROLE;

SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models OFFSET 0) m;
\i sql/include/end.sql
DROP ROLE regress_ann, regress_anne, regress_bob, regress_late, "regress_Team, ""a""";
