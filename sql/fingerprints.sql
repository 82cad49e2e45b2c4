-- A large model is told from another by its fingerprint, and never keeps that of one that it was made from.
\i sql/include/begin.sql

-- Models of one size that differ in a few bytes, far from their end: each gives its own number.
CREATE FUNCTION numbered(k int) RETURNS bayes.model RETURN (
  SELECT bayes.assemble(n, 'coin') FROM unnest(ARRAY[
    bayes.cpt('coin', '{h,t}', '{}', ARRAY[k / 16.0, 1 - k / 16.0]),
    bayes.cpt('padding', ARRAY(SELECT md5(i::text) FROM generate_series(1, 256) i), '{}',
              array_fill(1::float8 / 256, ARRAY[256]))]) n);
CREATE FUNCTION restored(k int) RETURNS bayes.model RETURN numbered(k)::text::bayes.model;
CREATE TABLE turns AS SELECT i FROM generate_series(1, 60) i;
SELECT pg_column_size(numbered(1)) > 8192 AS large;

WITH m AS MATERIALIZED (SELECT k, CASE WHEN k < 4 THEN numbered(k) ELSE restored(k) END AS model FROM generate_series(0, 6) k)
SELECT agree(i::text, 16 * bayes.probability(model, '{}', 'h'), k) AS cte FROM turns JOIN m ON k = i % 7;
SELECT agree(i::text, 16 * bayes.probability(numbered(i % 7), '{}', 'h'), i % 7) AS computed FROM turns;

-- One call, in a loop that changes its variable in each way. Step k must give k, which the expression writes twice.
CREATE FUNCTION in_loop(steps int) RETURNS TABLE (expression int, query int, by_cursor int) LANGUAGE plpgsql AS $$
DECLARE
  m bayes.model;
  other bayes.model;
BEGIN
  FOR k IN 1 .. steps LOOP
    CASE k
      WHEN 1 THEN m := numbered(1);
      WHEN 2 THEN m := restored(2);
      WHEN 3 THEN m := restored(0); m := restored(3);  -- perhaps at the address of the second
      WHEN 4 THEN m.nodes := (numbered(4)).nodes;
      WHEN 5 THEN SELECT * INTO m FROM numbered(5);
      WHEN 6 THEN other := m; other.nodes[1] := (numbered(6)).nodes[1]; m := other;
      WHEN 7 THEN m := jsonb_populate_record(numbered(0), to_jsonb(numbered(7)) - 'meta');
      WHEN 8 THEN m := numbered(0); m.nodes[1].params := '{0.5,0.5}';
    END CASE;
    expression := 0;
    FOR again IN 1 .. 2 LOOP
      expression := 10 * expression + 16 * bayes.probability(m, '{}', 'h');
    END LOOP;
    SELECT avg(16 * bayes.probability(m, jsonb_build_object('padding', md5(i::text)), 'h')) INTO query FROM turns;
    FOR by_cursor IN SELECT 16 * bayes.probability(m, jsonb_build_object('padding', md5(i::text)), 'h') FROM turns WHERE i = 1 LOOP
      RETURN NEXT;
    END LOOP;
  END LOOP;
END $$;
SET plan_cache_mode = force_generic_plan;
SELECT * FROM in_loop(8);
RESET plan_cache_mode;
SET bayes.enable_shortcuts = off;
SELECT array_agg(expression) AS plain FROM in_loop(8);
RESET bayes.enable_shortcuts;

-- Stored whole, and then edited in place.
CREATE TABLE stored (k int, model bayes.model);
ALTER TABLE stored ALTER model SET STORAGE EXTERNAL;
INSERT INTO stored SELECT k, numbered(0) FROM generate_series(1, 3) k;
UPDATE stored SET model.nodes = (numbered(k)).nodes;
CREATE FUNCTION heads(model bayes.model) RETURNS int LANGUAGE plpgsql
AS $$BEGIN RETURN 16 * bayes.probability(model, '{}', 'h'); END$$;
SELECT k, heads(model) FROM stored ORDER BY k;

-- Aggregates that take one model still refuse two, and accept one in two forms.
CREATE TABLE flips AS SELECT i, 'h' AS coin, md5(i::text) AS padding FROM turns;
SELECT error_of($$SELECT bayes.shift(numbered(1 + i % 2), f) FROM flips f$$);
SELECT bayes.shift(CASE WHEN i % 2 = 0 THEN numbered(1) ELSE restored(1) END, f) IS NOT NULL AS accepted FROM flips f;
SELECT error_of($$SELECT bayes.expected_counts(numbered(1 + i % 2), f) FROM flips f$$);
SELECT bayes.expected_counts(CASE WHEN i % 2 = 0 THEN numbered(1) ELSE restored(1) END, f) IS NOT NULL AS accepted FROM flips f;
CREATE TABLE items AS SELECT i, pick('g', i, 2)::text AS g, (i % 2)::text AS a, (i % 2 + pick('b', i, 2))::text AS b,
  (i % 2 + pick('c', i, 2))::text AS c FROM turns;
SET client_min_messages = error;
CREATE FUNCTION classes(alpha float8) RETURNS bayes.model RETURN (
  SELECT bayes.latent_class(r, 2, jsonb_build_object('columns', '{a,b,c}'::text[], 'alpha', alpha, 'intervals', false, 'restarts', 1,
    'states', jsonb_build_object('a', ARRAY(SELECT generate_series(0, 150)::text)))) FROM items r);
CREATE FUNCTION profiled(one bayes.model, other bayes.model) RETURNS boolean LANGUAGE sql AS $$
  SELECT bayes.profile(CASE WHEN i % 2 = 0 THEN one ELSE other END, r, '{"columns": ["g"]}') IS NOT NULL FROM items r$$;
SELECT pg_column_size(classes(0.01)) > 4096 AS large, profiled(classes(0.01), classes(0.01)::text::bayes.model) AS accepted;
SELECT error_of('SELECT profiled(classes(0.01), classes(0.02))');

-- A learner skips comparing only arguments that are constant.
SELECT error_of($$SELECT bayes.naive_bayes(f, 'coin', jsonb_build_object('alpha', i)) FROM flips f$$);
SELECT error_of($$SELECT bayes.naive_bayes(f, 'coin', jsonb_build_object('alpha', i)) OVER () FROM flips f$$);

-- Each scan has its own options: in a class, 30 heads and no tails give tails alpha / (30 + 2 alpha).
CREATE TABLE halves AS SELECT (i % 2)::text AS y, coin FROM flips;
SELECT agree(alpha::text, (SELECT (node(bayes.naive_bayes(h, 'y', options), 'coin')).params[2] FROM halves h), alpha / (30.0 + 2 * alpha))
FROM (SELECT alpha, jsonb_build_object('alpha', alpha, 'states', '{"coin": ["h", "t"]}'::jsonb) AS options
      FROM generate_series(1, 4) alpha OFFSET 0) o;

\i sql/include/end.sql
