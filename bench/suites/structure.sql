-- Structure search on 100,000 ALARM rows.

\ir ../data/alarm.sql
CREATE UNLOGGED TABLE cases AS TABLE alarm LIMIT bench.scaled(100000);
VACUUM (FREEZE, ANALYZE) cases;
CREATE TABLE found AS SELECT bayes.learn_network(t, '{"alpha": 0}') AS model FROM cases t;

CALL bench.query('hill climbing', $$SELECT bayes.learn_network(t, '{"tabu": 0, "restarts": 0}') FROM cases t$$);
CALL bench.query('default search', $$SELECT bayes.learn_network(t) FROM cases t$$, 'hill climbing');

\copy bench.reported FROM PROGRAM 'peer structure.R' CSV
CALL bench.peer('bnlearn hc', 'hill climbing', at_least => 5);
CALL bench.peer('bnlearn tabu', 'default search');

CALL bench.check('bnlearn: BIC of our network', $$SELECT 'bic', bic FROM found, bayes.summary(model)$$);

INSERT INTO bench.notes (note)
  SELECT format('The default search reaches a BIC of %s, and bnlearn''s tabu search %s. Ours should be lower: %s.',
                round(bic), round(tabu), CASE WHEN bic < tabu THEN 'met' ELSE '**missed**' END)
  FROM found, bayes.summary(model), unnest(bench.reported('bnlearn tabu', 'bic')) tabu;
