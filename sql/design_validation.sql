-- Cross-validation, the gate, edge strengths and the evidence under a sample design.
\i sql/include/begin.sql

-- Cluster c has 2^c rows, so a number of rows tells which clusters they are. Their names start again
-- in each stratum.
CREATE TABLE powers AS
SELECT c / 4 AS stratum, c % 4 AS psu, c, pick('x', 1000 * c + i, 2) AS x, pick('y', 1000 * c + i, 2) AS y
FROM generate_series(0, 7) c, generate_series(1, 1 << c) i;
CREATE VIEW reversed AS SELECT * FROM powers ORDER BY c DESC, x, y;
\set powers '{"strata": "stratum", "cluster": "psu", "exclude": ["c"], "folds": 4}'

-- Each fold has one whole cluster of each stratum, whatever the order of the rows.
SELECT seed, sum(rows), bit_or(rows), bool_and(bit_count(rows::bit(4)) = 1 AND bit_count((rows >> 4)::bit(4)) = 1) AS whole
FROM generate_series(1, 3) seed, bayes.cross_validate('powers', 'naive_bayes', 'y', :'powers' || jsonb_build_object('seed', seed))
GROUP BY seed ORDER BY seed;
SELECT agree(fold::text, a.log_loss, b.log_loss)
FROM bayes.cross_validate('powers', 'naive_bayes', 'y', :'powers') a
JOIN bayes.cross_validate('reversed', 'naive_bayes', 'y', :'powers') b USING (fold);

-- A fold's score is that of the model of the other clusters.
SELECT agree(fold::text, log_loss, (SELECT (bayes.evaluate(m, p) ->> 'log_loss')::float8 FROM powers p WHERE rows >> c & 1 = 1))
FROM bayes.cross_validate('powers', 'naive_bayes', 'y', :'powers'),
     LATERAL (SELECT bayes.naive_bayes(p, 'y', '{"columns": ["x"]}') FROM powers p WHERE rows >> c & 1 = 0) l (m);
SELECT error_of($$SELECT bayes.cross_validate('powers', 'naive_bayes', 'y', '{"cluster": "psu"}')$$);

-- A coin is tossed for each village, and its well gives the village away. Only split villages leak.
CREATE TABLE people AS
SELECT 10 * village + i AS id, village, 'well ' || village AS well, pick('coin', village, 2) AS y,
       pick('other coin', village, 2) AS z, i > 4 AS adult, 1.0 + i % 2 AS wt, 1.0 + i % 3 AS rep_1, 2.0 - i % 2 AS rep_2
FROM generate_series(1, 60) village, generate_series(0, 9) i;
SET client_min_messages = error;
SELECT design, avg(accuracy) > 0.99 AS leaks, avg(accuracy) < 0.65 AS guesses
FROM (VALUES ('{}'::jsonb), ('{"cluster": "village"}')) d (design),
     bayes.cross_validate('people', 'naive_bayes', 'y', design || '{"columns": ["well"], "folds": 5}')
GROUP BY design ORDER BY leaks;
RESET client_min_messages;

-- A subgroup is learnt from and scored as its own rows are.
CREATE VIEW adults AS SELECT * FROM people WHERE adult;
\set villages '{"columns": ["z"], "cluster": "village", "sampling_weight": "wt"}'
SELECT method, sum(a.rows), agree(fold::text, a.log_loss, b.log_loss, 1e-6)
FROM unnest('{naive_bayes,logistic}'::text[]) method, LATERAL (
  SELECT * FROM bayes.cross_validate('people', method, 'y', :'villages'::jsonb || '{"subgroup": "adult", "folds": 3}')) a
  JOIN LATERAL bayes.cross_validate('adults', method, 'y', :'villages'::jsonb || '{"folds": 3}') b USING (fold)
GROUP BY method ORDER BY method;
CREATE TABLE learnt AS SELECT bayes.naive_bayes(p, 'y', :'villages') AS m FROM people p;
SELECT compare(bayes.evaluate(m, p, '{"subgroup": "adult"}'), bayes.evaluate(m, p) FILTER (WHERE adult)) FROM learnt, people p;
SELECT compare(ARRAY(SELECT to_jsonb(d) FROM bayes.drift(m, 'people', '{"subgroup": "adult"}') d),
               ARRAY(SELECT to_jsonb(d) FROM bayes.drift(m, 'adults') d)) FROM learnt;

-- The gate holds out whole clusters, and scores only the subgroup among them.
SELECT bayes.train('powers', 'powers', 'naive_bayes', 'y', :'powers'::jsonb - 'folds' || '{"gate": {"share": 0.4}}');
SELECT rows BETWEEN 1 AND 254 AS holds_some_out, near((metrics #> '{gate,score}')::float8,
         (SELECT (bayes.evaluate(bayes.load('powers'), p) ->> 'log_loss')::float8 FROM powers p WHERE rows >> c & 1 = 0)) AS scores_the_rest
FROM (SELECT rows FROM bayes.summary(bayes.load('powers'))) s, (SELECT metrics FROM bayes.versions WHERE name = 'powers') v;
SELECT bayes.train('subgroup', 'people', 'naive_bayes', 'y', :'villages'::jsonb || '{"subgroup": "adult", "gate": {}}'),
       bayes.train('view', 'adults', 'naive_bayes', 'y', :'villages'::jsonb || '{"gate": {}}');
SELECT compare(a.metrics -> 'gate', b.metrics -> 'gate') FROM bayes.versions a, bayes.versions b WHERE a.name = 'subgroup' AND b.name = 'view';
SELECT bayes.train('too few', 'powers', 'naive_bayes', 'y', '{"cluster": "psu", "columns": ["x"], "gate": {"share": 0.01}}');

-- The columns agree in 37 of 60 villages, and BIC keeps the edge unless they agree in 27 to 33. Resampling
-- villages, that has a binomial chance of about 0.16; resampling rows, of 0.001.
SELECT design, weight > 0.97 AS certain, weight BETWEEN 0.77 AND 0.92 AS doubtful
FROM (VALUES ('{}'::jsonb), ('{"cluster": "village"}')) d (design), bayes.edges((
  SELECT bayes.learn_network(p, design || '{"columns": ["a", "b"], "bootstrap": 200, "restarts": 0, "tabu": 0}')
  FROM (SELECT village, village % 2 AS a, (village + (village > 37)::int) % 2 AS b FROM people) p));

-- The network found has the intervals of the same network given.
SELECT compare(ARRAY(SELECT to_jsonb(t) FROM bayes.tables(found) t), ARRAY(SELECT to_jsonb(t) FROM bayes.tables(given) t))
FROM (SELECT bayes.learn_network(p, :'villages'::jsonb || '{"columns": ["y", "z"], "require": [["y", "z"]]}'),
             bayes.network(p, '{"z": ["y"]}', :'villages'::jsonb - 'columns') FROM people p) m (found, given);

-- What does not follow the design says so, once.
\set replicates '{"columns": ["z"], "sampling_weight": "wt", "replicate_weights": ["rep_*"], "replicate_method": "brr"}'
SELECT count(*) FROM bayes.cross_validate('people', 'naive_bayes', 'y', :'replicates');
SELECT bayes.train('replicates', 'people', 'naive_bayes', 'y', :'replicates'::jsonb || '{"gate": {"key": "id"}}');
SELECT (bayes.learn_network(p, :'replicates'::jsonb || '{"columns": ["y", "z"], "bootstrap": 2}')).kind FROM people p;
\set VERBOSITY terse
SELECT count(*) FROM learnt, bayes.compare('{a,b}', ARRAY[m, m]);
SELECT (bayes.average(ARRAY[m, m])).kind, bayes.report(m) LIKE '%do not allow for the sample''s design%' AS reported FROM learnt;
\set VERBOSITY default
SELECT count(bayes.drop_model(name)) FROM unnest('{powers,subgroup,view,too few,replicates}'::text[]) name;

\i sql/include/end.sql
