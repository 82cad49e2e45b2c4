-- Keeping and dropping models and their versions.

CREATE OR REPLACE FUNCTION bayes.prune(name text, keep int) RETURNS int LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
    dropped int;
BEGIN
    IF keep IS NULL OR keep < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the number of versions to keep must be 0 or more',
            HINT = 'Give 0 to keep only the live version.';
    ELSIF entry.options ? 'by' THEN
        RETURN (SELECT coalesce(sum(bayes.prune(g.name, keep)), 0) FROM bayes_internal.groups_of(entry) g);
    END IF;
    DELETE FROM bayes.own_versions v WHERE v.name = entry.name AND v.version IS DISTINCT FROM entry.live_version
        AND v.version NOT IN (SELECT k.version FROM bayes.own_versions k WHERE k.name = entry.name
                              ORDER BY k.version DESC LIMIT keep);
    GET DIAGNOSTICS dropped = ROW_COUNT;
    RETURN dropped;
END $$;
COMMENT ON FUNCTION bayes.prune(text, int) IS 'drops all versions but the live one and the newest few';

-- The entry must be locked. With a reason, the version is kept but does not go live.
CREATE OR REPLACE FUNCTION bayes.add_version(entry bayes.own_models, model bayes.model, started timestamptz,
    gate_metrics jsonb, reason text) RETURNS int LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    version int := entry.last_version + 1;
    summary jsonb := jsonb_strip_nulls(bayes.exact_json(bayes.summary(model)));
    held_out jsonb := jsonb_strip_nulls(jsonb_build_object('held_out_log_loss', (model).meta -> 'held_out_log_loss',
                                                           'base_log_loss', (model).meta -> 'base_log_loss'));
    metrics jsonb := summary - '{kind,target,rows}'::text[] || held_out || coalesce(gate_metrics, '{}');
BEGIN
    INSERT INTO bayes.own_versions VALUES (entry.name, version, clock_timestamp(), entry.source, entry.method,
        entry.options, (summary -> 'rows')::bigint, metrics, model);
    UPDATE bayes.own_models SET last_version = version,
        live_version = CASE WHEN reason IS NULL THEN version ELSE (SELECT m.live_version FROM bayes.models m WHERE m.name = entry.name) END
    WHERE name = entry.name;
    INSERT INTO bayes.new_runs VALUES (entry.name, started, clock_timestamp() - started,
        CASE WHEN reason IS NULL THEN 'promoted' ELSE 'rejected' END, version, (summary -> 'rows')::bigint, metrics, reason);
    IF reason IS NOT NULL THEN
        RAISE WARNING 'version % of model "%" was not promoted: %', version, entry.name, reason
            USING HINT = 'To use it anyway, call bayes.promote.';
    END IF;
    IF entry.options ? 'keep' AND NOT metrics ? 'new_recipe' THEN
        PERFORM bayes.prune(entry.name, (entry.options -> 'keep')::int);
    END IF;
    RETURN version;
END $$;
COMMENT ON FUNCTION bayes.add_version(bayes.own_models, bayes.model, timestamptz, jsonb, text)
    IS 'registry support: stores a version and its run';

CREATE OR REPLACE FUNCTION bayes.load(name text, version int DEFAULT NULL) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_load' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bayes.load(text, int) IS 'the live version of a model, or a given one';

CREATE OR REPLACE FUNCTION bayes.save(name text, model bayes.model) RETURNS int LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, true);
BEGIN
    IF model.format IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('the model to save as "%s" is NULL', name),
            HINT = 'A learner gives NULL when it has no rows.';
    ELSIF entry.options ? 'by' THEN
        RAISE wrong_object_type USING MESSAGE = format('model "%s" has versions only in its groups', name),
            HINT = 'Save it under the name of a group, which the view bayes.models lists.';
    END IF;
    -- The version did not come from the recipe, which stays.
    entry.source := NULL;
    entry.method := NULL;
    entry.options := NULL;
    RETURN bayes.add_version(entry, model, clock_timestamp(), NULL, NULL);
END $$;
COMMENT ON FUNCTION bayes.save(text, bayes.model) IS 'stores a model as a new live version';

CREATE OR REPLACE FUNCTION bayes.promote(name text, version int) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes_internal.lock_to_promote(name);
BEGIN
    IF entry.options ? 'by' THEN
        PERFORM bayes_internal.promote_groups(entry, version);
        RETURN;
    END IF;
    PERFORM bayes.load(name, coalesce(version, 0));
    PERFORM bayes_internal.adopt_recipe(entry, version);
    UPDATE bayes.own_models m SET live_version = version WHERE m.name = entry.name;
    PERFORM bayes_internal.log_promotion(entry, version);
END $$;
COMMENT ON FUNCTION bayes.promote(text, int) IS 'makes a kept version the live one';

CREATE OR REPLACE FUNCTION bayes.drop_model(name text) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    DELETE FROM bayes.own_models m WHERE m.name = ANY (ARRAY(SELECT g.name FROM bayes_internal.with_groups(entry) g));
END $$;
COMMENT ON FUNCTION bayes.drop_model(text) IS 'drops a model with its versions and runs';
