-- Incremental recipes give what one pass over the right rows would, after rollbacks, late rows and bad keys.
\i sql/include/begin.sql
CREATE TABLE truth AS
SELECT id, date '2020-01-01' + (id - 1) / 100 AS day, y::text,
       CASE WHEN uniform('a', id) < 0.6 THEN y ELSE pick('a2', id, 3) END::text AS a, pick('b', id, 2)::text AS b
FROM generate_series(1, 1000) id, pick('y', id, 3) y;
CREATE TABLE t (LIKE truth);
CREATE FUNCTION start(method text, options jsonb) RETURNS void LANGUAGE sql AS $$
  SELECT bayes.drop_model(name) FROM (SELECT name FROM bayes.models OFFSET 0) m;
  DELETE FROM t;
  INSERT INTO t SELECT * FROM truth WHERE id <= 500 AND id NOT BETWEEN 391 AND 400;
  SELECT bayes.train('m', 't', method, CASE WHEN method IN ('tan', 'naive_bayes') THEN 'y' END,
                     options || '{"columns": ["y", "a", "b"]}');
$$;
CREATE FUNCTION arrive(first int, last int) RETURNS void LANGUAGE sql
  AS 'INSERT INTO t SELECT * FROM truth WHERE id BETWEEN first AND last';
-- Retrains, and compares the model with a plain fit to the given rows.
CREATE FUNCTION covers(condition text, rows regclass DEFAULT 'truth') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM bayes.retrain('m');
  RETURN (SELECT compare(bayes.load('m'), bayes.learn(rows, method, bayes.learner_options(method, options), condition))
          FROM bayes.models WHERE name = 'm');
END $$;
CREATE FUNCTION bad_night() RETURNS void LANGUAGE sql AS $$
  INSERT INTO t SELECT id, day, '99', a, b FROM truth WHERE id BETWEEN 501 AND 700;
  SELECT bayes.retrain('m'), bayes.promote('m', 1);
  DELETE FROM t WHERE y = '99';
$$;

-- A rollback lasts, and the keys of the bad rows can be used again. Purged rows stay counted.
SELECT start('naive_bayes', '{"incremental": "id"}'), bad_night(), arrive(501, 600);
DELETE FROM t WHERE id <= 100;
SELECT covers('id <= 600 AND id NOT BETWEEN 391 AND 400'), covers('id <= 600 AND id NOT BETWEEN 391 AND 400');
SELECT start('tan', '{"incremental": "id"}'), bad_night(), arrive(501, 600), covers('true', 't');
SELECT start('tan', '{"incremental": "day", "window": 3}'), bad_night(), covers('id > 200', 't');
-- A tree cannot get purged rows back, nor can a window.
SELECT start('tan', '{"incremental": "id"}'), bad_night();
DELETE FROM t WHERE id <= 100;
SELECT covers('true', 't');
SELECT start('tan', '{"incremental": "day", "window": 3}'), bad_night();
DELETE FROM t WHERE id <= 300;
SELECT covers('true', 't');

-- A rejected version that is accepted by hand is continued, with the purged rows that it has counted.
SELECT start('tan', '{"incremental": "id", "gate": {"holdout": "truth"}}');
INSERT INTO t SELECT id, day, y, ((y::int + 1) % 3)::text, b FROM truth WHERE id > 500;
CREATE TABLE everything AS TABLE t;
DELETE FROM t WHERE id <= 100;
SET client_min_messages = error;
SELECT bayes.retrain('m'), bayes.promote('m', 2), bayes.retrain('m');
RESET client_min_messages;
SELECT compare(bayes.load('m', 3), bayes.tan(e, 'y', '{"columns": ["y", "a", "b"]}')) FROM everything e;

-- Ten rows come late, and twenty tie with the last key.
SELECT start('tan', '{"incremental": "id"}'), arrive(391, 400), arrive(501, 550), covers('id <= 550');
SELECT start('naive_bayes', '{"incremental": "day"}'), arrive(501, 580), covers('true', 't'), arrive(581, 600), covers('true', 't');
SELECT start('tan', '{"incremental": "day", "window": 3}'), arrive(391, 400), arrive(501, 550), covers('id BETWEEN 301 AND 550');
-- A larger purge does not hide them.
SELECT start('tan', '{"incremental": "day"}'), arrive(501, 580), covers('true', 't'), arrive(581, 600);
DELETE FROM t WHERE id <= 100;
SELECT covers('id <= 580 AND id NOT BETWEEN 391 AND 400');
SELECT metrics #> '{incremental,missed}' AS missed FROM bayes.versions WHERE live;

-- Nor does one in a large table, over several runs.
SELECT start('tan', '{"incremental": "id"}');
INSERT INTO t SELECT id + 1000 * n, day, y, a, b FROM truth, generate_series(1, 20) n WHERE id <> 500;
SELECT bayes.retrain('m');
INSERT INTO t SELECT id + 21000, day, y, a, b FROM truth;
DELETE FROM t WHERE id <= 5000;
SELECT bayes.retrain('m');
INSERT INTO t SELECT id + 1000 * n, day, y, a, b FROM truth, generate_series(18, 20) n WHERE id = 500;
DELETE FROM t WHERE id <= 6000;
SELECT bayes.retrain('m');
SELECT rows = 490 + 20 * 999 + 1000 AS all_others FROM bayes.summary(bayes.load('m'));

-- A mistyped date is left out until it is mended.
SELECT start('tan', '{"incremental": "day", "window": 1}');
INSERT INTO t VALUES (0, '2920-01-07', '0', '0', '0');
SELECT covers('id BETWEEN 401 AND 500'), arrive(501, 600), covers('id BETWEEN 501 AND 600');
SELECT start('tan', '{"incremental": "day"}');
INSERT INTO t VALUES (0, 'infinity', '0', '0', '0');
SELECT covers('id > 0', 't'), arrive(501, 600), covers('id > 0', 't');
UPDATE t SET day = '2020-01-07' WHERE id = 0;
SELECT covers('true', 't');
-- A mistyped number takes one place in the window, and gives it back.
SELECT start('naive_bayes', '{"incremental": "id", "window": 50}');
INSERT INTO t VALUES (99999, NULL, '0', '0', '0');
SELECT covers('id > 451', 't'), arrive(501, 510), covers('id > 461', 't');
DELETE FROM t WHERE id = 99999;
SELECT covers('id > 460', 't');

-- Version 1.0 left no ledgers. Its recipes recover from missed rows, a rollback and a mistyped date.
CREATE FUNCTION forget() RETURNS void LANGUAGE sql AS $$
  UPDATE bayes.version_store SET metrics = metrics - 'incremental';
  UPDATE bayes.run_store SET metrics = metrics - 'incremental';
$$;
SELECT start('tan', '{"incremental": "id"}'), forget(), arrive(391, 400), covers('true', 't'), covers('true', 't');
SELECT start('naive_bayes', '{"incremental": "id"}'), bad_night(), forget(), covers('true', 't');
SELECT start('tan', '{"incremental": "day", "window": 3}'), bad_night(), forget(), covers('id > 200', 't');
SELECT start('tan', '{"incremental": "day", "window": 3}'), forget(), arrive(501, 600);
INSERT INTO bayes.part_store SELECT name, 9, '2920-01-01', model, counts FROM bayes.part_store WHERE position = 1;
SELECT covers('id > 300', 't');

-- A day on which a parent was not asked.
CREATE FUNCTION unasked() RETURNS void LANGUAGE sql
  AS 'INSERT INTO t SELECT id, day, y, NULL, b FROM truth WHERE id BETWEEN 501 AND 600';
SET client_min_messages = error;
SELECT start('network', '{"structure": {"y": ["a"]}, "incremental": "day", "window": 3}'), unasked(), covers('id > 300', 't'),
       arrive(601, 700), covers('id > 400', 't'), arrive(701, 900), covers('id > 600', 't');
SELECT start('network', '{"structure": {"y": ["a"]}, "incremental": "id"}'), unasked(), covers('true', 't');
RESET client_min_messages;

-- An iterative learner reads its whole window.
SELECT start('em', '{"structure": {"y": ["a"]}, "incremental": "day", "window": 2, "warm_start": false}'),
       arrive(501, 600), covers('id BETWEEN 401 AND 600');
CREATE VIEW visits AS SELECT day, ARRAY[y, a, b] AS steps FROM truth;
SELECT bayes.train('visits', 'visits', 'hmm', NULL, '{"k": 1, "incremental": "day", "window": 2}');
SELECT rows FROM bayes.summary(bayes.load('visits'));

CREATE VIEW keyed AS
SELECT y, a, id, uniform('x', id) AS x, day + id * interval '1 second' AS moment, day::timestamp AS midnight,
       overlay(md5(id::text) PLACING '4' FROM 13)::uuid AS token, overlay(md5(id::text) PLACING '4' FROM 13)::uuid::text AS code
FROM truth;
SELECT bayes.train(key, 'keyed', 'naive_bayes', 'y', jsonb_build_object('incremental', key, 'window', 5, 'columns', '{a}'::text[]))
FROM unnest('{moment,midnight}'::text[]) key;
SELECT error_of(format($$SELECT bayes.train('n', 'keyed', 'naive_bayes', 'y', %L)$$, options || '{"columns": ["a", "x"]}'))
FROM unnest(ARRAY['{"incremental": "id", "bins": {"x": 4}}', '{"incremental": "id", "max_words": 10}',
                  '{"incremental": "token"}', '{"incremental": "code"}', '{"incremental": "nothing"}']::jsonb[]) options;

-- Keys of other types, in a window that moves on.
CREATE TYPE wave AS ENUM ('spring', 'summer', 'autumn', 'winter');
CREATE DOMAIN field_day AS date;
CREATE VIEW typed AS
SELECT y, a, (enum_range(NULL::wave))[n - 2] AS wave, day::field_day, day::timestamptz AS midnight, (n || ',"''')::char(6) AS code,
       round(n, id % 2) AS amount, n / 7::float8 AS fraction
FROM t, LATERAL (SELECT day - '2019-12-31') d (n) WHERE n > 2;
SELECT start('tan', '{}');
CREATE TABLE keys AS SELECT key, bayes.train('by ' || key, 'typed', 'naive_bayes', 'y',
                                             jsonb_build_object('incremental', key, 'window', 3, 'columns', '{a}'::text[]))
FROM unnest('{wave,day,midnight,code,amount,fraction}'::text[]) key;
SELECT arrive(501, 600);
SELECT count(bayes.retrain('by ' || key)) FROM keys;
SELECT key, compare(bayes.load('by ' || key), (SELECT bayes.naive_bayes(t, 'y', '{"columns": ["a"]}') FROM t WHERE id > 300)) FROM keys;

SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models OFFSET 0) m;
\i sql/include/end.sql
