-- How often the 95% intervals after EM cover the planted values, over 120 samples of 400 rows.
\i sql/include/begin.sql
\i sql/include/planted.sql
CREATE TABLE plain AS SELECT sample, p.* FROM generate_series(1, 120) sample, planted(sample, 400) p;
CREATE TABLE clustered AS SELECT sample, p.* FROM generate_series(1, 120) sample, planted(sample, 400, 0.3) p;
CREATE TABLE fits (name text, model bayes.model);
INSERT INTO fits
SELECT name, bayes.latent_class(p, 2, '{"columns": ["a", "b", "c", "x"], "restarts": 2}' || options)
FROM plain p, (VALUES ('items', '{"columns": ["a", "b", "c", "d", "e"]}'::jsonb), ('mixed', '{}'),
                      ('weights', '{"sampling_weight": "w"}')) v (name, options)
GROUP BY name, sample;
INSERT INTO fits
SELECT 'clusters', bayes.latent_class(p, 2, '{"columns": ["a", "b", "c", "x"], "restarts": 2, "cluster": "psu", "strata": "stratum"}')
FROM clustered p GROUP BY sample;
INSERT INTO fits
SELECT 'few labels', bayes.naive_bayes(p, 'class', '{"columns": ["a", "b", "x"], "semi_supervised": true}')
FROM (SELECT *, CASE WHEN psu < 5 THEN z END AS class FROM plain) p GROUP BY sample;
INSERT INTO fits
SELECT 'gaps', bayes.em(p, '{"a": ["class"], "b": ["class"], "x": ["class"]}', '{"columns": ["class", "a", "b", "x"]}')
FROM (SELECT sample, CASE WHEN psu < 10 OR a THEN z END AS class, a, CASE WHEN stratum > 0 THEN b END AS b, x FROM plain) p GROUP BY sample;

-- A sample may number its classes the other way; the first planted one is where "a" is likelier.
CREATE TABLE covered AS
SELECT name, variable, truth BETWEEN lower AND upper AS covered
FROM (SELECT *, (node(model, 'a')).params[2] > (node(model, 'a')).params[4] AS in_order FROM fits) f, bayes.tables(model),
     LATERAL (SELECT (coalesce(given ->> 'class', state) = '1') = in_order AS first) c,
     LATERAL (SELECT CASE variable WHEN 'class' THEN 0.4 + 0.2 * first::int WHEN 'x' THEN 2 - 2 * first::int
                                   ELSE 0.25 + 0.55 * first::int END AS truth) t
WHERE state IS NULL OR state IN ('true', '1');
SELECT name, count(covered), avg(covered::int) BETWEEN 0.93 AND 0.97 AS nominal, round(100 * avg(covered::int)) AS percent
FROM covered GROUP BY 1 ORDER BY 1;
SELECT variable, count(covered), avg(covered::int) BETWEEN 0.93 AND 0.97 AS nominal, round(100 * avg(covered::int)) AS percent
FROM covered WHERE variable IN ('class', 'a', 'x') GROUP BY 1 ORDER BY 1;
\i sql/include/end.sql
