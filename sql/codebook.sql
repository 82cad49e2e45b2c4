-- What codebook finds in tables whose faults were planted, and what suggest makes of it.
\i sql/include/begin.sql

CREATE FUNCTION one_of(labels text[], seed text, i int) RETURNS text IMMUTABLE
RETURN labels[1 + pick(seed, i, cardinality(labels))];
CREATE FUNCTION found(source regclass, settings jsonb DEFAULT '{}') RETURNS TABLE (variable text, finding text, options jsonb)
LANGUAGE sql AS 'SELECT variable, finding, options FROM bayes.codebook(source, settings)';

-- An export with types.
CREATE TABLE typed AS
SELECT 470000 + i AS resp, md5(i::text)::uuid AS token, i / 3 AS household_id,
       timestamp '2024-03-01' + i * interval '1 hour' AS started,
       exp(normal('w', i) / 2) AS weight_1, exp(normal('f', i) / 2) AS final_weight,
       70 + 10 * normal('kg', i) AS weight, voted,
       CASE WHEN voted = 2 THEN 1 + pick('why', i, 4) END AS why_not,
       CASE WHEN voted = 1 THEN 30 * uniform('wait', i) END AS waited,
       CASE WHEN pick('half', i, 3) = 0 THEN pick('split', i, 2) END AS split_ballot,
       one_of('{1,2,3,4,1,2,3,4,-1}', 'a', i)::int AS refused,
       one_of('{1,-1,-1}', 'b', i)::int AS box, one_of('{1,NULL}', 'c', i)::float8 AS float_box,
       one_of('{1,2,3,4,5,8,9}', 'd', i)::float8 AS rating,
       CASE WHEN i % 25 = 0 THEN 9999 ELSE i % 11 END AS liking,
       CASE WHEN i % 20 = 0 THEN 99 ELSE 18 + pick('age', i, 68) END AS age,
       pick('pay', i, 90000) AS pay, 'EN' AS language, NULL::text AS nothing, jsonb_build_object('i', i) AS extra
FROM generate_series(1, 600) i, LATERAL (SELECT 1 + pick('voted', i, 2) AS voted) v;
COMMENT ON COLUMN typed.voted IS 'Did you vote?';
SELECT * FROM found('typed');
SELECT variable, advice FROM bayes.codebook('typed') WHERE finding = 'routed' AND variable <> 'split_ballot';
SELECT variable, label, type, distinct_values, answered FROM bayes.codebook('typed') WHERE variable IN ('resp', 'voted', 'nothing');

-- An export of text alone.
CREATE TABLE texts AS
SELECT 'R_' || left(md5(i::text), 12) AS response, format('%s/%s/2024 9:%s', 1 + i % 12, 1 + i % 28, 10 + i % 50) AS sent,
       one_of('{Strongly agree,Somewhat agree,Neither agree nor disagree,Somewhat disagree,Strongly disagree,Don’t know}', 'a', i) AS agreement,
       one_of('{Always,Never,Often,Rarely,Sometimes,N/A}', 'b', i) AS frequency,
       one_of('{Very satisfied,Satisfied,Satisfied,satisfied,Dissatisfied,Very dissatisfied}', 'c', i) AS satisfaction,
       one_of('{Extremely likely,Very likely,Somewhat likely,Not so likely,Not at all likely}', 'd', i) AS likelihood,
       one_of('{"$100,000 or more","$25,000 to $99,999","Under $25,000",Prefer not to say}', 'e', i) AS income,
       one_of('{0 - Never,2,9,8,7,10 - Surely}', 'f', i) AS numbered,
       CASE WHEN i % 30 = 0 THEN 'NA' WHEN i = 7 THEN 'forty' ELSE (18 + i % 50)::text END AS age,
       replace((i % 97 / 4.0)::float8::text, '.', ',') AS hours,
       one_of('{Radio,""," "}', 'g', i) AS radio, one_of('{Don''t know,NULL}', 'h', i) AS no_idea,
       CASE WHEN i % 30 = 0 THEN 'my own reason ' || i END AS q9_text,
       (SELECT string_agg(item, ';' ORDER BY item) FROM unnest('{tea,milk,juice,water}'::text[]) item WHERE pick(item, i, 3) > 0) AS drinks,
       'town ' || i % 130 AS town
FROM generate_series(1, 600) i;
SELECT * FROM found('texts');

-- What Qualtrics and SPSS add.
CREATE TABLE platform AS
SELECT 'R_' || left(md5(i::text), 12) AS "ResponseId", pick('s', i, 2) AS "Status", pick('d', i, 900) AS "Duration (in seconds)",
       uniform('l', i) AS "LocationLatitude", uniform('t', i) AS "Q1_Page Submit", one_of('{1|2,2|1}', 'o', i) AS "Q1_DO",
       0.5 + i % 11 / 10.0 AS wt, i % 15 AS stratum, 20240101 + i % 28 AS interview_date,
       10000 + pick('z', i, 80000) AS zip, pick('i', i, 30) AS interviewer_id, pick('p', i, 7) AS party_id,
       one_of('{Like a great deal,Like somewhat,Dislike a little,Dislike a great deal,-99}', 'a', i) AS liking,
       one_of('{Agree (3),Neutral (2),Disagree (1),DK/REF}', 'b', i) AS bracketed, one_of('{Red (1),Blue (2),Green (3)}', 'c', i) AS colour,
       one_of('{Radio,radio,NULL}', 'e', i) AS radio, one_of('{1,1.0,2,2.0}', 'f', i) AS retyped,
       one_of('{1,2,3,-66,-77,-99}', 'g', i)::int AS skipped,
       CASE WHEN i % 20 = 0 THEN 999.9 ELSE 20 + 15 * uniform('h', i) END AS bmi
FROM generate_series(1, 600) i;
SELECT * FROM found('platform');

-- What only looks like a fault.
CREATE TABLE plain AS
SELECT pick('a', i, 7) - 3 AS bipolar, pick('b', i, 3) - 1 AS sign, pick('c', i, 10) AS digit, pick('d', i, 100) AS percent,
       pick('e', i, 30) - 6 AS celsius, CASE WHEN i = 1 THEN 9 WHEN i < 4 THEN 6 ELSE pick('f', i, 6) END AS children,
       one_of('{NA,EU,APAC}', 'g', i) AS region, one_of('{Don''t know how,None,Busy}', 'h', i) AS reason,
       one_of('{Store 2,Store 10,Store 31}', 'j', i) AS store, one_of('{6 months,2 years,10 years}', 'k', i) AS tenure,
       one_of('{1 Good,2 Fair,3 Poor}', 'l', i) AS sorted, CASE WHEN pick('m', i, 4) > 0 THEN i % 2 END AS gaps,
       pick('p', i, 2) AS status, pick('q', i, 3) AS stratum, one_of('{19.99,49.99,99.99}', 'r', i)::numeric AS price,
       normal('n', i) AS score, 3400 + 500 * normal('o', i) AS weight, ARRAY['w' || i % 3] AS words
FROM generate_series(1, 600) i;
SELECT count(*), string_agg(variable || ' ' || finding, ', ') AS pointed_out, bayes.suggest('plain') FROM bayes.codebook('plain');

-- Without ICU, option "normalize" refuses a curly apostrophe.
UPDATE texts SET agreement = replace(agreement, '’', '''') WHERE NOT EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu');

-- Every learner takes the options, and reads the columns as they say.
SET client_min_messages = error;
SELECT source, method, (bayes.learn(source::regclass, method, bayes.suggest(source::regclass, jsonb_build_object('target', target))
         || CASE WHEN method = 'chow_liu' THEN '{}' WHEN method = 'latent_class' THEN '{"k": 2, "restarts": 1}'
            ELSE jsonb_build_object('target', target) END, 'true')).kind
FROM (VALUES ('typed', 'refused'), ('texts', 'agreement')) t (source, target),
     unnest('{naive_bayes,tan,chow_liu,classifier,logistic,latent_class}'::text[]) method;
SELECT source, (bayes.learn(source::regclass, 'linear', bayes.suggest(source::regclass, target) || target, 'true')).kind
FROM (VALUES ('typed', '{"target": "rating"}'::jsonb), ('texts', '{"target": "age"}')) t (source, target);
-- A rating stored as floats is a number to one learner and a class to another.
SELECT method, n.kind, n.states FROM unnest('{linear,naive_bayes}'::text[]) method,
       unnest((bayes.learn('typed', method, bayes.suggest('typed', '{"target": "rating"}') || '{"target": "rating"}', 'true')).nodes) n
WHERE n.name = 'rating';
SELECT name, kind, states FROM unnest((SELECT (bayes.naive_bayes(t, 'voted', (SELECT bayes.suggest('typed')))).nodes FROM typed t))
WHERE name IN ('why_not', 'refused', 'box', 'float_box', 'rating', 'pay');
SELECT bayes.train('voted', 'typed', 'classifier', 'voted', bayes.suggest('typed'));
SELECT bayes.drop_model('voted');
RESET client_min_messages;
SELECT bayes.suggest('typed') -> 'labels' AS labels;

-- The target stays, with its gaps.
SELECT target, f.* FROM unnest('{resp,final_weight,why_not}'::text[]) target, found('typed', jsonb_build_object('target', target)) f
WHERE variable = target;

-- More values and rows than are kept, in two orders.
CREATE TABLE large AS
SELECT i AS serial, CASE WHEN i % 500 = 0 THEN -99 ELSE pick('x', i, 3000) END AS amount, i % 4 AS filter,
       CASE WHEN i % 4 = 3 THEN i % 5 END AS asked, 'p' || pick('p', i, 1500) AS place FROM generate_series(1, 20000) i;
CREATE VIEW reversed AS SELECT * FROM large ORDER BY serial DESC;
SELECT * FROM found('large');
SELECT count(*) AS differences FROM (SELECT * FROM bayes.codebook('large') EXCEPT SELECT * FROM bayes.codebook('reversed')) d;
SELECT abs(max(distinct_values)::float8 / (SELECT count(DISTINCT amount) FROM large) - 1) < 0.1 AS estimated
FROM bayes.codebook('large') WHERE variable = 'amount';

-- Metadata in the form that extract_metadata writes.
CREATE TABLE spss AS
SELECT one_of('{1,2,3,4,5}', 'a', i)::numeric(8, 6) AS q1, one_of('{1,2,3,9}', 'b', i)::int AS party,
       CASE WHEN i % 9 = 0 THEN 990 + i % 2 WHEN i = 1 THEN 0 ELSE 20.5 + i END AS age, one_of('{a,b,x}', 'c', i) AS city
FROM generate_series(1, 200) i;
SELECT key, value FROM jsonb_each(bayes.suggest('spss', '{"metadata": {"type": "SPSS", "variables": [
  {"type": "NUMERIC", "name": "Q1", "label": "How happy?", "missing": {"type": "DISCRETE", "values": [5, 6]},
   "categories": [{"code": 1.000000, "label": "Very"}, {"code": 4.000000, "label": "Refused"}]},
  {"type": "NUMERIC", "name": "party", "categories": [{"code": 1, "label": "Red"}, {"code": 2, "label": "Blue"},
   {"code": 3, "label": "Green"}, {"code": 9, "label": "Other"}]},
  {"type": "NUMERIC", "name": "age", "missing": {"type": "RANGE", "low": 990.000000, "high": 999.000000, "discrete-value": 0.000000}},
  {"type": "STRING", "name": "city", "categories": [{"code": "a", "label": "Aden"}], "missing": {"type": "DISCRETE", "values": ["x"]}}]}}'));

-- A far value with a label is a code among unlabelled numbers, unless the label gives an amount.
SELECT label, bayes.suggest('typed', jsonb_build_object('metadata', format(
         '{"variables": [{"name": "age", "categories": [{"code": 99, "label": "%s"}]}]}', label)::jsonb)) #> '{missing,age}' AS missing
FROM unnest('{Not calculated,99 or older}'::text[]) label;

-- What no option mends.
CREATE TABLE unmended AS
SELECT (0.5 + i % 11 / 10.0)::text AS wt, CASE WHEN i = 1 THEN '{"ImportId":"QID1"}' ELSE chr(97 + i % 2) END AS q1 FROM generate_series(1, 110) i;
SELECT bayes.suggest('unmended');

-- Odd sources, and mistakes.
CREATE TABLE "no rows" (gone int, "a b" int);
ALTER TABLE "no rows" DROP gone;
CREATE TABLE no_columns ();
INSERT INTO no_columns DEFAULT VALUES;
SELECT *, bayes.suggest('no_columns') FROM bayes.codebook('"no rows"');
SELECT bayes.suggest(NULL);
SELECT bayes.suggest(1);
SELECT bayes.suggest('typed', '{"target": "vote"}');
SELECT bayes.suggest('typed', '{"metadata": {"variables": [1]}}');
SELECT bayes.suggest('typed', '{"metadata": {"variables": [{"name": "other"}]}}');

-- A refusal alone in an array is a code: 100 rows have one, and 100 of the other 300 tick "app".
-- Among other words it is a word, and among places NA is a place.
CREATE TABLE arrays AS
SELECT (ARRAY['{app,web}', '{web}', '{}', '{Refused}'])[1 + i % 4]::varchar[] AS ticks,
       (ARRAY['{claim,refused}', '{fine}', '{NULL}'])[1 + i % 3]::text[] AS words,
       (ARRAY['{EU,NA}', '{EU}', '{APAC}', '{NA}', '{EU}'])[1 + i % 5]::text[] AS places, i % 7 > 2 AS y
FROM generate_series(1, 400) i;
SELECT variable, advice, options FROM bayes.codebook('arrays') WHERE finding IS NOT NULL;
SELECT state, estimate::numeric(4, 3), base FROM bayes.crosstab((SELECT bayes.naive_bayes(a, 'y',
  (SELECT bayes.suggest('arrays')) || '{"sets": ["ticks"]}') FROM arrays a)) WHERE variable = 'ticks' AND given = '{}' ORDER BY state;

-- Comments are open answers even if they repeat, unless they have been coded.
CREATE TABLE remarks AS
SELECT said AS comment, said AS comment_topic, said AS brand
FROM generate_series(1, 600) i, LATERAL (SELECT 'Good ' || chr(97 + i % 25) || 'x' AS said) s;
SELECT variable, finding FROM found('remarks');

-- From 24 to 100 integers could be amounts or codes, so they are pointed out and left as they are.
CREATE TABLE integers AS SELECT i % 23 AS a, i % 24 AS b, i % 100 AS c, i % 101 AS d FROM generate_series(1, 600) i;
SELECT * FROM found('integers');

-- It sees only what its caller may.
CREATE ROLE regress_codebook;
DO $$ BEGIN EXECUTE format('GRANT USAGE ON SCHEMA %I TO regress_codebook', current_schema); END $$;
GRANT SELECT ON large TO regress_codebook;
ALTER TABLE large ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON large USING (serial <= 10);
SET ROLE regress_codebook;
SELECT max(answered) FROM bayes.codebook('large');
SELECT bayes.suggest('typed');
RESET ROLE;
DROP OWNED BY regress_codebook;
DROP ROLE regress_codebook;

\i sql/include/end.sql
