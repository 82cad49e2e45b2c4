-- Raking.

CREATE OR REPLACE FUNCTION bayes_internal.rake_step(internal, "row" anyelement, margins jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.rake_step(internal, anyelement, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.rake("row" anyelement, margins jsonb) (
    SFUNC = bayes_internal.rake_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes.model_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.rake(anyelement, jsonb)
    IS 'weights that give the population''s margins';

CREATE OR REPLACE FUNCTION bayes_internal.rake_step(internal, "row" anyelement, margins jsonb, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.rake_step(internal, anyelement, jsonb, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.rake("row" anyelement, margins jsonb, options jsonb) (
    SFUNC = bayes_internal.rake_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes.model_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.rake(anyelement, jsonb, jsonb)
    IS 'weights that give the population''s margins';

CREATE OR REPLACE FUNCTION bayes.raked_weight(model bayes.model, "row" "any")
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_raked_weight' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.raked_weight(bayes.model, "any") IS 'a row''s weight after raking';
