-- Weighted training against unweighted, on the same rows.

\ir ../data/monitors.sql

CREATE TABLE weighted AS SELECT t.*, 0.5 + random() AS w FROM t;
VACUUM (FREEZE, ANALYZE) weighted;

CALL bench.query('naive_bayes', $$SELECT bayes.naive_bayes(t, 'c19', '{"exclude": ["w"]}') FROM weighted t$$);
CALL bench.query('naive_bayes, weighted',
                 $$SELECT bayes.naive_bayes(t, 'c19', '{"sampling_weight": "w"}') FROM weighted t$$,
                 baseline => 'naive_bayes', at_most => 1.25);
CALL bench.query('tan', $$SELECT bayes.tan(t, 'c19', '{"exclude": ["w"]}') FROM weighted t$$);
CALL bench.query('tan, weighted',
                 $$SELECT bayes.tan(t, 'c19', '{"sampling_weight": "w"}') FROM weighted t$$,
                 baseline => 'tan', at_most => 2);
