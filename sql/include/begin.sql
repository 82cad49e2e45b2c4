\set ECHO none
-- Opens a test: a schema of its own, compact output, and the functions that every test uses.
-- end.sql closes it.
\pset format unaligned
\pset fieldsep ' | '
\pset footer off
\pset null NULL
\set SHOW_CONTEXT never
CREATE SCHEMA regress;
SET search_path = regress;
SET jit = off;

-- Equality within a relative tolerance, which is absolute below 1. NaN equals nothing.
CREATE FUNCTION near(a float8, b float8, tolerance float8 DEFAULT 1e-9) RETURNS boolean
IMMUTABLE RETURN CASE
  WHEN a IS NULL OR b IS NULL THEN a IS NULL AND b IS NULL
  WHEN abs(a) >= 'Infinity' OR abs(b) >= 'Infinity' THEN a = b AND a <> 'NaN'
  ELSE abs(a - b) <= tolerance * greatest(1, abs(a), abs(b)) END;

-- The aggregate agree(label, got, expected [, tolerance]) gives "12 agree", followed by the first
-- few rows that do not.
CREATE TYPE tally AS (agreed int, faults text[]);
CREATE FUNCTION agree_step(t tally, label text, got float8, expected float8, tolerance float8)
RETURNS tally IMMUTABLE RETURN CASE WHEN near(got, expected, tolerance)
  THEN ROW((t).agreed + 1, (t).faults)::tally
  ELSE ROW((t).agreed, (t).faults[:4] || format('%s is %L, not %L', label, got, expected))::tally END;
CREATE FUNCTION agree_step(t tally, label text, got float8, expected float8) RETURNS tally
IMMUTABLE RETURN agree_step(t, label, got, expected, 1e-9);
CREATE FUNCTION agree_result(t tally) RETURNS text
IMMUTABLE RETURN array_to_string((t).agreed || ' agree' || (t).faults, E'\n  BUT ');
CREATE AGGREGATE agree(text, float8, float8)
  (SFUNC = agree_step, STYPE = tally, FINALFUNC = agree_result, INITCOND = '(0,{})');
CREATE AGGREGATE agree(text, float8, float8, float8)
  (SFUNC = agree_step, STYPE = tally, FINALFUNC = agree_result, INITCOND = '(0,{})');

-- Every scalar in a document, with its path.
CREATE FUNCTION leaves(document jsonb) RETURNS TABLE (path text, leaf jsonb)
IMMUTABLE LANGUAGE sql AS $$
  WITH RECURSIVE walk (path, part) AS (
    SELECT '', document
    UNION ALL
    SELECT path || '/' || key, value FROM walk, LATERAL (
      SELECT * FROM jsonb_each(CASE jsonb_typeof(part) WHEN 'object' THEN part END)
      UNION ALL
      SELECT i::text, item
      FROM jsonb_array_elements(CASE jsonb_typeof(part) WHEN 'array' THEN part END)
        WITH ORDINALITY a (item, i)) below)
  SELECT * FROM walk WHERE jsonb_typeof(part) NOT IN ('object', 'array')
$$;

-- "same" if two models, counts, arrays or documents are equal up to rounding, or else the first
-- few places where they are not. Paths that match the pattern "ignored" are left out.
CREATE FUNCTION compare(a anyelement, b anyelement, ignored text DEFAULT '^-',
                        tolerance float8 DEFAULT 1e-9) RETURNS text STABLE LANGUAGE sql AS $$
  SELECT CASE WHEN count(*) = 0 THEN 'NOTHING COMPARED' ELSE coalesce(array_to_string(
    (array_agg(format('%s is %L, not %L', path, x.leaf, y.leaf) ORDER BY path) FILTER (WHERE
       CASE WHEN jsonb_typeof(x.leaf) = 'number' AND jsonb_typeof(y.leaf) = 'number'
            THEN NOT near(x.leaf::float8, y.leaf::float8, tolerance)
            ELSE x.leaf IS DISTINCT FROM y.leaf END))[:3], '; '), 'same') END
  FROM leaves(to_jsonb(a)) x FULL JOIN leaves(to_jsonb(b)) y USING (path)
  WHERE path !~ ignored
$$;

-- The error that a query raises. What no user should meet is flagged in capitals.
CREATE FUNCTION error_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  detail text;
  hint text;
BEGIN
  EXECUTE query;
  RETURN 'NO ERROR';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
  RETURN concat_ws(E'\n  ', SQLSTATE || ' ' || SQLERRM, nullif(detail, ''),
                   coalesce(nullif(hint, ''), 'NO HINT'),
                   CASE SQLSTATE WHEN 'XX000' THEN 'INTERNAL ERROR' END);
END $$;

-- Draw i of a named stream. Unlike random(), these depend on neither the server nor the plan.
CREATE FUNCTION uniform(stream text, i bigint) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN (('x' || left(md5(stream || ':' || i::text), 12))::bit(48)::bigint + 0.5::float8) / 2 ^ 48;
CREATE FUNCTION pick(stream text, i bigint, n int) RETURNS int IMMUTABLE PARALLEL SAFE
RETURN floor(n * uniform(stream, i));  -- 0 to n - 1
CREATE FUNCTION normal(stream text, i bigint) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN sqrt(-2 * ln(uniform(stream, i))) * cos(2 * pi() * uniform(stream || '''', i));

CREATE FUNCTION log_normal(x float8, mean float8, variance float8) RETURNS float8
IMMUTABLE RETURN -(ln(2 * pi() * variance) + (x - mean) ^ 2 / variance) / 2;

-- A row's known cells, as an object from name to label.
CREATE FUNCTION labels(r anyelement) RETURNS jsonb STABLE LANGUAGE sql AS $$
  SELECT coalesce(jsonb_object_agg(key, value), '{}')
  FROM jsonb_each_text(to_jsonb(r)) WHERE value IS NOT NULL
$$;

-- Parts of a stored model, read without the extension's own functions.
CREATE FUNCTION node(model bayes.model, variable text) RETURNS bayes.node IMMUTABLE
RETURN (SELECT n FROM unnest((model).nodes) n WHERE n.name = variable LIMIT 1);
CREATE FUNCTION variables(model bayes.model) RETURNS text[] IMMUTABLE
RETURN ARRAY(SELECT name FROM unnest((model).nodes));
CREATE FUNCTION contents(model bayes.model)
RETURNS TABLE (name text, kind text, states text[], counts float8[]) IMMUTABLE LANGUAGE sql
AS 'SELECT name, kind, states, counts FROM unnest(model.nodes)';
\set ECHO all
