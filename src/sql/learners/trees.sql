-- Counts of pairs, and the trees that are learnt from them.

CREATE OR REPLACE FUNCTION bayes.chow_liu_step(internal, "row" anyelement)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.chow_liu_step(internal, anyelement) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.chow_liu("row" anyelement) (
    SFUNC = bayes.chow_liu_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.chow_liu(anyelement) IS 'the maximum-likelihood tree';

CREATE OR REPLACE FUNCTION bayes.chow_liu_step(internal, "row" anyelement, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.chow_liu_step(internal, anyelement, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.chow_liu("row" anyelement, options jsonb) (
    SFUNC = bayes.chow_liu_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.chow_liu(anyelement, jsonb) IS 'the maximum-likelihood tree';

CREATE OR REPLACE AGGREGATE bayes.chow_liu_part(anyelement, jsonb) (
    SFUNC = bayes.chow_liu_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.chow_liu_part(anyelement, jsonb)
    IS 'shard support: one shard''s counts for bayes.chow_liu';

CREATE OR REPLACE FUNCTION bayes.pair_counts_step(internal, "row" anyelement)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.pair_counts_step(internal, anyelement) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.pair_counts("row" anyelement) (
    SFUNC = bayes.pair_counts_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.counts_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.pair_counts(anyelement)
    IS 'counts of all pairs of columns, for bayes.fit and bayes.chow_liu_edges';

CREATE OR REPLACE FUNCTION bayes.pair_counts_step(internal, "row" anyelement, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.pair_counts_step(internal, anyelement, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.pair_counts("row" anyelement, options jsonb) (
    SFUNC = bayes.pair_counts_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.counts_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.pair_counts(anyelement, jsonb)
    IS 'counts of all pairs of columns, for bayes.fit and bayes.chow_liu_edges';

CREATE OR REPLACE FUNCTION bayes.chow_liu_edges(counts bayes.counts, options jsonb DEFAULT '{}')
    RETURNS SETOF bayes.edge
    AS 'MODULE_PATHNAME', 'bayes_chow_liu_edges' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 50
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.chow_liu_edges(bayes.counts, jsonb)
    IS 'the maximum spanning tree, weighted by mutual information';

CREATE OR REPLACE FUNCTION bayes.fit(counts bayes.counts, options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_fit' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.fit(bayes.counts, jsonb)
    IS 'the Chow-Liu tree of the counts, or their TAN if they have a target';
