-- Crosstabs. The figures in VALUES are from R 4 and its survey package, on these same rows.
\i sql/include/begin.sql

CREATE TABLE s AS
SELECT i, stratum, psu, 10 * stratum + psu AS unit, chr(97 + g) AS g, 1 + 3 * uniform('w', i) * stratum AS w,
       CASE WHEN i % 17 > 0 THEN least(1 + pick('q', i, 4) + pick('lean', 10 * stratum + psu, 2) * (g = 2)::int, 4) END AS q,
       CASE WHEN g = 0 THEN pick('z', i, 2) ELSE pick('z', i, 20) % 19 / 9 END AS sparse,
       10 + 2 * normal('psu', 10 * stratum + psu) + normal('x', i) + 0.3 * (g = 1)::int AS x,
       array_remove(ARRAY[CASE WHEN uniform('tv', i) < 0.3 + 0.06 * g THEN 'tv' END,
                          CASE WHEN uniform('web', i) < 0.6 THEN 'web' END], NULL) AS media
FROM generate_series(1, 600) i,
     LATERAL (SELECT 1 + i % 3 AS stratum, 1 + pick('c', i, 4 + i % 3) AS psu, pick('g', i, 3) AS g) d;

SELECT format('CREATE VIEW replicated AS SELECT s.*, %s FROM s',
              string_agg(format('w * 15 / 14 * (unit <> %s)::int AS rep_%1$s', unit), ', '))
FROM (SELECT DISTINCT unit FROM s) units \gexec

CREATE TABLE models AS
SELECT design, bayes.naive_bayes(r, 'g', options || '{"columns": ["q", "sparse", "x", "media"], "sets": ["media"]}') AS model
FROM replicated r, (VALUES
  ('simple', '{}'::jsonb), ('weights', '{"sampling_weight": "w"}'),
  ('strata', '{"sampling_weight": "w", "strata": "stratum"}'),
  ('clusters', '{"sampling_weight": "w", "strata": "stratum", "cluster": "psu"}'),
  ('replicates', '{"sampling_weight": "w", "replicate_weights": ["rep_*"], "replicate_method": "jackknife"}')) d (design, options)
GROUP BY design;
CREATE FUNCTION m(text) RETURNS bayes.model RETURN (SELECT model FROM models WHERE design = $1);
CREATE TABLE cells AS
SELECT design, given ->> 'g' AS g, c.* FROM models, bayes.crosstab(model, '{"nets": {"q": {"top": [3, 4]}}}') c;

-- svyby, svychisq and Wald's test; chisq.test and oneway.test for the simple sample. "sparse" has an empty cell.
SELECT agree(label, c.estimate, r.estimate) AS estimates, agree(label, c.standard_error, r.error) AS errors,
       agree(label, ln(c.p_value), ln(r.p), 1e-6) AS tests
FROM (VALUES
  ('weights', 'q', 'top', 0.7136915381, 0.03799995614, 2.493886e-07),
  ('weights', 'sparse', '1', 0.510581764, 0.04097676954, 0.01551537),
  ('weights', 'x', NULL, 9.742936874, 0.1939025444, 0.04049191),
  ('weights', 'media', 'tv', 0.4637079011, 0.04094118365, 0.02250836),
  ('strata', 'q', 'top', 0.7136915381, 0.03801493848, 2.52358e-07),
  ('strata', 'sparse', '1', 0.510581764, 0.04104468263, 0.01549695),
  ('strata', 'x', NULL, 9.742936874, 0.1921414204, 0.04079734),
  ('strata', 'media', 'tv', 0.4637079011, 0.0409966617, 0.02277595),
  ('clusters', 'q', 'top', 0.7136915381, 0.07050973945, 0.0060494),
  ('clusters', 'sparse', '1', 0.510581764, 0.05072480686, 0.0644225),
  ('clusters', 'x', NULL, 9.742936874, 0.5997115062, 0.07223802),
  ('clusters', 'media', 'tv', 0.4637079011, 0.04328577642, 0.1124616),
  ('replicates', 'q', 'top', 0.7136915381, 0.06782640738, 0.003490227),
  ('replicates', 'sparse', '1', 0.510581764, 0.04732438743, 0.0590196),
  ('replicates', 'x', NULL, 9.742936874, 0.6000422513, 0.07082954),
  ('replicates', 'media', 'tv', 0.4637079011, 0.04154439214, 0.1110121),
  ('simple', 'q', 'top', 0.722513089, 0.03239868826, 4.361686e-09),
  ('simple', 'x', NULL, 9.865398825, 0.1509085331, 0.00756768)
) r (design, variable, state, estimate, error, p), concat_ws(' ', design, variable) label, cells c
WHERE (c.design, c.variable, c.g) = (r.design, r.variable, 'c') AND c.state IS NOT DISTINCT FROM r.state;

-- Bases, totals and indices, from the rows.
SELECT agree(g, base, n) AS bases, agree(g, estimate, share) AS shares,
       agree(g, index, 100 * share / (SELECT sum(w * (q >= 3)::int) / sum(w) FROM s WHERE q IS NOT NULL)) AS indices
FROM (SELECT coalesce(g, ''), count(*), sum(w * (q >= 3)::int) / sum(w) FROM s WHERE q IS NOT NULL GROUP BY ROLLUP (g)) d (id, n, share)
  JOIN cells ON id = coalesce(g, '') AND design = 'clusters' AND state = 'top';

-- binom.test and t.test, at 90%.
SELECT variable, lower::numeric(8, 6), upper::numeric(8, 6), effective_base
FROM bayes.crosstab(m('simple'), '{"level": 0.9, "nets": {"q*": {"top": [3, 4]}}}')
WHERE given = '{"g": "c"}' AND (state = 'top' OR variable = 'x');

-- By svycontrast the pairs' p-values are 0.032 (b, c), 0.038 (a, b) and 0.74. Holm makes the first two 0.095.
SELECT level, given, differs_from
FROM unnest('{0.9,0.95}'::float8[]) level, bayes.crosstab(m('clusters'), jsonb_build_object('level', level)) WHERE variable = 'x';
SELECT g, differs_from FROM cells WHERE design = 'simple' AND state = 'top';

-- A small column shows only its base, and is compared with no other. 0 of 3 is no different from 30%.
CREATE TABLE small AS
SELECT CASE WHEN i <= 3 THEN 'few' WHEN i <= 103 THEN 'low' ELSE 'high' END AS g, i > 3 AND i % 10 < 3 + 4 * (i > 103)::int AS yes
FROM generate_series(1, 203) i;
SELECT min_base, given, estimate::numeric(3, 2), upper::numeric(3, 2), base, index::int, differs_from
FROM unnest('{3,4}'::int[]) min_base,
     bayes.crosstab((SELECT bayes.naive_bayes(t, 'g') FROM small t), jsonb_build_object('min_base', min_base))
WHERE variable = 'yes' AND state = 'true';

-- A network nests its columns.
SELECT agree(given::text, estimate, (SELECT avg(x) FROM s WHERE to_jsonb(s) @> (given - 'stratum') AND stratum::text = coalesce(given ->> 'stratum', stratum::text)))
FROM bayes.crosstab((SELECT bayes.network(s, '{"x": ["g", "stratum"]}') FROM s)) WHERE variable = 'x';

-- Of 300 samples in 30 clusters, in which the columns do not differ, 95% should cover and 5% find a difference.
CREATE TABLE repeated AS
SELECT c.* FROM (
  SELECT bayes.naive_bayes(t, 'g', '{"cluster": "psu", "sampling_weight": "w", "exclude": ["sample"]}') AS model FROM (
    SELECT sample, psu, i % 3 AS g, 1 + i % 4 AS w, lean + (hashint8(10000 * sample + 100 * psu + i) / 2.0 ^ 31)::float8 > 0 AS yes
    FROM (SELECT sample, psu, uniform('lean', 100 * sample + psu) - 0.5 AS lean
          FROM generate_series(1, 300) sample, generate_series(1, 30) psu OFFSET 0) clusters, generate_series(1, 24) i) t
  GROUP BY sample) samples, bayes.crosstab(model) c
WHERE variable = 'yes' AND state = 'true' AND given <> '{}';
SELECT avg((0.5 BETWEEN lower AND upper)::int)::numeric(3, 2) AS covered, avg((p_value < 0.05)::int)::numeric(3, 2) AS rejected,
       avg((differs_from <> '[]')::int)::numeric(3, 2) AS marked FROM repeated;

-- Models that version 1.0 stored.
CREATE TABLE stored (name text, model bayes.model);
\copy stored FROM 'sql/format1/models.tsv'
CREATE TABLE people (id int, code text, seen text, y text, a text, b text, day date, k int, x float8,
  z float8, share float8, said text[], ticks text[], path text[], levels float8[], n int, w float8);
\copy people FROM 'sql/format1/people.tsv'
-- One design effect serves for all: Kish's effective size is 36.5 ^ 2 / 53.25 for the 30 rows.
SELECT agree(state, estimate, hits / weight) AS estimates,
       agree(state, standard_error, sqrt(estimate * (1 - estimate) / weight * 53.25 / 36.5 * 30 / 29)) AS errors
FROM bayes.crosstab((SELECT model FROM stored WHERE name = 'naive_bayes')), LATERAL (
  SELECT coalesce(sum(w) FILTER (WHERE a = state), 0) AS hits, sum(w) AS weight FROM people
  WHERE a IS NOT NULL AND y = coalesce(given ->> 'y', y)) counted
WHERE variable = 'a';

-- Memory is the clusters times the cells, and is checked before it is taken.
SET bayes.max_memory = '8MB';
SELECT error_of($$SELECT bayes.crosstab(bayes.naive_bayes(t, 'g', '{"cluster": "c", "categorical": ["g", "q"]}'))
  FROM (SELECT i % 1000 AS c, i % 50 AS g, i % 97 AS q FROM generate_series(1, 5000) i) t$$) ~ 'clusters would need' AS refused;
RESET bayes.max_memory;

-- The design's columns may come first or last.
SELECT compare(bayes.naive_bayes(early, 'g', options), bayes.naive_bayes(late, 'g', options))
FROM (SELECT psu, g, q, x, i FROM s) early JOIN (SELECT g, q, x, i, psu FROM s) late USING (i),
     CAST('{"cluster": "psu", "exclude": ["i"]}' AS jsonb) options;

SELECT error_of(format('SELECT bayes.crosstab(m(''simple''), %L)', options)) FROM unnest(ARRAY[
  '{"nets": {"qq": {"top": [4]}}}', '{"nets": {"z*": {"top": [4]}}}', '{"nets": {"q": {"top": [9]}}}', '{"nets": {"q": [3, 4]}}',
  '{"nets": {"q": {"top": []}}}', '{"nets": {"q": {"4": [3, 4]}}}', '{"nets": {"x": {"top": [4]}}}',
  '{"nets": {"media": {"any": ["tv", "web"]}}}', '{"min_base": -1}', '{"level": 95}']) options;
SELECT error_of($$SELECT bayes.crosstab(model) FROM stored WHERE name = 'tan'$$);

\i sql/include/end.sql
