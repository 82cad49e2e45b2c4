-- Nobody is granted the registry's tables, and no function is SECURITY DEFINER: everything goes through
-- views that show a role its own rows. No view allows both INSERT and UPDATE, because ON CONFLICT DO
-- UPDATE can reach a row that the view hides. The grants are in ../rights.sql.
--
-- A security barrier still lets leakproof conditions reach hidden rows, and EXPLAIN ANALYZE counts
-- their matches, which is enough to read a model number by number. So the views that show contents
-- keep them behind OFFSET 0, which no condition passes, and those that are written show only keys.

-- PL/pgSQL keeps its plan between statements.
CREATE OR REPLACE FUNCTION bayes.acts_as(role name) RETURNS boolean
    LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN role = 'public' OR role = CURRENT_USER OR EXISTS (
        SELECT FROM pg_roles r
        WHERE r.rolname = role AND pg_has_role(r.oid, 'USAGE') OR r.rolname = CURRENT_USER AND r.rolsuper);
END $$;
COMMENT ON FUNCTION bayes.acts_as(name) IS 'registry support: whether the caller has a role''s privileges';

-- Every view that asks who owns or reads a model builds on this one. A dropped owner's name is empty. The
-- references are NULL only in a row of version 1.0 that was loaded with triggers disabled.
CREATE OR REPLACE VIEW bayes_internal.model_entries AS
    SELECT name, coalesce(owner_ref::name, owner) AS owner, coalesce(array_remove(reader_refs::name[], ''), readers) AS readers,
        source, method, options, live_version, last_version, owner_ref, reader_refs
    FROM bayes.model_store;
COMMENT ON VIEW bayes_internal.model_entries IS 'registry support: all models, with the current names of their roles';

CREATE OR REPLACE VIEW bayes.models WITH (security_barrier) AS
    SELECT name, m.* FROM bayes_internal.model_entries, LATERAL (
        SELECT owner, readers, source, method, options, live_version, last_version
        WHERE bayes.acts_as(owner) OR EXISTS (SELECT FROM unnest(readers) r WHERE bayes.acts_as(r)) OFFSET 0) m;
COMMENT ON VIEW bayes.models IS 'the models that the caller can read, with their recipes';

CREATE OR REPLACE VIEW bayes.versions WITH (security_barrier) AS
    SELECT m.name, version, version IS NOT DISTINCT FROM m.live_version AS live, created, v.source,
        v.method, v.options, rows, metrics, model
    FROM bayes.models m, LATERAL (SELECT * FROM bayes.version_store WHERE name = m.name OFFSET 0) v;
COMMENT ON VIEW bayes.versions IS 'the kept versions of those models';

CREATE OR REPLACE VIEW bayes.new_models AS
    SELECT name, owner FROM bayes.model_store WHERE owner = CURRENT_USER WITH CHECK OPTION;
COMMENT ON VIEW bayes.new_models IS 'registry support: adds a model of the caller''s';

CREATE OR REPLACE VIEW bayes.own_models WITH (security_barrier) AS
    SELECT name, owner, readers, source, method, options, live_version, last_version FROM bayes_internal.model_entries
    WHERE bayes.acts_as(owner) AND owner <> 'public' WITH CHECK OPTION;
COMMENT ON VIEW bayes.own_models IS 'registry support: the models that the caller can change';

CREATE OR REPLACE VIEW bayes.own_versions WITH (security_barrier) AS
    SELECT * FROM bayes.version_store WHERE name IN (SELECT name FROM bayes.own_models) WITH CHECK OPTION;
COMMENT ON VIEW bayes.own_versions IS 'registry support: their versions';

CREATE OR REPLACE VIEW bayes.own_parts WITH (security_barrier) AS
    SELECT * FROM bayes.part_store WHERE name IN (SELECT name FROM bayes.own_models) WITH CHECK OPTION;
COMMENT ON VIEW bayes.own_parts IS 'registry support: their stored counts';

CREATE OR REPLACE VIEW bayes.kept_parts WITH (security_barrier) AS
    SELECT m.name, position, last_key, model, counts
    FROM bayes.own_models m, LATERAL (SELECT * FROM bayes.part_store WHERE name = m.name OFFSET 0) p;
COMMENT ON VIEW bayes.kept_parts IS 'registry support: the contents of those counts';

CREATE OR REPLACE VIEW bayes.new_runs AS
    SELECT * FROM bayes.run_store WHERE name IN (SELECT name FROM bayes.own_models) WITH CHECK OPTION;
COMMENT ON VIEW bayes.new_runs IS 'registry support: adds a run of one of the caller''s models';

-- The text of an error or a rejection can quote the source, which a reader may have no right to see.
CREATE OR REPLACE VIEW bayes.runs WITH (security_barrier) AS
    SELECT m.name, started, duration, outcome, version, rows, metrics,
        CASE WHEN reason IS NULL OR metrics ? 'by_hand' OR bayes.acts_as(m.owner) AND m.owner <> 'public' THEN reason
             ELSE 'only the model''s owner can see the reason' END AS reason
    FROM bayes.models m, LATERAL (SELECT * FROM bayes.run_store WHERE name = m.name OFFSET 0) r;
CREATE OR REPLACE RULE forget AS ON DELETE TO bayes.runs DO INSTEAD
    DELETE FROM bayes.run_store r WHERE r.name = OLD.name AND r.started = OLD.started
        AND r.name IN (SELECT name FROM bayes.own_models) RETURNING r.*;
COMMENT ON VIEW bayes.runs IS 'the runs of the models that the caller can read, rejected and failed ones included';
