-- Networks with gaps and hidden variables, and latent classes.

CREATE OR REPLACE FUNCTION bayes.em_step(internal, "row" anyelement, structure jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.em_step(internal, anyelement, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.em("row" anyelement, structure jsonb) (
    SFUNC = bayes.em_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.em(anyelement, jsonb)
    IS 'tables for a given structure by EM, with gaps and hidden variables';

CREATE OR REPLACE FUNCTION bayes.em_step(internal, "row" anyelement, structure jsonb, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.em_step(internal, anyelement, jsonb, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.em("row" anyelement, structure jsonb, options jsonb) (
    SFUNC = bayes.em_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.em(anyelement, jsonb, jsonb)
    IS 'tables for a given structure by EM, with gaps and hidden variables';

CREATE OR REPLACE AGGREGATE bayes.em_part(anyelement, jsonb, jsonb) (
    SFUNC = bayes.em_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.em_part(anyelement, jsonb, jsonb)
    IS 'shard support: one shard''s counts for bayes.em';

CREATE OR REPLACE FUNCTION bayes.em_tables(source regclass, structure jsonb, options jsonb DEFAULT '{}')
    RETURNS SETOF bayes.node LANGUAGE plpgsql STABLE ROWS 50 SUPPORT bayes_internal.rows_support AS $$
DECLARE
    fitted pg_catalog.record;
    detail pg_catalog.text;
    hint pg_catalog.text;
BEGIN
    EXECUTE pg_catalog.format('SELECT bayes.em(source.*, $1, $2) AS model FROM %s source', bayes.full_name(source))
        INTO fitted USING structure, options;
    RETURN QUERY SELECT * FROM pg_catalog.unnest((fitted.model).nodes);
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    PERFORM bayes_internal.raise_again(SQLSTATE, SQLERRM, detail, hint);
END $$;
COMMENT ON FUNCTION bayes.em_tables(regclass, jsonb, jsonb)
    IS 'the tables that bayes.em learns from a table or view';

CREATE OR REPLACE FUNCTION bayes.latent_class_step(internal, "row" anyelement, k int)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.latent_class_step(internal, anyelement, int) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.latent_class("row" anyelement, k int) (
    SFUNC = bayes.latent_class_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.latent_class(anyelement, int) IS 'a mixture of k hidden classes';

CREATE OR REPLACE FUNCTION bayes.latent_class_step(internal, "row" anyelement, k int, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.latent_class_step(internal, anyelement, int, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.latent_class("row" anyelement, k int, options jsonb) (
    SFUNC = bayes.latent_class_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.latent_class(anyelement, int, jsonb) IS 'a mixture of k hidden classes';

CREATE OR REPLACE AGGREGATE bayes.latent_class_part(anyelement, int, jsonb) (
    SFUNC = bayes.latent_class_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.latent_class_part(anyelement, int, jsonb)
    IS 'shard support: one shard''s counts for bayes.latent_class';

CREATE OR REPLACE FUNCTION bayes.compare_classes(source regclass, min_k int, max_k int, options jsonb DEFAULT '{}')
    RETURNS TABLE (k int, log_likelihood float8, parameters bigint, aic float8, bic float8,
        adjusted_bic float8, entropy float8, smallest_class float8, starts_at_best int,
        converged boolean)
    LANGUAGE plpgsql STABLE ROWS 10 SUPPORT bayes_internal.rows_support AS $$
DECLARE
    detail pg_catalog.text;
    hint pg_catalog.text;
BEGIN
    IF (1 OPERATOR(pg_catalog.<=) min_k AND min_k OPERATOR(pg_catalog.<=) max_k
        AND max_k OPERATOR(pg_catalog.<=) 1000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'the numbers of classes must run from low to high, between 1 and 1000',
            HINT = 'For example: bayes.compare_classes(''survey'', 1, 6).';
    END IF;
    FOR classes IN min_k..max_k LOOP
        RETURN QUERY EXECUTE pg_catalog.format('SELECT $1, log_likelihood, parameters, aic, bic, adjusted_bic,
                entropy, smallest_class, starts_at_best, converged
            FROM bayes.summary((SELECT bayes.latent_class(source.*, $1, $2) FROM %s source))', bayes.full_name(source))
            USING classes, CASE WHEN pg_catalog.jsonb_typeof(options) OPERATOR(pg_catalog.=) 'object'
                THEN '{"intervals": false}' OPERATOR(pg_catalog.||) options ELSE options END;
    END LOOP;
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    PERFORM bayes_internal.raise_again(SQLSTATE, SQLERRM, detail, hint);
END $$;
COMMENT ON FUNCTION bayes.compare_classes(regclass, int, int, jsonb)
    IS 'the fit of bayes.latent_class for each number of classes';
