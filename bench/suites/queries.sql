-- The posterior of every gap in each row, on ALARM with a fifth of the cells missing.

\ir ../data/alarm.sql
\set network `cat alarm.bif`
CREATE TABLE models AS SELECT bayes.import(:'network', 'bif') AS model;
\copy gaps TO 'gaps.csv' CSV HEADER

CALL bench.query('posterior', $$SELECT sum(probability) FROM gaps g, bayes.posterior((SELECT model FROM models), g)$$);
\set seconds `:'peer' posteriors.py alarm.bif gaps.csv`
CALL bench.peer('pyAgrum LazyPropagation', :'seconds', baseline => 'posterior', at_least => 30);
