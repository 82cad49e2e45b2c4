-- Asking a classifier with only some answers. Six questions each reflect one attitude, as the class
-- does, so the rows themselves say what a few answers imply.
\i sql/include/begin.sql

CREATE TABLE d AS
SELECT i, uniform('y', i) < 1 / (1 + exp(1 - 2 * t)) AS y,
       t + normal('q1', i) > 0 AS q1, t + normal('q1', i) > 0 AS twin, t + normal('q2', i) > 0.5 AS q2,
       t + normal('q3', i) > -0.5 AS q3, t + normal('q4', i) > 0 AS q4,
       chr(97 + width_bucket(t + normal('grade', i), '{-1,0,1}'::float8[])) AS grade,
       round((40 + 10 * t + 10 * normal('age', i))::numeric)::int AS age,
       CASE WHEN t + normal('skips', i) < 1 THEN uniform('shy', i) < 0.5 END AS shy
FROM generate_series(1, 8000) i, normal('t', i) t;
CREATE TABLE fit AS SELECT bayes.classifier(d, 'y', '{"exclude": ["i"]}') AS model FROM d;
CREATE FUNCTION p(evidence jsonb) RETURNS float8 STABLE RETURN (SELECT bayes.probability(model, evidence, 'true') FROM fit);

SELECT near(p('{}'), avg(y::int)) AS no_answer_is_the_base_rate FROM d;
SELECT agree(concat(key, value), p(jsonb_build_object(key, value)), rate, 0.01) AS one_answer_is_its_rate
FROM (SELECT key, value, avg(y::int) AS rate FROM d, jsonb_each(to_jsonb(d) - '{i,y,age}'::text[]) GROUP BY 1, 2) rates;
SELECT agree(at::text, p(jsonb_build_object('age', at)), (SELECT avg(y::int) FROM d WHERE abs(age - at) <= 2), 0.04) AS a_number
FROM generate_series(20, 60, 10) at;

-- The rates of two, three and four answers together, wherever 300 rows give them.
CREATE VIEW cells AS
SELECT to_jsonb(d) - dropped - '{i,y,age,shy,grade}'::text[] AS evidence, avg(y::int) AS rate
FROM d, (VALUES ('{twin,q3,q4}'::text[]), ('{twin,q4}'), ('{twin}'), ('{q2,q3,q4}')) v (dropped) GROUP BY 1 HAVING count(*) >= 300;
SELECT agree(evidence::text, p(evidence), rate, 0.05) FROM cells;

-- A skipped question says something, and one that is left out does not. A column that had no gaps in
-- training has learnt nothing about them, so a gap there is left out; so is a state that is new.
SELECT near(p('{"shy": null}'), avg(y::int), 0.01) AS skipped, p('{"shy": null}') > p('{}') + 0.2 AS differs FROM d WHERE shy IS NULL;
SELECT p('{"q1": null, "q2": true}') = p('{"q2": true}') AS never_skipped,
       bayes.probability(model, '{"grade": "z", "q2": true}', 'true', '{"strict": false}') = p('{"q2": true}') AS new_state
FROM fit;
SELECT agree(i::text, bayes.probability(model, r, 'true'), p(to_jsonb(r) - '{i,age}'::text[])) AS rows_likewise
FROM fit, (SELECT i, q1, twin, q2, q3, q4, grade, NULL::int AS age, shy FROM d WHERE i <= 20) r;

-- Leaving out an answer that another repeats changes almost nothing.
SELECT max(abs(p(to_jsonb(d) - '{i,y,twin}'::text[]) - bayes.probability(model, d, 'true'))) < 0.03 AS twin_is_not_missed
FROM d, fit WHERE i <= 200;

-- A list is a mixture of its values, by their shares of the rows; soft evidence reweights those.
SELECT near(p('{"grade": ["c", "d"]}'), sum(n * p) / sum(n)) AS list,
       near(p('{"grade": {"c": 1, "d": 3}}'), sum(n * p * w) / sum(n * w)) AS soft
FROM (SELECT count(*) AS n, p(jsonb_build_object('grade', grade)), CASE grade WHEN 'c' THEN 1 ELSE 3 END AS w
      FROM d WHERE grade >= 'c' GROUP BY grade) grades;
SELECT near(p('{"q1": [true, false], "twin": [true, false], "q2": [true, false], "q3": [true, false], "q4": [true, false],
                "grade": ["a", "b", "c", "d"], "age": [30, 40, 50]}'), p('{}'), 0.1) AS many_lists;

-- An explanation has parts for the given answers alone, and still adds up.
SELECT array_agg(variable ORDER BY variable) AS parts,
       near(sum(contribution), abs(ln(p(evidence) / (1 - p(evidence))))) AS adds_up
FROM fit, CAST('{"q1": true, "shy": null, "age": 55}' AS jsonb) evidence, bayes.explain(model, evidence) GROUP BY evidence;
SELECT error_of($$SELECT bayes.explain(model, '{"grade": ["a", "b"]}') FROM fit$$);

-- Of 80 inputs only 64 have covariances. Any one of them alone still gives its rate.
CREATE TABLE wide AS
SELECT jsonb_object_agg('q' || j, t * j / 80 + normal('q' || j, i) > 0) || jsonb_build_object('y', t > 0) AS answers
FROM generate_series(1, 1000) i, normal('t', i) t, generate_series(1, 80) j GROUP BY i, t;
SELECT agree(key, bayes.probability(model, jsonb_build_object(key, true), 'true'), rate, 0.03)
FROM (SELECT bayes.classifier(answers, 'y') AS model FROM wide) fit,
     (SELECT key, avg((answers ->> 'y')::boolean::int) AS rate FROM wide, jsonb_each(answers - 'y') WHERE value = 'true' GROUP BY key) rates;
\i sql/include/end.sql
