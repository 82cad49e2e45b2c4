-- Option "linked" of latent classes: pairs of items that depend on each other within a class.
\i sql/include/begin.sql
\i sql/include/segments.sql
\i sql/include/ratings.sql

-- g repeats a in half of the rows, and is otherwise a coin. Within a class, y rises by 0.8 with x.
CREATE TABLE echoes AS
  SELECT a, b, c, d, e, f, CASE WHEN uniform('gap', i) > 0.1 THEN
           CASE WHEN uniform('echo', i) < 0.5 AND a IS NOT NULL THEN a ELSE uniform('g', i) < 0.5 END END AS g,
         x, 0.8 * x + normal('y', i) - 2 * truth AS y, 0.5 + uniform('w', i) AS w
  FROM planted;
CREATE VIEW items AS SELECT a, b, c, d, e, f, g, x, y FROM echoes;
SELECT bayes.pair_counts(r) AS counts FROM items r \gset
SELECT classes('items', 3, '{"linked": [["g", "a"], ["y", "x"]]}') AS model \gset

-- The residuals point to both pairs, and to none once they are linked.
SELECT a, b FROM bayes.residuals(classes('items', 3), :'counts') WHERE p_value < 0.001 ORDER BY 1;
SELECT count(*) FILTER (WHERE p_value < 0.01) AS left FROM bayes.residuals(:'model', :'counts');

-- The planted values are within four standard errors. There are 2 shares, 3 * 8 probabilities, and 3 * 5 of the floats.
SELECT bayes.structure(:'model'), parameters FROM bayes.summary(:'model');
SELECT count(*), bool_and(abs(probability - CASE given ->> 'a' WHEN 'true' THEN 0.75 ELSE 0.25 END) < upper - lower) AS recovered
FROM bayes.tables(:'model') WHERE variable = 'g' AND state = 'true';
SELECT count(*), bool_and(abs((slopes ->> 'x')::float8 - 0.8) < 0.2) AS recovered FROM bayes.tables(:'model') WHERE variable = 'y';

-- Without gaps, a linked pair is one item with a state for each two answers, under weights too.
CREATE VIEW whole AS SELECT a, b, c, d, e, f, g, w FROM echoes r WHERE r IS NOT NULL;
CREATE VIEW crossed AS SELECT a || ' ' || g AS ag, b, c, d, e, f, w FROM whole;
SELECT classes('whole', 3, '{"alpha": 0, "tolerance": 1e-13, "sampling_weight": "w", "linked": [["a", "g"]]}') AS linked,
       classes('crossed', 3, '{"alpha": 0, "tolerance": 1e-13, "sampling_weight": "w"}') AS crossed \gset
SELECT near(l.log_likelihood, c.log_likelihood, 1e-8), l.parameters = c.parameters AS parameters
FROM bayes.summary(:'linked') l, bayes.summary(:'crossed') c;

-- So a crosstab of the linked item is a net of the crossed one, with the same standard errors.
SELECT agree(given::text, l.estimate, c.estimate, 1e-4) AS estimates, agree(given::text, l.standard_error, c.standard_error, 1e-3) AS errors
FROM bayes.crosstab(:'linked') l
JOIN bayes.crosstab(:'crossed', '{"nets": {"ag": {"g": ["false true", "true true"]}}}') c USING (given)
WHERE (l.variable, l.state, c.variable, c.state) = ('g', 'true', 'ag', 'g');

-- Pairs that share an item make a chain, whatever the order of the columns; floats make a block.
SELECT bayes.structure(classes('items', 1, '{"columns": ["a", "b", "c"], "linked": [["a", "c"], ["b", "c"], ["c", "a"]]}'));
SELECT bayes.structure(classes('echoes', 1, '{"columns": ["x", "y", "w"], "linked": [["x", "w"], ["y", "w"]]}'));

-- The fast E step counts each row as the junction tree does, gaps in linked items included: for pairs, a chain, a fork and a ring.
CREATE VIEW holed AS
  SELECT CASE WHEN w > 0.8 THEN a END AS a, CASE WHEN w < 1.3 THEN b END AS b, c, d, e, f, g FROM echoes;
-- With one more variable, which stands alone, the network is no star and goes to the junction tree.
CREATE FUNCTION as_network(model bayes.model) RETURNS bayes.model RETURN (
  SELECT bayes.assemble(n) FROM (SELECT bayes.cpt(name, states, parents, params) FROM unnest(model.nodes)
                                 UNION ALL SELECT bayes.cpt('apart', '{0,1}', '{}', '{0.5,0.5}')) s (n));
CREATE TABLE linkings AS
  SELECT pairs, classes('holed', 3, jsonb_build_object('linked', pairs, 'max_iterations', 5, 'tolerance', 0, 'restarts', 1)) AS model
  FROM (VALUES ('[["a", "g"], ["b", "c"]]'::jsonb), ('[["a", "b"], ["b", "g"]]'), ('[["a", "b"], ["a", "g"]]'),
               ('[["a", "b"], ["b", "g"], ["a", "g"]]')) p (pairs);
SELECT pairs, near(((model).meta ->> 'log_likelihood')::float8, (SELECT sum(bayes.log_likelihood(model, r)) FROM holed r)) AS log_likelihood,
       (SELECT compare(ARRAY(SELECT c FROM contents(model) c ORDER BY name),
                       ARRAY(SELECT c FROM contents((e).model) c WHERE name <> 'apart' ORDER BY name))
        FROM (SELECT bayes.expected_counts(as_network(model), r) AS e
              FROM (SELECT *, NULL::text AS class, NULL::text AS apart FROM holed) r) s) AS counts
FROM linkings;

-- A covariate is in no pair. The planted shares of g are 0.7 in class 1, and 0.3 in the others.
SELECT classes('items', 3, '{"covariates": ["x"], "exclude": ["y"], "linked": [["a", "g"]]}') AS predicted \gset
SELECT count(*), min(p_value) > 0.01 AS explained FROM bayes.residuals(:'predicted', :'counts');
SELECT count(*), bool_and(abs(estimate - CASE given ->> 'class' WHEN '1' THEN 0.7 ELSE 0.3 END) < 3 * standard_error) AS recovered
FROM bayes.crosstab(:'predicted') WHERE variable = 'g' AND state = 'true' AND given <> '{}';

-- Ratings: without their response style, all 28 pairs are related. A copied rating then stands out alone,
-- and its link costs a slope for each point but one, which cannot explain exact copies.
-- A crosstab's total is near the share that was counted.
CREATE VIEW copied AS SELECT q1, q2, CASE WHEN uniform('copy', i) < 0.15 AND q1 IS NOT NULL THEN q1 ELSE q3 END AS q3, q4, q5, q6, q7, q8 FROM raters;
SELECT extra, parameters, (SELECT CASE count(*) WHEN 1 THEN min(a || b) ELSE count(*)::text END FROM bayes.residuals(model, counts) WHERE p_value < 0.001) AS related,
       (SELECT abs(estimate - (SELECT avg((q3 = 5)::int) FROM copied)) < standard_error
        FROM bayes.crosstab(model) WHERE variable = 'q3' AND state = '5' AND given = '{}') AS total
FROM (SELECT extra, classes('copied', 2, '{"ordinal": ["*"], "restarts": 3}' || extra) AS model
      FROM unnest(ARRAY['{}', '{"response_style": true}', '{"response_style": true, "linked": [["q1", "q3"]]}']::jsonb[]) extra OFFSET 0) fits,
     (SELECT bayes.pair_counts(c) AS counts FROM copied c) counted, bayes.summary(model);

-- The fit survives JSON and "init", under the other methods too.
SELECT method, near((bayes.summary(classes('items', 3, jsonb_build_object('linked', '[["a", "g"], ["x", "y"]]'::jsonb, 'method', method,
         'init', bayes.export(:'model', 'json')::jsonb)))).log_likelihood, (bayes.summary(:'model')).log_likelihood, 1e-5)
FROM unnest('{em,gradient}'::text[]) method;

SELECT error_of(format($$SELECT classes('items', 2, %L)$$, options)) FROM unnest(ARRAY[
  '{"linked": ["a", "g"]}', '{"linked": [["a", "b", "g"]]}', '{"linked": [["a", "a"]]}', '{"linked": [["a", "gg"]]}',
  '{"linked": [["a", "class"]]}', '{"linked": [["a", "x"]]}', '{"linked": [["x", "y"]], "variance": 1}']) options;
\i sql/include/end.sql
