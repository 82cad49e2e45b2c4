-- Values and a registry that version 1.0 wrote keep their meaning. Nothing in sql/format1/ ever
-- changes (docs/storage.md).
--
-- The answers do not come from the extension. They were computed by summing over every joint state
-- of the stored tables, and from the rows in people.tsv for regressions and counts.
\i sql/include/begin.sql

CREATE TABLE people (id int PRIMARY KEY, code text, seen timestamptz, y text, a text, b text, day date, k int, x float8,
  z float8, share float8, said text[], ticks text[], path text[], levels float8[], n int, w float8);
CREATE TABLE models (name text, model bayes.model);
CREATE TABLE counts (name text, counts bayes.counts);
CREATE TABLE expectations (name text, expectation bayes.expectation);
CREATE TABLE answers (name text, question text, expected float8);
\copy people FROM 'sql/format1/people.tsv'
\copy models FROM 'sql/format1/models.tsv'
\copy counts FROM 'sql/format1/counts.tsv'
\copy expectations FROM 'sql/format1/expectations.tsv'
\copy answers FROM 'sql/format1/answers.tsv'

SELECT string_agg(DISTINCT (model).kind COLLATE "C", ' ') AS models, string_agg(DISTINCT n.kind COLLATE "C", ' ') AS nodes
FROM models, unnest((model).nodes) n;

CREATE FUNCTION ask(question text, value anyelement, OUT answer float8) LANGUAGE plpgsql
AS $$ BEGIN EXECUTE 'SELECT ' || question INTO answer USING value; END $$;
SELECT name, agree(question, ask(question, model), expected) FROM answers JOIN models USING (name) GROUP BY 1 ORDER BY name COLLATE "C";
SELECT agree(question, ask(question, counts), expected) FROM answers JOIN counts USING (name);
SELECT agree(question, ask(question, expectation), expected) FROM answers JOIN expectations USING (name);

-- A stored part merges with a new one, here of the same rows again. Only open_rows counts each part apart.
SET client_min_messages = error;
-- Version 1.0 kept no squared weights for each cell, so a merge only estimates those.
CREATE FUNCTION merges(stored anyelement, call text, OUT outcome text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT compare((SELECT bayes.merge(part) FROM (SELECT $1 UNION ALL SELECT bayes.%1$s FROM people r) p (part)),
                                 (SELECT bayes.%1$s FROM people r, generate_series(1, 2)), ''open_rows|squares/'', 1e-7)', call)
  INTO outcome USING stored;
END $$;
SELECT name, merges(model, call) FROM (VALUES
  ('naive_bayes', $$naive_bayes(r, 'y', '{"columns": ["a", "day", "x", "share", "said", "ticks"], "proportions": ["share"],
                                          "sets": ["ticks"], "sampling_weight": "w"}')$$),
  ('network', $$network(r, '{"b": ["y", "a"], "x": [], "z": ["x", "y"]}', '{"target": "y", "weight": "n"}')$$),
  ('linear', $$linear(r, 'z', '{"columns": ["x", "y"], "weight": "n"}')$$)) c (name, call) JOIN models USING (name) ORDER BY 1;
SELECT name, merges(counts, call) FROM (VALUES
  ('plain', $$pair_counts(r, '{"columns": ["y", "a", "b", "day"], "ess": 2, "root": "b"}')$$),
  ('by class', $$pair_counts(r, '{"target": "y", "columns": ["a", "b", "x", "z"], "weight": "n"}')$$)) c (name, call)
  JOIN counts USING (name) ORDER BY 1;
SELECT merges(expectation, format('expected_counts(%L, r)', (expectation).model)) FROM expectations;

-- The dump restores before its roles and its source exist.
\set ECHO none
\i sql/format1/registry.sql
\set ECHO all
SELECT agree(question, ask(question, 0), expected) FROM answers WHERE name = 'registry';
SELECT outcome, count(*) FROM bayes.runs GROUP BY 1 ORDER BY 1;

CREATE ROLE regress_owner;
CREATE ROLE regress_reader;
CREATE ROLE regress_stranger;
SET ROLE regress_reader;
SELECT name, version, live FROM bayes.versions ORDER BY 1, 2;
SET ROLE regress_stranger;
SELECT name FROM bayes.models;
RESET ROLE;

-- It was taken when the source had 21 rows. Those that the incremental recipes have counted for good
-- are gone while they run: 18 for the window of three days, at six rows a day.
CREATE TABLE arrivals AS SELECT id, code, seen, y, a, b, x FROM people WHERE id > 18;
GRANT USAGE ON SCHEMA regress TO regress_owner;
GRANT ALL ON people, arrivals TO regress_owner;
SET ROLE regress_owner;
SET TimeZone = 'Pacific/Auckland';
SELECT bayes.retrain('folded'), bayes.retrain('windowed');
INSERT INTO arrivals SELECT id, code, seen, y, a, b, x FROM people WHERE id <= 18;
SELECT bayes.retrain('plain'), bayes.retrain('gated'), bayes.retrain('warm');
SELECT compare(bayes.load('folded'), bayes.naive_bayes(r, 'y', '{"columns": ["a", "x"]}')) AS folded,
       compare(bayes.load('windowed'), bayes.tan(r, 'y', '{"columns": ["a", "b"]}') FILTER (WHERE id > 12)) AS windowed,
       compare(bayes.load('plain'), bayes.tan(r, 'y', '{"columns": ["a", "b"]}')) AS plain,
       compare(bayes.load('gated'), bayes.naive_bayes(r, 'y', '{"columns": ["a", "b"]}')
                                    FILTER (WHERE id NOT IN (3, 4, 6, 8, 12, 13, 14, 16, 18, 20, 21, 29))) AS gated,
       compare(bayes.load('warm'), bayes.latent_class(r, 2, '{"columns": ["y", "a", "b"], "max_iterations": 3, "tolerance": 0}'
                                                            || jsonb_build_object('init', bayes.load('warm', 1)))) AS warm
FROM people r;
SELECT array_agg(version ORDER BY version) AS kept FROM bayes.versions WHERE name = 'plain';
-- A version of 1.0 is a record that the gate can hold a night to.
SELECT bayes.promote('gated', 1);
INSERT INTO arrivals SELECT 100 + id, code || '2', seen, y, a, b, x FROM people;
UPDATE arrivals SET a = 'ERROR';
SELECT bayes.retrain('gated');
SELECT outcome, reason FROM bayes.runs WHERE name = 'gated' AND version = 3;
RESET ROLE;

SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models OFFSET 0) m;
\i sql/include/end.sql
DROP ROLE regress_owner, regress_reader, regress_stranger;
