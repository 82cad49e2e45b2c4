-- Option "by": a model for each group, through retraining, the gate, rollback, sharing and dropping.
\i sql/include/begin.sql
CREATE TABLE answers (id int PRIMARY KEY, region text, y int, a int);
CREATE FUNCTION arrive(first int, last int, regions text[]) RETURNS void LANGUAGE sql AS $$
  INSERT INTO answers SELECT i, regions[1 + i % cardinality(regions)], pick('y', i, 2),
    CASE WHEN uniform('a', i) < 0.9 THEN pick('y', i, 2) ELSE 2 END FROM generate_series(first, last) i
$$;
CREATE VIEW state AS SELECT name, status, live_version, rows FROM bayes.health h
  LEFT JOIN (SELECT name, rows FROM bayes.versions WHERE live) v USING (name) WHERE name ~ '^vote' ORDER BY name COLLATE "C";

-- Each group's model is the learner's on its rows. Stray spaces make no group, nor do blanks.
SELECT arrive(1, 1200, '{east,north," north ","o''west"}'), arrive(1201, 1206, '{NULL," "}');
SELECT bayes.train('vote', 'answers', 'naive_bayes', 'y', '{"by": "region", "exclude": ["id"]}');
TABLE state;
SELECT region, compare(bayes.load_group('vote', region), m, '^/meta') FROM (
  SELECT btrim(region), bayes.naive_bayes(t, 'y', '{"columns": ["a"]}') FROM answers t WHERE id <= 1200 GROUP BY 1) g (region, m) ORDER BY 1;
SELECT count(*), count(bayes.predict(bayes.load_group('vote', region), t)) AS scored FROM answers t;
DELETE FROM answers WHERE id > 1200;

-- A new group joins at the next run. One that has gone keeps its model, and fails until it is dropped.
SELECT arrive(2001, 2200, '{east,south}');
DELETE FROM answers WHERE region = 'o''west';
SELECT bayes.retrain('vote');
TABLE state;
SELECT reason FROM bayes.health WHERE name = 'vote';
CALL bayes.run('vote');
SELECT bayes.promote('vote', 1);
SELECT name, live_version FROM state;
SELECT bayes.drop_model('vote/o''west');
SELECT bayes.retrain('vote/east'), bayes.retrain('vote');
TABLE state;

-- A rollback that one group cannot follow moves none.
SELECT bayes.prune('vote/south', 0);
SELECT error_of($$SELECT bayes.promote('vote', 3)$$);
SELECT bayes.prune('vote', 1) AS four_of_east_and_three_of_north;
SELECT error_of($$SELECT bayes.promote('vote', 99)$$);

-- What would leave groups behind, or give a wrong one, is refused.
SELECT bayes.save('plain', bayes.load_group('vote', 'east')), bayes.save('clash/east', bayes.load_group('vote', 'east'));
CREATE VIEW wide AS SELECT id, y, a, ARRAY[a] AS items, NULL::text AS blank FROM answers;
SELECT error_of('SELECT bayes.' || call) FROM unnest(ARRAY[
  $$load('vote')$$, $$load_group('vote', 'mars')$$, $$load_group('plain', 'east')$$, $$save('vote', bayes.load('plain'))$$,
  $$train('vote', 'answers', 'tan', 'y')$$, $$train('vote', 'answers', 'tan', 'y', '{"by": "a"}')$$,
  $$train('vote/east', 'answers', 'tan', 'y')$$, $$train('plain', 'answers', 'tan', 'y', '{"by": "region"}')$$,
  $$train('new', 'answers', 'tan', 'y', '{"by": "y"}')$$, $$train('new', 'answers', 'tan', 'y', '{"by": "regoin"}')$$,
  $$train('new', 'answers', 'tan', 'z', '{"by": "region"}')$$, $$train('new', 'wide', 'tan', 'y', '{"by": "id"}')$$,
  $$train('new', 'wide', 'tan', 'y', '{"by": "items"}')$$, $$train('new', 'wide', 'tan', 'y', '{"by": "blank"}')$$]) call;
SELECT bayes.train('clash', 'answers', 'tan', 'y', '{"by": "region", "columns": ["a"]}');
SELECT bayes.drop_model('clash');
SELECT name FROM bayes.models WHERE name ~ '^clash';

-- Readers of the whole read every group, new ones too. A reader of one group reads no other.
CREATE ROLE regress_head;
CREATE ROLE regress_east;
GRANT USAGE ON SCHEMA regress TO PUBLIC;
GRANT SELECT ON state TO PUBLIC;
SELECT bayes.grant_read('vote/east', 'regress_east'), bayes.grant_read('vote', 'regress_head');
SELECT arrive(3001, 3050, '{isles}'), bayes.retrain('vote');
SET ROLE regress_head;
SELECT rows FROM bayes.summary(bayes.load_group('vote', 'isles'));
SET ROLE regress_east;
SELECT rows FROM bayes.summary(bayes.load_group('vote', 'east'));
SELECT error_of($$SELECT bayes.load_group('vote', 'north')$$);
RESET ROLE;
SELECT bayes.revoke_read('vote', 'regress_head');
SELECT name, readers FROM bayes.models WHERE readers <> '{}';
SELECT bayes.set_owner('vote', 'regress_head');
SELECT owner, count(*) FROM bayes.models WHERE name ~ '^vote' GROUP BY owner;
SELECT error_of($$SELECT bayes.set_owner('vote/east', 'regress_east')$$);
SET ROLE regress_head;
SELECT bayes.drop_model('vote');
RESET ROLE;
SELECT count(*) AS left_behind FROM bayes.version_store WHERE name ~ '^vote';
DROP ROLE regress_head, regress_east;

-- A bad night in one group holds back that group alone, which is judged on its own rows.
TRUNCATE answers;
SELECT arrive(1, 2000, '{east,north}');
SELECT bayes.train('vote', 'answers', 'naive_bayes', 'y', '{"by": "region", "gate": {"tolerance": 0.01}, "columns": ["a"]}');
UPDATE answers SET a = CASE WHEN a < 2 THEN 1 - a ELSE a END WHERE region = 'north' AND bayes.key_place(id::text) >= 0.2;
SET client_min_messages = error;
SELECT bayes.retrain('vote');
SELECT name, status, live_version FROM state;
SELECT near((metrics #> '{gate,score}')::float8, (SELECT (bayes.evaluate(v.model, t) -> 'log_loss')::float8 FROM answers t
  WHERE region = 'east' AND bayes.key_place(id::text) < 0.2)) AS own_rows FROM bayes.versions v WHERE name = 'vote/east' AND live;
UPDATE answers SET a = CASE WHEN a < 2 THEN 1 - a ELSE a END WHERE region = 'north' AND bayes.key_place(id::text) >= 0.2;
SELECT bayes.retrain('vote');
SELECT bayes.promote('vote', 2);
SELECT name, live_version AS back FROM state;
UPDATE answers SET a = CASE WHEN a < 2 THEN 1 - a ELSE a END WHERE region = 'north' AND bayes.key_place(id::text) >= 0.2;
SELECT bayes.retrain('vote');
SELECT bayes.promote('vote', 4);
SELECT name, status, live_version AS accepted FROM state;

-- An experiment that every group rejects leaves the recipe, until it is accepted.
UPDATE answers SET a = CASE WHEN a < 2 THEN 1 - a ELSE a END WHERE region = 'north' AND bayes.key_place(id::text) >= 0.2;
SELECT bayes.promote('vote', 3);
CREATE VIEW noisy AS SELECT id, region, y, a, pick('noise', id, 2) AS noise FROM answers;
SELECT bayes.train('vote', 'noisy', 'naive_bayes', 'y', '{"by": "region", "gate": {"key": "id"}, "columns": ["noise"]}');
SELECT name, source, live_version FROM bayes.models WHERE name ~ '^vote' ORDER BY name COLLATE "C";
SELECT bayes.promote('vote', 5);
SELECT name, source, options ? 'by' AS by, live_version FROM bayes.models WHERE name ~ '^vote' ORDER BY name COLLATE "C";
RESET client_min_messages;

-- Each group keeps its own counts. Equal numbers are one group, and dates do not follow DateStyle.
CREATE TABLE waves AS SELECT id, y, a, (ARRAY[1, 1.0, 2.50, 10])[1 + id % 4] AS wave, date '2024-02-01' + id % 2 AS day,
  (ARRAY['East', 'east'])[1 + id % 2] AS region, id % 3 AS stratum FROM answers WHERE id <= 400;
SELECT bayes.train('wave', 'waves', 'naive_bayes', 'y', '{"by": "wave", "incremental": "id", "columns": ["a"]}');
INSERT INTO waves SELECT id + 1000, y, a, wave, day, region, stratum FROM waves WHERE wave = 2.5;
SELECT bayes.retrain('wave');
SELECT wave, rows FROM unnest('{1,1.00,2.5,2.50,10}'::text[]) wave, bayes.summary(bayes.load_group('wave', wave));
-- One group's purge or lower keys are nothing to another. A window covers the same periods in all.
CREATE TABLE feed AS SELECT region, n, n / 10 AS day, n % 2 AS y, n % 3 AS a
FROM (VALUES ('east', 39), ('north', 29)) v (region, last), generate_series(0, last) n;
SELECT bayes.train('feed', 'feed', 'naive_bayes', 'y', '{"by": "region", "incremental": "n", "columns": ["a"]}'),
  bayes.train('recent', 'feed', 'naive_bayes', 'y', '{"by": "region", "incremental": "day", "window": 2, "columns": ["a"]}');
DELETE FROM feed WHERE region = 'north' AND n < 10;
INSERT INTO feed SELECT 'north', n, n / 10, n % 2, n % 3 FROM generate_series(30, 34) n;
SELECT bayes.retrain('feed'), bayes.retrain('recent');
SELECT name, array_agg(rows ORDER BY version) FROM bayes.versions WHERE name ~ '^(feed|recent)' GROUP BY name ORDER BY name;

SELECT bayes.train('day', 'waves', 'naive_bayes', 'y', '{"by": "day", "columns": ["a"]}');
SELECT rows FROM bayes.summary(bayes.load_group('day', '2024-02-02'));
SELECT bayes.train('cased', 'waves', 'naive_bayes', 'y', '{"by": "region", "columns": ["a"], "strata": "stratum"}');
SELECT bayes.train('nested', 'waves', 'naive_bayes', 'y', '{"by": "stratum", "columns": ["a"], "strata": "stratum"}');
SELECT bayes.train('folded', 'waves', 'naive_bayes', 'y', '{"by": "region", "columns": ["a"], "normalize": true}');
SELECT rows FROM bayes.summary(bayes.load_group('folded', 'EAST '));

-- A group that comes later has the frozen columns of the others.
SELECT bayes.train('frozen', 'answers', 'naive_bayes', 'y', '{"by": "region", "exclude": ["id"], "freeze_columns": true}');
ALTER TABLE answers ADD thanks int DEFAULT 1;
INSERT INTO answers SELECT id + 5000, 'south', y, a FROM answers WHERE id <= 100;
SELECT bayes.retrain('frozen');
SELECT region, variables(bayes.load_group('frozen', region)) FROM unnest('{east,south}'::text[]) region;
SELECT count(bayes.drop_model(name)) FROM unnest('{vote,plain,clash/east,wave,feed,recent,day,cased,folded,frozen,nested}'::text[]) name;
\i sql/include/end.sql
