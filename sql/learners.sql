-- Each learner's description agrees with the aggregates that are declared for it.
\i sql/include/begin.sql

CREATE VIEW described AS
SELECT * FROM (
  SELECT DISTINCT ON (a.proname) a.proname AS method,
         CASE WHEN a.pronargs = 3 THEN a.proargtypes[1]::regtype::text END AS declared_type
  FROM pg_aggregate JOIN pg_proc a ON a.oid = aggfnoid JOIN pg_proc step ON step.oid = aggtransfn
  WHERE step.prosrc = 'bayes_learn_step' AND step.proname = a.proname || '_step'
  ORDER BY a.proname, a.pronargs DESC) declared, bayes_internal.learner(method);
SELECT method, argument, argument_type, regresses, counts_pairs, merges, folds_in_rows, runs_on_shards, warm_starts
FROM described ORDER BY method;
SELECT array_agg(method) AS wrongly_declared FROM described
WHERE argument_type IS DISTINCT FROM declared_type
   OR runs_on_shards <> EXISTS (SELECT FROM pg_proc WHERE proname = method || '_part');

DROP VIEW described;
\i sql/include/end.sql
