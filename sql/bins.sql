-- Cut points and quantile bins.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE FUNCTION binned(bins jsonb, VARIADIC numbers float8[]) RETURNS TABLE (states text[], counts float8[])
LANGUAGE sql AS $$
  SELECT states, counts FROM contents((SELECT bayes.chow_liu(r, jsonb_build_object('bins', jsonb_build_object('x', bins)))
                                       FROM (SELECT unnest(numbers) AS x) r))
$$;

-- A value on a cut point goes above it, and an empty bin is still a state.
SELECT * FROM binned('[-1, 2.5, 100]', -2, -1, 0, 2.5, 3, 4, NULL, 'NaN');

-- Quantiles: even, with ties, with fewer values than bins, and of a constant.
SELECT * FROM binned('4', 8, 7, 6, 5, 4, 3, 2, 1, NULL);
SELECT * FROM binned('2', 1, 1, 1, 1, 1, 2, 3, 4);
SELECT * FROM binned('5', 1, 2);
SELECT * FROM binned('3', 7, 7, 7);

-- Cut points equal width_bucket, in training and in scoring.
CREATE VIEW bucketed AS SELECT id, y, a, width_bucket(x, '{0.5,2}'::float8[]) AS x, width_bucket(b, '{10}'::int[]) AS b FROM survey;
SELECT agree(id::text, bayes.log_likelihood(m.model, r), bayes.log_likelihood(n.model, s))
FROM survey r JOIN bucketed s USING (id),
     (SELECT bayes.tan(r, 'y', '{"columns": ["a", "b", "x"], "bins": {"x": [0.5, 2], "b": [10]}}') AS model FROM survey r) m,
     (SELECT bayes.tan(r, 'y') AS model FROM (SELECT y, a, b, x FROM bucketed) r) n;

-- Quantiles equal the cut points that ntile gives.
CREATE VIEW even AS SELECT y, a, b, c, x, z FROM survey WHERE (x, y) IS NOT NULL ORDER BY id LIMIT 300;
SELECT jsonb_agg(low ORDER BY low) - 0 AS cuts
FROM (SELECT min(x) AS low FROM (SELECT x, ntile(5) OVER (ORDER BY x) FROM even) t GROUP BY ntile) q \gset
SELECT learner, compare(learn(l, 'even', '{"bins": {"x": 5}}'), learn(l, 'even', format('{"bins": {"x": %s}}', :'cuts')::jsonb))
FROM learners l WHERE learner <> 'em';  -- its structure leaves out x

-- A binned column can be the target, can keep its gaps as a state, and answers to a bin's label.
SELECT bayes.naive_bayes(r, 'x', '{"bins": {"x": 2}, "missing_as_state": ["x"], "alpha": 0}') AS model
FROM (VALUES (1, 'low'), (2, 'low'), (3, 'high'), (4, 'high'), (NULL, 'shy')) r (x, a) \gset
SELECT a, bayes.predict(:'model', r) FROM (VALUES ('low'), ('high'), ('shy')) r (a);
SELECT bayes.predict(:'model', '{"x": ">=3"}', '{"target": "a"}') AS by_label,
       bayes.predict(:'model', '{"x": -50}', '{"target": "a"}') AS by_number;

SELECT count(*), error_of(format('SELECT binned(%L, 1)', bins))
FROM unnest(ARRAY['1', '2.5', '[]', '[2, 1]', '[1, 1]', '["a"]', '"many"', '5000']) bins GROUP BY 2;
SELECT error_of($$SELECT bayes.merge(m) FROM (SELECT bayes.naive_bayes(r, 'y', '{"bins": {"x": 3}}') AS m
                  FROM survey r GROUP BY e) p$$);

\i sql/include/end.sql
