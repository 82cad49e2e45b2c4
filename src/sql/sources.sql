-- Tables and views that a function is given by name.
--
-- A function that queries one is STABLE, like the server's table_to_xml, but not parallel safe: the
-- source may be a temporary table, or a view that calls anything.

CREATE OR REPLACE FUNCTION bayes.full_name(source regclass) RETURNS text
    LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    identity text := (pg_identify_object('pg_class'::regclass, source, 0)).identity;
BEGIN
    IF source IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the source must not be NULL',
            HINT = 'Give the name of a table or view.';
    ELSIF identity IS NULL THEN
        RAISE undefined_table USING MESSAGE = format('there is no table or view with OID %s', source),
            HINT = 'Give the name of a table or view.';
    END IF;
    RETURN identity;
END $$;
COMMENT ON FUNCTION bayes.full_name(regclass)
    IS 'query support: a source''s name, valid under any search_path';

CREATE OR REPLACE FUNCTION bayes_internal.raise_again(code text, message text, detail text, hint text) RETURNS void
    AS 'MODULE_PATHNAME', 'bayes_raise_again' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.raise_again(text, text, text, text)
    IS 'query support: raises a caught error without the text of its query';
