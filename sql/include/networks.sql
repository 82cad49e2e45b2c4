\set ECHO none
-- Random discrete networks, and their probabilities by brute force.

-- Nodes v1 to vn, with two or three states and up to three parents. "zeros" is the chance that a
-- cell other than the first of its row is impossible.
CREATE FUNCTION random_network(seed int, n int, zeros float8 DEFAULT 0) RETURNS bayes.node[]
IMMUTABLE LANGUAGE sql AS $$
  WITH variable AS (
    SELECT v, 'v' || v AS name, 2 + pick('size' || seed, v, 2) AS size, seed || '/' || v AS stream
    FROM generate_series(1, n) v)
  SELECT array_agg(bayes.cpt(name, ('{a,b,c}'::text[])[:size], parents, ARRAY(
      SELECT mass / sum(mass) OVER (PARTITION BY cell / size)
      FROM generate_series(0, size * configurations - 1) cell, LATERAL (
        SELECT CASE WHEN cell % size > 0 AND uniform('zero' || stream, cell) < zeros THEN 0
                    ELSE 0.05 + uniform('mass' || stream, cell) ^ 2 END) m (mass)
      ORDER BY cell)) ORDER BY v)
  FROM variable child, LATERAL (
    SELECT coalesce(array_agg(name), '{}'), coalesce(round(exp(sum(ln(size))))::int, 1)
    FROM (SELECT * FROM variable WHERE v < child.v AND uniform('edge' || child.stream, v) < 0.6
          ORDER BY uniform('rank' || child.stream, v) LIMIT 3) chosen) p (parents, configurations)
$$;

-- Each cell of each table: its place in the flat array, and the states that select it.
CREATE FUNCTION cells(nodes bayes.node[])
RETURNS TABLE (variable text, place int, given jsonb, state text, probability float8)
IMMUTABLE LANGUAGE sql AS $$
  WITH RECURSIVE configuration (name, remaining, number, given) AS (
    SELECT name, parents, 0, '{}'::jsonb FROM unnest(nodes)
    UNION ALL
    SELECT c.name, remaining[2:], number * cardinality(p.states) + i - 1,
           given || jsonb_build_object(p.name, p.states[i])
    FROM configuration c JOIN unnest(nodes) p ON p.name = remaining[1],
         generate_subscripts(p.states, 1) i)
  SELECT name, place, given, states[i], params[place]
  FROM configuration JOIN unnest(nodes) USING (name), generate_subscripts(states, 1) i,
       LATERAL (SELECT number * cardinality(states) + i) p (place)
  WHERE remaining = '{}'
$$;

-- Every joint state, as an object from name to label, with its probability. Vanishing products
-- become 0, since the server raises an error on underflow.
CREATE FUNCTION joint(nodes bayes.node[]) RETURNS TABLE (world jsonb, p float8)
IMMUTABLE LANGUAGE sql AS $$
  WITH RECURSIVE cell AS MATERIALIZED (
    SELECT variable, given || jsonb_build_object(variable, state) AS fixes, probability
    FROM cells(nodes)),
  product (done, world, p) AS (
    SELECT 0, '{}'::jsonb, 1::float8
    UNION ALL
    SELECT done + 1, world || fixes, CASE WHEN least(p, probability) > 1e-150 THEN p * probability ELSE 0 END
    FROM product JOIN cell ON variable = (nodes[done + 1]).name AND world || fixes @> world)
  SELECT world, p FROM product WHERE done = cardinality(nodes)
$$;

-- An object with each key removed by chance.
CREATE FUNCTION with_gaps(world jsonb, chance float8, i bigint) RETURNS jsonb IMMUTABLE
RETURN world - ARRAY(SELECT key FROM jsonb_object_keys(world) key
                     WHERE uniform('gap' || key, i) < chance);

-- Independent draws from a network.
CREATE FUNCTION draws(nodes bayes.node[], n int) RETURNS TABLE (i int, world jsonb)
IMMUTABLE LANGUAGE sql AS $$
  WITH ladder AS (
    SELECT array_agg(world ORDER BY below) AS worlds, array_agg(below ORDER BY below) AS steps
    FROM (SELECT world, sum(p) OVER (ORDER BY world::text) - p AS below
          FROM joint(nodes) WHERE p > 0) j)
  SELECT i, worlds[width_bucket(uniform('draw', i), steps)] FROM ladder, generate_series(1, n) i
$$;
\set ECHO all
