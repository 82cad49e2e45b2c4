-- Models from tables that are written by hand.

CREATE OR REPLACE FUNCTION bayes.cpt(name text, states text[], parents text[], probabilities float8[])
    RETURNS bayes.node
    AS 'MODULE_PATHNAME', 'bayes_cpt' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.cpt(text, text[], text[], float8[]) IS 'a table of probabilities written by hand';

CREATE OR REPLACE FUNCTION bayes.assemble_step(internal, bayes.node) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_assemble_step' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.assemble_step(internal, bayes.node) IS 'aggregate support: adds a table';

CREATE OR REPLACE FUNCTION bayes.assemble_step(internal, bayes.node, text) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_assemble_step' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.assemble_step(internal, bayes.node, text) IS 'aggregate support: adds a table';

CREATE OR REPLACE FUNCTION bayes.assemble_final(internal) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_assemble_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.assemble_final(internal) IS 'aggregate support: checks the tables and joins them';

CREATE OR REPLACE AGGREGATE bayes.assemble(node bayes.node) (SFUNC = bayes.assemble_step, STYPE = internal,
    SSPACE = 8192, FINALFUNC = bayes.assemble_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.assemble(bayes.node) IS 'a model from tables';

CREATE OR REPLACE AGGREGATE bayes.assemble(node bayes.node, target text) (SFUNC = bayes.assemble_step,
    STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.assemble_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.assemble(bayes.node, text) IS 'a model from tables, with a target';
