-- Exact inference against enumeration, on random networks with gaps.
\i sql/include/begin.sql
\i sql/include/networks.sql

-- Every third network has impossible states. Nodes are assembled in a scrambled order.
CREATE TABLE net AS
SELECT seed, nodes, (SELECT bayes.assemble(n ORDER BY uniform(name, seed)) FROM unnest(nodes) n) AS model
FROM generate_series(1, 24) seed,
     LATERAL (SELECT random_network(seed, 2 + seed % 7, CASE seed % 3 WHEN 0 THEN 0.4 ELSE 0 END) OFFSET 0) r (nodes);
CREATE TABLE worlds AS SELECT seed, j.* FROM net, joint(nodes) j;
CREATE INDEX ON worlds (seed);
SELECT agree(seed::text, total, 1) FROM (SELECT seed, sum(p) AS total FROM worlds GROUP BY seed) t;

-- Evidence runs from complete to empty, and pays no heed to what is possible.
CREATE TABLE question AS
SELECT seed, i, name AS target, with_gaps(world, (i - 1) / 19.0, 100 * seed + i) AS evidence
FROM (SELECT seed, world, row_number() OVER (PARTITION BY seed ORDER BY uniform(world::text, k)) AS i
      FROM worlds, generate_series(1, 5) k) w
JOIN net USING (seed), LATERAL (SELECT (nodes[1 + i % cardinality(nodes)]).name) t
WHERE i <= 20;

SELECT agree(concat(seed, evidence), bayes.log_likelihood(model, evidence),
             CASE WHEN p > 0 THEN ln(p) ELSE '-Infinity' END),
       bool_or(p = 0) AS some_impossible
FROM question q JOIN net USING (seed),
     LATERAL (SELECT sum(p) FROM worlds WHERE seed = q.seed AND world @> evidence) w (p);

-- The target's own value is ignored, and impossible evidence gives NULL.
CREATE TABLE answer AS
SELECT q.*, jsonb_build_object('target', target) AS options, state,
       p / nullif(sum(p) OVER (PARTITION BY seed, i), 0) AS posterior
FROM question q, LATERAL (SELECT world ->> target, sum(p) FROM worlds
                          WHERE seed = q.seed AND world @> (evidence - target) GROUP BY 1) w (state, p);
SELECT agree(concat(seed, target, evidence), bayes.probability(model, evidence, state, options), posterior) AS probability,
       agree(concat(seed, target, evidence), (bayes.predict_proba(model, evidence, options) -> state)::float8, posterior) AS predict_proba
FROM answer JOIN net USING (seed);
SELECT agree(concat(seed, '/', i), chosen, best) AS predict FROM (
  SELECT seed, i, max(posterior) FILTER (WHERE state = bayes.predict(model, evidence, options)) AS chosen,
         max(posterior) AS best
  FROM answer JOIN net USING (seed) GROUP BY seed, i) a;

-- One call site meets many patterns of gaps in rows, with one model.
CREATE TYPE eight AS (v1 text, v2 text, v3 text, v4 text, v5 text, v6 text, v7 text, v8 text);
SELECT bayes.assemble(n, 'v4') AS model FROM net, unnest(nodes) n WHERE seed = 13 \gset
SELECT agree(evidence::text, bayes.probability(:'model', jsonb_populate_record(NULL::eight, evidence), 'a'),
             (SELECT sum(p) FILTER (WHERE world ->> 'v4' = 'a') / sum(p) FROM worlds
              WHERE seed = 13 AND world @> (evidence - 'v4')))
FROM (SELECT with_gaps(world, 0.5, i) AS evidence FROM net, draws(nodes, 200) WHERE seed = 13 OFFSET 0) d;

\i sql/include/end.sql
