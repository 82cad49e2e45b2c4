-- Storing a recipe, and running it.

-- The caller has called begin_run. Unless "warm", the recipe is new, and is stored only if its version goes live.
CREATE OR REPLACE FUNCTION bayes.run_recipe(recipe bayes.own_models, warm boolean, path text) RETURNS int
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    started timestamptz := clock_timestamp();
    options jsonb := bayes.learner_options(recipe.method, recipe.options);
    learning bayes.own_models := recipe;
    step record;
    ledger jsonb;
    live bayes.model;
    source regclass;
    condition text;
    parts bayes.own_parts[];
    model bayes.model;
    metrics jsonb;
    reason text;
    detail text;
    hint text;
BEGIN
    IF recipe.method IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('model "%s" has no recipe', recipe.name),
            HINT = 'It was stored by bayes.save. Call bayes.train to give it one.';
    END IF;
    IF recipe.owner = '' THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('the owner of model "%s" has been dropped', recipe.name),
            HINT = 'Call bayes.set_owner to give it another.';
    END IF;
    -- Otherwise an owner could have a stronger role read a table for them.
    IF recipe.owner <> CURRENT_USER THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('only role "%s" can train model "%s"', recipe.owner, recipe.name),
            HINT = 'SET ROLE to its owner, with whose rights the source must be read.';
    END IF;
    source := to_regclass(recipe.source);
    IF source IS NULL THEN
        RAISE undefined_table USING MESSAGE = format('the source %s of model "%s" no longer exists', recipe.source, recipe.name),
            HINT = 'Call bayes.train with its new name.';
    END IF;
    IF recipe.options ? 'by' THEN
        RETURN bayes_internal.run_groups(recipe, source, warm, path);
    END IF;
    learning.options := bayes_internal.frozen_options(recipe, source);
    options := bayes.learner_options(recipe.method, learning.options);
    condition := format('NOT (%s)', bayes_internal.gate_condition(source, recipe.options));
    condition := bayes_internal.in_group(source, recipe.options, condition);
    IF recipe.live_version IS NOT NULL THEN
        live := bayes.load(recipe.name);
    END IF;
    IF warm AND live.kind = recipe.method AND (bayes_internal.learner(recipe.method)).warm_starts
        AND recipe.options -> 'warm_start' IS DISTINCT FROM 'false' THEN
        options := options || jsonb_build_object('init', bayes.exact_json(live) - 'meta');
    ELSIF warm AND live.kind = recipe.method AND options ? 'names' THEN
        -- Names go with the classes' numbers, so even fresh starts are matched to the live classes.
        options := '{"restarts": 20}' || options || jsonb_build_object('init', bayes.exact_json(live) - 'meta');
    END IF;

    IF recipe.options ? 'incremental' THEN
        SELECT * INTO step FROM bayes_internal.learn_incremental(learning, source, options, condition, path, warm);
        model := step.model;
        parts := step.parts;
        ledger := step.ledger;
    ELSE
        model := bayes.learn(source, recipe.method, options, condition, path);
    END IF;
    IF model.format IS NULL THEN
        RAISE data_exception USING MESSAGE = format('%s has no rows to learn model "%s" from', source, recipe.name),
            HINT = 'Rows without a target or weight, and those hidden by row-level security, do not count.';
    END IF;

    IF recipe.options -> 'freeze_columns' = 'true' AND NOT warm THEN
        recipe.options := recipe.options || jsonb_build_object('frozen_columns', bayes_internal.frozen_columns(source, model));
    END IF;
    PERFORM bayes_internal.check_frozen(recipe, model);
    IF recipe.options ? 'gate' THEN
        SELECT * INTO metrics, reason FROM bayes.judge(recipe, source, model, CASE WHEN live.format IS NOT NULL THEN live END, path);
        SELECT * INTO metrics, reason FROM bayes_internal.check_record(recipe, source, model, parts, warm, path, metrics, reason);
    ELSIF warm THEN
        metrics := bayes_internal.warn_of_columns(recipe, model, live);
    END IF;
    reason := coalesce(bayes_internal.overtaken(recipe, started), reason);
    -- The rows of a rejected run are read again by the next, after they may have been mended.
    IF reason IS NULL THEN
        DELETE FROM bayes.own_parts WHERE name = recipe.name;
        INSERT INTO bayes.own_parts SELECT * FROM unnest(parts);
    END IF;
    IF ledger IS NOT NULL THEN
        metrics := coalesce(metrics, '{}') || jsonb_build_object('incremental', ledger || jsonb_build_object('stored', reason IS NULL));
    END IF;
    IF NOT warm AND reason IS NULL THEN
        UPDATE bayes.own_models m SET source = recipe.source, method = recipe.method, options = recipe.options
        WHERE m.name = recipe.name;
    ELSIF NOT warm THEN
        metrics := coalesce(metrics, '{}') || '{"new_recipe": true}';
    END IF;
    RETURN bayes.add_version(recipe, model, started, metrics, reason);
EXCEPTION WHEN OTHERS OR query_canceled THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    PERFORM bayes_internal.raise_again(SQLSTATE, SQLERRM, detail, hint);
END $$;
COMMENT ON FUNCTION bayes.run_recipe(bayes.own_models, boolean, text)
    IS 'registry support: learns, judges and stores a version';

CREATE OR REPLACE FUNCTION bayes.store_recipe(name text, source regclass, method text, target text, options jsonb, holdout regclass)
    RETURNS bayes.own_models LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    recipe bayes.own_models := bayes_internal.own_model(name, true);
BEGIN
    IF source IS NULL OR method IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the source and the method must not be NULL',
            HINT = 'For example: bayes.train(''vote'', ''survey'', ''tan'', ''vote'').';
    END IF;
    PERFORM bayes_internal.keep_grouping(recipe, options);
    recipe.source := bayes.full_name(source);
    recipe.method := method;
    recipe.options := coalesce(options, '{}') || jsonb_strip_nulls(jsonb_build_object('target', target));
    IF holdout IS NOT NULL THEN
        recipe.options := jsonb_set(recipe.options, '{gate,holdout}', to_jsonb(bayes.full_name(holdout)));
    ELSIF recipe.options ?& '{gate,strata}' THEN
        -- What the gate holds out can leave a stratum with one cluster.
        recipe.options := '{"single_cluster": "centre"}' || recipe.options;
    ELSIF recipe.options ?& '{gate,replicate_weights}' THEN
        RAISE NOTICE 'replicate weights do not name the clusters, so the gate may split them'
            USING HINT = 'If the table has the clusters, give option "cluster" instead.';
    END IF;
    -- These may have been copied from an older recipe.
    IF jsonb_typeof(recipe.options) = 'object' THEN
        recipe.options := recipe.options - 'frozen_columns';
    END IF;
    RETURN recipe;
END $$;
COMMENT ON FUNCTION bayes.store_recipe(text, regclass, text, text, jsonb, regclass)
    IS 'registry support: locks a model, new or not, and gives it with the recipe to try';

-- The entry must be locked. Accepting the version of a rejected train accepts its recipe.
CREATE OR REPLACE FUNCTION bayes_internal.adopt_recipe(entry bayes.own_models, promoted int) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tried record;
BEGIN
    SELECT v.source, v.method, v.options INTO tried FROM bayes.versions v
    WHERE v.name = entry.name AND v.version = promoted AND v.metrics ? 'new_recipe';
    IF FOUND AND (tried.source, tried.method, tried.options) IS DISTINCT FROM (entry.source, entry.method, entry.options) THEN
        UPDATE bayes.own_models SET source = tried.source, method = tried.method, options = tried.options WHERE name = entry.name;
        DELETE FROM bayes.own_parts WHERE name = entry.name;
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.adopt_recipe(bayes.own_models, int)
    IS 'registry support: stores the recipe of a version that is promoted by hand, if it was never stored';

CREATE OR REPLACE FUNCTION bayes.train(name text, source regclass, method text, target text DEFAULT NULL,
    options jsonb DEFAULT '{}') RETURNS int LANGUAGE sql
BEGIN ATOMIC
    SELECT bayes_internal.begin_run(name, ARRAY[source, (options -> 'gate' ->> 'holdout')::regclass], current_setting('search_path'));
    SELECT bayes.run_recipe(
        bayes.store_recipe(name, source, method, target, options, (options -> 'gate' ->> 'holdout')::regclass),
        false, current_setting('search_path'));
END;
COMMENT ON FUNCTION bayes.train(text, regclass, text, text, jsonb)
    IS 'stores a recipe, and trains a new version by it';

CREATE OR REPLACE FUNCTION bayes.retrain(name text) RETURNS int LANGUAGE sql
    RETURN bayes.run_recipe(bayes_internal.begin_run(name, NULL, current_setting('search_path')), true,
                            current_setting('search_path'));
COMMENT ON FUNCTION bayes.retrain(text) IS 'trains a new version by the stored recipe';
