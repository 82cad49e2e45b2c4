-- Models of sequences.

CREATE OR REPLACE FUNCTION bayes.hmm_step(internal, steps anyelement, k int)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.hmm_step(internal, anyelement, int) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.hmm(steps anyelement, k int) (
    SFUNC = bayes.hmm_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.hmm(anyelement, int)
    IS 'a hidden Markov model with k states, from one sequence a row';

CREATE OR REPLACE FUNCTION bayes.hmm_step(internal, steps anyelement, k int, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.hmm_step(internal, anyelement, int, jsonb) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.hmm(steps anyelement, k int, options jsonb) (
    SFUNC = bayes.hmm_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.hmm(anyelement, int, jsonb)
    IS 'a hidden Markov model with k states, from one sequence a row';

CREATE OR REPLACE FUNCTION bayes.markov_mixture_step(internal, steps anyelement, k int)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.markov_mixture_step(internal, anyelement, int) IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.markov_mixture(steps anyelement, k int) (
    SFUNC = bayes.markov_mixture_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.markov_mixture(anyelement, int)
    IS 'a mixture of k Markov chains, from one sequence a row';

CREATE OR REPLACE FUNCTION bayes.markov_mixture_step(internal, steps anyelement, k int, options jsonb)
    RETURNS internal AS 'MODULE_PATHNAME', 'bayes_learn_step' LANGUAGE c STABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION bayes.markov_mixture_step(internal, anyelement, int, jsonb)
    IS 'aggregate support: reads a row';

CREATE OR REPLACE AGGREGATE bayes.markov_mixture(steps anyelement, k int, options jsonb) (
    SFUNC = bayes.markov_mixture_step, STYPE = internal, SSPACE = 32768, FINALFUNC = bayes.model_final,
    PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.markov_mixture(anyelement, int, jsonb)
    IS 'a mixture of k Markov chains, from one sequence a row';
