-- Incremental training: the counts that later runs add to.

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
