\set ECHO none
-- A small survey with gaps, and a way to run every learner on it.

-- y is the class; a to e are categorical and depend on each other; x and z are measurements.
CREATE FUNCTION respondents(n int)
RETURNS TABLE (id int, y text, a text, b int, c boolean, d text, e int, x float8, z float8)
IMMUTABLE LANGUAGE sql AS $$
  SELECT i,
         CASE WHEN uniform('no y', i) > 0.05 THEN ('{left,none,right}'::text[])[y + 1] END,
         CASE WHEN uniform('no a', i) > 0.1 THEN chr(112 + a) END,
         CASE WHEN uniform('no b', i) > 0.1 THEN 8 + b END,
         CASE WHEN uniform('no c', i) > 0.1 THEN (b > 1) <> (uniform('c', i) < 0.1 + 0.15 * y) END,
         CASE WHEN uniform('no d', i) > 0.1 THEN 'd' || (a + pick('d', i, 5) / 3) % 3 END,
         (CASE y WHEN 0 THEN a ELSE b END + pick('e', i, 4) / 3) % 2,
         CASE WHEN uniform('no x', i) > 0.1 THEN x END,
         CASE WHEN uniform('no z', i) > 0.1 THEN 5 - 2 * x + y + normal('z', i) END
  FROM generate_series(1, n) i,
       LATERAL (SELECT pick('y', i, 3) OFFSET 0) y (y),
       LATERAL (SELECT (y + pick('a', i, 5) / 2) % 3 OFFSET 0) a (a),
       LATERAL (SELECT (a + pick('b', i, 7) / 3) % 4 OFFSET 0) b (b),
       LATERAL (SELECT a + y / 2.0 + normal('x', i) OFFSET 0) x (x)
$$;

CREATE TABLE survey AS SELECT * FROM respondents(400);
ALTER TABLE survey ADD PRIMARY KEY (id);
CREATE VIEW answers AS SELECT y, a, b, c, d, e FROM survey;

-- Each call takes its row from the alias r. Its options replace %L.
CREATE TABLE learners (learner text, call text, defaults jsonb DEFAULT '{}');
INSERT INTO learners VALUES
  ('naive_bayes', $$bayes.naive_bayes(r, 'y', %L)$$, DEFAULT),
  ('network', $$bayes.network(r, '{"b": ["a", "y"], "c": ["b"], "z": ["a", "x"]}', %L)$$, DEFAULT),
  ('pair_counts', $$bayes.pair_counts(r, %L)$$, '{"target": "y"}'),
  ('chow_liu', $$bayes.chow_liu(r, %L)$$, DEFAULT),
  ('tan', $$bayes.tan(r, 'y', %L)$$, DEFAULT),
  ('tan per class', $$bayes.tan(r, 'y', %L)$$, '{"per_class": true}'),
  ('em', $$bayes.em(r, '{"b": ["a", "y"], "c": ["b"]}', %L)$$,
   '{"max_iterations": 8, "tolerance": 0}'),
  ('latent_class', $$bayes.latent_class(r, 2, %L)$$,
   '{"max_iterations": 8, "tolerance": 0, "restarts": 1}');

CREATE FUNCTION call_of(l learners, options jsonb DEFAULT '{}') RETURNS text
STABLE RETURN format((l).call, (l).defaults || options);

-- What a learner makes of a table or a parenthesised query, as a document.
CREATE FUNCTION learn(l learners, source text, options jsonb DEFAULT '{}') RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
  learnt jsonb;
BEGIN
  EXECUTE format('SELECT to_jsonb(%s) FROM %s r', call_of(l, options), source) INTO learnt;
  RETURN learnt;
END $$;

-- Checks each count and probability of a model's discrete tables against the rows of "answers".
-- alpha is added to each cell, and ess is spread over each table, except the target's.
CREATE FUNCTION check_tables(model bayes.model, alpha float8, ess float8 DEFAULT 0) RETURNS text
LANGUAGE sql AS $$
  WITH seen AS MATERIALIZED (
    SELECT labels(r) AS cells, count(*) AS n FROM answers r
    WHERE model.target IS NULL OR labels(r) ? model.target GROUP BY 1),
  counted AS (
    SELECT t.*, n,
           n + CASE WHEN variable = model.target THEN 0
                    ELSE alpha + ess / count(*) OVER (PARTITION BY variable) END AS mass
    FROM bayes.tables(model) t, LATERAL (
      SELECT coalesce(sum(n), 0)::float8 FROM seen
      WHERE cells @> (given || jsonb_build_object(variable, state))) c (n)),
  expected AS (
    SELECT *, coalesce(mass / nullif(sum(mass) OVER w, 0), 1.0 / count(*) OVER w) AS p
    FROM counted WINDOW w AS (PARTITION BY variable, given))
  SELECT format('counts: %s; probabilities: %s',
                agree(concat(variable, '=', state, given), count, n),
                agree(concat(variable, '=', state, given), probability, p))
  FROM expected
$$;
\set ECHO all
