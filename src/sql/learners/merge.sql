-- Models and counts of parts of the rows, added up.

CREATE OR REPLACE FUNCTION bayes.merge_step(internal, bayes.model) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_merge_model_step' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_step(internal, bayes.model) IS 'aggregate support: adds a model';

CREATE OR REPLACE AGGREGATE bayes.merge(model bayes.model) (SFUNC = bayes.merge_step, STYPE = internal,
    SSPACE = 32768, FINALFUNC = bayes.model_final, COMBINEFUNC = bayes.learn_combine,
    SERIALFUNC = bayes.learn_serialize, DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge(bayes.model) IS 'the model that one pass over all the parts'' rows gives';

CREATE OR REPLACE FUNCTION bayes.merge_step(internal, bayes.counts) RETURNS internal
    AS 'MODULE_PATHNAME', 'bayes_merge_counts_step' LANGUAGE c STABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION bayes.merge_step(internal, bayes.counts) IS 'aggregate support: adds counts';

CREATE OR REPLACE AGGREGATE bayes.merge(counts bayes.counts) (SFUNC = bayes.merge_step, STYPE = internal,
    SSPACE = 32768, FINALFUNC = bayes.counts_final, COMBINEFUNC = bayes.learn_combine,
    SERIALFUNC = bayes.learn_serialize, DESERIALFUNC = bayes.learn_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE bayes.merge(bayes.counts) IS 'the counts that one pass over all the parts'' rows gives';
