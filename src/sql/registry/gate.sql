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

CREATE OR REPLACE FUNCTION bayes.shard_score(model bayes.model, metric text, source regclass, options jsonb, condition text)
    RETURNS float8 LANGUAGE plpgsql STRICT SET extra_float_digits = 3 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    weight text := coalesce(options ->> 'weight', options ->> 'sampling_weight');
    w text := coalesce('source.' || quote_ident(weight), '1') || '::float';
BEGIN
    IF metric = 'log_likelihood' THEN
        RETURN (SELECT sum(sums[1]) / sum(sums[2]) FROM bayes.on_shards(source,
            format('ARRAY[pg_catalog.sum(%1$s OPERATOR(pg_catalog.*) %2$s), pg_catalog.sum(%1$s) FILTER (WHERE %2$s IS NOT NULL)]',
                   w, format('bayes.log_likelihood(%L, source.*)', model)),
            format('(%s) AND %s OPERATOR(pg_catalog.>) 0', condition, w)) part,
            CAST(part AS float8[]) sums);
    END IF;
    RETURN (SELECT bayes.merge_evaluation(part::bytea) ->> metric FROM bayes.on_shards(source,
        format('bayes.evaluate_part(%L, source.*, %L)', model, jsonb_strip_nulls(jsonb_build_object('weight', weight))),
        condition) part);
END $$;
COMMENT ON FUNCTION bayes.shard_score(bayes.model, text, regclass, jsonb, text)
    IS 'registry support: one metric of a model on the held-out rows of shards';

CREATE OR REPLACE FUNCTION bayes.gate_score(model bayes.model, metric text, source regclass, options jsonb, condition text, path text)
    RETURNS float8 LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    weight text := coalesce(options ->> 'weight', options ->> 'sampling_weight');
    weighting jsonb := jsonb_strip_nulls(jsonb_build_object('weight', weight));
    query text := format(CASE WHEN metric = 'log_likelihood' THEN
        'SELECT pg_catalog.sum(w OPERATOR(pg_catalog.*) l) OPERATOR(pg_catalog./) pg_catalog.sum(w)
         FROM (SELECT %3$s::float, bayes.log_likelihood($1, source.*) FROM %1$s source WHERE %2$s OFFSET 0) scores (w, l)
         WHERE w OPERATOR(pg_catalog.>) 0 AND l IS NOT NULL'
        ELSE 'SELECT (bayes.evaluate($1, source.*, $2) OPERATOR(pg_catalog.->>) $3)::float FROM %s source WHERE %s' END,
        bayes.full_name(source), condition, coalesce('source.' || quote_ident(weight), '1'));
    score float8;
BEGIN
    PERFORM set_config('search_path', path, true);
    EXECUTE query INTO score USING model, weighting, metric;
    RETURN score;
END $$;
COMMENT ON FUNCTION bayes.gate_score(bayes.model, text, regclass, jsonb, text, text)
    IS 'registry support: one metric of a model on held-out rows';

-- "reason" is NULL if the candidate may go live.
CREATE OR REPLACE FUNCTION bayes.judge(recipe bayes.own_models, source regclass, candidate bayes.model, live bayes.model,
    path text, OUT metrics jsonb, OUT reason text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    gate jsonb := recipe.options -> 'gate';
    metric text := coalesce(gate ->> 'metric', CASE WHEN recipe.options ? 'target'
        AND NOT (bayes_internal.learner(recipe.method)).regresses
        AND NOT coalesce(recipe.options -> 'hidden' ? (recipe.options ->> 'target'), false)
        THEN 'log_loss' ELSE 'log_likelihood' END);
    rows regclass := coalesce((gate ->> 'holdout')::regclass, source);
    condition text := CASE WHEN gate ? 'holdout' THEN 'true' ELSE bayes_internal.gate_condition(source, recipe.options) END;
    new_score float8;
    old_score float8;
    better int := CASE WHEN metric IN ('log_loss', 'brier') THEN -1 ELSE 1 END;
BEGIN
    IF recipe.options ->> 'subgroup' IS NOT NULL THEN
        condition := format($sql$%s AND CASE WHEN pg_catalog.length(%2$s) OPERATOR(pg_catalog.>) 0 THEN %2$s::boolean END$sql$,
            condition, bayes_internal.design_label(rows, recipe.options, 'subgroup'));
    END IF;
    IF bayes.is_distributed(rows) THEN
        new_score := bayes.shard_score(candidate, metric, rows, recipe.options, condition);
        old_score := bayes.shard_score(live, metric, rows, recipe.options, condition);
    ELSE
        -- In one statement, both see the same rows.
        SELECT bayes.gate_score(candidate, metric, rows, recipe.options, condition, path),
               bayes.gate_score(live, metric, rows, recipe.options, condition, path) INTO new_score, old_score;
    END IF;
    metrics := jsonb_build_object('gate', jsonb_build_object('metric', metric,
        'score', bayes.exact_json(new_score), 'live_score', bayes.exact_json(old_score)));
    IF new_score IS NULL AND recipe.options ->> 'cluster' IS NOT NULL AND NOT gate ? 'holdout' THEN
        RAISE WARNING 'the gate of model "%" holds out no cluster that gives a score', recipe.name
            USING HINT = 'With few clusters, raise its "share" or give it a "holdout".';
    END IF;
    IF recipe.live_version IS NULL THEN
        RETURN;
    ELSIF new_score IS NULL OR old_score IS NULL THEN
        reason := format('the held-out rows give no %s', metric);
    ELSIF better * new_score < better * old_score - coalesce((gate -> 'tolerance')::float8, 0) - 1e-9 THEN
        reason := format('its %s on the held-out rows is %s, against %s for version %s', metric,
                         bayes.exact_json(new_score::float4) #>> '{}', bayes.exact_json(old_score::float4) #>> '{}',
                         recipe.live_version);
    END IF;
END $$;
COMMENT ON FUNCTION bayes.judge(bayes.own_models, regclass, bayes.model, bayes.model, text)
    IS 'registry support: compares a new model with the live one';
