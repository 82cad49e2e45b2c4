-- A jsonb object is a row whose keys may vary.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- jsonb rows order their variables by name, so the table does too.
CREATE VIEW by_name AS SELECT a, b, c, d, e, x, y, z FROM survey;
CREATE TABLE documents AS SELECT jsonb_strip_nulls(to_jsonb(r)) AS document FROM by_name r ORDER BY a NULLS FIRST, d NULLS FIRST;
CREATE FUNCTION learn_documents(l learners) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  learnt jsonb;
BEGIN
  EXECUTE format('SELECT to_jsonb(%s) FROM documents d (r)', call_of(l, '{"continuous": ["x", "z"]}')) INTO learnt;
  RETURN learnt;
END $$;
SELECT learner, compare(learn_documents(l), learn(l, 'by_name', '{"continuous": ["x", "z"]}'), '/(order|json_rows)$') FROM learners l;

-- Numbers sort before text and match whatever their spelling; arrays are bags.
CREATE TABLE forms (form jsonb);
INSERT INTO forms VALUES ('{"y": "k", "q": 10, "never": null}'), ('{"y": "k", "q": 9.0, "tags": ["u", "u", 2.0]}'),
  ('{"y": "k", "q": "9", "late": true, "tags": []}'), ('{"y": "k", "q": "other", "ticks": "one"}'),
  ('{"q": "unlabelled", "unused": 1}'), (NULL);
SELECT * FROM contents((SELECT bayes.naive_bayes(form, 'y', '{"sets": ["ticks"]}') FROM forms));

-- An absent key is a gap, even in the rows before the key first appears.
SELECT * FROM contents((SELECT bayes.naive_bayes(form, 'y', '{"columns": ["late"], "missing_as_state": ["late"]}') FROM forms));

-- Parts with different keys merge.
SELECT compare(bayes.merge(model), (SELECT bayes.naive_bayes(form, 'y') FROM forms)) AS models,
       compare(bayes.merge(counts), (SELECT bayes.pair_counts(form, '{"exclude": ["tags"]}') FROM forms WHERE form ? 'y')) AS counts
FROM (SELECT bayes.naive_bayes(form, 'y') AS model, bayes.pair_counts(form, '{"exclude": ["tags"]}') AS counts
      FROM forms WHERE form ? 'y' GROUP BY form) p;

SELECT rows, error_of(format($$SELECT bayes.naive_bayes(r, 'y') FROM jsonb_array_elements(%L) e (r)$$, rows)) FROM (VALUES
  ('[[1]]'), ('[{"Y": 1}]'), ('[{"y": 1, "a": 0.5}]'), ('[{"y": 1, "a": {"b": 1}}]'), ('[{"y": 1, "a": [[1]]}]'),
  ('[{"y": 1, "a": 1}, {"y": 1, "a": [1]}]'), ('[{"y": 1, "a": [1]}, {"y": 1, "a": 1}]')) d (rows);
SELECT error_of($$SELECT bayes.naive_bayes(form, 'y', '{"weight": "late"}') FROM forms$$);

\i sql/include/end.sql
