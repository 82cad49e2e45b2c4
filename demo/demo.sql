-- From a survey with gaps to its dependencies, its tables and a classifier. Run by "make demo".

\set ON_ERROR_STOP on
\pset pager off
\pset footer off
\pset null '?'

CREATE EXTENSION bayes;
\ir survey.sql

\echo
\echo 'A generated survey of 5,000 people; ? marks a gap.'
\echo
SELECT * FROM survey ORDER BY id LIMIT 5;

\echo 'Which answers go together: the Chow-Liu tree, with mutual information in nats.'
\echo
SELECT parent, child, round(weight::numeric, 3) AS information
FROM bayes.chow_liu_edges((SELECT bayes.pair_counts(s, '{"root": "vote"}') FROM survey s))
ORDER BY weight DESC;

\echo 'Tables learnt by EM, which uses the rows with gaps too.'
\echo
\set structure '{"vote": ["region"], "cut_taxes": ["vote"], "climate": ["vote"]}'
SELECT variable, given,
       string_agg(state || ' ' || round(probability::numeric, 2), ', ' ORDER BY state) AS probabilities
FROM bayes.tables((SELECT bayes.assemble(node) FROM bayes.em_tables('survey', :'structure') node))
GROUP BY variable, given
ORDER BY variable, given;

\echo 'Predicting the vote: trained on four fifths of the rows, and tested on the rest.'
\echo
CREATE TABLE models AS
  SELECT 'naive Bayes' AS name, bayes.naive_bayes(s, 'vote') AS model FROM survey s WHERE id % 5 <> 0
  UNION ALL
  SELECT 'tree-augmented naive Bayes', bayes.tan(s, 'vote') FROM survey s WHERE id % 5 <> 0;

SELECT name AS model, count(*) AS held_out,
       round(avg((bayes.predict(m.model, s) = s.vote)::int), 3) AS accuracy
FROM models m, survey s
WHERE id % 5 = 0 AND vote IS NOT NULL
GROUP BY name
UNION ALL
SELECT 'always the commonest vote', count(*),
       round(avg((vote = (SELECT mode() WITHIN GROUP (ORDER BY vote) FROM survey WHERE id % 5 <> 0))::int), 3)
FROM survey
WHERE id % 5 = 0 AND vote IS NOT NULL
ORDER BY accuracy;
