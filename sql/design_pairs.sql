-- Pairs of columns under a sample design: related, and the tables of trees.
\i sql/include/begin.sql
SET client_min_messages = error;

-- Three strata with four, five and six clusters. The people of a cluster are alike in a, b and x.
CREATE TABLE s WITH (parallel_workers = 2) AS
SELECT i, stratum, psu, chr(97 + pick('g', i, 2)) AS g, psu <> 2 AND i % 3 > 0 AS chosen, a, b,
       CASE WHEN i % 11 > 0 THEN chr(100 + pick('d', i, 2) + a::int) END AS d,
       x, x + normal('y', i) AS y, 1 + 3 * uniform('w', i) * stratum AS w
FROM generate_series(1, 900) i, LATERAL (SELECT 1 + i % 3 AS stratum, 1 + pick('c', i, 4 + i % 3) AS psu) c,
     LATERAL (SELECT normal('a', i) + normal('psu a', 10 * stratum + psu) > 0 AS a) a,
     LATERAL (SELECT a::int + normal('b', i) + normal('psu b', 10 * stratum + psu) > 0.5 AS b,
                     a::int + normal('x', i) + normal('psu x', 10 * stratum + psu) AS x) b;
SELECT format('CREATE VIEW replicated AS SELECT s.*, %s FROM s',
              string_agg(format('w * 15 / 14 * ((stratum, psu) <> (%s, %s))::int AS rep_%1$s%2$s', stratum, psu), ', ')) AS view
FROM (SELECT DISTINCT stratum, psu FROM s ORDER BY 1, 2) clusters \gset
:view;
CREATE TABLE designs AS
SELECT name, '{"sampling_weight": "w"}' || options::jsonb AS options
FROM (VALUES ('weights', '{}'), ('strata', '{"strata": "stratum"}'), ('clusters', '{"strata": "stratum", "cluster": "psu"}'),
             ('subgroup', '{"strata": "stratum", "cluster": "psu", "subgroup": "chosen"}'),
             ('replicates', '{"replicate_weights": ["rep_*"], "replicate_method": "jackknife"}')) v (name, options);
CREATE FUNCTION factor(counts bayes.counts) RETURNS float8 STABLE RETURN (SELECT log_bayes_factor FROM bayes.related(counts));

-- The factor is that of a simple random sample, smaller by the design effect and for few degrees of freedom.
-- Each effect is from R's survey package: svymean(deff = "replace") of the product of the two centred columns.
WITH pairs AS (
  SELECT name, other, effect, freedom, jsonb_build_object('columns', ARRAY['a', other]) AS columns, options
  FROM designs JOIN (VALUES
    ('weights', 'b', 1.3084392252, NULL),
    ('strata', 'b', 1.3090607726, NULL),
    ('clusters', 'b', 12.8569527923, 12),
    ('replicates', 'b', 11.7422984018, 14),
    ('weights', 'x', 1.3651601821, NULL),
    ('strata', 'x', 1.3653611276, NULL),
    ('clusters', 'x', 10.8950544212, 12),
    ('replicates', 'x', 9.9506301955, 14)
  ) v (name, other, effect, freedom) USING (name)),
counted AS (SELECT *, (SELECT bayes.pair_counts(r, options || columns) FROM replicated r) AS counts FROM pairs),
sizes AS (SELECT name, other, columns, counts, least(900 / effect, 900) * coalesce(ln(1 + ratio) / ratio, 1) AS size
          FROM counted, bayes.chow_liu_edges(counts) e, LATERAL (SELECT 2 * least(900 / effect, 900) * e.weight / freedom AS ratio) r)
SELECT agree(name || ' ' || other, factor(counts),
             (SELECT factor(bayes.pair_counts(r, columns || '{"weight": "n"}'))
              FROM (SELECT a, b, x, size * w / sum(w) OVER () AS n FROM s) r), 1e-7)
FROM sizes;

-- A tree's intervals are those of a network with the same edges, under every design.
CREATE FUNCTION structure(model bayes.model) RETURNS jsonb STABLE
RETURN (SELECT jsonb_object_agg(name, to_jsonb(parents)) FROM unnest((model).nodes));
CREATE FUNCTION widths(model bayes.model) RETURNS TABLE (cell text, width float8) STABLE LANGUAGE sql
AS $$SELECT concat_ws(' ', variable, state, given), upper - lower FROM bayes.tables(model) WHERE upper IS NOT NULL$$;
UPDATE designs SET options = options || '{"columns": ["g", "a", "b", "d", "x", "y"]}';
CREATE TABLE trees AS
SELECT name, options, bayes.tan(r, 'g', options) AS tan, bayes.chow_liu(r, options) AS chow_liu,
       bayes.pair_counts(r, options || '{"target": "g"}') AS counts
FROM designs, replicated r GROUP BY name, options;
CREATE TABLE networks AS
SELECT name, tree, (SELECT bayes.network(r, structure(tree), options - 'columns') FROM replicated r) AS network
FROM trees, unnest(ARRAY[tan, chow_liu]) WITH ORDINALITY u, LATERAL (SELECT CASE ordinality WHEN 1 THEN tan ELSE chow_liu END AS tree) t;
SELECT name, agree(cell, t.width, n.width, 1e-7)
FROM networks, LATERAL widths(tree) t JOIN LATERAL widths(network) n USING (cell)
WHERE cell !~ '^g' -- TAN smooths its classes less
  AND (name <> 'weights' OR cell !~ '^[xy]') -- and a tree pools the variances of a number
GROUP BY name ORDER BY name;

-- Row order, parts that cut across the clusters, fit and workers all give the same.
SELECT name, compare(counts, (SELECT bayes.pair_counts(r, options || '{"target": "g"}' ORDER BY x) FROM replicated r)) AS shuffled,
       compare(counts, (SELECT bayes.merge(part) FROM (
         SELECT bayes.pair_counts(r, options || '{"target": "g"}') AS part FROM replicated r GROUP BY d, i % 2) parts)) AS merged,
       compare(ARRAY(SELECT width FROM widths(tan)), ARRAY(SELECT width FROM widths(bayes.fit(counts)))) AS fitted
FROM trees ORDER BY name;
CREATE FUNCTION counted(options jsonb, OUT counts bayes.counts) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'SELECT (c).* FROM (SELECT bayes.pair_counts(r, $1) FROM replicated r OFFSET 0) counted (c)' INTO counts USING options;
END $$;
SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET parallel_leader_participation = off;
SELECT name, compare(counts, counted(options || '{"target": "g"}')) AS in_parallel FROM trees ORDER BY name;
RESET parallel_setup_cost; RESET parallel_tuple_cost; RESET parallel_leader_participation;

-- So do jsonb rows, and bins that are learnt rather than given.
SELECT name, near(factor(counted(options || '{"columns": ["a", "x"]}')),
                  (SELECT factor(bayes.pair_counts(to_jsonb(r), options || '{"columns": ["a", "x"], "continuous": ["x"]}')) FROM replicated r)) AS from_jsonb,
       (SELECT compare(ARRAY(SELECT width FROM widths(tree)),
                       (SELECT ARRAY(SELECT width FROM widths(bayes.chow_liu(r, options || jsonb_build_object('columns', '{a,x}'::text[], 'bins', bins)))) FROM replicated r))
        FROM (SELECT bayes.chow_liu(r, options || '{"columns": ["a", "x"], "bins": {"x": 2}}') AS tree FROM replicated r) t,
             jsonb_build_object('x', (node(tree, 'x')).meta -> 'cuts') bins) AS binned
FROM designs ORDER BY name;

-- With weights alone and over ten columns, the squared weights of pairs are estimated. That changes little.
CREATE VIEW wide AS SELECT g, a, b, d, x, w, i % 2 AS e1, i % 3 AS e2, i % 4 AS e3, i % 5 AS e4, i % 7 AS e5, psu, chosen FROM s;
SELECT agree(a || ' ' || b, estimated.log_bayes_factor, exact.log_bayes_factor, 0.15)
FROM bayes.related((SELECT bayes.pair_counts(r, '{"sampling_weight": "w"}') FROM wide r)) estimated
  JOIN bayes.related(counted('{"sampling_weight": "w", "columns": ["g", "a", "b", "d", "x"]}')) exact USING (a, b);
SELECT agree(cell, t.width / n.width, 1, 0.1)
FROM (SELECT bayes.tan(r, 'g', '{"sampling_weight": "w"}') AS tree FROM wide r) tan,
     LATERAL (SELECT bayes.network(r, structure(tree), '{"sampling_weight": "w"}') AS network FROM wide r) net,
     LATERAL widths(tree) t JOIN LATERAL widths(network) n USING (cell)
WHERE cell ~ '^[abd] ';

-- 400 samples of 30 villages. A coin and a die are thrown for each village; "echo" repeats "yes" four times in five.
CREATE TABLE villages AS
SELECT sample, village, coin, die, level, yes, yes = (uniform('echo', i) < loyalty) AS echo, 1 + 4 * uniform('w', i) ^ 3 AS w
FROM (SELECT sample, village, v, pick('coin', v, 2) AS coin, pick('die', v, 4) AS die, normal('level', v) AS level,
             uniform('share', v) AS share, 0.6 + 0.4 * uniform('loyalty', v) AS loyalty
      FROM generate_series(1, 400) sample, generate_series(1, 30) village, LATERAL (SELECT sample * 30 + village AS v) n OFFSET 0) d,
     generate_series(v * 10, v * 10 + 9) i, LATERAL (SELECT uniform('yes', i) < share AS yes OFFSET 0) y;
CREATE TABLE samples AS
SELECT design, bayes.pair_counts(v, '{"sampling_weight": "w", "columns": ["coin", "die", "level", "yes", "echo"]}' || options::jsonb) AS counts,
       bayes.chow_liu(v, '{"sampling_weight": "w", "columns": ["yes", "echo"], "root": "yes", "alpha": 0}' || options::jsonb) AS tree
FROM villages v, (VALUES ('given', '{"cluster": "village"}'), ('ignored', '{}')) d (design, options) GROUP BY sample, design;
-- A sound factor above 150 comes by chance less than once in 150 times.
SELECT design, (a, b) = ('yes', 'echo') AS truly_related,
       CASE WHEN avg((log_bayes_factor > 5)::int) < 1 / 150.0 THEN 'rarely' WHEN avg((log_bayes_factor > 5)::int) > 0.9 THEN 'mostly' ELSE 'often' END AS very_strong
FROM samples, bayes.related(counts) GROUP BY 1, 2 ORDER BY 1, 2;
SELECT design, avg((lower <= 0.8 AND 0.8 <= upper)::int) BETWEEN 0.93 AND 0.97 AS covers
FROM samples, bayes.tables(tree) WHERE variable = 'echo' AND state = given ->> 'yes' GROUP BY 1 ORDER BY 1;

-- A pair that only one cluster knows has no factor, and a stratum needs two clusters.
SELECT factor(bayes.pair_counts(r, '{"cluster": "psu"}')) FROM (SELECT psu, a, CASE psu WHEN 1 THEN b END AS b FROM s) r;
SELECT error_of($$SELECT factor(counted('{"strata": "psu", "cluster": "psu", "columns": ["a", "b"]}'))$$);

-- The memory for all clusters is checked first, and so are stored counts.
SET bayes.max_memory = '1MB';
SELECT error_of($$SELECT bayes.pair_counts(r, '{"cluster": "i"}') FROM (SELECT i, i % 20 AS a, i % 19 AS b FROM s) r$$);
RESET bayes.max_memory;
SELECT error_of(format('SELECT bayes.related(jsonb_populate_record(counts, %L)) FROM trees WHERE name = %L', jsonb_build_object('pairs', edited), name))
FROM trees, LATERAL (VALUES ((counts).pairs[2:]), ((counts).pairs[:cardinality((counts).pairs) - 6] || '{-1,0,0,0,0,0}'::float8[])) v (edited)
WHERE name = 'clusters';
RESET client_min_messages;
\i sql/include/end.sql
