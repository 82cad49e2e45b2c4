-- Taking turns to change a model.
--
-- Writers take turns for each owner, not for each model, so that two jobs that change several models
-- in different orders cannot deadlock. A promotion by hand needs only the model's row, which a run
-- leaves unlocked until it has something to store. Readers take no lock.

CREATE OR REPLACE FUNCTION bayes_internal.turn_key(model_name text) RETURNS bigint LANGUAGE sql STABLE
    SET search_path = pg_catalog, pg_temp AS $$
    SELECT hashtextextended('bayes ' || coalesce((SELECT owner FROM bayes.own_models WHERE name = model_name), CURRENT_USER), 0)
$$;
COMMENT ON FUNCTION bayes_internal.turn_key(text) IS 'registry support: the advisory lock of a model''s owner';

CREATE OR REPLACE FUNCTION bayes_internal.own_model(model_name text, creating boolean) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models;
BEGIN
    IF coalesce(model_name, '') = '' OR octet_length(model_name) > 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a model''s name must have 1 to 1000 bytes',
            HINT = 'Give the name as the first argument.';
    END IF;
    IF creating THEN
        INSERT INTO bayes.new_models VALUES (model_name, CURRENT_USER) ON CONFLICT DO NOTHING;
        -- A restore that failed halfway can have left rows under a free name.
        IF FOUND THEN
            DELETE FROM bayes_internal.model_contents WHERE name = model_name;
        END IF;
    END IF;
    -- A role that may change another's models must not take a name of theirs for a free one.
    PERFORM FROM bayes.own_models WHERE name = model_name AND (owner = CURRENT_USER OR NOT creating) FOR KEY SHARE;
    IF FOUND THEN
        SELECT * INTO entry FROM bayes.models WHERE name = model_name;
        RETURN entry;
    ELSIF creating OR EXISTS (SELECT FROM bayes.models WHERE name = model_name) THEN
        RAISE insufficient_privilege USING MESSAGE = format('model "%s" belongs to another role', model_name),
            HINT = 'Choose another name, or SET ROLE to its owner.';
    END IF;
    RAISE undefined_object USING MESSAGE = format('there is no model "%s"', model_name),
        HINT = 'The view bayes.models lists those that you can read.';
END $$;
COMMENT ON FUNCTION bayes_internal.own_model(text, boolean)
    IS 'registry support: a model that the caller may change, which is kept from being deleted';

-- A wait that polls has to apply lock_timeout itself.
CREATE OR REPLACE FUNCTION bayes_internal.pause(since timestamptz, awaited text) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF clock_timestamp() - since > nullif(current_setting('lock_timeout')::interval, '0') THEN
        RAISE lock_not_available USING MESSAGE = format('lock timeout while waiting for %s', awaited),
            HINT = 'Try again when the transaction that holds it has ended.';
    END IF;
    PERFORM pg_sleep(0.1);
END $$;
COMMENT ON FUNCTION bayes_internal.pause(timestamptz, text) IS 'registry support: waits before another try for a lock';

-- The server finds no deadlock that passes through a wait that polls, so that wait must look for itself.
CREATE OR REPLACE FUNCTION bayes_internal.held_up() RETURNS SETOF int
    LANGUAGE sql ROWS 5 SET search_path = pg_catalog, pg_temp AS $$
    WITH RECURSIVE waits AS (SELECT pid, pg_blocking_pids(pid) AS blockers FROM pg_locks WHERE NOT granted),
    chain (pid) AS (SELECT pg_backend_pid() UNION SELECT w.pid FROM chain c JOIN waits w ON c.pid = ANY (w.blockers))
    SELECT pid FROM chain WHERE pid <> pg_backend_pid()
$$;
COMMENT ON FUNCTION bayes_internal.held_up() IS 'registry support: the sessions that wait for this one, directly or not';

-- The caller has the turn. A transaction that has promoted the model may go on to wait for that turn or
-- for a source, and the server would break the deadlock by failing either. Here the promotion survives.
CREATE OR REPLACE FUNCTION bayes_internal.lock_row(model_name text) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    since timestamptz := clock_timestamp();
    awaited boolean := false;
BEGIN
    LOOP
        PERFORM FROM bayes.own_models WHERE name = model_name FOR NO KEY UPDATE SKIP LOCKED;
        EXIT WHEN FOUND;
        PERFORM bayes_internal.own_model(model_name, false);
        IF awaited THEN
            RAISE serialization_failure USING MESSAGE = format('another transaction is changing model "%s" by hand', model_name),
                HINT = 'Try again when it has ended.';
        END IF;
        awaited := EXISTS (SELECT FROM bayes_internal.held_up());
        PERFORM bayes_internal.pause(since, format('model "%s"', model_name));
    END LOOP;
    RETURN bayes_internal.own_model(model_name, false);
END $$;
COMMENT ON FUNCTION bayes_internal.lock_row(text) IS 'registry support: holds off promotions, and reads a model afresh';

CREATE OR REPLACE FUNCTION bayes.lock_model(model_name text, creating boolean) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(bayes_internal.turn_key(model_name));
    PERFORM bayes_internal.own_model(model_name, creating);
    RETURN bayes_internal.lock_row(model_name);
END $$;
COMMENT ON FUNCTION bayes.lock_model(text, boolean)
    IS 'registry support: waits for the right to change a model';

-- Promotions take turns among themselves, by a lock of their own. Whoever has the writers' turn does
-- not wait for that lock, whose holder may be waiting for the turn.
CREATE OR REPLACE FUNCTION bayes_internal.lock_to_promote(model_name text) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    turn bigint := bayes_internal.turn_key(model_name);
BEGIN
    IF pg_try_advisory_xact_lock(turn) THEN
        PERFORM pg_try_advisory_xact_lock(~turn);
        RETURN bayes.lock_model(model_name, false);
    END IF;
    PERFORM pg_advisory_xact_lock(~turn);
    PERFORM FROM bayes.own_models WHERE name = model_name FOR NO KEY UPDATE;
    RETURN bayes_internal.own_model(model_name, false);
END $$;
COMMENT ON FUNCTION bayes_internal.lock_to_promote(text) IS 'registry support: locks a model without waiting for a run';

-- A query that reads no row still locks what lies behind a view, and every partition. The SET clauses
-- undo both calls of set_config.
CREATE OR REPLACE FUNCTION bayes_internal.lock_sources(model_name text, sources regclass[], path text, timeout text)
    RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = 0 AS $$
DECLARE
    queries text[] := ARRAY(SELECT format('SELECT FROM %s LIMIT 0', s) FROM unnest(sources) s JOIN pg_class c ON c.oid = s);
    query text;
BEGIN
    PERFORM set_config('lock_timeout', timeout, true);
    -- This tells hold_model that a run is under way.
    PERFORM pg_advisory_xact_lock(hashtextextended('bayes run ' || model_name, 1));
    PERFORM set_config('search_path', path, true);
    FOREACH query IN ARRAY queries LOOP
        EXECUTE query;
    END LOOP;
END $$;
COMMENT ON FUNCTION bayes_internal.lock_sources(text, regclass[], text, text)
    IS 'registry support: locks what a run will read';

-- A run that has let go can still hold locks from earlier in its transaction, as when one statement
-- retrains several models. If a load waits for those, the run fails, since it is the cheaper to repeat.
-- A transaction that is itself a load waits in the ordinary way, where the server can see a deadlock.
CREATE OR REPLACE FUNCTION bayes_internal.await_load(model_name text, sources regclass[], path text, since timestamptz)
    RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    loads int[] := ARRAY(SELECT pid FROM pg_locks WHERE locktype = 'relation' AND mode = 'AccessExclusiveLock');
BEGIN
    IF pg_backend_pid() = ANY (loads) THEN
        PERFORM bayes_internal.lock_sources(model_name, sources, path, current_setting('lock_timeout'));
    ELSIF loads && ARRAY(SELECT bayes_internal.held_up()) THEN
        RAISE deadlock_detected USING MESSAGE = format('the source of model "%s" is locked, and a load is waiting for this transaction', model_name),
            HINT = 'Retrain each model in a transaction of its own.';
    ELSE
        PERFORM bayes_internal.pause(since, format('the source of model "%s"', model_name));
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.await_load(text, regclass[], text, timestamptz)
    IS 'registry support: waits before another try for a run''s sources';

-- A load may truncate a source before or after it retrains, so no order of locking is safe. A run takes
-- its turn and its sources together, and lets go of them all while any source is busy. Without
-- "sources", they are those of the stored recipe.
CREATE OR REPLACE FUNCTION bayes_internal.begin_run(model_name text, sources regclass[], path text) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    since timestamptz := clock_timestamp();
    entry bayes.own_models;
    wanted regclass[];
BEGIN
    LOOP
        wanted := NULL;
        BEGIN
            PERFORM pg_advisory_xact_lock(bayes_internal.turn_key(model_name));
            entry := bayes_internal.own_model(model_name, sources IS NOT NULL);
            -- Any other role is about to be refused.
            IF entry.owner = CURRENT_USER THEN
                wanted := coalesce(sources, ARRAY[to_regclass(entry.source), to_regclass(entry.options #>> '{gate,holdout}')]);
                PERFORM bayes_internal.lock_sources(model_name, wanted, path, '10ms');
            END IF;
            RETURN bayes_internal.own_model(model_name, false);
        EXCEPTION WHEN lock_not_available THEN
            IF wanted IS NULL THEN
                RAISE;
            END IF;
        END;
        PERFORM bayes_internal.await_load(model_name, wanted, path, since);
    END LOOP;
END $$;
COMMENT ON FUNCTION bayes_internal.begin_run(text, regclass[], text)
    IS 'registry support: waits for the right to train a model, and for its sources';

-- A run calls this before it stores anything. It was judged against the version that was live when it
-- began, so a person's choice since then stands, even if they chose that same version.
CREATE OR REPLACE FUNCTION bayes_internal.overtaken(entry bayes.own_models, since timestamptz) RETURNS text
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    live int := (bayes_internal.lock_row(entry.name)).live_version;
BEGIN
    IF live IS DISTINCT FROM entry.live_version OR EXISTS (
        SELECT FROM bayes.runs WHERE name = entry.name AND metrics ? 'by_hand' AND started > since) THEN
        RETURN format('version %s was promoted by hand during this run', live);
    END IF;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION bayes_internal.overtaken(bayes.own_models, timestamptz)
    IS 'registry support: locks a model, and gives any reason why a run must now leave its live version alone';

-- A run of groups keeps each one locked once it has reached it, so it cannot let a promotion pass. It
-- calls this between groups, and fails rather than delay a promotion further or undo one.
CREATE OR REPLACE FUNCTION bayes_internal.give_way(model_name text, since timestamptz) RETURNS void
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    promotions bigint := ~bayes_internal.turn_key(model_name);
BEGIN
    IF EXISTS (SELECT FROM bayes.runs WHERE name = model_name AND metrics ? 'by_hand' AND started > since)
        OR EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = promotions
                   AND granted AND pid IN (SELECT bayes_internal.held_up())) THEN
        RAISE serialization_failure USING MESSAGE = 'the run gave way to a promotion by hand',
            HINT = 'It has changed no group. Run it again when the source is sound.';
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.give_way(text, timestamptz) IS 'registry support: ends a run of groups that meets a promotion';
