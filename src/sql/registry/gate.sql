-- Judging a new model against the live one, on held-out rows.

CREATE OR REPLACE FUNCTION bayes.key_place(key text) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_key_place' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.key_place(text) IS 'registry support: a hash of a row''s key, from 0 to 1';

-- The same keys are held out on every run, so no version has seen the rows that judge it.
CREATE OR REPLACE FUNCTION bayes.held_out(source regclass, gate jsonb) RETURNS text
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := coalesce(gate ->> 'key', (
        SELECT attname FROM pg_catalog.pg_index JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
        WHERE indrelid = source AND indisprimary AND indnkeyatts = 1));
BEGIN
    IF gate IS NULL OR gate ? 'holdout' THEN
        RETURN 'false';
    ELSIF key IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('option "gate" cannot tell the rows of %s apart', source),
            HINT = 'Name an identifying column in its "key", or a table or view in its "holdout".';
    END IF;
    -- For the usual keys a cast gives the same text, much sooner.
    RETURN format($sql$bayes.key_place(coalesce(%s, '')) OPERATOR(pg_catalog.<) %s$sql$, format(
        CASE WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = source AND attname = key
                          AND atttypid = ANY ('{int2,int4,int8,numeric,text,varchar,uuid}'::regtype[]))
             THEN 'source.%I::pg_catalog.text'
             ELSE $sql$bayes.exact_json(source.%I) OPERATOR(pg_catalog.#>>) '{}'$sql$ END, key),
        coalesce((gate -> 'share')::numeric, 0.2));
END $$;
COMMENT ON FUNCTION bayes.held_out(regclass, jsonb)
    IS 'registry support: the condition that picks the rows of a gate';

-- As in the row reader, surrounding space and trailing zeros do not count.
CREATE OR REPLACE FUNCTION bayes_internal.design_label(source regclass, options jsonb, role text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    name text := options ->> role;
    type regtype := (SELECT atttypid FROM pg_attribute WHERE attrelid = source AND attname = name);
BEGIN
    IF name IS NULL THEN
        RETURN NULL;
    ELSIF type IS NULL THEN
        RAISE undefined_column USING MESSAGE = format('%s has no column "%s", named in "%s"', source, name, role),
            HINT = 'The gate needs it to choose its rows.';
    END IF;
    RETURN format(CASE WHEN type = ANY ('{bool,int2,int4,int8,uuid}'::regtype[]) THEN 'source.%I::pg_catalog.text'
        WHEN type = 'numeric'::regtype THEN 'pg_catalog.trim_scale(source.%I)::pg_catalog.text'
        WHEN type = ANY ('{text,varchar}'::regtype[]) THEN 'pg_catalog.btrim(source.%I, %L)'
        ELSE $sql$pg_catalog.btrim(bayes.exact_json(source.%I) OPERATOR(pg_catalog.#>>) '{}', %L)$sql$ END,
        name, E' \t\r\n');
END $$;
COMMENT ON FUNCTION bayes_internal.design_label(regclass, jsonb, text)
    IS 'registry support: an expression for a row''s stratum, cluster or subgroup';

-- A cluster is held out whole, or the model would have seen the neighbours of the rows that judge it.
CREATE OR REPLACE FUNCTION bayes_internal.gate_condition(source regclass, options jsonb) RETURNS text
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF options ->> 'cluster' IS NULL OR NOT options ? 'gate' OR options -> 'gate' ? 'holdout' THEN
        RETURN bayes.held_out(source, options -> 'gate');
    END IF;
    RETURN format($sql$bayes.key_place(pg_catalog.concat(%s, '/', %s)) OPERATOR(pg_catalog.<) %s$sql$,
        coalesce(bayes_internal.design_label(source, options, 'strata'), 'NULL'),
        bayes_internal.design_label(source, options, 'cluster'), coalesce((options #> '{gate,share}')::numeric, 0.2));
END $$;
COMMENT ON FUNCTION bayes_internal.gate_condition(regclass, jsonb)
    IS 'registry support: the condition that picks the rows or clusters of a recipe''s gate';

CREATE OR REPLACE FUNCTION bayes_internal.judged_rows(source regclass, options jsonb, path text, OUT rows regclass, OUT condition text)
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    rows := coalesce((options #>> '{gate,holdout}')::regclass, source);
    condition := CASE WHEN options -> 'gate' ? 'holdout' THEN 'true'
        ELSE bayes_internal.gate_condition(source, options) || ' AND ' || bayes_internal.window_condition(source, options, path) END;
    condition := bayes_internal.in_group(rows, options, condition);
    IF options ->> 'subgroup' IS NOT NULL THEN
        condition := format($sql$%s AND CASE WHEN pg_catalog.length(%2$s) OPERATOR(pg_catalog.>) 0 THEN %2$s::boolean END$sql$,
            condition, bayes_internal.design_label(rows, options, 'subgroup'));
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.judged_rows(regclass, jsonb, text) IS 'registry support: the rows on which a recipe''s gate scores';

-- In one statement, both see the same rows.
CREATE OR REPLACE FUNCTION bayes_internal.gate_scores(candidate bayes.model, live bayes.model, metric text, rows regclass,
    options jsonb, condition text, path text) RETURNS float8[] LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT array_agg(CASE WHEN bayes.is_distributed(rows) THEN bayes.shard_score(model, metric, rows, options, condition)
                          ELSE bayes.gate_score(model, metric, rows, options, condition, path) END ORDER BY place)
    FROM (VALUES (1, candidate), (2, live)) models (place, model)
$$;
COMMENT ON FUNCTION bayes_internal.gate_scores(bayes.model, bayes.model, text, regclass, jsonb, text, text)
    IS 'registry support: one metric of two models, either of which may be NULL';

-- "reason" is NULL if the candidate may go live.
CREATE OR REPLACE FUNCTION bayes.judge(recipe bayes.own_models, source regclass, candidate bayes.model, live bayes.model,
    path text, OUT metrics jsonb, OUT reason text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    gate jsonb := recipe.options -> 'gate';
    -- Version 1.0 judged a regression by its likelihood, and a stored tolerance is in those units.
    metric text := coalesce(gate ->> 'metric',
        (SELECT 'log_likelihood' FROM bayes.versions v WHERE v.name = recipe.name AND v.version = recipe.live_version
             AND v.options = recipe.options AND gate ? 'tolerance' AND v.metrics #>> '{gate,metric}' = 'log_likelihood'),
        bayes_internal.default_metric(candidate, recipe.options));
    kinds jsonb := bayes_internal.column_kinds(candidate);
    changed text[] := ARRAY(SELECT key FROM jsonb_each(bayes_internal.column_kinds(live)) WHERE value IS DISTINCT FROM kinds -> key);
    rows regclass;
    condition text;
    lacking text;
    lost boolean;
    scores float8[];
    figures jsonb;
BEGIN
    SELECT * INTO rows, condition FROM bayes_internal.judged_rows(source, recipe.options, path);
    lacking := (SELECT min(k) FROM jsonb_object_keys(kinds - ARRAY(SELECT jsonb_object_keys(bayes_internal.column_types(rows)))) k);
    IF lacking IS NOT NULL AND recipe.live_version IS NULL THEN
        RAISE undefined_column USING MESSAGE = format('the holdout %s has no column "%s", which the model uses', rows, lacking),
            HINT = 'Add it there, or list it in option "exclude".';
    ELSIF lacking IS NOT NULL THEN
        reason := format('it uses column "%s", which the holdout %s lacks', lacking, rows);
        RETURN;
    ELSIF bayes_internal.what_is_scored(candidate, metric) <> bayes_internal.what_is_scored(live, metric) THEN
        reason := format('it predicts %s and version %s predicts %s, so they cannot be compared',
            bayes_internal.what_is_scored(candidate, metric), recipe.live_version, bayes_internal.what_is_scored(live, metric));
        live := NULL;
    END IF;
    lost := NOT bayes_internal.column_types(rows) ?& changed;
    BEGIN
        scores := bayes_internal.gate_scores(candidate, live, metric, rows, recipe.options, condition, path);
    EXCEPTION WHEN datatype_mismatch OR data_exception OR external_routine_exception THEN
        -- The live model may be unable to read a column whose type has changed.
        IF changed = '{}' THEN
            RAISE;
        END IF;
        lost := true;
        live := bayes_internal.without_columns(live, changed);
        scores := bayes_internal.gate_scores(candidate, live, metric, rows, recipe.options, condition, path);
    END;
    IF scores[1] IS NULL AND recipe.options ->> 'cluster' IS NOT NULL AND NOT gate ? 'holdout' THEN
        RAISE WARNING 'the gate of model "%" holds out no cluster that gives a score', recipe.name
            USING HINT = 'With few clusters, raise its "share" or give it a "holdout".';
    END IF;
    IF recipe.live_version IS NOT NULL AND reason IS NULL THEN
        IF scores[1] IS NOT NULL AND scores[2] IS NOT NULL THEN
            SELECT * INTO figures, reason
            FROM bayes_internal.contest(recipe, candidate, live, metric, scores[1], scores[2], rows, condition, path);
        -- A regression that has lost a column predicts nothing, so there is nothing to beat.
        ELSIF scores[1] IS NULL OR NOT lost THEN
            reason := format('the held-out rows give no %s', metric);
        END IF;
    END IF;
    metrics := jsonb_build_object('gate', jsonb_build_object('metric', metric,
        'score', bayes.exact_json(scores[1]), 'live_score', bayes.exact_json(scores[2])) || coalesce(figures, '{}'));
END $$;
COMMENT ON FUNCTION bayes.judge(bayes.own_models, regclass, bayes.model, bayes.model, text)
    IS 'registry support: compares a new model with the live one';
