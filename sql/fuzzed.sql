-- Inputs that "make fuzz" found fault with, cut down to what matters.
\i sql/include/begin.sql

CREATE TABLE t AS SELECT * FROM (VALUES ('no', 'p'), ('no', 'q'), ('yes', 'q'), ('yes', 'q')) v (y, a);
CREATE TABLE fit AS SELECT bayes.naive_bayes(t, 'y') AS model FROM t;
CREATE FUNCTION with_meta(more jsonb) RETURNS bayes.model
RETURN (SELECT jsonb_populate_record(model, jsonb_build_object('meta', (model).meta || more)) FROM fit);
CREATE FUNCTION refusal(query text, value anyelement) RETURNS text LANGUAGE sql
AS $$ SELECT split_part(error_of(format(query, value)), E'\n', 1) $$;

-- Serialised states. Each is sound as it stands.
SELECT bayes.evaluate_part(model, t, '{}') AS evaluation, bayes.naive_bayes_part(t, 'y', '{}') AS partial_state FROM fit, t \gset
CREATE TABLE states (query text, bytes bytea);
INSERT INTO states VALUES ('SELECT bayes.merge_evaluation(%L)', :'evaluation'),
  ($$SELECT bayes.learn_shards(format('SELECT %%L', %L), 'naive_bayes', '{"target": "y"}')$$, :'partial_state');
SELECT refusal(query, bytes) FROM states;

-- A label that is not UTF-8, or that holds a zero byte, must not reach a result or a message.
SELECT refusal(query, set_byte(bytes, position('yes' IN bytes), byte)) FROM states, unnest('{0,255}'::int[]) byte;

-- Cut short anywhere, a state is refused in the same words. An evaluation may end after any bin.
SELECT DISTINCT refusal(query, substr(bytes, 1, n)) COLLATE "C" AS refusal
FROM states, generate_series(0, least(length(bytes) - 1, CASE WHEN query ~ 'evaluation' THEN 100 END)) n ORDER BY 1;

-- A number that no integer holds is undefined.
SELECT bin FROM bayes.calibration('{"calibration": [["y", -1e201, 0, 0, 1], ["y", 4294967297, 0, 0, 1], ["y", 3, 0, 0, 1]]}');

-- What a model says of its fit is checked by every reader, not only by the one that uses it.
SELECT refusal($$SELECT bayes.predict(%L, '{}')$$, with_meta(more))
FROM unnest(ARRAY['{"ess": 1}', '{"iterations": -1e200}', '{"starts": 4294967297}']::jsonb[]) more;
SELECT refusal('SELECT bayes.summary(%L)', with_meta('{"log_likelihood": 1e400}'));

-- A figure that overflows is left out of the report.
SELECT page LIKE '%Log likelihood%' AS has_likelihood, page LIKE '%<dt>AIC%' AS has_aic
FROM bayes.report(with_meta('{"log_likelihood": -1e308}')) page;

-- Parts within the format's bounds must not add up to a model that cannot be read.
SELECT refusal('SELECT bayes.merge(m) FROM unnest(%L::bayes.model[]) m', array_fill(with_meta('{"rows": 1e18}'), ARRAY[n]))
FROM generate_series(1, 2) n;

-- An average is checked as a whole: each member must have a distribution for the same variables.
CREATE TABLE two AS
  SELECT to_jsonb(bayes.average(ARRAY[bayes.naive_bayes(r, 'y'), bayes.naive_bayes(r, 'y')])) AS average
  FROM (VALUES ('a', 1.0), ('a', 2.0), ('b', 4.0), ('b', 6.0)) r (y, f);
SELECT refusal($$SELECT bayes.expect(%L, '{}', '{"target": "f"}')$$,
               jsonb_populate_record(NULL::bayes.model, jsonb_set(average, path::text[], value::jsonb)))
FROM two, (VALUES ('{nodes,3,counts}', '[0,0,0,0,0,0]'), ('{nodes,1,counts}', '[0,0,0,0,0,0]'),
                  ('{nodes,3,meta,hidden}', 'true'), ('{meta,iterations}', '-1')) edits (path, value);

-- Nodes that are NULL count as none.
SELECT refusal('SELECT bayes.summary(%L)', jsonb_populate_record(model, jsonb_build_object('nodes', nodes)))
FROM fit, unnest(ARRAY['null', '[]']::jsonb[]) nodes;

-- A model with an item that has lost its counts is profiled as if it were exact.
CREATE TABLE rated AS
  SELECT 2 * (i % 2) + pick('a', i, 3) AS a, 2 * (i % 2) + pick('b', i, 3) AS b, 2 * (i % 2) + pick('c', i, 3) AS c, i % 4 AS outside
  FROM generate_series(1, 200) i;
SELECT bayes.profile(m, r, '{"columns": ["outside"]}') = bayes.profile(m, r, '{"columns": ["outside"], "model_error": false}') AS same
FROM (SELECT jsonb_populate_record(NULL::bayes.model, jsonb_set(to_jsonb(bayes.latent_class(r, 2,
        '{"columns": ["a", "b", "c"], "ordinal": ["*"]}')), '{nodes,0,counts}', 'null')) FROM rated r) edited (m), rated r;

-- No rows have these log likelihoods.
SELECT refusal('SELECT bayes.maximize(%L)', ROW((e).model, x, (e).meta)::bayes.expectation)
FROM (SELECT bayes.expected_counts(model, t) FROM fit, t) counted (e), unnest('{NaN,Infinity}'::float8[]) x;

-- A regression is checked by every reader too.
SELECT refusal('SELECT bayes.summary(%L)', jsonb_populate_record(m, jsonb_build_object('meta', (m).meta - 'factor')))
FROM (SELECT bayes.linear(r, 'y') AS m FROM (VALUES (1.0, 2.0), (2.0, 3.0), (3.0, 7.0)) r (x, y)) fitted;

\i sql/include/end.sql
