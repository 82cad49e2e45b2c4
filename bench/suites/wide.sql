-- TAN with and without weights, on 100,000 rows of 370 columns. A cell has one of three labels.

SET seed = 0.15;
SELECT format('CREATE UNLOGGED TABLE wide WITH (toast_tuple_target = 8160) AS
                 SELECT %s, 0.5 + random() AS w FROM generate_series(1, %s)',
              string_agg(format('chr(97 + (random() * 2)::int) AS c%s', j), ', ' ORDER BY j), bench.scaled(100000))
FROM generate_series(1, 370) j \gexec
VACUUM FREEZE wide;

CALL bench.query('tan', $$SELECT bayes.tan(t, 'c1', '{"exclude": ["w"]}') FROM wide t$$);
CALL bench.query('tan, weighted', $$SELECT bayes.tan(t, 'c1', '{"sampling_weight": "w"}') FROM wide t$$,
                 'tan', at_most => 2.5);
