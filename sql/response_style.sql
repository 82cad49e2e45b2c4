-- A response style beside the classes: what it recovers, its errors, and how it is stored and refused.
\i sql/include/begin.sql
\i sql/include/segments.sql
\i sql/include/ratings.sql

CREATE FUNCTION styled(source text, options jsonb DEFAULT '{}') RETURNS bayes.model
RETURN classes(source, 2, '{"ordinal": ["q*"], "response_style": true, "alpha": 0, "restarts": 3}' || options);
SELECT styled('ratings') AS model \gset

-- The plain fits sort the rows by style, and are no better than a coin about the planted class.
CREATE FUNCTION agreement(hit float8) RETURNS numeric RETURN round(greatest(hit, 1 - hit)::numeric, 2);
SELECT label, agreement(avg((found = class)::int)) AS with_class, agreement(avg((found = style)::int)) AS with_style
FROM (VALUES ('nominal', classes('ratings', 2)), ('ordinal', classes('ratings', 2, '{"ordinal": ["*"]}')),
             ('response style', :'model')) m (label, model),
     raters r, LATERAL (SELECT bayes.predict(model, to_jsonb(r) - '{i,class,style}'::text[])::int) f (found)
GROUP BY label ORDER BY label;
SELECT agreement(avg((bayes.predict(:'model', to_jsonb(r) - '{i,class,style}'::text[], '{"target": "response_style"}')::int = style)::int)) AS style_found
FROM raters r;

-- For comparison, how often the planted parameters themselves find the class.
WITH joint AS (
  SELECT i, r.class AS truth, t.class, exp(sum(ln(p))) * (ARRAY[0.6, 0.4])[t.class] * (ARRAY[0.7, 0.3])[t.style] AS p
  FROM raters r, unnest(ARRAY[q1, q2, q3, q4, q5, q6, q7, q8]) WITH ORDINALITY a (s, q) JOIN planted_ratings t USING (s, q)
  GROUP BY i, r.class, t.class, t.style)
SELECT agreement(avg(hit::int)) AS best_possible
FROM (SELECT sum(p) FILTER (WHERE class = truth) > sum(p) / 2 FROM joint GROUP BY i) h (hit);

-- The planted probabilities come back, and about 95% of them lie in their intervals.
SELECT count(*) AS cells, max(abs(probability - p)) < 0.08 AS close, avg((p BETWEEN lower AND upper)::int) BETWEEN 0.88 AND 1 AS covered
FROM bayes.tables(:'model') t JOIN planted_ratings
  ON (variable, state, given) = ('q' || q, s::text, jsonb_build_object('class', class::text, 'response_style', style::text));

-- The expected figures below come from a direct numerical maximisation, its Hessian and its sandwich.
SELECT method, parameters, near(log_likelihood, -18850.366292, 1e-7) AS likelihood
FROM unnest('{em,gradient}'::text[]) method, bayes.summary(styled('ratings', jsonb_build_object('method', method)));
CREATE VIEW weighted AS SELECT q1, q2, q3, q4, q5, q6, q7, q8, 1 + i % 3 AS w FROM raters;
CREATE FUNCTION figures(model bayes.model) RETURNS float8[] LANGUAGE sql AS $$
  SELECT array_agg(estimate ORDER BY variable, given) || array_agg(standard_error ORDER BY variable, given) FROM bayes.crosstab(model)
  WHERE (variable IN ('class', 'response_style') AND state = '2') OR (variable = 'q1' AND state = '5' AND given <> '{}') $$;
SELECT compare(figures(styled('ratings', '{"intervals": true}')),
               '{0.388757, 0.408511, 0.195019, 0.300974, 0.027338, 0.014501, 0.015321, 0.010497}', tolerance => 1e-4) AS unweighted,
       compare(figures(styled('weighted', '{"intervals": true, "sampling_weight": "w"}')),
               '{0.386490, 0.408980, 0.194403, 0.301059, 0.030243, 0.015561, 0.016973, 0.011330}', tolerance => 1e-4) AS weighted;
SELECT compare(styled('weighted', '{"weight": "w"}'), styled('(SELECT q1, q2, q3, q4, q5, q6, q7, q8 FROM weighted, generate_series(1, w))'),
               '^/meta|/meta/', 1e-4) AS frequency_weights;

-- Beside a float and a nominal item, the fit's likelihood and entropy are those of scoring each row.
CREATE VIEW mixed_ratings AS
  SELECT q1, q2, q3, q4, q5, q6, class + normal('x', i) AS x, uniform('owner', i) < class / 3.0 AS owner FROM raters WHERE i <= 600;
SELECT styled('mixed_ratings', '{"response_style": 3, "restarts": 1}') AS three \gset
SELECT parameters, never_falls(:'three'),
       near(log_likelihood, (SELECT sum(bayes.log_likelihood(:'three', r)) FROM mixed_ratings r)) AS likelihood,
       near(entropy, (SELECT 1 + sum(value::float8 * ln(value::float8)) / (600 * ln(2))
                      FROM mixed_ratings r, jsonb_each_text(bayes.predict_proba(:'three', r)))) AS entropy
FROM bayes.summary(:'three');

-- A linked rating keeps its link, at the cost of a slope for each of the other's states but one.
SELECT (node(model, 'q2')).parents, parameters, log_likelihood BETWEEN -18850.367 AND -18843 AS little_gain
FROM (SELECT styled('ratings', '{"linked": [["q1", "q2"]], "restarts": 1}') OFFSET 0) m (model), bayes.summary(model);

-- One step outside the driver stays at the peak, so a stored model still knows what its slopes multiply.
SELECT compare((node(bayes.maximize(bayes.expected_counts(:'model', r)), 'q1')).params, (node(:'model', 'q1')).params, tolerance => 1e-4) AS stepped
FROM ratings r;

-- Styles are numbered from the most moderate, even where the extreme one is the commonest.
SELECT rounded((node(styled('(SELECT q1, q2, q3, q4, q5, q6, q7, q8 FROM raters WHERE style = 2 OR i <= 400)'), 'response_style')).params, 1) AS shares;

-- A stored model opens whole, and as "init" needs no further climb.
SELECT compare(:'model'::bayes.model, bayes.import(bayes.export(:'model', 'json'), 'json')) AS imported, iterations < 10 AS warm
FROM bayes.summary(styled('ratings', jsonb_build_object('init', :'model'::bayes.model, 'restarts', 1)));

SELECT error_of(format('SELECT classes(%L, 2, %L)', source, options)) FROM (VALUES
  ('ratings', '{"response_style": true}'),
  ('ratings', '{"response_style": 1, "ordinal": ["*"]}'),
  ('(SELECT q1, q2, q3 > 3 AS q3 FROM ratings)', '{"response_style": true, "ordinal": ["*"]}'),
  ('(SELECT *, q1 AS response_style FROM ratings)', '{"response_style": true, "ordinal": ["*"]}')) bad (source, options);
\i sql/include/end.sql
