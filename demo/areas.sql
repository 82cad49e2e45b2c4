-- Tables poll and census: 200 invented areas and about 3,400 respondents, the same on every run.
--
-- The census has a row for each age band and education in each area, with its true rate of support.
-- Graduates are three times as likely to answer the poll.

SET seed = 0.5;
CREATE TABLE areas AS
SELECT 'area ' || i AS area, 'region ' || i % 6 AS region, random() AS urban,
       0.15 + 0.4 * random() AS graduates, 0.2 * ln(random() / random()) AS own_effect
FROM generate_series(1, 200) i;

CREATE TABLE census AS
SELECT area, region, urban, age, degree,
       round(20000 * CASE WHEN degree THEN graduates ELSE 1 - graduates END) AS people,
       1 / (1 + exp(-(own_effect + 1.2 * urban + 0.9 * degree::int - 0.5 * band))) AS truth
FROM areas, unnest('{18-34,35-59,60+}'::text[]) WITH ORDINALITY a (age, band), unnest('{f,t}'::bool[]) degree;

CREATE TABLE poll AS
SELECT area, region, urban, age, degree, random() < truth AS supports
FROM census, generate_series(1, (random() * people * CASE WHEN degree THEN 3 ELSE 1 END / 3000)::int);
