-- The rights on what this script has created. An update leaves all others alone: an administrator may
-- have changed them, and after a GRANT here pg_dump would take those changes for the extension's own.
DO $$
DECLARE
    old_members text[] := current_setting('bayes_script.old_members');
    member record;
    role text;
BEGIN
    IF old_members = '{}' THEN
        GRANT USAGE ON SCHEMA bayes TO PUBLIC;
    END IF;

    FOR member IN
        WITH for_everyone (identity, privileges) AS (VALUES
            ('bayes_internal', 'USAGE'),
            ('bayes_internal.model_contents', 'SELECT, DELETE'),
            ('bayes_internal.model_roles', 'SELECT (name), UPDATE (owner_ref, reader_refs)'),
            ('bayes.models', 'SELECT'),
            ('bayes.versions', 'SELECT'),
            ('bayes.health', 'SELECT'),
            ('bayes.runs', 'SELECT, DELETE'),
            ('bayes.kept_parts', 'SELECT'),
            ('bayes.new_models', 'INSERT'),
            ('bayes.new_runs', 'INSERT'),
            ('bayes.own_models',
             'SELECT (name, owner), UPDATE (readers, source, method, options, live_version, last_version), DELETE'),
            ('bayes.own_versions', 'SELECT (name, version), INSERT, DELETE'),
            ('bayes.own_parts', 'SELECT (name), INSERT, DELETE')),
        guarded (classid, objid, kind, owner, acl, privileges) AS (
            SELECT tableoid, oid, 'SCHEMA', nspowner, nspacl, NULL FROM pg_namespace
            UNION ALL
            SELECT tableoid, oid, 'TABLE', relowner, relacl, NULL FROM pg_class
            UNION ALL
            -- Helpers run with the caller's rights. A role that was granted the functions of schema bayes
            -- needs them, even where new functions are private by default.
            SELECT tableoid, oid, 'ROUTINE', proowner, proacl, 'EXECUTE' FROM pg_proc
            WHERE pronamespace = 'bayes_internal'::regnamespace AND proacl IS NOT NULL)
        SELECT kind, identity, owner, acl, coalesce(f.privileges, g.privileges) AS privileges
        FROM pg_extension e JOIN pg_depend d ON (refclassid, refobjid) = (e.tableoid, e.oid)
            JOIN guarded g USING (classid, objid) CROSS JOIN pg_identify_object(classid, objid, 0)
            LEFT JOIN for_everyone f USING (identity)
        WHERE extname = 'bayes' AND deptype = 'e' AND (classid, objid)::text <> ALL (old_members)
    LOOP
        -- ALTER DEFAULT PRIVILEGES may have given more.
        FOR role IN SELECT DISTINCT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')
            FROM aclexplode(member.acl) WHERE grantee <> member.owner
        LOOP
            EXECUTE format('REVOKE ALL ON %s %s FROM %s', member.kind, member.identity, role);
        END LOOP;
        IF member.privileges IS NOT NULL THEN
            EXECUTE format('GRANT %s ON %s %s TO PUBLIC', member.privileges, member.kind, member.identity);
        END IF;
    END LOOP;
END $$;

-- Said now, or the owner's nightly pg_dump would be the first to tell.
DO $$
DECLARE
    owner name := (SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = current_database());
BEGIN
    IF EXISTS (SELECT FROM pg_extension, unnest(extconfig) dumped
               WHERE extname = 'bayes' AND NOT has_table_privilege(owner, dumped, 'SELECT')) THEN
        RAISE WARNING 'pg_dump will fail for role "%", which owns this database but cannot read the registry of models', owner
            USING HINT = format('To let it dump and restore every role''s models, run: SELECT bayes.grant_backup(%L);', owner);
    END IF;
END $$;
