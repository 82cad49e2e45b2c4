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
