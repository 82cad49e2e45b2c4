-- What holds for every learner: row order, workers, merging and round trips change nothing, and
-- probabilities sum to one.
\i sql/include/begin.sql
\i sql/include/recipes.sql

-- A new learner needs a recipe.
SELECT count(DISTINCT proname) AS learners, array_agg(proname) FILTER (WHERE method IS NULL) AS without_recipe
FROM pg_aggregate JOIN pg_proc ON oid = aggfnoid LEFT JOIN recipes ON method = proname
WHERE aggfinalfn IN ('bayes.model_final'::regproc, 'bayes.counts_final'::regproc) AND proname <> 'merge';

CREATE TABLE learnt AS
SELECT recipe, model_of(r) AS model, rows_of(format('SELECT %s AS value FROM mixed r', call_of(r))) AS whole FROM recipes r;

-- Many pages, read slowly enough for every worker to get some.
CREATE TABLE spread (LIKE mixed) WITH (fillfactor = 10, parallel_workers = 4);
INSERT INTO spread SELECT * FROM mixed ORDER BY y DESC, mood;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
CREATE FUNCTION by_workers(call text, workers int) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
  answer jsonb;
BEGIN
  PERFORM set_config('max_parallel_workers_per_gather', workers::text, true);
  EXECUTE format('EXPLAIN (ANALYZE, FORMAT JSON) CREATE TABLE result AS SELECT %s AS value FROM spread r
                  WHERE id %% 12 > 0 OR pg_sleep(0.002) IS NOT NULL', call) INTO plan;
  answer := rows_of('TABLE result');
  DROP TABLE result;
  RETURN CASE WHEN workers = 0 OR plan @? '$.**."Workers Launched" ? (@ > 0)' THEN answer END;
END $$;

CREATE FUNCTION shuffled(r recipes, seed text) RETURNS jsonb RETURN rows_of(
  format('SELECT %s AS value FROM (SELECT * FROM mixed ORDER BY uniform(%L, id)) r', call_of(r), seed));
CREATE FUNCTION merged(r recipes, parts int) RETURNS jsonb RETURN rows_of(
  format('SELECT bayes.merge(part) AS value FROM (SELECT %s AS part FROM mixed r GROUP BY pick(''part'', id, %s)) p', call_of(r), parts));

-- Workers use the database's encoding, whatever the client's.
SET client_encoding = LATIN1;
SELECT recipe, compare(shuffled(r, 'one'), whole) AS shuffled, compare(shuffled(r, 'two'), whole) AS again,
       compare(by_workers(call_of(r), 2), whole) AS two_workers, compare(by_workers(call_of(r), 4), whole) AS four,
       CASE WHEN merges THEN compare(merged(r, 2), whole) END AS two_parts,
       CASE WHEN merges THEN compare(merged(r, 12), whole) END AS twelve
FROM recipes r JOIN learnt USING (recipe) ORDER BY recipe COLLATE "C";
SELECT aggregate, compare(by_workers(call, 3), by_workers(call, 0))
FROM learnt, unnest('{expected_counts,evaluate,curves}'::text[]) aggregate, format('bayes.%s(%L, r)', aggregate, model) call
WHERE recipe = 'tan' ORDER BY 1;
RESET client_encoding;

-- Text and binary forms keep every bit, for each stored type.
CREATE TABLE stored AS
SELECT recipe, model, NULL::bayes.counts AS counts, NULL::bayes.expectation AS expectation FROM learnt
UNION ALL
SELECT 'others', (SELECT bayes.average(ARRAY[model, model]) FROM learnt WHERE recipe = 'network'),
       bayes.pair_counts(r, (SELECT options FROM recipes WHERE recipe = 'pair_counts')),
       bayes.expected_counts((SELECT model FROM learnt WHERE recipe = 'em'), r) FROM mixed r;
CREATE TABLE copied (LIKE stored);
\copy stored TO 'results/stored.copy'
\copy copied FROM 'results/stored.copy'
\copy stored TO 'results/stored.copy' (FORMAT binary)
\copy copied FROM 'results/stored.copy' (FORMAT binary)
SELECT count(*) AS copies, count(*) FILTER (WHERE record_send(c) = record_send(s)) AS same_bits,
       count(*) FILTER (WHERE bayes.log_likelihood(c.model, r) = bayes.log_likelihood(s.model, r)) AS same_score
FROM copied c JOIN stored s USING (recipe), (SELECT * FROM mixed r WHERE r IS NOT NULL ORDER BY id LIMIT 1) r;

-- docs/storage.md names every kind and meta key that is written.
\set manual `cat docs/storage.md`
SELECT count(DISTINCT word) > 50 AS checked, array_agg(DISTINCT word) FILTER (WHERE strpos(:'manual', '`' || word || '`') = 0) AS undocumented
FROM stored s, jsonb_path_query(to_jsonb(s), 'strict $.** ? (exists (@.meta))') part,
     LATERAL (SELECT jsonb_object_keys(part -> 'meta') UNION SELECT part ->> 'kind') w (word);

-- Each distribution sums to one: in the tables, and in the answers for each row.
CREATE VIEW distributions (recipe, source, total, least) AS
SELECT recipe, 'tables', sum(probability), min(probability) FROM stored, bayes.tables(model)
WHERE (model).kind NOT IN ('markov_network', 'linear', 'average', 'classifier', 'logistic') AND state IS NOT NULL AND variable <> 'ticks'
GROUP BY recipe, variable, given
UNION ALL
SELECT recipe, 'predict_proba', sum(value::float8), min(value::float8) FROM stored, mixed r, jsonb_each(bayes.predict_proba(model, r))
WHERE recipe NOT IN ('linear', 'hmm gaussian', 'chow_liu', 'learn_network', 'em gradient', 'em mean field', 'rake')
GROUP BY recipe, id
UNION ALL
SELECT recipe, 'posterior', sum(probability), min(probability) FROM stored, mixed r, bayes.posterior(model, r)
WHERE (model).kind NOT IN ('linear', 'hmm', 'markov_mixture', 'average') AND state IS NOT NULL AND variable <> 'ticks'
GROUP BY recipe, id, variable
UNION ALL
SELECT recipe, 'state_posteriors', sum(probability), min(probability) FROM stored, mixed r, bayes.state_posteriors(model, r)
WHERE (model).kind = 'hmm' GROUP BY recipe, id, step;
SELECT source, count(DISTINCT recipe) AS recipes, count(*) > 100 AS many,
       array_agg(DISTINCT recipe) FILTER (WHERE (near(total, 1, 1e-12) AND least >= 0) IS NOT TRUE) AS faulty
FROM distributions GROUP BY 1 ORDER BY source COLLATE "C";

\i sql/include/end.sql
