-- The classifier on 1M ALARM rows; the target is BP. "A fifth missing" scores 100,000 rows whose gaps
-- the model never saw in training, and so must sum over. "Pairs" scores 100,000 rows of 10 numbers
-- that act only in pairs, which takes many trees.

\ir ../data/alarm.sql

CREATE UNLOGGED TABLE some_gaps AS TABLE gaps LIMIT bench.scaled(100000);
SET seed = 0.4;
CREATE UNLOGGED TABLE pairs AS
  SELECT *, random() < 1 / (1 + exp(-12 * (a * b + c * d + e * f + g * h + i * j))) AS y
  FROM (SELECT random() - 0.5 AS a, random() - 0.5 AS b, random() - 0.5 AS c, random() - 0.5 AS d,
               random() - 0.5 AS e, random() - 0.5 AS f, random() - 0.5 AS g, random() - 0.5 AS h,
               random() - 0.5 AS i, random() - 0.5 AS j
        FROM generate_series(1, bench.scaled(100000))) inputs;
VACUUM ANALYZE some_gaps, pairs;

CREATE TABLE models AS
  SELECT 'alarm' AS name, bayes.naive_bayes(t, 'BP'), bayes.classifier(t, 'BP') FROM alarm t
  UNION ALL
  SELECT 'pairs', bayes.naive_bayes(t, 'y'), bayes.classifier(t, 'y') FROM pairs t;

CREATE FUNCTION scoring(learner text, model text, source text) RETURNS text
  RETURN format('SELECT count(bayes.predict((SELECT %I FROM models WHERE name = %L), t)) FROM %I t',
                learner, model, source);

CALL bench.query('count(t)', $$SELECT count(t) FROM alarm t$$);
CALL bench.query('classifier', $$SELECT bayes.classifier(t, 'BP') FROM alarm t$$, 'count(t)', at_most => 15);
CALL bench.query('predict naive Bayes', scoring('naive_bayes', 'alarm', 'alarm'), 'count(t)');
CALL bench.query('predict classifier', scoring('classifier', 'alarm', 'alarm'), 'predict naive Bayes', at_most => 1);
CALL bench.query('naive Bayes, a fifth missing', scoring('naive_bayes', 'alarm', 'some_gaps'));
CALL bench.query('classifier, a fifth missing', scoring('classifier', 'alarm', 'some_gaps'),
                 'naive Bayes, a fifth missing');
CALL bench.query('naive Bayes, pairs', scoring('naive_bayes', 'pairs', 'pairs'));
CALL bench.query('classifier, pairs', scoring('classifier', 'pairs', 'pairs'), 'naive Bayes, pairs');

INSERT INTO bench.notes (note)
  SELECT format('The classifier has %s trees for ALARM, and %s for the pairs.',
                VARIADIC array_agg((classifier).meta ->> 'trees' ORDER BY name))
  FROM models;
