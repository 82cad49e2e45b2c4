-- Who may read a model.

CREATE OR REPLACE FUNCTION bayes.revoke_read(name text, role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    -- The name of a dropped role can be revoked; a misspelt one must not seem to have been.
    IF (role = ANY (entry.readers)) IS NOT TRUE THEN
        RAISE WARNING 'role "%" has not been granted model "%"', role, name
            USING HINT = 'The view bayes.models lists its readers.';
    END IF;
    UPDATE bayes.own_models m SET readers = array_remove(entry.readers, role) WHERE m.name = entry.name;
END $$;
COMMENT ON FUNCTION bayes.revoke_read(text, name) IS 'takes back bayes.grant_read';

CREATE OR REPLACE FUNCTION bayes.grant_read(name text, role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    IF role IS DISTINCT FROM 'public' AND NOT EXISTS (SELECT FROM pg_catalog.pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING MESSAGE = format('there is no role "%s"', role),
            HINT = 'Give its exact name, or public for everyone.';
    END IF;
    UPDATE bayes.own_models m SET readers = array_remove(entry.readers, role) || role WHERE m.name = entry.name;
END $$;
COMMENT ON FUNCTION bayes.grant_read(text, name) IS 'lets a role, or public, load a model';
