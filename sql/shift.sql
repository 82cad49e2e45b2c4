-- The aggregate shift: by hand, against drift, and in parallel.
\i sql/include/begin.sql
\i sql/include/survey.sql
SET client_min_messages = error;

-- From shares (1/2, 1/2): day 1 has not moved, day 2 is at (1, 0), and day 3 at (1/4, 0) with 3/4 unseen.
CREATE TABLE even AS SELECT bayes.network(t, '{"a": []}') AS m FROM (VALUES ('p'), ('q')) t (a);
CREATE TABLE days (day, a, w) AS VALUES (1, 'p', 2), (1, 'q', 2), (2, 'p', 1), (2, NULL, 3), (3, 'p', 1), (3, 'r', 3), (4, 'p', 0), (5, NULL, 1);
SELECT day, near((s #> '{a,distance}')::float8, (ARRAY[0, sqrt(1 - sqrt(0.5)), sqrt(1 - sqrt(0.125))])[day]) AS distance,
       (s -> 'a') - 'distance' AS others
FROM (SELECT day, bayes.shift(m, d, '{"weight": "w"}') AS s FROM days d, even GROUP BY day) g ORDER BY day;
SELECT bayes.shift(m, d) IS NULL AS no_rows FROM days d, even WHERE false;
SELECT day, bayes.shift(m, d) OVER (ORDER BY day) #> '{a,unknown}' AS running FROM days d, even WHERE day < 3;

-- Every kind of variable gives the figures of drift, however many workers count it.
CREATE TABLE before AS SELECT y, a, b, x, z, ARRAY[a, y] AS items, to_tsvector('simple', concat_ws(' ', a, y, a)) AS words
FROM respondents(300) WHERE y IS NOT NULL;
CREATE TABLE after WITH (parallel_workers = 2) AS
SELECT id % 3 AS day, y, CASE WHEN id % 7 = 0 THEN 'new' || id / 500 ELSE a END AS a, b + id % 2 AS b, 2 * x + 1 AS x,
       ARRAY[a, 'other'] AS items, to_tsvector('simple', concat_ws(' ', a, 'more')) AS words, 1 + id % 5 AS w
FROM respondents(6000);
CREATE TABLE fitted AS SELECT bayes.naive_bayes(t, 'y') AS m FROM before t;
CREATE VIEW day_one AS SELECT * FROM after WHERE day = 1;
SET max_parallel_workers_per_gather = 0;
CREATE TABLE serial AS SELECT d.* FROM fitted, bayes.drift(m, 'day_one', '{"sampling_weight": "w"}') d;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
CREATE VIEW daily AS
SELECT day, bayes.shift((SELECT m FROM fitted), t, '{"sampling_weight": "w"}') AS s FROM after t GROUP BY day;
CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN ' || query; END $$;
SELECT bool_or(line ~ 'Partial \w*Aggregate') AS parallel FROM plan_of('TABLE daily') line;
CREATE TABLE parallel AS TABLE daily;
SELECT variable, d.kind, d.status, d.examples, bool_and(CASE WHEN jsonb_typeof(value) = 'number'
           THEN near(value::float8, (s -> variable -> key)::float8) IS TRUE ELSE value IS NOT DISTINCT FROM s -> variable -> key END) AS same
FROM serial d, jsonb_each(jsonb_strip_nulls(to_jsonb(d)) - 'variable'), parallel WHERE day = 1 GROUP BY 1, 2, 3, 4 ORDER BY 1;

-- Counts of different models do not add up.
SELECT error_of('SELECT bayes.shift(m, d) FROM days d, (TABLE even UNION ALL TABLE fitted) models');
SELECT error_of($$SELECT bayes.shift(m, d, CASE WHEN day = 1 THEN '{"weight": "w"}'::jsonb END) FROM days d, even$$);
SELECT error_of('SELECT bayes.shift(m, to_jsonb(d)) FROM days d, even');
SELECT error_of($$SELECT bayes.shift(m, d, '{"wieght": "w"}') FROM days d, even$$);
\i sql/include/end.sql
