-- Table alarm: rows simulated from the ALARM network, also in alarm.csv; the network is in alarm.bif.
-- Table gaps has the same rows with a fifth of the cells missing.

SELECT bench.scaled(100000) AS n \gset
\set nothing `:'peer' alarm.R simulate alarm.csv :n`
\set header `head -n 1 alarm.csv`
SELECT format('CREATE TABLE alarm (%s text)', replace(:'header', ',', ' text,')) \gexec
\copy alarm FROM 'alarm.csv' CSV HEADER

SET seed = 0.2;
SELECT format('CREATE TABLE gaps AS SELECT %s FROM alarm',
              string_agg(format('CASE WHEN random() >= 0.2 THEN %s END AS %1$s', name), ', '))
FROM string_to_table(:'header', ',') name \gexec
VACUUM (FREEZE, ANALYZE) alarm, gaps;
