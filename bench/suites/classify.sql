-- Training and scoring on 37 text columns, against the cost of just reading the rows.

\ir ../data/monitors.sql

CREATE TABLE models AS
  SELECT bayes.naive_bayes(t, 'c19') AS naive_bayes, bayes.tan(t, 'c19') AS tan FROM t;

CALL bench.query('count(t)', $$SELECT count(t) FROM t$$);

CALL bench.query('naive_bayes', $$SELECT bayes.naive_bayes(t, 'c19') FROM t$$,
                 baseline => 'count(t)', at_most => 1.8);
CALL bench.query('tan', $$SELECT bayes.tan(t, 'c19') FROM t$$,
                 baseline => 'count(t)', at_most => 2);
CALL bench.query('chow_liu', $$SELECT bayes.chow_liu(t) FROM t$$,
                 baseline => 'count(t)');

CALL bench.query('predict, naive Bayes',
                 $$SELECT count(bayes.predict((SELECT naive_bayes FROM models), t)) FROM t$$,
                 baseline => 'count(t)', at_most => 2.5);
CALL bench.query('predict, TAN',
                 $$SELECT count(bayes.predict((SELECT tan FROM models), t)) FROM t$$,
                 baseline => 'count(t)', at_most => 2.5);
