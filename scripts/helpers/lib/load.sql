-- The second half of scripts/helpers/load: from the file "lines", whose rows have :width cells, to
-- the table :table. The types are chosen here because csvsql would read the answer "None" as a gap,
-- and "1,5" as 15.
\set metadata `[ ! -f metadata.json ] || cat metadata.json`
\set SHOW_CONTEXT errors

SELECT string_agg('c' || i, ', ') AS cells, string_agg('c' || i || ' text', ', ') AS declared
FROM generate_series(1, :width) i \gset
CREATE TEMP TABLE file (line bigserial, :declared) ON COMMIT DROP;
SELECT format($$\copy file (%s) FROM lines (FORMAT csv, DELIMITER E'\x1f')$$, :'cells') AS copy \gset
:copy

CREATE FUNCTION pg_temp.trimmed(cell text) RETURNS text IMMUTABLE
RETURN nullif(btrim(cell, E' \t\r\n\u00a0'), '');

-- Other tools' ways to write a gap. All but NA could be answers, so they count only among numbers.
CREATE FUNCTION pg_temp.is_gap(cell text) RETURNS boolean IMMUTABLE
RETURN upper(cell) IN ('NA', 'N/A', '#N/A', '#NULL!', 'NULL', 'NAN', '.');

-- A long name keeps its end too, which is where the items of one question differ.
CREATE FUNCTION pg_temp.short_name(header text) RETURNS text IMMUTABLE
RETURN (SELECT CASE WHEN length(name) <= 42 AND octet_length(name) <= 57 THEN name ELSE (
          SELECT rtrim(left(name, n), '_') || '__' || ltrim(right(name, n), '_') FROM generate_series(1, 20) n
          WHERE octet_length(left(name, n) || right(name, n)) <= 55 ORDER BY n DESC LIMIT 1) END
        FROM btrim(regexp_replace(lower(header), '[^a-z0-9\u00a1-\U0010ffff]+', '_', 'g'), '_') name);

-- A number with a leading zero, as in a postcode, is text.
CREATE TEMP TABLE columns ON COMMIT DROP AS
WITH cells AS (
  SELECT place, line = 1 AS is_header, pg_temp.trimmed(cell) AS cell, count(*) AS n
  FROM file, unnest(ARRAY[:cells]) WITH ORDINALITY c (cell, place) GROUP BY 1, 2, 3
), seen AS (
  SELECT place, min(cell) FILTER (WHERE is_header) AS header,
         coalesce(sum(n) FILTER (WHERE cell = 'NA' AND NOT is_header), 0) AS na,
         bool_and(number ~ '^[+-]?(0|[1-9]\d{0,17})(\.0+)?$') FILTER (WHERE is_value) AS whole,
         bool_and(number ~ '^[+-]?((0|[1-9]\d{0,17})(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?$') FILTER (WHERE is_value) AS fractional,
         bool_and(number ~ '^[+-]?\d[\d.,]*$') FILTER (WHERE is_value) AND bool_or(number ~ ',') FILTER (WHERE is_value) AS marked
  FROM cells, LATERAL (SELECT NOT is_header AND NOT pg_temp.is_gap(cell)) v (is_value),
       translate(cell, '.,', CASE :'decimal' WHEN ',' THEN ',.' ELSE '.,' END) number
  GROUP BY place)
SELECT place, header, na, marked,
       CASE WHEN count(*) OVER (PARTITION BY name) > 1 OR name IN ('column', 'tableoid', 'ctid', 'xmin', 'xmax', 'cmin', 'cmax')
            THEN name || '__' || place ELSE name END AS name,
       CASE WHEN whole THEN 'bigint' WHEN fractional THEN 'float8' ELSE 'text' END AS type
FROM seen, coalesce(nullif(pg_temp.short_name(header), ''), 'column') name;

SELECT format('CREATE TABLE %I AS SELECT %s FROM file WHERE line > 1 AND pg_temp.trimmed(concat(VARIADIC ARRAY[%s])) IS NOT NULL ORDER BY line',
  :'table', string_agg(format(CASE type
    WHEN 'text' THEN $$nullif(pg_temp.trimmed(c%1$s), 'NA') AS %3$I$$
    ELSE $$CASE WHEN NOT pg_temp.is_gap(pg_temp.trimmed(c%1$s)) THEN replace(pg_temp.trimmed(c%1$s), ',', '.')::numeric::%2$s END AS %3$I$$
    END, place, type, name), ', ' ORDER BY place), :'cells')
FROM columns \gexec

-- ReadStat's metadata, under the columns' new names.
CREATE TEMP TABLE described ON COMMIT DROP AS
SELECT place, variable || jsonb_build_object('name', name) AS variable
FROM columns JOIN jsonb_array_elements(nullif(:'metadata', '')::jsonb -> 'variables') variable ON variable ->> 'name' = header;
SELECT format('CREATE TABLE %I AS SELECT %L::jsonb AS metadata', :'table' || '_metadata',
              jsonb_build_object('variables', jsonb_agg(variable ORDER BY place)))
FROM described HAVING count(*) > 0 \gexec

SELECT format('COMMENT ON COLUMN %I.%I IS %L', :'table', name, label)
FROM columns LEFT JOIN described USING (place), coalesce(nullif(variable ->> 'label', ''), header) label
WHERE lower(label) <> name \gexec

\pset tuples_only on
\pset format unaligned
SELECT format('Loaded %s rows of %s columns.', count(*), (SELECT count(*) FROM columns)) FROM :"table";
SELECT format('NA was read as a gap, in %s cells.', sum(na)) FROM columns HAVING sum(na) > 0;
SELECT format(E'Left as text, since a "%s" could mark decimals, thousands or a list: %s\nIf it marks decimals, set DECIMAL=%1$s',
              translate(:'decimal', '.,', ',.'), string_agg(name, ', ' ORDER BY place))
FROM columns WHERE marked HAVING count(*) > 0;
