-- The manual names every public function, result column, option and setting.
\i sql/include/begin.sql
\set index `grep '^| \[' docs/reference.md`
\set manual `cat docs/*.md`
\set options `cat src/*/*.[ch] src/*/*/*.[ch] | tr -d ' \t\n' | grep -oE '"[a-z_0-9]+",OPTION_' | cut -d '"' -f 2`

LOAD 'bayes';

-- An object is public unless its comment says that it supports others.
CREATE VIEW public_function AS
SELECT proname, proargnames, proargmodes FROM pg_proc
WHERE pronamespace = 'bayes'::regnamespace AND obj_description(oid, 'pg_proc') !~ '^\w+ support: ';

-- A dagger in the index marks a function that can be called with options and without.
CREATE TABLE indexed AS
SELECT name[1], cell ~ '†' AS dagger, cell ~ '\(.*\]' AS has_arguments
FROM string_to_table(:'index', E'\n') line, split_part(line, '|', 2) cell, regexp_matches(cell, '`(\w+)', 'g') name;
SELECT count(*) > 50 AS checked, array_agg(proname) FILTER (WHERE name IS NULL) AS not_in_the_index,
       array_agg(name) FILTER (WHERE proname IS NULL) AS not_public,
       array_agg(name ORDER BY name) FILTER (WHERE has_arguments AND dagger <> takes_options) AS wrong_dagger
FROM (SELECT proname::text, bool_or('options' = ANY (proargnames)) AS takes_options FROM public_function GROUP BY 1) f
  FULL JOIN indexed ON name = proname;

-- The words that the manual sets as code, outside its examples.
CREATE TABLE quoted AS
SELECT DISTINCT word[1] FROM regexp_matches(regexp_replace(:'manual', '```.*?```', '', 'g'), '`[^`]+`', 'g') span,
  regexp_matches(span[1], '\w+', 'g') word;

SELECT kind, count(*) >= fewest AS checked, array_agg(DISTINCT name) FILTER (WHERE name NOT IN (TABLE quoted)) AS undocumented FROM (
  SELECT 'option', 60, string_to_table(:'options', E'\n')
  UNION ALL
  SELECT 'result column', 100, name FROM public_function, unnest(proargnames, proargmodes) a (name, mode) WHERE mode <> 'i'
  UNION ALL
  SELECT 'setting', 2, substr(name, 7) FROM pg_settings WHERE name ^@ 'bayes.') names (kind, fewest, name)
GROUP BY kind, fewest ORDER BY kind;

\i sql/include/end.sql
