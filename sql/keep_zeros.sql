-- Option keep_zeros, and the warning without it.
\i sql/include/begin.sql
-- By hand: with c impossible, a and b are (3 + 1) / 6 and (1 + 1) / 6, with one free parameter. The
-- evidence is 3! 1! / 5! = 0.05, and the interval of b is that of Beta(2, 4): 0.053 to 0.716.
CREATE TABLE few AS SELECT unnest('{a,a,a,b}'::text[]) x;
\set few '{"states": {"x": ["a", "b", "c"]}, "init": {"x": [0.5, 0.5, 0]}, "keep_zeros": true}'
SELECT state, probability::numeric(4, 3), lower::numeric(4, 3), upper::numeric(4, 3)
FROM bayes.tables((SELECT bayes.em(f, '{"x": []}', :'few') FROM few f));
SELECT method, (bayes.summary(m)).parameters, exp((bayes.summary(m)).log_evidence)::numeric(4, 3) evidence,
  bayes.probability(m, '{}', 'a', '{"target": "x"}')::numeric(4, 3) a
FROM unnest('{em,variational,gradient}'::text[]) method,
  LATERAL (SELECT bayes.em(f, '{"x": []}', :'few'::jsonb || jsonb_build_object('method', method)) m FROM few f) m;

-- A chain that can only go forward, under every method.
CREATE TABLE stages AS
SELECT array_agg(CASE WHEN t <= 4 + id % 3 THEN 'a' WHEN t <= 9 + id % 4 THEN 'b' ELSE 'c' END ORDER BY t) steps
FROM generate_series(1, 30) id, generate_series(1, 16) t GROUP BY id;
\set forward '{"init": {"state": [1, 0, 0], "next_state": [0.5, 0.5, 0,  0, 0.5, 0.5,  0, 0, 1]}}'
CREATE FUNCTION zeros(m bayes.model, variable text) RETURNS bigint[] LANGUAGE sql AS $$
  SELECT array_agg(i ORDER BY i) FROM unnest(m.nodes) n, unnest(n.params) WITH ORDINALITY p (p, i) WHERE n.name = variable AND p = 0 $$;
SELECT o, zeros(m, 'state') first, zeros(m, 'next_state') moves
FROM (VALUES ('{}'::jsonb), ('{"method": "hard"}'), ('{"method": "stochastic"}'), ('{"method": "variational"}'), ('{"method": "gradient"}'),
  ('{"restarts": 4}'), ('{"antifreeze": true}'), ('{"alpha": "auto"}'), ('{"evidence": "laplace"}'), ('{"keep_zeros": false}')) v (o),
  LATERAL (SELECT bayes.hmm(steps, 3, :'forward'::jsonb || '{"keep_zeros": true}' || o) m FROM stages) m;
SELECT zeros(bayes.hmm(steps, 3, :'forward'), 'next_state') refilled FROM stages;

-- The first class never says yes to a, and keeps its number although it is the smaller.
SELECT zeros(bayes.latent_class(t, 2, '{"init": {"a": [1, 0, 0.3, 0.7]}, "keep_zeros": true, "restarts": 5}'), 'a')
FROM (SELECT i % 4 > 0 AND i % 7 > 0 a, (i % 4 > 0) <> (i % 11 = 0) b, (i % 4 > 0) <> (i % 13 = 0) c FROM generate_series(1, 400) i) t;

SELECT bayes.hmm(steps, 3, '{"keep_zeros": true}') FROM stages;
SELECT bayes.em(f, '{"x": []}', '{"init": {"x": [1, 0]}, "keep_zeros": true}') FROM few f;
\i sql/include/end.sql
