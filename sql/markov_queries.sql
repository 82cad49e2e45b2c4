-- Questions to a Markov network, against sums over its joint table.
\i sql/include/begin.sql

CREATE FUNCTION potential(name text, states text[], parents text[], cells float8[]) RETURNS bayes.node
RETURN ROW(name, 'categorical', states, parents, cells, '{}', '{}')::bayes.node;
CREATE FUNCTION written(nodes bayes.node[]) RETURNS bayes.model
RETURN ROW(1, 'markov_network', 'a', nodes, '{}')::bayes.model;
CREATE FUNCTION cells(stream text, n int) RETURNS float8[]
RETURN ARRAY(SELECT exp(normal(stream, i)) FROM generate_series(1, n) i);

-- A loop a-b-c-d, a clique of three on c-d, and f on its own.
CREATE TABLE m AS SELECT written(
  ARRAY(SELECT potential(v, CASE v WHEN 'b' THEN '{0,1,2}' ELSE '{0,1}' END::text[], '{}', cells(v, 2 + (v = 'b')::int))
        FROM unnest('{a,b,c,d,e,f}'::text[]) v) ||
  ARRAY[potential('b', '{}', '{a}', cells('ab', 6)), potential('c', '{}', '{b}', cells('bc', 6)),
        potential('a', '{}', '{d}', cells('da', 4)), potential('e', '{}', '{c,d}', cells('cde', 8))]) AS model;
CREATE TABLE worlds AS SELECT labels(w) AS world, w.*, x / sum(x) OVER () AS p
FROM (SELECT * FROM generate_series(0, 1) a, generate_series(0, 2) b, generate_series(0, 1) c,
                    generate_series(0, 1) d, generate_series(0, 1) e, generate_series(0, 1) f) w,
     exp(normal('a', a + 1) + normal('b', b + 1) + normal('c', c + 1) + normal('d', d + 1) + normal('e', e + 1) +
         normal('f', f + 1) + normal('ab', 3 * a + b + 1) + normal('bc', 2 * b + c + 1) + normal('da', 2 * d + a + 1) +
         normal('cde', 4 * c + 2 * d + e + 1)) x;
CREATE FUNCTION chance(evidence jsonb) RETURNS float8 RETURN (SELECT sum(p) FROM worlds WHERE world @> evidence);
CREATE TABLE cases AS SELECT evidence FROM generate_series(1, 40) i, LATERAL (
  SELECT coalesce(jsonb_object_agg(v, pick(v, i, 2)::text), '{}') FROM unnest('{b,c,d,e,f}'::text[]) v
  WHERE uniform('known' || v, i) < 0.4) e (evidence);

SELECT agree(evidence::text, bayes.log_likelihood(model, evidence), ln(chance(evidence))) AS log_likelihood,
       agree(evidence::text, bayes.probability(model, evidence, '1'), chance(evidence || '{"a": "1"}') / chance(evidence)) AS probability,
       bool_and(bayes.predict(model, evidence) = (chance(evidence || '{"a": "1"}') > chance(evidence) / 2)::int::text) AS predict,
       bool_and(bayes.most_probable(model, evidence) =
                (SELECT world FROM worlds WHERE world @> evidence ORDER BY p DESC LIMIT 1)) AS most_probable,
       agree(evidence::text, (SELECT sum(contribution * (2 * best::int - 1)) FROM bayes.explain(model, evidence)),
             ln(chance(evidence || '{"a": "1"}') / chance(evidence || '{"a": "0"}'))) AS explain
FROM m, cases;
SELECT agree(evidence::text, probability, chance(evidence || jsonb_build_object(variable, state)) / chance(evidence)) AS marginals
FROM m, cases, bayes.posterior(model, evidence);
SELECT agree(states::text, probability, chance(states || '{"d": "1"}') / chance('{"d": "1"}')) AS joint
FROM m, bayes.posterior(model, '{"d": 1}', '{"variables": ["b", "e", "f"], "joint": true}');
SELECT near(bayes.log_likelihood(model, '{"b": [0, 2]}'), ln(1 - chance('{"b": "1"}'))) AS soft FROM m;
SELECT agree(variable, probability, chance(given || jsonb_build_object(variable, state)) / chance(given)) AS tables
FROM m, bayes.tables(model);
SELECT labels(bayes.impute(model, t)) = (SELECT world FROM worlds WHERE c = 1 ORDER BY p DESC LIMIT 1) AS impute
FROM m, (SELECT NULL::int AS a, NULL::int AS b, 1 AS c, NULL::int AS d, NULL::int AS e, NULL::int AS f) t;
SELECT near((bayes.evaluate(model, t)->>'log_loss')::float8, avg(-ln(chance(labels(t)) / chance(labels(t) - 'a')))) AS evaluate
FROM m, (SELECT a, b, c, d, e, f FROM worlds) t;

-- Draws.
SELECT agree(variable, probability, chance(jsonb_build_object('e', '1', variable, state)) / chance('{"e": "1"}'), 0.02) AS gibbs
FROM m, bayes.posterior(model, '{"e": 1}', '{"method": "gibbs", "variables": ["a", "b"]}');
SELECT method, agree(pair::text, n / 5000.0, chance(pair), 0.025)
FROM (SELECT method, draw - '{a,b,f}'::text[], count(*) FROM m, unnest('{exact,gibbs}'::text[]) method,
      bayes.sample(model, 5000, jsonb_build_object('method', method)) draw GROUP BY 1, 2) s (method, pair, n)
GROUP BY 1 ORDER BY 1;

-- Drivers, by enumeration and from draws.
SELECT variable, near(e.information, (SELECT sum(p * ln(chance(jsonb_build_object('a', world->'a', variable, world->variable)) /
         chance(jsonb_build_object('a', world->'a')) / chance(jsonb_build_object(variable, world->variable)))) FROM worlds)) AS alone,
       near(e.conditional_information, (SELECT sum(p * ln(p * chance(world - 'a' - variable) /
         chance(world - 'a') / chance(world - variable))) FROM worlds)) AS given_others,
       abs(s.conditional_information - e.conditional_information) <= 4 * s.standard_error + 1e-12 AS drawn
FROM m, bayes.drivers(model) e JOIN bayes.drivers(model, '{"samples": 47}') s USING (variable) ORDER BY 1;

-- The graph. Knowing e opens no path, as it would if e were a child.
SELECT bayes.structure(model), bayes.markov_blanket(model, 'c'), (bayes.summary(model)).parameters FROM m;
SELECT string_agg(parent || '-' || child, ' ') FROM m, bayes.edges(model);
SELECT x, y, given, bayes.d_separated(model, x, y, given)
FROM m, (VALUES ('a', 'c', '{b}'::text[]), ('a', 'c', '{b,d}'), ('a', 'c', '{b,d,e}'), ('b', 'd', '{a}'),
                ('b', 'd', '{a,c}'), ('a', 'e', '{c}'), ('a', 'f', '{}')) q (x, y, given);
SELECT bayes.export(model, 'dot') ~ '^graph.*--' AS dot, bayes.export(model, 'mermaid') !~ '-->' AS mermaid,
       bayes.export(model, 'svg') ~ '&#8212;' AS svg FROM m;
CREATE TABLE learnt AS SELECT bayes.markov_network(t, '[["c", "d", "e"]]', '{"weight": "p"}') AS model
FROM (SELECT c, d, e, p FROM worlds) t;
SELECT agree(parent || child, weight, (SELECT sum(p * ln(chance(jsonb_build_object(parent, world->parent, child, world->child)) /
  chance(jsonb_build_object(parent, world->parent)) / chance(jsonb_build_object(child, world->child)))) FROM worlds)) AS edge_weights
FROM learnt, bayes.edges(model);

-- A chain of 1,500 has a normaliser past the largest double. A frustrated loop has one below the least.
SELECT near(bayes.log_likelihood(model, '{"a": 0, "a1": 0}'), ln(0.5 / 1.9)) AS long_chain
FROM (SELECT written(
  ARRAY(SELECT potential(concat('a', nullif(i, 0)), '{0,1}', '{}', '{1,1}') FROM generate_series(0, 1500) i) ||
  ARRAY(SELECT potential('a' || i, '{}', ARRAY[concat('a', nullif(i - 1, 0))], '{1e300,9e299,9e299,1e300}')
        FROM generate_series(1, 1500) i)) OFFSET 0) m (model);
SELECT near(bayes.log_likelihood(model, '{"a": 0, "b": 0, "c": 1}'), -ln(6)) AS frustrated
FROM (SELECT written(ARRAY(SELECT potential(v, '{0,1}', '{}', '{1,1}') FROM unnest('{a,b,c}'::text[]) v) ||
  ARRAY(SELECT potential(x, '{}', ARRAY[y], '{1e-250,1,1,1e-250}')
        FROM unnest('{a,b,c}'::text[], '{b,c,a}'::text[]) e (x, y), generate_series(1, 3)))) m (model);

-- What has no meaning without directions.
SELECT error_of(format('SELECT %s FROM learnt', call)) FROM (VALUES
  ($$bayes.posterior(model, '{}', '{"do": {"c": 1}}')$$), ($$bayes.sample(model, 1, '{"do": {"c": 1}, "method": "gibbs"}')$$),
  ($$bayes.posterior(model, '{}', '{"method": "likelihood_weighting"}')$$), ($$bayes.export(model, 'bif')$$),
  ($$bayes.merge(model)$$), ($$(SELECT bayes.assemble(n) FROM unnest((model).nodes) n)$$), ($$bayes.boundary(model)$$)) c (call);
SELECT error_of($$SELECT bayes.em(t, '{"c": []}', jsonb_build_object('fixed', to_jsonb((model).nodes[:1])))
                  FROM (SELECT c FROM worlds) t, learnt$$);

-- Bad values.
SELECT error_of(format('SELECT bayes.log_likelihood(%L, %L)', written(potential('a', '{0,1}', '{}', '{1,0}') || nodes), '{}'))
FROM (VALUES (ARRAY[potential('b', '{0,1}', '{}', '{1,-1}')]), (ARRAY[potential('b', '{0,1}', '{}', '{1,NaN}')]),
  (ARRAY[potential('b', '{0,1}', '{}', '{0,0}')]), (ARRAY[potential('b', '{0,1}', '{}', '{1e300,1e-300}')]),
  (ARRAY[potential('b', '{}', '{}', '{}')]), (ARRAY[potential('b', '{0,1}', '{a}', '{1,1,1,1}')]),
  (ARRAY[potential('a', '{}', '{a}', '{1,1,1,1}')]), (ARRAY[potential('a', '{}', '{}', '{0,1}')]),
  (ARRAY[ROW('x', 'gaussian', '{}', '{}', '{0,1}', '{}', '{}')::bayes.node])) b (nodes);
\i sql/include/end.sql
