-- Looking at a model.

CREATE OR REPLACE FUNCTION bayes.summary(model bayes.model, options jsonb DEFAULT '{}',
    OUT kind text, OUT target text, OUT variables int,
    OUT rows bigint, OUT weight float8, OUT effective_size float8, OUT parameters bigint,
    OUT log_likelihood float8, OUT likelihood_is_exact boolean, OUT aic float8, OUT bic float8,
    OUT adjusted_bic float8, OUT log_evidence float8, OUT evidence_method text, OUT alpha float8,
    OUT ess float8, OUT entropy float8, OUT smallest_class float8, OUT starts int,
    OUT starts_at_best int, OUT iterations int, OUT converged boolean)
    AS 'MODULE_PATHNAME', 'bayes_summary' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.summary(bayes.model, jsonb) IS 'the size and fit of a model';

CREATE OR REPLACE FUNCTION bayes.tables(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, given jsonb, state text, probability float8, count float8,
        lower float8, upper float8, base float8, mean float8, sd float8, slopes jsonb)
    AS 'MODULE_PATHNAME', 'bayes_tables' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.tables(bayes.model, jsonb)
    IS 'every parameter of a model, with counts and credible intervals';

CREATE OR REPLACE FUNCTION bayes.crosstab(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, state text, given jsonb, estimate float8, standard_error float8,
        lower float8, upper float8, base float8, effective_base float8, index float8,
        differs_from jsonb, p_value float8)
    AS 'MODULE_PATHNAME', 'bayes_crosstab' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.crosstab(bayes.model, jsonb)
    IS 'unsmoothed shares and means by column, with standard errors and tests';

CREATE OR REPLACE FUNCTION bayes.edges(model bayes.model, options jsonb DEFAULT '{}') RETURNS SETOF bayes.edge
    AS 'MODULE_PATHNAME', 'bayes_edges' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 50
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.edges(bayes.model, jsonb) IS 'the edges of a model, with their weights';

CREATE OR REPLACE FUNCTION bayes.labels(model bayes.model)
    RETURNS TABLE (variable text, label text, state text, state_label text, "position" int)
    AS 'MODULE_PATHNAME', 'bayes_labels' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 100
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.labels(bayes.model) IS 'the wording of each variable and state, for reports and drop-down lists';

CREATE OR REPLACE FUNCTION bayes.structure(model bayes.model) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_structure' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.structure(bayes.model)
    IS 'the parents of each variable, as bayes.network takes them';

CREATE OR REPLACE FUNCTION bayes.markov_blanket(model bayes.model, variable text) RETURNS text[]
    AS 'MODULE_PATHNAME', 'bayes_markov_blanket' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.markov_blanket(bayes.model, text)
    IS 'a variable''s parents, children and children''s other parents';

CREATE OR REPLACE FUNCTION bayes.d_separated(model bayes.model, x "any", y "any") RETURNS boolean
    AS 'MODULE_PATHNAME', 'bayes_d_separated' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.d_separated(bayes.model, "any", "any")
    IS 'whether the graph makes x and y independent';

CREATE OR REPLACE FUNCTION bayes.d_separated(model bayes.model, x "any", y "any", given "any") RETURNS boolean
    AS 'MODULE_PATHNAME', 'bayes_d_separated' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.d_separated(bayes.model, "any", "any", "any")
    IS 'whether the graph makes x and y independent, given other variables';

CREATE OR REPLACE FUNCTION bayes.trace(model bayes.model) RETURNS TABLE (iteration int, objective float8)
    AS 'MODULE_PATHNAME', 'bayes_trace' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 100
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.trace(bayes.model) IS 'the objective at each iteration of the winning start';
