-- EM in one process. The network has ten iterations on 100,000 ALARM rows with a fifth of the cells
-- missing, reading and sorting included. The latent classes have 50 iterations, less the set-up, for 5
-- classes on 100,000 rows of 20 questions with a tenth of the cells missing.

\ir ../data/alarm.sql
CREATE UNLOGGED TABLE whole AS TABLE alarm LIMIT bench.scaled(100000);
CREATE UNLOGGED TABLE holed AS TABLE gaps LIMIT bench.scaled(100000);

SET seed = 0.5;
SELECT string_agg(format('CASE WHEN random() < 0.1 THEN NULL
                               WHEN random() < 0.35 THEN 1 + (i %% 5 * %s + i %% 5 / 4 * %s) %% 4
                               ELSE 1 + floor(4 * random())::int END AS q%s', 1 + q % 3, q, q), ', ') AS questions
FROM generate_series(1, 20) q \gset
CREATE UNLOGGED TABLE answers AS SELECT :questions FROM generate_series(1, bench.scaled(100000)) i;
VACUUM (FREEZE, ANALYZE) whole, holed, answers;

CREATE FUNCTION network_fit() RETURNS bayes.model SET max_parallel_workers = 0 RETURN (
  SELECT bayes.em(t, (SELECT bayes.structure(model) FROM network), '{"max_iterations": 10, "tolerance": 0}') FROM holed t);
CREATE FUNCTION classes(iterations int, options jsonb) RETURNS bayes.model SET max_parallel_workers = 0 RETURN (
  SELECT bayes.latent_class(r, 5, options || jsonb_build_object('max_iterations', iterations, 'tolerance', 0,
                                                                'restarts', 1, 'intervals', false)) FROM answers r);

CALL bench.query('count(t)', $$SELECT count(t) FROM whole t$$);
CALL bench.query('em', $$SELECT network_fit()$$, 'count(t)', at_most => 10);
CALL bench.query('latent classes', $$SELECT classes(51, '{}')$$, set_up => $$SELECT classes(1, '{}')$$);
SELECT format('CALL bench.query(%L, $$SELECT classes(51, %L)$$, %L, set_up => $$SELECT classes(1, %2$L)$$)',
              name, jsonb_build_object('linked', pairs), 'latent classes')
FROM (VALUES ('two linked pairs', '[["q1", "q2"], ["q5", "q6"]]'::jsonb),
             ('a chain of three items', '[["q1", "q2"], ["q2", "q3"]]')) links (name, pairs) \gexec

CALL bench.check('Counts, against the junction tree', $$
  SELECT name || ' ' || cell, count
  FROM unnest((network_fit()).nodes) n, unnest(counts) WITH ORDINALITY c (count, cell)$$, theirs => $$
  SELECT name || ' ' || cell, count
  FROM unnest((SELECT ((bayes.expected_counts((SELECT network_fit()), t)).model).nodes FROM holed t)) n,
       unnest(counts) WITH ORDINALITY c (count, cell)$$);
