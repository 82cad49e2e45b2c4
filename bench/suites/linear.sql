-- Regression on 1M rows of 20 floats, and the choice of columns from its sums.

SELECT setseed(0.5) \gset
CREATE UNLOGGED TABLE t AS
  SELECT *, x1 - 2 * x2 + random() AS y
  FROM (SELECT random() AS x1, random() AS x2, random() AS x3, random() AS x4, random() AS x5,
               random() AS x6, random() AS x7, random() AS x8, random() AS x9, random() AS x10,
               random() AS x11, random() AS x12, random() AS x13, random() AS x14,
               random() AS x15, random() AS x16, random() AS x17, random() AS x18,
               random() AS x19, random() AS x20
        FROM generate_series(1, bench.scaled(1000000)::int)) inputs;
VACUUM ANALYZE t;
CREATE TABLE models AS
  SELECT bayes.linear(t, 'y') AS twenty,
         bayes.linear(t, 'y', '{"exclude": ["x16", "x17", "x18", "x19", "x20"]}') AS fifteen
  FROM t;

CALL bench.query('count(t)', $$SELECT count(t) FROM t$$);
CALL bench.query('linear', $$SELECT bayes.linear(t, 'y') FROM t$$, 'count(t)', at_most => 2);
CALL bench.query('subsets of 15', $$SELECT s.* FROM models, bayes.subsets(fifteen) s$$,
                 'count(t)', at_most => 1);
CALL bench.query('subsets of 20', $$SELECT s.* FROM models, bayes.subsets(twenty) s$$);
CALL bench.query('expect', $$SELECT sum(bayes.expect((SELECT twenty FROM models), t)) FROM t$$,
                 'count(t)');

\copy bench.reported FROM PROGRAM 'peer linear.py' CSV
CALL bench.peer('scikit-learn Ridge', 'linear');

CALL bench.check('scikit-learn: coefficients', $$
  SELECT variable, mean
  FROM bayes.coefficients((SELECT bayes.linear(t, 'y', '{"prior_precision": 1, "noise_sd": 1, "intercept": false}')
                           FROM t))$$);
