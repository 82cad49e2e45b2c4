-- Learning by a recipe. "path" is the search_path of whoever called train or retrain, under which the
-- source is read.

-- What the registry keeps, compares or hashes must not depend on the session that ran the job.
CREATE OR REPLACE FUNCTION bayes.exact_json(value anyelement) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
    SET extra_float_digits = 3 SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'postgres'
    SET bytea_output = 'hex' SET search_path = pg_catalog, pg_temp AS 'SELECT to_jsonb(value)';
COMMENT ON FUNCTION bayes.exact_json(anyelement) IS 'registry support: to_jsonb, whatever the settings';

CREATE OR REPLACE FUNCTION bayes.learner_options(method text, options jsonb) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_learner_options' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learner_options(text, jsonb)
    IS 'registry support: checks a recipe, and gives the learner''s part';

CREATE OR REPLACE FUNCTION bayes_internal.learner(method text, OUT argument text, OUT argument_type text,
    OUT regresses boolean, OUT counts_pairs boolean, OUT merges boolean, OUT folds_in_rows boolean,
    OUT runs_on_shards boolean, OUT warm_starts boolean, OUT chooses_columns boolean)
    AS 'MODULE_PATHNAME', 'bayes_learner' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.learner(text) IS 'registry support: what a learner takes, and what it can do';

CREATE OR REPLACE FUNCTION bayes.learner_argument(method text) RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_learner_argument' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learner_argument(text)
    IS 'registry support: the option that is a learner''s second argument';

CREATE OR REPLACE FUNCTION bayes.learner_call(method text, options jsonb) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN (SELECT CASE WHEN argument IS NULL THEN format('bayes.%I(source.*, %L)', method, options)
                        ELSE format('bayes.%I(source.*, %L, %L)', method, options ->> argument, options - argument) END
            FROM bayes.learner_argument(method) argument);
COMMENT ON FUNCTION bayes.learner_call(text, jsonb)
    IS 'registry support: a learner''s call on the alias "source"';

-- RETURN QUERY is the one way in which PL/pgSQL runs a query that returns rows in parallel.
CREATE OR REPLACE FUNCTION bayes.query_parts(query text, path text)
    RETURNS TABLE (last_key text, model bayes.model, counts bayes.counts)
    LANGUAGE plpgsql STABLE STRICT ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('search_path', path, true);
    RETURN QUERY EXECUTE query;
END $$;
COMMENT ON FUNCTION bayes.query_parts(text, text) IS 'registry support: runs a query that learns';

CREATE OR REPLACE FUNCTION bayes.learn(source regclass, method text, options jsonb, condition text,
    path text DEFAULT current_setting('search_path'))
    RETURNS bayes.model LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF bayes.is_distributed(source) THEN
        RETURN bayes.learn_shards(format('SELECT bayes.on_shards(%L, $1, %L)', source, condition),
                                  method, options);
    ELSIF EXISTS (SELECT FROM pg_catalog.pg_rewrite r JOIN pg_catalog.pg_class c ON c.oid = r.ev_class
                  JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid AND d.refclassid = c.tableoid
                  WHERE c.oid = source AND c.relkind = 'v' AND bayes.is_distributed(d.refobjid)) THEN
        RAISE NOTICE 'view % pulls the rows of a distributed table to this node', source
            USING HINT = 'To count on the shards, train on the table itself, with option "columns".';
    END IF;
    RETURN (SELECT model FROM bayes.query_parts(format(
        'SELECT NULL::pg_catalog.text, %s, NULL::bayes.counts FROM %s source WHERE %s',
        bayes.learner_call(method, options), bayes.full_name(source), condition), path));
END $$;
COMMENT ON FUNCTION bayes.learn(regclass, text, jsonb, text, text)
    IS 'registry support: learns from the rows of a source that meet a condition';
