-- Files carry the rules for reading cells, can have portable names, and suit any client encoding.
\i sql/include/begin.sql

CREATE TABLE people AS SELECT i AS "age group", i >= 50 AS old,
  (ARRAY['Very good', 'very-good', 'don''t know; 50%', NULL, 'table', '-1'])[1 + i % 6] AS "1st" FROM generate_series(1, 99) i;
CREATE TABLE learnt AS SELECT bayes.naive_bayes(p, 'old', $${"bins": {"age group": [-0.5, 50]}, "normalize": true,
  "missing": {"1st": ["Don't know; 50%", ""], "age group": [7]}, "missing_as_state": ["1st"]}$$) AS m FROM people p;

SELECT line FROM learnt, string_to_table(bayes.export(m, 'bif', '{"portable": true}'), E'\n') line WHERE line ~ '^variable|type|property';
CREATE TABLE returned AS SELECT format, portable,
  bayes.import(bayes.export(m, format, jsonb_build_object('portable', portable)), format, '{"target": "old"}') AS back
FROM learnt, unnest('{bif,xmlbif}'::text[]) format, unnest('{f,t}'::bool[]) portable;
SELECT format, portable, agree(p::text, bayes.log_likelihood(back, p), bayes.log_likelihood(m, p))
FROM returned, learnt, people p GROUP BY 1, 2 ORDER BY 1, 2;

-- Labels that give the same word stay apart.
SELECT split_part(bayes.export(bayes.assemble(bayes.cpt('x', '{a b,a_b,a/b,a_b_1,?,07}', '{}', '{1,0,0,0,0,0}')),
  'bif', '{"portable": true}'), E'\n', 4);

-- Options of import, and rules that do not fit.
\set file 'variable age { type discrete [2] { Young, old }; %s } probability (age) { table 0.25, 0.75; }'
SELECT exp(bayes.log_likelihood(bayes.import(format(:'file', ''), 'bif', '{"bins": {"age": [50]}, "normalize": true}'), r))::real
FROM (VALUES (49.5), (50)) r (age);
SELECT error_of(format('SELECT bayes.import(%L, ''bif'', %L)', format(:'file', property), options)) FROM (VALUES
  ('', '{"bins": {"age": [30, 50]}}'), ('', '{"bins": {"age": 2}}'), ('', '{"bins": {"agee": [1]}}'),
  ('property bayes_cuts = "nan";', '{}'), ('property bayes_states = "a";', '{}'),
  ('property bayes_states = "%3E%3D5 %3C5"; property bayes_cuts = "5";', '{}'),
  ('property bayes_states = "a A";', '{"normalize": true}')) v (property, options);

-- Markup is ASCII, and reads back as the same letters.
SELECT bayes.assemble(bayes.cpt('café', '{thé,x}', '{}', '{0.5,0.5}')) AS model \gset
SELECT markup ~ '^[\x01-\x7f]*$' AND markup LIKE '%caf&#233;%' AS ascii
FROM unnest(ARRAY[bayes.export(:'model', 'xmlbif'), bayes.export(:'model', 'svg'), bayes.report(:'model')]) markup;
SELECT name, states FROM contents(bayes.import(bayes.export(:'model', 'xmlbif'), 'xmlbif'));

\i sql/include/end.sql
