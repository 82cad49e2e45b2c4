-- Beta likelihoods for columns that hold proportions.
\i sql/include/begin.sql

CREATE TABLE shares AS
SELECT i % 2 AS y, CASE i % 2 WHEN 0 THEN uniform('u', i) ^ 2 * 0.9 + 0.01 ELSE sqrt(uniform('u', i)) END AS share
FROM generate_series(1, 400) i;
SELECT bayes.naive_bayes(r, 'y', '{"proportions": ["share"]}') AS model FROM shares r \gset

-- By the recurrence of the gamma function and Stirling's series.
CREATE FUNCTION log_gamma(x float8) RETURNS float8
RETURN (x + 49.5) * ln(x + 50) - (x + 50) + ln(2 * pi()) / 2 + 1 / (12 * (x + 50)) - 1 / (360 * (x + 50) ^ 3)
       - (SELECT sum(ln(x + k)) FROM generate_series(0, 49) k);
CREATE FUNCTION log_beta_density(x float8, a float8, b float8) RETURNS float8
RETURN (a - 1) * ln(x) + (b - 1) * ln(1 - x) + log_gamma(a + b) - log_gamma(a) - log_gamma(b);
CREATE TABLE shapes AS SELECT y, params[2 * y + 1] AS a, params[2 * y + 2] AS b
FROM node(:'model', 'share'), generate_series(0, 1) y;

SELECT agree(share::text, bayes.log_likelihood(:'model', r), ln(0.5) + log_beta_density(share, a, b))
FROM shares r JOIN shapes USING (y);

-- No nearby shapes fit better.
SELECT DISTINCT ON (y) y, da, db
FROM shares JOIN shapes USING (y), generate_series(-1, 1) da, generate_series(-1, 1) db
GROUP BY y, da, db ORDER BY y, sum(log_beta_density(share, a + da / 1000.0, b + db / 1000.0)) DESC;

SELECT compare(bayes.merge(m), :'model')
FROM (SELECT bayes.naive_bayes(r, 'y', '{"proportions": ["share"]}') AS m FROM shares r GROUP BY share > 0.4) p;

-- Exactly 0 and 1, and a class with one value, keep scores finite.
CREATE TABLE ends (y, share) AS VALUES ('k', 0.0), ('k', 1), ('k', 0.2), ('l', 0.5);
SELECT share, bayes.predict(model, r), abs(bayes.log_likelihood(model, r)) < 'Infinity' AS finite
FROM ends r, (SELECT bayes.naive_bayes(r, 'y', '{"proportions": ["share"]}') AS model FROM ends r) m;
SELECT error_of($$SELECT bayes.naive_bayes(r, 'y', '{"proportions": ["share"]}') FROM (VALUES ('k', 45)) r (y, share)$$);

\i sql/include/end.sql
