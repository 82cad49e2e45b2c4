-- A first look at a raw table. These query their source, so they are not parallel safe (sources.sql).

CREATE OR REPLACE FUNCTION bayes.codebook(source regclass, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, label text, type text, distinct_values bigint, answered bigint,
                   finding text, advice text, options jsonb)
    AS 'MODULE_PATHNAME', 'bayes_codebook' LANGUAGE c STABLE COST 100000 ROWS 100
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.codebook(regclass, jsonb)
    IS 'what each column of a table seems to be, and what to do about it';

CREATE OR REPLACE FUNCTION bayes.suggest(source regclass, options jsonb DEFAULT '{}') RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_suggest' LANGUAGE c STABLE COST 100000;
COMMENT ON FUNCTION bayes.suggest(regclass, jsonb)
    IS 'the options for a learner that a table''s codebook implies';
