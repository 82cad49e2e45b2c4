\echo Use "CREATE EXTENSION bayes" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

-- The schema may have been there before. Whoever can create in it can overload these functions.
DO $$
BEGIN
    IF EXISTS (
        SELECT FROM pg_namespace n, LATERAL (
            SELECT n.nspowner
            UNION SELECT grantee FROM aclexplode(n.nspacl) WHERE privilege_type = 'CREATE'
            UNION SELECT proowner FROM pg_proc WHERE pronamespace = n.oid) creators (role)
        WHERE n.nspname = 'bayes' AND role NOT IN (SELECT oid FROM pg_roles WHERE rolsuper)) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'schema "bayes" is open to a role that is not a superuser',
            DETAIL = 'Such a role owns it, can create objects in it, or owns a function in it.',
            HINT = 'Create the schema afresh as a superuser, and revoke CREATE on it from all others.';
    END IF;
END $$;

GRANT USAGE ON SCHEMA bayes TO PUBLIC;

-- Functions that read rows are STABLE, not IMMUTABLE: an enum's labels and a table's primary key
-- come from the catalog. Those that query a source are STABLE too, like the server's table_to_xml,
-- but not parallel safe: it may be a temporary table, or a view that calls anything.
--
-- No name in this file is looked up in the caller's search_path. A function has an SQL-standard
-- body, which is bound now; or sets its own path; or qualifies every function, operator and type.
-- The query of a source does the last, because it must run under the caller's path: the functions
-- behind a view or a policy may rely on that.
--
-- The comment of an object that is not part of the interface starts with "... support:".

------------------------------------------------------------------------------------------------
-- Stored types. Their fields are frozen, because a dump stops restoring once a type gains one.
------------------------------------------------------------------------------------------------

CREATE TYPE bayes.node AS (name text, kind text, states text[], parents text[], params float8[],
    counts float8[], meta jsonb);
COMMENT ON TYPE bayes.node IS 'one variable, with its distribution given its parents';

CREATE TYPE bayes.model AS (format int, kind text, target text, nodes bayes.node[], meta jsonb);
COMMENT ON TYPE bayes.model IS 'a probabilistic model, as every learner returns it';

CREATE TYPE bayes.edge AS (parent text, child text, weight float8);
COMMENT ON TYPE bayes.edge IS 'an edge of a model''s graph';

CREATE TYPE bayes.counts AS (format int, target text, nodes bayes.node[], pairs float8[],
    pair_rows float8[], meta jsonb);
COMMENT ON TYPE bayes.counts IS 'counts of every variable and pair of variables';

------------------------------------------------------------------------------------------------
-- Learners
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.stored_row(internal) RETURNS record
    AS 'MODULE_PATHNAME', 'bayes_stored_row' LANGUAGE c VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.stored_row IS 'aggregate support: copies the row that a scan is at';

CREATE FUNCTION bayes.learn_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_learn_combine' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learn_combine IS 'aggregate support: adds a worker''s counts';

CREATE FUNCTION bayes.learn_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_learn_serialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learn_serialize IS 'aggregate support: writes a worker''s counts';

CREATE FUNCTION bayes.learn_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_learn_deserialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learn_deserialize IS 'aggregate support: reads a worker''s counts';

CREATE FUNCTION bayes.model_final(internal) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_learn_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.model_final IS 'aggregate support: fits the model';

CREATE FUNCTION bayes.counts_final(internal) RETURNS bayes.counts
    AS 'MODULE_PATHNAME', 'bayes_learn_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.counts_final IS 'aggregate support: finishes the counts';

-- An aggregate takes no default arguments, so each learner is declared twice: with options and
-- without. The library knows the learner by the name of its transition function. Learners that
-- keep their rows do not split between workers, whose rows could not all be passed on.
DO $$
DECLARE
    learner record;
    arguments text;
BEGIN
    FOR learner IN SELECT * FROM (VALUES
        ('naive_bayes', '"row" anyelement, target text', 'model', true,
         'naive Bayes over any mix of columns'),
        ('tan', '"row" anyelement, target text', 'model', true,
         'tree-augmented naive Bayes'),
        ('chow_liu', '"row" anyelement', 'model', true,
         'the maximum-likelihood tree'),
        ('network', '"row" anyelement, structure jsonb', 'model', true,
         'tables for a given structure, by counting'),
        ('learn_network', '"row" anyelement', 'model', false,
         'a Bayesian network whose structure is found by search'),
        ('linear', '"row" anyelement, target text', 'model', true,
         'Bayesian linear regression'),
        ('pair_counts', '"row" anyelement', 'counts', true,
         'counts of all pairs of columns, for bayes.fit and bayes.chow_liu_edges'),
        ('em', '"row" anyelement, structure jsonb', 'model', false,
         'tables for a given structure by EM, with gaps and hidden variables'),
        ('hmm', 'steps anyelement, k int', 'model', false,
         'a hidden Markov model with k states, from one sequence a row'),
        ('markov_mixture', 'steps anyelement, k int', 'model', false,
         'a mixture of k Markov chains, from one sequence a row'),
        ('markov_network', '"row" anyelement, cliques jsonb', 'model', false,
         'an undirected model with given cliques, with gaps and hidden variables'),
        ('latent_class', '"row" anyelement, k int', 'model', false,
         'a mixture of k hidden classes')
    ) AS learners (name, arguments, result, splits, description)
    LOOP
        FOREACH arguments IN ARRAY ARRAY[learner.arguments, learner.arguments || ', options jsonb']
        LOOP
            EXECUTE format($sql$
                CREATE FUNCTION bayes.%1$s_step(internal, %2$s) RETURNS internal
                    AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
                COMMENT ON FUNCTION bayes.%1$s_step(internal, %2$s) IS 'aggregate support: reads a row';
                CREATE AGGREGATE bayes.%1$s(%2$s) (SFUNC = bayes.%1$s_step, STYPE = internal,
                    SSPACE = 32768, FINALFUNC = bayes.%3$s_final, %4$s PARALLEL = SAFE);
                COMMENT ON AGGREGATE bayes.%1$s(%2$s) IS %5$L$sql$,
                learner.name, arguments, learner.result,
                CASE WHEN learner.splits THEN 'COMBINEFUNC = bayes.learn_combine,
                    SERIALFUNC = bayes.learn_serialize, DESERIALFUNC = bayes.learn_deserialize,' END,
                learner.description);
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION bayes.merge_step(internal, bayes.model) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_merge_model_step' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_step(internal, bayes.model) IS 'aggregate support: adds a model';

CREATE AGGREGATE bayes.merge(model bayes.model) (SFUNC = bayes.merge_step, STYPE = internal,
    SSPACE = 32768, FINALFUNC = bayes.model_final, COMBINEFUNC = bayes.learn_combine,
    SERIALFUNC = bayes.learn_serialize, DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge(bayes.model) IS 'the model that one pass over all the parts'' rows gives';

CREATE FUNCTION bayes.merge_step(internal, bayes.counts) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_merge_counts_step' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_step(internal, bayes.counts) IS 'aggregate support: adds counts';

CREATE AGGREGATE bayes.merge(counts bayes.counts) (SFUNC = bayes.merge_step, STYPE = internal,
    SSPACE = 32768, FINALFUNC = bayes.counts_final, COMBINEFUNC = bayes.learn_combine,
    SERIALFUNC = bayes.learn_serialize, DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge(bayes.counts) IS 'the counts that one pass over all the parts'' rows gives';

------------------------------------------------------------------------------------------------
-- Models from counts and tables
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.chow_liu_edges(counts bayes.counts, options jsonb DEFAULT '{}')
    RETURNS SETOF bayes.edge
    AS 'MODULE_PATHNAME', 'bayes_chow_liu_edges' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 50;
COMMENT ON FUNCTION bayes.chow_liu_edges IS 'the maximum spanning tree, weighted by mutual information';

CREATE FUNCTION bayes.fit(counts bayes.counts, options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_fit' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.fit IS 'the Chow-Liu tree of the counts, or their TAN if they have a target';

CREATE FUNCTION bayes.full_name(source regclass) RETURNS text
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
COMMENT ON FUNCTION bayes.full_name IS 'query support: a source''s name, valid under any search_path';

CREATE FUNCTION bayes.em_tables(source regclass, structure jsonb, options jsonb DEFAULT '{}')
    RETURNS SETOF bayes.node LANGUAGE plpgsql STABLE ROWS 50 AS $$
DECLARE
    fitted pg_catalog.record;
BEGIN
    EXECUTE pg_catalog.format('SELECT bayes.em(source.*, $1, $2) AS model FROM %s source', bayes.full_name(source))
        INTO fitted USING structure, options;
    RETURN QUERY SELECT * FROM pg_catalog.unnest((fitted.model).nodes);
END $$;
COMMENT ON FUNCTION bayes.em_tables IS 'the tables that bayes.em learns from a table or view';

CREATE FUNCTION bayes.compare_classes(source regclass, min_k int, max_k int, options jsonb DEFAULT '{}')
    RETURNS TABLE (k int, log_likelihood float8, parameters bigint, aic float8, bic float8,
        adjusted_bic float8, entropy float8, smallest_class float8, starts_at_best int,
        converged boolean)
    LANGUAGE plpgsql STABLE ROWS 10 AS $$
BEGIN
    IF (1 OPERATOR(pg_catalog.<=) min_k AND min_k OPERATOR(pg_catalog.<=) max_k
        AND max_k OPERATOR(pg_catalog.<=) 1000) IS NOT TRUE THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'the numbers of classes must run from low to high, between 1 and 1000',
            HINT = 'For example: bayes.compare_classes(''survey'', 1, 6).';
    END IF;
    FOR classes IN min_k..max_k LOOP
        RETURN QUERY EXECUTE pg_catalog.format('SELECT $1, log_likelihood, parameters, aic, bic, adjusted_bic,
                entropy, smallest_class, starts_at_best, converged
            FROM bayes.summary((SELECT bayes.latent_class(source.*, $1, $2) FROM %s source))', bayes.full_name(source))
            USING classes, options;
    END LOOP;
END $$;
COMMENT ON FUNCTION bayes.compare_classes IS 'the fit of bayes.latent_class for each number of classes';

CREATE FUNCTION bayes.cpt(name text, states text[], parents text[], probabilities float8[])
    RETURNS bayes.node
    AS 'MODULE_PATHNAME', 'bayes_cpt' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.cpt IS 'a table of probabilities written by hand';

CREATE FUNCTION bayes.assemble_step(internal, bayes.node) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_assemble_step' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.assemble_step(internal, bayes.node) IS 'aggregate support: adds a table';

CREATE FUNCTION bayes.assemble_step(internal, bayes.node, text) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_assemble_step' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.assemble_step(internal, bayes.node, text) IS 'aggregate support: adds a table';

CREATE FUNCTION bayes.assemble_final(internal) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_assemble_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.assemble_final IS 'aggregate support: checks the tables and joins them';

CREATE AGGREGATE bayes.assemble(node bayes.node) (SFUNC = bayes.assemble_step, STYPE = internal,
    SSPACE = 8192, FINALFUNC = bayes.assemble_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.assemble(bayes.node) IS 'a model from tables';

CREATE AGGREGATE bayes.assemble(node bayes.node, target text) (SFUNC = bayes.assemble_step,
    STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.assemble_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.assemble(bayes.node, text) IS 'a model from tables, with a target';

------------------------------------------------------------------------------------------------
-- Using a model. Evidence is a row, a jsonb object or a JSON literal.
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.fixed(model bayes.model) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_fixed' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.fixed IS 'planner support: marks a model that is the same for every row';

CREATE FUNCTION bayes.scoring_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_scoring_support' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.scoring_support IS 'planner support: finds models that are the same for every row';

CREATE FUNCTION bayes.predict(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_predict' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict IS 'the likeliest state of the target';

CREATE FUNCTION bayes.probability(model bayes.model, evidence "any", state text,
    options jsonb DEFAULT '{}') RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_probability' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.probability IS 'the posterior probability of one state of the target';

CREATE FUNCTION bayes.predict_proba(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_predict_proba' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 40
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict_proba IS 'the posterior probability of each state of the target';

CREATE FUNCTION bayes.log_likelihood(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_log_likelihood' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.log_likelihood IS 'the log probability of the evidence';

CREATE FUNCTION bayes.expect(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_expect' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.expect IS 'the posterior mean of a numeric or ordered target';

CREATE FUNCTION bayes.predict_interval(model bayes.model, evidence "any", options jsonb DEFAULT '{}',
        OUT mean float8, OUT sd float8, OUT lower float8, OUT upper float8)
    AS 'MODULE_PATHNAME', 'bayes_predict_interval' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 50
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.predict_interval IS 'a linear model''s prediction, with its interval';

CREATE FUNCTION bayes.posterior(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, state text, probability float8, standard_error float8,
        mean float8, sd float8, states jsonb)
    AS 'MODULE_PATHNAME', 'bayes_posterior' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.posterior IS 'the posterior of each unobserved variable, or a joint posterior';

CREATE FUNCTION bayes.decode(model bayes.model, steps "any", options jsonb DEFAULT '{}')
    RETURNS int[]
    AS 'MODULE_PATHNAME', 'bayes_decode' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.decode IS 'the likeliest path of hidden states behind a sequence';

CREATE FUNCTION bayes.state_posteriors(model bayes.model, steps "any", options jsonb DEFAULT '{}')
    RETURNS TABLE (step int, state int, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_state_posteriors' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.state_posteriors IS 'the posterior of the hidden state at each step of a sequence';

CREATE FUNCTION bayes.most_probable(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_most_probable' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.most_probable IS 'the likeliest joint state of all variables';

-- Copies of one row get different draws, which must be counted in one process.
CREATE FUNCTION bayes.impute(model bayes.model, "row" anyelement, options jsonb DEFAULT '{}')
    RETURNS anyelement
    AS 'MODULE_PATHNAME', 'bayes_impute' LANGUAGE c VOLATILE STRICT PARALLEL RESTRICTED COST 100
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.impute IS 'the row with its gaps filled';

CREATE FUNCTION bayes.sample(model bayes.model, n bigint, options jsonb DEFAULT '{}')
    RETURNS SETOF jsonb
    AS 'MODULE_PATHNAME', 'bayes_sample' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.sample IS 'random rows from a model';

------------------------------------------------------------------------------------------------
-- Explaining and evaluating
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.explain(model bayes.model, evidence "any", options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, value text, contribution float8, best text, runner_up text)
    AS 'MODULE_PATHNAME', 'bayes_explain' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 100 ROWS 20
    SUPPORT bayes.scoring_support;
COMMENT ON FUNCTION bayes.explain IS 'what each answer adds to the log-odds of the best class against the next';

CREATE FUNCTION bayes.drivers(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, information float8, conditional_information float8,
        standard_error float8)
    AS 'MODULE_PATHNAME', 'bayes_drivers' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 50;
COMMENT ON FUNCTION bayes.drivers IS 'what each variable tells about the target, alone and given the others';

CREATE FUNCTION bayes.boundary(model bayes.model)
    RETURNS TABLE (variable text, term text, state text, weight float8)
    AS 'MODULE_PATHNAME', 'bayes_boundary' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.boundary IS 'the weights and bias of a two-class naive Bayes';

CREATE FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_step' LANGUAGE c STABLE PARALLEL SAFE COST 30;
COMMENT ON FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement)
    IS 'aggregate support: scores a row';

CREATE FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_step' LANGUAGE c STABLE PARALLEL SAFE COST 30;
COMMENT ON FUNCTION bayes.evaluate_step(internal, bayes.model, anyelement, jsonb)
    IS 'aggregate support: scores a row';

CREATE FUNCTION bayes.evaluate_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_combine' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_combine IS 'aggregate support: adds a worker''s scores';

CREATE FUNCTION bayes.evaluate_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_evaluate_serialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_serialize IS 'aggregate support: writes a worker''s scores';

CREATE FUNCTION bayes.evaluate_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_evaluate_deserialize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_deserialize IS 'aggregate support: reads a worker''s scores';

CREATE FUNCTION bayes.evaluate_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_evaluate_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.evaluate_final IS 'aggregate support: computes the metrics';

CREATE FUNCTION bayes.curves_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_curves_final' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.curves_final IS 'aggregate support: computes the points of the charts';

DO $$
DECLARE
    result record;
    arguments text;
BEGIN
    FOR result IN SELECT * FROM (VALUES
        ('evaluate', 'accuracy, log loss, Brier score, AUC, precision, recall and confusion matrix'),
        ('curves', 'points for bayes.roc, bayes.lift and bayes.calibration')
    ) AS results (name, description)
    LOOP
        FOREACH arguments IN ARRAY ARRAY['model bayes.model, "row" anyelement',
                                         'model bayes.model, "row" anyelement, options jsonb']
        LOOP
            EXECUTE format($sql$
                CREATE AGGREGATE bayes.%1$s(%2$s) (SFUNC = bayes.evaluate_step, STYPE = internal,
                    SSPACE = 8192, FINALFUNC = bayes.%1$s_final, COMBINEFUNC = bayes.evaluate_combine,
                    SERIALFUNC = bayes.evaluate_serialize, DESERIALFUNC = bayes.evaluate_deserialize,
                    PARALLEL = SAFE);
                COMMENT ON AGGREGATE bayes.%1$s(%2$s) IS %3$L$sql$,
                result.name, arguments, result.description);
        END LOOP;
    END LOOP;
END $$;

CREATE FUNCTION bayes.roc(curves jsonb)
    RETURNS TABLE (class text, threshold float8, false_positive_rate float8, true_positive_rate float8)
    AS 'MODULE_PATHNAME', 'bayes_chart' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 200;
COMMENT ON FUNCTION bayes.roc IS 'the ROC curve of each class against the rest';

CREATE FUNCTION bayes.lift(curves jsonb)
    RETURNS TABLE (class text, threshold float8, depth float8, gain float8, lift float8)
    AS 'MODULE_PATHNAME', 'bayes_chart' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 200;
COMMENT ON FUNCTION bayes.lift IS 'the cumulative gain and lift of each class';

CREATE FUNCTION bayes.calibration(curves jsonb)
    RETURNS TABLE (class text, bin int, predicted float8, observed float8, weight float8)
    AS 'MODULE_PATHNAME', 'bayes_chart' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 20;
COMMENT ON FUNCTION bayes.calibration IS 'predicted against observed shares of each class, in ten bins';

------------------------------------------------------------------------------------------------
-- Cross-validation and drift
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.fold_count(method text, target text, options jsonb) RETURNS int
    AS 'MODULE_PATHNAME', 'bayes_fold_count' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.fold_count IS 'validation support: checks the arguments, and gives the number of folds';

CREATE FUNCTION bayes.fold_key("row" anyelement, method text, target text, options jsonb, OUT class text,
    OUT actual float8, OUT place bigint, OUT weight float8, OUT copies bigint, OUT has_target boolean)
    AS 'MODULE_PATHNAME', 'bayes_fold_key' LANGUAGE c STABLE PARALLEL SAFE COST 40;
COMMENT ON FUNCTION bayes.fold_key IS 'validation support: a row''s target, and its place in a seeded shuffle';

CREATE FUNCTION bayes.fold_models_step(internal, anyelement, int, text, text, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_fold_models_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.fold_models_step IS 'aggregate support: counts a row in its fold';

CREATE FUNCTION bayes.fold_models_final(internal) RETURNS bayes.model[]
    AS 'MODULE_PATHNAME', 'bayes_fold_models_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.fold_models_final IS 'aggregate support: fits a model without each fold';

CREATE AGGREGATE bayes.fold_models("row" anyelement, fold int, method text, target text, options jsonb) (
    SFUNC = bayes.fold_models_step, STYPE = internal, SSPACE = 327680, FINALFUNC = bayes.fold_models_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.fold_models(anyelement, int, text, text, jsonb)
    IS 'validation support: for each fold, the model of the other folds';

-- "dealt" counts the rows up to and including these copies. A single row has no share.
CREATE FUNCTION bayes.deal(dealt bigint, copies bigint, folds int) RETURNS TABLE (fold int, share bigint)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ((dealt - copies % folds + i) % folds + 1)::int, CASE WHEN copies > 1 THEN (copies - i + folds - 1) / folds END
    FROM generate_series(0, least(copies, folds) - 1) i;
END;
COMMENT ON FUNCTION bayes.deal IS 'validation support: the folds that get the copies of a row';

-- Rows are sorted by class, shuffled within it, and dealt round the folds. A frequency is dealt as
-- that many rows. Each row keeps the source's type, and with it the rule for primary keys.
CREATE FUNCTION bayes.fold_query(source regclass) RETURNS text LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN format($sql$
        SELECT fold, (k).class, (k).actual, (k).has_target, coalesce(share, (k).weight) AS w,
            CASE WHEN share IS NULL THEN r ELSE pg_catalog.jsonb_populate_record(r,
                pg_catalog.jsonb_build_object($3 OPERATOR(pg_catalog.->>) 'weight', share)) END AS r
        FROM (SELECT r, k, pg_catalog.sum(pg_catalog.mod((k).copies, $4)::int) OVER (
                  ORDER BY (k).class COLLATE pg_catalog."C", (k).place, (k).weight ROWS UNBOUNDED PRECEDING) AS dealt
              FROM (SELECT coalesce(source.*) AS r, bayes.fold_key(source.*, $1, $2, $3) AS k
                    FROM %s source OFFSET 0) keyed
              WHERE (k).copies OPERATOR(pg_catalog.>) 0) shuffled,
            bayes.deal(dealt, (k).copies, $4)$sql$, bayes.full_name(source));
COMMENT ON FUNCTION bayes.fold_query
    IS 'validation support: the query that deals rows, given the method, target, options and number of folds';

CREATE FUNCTION bayes.cross_validate(source regclass, method text, target text, options jsonb DEFAULT '{}')
    RETURNS TABLE (fold int, rows bigint, weight float8, accuracy float8, log_loss float8, brier float8,
        auc float8, rmse float8, mae float8, log_likelihood float8)
    LANGUAGE plpgsql STABLE ROWS 10 SET jit = off AS $$
BEGIN
    IF source IS NULL OR method IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the source and the method must not be NULL',
            HINT = 'For example: bayes.cross_validate(''survey'', ''tan'', ''vote'').';
    END IF;
    RETURN QUERY EXECUTE pg_catalog.format($sql$
        WITH dealt AS MATERIALIZED (%s),
            learnt AS MATERIALIZED (SELECT bayes.fold_models(r, fold, $1, $2, $3) AS models FROM dealt)
        SELECT f, n, total, accuracy, CASE WHEN ruled_out OPERATOR(pg_catalog.>) 0 THEN 'Infinity' ELSE log_loss END,
            brier, auc, pg_catalog.sqrt(squares OPERATOR(pg_catalog./) measured),
            distances OPERATOR(pg_catalog./) measured, logs OPERATOR(pg_catalog./) total
        FROM (SELECT f, models[f] AS model FROM learnt, pg_catalog.generate_subscripts(models, 1) f OFFSET 0) m, LATERAL (
            SELECT pg_catalog.count(*) AS n, coalesce(pg_catalog.sum(w), 0) AS total,
                bayes.evaluate(m.model, r, $5) FILTER (WHERE class IS NOT NULL) AS e,
                pg_catalog.sum(w) FILTER (WHERE error IS NOT NULL) AS measured,
                pg_catalog.sum(w OPERATOR(pg_catalog.*) error OPERATOR(pg_catalog.*) error) AS squares,
                pg_catalog.sum(w OPERATOR(pg_catalog.*) pg_catalog.abs(error)) AS distances,
                pg_catalog.sum(w OPERATOR(pg_catalog.*) l) AS logs
            FROM (SELECT r, w, class, bayes.log_likelihood(m.model, r) AS l,
                      CASE WHEN actual IS NOT NULL THEN actual OPERATOR(pg_catalog.-) bayes.expect(m.model, r, $6) END AS error
                  FROM dealt
                  WHERE fold OPERATOR(pg_catalog.=) m.f AND (class IS NOT NULL OR actual IS NOT NULL OR NOT has_target)
                  OFFSET 0) scored
            WHERE l IS NOT NULL) sums,
            pg_catalog.jsonb_to_record(e) metrics (accuracy float, ruled_out float, log_loss float, brier float, auc float)
        ORDER BY f$sql$, bayes.fold_query(source))
    USING method, target, options, bayes.fold_count(method, target, options),
        pg_catalog.jsonb_strip_nulls(pg_catalog.jsonb_build_object('target', target,
            'weight', coalesce(options['weight'], options['sampling_weight']))),
        pg_catalog.jsonb_strip_nulls(pg_catalog.jsonb_build_object('target', target));
    IF NOT FOUND THEN
        RAISE data_exception USING MESSAGE = pg_catalog.format('%s has no rows to learn from', source),
            HINT = 'Rows without a target or weight, and those hidden by row-level security, do not count.';
    END IF;
END $$;
COMMENT ON FUNCTION bayes.cross_validate IS 'how well a learner predicts each fold of a table from the others';

CREATE FUNCTION bayes.drift_step(internal, bayes.model, anyelement, jsonb) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_drift_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.drift_step IS 'aggregate support: counts a row''s values';

CREATE FUNCTION bayes.drift_final(internal) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_drift_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.drift_final IS 'aggregate support: compares the counts with the model''s';

CREATE AGGREGATE bayes.drift_rows(model bayes.model, "row" anyelement, options jsonb) (
    SFUNC = bayes.drift_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.drift_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.drift_rows(bayes.model, anyelement, jsonb) IS 'validation support: the rows of bayes.drift';

CREATE FUNCTION bayes.drift(model bayes.model, source regclass, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, kind text, status text, distance float8, unknown float8,
        training_unknown float8, unseen float8, examples text[], mean float8, training_mean float8,
        sd float8, training_sd float8)
    LANGUAGE plpgsql STABLE ROWS 20 AS $$
DECLARE
    found_rows pg_catalog.jsonb;
BEGIN
    IF pg_catalog.num_nulls(model, source) OPERATOR(pg_catalog.>) 0 THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the model and the source must not be NULL',
            HINT = 'A learner gives NULL when it has no rows.';
    END IF;
    EXECUTE pg_catalog.format('SELECT bayes.drift_rows($1, source.*, $2) FROM %s source', bayes.full_name(source))
        INTO found_rows USING model, options;
    IF found_rows IS NULL THEN
        RAISE data_exception USING MESSAGE = pg_catalog.format('%s has no rows to compare with the model', source),
            HINT = 'Rows of weight 0, and those hidden by row-level security, do not count.';
    END IF;
    RETURN QUERY SELECT * FROM pg_catalog.jsonb_to_recordset(found_rows) r (variable pg_catalog.text,
        kind pg_catalog.text, status pg_catalog.text, distance float, unknown float, training_unknown float,
        unseen float, examples pg_catalog.text[], mean float, training_mean float, sd float, training_sd float);
END $$;
COMMENT ON FUNCTION bayes.drift IS 'how far each column of a table lies from the model''s training rows';

------------------------------------------------------------------------------------------------
-- Exchange with other tools
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.import(content text, format text, options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_import' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION bayes.import IS 'the network in the text of a BIF or XMLBIF file';

CREATE FUNCTION bayes.export(model bayes.model, format text, options jsonb DEFAULT '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_export' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION bayes.export IS 'a model in a format that other tools read';

CREATE FUNCTION bayes.report(model bayes.model, options jsonb DEFAULT '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_report' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION bayes.report IS 'a model as one self-contained HTML page';

------------------------------------------------------------------------------------------------
-- Looking at a model
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.summary(model bayes.model, options jsonb DEFAULT '{}',
    OUT kind text, OUT target text, OUT variables int,
    OUT rows bigint, OUT weight float8, OUT effective_size float8, OUT parameters bigint,
    OUT log_likelihood float8, OUT likelihood_is_exact boolean, OUT aic float8, OUT bic float8,
    OUT adjusted_bic float8, OUT log_evidence float8, OUT evidence_method text, OUT alpha float8,
    OUT ess float8, OUT entropy float8, OUT smallest_class float8, OUT starts int,
    OUT starts_at_best int, OUT iterations int, OUT converged boolean)
    AS 'MODULE_PATHNAME', 'bayes_summary' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.summary IS 'the size and fit of a model';

CREATE FUNCTION bayes.tables(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, given jsonb, state text, probability float8, count float8,
        lower float8, upper float8, base float8, mean float8, sd float8, slopes jsonb)
    AS 'MODULE_PATHNAME', 'bayes_tables' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.tables IS 'every parameter of a model, with counts and credible intervals';

CREATE FUNCTION bayes.coefficients(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, state text, mean float8, sd float8, lower float8, upper float8)
    AS 'MODULE_PATHNAME', 'bayes_coefficients' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 20;
COMMENT ON FUNCTION bayes.coefficients IS 'a linear model''s coefficients, with credible intervals';

CREATE FUNCTION bayes.subsets(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (rank int, columns text[], log_evidence float8, probability float8,
        prior_precision float8, noise_sd float8, method text)
    AS 'MODULE_PATHNAME', 'bayes_subsets' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 20;
COMMENT ON FUNCTION bayes.subsets IS 'the most probable subsets of a linear model''s columns';

CREATE FUNCTION bayes.inclusion(model bayes.model, options jsonb DEFAULT '{}')
    RETURNS TABLE (variable text, probability float8, method text)
    AS 'MODULE_PATHNAME', 'bayes_inclusion' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 20;
COMMENT ON FUNCTION bayes.inclusion IS 'the probability that each column belongs in a linear model';

CREATE FUNCTION bayes.edges(model bayes.model, options jsonb DEFAULT '{}') RETURNS SETOF bayes.edge
    AS 'MODULE_PATHNAME', 'bayes_edges' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 50;
COMMENT ON FUNCTION bayes.edges IS 'the edges of a model, with their weights';

CREATE FUNCTION bayes.structure(model bayes.model) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_structure' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.structure IS 'the parents of each variable, as bayes.network takes them';

CREATE FUNCTION bayes.markov_blanket(model bayes.model, variable text) RETURNS text[]
    AS 'MODULE_PATHNAME', 'bayes_markov_blanket' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.markov_blanket IS 'a variable''s parents, children and children''s other parents';

CREATE FUNCTION bayes.d_separated(model bayes.model, x "any", y "any") RETURNS boolean
    AS 'MODULE_PATHNAME', 'bayes_d_separated' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.d_separated(bayes.model, "any", "any")
    IS 'whether the graph makes x and y independent';

CREATE FUNCTION bayes.d_separated(model bayes.model, x "any", y "any", given "any") RETURNS boolean
    AS 'MODULE_PATHNAME', 'bayes_d_separated' LANGUAGE c STABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.d_separated(bayes.model, "any", "any", "any")
    IS 'whether the graph makes x and y independent, given other variables';

CREATE FUNCTION bayes.trace(model bayes.model) RETURNS TABLE (iteration int, objective float8)
    AS 'MODULE_PATHNAME', 'bayes_trace' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION bayes.trace IS 'the objective at each iteration of the winning start';

------------------------------------------------------------------------------------------------
-- Comparing models
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.log_evidence(counts float8[], prior jsonb) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_log_evidence' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.log_evidence IS 'the log probability of a sequence with these outcome counts';

CREATE FUNCTION bayes.related(counts bayes.counts, options jsonb DEFAULT '{}')
    RETURNS TABLE (a text, b text, weight float8, log_bayes_factor float8, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_related' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION bayes.related IS 'for each pair of columns, the Bayes factor for their being related';

CREATE FUNCTION bayes.compare(names text[], log_evidence float8[], prior float8[] DEFAULT '{}')
    RETURNS TABLE (name text, log_evidence float8, log_bayes_factor float8, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_compare_figures' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5;
COMMENT ON FUNCTION bayes.compare(text[], float8[], float8[])
    IS 'Bayes factors and posterior probabilities from log evidence';

CREATE FUNCTION bayes.compare(names text[], models bayes.model[], prior float8[] DEFAULT '{}',
    options jsonb DEFAULT '{}')
    RETURNS TABLE (name text, log_evidence float8, log_bayes_factor float8, probability float8)
    AS 'MODULE_PATHNAME', 'bayes_compare_models' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5;
COMMENT ON FUNCTION bayes.compare(text[], bayes.model[], float8[], jsonb)
    IS 'Bayes factors and posterior probabilities of models of the same data';

CREATE FUNCTION bayes.average(models bayes.model[], prior float8[] DEFAULT '{}',
    options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_average' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.average IS 'models weighted by their posterior: the Bayes-optimal classifier';

CREATE FUNCTION bayes.members(model bayes.model)
    RETURNS TABLE (member int, weight float8, model bayes.model)
    AS 'MODULE_PATHNAME', 'bayes_members' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5;
COMMENT ON FUNCTION bayes.members IS 'the models of an average, with their weights';

------------------------------------------------------------------------------------------------
-- Shards
------------------------------------------------------------------------------------------------

CREATE TYPE bayes.expectation AS (model bayes.model, log_likelihood float8, meta jsonb);
COMMENT ON TYPE bayes.expectation IS 'a model with the counts that it expects of some rows';

CREATE FUNCTION bayes.expected_counts_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_combine' LANGUAGE c STABLE PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_combine IS 'aggregate support: adds a worker''s expected counts';

CREATE FUNCTION bayes.expected_counts_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_serialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_serialize IS 'aggregate support: writes a worker''s expected counts';

CREATE FUNCTION bayes.expected_counts_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_deserialize' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_deserialize IS 'aggregate support: reads a worker''s expected counts';

CREATE FUNCTION bayes.expected_counts_final(internal) RETURNS bayes.expectation
    AS 'MODULE_PATHNAME', 'bayes_expected_counts_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.expected_counts_final IS 'aggregate support: runs the E step';

DO $$
DECLARE
    arguments text := 'model bayes.model, "row" anyelement';
    learner record;
BEGIN
    FOREACH arguments IN ARRAY ARRAY[arguments, arguments || ', options jsonb'] LOOP
        EXECUTE format($sql$
            CREATE FUNCTION bayes.expected_counts_step(internal, %1$s) RETURNS internal
                AS 'MODULE_PATHNAME', 'bayes_expected_counts_step' LANGUAGE c STABLE PARALLEL SAFE COST 50;
            COMMENT ON FUNCTION bayes.expected_counts_step(internal, %1$s) IS 'aggregate support: reads a row';
            CREATE AGGREGATE bayes.expected_counts(%1$s) (SFUNC = bayes.expected_counts_step, STYPE = internal,
                SSPACE = 32768, FINALFUNC = bayes.expected_counts_final,
                COMBINEFUNC = bayes.expected_counts_combine, SERIALFUNC = bayes.expected_counts_serialize,
                DESERIALFUNC = bayes.expected_counts_deserialize, PARALLEL = SAFE);
            COMMENT ON AGGREGATE bayes.expected_counts(%1$s) IS 'the E step of EM, in a form that merges'$sql$,
            arguments);
    END LOOP;

    CREATE FUNCTION bayes.part_final(internal) RETURNS bytea
        AS 'MODULE_PATHNAME', 'bayes_part_final' LANGUAGE c STABLE STRICT PARALLEL SAFE;
    COMMENT ON FUNCTION bayes.part_final IS 'aggregate support: writes a shard''s counts';

    FOR learner IN SELECT * FROM (VALUES
        ('naive_bayes', 'text, ', true), ('tan', 'text, ', true), ('chow_liu', '', true),
        ('network', 'jsonb, ', true), ('linear', 'text, ', true), ('em', 'jsonb, ', false),
        ('latent_class', 'int, ', false)) AS learners (name, argument, splits)
    LOOP
        EXECUTE format($sql$
            CREATE AGGREGATE bayes.%1$s_part(anyelement, %2$s jsonb) (SFUNC = bayes.%1$s_step,
                STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.part_final, %3$s PARALLEL = SAFE);
            COMMENT ON AGGREGATE bayes.%1$s_part(anyelement, %2$s jsonb)
                IS 'shard support: one shard''s counts for bayes.%1$s'$sql$,
            learner.name, learner.argument,
            CASE WHEN learner.splits THEN 'COMBINEFUNC = bayes.learn_combine,
                SERIALFUNC = bayes.learn_serialize, DESERIALFUNC = bayes.learn_deserialize,' END);
    END LOOP;
END $$;

CREATE FUNCTION bayes.merge_step(bayes.expectation, bayes.expectation) RETURNS bayes.expectation
    AS 'MODULE_PATHNAME', 'bayes_merge_expectation_step' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_step(bayes.expectation, bayes.expectation) IS 'aggregate support: adds expected counts';

CREATE AGGREGATE bayes.merge(expectation bayes.expectation) (SFUNC = bayes.merge_step, STYPE = bayes.expectation,
    SSPACE = 32768, COMBINEFUNC = bayes.merge_step, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge(bayes.expectation) IS 'the expected counts of all the parts'' rows';

CREATE FUNCTION bayes.maximize(expectation bayes.expectation) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_maximize' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.maximize IS 'the M step of EM: the model that fits expected counts';

-- Models travel as text, which must keep every digit.
CREATE FUNCTION bayes.learn_shards(query text, method text, options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_learn_shards' LANGUAGE c STRICT SET extra_float_digits = 3;
COMMENT ON FUNCTION bayes.learn_shards IS 'learns through a query that runs an aggregate on each shard';

CREATE AGGREGATE bayes.evaluate_part(model bayes.model, "row" anyelement, options jsonb) (SFUNC = bayes.evaluate_step,
    STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.evaluate_serialize, COMBINEFUNC = bayes.evaluate_combine,
    SERIALFUNC = bayes.evaluate_serialize, DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.evaluate_part(bayes.model, anyelement, jsonb) IS 'one shard''s scores, for bayes.merge_evaluation';

CREATE AGGREGATE bayes.evaluate_part(model bayes.model, "row" anyelement) (SFUNC = bayes.evaluate_step,
    STYPE = internal, SSPACE = 8192, FINALFUNC = bayes.evaluate_serialize, COMBINEFUNC = bayes.evaluate_combine,
    SERIALFUNC = bayes.evaluate_serialize, DESERIALFUNC = bayes.evaluate_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.evaluate_part(bayes.model, anyelement) IS 'one shard''s scores, for bayes.merge_evaluation';

CREATE FUNCTION bayes.merge_evaluation_step(internal, bytea) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_merge_evaluation_step' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_evaluation_step IS 'aggregate support: adds a shard''s scores';

CREATE AGGREGATE bayes.merge_evaluation(part bytea) (SFUNC = bayes.merge_evaluation_step, STYPE = internal,
    SSPACE = 8192, FINALFUNC = bayes.evaluate_final, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge_evaluation(bytea) IS 'what bayes.evaluate gives for all the shards'' rows';

-- Reference and single-shard tables do not count: Citus runs a whole query on one of their nodes.
CREATE FUNCTION bayes.is_distributed(source regclass) RETURNS boolean
    LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF pg_catalog.to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM pg_catalog.pg_dist_partition WHERE logicalrelid = source AND partmethod <> 'n');
END $$;
COMMENT ON FUNCTION bayes.is_distributed IS 'shard support: whether Citus has spread a table over shards';

CREATE FUNCTION bayes.on_shards(source regclass, call text, condition text DEFAULT 'true')
    RETURNS SETOF text LANGUAGE plpgsql STRICT ROWS 32 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    shard record;
    unanswered bigint;
BEGIN
    IF NOT bayes.is_distributed(source) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a distributed table', source),
            HINT = 'Call the aggregate on it directly.';
    END IF;
    -- Each shard is read through a new connection, which would miss those changes or wait for them for ever.
    IF EXISTS (SELECT FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid()
               AND relation IN (SELECT source UNION SELECT relid FROM pg_catalog.pg_partition_tree(source))
               AND mode NOT IN ('AccessShareLock', 'RowShareLock', 'ShareUpdateExclusiveLock', 'ShareLock',
                                'SIReadLock')) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('this transaction has changed %s, so its shards cannot be read', source),
            HINT = 'Commit first.';
    END IF;
    SELECT count(*) INTO unanswered FROM pg_catalog.pg_dist_shard WHERE logicalrelid = source;
    -- Citus passes the command through format, with the shard's name.
    FOR shard IN SELECT * FROM pg_catalog.run_command_on_shards(source,
        format('SELECT %s FROM %%s source WHERE %s', replace(call, '%', '%%'), replace(condition, '%', '%%')))
    LOOP
        IF shard.success IS NOT TRUE THEN
            RAISE external_routine_exception USING
                MESSAGE = format('shard %s of %s failed: %s', shard.shardid, source, regexp_replace(shard.result, '^ERROR: +', '')),
                HINT = 'The log of its worker has the details.';
        END IF;
        unanswered := unanswered - 1;
        RETURN NEXT nullif(shard.result, '');
    END LOOP;
    IF unanswered <> 0 THEN
        RAISE external_routine_exception USING MESSAGE = format('not every shard of %s answered', source),
            HINT = 'Check its placements in citus_shards.';
    END IF;
END $$;
COMMENT ON FUNCTION bayes.on_shards IS 'runs an aggregate call on each shard of a Citus table, and fails if any fails';

------------------------------------------------------------------------------------------------
-- The registry: its tables
--
-- Nobody is granted the tables, and no function is SECURITY DEFINER: everything goes through views
-- that show a role its own rows. No view allows both INSERT and UPDATE, because ON CONFLICT DO
-- UPDATE can reach a row that the view hides. Roles and sources are kept by name, so that a dump
-- restores whether or not they exist.
--
-- A security barrier still lets leakproof conditions reach hidden rows, and EXPLAIN ANALYZE counts
-- their matches, which is enough to read a model number by number. So the views that show contents
-- keep them behind OFFSET 0, which no condition passes, and those that are written show only keys.
------------------------------------------------------------------------------------------------

CREATE TABLE bayes.model_store (
    name text PRIMARY KEY,
    owner name NOT NULL,
    readers name[] NOT NULL DEFAULT '{}',
    source text,
    method text,
    options jsonb,
    live_version int,
    last_version int NOT NULL DEFAULT 0);
COMMENT ON TABLE bayes.model_store IS 'registry support: names, rights and recipes';

CREATE TABLE bayes.version_store (
    name text REFERENCES bayes.model_store ON DELETE CASCADE,
    version int,
    created timestamptz NOT NULL,
    source text,
    method text,
    options jsonb,
    rows bigint,
    metrics jsonb,
    model bayes.model NOT NULL,
    PRIMARY KEY (name, version));
COMMENT ON TABLE bayes.version_store IS 'registry support: the versions of each model';

CREATE TABLE bayes.run_store (
    name text NOT NULL REFERENCES bayes.model_store ON DELETE CASCADE,
    started timestamptz NOT NULL,
    duration interval NOT NULL,
    outcome text NOT NULL,
    version int,
    rows bigint,
    metrics jsonb,
    reason text);
CREATE INDEX run_store_name ON bayes.run_store (name, started);
COMMENT ON TABLE bayes.run_store IS 'registry support: what each run did';

CREATE TABLE bayes.part_store (
    name text REFERENCES bayes.model_store ON DELETE CASCADE,
    position bigint,
    last_key text NOT NULL,
    model bayes.model,
    counts bayes.counts,
    PRIMARY KEY (name, position));
COMMENT ON TABLE bayes.part_store IS 'registry support: counts that later runs add to';

-- Statistics would show through the planner's estimates.
ALTER TABLE bayes.model_store ALTER readers SET STATISTICS 0, ALTER source SET STATISTICS 0,
    ALTER method SET STATISTICS 0, ALTER options SET STATISTICS 0;
ALTER TABLE bayes.version_store ALTER created SET STATISTICS 0, ALTER source SET STATISTICS 0,
    ALTER method SET STATISTICS 0, ALTER options SET STATISTICS 0, ALTER rows SET STATISTICS 0,
    ALTER metrics SET STATISTICS 0, ALTER model SET STATISTICS 0;
ALTER TABLE bayes.run_store ALTER started SET STATISTICS 0, ALTER duration SET STATISTICS 0,
    ALTER outcome SET STATISTICS 0, ALTER rows SET STATISTICS 0, ALTER metrics SET STATISTICS 0,
    ALTER reason SET STATISTICS 0;
ALTER TABLE bayes.part_store ALTER last_key SET STATISTICS 0, ALTER model SET STATISTICS 0,
    ALTER counts SET STATISTICS 0;

SELECT pg_catalog.pg_extension_config_dump('bayes.model_store', '');
SELECT pg_catalog.pg_extension_config_dump('bayes.version_store', '');
SELECT pg_catalog.pg_extension_config_dump('bayes.run_store', '');
SELECT pg_catalog.pg_extension_config_dump('bayes.part_store', '');

-- PL/pgSQL keeps its plan between statements.
CREATE FUNCTION bayes.acts_as(role name) RETURNS boolean
    LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN role = 'public' OR role = CURRENT_USER OR EXISTS (
        SELECT FROM pg_roles r
        WHERE r.rolname = role AND pg_has_role(r.oid, 'USAGE') OR r.rolname = CURRENT_USER AND r.rolsuper);
END $$;
COMMENT ON FUNCTION bayes.acts_as IS 'registry support: whether the caller has a role''s privileges';

CREATE VIEW bayes.models WITH (security_barrier) AS
    SELECT name, m.* FROM bayes.model_store, LATERAL (
        SELECT owner, readers, source, method, options, live_version, last_version
        WHERE bayes.acts_as(owner) OR EXISTS (SELECT FROM unnest(readers) r WHERE bayes.acts_as(r)) OFFSET 0) m;
COMMENT ON VIEW bayes.models IS 'the models that the caller can read, with their recipes';

CREATE VIEW bayes.versions WITH (security_barrier) AS
    SELECT m.name, version, version IS NOT DISTINCT FROM m.live_version AS live, created, v.source,
        v.method, v.options, rows, metrics, model
    FROM bayes.models m, LATERAL (SELECT * FROM bayes.version_store WHERE name = m.name OFFSET 0) v;
COMMENT ON VIEW bayes.versions IS 'the kept versions of those models';

CREATE VIEW bayes.new_models AS
    SELECT name, owner FROM bayes.model_store WHERE owner = CURRENT_USER WITH CHECK OPTION;
COMMENT ON VIEW bayes.new_models IS 'registry support: adds a model of the caller''s';

CREATE VIEW bayes.own_models WITH (security_barrier) AS
    SELECT * FROM bayes.model_store WHERE bayes.acts_as(owner) AND owner <> 'public' WITH CHECK OPTION;
COMMENT ON VIEW bayes.own_models IS 'registry support: the models that the caller can change';

CREATE VIEW bayes.own_versions WITH (security_barrier) AS
    SELECT * FROM bayes.version_store WHERE name IN (SELECT name FROM bayes.own_models) WITH CHECK OPTION;
COMMENT ON VIEW bayes.own_versions IS 'registry support: their versions';

CREATE VIEW bayes.own_parts WITH (security_barrier) AS
    SELECT * FROM bayes.part_store WHERE name IN (SELECT name FROM bayes.own_models) WITH CHECK OPTION;
COMMENT ON VIEW bayes.own_parts IS 'registry support: their stored counts';

CREATE VIEW bayes.kept_parts WITH (security_barrier) AS
    SELECT m.name, position, last_key, model, counts
    FROM bayes.own_models m, LATERAL (SELECT * FROM bayes.part_store WHERE name = m.name OFFSET 0) p;
COMMENT ON VIEW bayes.kept_parts IS 'registry support: the contents of those counts';

CREATE VIEW bayes.new_runs AS
    SELECT * FROM bayes.run_store WHERE name IN (SELECT name FROM bayes.own_models) WITH CHECK OPTION;
COMMENT ON VIEW bayes.new_runs IS 'registry support: adds a run of one of the caller''s models';

CREATE VIEW bayes.runs WITH (security_barrier) AS
    SELECT m.name, started, duration, outcome, version, rows, metrics, reason
    FROM bayes.own_models m, LATERAL (SELECT * FROM bayes.run_store WHERE name = m.name OFFSET 0) r;
CREATE RULE forget AS ON DELETE TO bayes.runs DO INSTEAD
    DELETE FROM bayes.run_store r WHERE r.name = OLD.name AND r.started = OLD.started RETURNING r.*;
COMMENT ON VIEW bayes.runs IS 'the runs of the caller''s models, rejected and failed ones included';

-- ALTER DEFAULT PRIVILEGES may have given more than the grants below.
DO $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT DISTINCT c.oid::regclass AS relation, nullif(grantee, 0)::regrole AS role
        FROM pg_extension e JOIN pg_depend d ON d.refclassid = e.tableoid AND d.refobjid = e.oid
            JOIN pg_class c ON d.classid = c.tableoid AND d.objid = c.oid, aclexplode(c.relacl)
        WHERE e.extname = 'bayes' AND grantee <> c.relowner
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', given.relation, coalesce(given.role::text, 'PUBLIC'));
    END LOOP;
END $$;

GRANT SELECT ON bayes.models, bayes.versions, bayes.kept_parts TO PUBLIC;
GRANT SELECT, DELETE ON bayes.runs TO PUBLIC;
GRANT INSERT ON bayes.new_models, bayes.new_runs TO PUBLIC;
GRANT SELECT (name, owner), UPDATE (readers, source, method, options, live_version, last_version), DELETE
    ON bayes.own_models TO PUBLIC;
GRANT SELECT (name, version), INSERT, DELETE ON bayes.own_versions TO PUBLIC;
GRANT SELECT (name), INSERT, DELETE ON bayes.own_parts TO PUBLIC;

------------------------------------------------------------------------------------------------
-- The registry: running a recipe
--
-- "path" is the search_path of whoever called train or retrain, under which the source is read.
------------------------------------------------------------------------------------------------

-- What the registry keeps, compares or hashes must not depend on the session that ran the job.
CREATE FUNCTION bayes.exact_json(value anyelement) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
    SET extra_float_digits = 3 SET TimeZone = 'UTC' SET DateStyle = 'ISO' SET IntervalStyle = 'postgres'
    SET bytea_output = 'hex' SET search_path = pg_catalog, pg_temp AS 'SELECT to_jsonb(value)';
COMMENT ON FUNCTION bayes.exact_json IS 'registry support: to_jsonb, whatever the settings';

CREATE FUNCTION bayes.key_place(key text) RETURNS float8
    AS 'MODULE_PATHNAME', 'bayes_key_place' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.key_place IS 'registry support: a hash of a row''s key, from 0 to 1';

CREATE FUNCTION bayes.learner_options(method text, options jsonb) RETURNS jsonb
    AS 'MODULE_PATHNAME', 'bayes_learner_options' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learner_options IS 'registry support: checks a recipe, and gives the learner''s part';

CREATE FUNCTION bayes.learner_argument(method text) RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_learner_argument' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bayes.learner_argument IS 'registry support: the option that is a learner''s second argument';

CREATE FUNCTION bayes.learner_call(method text, options jsonb) RETURNS text
    LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN (SELECT CASE WHEN argument IS NULL THEN format('bayes.%I(source.*, %L)', method, options)
                        ELSE format('bayes.%I(source.*, %L, %L)', method, options ->> argument, options - argument) END
            FROM bayes.learner_argument(method) argument);
COMMENT ON FUNCTION bayes.learner_call IS 'registry support: a learner''s call on the alias "source"';

-- RETURN QUERY is the one way in which PL/pgSQL runs a query that returns rows in parallel.
CREATE FUNCTION bayes.query_parts(query text, path text)
    RETURNS TABLE (last_key text, model bayes.model, counts bayes.counts)
    LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('search_path', path, true);
    RETURN QUERY EXECUTE query;
END $$;
COMMENT ON FUNCTION bayes.query_parts IS 'registry support: runs a query that learns';

CREATE FUNCTION bayes.learn(source regclass, method text, options jsonb, condition text,
    path text DEFAULT current_setting('search_path'))
    RETURNS bayes.model LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF bayes.is_distributed(source) THEN
        RETURN bayes.learn_shards(format('SELECT bayes.on_shards(%L, $1, %L)', source, condition),
                                  method, options);
    ELSIF EXISTS (SELECT FROM pg_catalog.pg_rewrite r JOIN pg_catalog.pg_class c ON c.oid = r.ev_class
                  JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid AND d.refclassid = c.tableoid
                  WHERE c.oid = source AND c.relkind = 'v' AND bayes.is_distributed(d.refobjid)) THEN
        RAISE NOTICE 'view % pulls the rows of a distributed table to this node', source
            USING HINT = 'To count on the shards, train on the table itself, with option "columns".';
    END IF;
    RETURN (SELECT model FROM bayes.query_parts(format(
        'SELECT NULL::pg_catalog.text, %s, NULL::bayes.counts FROM %s source WHERE %s',
        bayes.learner_call(method, options), bayes.full_name(source), condition), path));
END $$;
COMMENT ON FUNCTION bayes.learn IS 'registry support: learns from the rows of a source that meet a condition';

-- The stored parts, with those of the rows that have come since. Without a window there is one part,
-- which takes in the rows past its last key. With one, there is a part for each key, and the latest
-- is counted again, since its period may not have ended; it keeps its text, as 1.0 equals 1.00.
CREATE FUNCTION bayes.updated_parts(recipe bayes.own_models, source regclass, condition text, path text)
    RETURNS bayes.own_parts[] LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := recipe.options ->> 'incremental';
    size int := (recipe.options -> 'window')::int;
    options jsonb := bayes.learner_options(recipe.method, recipe.options);
    is_tree boolean := recipe.method IN ('tan', 'chow_liu');
    latest record;
    parts bayes.own_parts[];
BEGIN
    IF bayes.is_distributed(source) THEN
        RAISE feature_not_supported USING
            MESSAGE = format('option "incremental" cannot read the distributed table %s', source),
            HINT = 'Leave it out: the shards then count all their rows on each run.';
    END IF;
    SELECT p.position, p.last_key INTO latest FROM bayes.kept_parts p WHERE p.name = recipe.name
    ORDER BY p.position DESC LIMIT 1;
    IF NOT coalesce(options -> 'columns' ? key, false) THEN
        options := options || jsonb_build_object('exclude', coalesce(options -> 'exclude', '[]') || to_jsonb(key));
    END IF;
    SELECT array_agg(ROW(recipe.name, coalesce(latest.position, 0) + p.ordinality, p.last_key, p.model, p.counts)::bayes.own_parts)
    INTO parts FROM bayes.query_parts(format(
        $sql$SELECT CASE WHEN pg_catalog.max(source.%1$I) OPERATOR(pg_catalog.=) %7$L THEN %7$L
                         ELSE bayes.exact_json(pg_catalog.max(source.%1$I)) OPERATOR(pg_catalog.#>>) '{}' END,
             %2$s FROM %3$s source WHERE (%4$s) AND source.%1$I %5$s
             %6$s HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 0 ORDER BY pg_catalog.max(source.%1$I)$sql$, key,
        CASE WHEN is_tree THEN 'NULL::bayes.model, ' || bayes.learner_call('pair_counts', options)
             ELSE bayes.learner_call(recipe.method, options) || ', NULL::bayes.counts' END,
        bayes.full_name(source), condition,
        CASE WHEN latest.last_key IS NULL THEN 'IS NOT NULL'
             ELSE format('OPERATOR(pg_catalog.%s) %L', CASE WHEN size IS NULL THEN '>' ELSE '>=' END, latest.last_key) END,
        CASE WHEN size IS NOT NULL THEN format('GROUP BY source.%I', key) END,
        latest.last_key), path) WITH ORDINALITY p;

    parts := ARRAY(SELECT ROW(p.*)::bayes.own_parts FROM bayes.kept_parts p WHERE p.name = recipe.name
                   AND p.last_key NOT IN (SELECT u.last_key FROM unnest(parts) u)) || parts;
    IF size IS NOT NULL THEN
        RETURN ARRAY(SELECT p FROM unnest(parts) p ORDER BY p.position DESC LIMIT size);
    END IF;
    RETURN ARRAY(SELECT ROW(recipe.name, max(p.position), (array_agg(p.last_key ORDER BY p.position DESC))[1],
                            bayes.merge(p.model), bayes.merge(p.counts))::bayes.own_parts
                 FROM unnest(parts) p HAVING count(*) > 0);
END $$;
COMMENT ON FUNCTION bayes.updated_parts IS 'registry support: folds new rows into the stored counts';

-- The same keys are held out on every run, so no version has seen the rows that judge it.
CREATE FUNCTION bayes.held_out(source regclass, gate jsonb) RETURNS text
    LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := coalesce(gate ->> 'key', (
        SELECT attname FROM pg_catalog.pg_index JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
        WHERE indrelid = source AND indisprimary AND indnkeyatts = 1));
BEGIN
    IF gate IS NULL OR gate ? 'holdout' THEN
        RETURN 'false';
    ELSIF key IS NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('option "gate" cannot tell the rows of %s apart', source),
            HINT = 'Name an identifying column in its "key", or a table or view in its "holdout".';
    END IF;
    -- For the usual keys a cast gives the same text, much sooner.
    RETURN format($sql$bayes.key_place(coalesce(%s, '')) OPERATOR(pg_catalog.<) %s$sql$, format(
        CASE WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = source AND attname = key
                          AND atttypid = ANY ('{int2,int4,int8,numeric,text,varchar,uuid}'::regtype[]))
             THEN 'source.%I::pg_catalog.text'
             ELSE $sql$bayes.exact_json(source.%I) OPERATOR(pg_catalog.#>>) '{}'$sql$ END, key),
        coalesce((gate -> 'share')::numeric, 0.2));
END $$;
COMMENT ON FUNCTION bayes.held_out IS 'registry support: the condition that picks the rows of a gate';

CREATE FUNCTION bayes.shard_score(model bayes.model, metric text, source regclass, options jsonb, condition text)
    RETURNS float8 LANGUAGE plpgsql STRICT SET extra_float_digits = 3 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    weight text := coalesce(options ->> 'weight', options ->> 'sampling_weight');
    w text := coalesce('source.' || quote_ident(weight), '1') || '::float';
BEGIN
    IF metric = 'log_likelihood' THEN
        RETURN (SELECT sum(sums[1]) / sum(sums[2]) FROM bayes.on_shards(source,
            format('ARRAY[pg_catalog.sum(%1$s OPERATOR(pg_catalog.*) %2$s), pg_catalog.sum(%1$s) FILTER (WHERE %2$s IS NOT NULL)]',
                   w, format('bayes.log_likelihood(%L, source.*)', model)),
            format('(%s) AND %s OPERATOR(pg_catalog.>) 0', condition, w)) part,
            CAST(part AS float8[]) sums);
    END IF;
    RETURN (SELECT bayes.merge_evaluation(part::bytea) ->> metric FROM bayes.on_shards(source,
        format('bayes.evaluate_part(%L, source.*, %L)', model, jsonb_strip_nulls(jsonb_build_object('weight', weight))),
        condition) part);
END $$;
COMMENT ON FUNCTION bayes.shard_score IS 'registry support: one metric of a model on the held-out rows of shards';

CREATE FUNCTION bayes.gate_score(model bayes.model, metric text, source regclass, options jsonb, condition text, path text)
    RETURNS float8 LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    weight text := coalesce(options ->> 'weight', options ->> 'sampling_weight');
    weighting jsonb := jsonb_strip_nulls(jsonb_build_object('weight', weight));
    query text := format(CASE WHEN metric = 'log_likelihood' THEN
        'SELECT pg_catalog.sum(w OPERATOR(pg_catalog.*) l) OPERATOR(pg_catalog./) pg_catalog.sum(w)
         FROM (SELECT %3$s::float, bayes.log_likelihood($1, source.*) FROM %1$s source WHERE %2$s OFFSET 0) scores (w, l)
         WHERE w OPERATOR(pg_catalog.>) 0 AND l IS NOT NULL'
        ELSE 'SELECT (bayes.evaluate($1, source.*, $2) OPERATOR(pg_catalog.->>) $3)::float FROM %s source WHERE %s' END,
        bayes.full_name(source), condition, coalesce('source.' || quote_ident(weight), '1'));
    score float8;
BEGIN
    PERFORM set_config('search_path', path, true);
    EXECUTE query INTO score USING model, weighting, metric;
    RETURN score;
END $$;
COMMENT ON FUNCTION bayes.gate_score IS 'registry support: one metric of a model on held-out rows';

-- "reason" is NULL if the candidate may go live.
CREATE FUNCTION bayes.judge(recipe bayes.own_models, source regclass, candidate bayes.model, live bayes.model,
    path text, OUT metrics jsonb, OUT reason text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    gate jsonb := recipe.options -> 'gate';
    metric text := coalesce(gate ->> 'metric', CASE WHEN recipe.options ? 'target' AND recipe.method <> 'linear'
        AND NOT coalesce(recipe.options -> 'hidden' ? (recipe.options ->> 'target'), false)
        THEN 'log_loss' ELSE 'log_likelihood' END);
    rows regclass := coalesce((gate ->> 'holdout')::regclass, source);
    condition text := CASE WHEN gate ? 'holdout' THEN 'true' ELSE bayes.held_out(source, gate) END;
    new_score float8;
    old_score float8;
    better int := CASE WHEN metric IN ('log_loss', 'brier') THEN -1 ELSE 1 END;
BEGIN
    IF bayes.is_distributed(rows) THEN
        new_score := bayes.shard_score(candidate, metric, rows, recipe.options, condition);
        old_score := bayes.shard_score(live, metric, rows, recipe.options, condition);
    ELSE
        -- In one statement, both see the same rows.
        SELECT bayes.gate_score(candidate, metric, rows, recipe.options, condition, path),
               bayes.gate_score(live, metric, rows, recipe.options, condition, path) INTO new_score, old_score;
    END IF;
    metrics := jsonb_build_object('gate', jsonb_build_object('metric', metric,
        'score', bayes.exact_json(new_score), 'live_score', bayes.exact_json(old_score)));
    IF recipe.live_version IS NULL THEN
        RETURN;
    ELSIF new_score IS NULL OR old_score IS NULL THEN
        reason := format('the held-out rows give no %s', metric);
    ELSIF better * new_score < better * old_score - coalesce((gate -> 'tolerance')::float8, 0) - 1e-9 THEN
        reason := format('its %s on the held-out rows is %s, against %s for version %s', metric,
                         bayes.exact_json(new_score::float4) #>> '{}', bayes.exact_json(old_score::float4) #>> '{}',
                         recipe.live_version);
    END IF;
END $$;
COMMENT ON FUNCTION bayes.judge IS 'registry support: compares a new model with the live one';

------------------------------------------------------------------------------------------------
-- The registry: keeping models
------------------------------------------------------------------------------------------------

-- Writers take turns for each owner, not for each model, so that two jobs that change several
-- models in different orders cannot deadlock. Readers take no lock.
CREATE FUNCTION bayes.lock_model(model_name text, creating boolean) RETURNS bayes.own_models
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models;
BEGIN
    IF coalesce(model_name, '') = '' OR octet_length(model_name) > 1000 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a model''s name must have 1 to 1000 bytes',
            HINT = 'Give the name as the first argument.';
    END IF;
    PERFORM pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtextextended('bayes ' || coalesce(
        (SELECT owner FROM bayes.own_models WHERE name = model_name), CURRENT_USER), 0));
    IF creating THEN
        INSERT INTO bayes.new_models VALUES (model_name, CURRENT_USER) ON CONFLICT DO NOTHING;
    END IF;
    -- A role that may change another's models must not take a name of theirs for a free one.
    PERFORM FROM bayes.own_models WHERE name = model_name AND (owner = CURRENT_USER OR NOT creating) FOR NO KEY UPDATE;
    IF FOUND THEN
        SELECT * INTO entry FROM bayes.models WHERE name = model_name;
        RETURN entry;
    ELSIF creating OR EXISTS (SELECT FROM bayes.models WHERE name = model_name) THEN
        RAISE insufficient_privilege USING MESSAGE = format('model "%s" belongs to another role', model_name),
            HINT = 'Choose another name, or SET ROLE to its owner.';
    END IF;
    RAISE undefined_object USING MESSAGE = format('there is no model "%s"', model_name),
        HINT = 'The view bayes.models lists those that you can read.';
END $$;
COMMENT ON FUNCTION bayes.lock_model IS 'registry support: waits for the right to change a model';

CREATE FUNCTION bayes.prune(name text, keep int) RETURNS int LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
    dropped int;
BEGIN
    IF keep IS NULL OR keep < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the number of versions to keep must be 0 or more',
            HINT = 'Give 0 to keep only the live version.';
    END IF;
    DELETE FROM bayes.own_versions v WHERE v.name = entry.name AND v.version IS DISTINCT FROM entry.live_version
        AND v.version NOT IN (SELECT k.version FROM bayes.own_versions k WHERE k.name = entry.name
                              ORDER BY k.version DESC LIMIT keep);
    GET DIAGNOSTICS dropped = ROW_COUNT;
    RETURN dropped;
END $$;
COMMENT ON FUNCTION bayes.prune IS 'drops all versions but the live one and the newest few';

-- The entry must be locked. With a reason, the version is kept but does not go live.
CREATE FUNCTION bayes.add_version(entry bayes.own_models, model bayes.model, started timestamptz,
    gate_metrics jsonb, reason text) RETURNS int LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    version int := entry.last_version + 1;
    summary jsonb := jsonb_strip_nulls(bayes.exact_json(bayes.summary(model)));
    metrics jsonb := summary - '{kind,target,rows}'::text[] || coalesce(gate_metrics, '{}');
BEGIN
    INSERT INTO bayes.own_versions VALUES (entry.name, version, clock_timestamp(), entry.source, entry.method,
        entry.options, (summary -> 'rows')::bigint, metrics, model);
    UPDATE bayes.own_models SET last_version = version,
        live_version = CASE WHEN reason IS NULL THEN version ELSE entry.live_version END WHERE name = entry.name;
    INSERT INTO bayes.new_runs VALUES (entry.name, started, clock_timestamp() - started,
        CASE WHEN reason IS NULL THEN 'promoted' ELSE 'rejected' END, version, (summary -> 'rows')::bigint, metrics, reason);
    IF reason IS NOT NULL THEN
        RAISE WARNING 'version % of model "%" was not promoted: %', version, entry.name, reason
            USING HINT = 'To use it anyway, call bayes.promote.';
    END IF;
    IF entry.options ? 'keep' THEN
        PERFORM bayes.prune(entry.name, (entry.options -> 'keep')::int);
    END IF;
    RETURN version;
END $$;
COMMENT ON FUNCTION bayes.add_version IS 'registry support: stores a version and its run';

CREATE FUNCTION bayes.load(name text, version int DEFAULT NULL) RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_load' LANGUAGE c STABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION bayes.load IS 'the live version of a model, or a given one';

-- The entry must be locked.
CREATE FUNCTION bayes.run_recipe(recipe bayes.own_models, warm boolean, path text) RETURNS int
    LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    started timestamptz := clock_timestamp();
    options jsonb := bayes.learner_options(recipe.method, recipe.options);
    live bayes.model;
    source regclass;
    condition text;
    parts bayes.own_parts[];
    model bayes.model;
    metrics jsonb;
    reason text;
BEGIN
    IF recipe.method IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('model "%s" has no recipe', recipe.name),
            HINT = 'It was stored by bayes.save. Call bayes.train to give it one.';
    END IF;
    -- Otherwise an owner could have a stronger role read a table for them.
    IF recipe.owner <> CURRENT_USER THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('only role "%s" can train model "%s"', recipe.owner, recipe.name),
            HINT = 'SET ROLE to its owner, with whose rights the source must be read.';
    END IF;
    source := to_regclass(recipe.source);
    IF source IS NULL THEN
        RAISE undefined_table USING MESSAGE = format('the source %s of model "%s" no longer exists', recipe.source, recipe.name),
            HINT = 'Call bayes.train with its new name.';
    END IF;
    condition := format('NOT (%s)', bayes.held_out(source, recipe.options -> 'gate'));
    IF recipe.live_version IS NOT NULL THEN
        live := bayes.load(recipe.name);
    END IF;
    IF warm AND live.kind = recipe.method AND recipe.method IN ('em', 'latent_class', 'hmm', 'markov_mixture')
        AND recipe.options -> 'warm_start' IS DISTINCT FROM 'false' THEN
        options := options || jsonb_build_object('init', bayes.exact_json(live) - 'meta');
    END IF;

    IF recipe.options ? 'incremental' THEN
        parts := bayes.updated_parts(recipe, source, condition, path);
        model := (SELECT coalesce(bayes.merge(p.model), bayes.fit(bayes.merge(p.counts))) FROM unnest(parts) p);
    ELSE
        model := bayes.learn(source, recipe.method, options, condition, path);
    END IF;
    IF model.format IS NULL THEN
        RAISE data_exception USING MESSAGE = format('%s has no rows to learn model "%s" from', source, recipe.name),
            HINT = 'Rows without a target or weight, and those hidden by row-level security, do not count.';
    END IF;

    IF recipe.options ? 'gate' THEN
        SELECT * INTO metrics, reason FROM bayes.judge(recipe, source, model, CASE WHEN live.format IS NOT NULL THEN live END, path);
    END IF;
    -- The rows of a rejected run are read again by the next, after they may have been mended.
    IF reason IS NULL THEN
        DELETE FROM bayes.own_parts WHERE name = recipe.name;
        INSERT INTO bayes.own_parts SELECT * FROM unnest(parts);
    END IF;
    RETURN bayes.add_version(recipe, model, started, metrics, reason);
END $$;
COMMENT ON FUNCTION bayes.run_recipe IS 'registry support: learns, judges and stores a version';

CREATE FUNCTION bayes.store_recipe(name text, source regclass, method text, target text, options jsonb, holdout regclass)
    RETURNS bayes.own_models LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    recipe bayes.own_models := bayes.lock_model(name, true);
BEGIN
    IF source IS NULL OR method IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'the source and the method must not be NULL',
            HINT = 'For example: bayes.train(''vote'', ''survey'', ''tan'', ''vote'').';
    END IF;
    recipe.source := bayes.full_name(source);
    recipe.method := method;
    recipe.options := coalesce(options, '{}') || jsonb_strip_nulls(jsonb_build_object('target', target));
    IF holdout IS NOT NULL THEN
        recipe.options := jsonb_set(recipe.options, '{gate,holdout}', to_jsonb(bayes.full_name(holdout)));
    END IF;
    UPDATE bayes.own_models m SET source = recipe.source, method = recipe.method, options = recipe.options
    WHERE m.name = recipe.name;
    DELETE FROM bayes.own_parts p WHERE p.name = recipe.name;
    RETURN recipe;
END $$;
COMMENT ON FUNCTION bayes.store_recipe IS 'registry support: locks a model, new or not, and replaces its recipe';

CREATE FUNCTION bayes.train(name text, source regclass, method text, target text DEFAULT NULL,
    options jsonb DEFAULT '{}') RETURNS int LANGUAGE sql
    RETURN bayes.run_recipe(
        bayes.store_recipe(name, source, method, target, options, (options -> 'gate' ->> 'holdout')::regclass),
        false, current_setting('search_path'));
COMMENT ON FUNCTION bayes.train IS 'stores a recipe, and trains a new version by it';

CREATE FUNCTION bayes.retrain(name text) RETURNS int LANGUAGE sql
    RETURN bayes.run_recipe(bayes.lock_model(name, false), true, current_setting('search_path'));
COMMENT ON FUNCTION bayes.retrain IS 'trains a new version by the stored recipe';

-- An error undoes everything that its transaction wrote, so only a procedure can record one.
-- One that commits cannot have a SET clause.
CREATE PROCEDURE bayes.run(name text) LANGUAGE plpgsql AS $$
DECLARE
    started pg_catalog.timestamptz := pg_catalog.clock_timestamp();
    code pg_catalog.text;
    message pg_catalog.text;
    hint pg_catalog.text;
BEGIN
    BEGIN
        PERFORM bayes.retrain(name);
        RETURN;
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT, hint = PG_EXCEPTION_HINT;
    END;
    INSERT INTO bayes.new_runs (name, started, duration, outcome, reason)
        SELECT m.name, started, pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) started, 'failed', message
        FROM bayes.own_models m WHERE m.name OPERATOR(pg_catalog.=) run.name;
    COMMIT;
    RAISE USING ERRCODE = code, MESSAGE = message,
        HINT = CASE WHEN hint OPERATOR(pg_catalog.<>) '' THEN hint ELSE 'The live version is unchanged.' END;
END $$;
COMMENT ON PROCEDURE bayes.run IS 'retrains, and records a failure in bayes.runs before raising it';

CREATE FUNCTION bayes.save(name text, model bayes.model) RETURNS int LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, true);
BEGIN
    IF model.format IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('the model to save as "%s" is NULL', name),
            HINT = 'A learner gives NULL when it has no rows.';
    END IF;
    -- The version did not come from the recipe, which stays.
    entry.source := NULL;
    entry.method := NULL;
    entry.options := NULL;
    RETURN bayes.add_version(entry, model, clock_timestamp(), NULL, NULL);
END $$;
COMMENT ON FUNCTION bayes.save IS 'stores a model as a new live version';

CREATE FUNCTION bayes.promote(name text, version int) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    PERFORM bayes.load(name, coalesce(version, 0));
    UPDATE bayes.own_models m SET live_version = version WHERE m.name = entry.name;
END $$;
COMMENT ON FUNCTION bayes.promote IS 'makes a kept version the live one';

CREATE FUNCTION bayes.drop_model(name text) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    DELETE FROM bayes.own_models m WHERE m.name = entry.name;
END $$;
COMMENT ON FUNCTION bayes.drop_model IS 'drops a model with its versions and runs';

CREATE FUNCTION bayes.revoke_read(name text, role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    -- The name of a dropped role can be revoked; a misspelt one must not seem to have been.
    IF (role = ANY (entry.readers)) IS NOT TRUE THEN
        RAISE WARNING 'role "%" has not been granted model "%"', role, name
            USING HINT = 'The view bayes.models lists its readers.';
    END IF;
    UPDATE bayes.own_models m SET readers = array_remove(entry.readers, role) WHERE m.name = entry.name;
END $$;
COMMENT ON FUNCTION bayes.revoke_read IS 'takes back bayes.grant_read';

CREATE FUNCTION bayes.grant_read(name text, role name) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entry bayes.own_models := bayes.lock_model(name, false);
BEGIN
    IF role IS DISTINCT FROM 'public' AND NOT EXISTS (SELECT FROM pg_catalog.pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING MESSAGE = format('there is no role "%s"', role),
            HINT = 'Give its exact name, or public for everyone.';
    END IF;
    UPDATE bayes.own_models m SET readers = array_remove(entry.readers, role) || role WHERE m.name = entry.name;
END $$;
COMMENT ON FUNCTION bayes.grant_read IS 'lets a role, or public, load a model';
