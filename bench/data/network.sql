-- Table network: ALARM from bnlearn, also in alarm.bif. Without the peers it is a random network of
-- as many variables, each with two to four short labels and up to two parents.

\copy bench.reported FROM PROGRAM 'peer network.R' CSV
SELECT current_setting('bench.peers') AS peers \gset
\if :peers
  \set bif `cat alarm.bif`
  CREATE TABLE public.network AS SELECT bayes.import(:'bif', 'bif') AS model;
\else
  SET seed = 0.37;
  CREATE TABLE public.network AS
    WITH variables AS (
      SELECT i, CASE i WHEN 37 THEN 'BP' ELSE 'V' || i END AS name, 2 + i % 3 AS size
      FROM generate_series(1, 37) i),
    families AS (
      SELECT v.*, p.*
      FROM variables v,
           LATERAL (SELECT coalesce(array_agg(name ORDER BY i), '{}') AS parents,
                           coalesce(exp(sum(ln(size))), 1)::int AS configurations
                    FROM variables WHERE i = v.i - 4 OR i = v.i - 1 AND v.i % 3 = 1) p)
    SELECT bayes.assemble(bayes.cpt(name, ('{NORMAL,LOW,HIGH,ZERO}'::text[])[:size], parents, ARRAY(
             SELECT weight / sum(weight) OVER (PARTITION BY cell / size)
             FROM (SELECT cell, 0.001 + random() ^ 6 AS weight
                   FROM generate_series(0, configurations * size - 1) cell) w
             ORDER BY cell)) ORDER BY i) AS model
    FROM families;
\endif
