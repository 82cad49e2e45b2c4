-- Why a model predicts as it does.

CREATE OR REPLACE FUNCTION bayes.explain(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, value text, contribution float8, best text, runner_up text)
    AS 'MODULE_PATHNAME', 'bayes_explain' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.explain(bayes.model, "any", jsonb)
    IS 'what each answer adds to the log-odds of the best class against the next';

CREATE OR REPLACE FUNCTION bayes.drivers(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, information float8, conditional_information float8,
        standard_error float8)
    AS 'MODULE_PATHNAME', 'bayes_drivers' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 50
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.drivers(bayes.model, jsonb)
    IS 'what each variable tells about the target, alone and given the others';

CREATE OR REPLACE FUNCTION bayes.importance(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, share float8, lower float8, upper float8, direction int, base float8)
    AS 'MODULE_PATHNAME', 'bayes_importance' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 50
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.importance(bayes.model, jsonb)
    IS 'each input''s Shapley share of what a classifier or a regression explains';

CREATE OR REPLACE FUNCTION bayes.boundary(model bayes.model)
    RETURNS TABLE (variable text, term text, state text, weight float8)
    AS 'MODULE_PATHNAME', 'bayes_boundary' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 200
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.boundary(bayes.model) IS 'the weights and bias of a two-class naive Bayes';
