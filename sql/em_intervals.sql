-- Intervals after EM, against R, against formulas that need no EM, and by simulation.
\i sql/include/begin.sql
\i sql/include/planted.sql
CREATE TABLE s AS SELECT * FROM planted(0, 800, 0.3);
CREATE FUNCTION error(model bayes.model, variable text, place int) RETURNS float8 IMMUTABLE
RETURN sqrt(((node(model, variable)).meta -> 'variances' ->> place)::float8);
CREATE FUNCTION fitted(options jsonb, k int DEFAULT 2) RETURNS bayes.model STABLE
RETURN (SELECT bayes.latent_class(s, k, '{"columns": ["a", "b", "c", "x"], "alpha": 0, "tolerance": 1e-14, "restarts": 2}' || options) FROM s);

-- In R: optimHess of the likelihood, and survey's svytotal of the scores times its inverse.
SELECT options, (m).meta ->> 'intervals' AS source, (m).meta -> 'freedom' AS freedom,
       agree(variable, error(m, variable, place), expected, 1e-5)
FROM (SELECT options, fitted(options) AS m, errors FROM (VALUES
  ('{}'::jsonb, '{0.02732732, 0.02259484, 0.03318810, 0.05865412, 0.09617141}'::float8[]),
  ('{"sampling_weight": "w"}', '{0.03844825, 0.02784260, 0.04048889, 0.08140806, 0.12555565}'),
  ('{"sampling_weight": "w", "strata": "stratum", "cluster": "psu"}', '{0.05097875, 0.03108479, 0.03923614, 0.08642039, 0.11991196}')
  ) v (options, errors) OFFSET 0) fits,
  unnest('{class, a, c, x, x}'::text[], '{0, 0, 2, 0, 1}'::int[], errors) e (variable, place, expected)
GROUP BY 1, 2, 3 ORDER BY 3;

-- poLCA estimates the information by the products of the scores, so it agrees only to a few percent.
SELECT agree(variable, error(m, variable, place) / expected, 1, 0.04)
FROM (SELECT fitted('{"columns": ["a", "b", "c", "d", "e"]}') AS m OFFSET 0) fit,
     (VALUES ('class', 0, 0.02734368), ('a', 0, 0.02300419), ('a', 2, 0.03282010), ('b', 0, 0.02117759), ('b', 2, 0.03512091),
             ('e', 0, 0.02167058), ('e', 2, 0.03497208)) v (variable, place, expected);

-- With a missing where b is known, P(a) = sum P(b) P(a | b), whose variance follows by the delta method.
-- The other columns make most rows open, and each axis then reads only some of them.
CREATE TABLE gappy AS SELECT CASE WHEN c OR b THEN a END AS a, b, CASE WHEN w < 0.9 THEN d END AS d, e FROM s;
WITH given AS (SELECT count(*) / 800.0 AS share, avg(a::int) AS p, count(a) AS n FROM gappy GROUP BY b)
SELECT near(error((SELECT bayes.em(g, '{"b": ["a"], "e": ["d"]}', '{"alpha": 0, "tolerance": 1e-15}') FROM gappy g), 'a', 0),
            sqrt(sum(share ^ 2 * p * (1 - p) / n) + (sum(share * p ^ 2) - sum(share * p) ^ 2) / 800), 1e-6) AS by_hand
FROM given;

-- A table that no gap touches has the intervals of its counts, and so has a chain with one class.
SELECT agree(variable, got.lower, counted.lower, 1e-6)
FROM bayes.tables((SELECT bayes.em(g, '{"b": ["a"], "e": []}') FROM gappy g)) got
JOIN bayes.tables((SELECT bayes.network(g, '{"e": []}') FROM gappy g)) counted USING (variable, state);
CREATE TABLE walks AS SELECT ARRAY[a, b, c, d, e]::text[] AS steps, psu FROM s;
SELECT agree(n.name, error(m, n.name, 0), sqrt(n.params[1] * n.params[2] / (n.counts[1] + n.counts[2])), 1e-6)
FROM (SELECT bayes.markov_mixture(steps, 1, '{"alpha": 0}') AS m FROM walks) fit, unnest((m).nodes) n WHERE cardinality(n.params) > 1;

-- With one hidden state, a sequence's steps are a cluster, and the share of a step is a plain mean.
SELECT near(error(m, (m).target, 0), (SELECT stddev(p) / sqrt(40) FROM (
              SELECT avg(a::int + b::int + c::int + d::int + e::int) / 5 AS p FROM s GROUP BY psu) clusters), 1e-7) AS hmm
FROM (SELECT bayes.hmm(w, 1, '{"alpha": 0, "cluster": "psu"}') AS m FROM walks w) fit;

-- Rows without gaps still follow the design, as a counting learner's do.
SELECT agree(given::text, got.upper - got.lower, counted.upper - counted.lower, 1e-6)
FROM bayes.tables((SELECT bayes.em(s, '{"x": ["a"]}', '{"columns": ["a", "x"], "cluster": "psu", "sampling_weight": "w"}') FROM s)) got
JOIN bayes.tables((SELECT bayes.network(s, '{"x": ["a"]}', '{"columns": ["a", "x"], "cluster": "psu", "sampling_weight": "w"}') FROM s)) counted
USING (variable, given) WHERE variable = 'x';

-- Structural EM ends with a fit that has them too.
CREATE VIEW holes AS SELECT CASE WHEN psu > 5 THEN a END AS a, CASE WHEN stratum > 0 THEN b END AS b FROM s;
SELECT options, (SELECT bayes.learn_network(h, options) FROM holes h).meta ->> 'intervals' AS source
FROM (VALUES ('{}'::jsonb), ('{"intervals": false}')) v (options);

-- Two items cannot identify two classes; the column beside them keeps its interval.
SELECT variable, count(*), count(lower) AS intervals
FROM bayes.tables((SELECT bayes.em(s, '{"a": ["h"], "b": ["h"], "c": []}', '{"hidden": {"h": 2}, "alpha": 0}') FROM s))
GROUP BY 1 ORDER BY 1;

-- A model without intervals says why.
SELECT options, (SELECT count(lower) FROM bayes.tables(fitted(options))) AS intervals
FROM (VALUES ('{"intervals": false}'::jsonb), ('{"method": "hard"}'), ('{"max_iterations": 2, "tolerance": 0}'),
             ('{"method": "variational", "alpha": 1}'), ('{"covariance": "tied"}'), ('{"equal_weights": true}')) v (options);
CREATE TABLE wide AS SELECT pick('a', i, 40) AS a, pick('b', i, 40) AS b, nullif(pick('c', i, 4), 0) AS c FROM generate_series(1, 500) i;
SELECT (SELECT count(lower) FROM bayes.tables(bayes_model))
FROM (VALUES ('{"b": ["a"], "a": ["c"]}'::jsonb), ('{"b": ["a", "c"]}')) v (structure),
     LATERAL (SELECT bayes.em(w, structure, '{"categorical": ["a", "b", "c"]}') FROM wide w) fit (bayes_model);
SELECT error_of($$SELECT bayes.naive_bayes(s, 'z', '{"columns": ["a"], "intervals": true}') FROM s$$);
\i sql/include/end.sql
