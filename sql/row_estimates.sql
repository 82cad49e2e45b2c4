-- The planner's estimates for set-returning functions, beside the rows that they give.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE FUNCTION planned(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
  RETURN plan #>> '{0,Plan,Plan Rows}';
END $$;
CREATE FUNCTION counted(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  n bigint;
BEGIN
  EXECUTE format('SELECT count(*) FROM (%s) q', query) INTO n;
  RETURN n;
END $$;

CREATE TABLE d AS
SELECT y, (y + pick('a', i, 2)) % 3 AS a, (y + pick('b', i, 3)) % 4 AS b, pick('c', i, 2) AS c, 0 AS dropped
FROM generate_series(1, 120) i, pick('y', i, 2) y;
ALTER TABLE d DROP dropped;
CREATE TABLE split (LIKE d) PARTITION BY LIST (y);
CREATE TABLE split_0 PARTITION OF split FOR VALUES IN (0);
CREATE TABLE split_1 PARTITION OF split FOR VALUES IN (1);
INSERT INTO split TABLE d;
ANALYZE d, split_0, split_1;
CREATE VIEW v AS TABLE d;
CREATE TABLE m AS
SELECT bayes.naive_bayes(d, 'y') AS naive, bayes.tan(d, 'y') AS tan, bayes.pair_counts(d) AS counts,
       bayes.latent_class(d, 2) AS classes, bayes.classifier(d, 'y') AS classifier,
       bayes.linear(d, 'y', '{"continuous": ["y"]}') AS linear
FROM d;

-- In these calls a column of m stands for its value, as a constant.
CREATE TABLE calls AS
SELECT place, call, 'SELECT * FROM bayes.' || format(call, naive, tan, counts, classes, classifier, linear,
                                                    bayes.average(ARRAY[naive, tan])) AS query
FROM m, unnest(ARRAY[
  'sample(%2$L, 12)', 'sample(n => 3 * 4, model => %2$L)', 'imputations(NULL::d, 3)', 'imputations(NULL::split, 2)',
  $$compare('{a,b,c}', '{1,2,3}'::float8[])$$, $$compare(ARRAY['a', current_user::text], ARRAY[%1$L, %2$L]::bayes.model[])$$,
  $$compare_classes('d', 1, 2)$$, $$validate_classes('d', 1, 1)$$,
  $$cross_validate('d', 'tan', 'y', '{"folds": 3}')$$, $$em_tables('d', '{"a": ["y"], "y": []}')$$,
  $$codebook('d')$$, $$drift(%2$L, 'd')$$, $$short_form(%2$L, 'd', '{"steps": 2}')$$, $$subsets(%6$L, '{"top": 3}')$$,
  'tables(%2$L)', 'edges(%2$L)', 'labels(%2$L)', 'members(%7$L)', 'trace(%4$L)', 'related(%3$L)',
  'residuals(%4$L, %3$L)', 'chow_liu_edges(%3$L)', 'crosstab(%1$L)', 'boundary(%1$L)', 'drivers(%2$L)',
  $$explain(%2$L, '{"a": 1, "b": 1, "c": 1}')$$, 'scorecard(%1$L)', 'effects(%5$L)', 'importance(%5$L)',
  'coefficients(%6$L)', 'inclusion(%6$L)']) WITH ORDINALITY c (call, place);
SELECT split_part(call, '(', 1) AS function,
       CASE WHEN planned = counted THEN 'exact' WHEN planned / counted BETWEEN 0.5 AND 2 THEN 'within twice'
            ELSE format('%s, NOT %s', planned, counted) END AS estimate
FROM calls, planned(query), counted(query) ORDER BY place;

-- The number is used wherever the model comes from, and in the select list too.
SELECT planned('SELECT * FROM bayes.sample((SELECT tan FROM m), 10000000)') AS subquery,
       planned('SELECT bayes.sample((SELECT tan FROM m), 10000000)') AS select_list,
       planned($$SELECT * FROM bayes.sample(bayes.load('not yet saved'), 5000000000)$$) AS not_loaded;

-- What is not known at plan time leaves the declared estimate; a view is taken to have 1,000 rows.
SELECT planned('SELECT * FROM bayes.sample((SELECT tan FROM m), (SELECT 5))') AS sample,
       planned('SELECT * FROM bayes.edges((SELECT tan FROM m))') AS edges,
       planned('SELECT * FROM bayes.imputations(NULL::v, 3)') AS view;

-- Bad arguments are left for the function to refuse.
SELECT call, planned('SELECT * FROM bayes.' || call) FROM unnest(ARRAY[
  'sample((SELECT tan FROM m), -1)', 'imputations(NULL::d, NULL)', 'imputations(1, 2)', 'imputations(NULL::tally, 2)',
  'codebook(0)', 'codebook(NULL)', $$compare_classes('d', 2147483647, -2147483647)$$, $$em_tables('d', NULL)$$,
  $$cross_validate('d', 'tan', 'y', '[]')$$, $$cross_validate('d', 'tan', 'y', '{"folds": "many"}')$$,
  $$tables('(,,,,)')$$, $$tables('(1,tan,y,"{NULL,""(,,,,,,)""}",)')$$, $$trace('(,,,,)')$$, $$trace('(,,,,7)')$$]) call;

-- No function is left with the server's guess. The rows of deal come from inlining it.
SELECT array_agg(proname) AS unestimated FROM pg_proc
WHERE pronamespace IN ('bayes'::regnamespace, 'bayes_internal'::regnamespace) AND proretset AND prorows = 1000 AND prosupport = 0;

\i sql/include/end.sql
