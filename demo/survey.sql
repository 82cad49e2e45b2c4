-- Table survey: 5,000 invented respondents, the same on every run.
--
-- Two attitudes that the table does not show, one economic and one social, drive the answers and
-- the vote. Each question has gaps, and some respondents do not say how they vote.

CREATE TABLE survey (
  id           int PRIMARY KEY,
  region       text,
  age          float8,
  education    text,
  cut_taxes    text,  -- "Taxes should be lower."
  fund_health  text,  -- "Public health care needs more money."
  raise_wages  text,  -- "The minimum wage should rise."
  climate      text,  -- "Climate change calls for urgent action."
  immigration  text,  -- "Immigration is good for the country."
  satisfaction int,   -- with the government, from 1 to 5
  vote         text
);

-- Logistic noise, with a standard deviation of about 1.
CREATE OR REPLACE FUNCTION pg_temp.noise() RETURNS float8 VOLATILE
  RETURN 0.55 * ln(random() / random());

CREATE OR REPLACE FUNCTION pg_temp.sometimes_missing(answer anyelement, rate float8)
  RETURNS anyelement VOLATILE LANGUAGE sql
  AS 'SELECT CASE WHEN random() >= rate THEN answer END';

CREATE OR REPLACE FUNCTION pg_temp.likert(attitude float8) RETURNS text VOLATILE
  RETURN pg_temp.sometimes_missing(('{disagree,neutral,agree}'::text[])
    [1 + width_bucket(attitude + 0.7 * pg_temp.noise(), '{-0.45,0.45}'::float8[])], 0.12);

SET seed = 0.2;

WITH people AS (
  SELECT id,
         ('{north,south,east,west}'::text[])[1 + floor(4 * random())] AS region,
         round(18 + 35 * (random() + random())) AS age,
         floor(3 * random() ^ 1.3) AS schooling
  FROM generate_series(1, 5000) id
), attitudes AS (
  SELECT *,
         pg_temp.noise() + CASE region WHEN 'south' THEN 0.6 WHEN 'north' THEN -0.6 ELSE 0 END
           AS free_market,
         0.8 * pg_temp.noise() + 0.5 * (schooling - 0.8) - (age - 53) / 30 AS progressive
  FROM people
), voters AS (
  SELECT *,
         CASE WHEN free_market - 0.7 * progressive + 0.4 * pg_temp.noise() > 0.2 THEN 'conservative'
              WHEN progressive + 0.4 * pg_temp.noise() > 0.8 THEN 'green'
              ELSE 'labour'
         END AS vote
  FROM attitudes
)
INSERT INTO survey
SELECT id,
       region,
       pg_temp.sometimes_missing(age, 0.03),
       pg_temp.sometimes_missing(('{school,college,degree}'::text[])[1 + schooling], 0.05),
       pg_temp.likert(free_market),
       pg_temp.likert(0.4 - free_market),
       pg_temp.likert(0.3 * progressive - 0.8 * free_market),
       pg_temp.likert(0.3 + progressive),
       pg_temp.likert(0.8 * progressive - 0.2 * free_market),
       pg_temp.sometimes_missing(1 + width_bucket(pg_temp.noise() + (vote = 'conservative')::int,
                                                  '{-0.8,0,0.8,1.6}'::float8[]), 0.08),
       pg_temp.sometimes_missing(vote, 0.06)
FROM voters;

ANALYZE survey;
