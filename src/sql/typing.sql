-- A typing tool. short_form queries its source, so it is not parallel safe (sources.sql).

CREATE OR REPLACE FUNCTION bayes.short_form(model bayes.model, source regclass, options jsonb DEFAULT '{}')
    RETURNS TABLE (step int, variable text, agreement float8, by_class jsonb)
    AS 'MODULE_PATHNAME', 'bayes_short_form' LANGUAGE c STABLE STRICT COST 100000 ROWS 20
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.short_form(bayes.model, regclass, jsonb)
    IS 'the few questions that best recover a model''s classes, and how often they do';

CREATE OR REPLACE FUNCTION bayes.scorecard(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (class text, variable text, state text, points float8, term text)
    AS 'MODULE_PATHNAME', 'bayes_scorecard' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 200
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.scorecard(bayes.model, jsonb)
    IS 'the points that each answer gives each class; the class with the most is the prediction';
