-- Thirty iterations of Baum-Welch with 8 states on 1M steps; ours include reading the rows. hmmlearn
-- uses scaling, and its time is scaled from 5 iterations, less its set-up.

SELECT setseed(0.5) \gset
CREATE TABLE steps AS
  SELECT i / 1000 AS id, i, (i / 17 % 8 * 2 + floor(random() * 5)::int) % 20 AS label,
         i / 17 % 8 + random() + random() AS number
  FROM generate_series(0, greatest(bench.scaled(1000000), 10000)::int - 1) i;
CREATE TABLE t AS
  SELECT array_agg(label ORDER BY i) AS labels, array_agg(number ORDER BY i) AS numbers
  FROM steps GROUP BY id;
CREATE TABLE settings AS
  SELECT '{"restarts": 1, "max_iterations": 30, "tolerance": 0, "accelerate": false, "intervals": false}'::jsonb AS thirty;
CREATE TABLE models AS SELECT bayes.hmm(labels, 8, thirty) AS model FROM t, settings;

CALL bench.query('hmm, labels', $$SELECT bayes.hmm(labels, 8, thirty) FROM t, settings$$);
CALL bench.query('hmm, numbers', $$SELECT bayes.hmm(numbers, 8, thirty) FROM t, settings$$);
CALL bench.query('markov_mixture', $$SELECT bayes.markov_mixture(labels, 8, thirty) FROM t, settings$$);
CALL bench.query('decode', $$SELECT count(bayes.decode(model, labels)) FROM t, models$$);

-- Where both sides start from in the check.
CREATE TABLE starts AS
  SELECT bayes.hmm(labels, 8, one) AS labels, bayes.hmm(numbers, 8, one) AS numbers
  FROM t, (SELECT thirty || '{"max_iterations": 1}' AS one FROM settings) s;

\copy bench.reported FROM PROGRAM 'peer sequences.py' CSV
CALL bench.peer('hmmlearn labels', 'hmm, labels', at_least => 3);
CALL bench.peer('hmmlearn numbers', 'hmm, numbers', at_least => 3);

CREATE FUNCTION six_from(start bayes.model) RETURNS jsonb
  RETURN jsonb_build_object('init', start, 'max_iterations', 6, 'tolerance', 0, 'alpha', 0);
CALL bench.check('hmmlearn: log likelihoods, 6 iterations from the same start', $$
  SELECT 'labels', (bayes.summary(bayes.hmm(labels, 8, (SELECT six_from(labels) FROM starts)))).log_likelihood FROM t
  UNION ALL
  SELECT 'numbers', (bayes.summary(bayes.hmm(numbers, 8, (SELECT six_from(numbers) FROM starts)))).log_likelihood
  FROM t$$);
