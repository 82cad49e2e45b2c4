-- Table t: a million rows of text columns c0 to c36, shaped like samples of the ALARM network.
--
-- A column has two to four short labels. Nine times in ten it takes the label that its two parents
-- dictate, and otherwise one at random. Parents lie in the layer before, so that the rows come
-- from five nested queries rather than 37.

SET seed = 0.37;

DO $$
DECLARE
  columns CONSTANT int := 37;
  width   CONSTANT int := 8;
  labels  CONSTANT text[] := ARRAY['{FALSE,TRUE}', '{NORMAL,LOW,HIGH}', '{NORMAL,ZERO,LOW,HIGH}'];
  query   text := format('SELECT FROM generate_series(1, %s)', bench.scaled(1000000));
BEGIN
  FOR layer IN 0..(columns - 1) / width LOOP
    SELECT format('SELECT *, %s FROM (%s) s', string_agg(format(
             'CASE WHEN random() < 0.9 THEN (%s) %% %s ELSE floor(random() * %2$s)::int END AS c%s',
             CASE layer WHEN 0 THEN '0'
                  ELSE format('c%s + c%s', j - width, (layer - 1) * width + (j + 3) % width) END,
             2 + j % 3, j), ', ' ORDER BY j), query)
    INTO query
    FROM generate_series(layer * width, least((layer + 1) * width, columns) - 1) j;
  END LOOP;

  SELECT format('SELECT %s FROM (%s) s', string_agg(format(
           '(%L::text[])[c%s + 1] AS c%2$s', labels[1 + j % 3], j), ', ' ORDER BY j), query)
  INTO query
  FROM generate_series(0, columns - 1) j;

  EXECUTE 'CREATE UNLOGGED TABLE t AS ' || query;
END $$;

VACUUM (FREEZE, ANALYZE) t;
