-- Who owns a model, who may read it, and who may back up the registry.

-- Rights follow owner_ref and reader_refs. The columns owner and readers hold the same roles' names as of the
-- row's last change. Whoever writes only the names, as a dump of version 1.0 does, gets the references from them.
-- A reference that found no role when it was restored looks again.
CREATE OR REPLACE FUNCTION bayes_internal.refer_to_roles() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    owner name := CASE WHEN NEW.owner <> OLD.owner THEN NEW.owner ELSE coalesce(NEW.owner_ref::name, NEW.owner) END;
    readers name[] := coalesce(NEW.reader_refs::name[], NEW.readers);
BEGIN
    IF NEW.readers <> OLD.readers THEN
        readers := ARRAY(SELECT coalesce(OLD.reader_refs[array_position(OLD.readers, r)]::name, r) FROM unnest(NEW.readers) r);
    END IF;
    NEW.owner_ref := owner::bayes_internal.role_ref;
    NEW.owner := coalesce(nullif(owner, ''), NEW.owner);
    NEW.readers := array_remove(readers, '');
    NEW.reader_refs := NEW.readers::bayes_internal.role_ref[];
    RETURN NEW;
END $$;
COMMENT ON FUNCTION bayes_internal.refer_to_roles() IS 'registry support: ties a model to the roles that it names';

CREATE OR REPLACE TRIGGER refer_to_roles BEFORE INSERT OR UPDATE ON bayes.model_store
    FOR EACH ROW EXECUTE FUNCTION bayes_internal.refer_to_roles();

-- The check keeps a model from being given to a role whose privileges the caller lacks.
CREATE OR REPLACE VIEW bayes_internal.model_roles WITH (security_barrier) AS
    SELECT name, owner_ref, reader_refs FROM bayes_internal.model_entries
    WHERE bayes.acts_as(owner) AND owner <> 'public' WITH CHECK OPTION;
COMMENT ON VIEW bayes_internal.model_roles IS 'registry support: changes the roles of the caller''s models';

CREATE OR REPLACE FUNCTION bayes_internal.require_role(role name, hint text) RETURNS void
    LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING MESSAGE = format('there is no role "%s"', role), HINT = hint;
    END IF;
END $$;
COMMENT ON FUNCTION bayes_internal.require_role(name, text) IS 'registry support: refuses a name that no role has';

CREATE OR REPLACE FUNCTION bayes.revoke_read(name text, role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    -- A misspelt name must not seem to have been revoked.
    IF (role = ANY (entry.readers)) IS NOT TRUE THEN
        RAISE WARNING 'role "%" has not been granted model "%"', role, name
            USING HINT = 'The view bayes.models lists its readers.';
    END IF;
    UPDATE bayes_internal.model_roles m SET reader_refs = array_remove(g.readers, role)::bayes_internal.role_ref[]
    FROM bayes_internal.with_groups(entry) g WHERE m.name = g.name;
END $$;
COMMENT ON FUNCTION bayes.revoke_read(text, name) IS 'takes back bayes.grant_read';

CREATE OR REPLACE FUNCTION bayes.grant_read(name text, role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    IF role IS DISTINCT FROM 'public' THEN
        PERFORM bayes_internal.require_role(role, 'Give its exact name, or public for everyone.');
    END IF;
    UPDATE bayes_internal.model_roles m SET reader_refs = (array_remove(g.readers, role) || role)::bayes_internal.role_ref[]
    FROM bayes_internal.with_groups(entry) g WHERE m.name = g.name;
END $$;
COMMENT ON FUNCTION bayes.grant_read(text, name) IS 'lets a role, or public, load a model';

CREATE OR REPLACE FUNCTION bayes.set_owner(name text, role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    PERFORM bayes_internal.require_role(role, 'Give its exact name.');
    -- Otherwise a recipe could be planted on a stronger role, whose job would then read the source.
    IF NOT bayes.acts_as(role) THEN
        RAISE insufficient_privilege USING MESSAGE = format('cannot give model "%s" to role "%s"', name, role),
            HINT = 'That takes a member of both the old owner and the new, or a superuser.';
    ELSIF entry.options ? 'group' THEN
        RAISE wrong_object_type USING MESSAGE = format('model "%s" is a group of another', name),
            HINT = 'Change the owner of the whole model, or let the role read this group with bayes.grant_read.';
    END IF;
    UPDATE bayes_internal.model_roles m SET owner_ref = role::bayes_internal.role_ref
    FROM bayes_internal.with_groups(entry) g WHERE m.name = g.name;
    -- to_regclass would fail for a caller who has no right on the source's schema.
    IF EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
               WHERE format('%I.%I', n.nspname, c.relname) IN (entry.source, entry.options #>> '{gate,holdout}')
                   AND NOT (has_schema_privilege(role, n.oid, 'USAGE') AND has_any_column_privilege(role, c.oid, 'SELECT'))) THEN
        RAISE WARNING 'role "%" cannot read the rows that model "%" is trained on', role, name
            USING HINT = format('Grant it SELECT on %s before the next run.',
                                concat_ws(' and ', entry.source, entry.options #>> '{gate,holdout}'));
    END IF;
END $$;
COMMENT ON FUNCTION bayes.set_owner(text, name) IS 'gives a model, with its recipe and versions, to another role';

CREATE OR REPLACE FUNCTION bayes.grant_backup(role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dumped record;
BEGIN
    -- GRANT itself would only warn a role that holds the privileges but cannot pass them on.
    IF NOT has_table_privilege('bayes.model_store', 'INSERT WITH GRANT OPTION') THEN
        RAISE insufficient_privilege USING MESSAGE = 'only a superuser can let a role back up the registry',
            HINT = 'To copy your own models, call bayes.dump_model.';
    END IF;
    PERFORM bayes_internal.require_role(role, 'Give its exact name.');
    EXECUTE format('GRANT USAGE ON SCHEMA bayes TO %I', role);
    FOR dumped IN SELECT c.oid::regclass AS relation, relkind FROM pg_extension JOIN pg_class c ON c.oid = ANY (extconfig)
        WHERE extname = 'bayes'
    LOOP
        EXECUTE format('GRANT SELECT, %s ON %s TO %I', CASE dumped.relkind WHEN 'S' THEN 'UPDATE' ELSE 'INSERT' END,
                       dumped.relation, role);
    END LOOP;
END $$;
COMMENT ON FUNCTION bayes.grant_backup(name) IS 'lets a role dump and restore the whole registry';
