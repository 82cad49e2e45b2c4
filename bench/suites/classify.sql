-- Training and scoring on 1M ALARM rows of 37 text columns; the target is BP. A ratio of 0.588 for
-- two processes is 1.7 times the speed of one.

\ir ../data/alarm.sql
\ir ../data/large-model.sql

-- Unsmoothed, as bnlearn's are.
CREATE TABLE models AS
  SELECT bayes.naive_bayes(t, 'BP', '{"alpha": 0}') AS naive_bayes, bayes.tan(t, 'BP', '{"alpha": 0}') AS tan,
         bayes.chow_liu(t) AS chow_liu
  FROM alarm t;

SELECT format('SELECT count(%I) FROM alarm', (array_agg(name))[count(*)]) AS last_column,
       format('SELECT concat(%s) AS cell, "BP", count(*) FROM alarm GROUP BY "BP", GROUPING SETS (%s)',
              string_agg(format('%L || %I', name || ' ', name), ', ') FILTER (WHERE name <> 'BP'),
              string_agg(quote_ident(name), ', ') FILTER (WHERE name <> 'BP')) AS group_by
FROM network, unnest((model).nodes) \gset

CALL bench.query('count(t)', $$SELECT count(t) FROM alarm t$$);
CALL bench.query('count(last_column)', :'last_column', 'count(t)');
CALL bench.query('count(t), two processes', $$SELECT count(t) FROM alarm t$$, 'count(t)', workers => 1);

CALL bench.query('naive_bayes', $$SELECT bayes.naive_bayes(t, 'BP') FROM alarm t$$, 'count(t)', at_most => 1.5);
CALL bench.query('tan', $$SELECT bayes.tan(t, 'BP') FROM alarm t$$, 'count(t)', at_most => 1.7);
CALL bench.query('chow_liu', $$SELECT bayes.chow_liu(t) FROM alarm t$$, 'count(t)', at_most => 1.7);
CALL bench.query('train naive_bayes', $$SELECT bayes.train('n', 'alarm', 'naive_bayes', 'BP')$$,
                 'count(t)', at_most => 1.2);
CALL bench.query('train tan', $$SELECT bayes.train('t', 'alarm', 'tan', 'BP')$$, 'count(t)', at_most => 1.2);
CALL bench.query('train chow_liu', $$SELECT bayes.train('c', 'alarm', 'chow_liu')$$, 'count(t)', at_most => 1.2);

SELECT format('CALL bench.query(%L, %L, %L, at_most => 0.588, workers => 1)', name || ', two processes', query, name)
FROM bench.cases WHERE name IN ('naive_bayes', 'tan', 'train naive_bayes', 'train tan') ORDER BY position \gexec

CALL bench.query('predict naive Bayes',
                 $$SELECT count(bayes.predict((SELECT naive_bayes FROM models), t)) FROM alarm t$$,
                 'count(t)', at_most => 1.2);
CALL bench.query('predict TAN', $$SELECT count(bayes.predict((SELECT tan FROM models), t)) FROM alarm t$$,
                 'count(t)', at_most => 1.2);
CALL bench.query('predict large TAN', $$SELECT count(bayes.predict((SELECT model FROM large), t)) FROM alarm t$$,
                 'predict TAN', at_most => 1.2);
CALL bench.query('predict naive Bayes, a fifth missing',
                 $$SELECT count(bayes.predict((SELECT naive_bayes FROM models), t)) FROM gaps t$$, 'count(t)');

CALL bench.query('GROUP BY, the counts of naive Bayes', :'group_by', 'naive_bayes', is_peer => true);

\copy bench.reported FROM PROGRAM 'peer classify.R' CSV
CALL bench.peer('bnlearn naive Bayes', 'naive_bayes');
CALL bench.peer('bnlearn TAN', 'tan');
CALL bench.peer('bnlearn Chow-Liu', 'chow_liu');
CALL bench.peer('bnlearn predict naive Bayes', 'predict naive Bayes', at_least => 1.5);
CALL bench.peer('bnlearn predict TAN', 'predict TAN', at_least => 1.5);

CALL bench.check('GROUP BY: counts', $$
  SELECT concat_ws(' ', variable, state, given ->> 'BP'), count
  FROM models, bayes.tables(naive_bayes) WHERE variable <> 'BP' AND count > 0$$,
  theirs => format($$SELECT cell || ' ' || "BP", count FROM (%s) g$$, :'group_by'));
CALL bench.check('bnlearn: naive Bayes tables', $$
  SELECT concat_ws(' ', variable, state, given ->> 'BP'), probability FROM models, bayes.tables(naive_bayes)$$);

SELECT format($$CALL bench.check('bnlearn: %s edges', $q$
  SELECT least(parent, child) || ' ' || greatest(parent, child), 1 FROM models, bayes.edges(%I)$q$)$$, title, model)
FROM (VALUES ('TAN', 'tan'), ('Chow-Liu', 'chow_liu')) m (title, model) \gexec

SELECT format($$CALL bench.check('bnlearn: %s predictions, 10,000 rows', $q$
  SELECT row_number() OVER () || ' ' || label, probability
  FROM (SELECT bayes.predict(%I, t) AS label, bayes.probability(%2$I, t, bayes.predict(%2$I, t))
        FROM models, (TABLE alarm LIMIT 10000) t) p$q$)$$, title, model)
FROM (VALUES ('naive Bayes', 'naive_bayes'), ('TAN', 'tan')) m (title, model) \gexec
