-- Comparing two models on the same rows, with an allowance for chance.

CREATE OR REPLACE FUNCTION bayes_internal.class_loss(model bayes.model, "row" anyelement, options jsonb) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_class_loss' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20 SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes_internal.class_loss(bayes.model, anyelement, jsonb)
    IS 'registry support: a labelled row''s log loss, Brier score or error';

CREATE OR REPLACE FUNCTION bayes_internal.likelihood_loss(model bayes.model, "row" anyelement, options jsonb) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_likelihood_loss' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20 SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes_internal.likelihood_loss(bayes.model, anyelement, jsonb)
    IS 'registry support: minus a row''s log likelihood, plus a price for each unseen label';

CREATE OR REPLACE FUNCTION bayes_internal.squared_error(model bayes.model, "row" anyelement, options jsonb) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_squared_error' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20 SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes_internal.squared_error(bayes.model, anyelement, jsonb)
    IS 'registry support: the squared error of a row''s expected target';

CREATE OR REPLACE FUNCTION bayes_internal.paired_step(float8[], float8, float8, float8, boolean) RETURNS float8[]
    AS 'MODULE_PATHNAME', 'bayes_paired_step' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.paired_step(float8[], float8, float8, float8, boolean)
    IS 'aggregate support: adds a row''s two losses';

CREATE OR REPLACE AGGREGATE bayes_internal.paired(new_loss float8, old_loss float8, weight float8, is_frequency boolean) (
    SFUNC = bayes_internal.paired_step, STYPE = float8[], INITCOND = '{}', PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes_internal.paired(float8, float8, float8, boolean)
    IS 'registry support: the sums behind the mean difference of two losses and its standard error';

-- "model" is an expression.
CREATE OR REPLACE FUNCTION bayes_internal.loss_call(model text, metric text, price float8) RETURNS text
    LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('bayes_internal.%I(%s, source.*, %L)',
        CASE metric WHEN 'log_likelihood' THEN 'likelihood_loss' WHEN 'rmse' THEN 'squared_error' ELSE 'class_loss' END, model,
        '{"strict": false}' || CASE metric WHEN 'log_likelihood' THEN jsonb_build_object('price', round(price::numeric, 6))
            WHEN 'rmse' THEN '{}' ELSE jsonb_build_object('metric', metric) END)
$$;
COMMENT ON FUNCTION bayes_internal.loss_call(text, text, float8) IS 'registry support: a model''s loss on the alias "source"';

-- Over the rows that both models can score. A label that a model has not seen costs it about as much
-- as one that it had seen once. Shards cannot group their rows, so there clusters are ignored.
-- If "live" is NULL, its loss is 0.
CREATE OR REPLACE FUNCTION bayes_internal.paired_losses(candidate bayes.model, live bayes.model, metric text, source regclass,
    options jsonb, condition text, path text, OUT new_loss float8, OUT old_loss float8, OUT standard_error float8)
    LANGUAGE plpgsql SET extra_float_digits = 3 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    w text := bayes_internal.row_weight(options);
    is_frequency text := (NOT options ? 'sampling_weight')::text;
    price float8 := ln(2 + greatest((candidate.meta -> 'rows')::float8, (live.meta -> 'rows')::float8,
        (SELECT max(total) FROM unnest(candidate.nodes || live.nodes) n, LATERAL (SELECT sum(c) FROM unnest(n.counts) c) t (total)
         WHERE n.kind IN ('words', 'categorical')), 0));
    query text;
    sums float8[];
    difference float8;
    size float8;
BEGIN
    condition := format('(%s) AND %s OPERATOR(pg_catalog.>) 0', condition, w);
    IF bayes.is_distributed(source) THEN
        sums := ARRAY(SELECT sum(x) FROM bayes.on_shards(source, format('bayes_internal.paired(%s, %s, %s, %s)',
                bayes_internal.loss_call(quote_literal(candidate), metric, price),
                coalesce(bayes_internal.loss_call(quote_literal(live), metric, price), '0'), w, is_frequency), condition) part,
            unnest(part::float8[]) WITH ORDINALITY u (x, i) GROUP BY i ORDER BY i);
    ELSE
        query := format('bayes_internal.paired(%s, %s, %s, %s) sums FROM %s source WHERE %s',
            bayes_internal.loss_call('$1', metric, price),
            CASE WHEN live.format IS NULL THEN '0' ELSE bayes_internal.loss_call('$2', metric, price) END, w, is_frequency,
            bayes.full_name(source), condition);
        IF bayes_internal.column_types(source) ? (options ->> 'cluster') THEN
            query := format('bayes_internal.paired(sums[2] OPERATOR(pg_catalog./) sums[1], sums[3] OPERATOR(pg_catalog./) sums[1],
                sums[1], false) FROM (SELECT %s GROUP BY %s) clusters', query, concat_ws(', ',
                bayes_internal.design_label(source, options, 'cluster'), CASE WHEN bayes_internal.column_types(source) ? (options ->> 'strata')
                    THEN bayes_internal.design_label(source, options, 'strata') END));
        END IF;
        PERFORM set_config('search_path', path, true);
        EXECUTE pg_catalog.concat('SELECT ', query) INTO sums USING candidate, live;
        PERFORM pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
    END IF;
    new_loss := sums[2] / sums[1];
    old_loss := sums[3] / sums[1];
    difference := new_loss - old_loss;
    size := sums[1] ^ 2 / nullif(sums[4], 0);
    standard_error := CASE WHEN size > 1.5 THEN sqrt(greatest(0, sums[6] - 2 * difference * sums[5] + difference ^ 2 * sums[4])
                                                     * size / (size - 1)) / sums[1] ELSE 0 END;
END $$;
COMMENT ON FUNCTION bayes_internal.paired_losses(bayes.model, bayes.model, text, regclass, jsonb, text, text)
    IS 'registry support: two models'' mean losses on held-out rows, and the standard error of their difference';

-- The AUC is no mean over rows, so it has no paired error. That of one class's AUC is at most
-- sqrt(A (1 - A) / m), where m rows are on its smaller side.
CREATE OR REPLACE FUNCTION bayes_internal.auc_error(evaluation jsonb) RETURNS float8
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
    SELECT avg(sqrt(greatest(0, auc * (1 - auc) / nullif(least(support, (evaluation -> 'weight')::float8 - support), 0))))
    FROM jsonb_each(evaluation -> 'classes'), jsonb_to_record(value) class (auc float8, support float8) WHERE auc IS NOT NULL
$$;
COMMENT ON FUNCTION bayes_internal.auc_error(jsonb) IS 'registry support: a bound on the standard error of the AUC that evaluate gives';

-- With many rows, a loss too small to matter is still beyond chance; hence the floor. A few huge losses
-- raise the standard error as much as the mean; hence the ceiling.
CREATE OR REPLACE FUNCTION bayes_internal.default_tolerance(metric text, old_loss float8, standard_error float8) RETURNS float8
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN least(greatest(CASE metric WHEN 'auc' THEN 1 ELSE 3 END * standard_error,
                          0.005 * CASE metric WHEN 'log_likelihood' THEN 1 ELSE old_loss END),
                 CASE WHEN metric = 'log_likelihood' THEN 1 WHEN metric IN ('log_loss', 'rmse') THEN old_loss / 2 END);
COMMENT ON FUNCTION bayes_internal.default_tolerance(text, float8, float8)
    IS 'registry support: how much worse a good model may score';

CREATE OR REPLACE FUNCTION bayes_internal.default_metric(model bayes.model, options jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN bayes_internal.column_kinds(model) ->> (options ->> 'target') IN ('categorical', 'binned') THEN 'log_loss'
                WHEN bayes_internal.column_kinds(model) ->> (options ->> 'target') IN ('gaussian', 'beta') THEN 'rmse'
                ELSE 'log_likelihood' END;
COMMENT ON FUNCTION bayes_internal.default_metric(bayes.model, jsonb) IS 'registry support: the metric that suits a model''s target';

-- Scores can be compared only if this is the same for both models.
CREATE OR REPLACE FUNCTION bayes_internal.what_is_scored(model bayes.model, metric text) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN (model).meta ? 'steps' THEN format('the sequences in "%s"', (model).meta ->> 'steps')
                WHEN metric = 'log_likelihood' AND (model).kind NOT IN ('linear', 'logistic', 'classifier') THEN 'whole rows'
                ELSE coalesce((bayes_internal.column_kinds(model) ->> (model).target) || format(' "%s"', (model).target), 'no column') END;
COMMENT ON FUNCTION bayes_internal.what_is_scored(bayes.model, text) IS 'registry support: in words, what a model''s score is about';

CREATE OR REPLACE FUNCTION bayes_internal.rounded(score float8) RETURNS numeric LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN trim_scale(round(score::numeric, CASE WHEN abs(score) BETWEEN 1e-300 AND 1e300 THEN 4 - floor(log(abs(score)))::int ELSE 0 END));
COMMENT ON FUNCTION bayes_internal.rounded(float8) IS 'registry support: a score to five significant digits';

-- "reason" is NULL unless the candidate is worse by more than the tolerance. The scores are those of gate_score.
CREATE OR REPLACE FUNCTION bayes_internal.contest(recipe bayes.own_models, candidate bayes.model, live bayes.model, metric text,
    new_score float8, old_score float8, rows regclass, condition text, path text, OUT figures jsonb, OUT reason text)
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    new_kinds jsonb := bayes_internal.column_kinds(candidate);
    old_kinds jsonb := bayes_internal.column_kinds(live);
    unshared text[] := ARRAY(SELECT k FROM jsonb_object_keys(new_kinds || old_kinds) k
                             WHERE new_kinds -> k IS DISTINCT FROM old_kinds -> k);
    losses record;
    worse_by float8;
    tolerance float8;
BEGIN
    -- A model would pay nothing for the columns that it lacks.
    IF bayes_internal.what_is_scored(candidate, metric) = 'whole rows' THEN
        IF new_kinds - unshared = '{}' THEN
            reason := format('it has no column in common with version %s', recipe.live_version);
            RETURN;
        END IF;
        candidate := bayes_internal.without_columns(candidate, unshared);
        live := bayes_internal.without_columns(live, unshared);
    END IF;
    IF metric = 'auc' THEN
        SELECT 1 - old_score AS old_loss, bayes_internal.auc_error(CASE WHEN bayes.is_distributed(rows)
            THEN bayes_internal.shard_evaluation(live, rows, recipe.options, condition)
            ELSE bayes_internal.gate_evaluation(live, rows, recipe.options, condition, path) END) AS standard_error INTO losses;
    ELSE
        SELECT * INTO losses FROM bayes_internal.paired_losses(candidate, live, metric, rows, recipe.options, condition, path);
    END IF;
    IF losses.old_loss IS NULL THEN
        reason := format('no held-out row gives both it and version %s a score', recipe.live_version);
        RETURN;
    ELSIF metric = 'log_likelihood' THEN
        new_score := -losses.new_loss;
        old_score := -losses.old_loss;
    ELSIF metric = 'rmse' THEN
        new_score := sqrt(losses.new_loss);
        old_score := sqrt(losses.old_loss);
        losses.standard_error := coalesce(losses.standard_error / nullif(new_score + old_score, 0), 0);
        losses.old_loss := old_score;
    ELSIF metric = 'brier' THEN
        -- With two classes, the score is half the loss.
        losses.standard_error := coalesce(losses.standard_error * old_score / nullif(losses.old_loss, 0), 0);
        losses.old_loss := old_score;
    END IF;
    worse_by := CASE WHEN metric IN ('log_loss', 'brier', 'rmse') THEN new_score - old_score ELSE old_score - new_score END;
    tolerance := coalesce((recipe.options #> '{gate,tolerance}')::float8,
                          bayes_internal.default_tolerance(metric, losses.old_loss, losses.standard_error));
    figures := jsonb_build_object('worse_by', bayes.exact_json(worse_by),
        'standard_error', bayes.exact_json(losses.standard_error), 'tolerance', bayes.exact_json(tolerance));
    IF worse_by > tolerance + 1e-9 * (CASE metric WHEN 'rmse' THEN old_score ELSE 1 END) THEN
        reason := format('its %s on the held-out rows is %s, against %s for version %s', metric,
                         bayes_internal.rounded(new_score), bayes_internal.rounded(old_score),
                         recipe.live_version);
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.contest(bayes.own_models, bayes.model, bayes.model, text, float8, float8, regclass, text, text)
    IS 'registry support: whether a new model is worse than the live one by more than chance';
