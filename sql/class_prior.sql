-- Evidence on the target, and option class_prior. Both multiply each class's probability by a number.
\i sql/include/begin.sql
CREATE TABLE t AS
SELECT i id, CASE WHEN i % 10 < 5 THEN 1 WHEN i % 10 < 8 THEN 2 ELSE 3 END y, (i % 10 + i % 7) / 6 a, (i % 10 + i % 3) / 6 b
FROM generate_series(1, 420) i;
CREATE FUNCTION models(o jsonb) RETURNS TABLE (name text, m bayes.model) LANGUAGE sql AS $$
  SELECT unnest('{naive_bayes,tan,per_class,fit,classifier,logistic,ordinal}'::text[]),
    unnest(ARRAY[bayes.naive_bayes(r, 'y', o), bayes.tan(r, 'y', o), bayes.tan(r, 'y', o || '{"per_class": true}'),
      bayes.fit(bayes.pair_counts(r, '{"target": "y"}'), o), bayes.classifier(r, 'y', o),
      bayes.logistic(r, 'y', o || '{"prior_precision": 1}'), bayes.logistic(r, 'y', o || '{"ordinal": true, "prior_precision": 1}')])
  FROM (SELECT y, a, b FROM t) r $$;
SET client_min_messages = error;
CREATE TABLE plain AS SELECT * FROM models('{}');
CREATE TABLE shifted AS SELECT * FROM models('{"class_prior": {"1": 10, "2": 30, "3": 60}}');
RESET client_min_messages;
-- Whether p is q times the factors, normalised.
CREATE FUNCTION scaled(p jsonb, q jsonb, factors float8[]) RETURNS bool LANGUAGE sql AS $$
  SELECT bool_and(abs((p -> key)::float8 - wanted) < 1e-12)
  FROM (SELECT key, x / sum(x) OVER () wanted FROM (SELECT key, value::float8 * factors[key::int] x FROM jsonb_each(q)) q) q $$;
CREATE FUNCTION adds_up(m bayes.model, e jsonb) RETURNS bool LANGUAGE sql AS $$
  SELECT abs(sum(contribution) - ln(bayes.probability(m, e, '3') / bayes.probability(m, e, CASE WHEN
    bayes.probability(m, e, '1') > bayes.probability(m, e, '2') THEN '1' ELSE '2' END))) < 1e-9
  FROM bayes.explain(m, e, '{"class": 3}') $$;

SELECT name, bool_and(scaled(bayes.predict_proba(m, e || '{"y": [2, 3]}'), p, '{0,1,1}')) list,
  bool_and(scaled(bayes.predict_proba(m, e || '{"y": {"1": 0.1, "2": 0.5, "3": 2}}'), p, '{0.1,0.5,2}')) soft,
  bool_and(bayes.predict_proba(m, e || '{"y": 2}') = p) single,
  bool_and(bayes.predict(m, e || '{"y": [3]}') = '3' AND abs(bayes.expect(m, e || '{"y": [3]}') - 3) < 1e-12) only_one,
  bool_and(bayes.predict(m, e || '{"y": {"1": 0}}') IS NULL) impossible,
  bool_and(adds_up(m, e || '{"y": {"1": 0.1, "2": 0.5, "3": 2}}')) explained
FROM plain, unnest('{"{}", "{\"a\": 1}", "{\"a\": 1, \"b\": 0}"}'::jsonb[]) e, bayes.predict_proba(m, e) p
GROUP BY name ORDER BY name;
SELECT scaled(bayes.predict_proba(m, '{"a": 1, "y": [2, 3]}'), bayes.predict_proba(m, '{"a": 1}'), '{0,1,1}') average
FROM (SELECT bayes.average(ARRAY[m, m]) m FROM plain WHERE name = 'tan') a;
SELECT * FROM plain, bayes.explain(m, '{"a": [0, 1]}') WHERE name = 'tan';

-- The rows have shares of 0.5, 0.3 and 0.2.
SELECT name, bool_and(scaled(bayes.predict_proba(s.m, e), bayes.predict_proba(p.m, e), '{0.2,1,3}')) shifted,
  bool_and(adds_up(s.m, e - 'b')) explained
FROM plain p JOIN shifted s USING (name), unnest('{"{}", "{\"a\": 1}", "{\"a\": 1, \"b\": 0}", "{\"a\": 1, \"b\": [0, 1]}"}'::jsonb[]) e
GROUP BY name ORDER BY name;
SELECT name, abs((bayes.summary(m)).log_likelihood - (SELECT sum(bayes.log_likelihood(m, t)) FROM t)) < 1e-8 likelihood
FROM shifted WHERE name IN ('naive_bayes', 'tan') ORDER BY name;

-- Merging keeps it, even from a part that lacks a class, and so does the registry.
\set prior '{"columns": ["a", "b"], "class_prior": {"1": 0.1, "2": 0.3, "3": 0.6}'
SELECT bayes.probability(bayes.merge(m), '{}', '3')::numeric(4, 3) models, bayes.probability(bayes.fit(bayes.merge(c)), '{}', '3')::numeric(4, 3) counts
FROM (SELECT bayes.naive_bayes(t, 'y', (:'prior' || '}')::jsonb) m, bayes.pair_counts(t, (:'prior' || ', "target": "y"}')::jsonb) c
      FROM t GROUP BY y < 3 OR id < 100) parts;
SELECT count(*) FROM unnest('{naive_bayes,tan}'::text[]) l, bayes.train(l, 't', l, 'y', (:'prior' || ', "incremental": "id"}')::jsonb);
INSERT INTO t SELECT id + 420, y, a, b FROM t;
SELECT count(*) FROM unnest('{naive_bayes,tan}'::text[]) l, bayes.retrain(l);
SELECT l, (bayes.summary(bayes.load(l))).rows, bayes.probability(bayes.load(l), '{}', '3')::numeric(4, 3) FROM unnest('{naive_bayes,tan}'::text[]) l;
SELECT count(bayes.drop_model(l)::text) >= 0 dropped FROM unnest('{naive_bayes,tan}'::text[]) l;

SELECT bayes.naive_bayes(t, 'y', '{"exclude": ["id"], "class_prior": {"1": 0.5, "2": 0.5}}') FROM t;
SELECT bayes.classifier(t, 'y', '{"class_prior": {"1": 0.5, "2": 0.5, "3": 0}}') FROM t;
SELECT bayes.naive_bayes(t, 'y', '{"exclude": ["id"], "class_prior": {}, "semi_supervised": true}') FROM t;
SELECT bayes.fit(bayes.pair_counts(t, '{"columns": ["a", "b"]}'), '{"class_prior": {}}') FROM t;
\i sql/include/end.sql
