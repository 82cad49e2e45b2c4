-- The server cannot choose a type for a parameter that is passed as "any" or anyelement, and most
-- clients send none. Given these twins it chooses text, which the same C functions read as JSON.

CREATE OR REPLACE FUNCTION bayes.predict(model bayes.model, evidence text, options jsonb DEFAULT '{}')
    RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_predict' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict(bayes.model, text, jsonb) IS 'predict, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.probability(model bayes.model, evidence text, state text,
    options jsonb DEFAULT '{}') RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_probability' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.probability(bayes.model, text, text, jsonb) IS 'probability, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.predict_proba(model bayes.model, evidence text, options jsonb DEFAULT '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_predict_proba' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 40
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict_proba(bayes.model, text, jsonb) IS 'predict_proba, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.log_likelihood(model bayes.model, evidence text, options jsonb DEFAULT '{}')
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_log_likelihood' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.log_likelihood(bayes.model, text, jsonb) IS 'log_likelihood, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.expect(model bayes.model, evidence text, options jsonb DEFAULT '{}')
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_expect' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.expect(bayes.model, text, jsonb) IS 'expect, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.predict_interval(model bayes.model, evidence text, options jsonb DEFAULT '{}',
        OUT mean float8, OUT sd float8, OUT lower float8, OUT upper float8)
    AS 'MODULE_PATHNAME', 'bayes_predict_interval' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 50
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict_interval(bayes.model, text, jsonb) IS 'predict_interval, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.posterior(model bayes.model, evidence text, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, state text, probability float8, standard_error float8,
        mean float8, sd float8, states jsonb)
    AS 'MODULE_PATHNAME', 'bayes_posterior' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.posterior(bayes.model, text, jsonb) IS 'posterior, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.decode(model bayes.model, steps text, options jsonb DEFAULT '{}')
    RETURNS int[]
    AS 'MODULE_PATHNAME', 'bayes_decode' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.decode(bayes.model, text, jsonb) IS 'decode, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.state_posteriors(model bayes.model, steps text, options jsonb DEFAULT '{}')
    RETURNS TABLE (step int, state int, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_state_posteriors' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.state_posteriors(bayes.model, text, jsonb) IS 'state_posteriors, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.most_probable(model bayes.model, evidence text, options jsonb DEFAULT '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_most_probable' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.most_probable(bayes.model, text, jsonb) IS 'most_probable, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.impute(model bayes.model, "row" text, options jsonb DEFAULT '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_impute' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.impute(bayes.model, text, jsonb) IS 'impute, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.explain(model bayes.model, evidence text, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, value text, contribution float8, best text, runner_up text)
    AS 'MODULE_PATHNAME', 'bayes_explain' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.explain(bayes.model, text, jsonb) IS 'explain, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.raked_weight(model bayes.model, "row" text)
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_raked_weight' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.raked_weight(bayes.model, text) IS 'raked_weight, for evidence given as text';

CREATE OR REPLACE FUNCTION bayes.d_separated(model bayes.model, x text, y text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bayes_d_separated' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.d_separated(bayes.model, text, text) IS 'd_separated, for names given as text';

CREATE OR REPLACE FUNCTION bayes.d_separated(model bayes.model, x text, y text, given text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'bayes_d_separated' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.d_separated(bayes.model, text, text, text) IS 'd_separated, for names given as text';

-- A literal now reaches the twin, so in an update it takes the rights of the function that it doubles.
DO $$
DECLARE
    old_members text[] := current_setting('bayes_script.old_members');
    twin record;
    role text;
BEGIN
    FOR twin IN
        SELECT t.oid::regprocedure AS signature, coalesce(t.proacl, acldefault('f', t.proowner)) AS acl,
               coalesce(o.proacl, acldefault('f', o.proowner)) AS wanted
        FROM pg_proc t JOIN pg_proc o USING (pronamespace, proname, prosrc, pronargs)
        WHERE pronamespace = 'bayes'::regnamespace AND t.proargtypes[1] = 'text'::regtype
            AND o.proargtypes[1] IN ('"any"'::regtype, 'anyelement'::regtype) AND t.proacl IS DISTINCT FROM o.proacl
            AND (o.tableoid, o.oid)::text = ANY (old_members) AND (t.tableoid, t.oid)::text <> ALL (old_members)
    LOOP
        FOR role IN SELECT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') FROM aclexplode(twin.acl) LOOP
            EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s', twin.signature, role);
        END LOOP;
        FOR role IN SELECT coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') FROM aclexplode(twin.wanted) LOOP
            EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', twin.signature, role);
        END LOOP;
    END LOOP;
END $$;
