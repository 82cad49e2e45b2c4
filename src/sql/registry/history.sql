-- A model's record, in the form that its report takes.

-- A run without a gate is scored by what a classifier held out itself. Each version's rows are
-- compared with those of the earliest one listed, from their stored counts.
CREATE OR REPLACE FUNCTION bayes.history(name text) RETURNS jsonb
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    minute text := 'YYYY-MM-DD HH24:MI';
    health bayes.health;
    runs jsonb;
    versions jsonb;
BEGIN
    SELECT * INTO health FROM bayes.health h WHERE h.name = history.name;
    IF NOT FOUND THEN
        RAISE undefined_object USING MESSAGE = format('there is no model "%s"', name),
            HINT = 'The view bayes.models lists those that you can read.';
    END IF;
    SELECT jsonb_agg(jsonb_build_object('time', to_char(started AT TIME ZONE 'UTC', minute), 'outcome', outcome,
            'version', version, 'rows', rows, 'reason', reason, 'by_hand', nullif(metrics ? 'by_hand', false))
        || CASE WHEN metrics ? 'gate' THEN jsonb_build_object('metric', metrics #> '{gate,metric}',
                    'score', metrics #> '{gate,score}', 'live_score', metrics #> '{gate,live_score}')
                WHEN metrics ? 'held_out_log_loss' THEN jsonb_build_object('metric', 'log_loss', 'score', metrics -> 'held_out_log_loss')
                ELSE '{}' END ORDER BY started) INTO runs
    FROM (SELECT * FROM bayes.runs r WHERE r.name = history.name ORDER BY started DESC LIMIT 100) latest;

    SELECT jsonb_agg(jsonb_build_object('version', version, 'time', to_char(created AT TIME ZONE 'UTC', minute),
        'changes', CASE WHEN version > earliest THEN (
            SELECT jsonb_object_agg(change ->> 'variable', change - '{variable,example}'::text[])
            FROM jsonb_array_elements(bayes_internal.record_changes(
                bayes.load(history.name, earliest), bayes.load(history.name, version), false)) change) END)
        ORDER BY version) INTO versions
    FROM (SELECT *, min(version) OVER () AS earliest FROM (
        SELECT version, created FROM bayes.versions v WHERE v.name = history.name ORDER BY version DESC LIMIT 30) latest) listed;

    RETURN jsonb_build_object('history', jsonb_strip_nulls(jsonb_build_object('name', name, 'status', health.status,
        'live_version', health.live_version, 'runs', runs, 'versions', versions)));
END $$;
COMMENT ON FUNCTION bayes.history(text) IS 'a model''s runs and drift, as options for bayes.report';
