-- Checking latent classes against the pairs of their items.

CREATE OR REPLACE FUNCTION bayes.residuals(model bayes.model, counts bayes.counts)
    RETURNS TABLE (a text, b text, residual float8, p_value float8)
    AS 'MODULE_PATHNAME', 'bayes_residuals' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 100
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.residuals(bayes.model, bayes.counts)
    IS 'how far each pair of items is from what latent classes imply';
