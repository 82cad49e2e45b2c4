-- importance of a classifier and a logistic regression, against the shares in the formula that made the rows.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE FUNCTION happens(key text, i int, odds float8) RETURNS boolean
  RETURN (pick(key, i, 100000) + 0.5) / 100000 < 1 / (1 + exp(-odds));
CREATE FUNCTION shares(query text, options jsonb DEFAULT '{}', learner text DEFAULT 'classifier')
RETURNS TABLE (variable text, share float8, lower float8, upper float8, direction int, base float8)
LANGUAGE plpgsql AS $$ BEGIN
  RETURN QUERY EXECUTE format('SELECT * FROM bayes.importance((SELECT bayes.%I(t, ''y'', $1) FROM (%s) t))', learner, query) USING options;
END $$;

-- With a and b correlated by 0.6, a explains 1.69 of the log-odds' variance alone and 0.64 last, b 1.21
-- and 0.16, and c always 0.49.
CREATE TABLE d AS
SELECT i, a, b, c, happens('y', i, a + 0.5 * b - 0.7 * c) AS y, 'place ' || pick('n', i, 631) AS noise,
       CASE WHEN i % 200 = 0 THEN md5(i::text) END AS other, i % 2 = 0 AS coin
FROM generate_series(1, 40000) i, normal('a', i) a, normal('c', i) c, LATERAL (SELECT 0.6 * a + 0.8 * normal('b', i) AS b) b;
CREATE TABLE truth (variable, expected) AS VALUES ('a', 1.165 / 2.34), ('b', 0.685 / 2.34), ('c', 0.49 / 2.34);
CREATE TABLE found AS SELECT * FROM shares('SELECT y, a, b, c, noise, other, coin FROM d WHERE i <= 8000');
SELECT agree(variable, share, coalesce(expected, 0), 0.03), near(sum(share), 1) AS whole FROM truth FULL JOIN found USING (variable);
SELECT variable, share > 0 AS counts, upper - lower < 0.1 AS narrow, direction, base FROM found;

-- Coverage over 149 samples.
SELECT avg((expected BETWEEN lower AND upper)::int) BETWEEN 0.92 AND 0.98 AS covers
FROM (SELECT bayes.classifier(d, 'y', '{"columns": ["a", "b", "c"]}') AS m FROM d GROUP BY i % 149) fits, bayes.importance(m)
JOIN truth USING (variable);

-- Two inputs that matter only together get half each. Copies are equal, whichever the trees took.
SELECT variable, share::numeric(2, 1), direction FROM shares($$
  SELECT happens('x', i, 2 * sign(a * c)) AS y, a > 0 AS a, c > 0 AS c, coin FROM d WHERE i <= 3000$$) ORDER BY variable;
SELECT near(min(share), max(share)) AS equal, array_agg(direction ORDER BY variable) AS directions FROM shares($$
  SELECT happens('x', i, a + 2 * sign(a * c)) AS y, sign(a) AS a, -sign(a) AS twin, c FROM d WHERE i <= 3000$$) WHERE variable <> 'c';

-- An input with many states that does matter gets its due, 1 in 2, though rows are few in each state.
SELECT variable, share::numeric(2, 1) FROM shares($$
  SELECT happens('x', i, a + normal('town', i % 100)) AS y, a, 'town ' || i % 100 AS town FROM d WHERE i <= 6000$$) ORDER BY variable;

-- Directions: a scale with gaps, a U, unordered states, bins, a bag, and a sign that another input reverses.
SELECT variable, share > 0 AS counts, direction, base FROM shares($$
  SELECT happens('x', i, 0.5 * scale + 0.5 * (u - 2) ^ 2 + (g = 'g1')::int - c + 2.5 * a - 0.8 * b + coin::int - 3) AS y,
         CASE WHEN i > 1000 THEN scale END AS scale, u, g, a, b, c, CASE WHEN coin THEN '{heads}'::text[] ELSE '{tails}' END AS bag, 1 + i % 3 AS w
  FROM d, pick('s', i, 5) scale, pick('u', i, 5) u, concat('g', pick('g', i, 3)) g WHERE i <= 5000$$,
  '{"bins": {"c": [-1, 0, 1]}, "sampling_weight": "w"}') ORDER BY variable;

-- A box is ticked or left empty, whether or not its gap is a state.
SELECT variable, direction, base FROM shares($$
  SELECT happens('x', i, coin::int - (i % 5 = 0)::int) AS y, CASE WHEN coin THEN 'Squash' END AS squash, CASE WHEN i % 5 = 0 THEN 'Corn' END AS corn
  FROM d WHERE i <= 2000$$, '{"missing_as_state": ["corn"]}') ORDER BY variable;

-- More than two classes have directions only if they are in order.
CREATE VIEW graded AS SELECT width_bucket(a - c + normal('e', i), '{-1, 1}'::float8[]) AS y, a, c, coin FROM d WHERE i <= 3000;
SELECT variable, o.share::numeric(2, 1), o.direction AS ordered, u.direction AS unordered
FROM shares('SELECT * FROM graded') o JOIN shares($$SELECT 'class ' || y AS y, a, c, coin FROM graded$$) u USING (variable) ORDER BY variable;

-- Numbers that only name the classes give none: grades coded out of order, and three unrelated groups.
SELECT learner, code, count(direction) AS directions, sum(share)::int AS whole
FROM unnest('{classifier,logistic}'::text[]) learner,
     unnest(ARRAY['y', '(ARRAY[1, 3, 2])[y + 1]', 'CASE WHEN coin THEN 2 WHEN a > 0 THEN 3 ELSE 1 END']) code,
     shares(format('SELECT %s AS y, sign(a)::int AS a, sign(c)::int AS c, coin FROM graded', code), '{}', learner)
GROUP BY learner, code ORDER BY learner, code;

-- Covariances are kept for 64 inputs. The rest of 80 equal ones still get their shares, and 40 of noise none.
CREATE TABLE wide AS
SELECT jsonb_object_agg('x' || j, x = 1) || jsonb_build_object('y', happens('y', i, 0.6 * sum(x - 0.5) FILTER (WHERE j <= 80))) AS r
FROM generate_series(1, 3000) i, generate_series(1, 120) j, LATERAL (SELECT hashint8(i * 1000 + j) & 1 AS x) x GROUP BY i;
SELECT substr(variable, 2)::int <= 80 AS real, round(avg((share > 0)::int), 1) AS with_share, sum(share)::numeric(2, 1) AS share
FROM bayes.importance((SELECT bayes.classifier(r, 'y') FROM wide)) GROUP BY 1 ORDER BY 1;

-- Of 70 questions that measure one thing, 6 cannot split its credit, and are marked.
SET client_min_messages = notice;
SELECT count(*) - count(upper) AS unbounded FROM bayes.importance((SELECT bayes.classifier(r, 'y') FROM (
  SELECT jsonb_object_agg('x' || j, a + (hashint8(i * 1000 + j) & 255) / 64.0 > 2) || jsonb_build_object('y', y) AS r
  FROM d, generate_series(1, 70) j WHERE i <= 1500 GROUP BY i, y) t));
SET client_min_messages = error;

-- Nothing to explain: noise, one class, one row, no input.
SELECT count(*), sum(share), count(upper) FROM unnest(ARRAY[
  'SELECT coin AS y, a, b, noise FROM d WHERE i <= 2000', 'SELECT true AS y, a FROM d WHERE i <= 50',
  'SELECT y, a FROM d WHERE i = 1', 'SELECT y FROM d WHERE i <= 50']) query, shares(query);

-- A rule with no exceptions.
SELECT variable, share::numeric(3, 2), direction FROM shares('SELECT coin AS y, coin, a FROM d WHERE i <= 2000');

SELECT substring(bayes.report(bayes.classifier(t, 'y')) FROM 'Key drivers.*?</table>') ~ '>a<small>[^<]*Rises.*>c<small>[^<]*Falls' AS reported
FROM (SELECT y, a, c FROM d WHERE i <= 1000) t;

-- Logistic regression plays the game of a linear model of the class or of its rank, which
-- sql/importance.sql checks. A weak prior, which lets rare states run away, changes nothing.
SELECT agree(variable, l.share, r.share, 1e-9), agree(variable, l.base, r.base, 0), count(*) FILTER (WHERE l.share > 0) AS drivers
FROM shares('SELECT y, a, b, c, other, i % 40 AS noise, 1 + i % 3 AS w FROM d WHERE i <= 2000',
            '{"missing_as_state": ["other"], "prior_precision": 1e-6, "sampling_weight": "w"}', 'logistic') l
JOIN shares('SELECT y::int::float8 AS y, a, b, c, other, i % 40 AS noise, 1 + i % 3 AS w FROM d WHERE i <= 2000',
            '{"missing_as_state": ["other"], "sampling_weight": "w"}', 'linear') r USING (variable);
SELECT agree(variable, l.share, r.share, 1e-9), array_agg(l.direction ORDER BY variable) AS directions
FROM shares('SELECT * FROM graded', '{"ordinal": true}', 'logistic') l
JOIN shares('SELECT (rank() OVER (ORDER BY y) + count(*) OVER (PARTITION BY y) / 2.0)::float8 AS y, a, c, coin FROM graded', '{}', 'linear') r USING (variable);

-- With several classes a set is worth the variance that it explains of all their indicators.
WITH r AS (SELECT var_pop(hit) AS v, corr(hit, a) AS a, corr(hit, c) AS c, corr(a, c) AS ac, count(*) AS n
           FROM graded, generate_series(0, 2) k, LATERAL (SELECT (y = k)::int AS hit) h GROUP BY k),
     w AS (SELECT sum(v * (1 - (1 - a ^ 2) * (n - 1) / (n - 2))) AS a, sum(v * (1 - (1 - c ^ 2) * (n - 1) / (n - 2))) AS c,
                  sum(v * (1 - (1 - (a ^ 2 + c ^ 2 - 2 * a * c * ac) / (1 - ac ^ 2)) * (n - 1) / (n - 3))) AS together FROM r)
SELECT near(share, (a + together - c) / 2 / together) AS multinomial, direction
FROM w, shares('SELECT y, a, c FROM graded', '{"intercept": false}', 'logistic') WHERE variable = 'a';

SELECT variable, share > 0 AS counts, direction FROM shares($$
  SELECT happens('x', i, -0.5 * scale + 0.5 * (u - 2) ^ 2 + 2.5 * a - 0.8 * b) AS y, scale, u, a, b, 'same' AS constant, 0.1::float8 AS flat
  FROM d, pick('s', i, 5) scale, pick('u', i, 5) u WHERE i <= 3000$$, '{}', 'logistic') ORDER BY variable;
SELECT avg((expected BETWEEN lower AND upper)::int) BETWEEN 0.92 AND 0.98 AS covers
FROM (SELECT bayes.logistic(d, 'y', '{"columns": ["a", "b", "c"]}') AS m FROM d GROUP BY i % 100) fits, bayes.importance(m)
JOIN truth USING (variable);
SELECT error_of($$SELECT shares('SELECT coin AS y, a, b, c FROM d WHERE i < 5', '{}', 'logistic')$$);

\i sql/include/end.sql
