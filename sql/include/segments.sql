\set ECHO none
-- Planted mixtures.

-- Classes 1 to 3 have half, three tenths and a fifth of the rows. Each says yes to its own two
-- questions with probability 0.9, and to the others with 0.1. x is normal about 3 times the class.
CREATE TABLE planted AS
  SELECT i, truth, yes[1] AS a, yes[2] AS b, yes[3] AS c, yes[4] AS d, yes[5] AS e, yes[6] AS f,
         3 * truth + normal('x', i) AS x
  FROM generate_series(1, 1500) i, width_bucket(i % 10, '{0,5,8}'::int[]) truth, LATERAL (
    SELECT array_agg(CASE WHEN uniform('gap' || q, i) > 0.05 THEN
                       uniform('q' || q, i) < CASE (q + 1) / 2 WHEN truth THEN 0.9 ELSE 0.1 END END ORDER BY q)
    FROM generate_series(1, 6) q) answers (yes);
CREATE VIEW questions AS SELECT a, b, c, d, e, f FROM planted;
CREATE VIEW mixed AS SELECT a, b, c, d, e, f, x FROM planted;

CREATE FUNCTION classes(source text, k int, options jsonb DEFAULT '{}') RETURNS bayes.model
LANGUAGE plpgsql AS $$
DECLARE
  fitted record;
BEGIN
  EXECUTE format('SELECT bayes.latent_class(r, $1, $2) AS model FROM %s r', source) USING k, options INTO fitted;
  RETURN fitted.model;
END $$;

CREATE FUNCTION rounded(numbers float8[], digits int DEFAULT 2) RETURNS numeric[]
IMMUTABLE RETURN ARRAY(SELECT round(n::numeric, digits) FROM unnest(numbers) n);

CREATE FUNCTION never_falls(model bayes.model) RETURNS boolean LANGUAGE sql AS $$
  SELECT bool_and(objective >= before - 1e-9 * abs(before))
  FROM (SELECT objective, lag(objective) OVER (ORDER BY iteration) AS before FROM bayes.trace(model)) t
$$;
\set ECHO all
