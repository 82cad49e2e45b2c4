-- The columns that a model reads: noticing that they have changed, and keeping them from changing.

-- The nodes of a model of sequences are not columns.
CREATE OR REPLACE FUNCTION bayes_internal.column_kinds(model bayes.model) RETURNS jsonb
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce(jsonb_object_agg(n.name, CASE WHEN n.meta ? 'cuts' THEN 'binned'
        WHEN n.kind = 'gaussian' AND n.meta ->> 'order' = 'date' THEN 'date' ELSE n.kind END ORDER BY n.ordinality DESC), '{}')
    FROM unnest(model.nodes) WITH ORDINALITY n
    WHERE n.kind <> 'array' AND NOT coalesce(model.meta ? 'steps', false)
        AND n.name NOT IN (SELECT h.name FROM unnest(model.nodes) h WHERE h.meta -> 'hidden' = 'true')
$$;
COMMENT ON FUNCTION bayes_internal.column_kinds(bayes.model) IS 'registry support: the kind of each column that a model reads';

CREATE OR REPLACE FUNCTION bayes_internal.changed_columns(old_kinds jsonb, new_kinds jsonb) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
    SELECT string_agg(CASE WHEN o.value IS NULL THEN format('"%s" is new', key)
                           WHEN n.value IS NULL THEN format('"%s" is gone', key)
                           ELSE format('"%s" was %s and is now %s', key, o.value, n.value) END, ', ' ORDER BY key COLLATE "C")
    FROM jsonb_each_text(old_kinds) o FULL JOIN jsonb_each_text(new_kinds) n USING (key)
    WHERE o.value IS DISTINCT FROM n.value
$$;
COMMENT ON FUNCTION bayes_internal.changed_columns(jsonb, jsonb)
    IS 'registry support: in words, how two sets of columns differ; NULL if they do not';

CREATE OR REPLACE FUNCTION bayes_internal.warn_of_columns(recipe bayes.own_models, model bayes.model, live bayes.model)
    RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    changes text := bayes_internal.changed_columns(bayes_internal.column_kinds(live), bayes_internal.column_kinds(model));
BEGIN
    IF changes IS NULL OR recipe.live_version IS NULL THEN
        RETURN NULL;
    END IF;
    RAISE WARNING 'the columns of model "%" have changed since version %: %', recipe.name, recipe.live_version, changes
        USING HINT = 'To keep such a change from going live, train with option "gate" or "freeze_columns".';
    RETURN jsonb_build_object('warning', format('the columns have changed since version %s: %s', recipe.live_version, changes));
END $$;
COMMENT ON FUNCTION bayes_internal.warn_of_columns(bayes.own_models, bayes.model, bayes.model)
    IS 'registry support: warns of a change of columns, and gives what the run records of it';

-- A variable whose name no column has is unknown in scoring that is not strict. Names of columns are
-- shorter than 64 bytes.
CREATE OR REPLACE FUNCTION bayes_internal.without_columns(model bayes.model, names text[]) RETURNS bayes.model
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    aliases jsonb := (SELECT jsonb_object_agg(n, n || repeat('?', 64)) FROM unnest(names) n);
BEGIN
    IF aliases IS NULL THEN
        RETURN model;
    END IF;
    model.target := coalesce(aliases ->> model.target, model.target);
    model.nodes := ARRAY(
        SELECT ROW(CASE WHEN n.kind = 'array' THEN n.name ELSE coalesce(aliases ->> n.name, n.name) END, n.kind, n.states,
                   ARRAY(SELECT coalesce(aliases ->> p, p) FROM unnest(n.parents) p), n.params, n.counts,
                   n.meta || jsonb_strip_nulls(jsonb_build_object('tied_to', aliases -> (n.meta ->> 'tied_to'))))::bayes.node
        FROM unnest(model.nodes) n);
    RETURN model;
END $$;
COMMENT ON FUNCTION bayes_internal.without_columns(bayes.model, text[])
    IS 'registry support: a model that does not read some of its columns';

CREATE OR REPLACE FUNCTION bayes_internal.column_types(source regclass) RETURNS jsonb
    LANGUAGE sql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
    SELECT jsonb_object_agg(attname, format_type(atttypid, NULL)) FROM pg_attribute
    WHERE attrelid = source AND attnum > 0 AND NOT attisdropped
$$;
COMMENT ON FUNCTION bayes_internal.column_types(regclass) IS 'registry support: the type of each column of a source';

CREATE OR REPLACE FUNCTION bayes_internal.frozen_columns(source regclass, model bayes.model) RETURNS jsonb
    LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce(jsonb_object_agg(key, jsonb_build_object('kind', value, 'type', types -> key)), '{}')
    FROM jsonb_each(bayes_internal.column_kinds(model)), bayes_internal.column_types(source) types
$$;
COMMENT ON FUNCTION bayes_internal.frozen_columns(regclass, bayes.model)
    IS 'registry support: what option "freeze_columns" adds to a recipe';

-- A kind is declared only if the type has changed, since "categorical" also takes a classifier's
-- states off their scale.
CREATE OR REPLACE FUNCTION bayes_internal.frozen_options(recipe bayes.own_models, source regclass) RETURNS jsonb
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    options jsonb := recipe.options;
    types jsonb := bayes_internal.column_types(source);
    frozen record;
    declaring text;
BEGIN
    FOR frozen IN SELECT key AS name, value ->> 'kind' AS kind, value -> 'type' AS type FROM jsonb_each(options -> 'frozen_columns') LOOP
        IF NOT types ? frozen.name THEN
            RAISE undefined_column USING
                MESSAGE = format('%s has lost "%s", a frozen column of model "%s"', source, frozen.name, recipe.name),
                HINT = 'Restore the column, or call bayes.train to freeze those that there are now.';
        END IF;
        declaring := CASE frozen.kind WHEN 'categorical' THEN 'categorical' WHEN 'gaussian' THEN 'continuous' END;
        IF declaring IS NOT NULL AND types -> frozen.name <> frozen.type THEN
            options := options || jsonb_build_object(declaring, (coalesce(options -> declaring, '[]') - frozen.name) || to_jsonb(frozen.name));
        END IF;
    END LOOP;
    -- These options choose the columns already.
    IF options -> 'frozen_columns' <> '{}' AND NOT options ?| '{structure,cliques,margins}' THEN
        options := options || jsonb_build_object('columns', ARRAY(SELECT jsonb_object_keys(options -> 'frozen_columns')));
    END IF;
    RETURN options;
END $$;
COMMENT ON FUNCTION bayes_internal.frozen_options(bayes.own_models, regclass)
    IS 'registry support: a recipe''s options, with those that keep any frozen columns as they were';

CREATE OR REPLACE FUNCTION bayes_internal.check_frozen(recipe bayes.own_models, model bayes.model) RETURNS void
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    changes text := bayes_internal.changed_columns(
        (SELECT jsonb_object_agg(key, value -> 'kind') FROM jsonb_each(recipe.options -> 'frozen_columns')),
        bayes_internal.column_kinds(model));
BEGIN
    IF changes IS NOT NULL THEN
        RAISE datatype_mismatch USING MESSAGE = format('the frozen columns of model "%s" have changed: %s', recipe.name, changes),
            HINT = 'Restore their types, or call bayes.train to freeze them as they are now.';
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.check_frozen(bayes.own_models, bayes.model)
    IS 'registry support: refuses a model whose kinds are not the frozen ones';
