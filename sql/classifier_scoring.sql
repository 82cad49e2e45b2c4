-- A classifier walks its trees for the first rows of a query, and uses leaf masks for the rest.
\i sql/include/begin.sql
SET client_min_messages = warning;

-- Every kind of input: states and numbers with and without gaps, a bag, and too many states to split.
CREATE TABLE inputs AS
SELECT i, pick('a', i, 4)::text AS a, nullif(pick('b', i, 5), 4)::text AS b, uniform('x', i) AS x,
       array_remove(ARRAY['p' || pick('p', i, 3), 'q' || pick('q', i, 2)], 'p0') AS items,
       CASE WHEN pick('gap', i, 6) > 0 THEN normal('z', i) END AS z, 's' || i % 300 AS many,
       (pick('c', i, 10) = 0)::text AS c
FROM generate_series(1, 900) i;
CREATE TABLE answers AS
SELECT n, inputs.*,
       'k' || (a::int * 3 + coalesce(b::int, 7) + (x > 0.37)::int * 5 + coalesce(z > x, true)::int
               + (c = 'true' AND 'q1' = ANY (items))::int) % n AS y
FROM inputs, unnest('{2,3,4,10,13}'::int[]) n;
CREATE TABLE models AS
SELECT n, bayes.classifier(t, 'y', '{"exclude": ["n", "i"]}') AS m FROM answers t GROUP BY n;
SELECT n AS classes, ((m).meta -> 'trees')::int > 16 AS many_trees FROM models ORDER BY n;

-- Rows to score: the first inputs in new combinations, some with a gap that training never saw.
CREATE TABLE asked AS
SELECT r.i, CASE WHEN r.i % 50 <> 1 THEN r.a END AS a, s.b, CASE WHEN r.i % 50 <> 2 THEN s.x END AS x,
       CASE WHEN r.i % 50 <> 3 THEN r.items END AS items, r.z, s.many, r.c
FROM inputs r JOIN inputs s ON s.i = r.i + 400;

CREATE TABLE scored AS
SELECT n, i, p FROM models,
       LATERAL (SELECT i, bayes.predict_proba(m, t) AS p FROM asked t OFFSET 0) s;

-- A statement of its own walks the trees, and must give the same bits.
CREATE FUNCTION alone(m bayes.model, r anyelement) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  p jsonb;
BEGIN
  EXECUTE 'SELECT bayes.predict_proba($1, $2)' INTO p USING m, r;
  RETURN p;
END $$;
SELECT n AS classes, count(*) AS compared, count(*) FILTER (WHERE p IS DISTINCT FROM alone(m, t)) AS differ
FROM scored JOIN models USING (n) JOIN asked t USING (i) WHERE i > 250 GROUP BY n ORDER BY n;

-- The parts of an explanation are found in another way, and add up to the log-odds of the top two.
SELECT agree(n || ' ' || i, ln(top[1] / top[2]), (SELECT sum(contribution) FROM bayes.explain(m, t)))
FROM scored JOIN models USING (n) JOIN asked t USING (i),
     LATERAL (SELECT ARRAY(SELECT value::float8 FROM jsonb_each(p) ORDER BY 1 DESC) AS top) r
WHERE i > 250 AND i % 50 NOT IN (1, 2, 3);

-- A gap that training never saw is an answer left out.
SELECT agree(n || ' ' || i, (p -> 'k0')::float8,
             bayes.probability(m, to_jsonb(t) - 'i' - ('{a,x,items}'::text[])[i % 50], 'k0'))
FROM scored JOIN models USING (n) JOIN asked t USING (i) WHERE i % 50 IN (1, 2, 3);

-- With no room for the masks, the trees are walked to the end.
SET bayes.max_memory = '1MB';
SELECT count(*) AS compared, count(*) FILTER (WHERE s.p IS DISTINCT FROM scored.p) AS differ
FROM models, LATERAL (SELECT i, bayes.predict_proba(m, t) AS p FROM asked t OFFSET 0) s, scored
WHERE (scored.n, scored.i) = (models.n, s.i);
RESET bayes.max_memory;
\i sql/include/end.sql
