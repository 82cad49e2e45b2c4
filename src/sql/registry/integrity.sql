-- A model's versions, runs and parts go when it does, so that whoever takes its name inherits nothing.
--
-- Foreign keys cannot see to this. They would be in force while pg_restore -j loads the tables, at
-- once and in any order. These triggers do the same work, but accept a row whose model is yet to come.
-- Each table that is kept by model needs a line in the rule, and a trigger hold_models.

-- The rule runs with the rights of the view's owner, so a caller needs none on the three tables.
CREATE OR REPLACE VIEW bayes_internal.model_contents WITH (security_barrier) AS
    SELECT name FROM bayes_internal.model_entries
    WHERE bayes.acts_as(owner) AND owner <> 'public' OR has_table_privilege('bayes.model_store'::regclass, 'DELETE, TRUNCATE');
CREATE OR REPLACE RULE clear AS ON DELETE TO bayes_internal.model_contents DO INSTEAD (
    DELETE FROM bayes.version_store WHERE name = OLD.name;
    DELETE FROM bayes.run_store WHERE name = OLD.name;
    DELETE FROM bayes.part_store WHERE name = OLD.name);
COMMENT ON VIEW bayes_internal.model_contents IS 'registry support: deletes all that is kept under a model''s name';

-- The server has locked the model's row by now, and so has waited for everyone who held it.
CREATE OR REPLACE FUNCTION bayes_internal.drop_contents() RETURNS trigger
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM bayes_internal.model_contents;
    ELSE
        DELETE FROM bayes_internal.model_contents WHERE name = OLD.name;
    END IF;
    RETURN OLD;
END $$;
COMMENT ON FUNCTION bayes_internal.drop_contents() IS 'registry support: empties a model that is being deleted';

CREATE OR REPLACE TRIGGER drop_contents BEFORE DELETE ON bayes.model_store
    FOR EACH ROW EXECUTE FUNCTION bayes_internal.drop_contents();
CREATE OR REPLACE TRIGGER drop_all_contents BEFORE TRUNCATE ON bayes.model_store
    EXECUTE FUNCTION bayes_internal.drop_contents();

-- Under REPEATABLE READ, a deleter cannot see rows that were added after its snapshot. Rewriting the
-- model's row makes it fail with a serialization error instead. A row that another writer has locked,
-- or is training for, is left to that writer, so that the failure of a run can be recorded meanwhile.
CREATE OR REPLACE FUNCTION bayes_internal.hold_model(model_name text, rewrite boolean) RETURNS boolean
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM FROM bayes.own_models WHERE name = model_name FOR KEY SHARE;
    IF NOT FOUND THEN
        RETURN false;
    ELSIF rewrite AND pg_try_advisory_xact_lock(hashtextextended('bayes run ' || model_name, 1)) THEN
        PERFORM FROM bayes.own_models WHERE name = model_name FOR NO KEY UPDATE SKIP LOCKED;
        IF FOUND THEN
            UPDATE bayes.own_models SET last_version = (SELECT last_version FROM bayes.models WHERE name = model_name)
            WHERE name = model_name;
        END IF;
    END IF;
    RETURN true;
END $$;
COMMENT ON FUNCTION bayes_internal.hold_model(text, boolean)
    IS 'registry support: keeps a model from being deleted until the transaction ends; false if it has gone';

-- Being STABLE, this sees the models that the inserting statement saw when a view checked its rows.
-- A role that can write to the table itself may be restoring it. Then nothing is rewritten, since
-- the jobs of a restore would fail each other where the default isolation level is a strict one.
CREATE OR REPLACE FUNCTION bayes_internal.hold_models() RETURNS trigger
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    model_name text;
BEGIN
    FOR model_name IN SELECT name FROM bayes.own_models WHERE name = ANY (ARRAY(SELECT DISTINCT name FROM added)) LOOP
        IF NOT bayes_internal.hold_model(model_name, NOT has_table_privilege(TG_RELID, 'INSERT')) THEN
            RAISE foreign_key_violation USING MESSAGE = format('model "%s" has just been dropped', model_name),
                HINT = 'Call bayes.train or bayes.save to create it again.';
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
COMMENT ON FUNCTION bayes_internal.hold_models() IS 'registry support: holds the models that rows were added to';

CREATE OR REPLACE TRIGGER hold_models AFTER INSERT ON bayes.version_store REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION bayes_internal.hold_models();
CREATE OR REPLACE TRIGGER hold_models AFTER INSERT ON bayes.run_store REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION bayes_internal.hold_models();
CREATE OR REPLACE TRIGGER hold_models AFTER INSERT ON bayes.part_store REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION bayes_internal.hold_models();
