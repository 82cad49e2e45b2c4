-- Tables for a given structure, and the functions that show them.
\i sql/include/begin.sql
\i sql/include/survey.sql
\i sql/include/networks.sql

\set structure '{"b": ["y", "a"], "c": ["b"], "e": ["d", "a", "c"]}'
SELECT check_tables(bayes.network(r, :'structure'), 1) FROM survey r;
SELECT check_tables(bayes.network(r, :'structure', '{"alpha": 0}'), 0) FROM survey r;
SELECT check_tables(bayes.network(r, :'structure', '{"ess": 4}'), 0, 4) FROM survey r;

SELECT bayes.network(r, :'structure') AS model FROM survey r \gset
SELECT bayes.structure(:'model');
SELECT parent, child FROM bayes.edges(:'model') ORDER BY 2, 1;

-- In storage a node's own state runs fastest, then its last parent.
SELECT agree(concat(variable, given, state), t.probability, c.probability)
FROM bayes.tables(:'model') t
FULL JOIN cells((:'model'::bayes.model).nodes) c USING (variable, given, state);

-- A Gaussian node is a regression on its Gaussian parents, for each state of the others.
SELECT compare((SELECT (node(bayes.network(r, '{"z": ["x", "a"]}'), 'z')).params FROM survey r),
  ARRAY(SELECT unnest(ARRAY[regr_intercept(z, x), regr_slope(z, x), var_pop(z) * (1 - regr_r2(z, x))])
        FROM survey WHERE (a, x, z) IS NOT NULL GROUP BY a ORDER BY a));

-- Uniform prior, 3 successes and no failure: Beta(4, 1), whose quantiles are fourth roots.
SELECT state, probability, count, near(lower, 0.025 ^ 0.25, 1e-7) AS lower, near(upper, 0.975 ^ 0.25, 1e-7) AS upper
FROM bayes.tables((SELECT bayes.network(r, '{"coin": []}', '{"states": {"coin": ["h", "t"]}}')
                   FROM (VALUES ('h'), ('h'), ('h')) r (coin))) WHERE state = 'h';

-- At level 0.5: Beta(3, 1) has cube roots, and Student's t with one degree of freedom has quartiles of 1.
SELECT variable, near(lower, CASE variable WHEN 'x' THEN 0 ELSE cbrt(0.25) END, 1e-7) AS lower,
       near(upper, CASE variable WHEN 'x' THEN 2 ELSE cbrt(0.75) END, 1e-7) AS upper
FROM bayes.tables((SELECT bayes.network(r, '{"coin": [], "x": []}', '{"states": {"coin": ["h", "t"]}}')
                   FROM (VALUES ('h', 0.0), ('h', 2.0)) r (coin, x)), '{"level": 0.5}') WHERE state IS DISTINCT FROM 't';

-- A model taken apart and assembled again, or sent through text, gives the same answers.
SELECT bayes.assemble(n, 'c') AS again FROM unnest((:'model'::bayes.model).nodes) n \gset
SELECT agree(id::text, bayes.probability(:'again', r, 'true'),
             bayes.probability(:'model', r, 'true', '{"target": "c"}')) FROM survey r;

\i sql/include/end.sql
