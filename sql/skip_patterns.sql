-- A question that only some were asked must not decide the tables of those that all were asked.
\i sql/include/begin.sql
SET client_min_messages = warning;
-- A fifth are asked why_not, and half of them have plans, as have all the rest: 0.9 in all.
-- Their hours are 0 to 3, with a mean of 1.5, and the others' 10 to 12: 9.1 in all.
CREATE TABLE routed AS
SELECT i % 2 y, CASE WHEN i % 10 < 2 THEN i / 10 % 2 END why_not,
  CASE WHEN i % 10 < 2 THEN i / 10 % 2 ELSE 1 END plans,
  CASE WHEN i % 10 < 2 THEN i / 10 % 2 * 2 + i / 20 % 2 ELSE 10 + i / 10 % 3 END::float8 hours,
  1 + i / 10 % 5 / 4.0 w
FROM generate_series(0, 1199) i;
CREATE FUNCTION margins(m bayes.model, OUT plans numeric, OUT hours numeric) LANGUAGE sql AS $$
  SELECT round(bayes.probability(m, '{}', '1', '{"target": "plans"}')::numeric, 3),
    round(bayes.expect(m, '{}', '{"target": "hours"}')::numeric, 1) $$;
SELECT options, margins(bayes.tan(r, 'y', options || '{"alpha": 0}'))
FROM routed r, (VALUES ('{"exclude": ["w"]}'::jsonb), ('{"exclude": ["w"], "per_class": true}'),
  ('{"exclude": ["w"], "root": "why_not"}'), ('{"weight": "w"}'), ('{"sampling_weight": "w"}')) v (options)
GROUP BY options ORDER BY options::text COLLATE "C";
SELECT margins(bayes.chow_liu(r, '{"exclude": ["y", "w"], "alpha": 0}')) chow_liu,
  margins(bayes.fit(bayes.pair_counts(r, '{"exclude": ["w"], "target": "y", "alpha": 0}'))) fit
FROM routed r;
SELECT parent, child FROM bayes.chow_liu_edges((SELECT bayes.pair_counts(r, '{"exclude": ["y", "w"]}') FROM routed r));

-- A routed number: the mean of hours is 9.1 again.
SELECT round(bayes.expect(bayes.chow_liu(t), '{}', '{"target": "hours"}')::numeric, 1) hours
FROM (SELECT why_not::float8 + w / 10 spent, hours FROM routed) t;

-- A question put to one class alone. In the other, b is 1 in a tenth of the rows.
SELECT round(bayes.probability(bayes.tan(t, 'y', '{"alpha": 0}'), '{"y": 0}', '1', '{"target": "b"}')::numeric, 3) b
FROM (SELECT i % 2 y, CASE WHEN i % 2 = 1 THEN i / 2 % 2 END a, CASE WHEN i % 2 = 1 THEN i / 2 % 2 ELSE (i % 20 = 0)::int END b
      FROM generate_series(1, 1000) i) t;

-- Random gaps change nothing: each tree of a chain of 30 columns, 40% empty, is still that chain.
CREATE TABLE chains AS
SELECT sample, jsonb_object_agg('c' || 10 + j, CASE WHEN abs(hashtext(concat_ws(' ', sample, i, j))) % 10 >= 4 THEN flips % 2 END) answers
FROM (SELECT sample, i, j, count(*) FILTER (WHERE abs(hashtext(concat_ws('-', sample, i, j))) % 6 = 0) OVER (PARTITION BY sample, i ORDER BY j) + i flips
      FROM generate_series(1, 3) sample, generate_series(1, 1500) i, generate_series(1, 30) j) t
GROUP BY sample, i;
SELECT count(*) FILTER (WHERE substr(child, 2)::int = substr(parent, 2)::int + 1) = 3 * 29 AS chains
FROM (SELECT bayes.pair_counts(answers) c FROM chains GROUP BY sample) t, bayes.chow_liu_edges(c);

-- A given structure is kept, with a warning. The other direction needs none.
SELECT round(bayes.probability(bayes.network(r, '{"plans": ["why_not"]}'), '{}', '1', '{"target": "plans"}')::numeric, 2) plans
FROM (SELECT plans, why_not FROM routed) r;
SELECT round(bayes.probability(bayes.network(r, '{"why_not": ["plans"]}'), '{}', '1', '{"target": "plans"}')::numeric, 2) plans
FROM (SELECT plans, why_not FROM routed) r;

-- The search fits by EM, which uses every row.
SELECT round(bayes.probability(bayes.learn_network(r), '{}', '1', '{"target": "plans"}')::numeric, 2) plans
FROM (SELECT why_not, plans FROM routed) r;
\i sql/include/end.sql
