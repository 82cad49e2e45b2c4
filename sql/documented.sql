-- The reference alone gives every public function, result column, view, option and setting.
\i sql/include/begin.sql
\set reference `cat docs/reference.md`
\set options `cat src/*/*.[ch] src/*/*/*.[ch] | tr -d ' \t\n' | sed 's/STYLE_NAME/"response_style"/g' | grep -oE '"[a-z_0-9]+",OPTION_' | cut -d '"' -f 2`

LOAD 'bayes';

-- An object is public unless its comment says that it supports others.
CREATE VIEW public_function AS
SELECT proname::text, proargnames, proargmodes FROM pg_proc
WHERE pronamespace = 'bayes'::regnamespace AND obj_description(oid, 'pg_proc') !~ '^\w+ support: ';
CREATE VIEW public_view AS
SELECT oid, relname::text FROM pg_class
WHERE relnamespace = 'bayes'::regnamespace AND relkind = 'v' AND obj_description(oid, 'pg_class') !~ '^\w+ support: ';

-- The first cell of each row of a table, under the table's first heading.
CREATE TABLE entry AS
SELECT trim(split_part(paragraph, '|', 2)) AS heading, split_part(line, '|', 2) AS cell
FROM string_to_table(:'reference', E'\n\n') paragraph, string_to_table(paragraph, E'\n') line
WHERE paragraph ^@ '|';

-- Each signature stands once, with the declared names. A dagger stands for the argument "options",
-- and a form that only leaves out the last arguments of another needs no entry.
WITH form AS (
  SELECT proname, array_to_string(ARRAY(
    SELECT name FROM unnest(proargnames, proargmodes) a (name, mode) WHERE coalesce(mode, 'i') = 'i'), ', ') AS arguments
  FROM public_function),
declared AS (
  SELECT DISTINCT format('%s(%s)', proname, arguments) AS signature FROM form f
  WHERE NOT EXISTS (SELECT FROM form WHERE proname = f.proname AND arguments ^@ (f.arguments || ', '))),
written AS (
  SELECT format('%s(%s%s)', m[1], replace(replace(m[2], ' [', ''), ']', ''), replace(m[3], ' †', ', options')) AS signature,
         count(*) AS times
  FROM entry, regexp_matches(cell, '`(\w+)\(([^)]*)\)`( †)?', 'g') m WHERE heading = 'Function' GROUP BY 1)
SELECT count(*) > 80 AS checked, array_agg(signature) FILTER (WHERE times IS NULL) AS undocumented,
       array_agg(signature) FILTER (WHERE d.signature IS NULL) AS undeclared,
       array_agg(signature) FILTER (WHERE times > 1) AS repeated
FROM declared d FULL JOIN written USING (signature);

-- An option has a row in a table, or a sentence that says "option `name`". The extension passes the
-- first five exceptions to itself; the others are keys of the prior of log_evidence.
WITH declared (kind, name) AS (
  SELECT 'Option', name FROM string_to_table(:'options', E'\n') name
  WHERE name NOT IN ('frozen_columns', 'group', 'offsets', 'pass', 'price', 'dirichlet', 'point')
  UNION SELECT 'Setting', name FROM pg_settings WHERE name ^@ 'bayes.'
  UNION SELECT 'View', relname FROM public_view),
written (kind, name) AS (
  SELECT heading, m[1] FROM entry, regexp_matches(cell, '`([\w.]+)`', 'g') m WHERE heading IN ('Option', 'Setting', 'View')
  UNION SELECT 'Option', m[1] FROM regexp_matches(:'reference', '[Oo]ption\s`(\w+)`', 'g') m)
SELECT kind, count(*) >= CASE kind WHEN 'Option' THEN 100 ELSE 3 END AS checked,
       array_agg(name) FILTER (WHERE w.name IS NULL) AS undocumented,
       array_agg(name) FILTER (WHERE d.name IS NULL) AS undeclared
FROM declared d FULL JOIN written w USING (kind, name) GROUP BY kind ORDER BY kind;

-- Each column of a result is set as code somewhere.
SELECT count(*) > 100 AS checked, array_agg(name) FILTER (WHERE name NOT IN (
  SELECT word[1] FROM regexp_matches(:'reference', '`[^`]+`', 'g') span, regexp_matches(span[1], '\w+', 'g') word)) AS undocumented
FROM (SELECT name FROM public_function, unnest(proargnames, proargmodes) a (name, mode) WHERE mode <> 'i'
      UNION SELECT attname FROM public_view JOIN pg_attribute ON attrelid = oid) result;

\i sql/include/end.sql
