-- Values and a registry that version 1.1 wrote keep their meaning: format 2, and the meta keys that
-- 1.1 added to format 1. Nothing in sql/format2/ changes after that release (docs/storage.md).
--
-- The answers do not come from the extension. Design variances, regressions, raked weights and counts
-- were computed from the rows in people.tsv, the logits by statsmodels. Classifiers and latent classes
-- were scored from their stored numbers as docs/storage.md describes them, and parameters counted by hand.
\i sql/include/begin.sql

CREATE TABLE people (id int PRIMARY KEY, day date, y text, a text, b text, q1 int, q2 int, q3 int, x float8, z float8,
  ticks text[], w float8, stratum text, psu int, total int, r1 float8, r2 float8, r3 float8);
CREATE TABLE models (name text, model bayes.model);
CREATE TABLE counts (name text, counts bayes.counts);
CREATE TABLE expectations (name text, expectation bayes.expectation);
CREATE TABLE dumps (dump jsonb);
CREATE TABLE answers (name text, question text, expected float8, tolerance float8);
\copy people FROM 'sql/format2/people.tsv'
\copy models FROM 'sql/format2/models.tsv'
\copy counts FROM 'sql/format2/counts.tsv'
\copy expectations FROM 'sql/format2/expectations.tsv'
\copy dumps FROM 'sql/format2/dumps.tsv'
\copy answers FROM 'sql/format2/answers.tsv'
\set exported `cat sql/format2/exported.json`
INSERT INTO models VALUES ('exported', bayes.import(:'exported', 'json'));

SELECT string_agg(DISTINCT (model).kind COLLATE "C", ' ') AS models,
       string_agg(DISTINCT n.name COLLATE "C", ' ') FILTER (WHERE n.kind = 'array') AS arrays,
       string_agg(DISTINCT key COLLATE "C", ' ') AS node_keys
FROM models, unnest((model).nodes) n LEFT JOIN jsonb_object_keys(n.meta) key ON true \gx

CREATE FUNCTION ask(question text, value anyelement, OUT answer float8) LANGUAGE plpgsql
AS $$ BEGIN EXECUTE 'SELECT ' || question INTO STRICT answer USING value; END $$;
SET client_min_messages = error;
SELECT name, (model).format, agree(question, ask(question, model), expected, tolerance)
FROM models LEFT JOIN answers USING (name) GROUP BY 1, 2 ORDER BY name COLLATE "C";
SELECT agree(question, ask(question, counts), expected) FROM answers JOIN counts USING (name);
SELECT agree(question, ask(question, expectation), expected) FROM answers JOIN expectations USING (name);

-- A stored part merges with a new one, here of the same rows again.
CREATE FUNCTION merges(stored anyelement, call text, OUT outcome text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT compare((SELECT bayes.merge(part) FROM (SELECT $1 UNION ALL SELECT bayes.%1$s FROM people r) p (part)),
                                 (SELECT bayes.%1$s FROM people r, generate_series(1, 2)), ''open_rows'', 1e-7)', call)
  INTO outcome USING stored;
END $$;
\set strata '"sampling_weight": "w", "strata": "stratum"'
SELECT name, merges(model, format('%s, %L)', call, '{"columns": ["a", "x"], ' || options || '}')) FROM (VALUES
  ('strata', $$naive_bayes(r, 'y'$$, :'strata' || ', "fpc": "total"'),
  ('clusters', $$naive_bayes(r, 'y'$$, :'strata' || ', "cluster": "psu"'),
  ('replicates', $$naive_bayes(r, 'y'$$, '"sampling_weight": "w", "replicate_weights": ["r1", "r2", "r3"], "replicate_method": "jackknife"'),
  ('linear strata', $$linear(r, 'z'$$, :'strata' || ', "prior_precision": 1e-9')) c (name, call, options)
  JOIN models USING (name) ORDER BY 1;
SELECT name, merges(counts, format('pair_counts(r, %L)', options)) FROM (VALUES
  ('weighted pairs', '{"target": "y", "columns": ["a", "q1"], "sampling_weight": "w", "class_prior": {"no": 0.8, "sí": 0.2}}'),
  ('clustered pairs', '{"columns": ["a", "q1", "x"], "cluster": "psu", ' || :'strata' || '}')) c (name, options)
  JOIN counts USING (name) ORDER BY 1;
SELECT merges(expectation, format('expected_counts(%L, r)', (expectation).model)) FROM expectations;

-- The owner of "orphan" had been dropped, so a new role of its name gets nothing.
CREATE ROLE regress_owner;
CREATE ROLE regress_reader;
CREATE ROLE regress_gone;
\set ECHO none
\i sql/format2/registry.sql
\set ECHO all
SELECT agree(question, ask(question, 0), expected) FROM answers WHERE name = 'registry';
SELECT name, owner, readers, live_version, last_version FROM bayes.models ORDER BY name COLLATE "C";
SELECT name, status, reason FROM bayes.health WHERE name = 'gated';
SELECT name, version FROM bayes.runs WHERE metrics ? 'by_hand';
SET ROLE regress_reader;
SELECT name FROM bayes.models ORDER BY name COLLATE "C";
SET ROLE regress_gone;
SELECT name FROM bayes.models;
RESET ROLE;

-- The incremental recipes had counted 160 rows, at 40 a day. The first 120 are gone while they run.
CREATE TABLE arrivals AS SELECT id, day, stratum, psu, w, y, a, q1 FROM people WHERE id > 120;
GRANT USAGE ON SCHEMA regress TO regress_owner;
GRANT ALL ON people, arrivals, dumps TO regress_owner;
SET ROLE regress_owner;
SELECT bayes.restore_model(dump, 'copy of ' || (dump ->> 'name')) FROM dumps;
SELECT bayes.retrain('folded'), bayes.retrain('windowed'), bayes.retrain('copy of windowed');
INSERT INTO arrivals SELECT id, day, stratum, psu, w, y, a, q1 FROM people WHERE id <= 120;
RESET ROLE;
ALTER TABLE arrivals ADD leak text DEFAULT 'new', ALTER q1 TYPE numeric;
SET ROLE regress_owner;
SELECT bayes.retrain('frozen'), bayes.retrain('grouped'), bayes.retrain('copy of grouped');
SELECT compare(bayes.load('folded'), bayes.naive_bayes(r, 'y', ('{"columns": ["a"], "cluster": "psu", ' || :'strata' || '}')::jsonb)) AS folded,
       compare(bayes.load('windowed'), bayes.tan(r, 'y', ('{"columns": ["a", "q1"], ' || :'strata' || '}')::jsonb)
                                       FILTER (WHERE id > 80)) AS windowed,
       compare(bayes.load('frozen'), bayes.naive_bayes(r, 'y', '{"columns": ["a", "q1"]}')) AS frozen,
       compare(bayes.load_group('grouped', 'south'), bayes.naive_bayes(r, 'y', '{"columns": ["a"]}')
                                                     FILTER (WHERE stratum = 'south')) AS grouped,
       compare(bayes.load('copy of windowed'), bayes.load('windowed')) AS windowed_copy,
       compare(bayes.load_group('copy of grouped', 'north'), bayes.load_group('grouped', 'north')) AS grouped_copy
FROM people r;
RESET ROLE;

SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models WHERE options -> 'group' IS NULL OFFSET 0) m;
\i sql/include/end.sql
DROP ROLE regress_owner, regress_reader, regress_gone;
