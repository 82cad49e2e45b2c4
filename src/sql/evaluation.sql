-- How well a model predicts given rows.

CREATE OR REPLACE FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_step' LANGUAGE c STABLE PARALLEL SAFE COST 30;
COMMENT ON FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement)
    IS 'aggregate support: scores a row';

CREATE OR REPLACE FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_step' LANGUAGE c STABLE PARALLEL SAFE COST 30;
COMMENT ON FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement, jsonb)
    IS 'aggregate support: scores a row';

CREATE OR REPLACE FUNCTION bayes.evaluate_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_combine(internal, internal)
    IS 'aggregate support: adds a worker''s scores';

CREATE OR REPLACE FUNCTION bayes.evaluate_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_evaluate_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_serialize(internal) IS 'aggregate support: writes a worker''s scores';

CREATE OR REPLACE FUNCTION bayes.evaluate_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_deserialize(bytea, internal)
    IS 'aggregate support: reads a worker''s scores';

CREATE OR REPLACE FUNCTION bayes.evaluate_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_evaluate_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_final(internal) IS 'aggregate support: computes the metrics';

CREATE OR REPLACE FUNCTION bayes.curves_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_curves_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.curves_final(internal) IS 'aggregate support: computes the points of the charts';

CREATE OR REPLACE AGGREGATE bayes.evaluate(model bayes.model, "row" anyelement) (
    SFUNC = bayes.evaluate_step, STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.evaluate_final,
    COMBINEFUNC = bayes.evaluate_combine, SERIALFUNC = bayes.evaluate_serialize,
    DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.evaluate(bayes.model, anyelement)
    IS 'accuracy, log loss, Brier score, AUC, precision, recall and confusion matrix';

CREATE OR REPLACE AGGREGATE bayes.evaluate(model bayes.model, "row" anyelement, options jsonb) (
    SFUNC = bayes.evaluate_step, STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.evaluate_final,
    COMBINEFUNC = bayes.evaluate_combine, SERIALFUNC = bayes.evaluate_serialize,
    DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.evaluate(bayes.model, anyelement, jsonb)
    IS 'accuracy, log loss, Brier score, AUC, precision, recall and confusion matrix';

CREATE OR REPLACE AGGREGATE bayes.curves(model bayes.model, "row" anyelement) (
    SFUNC = bayes.evaluate_step, STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.curves_final,
    COMBINEFUNC = bayes.evaluate_combine, SERIALFUNC = bayes.evaluate_serialize,
    DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.curves(bayes.model, anyelement)
    IS 'points for bayes.roc, bayes.lift and bayes.calibration';

CREATE OR REPLACE AGGREGATE bayes.curves(model bayes.model, "row" anyelement, options jsonb) (
    SFUNC = bayes.evaluate_step, STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.curves_final,
    COMBINEFUNC = bayes.evaluate_combine, SERIALFUNC = bayes.evaluate_serialize,
    DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.curves(bayes.model, anyelement, jsonb)
    IS 'points for bayes.roc, bayes.lift and bayes.calibration';

CREATE OR REPLACE FUNCTION bayes.roc(curves jsonb)
    RETURNS TABLE (class text, threshold float8, false_positive_rate float8, true_positive_rate float8)
    AS 'MODULE_PATHNAME', 'bayes_chart' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 200;
COMMENT ON FUNCTION bayes.roc(jsonb) IS 'the ROC curve of each class against the rest';

CREATE OR REPLACE FUNCTION bayes.lift(curves jsonb)
    RETURNS TABLE (class text, threshold float8, depth float8, gain float8, lift float8)
    AS 'MODULE_PATHNAME', 'bayes_chart' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 200;
COMMENT ON FUNCTION bayes.lift(jsonb) IS 'the cumulative gain and lift of each class';

CREATE OR REPLACE FUNCTION bayes.calibration(curves jsonb)
    RETURNS TABLE (class text, bin int, predicted float8, observed float8, weight float8)
    AS 'MODULE_PATHNAME', 'bayes_chart' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 20;
COMMENT ON FUNCTION bayes.calibration(jsonb)
    IS 'predicted against observed shares of each class, in ten bins';

CREATE OR REPLACE AGGREGATE bayes.evaluate_part(model bayes.model, "row" anyelement, options jsonb) (SFUNC = bayes.evaluate_step,
    STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.evaluate_serialize, COMBINEFUNC = bayes.evaluate_combine,
    SERIALFUNC = bayes.evaluate_serialize, DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.evaluate_part(bayes.model, anyelement, jsonb) IS 'one shard''s scores, for bayes.merge_evaluation';

CREATE OR REPLACE AGGREGATE bayes.evaluate_part(model bayes.model, "row" anyelement) (SFUNC = bayes.evaluate_step,
    STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.evaluate_serialize, COMBINEFUNC = bayes.evaluate_combine,
    SERIALFUNC = bayes.evaluate_serialize, DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.evaluate_part(bayes.model, anyelement) IS 'one shard''s scores, for bayes.merge_evaluation';

CREATE OR REPLACE FUNCTION bayes.merge_evaluation_step(internal, bytea) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_merge_evaluation_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_evaluation_step(internal, bytea)
    IS 'aggregate support: adds a shard''s scores';

CREATE OR REPLACE AGGREGATE bayes.merge_evaluation(part bytea) (SFUNC = bayes.merge_evaluation_step, STYPE = internal,
    SSPACE = 8192, FINALFUNC = bayes.evaluate_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge_evaluation(bytea) IS 'what bayes.evaluate gives for all the shards'' rows';
