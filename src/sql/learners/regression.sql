-- Regression, and what its models tell.

CREATE OR REPLACE FUNCTION bayes.linear_step(internal, "row" anyelement, target text)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.linear_step(internal, anyelement, text) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.linear("row" anyelement, target text) (
    SFUNC = bayes.linear_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.linear(anyelement, text) IS 'Bayesian linear regression';

CREATE OR REPLACE FUNCTION bayes.linear_step(internal, "row" anyelement, target text, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.linear_step(internal, anyelement, text, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.linear("row" anyelement, target text, options jsonb) (
    SFUNC = bayes.linear_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.linear(anyelement, text, jsonb) IS 'Bayesian linear regression';

CREATE OR REPLACE AGGREGATE bayes.linear_part(anyelement, text, jsonb) (
    SFUNC = bayes.linear_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.linear_part(anyelement, text, jsonb)
    IS 'shard support: one shard''s counts for bayes.linear';

CREATE OR REPLACE FUNCTION bayes.coefficients(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, state text, mean float8, sd float8, lower float8, upper float8)
    AS 'MODULE_PATHNAME', 'bayes_coefficients' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 20
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.coefficients(bayes.model, jsonb)
    IS 'a regression''s coefficients, with credible intervals';

CREATE OR REPLACE FUNCTION bayes.subsets(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (rank int, columns text[], log_evidence float8, probability float8,
        prior_precision float8, noise_sd float8, method text)
    AS 'MODULE_PATHNAME', 'bayes_subsets' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 20
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.subsets(bayes.model, jsonb)
    IS 'the most probable subsets of a linear model''s columns';

CREATE OR REPLACE FUNCTION bayes.inclusion(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, probability float8, method text)
    AS 'MODULE_PATHNAME', 'bayes_inclusion' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 20
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.inclusion(bayes.model, jsonb)
    IS 'the probability that each column belongs in a linear model';
