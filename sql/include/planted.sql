-- Two classes, of 60% and 40%. Items a to e are true in 80% of the first and 25% of the second, and x has
-- means of 0 and 2. Each sample has 40 clusters, whose mix of classes varies; "w" depends on nothing.
CREATE FUNCTION planted(sample int, n int, spread float8 DEFAULT 0)
RETURNS TABLE (psu int, stratum int, w float8, z int, a boolean, b boolean, c boolean, d boolean, e boolean, x float8)
LANGUAGE sql AS $$
  SELECT i % 40, i % 4, 0.2 + 3 * uniform('w', id) ^ 2, z, uniform('a', id) < p, uniform('b', id) < p, uniform('c', id) < p,
         uniform('d', id) < p, uniform('e', id) < p, 2 * (z - 1) + normal('x', id)
  FROM generate_series(1, n) i, LATERAL (SELECT 100000 * sample + i AS id) key,
       LATERAL (SELECT 1 + (uniform('z', id) < 0.4 + spread * (2 * uniform('psu', 100 * sample + i % 40) - 1))::int AS z OFFSET 0) class,
       LATERAL (SELECT CASE z WHEN 1 THEN 0.8 ELSE 0.25 END AS p) chance $$;
