-- Fixed, tied and initial tables, antifreeze, unlabelled rows and automatic smoothing.
\i sql/include/begin.sql
\i sql/include/segments.sql

-- EM cannot leave a zero. Here class 1 starts unable to say yes to its own question.
\set frozen '"alpha": 0, "init": {"a": [1, 0, 0.9, 0.1, 0.9, 0.1], "b": [0.1, 0.9, 0.9, 0.1, 0.9, 0.1], "x": [3, 1, 6, 1, 9, 1]}'
SELECT antifreeze, (node(model, 'a')).params[2] = 0 AS stuck, round((node(model, 'a')).params[2]::numeric, 1) AS yes,
       near((bayes.summary(model)).log_likelihood,
            (bayes.summary(classes('mixed', 3, '{"alpha": 0}'))).log_likelihood, 1e-7) AS best
FROM unnest('{false,true}'::boolean[]) antifreeze,
     LATERAL (SELECT classes('mixed', 3, format('{%s, "antifreeze": %s}', :'frozen', antifreeze::text)::jsonb) OFFSET 0) m (model);

-- One step from "init", by hand. The row without a has P(a) = 0.2 / (0.2 + 0.1), so a gets (1 + 2/3) / 4.
SELECT rounded((node(bayes.em(r, '{"b": ["a"]}', '{"alpha": 0, "max_iterations": 1, "tolerance": 0,
         "init": {"a": [0.5, 0.5], "b": [0.8, 0.2, 0.6, 0.4]}}'), 'a')).params, 4)
FROM (VALUES (false, false), (false, true), (true, true), (NULL, true)) r (a, b);

-- A fixed OR gate: h is seen only through it, and its rate is that of the gate when a is false.
CREATE TABLE gate AS SELECT i % 2 = 0 AS a, i % 2 = 0 OR i % 10 < 4 AS lit FROM generate_series(1, 100) i;
\set or '"hidden": {"h": ["off", "on"]}, "alpha": 0, "fixed": {"lit": [1, 0, 0, 1, 0, 1, 0, 1]}'
SELECT method, rounded((node(model, 'h')).params) AS h, (node(model, 'lit')).params AS lit, (bayes.summary(model)).parameters
FROM unnest('{em,gradient}'::text[]) method,
     LATERAL (SELECT bayes.em(r, '{"lit": ["a", "h"]}', format('{%s, "method": "%s", "antifreeze": true}', :'or', method)::jsonb)
              FROM gate r) m (model);
SELECT error_of(format($$SELECT bayes.em(r, '{"lit": ["a", "h"]}', '{%s}') FROM (TABLE gate UNION ALL SELECT true, false) r$$, :'or'));

-- Tables from cpt are matched by the names of their states.
SELECT (node(bayes.em(r, '{"lit": ["a"]}', jsonb_build_object('fixed',
         ARRAY[bayes.cpt('a', '{true,false}', '{}', '{0.25,0.75}')])), 'a')).params FROM gate r;

-- Tied tables pool their counts, and are counted once.
SELECT compare((node(model, 'a')).params, pooled) AS a, compare((node(model, 'b')).params, pooled) AS b,
       (bayes.summary(model)).parameters, (node(model, 'b')).meta -> 'tied_to' AS tied_to
FROM (SELECT bayes.em(r, '{"a": ["truth"], "b": ["truth"]}', '{"tied": [["a", "b"]], "alpha": 0}') FROM planted r) m (model),
     (SELECT ARRAY(SELECT unnest(ARRAY[1 - avg(yes::int), avg(yes::int)])::float8
                   FROM planted, unnest(ARRAY[a, b]) yes GROUP BY truth ORDER BY truth)) p (pooled);

SELECT options, error_of(format('SELECT classes(''mixed'', 2, %L)', options))
FROM (VALUES ('{"init": {"a": [0.5, 0.5]}}'), ('{"init": {"a": [0.5, 0.6, 0.5, 0.5]}}'), ('{"init": {"x": [0, -1, 0, 1]}}'),
             ('{"init": {"aa": [1]}}'), ('{"init": [1]}'), ('{"init": [{"name": "a", "params": "x"}]}'),
             ('{"init": [{"name": "a", "states": ["false", "true", "true"], "params": [1, 0, 0, 1]}]}'),
             ('{"fixed": ["a"]}'), ('{"tied": ["a", "b"]}'), ('{"tied": [["a", "x"]]}'), ('{"tied": [["a", "b"], ["b", "c"]]}')) o (options);

-- Nine labelled rows predict better with the help of the unlabelled ones.
CREATE VIEW few_labels AS SELECT CASE WHEN i <= 9 THEN truth END AS truth, a, b, c, d, e, f, x FROM planted;
SELECT semi_supervised, (bayes.summary(model)).rows,
       (SELECT round(avg((bayes.predict(model, r) = truth::text)::int), 2) FROM planted r) AS accuracy
FROM unnest('{false,true}'::boolean[]) semi_supervised,
     LATERAL (SELECT bayes.naive_bayes(r, 'truth', jsonb_build_object('semi_supervised', semi_supervised)) FROM few_labels r) m (model);
SELECT error_of($$SELECT bayes.merge(m) FROM (SELECT bayes.naive_bayes(r, 'truth', '{"semi_supervised": true}') AS m
                                              FROM few_labels r, generate_series(1, 2) part GROUP BY part) p$$);

-- "auto" against a grid. The evidence of a sequence is the product of each answer's predictive probability.
CREATE VIEW labelled AS SELECT truth, a, b, c, d, e, f FROM planted WHERE i <= 200;
WITH answer AS (
  SELECT row_number() OVER (PARTITION BY truth, key, value) - 1 AS alike, row_number() OVER (PARTITION BY truth, key) - 1 AS before
  FROM labelled r, jsonb_each_text(labels(r) - 'truth')),
grid AS (SELECT alpha::float8 FROM generate_series(0.2, 2, 0.01) alpha)
SELECT alpha AS best FROM grid, answer GROUP BY alpha ORDER BY sum(ln((alike + alpha) / (before + 2 * alpha))) DESC LIMIT 1 \gset
SELECT bayes.naive_bayes(r, 'truth', '{"alpha": "auto"}') AS model FROM labelled r \gset
SELECT :best AS grid, round(alpha::numeric, 2) AS alpha,
       (SELECT round((bayes.summary(bayes.naive_bayes(r, 'truth', '{"ess": "auto"}'))).ess::numeric / 6, 2) FROM labelled r) AS from_ess,
       (SELECT compare((bayes.naive_bayes(r, 'truth', jsonb_build_object('alpha', alpha))).nodes, (:'model'::bayes.model).nodes)
        FROM labelled r) AS as_if_given
FROM bayes.summary(:'model');
SELECT compare(bayes.merge(m), :'model') AS merged
FROM (SELECT bayes.naive_bayes(r, 'truth', '{"alpha": "auto"}') AS m FROM labelled r GROUP BY truth) p;
SELECT compare(bayes.fit(bayes.merge(c)), (SELECT bayes.tan(r, 'truth', '{"alpha": "auto"}') FROM labelled r)) AS merged_counts
FROM (SELECT bayes.pair_counts(r, '{"target": "truth", "alpha": "auto"}') AS c FROM labelled r GROUP BY truth) p;
SELECT round((bayes.summary(bayes.em(r, (SELECT bayes.structure(:'model')), '{"target": "truth", "alpha": "auto"}'))).alpha::numeric, 2) AS by_em
FROM labelled r;

\i sql/include/end.sql
