-- Time and peak private memory, of one run in a new connection. The rows are ALARM's, repeated to make
-- 10M. Each wide table has 37M random cells, so it has fewer rows as it has more columns. A cell has
-- one of three labels; of the sparse booleans 2% are true. The multi-select table holds those booleans
-- as one array of the true columns' names. EM runs two iterations on 200,000 rows with a fifth of the
-- cells missing.

\ir ../data/alarm.sql

CREATE UNLOGGED TABLE tall AS SELECT alarm.* FROM alarm, generate_series(1, 10);
CREATE UNLOGGED TABLE grouped AS SELECT row_number() OVER () % bench.scaled(10000) AS g, * FROM alarm;
CREATE UNLOGGED TABLE some_gaps AS TABLE gaps LIMIT bench.scaled(200000);

SET seed = 0.15;
SELECT format('CREATE UNLOGGED TABLE %I WITH (toast_tuple_target = 8160) AS
                 SELECT %s, 0.5 + random() AS w FROM generate_series(1, %s)',
              name, string_agg(format('%s AS c%s', cell, j), ', ' ORDER BY j), bench.scaled(37000000 / width))
FROM (VALUES ('wide_37', 37, 'chr(97 + (random() * 2)::int)'),
             ('wide_370', 370, 'chr(97 + (random() * 2)::int)'),
             ('wide_1500', 1500, 'chr(97 + (random() * 2)::int)'),
             ('sparse_1500', 1500, 'random() < 0.02')) w (name, width, cell),
     generate_series(1, width) j
GROUP BY name, width \gexec
SELECT string_agg(format($$CASE WHEN c%s THEN 'c%1$s' END$$, j), ', ') AS items FROM generate_series(2, 1500) j \gset
CREATE UNLOGGED TABLE multi_select AS SELECT c1, array_remove(ARRAY[:items], NULL) AS chosen FROM sparse_1500;
VACUUM FREEZE tall, grouped, some_gaps, wide_37, wide_370, wide_1500, sparse_1500, multi_select;
ANALYZE grouped;

CREATE TABLE models AS SELECT bayes.tan(t, 'BP') AS tan FROM alarm t;

\connect
CALL bench.once('count(t), 1M rows', $$SELECT count(t) FROM alarm t$$);
\connect
CALL bench.once('naive_bayes, 1M rows', $$SELECT bayes.naive_bayes(t, 'BP') FROM alarm t$$, 'count(t), 1M rows');
\connect
CALL bench.once('naive_bayes, 10M rows', $$SELECT bayes.naive_bayes(t, 'BP') FROM tall t$$, 'naive_bayes, 1M rows');
\connect
CALL bench.once('tan, 1M rows', $$SELECT bayes.tan(t, 'BP') FROM alarm t$$, 'count(t), 1M rows');
\connect
CALL bench.once('tan, 10M rows', $$SELECT bayes.tan(t, 'BP') FROM tall t$$, 'tan, 1M rows');
\connect
CALL bench.once('predict, 1M rows', $$SELECT count(bayes.predict((SELECT tan FROM models), t)) FROM alarm t$$,
                'count(t), 1M rows');
\connect
CALL bench.once('predict, 10M rows', $$SELECT count(bayes.predict((SELECT tan FROM models), t)) FROM tall t$$,
                'predict, 1M rows');

\connect
CALL bench.once('count(t), 37 columns', $$SELECT count(t) FROM wide_37 t$$);
\connect
CALL bench.once('count(t), 1,500 columns', $$SELECT count(t) FROM wide_1500 t$$, 'count(t), 37 columns');

\connect
CALL bench.once('naive_bayes, 37 columns',
                $$SELECT bayes.naive_bayes(t, 'c1', '{"exclude": ["w"]}') FROM wide_37 t$$, 'count(t), 37 columns');
\connect
CALL bench.once('naive_bayes, 370 columns',
                $$SELECT bayes.naive_bayes(t, 'c1', '{"exclude": ["w"]}') FROM wide_370 t$$, 'naive_bayes, 37 columns');
\connect
CALL bench.once('naive_bayes, 1,500 columns',
                $$SELECT bayes.naive_bayes(t, 'c1', '{"exclude": ["w"]}') FROM wide_1500 t$$, 'naive_bayes, 37 columns');
\connect
CALL bench.once('naive_bayes, 1,500 columns, weighted',
                $$SELECT bayes.naive_bayes(t, 'c1', '{"sampling_weight": "w"}') FROM wide_1500 t$$, 'naive_bayes, 1,500 columns');
\connect
CALL bench.once('naive_bayes, 1,500 sparse booleans',
                $$SELECT bayes.naive_bayes(t, 'c1', '{"exclude": ["w"]}') FROM sparse_1500 t$$, 'naive_bayes, 1,500 columns');
\connect
CALL bench.once('naive_bayes, multi-select of 1,500',
                $$SELECT bayes.naive_bayes(t, 'c1', '{"sets": ["chosen"]}') FROM multi_select t$$,
                'naive_bayes, 1,500 sparse booleans');

\connect
CALL bench.once('tan, 37 columns',
                $$SELECT bayes.tan(t, 'c1', '{"exclude": ["w"]}') FROM wide_37 t$$, 'count(t), 37 columns');
\connect
CALL bench.once('tan, 370 columns',
                $$SELECT bayes.tan(t, 'c1', '{"exclude": ["w"]}') FROM wide_370 t$$, 'tan, 37 columns');
\connect
CALL bench.once('tan, 370 columns, weighted',
                $$SELECT bayes.tan(t, 'c1', '{"sampling_weight": "w"}') FROM wide_370 t$$, 'tan, 370 columns');
\connect
CALL bench.once('tan, 1,500 columns',
                $$SELECT bayes.tan(t, 'c1', '{"exclude": ["w"]}') FROM wide_1500 t$$, 'tan, 37 columns');
\connect
CALL bench.once('tan, 1,500 sparse booleans',
                $$SELECT bayes.tan(t, 'c1', '{"exclude": ["w"]}') FROM sparse_1500 t$$, 'tan, 1,500 columns');
\connect
CALL bench.once('tan, 1,500 sparse booleans, weighted',
                $$SELECT bayes.tan(t, 'c1', '{"sampling_weight": "w"}') FROM sparse_1500 t$$, 'tan, 1,500 sparse booleans');

-- Counting the models keeps them from piling up as the query's result.
\connect
CALL bench.once('naive_bayes, 10,000 groups of 100', $$
  SELECT count(m) FROM (SELECT bayes.naive_bayes(t, 'BP', '{"exclude": ["g"]}') AS m FROM grouped t GROUP BY g) s$$,
  'naive_bayes, 1M rows');
\connect
CALL bench.once('tan, 10,000 groups of 100', $$
  SELECT count(m) FROM (SELECT bayes.tan(t, 'BP', '{"exclude": ["g"]}') AS m FROM grouped t GROUP BY g) s$$,
  'tan, 1M rows');

CREATE VIEW fit AS
  SELECT bayes.em(t, (SELECT bayes.structure(model) FROM network), '{"max_iterations": 2, "tolerance": 0}') AS model
  FROM some_gaps t;
\connect
CALL bench.once('em', $$CREATE TABLE roomy AS TABLE fit$$);
\connect
SET bayes.max_memory = '4MB';
CALL bench.once('em, bayes.max_memory = 4MB', $$CREATE TABLE tight AS TABLE fit$$, 'em');

CALL bench.check('EM under either limit: tables',
                 $$SELECT concat(variable, given, state), probability FROM tight, bayes.tables(model)$$,
                 theirs => $$SELECT concat(variable, given, state), probability FROM roomy, bayes.tables(model)$$);
