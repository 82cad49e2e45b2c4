\echo Use "CREATE EXTENSION bayes" or "ALTER EXTENSION bayes UPDATE" to load this file. \quit

-- This script is joined from the files of src/sql/, as src/sql/scripts.mk describes.
--
-- Functions that read rows are STABLE, not IMMUTABLE: an enum's labels and a table's primary key
-- come from the catalog.
--
-- No name is looked up in the caller's search_path. A function has an SQL-standard body, which is
-- bound now; or sets its own path; or qualifies every function, operator and type. The query of a
-- source does the last, because it must run under the caller's path: the functions behind a view or
-- a policy may rely on that.
--
-- The comment of an object that is not part of the interface starts with "... support:". Such objects
-- go in the schema bayes_internal, except for those that version 1.0 put in bayes.

SET LOCAL search_path = pg_catalog, pg_temp;

-- For rights.sql, which must tell what this script creates from what it finds.
SELECT set_config('bayes_script.old_members', ARRAY(
    SELECT (classid, objid)::text FROM pg_depend d JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid)
    WHERE extname = 'bayes' AND deptype = 'e')::text, true);

-- Whoever can create in one of these schemas can overload its functions. Either may have been there
-- before, or have been opened since the last version was installed.
DO $$
DECLARE
    open_schema name := (
        SELECT min(n.nspname) FROM pg_namespace n, LATERAL (
            SELECT n.nspowner
            UNION SELECT grantee FROM aclexplode(n.nspacl) WHERE privilege_type = 'CREATE'
            UNION SELECT proowner FROM pg_proc WHERE pronamespace = n.oid) creators (role)
        WHERE n.nspname IN ('bayes', 'bayes_internal') AND role NOT IN (SELECT oid FROM pg_roles WHERE rolsuper));
BEGIN
    IF open_schema IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('schema "%s" is open to a role that is not a superuser', open_schema),
            DETAIL = 'Such a role owns it, can create objects in it, or owns a function in it.',
            HINT = CASE WHEN open_schema = 'bayes' AND to_regtype('bayes.model') IS NOT NULL
                THEN 'Move that role''s functions elsewhere, give the rest to a superuser, and revoke CREATE from all others.'
                WHEN open_schema = 'bayes' THEN 'Create the schema afresh as a superuser, and revoke CREATE on it from all others.'
                ELSE 'Rename or drop it. The extension creates its own.' END;
    END IF;
END $$;

-- The server refuses this if a schema of that name is not the extension's own.
CREATE SCHEMA IF NOT EXISTS bayes_internal;
COMMENT ON SCHEMA bayes_internal IS 'extension support: helpers of bayes, which any version may change';
