-- The type that api/registry/role_ref.c describes. Cast it to and from name.

CREATE TYPE bayes_internal.role_ref;

CREATE FUNCTION bayes_internal.role_ref_in(cstring) RETURNS bayes_internal.role_ref
    AS 'MODULE_PATHNAME', 'bayes_role_ref_in' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.role_ref_in(cstring) IS 'registry support: finds a role by its name';

CREATE FUNCTION bayes_internal.role_ref_out(bayes_internal.role_ref) RETURNS cstring
    AS 'MODULE_PATHNAME', 'bayes_role_ref_out' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.role_ref_out(bayes_internal.role_ref) IS 'registry support: a role''s current name';

CREATE FUNCTION bayes_internal.role_ref_recv(internal) RETURNS bayes_internal.role_ref
    AS 'MODULE_PATHNAME', 'bayes_role_ref_recv' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.role_ref_recv(internal) IS 'registry support: role_ref_in for binary input';

CREATE FUNCTION bayes_internal.role_ref_send(bayes_internal.role_ref) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_role_ref_send' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes_internal.role_ref_send(bayes_internal.role_ref) IS 'registry support: role_ref_out for binary output';

CREATE TYPE bayes_internal.role_ref (INTERNALLENGTH = 68, ALIGNMENT = int4,
    INPUT = bayes_internal.role_ref_in, OUTPUT = bayes_internal.role_ref_out,
    RECEIVE = bayes_internal.role_ref_recv, SEND = bayes_internal.role_ref_send);
COMMENT ON TYPE bayes_internal.role_ref IS 'registry support: a role, whatever it is called later';
