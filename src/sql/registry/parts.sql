-- Incremental training: the counts that later runs add to.
--
-- A run leaves a ledger in its metrics, of the source's rows that its counts cover (docs/storage.md).
-- The next run compares that with the source, to find rows that have come late, and with the live
-- version's, to find that another version was promoted by hand. All that reads the source is STABLE,
-- so that the counts and their ledger come from one snapshot.

-- "warm" is false for a new recipe. One that is already stored runs for as long as it can.
CREATE OR REPLACE FUNCTION bayes_internal.check_incremental(recipe bayes.own_models, source regclass, warm boolean, path text)
    RETURNS void LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
    kind text := bayes_internal.key_kind(source, key);
    quantiles text := (SELECT min(b.key) FROM jsonb_each(recipe.options -> 'bins') b WHERE jsonb_typeof(b.value) = 'number');
    stray text := bayes_internal.stray_key(source, key, path);
    rows text := bayes.full_name(source);
BEGIN
    IF stray IS NOT NULL THEN
        RAISE WARNING 'model "%" leaves out rows whose "%" is far in the future', recipe.name, key USING
            DETAIL = format('Rows left out: %s, from %s on.', bayes_internal.count_rows(
                source, ARRAY[bayes_internal.key_condition(key, '>=', stray)], 'true', path) ->> 0, stray),
            HINT = 'Correct their dates.';
    END IF;
    IF (bayes_internal.learner(recipe.method)).folds_in_rows AND bayes.is_distributed(source) THEN
        RAISE feature_not_supported USING
            MESSAGE = format('option "incremental" cannot read the distributed table %s', source),
            HINT = 'Leave it out: the shards then count all their rows on each run.';
    ELSIF warm THEN
        RETURN;
    END IF;

    IF (bayes_internal.learner(recipe.method)).folds_in_rows AND recipe.options -> 'window' IS DISTINCT FROM '1' THEN
        IF quantiles IS NOT NULL THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('option "incremental" cannot continue the quantile bins of "%s"', quantiles),
                HINT = 'New rows would move them. Give "bins" cut points, not a number.';
        ELSIF recipe.options ? 'max_words' THEN
            RAISE invalid_parameter_value USING MESSAGE = 'options "incremental" and "max_words" cannot be combined',
                HINT = 'Later runs need the counts of every word. Leave out one of the two.';
        END IF;
    END IF;
    -- Those of version 4 are random, also when they are kept as text.
    IF kind = 'uuid' OR EXISTS (SELECT FROM bayes_internal.query_json(format(
        'SELECT pg_catalog.to_jsonb(source.%I) FROM %s source WHERE %s LIMIT 1', key, rows,
        bayes_internal.key_condition(key, '>', NULL)), path) answer WHERE answer #>> '{}' ~* '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f-]{21}$') THEN
        RAISE datatype_mismatch USING MESSAGE = format('"%s" holds uuids, so option "incremental" cannot tell new rows by it', key),
            HINT = 'Name a column that grows, such as a serial number or the time of arrival.';
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.check_incremental(bayes.own_models, regclass, boolean, text)
    IS 'registry support: refuses a recipe that cannot be continued, and warns of stray dates';

-- Of the rows that meet "among", how many meet each of the conditions.
CREATE OR REPLACE FUNCTION bayes_internal.count_rows(source regclass, conditions text[], among text, path text) RETURNS jsonb
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN bayes_internal.query_json(format('SELECT pg_catalog.to_jsonb(ARRAY[%s]) FROM %s source WHERE %s',
        (SELECT string_agg(format('pg_catalog.count(*) FILTER (WHERE %s)', c), ', ' ORDER BY i)
         FROM unnest(conditions) WITH ORDINALITY u (c, i)), bayes.full_name(source), among), path);
END $$;
COMMENT ON FUNCTION bayes_internal.count_rows(regclass, text[], text, text) IS 'registry support: counts a source''s rows';

-- One part for the rows that meet a condition, or one for each key, in the order of the keys.
CREATE OR REPLACE FUNCTION bayes_internal.count_parts(recipe bayes.own_models, source regclass, options jsonb, condition text,
    by_key boolean, path text) RETURNS bayes.own_parts[] LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
BEGIN
    RETURN ARRAY(SELECT ROW(recipe.name, p.ordinality, p.last_key, p.model, p.counts)::bayes.own_parts
        FROM bayes.query_parts(format(
            $sql$SELECT bayes.exact_json(pg_catalog.max(source.%1$I)) OPERATOR(pg_catalog.#>>) '{}', %2$s
                 FROM %3$s source WHERE %4$s %5$s
                 HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 0 ORDER BY pg_catalog.max(source.%1$I)$sql$, key,
            CASE WHEN (bayes_internal.learner(recipe.method)).counts_pairs
                 THEN 'NULL::bayes.model, ' || bayes.learner_call('pair_counts', options)
                 ELSE bayes.learner_call(recipe.method, options) || ', NULL::bayes.counts' END,
            bayes.full_name(source), condition, CASE WHEN by_key THEN format('GROUP BY source.%I', key) END), path)
        WITH ORDINALITY p);
END $$;
COMMENT ON FUNCTION bayes_internal.count_parts(bayes.own_models, regclass, jsonb, text, boolean, text)
    IS 'registry support: learns mergeable parts from a source';

-- Their sum, under the key of the last, or no part if there is none.
CREATE OR REPLACE FUNCTION bayes_internal.merge_parts(parts bayes.own_parts[]) RETURNS bayes.own_parts[]
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    last bayes.own_parts := parts[cardinality(parts)];
BEGIN
    RETURN ARRAY(SELECT ROW(last.name, 1, last.last_key, bayes.merge(p.model), bayes.merge(p.counts))::bayes.own_parts
                 FROM unnest(parts) p HAVING count(*) > 0);
END $$;
COMMENT ON FUNCTION bayes_internal.merge_parts(bayes.own_parts[]) IS 'registry support: adds up parts';

CREATE OR REPLACE FUNCTION bayes_internal.part_rows(part bayes.own_parts) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN coalesce((coalesce(((part).model).meta, ((part).counts).meta) -> 'rows')::bigint, 0);
COMMENT ON FUNCTION bayes_internal.part_rows(bayes.own_parts) IS 'registry support: the rows that a part has counted';

-- The ledger of the stored counts, which is NULL if version 1.0 left them. "rewound" tells that the
-- live version does not descend from them. "live" is then its ledger, if it came from this recipe.
CREATE OR REPLACE FUNCTION bayes_internal.ledgers(recipe bayes.own_models, last_key text,
    OUT version int, OUT stored jsonb, OUT rewound boolean, OUT live jsonb)
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chosen record;
BEGIN
    -- Either may have been pruned.
    SELECT l.version, l.metrics -> 'incremental' INTO version, stored
    FROM (SELECT v.version, v.metrics FROM bayes.versions v WHERE v.name = recipe.name
          UNION ALL SELECT r.version, r.metrics FROM bayes.runs r WHERE r.name = recipe.name) l
    WHERE l.metrics #> '{incremental,stored}' = 'true' ORDER BY l.version DESC LIMIT 1;
    IF NOT FOUND THEN
        version := (SELECT max(r.version) FROM bayes.runs r WHERE r.name = recipe.name AND r.outcome = 'promoted');
    END IF;
    SELECT v.version, v.source, v.method, v.options, v.metrics -> 'incremental' AS ledger INTO chosen
    FROM bayes.versions v WHERE v.name = recipe.name AND v.version = recipe.live_version;
    rewound := coalesce(chosen.version < version OR stored ->> 'last_key' <> last_key
        OR chosen.version > version AND chosen.ledger IS NOT NULL AND chosen.ledger -> 'continues' IS DISTINCT FROM to_jsonb(version), false);
    IF (chosen.source, chosen.method, chosen.options)
        = (SELECT m.source, m.method, m.options FROM bayes.models m WHERE m.name = recipe.name) THEN
        live := chosen.ledger;
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.ledgers(bayes.own_models, text)
    IS 'registry support: what the stored counts and the live version cover';

-- Learns by a recipe that has option "incremental". The caller stores the parts if the model goes live.
CREATE OR REPLACE FUNCTION bayes_internal.learn_incremental(recipe bayes.own_models, source regclass, options jsonb,
    condition text, path text, warm boolean, OUT model bayes.model, OUT parts bayes.own_parts[], OUT ledger jsonb)
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
    past record;
    step record;
BEGIN
    PERFORM bayes_internal.check_incremental(recipe, source, warm, path);
    IF (bayes_internal.learner(recipe.method)).chooses_columns AND NOT coalesce(options -> 'columns' ? key, false) THEN
        options := options || jsonb_build_object('exclude', coalesce(options -> 'exclude', '[]') || to_jsonb(key));
    END IF;
    IF recipe.options ? 'window' THEN
        PERFORM bayes_internal.warn_of_moments(recipe, source, path);
    END IF;
    IF NOT (bayes_internal.learner(recipe.method)).folds_in_rows THEN
        model := bayes.learn(source, recipe.method, options,
            format('(%s) AND %s', condition, bayes_internal.window_condition(source, recipe.options, path)), path);
        RETURN;
    END IF;

    parts := ARRAY(SELECT ROW(p.*)::bayes.own_parts FROM bayes.kept_parts p WHERE warm AND p.name = recipe.name ORDER BY p.position);
    SELECT * INTO past FROM bayes_internal.ledgers(recipe, (parts[cardinality(parts)]).last_key) WHERE cardinality(parts) > 0;
    IF past.rewound THEN
        RAISE NOTICE 'model "%" continues from version %, which was promoted by hand', recipe.name, recipe.live_version;
    END IF;
    IF recipe.options ? 'window' THEN
        SELECT * INTO step FROM bayes_internal.move_window(recipe, source, options, condition, path,
                                                           parts, past.stored, past.rewound IS TRUE, past.live);
    ELSE
        SELECT * INTO step FROM bayes_internal.fold_in(recipe, source, options, condition, path,
                                                       parts, past.stored, past.rewound IS TRUE, past.live);
    END IF;
    parts := step.parts;
    model := (SELECT coalesce(p.model, bayes.fit(p.counts)) FROM unnest(step.total) p);
    ledger := step.ledger || jsonb_strip_nulls(jsonb_build_object('last_key', (parts[cardinality(parts)]).last_key,
                                                                  'continues', CASE WHEN NOT past.rewound THEN past.version END));
END $$;
COMMENT ON FUNCTION bayes_internal.learn_incremental(bayes.own_models, regclass, jsonb, text, text, boolean)
    IS 'registry support: learns from new rows and stored counts, or from a window';

-- Version 1.0 has this function, so it stays.
CREATE OR REPLACE FUNCTION bayes.updated_parts(recipe bayes.own_models, source regclass, condition text, path text)
    RETURNS bayes.own_parts[] LANGUAGE sql
    RETURN (bayes_internal.learn_incremental(recipe, source, bayes.learner_options((recipe).method, (recipe).options),
                                             condition, path, true)).parts;
COMMENT ON FUNCTION bayes.updated_parts(bayes.own_models, regclass, text, text)
    IS 'registry support: folds new rows into the stored counts';
