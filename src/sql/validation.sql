-- Cross-validation, and validating the number of latent classes.

CREATE OR REPLACE FUNCTION bayes.fold_count(method text, target text, options jsonb) RETURNS int
    AS 'MODULE_PATHNAME', 'bayes_fold_count' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.fold_count(text, text, jsonb)
    IS 'validation support: checks the arguments, and gives the number of folds';

CREATE OR REPLACE FUNCTION bayes.fold_key("row" anyelement, method text, target text, options jsonb, OUT class text,
    OUT actual float8, OUT place bigint, OUT weight float8, OUT copies bigint, OUT has_target boolean)
    AS 'MODULE_PATHNAME', 'bayes_fold_key' LANGUAGE c STABLE PARALLEL SAFE COST 40;
COMMENT ON FUNCTION bayes.fold_key(anyelement, text, text, jsonb)
    IS 'validation support: a row''s target, and its place in a seeded shuffle';

CREATE OR REPLACE FUNCTION bayes.fold_models_step(internal, anyelement, int, text, text, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_fold_models_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.fold_models_step(internal, anyelement, int, text, text, jsonb)
    IS 'aggregate support: counts a row in its fold';

CREATE OR REPLACE FUNCTION bayes.fold_models_final(internal) RETURNS bayes.model[]
    AS 'MODULE_PATHNAME', 'bayes_fold_models_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.fold_models_final(internal) IS 'aggregate support: fits a model without each fold';

CREATE OR REPLACE AGGREGATE bayes.fold_models("row" anyelement, fold int, method text, target text, options jsonb) (
    SFUNC = bayes.fold_models_step, STYPE = internal, SSPACE = 327680, FINALFUNC = bayes.fold_models_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.fold_models(anyelement, int, text, text, jsonb)
    IS 'validation support: for each fold, the model of the other folds';

-- "dealt" counts the rows up to and including these copies. A single row has no share.
CREATE OR REPLACE FUNCTION bayes.deal(dealt bigint, copies bigint, folds int) RETURNS TABLE (fold int, share bigint)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ((dealt - copies % folds + i) % folds + 1)::int, CASE WHEN copies > 1 THEN (copies - i + folds - 1) / folds END
    FROM generate_series(0, least(copies, folds) - 1) i;
END;
COMMENT ON FUNCTION bayes.deal(bigint, bigint, int)
    IS 'validation support: the folds that get the copies of a row';

-- Rows are sorted by class, shuffled within it, and dealt round the folds. A frequency is dealt as
-- that many rows. Clusters are dealt whole, whatever their classes. Each row keeps the source's type,
-- and with it the rule for primary keys.
CREATE OR REPLACE FUNCTION bayes.fold_query(source regclass) RETURNS text LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN format($sql$
        SELECT fold, (k).class, (k).actual, (k).has_target, coalesce(share, (k).weight) AS w,
            CASE WHEN share IS NULL THEN r ELSE pg_catalog.jsonb_populate_record(r,
                pg_catalog.jsonb_build_object($3 OPERATOR(pg_catalog.->>) 'weight', share)) END AS r
        FROM (SELECT r, k, CASE WHEN by_row THEN pg_catalog.sum(pg_catalog.mod((k).copies, $4)::int) OVER shuffle
                                ELSE pg_catalog.dense_rank() OVER shuffle END AS dealt
              FROM (SELECT coalesce(source.*) AS r, bayes.fold_key(source.*, $1, $2, $3) AS k
                    FROM %s source OFFSET 0) keyed,
                  (SELECT ($3 OPERATOR(pg_catalog.->>) 'cluster') IS NULL) design (by_row)
              WHERE (k).copies OPERATOR(pg_catalog.>) 0
              WINDOW shuffle AS (ORDER BY CASE WHEN by_row THEN (k).class END COLLATE pg_catalog."C", (k).place,
                  CASE WHEN by_row THEN (k).weight END ROWS UNBOUNDED PRECEDING)) shuffled,
            bayes.deal(dealt, (k).copies, $4)$sql$, bayes.full_name(source));
COMMENT ON FUNCTION bayes.fold_query(regclass)
    IS 'validation support: the query that deals rows, given the method, target, options and number of folds';

CREATE OR REPLACE FUNCTION bayes.cross_validate(source regclass, method text, target text, options jsonb DEFAULT '{}')
    RETURNS TABLE (fold int, rows bigint, weight float8, accuracy float8, log_loss float8, brier float8,
        auc float8, rmse float8, mae float8, log_likelihood float8)
    LANGUAGE plpgsql STABLE ROWS 10 SET jit = off SUPPORT bayes_internal.rows_support AS $$
DECLARE
    detail pg_catalog.text;
    hint pg_catalog.text;
BEGIN
    IF source IS NULL OR method IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the source and the method must not be NULL',
            HINT = 'For example: bayes.cross_validate(''survey'', ''tan'', ''vote'').';
    END IF;
    RETURN QUERY EXECUTE pg_catalog.format($sql$
        WITH dealt AS MATERIALIZED (%s),
            learnt AS MATERIALIZED (SELECT bayes.fold_models(r, fold, $1, $2, $3) AS models FROM dealt)
        SELECT f, n, total, accuracy, CASE WHEN ruled_out OPERATOR(pg_catalog.>) 0 THEN 'Infinity' ELSE log_loss END,
            brier, auc, pg_catalog.sqrt(squares OPERATOR(pg_catalog./) measured),
            distances OPERATOR(pg_catalog./) measured, logs OPERATOR(pg_catalog./) total
        FROM (SELECT f, models[f] AS model FROM learnt, pg_catalog.generate_subscripts(models, 1) f OFFSET 0) m, LATERAL (
            SELECT pg_catalog.count(*) AS n, coalesce(pg_catalog.sum(w), 0) AS total,
                bayes.evaluate(m.model, r, $5) FILTER (WHERE class IS NOT NULL) AS e,
                pg_catalog.sum(w) FILTER (WHERE error IS NOT NULL) AS measured,
                pg_catalog.sum(w OPERATOR(pg_catalog.*) error OPERATOR(pg_catalog.*) error) AS squares,
                pg_catalog.sum(w OPERATOR(pg_catalog.*) pg_catalog.abs(error)) AS distances,
                pg_catalog.sum(w OPERATOR(pg_catalog.*) l) AS logs
            FROM (SELECT r, w, class, bayes.log_likelihood(m.model, r) AS l,
                      CASE WHEN actual IS NOT NULL THEN actual OPERATOR(pg_catalog.-) bayes.expect(m.model, r, $6) END AS error
                  FROM dealt
                  WHERE fold OPERATOR(pg_catalog.=) m.f AND (class IS NOT NULL OR actual IS NOT NULL OR NOT has_target)
                  OFFSET 0) scored
            WHERE l IS NOT NULL) sums,
            pg_catalog.jsonb_to_record(e) metrics (accuracy float, ruled_out float, log_loss float, brier float, auc float)
        ORDER BY f$sql$, bayes.fold_query(source))
    USING method, target, options, bayes.fold_count(method, target, options),
        pg_catalog.jsonb_strip_nulls(pg_catalog.jsonb_build_object('target', target,
            'weight', coalesce(options['weight'], options['sampling_weight']))),
        pg_catalog.jsonb_strip_nulls(pg_catalog.jsonb_build_object('target', target));
    IF NOT FOUND THEN
        RAISE data_exception USING MESSAGE = pg_catalog.format('%s has no rows to learn from', source),
            HINT = 'Rows without a target or weight, and those hidden by row-level security, do not count.';
    END IF;
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    PERFORM bayes_internal.raise_again(SQLSTATE, SQLERRM, detail, hint);
END $$;
COMMENT ON FUNCTION bayes.cross_validate(regclass, text, text, jsonb)
    IS 'how well a learner predicts each fold of a table from the others';

CREATE OR REPLACE FUNCTION bayes.validate_classes(source regclass, min_k int, max_k int, options jsonb DEFAULT '{}')
    RETURNS TABLE (k int, held_out float8, gain float8, standard_error float8, likelihood_ratio float8,
        design_effect float8, p_value float8, sizes float8[], recurrence float8[])
    AS 'MODULE_PATHNAME', 'bayes_validate_classes' LANGUAGE c STABLE COST 100000 ROWS 10
    SUPPORT bayes_internal.rows_support;
COMMENT ON FUNCTION bayes.validate_classes(regclass, int, int, jsonb)
    IS 'for each number of classes: held-out likelihood, a bootstrap test, and how well the classes recur';
