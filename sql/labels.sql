-- The wording of questions and answers stays with a model, and changes nothing else.
\i sql/include/begin.sql

CREATE TABLE t (id int PRIMARY KEY, gone int, y boolean, q1 int, q2 text, x float8) WITH (parallel_workers = 2);
ALTER TABLE t DROP gone;
INSERT INTO t SELECT i, i % 2 = 0, 1 + i % 3, 'a' || i % 2, sqrt(i) FROM generate_series(1, 60) i;
COMMENT ON TABLE t IS 'Not a question';
COMMENT ON COLUMN t.q1 IS 'How <often>?';
COMMENT ON COLUMN t.x IS 'How much?';
\set worded '{"labels": {"id": "Unused", "q2": "Which?"}, "state_labels": {"q1": {"1.0": "Never", "3": "Often", "9": "Refused"}}, "missing": {"q1": [9]}}'
CREATE FUNCTION wording(model bayes.model) RETURNS text
RETURN (SELECT string_agg(DISTINCT word COLLATE "C", ' ') FROM bayes.labels(model), unnest(ARRAY[label, state_label]) word);

CREATE TABLE kept AS SELECT bayes.tan(t, 'y', :'worded') AS model FROM t;
SELECT l.* FROM kept, bayes.labels(model) l;
SELECT (model).format, compare(model, (SELECT bayes.tan(s, 'y', '{"missing": {"q1": [9]}}') FROM (SELECT y, q1, q2, x FROM t) s), 'label') FROM kept;
SELECT wording(bayes.tan(t, 'y', '{"labels": {"q1": "Own", "x": null}}')) FROM t;

-- A rating that is read as a number lists its labelled values.
SET client_min_messages = error;
SELECT * FROM bayes.labels((SELECT bayes.classifier(t, 'y', :'worded') FROM t)) WHERE variable = 'q1';

SELECT method, wording(bayes.learn('t', method, own || :'worded', 'true')) FROM (VALUES
  ('naive_bayes', '{"target": "y", "bins": {"x": 2}}'::jsonb), ('logistic', '{"target": "y"}'), ('linear', '{"target": "x"}'), ('chow_liu', '{}'),
  ('latent_class', '{"k": 2}'), ('em', '{"structure": {"q1": ["q2"], "x": []}}')) v (method, own);
SELECT wording(bayes.naive_bayes(to_jsonb(t) - '{id,x}'::text[], 'y', :'worded')) AS json FROM t;
SELECT wording(bayes.hmm(ARRAY[q1, 1], 2, '{"state_labels": {"steps": {"1": "Home"}}}')) AS hmm FROM t;
SELECT wording(bayes.fit(bayes.pair_counts(t, :'worded'))) AS fit FROM t;
SELECT wording(bayes.average(ARRAY[bayes.naive_bayes(t, 'y', :'worded'), bayes.tan(t, 'y', :'worded')])) AS average FROM t;
SELECT wording(bayes.latent_class(s, 2, (SELECT jsonb_build_object('labels', '{"q2": "New"}'::jsonb, 'init', bayes.latent_class(t, 2, :'worded')) FROM t))) AS init
FROM (SELECT y, q1, q2, x FROM t) s;

SELECT bayes.train('worded', 't', 'tan', 'y', :'worded') AS version;
COMMENT ON COLUMN t.x IS 'How much now?';
SELECT bayes.retrain('worded') IS NOT NULL AS retrained;
SELECT wording(bayes.load('worded'));
SELECT bayes.drop_model('worded');

-- Parts that differ in their labels merge, to the same model in either order.
CREATE TABLE parts AS SELECT part, bayes.naive_bayes(t, 'y', options) AS model FROM t,
  (VALUES (1, '{"labels": {"q1": "B"}, "state_labels": {"q1": {"1": "One", "2": "two"}}}'::jsonb),
          (2, '{"labels": {"q1": "A", "q2": "C"}, "state_labels": {"q1": {"2": "Two", "3": "Three"}}}')) v (part, options) GROUP BY part;
SELECT wording(bayes.merge(model ORDER BY part)), compare(bayes.merge(model ORDER BY part), bayes.merge(model ORDER BY part DESC)) FROM parts;

SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
CREATE VIEW in_parallel AS SELECT bayes.tan(t, 'y', :'worded') AS model FROM t;
EXPLAIN (COSTS OFF) TABLE in_parallel;
SELECT wording(model) FROM in_parallel;
RESET parallel_setup_cost;

SELECT bayes.tan(t, 'y', '{"labels": {"q3": "Typo"}}') FROM t;
SELECT bayes.tan(t, 'y', '{"labels": {"q1": {"1": "Never"}}}') FROM t;
SELECT bayes.tan(t, 'y', '{"state_labels": {"q1": ["Never"]}}') FROM t;
SELECT bayes.tan(t, 'y', '{"labels": {"*1": "One", "q*": "Other"}}') FROM t;
SELECT error_of(format('SELECT bayes.labels(%L)', jsonb_populate_record(model, jsonb_set(to_jsonb(model), ARRAY['nodes', '1', 'meta', key], value))))
FROM kept, (VALUES ('label', '1'::jsonb), ('state_labels', '["a"]'), ('state_labels', '{"1": null}')) v (key, value);

\i sql/include/end.sql
