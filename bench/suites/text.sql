-- Documents of 20 words in 4 topics. Word frequencies follow Zipf's law over 1.2 million words.
-- Ten times the documents should take about ten times as long.

SELECT setseed(0.5) \gset
CREATE TABLE large AS
  SELECT i % 4 AS topic,
         ARRAY(SELECT 'w' || (exp(14 * random())::int + i % 4) FROM generate_series(1, 20)) AS words
  FROM generate_series(1, bench.scaled(1000000)) i;
CREATE TABLE small AS SELECT * FROM large LIMIT bench.scaled(100000);
VACUUM (FREEZE, ANALYZE) large, small;
CREATE TABLE models AS
  SELECT (SELECT bayes.naive_bayes(d, 'topic') FROM small d) AS small,
         (SELECT bayes.naive_bayes(d, 'topic') FROM large d) AS large;
\copy (SELECT topic, array_to_string(words, ' ') FROM small) TO 'small.csv' CSV
\copy (SELECT topic, array_to_string(words, ' ') FROM large) TO 'large.csv' CSV

CALL bench.query('train, 100,000', $$SELECT bayes.naive_bayes(d, 'topic') FROM small d$$);
CALL bench.query('train, 1M', $$SELECT bayes.naive_bayes(d, 'topic') FROM large d$$,
                 baseline => 'train, 100,000');
CALL bench.query('score, 100,000', $$SELECT count(bayes.predict((SELECT small FROM models), d)) FROM small d$$);
CALL bench.query('score, 1M', $$SELECT count(bayes.predict((SELECT large FROM models), d)) FROM large d$$,
                 baseline => 'score, 100,000');

\set seconds `:'peer' words.py small.csv train`
CALL bench.peer('scikit-learn train, 100,000', :'seconds', baseline => 'train, 100,000');
\set seconds `:'peer' words.py large.csv train`
CALL bench.peer('scikit-learn train, 1M', :'seconds', baseline => 'train, 1M');
\set seconds `:'peer' words.py small.csv score`
CALL bench.peer('scikit-learn score, 100,000', :'seconds', baseline => 'score, 100,000');
\set seconds `:'peer' words.py large.csv score`
CALL bench.peer('scikit-learn score, 1M', :'seconds', baseline => 'score, 1M');
