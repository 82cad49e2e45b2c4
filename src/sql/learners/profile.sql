-- Latent classes described by other columns.

CREATE OR REPLACE FUNCTION bayes_internal.profile_step(internal, bayes.model, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_profile_step' LANGUAGE c STABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bayes_internal.profile_step(internal, bayes.model, anyelement)
    IS 'aggregate support: scores and keeps a row';

CREATE OR REPLACE FUNCTION bayes_internal.profile_step(internal, bayes.model, anyelement, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_profile_step' LANGUAGE c STABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION bayes_internal.profile_step(internal, bayes.model, anyelement, jsonb)
    IS 'aggregate support: scores and keeps a row';

CREATE OR REPLACE FUNCTION bayes_internal.profile_final(internal) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_profile_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.profile_final(internal)
    IS 'aggregate support: corrects the kept rows for misclassification';

CREATE OR REPLACE AGGREGATE bayes.profile(model bayes.model, "row" anyelement) (
    SFUNC = bayes_internal.profile_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes_internal.profile_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.profile(bayes.model, anyelement)
    IS 'the sizes of latent classes, and other columns by class, for bayes.crosstab';

CREATE OR REPLACE AGGREGATE bayes.profile(model bayes.model, "row" anyelement, options jsonb) (
    SFUNC = bayes_internal.profile_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes_internal.profile_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.profile(bayes.model, anyelement, jsonb)
    IS 'the sizes of latent classes, and other columns by class, for bayes.crosstab';
