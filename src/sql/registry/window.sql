-- The rows of a source that an incremental recipe covers. Conditions are on the alias "source".

-- Being STABLE, this and query_parts see the same rows on every call from one statement.
CREATE OR REPLACE FUNCTION bayes_internal.query_json(query text, path text) RETURNS SETOF jsonb
    LANGUAGE plpgsql STABLE STRICT ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('search_path', path, true);
    RETURN QUERY EXECUTE query;
END $$;
COMMENT ON FUNCTION bayes_internal.query_json(text, text) IS 'registry support: runs a query that looks at a source';

-- A domain has the output function of its base type.
CREATE OR REPLACE FUNCTION bayes_internal.key_kind(source regclass, key text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    output text := (SELECT typoutput FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                    WHERE attrelid = source AND attname = key);
BEGIN
    IF output IS NULL THEN
        RAISE undefined_column USING MESSAGE = format('%s has no column "%s", named in "incremental"', source, key),
            HINT = 'Name a column that grows, such as a serial number or a day.';
    END IF;
    RETURN CASE output WHEN 'date_out' THEN 'date' WHEN 'timestamp_out' THEN 'timestamp'
        WHEN 'timestamptz_out' THEN 'timestamp' WHEN 'uuid_out' THEN 'uuid' ELSE 'other' END;
END $$;
COMMENT ON FUNCTION bayes_internal.key_kind(regclass, text) IS 'registry support: date, timestamp, uuid or other';

-- The text of the first key that is taken for a mistyped date, or NULL. It lies over 31 days beyond
-- both today and the key before it, so a source that runs steadily ahead of the clock has none.
CREATE OR REPLACE FUNCTION bayes_internal.stray_key(source regclass, key text, path text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF bayes_internal.key_kind(source, key) NOT IN ('date', 'timestamp') THEN
        RETURN NULL;
    END IF;
    RETURN (SELECT answer #>> '{}' FROM bayes_internal.query_json(format($sql$
        SELECT bayes.exact_json(pg_catalog.min(key)) FROM (
            SELECT key, pg_catalog.lag(key) OVER (ORDER BY key) FROM (
                SELECT DISTINCT source.%2$I FROM %1$s source WHERE source.%2$I OPERATOR(pg_catalog.>) CURRENT_DATE
            ) ahead (key)) steps (key, before)
        WHERE CASE WHEN before OPERATOR(pg_catalog.>) '9999-12-31'::pg_catalog.date THEN true
                   WHEN key OPERATOR(pg_catalog.<=) (coalesce(before, CURRENT_DATE) OPERATOR(pg_catalog.+) interval '31 days')
                   THEN false
                   ELSE before IS NOT NULL
                        OR EXISTS (SELECT FROM %1$s source WHERE source.%2$I OPERATOR(pg_catalog.<=) CURRENT_DATE) END$sql$,
        bayes.full_name(source), key), path) answer);
END $$;
COMMENT ON FUNCTION bayes_internal.stray_key(regclass, text, text)
    IS 'registry support: the first date that is too far in the future to be believed';

-- With a NULL bound, every row that has a key meets it.
CREATE OR REPLACE FUNCTION bayes_internal.key_condition(key text, operator text, bound text) RETURNS text
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN bound IS NULL THEN format('source.%I IS NOT NULL', key)
                ELSE format('source.%I OPERATOR(pg_catalog.%s) %L', key, operator, bound) END;
COMMENT ON FUNCTION bayes_internal.key_condition(text, text, text) IS 'registry support: compares a row''s key with a bound';

-- Without option "window" it is "true". It holds only literals, so it can be sent to shards.
CREATE OR REPLACE FUNCTION bayes_internal.window_condition(source regclass, options jsonb, path text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := options ->> 'incremental';
    believed text;
BEGIN
    IF key IS NULL OR options ->> 'window' IS NULL THEN
        RETURN 'true';
    END IF;
    believed := bayes_internal.key_condition(key, '<', bayes_internal.stray_key(source, key, path));
    RETURN format('(%s AND %s)', believed, bayes_internal.key_condition(key, '>=', (
        SELECT answer #>> '{}' FROM bayes_internal.query_json(format(
            'SELECT bayes.exact_json(key) FROM (SELECT DISTINCT source.%I FROM %s source WHERE %s
                                                ORDER BY 1 DESC OFFSET %s LIMIT 1) oldest (key)',
            key, bayes.full_name(source), believed, (options -> 'window')::int - 1), path) answer)));
END $$;
COMMENT ON FUNCTION bayes_internal.window_condition(regclass, jsonb, text)
    IS 'registry support: the condition that picks the rows of a recipe''s window';
