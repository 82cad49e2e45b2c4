-- Table alarm: a million rows drawn from the network, as text. Table gaps has the same rows with a
-- fifth of the cells missing. They are made once, for all the suites of a run.

SELECT to_regclass('gaps') IS NULL AS needed \gset
\if :needed
  \ir network.sql
  SELECT string_agg(format('%I text', name), ', ') AS columns,
         string_agg(format('CASE WHEN random() >= 0.2 THEN %I END AS %1$I', name), ', ') AS with_gaps
  FROM network, unnest((model).nodes) \gset

  CREATE UNLOGGED TABLE public.alarm AS
    SELECT r.*
    FROM (SELECT bayes.sample(model, bench.scaled(1000000)) AS drawn FROM network) s,
         jsonb_to_record(drawn) r (:columns);
  SET seed = 0.2;
  CREATE UNLOGGED TABLE public.gaps AS SELECT :with_gaps FROM alarm;
  VACUUM (FREEZE, ANALYZE) alarm, gaps;
\endif
