-- Weighted training against unweighted, on 1M ALARM rows.

\ir ../data/alarm.sql

SET seed = 0.5;
CREATE UNLOGGED TABLE weighted AS SELECT *, 0.5 + random() AS w FROM alarm;
VACUUM (FREEZE, ANALYZE) weighted;

CALL bench.query('naive_bayes', $$SELECT bayes.naive_bayes(t, 'BP', '{"exclude": ["w"]}') FROM weighted t$$);
CALL bench.query('naive_bayes, weighted',
                 $$SELECT bayes.naive_bayes(t, 'BP', '{"sampling_weight": "w"}') FROM weighted t$$,
                 'naive_bayes', at_most => 1.25);
CALL bench.query('tan', $$SELECT bayes.tan(t, 'BP', '{"exclude": ["w"]}') FROM weighted t$$);
CALL bench.query('tan, weighted', $$SELECT bayes.tan(t, 'BP', '{"sampling_weight": "w"}') FROM weighted t$$,
                 'tan', at_most => 2);

SELECT min(name) AS feature FROM network, unnest((model).nodes) WHERE name <> 'BP' \gset
CALL bench.check('GROUP BY: a weighted table', format($$
  SELECT state || ' ' || (given ->> 'BP'), probability
  FROM bayes.tables((SELECT bayes.naive_bayes(t, 'BP', '{"sampling_weight": "w", "alpha": 0}') FROM weighted t))
  WHERE variable = %L AND count > 0$$, :'feature'),
  theirs => format($$SELECT %I || ' ' || "BP", sum(w) / sum(sum(w)) OVER (PARTITION BY "BP")
                     FROM weighted GROUP BY %1$I, "BP"$$, :'feature'));
