-- Logistic regression, and the effects in a logit model.

CREATE OR REPLACE FUNCTION bayes_internal.logistic_step(internal, "row" anyelement, target text)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.logistic_step(internal, anyelement, text)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.logistic("row" anyelement, target text) (
    SFUNC = bayes_internal.logistic_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes.model_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.logistic(anyelement, text)
    IS 'Bayesian logistic regression: binary, multinomial or ordinal';

CREATE OR REPLACE FUNCTION bayes_internal.logistic_step(internal, "row" anyelement, target text, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.logistic_step(internal, anyelement, text, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.logistic("row" anyelement, target text, options jsonb) (
    SFUNC = bayes_internal.logistic_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes.model_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.logistic(anyelement, text, jsonb)
    IS 'Bayesian logistic regression: binary, multinomial or ordinal';

CREATE OR REPLACE FUNCTION bayes.effects(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (class text, variable text, state text, effect float8, sd float8, lower float8,
        upper float8, base float8)
    AS 'MODULE_PATHNAME', 'bayes_effects' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 100
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.effects(bayes.model, jsonb)
    IS 'each answer''s effect on the log-odds, with a credible interval';
