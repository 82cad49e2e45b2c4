-- Frequency and sampling weights, in every learner.
\i sql/include/begin.sql
\i sql/include/survey.sql
SET client_min_messages = error;  -- fractional frequencies are meant

CREATE TABLE weighted AS
SELECT seed, y, a, b, c, d, e, x, z, pick('weight' || seed, id, 2 * seed + 1) AS w
FROM survey, generate_series(1, 3) seed;
CREATE VIEW repeated AS SELECT seed, y, a, b, c, d, e, x, z FROM weighted, generate_series(1, w);

-- Whole weights, zero among them, equal repeated rows; only the record of the weighting differs.
\set record '/(rows|weight|weighting|weight_squares|base|pair_rows)(/|$)'
SELECT learner, string_agg(compare(
         learn(l, format('(SELECT * FROM weighted WHERE seed = %s)', seed), options || '{"weight": "w"}'),
         learn(l, format('(SELECT * FROM repeated WHERE seed = %s)', seed), options), :'record'), ', ' ORDER BY seed)
FROM learners l, (VALUES (1, '{"exclude": ["seed"]}'::jsonb), (2, '{"exclude": ["seed"], "bins": {"x": 4}}'),
                         (3, '{"exclude": ["seed"], "missing_as_state": ["a"], "ess": 3}')) o (seed, options)
GROUP BY learner ORDER BY learner;

-- The scale of sampling weights changes nothing: they are frequencies that sum to the row count.
-- Only the intervals differ, and rounding decides whether a margin is stored or derived.
CREATE VIEW design AS SELECT y, a, b, c, d, e, x, z, w + 0.5::float8 AS w FROM weighted WHERE seed = 2 AND y IS NOT NULL;
SELECT learner, string_agg(compare(
         learn(l, format('(SELECT y, a, b, c, d, e, x, z, w * %s AS w FROM design)', scale), '{"sampling_weight": "w"}'),
         learn(l, '(SELECT y, a, b, c, d, e, x, z, w / avg(w) OVER () AS w FROM design)', '{"weight": "w"}'),
         '/weight(ing|_squares)?$|/margin/|/(pair_)?squares/|/variances/|^/meta/(freedom|intervals)$'), ', ')
FROM learners l, unnest('{1e-20,1,1e20}'::float8[]) scale GROUP BY learner ORDER BY learner;

-- Parts keep their share of the weight when merged.
SELECT compare((SELECT bayes.merge(m) FROM (SELECT bayes.naive_bayes(r, 'y', options) AS m FROM design r GROUP BY w) p),
               (SELECT bayes.naive_bayes(r, 'y', options) FROM design r)) AS models,
       compare((SELECT bayes.merge(m) FROM (SELECT bayes.pair_counts(r, options) AS m FROM design r GROUP BY w) p),
               (SELECT bayes.pair_counts(r, options) FROM design r)) AS counts
FROM (VALUES ('{"weight": "w"}'::jsonb), ('{"sampling_weight": "w"}')) o (options);

-- A row of weight zero adds no state, and its cells are not even checked.
CREATE TABLE few (y text, a text, x float8, bag text[], w numeric);
INSERT INTO few VALUES ('k', 'p', 1, '{u,u}', 1), ('k', 'q', 5, '{v}', 3), ('ghost', 'ghost', 'Infinity', '{ghost}', 0);
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y', '{"weight": "w"}') FROM few r));
SELECT bayes.naive_bayes(r, 'y', '{"weight": "w"}') FROM few r WHERE w = 0;

-- Kish's effective size for weights 1 and 3 is 16 / 10.
SELECT option, rows, weight, effective_size
FROM unnest('{weight,sampling_weight}'::text[]) option,
     bayes.summary((SELECT bayes.naive_bayes(r, 'y', jsonb_build_object(option, 'w')) FROM few r));
SELECT state, count, base FROM bayes.tables((SELECT bayes.naive_bayes(r, 'y', '{"weight": "w"}') FROM few r))
WHERE variable = 'a';

SELECT error_of(format($$SELECT bayes.naive_bayes(r, 'y', '{"weight": "w"}') FROM (SELECT 'k' AS y, %s AS w) r$$, w))
FROM unnest(ARRAY['-1', 'NULL::int', '''NaN''::real', '''Infinity''::numeric', '1e60', 'text ''1''']) w;
SELECT error_of(format($$SELECT bayes.naive_bayes(r, 'y', %L) FROM few r$$, options)) FROM (VALUES
  ('{"weight": "ww"}'), ('{"weight": "y"}'), ('{"weight": "w", "sampling_weight": "w"}')) o (options);

\i sql/include/end.sql
