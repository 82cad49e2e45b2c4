-- Documents of 10 words in 4 topics. Word frequencies follow Zipf's law over 1.2 million words.
-- Ten times the documents should take about ten times as long.

SELECT setseed(0.5) \gset
CREATE TABLE large AS
  SELECT i % 4 AS topic,
         ARRAY(SELECT 'w' || (exp(14 * random())::int + i % 4) FROM generate_series(1, 10)) AS words
  FROM generate_series(1, bench.scaled(1000000)) i;
CREATE TABLE small AS SELECT * FROM large LIMIT bench.scaled(100000);
VACUUM (FREEZE, ANALYZE) large, small;
CREATE TABLE models AS
  SELECT (SELECT bayes.naive_bayes(d, 'topic') FROM small d) AS small,
         (SELECT bayes.naive_bayes(d, 'topic') FROM large d) AS large;

CALL bench.query('train, 100,000', $$SELECT bayes.naive_bayes(d, 'topic') FROM small d$$);
CALL bench.query('train, 1M', $$SELECT bayes.naive_bayes(d, 'topic') FROM large d$$,
                 'train, 100,000');
CALL bench.query('score, 100,000', $$SELECT count(bayes.predict((SELECT small FROM models), d)) FROM small d$$);
CALL bench.query('score, 1M', $$SELECT count(bayes.predict((SELECT large FROM models), d)) FROM large d$$,
                 'score, 100,000');

\copy bench.reported FROM PROGRAM 'peer words.py' CSV
CALL bench.peer('scikit-learn train, 100,000', 'train, 100,000');
CALL bench.peer('scikit-learn train, 1M', 'train, 1M');
CALL bench.peer('scikit-learn score, 100,000', 'score, 100,000');
CALL bench.peer('scikit-learn score, 1M', 'score, 1M');

CALL bench.check('scikit-learn: probabilities, 1,000 documents', $$
  SELECT row_number() OVER ()::text, bayes.probability((SELECT large FROM models), d, '0') FROM large d LIMIT 1000$$);
