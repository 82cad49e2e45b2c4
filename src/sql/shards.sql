-- Learning from rows that lie on other servers.

CREATE OR REPLACE FUNCTION bayes.expected_counts_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_combine' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_combine(internal, internal)
    IS 'aggregate support: adds a worker''s expected counts';

CREATE OR REPLACE FUNCTION bayes.expected_counts_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_serialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_serialize(internal)
    IS 'aggregate support: writes a worker''s expected counts';

CREATE OR REPLACE FUNCTION bayes.expected_counts_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_deserialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_deserialize(bytea, internal)
    IS 'aggregate support: reads a worker''s expected counts';

CREATE OR REPLACE FUNCTION bayes.expected_counts_final(internal) RETURNS bayes.expectation
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_final(internal) IS 'aggregate support: runs the E step';

CREATE OR REPLACE FUNCTION bayes.expected_counts_step(internal, model bayes.model, "row" anyelement)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_expected_counts_step' LANGUAGE c STABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bayes.expected_counts_step(internal, bayes.model, anyelement)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.expected_counts(model bayes.model, "row" anyelement) (
    SFUNC = bayes.expected_counts_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.expected_counts_final,
    COMBINEFUNC = bayes.expected_counts_combine, SERIALFUNC = bayes.expected_counts_serialize,
    DESERIALFUNC = bayes.expected_counts_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.expected_counts(bayes.model, anyelement)
    IS 'the E step of EM, in a form that merges';

CREATE OR REPLACE FUNCTION bayes.expected_counts_step(internal, model bayes.model, "row" anyelement, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_expected_counts_step' LANGUAGE c STABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bayes.expected_counts_step(internal, bayes.model, anyelement, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.expected_counts(model bayes.model, "row" anyelement, options jsonb) (
    SFUNC = bayes.expected_counts_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.expected_counts_final,
    COMBINEFUNC = bayes.expected_counts_combine, SERIALFUNC = bayes.expected_counts_serialize,
    DESERIALFUNC = bayes.expected_counts_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.expected_counts(bayes.model, anyelement, jsonb)
    IS 'the E step of EM, in a form that merges';

CREATE OR REPLACE FUNCTION bayes.merge_step(bayes.expectation, bayes.expectation) RETURNS bayes.expectation
    AS 'MODULE_PATHNAME', 'bayes_merge_expectation_step' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_step(bayes.expectation, bayes.expectation) IS 'aggregate support: adds expected counts';

CREATE OR REPLACE AGGREGATE bayes.merge(expectation bayes.expectation) (SFUNC = bayes.merge_step, STYPE = bayes.expectation,
    SSPACE = 32768, COMBINEFUNC = bayes.merge_step, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge(bayes.expectation) IS 'the expected counts of all the parts'' rows';

CREATE OR REPLACE FUNCTION bayes.maximize(expectation bayes.expectation) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_maximize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.maximize(bayes.expectation)
    IS 'the M step of EM: the model that fits expected counts';

-- Models travel as text, which must keep every digit.
CREATE OR REPLACE FUNCTION bayes.learn_shards(query text, method text, options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_learn_shards' LANGUAGE c STRICT SET extra_float_digits = 3;
COMMENT ON FUNCTION bayes.learn_shards(text, text, jsonb)
    IS 'learns through a query that runs an aggregate on each shard';

-- Reference and single-shard tables do not count: Citus runs a whole query on one of their nodes.
CREATE OR REPLACE FUNCTION bayes.is_distributed(source regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pg_catalog.to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid = source AND partmethod <> 'n');
END $$;
COMMENT ON FUNCTION bayes.is_distributed(regclass)
    IS 'shard support: whether Citus has spread a table over shards';

CREATE OR REPLACE FUNCTION bayes.on_shards(source regclass, call text, condition text DEFAULT 'true')
    RETURNS SETOF text LANGUAGE plpgsql STRICT ROWS 32 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    namespace regnamespace := (SELECT relnamespace FROM pg_catalog.pg_class WHERE oid = source);
    pool_size int := current_setting('citus.max_adaptive_executor_pool_size', true);
    batch record;
    shard record;
    unanswered bigint;
BEGIN
    IF NOT bayes.is_distributed(source) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a distributed table', source),
            HINT = 'Call the aggregate on it directly.';
    END IF;
    -- Each shard is read through a new connection, which would miss those changes or wait for them for ever.
    IF EXISTS (SELECT FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid()
               AND relation IN (SELECT source UNION SELECT relid FROM pg_catalog.pg_partition_tree(source))
               AND mode NOT IN ('AccessShareLock', 'RowShareLock', 'ShareUpdateExclusiveLock', 'ShareLock',
                                'SIReadLock')) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('this transaction has changed %s, so its shards cannot be read', source),
            HINT = 'Commit first.';
    END IF;
    SELECT count(*) INTO unanswered FROM pg_catalog.pg_dist_shard WHERE logicalrelid = source;
    -- run_command_on_shards would connect for every shard at once, and look up those in "public" by the search path.
    FOR batch IN
        SELECT array_agg(shardid ORDER BY shardid) AS ids, array_agg(nodename ORDER BY shardid) AS hosts,
               array_agg(nodeport ORDER BY shardid) AS ports,
               array_agg(format('SELECT %s FROM %s.%I source WHERE %s', call, namespace, parts[cardinality(parts)], condition)
                         ORDER BY shardid) AS commands
        FROM (SELECT *, row_number() OVER (PARTITION BY nodename, nodeport ORDER BY shardid) - 1 AS place
              FROM (SELECT DISTINCT ON (shardid) shardid, nodename, nodeport
                    FROM pg_catalog.pg_dist_shard JOIN pg_catalog.pg_dist_shard_placement USING (shardid)
                    WHERE logicalrelid = source AND shardstate = 1 ORDER BY shardid, placementid) placements) places,
             parse_ident(pg_catalog.shard_name(source, shardid)) parts
        GROUP BY place / pool_size ORDER BY place / pool_size
    LOOP
        FOR shard IN SELECT * FROM pg_catalog.master_run_on_worker(batch.hosts, batch.ports, batch.commands, true) WITH ORDINALITY
        LOOP
            IF shard.success IS NOT TRUE THEN
                RAISE external_routine_exception USING
                    MESSAGE = format('shard %s of %s failed: %s', batch.ids[shard.ordinality], source,
                                     regexp_replace(shard.result, '^ERROR: +', '')),
                    HINT = CASE WHEN shard.result LIKE 'failed to connect%'
                        THEN 'If its worker is up but short of connections, lower citus.max_adaptive_executor_pool_size.'
                        ELSE 'The log of its worker has the details.' END;
            END IF;
            unanswered := unanswered - 1;
            RETURN NEXT nullif(shard.result, '');
        END LOOP;
    END LOOP;
    IF unanswered <> 0 THEN
        RAISE external_routine_exception USING MESSAGE = format('not every shard of %s answered', source),
            HINT = 'Check its placements in citus_shards.';
    END IF;
END $$;
COMMENT ON FUNCTION bayes.on_shards(regclass, text, text)
    IS 'runs an aggregate call on each shard of a Citus table, and fails if any fails';
