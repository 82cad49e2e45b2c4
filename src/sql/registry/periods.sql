-- Incremental training with a window: a part for each period, that is for each value of the key.

CREATE OR REPLACE FUNCTION bayes_internal.warn_of_moments(recipe bayes.own_models, source regclass, path text) RETURNS void
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
    span jsonb;
BEGIN
    IF bayes_internal.key_kind(source, key) <> 'timestamp' THEN
        RETURN;
    END IF;
    -- Times are taken for periods if rows share them, and no two lie within one hour.
    span := bayes_internal.query_json(format($sql$
        SELECT pg_catalog.to_jsonb(ARRAY[pg_catalog.count(*), pg_catalog.count(DISTINCT source.%1$I),
            pg_catalog.count(DISTINCT pg_catalog.date_trunc('hour', source.%1$I))])
        FROM %2$s source WHERE %3$s$sql$,
        key, bayes.full_name(source), bayes_internal.window_condition(source, recipe.options, path)), path);
    IF span -> 1 > span -> 2 OR (span -> 0)::bigint < 2 * (span -> 1)::bigint THEN
        RAISE WARNING 'the window of model "%" counts distinct times of "%", not days, and holds % rows', recipe.name, key, span -> 0
            USING HINT = format('For days, train on a view that adds %I::date, and name that column in "incremental".', key);
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.warn_of_moments(bayes.own_models, regclass, text)
    IS 'registry support: warns of a window whose periods are moments';

-- The source's latest periods with their rows, and the stored ones, in the order of the key's type.
-- "key" is the stored text and "seen" the source's. They can differ, as 1.0 equals 1.00.
CREATE OR REPLACE FUNCTION bayes_internal.periods(recipe bayes.own_models, source regclass, stored text[], since text, path text)
    RETURNS TABLE (place bigint, key text, seen text, rows bigint, ahead boolean)
    LANGUAGE plpgsql STABLE ROWS 50 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name text := recipe.options ->> 'incremental';
    believed text := bayes_internal.key_condition(name, '<', bayes_internal.stray_key(source, name, path));
BEGIN
    RETURN QUERY SELECT i, coalesce(p ->> 0, p ->> 1), p ->> 1, (p -> 2)::bigint, (p -> 3)::boolean
    FROM bayes_internal.query_json(format($sql$
        SELECT pg_catalog.jsonb_build_array(pg_catalog.max(stored), bayes.exact_json(pg_catalog.max(value)),
                                            pg_catalog.max(rows), %6$s)
        FROM ((SELECT source.%1$I, pg_catalog.max(source.%1$I), NULL::pg_catalog.text, pg_catalog.count(*)
               FROM %2$s source WHERE %3$s GROUP BY 1 ORDER BY 1 DESC LIMIT %7$s)
              UNION ALL
              SELECT CAST(stored AS %4$s), NULL, stored, 0 FROM pg_catalog.unnest(%5$L::pg_catalog.text[]) stored
        ) both_kinds (key, value, stored, rows) GROUP BY key ORDER BY key$sql$,
        name, bayes.full_name(source), believed || ' AND ' || bayes_internal.key_condition(name, '>=', since),
        (SELECT format_type(atttypid, -1) FROM pg_attribute WHERE attrelid = source AND attname = name), stored,
        CASE WHEN bayes_internal.key_kind(source, name) = 'other' THEN 'false' ELSE 'key OPERATOR(pg_catalog.>) pg_catalog.now()' END,
        (recipe.options -> 'window')::int), path) WITH ORDINALITY found_periods (p, i);
END $$;
COMMENT ON FUNCTION bayes_internal.periods(bayes.own_models, regclass, text[], text, text)
    IS 'registry support: lines up the periods of a source with the stored ones';

CREATE OR REPLACE FUNCTION bayes_internal.in_periods(key text, periods text[]) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
    RETURN CASE WHEN cardinality(periods) > 0 THEN format('source.%I OPERATOR(pg_catalog.=) ANY (%L)', key, periods) ELSE 'false' END;
COMMENT ON FUNCTION bayes_internal.in_periods(text, text[]) IS 'registry support: the condition that picks some periods';

-- What a run does with each period of its window. A period is counted if it is new or has grown. So
-- is the latest, whose rows may still be changing. One that has shrunk is being purged, and keeps its counts.
CREATE OR REPLACE FUNCTION bayes_internal.plan_window(recipe bayes.own_models, source regclass, since text, path text,
    kept bayes.own_parts[], past jsonb, rewound boolean, live jsonb)
    RETURNS TABLE (place bigint, key text, seen text, rows bigint, late bigint, whole boolean, recount boolean)
    LANGUAGE plpgsql STABLE ROWS 50 SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
DECLARE
    size int := (recipe.options -> 'window')::int;
BEGIN
    RETURN QUERY
    WITH lined_up AS (
        SELECT p.*, CASE WHEN k.last_key IS NOT NULL THEN
                   coalesce((past -> 'periods' -> p.key)::bigint, bayes_internal.part_rows(k)) END AS counted,
               min(p.place) FILTER (WHERE p.rows > 0) OVER () AS lowest, max(p.place) FILTER (WHERE p.rows > 0) OVER () AS highest,
               min(p.place) FILTER (WHERE k.last_key IS NOT NULL) OVER () AS earliest,
               max(p.place) FILTER (WHERE k.last_key IS NOT NULL) OVER () AS latest
        FROM bayes_internal.periods(recipe, source, ARRAY(SELECT last_key FROM unnest(kept)), since, path) p
            LEFT JOIN unnest(kept) k ON k.last_key = p.key),
    trusted AS (
        SELECT place, key, seen, rows, earliest, latest, CASE
            WHEN rewound AND live IS NULL THEN CASE WHEN place < lowest THEN counted END
            WHEN rewound THEN CASE WHEN (live -> 'periods' -> key)::bigint = counted THEN counted END
            -- Purging takes the oldest first. So a latest period that has gone alone was a mistake, now mended.
            WHEN place > highest AND (ahead OR place = latest AND coalesce(lag(rows >= counted) OVER stored, size = 1)) THEN NULL
            ELSE counted END AS counted
        FROM lined_up WINDOW stored AS (PARTITION BY counted IS NULL ORDER BY place))
    SELECT place, key, seen, CASE WHEN recount THEN rows ELSE counted END,
           CASE WHEN place >= earliest AND place < latest AND NOT rewound AND past IS NOT NULL
                THEN greatest(0, rows - coalesce(counted, (past -> 'periods' -> key)::bigint, 0)) ELSE 0 END, whole, recount
    FROM trusted, LATERAL (SELECT rows > 0 AND rows >= coalesce(counted, 0)) w (whole),
        LATERAL (SELECT rows > 0 AND (counted IS NULL OR rows > counted OR CASE WHEN rewound THEN whole ELSE place = latest END)) r (recount)
    WHERE rows > 0 OR counted IS NOT NULL ORDER BY place DESC LIMIT size;
END $$;
COMMENT ON FUNCTION bayes_internal.plan_window(bayes.own_models, regclass, text, text, bayes.own_parts[], jsonb, boolean, jsonb)
    IS 'registry support: chooses the periods of a window, and those to count';

CREATE OR REPLACE FUNCTION bayes_internal.move_window(recipe bayes.own_models, source regclass, options jsonb, condition text,
    path text, kept bayes.own_parts[], past jsonb, rewound boolean, live jsonb,
    OUT parts bayes.own_parts[], OUT total bayes.own_parts[], OUT ledger jsonb)
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name text := recipe.options ->> 'incremental';
    picked text := format('(%s) AND ', condition);
    since text := CASE WHEN NOT rewound THEN (kept[1]).last_key END;
    plan record;
    period text;
    messages text := current_setting('client_min_messages');
BEGIN
    -- Rows before the stored periods are looked at only if the window cannot be filled without them.
    LOOP
        SELECT array_agg(key ORDER BY place) AS keys, array_agg(seen ORDER BY place) AS seen,
               coalesce(array_agg(key) FILTER (WHERE recount), '{}') AS changed,
               coalesce(array_agg(key) FILTER (WHERE recount OR whole), '{}') AS readable,
               jsonb_build_object('periods', jsonb_object_agg(key, rows), 'late', sum(late), 'missed', 0) AS ledger
        INTO plan FROM bayes_internal.plan_window(recipe, source, since, path, kept, past, rewound, live);
        EXIT WHEN since IS NULL OR cardinality(plan.keys) = (recipe.options -> 'window')::int;
        since := NULL;
    END LOOP;
    ledger := plan.ledger;
    kept := ARRAY(SELECT k FROM unnest(kept) k WHERE k.last_key = ANY (plan.keys) AND k.last_key <> ALL (plan.changed));
    BEGIN
        parts := kept || bayes_internal.count_parts(recipe, source, options,
            picked || bayes_internal.in_periods(name, plan.changed), true, path);
        total := bayes_internal.merge_parts(parts);
    EXCEPTION WHEN data_exception THEN
        -- A period may give no model on its own, as when none of its rows knows a parent. It then has
        -- no part, and is read together with the others for as long as it is in the window.
        parts := ARRAY(SELECT k FROM unnest(kept) k WHERE k.last_key <> ALL (plan.readable));
        total := bayes_internal.merge_parts(parts || bayes_internal.count_parts(recipe, source, options,
            picked || bayes_internal.in_periods(name, plan.readable), false, path));
        -- The fit to them all has given every warning that matters.
        PERFORM set_config('client_min_messages', 'error', true);
        FOREACH period IN ARRAY plan.readable LOOP
            BEGIN
                parts := parts || bayes_internal.count_parts(recipe, source, options,
                    picked || bayes_internal.in_periods(name, ARRAY[period]), false, path);
            EXCEPTION WHEN data_exception THEN
                CONTINUE;
            END;
        END LOOP;
        PERFORM set_config('client_min_messages', messages, true);
    END;
    parts := ARRAY(SELECT ROW(p.name, place, plan.keys[place], p.model, p.counts)::bayes.own_parts
        FROM unnest(parts) p, coalesce(array_position(plan.keys, p.last_key), array_position(plan.seen, p.last_key)) place
        ORDER BY place);

    IF ledger -> 'late' > '0' THEN
        RAISE NOTICE 'model "%" counted earlier periods again, to take in rows that came late: %', recipe.name, ledger -> 'late';
    END IF;
    IF coalesce(cardinality(plan.keys), 0) < (recipe.options -> 'window')::int THEN
        period := (SELECT min(key) FROM jsonb_object_keys(CASE WHEN rewound THEN live ELSE past END -> 'periods') key
                   WHERE key <> ALL (plan.keys) AND (rewound OR key IS DISTINCT FROM past ->> 'last_key'));
        IF period IS NOT NULL THEN
            RAISE WARNING 'the window of model "%" has lost the period %', recipe.name, period
                USING HINT = 'Neither the source nor the stored counts have it. Put its rows back, or wait for the window to fill.';
        END IF;
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.move_window(bayes.own_models, regclass, jsonb, text, text, bayes.own_parts[], jsonb, boolean, jsonb)
    IS 'registry support: brings the parts of a window up to date';
