-- A classifier in every function that takes a model. Each works, or says what to use instead.
\i sql/include/begin.sql

CREATE TABLE d AS
SELECT i AS id, x, g, CASE WHEN i % 10 > 0 THEN 1 + pick('q', i, 5) END AS q,
       width_bucket(x + (g = 'q')::int + normal('e', i), '{-0.3,0.9}'::float8[]) AS y
FROM generate_series(1, 600) i, normal('x', i) x, chr(112 + pick('g', i, 3)) g;
ALTER TABLE d ADD PRIMARY KEY (id);
CREATE TABLE m AS SELECT bayes.classifier(d, 'y') AS model FROM d WHERE id % 3 > 0;
CREATE TABLE p AS
SELECT id, y, 1 + id % 4 AS w, k, bayes.probability(model, d, k::text) AS p FROM m, d, generate_series(0, 2) k WHERE id % 3 = 0;

-- Every answer about a row follows from those probabilities.
SELECT agree('predict', bayes.predict(model, d)::int, best) AS predict,
       agree('costs', bayes.predict(model, d, '{"costs": {"1": 3}}')::int, cheapest) AS costs,
       agree('expect', bayes.expect(model, d), mean) AS expect,
       agree('log_likelihood', bayes.log_likelihood(model, d), ln(ps[y + 1])) AS log_likelihood,
       agree('predict_proba', (bayes.predict_proba(model, d) -> '2')::float8, ps[3]) AS predict_proba,
       agree('posterior', (SELECT probability FROM bayes.posterior(model, to_jsonb(d) - '{id,y}'::text[])
                           WHERE state = '2'), ps[3]) AS posterior,
       agree('explain', (SELECT sum(contribution) FROM bayes.explain(model, d)), ln(ranked[1] / ranked[2])) AS explain
FROM m, d JOIN (
  SELECT id, array_agg(p ORDER BY k) AS ps, array_agg(p ORDER BY p DESC) AS ranked, sum(k * p) AS mean,
         (array_agg(k ORDER BY p DESC))[1] AS best,
         (array_agg(k ORDER BY p * CASE k WHEN 1 THEN 3 ELSE 1 END DESC))[1] AS cheapest
  FROM p GROUP BY id) a USING (id);

-- So do the metrics and the charts.
SELECT agree('log_loss', (e -> 'log_loss')::float8, (SELECT -sum(w * ln(p)) / sum(w) FROM p WHERE k = y))
FROM (SELECT bayes.evaluate(model, r, '{"weight": "w"}') AS e
      FROM m, (SELECT *, 1 + id % 4 AS w FROM d WHERE id % 3 = 0) r) t;
SELECT agree('calibration', observed, (SELECT avg((y = k)::int) FROM p WHERE k = class::int AND ceil(10 * p) = bin))
       = count(*) || ' agree' AND count(*) > 10 AS calibration
FROM bayes.calibration((SELECT bayes.curves(model, d) FROM m, d WHERE id % 3 = 0));

-- Cross-validation and the model's own folds measure the same thing, and both beat the base rates.
SELECT near(log_loss, (meta -> 'held_out_log_loss')::float8, 0.05) AS alike, log_loss < 0.85 * entropy AS gains,
       near((meta -> 'base_log_loss')::float8, entropy, 1e-4) AS base
FROM (SELECT avg(log_loss) AS log_loss FROM bayes.cross_validate('d', 'classifier', 'y', '{"folds": 5}')) c,
     (SELECT (bayes.classifier(d, 'y')).meta FROM d) f,
     (SELECT -sum(share * ln(share)) AS entropy FROM (SELECT count(*) / 600.0 AS share FROM d GROUP BY y) s) e;

-- Drift needs only the margins, so naive Bayes gives the same.
CREATE VIEW later AS SELECT x + 1 AS x, replace(g, 'r', 's') AS g, q, y FROM d;
SELECT compare((SELECT jsonb_agg(r) FROM m, bayes.drift(model, 'later') r),
               (SELECT jsonb_agg(r) FROM bayes.drift((
                  SELECT bayes.naive_bayes(d, 'y', '{"continuous": ["q"]}') FROM d WHERE id % 3 > 0), 'later') r));

-- No count of parameters suits it, so it has no criteria, in the summary or the report.
SELECT jsonb_strip_nulls(to_jsonb(s)) - 'smallest_class' AS summary,
       near(smallest_class, (SELECT min(n) / 400.0 FROM (SELECT count(*) AS n FROM d WHERE id % 3 > 0 GROUP BY y) c))
FROM m, bayes.summary(model) s;
SELECT page ~ 'AIC|<h2>Tables|<h2>Network' AS meaningless,
       near(substring(page, 'better\)</dt><dd>([0-9.]+)')::float8, loss, 1e-3) AS loss,
       near(substring(page, 'base rates</dt><dd>([0-9.]+)')::float8, base, 1e-3) AS base
FROM m, bayes.report(model) page, jsonb_to_record((model).meta) r (held_out_log_loss float8, base_log_loss float8),
     LATERAL (SELECT held_out_log_loss AS loss, base_log_loss AS base) named;
SELECT bayes.report(bayes.classifier(d, 'y')) ~ 'How well it predicts' AS one_class_has_a_loss FROM d WHERE y = 1;

-- A group, or a window's frame, gives the model of its rows, down to the held-out loss.
SELECT g, compare((bayes.classifier(d, 'y')).meta, (SELECT (bayes.classifier(e, 'y')).meta FROM d e WHERE e.g = d.g))
FROM d GROUP BY g ORDER BY g;
SELECT DISTINCT ON (g) g, compare((model).meta, (SELECT (bayes.classifier(e, 'y')).meta FROM d e WHERE e.g <= framed.g))
FROM (SELECT g, bayes.classifier(d, 'y') OVER (ORDER BY g) AS model FROM d) framed ORDER BY g;

-- The registry records the held-out figures, and its gate stops a model that has lost its best column.
SELECT bayes.train('uses', 'd', 'classifier', 'y', '{"gate": {"share": 0.3}}'), bayes.retrain('uses');
SET client_min_messages = error;
SELECT bayes.train('uses', 'd', 'classifier', 'y', '{"gate": {"share": 0.3}, "exclude": ["x"]}');
RESET client_min_messages;
SELECT version, outcome, metrics -> 'held_out_log_loss' = (bayes.load(name, version)).meta -> 'held_out_log_loss' AS kept
FROM bayes.runs WHERE name = 'uses' ORDER BY version;
SELECT error_of($$SELECT bayes.train('uses', 'd', 'classifier', 'y', '{"incremental": "id"}')$$);
SELECT bayes.drop_model('uses');

-- A target that nothing predicts is noticed once, however many groups there are.
SELECT count(model) FROM (
  SELECT bayes.classifier(t, 'coin') AS model FROM (SELECT x, g, q, pick('coin', id, 2) AS coin FROM d) t GROUP BY g) c;

-- A leak can be a recoding with a few slips, the number that was cut, or who was asked a question.
-- An identifier is none, nor is a strong predictor, nor a split of a dozen rows.
CREATE VIEW leaky AS
SELECT x > 0 AS y, CASE WHEN (x > 0) <> (id % 300 = 0) THEN 'bought' ELSE 'left' END AS recoded, x AS cut,
       CASE WHEN x > 0 THEN g END AS routed, 'no. ' || id AS identifier, (x > 0) <> (id % 20 = 0) AS strong
FROM d;
SELECT (bayes.classifier(l, 'y')).kind FROM leaky l;
SELECT (bayes.classifier(t, 'y')).kind FROM (SELECT id % 2 AS y, id % 2 = 0 AS even FROM d WHERE id <= 24) t;

-- Follow-up questions that a class was never asked give part of the target away. A rare answer does not.
SELECT (bayes.classifier(t, 'y')).kind FROM (
  SELECT y, x, CASE WHEN y = 2 AND id % 2 = 0 THEN g END AS why, CASE WHEN y > 0 THEN ARRAY[g] END AS brands,
         CASE WHEN y < 2 THEN q END AS why_not, CASE WHEN y = 2 AND id % 20 = 0 THEN g END AS rare
  FROM d) t;

-- What needs a model of every column, or its evidence, is refused.
\set ECHO none
SELECT call, error_of('SELECT bayes.' || call || ' FROM m, d')
FROM unnest(ARRAY['merge(model)', 'average(ARRAY[model, model])',
  $$compare('{old,new}', ARRAY[(SELECT bayes.tan(e, 'y') FROM d e), model])$$]) call;
SELECT split_part(message, E'\n', 1) AS refusal, message ~ 'bayes.predict_proba.*bayes.tan' AS names_the_remedy
FROM unnest(ARRAY['impute(model, d)', 'sample(model, 1)', 'most_probable(model, d)', 'tables(model)', 'edges(model)',
  'drivers(model)', 'expected_counts(model, d)', $$export(model, 'bif')$$, $$export(model, 'svg')$$,
  $$predict(model, d, '{"target": "g"}')$$, $$predict(model, d, '{"do": {"g": "p"}}')$$,
  $$posterior(model, '{}', '{"variables": ["g"]}')$$]) call, error_of('SELECT bayes.' || call || ' FROM m, d') message;
\i sql/include/end.sql
