\echo Use "CREATE EXTENSION bayes" to load this file. \quit

GRANT USAGE ON SCHEMA bayes TO PUBLIC;

-- Functions that read rows are STABLE, not IMMUTABLE: an enum's labels and a table's primary key
-- come from the catalog.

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

CREATE AGGREGATE bayes.merge(bayes.model) (SFUNC = bayes.merge_step, STYPE = internal,
    SSPACE = 32768, FINALFUNC = bayes.model_final, COMBINEFUNC = bayes.learn_combine,
    SERIALFUNC = bayes.learn_serialize, DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge(bayes.model) IS 'the model that one pass over all the parts'' rows gives';

CREATE FUNCTION bayes.merge_step(internal, bayes.counts) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_merge_counts_step' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_step(internal, bayes.counts) IS 'aggregate support: adds counts';

CREATE AGGREGATE bayes.merge(bayes.counts) (SFUNC = bayes.merge_step, STYPE = internal,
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

CREATE FUNCTION bayes.em_tables(source regclass, structure jsonb, options jsonb DEFAULT '{}')
    RETURNS SETOF bayes.node LANGUAGE plpgsql STABLE STRICT ROWS 50 AS $$
DECLARE
    fitted record;
BEGIN
    EXECUTE pg_catalog.format('SELECT bayes.em(source.*, $1, $2) AS model FROM %s source', source)
        INTO fitted USING structure, options;
    RETURN QUERY SELECT * FROM pg_catalog.unnest((fitted.model).nodes);
END $$;
COMMENT ON FUNCTION bayes.em_tables IS 'the tables that bayes.em learns from a table or view';

CREATE FUNCTION bayes.compare_classes(source regclass, min_k int, max_k int, options jsonb DEFAULT '{}')
    RETURNS TABLE (k int, log_likelihood float8, parameters bigint, aic float8, bic float8,
        adjusted_bic float8, entropy float8, smallest_class float8, starts_at_best int,
        converged boolean)
    LANGUAGE plpgsql STABLE STRICT ROWS 10 AS $$
BEGIN
    IF NOT (min_k BETWEEN 1 AND max_k AND max_k <= 1000) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'the numbers of classes must run from low to high, between 1 and 1000',
            HINT = 'For example: bayes.compare_classes(''survey'', 1, 6).';
    END IF;
    FOR classes IN min_k..max_k LOOP
        RETURN QUERY EXECUTE pg_catalog.format('SELECT $1, log_likelihood, parameters, aic, bic, adjusted_bic,
                entropy, smallest_class, starts_at_best, converged
            FROM bayes.summary((SELECT bayes.latent_class(source.*, $1, $2) FROM %s source))', source)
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
    AS 'MODULE_PATHNAME', 'bayes_scoring_support' LANGUAGE c STRICT;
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
-- Exchange with other tools
------------------------------------------------------------------------------------------------

CREATE FUNCTION bayes.import(content text, format text, options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_import' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION bayes.import IS 'the network in the text of a BIF or XMLBIF file';

CREATE FUNCTION bayes.export(model bayes.model, format text, options jsonb DEFAULT '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_export' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION bayes.export IS 'a model in a format that other tools read';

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

CREATE FUNCTION bayes.tables(model bayes.model)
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

CREATE FUNCTION bayes.members(average bayes.model)
    RETURNS TABLE (member int, weight float8, model bayes.model)
    AS 'MODULE_PATHNAME', 'bayes_members' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE ROWS 5;
COMMENT ON FUNCTION bayes.members IS 'the models of an average, with their weights';
