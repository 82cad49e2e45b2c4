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
    OUT runs_on_shards boolean, OUT warm_starts boolean)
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
    LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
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

-- The stored parts, with those of the rows that have come since. Without a window there is one part,
-- which takes in the rows past its last key. With one, there is a part for each key, and the latest
-- is counted again, since its period may not have ended; it keeps its text, as 1.0 equals 1.00.
CREATE OR REPLACE FUNCTION bayes.updated_parts(recipe bayes.own_models, source regclass, condition text, path text)
    RETURNS bayes.own_parts[] LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
    size int := (recipe.options -> 'window')::int;
    options jsonb := bayes.learner_options(recipe.method, recipe.options);
    counts_pairs boolean := (bayes_internal.learner(recipe.method)).counts_pairs;
    latest record;
    parts bayes.own_parts[];
BEGIN
    IF bayes.is_distributed(source) THEN
        RAISE feature_not_supported USING
            MESSAGE = format('option "incremental" cannot read the distributed table %s', source),
            HINT = 'Leave it out: the shards then count all their rows on each run.';
    END IF;
    SELECT p.position, p.last_key INTO latest FROM bayes.kept_parts p WHERE p.name = recipe.name
    ORDER BY p.position DESC LIMIT 1;
    IF NOT coalesce(options -> 'columns' ? key, false) THEN
        options := options || jsonb_build_object('exclude', coalesce(options -> 'exclude', '[]') || to_jsonb(key));
    END IF;
    SELECT array_agg(ROW(recipe.name, coalesce(latest.position, 0) + p.ordinality, p.last_key, p.model, p.counts)::bayes.own_parts)
    INTO parts FROM bayes.query_parts(format(
        $sql$SELECT CASE WHEN pg_catalog.max(source.%1$I) OPERATOR(pg_catalog.=) %7$L THEN %7$L
                         ELSE bayes.exact_json(pg_catalog.max(source.%1$I)) OPERATOR(pg_catalog.#>>) '{}' END,
             %2$s FROM %3$s source WHERE (%4$s) AND source.%1$I %5$s
             %6$s HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 0 ORDER BY pg_catalog.max(source.%1$I)$sql$, key,
        CASE WHEN counts_pairs THEN 'NULL::bayes.model, ' || bayes.learner_call('pair_counts', options)
             ELSE bayes.learner_call(recipe.method, options) || ', NULL::bayes.counts' END,
        bayes.full_name(source), condition,
        CASE WHEN latest.last_key IS NULL THEN 'IS NOT NULL'
             ELSE format('OPERATOR(pg_catalog.%s) %L', CASE WHEN size IS NULL THEN '>' ELSE '>=' END, latest.last_key) END,
        CASE WHEN size IS NOT NULL THEN format('GROUP BY source.%I', key) END,
        latest.last_key), path) WITH ORDINALITY p;

    parts := ARRAY(SELECT ROW(p.*)::bayes.own_parts FROM bayes.kept_parts p WHERE p.name = recipe.name
                   AND p.last_key NOT IN (SELECT u.last_key FROM unnest(parts) u)) || parts;
    IF size IS NOT NULL THEN
        RETURN ARRAY(SELECT p FROM unnest(parts) p ORDER BY p.position DESC LIMIT size);
    END IF;
    RETURN ARRAY(SELECT ROW(recipe.name, max(p.position), (array_agg(p.last_key ORDER BY p.position DESC))[1],
                            bayes.merge(p.model), bayes.merge(p.counts))::bayes.own_parts
                 FROM unnest(parts) p HAVING count(*) > 0);
END $$;
COMMENT ON FUNCTION bayes.updated_parts(bayes.own_models, regclass, text, text)
    IS 'registry support: folds new rows into the stored counts';
