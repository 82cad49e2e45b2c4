-- Structure search on rows simulated from the ALARM network: its time, and the BIC that it reaches.

\ir ../data/alarm.sql

CALL bench.query('hill climbing',
                 $$SELECT bayes.learn_network(a, '{"tabu": 0, "restarts": 0}') FROM alarm a$$);
CALL bench.query('default search', $$SELECT bayes.learn_network(a) FROM alarm a$$,
                 baseline => 'hill climbing');

\set seconds `:'peer' alarm.R hc alarm.csv`
CALL bench.peer('bnlearn hc', :'seconds', baseline => 'hill climbing', at_least => 5);
\set seconds `:'peer' alarm.R tabu alarm.csv`
CALL bench.peer('bnlearn tabu', :'seconds', baseline => 'default search');

\set tabu `cat tabu.bic`
SELECT format('BIC: default search %s, bnlearn tabu %s%s', round(bic), round(:tabu),
              CASE WHEN bic >= :tabu THEN ' (MISSED)' END) AS verdict
FROM bayes.summary((SELECT bayes.learn_network(a, '{"alpha": 0}') FROM alarm a)) \gset
\warn :verdict
