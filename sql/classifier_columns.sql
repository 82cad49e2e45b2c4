-- How bayes.classifier reads each kind of column.
\i sql/include/begin.sql

-- Each column tells in its own way whether u is above a half. If it is, y has the chance 0.9, and otherwise 0.1.
CREATE TYPE grade AS ENUM ('low', 'mid', 'high', 'top');
CREATE DOMAIN years AS int;
CREATE DOMAIN moment AS timestamptz;
CREATE TABLE people AS
SELECT i, uniform('y', i) < chance AS y, chance,
       (ARRAY['north', 'east', 'south', 'west'])[q + 1] AS text, q::text::char(3) AS padded,
       (enum_range(NULL::grade))[q + 1] AS enum, high AS boolean, md5(q::text)::uuid AS uuid,
       (q - 2)::int2 AS int2, (u * 2e9 - 1e9)::int4 AS int4, (u * 1e18)::int8 AS int8,
       u::float4 AS float4, exp(20 * u) AS float8, round(u::numeric, 4) AS numeric, (80 * u)::years AS domain,
       date '1960-01-01' + (u * 30000)::int AS date,
       timestamp '2024-03-01' + u * interval '1 day' AS timestamp,
       (timestamptz '2024-03-01 00:00+00' + u * interval '24 hours')::moment AS timestamptz,
       ARRAY['w' || pick('w', i, 5)] || CASE WHEN high THEN '{liked}'::text[] END AS words,
       ARRAY[10 + pick('w', i, 5), q] AS set,
       to_tsvector('simple', 'the food was ' || CASE WHEN high THEN 'good' ELSE 'cold' END) AS tsvector,
       round(u::numeric, 3)::text AS digits,
       CASE WHEN high THEN pick('n', i, 50) END AS gap,
       CASE WHEN high THEN normal('n', i) ELSE 'NaN' END AS nan,
       CASE WHEN high THEN normal('n', i) ELSE 'Infinity' END AS infinite,
       CASE WHEN high THEN pick('n', i, 5) ELSE 98 + i % 2 END AS coded,
       CASE WHEN high THEN date '2024-01-01' + i % 9 WHEN i % 2 = 0 THEN 'infinity' ELSE '1900-01-01' END AS until,
       NULL::int AS no_number, NULL::text AS no_text, NULL::date AS no_date, 7 AS seven, 'x' AS same,
       1 + pick('weight', i, 3) AS n
FROM generate_series(1, 1500) i, uniform('u', i) u,
     LATERAL (SELECT floor(4 * u)::int AS q, u > 0.5 AS high, CASE WHEN u > 0.5 THEN 0.9 ELSE 0.1 END::float8 AS chance) planted;
CREATE VIEW taught AS SELECT * FROM people WHERE i <= 1200;
CREATE VIEW unseen AS SELECT * FROM people WHERE i > 1200;

CREATE FUNCTION fit(options jsonb) RETURNS bayes.model RETURN (SELECT bayes.classifier(t, 'y', options) FROM taught t);
-- A model that ignored the column would be off by 0.4.
CREATE FUNCTION finds_signal(model bayes.model) RETURNS boolean
RETURN (SELECT avg(abs(bayes.probability(model, r, 'true') - chance)) < 0.06 FROM unseen r);
CREATE FUNCTION alike_as_json(model bayes.model) RETURNS boolean
RETURN (SELECT bool_and(near(bayes.probability(model, r, 'true'),
                             bayes.probability(model, to_jsonb(r), 'true', '{"strict": false}'))) FROM unseen r);

-- No option is needed, and no notice is given. Neither setting changes how a date is read.
SET TimeZone = 'Asia/Kolkata';
SET DateStyle = 'German';
-- to_jsonb keeps the padding of a char(n) and writes a tsvector as one string, so those two are not compared.
SELECT c, (node(m, c)).kind, finds_signal(m), CASE WHEN c NOT IN ('padded', 'tsvector') THEN alike_as_json(m) END AS alike_as_json
FROM unnest('{text,padded,enum,boolean,uuid,int2,int4,int8,float4,float8,numeric,domain,date,timestamp,timestamptz,
              words,tsvector,gap,nan}'::text[]) c, fit(jsonb_build_object('columns', ARRAY[c])) m;
RESET TimeZone;
RESET DateStyle;

SELECT options, (node(m, c)).kind, finds_signal(m), alike_as_json(m)
FROM (VALUES ('int2', '{"categorical": ["int2"]}'::jsonb),
             ('int2', '{"states": {"int2": [1, 0, -1, -2]}}'),
             ('gap', '{"missing_as_state": ["gap"]}'),
             ('gap', '{"missing_as_state": ["gap"], "continuous": ["gap"]}'),
             ('digits', '{"continuous": ["digits"]}'),
             ('date', '{"continuous": ["date"]}'),
             ('numeric', '{"bins": {"numeric": [0.2, 0.5]}}'),
             ('int4', '{"bins": {"int4": 20}}'),
             ('float4', '{"proportions": ["float4"]}'),
             ('words', '{"sets": ["words"]}'),
             ('words', '{"max_words": 1}'),
             ('set', '{"sets": ["set"]}'),
             ('coded', '{"missing": [98, 99]}'),
             ('infinite', '{"missing": ["Infinity"]}'),
             ('until', '{"missing": ["infinity", "1900-01-01"]}'),
             ('int4', '{"weight": "n"}'),
             ('int4', '{"sampling_weight": "n"}')) cases (c, options),
     fit(options || jsonb_build_object('columns', ARRAY[c])) m;

-- The codes are gaps, not numbers: only the other rows are counted.
SELECT (node(fit('{"columns": ["coded"], "missing": [98, 99]}'), 'coded')).counts[1] = count(*) AS codes,
       (node(fit('{"columns": ["until"], "missing": ["infinity", "1900-01-01"]}'), 'until')).counts[1] = count(*) AS dates
FROM taught WHERE boolean;
SELECT error_of($$SELECT fit('{"columns": ["infinite"]}')$$);
SELECT error_of($$SELECT fit('{"columns": ["until"]}')$$);
SELECT error_of($$SELECT fit('{"columns": ["timestamp"], "categorical": ["timestamp"]}')$$);

-- Empty and constant columns do no harm, and alone they give the base rate.
SELECT finds_signal(fit('{"columns": ["no_number", "no_text", "no_date", "seven", "same", "int2"]}'));
SELECT near(bayes.probability(fit('{"columns": ["seven", "same"]}'), '{"seven": 8, "same": "x"}', 'true'), avg(y::int), 0.01)
FROM taught;

-- A target has states, whatever its type.
SELECT target, (node(m, target)).states, bayes.predict(m, '{"numeric": 0.1}') AS low, bayes.predict(m, '{"numeric": 0.9}') AS high
FROM unnest('{int2,boolean,enum,half,day}'::text[]) target,
     LATERAL (SELECT bayes.classifier(t, target, '{"columns": ["numeric"]}') m
              FROM (SELECT *, int2 / 2::float8 AS half, date '2024-01-03' + int2 AS day FROM taught) t) fitted;

-- A frequency is that many rows.
SELECT agree(i::text, bayes.probability(weighted, r, 'true'), bayes.probability(repeated, r, 'true'), 1e-6)
FROM unseen r, fit('{"columns": ["domain", "date", "text", "words"], "weight": "n"}') weighted,
     (SELECT bayes.classifier(t, 'y', '{"columns": ["domain", "date", "text", "words"]}') repeated
      FROM taught t, generate_series(1, n)) copies;

-- Sampling weights set the shares, and their scale changes nothing.
SELECT scale, near(bayes.probability(bayes.classifier(t, 'y', '{"sampling_weight": "w"}'), '{"seven": 7}', 'true'), sum(w * y::int) / sum(w), 0.01)
FROM unnest('{1e-6,1e6}'::float8[]) scale, LATERAL (SELECT y, seven, scale * (1 + 3 * y::int) AS w FROM taught) t
GROUP BY scale ORDER BY scale;

-- Whole numbers are kept in fewer bytes than others. Adding a half moves none across a cut point.
SELECT size, agree(i::text, bayes.probability(whole, jsonb_build_object('x', int2 * size), 'true'),
                   bayes.probability(halves, jsonb_build_object('x', int2 * size + 0.5), 'true'), 0.02)
FROM unnest('{1,63,64,1073741823,1073741824}'::int8[]) size, (SELECT * FROM unseen LIMIT 20) r,
     LATERAL (SELECT bayes.classifier(t, 'y') whole FROM (SELECT y, int2 * size AS x FROM taught) t) a,
     LATERAL (SELECT bayes.classifier(t, 'y') halves FROM (SELECT y, int2 * size + 0.5 AS x FROM taught) t) b
GROUP BY size ORDER BY size;

-- Dates count the days from 1970 in UTC, as the server does, and are shown as dates.
CREATE TABLE timed AS SELECT fit('{"columns": ["timestamptz", "date", "domain"]}') AS m;
SELECT near((node(m, 'timestamptz')).counts[2], (SELECT avg(extract(epoch FROM timestamptz)) / 86400 FROM taught)) AS times,
       near((node(m, 'date')).counts[2], (SELECT avg(date - date '1970-01-01') FROM taught)) AS dates
FROM timed;
SELECT written, e.value
FROM timed, unnest(ARRAY['2024-02-29', ' 1969-12-31 23:59 ', '2024-03-01T14:30:15.25Z', '2024-03-01 01:00:00+05:30',
                         '2024-03-01T23:00-0200', '2024-03-01 10:00 +01', '0001-01-01', '9999-12-31']) written,
     bayes.explain(m, jsonb_build_object('timestamptz', written)) e
WHERE e.variable = 'timestamptz';
SELECT written, left(error_of(format('SELECT bayes.predict(m, %L) FROM timed', jsonb_build_object('date', written))), 5)
FROM unnest(ARRAY['2023-02-29', '2024-13-01', '2024-00-10', '01/02/2024', 'today', '2024-03-01 25:00', '2024-03-01 10:', '2024-03-01x']) written;
SELECT error_of($$SELECT bayes.predict(m, '{"date": 2024}') FROM timed$$);
SELECT error_of($$SELECT bayes.predict(m, r) FROM timed, (SELECT 2024 AS date, timestamptz, domain FROM unseen) r$$);
SELECT error_of($$SELECT bayes.predict(m, r) FROM timed, (SELECT date, timestamptz, date AS domain FROM unseen) r$$);

-- A form sends its numbers as text.
SELECT bayes.probability(m, '{"domain": " 34"}', 'true') = bayes.probability(m, '{"domain": 34}', 'true') FROM timed;

-- In jsonb rows a key takes the type of its known values, in either order of the rows.
CREATE TABLE forms AS
SELECT i, jsonb_build_object('y', y::int, 'text', CASE WHEN i IN (1, 1200) THEN '99' ELSE to_jsonb(text) END, 'words', words, 'nan', nan,
            'age', CASE i WHEN 1 THEN '"Refused "' WHEN 2 THEN '""' WHEN 1200 THEN '"NaN"' ELSE to_jsonb(domain + i % 2 / 2.0) END) AS form
FROM taught;
CREATE TABLE from_forms AS
SELECT bayes.classifier(form, 'y', options ORDER BY i) AS m, bayes.classifier(form, 'y', options ORDER BY i DESC) AS reversed
FROM forms, CAST('{"missing": {"age": ["refused"], "text": [99]}}' AS jsonb) options;
SELECT name, kind, states FROM from_forms, contents(m) WHERE kind <> 'array';
SELECT compare(m, reversed, tolerance => 1e-6) FROM from_forms;
SELECT bayes.predict(m, '{"age": 10}') AS young, bayes.predict(m, '{"age": "70.5"}') AS old
FROM (SELECT bayes.classifier(form, 'y', '{"columns": ["age"], "missing": ["refused"]}') m FROM forms) fitted;

-- Numbers among other values are refused, whichever comes first, until an option says what is meant.
CREATE VIEW mixed AS
SELECT i, jsonb_build_object('y', y, 'int2', CASE WHEN i <= 600 THEN to_jsonb(int2) ELSE to_jsonb(int2::text) END) AS form FROM taught;
SELECT error_of($$SELECT bayes.classifier(form, 'y' ORDER BY i) FROM mixed$$);
SELECT error_of($$SELECT bayes.classifier(form, 'y' ORDER BY i DESC) FROM mixed$$);
SELECT option, finds_signal(bayes.classifier(form, 'y', jsonb_build_object(option, '["int2"]'::jsonb)))
FROM mixed, unnest('{categorical,continuous}'::text[]) option GROUP BY option ORDER BY option;

-- Folds are read in the same way, and so are the parts of a parallel plan.
SELECT count(*), bool_and(accuracy > 0.85)
FROM bayes.cross_validate('people', 'classifier', 'y', '{"columns": ["int8", "date", "timestamp"], "folds": 3}');
CREATE TABLE alone AS
SELECT bayes.classifier(p, 'y', '{"columns": ["int8", "until", "timestamptz", "padded"], "missing": ["infinity"]}') AS m FROM people p;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE shared AS
SELECT bayes.classifier(p, 'y', '{"columns": ["int8", "until", "timestamptz", "padded"], "missing": ["infinity"]}') AS m FROM people p;
RESET parallel_setup_cost;
RESET parallel_tuple_cost;
RESET min_parallel_table_scan_size;
SELECT compare(alone.m, shared.m, tolerance => 1e-6) FROM alone, shared;

-- States on a scale borrow from their neighbours. The chance rises along each list, whose last label is off the scale.
-- The second and the next to last on the scale have only two rows, one of each class, so alone they would get a half.
CREATE FUNCTION borrows(labels text[], options jsonb DEFAULT '{}') RETURNS boolean RETURN (
  SELECT bayes.probability(m, jsonb_build_object('x', labels[2]), 'true') < 0.3
     AND bayes.probability(m, jsonb_build_object('x', labels[6]), 'true') > 0.7
  FROM (SELECT bayes.classifier(t, 'y', options || '{"weight": "n"}') m
        FROM (SELECT labels[k] AS x, y, CASE WHEN k IN (2, 6) THEN 1 WHEN k = 8 THEN 200
                                             ELSE round(400 / (1 + exp((4 - k) * (2 * y::int - 1)))) END AS n
              FROM generate_series(1, 8) k, unnest('{t,f}'::bool[]) y) t) fitted);
SELECT labels, borrows(labels) FROM (VALUES
  ('{Under 5,5-9,10-17,18-24,25-64,65-99,100+,Refused}'::text[]),
  ('{"Less than $5,000","$5,000 to $9,999","$10,000 to $24,999","$25,000 to $99,999","$100,000 to $999,999","$1,000,000 to $1,999,999","$2,000,000 or more",NA}'),
  ('{-3 Never,-2,-1,0 Neutral,+1,+2,+3 Always,Unsure}'),
  ('{0.5 l,"0,75 l",1 l,1.25 l,1.5 l,10 l,20 l,Other}'),
  ('{g,a,f,c,e,b,d,h}')) lists (labels);
SELECT borrows('{g,a,f,c,e,b,d,h}', '{"states": {"x": ["g", "a", "f", "c", "e", "b", "d"]}, "missing": ["h"], "missing_as_state": ["x"]}') AS declared,
       borrows('{1,2,3,4,5,6,7,h}', '{"categorical": ["x"]}') AS only_names;

\i sql/include/end.sql
