-- The options missing, missing_as_state and normalize, in training and in scoring.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- The survey as a careless form would record it.
CREATE VIEW coded AS
SELECT id, coalesce(y, 'Refused') AS y,
       coalesce(CASE id % 3 WHEN 0 THEN upper(a) WHEN 1 THEN ' ' || a || U&'\00A0' ELSE a END, ' REFUSED') AS a,
       coalesce(b, 99) AS b, c, d, e, coalesce(x, -9.9) AS x, coalesce(z, 99) AS z
FROM survey;
\set options '{"exclude": ["id"], "normalize": true, "missing": ["refused", 99, -9.90]}'
SELECT learner, compare(learn(l, 'coded', :'options'), learn(l, 'survey'), '/(missing|normalize)(/|$)') FROM learners l;
SELECT agree(id::text, bayes.log_likelihood(m.model, r), bayes.log_likelihood(n.model, s))
FROM coded r JOIN survey s USING (id), (SELECT bayes.tan(r, 'y', :'options') AS model FROM coded r) m,
     (SELECT bayes.tan(r, 'y') AS model FROM survey r) n;

-- Codes for one column leave the others alone, and are never states, even when declared.
CREATE TYPE reply AS ENUM ('yes', 'no', 'refused');
CREATE TABLE form (y text, p int, q int, f real, reply reply);
INSERT INTO form VALUES ('k', 1, 9, 0.1, 'yes'), ('k', 9, 9, 2, 'refused'), ('k', NULL, 1, 'Infinity', 'yes');
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y',
  '{"missing": {"p": [9], "f": [0.1, "Infinity"], "reply": ["refused"]}}') FROM form r));

-- missing_as_state gathers NULLs and codes in one last state.
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y', '{"exclude": ["f"],
  "missing": {"p": [9], "reply": ["refused"]}, "missing_as_state": ["p", "q", "reply"]}') FROM form r));

-- A NULL is then evidence, while a key left out of a question is not.
SELECT bayes.naive_bayes(r, 'y', '{"missing_as_state": ["income"], "alpha": 0}') AS model
FROM (VALUES ('rich', NULL), ('rich', NULL), ('rich', 'high'), ('poor', 'low'), ('poor', NULL)) r (y, income) \gset
SELECT bayes.probability(:'model', r, 'rich')::real AS null_cell,
       bayes.probability(:'model', '{"income": null}', 'rich')::real AS json_null,
       bayes.probability(:'model', '{}', 'rich')::real AS not_asked
FROM (SELECT NULL::text AS income) r;
SELECT error_of($$SELECT bayes.naive_bayes(r, 'y', '{"missing_as_state": ["x"]}') FROM survey r$$);
SELECT error_of($$SELECT bayes.naive_bayes(r, 'y', '{"missing": {"a": "refused"}}') FROM survey r$$);

-- Declared states keep their spelling under normalize.
SELECT * FROM contents((SELECT bayes.chow_liu(r, '{"normalize": true, "states": {"a": ["Yes", "No"]}}')
                        FROM (VALUES ('YES'), (' yes'), ('no ')) r (a)));

\i sql/include/end.sql
