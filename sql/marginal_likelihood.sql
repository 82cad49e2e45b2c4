-- log_evidence of models: exact figures by the chain rule, approximations against enumeration.
\i sql/include/begin.sql
\i sql/include/survey.sql
SET client_min_messages = warning;

CREATE FUNCTION evidence(m bayes.model, options jsonb DEFAULT '{}') RETURNS float8
RETURN (bayes.summary(m, options)).log_evidence;
CREATE FUNCTION method(m bayes.model) RETURNS text RETURN (bayes.summary(m)).evidence_method;
CREATE TABLE whole AS SELECT * FROM survey s WHERE s IS NOT NULL;

-- The evidence is the product of each row's prediction from the rows before it.
SELECT near(evidence(m), (SELECT sum(term) FROM (
    SELECT ln((count(*) OVER (PARTITION BY y ORDER BY id) - 0.5) / (count(*) OVER (ORDER BY id) + 0.5))
         + ln((count(*) OVER (PARTITION BY y, b ORDER BY id) - 0.5) / (count(*) OVER (PARTITION BY y ORDER BY id) + 1))
    FROM whole) t (term))) AS tables, method(m)
FROM (SELECT bayes.naive_bayes(r, 'y', '{"columns": ["b"], "alpha": 0.5}') AS m FROM whole r) fit;

-- A Gaussian, by summing likelihood times prior over a grid of means and log variances.
CREATE TABLE few AS SELECT x FROM unnest('{1,2,2.5,4,7}'::float8[]) x;
SELECT near(evidence(bayes.network(t, '{"x": []}')), (
    SELECT ln(sum(exp(greatest(log_joint, -700))) * 0.1 * 0.1)
    FROM (SELECT avg(x) AS m, var_pop(x) AS s2 FROM few) moments, generate_series(-400, 400) i, generate_series(-30, 90) j,
         LATERAL (SELECT m + i * 0.1::float8 AS mean, exp(j * 0.1::float8) AS v) p,
         LATERAL (SELECT sum(log_normal(x, mean, v)) + log_normal(mean, m, 100 * v)
                         + ln(s2 / 2 / v / pi()) / 2 - s2 / 2 / v AS log_joint FROM few) l), 1e-4) AS gaussian
FROM few t;

-- Two hidden classes behind three items. Every way of splitting each pattern's rows between them is
-- summed, with Dirichlet(1) priors: a Beta integral is a! b! / (a + b + 1)!.
CREATE TABLE patterns (p int, n int);
INSERT INTO patterns VALUES (0, 24), (1, 2), (2, 1), (3, 1), (4, 1), (5, 1), (6, 2), (7, 18);
CREATE TABLE items AS SELECT p % 2 AS a, p / 2 % 2 AS b, p / 4 AS c FROM patterns, generate_series(1, n);
CREATE TABLE factorials AS SELECT array_agg(ln(factorial(i))::float8 ORDER BY i) AS f FROM generate_series(0, 52) i;
CREATE FUNCTION log_beta(f float8[], k int, n int) RETURNS float8 IMMUTABLE RETURN f[k + 1] + f[n - k + 1] - f[n + 2];
CREATE TABLE exact AS
  WITH RECURSIVE split (p, ways, first, a, b, c) AS (
    SELECT 0, 0::float8, 0, 0, 0, 0
    UNION ALL
    SELECT p + 1, ways + f[n + 1] - f[k + 1] - f[n - k + 1], first + k, a + k * (p % 2), b + k * (p / 2 % 2), c + k * (p / 4)
    FROM split JOIN patterns USING (p), generate_series(0, n) k, factorials)
  SELECT ln(sum(exp(ways + log_beta(f, first, 50)
    + log_beta(f, a, first) + log_beta(f, all_a - a, 50 - first) + log_beta(f, b, first) + log_beta(f, all_b - b, 50 - first)
    + log_beta(f, c, first) + log_beta(f, all_c - c, 50 - first)))) AS truth
  FROM split, factorials, (SELECT sum(a)::int, sum(b)::int, sum(c)::int FROM items) t (all_a, all_b, all_c) WHERE p = 8;
-- The bound covers one of the two labellings, so it falls short by at least log 2.
SELECT method(m), round((evidence(m) - truth)::numeric, 1) AS error, evidence(m) < truth - ln(2) AS below
FROM exact, (SELECT options, bayes.latent_class(t, 2, options::jsonb || '{"alpha": 1}') AS m
             FROM items t, unnest(ARRAY['{}', '{"evidence": "laplace"}', '{"evidence": "variational"}',
                                        '{"method": "variational"}']) options GROUP BY options) fits ORDER BY options;
-- Asking for the evidence does not change the fit.
SELECT compare((bayes.latent_class(t, 2, '{"evidence": "laplace"}')).nodes, (bayes.latent_class(t, 2)).nodes) FROM items t;
-- Three classes are more than three items can identify.
SELECT method(bayes.latent_class(t, 3, '{"evidence": "laplace", "alpha": 1}')) FROM items t;

-- With nothing hidden, Laplace's method nears the exact figure for every conjugate kind of node.
SELECT structure, method(plain), abs(evidence(laplace) - evidence(plain)) < 0.2 AS close FROM (
  SELECT structure, bayes.em(r, structure, '{"sets": ["ticked"]}') AS plain,
         bayes.em(r, structure, '{"sets": ["ticked"], "evidence": "laplace"}') AS laplace
  FROM (SELECT *, ARRAY[a, d] AS said, ARRAY['b' || b] AS ticked FROM whole, generate_series(1, 5)) r,
       unnest(ARRAY['{"d": ["e"]}', '{"x": ["y"], "z": ["x", "e"]}', '{"said": ["e"], "ticked": ["e"]}']::jsonb[]) structure
  GROUP BY structure) fits ORDER BY structure::text;
-- And for a shared variance: a tied mixture of one class is a plain regression.
SELECT abs(evidence(bayes.latent_class(r, 1, '{"covariance": "tied", "evidence": "laplace"}'))
         - evidence(bayes.network(r, '{"z": ["x"]}'))) < 0.05 AS close FROM (SELECT x, z FROM whole) r;

-- Every learner has a figure, and names its method.
SELECT method(bayes.naive_bayes(r, 'y')) AS gaps_in_leaves, method(bayes.tan(r, 'y')) AS gaps_in_parents,
       method(bayes.naive_bayes(r, 'y', '{"alpha": 0}')) AS no_prior,
       method(bayes.naive_bayes(r, 'y', '{"alpha": "auto"}')) AS chosen_prior,
       method(bayes.markov_network(r, '[["a", "b"]]')) AS undirected,
       method(bayes.hmm(ARRAY[b, e, e], 2, '{"evidence": "variational"}')) AS sequences
FROM answers r;
SELECT near(evidence(m, '{"evidence": "bic"}'), -(bayes.summary(m)).bic / 2) AS bic FROM (SELECT bayes.tan(r, 'y') AS m FROM whole r) fit;
SELECT evidence(bayes.assemble(bayes.cpt('coin', '{h,t}', '{}', '{0.5,0.5}'))) AS by_hand;
SELECT error_of($$SELECT evidence(bayes.latent_class(t, 2), '{"evidence": "laplace"}') FROM items t$$);
SELECT error_of($$SELECT bayes.latent_class(t, 2, '{"evidence": "laplace", "alpha": 0}') FROM items t$$);
SELECT error_of($$SELECT bayes.markov_network(t, '[["a", "b"]]', '{"evidence": "laplace"}') FROM items t$$);
\i sql/include/end.sql
