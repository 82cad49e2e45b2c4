-- What needs a server built with ICU: collations, and the case of letters past ASCII. Any other server
-- stops at once, with the output in icu_1.out.
SELECT NOT EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu') AS lacks_icu \gset
\if :lacks_icu
\quit
\endif
\i sql/include/begin.sql
\i sql/include/recipes.sql
\i sql/include/outcomes.sql
SET client_min_messages = error;

-- Labels that a column's own collation takes as equal stay apart.
CREATE COLLATION loose (PROVIDER = icu, LOCALE = 'und-u-ks-level1', DETERMINISTIC = false);
SELECT compare(bayes.tan(r, 'y'), bayes.tan(collated, 'y'))
FROM (SELECT y, season, said FROM mixed) r,
     LATERAL (SELECT y COLLATE loose AS y, season COLLATE loose AS season, said COLLATE loose AS said) collated;

SELECT $$SELECT states, counts FROM regress.contents((
  SELECT bayes.naive_bayes(r, 'y', '{"normalize": true}')
  FROM unnest('{Été,"éTÉ ",ÄRGER,ärger,Ärger,Ete}'::text[]) y, LATERAL (SELECT y) r))$$ AS normalized \gset
:normalized;

-- Swedish puts Ä after Z.
\set home :DBNAME
CREATE DATABASE regress_swedish TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'sv';
\c regress_swedish
\i sql/include/new_database.sql
:normalized;
SELECT jsonb_agg(o) AS swedish FROM outcomes o \gset

\c :home
SET search_path = regress;
SET client_min_messages = error;
SELECT count(o.answer) AS compared, count(*) FILTER (WHERE o.answer IS DISTINCT FROM u.answer) AS differing
FROM jsonb_populate_recordset(NULL::outcomes, :'swedish') o JOIN outcomes u USING (recipe, question);
DROP DATABASE regress_swedish;

\i sql/include/end.sql
