-- The strata, clusters and replicate weights that suggest offers, and those that it does not.
\i sql/include/begin.sql

CREATE TABLE drawn AS
SELECT i, i % 8 AS h, i / 8 % 2 AS half, i % 16 AS unit, 100 * exp(normal('w', i) / 2) AS wt, pick('y', i, 2) AS y
FROM generate_series(1, 480) i;

-- What suggest says of a view of these columns, with each list as its length. A learner must take it.
CREATE FUNCTION offered(columns text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  options jsonb;
BEGIN
  EXECUTE format('CREATE VIEW survey AS SELECT y, %s FROM drawn', columns);
  options := bayes.suggest('survey');
  PERFORM bayes.tables(bayes.learn('survey', 'naive_bayes', options || '{"target": "y"}', 'true'));
  DROP VIEW survey;
  RETURN (SELECT jsonb_object_agg(key, CASE jsonb_typeof(value) WHEN 'array' THEN to_jsonb(jsonb_array_length(value)) ELSE value END)
          FROM jsonb_each(options) WHERE key IN ('strata', 'cluster', 'replicate_weights', 'replicate_method', 'exclude'));
END $$;
CREATE FUNCTION series(stem text, n int, factor text) RETURNS text STABLE
RETURN (SELECT string_agg(format('wt * (%s) AS %I', replace(factor, '#', r::text), stem || r), ', ') FROM generate_series(1, n) r);
SET client_min_messages = error;

SELECT columns, offered(columns) FROM unnest(ARRAY[
  'wt, h AS "SDMVSTRA", half AS "SDMVPSU"', 'h AS stratum, half AS psu', 'wt, unit AS psu', 'wt, i % 40 AS cluster',
  'wt, least(i, 2) AS strata',
  -- In doubt, and so left out.
  'wt, half AS psu', 'wt, nullif(h, 0) AS stratum, half AS psu', 'wt, h AS stratum, unit AS vstrat',
  -- No design.
  'unit AS psu', 'h AS stratum', 'wt, h AS cluster', 'wt, h AS strategy']) columns;

-- The signs of a Hadamard matrix balance the half samples.
\set sign '(1 - 2 * ((bit_count((# & (h + 1))::bit(8)) + half) % 2))'
SELECT made, offered('wt, ' || columns) FROM (VALUES
  ('jackknife', series('repwt', 16, '(unit <> # - 1)::int * 16 / 15.0')),
  ('half samples', series('brr_', 16, '1 + ' || :'sign')),
  ('Fay', series('wt', 32, '1 + 0.5 * ' || :'sign')),
  ('Fay, with another coefficient', series('repwt', 16, '1 + 0.7 * ' || :'sign')),
  ('with strata', 'h AS stratum, ' || series('brr_', 16, '1 + ' || :'sign')),
  ('with clusters', 'unit AS psu, ' || series('brr_', 16, '1 + ' || :'sign')),
  ('with a gap', series('brr_', 16, '1 + nullif(i, 7) * 0 + ' || :'sign')),
  ('waves of a panel', series('weight_w', 12, '1 + 0.5 * ' || :'sign'))) v (made, columns);

\i sql/include/end.sql
