-- From a survey with gaps to a classifier, its reasons, and a network. Run by "make demo".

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

\echo 'A classifier of the vote, trained on four fifths of the rows, predicts the rest.'
\echo
CREATE TABLE models AS SELECT bayes.classifier(s, 'vote') AS model FROM survey s WHERE id % 5 <> 0;
CREATE VIEW held_out AS SELECT * FROM survey WHERE id % 5 = 0;

SELECT id, vote, predicted, round(bayes.probability(model, h, predicted)::numeric, 2) AS probability
FROM held_out h, models, bayes.predict(model, h) predicted
ORDER BY id LIMIT 5;

\echo 'Why it says so of the first: what each answer adds to the log-odds.'
\echo
SELECT best, runner_up, coalesce(variable, '(prior)') AS variable, value,
       round(contribution::numeric, 2) AS contribution
FROM held_out h, models, bayes.explain(model, h) e
WHERE id = 5
ORDER BY e.contribution DESC;

\echo 'Key drivers: the share of each question in what the model explains, with a 95% interval.'
\echo
SELECT variable, round(share::numeric, 2) AS share, round(lower::numeric, 2) AS lower,
       round(upper::numeric, 2) AS upper
FROM models, bayes.importance(model) i
ORDER BY i.share DESC;

\echo 'A question may give only some of the answers.'
\echo
SELECT answers, round(bayes.probability(model, answers, 'green')::numeric, 2) AS green
FROM models,
     unnest(ARRAY['{}', '{"climate": "agree"}', '{"climate": "agree", "age": 25}']::jsonb[]) answers;

\echo 'On the held-out rows, beside simpler models. A lower log loss is better.'
\echo
WITH rivals (name, model) AS (
  SELECT 'classifier', model FROM models
  UNION ALL
  SELECT 'tree-augmented naive Bayes', bayes.tan(s, 'vote') FROM survey s WHERE id % 5 <> 0
  UNION ALL
  SELECT 'naive Bayes', bayes.naive_bayes(s, 'vote') FROM survey s WHERE id % 5 <> 0
  UNION ALL
  SELECT 'the base rates', bayes.naive_bayes(s, 'vote', '{"columns": ["vote"]}') FROM survey s WHERE id % 5 <> 0)
SELECT name AS model, round((bayes.evaluate(model, h) -> 'accuracy')::numeric, 3) AS accuracy,
       round((bayes.evaluate(model, h) -> 'log_loss')::numeric, 3) AS log_loss
FROM rivals, held_out h
GROUP BY name
ORDER BY log_loss;

\echo 'Which answers go together: the Chow-Liu tree, with mutual information in nats.'
\echo
SELECT parent, child, round(weight::numeric, 3) AS information
FROM bayes.chow_liu_edges((SELECT bayes.pair_counts(s, '{"root": "vote"}') FROM survey s))
ORDER BY weight DESC;

\echo 'The tables of a small network, learnt by EM, which uses the rows with gaps too.'
\echo
\set structure '{"vote": ["region"], "cut_taxes": ["vote"], "climate": ["vote"]}'
SELECT variable, given,
       string_agg(state || ' ' || round(probability::numeric, 2), ', ' ORDER BY state) AS probabilities
FROM bayes.tables((SELECT bayes.assemble(node) FROM bayes.em_tables('survey', :'structure') node))
GROUP BY variable, given
ORDER BY variable, given;
