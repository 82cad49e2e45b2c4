-- Row order, grouping, windows and merging change nothing.
\i sql/include/begin.sql
\i sql/include/survey.sql
SET client_min_messages = error;  -- constant columns are meant

SELECT learner, compare(learn(l, '(SELECT * FROM survey ORDER BY a DESC, b DESC, y DESC, x)', '{"exclude": ["id"]}'),
                        learn(l, 'survey')) AS reordered FROM learners l;

CREATE FUNCTION value_of(query text, OUT value jsonb) LANGUAGE plpgsql
AS 'BEGIN EXECUTE query INTO STRICT value; END';

-- A window finishes the same state again and again; a moving one starts afresh.
SELECT learner,
       compare(value_of(format('SELECT to_jsonb(m) FROM (SELECT id, %s OVER (ORDER BY (id - 1) / 50) AS m
                                FROM survey r) w WHERE id = 300', call_of(l))),
               learn(l, '(SELECT * FROM survey WHERE id <= 300)', '{"exclude": ["id"]}')) AS running,
       compare(value_of(format('SELECT to_jsonb(m) FROM (SELECT id, %s OVER (ORDER BY (id - 1) / 100 GROUPS 1 PRECEDING) AS m
                                FROM survey r) w WHERE id = 300', call_of(l))),
               learn(l, '(SELECT * FROM survey WHERE id BETWEEN 101 AND 300)', '{"exclude": ["id"]}')) AS moving
FROM learners l;

-- Groups keep their states apart, whether hashed or sorted.
CREATE VIEW grouped AS
SELECT learner, compare(
  value_of(format('SELECT jsonb_agg(m ORDER BY e) FROM (SELECT e, %s AS m FROM survey r GROUP BY e) g', call_of(l))),
  value_of(format('SELECT jsonb_build_array(%1$s FILTER (WHERE e = 0), %1$s FILTER (WHERE e = 1)) FROM survey r', call_of(l))))
FROM learners l;
SET enable_sort = off;
TABLE grouped;
RESET enable_sort;
SET enable_hashagg = off;
TABLE grouped;
RESET enable_hashagg;

-- Parts that met different states, down to single rows, merge into the whole.
SELECT learner, parts, compare(
  value_of(format('SELECT to_jsonb(bayes.merge(m)) FROM (SELECT %s AS m FROM survey r GROUP BY %s) g', call_of(l), parts)),
  learn(l, 'survey'))
FROM learners l, unnest(ARRAY['id % 7', 'y, e', 'a, b', 'id']) parts
WHERE learner IN ('naive_bayes', 'pair_counts') OR (learner = 'network' AND parts = 'id % 7')
ORDER BY 1, 2;

-- NULL parts are skipped.
SELECT bayes.naive_bayes(r, 'y') AS model FROM answers r \gset
SELECT bayes.merge(m)::text = :'model' AS same FROM (VALUES (NULL), (:'model'::bayes.model), (NULL)) p (m);
SELECT bayes.merge(NULL::bayes.model) AS model, bayes.merge(NULL::bayes.counts) AS counts;

-- What cannot be merged exactly is refused.
SELECT other, error_of(format($$SELECT bayes.merge(m) FROM (SELECT bayes.naive_bayes(r, 'y') FROM answers r
                                UNION ALL SELECT bayes.%s FROM answers r) p (m)$$, other))
FROM (VALUES ($$naive_bayes(r, 'a')$$), ($$naive_bayes(r, 'y', '{"alpha": 2}')$$),
  ($$naive_bayes(r, 'y', '{"exclude": ["a"]}')$$), ($$naive_bayes(r, 'y', '{"continuous": ["b"]}')$$),
  ($$naive_bayes(r, 'y', '{"normalize": true}')$$), ($$naive_bayes(r, 'y', '{"missing": [9]}')$$),
  ($$naive_bayes(r, 'y', '{"missing_as_state": ["a"]}')$$), ($$network(r, '{"a": ["y"]}')$$)) o (other);
SELECT learner, error_of(format('SELECT bayes.merge(m) FROM (SELECT %s AS m FROM survey r GROUP BY e) g', call_of(l)))
FROM learners l WHERE learner IN ('chow_liu', 'tan', 'em');
SELECT error_of($$SELECT bayes.merge(m) FROM (SELECT bayes.network(r, '{"a": ["b"]}') FROM answers r
                  UNION ALL SELECT bayes.network(r, '{"b": ["a"]}') FROM answers r) p (m)$$);

\i sql/include/end.sql
