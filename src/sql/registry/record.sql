-- Holding a new model to the live one's record. A fault in the source reaches the held-out rows too, so
-- a model that has learnt the fault wins on them. The record is what every version stores: its
-- counts, and the score that it had when it was made.

CREATE OR REPLACE FUNCTION bayes_internal.record_changes(live bayes.model, candidate bayes.model, added boolean) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_record_changes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.record_changes(bayes.model, bayes.model, boolean)
    IS 'registry support: how each column differs between the training rows of two models';

CREATE OR REPLACE FUNCTION bayes_internal.guessing_loss(model bayes.model, metric text) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_guessing_loss' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.guessing_loss(bayes.model, text) IS 'registry support: the loss of a model''s margins alone';

-- A window is there to follow change, and its periods differ in size.
CREATE OR REPLACE FUNCTION bayes_internal.record_limits(options jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN '{"same_columns": true, "max_rows_lost": 0.25, "max_growth": 10, "max_answers_lost": 0.25, "max_unseen": 0.25,
             "max_drift": 0.15, "max_score_lost": 0.25, "max_score_gain": 0.75}'::jsonb
        || CASE WHEN options ? 'window' THEN '{"max_rows_lost": 0.5, "max_score_lost": 0.5}'::jsonb ELSE '{}' END
        || (options -> 'gate');
COMMENT ON FUNCTION bayes_internal.record_limits(jsonb) IS 'registry support: a recipe''s gate, with the default limits';

CREATE OR REPLACE FUNCTION bayes_internal.percent(share float8) RETURNS text LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN round(100 * share::numeric)::text || '%';
COMMENT ON FUNCTION bayes_internal.percent(float8) IS 'registry support: a share as a whole percentage';

-- A saved version has no options.
CREATE OR REPLACE FUNCTION bayes_internal.trained_share(options jsonb) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN NOT options -> 'gate' ? 'holdout' THEN 1 - coalesce((options #> '{gate,share}')::float8, 0.2) ELSE 1 END;
COMMENT ON FUNCTION bayes_internal.trained_share(jsonb) IS 'registry support: the share of its source that a recipe learns from';

CREATE OR REPLACE FUNCTION bayes_internal.sample_size(model bayes.model) RETURNS float8 LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN nullif(((model).meta -> CASE (model).meta ->> 'weighting' WHEN 'frequency' THEN 'weight' ELSE 'rows' END)::float8, 0);
COMMENT ON FUNCTION bayes_internal.sample_size(bayes.model) IS 'registry support: the rows that a model was learnt from';

-- A "holdout" is taken to be as large as the default share.
CREATE OR REPLACE FUNCTION bayes_internal.held_out_size(model bayes.model, gate jsonb) RETURNS float8 LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN bayes_internal.sample_size(model) * (1 / (1 - coalesce((gate -> 'share')::float8, 0.2)) - 1);
COMMENT ON FUNCTION bayes_internal.held_out_size(bayes.model, jsonb) IS 'registry support: about how many rows a gate kept from a model';

-- A count is allowed three of a Poisson's deviations.
CREATE OR REPLACE FUNCTION bayes_internal.rows_fault(recipe bayes.own_models, candidate bayes.model, live bayes.versions, limits jsonb)
    RETURNS text LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    size float8 := bayes_internal.sample_size(candidate);
    live_size float8 := bayes_internal.sample_size(live.model);
    expected float8 := live_size * bayes_internal.trained_share(recipe.options) / bayes_internal.trained_share(live.options);
    fewest float8 := expected * (1 - (limits -> 'max_rows_lost')::float8);
    most float8 := expected * (limits -> 'max_growth')::float8;
BEGIN
    RETURN format('it learnt from %s rows, against %s for version %s', round(size::numeric), round(live_size::numeric), live.version)
        || CASE WHEN size < fewest - 3 * sqrt(fewest) THEN ' ("max_rows_lost")' WHEN size > most + 3 * sqrt(most) THEN ' ("max_growth")' END;
END $$;
COMMENT ON FUNCTION bayes_internal.rows_fault(bayes.own_models, bayes.model, bayes.versions, jsonb)
    IS 'registry support: in words, what is wrong with the number of rows';

-- The squares of independent distances add up.
CREATE OR REPLACE FUNCTION bayes_internal.column_faults(changes jsonb, limits jsonb, live_version int)
    RETURNS TABLE (variable text, fault text) LANGUAGE sql STABLE STRICT ROWS 5 SET search_path = pg_catalog, pg_temp AS $$
    SELECT variable, fault FROM jsonb_to_recordset(changes) c (variable text, answered float8, answered_then float8,
        answered_chance float8, unseen float8, unseen_chance float8, example text, distance float8, distance_chance float8),
    LATERAL (SELECT CASE
        WHEN answered < answered_then * (1 - (limits -> 'max_answers_lost')::float8) - answered_chance - 1e-9
        THEN format('"%s" is unknown in %s of the rows, against %s for version %s ("max_answers_lost")', variable,
                    bayes_internal.percent(1 - answered), bayes_internal.percent(1 - answered_then), live_version)
        WHEN unseen > (limits -> 'max_unseen')::float8 + unseen_chance
        THEN format('%s of the answers to "%s" are new to version %s, such as "%s" ("max_unseen")',
                    bayes_internal.percent(unseen), variable, live_version, left(example, 40))
        WHEN distance ^ 2 > (limits -> 'max_drift')::float8 ^ 2 + distance_chance ^ 2
        THEN format('"%s" has drifted by %s since version %s ("max_drift")', variable, round(distance::numeric, 2), live_version)
        END) f (fault)
    WHERE fault IS NOT NULL
$$;
COMMENT ON FUNCTION bayes_internal.column_faults(jsonb, jsonb, int)
    IS 'registry support: in words, the columns whose changes pass the limits';

CREATE OR REPLACE FUNCTION bayes_internal.score_as_loss(score jsonb, metric text) RETURNS float8 LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    RETURN CASE WHEN jsonb_typeof(score) <> 'number' THEN NULL WHEN metric = 'log_likelihood' THEN -score::float8
                WHEN metric IN ('accuracy', 'auc') THEN 1 - score::float8 ELSE score::float8 END;
COMMENT ON FUNCTION bayes_internal.score_as_loss(jsonb, text) IS 'registry support: a score, turned so that less is better';

-- "scores" are tonight's, from bayes.judge. If the live version has no score of the same kind, the
-- candidate's stands in for it. "among" is the condition that narrowed the rows, if any did, and
-- "scored" is about how many were left.
CREATE OR REPLACE FUNCTION bayes_internal.score_fault(recipe bayes.own_models, source regclass, candidate bayes.model,
    live bayes.versions, scores jsonb, changes jsonb, limits jsonb, among text, scored float8, path text)
    RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    metric text := scores ->> 'metric';
    recorded jsonb := CASE WHEN live.metrics #>> '{gate,metric}' = metric
        AND live.options #> '{gate,holdout}' IS NOT DISTINCT FROM recipe.options #> '{gate,holdout}'
        THEN nullif(live.metrics #> '{gate,score}', 'null') END;
    loss_then float8 := bayes_internal.score_as_loss(coalesce(recorded, scores -> 'score'), metric);
    loss_now float8 := bayes_internal.score_as_loss(scores -> 'live_score', metric);
    guess float8 := bayes_internal.guessing_loss(live.model, metric);
    scored_then float8 := coalesce(bayes_internal.held_out_size(live.model, limits), scored);
    held_out float8 := least(scored, scored_then);
    new_classes float8 := (SELECT (c ->> 'unseen')::float8 FROM jsonb_array_elements(changes) c
                           WHERE c ->> 'variable' = (live.model).target);
    lead float8;
    excess float8;
BEGIN
    -- So few rows give no standard error worth the name.
    IF held_out < 10 THEN
        RETURN NULL;
    END IF;
    -- A loss that rests on a few errors can vanish by chance.
    IF metric <> 'log_likelihood' AND recorded IS NOT NULL AND held_out * (CASE metric WHEN 'rmse' THEN 1 ELSE least(loss_then, 1) END) >= 20
        AND bayes_internal.score_as_loss(scores -> 'score', metric) < loss_then * (1 - (limits -> 'max_score_gain')::float8) THEN
        RETURN format('its %s is %s, against %s when version %s was made, so a column may give the target away ("max_score_gain")',
            metric, bayes_internal.rounded((scores -> 'score')::float8), bayes_internal.rounded(recorded::float8), live.version);
    END IF;

    -- The lead over guessing is bounded, or a weak model could never change and a sharp one never fail.
    IF metric = 'log_likelihood' THEN
        lead := greatest(coalesce(guess - loss_then, abs(loss_then)), 0.1);
        -- More answers, or more varied ones, make any row less likely.
        excess := loss_now - loss_then - greatest(bayes_internal.guessing_loss(candidate, metric) - guess, 0);
    ELSE
        lead := least(greatest(guess - loss_then, loss_then / 5), 4 * loss_then);
        -- The live model cannot be right about a class that it has not seen.
        excess := loss_now - loss_then - coalesce(new_classes, 0) * CASE metric WHEN 'log_loss' THEN -ln(1e-15) ELSE 2 END;
    END IF;
    excess := excess - lead * (limits -> 'max_score_lost')::float8;
    IF (excess > 1e-9 * abs(loss_then)) IS NOT TRUE THEN
        RETURN NULL;
    END IF;
    -- Only now is it worth reading the rows again. The score on record has an error too.
    IF excess <= 3 * sqrt(1 + scored / scored_then) * bayes_internal.score_error(recipe, source, live.model, metric, loss_now, among, path) THEN
        RETURN NULL;
    END IF;
    RETURN format('the %s of version %s%s is now %s, against %s %s ("max_score_lost")', metric, live.version,
        CASE WHEN among IS NULL THEN ' on the held-out rows' END,
        bayes_internal.rounded((scores -> 'live_score')::float8), bayes_internal.rounded(coalesce(recorded, scores -> 'score')::float8),
        CASE WHEN recorded IS NULL THEN 'for the new one' ELSE 'when it was made' END);
END $$;
COMMENT ON FUNCTION bayes_internal.score_fault(bayes.own_models, regclass, bayes.model, bayes.versions, jsonb, jsonb, jsonb, text, float8, text)
    IS 'registry support: in words, how tonight''s scores break with the live version''s';

-- The rows' losses are squared errors for "rmse", and for "brier" twice the score if there are two classes.
CREATE OR REPLACE FUNCTION bayes_internal.score_error(recipe bayes.own_models, source regclass, model bayes.model, metric text,
    loss float8, among text, path text) RETURNS float8 LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN metric <> 'auc' THEN (
            SELECT standard_error * CASE metric WHEN 'rmse' THEN 1 / nullif(2 * loss, 0) WHEN 'brier' THEN loss / nullif(new_loss, 0) ELSE 1 END
            FROM bayes_internal.paired_losses(model, NULL, metric, rows, recipe.options, narrowed, path))
        WHEN bayes.is_distributed(rows) THEN bayes_internal.auc_error(bayes_internal.shard_evaluation(model, rows, recipe.options, narrowed))
        ELSE bayes_internal.auc_error(bayes_internal.gate_evaluation(model, rows, recipe.options, narrowed, path)) END
    FROM bayes_internal.judged_rows(source, recipe.options, path), concat_ws(' AND ', condition, among) narrowed
$$;
COMMENT ON FUNCTION bayes_internal.score_error(bayes.own_models, regclass, bayes.model, text, float8, text, text)
    IS 'registry support: the standard error of a model''s score on held-out rows';

-- One night's rows hardly show among the stored counts, so they are also judged alone. They lie further
-- from all history than one night's model from the next, and so are allowed twice the change. The result maps
-- each column at fault to the words for it, with the empty name for the score.
CREATE OR REPLACE FUNCTION bayes_internal.new_rows_faults(recipe bayes.own_models, source regclass, candidate bayes.model,
    parts bayes.own_parts[], live bayes.versions, metric text, limits jsonb, path text)
    RETURNS jsonb LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
    last_key text := coalesce(live.metrics #>> '{incremental,last_key}',
        (SELECT p.last_key FROM bayes.kept_parts p WHERE p.name = recipe.name ORDER BY p.position DESC LIMIT 1));
    among text := bayes_internal.key_condition(key, '>', last_key);
    newest bayes.own_parts;
    changes jsonb;
    size float8;
    faults jsonb;
    scores float8[];
BEGIN
    SELECT * INTO newest FROM unnest(parts) p ORDER BY p.position DESC LIMIT 1;
    IF last_key IS NULL OR newest.last_key IS NULL OR newest.last_key = last_key THEN
        RETURN live.metrics -> 'unusual';
    END IF;
    limits := limits || jsonb_build_object('max_drift', 2 * (limits -> 'max_drift')::float8,
                                           'max_score_lost', 2 * (limits -> 'max_score_lost')::float8);
    IF recipe.options ? 'window' THEN
        newest.model := coalesce(newest.model, bayes.fit(newest.counts));
        changes := bayes_internal.record_changes(live.model, newest.model, false);
        size := bayes_internal.sample_size(newest.model);
    ELSE
        changes := bayes_internal.record_changes(live.model, candidate, true);
        size := bayes_internal.sample_size(candidate) - bayes_internal.sample_size(live.model);
    END IF;
    IF coalesce(changes, '[]') = '[]' THEN
        RETURN live.metrics -> 'unusual';
    END IF;
    SELECT coalesce(jsonb_object_agg(variable, fault), '{}') - key INTO faults
    FROM bayes_internal.column_faults(changes, limits, live.version);
    IF metric IS NULL OR recipe.options -> 'gate' ? 'holdout' THEN
        RETURN faults;
    END IF;
    -- The live model has seen none of these rows, so all of them can judge it.
    size := size / bayes_internal.trained_share(recipe.options);
    recipe.options := jsonb_set(recipe.options, '{gate,share}', '1');
    scores := (SELECT bayes_internal.gate_scores(NULL, live.model, metric, j.rows, recipe.options, j.condition || ' AND ' || among, path)
               FROM bayes_internal.judged_rows(source, recipe.options, path) j);
    RETURN faults || jsonb_strip_nulls(jsonb_build_object('', bayes_internal.score_fault(recipe, source, candidate, live,
        jsonb_build_object('metric', metric, 'live_score', bayes.exact_json(scores[2])), changes, limits, among, size, path)));
END $$;
COMMENT ON FUNCTION bayes_internal.new_rows_faults(bayes.own_models, regclass, bayes.model, bayes.own_parts[], bayes.versions, text, jsonb, text)
    IS 'registry support: in words, what is wrong with the rows that an incremental run has added';

-- Adds to the metrics and the reason of bayes.judge. "warm" is false in a call of train.
CREATE OR REPLACE FUNCTION bayes_internal.check_record(recipe bayes.own_models, source regclass, candidate bayes.model,
    parts bayes.own_parts[], warm boolean, path text, INOUT metrics jsonb, INOUT reason text)
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    limits jsonb := bayes_internal.record_limits(recipe.options);
    not_learning text[] := '{gate,keep,warm_start,freeze_columns,frozen_columns,single_cluster}';
    live bayes.versions;
    kinds jsonb := bayes_internal.column_kinds(candidate);
    live_kinds jsonb;
    same_recipe boolean;
    changes jsonb;
    faults text[];
    unusual jsonb;
BEGIN
    SELECT * INTO live FROM bayes.versions v WHERE v.name = recipe.name AND v.version = recipe.live_version;
    same_recipe := (live.source, live.method, live.options - not_learning)
        IS NOT DISTINCT FROM (recipe.source, recipe.method, recipe.options - not_learning);
    -- Whoever changes the recipe means the model to change.
    IF live.version IS NULL OR NOT (warm OR same_recipe) THEN
        RETURN;
    END IF;
    live_kinds := bayes_internal.column_kinds(live.model);
    changes := jsonb_path_query_array(bayes_internal.record_changes(live.model, candidate, false), '$[*] ? (@.variable != $key)',
        jsonb_build_object('key', coalesce(recipe.options ->> 'incremental', '')));
    faults := ARRAY[bayes_internal.rows_fault(recipe, candidate, live, limits), CASE WHEN warm AND limits -> 'same_columns' = 'true' THEN
            'the columns have changed: ' || bayes_internal.changed_columns(live_kinds, kinds) || ' ("same_columns")' END]
        || ARRAY(SELECT fault FROM bayes_internal.column_faults(changes, limits, live.version));
    faults := array_remove(faults, NULL);

    IF faults = '{}' THEN
        faults := array_remove(ARRAY[bayes_internal.score_fault(recipe, source, candidate, live, metrics -> 'gate', changes, limits,
            NULL, bayes_internal.held_out_size(candidate, limits), path)], NULL);
    END IF;

    -- What was as unusual in the live version's new rows has been accepted.
    IF warm AND same_recipe AND recipe.options ? 'incremental' AND live_kinds = kinds THEN
        unusual := bayes_internal.new_rows_faults(recipe, source, candidate, parts, live, metrics #>> '{gate,metric}', limits, path);
        IF unusual <> '{}' THEN
            metrics := coalesce(metrics, '{}') || jsonb_build_object('unusual', unusual);
        END IF;
        IF faults = '{}' THEN
            faults := ARRAY(SELECT 'among the new rows, ' || value FROM jsonb_each_text(unusual)
                            WHERE NOT coalesce(live.metrics -> 'unusual' ? key, false));
        END IF;
    END IF;
    reason := nullif(concat_ws('; ', reason, nullif(array_to_string(faults[:3], '; '), ''),
        CASE WHEN cardinality(faults) > 3 THEN format('and %s more', cardinality(faults) - 3) END), '');
END $$;
COMMENT ON FUNCTION bayes_internal.check_record(bayes.own_models, regclass, bayes.model, bayes.own_parts[], boolean, text, jsonb, text)
    IS 'registry support: holds a new model to the live one''s record';
