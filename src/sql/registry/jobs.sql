-- What a scheduler calls.

-- An error undoes everything that its transaction wrote, so only a procedure can record one.
-- One that commits cannot have a SET clause.
CREATE OR REPLACE PROCEDURE bayes.run(name text) LANGUAGE plpgsql AS $$
DECLARE
    started pg_catalog.timestamptz := pg_catalog.clock_timestamp();
    code pg_catalog.text;
    message pg_catalog.text;
    hint pg_catalog.text;
BEGIN
    BEGIN
        PERFORM bayes.retrain(name);
        RETURN;
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT, hint = PG_EXCEPTION_HINT;
    END;
    -- Under REPEATABLE READ the model may have changed since this transaction's snapshot.
    COMMIT;
    IF bayes_internal.hold_model(name, true) THEN
        INSERT INTO bayes.new_runs (name, started, duration, outcome, reason)
        VALUES (name, started, pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) started, 'failed', message);
    END IF;
    COMMIT;
    RAISE USING ERRCODE = code, MESSAGE = message,
        HINT = CASE WHEN hint OPERATOR(pg_catalog.<>) '' THEN hint ELSE 'The live version is unchanged.' END;
END $$;
COMMENT ON PROCEDURE bayes.run(text) IS 'retrains, and records a failure in bayes.runs before raising it';
