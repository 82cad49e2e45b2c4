-- Comparing and averaging models by their evidence.

CREATE OR REPLACE FUNCTION bayes.log_evidence(counts float8[], prior jsonb) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_log_evidence' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.log_evidence(float8[], jsonb)
    IS 'the log probability of a sequence with these outcome counts';

CREATE OR REPLACE FUNCTION bayes.related(counts bayes.counts, options jsonb DEFAULT '{}')
    RETURNS TABLE (a text, b text, weight float8, log_bayes_factor float8, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_related' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 100
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.related(bayes.counts, jsonb)
    IS 'for each pair of columns, the Bayes factor for their being related';

CREATE OR REPLACE FUNCTION bayes.compare(names text[], log_evidence float8[], prior float8[] DEFAULT '{}')
    RETURNS TABLE (name text, log_evidence float8, log_bayes_factor float8, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_compare_figures' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.compare(text[], float8[], float8[])
    IS 'Bayes factors and posterior probabilities from log evidence';

CREATE OR REPLACE FUNCTION bayes.compare(names text[], models bayes.model[], prior float8[] DEFAULT '{}',
    options jsonb DEFAULT '{}')
    RETURNS TABLE (name text, log_evidence float8, log_bayes_factor float8, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_compare_models' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.compare(text[], bayes.model[], float8[], jsonb)
    IS 'Bayes factors and posterior probabilities of models of the same data';

CREATE OR REPLACE FUNCTION bayes.average(models bayes.model[], prior float8[] DEFAULT '{}',
    options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_average' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.average(bayes.model[], float8[], jsonb)
    IS 'models weighted by their posterior: the Bayes-optimal classifier';

CREATE OR REPLACE FUNCTION bayes.members(model bayes.model)
    RETURNS TABLE (member int, weight float8, model bayes.model)
    AS 'MODULE_PATHNAME', 'bayes_members' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.members(bayes.model) IS 'the models of an average, with their weights';
