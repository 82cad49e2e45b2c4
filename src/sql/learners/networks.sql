-- Bayesian and Markov networks.

CREATE OR REPLACE FUNCTION bayes.network_step(internal, "row" anyelement, structure jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.network_step(internal, anyelement, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.network("row" anyelement, structure jsonb) (
    SFUNC = bayes.network_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.network(anyelement, jsonb) IS 'tables for a given structure, by counting';

CREATE OR REPLACE FUNCTION bayes.network_step(internal, "row" anyelement, structure jsonb, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.network_step(internal, anyelement, jsonb, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.network("row" anyelement, structure jsonb, options jsonb) (
    SFUNC = bayes.network_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.network(anyelement, jsonb, jsonb) IS 'tables for a given structure, by counting';

CREATE OR REPLACE AGGREGATE bayes.network_part(anyelement, jsonb, jsonb) (
    SFUNC = bayes.network_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.network_part(anyelement, jsonb, jsonb)
    IS 'shard support: one shard''s counts for bayes.network';

CREATE OR REPLACE FUNCTION bayes.learn_network_step(internal, "row" anyelement)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.learn_network_step(internal, anyelement) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.learn_network("row" anyelement) (
    SFUNC = bayes.learn_network_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.learn_network(anyelement)
    IS 'a Bayesian network whose structure is found by search';

CREATE OR REPLACE FUNCTION bayes.learn_network_step(internal, "row" anyelement, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.learn_network_step(internal, anyelement, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.learn_network("row" anyelement, options jsonb) (
    SFUNC = bayes.learn_network_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.learn_network(anyelement, jsonb)
    IS 'a Bayesian network whose structure is found by search';

CREATE OR REPLACE FUNCTION bayes.markov_network_step(internal, "row" anyelement, cliques jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.markov_network_step(internal, anyelement, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.markov_network("row" anyelement, cliques jsonb) (
    SFUNC = bayes.markov_network_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.markov_network(anyelement, jsonb)
    IS 'an undirected model with given cliques, with gaps and hidden variables';

CREATE OR REPLACE FUNCTION bayes.markov_network_step(internal, "row" anyelement, cliques jsonb, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.markov_network_step(internal, anyelement, jsonb, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.markov_network("row" anyelement, cliques jsonb, options jsonb) (
    SFUNC = bayes.markov_network_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.markov_network(anyelement, jsonb, jsonb)
    IS 'an undirected model with given cliques, with gaps and hidden variables';
