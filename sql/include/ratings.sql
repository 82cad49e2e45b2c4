\set ECHO none
-- Eight ratings from 1 to 5, with a twentieth of them missing. Most answers are favourable. Class 1,
-- three fifths of the rows, favours the odd questions more, and class 2 the even ones. In either class,
-- three tenths have the style that favours the ends of the scale.
CREATE TABLE planted_ratings AS
  SELECT q, class, style, s, odds / sum(odds) OVER (PARTITION BY q, class, style) AS p,
         sum(odds) OVER (PARTITION BY q, class, style ORDER BY s) / sum(odds) OVER (PARTITION BY q, class, style) AS up_to
  FROM generate_series(1, 8) q, generate_series(1, 2) class, generate_series(1, 2) style, generate_series(1, 5) s,
       exp(CASE WHEN (q + class) % 2 = 0 THEN 0.9 ELSE 0.2 END::float8 * s + 0.05 * q * (s = 4)::int
           + CASE style WHEN 1 THEN -1.3 ELSE 1.1 END * abs(s - 3)) odds;
CREATE TABLE raters AS
  SELECT i, class, style, r[1] AS q1, r[2] AS q2, r[3] AS q3, r[4] AS q4, r[5] AS q5, r[6] AS q6, r[7] AS q7, r[8] AS q8
  FROM generate_series(1, 2000) i,
       LATERAL (SELECT 1 + (i % 5 >= 3)::int, 1 + (i / 5 % 10 >= 7)::int) truth (class, style),
       LATERAL (SELECT array_agg(CASE WHEN uniform('gap' || q, i) > 0.05 THEN s END ORDER BY q)
                FROM (SELECT q, min(s) FROM planted_ratings t
                      WHERE (t.class, t.style) = (truth.class, truth.style) AND up_to >= uniform('rating' || q, i)
                      GROUP BY q) drawn (q, s)) answers (r);
CREATE VIEW ratings AS SELECT q1, q2, q3, q4, q5, q6, q7, q8 FROM raters;
\set ECHO all
