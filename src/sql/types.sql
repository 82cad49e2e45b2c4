-- The stored types. Their fields are frozen, because a dump stops restoring once a type gains one.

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

CREATE TYPE bayes.expectation AS (model bayes.model, log_likelihood float8, meta jsonb);
COMMENT ON TYPE bayes.expectation IS 'a model with the counts that it expects of some rows';
