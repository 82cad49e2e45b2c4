-- Fitting Markov networks: margins, methods, smoothing, gaps, weights and hidden variables.
\i sql/include/begin.sql

CREATE TABLE complete AS
SELECT a, b, c, CASE WHEN uniform('d', i) < 0.5 THEN (a + c) % 2 ELSE pick('D', i, 2) END AS d
FROM generate_series(1, 400) i, pick('a', i, 2) a,
     LATERAL (SELECT CASE WHEN uniform('b', i) < 0.5 THEN a ELSE pick('B', i, 3) END) b (b),
     LATERAL (SELECT CASE WHEN uniform('c', i) < 0.5 THEN b ELSE pick('C', i, 3) END) c (c);
CREATE TABLE gaps AS
SELECT CASE WHEN uniform('ga', i) > 0.2 THEN a END AS a, CASE WHEN uniform('gb', i) > 0.2 THEN b END AS b,
       CASE WHEN uniform('gc', i) > 0.2 THEN c END AS c, d
FROM (SELECT *, row_number() OVER (ORDER BY a, b, c, d) AS i FROM complete) t;
\set loop '''[["a", "b"], ["b", "c"], ["c", "d"], ["d", "a"]]'''
CREATE TABLE worlds AS SELECT DISTINCT labels(w) AS world
FROM (SELECT * FROM generate_series(0, 1) a, generate_series(0, 2) b, generate_series(0, 2) c, generate_series(0, 1) d) w;
CREATE FUNCTION chance(model bayes.model, evidence jsonb) RETURNS float8
RETURN exp(bayes.log_likelihood(model, evidence));

-- Each clique's margin is that of the rows and the imaginary rows. The largest table has 9 cells.
SELECT method, prior, agree(cell::text, chance(model, cell), (n + imaginary / cells) / (400 + imaginary), 1e-6)
FROM unnest('{scaling,gradient}'::text[]) method,
     (VALUES ('{"alpha": 0}'::jsonb, 0.0), ('{}', 1), ('{"ess": 50}', 50), ('{"alpha": 2}', 18)) p (prior, imaginary),
     LATERAL (SELECT bayes.markov_network(t, :loop, prior || jsonb_build_object('method', method, 'tolerance', 1e-13))
              FROM complete t WHERE method IS NOT NULL) m (model),
     (SELECT jsonb_strip_nulls(jsonb_build_object('a', a, 'b', b, 'c', c, 'd', d)), count(*),
             count(*) OVER (PARTITION BY grouping(a, b, c, d))
      FROM complete GROUP BY GROUPING SETS ((a, b), (b, c), (c, d), (d, a))) c (cell, n, cells)
GROUP BY 1, 2 ORDER BY 1, 2;

-- With gaps the methods agree, the objective never falls, and the recorded likelihood is the rows'.
CREATE TABLE fits AS SELECT method, bayes.markov_network(t, :loop,
  jsonb_build_object('method', method, 'tolerance', 1e-13, 'check_gradient', true)) AS model
FROM gaps t, unnest('{scaling,gradient}'::text[]) method GROUP BY method;
SELECT agree(world::text, chance(s.model, world), chance(g.model, world), 1e-6)
FROM worlds, fits s, fits g WHERE s.method = 'scaling' AND g.method = 'gradient';
SELECT method, converged, ((model).meta->>'gradient_error')::float8 < 1e-6 AS gradient,
       near(log_likelihood, (SELECT sum(bayes.log_likelihood(model, t)) FROM gaps t)) AS likelihood,
       (SELECT min(gain) > -1e-9 FROM (SELECT objective - lag(objective) OVER (ORDER BY iteration)
                                       FROM bayes.trace(model)) t (gain)) AS climbs
FROM fits, bayes.summary(model) ORDER BY 1;

-- A chain of cliques is the directed chain, whatever the gaps.
SELECT agree(world::text, chance(u, world), chance(d, world), 1e-6)
FROM worlds, (SELECT bayes.markov_network(t, '[["a", "b"], ["b", "c"], ["c", "d"]]', '{"alpha": 0, "tolerance": 1e-13}'),
                     bayes.em(t, '{"b": ["a"], "c": ["b"], "d": ["c"]}', '{"alpha": 0, "tolerance": 1e-13}')
              FROM gaps t) m (u, d);

-- Whole weights are repeated rows, and the order of the rows does not matter.
SELECT compare((w).nodes, (r).nodes, 'base', 1e-6) AS weights, r::text = o::text AS any_order,
       (SELECT sum(base) FROM bayes.tables(w) WHERE variable = 'd' AND given = '{}' AND state = '0')::int
         = (SELECT count(*) FROM (SELECT DISTINCT * FROM gaps) g) AS base
FROM (SELECT bayes.markov_network(t, :loop, '{"weight": "n"}') FROM (SELECT *, count(*) AS n FROM gaps GROUP BY a, b, c, d) t) w (w),
     (SELECT bayes.markov_network(t, :loop) FROM gaps t) r (r),
     (SELECT bayes.markov_network(t, :loop ORDER BY d DESC, c) FROM gaps t) o (o);

-- Free parameters, for variables of 2, 3, 3 and 2 states: 6, 6 + 2 + 4 + 2 + 1, 18 - 1, 18 + 12 - 6 - 1, 36 - 1.
SELECT cliques, (bayes.summary(bayes.markov_network(t, cliques))).parameters
FROM complete t, (VALUES ('[["a"], ["b"], ["c"], ["d"]]'::jsonb), (:loop), ('[["a", "b", "c"], ["a", "b", "d"]]'),
  ('[["a", "b", "c", "d"]]'), ('[["a", "b"], ["c", "b", "a"], ["b", "a"]]')) c (cliques)
GROUP BY cliques ORDER BY 2;

-- Two planted classes, 30 and 70 in a hundred, behind four questions; the weights are exact.
CREATE TABLE population AS
SELECT q1, q2, q3, q4, 1000 * (0.3 * 0.1 ^ yes * 0.9 ^ (4 - yes) + 0.7 * 0.8 ^ yes * 0.2 ^ (4 - yes)) AS n
FROM generate_series(0, 1) q1, generate_series(0, 1) q2, generate_series(0, 1) q3, generate_series(0, 1) q4,
     LATERAL (SELECT q1 + q2 + q3 + q4) y (yes);
SELECT method, ((model).meta->>'gradient_error')::float8 < 1e-6 AS gradient,
       ARRAY(SELECT probability::numeric(4, 3) FROM bayes.tables(model) WHERE variable = 'h' ORDER BY 1) AS classes,
       ARRAY(SELECT probability::numeric(4, 3) FROM bayes.tables(model) WHERE variable = 'q3' AND given ? 'h' ORDER BY 1) AS answers
FROM (SELECT method, bayes.markov_network(t, '[["h", "q1"], ["h", "q2"], ["h", "q3"], ["h", "q4"]]',
        '{"hidden": {"h": 2}, "weight": "n", "alpha": 0, "check_gradient": true}' || jsonb_build_object('method', method))
      FROM population t, unnest('{scaling,gradient}'::text[]) method GROUP BY method) m (method, model) ORDER BY 1;

-- Without smoothing, scaling rules out an empty cell. A constant column adds no parameters.
SELECT chance(model, '{"x": 1, "y": 2}') AS empty, near(chance(model, '{"x": 2, "y": 2}'), 0.5), (bayes.summary(model)).parameters
FROM (SELECT bayes.markov_network(t, '[["x", "y", "z"]]', '{"alpha": 0}')
      FROM (VALUES (1, 1, 0), (2, 1, 0), (2, 2, 0), (2, 2, 0)) t (x, y, z)) m (model);

SELECT error_of(format('SELECT bayes.markov_network(t, %L, %L) FROM (SELECT *, a + 0.5 AS x, NULL::text AS e FROM complete) t', cliques, options))
FROM (VALUES ('[]', '{}'), ('{"a": ["b"]}', '{}'), ('["a", "b"]', '{}'), ('[["a"], []]', '{}'), ('[["a", 1]]', '{}'),
  ('[["a", "a"]]', '{}'), ('[["a", "bb"]]', '{}'), ('[["a", "x"]]', '{}'), ('[["a", "e"]]', '{}'),
  ('[["a", "b"]]', '{"alpha": "auto"}'), ('[["a", "b"]]', '{"method": "hard"}'),
  ('[["a", "b"]]', '{"hidden": {"h": 2}}'), ('[["a", "b"]]', '{"target": "c"}')) b (cliques, options);
\i sql/include/end.sql
