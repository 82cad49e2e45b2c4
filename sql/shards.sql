-- Shards in other databases, reached by dblink and postgres_fdw, give one node's model.
\i sql/include/begin.sql
\i sql/include/survey.sql
\i sql/include/shards.sql

CREATE EXTENSION dblink;
CREATE EXTENSION postgres_fdw;
CREATE DATABASE regress_bayes_shard_a TEMPLATE template0;
CREATE DATABASE regress_bayes_shard_b TEMPLATE template0;

-- Three tables in two databases; the last stays empty.
CREATE TABLE shards (link text, database text, name text, holds text);
INSERT INTO shards VALUES ('a', 'regress_bayes_shard_a', 'early', 'id <= 150'),
  ('b', 'regress_bayes_shard_b', 'late', 'id > 150'), ('c', 'regress_bayes_shard_b', 'unused', 'false');
DO $$
DECLARE
  shard shards;
  host text := coalesce(nullif(split_part(current_setting('unix_socket_directories'), ',', 1), ''), 'localhost');
BEGIN
  FOR shard IN TABLE shards LOOP
    EXECUTE format('CREATE SERVER %I FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, port %L, dbname %L);
                    CREATE USER MAPPING FOR CURRENT_USER SERVER %1$I OPTIONS (user %5$L)',
                   shard.link, host, current_setting('port'), shard.database, current_user);
    PERFORM dblink_connect(shard.link, shard.link);
    PERFORM dblink_exec(shard.link, format('CREATE EXTENSION IF NOT EXISTS bayes;
      CREATE TABLE %I (id int PRIMARY KEY, y text, a text, b int, c boolean, d text, e int, x float8, z float8, w float8, words text[])',
      shard.name));
    EXECUTE format($sql$CREATE FOREIGN TABLE %1$I (id int, y text, a text, b int, c boolean, d text, e int, x float8, z float8,
                          w float8, words text[]) SERVER %2$I OPTIONS (schema_name 'public');
                        INSERT INTO %1$I SELECT * FROM whole WHERE %3$s$sql$, shard.name, shard.link, shard.holds);
  END LOOP;
END $$;

CREATE FUNCTION on_each(call text) RETURNS SETOF text LANGUAGE sql AS $$
  SELECT part FROM shards, dblink(link, format('SELECT %s FROM %I source', call, name)) remote (part text)
$$;
CREATE FUNCTION sharded(method text, options jsonb) RETURNS bayes.model
RETURN bayes.learn_shards('SELECT on_each($1)', method, options);

-- Everything is compared: counts, bases, parameters, the trace and the number of iterations.
SET client_min_messages = error;
SELECT label, compare(sharded(method, options), bayes.learn('whole', method, options, 'true'), tolerance => 1e-7)
FROM recipes;

-- Every pass over the shards keeps to the subgroup.
SELECT method, compare(sharded(method, o || '{"subgroup": "c"}'), bayes.learn('whole', method, o, 'c'), tolerance => 1e-7)
FROM (VALUES ('em', '{"structure": {"b": ["a"], "y": ["a"]}, "restarts": 1}'::jsonb),
             ('classifier', '{"target": "y", "columns": ["a", "b"]}')) r (method, o);
RESET client_min_messages;

-- Without "init" a Gaussian mixture has other starts, and reaches the same optimum.
SELECT near((bayes.summary(sharded('latent_class', o))).log_likelihood,
            (bayes.summary(bayes.learn('whole', 'latent_class', o, 'true'))).log_likelihood, 1e-6) AS same_optimum
FROM CAST('{"k": 2, "columns": ["x", "z"], "restarts": 3}' AS jsonb) o;

-- Each shard sums over a response style too.
SELECT compare(sharded('latent_class', o), bayes.learn('whole', 'latent_class', o, 'true'), tolerance => 1e-6) AS styled
FROM CAST('{"k": 2, "columns": ["x", "z", "w"], "bins": {"x": [0, 1], "z": [0, 1], "w": [1, 1.5]}, "ordinal": ["*"], "response_style": true,
            "restarts": 1, "max_iterations": 5, "tolerance": 0, "intervals": false}' AS jsonb) o;

-- Only counts cross: the rows that EM gathers stay behind.
SELECT octet_length(bayes.em_part(r, '{"z": ["x"]}', '{}') FILTER (WHERE id < 20))
       / octet_length(bayes.em_part(r, '{"z": ["x"]}', '{}'))::float8 > 0.8 AS same_size FROM whole r;

-- The E step by hand: a row without its class counts by its posterior.
CREATE TABLE start AS SELECT bayes.naive_bayes(r, 'y', '{"columns": ["a", "b", "x"]}') AS model FROM whole r;
CREATE TABLE step AS SELECT bayes.expected_counts(model, r) AS e FROM start, whole r;
SELECT agree(state, (node((e).model, 'y')).counts[i],
             (SELECT sum(coalesce((y = state)::int, bayes.probability(model, r, state))) FROM whole r))
FROM start, step, unnest((node(model, 'y')).states) WITH ORDINALITY s (state, i);
SELECT near((e).log_likelihood, (SELECT sum(bayes.log_likelihood(model, r)) FROM start, whole r)) FROM step;

SELECT count(lower) FROM bayes.tables(sharded('em', '{"structure": {"b": ["a", "y"]}, "sampling_weight": "w"}'));
-- Three rounds of merge and maximize are three iterations of bayes.em.
CREATE FUNCTION em_round(model bayes.model) RETURNS bayes.model RETURN (
  SELECT bayes.maximize(bayes.merge(part::bayes.expectation))
  FROM on_each(format($$bayes.expected_counts(%L, source.*, '{"sampling_weight": "w"}')$$, model)) part);
SELECT compare(em_round(em_round(em_round(model))),
               (SELECT bayes.em(r, bayes.structure(model), jsonb_build_object('init', to_jsonb(model), 'target', 'y',
                  'sampling_weight', 'w', 'max_iterations', 3, 'tolerance', 0)) FROM whole r),
               '/counts/|/base/|^/meta/(log_likelihood|converged|trace|starts|intervals)') FROM start;

-- With postgres_fdw, a remote view runs the aggregate.
SELECT dblink_exec(link, format($$CREATE VIEW %s_step AS SELECT bayes.expected_counts(%L, r) AS e FROM %1$I r$$, name, model))
FROM shards, start;
CREATE FOREIGN TABLE early_step (e bayes.expectation) SERVER a OPTIONS (schema_name 'public');
CREATE FOREIGN TABLE late_step (e bayes.expectation) SERVER b OPTIONS (schema_name 'public');
SELECT compare(bayes.merge(e), (TABLE step), 'open_rows') FROM (TABLE early_step UNION ALL TABLE late_step) parts;

SELECT compare((SELECT bayes.merge_evaluation(part::bytea)
                FROM on_each(format($$bayes.evaluate_part(%L, source.*, '{}')$$, model)) part),
               (SELECT bayes.evaluate(model, r) FROM whole r)) FROM start;

-- In parallel, over jsonb, and in a window.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
EXPLAIN (COSTS OFF) SELECT bayes.expected_counts(NULL, r) FROM whole r;
SELECT model FROM start \gset
CREATE TABLE in_parallel AS SELECT bayes.expected_counts(:'model', r) AS e FROM whole r;
SET max_parallel_workers_per_gather = 0;
SELECT compare((TABLE in_parallel), (TABLE step), 'open_rows');
SELECT compare(bayes.expected_counts(:'model', to_jsonb(r)), (TABLE step)) FROM whole r;
SELECT compare(e, (TABLE step))
FROM (SELECT id, bayes.expected_counts(:'model', r) OVER (ORDER BY id / 100) AS e FROM whole r) w WHERE id = 400;
SELECT bayes.expected_counts(:'model', r, '{"weight": "w"}') AS no_rows FROM whole r WHERE w = 0;
SELECT bayes.learn_shards('SELECT NULL', 'chow_liu') AS no_rows;

-- Refusals.
SELECT error_of(query) FROM (VALUES
  ($$SELECT sharded('learn_network', '{}')$$),
  ($$SELECT sharded('tan', '{}')$$),
  ($$SELECT sharded('chow_liu', '{"bins": {"x": 3}}')$$),
  ($$SELECT sharded('em', '{"structure": {"b": ["a"]}, "method": "stochastic"}')$$),
  ($$SELECT sharded('latent_class', '{"k": 2, "columns": ["y", "a", "b", "d"], "covariates": ["x"]}')$$),
  ($$SELECT bayes.learn_shards('SELECT 1, 2', 'chow_liu')$$),
  ($$SELECT bayes.learn_shards('SELECT bayes.tan_part(r, ''y'', ''{}'') FROM whole r', 'chow_liu')$$),
  ($$SELECT bayes.on_shards('whole', 'count(*)')$$),
  ($$SELECT bayes.expected_counts((SELECT bayes.tan(r, 'y', '{"per_class": true}') FROM answers r), r) FROM whole r$$),
  ($$SELECT bayes.expected_counts(m, r) FROM whole r, (TABLE start UNION ALL SELECT bayes.maximize(e) FROM step) s (m)$$),
  ($$SELECT bayes.merge(e) FROM (TABLE step UNION ALL
       SELECT bayes.expected_counts((SELECT bayes.maximize(e) FROM step), r) FROM whole r) parts$$),
  ($$SELECT bayes.maximize(ROW(bayes.assemble(bayes.cpt('e', '{0,1}', '{}', '{1,0}')), 0, '{}'))$$),
  ($$SELECT bayes.maximize(bayes.expected_counts((SELECT bayes.assemble(bayes.cpt('e', '{0,1}', '{}', '{1,0}'))), r)) FROM whole r$$)
) refused (query);

-- Rows that change between passes, and a shard that fails, fail the run.
SELECT error_of($$SELECT bayes.learn_shards($q$SELECT on_each($1) LIMIT CASE WHEN $1 ~ '_part' THEN 3 ELSE 1 END$q$,
                                            'em', '{"structure": {"b": ["a"]}}')$$);
UPDATE late SET w = -1 WHERE id = 300;
SELECT error_of($$SELECT sharded('chow_liu', '{"weight": "w"}')$$);

SELECT dblink_disconnect(link) FROM shards;
SELECT postgres_fdw_disconnect_all();
DROP DATABASE regress_bayes_shard_a (FORCE);
DROP DATABASE regress_bayes_shard_b (FORCE);

\i sql/include/end.sql
