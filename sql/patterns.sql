-- A pattern gives the model that the names it stands for give.
\i sql/include/begin.sql

CREATE TABLE t (id int PRIMARY KEY, y int, q1 int, q2_1 int, q2_2 int, q2_text text, x float8, w float8);
INSERT INTO t SELECT i, i % 2, i % 3, nullif(i % 5, 0), i % 4 - 1, 'a' || i % 2, sqrt(i), 1 + i % 3 FROM generate_series(1, 60) i;
CREATE TABLE docs AS SELECT to_jsonb(t) - '{id,x,w}'::text[] AS doc FROM t;

CREATE TABLE pairs (label text, patterns jsonb, names jsonb);
INSERT INTO pairs VALUES
  ('columns', '{"columns": ["q2_*"]}', '{"columns": ["q2_1", "q2_2", "q2_text"]}'),
  ('stars anywhere', '{"columns": ["*1", "q*_*t**"]}', '{"columns": ["q1", "q2_1", "q2_text"]}'),
  ('no key', '{"columns": ["*"]}', '{}'),
  ('exclude beats a pattern', '{"columns": ["q2_te*", "q1*"], "exclude": ["*t"]}', '{"columns": ["q1"]}'),
  ('names beat exclude', '{"columns": ["q1"], "exclude": ["*"]}', '{"columns": ["q1"]}'),
  ('keys', '{"missing": {"q*": [1], "q2_*": [-1], "q2_1": [4]}}', '{"missing": {"q1": [1], "q2_1": [4], "q2_2": [-1], "q2_text": [-1]}}'),
  ('a tie that agrees', '{"missing": {"*1": [1], "q*": [1]}, "columns": ["q1"]}', '{"missing": {"q1": [1]}, "columns": ["q1"]}'),
  ('kinds', '{"continuous": ["q*", "y*"], "categorical": ["*_text"], "states": {"q1": [2, 1, 0]}}',
            '{"continuous": ["q2_1", "q2_2"], "categorical": ["q2_text"], "states": {"q1": [2, 1, 0]}}'),
  ('bins', '{"bins": {"q*": 2}, "categorical": ["q2_text"], "continuous": ["q1"]}',
           '{"bins": {"q2_1": 2, "q2_2": 2}, "categorical": ["q2_text"], "continuous": ["q1"]}'),
  ('states', '{"states": {"*1": [4, 3, 2, 1, 0]}, "continuous": ["q1"]}', '{"states": {"q2_1": [4, 3, 2, 1, 0]}, "continuous": ["q1"]}'),
  ('gaps', '{"missing_as_state": ["q*"], "continuous": ["q1"]}', '{"missing_as_state": ["q2_1", "q2_2", "q2_text"], "continuous": ["q1"]}');
SET client_min_messages = error;
SELECT label, (SELECT compare(bayes.naive_bayes(t, 'y', patterns), bayes.naive_bayes(t, 'y', names)) FROM t GROUP BY label) AS typed,
       (SELECT compare(bayes.naive_bayes(doc, 'y', patterns), bayes.naive_bayes(doc, 'y', names)) FROM docs GROUP BY label) AS json
FROM pairs;

-- Other ways to learn.
SELECT method, compare(bayes.learn('t', method, own || '{"columns": ["*1"]}', 'true'),
                       bayes.learn('t', method, own || '{"columns": ["q1", "q2_1"]}', 'true'))
FROM (VALUES ('classifier', '{"target": "y"}'::jsonb), ('logistic', '{"target": "y"}'), ('linear', '{"target": "x"}'),
             ('latent_class', '{"k": 2}'), ('network', '{"structure": {"q1": ["q2_1"]}}')) v (method, own);
SELECT compare((SELECT jsonb_agg(c) FROM bayes.cross_validate('t', 'tan', 'y', '{"columns": ["*1"]}') c),
               (SELECT jsonb_agg(c) FROM bayes.cross_validate('t', 'tan', 'y', '{"columns": ["q1", "q2_1"]}') c));
SELECT bayes.train('patterned', 't', 'naive_bayes', 'y', '{"columns": ["*"], "exclude": ["q2*"], "incremental": "x", "weight": "w"}') AS version;
SELECT array_agg(name) FROM unnest((bayes.load('patterned')).nodes);
SELECT bayes.drop_model('patterned');
RESET client_min_messages;

-- A star in a column's own name stands for itself.
CREATE TABLE starred AS SELECT y, q1 AS "a*", q2_2 AS ab FROM t;
SELECT variables(bayes.naive_bayes(s, 'y', '{"exclude": ["a*"]}')) AS typed,
       variables(bayes.naive_bayes(to_jsonb(s), 'y', '{"columns": ["a*"]}')) AS json FROM starred s;
SELECT bayes.chow_liu(doc, '{"exclude": ["a*"]}') FROM (VALUES ('{"ab": 1}'::jsonb), ('{"a*": 1}')) v (doc);

SELECT bayes.tan(t, 'y', '{"exclude": ["Q2_*"]}') FROM t;
SELECT variables(bayes.naive_bayes(doc, 'y', '{"columns": ["q1*", "q3*"]}')) FROM docs;
SELECT bayes.tan(t, 'y', '{"missing": {"*1": [1], "q*": [2]}}') FROM t;
SELECT bayes.tan(t, 'y', '{"categorical": ["*1"], "continuous": ["q*"]}') FROM t;

\i sql/include/end.sql
