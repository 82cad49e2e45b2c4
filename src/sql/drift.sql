-- How far rows lie from those that a model was learnt from.

CREATE OR REPLACE FUNCTION bayes_internal.drift_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_drift_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.drift_combine(internal, internal)
    IS 'aggregate support: adds a worker''s counts';

CREATE OR REPLACE FUNCTION bayes_internal.drift_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_drift_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.drift_serialize(internal)
    IS 'aggregate support: writes a worker''s counts';

CREATE OR REPLACE FUNCTION bayes_internal.drift_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_drift_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.drift_deserialize(bytea, internal)
    IS 'aggregate support: reads a worker''s counts';

CREATE OR REPLACE FUNCTION bayes_internal.shift_step(internal, bayes.model, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_drift_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.shift_step(internal, bayes.model, anyelement)
    IS 'aggregate support: counts a row''s values';

CREATE OR REPLACE FUNCTION bayes_internal.shift_step(internal, bayes.model, anyelement, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_drift_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.shift_step(internal, bayes.model, anyelement, jsonb)
    IS 'aggregate support: counts a row''s values';

CREATE OR REPLACE FUNCTION bayes_internal.shift_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_shift_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.shift_final(internal)
    IS 'aggregate support: compares the counts with the model''s';

CREATE OR REPLACE AGGREGATE bayes.shift(model bayes.model, "row" anyelement) (
    SFUNC = bayes_internal.shift_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes_internal.shift_final,
    COMBINEFUNC = bayes_internal.drift_combine, SERIALFUNC = bayes_internal.drift_serialize,
    DESERIALFUNC = bayes_internal.drift_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.shift(bayes.model, anyelement)
    IS 'how far each column of some rows lies from the model''s training rows';

CREATE OR REPLACE AGGREGATE bayes.shift(model bayes.model, "row" anyelement, options jsonb) (
    SFUNC = bayes_internal.shift_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes_internal.shift_final,
    COMBINEFUNC = bayes_internal.drift_combine, SERIALFUNC = bayes_internal.drift_serialize,
    DESERIALFUNC = bayes_internal.drift_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.shift(bayes.model, anyelement, jsonb)
    IS 'how far each column of some rows lies from the model''s training rows';

CREATE OR REPLACE FUNCTION bayes.drift_step(internal, bayes.model, anyelement, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_drift_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.drift_step(internal, bayes.model, anyelement, jsonb)
    IS 'aggregate support: counts a row''s values';

CREATE OR REPLACE FUNCTION bayes.drift_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_drift_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.drift_final(internal) IS 'aggregate support: compares the counts with the model''s';

CREATE OR REPLACE AGGREGATE bayes.drift_rows(model bayes.model, "row" anyelement, options jsonb) (
    SFUNC = bayes.drift_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.drift_final,
    COMBINEFUNC = bayes_internal.drift_combine, SERIALFUNC = bayes_internal.drift_serialize,
    DESERIALFUNC = bayes_internal.drift_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.drift_rows(bayes.model, anyelement, jsonb) IS 'validation support: the rows of bayes.drift';

CREATE OR REPLACE FUNCTION bayes.drift(model bayes.model, source regclass, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, kind text, status text, distance float8, unknown float8,
        training_unknown float8, unseen float8, examples text[], mean float8, training_mean float8,
        sd float8, training_sd float8)
    LANGUAGE plpgsql STABLE ROWS 20 SUPPORT bayes_internal.rows_support AS $$
DECLARE
    found_rows pg_catalog.jsonb;
    detail pg_catalog.text;
    hint pg_catalog.text;
BEGIN
    IF pg_catalog.num_nulls(model, source) OPERATOR(pg_catalog.>) 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the model and the source must not be NULL',
            HINT = 'A learner gives NULL when it has no rows.';
    END IF;
    EXECUTE pg_catalog.format('SELECT bayes.drift_rows($1, source.*, $2) FROM %s source', bayes.full_name(source))
        INTO found_rows USING model, options;
    IF found_rows IS NULL THEN
        RAISE data_exception USING MESSAGE = pg_catalog.format('%s has no rows to compare with the model', source),
            HINT = 'Rows of weight 0, and those hidden by row-level security, do not count.';
    END IF;
    RETURN QUERY SELECT * FROM pg_catalog.jsonb_to_recordset(found_rows) r (variable pg_catalog.text,
        kind pg_catalog.text, status pg_catalog.text, distance float, unknown float, training_unknown float,
        unseen float, examples pg_catalog.text[], mean float, training_mean float, sd float, training_sd float);
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    PERFORM bayes_internal.raise_again(SQLSTATE, SQLERRM, detail, hint);
END $$;
COMMENT ON FUNCTION bayes.drift(bayes.model, regclass, jsonb)
    IS 'how far each column of a table lies from the model''s training rows';
