-- Multiple imputation. imputations queries its source, so it is not parallel safe (sources.sql).

CREATE OR REPLACE FUNCTION bayes.imputations(source anyelement, m integer, options jsonb DEFAULT '{}')
    RETURNS TABLE (imputation integer, completed anyelement)
    AS 'MODULE_PATHNAME', 'bayes_imputations' LANGUAGE c STABLE COST 100000 ROWS 10000
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.imputations(anyelement, integer, jsonb)
    IS 'm copies of a table, each with its gaps filled by another draw';

CREATE OR REPLACE FUNCTION bayes_internal.pool_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_pool_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.pool_final(internal) IS 'aggregate support: applies Rubin''s rules';

CREATE OR REPLACE FUNCTION bayes_internal.pool_step(internal, estimate float8, standard_error float8)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_pool_step' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.pool_step(internal, float8, float8)
    IS 'aggregate support: adds an imputation''s estimate';

CREATE OR REPLACE AGGREGATE bayes.pool(estimate float8, standard_error float8) (
    SFUNC = bayes_internal.pool_step, STYPE = internal, SSPACE = 64,
    FINALFUNC = bayes_internal.pool_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.pool(float8, float8)
    IS 'one estimate and interval from those of several imputations';

CREATE OR REPLACE FUNCTION bayes_internal.pool_step(internal, estimate float8, standard_error float8, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_pool_step' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.pool_step(internal, float8, float8, jsonb)
    IS 'aggregate support: adds an imputation''s estimate';

CREATE OR REPLACE AGGREGATE bayes.pool(estimate float8, standard_error float8, options jsonb) (
    SFUNC = bayes_internal.pool_step, STYPE = internal, SSPACE = 64,
    FINALFUNC = bayes_internal.pool_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.pool(float8, float8, jsonb)
    IS 'one estimate and interval from those of several imputations';
