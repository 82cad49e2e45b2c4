-- Functions of version 1.0 that nothing calls any more. They stay for the scripts that name them.

CREATE OR REPLACE FUNCTION bayes.fixed(model bayes.model) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_fixed' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.fixed(bayes.model) IS 'planner support: unused; gives the model back';

CREATE OR REPLACE FUNCTION bayes.stored_row(internal) RETURNS record
    AS 'MODULE_PATHNAME', 'bayes_stored_row' LANGUAGE c VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.stored_row(internal) IS 'aggregate support: unused';
