-- What the learners' aggregates share.
--
-- An aggregate takes no default arguments, so each learner is declared twice: with options and
-- without. The library knows the learner by the name of its transition function, NAME_step. One that
-- runs on shards also has NAME_part. Learners that keep their rows have no combine function, because
-- a worker's rows could not all be passed on.

CREATE OR REPLACE FUNCTION bayes.learn_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_learn_combine' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learn_combine(internal, internal) IS 'aggregate support: adds a worker''s counts';

CREATE OR REPLACE FUNCTION bayes.learn_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_learn_serialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learn_serialize(internal) IS 'aggregate support: writes a worker''s counts';

CREATE OR REPLACE FUNCTION bayes.learn_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_learn_deserialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learn_deserialize(bytea, internal) IS 'aggregate support: reads a worker''s counts';

CREATE OR REPLACE FUNCTION bayes.model_final(internal) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_learn_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.model_final(internal) IS 'aggregate support: fits the model';

CREATE OR REPLACE FUNCTION bayes.counts_final(internal) RETURNS bayes.counts
    AS 'MODULE_PATHNAME', 'bayes_learn_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.counts_final(internal) IS 'aggregate support: finishes the counts';

CREATE OR REPLACE FUNCTION bayes.part_final(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_part_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.part_final(internal) IS 'aggregate support: writes a shard''s counts';
