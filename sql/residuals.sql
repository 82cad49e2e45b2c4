-- Bivariate residuals of latent classes: their values, their false alarms and bad input.
\i sql/include/begin.sql
\i sql/include/segments.sql

-- Pearson's statistic by brute force, from the model's tables.
CREATE TABLE whole AS SELECT a, b, c, d, e, f, CASE WHEN uniform('echo', i) < 0.5 THEN a::int ELSE pick('g', i, 3) END AS g
FROM planted p WHERE p IS NOT NULL;
SELECT classes('whole', 3, '{"alpha": 0, "tolerance": 1e-13}') AS model \gset
SELECT bayes.pair_counts(w) AS counts FROM whole w \gset
WITH t AS (SELECT variable, state, given ->> 'class' AS class, probability FROM bayes.tables(:'model')),
expected AS (
  SELECT x.variable AS a, y.variable AS b, x.state AS s, y.state AS u,
         (SELECT count(*) FROM whole) * sum(c.probability * x.probability * y.probability) AS expected
  FROM t c JOIN t x ON x.class = c.state JOIN t y ON y.class = c.state AND x.variable < y.variable
  WHERE c.variable = 'class' GROUP BY 1, 2, 3, 4),
observed AS (
  SELECT x.key AS a, y.key AS b, x.value AS s, y.value AS u, count(*) AS observed
  FROM whole w, jsonb_each_text(to_jsonb(w)) x, jsonb_each_text(to_jsonb(w)) y GROUP BY 1, 2, 3, 4),
pearson AS (
  SELECT a, b, sum((coalesce(observed, 0) - expected) ^ 2 / expected) / (count(DISTINCT s) - 1) / (count(DISTINCT u) - 1) AS pearson
  FROM expected LEFT JOIN observed USING (a, b, s, u) GROUP BY 1, 2)
SELECT agree(a || b, residual, pearson, 1e-4) FROM pearson FULL JOIN bayes.residuals(:'model', :'counts') USING (a, b);

-- The planted pair comes first.
SELECT a, b FROM bayes.residuals(:'model', :'counts') LIMIT 1;

-- One class implies independence. With two degrees of freedom, the log of the tail is half the likelihood ratio.
SELECT near(ln(p_value), (
  SELECT -sum(n * ln(n * total / n_b / n_g))::float8
  FROM (SELECT count(*) AS n, sum(count(*)) OVER () AS total, sum(count(*)) OVER (PARTITION BY b) AS n_b,
               sum(count(*)) OVER (PARTITION BY g) AS n_g FROM whole GROUP BY b, g) t), 1e-6)
FROM bayes.residuals(classes('whole', 1), :'counts') WHERE a = 'b' AND b = 'g';

-- Frequencies stand for rows, and the order of the columns and states does not matter.
SELECT agree(a || b, other.residual, own.residual, 1e-8)
FROM bayes.residuals(:'model', :'counts') own FULL JOIN bayes.residuals(:'model', (
  SELECT bayes.pair_counts(w, '{"weight": "n", "states": {"g": ["2", "7", "0", "1"]}}')
  FROM (SELECT g, f, e, d, c, b, a, count(*) AS n FROM whole GROUP BY 1, 2, 3, 4, 5, 6, 7) w)) other USING (a, b);

-- Three copies of each row triple a residual, unless the copies are declared to be one cluster.
CREATE VIEW copies AS SELECT w.* FROM (SELECT *, row_number() OVER () AS home FROM whole) w, generate_series(1, 3);
SELECT clustered, round((r.residual / own.residual)::numeric, 2) AS ratio
FROM (SELECT clustered, bayes.pair_counts(r, CASE WHEN clustered THEN '{"cluster": "home"}' ELSE '{"exclude": ["home"]}'::jsonb END) AS counts
      FROM copies r, (VALUES (false), (true)) v (clustered) GROUP BY 1) counted, bayes.residuals(:'model', counts) r
JOIN bayes.residuals(:'model', :'counts') own USING (a, b) WHERE a = 'a' AND b = 'g' ORDER BY 1;

-- With one class, floats give n r squared, and a category and a float n times the correlation ratio.
CREATE VIEW floats AS SELECT x, x * x + normal('y', i) AS y, truth FROM planted;
SELECT a, b, near(residual, CASE b WHEN 'y' THEN (SELECT 1500 * corr(x, y) ^ 2 FROM floats) ELSE (
         SELECT 1500 * var_pop(mean) / var_pop(v) / 2
         FROM (SELECT v, avg(v) OVER (PARTITION BY truth) AS mean
               FROM floats, LATERAL (SELECT CASE a WHEN 'x' THEN x ELSE y END) v (v)) t) END, 1e-6)
FROM bayes.residuals(classes('floats', 1, '{"alpha": 0}'), (SELECT bayes.pair_counts(f) FROM floats f)) ORDER BY 1, 2;

-- A full covariance leaves nothing between floats.
SELECT a, b, residual < 1e-6 AS explained
FROM bayes.residuals(classes('floats', 2, '{"covariance": "full", "columns": ["x", "y"]}'), (SELECT bayes.pair_counts(f) FROM floats f));

-- False alarms under a true model: 20 samples of 600 rows, with three classes, six items of three states and two
-- floats. In "routed", b and c are put only to those who did not answer 0 to a, and d has gaps at random.
-- In "sparse" each item has four more states, of about four rows each.
-- In "echo" the model is false: b repeats a in a fifth of the rows.
CREATE TABLE samples AS
  SELECT sample, id, id % 200 AS home, exp(2.5 * uniform('w', id)) AS w, q[1] AS a, q[2] AS b, q[3] AS c, q[4] AS d, q[5] AS e, q[6] AS f,
         truth + normal('x', id) AS x, 2 * (truth % 2) + normal('y', id) AS y
  FROM generate_series(1, 20) sample, generate_series(600 * sample, 600 * sample + 599) id,
       LATERAL (SELECT pick('truth', id, 3) OFFSET 0) t (truth), LATERAL (
    SELECT array_agg(CASE WHEN uniform('sure' || q, id) < 0.6 THEN (truth + q) % 3 ELSE pick('q' || q, id, 3) END ORDER BY q)
    FROM generate_series(1, 6) q) answers (q);
CREATE TABLE trials AS
  SELECT name, s.* FROM samples s, unnest('{plain,routed,weighted,sparse,echo}'::text[]) name
  UNION ALL SELECT 'clustered', s.* FROM samples s, generate_series(1, 3) WHERE id % 600 < 200;
UPDATE trials SET b = CASE WHEN a > 0 THEN b END, c = CASE WHEN a > 0 THEN c END, d = CASE WHEN uniform('gap', id) > 0.2 THEN d END
WHERE name = 'routed';
CREATE FUNCTION rare(stream text, id int) RETURNS int RETURN CASE WHEN uniform('rare' || stream, id) < 0.025 THEN 3 + pick(stream, id, 4) END;
UPDATE trials SET a = coalesce(rare('a', id), a), b = coalesce(rare('b', id), b), c = coalesce(rare('c', id), c),
                  d = coalesce(rare('d', id), d), e = coalesce(rare('e', id), e), f = coalesce(rare('f', id), f) WHERE name = 'sparse';
UPDATE trials SET b = a WHERE name = 'echo' AND uniform('echo', id) < 0.2;
SELECT name, count(residual) AS pairs, avg((p_value < 0.05)::int) < 0.01 AS under_one_percent,
       avg(residual) BETWEEN 0.3 AND 1 AS usual_size, count(*) FILTER (WHERE a || b = 'ab' AND p_value < 0.05) >= 18 AS found
FROM (SELECT name, bayes.latent_class(t, 3, options || '{"restarts": 3, "intervals": false}') AS model, bayes.pair_counts(t, options) AS counts
      FROM trials t, LATERAL (SELECT '{"columns": ["a", "b", "c", "d", "e", "f", "x", "y"]}'::jsonb || CASE name
        WHEN 'weighted' THEN '{"sampling_weight": "w"}' WHEN 'clustered' THEN '{"cluster": "home"}' ELSE '{}'::jsonb END) o (options)
      GROUP BY name, sample) fits, bayes.residuals(model, counts)
GROUP BY 1 ORDER BY 1;

-- Two items that nobody answered together have no residual.
CREATE VIEW ballots AS SELECT CASE WHEN i > 750 THEN a END AS a, CASE WHEN i <= 750 THEN b END AS b, c, d, e, f FROM planted;
SELECT * FROM bayes.residuals(classes('ballots', 3), (SELECT bayes.pair_counts(r) FROM ballots r)) OFFSET 14;

-- Counts that do not match the model, and other models.
SELECT count(*) FROM bayes.residuals(:'model', (SELECT bayes.pair_counts(w, '{"exclude": ["f"]}') FROM whole w));
SELECT count(*) FROM bayes.residuals(:'model', (SELECT bayes.pair_counts(w, '{"sampling_weight": "n"}') FROM (SELECT *, 2 AS n FROM whole) w));
SELECT error_of(format('SELECT bayes.residuals(%L, (SELECT bayes.pair_counts(w, %L) FROM (%s) w))', :'model', options, source))
FROM (VALUES ('TABLE whole', '{"target": "a"}'), ('TABLE floats', '{}'), ('SELECT a, 99 AS g FROM whole', '{}'),
             ('SELECT a, g / 7.0::float8 AS g FROM whole', '{}')) v (source, options);
SELECT error_of(format($$SELECT bayes.residuals(bayes.naive_bayes(w, 'a'), %L) FROM whole w$$, :'counts'));
\i sql/include/end.sql
