-- What a scheduler calls.

CREATE OR REPLACE FUNCTION bayes_internal.can_commit() RETURNS boolean
    AS 'MODULE_PATHNAME', 'bayes_can_commit' LANGUAGE c STRICT;
COMMENT ON FUNCTION bayes_internal.can_commit() IS 'registry support: whether the calling procedure may commit';

-- A version can be gone by now, pruned by option "keep", but its run is not. Only a run of groups
-- can both fail and have a version.
CREATE OR REPLACE FUNCTION bayes_internal.fatal_rejection(model_name text, new_version int) RETURNS text
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(CASE WHEN metrics ? 'groups' THEN 'in run %s of model "%s", %s'
                       ELSE 'version %s of model "%s" was not promoted: %s' END, version, name, reason)
    FROM bayes.models JOIN bayes.runs USING (name)
    WHERE name = model_name AND version = new_version
        AND (outcome = 'failed' OR outcome = 'rejected' AND options #>> '{gate,on_reject}' = 'error')
$$;
COMMENT ON FUNCTION bayes_internal.fatal_rejection(text, int) IS 'registry support: the error that "on_reject" asks for, if any';

-- An error undoes everything that its transaction wrote, so only a procedure can record one.
-- One that commits cannot have a SET clause.
CREATE OR REPLACE PROCEDURE bayes.run(name text) LANGUAGE plpgsql AS $$
DECLARE
    started pg_catalog.timestamptz := pg_catalog.clock_timestamp();
    can_commit boolean := bayes_internal.can_commit();
    version pg_catalog.int4;
    code pg_catalog.text;
    message pg_catalog.text;
    detail pg_catalog.text;
    hint pg_catalog.text;
BEGIN
    BEGIN
        version := bayes.retrain(name);
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT, detail = PG_EXCEPTION_DETAIL,
            hint = PG_EXCEPTION_HINT;
    END;
    IF code IS NULL THEN
        message := bayes_internal.fatal_rejection(name, version);
        IF message IS NULL THEN
            RETURN;
        END IF;
        code := '22000';
        detail := '';
        hint := CASE WHEN NOT can_commit THEN ''
            WHEN EXISTS (SELECT FROM bayes.models m WHERE m.name OPERATOR(pg_catalog.=) run.name AND m.options OPERATOR(pg_catalog.?) 'by')
            THEN 'The view bayes.health shows each group.'
            ELSE 'To use it anyway, call bayes.promote.' END;
    ELSIF can_commit THEN
        -- Under REPEATABLE READ the model may have changed since this transaction's snapshot.
        COMMIT;
        IF bayes_internal.hold_model(name, true) THEN
            INSERT INTO bayes.new_runs (name, started, duration, outcome, reason)
            VALUES (name, started, pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) started, 'failed', message);
        END IF;
    END IF;
    IF can_commit THEN
        COMMIT;
    ELSE
        detail := pg_catalog.ltrim(pg_catalog.concat(detail, E'\nThe run is not recorded, because it was called inside a transaction.'), E'\n');
    END IF;
    PERFORM bayes_internal.raise_again(code, message, detail,
        CASE WHEN hint OPERATOR(pg_catalog.<>) '' THEN hint ELSE 'The live version is unchanged.' END);
END $$;
COMMENT ON PROCEDURE bayes.run(text) IS 'retrains, and records a failure in bayes.runs before raising it';
