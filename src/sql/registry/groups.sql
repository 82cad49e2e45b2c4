-- A model for each value of a column.
--
-- Each group is an ordinary entry, "name/value", whose option "group" picks its rows. So it has its own
-- versions, gate, stored counts and health. The entry with option "by" has no versions: it holds the
-- recipe and numbers the runs.

CREATE OR REPLACE FUNCTION bayes_internal.groups_of(whole bayes.own_models) RETURNS SETOF bayes.models
    LANGUAGE sql STABLE ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM bayes.models
    WHERE whole.options ? 'by' AND starts_with(name, whole.name || '/') AND owner = whole.owner
        AND name = whole.name || '/' || (options #>> '{group,value}')
    ORDER BY name COLLATE "C"
$$;
COMMENT ON FUNCTION bayes_internal.groups_of(bayes.own_models) IS 'registry support: the entries of a model''s groups';

CREATE OR REPLACE FUNCTION bayes_internal.with_groups(entry bayes.own_models) RETURNS SETOF bayes.models
    LANGUAGE sql STABLE ROWS 10 SET search_path = pg_catalog, pg_temp AS $$
    SELECT entry.* UNION ALL SELECT * FROM bayes_internal.groups_of(entry)
$$;
COMMENT ON FUNCTION bayes_internal.with_groups(bayes.own_models) IS 'registry support: a model''s entry, and those of any groups';

-- Numbers and dates are compared as they are, so that an index or a partition can find their rows.
CREATE OR REPLACE FUNCTION bayes_internal.group_key(source regclass, column_name text, options jsonb) RETURNS text
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    category "char" := (SELECT typcategory FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                        WHERE attrelid = source AND attname = column_name AND attnum > 0);
BEGIN
    IF category IS NULL THEN
        RAISE undefined_column USING MESSAGE = format('%s has no column "%s", named in "by"', source, column_name),
            HINT = 'Give the exact name of the column whose values are the groups.';
    ELSIF category IN ('A', 'C') THEN
        RAISE datatype_mismatch USING MESSAGE = format('column "%s", named in "by", holds several values in a row', column_name),
            HINT = 'Train on a view that has a row for each of them.';
    END IF;
    RETURN format(CASE WHEN category IN ('B', 'D', 'N') THEN 'source.%I'
        WHEN options -> 'normalize' = 'true' THEN 'pg_catalog.lower(pg_catalog.btrim(source.%I::pg_catalog.text COLLATE pg_catalog."default", %L))'
        ELSE 'pg_catalog.btrim(source.%I::pg_catalog.text COLLATE pg_catalog."C", %L)' END, column_name, E' \t\r\n');
END $$;
COMMENT ON FUNCTION bayes_internal.group_key(regclass, text, jsonb) IS 'registry support: an expression for a row''s group';

-- LIKE rules out most rows of other groups much sooner than trimming them would.
CREATE OR REPLACE FUNCTION bayes_internal.in_group(source regclass, options jsonb, condition text) RETURNS text
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    column_name text := options #>> '{group,column}';
    label text := options #>> '{group,value}';
    key text;
BEGIN
    IF NOT options ? 'group' THEN
        RETURN condition;
    END IF;
    key := bayes_internal.group_key(source, column_name, options);
    RETURN concat_ws(' AND ', CASE WHEN starts_with(key, 'pg_catalog.btrim') THEN
            format('(source.%I::pg_catalog.text COLLATE pg_catalog."C") OPERATOR(pg_catalog.~~) %L', column_name,
                   '%' || translate(label, E'%\\', '__') || '%') END,
        format('%s OPERATOR(pg_catalog.=) %L AND (%s)', key, label, condition));
END $$;
COMMENT ON FUNCTION bayes_internal.in_group(regclass, jsonb, text)
    IS 'registry support: narrows a condition to the rows of a recipe''s group, if it has one';

CREATE OR REPLACE FUNCTION bayes_internal.find_groups(source regclass, options jsonb, path text) RETURNS text[]
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    most CONSTANT int := 1000;
    column_name text := options ->> 'by';
    key text := bayes_internal.group_key(source, column_name, options);
    unit text := CASE WHEN options ? 'strata' THEN 'strata' WHEN options ? 'cluster' THEN 'cluster' END;
    labels text[];
    ungrouped numeric;
    alike text;
BEGIN
    SELECT array_agg(label) FILTER (WHERE label <> ''), sum((g -> 'size')::numeric) FILTER (WHERE coalesce(label, '') = '')
    INTO labels, ungrouped FROM bayes_internal.query_json(format(
        'SELECT bayes.exact_json(g.*) FROM (SELECT %s, pg_catalog.count(*) FROM %s source GROUP BY 1 LIMIT %s) g (value, size)',
        key, bayes.full_name(source), most + 3), path) g,
        LATERAL (SELECT CASE WHEN jsonb_typeof(g -> 'value') = 'number' THEN trim_scale((g -> 'value')::numeric)::text
                             ELSE g ->> 'value' END) l (label);
    IF labels IS NULL THEN
        RAISE data_exception USING MESSAGE = format('%s has no rows with a value in column "%s", named in "by"', source, column_name),
            HINT = 'Rows hidden by row-level security do not count.';
    ELSIF cardinality(labels) > most THEN
        RAISE program_limit_exceeded USING
            MESSAGE = format('column "%s", named in "by", has more than %s values', column_name, most),
            HINT = 'For so many models, call the learner with GROUP BY and keep them in a table.';
    ELSIF ungrouped > 0 THEN
        RAISE WARNING 'column "%" is blank in % of the rows, which are in no group', column_name, ungrouped
            USING HINT = 'To learn from them, train on a view that gives them a value.';
    END IF;
    SELECT string_agg(format('"%s"', label), ' and ' ORDER BY label COLLATE "C") INTO alike FROM unnest(labels) label
    GROUP BY lower(label) HAVING count(*) > 1 ORDER BY lower(label) COLLATE "C" LIMIT 1;
    IF FOUND THEN
        RAISE WARNING 'groups % of column "%" differ only in letter case', alike, column_name
            USING HINT = 'Set option "normalize": true to count them as one.';
    END IF;
    IF unit IS NOT NULL AND EXISTS (SELECT FROM bayes_internal.query_json(format(
        $sql$SELECT NULL::pg_catalog.jsonb FROM (SELECT DISTINCT %s, %s FROM %s source) pairs (unit, value) GROUP BY unit
             HAVING pg_catalog.count(value) OPERATOR(pg_catalog.>) 1 LIMIT 1$sql$,
        bayes_internal.design_label(source, options, unit), key, bayes.full_name(source)), path)) THEN
        RAISE WARNING 'the groups of column "%" cut across option "%", so their intervals ignore the rest of the design', column_name, unit
            USING HINT = 'Estimates are not affected. For a group''s intervals, use option "subgroup".';
    END IF;
    RETURN labels;
END $$;
COMMENT ON FUNCTION bayes_internal.find_groups(regclass, jsonb, text) IS 'registry support: the values of a recipe''s "by"';

-- A new group has the readers of the whole, and any frozen columns of the others. A group's next version
-- gets the number of the whole's next run.
CREATE OR REPLACE FUNCTION bayes_internal.group_entry(whole bayes.own_models, label text, recipe jsonb) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(whole.name || '/' || label, true);
BEGIN
    IF entry.options IS NULL AND entry.last_version = 0 THEN
        UPDATE bayes_internal.model_roles SET reader_refs = whole.readers::bayes_internal.role_ref[] WHERE name = entry.name;
        UPDATE bayes.own_models SET source = whole.source, method = whole.method,
            options = recipe || coalesce((
                SELECT jsonb_build_object('frozen_columns', g.options -> 'frozen_columns') FROM bayes_internal.groups_of(whole) g
                WHERE g.options - '{group,frozen_columns}'::text[] = recipe - 'group' AND g.options ? 'frozen_columns' LIMIT 1), '{}')
        WHERE name = entry.name;
    ELSIF entry.options -> 'group' IS DISTINCT FROM recipe -> 'group' THEN
        RAISE duplicate_object USING MESSAGE = format('the name "%s" is taken by another model', entry.name),
            HINT = 'Drop that model, or choose another name.';
    END IF;
    UPDATE bayes.own_models SET last_version = whole.last_version WHERE name = entry.name;
    RETURN bayes_internal.own_model(entry.name, false);
END $$;
COMMENT ON FUNCTION bayes_internal.group_entry(bayes.own_models, text, jsonb) IS 'registry support: locks a group, new or not';

-- A group that has left the source is still run, and so fails, rather than go stale in silence.
CREATE OR REPLACE FUNCTION bayes_internal.run_groups(whole bayes.own_models, source regclass, warm boolean, path text) RETURNS int
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    began timestamptz := clock_timestamp();
    column_name text := whole.options ->> 'by';
    shared jsonb := whole.options - 'by';
    present text[] := bayes_internal.find_groups(source, whole.options, path);
    label text;
    recipe jsonb;
    entry bayes.own_models;
    group_began timestamptz;
    continues boolean;
    errors text[] := '{}';
    detail text;
    hint text;
    run bayes.runs;
    runs bayes.runs[] := '{}';
BEGIN
    IF column_name IN (whole.options ->> 'target', whole.options ->> 'incremental') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('column "%s", named in "by", is also the %s', column_name,
                             CASE WHEN column_name = whole.options ->> 'target' THEN 'target' ELSE 'key of "incremental"' END),
            HINT = 'It would have one value in each group. Name another column.';
    END IF;
    whole.live_version := (bayes_internal.lock_row(whole.name)).live_version;
    whole.last_version := greatest(whole.last_version,
                                   (SELECT max(last_version) FROM bayes_internal.groups_of(whole)));
    IF NOT coalesce(shared -> 'columns' ? column_name, false) AND NOT coalesce(shared -> 'exclude' ? column_name, false) THEN
        shared := shared || jsonb_build_object('exclude', coalesce(shared -> 'exclude', '[]') || to_jsonb(column_name));
    END IF;
    FOR label IN SELECT unnest(present) COLLATE "C"
        UNION SELECT options #>> '{group,value}' FROM bayes_internal.groups_of(whole) ORDER BY 1
    LOOP
        entry := NULL;
        group_began := clock_timestamp();
        recipe := shared || jsonb_build_object('group', jsonb_build_object('column', column_name, 'value', label));
        BEGIN
            entry := bayes_internal.group_entry(whole, label, recipe);
            PERFORM bayes_internal.give_way(entry.name, began);
            IF label <> ALL (present) THEN
                RAISE data_exception USING MESSAGE = 'the group has no rows left',
                    HINT = format('If it has gone for good, call bayes.drop_model(%L).', entry.name);
            END IF;
            -- A group that rejected the current recipe is offered it again.
            continues := warm AND (entry.source, entry.method, entry.options - 'frozen_columns') = (whole.source, whole.method, recipe);
            IF NOT continues THEN
                entry.source := whole.source;
                entry.method := whole.method;
                entry.options := recipe;
            END IF;
            PERFORM bayes.run_recipe(entry, continues, path);
            -- Ending this block wakes a promotion that waits for the group, and for a moment hides it.
            IF label COLLATE "C" < ANY (present) THEN
                PERFORM bayes_internal.give_way(entry.name, began);
            END IF;
            SELECT * INTO run FROM bayes.runs WHERE name = entry.name AND version = whole.last_version + 1;
        EXCEPTION WHEN transaction_rollback OR lock_not_available THEN
            RAISE;
        WHEN OTHERS THEN
            GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
            errors := errors || ARRAY[[SQLSTATE, format('group "%s" of model "%s": %s', label, whole.name, SQLERRM), detail, hint]];
            run := ROW(whole.name || '/' || label, group_began, clock_timestamp() - group_began, 'failed', NULL, NULL, NULL, SQLERRM);
            IF entry.name IS NOT NULL THEN
                PERFORM bayes_internal.group_entry(whole, label, recipe);
                INSERT INTO bayes.new_runs VALUES (run.*);
            END IF;
        END;
        runs := runs || run;
    END LOOP;
    IF array_length(errors, 1) = cardinality(runs) THEN
        PERFORM bayes_internal.raise_again(errors[1][1], errors[1][2], errors[1][3], errors[1][4]);
    END IF;
    FOR i IN 1 .. coalesce(array_length(errors, 1), 0) LOOP
        RAISE WARNING USING ERRCODE = errors[i][1], MESSAGE = errors[i][2],
            HINT = coalesce(nullif(errors[i][4], ''), 'Its live version is unchanged.');
    END LOOP;
    RETURN bayes_internal.record_groups(whole, began, runs);
END $$;
COMMENT ON FUNCTION bayes_internal.run_groups(bayes.own_models, regclass, boolean, text)
    IS 'registry support: runs a recipe for each group';

-- The run of the whole has the worst outcome among its groups. Its recipe is stored unless most reject it.
CREATE OR REPLACE FUNCTION bayes_internal.record_groups(whole bayes.own_models, began timestamptz, runs bayes.runs[]) RETURNS int
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    new_version int := whole.last_version + 1;
    worst bayes.runs := (SELECT r FROM unnest(runs) r ORDER BY outcome <> 'failed', outcome <> 'rejected', name COLLATE "C" LIMIT 1);
    promoted int := (SELECT count(*) FROM unnest(runs) WHERE outcome = 'promoted');
BEGIN
    UPDATE bayes.own_models SET last_version = new_version,
        live_version = CASE WHEN promoted > 0 THEN new_version ELSE whole.live_version END WHERE name = whole.name;
    IF promoted >= (SELECT greatest(count(*), 1) FROM unnest(runs) WHERE outcome = 'rejected') THEN
        UPDATE bayes.own_models SET source = whole.source, method = whole.method, options = whole.options WHERE name = whole.name;
    END IF;
    INSERT INTO bayes.new_runs
    SELECT whole.name, began, clock_timestamp() - began, worst.outcome, new_version, sum(rows),
        jsonb_build_object('groups', count(*), 'promoted', promoted),
        CASE WHEN promoted < count(*) THEN format('%s of %s groups did not go live; "%s": %s',
                                                  count(*) - promoted, count(*), worst.name, worst.reason) END
    FROM unnest(runs);
    RETURN new_version;
END $$;
COMMENT ON FUNCTION bayes_internal.record_groups(bayes.own_models, timestamptz, bayes.runs[])
    IS 'registry support: sums up the runs of a model''s groups';

-- Going forward accepts what the gate rejected, and so the recipe of a rejected train. Going back does
-- not: a group whose version never went live returns to the one that it kept. Either every group can
-- go, or none does.
CREATE OR REPLACE FUNCTION bayes_internal.promote_groups(whole bayes.own_models, wanted int) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    run bayes.runs;
    entry bayes.models;
    chosen int;
    tried record;
BEGIN
    SELECT * INTO run FROM bayes.runs WHERE name = whole.name AND version = wanted AND metrics ? 'groups';
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('no recorded run made version %s of model "%s"', coalesce(wanted, 0), whole.name),
            HINT = 'The view bayes.runs lists them. A group can also be promoted alone, by its own name.';
    END IF;
    FOR entry IN SELECT * FROM bayes_internal.groups_of(whole) WHERE live_version IS NOT NULL LOOP
        SELECT version INTO chosen FROM bayes.runs WHERE name = entry.name AND CASE WHEN version = wanted
            THEN outcome = 'promoted' OR wanted >= whole.live_version ELSE outcome = 'promoted' AND started < run.started END
        ORDER BY started DESC LIMIT 1;
        IF chosen IS NULL THEN
            RAISE WARNING 'model "%" had no recorded version at run %, so version % stays live', entry.name, wanted, entry.live_version
                USING HINT = 'If the group should not exist, call bayes.drop_model.';
        ELSE
            PERFORM bayes.promote(entry.name, chosen);
        END IF;
    END LOOP;
    SELECT v.source, v.method, v.options - '{group,frozen_columns}'::text[] || jsonb_build_object('by', whole.options -> 'by') AS options
    INTO tried FROM bayes_internal.groups_of(whole) g JOIN bayes.versions v USING (name)
    WHERE v.live AND v.version = wanted AND v.metrics ? 'new_recipe' LIMIT 1;
    IF FOUND THEN
        UPDATE bayes.own_models SET source = tried.source, method = tried.method, options = tried.options WHERE name = whole.name;
    END IF;
    UPDATE bayes.own_models SET live_version = wanted WHERE name = whole.name;
    PERFORM bayes_internal.log_promotion(whole, wanted);
END $$;
COMMENT ON FUNCTION bayes_internal.promote_groups(bayes.own_models, int) IS 'registry support: takes every group to one run';

-- Otherwise versions would stay live that no run looks after.
CREATE OR REPLACE FUNCTION bayes_internal.keep_grouping(entry bayes.own_models, options jsonb) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF entry.options ? 'group' OR options ? 'group' THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('model "%s" cannot be given a recipe as one group', entry.name),
            HINT = 'Train the whole model with option "by", which sets option "group" for each of its groups.';
    ELSIF entry.last_version > 0 AND entry.options -> 'by' IS DISTINCT FROM options -> 'by' THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('model "%s" %s', entry.name, coalesce(
                'has a group for each value of "' || (entry.options ->> 'by') || '"', 'was made without option "by"')),
            HINT = 'To change that, drop the model or choose another name.';
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.keep_grouping(bayes.own_models, jsonb)
    IS 'registry support: refuses a recipe that divides a model in another way';

-- Another role may have taken the name of a group that the model does not have.
CREATE OR REPLACE FUNCTION bayes_internal.group_name(model_name text, value text) RETURNS text
    LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    whole bayes.models;
    trimmed text := btrim(value, E' \t\r\n');
    label text;
BEGIN
    SELECT * INTO whole FROM bayes.models WHERE name = model_name;
    FOREACH label IN ARRAY ARRAY[trimmed, lower(trimmed),
                                 regexp_replace(trimmed, '^(-?\d+)(?:\.0*|(\.\d*[1-9])0*)$', '\1\2')] LOOP
        IF EXISTS (SELECT FROM bayes.models WHERE name = model_name || '/' || label
                   AND options #>> '{group,value}' = label AND owner = coalesce(whole.owner, owner)
                   AND (label = trimmed OR label <> lower(trimmed) OR options -> 'normalize' = 'true')) THEN
            RETURN model_name || '/' || label;
        END IF;
    END LOOP;
    RAISE undefined_object USING MESSAGE = format('there is no group "%s" of model "%s"', value, model_name),
        HINT = CASE WHEN whole.name IS NULL OR whole.options ? 'by' THEN 'The view bayes.models lists those that you can read.'
                    ELSE 'It was made without option "by". Call bayes.load.' END;
END $$;
COMMENT ON FUNCTION bayes_internal.group_name(text, text) IS 'registry support: the name of a group''s entry';

CREATE OR REPLACE FUNCTION bayes.load_group(name text, value text) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_load_group' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bayes.load_group(text, text) IS 'the live version of one group of a model';
