-- Using a model. Evidence is a row, a jsonb object or a JSON literal.

CREATE OR REPLACE FUNCTION bayes.scoring_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_scoring_support' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.scoring_support(internal)
    IS 'planner support: finds models that are the same for every row';

CREATE OR REPLACE FUNCTION bayes_internal.rows_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_rows_support' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.rows_support(internal)
    IS 'planner support: estimates how many rows a function gives';

CREATE OR REPLACE FUNCTION bayes.predict(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_predict' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict(bayes.model, "any", jsonb) IS 'the likeliest state of the target';

CREATE OR REPLACE FUNCTION bayes.probability(model bayes.model, evidence "any", state text,
    options jsonb DEFAULT '{}') RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_probability' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.probability(bayes.model, "any", text, jsonb)
    IS 'the posterior probability of one state of the target';

CREATE OR REPLACE FUNCTION bayes.predict_proba(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_predict_proba' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 40
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict_proba(bayes.model, "any", jsonb)
    IS 'the posterior probability of each state of the target';

CREATE OR REPLACE FUNCTION bayes.log_likelihood(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_log_likelihood' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.log_likelihood(bayes.model, "any", jsonb) IS 'the log probability of the evidence';

CREATE OR REPLACE FUNCTION bayes.expect(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_expect' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.expect(bayes.model, "any", jsonb)
    IS 'the posterior mean of a numeric or ordered target';

CREATE OR REPLACE FUNCTION bayes.predict_interval(model bayes.model, evidence "any", options jsonb DEFAULT '{}',
        OUT mean float8, OUT sd float8, OUT lower float8, OUT upper float8)
    AS 'MODULE_PATHNAME', 'bayes_predict_interval' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 50
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict_interval(bayes.model, "any", jsonb)
    IS 'a linear model''s prediction, with its interval';

CREATE OR REPLACE FUNCTION bayes.posterior(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, state text, probability float8, standard_error float8,
        mean float8, sd float8, states jsonb)
    AS 'MODULE_PATHNAME', 'bayes_posterior' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.posterior(bayes.model, "any", jsonb)
    IS 'the posterior of each unobserved variable, or a joint posterior';

CREATE OR REPLACE FUNCTION bayes.decode(model bayes.model, steps "any", options jsonb DEFAULT '{}')
    RETURNS int[]
    AS 'MODULE_PATHNAME', 'bayes_decode' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.decode(bayes.model, "any", jsonb)
    IS 'the likeliest path of hidden states behind a sequence';

CREATE OR REPLACE FUNCTION bayes.state_posteriors(model bayes.model, steps "any", options jsonb DEFAULT '{}')
    RETURNS TABLE (step int, state int, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_state_posteriors' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.state_posteriors(bayes.model, "any", jsonb)
    IS 'the posterior of the hidden state at each step of a sequence';

CREATE OR REPLACE FUNCTION bayes.most_probable(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_most_probable' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.most_probable(bayes.model, "any", jsonb)
    IS 'the likeliest joint state of all variables';

-- Copies of one row get different draws, which must be counted in one process.
CREATE OR REPLACE FUNCTION bayes.impute(model bayes.model, "row" anyelement, options jsonb DEFAULT '{}')
    RETURNS anyelement
    AS 'MODULE_PATHNAME', 'bayes_impute' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.impute(bayes.model, anyelement, jsonb) IS 'the row with its gaps filled';

CREATE OR REPLACE FUNCTION bayes.sample(model bayes.model, n bigint, options jsonb DEFAULT '{}')
    RETURNS SETOF jsonb
    AS 'MODULE_PATHNAME', 'bayes_sample' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.sample(bayes.model, bigint, jsonb) IS 'random rows from a model';
