-- Naive Bayes against plain SQL.
\i sql/include/begin.sql
\i sql/include/survey.sql

SELECT check_tables(bayes.naive_bayes(r, 'y'), 1) FROM answers r;
SELECT check_tables(bayes.naive_bayes(r, 'y', '{"alpha": 0}'), 0) FROM answers r;
SELECT check_tables(bayes.naive_bayes(r, 'c', '{"alpha": 0.25}'), 0.25) FROM answers r;
SELECT check_tables(bayes.naive_bayes(r, 'y', '{"ess": 10}'), 0, 10) FROM answers r;

SELECT bayes.naive_bayes(r, 'y', '{"columns": ["a", "x"]}') AS model FROM survey r \gset
SELECT bayes.structure(:'model');

-- Every score, for a categorical and a Gaussian column with gaps in both.
CREATE TABLE terms AS
SELECT r.id, r.y AS truth, class.y,
       share * coalesce((SELECT (count(*) FILTER (WHERE a = r.a) + 1.0) / (count(a) + 3)
                         FROM survey WHERE y = class.y AND r.a IS NOT NULL HAVING r.a IS NOT NULL), 1)
             * coalesce(exp(log_normal(r.x, mean, variance)), 1) AS p
FROM survey r, (SELECT y, count(*) / sum(count(*)) OVER () AS share, avg(x) AS mean, var_pop(x) AS variance
                FROM survey WHERE y IS NOT NULL GROUP BY y) class;
SELECT agree(id::text, bayes.probability(:'model', r, t.y), posterior) AS probability,
       agree(id::text, (bayes.predict_proba(:'model', r) -> t.y)::float8, posterior) AS predict_proba,
       count(*) FILTER (WHERE best AND bayes.predict(:'model', r) = t.y) AS predicted_of_400
FROM (SELECT *, p / sum(p) OVER w AS posterior, p = max(p) OVER w AS best
      FROM terms WINDOW w AS (PARTITION BY id)) t JOIN survey r USING (id);
SELECT agree(id::text, bayes.log_likelihood(:'model', r), ln(p))
FROM (SELECT id, sum(p) AS p FROM terms WHERE truth IS NULL OR truth = y GROUP BY id) t
JOIN survey r USING (id);

-- 2 parameters for the class, and for each class 2 for a and 2 for x.
SELECT kind, rows = n AS rows, weight = n AS weight, parameters, near(log_likelihood, total) AS likelihood,
       near(aic, -2 * total + 2 * 14) AS aic, near(bic, -2 * total + 14 * ln(n)) AS bic
FROM bayes.summary(:'model'), (SELECT sum(ln(p)) AS total, count(*) AS n FROM terms WHERE truth = y) t;

-- A large offset costs no precision, and the unit of a measurement changes nothing.
SELECT near((node(bayes.naive_bayes(r, 'y'), 'x')).params[2], 2 / 3.0, 1e-6) AS variance
FROM (SELECT 'k' AS y, 1e9::float8 + i % 3 + 0.5 AS x FROM generate_series(1, 3000) i) r;
SELECT agree(unit::text, bayes.probability(model, jsonb_build_object('x', 1.5 * unit), 'left'),
             bayes.probability(:'model', '{"x": 1.5}', 'left'))
FROM unnest('{1e-60,1e-6,1e6,1e60}'::float8[]) unit,
     LATERAL (SELECT bayes.naive_bayes(r, 'y') FROM (SELECT y, x * unit AS x FROM survey) r) m (model);

-- A constant column tells nothing; one that is constant within each class tells all.
SELECT bayes.probability(model, '{"same": 70}', 'k')::real AS constant,
       bayes.probability(model, '{"split": 1.1}', 'k')::real AS separating
FROM (SELECT bayes.naive_bayes(r, 'y') AS model
      FROM (VALUES ('k', 0.1, 1.0), ('l', 0.1, 2.0), ('l', 0.1, 2.0), ('l', 0.1, 2.0)) r (y, same, split)) m;

-- No rows give no model.
SELECT learner, learn(l, '(SELECT * FROM survey WHERE false)') FROM learners l;

\i sql/include/end.sql
