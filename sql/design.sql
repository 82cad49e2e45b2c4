-- Sample designs. Standard errors are worked out again in SQL, from the rows and the textbook formulas.
\i sql/include/begin.sql

-- Three strata with four, five and six clusters, whose numbers start again in each stratum.
CREATE TABLE s WITH (parallel_workers = 2) AS
SELECT i, stratum, psu, 20 AS population, chr(97 + pick('g', i, 2)) AS g, psu <> 2 AND i % 3 > 0 AS chosen,
       10 + 2 * normal('psu', 10 * stratum + psu) + normal('x', i) AS x, 1 + 3 * uniform('w', i) * stratum AS w
FROM generate_series(1, 900) i, LATERAL (SELECT 1 + i % 3 AS stratum, 1 + pick('c', i, 4 + i % 3) AS psu) d;
CREATE FUNCTION t975(freedom int) RETURNS float8 IMMUTABLE
RETURN ('{"7": 2.364624251592785, "12": 2.178812829667228, "14": 2.144786687917804, "897": 1.962612168494621}'::jsonb ->> freedom::text)::float8;
CREATE FUNCTION half(model bayes.model) RETURNS float8 STABLE
RETURN (SELECT (upper - lower) / 2 FROM bayes.tables(model) WHERE variable = 'x' AND given = '{"g": "a"}');
CREATE FUNCTION learnt(options jsonb, source text DEFAULT 's', OUT model bayes.model) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$SELECT (m).* FROM (SELECT bayes.naive_bayes(r, 'g', $1) FROM %s r OFFSET 0) learnt (m)$q$, source)
  INTO model USING '{"columns": ["x"], "sampling_weight": "w"}' || options;
END $$;

-- The standard error of the mean of x where g is "a". A cluster is a unit; "sampled" is its stratum's fraction.
CREATE FUNCTION by_hand(unit text, stratum text DEFAULT 'stratum', inside text DEFAULT 'true', sampled text DEFAULT '0',
                        OUT error float8) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($q$
    WITH r AS (SELECT %s AS unit, %s AS h, x, w * (g = 'a' AND %s)::int AS w FROM s),
         whole AS (SELECT sum(w * x) / sum(w) AS mean, sum(w) AS weight FROM r),
         units AS (SELECT h, sum(w * (x - mean) / weight) AS z FROM r, whole GROUP BY h, unit),
         strata AS (SELECT count(*) AS n, coalesce(count(*) * var_samp(z), sum(z) ^ 2) AS variance FROM units GROUP BY h)
    SELECT sqrt(sum((1 - %s) * variance)) FROM strata$q$, unit, stratum, inside, sampled) INTO error;
END $$;

SELECT agree(name, half(learnt(options::jsonb)) / t975(freedom), error, 1e-7) FROM (VALUES
  ('clusters in strata', '{"strata": "stratum", "cluster": "psu"}', 12, by_hand('psu')),
  ('strata', '{"strata": "stratum"}', 897, by_hand('i')),
  ('a finite population', '{"strata": "stratum", "cluster": "psu", "fpc": "population"}', 12, by_hand('psu', sampled => 'n / 20.0')),
  ('a subgroup', '{"strata": "stratum", "cluster": "psu", "subgroup": "chosen"}', 7, by_hand('psu', inside => 'chosen'))
) v (name, options, freedom, error);

-- A weight of zero keeps a row's cluster too. WHERE does not, and so gives another variance.
CREATE VIEW zeroed AS SELECT stratum, psu, g, x, w * chosen::int AS w FROM s;
CREATE VIEW filtered AS SELECT * FROM s WHERE chosen;
SELECT source, near(half(learnt('{"strata": "stratum", "cluster": "psu"}', source)) / t975(7), by_hand('psu', inside => 'chosen'), 1e-7) AS same
FROM unnest('{zeroed,filtered}'::text[]) source;

-- A stratum with one cluster.
CREATE VIEW lonely AS SELECT psu, g, x, w, CASE WHEN (stratum, psu) = (3, 6) THEN 4 ELSE stratum END AS stratum FROM s;
SELECT error_of($$SELECT half(learnt('{"strata": "stratum", "cluster": "psu"}', 'lonely'))$$);
SELECT near(half(learnt('{"strata": "stratum", "cluster": "psu", "single_cluster": "centre"}', 'lonely')) / 2.200985160091639,
            by_hand('psu', 'CASE WHEN (stratum, psu) = (3, 6) THEN 4 ELSE stratum END'), 1e-7) AS centred;

-- Replicates: the jackknife that leaves out each of the fifteen clusters.
SELECT format('CREATE VIEW replicated AS SELECT g, x, w, %s FROM s',
              string_agg(format('w * 15 / 14 * ((stratum, psu) <> (%s, %s))::int AS rep_%1$s%2$s', stratum, psu), ', ')) AS view
FROM (SELECT DISTINCT stratum, psu FROM s ORDER BY 1, 2) clusters \gset
:view;
WITH estimates AS (SELECT key, sum(value::float8 * x) / sum(value::float8) AS mean
                   FROM replicated r, jsonb_each_text(to_jsonb(r) - '{g,x}'::text[]) WHERE g = 'a' GROUP BY key),
     squares AS (SELECT sum((e.mean - whole.mean) ^ 2) FROM estimates e, estimates whole WHERE whole.key = 'w')
SELECT agree(options, half(learnt('{"replicate_weights": ["rep_*"]}' || options::jsonb, 'replicated')) / t975(14), sqrt(scale * sum), 1e-7)
FROM squares, (VALUES ('{"replicate_method": "jackknife"}', 14 / 15.0), ('{"replicate_method": "brr"}', 1 / 15.0),
                      ('{"replicate_method": "fay"}', 4 / 15.0), ('{"replicate_method": "bootstrap"}', 1 / 14.0),
                      ('{"replicate_scale": 0.3}', 0.3)) v (options, scale);

-- The design's columns are variables only where an option asks for them.
SELECT ARRAY(SELECT name FROM unnest((bayes.naive_bayes(r, 'g', '{"sampling_weight": "w", "replicate_weights": ["rep_*"], "replicate_scale": 1}')).nodes)) AS variables
FROM replicated r;
SELECT ARRAY(SELECT name FROM unnest((bayes.naive_bayes(s, 'stratum', '{"strata": "stratum", "cluster": "psu", "subgroup": "chosen",
                                                                        "exclude": ["i", "w", "population"]}')).nodes)) AS variables
FROM s;

-- Row order, workers, jsonb rows, and parts that cut across the clusters all give the same model.
CREATE TABLE designs AS
SELECT name, '{"columns": ["x", "chosen"], "sampling_weight": "w"}' || options::jsonb AS options
FROM (VALUES ('weights', '{}'), ('strata', '{"strata": "stratum"}'), ('clusters', '{"strata": "stratum", "cluster": "psu", "fpc": "population"}'),
             ('replicates', '{"replicate_weights": ["w", "i", "psu"], "replicate_method": "brr"}')) v (name, options);
CREATE TABLE whole AS SELECT name, bayes.naive_bayes(s, 'g', options) AS model FROM designs, s GROUP BY name;
SELECT name, (model).format, compare(model, (SELECT bayes.naive_bayes(s, 'g', options ORDER BY x) FROM s)) AS shuffled,
       compare(model, (SELECT bayes.merge(part) FROM (SELECT bayes.naive_bayes(s, 'g', options) AS part FROM s GROUP BY i % 7) parts)) AS merged,
       near(half(model), (SELECT half(bayes.naive_bayes(to_jsonb(s), 'g', options || '{"continuous": ["x"]}')) FROM s)) AS from_jsonb,
       compare((SELECT ARRAY(SELECT upper - lower FROM bayes.tables(bayes.naive_bayes(s, 'g', options || '{"bins": {"x": 2}}'))) FROM s),
               (SELECT ARRAY(SELECT upper - lower FROM bayes.tables(bayes.naive_bayes(s, 'g', options || jsonb_build_object('bins', jsonb_build_object('x', cuts))))) FROM s)) AS binned
FROM whole JOIN designs USING (name),
     LATERAL (SELECT meta -> 'cuts' AS cuts FROM unnest((SELECT (bayes.naive_bayes(s, 'g', options || '{"bins": {"x": 2}}')).nodes FROM s)) n WHERE n.name = 'x') c
ORDER BY name;
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET parallel_leader_participation = off;
SELECT name, compare(model, learnt(options)) AS in_parallel FROM whole JOIN designs USING (name) ORDER BY name;
RESET parallel_setup_cost; RESET parallel_tuple_cost; RESET parallel_leader_participation;

-- A frequency stands for that many rows of its stratum.
SELECT near((SELECT half(bayes.naive_bayes(r, 'g', '{"strata": "stratum", "weight": "n"}')) FROM (SELECT g, x, stratum, 1 + i % 2 AS n FROM s) r),
            (SELECT half(bayes.naive_bayes(r, 'g', '{"strata": "stratum"}')) FROM (SELECT g, x, stratum FROM s, generate_series(0, i % 2)) r)) AS same;

-- With weights alone, a subgroup whose weights are equal loses nothing to the spread of the others'.
SELECT agree(variable, a.upper - a.lower, b.upper - b.lower, 1e-3)
FROM bayes.tables((SELECT bayes.naive_bayes(r, 'g', '{"sampling_weight": "w", "alpha": 0}') FROM (SELECT g, x, chosen, CASE g WHEN 'a' THEN 50 ELSE w END AS w FROM s) r)) a
  JOIN bayes.tables((SELECT bayes.naive_bayes(r, 'g', '{"alpha": 0}') FROM (SELECT g, x, chosen FROM s) r)) b USING (variable, given)
WHERE given = '{"g": "a"}' AND a.state IS NOT DISTINCT FROM b.state;

-- Over 600 samples of 30 villages, 95% intervals cover a share of a half and a mean of zero.
CREATE TABLE villages AS
SELECT sample, village, shared + own > 0 AS yes, shared + own AS x, 1 + 4 * uniform('w', i) ^ 3 AS w
FROM generate_series(1, 600) sample, generate_series(1, 30) village, generate_series(1, 8) person,
     LATERAL (SELECT (sample * 30 + village) * 8 + person AS i) n, normal('shared', sample * 30 + village) shared, normal('own', i) own;
SELECT options, variable, avg((lower <= truth AND truth <= upper)::int) BETWEEN 0.93 AND 0.97 AS covers
FROM (SELECT options, bayes.network(v, '{"yes": [], "x": []}', options::jsonb) AS model
      FROM villages v, unnest(ARRAY['{"sampling_weight": "w", "cluster": "village"}', '{"sampling_weight": "w"}']) options GROUP BY sample, options) fits,
     bayes.tables(model), LATERAL (SELECT CASE variable WHEN 'yes' THEN 0.5 ELSE 0 END AS truth) t
WHERE state IS DISTINCT FROM 'false' GROUP BY options, variable ORDER BY options COLLATE "C", variable;

-- Mistakes.
CREATE VIEW faulty AS SELECT *, nullif(psu, 3) AS gappy, ARRAY[psu] AS list, 3 AS three, -w AS negative FROM s;
SELECT options, error_of(format($$SELECT half(learnt(%L, 'faulty'))$$, options)) FROM (VALUES
  ('{"cluster": "PSU"}'), ('{"cluster": "gappy"}'), ('{"strata": "list"}'), ('{"cluster": "psu", "fpc": "stratum"}'),
  ('{"cluster": "psu", "fpc": "three"}'), ('{"cluster": "three"}'), ('{"subgroup": "psu"}'), ('{"replicate_weights": ["i", "psu"]}'),
  ('{"replicate_weights": ["i"], "replicate_scale": 1}'), ('{"replicate_weights": ["i", "negative"], "replicate_scale": 1}'),
  ('{"replicate_weights": ["i", "psu"], "replicate_scale": 1, "cluster": "psu"}')) v (options);
SELECT error_of($$SELECT bayes.merge(model) FROM whole WHERE name IN ('strata', 'clusters')$$);
\i sql/include/end.sql
