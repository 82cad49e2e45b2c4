-- Taking turns to change a model.

-- Writers take turns for each owner, not for each model, so that two jobs that change several
-- models in different orders cannot deadlock. Readers take no lock.
CREATE OR REPLACE FUNCTION bayes.lock_model(model_name text, creating boolean) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models;
BEGIN
    IF coalesce(model_name, '') = '' OR octet_length(model_name) > 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a model''s name must have 1 to 1000 bytes',
            HINT = 'Give the name as the first argument.';
    END IF;
    PERFORM pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtextextended('bayes ' || coalesce(
        (SELECT owner FROM bayes.own_models WHERE name = model_name), CURRENT_USER), 0));
    IF creating THEN
        INSERT INTO bayes.new_models VALUES (model_name, CURRENT_USER) ON CONFLICT DO NOTHING;
        -- A restore that failed halfway can have left rows under a free name.
        IF FOUND THEN
            DELETE FROM bayes_internal.model_contents WHERE name = model_name;
        END IF;
    END IF;
    -- A role that may change another's models must not take a name of theirs for a free one.
    PERFORM FROM bayes.own_models WHERE name = model_name AND (owner = CURRENT_USER OR NOT creating) FOR NO KEY UPDATE;
    IF FOUND THEN
        SELECT * INTO entry FROM bayes.models WHERE name = model_name;
        RETURN entry;
    ELSIF creating OR EXISTS (SELECT FROM bayes.models WHERE name = model_name) THEN
        RAISE insufficient_privilege USING MESSAGE = format('model "%s" belongs to another role', model_name),
            HINT = 'Choose another name, or SET ROLE to its owner.';
    END IF;
    RAISE undefined_object USING MESSAGE = format('there is no model "%s"', model_name),
        HINT = 'The view bayes.models lists those that you can read.';
END $$;
COMMENT ON FUNCTION bayes.lock_model(text, boolean)
    IS 'registry support: waits for the right to change a model';
