-- Incremental training without a window: one part, which takes in the rows past its last key.

-- The numbers of rows from each of some falling marks up to a key. An index can serve this.
CREATE OR REPLACE FUNCTION bayes_internal.rows_above(source regclass, key text, marks jsonb, last_key text, among text, path text)
    RETURNS jsonb LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF marks = '[]' THEN
        RETURN marks;
    END IF;
    RETURN bayes_internal.count_rows(source,
        ARRAY(SELECT bayes_internal.key_condition(key, '>=', mark) FROM jsonb_array_elements_text(marks) mark),
        concat_ws(' AND ', among, bayes_internal.key_condition(key, '>=', marks ->> -1),
                  bayes_internal.key_condition(key, '<=', last_key)), path);
END $$;
COMMENT ON FUNCTION bayes_internal.rows_above(regclass, text, jsonb, text, text, text)
    IS 'registry support: counts the rows between each mark and a key';

-- Late rows have high keys and purged rows low ones. In one total they would cancel, so rows are
-- also counted from the 1st, 10th, ... 10,000th highest key on. None lies below an earlier 10,000th.
CREATE OR REPLACE FUNCTION bayes_internal.mark_rows(source regclass, key text, earlier jsonb, last_key text, among text, path text)
    RETURNS jsonb LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    marks jsonb := to_jsonb(ARRAY(SELECT answer #>> '{}' FROM bayes_internal.query_json(format($sql$
        SELECT bayes.exact_json(key) FROM (
            SELECT key, pg_catalog.row_number() OVER (ORDER BY key DESC)
            FROM (SELECT source.%I FROM %s source WHERE %s AND %s AND %s ORDER BY 1 DESC LIMIT 10000) highest (key)) ranked (key, rank)
        WHERE rank OPERATOR(pg_catalog.=) ANY ('{1,10,100,1000,10000}') ORDER BY rank$sql$,
        key, bayes.full_name(source), among, bayes_internal.key_condition(key, '>=', earlier ->> 4),
        bayes_internal.key_condition(key, '<=', last_key)), path) answer));
BEGIN
    RETURN jsonb_build_object('marks', marks, 'above', bayes_internal.rows_above(source, key, marks, last_key, among, path));
END $$;
COMMENT ON FUNCTION bayes_internal.mark_rows(regclass, text, jsonb, text, text, text)
    IS 'registry support: what a later run needs to notice late rows';

-- Counts cannot tell which rows are the late ones. So all are counted again, unless that would lose
-- rows that have since been purged.
CREATE OR REPLACE FUNCTION bayes_internal.fold_in(recipe bayes.own_models, source regclass, options jsonb, condition text,
    path text, kept bayes.own_parts[], past jsonb, rewound boolean, live jsonb,
    OUT parts bayes.own_parts[], OUT total bayes.own_parts[], OUT ledger jsonb)
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
    usable text := format('(%s) AND %s', condition,
                          bayes_internal.key_condition(key, '<', bayes_internal.stray_key(source, key, path)));
    among text := bayes_internal.in_group(source, recipe.options, 'true');
    last_key text;
    held bigint := 0;
    above jsonb;
    purged bigint := 0;
    late bigint := 0;
    afresh boolean;
BEGIN
    IF rewound THEN
        past := live;
        -- A model that merges holds its own counts. A tree does not.
        kept := ARRAY(SELECT ROW(recipe.name, 1, live ->> 'last_key', bayes.load(recipe.name, recipe.live_version), NULL)::bayes.own_parts
                      WHERE live IS NOT NULL AND (bayes_internal.learner(recipe.method)).merges);
    END IF;
    last_key := coalesce((kept[1]).last_key, past ->> 'last_key');
    IF last_key IS NOT NULL THEN
        held := bayes_internal.count_rows(source, ARRAY[among], bayes_internal.key_condition(key, '<=', last_key), path) -> 0;
        above := bayes_internal.rows_above(source, key, past -> 'marks', last_key, among, path);
        purged := greatest(0, coalesce((past -> 'rows')::bigint, bayes_internal.part_rows(kept[1])) - held);
        late := (SELECT greatest(0, held - (past -> 'held')::bigint, max((above -> i)::bigint - (past -> 'above' -> i)::bigint))
                 FROM generate_series(0, jsonb_array_length(above) - 1) i);
    END IF;
    afresh := cardinality(kept) = 0 OR late > 0 AND purged = 0;

    IF NOT afresh THEN
        BEGIN
            parts := bayes_internal.merge_parts(kept || bayes_internal.count_parts(recipe, source, options,
                format('%s AND %s', usable, bayes_internal.key_condition(key, '>', last_key)), false, path));
        EXCEPTION WHEN data_exception THEN
            -- The new rows may give no model on their own, as when none of them knows a parent.
            IF purged > 0 THEN
                RAISE;
            END IF;
            afresh := true;
        END;
    END IF;
    -- Version 1.0 kept no ledger, so only counting again can show whether it has missed rows.
    IF afresh OR past IS NULL AND held > bayes_internal.part_rows(kept[1]) THEN
        total := bayes_internal.merge_parts(bayes_internal.count_parts(recipe, source, options, usable, false, path));
        IF afresh OR bayes_internal.part_rows(total[1]) > bayes_internal.part_rows(parts[1]) THEN
            parts := total;
            afresh := true;
        END IF;
    END IF;
    total := parts;

    IF rewound AND afresh AND purged > 0 THEN
        RAISE WARNING 'model "%" has lost % rows that version % had counted', recipe.name, purged, recipe.live_version USING
            DETAIL = 'A tree''s counts are rewound by reading the source again, and it no longer has them.',
            HINT = 'Put them back and call bayes.train, or promote that version again.';
    ELSIF late > 0 AND afresh THEN
        RAISE NOTICE 'model "%" was counted again, to take in rows that came late: %', recipe.name, late;
    ELSIF late > 0 THEN
        RAISE WARNING 'model "%" misses rows that came late: at least %', recipe.name, late USING
            DETAIL = format('Their "%s" is not above %s. Counting again would lose rows that the source no longer has.', key, last_key),
            HINT = 'Train on a view that hides the last few minutes, or use a "window" of days.';
    END IF;
    -- Counting again can have lowered the last key.
    IF afresh THEN
        SELECT 0, 0, NULL, NULL INTO held, purged, last_key, past;
    END IF;
    held := held + (bayes_internal.count_rows(source, ARRAY[among], bayes_internal.key_condition(key, '>', last_key) || ' AND '
                        || bayes_internal.key_condition(key, '<=', (parts[1]).last_key), path) -> 0)::bigint;
    ledger := bayes_internal.mark_rows(source, key, past -> 'marks', (parts[1]).last_key, among, path)
        || jsonb_build_object('held', held, 'rows', held + purged, 'late', late, 'missed', CASE WHEN afresh THEN 0 ELSE late END);
END $$;
COMMENT ON FUNCTION bayes_internal.fold_in(bayes.own_models, regclass, jsonb, text, text, bayes.own_parts[], jsonb, boolean, jsonb)
    IS 'registry support: folds new rows into the stored counts';
