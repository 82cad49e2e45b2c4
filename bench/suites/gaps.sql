-- ALARM with a fifth of the cells missing. EM runs three iterations on 1M rows, so its target is three
-- times 10, with reading and sorting the rows included. The posteriors are those of every gap in
-- 100,000 rows. pyAgrum's times are scaled from three iterations on 100 rows, less its set-up, and from
-- the posteriors of 1,000 rows.

\ir ../data/alarm.sql
CREATE UNLOGGED TABLE questions AS TABLE gaps LIMIT bench.scaled(100000);
VACUUM (FREEZE, ANALYZE) questions;

-- We leave out a gap that has no known descendant, where pyAgrum fills it in. Both reach the same tables,
-- but by the same steps only on rows that know every leaf.
SELECT string_agg(quote_ident(name), ', ') AS leaves
FROM network, unnest((model).nodes) WHERE name NOT IN (SELECT parent FROM bayes.edges(model)) \gset
CREATE TABLE few AS SELECT * FROM gaps WHERE num_nulls(:leaves) = 0 LIMIT 100;

CALL bench.query('count(t)', $$SELECT count(t) FROM alarm t$$);
CALL bench.query('em', $$SELECT bayes.em(t, (SELECT bayes.structure(model) FROM network),
                                         '{"max_iterations": 3, "tolerance": 0}') FROM gaps t$$,
                 'count(t)', at_most => 30);
CALL bench.query('posterior',
                 $$SELECT sum(probability) FROM questions t, bayes.posterior((SELECT model FROM network), t)$$);

\copy bench.reported FROM PROGRAM 'peer gaps.py' CSV
CALL bench.peer('pyAgrum EM', 'em');
CALL bench.peer('pyAgrum LazyPropagation', 'posterior', at_least => 30);

CREATE TABLE uniform AS
  SELECT jsonb_build_object(
           'init', jsonb_object_agg(name, array_fill(1.0 / cardinality(states), ARRAY[cardinality(params)])),
           'states', jsonb_object_agg(name, states), 'alpha', 1, 'max_iterations', 5, 'tolerance', 0) AS options
  FROM network, unnest((model).nodes);
CALL bench.check('pyAgrum: tables after 5 EM steps, 100 rows', $$
  SELECT concat_ws(' ', variable, state, (SELECT string_agg(value, ' ' ORDER BY key) FROM jsonb_each_text(given))),
         probability
  FROM bayes.tables((SELECT bayes.em(t, (SELECT bayes.structure(model) FROM network), (TABLE uniform)) FROM few t))$$);

-- pyAgrum reads a BIF file's numbers in single precision.
CALL bench.check('pyAgrum: posteriors, 1,000 rows', $$
  SELECT concat_ws(' ', n, variable, state), probability
  FROM (SELECT row_number() OVER () AS n, t FROM questions t LIMIT 1000) q,
       bayes.posterior((SELECT model FROM network), t)$$, 1e-5);
