-- Thirty iterations of Baum-Welch with 8 states on a million steps. Ours include reading the rows.

SELECT setseed(0.5) \gset
CREATE TABLE steps AS
  SELECT i / 1000 AS id, i, (i / 17 % 8 * 2 + floor(random() * 5)::int) % 20 AS label,
         i / 17 % 8 + random() + random() AS number
  FROM generate_series(0, bench.scaled(1000000)::int - 1) i;
CREATE TABLE t AS
  SELECT array_agg(label ORDER BY i) AS labels, array_agg(number ORDER BY i) AS numbers
  FROM steps GROUP BY id;
CREATE TABLE settings AS
  SELECT '{"restarts": 1, "max_iterations": 30, "tolerance": 0, "accelerate": false}'::jsonb AS thirty;
CREATE TABLE models AS SELECT bayes.hmm(labels, 8, thirty) AS model FROM t, settings;

CALL bench.query('hmm, labels', $$SELECT bayes.hmm(labels, 8, thirty) FROM t, settings$$);
CALL bench.query('hmm, numbers', $$SELECT bayes.hmm(numbers, 8, thirty) FROM t, settings$$);
CALL bench.query('markov_mixture', $$SELECT bayes.markov_mixture(labels, 8, thirty) FROM t, settings$$);
CALL bench.query('decode', $$SELECT count(bayes.decode(model, labels)) FROM t, models$$);

\copy (SELECT id, label, number FROM steps ORDER BY i) TO 'steps.csv' CSV
\set seconds `:'peer' sequences.py steps.csv labels`
CALL bench.peer('hmmlearn, labels', :'seconds', baseline => 'hmm, labels', at_least => 3);
\set seconds `:'peer' sequences.py steps.csv numbers`
CALL bench.peer('hmmlearn, numbers', :'seconds', baseline => 'hmm, numbers', at_least => 3);
