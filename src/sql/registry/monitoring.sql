-- Telling people what has happened to a model.

CREATE OR REPLACE FUNCTION bayes_internal.log_promotion(entry bayes.own_models, version int) RETURNS void
    LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    INSERT INTO bayes.new_runs
    SELECT entry.name, clock_timestamp(), '0', 'promoted', version,
        (SELECT rows FROM bayes.versions v WHERE v.name = entry.name AND v.version = log_promotion.version),
        jsonb_build_object('by_hand', jsonb_build_object('role', SESSION_USER, 'replaced', entry.live_version)),
        'promoted by hand' || coalesce(' in place of version ' || nullif(entry.live_version, version), '')
$$;
COMMENT ON FUNCTION bayes_internal.log_promotion(bayes.own_models, int) IS 'registry support: records a promotion by hand';

CREATE OR REPLACE FUNCTION bayes_internal.notify_on_commit(payload text) RETURNS void
    AS 'MODULE_PATHNAME', 'bayes_notify_on_commit' LANGUAGE c STRICT;
COMMENT ON FUNCTION bayes_internal.notify_on_commit(text) IS 'registry support: a NOTIFY that allows PREPARE TRANSACTION';

-- Any role can listen on any channel, so the payload is only the name, which is no secret. A listener
-- asks the views for the rest. A payload that was too long would fail the insert.
CREATE OR REPLACE FUNCTION bayes_internal.announce() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM bayes_internal.notify_on_commit(left(NEW.name, 1000));
    RETURN NULL;
END $$;
COMMENT ON FUNCTION bayes_internal.announce() IS 'registry support: tells listeners that a run has been recorded';

CREATE OR REPLACE TRIGGER announce AFTER INSERT ON bayes.run_store FOR EACH ROW
    EXECUTE FUNCTION bayes_internal.announce();

-- The registry does not know the schedule, so it goes by the gaps between the latest runs. Their 90th
-- percentile allows for weekends, but not for one long outage. A few runs within a day show no schedule.
-- Times are numbers of hours here, so that nothing an owner has stored can make bayes.health fail for others.
CREATE OR REPLACE FUNCTION bayes_internal.stale_hours(model_name text, options jsonb) RETURNS numeric
    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT CASE WHEN jsonb_typeof(options -> 'stale_hours') = 'number' THEN (options -> 'stale_hours')::numeric
        WHEN count(gap) = 20 OR sum(gap) >= 20 THEN greatest(36, 1.5 * percentile_disc(0.9) WITHIN GROUP (ORDER BY gap))
        WHEN options IS NOT NULL THEN 8 * 24 END
    FROM (SELECT hour - lag(hour) OVER (ORDER BY hour) FROM (
        SELECT extract(epoch FROM started) / 3600 FROM bayes.runs
        WHERE name = model_name AND metrics -> 'by_hand' IS NULL ORDER BY started DESC LIMIT 21) latest (hour)) gaps (gap)
$$;
COMMENT ON FUNCTION bayes_internal.stale_hours(text, jsonb) IS 'registry support: how long a model may go without a run';

-- A promotion by hand settles a rejection, but it does not mend a job that fails or has stopped. Where
-- the owner has deleted the runs, the versions still tell when they were made.
CREATE OR REPLACE VIEW bayes.health WITH (security_barrier) AS
    SELECT m.name, status,
        CASE WHEN status = 'stale' THEN format('no run for %s hours, where at most %s were expected',
                                               trim_scale(round(idle, 1)), trim_scale(round(allowed, 1)))
             WHEN status <> 'ok' THEN run.reason END AS reason,
        m.live_version, last_run, coalesce(promoted, live_created) AS last_promotion
    FROM bayes.models m
    LEFT JOIN LATERAL (SELECT * FROM bayes.runs r WHERE r.name = m.name AND r.metrics -> 'by_hand' IS NULL
                       ORDER BY extract(epoch FROM started) + extract(epoch FROM duration) DESC LIMIT 1) run ON true,
    LATERAL (SELECT max(started) FROM bayes.runs r WHERE r.name = m.name AND outcome = 'promoted') p (promoted),
    LATERAL (SELECT coalesce(run.started, max(created)), max(created) FILTER (WHERE live)
             FROM bayes.versions v WHERE v.name = m.name) v (last_run, live_created),
    LATERAL (SELECT (extract(epoch FROM statement_timestamp()) - extract(epoch FROM last_run)) / 3600,
                 bayes_internal.stale_hours(m.name, m.options) OFFSET 0) t (idle, allowed),
    LATERAL (SELECT CASE WHEN run.outcome = 'failed' THEN 'failing'
        WHEN run.outcome = 'rejected' AND NOT coalesce(
            extract(epoch FROM promoted) > extract(epoch FROM run.started) + extract(epoch FROM run.duration), false) THEN 'rejected'
        WHEN idle > allowed THEN 'stale' ELSE 'ok' END) s (status);
COMMENT ON VIEW bayes.health IS 'whether each model that the caller can read is being kept up to date';
