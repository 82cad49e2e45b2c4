-- A model with all that the registry keeps for it, as one value that its owner can carry to another database.
-- Each table that is kept by model has a key in that value, which holds its rows less their name.

CREATE OR REPLACE FUNCTION bayes_internal.dump_entry(entry bayes.models) RETURNS jsonb
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT to_jsonb(entry) - 'owner' || jsonb_build_object(
        'versions', ARRAY(SELECT bayes.exact_json(r) - 'name' - 'live' FROM bayes.versions r WHERE name = entry.name ORDER BY version),
        'runs', ARRAY(SELECT bayes.exact_json(r) - 'name' FROM bayes.runs r WHERE name = entry.name ORDER BY started),
        'parts', ARRAY(SELECT bayes.exact_json(r) - 'name' FROM bayes.kept_parts r WHERE name = entry.name ORDER BY position))
$$;
COMMENT ON FUNCTION bayes_internal.dump_entry(bayes.models) IS 'registry support: all that is kept under one name';

CREATE OR REPLACE FUNCTION bayes.dump_model(name text) RETURNS jsonb
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models;
BEGIN
    SELECT * INTO entry FROM bayes.models m WHERE m.name = dump_model.name;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('there is no model "%s"', name),
            HINT = 'The view bayes.models lists those that you can read.';
    ELSIF NOT EXISTS (SELECT FROM bayes.own_models m WHERE m.name = entry.name) THEN
        RAISE insufficient_privilege USING MESSAGE = format('model "%s" belongs to another role', name),
            HINT = 'A reader can copy a version, with bayes.load and bayes.export.';
    ELSIF entry.options ? 'group' THEN
        RAISE wrong_object_type USING MESSAGE = format('model "%s" is a group of another', name),
            HINT = 'The dump of the whole model includes it. In bayes.models, skip the rows whose options have "group".';
    END IF;
    RETURN bayes_internal.dump_entry(ROW(entry.*)) || jsonb_build_object('dump_format', 1,
        'groups', ARRAY(SELECT bayes_internal.dump_entry(g) FROM bayes_internal.groups_of(entry) g));
END $$;
COMMENT ON FUNCTION bayes.dump_model(text) IS 'a model''s recipe, readers, versions, runs and stored counts, for bayes.restore_model';

CREATE OR REPLACE FUNCTION bayes_internal.dumped_rows(row_type anyelement, dump jsonb, key text, model_name text)
    RETURNS SETOF anyelement LANGUAGE sql STABLE PARALLEL SAFE ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
    SELECT r.* FROM jsonb_array_elements(dump -> key) element,
        jsonb_populate_record(row_type, element || jsonb_build_object('name', model_name)) r
$$;
COMMENT ON FUNCTION bayes_internal.dumped_rows(anyelement, jsonb, text, text) IS 'registry support: one table''s rows in a model''s dump';

-- A dump is a file that anyone may have edited, so nothing in it is taken on trust.
CREATE OR REPLACE FUNCTION bayes_internal.fill_model(model_name text, dump jsonb) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := jsonb_populate_record(NULL::bayes.own_models, dump);
    reader name;
BEGIN
    IF (bayes.lock_model(model_name, true)).last_version > 0 THEN
        RAISE duplicate_object USING MESSAGE = format('model "%s" already exists', model_name),
            HINT = 'Give another name as the second argument, or call bayes.drop_model first.';
    END IF;
    IF num_nulls(entry.source, entry.method, entry.options) NOT IN (0, 3) THEN
        RAISE data_exception USING MESSAGE = 'a recipe needs "source", "method" and "options"';
    END IF;
    PERFORM bayes.learner_options(entry.method, entry.options);
    INSERT INTO bayes.own_versions SELECT * FROM bayes_internal.dumped_rows(NULL::bayes.own_versions, dump, 'versions', model_name);
    INSERT INTO bayes.new_runs SELECT * FROM bayes_internal.dumped_rows(NULL::bayes.new_runs, dump, 'runs', model_name);
    INSERT INTO bayes.own_parts SELECT * FROM bayes_internal.dumped_rows(NULL::bayes.own_parts, dump, 'parts', model_name);
    UPDATE bayes.own_models SET source = entry.source, method = entry.method, options = entry.options,
        live_version = entry.live_version,
        last_version = greatest(entry.last_version, (SELECT max(version) FROM bayes.own_versions WHERE name = model_name))
    WHERE name = model_name;

    -- Reading a value checks it.
    PERFORM bayes.summary(model) FROM bayes.versions WHERE name = model_name;
    PERFORM bayes.merge(model), bayes.merge(counts) FROM bayes.kept_parts WHERE name = model_name GROUP BY position;
    PERFORM bayes.load(model_name) WHERE entry.live_version IS NOT NULL AND entry.options -> 'by' IS NULL;

    FOREACH reader IN ARRAY coalesce(entry.readers, '{}') LOOP
        BEGIN
            PERFORM bayes.grant_read(model_name, reader);
        EXCEPTION WHEN undefined_object THEN
            RAISE WARNING 'there is no role "%" here to read model "%"', reader, model_name
                USING HINT = 'Once there is, call bayes.grant_read.';
        END;
    END LOOP;
END $$;
COMMENT ON FUNCTION bayes_internal.fill_model(text, jsonb) IS 'registry support: checks a dump, and stores it under a new model';

CREATE OR REPLACE FUNCTION bayes.restore_model(dump jsonb, name text DEFAULT NULL) RETURNS text
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    model_name text := coalesce(name, dump ->> 'name');
BEGIN
    IF jsonb_typeof(dump -> 'dump_format') IS DISTINCT FROM 'number' OR NOT dump ?& '{versions,runs,parts,groups,live_version}' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the value to restore is not the dump of a model',
            HINT = 'Give a result of bayes.dump_model. To store a single model, call bayes.save.';
    ELSIF dump -> 'dump_format' <> '1' THEN
        RAISE feature_not_supported USING MESSAGE = format('the dump has format %s, which is unknown', dump -> 'dump_format'),
            HINT = 'Update the extension to the version that made it.';
    END IF;
    PERFORM bayes.lock_model(model_name, true);
    BEGIN
        PERFORM bayes_internal.fill_model(model_name, dump);
        PERFORM bayes_internal.fill_model(model_name || '/' || (g #>> '{options,group,value}'), g)
        FROM jsonb_array_elements(dump -> 'groups') g;
    EXCEPTION WHEN data_exception OR integrity_constraint_violation OR undefined_object THEN
        RAISE invalid_parameter_value USING MESSAGE = format('the dump of model "%s" is damaged: %s', model_name, SQLERRM),
            HINT = 'Give a result of bayes.dump_model, unchanged.';
    END;
    RETURN model_name;
END $$;
COMMENT ON FUNCTION bayes.restore_model(jsonb, text) IS 'creates a model of the caller''s from a result of bayes.dump_model';
