-- Naive Bayes, and its tree-augmented form.

CREATE OR REPLACE FUNCTION bayes.naive_bayes_step(internal, "row" anyelement, target text)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.naive_bayes_step(internal, anyelement, text) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.naive_bayes("row" anyelement, target text) (
    SFUNC = bayes.naive_bayes_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.naive_bayes(anyelement, text) IS 'naive Bayes over any mix of columns';

CREATE OR REPLACE FUNCTION bayes.naive_bayes_step(internal, "row" anyelement, target text, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.naive_bayes_step(internal, anyelement, text, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.naive_bayes("row" anyelement, target text, options jsonb) (
    SFUNC = bayes.naive_bayes_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.naive_bayes(anyelement, text, jsonb) IS 'naive Bayes over any mix of columns';

CREATE OR REPLACE AGGREGATE bayes.naive_bayes_part(anyelement, text, jsonb) (
    SFUNC = bayes.naive_bayes_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.naive_bayes_part(anyelement, text, jsonb)
    IS 'shard support: one shard''s counts for bayes.naive_bayes';

CREATE OR REPLACE FUNCTION bayes.tan_step(internal, "row" anyelement, target text)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.tan_step(internal, anyelement, text) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.tan("row" anyelement, target text) (
    SFUNC = bayes.tan_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.tan(anyelement, text) IS 'tree-augmented naive Bayes';

CREATE OR REPLACE FUNCTION bayes.tan_step(internal, "row" anyelement, target text, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.tan_step(internal, anyelement, text, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.tan("row" anyelement, target text, options jsonb) (
    SFUNC = bayes.tan_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.tan(anyelement, text, jsonb) IS 'tree-augmented naive Bayes';

CREATE OR REPLACE AGGREGATE bayes.tan_part(anyelement, text, jsonb) (
    SFUNC = bayes.tan_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final,
    COMBINEFUNC = bayes.learn_combine, SERIALFUNC = bayes.learn_serialize,
    DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.tan_part(anyelement, text, jsonb)
    IS 'shard support: one shard''s counts for bayes.tan';
