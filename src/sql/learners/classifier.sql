-- The classifier: an additive logit and boosted trees.

CREATE OR REPLACE FUNCTION bayes_internal.classifier_step(internal, "row" anyelement, target text)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.classifier_step(internal, anyelement, text)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.classifier("row" anyelement, target text) (
    SFUNC = bayes_internal.classifier_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes.model_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.classifier(anyelement, text)
    IS 'the most accurate calibrated classifier, with nothing to tune';

CREATE OR REPLACE FUNCTION bayes_internal.classifier_step(internal, "row" anyelement, target text, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.classifier_step(internal, anyelement, text, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.classifier("row" anyelement, target text, options jsonb) (
    SFUNC = bayes_internal.classifier_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes.model_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.classifier(anyelement, text, jsonb)
    IS 'the most accurate calibrated classifier, with nothing to tune';

CREATE OR REPLACE AGGREGATE bayes.classifier_part("row" anyelement, target text, options jsonb) (
    SFUNC = bayes_internal.classifier_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes.part_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.classifier_part(anyelement, text, jsonb)
    IS 'shard support: one shard''s margins for bayes.classifier';

CREATE OR REPLACE FUNCTION bayes_internal.classifier_pass_step(internal, "row" anyelement, model bayes.model, request bytea, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_classifier_pass_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes_internal.classifier_pass_step(internal, anyelement, bayes.model, bytea, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE FUNCTION bayes_internal.classifier_pass_final(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_classifier_pass_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.classifier_pass_final(internal) IS 'aggregate support: answers the request';

CREATE OR REPLACE AGGREGATE bayes_internal.classifier_pass("row" anyelement, model bayes.model, request bytea, options jsonb) (
    SFUNC = bayes_internal.classifier_pass_step, STYPE = internal, SSPACE = 32768,
    FINALFUNC = bayes_internal.classifier_pass_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes_internal.classifier_pass(anyelement, bayes.model, bytea, jsonb)
    IS 'shard support: one shard''s sample or sums for bayes.classifier';
