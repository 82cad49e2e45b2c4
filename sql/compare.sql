-- Bayes factors from counts, comparison and averages.
\i sql/include/begin.sql
\i sql/include/survey.sql

-- By hand. Uniform: 2! 1! / 4! = 1/12. A die under Dirichlet(1, 2, 3): 1/6 * 3/7 * 4/8 = 1/28.
-- Half a fair coin and half a two-headed one: (1/8 + 0) / 2, and (1/8 + 1) / 2.
SELECT counts, round(1 / exp(bayes.log_evidence(counts::float8[], prior::jsonb))::numeric, 6) AS one_in FROM (VALUES
  ('{2,1}', '[{"dirichlet": [1, 1]}]'), ('{1,0,2}', '{"dirichlet": [1, 2, 3]}'), ('{0,0}', '{"point": [1, 0]}'),
  ('{2,1}', '[{"weight": 3, "point": [0.5, 0.5]}, {"weight": 3, "point": [1, 0]}]'),
  ('{3,0}', '[{"point": [0.5, 0.5]}, {"point": [1, 0]}]')) v (counts, prior);
SELECT bayes.log_evidence('{1,1}', '[{"point": [1, 0]}]') AS impossible;
SELECT error_of(format('SELECT bayes.log_evidence(%L, %L)', counts, prior)) FROM (VALUES
  ('{1,-1}', '{"point": [1, 0]}'), ('{1,1}', '{"point": [0.5, 0.4]}'), ('{1,1}', '{"dirichlet": [1, 0]}'),
  ('{1,1,1}', '{"dirichlet": [1, 1]}'), ('{1,1}', '{"dirichelt": [1, 1]}'), ('{1,1}', '[]'), ('{1,1}', '[1]')) v (counts, prior);

-- The table 3 0 / 1 2, with one in each cell: together 3! 3! 1! 2! / 9! = 1/5040; apart, with two in
-- each margin, (3! 4! 4! / 9!) (3! 5! 3! / 9!) = 1/8820. The factor is 7/4 either way round.
CREATE TABLE two AS SELECT a, b FROM (VALUES (0, 0, 3), (1, 0, 1), (1, 1, 2)) v (a, b, n), generate_series(1, n);
SELECT a, b, weight, round(exp(log_bayes_factor)::numeric, 6) AS factor, round(probability::numeric, 6) AS probability
FROM (SELECT bayes.pair_counts(t) FROM two t UNION ALL SELECT bayes.pair_counts(t) FROM (SELECT b, a FROM two) t) c (counts),
     bayes.related(counts);
-- With a number, the prior is worth one row, so the factor is near that of BIC.
CREATE TABLE numbers AS SELECT (x > 1)::int AS high, x, z, normal('static', id) AS noise FROM survey s WHERE s IS NOT NULL;
SELECT a, b, log_bayes_factor > 0 AS related, abs(log_bayes_factor - bic) < 0.8 + 0.05 * abs(bic) AS near_bic
FROM bayes.related((SELECT bayes.pair_counts(r) FROM numbers r)), LATERAL (
  SELECT -(count(*) * ln(1 - corr((cells -> a)::float8, (cells -> b)::float8) ^ 2) + ln(count(*))) / 2 AS bic
  FROM numbers r, to_jsonb(r) cells) expected;

-- Far below what exp can represent: odds of 1 : 3 from the data, and 3 : 1 from the prior.
SELECT name, round(log_bayes_factor::numeric, 6) AS factor, round(probability::numeric, 6) AS probability
FROM bayes.compare('{a,b,c}', ARRAY[-1e6, -1e6 + ln(3::float8), '-Infinity'], '{3,1,5}');
SELECT error_of(format('SELECT bayes.compare(%s)', arguments)) FROM unnest(ARRAY[
  $$'{a,b}', '{1}'::float8[]$$, $$'{a}', '{NaN}'::float8[]$$, $$'{a,b}', '{1,2}'::float8[], '{1,-1}'$$,
  $$'{a}', '{-Infinity}'::float8[]$$]) arguments;

CREATE TABLE whole AS SELECT y, a, b, x FROM survey s WHERE s IS NOT NULL AND id < 100;
CREATE TABLE models AS
  SELECT ARRAY[bayes.naive_bayes(r, 'y'), bayes.tan(r, 'y', '{"per_class": true}'),
               bayes.network(r, '{"x": ["a"], "b": ["a"], "a": ["y"]}')] AS ms FROM whole r;
SELECT agree(name, probability, expected) FROM models, LATERAL (
  SELECT *, exp(log_evidence) / sum(exp(log_evidence)) OVER () AS expected FROM bayes.compare('{1,2,3}', ms)) c
WHERE log_evidence = (bayes.summary(ms[name::int])).log_evidence;
SELECT count(*) FROM bayes.compare('{nb,classes}', (SELECT ARRAY[bayes.naive_bayes(r, 'y'), bayes.latent_class(r, 2)] FROM whole r));
SELECT error_of(format($$SELECT bayes.compare('{all,other}', ARRAY[ms[1], (%s)]) FROM models$$, other)) FROM unnest(ARRAY[
  $$SELECT bayes.naive_bayes(r, 'y') FROM whole r WHERE a <> 'p'$$,
  $$SELECT bayes.naive_bayes(r, 'y', '{"exclude": ["b"]}') FROM whole r$$,
  $$SELECT bayes.naive_bayes(r, 'y') FROM (SELECT y, a, b, x + 1 AS x FROM whole) r$$,
  $$SELECT bayes.naive_bayes(r, 'y', '{"missing": {"b": [8]}}') FROM whole r$$,
  $$SELECT bayes.assemble(n) FROM unnest((ms[1]).nodes) n$$, 'SELECT NULL::bayes.model']) other;

-- The prior cancels the evidence, so that the weights are 1/6, 2/6 and 3/6.
CREATE TABLE averaged AS SELECT ms, bayes.average(ms, ARRAY(
  SELECT i * exp(-(bayes.summary(ms[i])).log_evidence - 300) FROM generate_series(1, 3) i))::text::bayes.model AS m FROM models;
SELECT member, round(6 * weight::numeric, 6) AS sixths, compare(model, ms[member]) FROM averaged, bayes.members(m);
SELECT agree(id::text, bayes.probability(m, r, 'left'),
             (SELECT sum(i / 6.0 * bayes.probability(ms[i], r, 'left', '{"target": "y"}')) FROM generate_series(1, 3) i)),
       agree(id::text, bayes.expect(m, r, '{"target": "x"}'),
             (SELECT sum(i / 6.0 * bayes.expect(ms[i], r, '{"target": "x"}')) FROM generate_series(1, 3) i)),
       agree(id::text, exp(bayes.log_likelihood(m, r)),
             (SELECT sum(i / 6.0 * exp(bayes.log_likelihood(ms[i], r))) FROM generate_series(1, 3) i))
FROM averaged, survey r WHERE id > 300;
SELECT near((bayes.evaluate(m, r) -> 'accuracy')::float8, avg((bayes.predict(m, r) = y)::int)::float8) FROM averaged, survey r;
SELECT kind, target, rows, evidence_method FROM averaged, bayes.summary(m);
SELECT DISTINCT error_of(format('SELECT %s FROM averaged', call)) FROM unnest(ARRAY['bayes.tables(m)', $$bayes.explain(m, '{}')$$,
  'bayes.sample(m, 1)', $$bayes.export(m, 'svg')$$, 'bayes.merge(m)']) call;
SELECT error_of($$SELECT bayes.predict(ROW(1, 'average', 'y', (m).nodes[:5], (m).meta)::bayes.model, '{}') FROM averaged$$);
SELECT error_of($$SELECT bayes.average(ARRAY[ms[1], (SELECT bayes.naive_bayes(r, 'y', '{"normalize": true}') FROM whole r)]) FROM models$$);
\i sql/include/end.sql
