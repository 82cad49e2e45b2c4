-- A complete row and a target of few states are scored in one pass. The answer is the ratio of two
-- likelihoods, which the general engine finds.
\i sql/include/begin.sql
SET client_min_messages = warning;

CREATE TABLE t AS
SELECT n, i, ((pick('a', i, 3) + pick('b', i, 4) + pick('noise', i, 2)) % n)::text AS y, pick('a', i, 3)::text AS a,
       pick('b', i, 4)::text AS b, nullif(pick('c', i, 5), 0)::text AS c
FROM generate_series(2, 5) n, generate_series(1, 100) i;
CREATE TABLE models AS
SELECT n, unnest(ARRAY[bayes.naive_bayes(t, 'y', options), bayes.tan(t, 'y', options)]) AS m
FROM t, CAST('{"exclude": ["n", "i"]}' AS jsonb) options GROUP BY n;

SELECT n AS classes,
       agree(i::text, bayes.probability(m, t, y),
             exp(bayes.log_likelihood(m, t) - bayes.log_likelihood(m, to_jsonb(t) - '{n,i,y}'::text[])))
FROM t JOIN models USING (n) GROUP BY n ORDER BY n;

\i sql/include/end.sql
