-- Crosstabs of latent classes. Classes that a number parts completely are as good as observed, so
-- their crosstab must be that of the counts.
\i sql/include/begin.sql
\i sql/include/planted.sql
CREATE TABLE s AS
SELECT psu, stratum, w, z AS class, a, x + 30 * z AS x, x + c::int + normal('y', i) AS y,
       CASE WHEN d OR e THEN 1 + pick('q', i, 3) + (b AND z = 1)::int END AS q, 1 + pick('r', i, 3) AS noise,
       array_remove(ARRAY[CASE WHEN c THEN 'c' END, CASE WHEN d THEN 'd' END], NULL) AS owns
FROM planted(0, 800, 0.3) WITH ORDINALITY p (psu, stratum, w, z, a, b, c, d, e, x, i);
CREATE VIEW designs (name, options, form) AS
SELECT name, design || '{"columns": ["a", "x", "y", "q", "noise", "owns"], "sets": ["owns"], "alpha": 0}', form
FROM (VALUES ('simple', '{}'::jsonb, '{}'::jsonb), ('full covariance', '{"cluster": "psu"}', '{"covariance": "full"}'),
             ('design', '{"sampling_weight": "w", "strata": "stratum", "cluster": "psu"}', '{}')) v (name, design, form);
CREATE TABLE latent AS SELECT name, concat_ws(' ', variable, state, given) AS cell, t.*
FROM designs, bayes.crosstab((SELECT bayes.latent_class(s, 2, options || form) FROM s), '{"nets": {"q": {"top two": [3, 4]}}}') t;
CREATE TABLE counted AS SELECT name, concat_ws(' ', variable, state, given) AS cell, t.*
FROM designs, bayes.crosstab((SELECT bayes.naive_bayes(s, 'class', options) FROM s), '{"nets": {"q": {"top two": [3, 4]}}}') t;

-- The total of q also stands for those who did not answer. A simple sample's mean loses a degree of freedom.
SELECT name, agree(cell, l.estimate, c.estimate, 1e-6) AS estimates, agree(cell, l.base, c.base, 1e-6) AS bases,
       agree(cell, l.standard_error, c.standard_error, CASE WHEN name = 'simple' AND l.state IS NULL THEN 1e-3 ELSE 1e-5 END) AS errors,
       agree(cell, l.lower, c.lower, 1e-3) AS intervals, bool_and(l.differs_from IS NOT DISTINCT FROM c.differs_from) AS differences,
       agree(cell, l.p_value, c.p_value, 0.01) AS tests
FROM latent l FULL JOIN counted c USING (name, cell) WHERE cell NOT LIKE 'q % {}' GROUP BY name ORDER BY name;

-- The classes overlap here. The total of a full column is still its plain share, with the plain error,
-- though each class's cell is known less well than its base suggests.
CREATE TABLE p AS SELECT * FROM planted(0, 800);
CREATE TABLE overlapping AS
SELECT * FROM bayes.crosstab((SELECT bayes.latent_class(p, 2, '{"columns": ["a", "b", "c"], "alpha": 0, "tolerance": 1e-14}') FROM p));
SELECT near(estimate, share, 1e-6) AS estimate, near(standard_error, sqrt(share * (1 - share) / 800), 1e-6) AS error
FROM overlapping, (SELECT avg(a::int)::float8 FROM p) plain (share) WHERE variable = 'a' AND state = 'true' AND given = '{}';
SELECT bool_and(effective_base < 0.8 * base) AS less FROM overlapping WHERE given <> '{}' OR variable = 'class';

-- Without errors there are estimates, and no tests.
SELECT count(estimate), count(standard_error) AS errors, count(p_value) AS tests, count(differs_from) AS differences
FROM bayes.crosstab((SELECT bayes.latent_class(p, 2, '{"columns": ["a", "b", "x"], "intervals": false}') FROM p));
SELECT count(estimate), count(standard_error) AS errors, count(p_value) AS tests
FROM bayes.crosstab((SELECT bayes.latent_class(r, 2, '{"categorical": ["many"]}') FROM (SELECT x, row_number() OVER (ORDER BY w) % 160 AS many FROM s) r))
WHERE variable = 'many';
\i sql/include/end.sql
