-- How each column type becomes a variable: its kind, its labels and their order.
\i sql/include/begin.sql

CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad');
ALTER TYPE mood ADD VALUE 'angry' BEFORE 'sad';
CREATE DOMAIN score AS int;
CREATE DOMAIN strict_score AS score CHECK (VALUE > 0);
CREATE DOMAIN temper AS mood;
CREATE DOMAIN height AS float8;
CREATE DOMAIN tags AS text[];
CREATE TABLE typed (y text, tx text, vc varchar(5), ch char(4), bo boolean, en mood, i2 int2,
  i4 int4, i8 int8, uu uuid, da date, sc strict_score, te temper, f4 real, f8 float8, nu numeric,
  he height, ar text[], ta tags, ts tsvector);
INSERT INTO typed VALUES
  ('k', 'b', 'é', 'ab', true, 'glad', 10, 100, 9007199254740993, 'ffffffff-0000-0000-0000-000000000000',
   '2024-02-29', 10, 'sad', 1.5, 1.5, 1.5, 1.5, '{u,v,u}', '{u}', 'u:1,3 v:2'),
  ('k', 'B', 'z', 'a', false, 'sad', -32768, 9, 9007199254740992, '00000000-0000-0000-0000-00000000000a',
   '0044-03-15 BC', 9, 'sad', 2.5, 2.5, 2.5, 2.5, '{v}', '{}', 'v'),
  ('k', 'a', 'z', 'ab  ', true, 'glad', 9, -20, -9223372036854775808, NULL,
   '10000-01-01', 10, 'calm', 5, 5, 5, 5, NULL, NULL, NULL);

-- Labels ignore the display settings. Each number has weight 3, mean 3 and squares 6.5.
SET DateStyle = 'German';
SET extra_float_digits = -3;
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y') FROM typed r));
RESET extra_float_digits;

-- Dates sort by value at both ends of their range.
SELECT (node(bayes.chow_liu(r), 'day')).states
FROM (SELECT unnest('{infinity,2020-10-01,-infinity,0001-01-01,0002-01-01 BC,2020-09-30,0001-06-01 BC,0001-02-01 BC}'::date[]) AS day) r;
RESET DateStyle;

-- NULL, NaN and blank text are unknown; the rest of their row still counts.
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y') FROM (VALUES
  ('k', 'a', 'a'::char(2), 1.5::real, 1.5::float8, 1.5),
  ('k', '', '', 'NaN', 'NaN', 'NaN'),
  ('k', E' \t\n', ' ', NULL, NULL, NULL),
  ('k', U&'\00A0', NULL, 2.5, 2.5, 2.5),
  (NULL, 'unlabelled', 'u', 9, 9, 9),
  (' ', 'unlabelled', 'u', 9, 9, 9)) r (y, tx, ch, f4, f8, nu)));

-- Numbers read as states: equal values are one state, under their shortest spelling.
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y', '{"categorical": ["f4", "f8", "nu"]}')
  FROM (VALUES ('k', 0.1::real, 0::float8, 1.00), ('k', 10, '-0', 1.0), ('k', 2, 0.1, 10),
               ('k', 'NaN', -1e20, 2.5)) r (y, f4, f8, nu)));

-- A predicted label equals the value cast to text, whatever the type.
SELECT target, (SELECT count(*) FROM typed r WHERE bayes.predict(model, r) = labels(r) ->> target) AS right_of_3
FROM unnest('{bo,en,i2,i8,sc,vc}'::text[]) target,
     LATERAL (SELECT bayes.naive_bayes(r, target, '{"columns": ["i4"], "alpha": 0}') FROM typed r) m (model);

-- Other types are refused by name, unless they are left out.
SELECT error_of(format('SELECT bayes.naive_bayes(r, ''y'') FROM (SELECT ''k'' AS y, NULL::%s AS odd) r', type))
FROM unnest('{timestamptz,bytea,jsonb,int[],point[],tsvector[],typed}'::text[]) type;
SELECT variables(bayes.naive_bayes(r, 'y', '{"exclude": ["odd"]}'))
FROM (SELECT 'k' AS y, now() AS odd, 1 AS a) r;

-- A numeric is read as exactly the double that it casts to, whatever its digits and scale.
SELECT count(*) AS values, count(*) FILTER (WHERE mean IS DISTINCT FROM x::float8) AS misread
FROM (SELECT x, (node(bayes.network(r, '{"x": []}'), 'x')).params[1] AS mean
      FROM (SELECT format('%s%se%s', CASE i % 2 WHEN 0 THEN '-' END,
                          left(translate(md5(i::text), 'abcdef', '999000'), 1 + i % 21),
                          pick('power', i, 70) - 45)::numeric AS x
            FROM generate_series(1, 4000) i) r GROUP BY x) t;

\i sql/include/end.sql
