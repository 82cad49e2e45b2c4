-- No result depends on the session's settings, or on the database's encoding. icu.sql has the collations.
\i sql/include/begin.sql
\i sql/include/recipes.sql
\i sql/include/outcomes.sql

CREATE TABLE usual AS TABLE outcomes;
SELECT question, count(answer) AS answered FROM usual GROUP BY 1 ORDER BY question COLLATE "C";

-- Answers must be equal to the last bit.
CREATE FUNCTION differences(others jsonb) RETURNS TABLE (compared bigint, differing text) LANGUAGE sql AS $$
  SELECT count(o.answer), string_agg(format('%s, %s: %s', recipe, question, compare(o.answer, u.answer, tolerance => 0)), E'\n')
                          FILTER (WHERE o.answer IS DISTINCT FROM u.answer)
  FROM jsonb_populate_recordset(NULL::usual, others) o JOIN usual u USING (recipe, question)
$$;

SET DateStyle = 'SQL, DMY';
SET TimeZone = 'Asia/Kathmandu';
SET IntervalStyle = sql_standard;
SET bytea_output = escape;
SET extra_float_digits = -12;
SET standard_conforming_strings = off;
SET search_path = '';
SELECT jsonb_agg(o) AS others FROM regress.outcomes o \gset
RESET ALL;
SET search_path = regress;
SELECT * FROM differences(:'others');

-- Each database also has its own OIDs.
\set home :DBNAME
CREATE DATABASE regress_latin1 TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C' LOCALE_PROVIDER libc;
CREATE DATABASE regress_ascii TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE 'C' LOCALE_PROVIDER libc;

\c regress_latin1
\i sql/include/new_database.sql
SELECT jsonb_agg(o) AS latin1 FROM outcomes o \gset

-- SQL_ASCII knows no characters past ASCII: it cannot lower their case, and pictures count their bytes.
\c regress_ascii
\i sql/include/new_database.sql
SELECT error_of($$SELECT bayes.naive_bayes(r, 'y', '{"normalize": true}') FROM (VALUES ('Zoé')) r (y)$$);
DELETE FROM questions WHERE question IN ('pictures', 'report');
SELECT jsonb_agg(o) AS ascii FROM outcomes o \gset

\c :home
SET search_path = regress;
SELECT * FROM differences(:'latin1');
SELECT * FROM differences(:'ascii');
DROP DATABASE regress_latin1;
DROP DATABASE regress_ascii;

\i sql/include/end.sql
