-- What the cases share: the watch, the judge of one case, and makers of large inputs.
CREATE EXTENSION bayes;

CREATE FUNCTION start_watch() RETURNS void LANGUAGE c AS :'watch';
CREATE FUNCTION longest_stall() RETURNS float8 LANGUAGE c AS :'watch';
CREATE FUNCTION cpu_seconds() RETURNS float8 LANGUAGE c AS :'watch';
CREATE FUNCTION peak_megabytes() RETURNS int LANGUAGE c AS :'watch';

-- "ok" with the figures, or an error that undoes the case. scripts/tests/test-limits explains "expected".
CREATE FUNCTION attempt(expected text, query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  answer text;
  state text;
  hint text;
  faults text;
  figures text;
BEGIN
  PERFORM start_watch();
  BEGIN
    IF expected = 'makes' THEN
      EXECUTE query;
    ELSE
      EXECUTE query INTO answer;
    END IF;
  EXCEPTION WHEN query_canceled OR OTHERS THEN
    GET STACKED DIAGNOSTICS state = RETURNED_SQLSTATE, answer = MESSAGE_TEXT, hint = PG_EXCEPTION_HINT;
  END;
  faults := concat_ws('; ',
    CASE WHEN NOT coalesce(CASE expected
      WHEN 'makes' THEN state IS NULL
      WHEN 'works' THEN state IS NULL AND answer = 'true'
      WHEN 'stops' THEN state = '57014'
      WHEN 'spills' THEN state = '57014' AND answer ~ 'user request'
      ELSE state = left(expected, 5) AND strpos(answer, substr(expected, 7)) > 0 AND hint <> '' END, false)
    THEN concat_ws(' ', 'got', state, left(answer, 200), nullif(hint, '')) END,
    CASE WHEN expected ~ '^\d' AND cpu_seconds() > 20 THEN 'refused slowly' END,
    CASE WHEN longest_stall() > 1 THEN 'could not be cancelled for over a second' END,
    CASE WHEN EXISTS (SELECT FROM pg_ls_tmpdir()) THEN 'left a temporary file' END);
  figures := format('(%s s, stall %s s, %s MB)', cpu_seconds()::numeric(9, 1), longest_stall()::numeric(9, 1),
                    peak_megabytes());
  IF faults <> '' THEN
    RAISE 'FAILED % %', figures, faults;
  END IF;
  RETURN 'ok ' || figures;
END $$;

-- Stores a model under a name. The server cannot be cancelled while it compresses a value.
CREATE TABLE models (name text, model bayes.model);
ALTER TABLE models ALTER model SET STORAGE EXTERNAL;
CREATE FUNCTION keep(text, bayes.model) RETURNS boolean LANGUAGE sql
AS 'INSERT INTO models VALUES ($1, $2) RETURNING (model).kind IS NOT NULL';
CREATE FUNCTION model(text) RETURNS bayes.model STABLE LANGUAGE sql
AS 'SELECT model FROM models WHERE name = $1';

CREATE FUNCTION pick(a int, b int, n int) RETURNS int IMMUTABLE
RETURN (hashint8(a * 1000003::int8 + b) & 2147483647) % n;

-- v1 to vn.
CREATE FUNCTION names(n int) RETURNS text[] IMMUTABLE
RETURN ARRAY(SELECT 'v' || i FROM generate_series(1, n) i);

-- Row r of a table with n columns. The first two rows show both states of each.
CREATE FUNCTION answers(r int, n int) RETURNS jsonb IMMUTABLE
RETURN (SELECT jsonb_object_agg('v' || i, 's' || CASE WHEN r <= 2 THEN r - 1 ELSE pick(r, i, 2) END)
        FROM generate_series(1, n) i);

-- A table of so many rows, whose columns v1 to vn are an expression of the row r and the column %s.
CREATE PROCEDURE make_table(name text, n_rows int, n int, cell text) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE %I AS SELECT %s FROM generate_series(1, %s) r', name,
                 (SELECT string_agg(format(cell || ' AS v%1$s', i), ', ') FROM generate_series(1, n) i), n_rows);
END $$;

-- The structure v1 -> v2 -> ... -> vn.
CREATE FUNCTION chain(n int) RETURNS jsonb IMMUTABLE
RETURN (SELECT jsonb_object_agg('v' || i, ARRAY['v' || i - 1]) FROM generate_series(2, n) i);

-- The same as cliques, each of so many neighbours.
CREATE FUNCTION cliques(n int, members int) RETURNS jsonb IMMUTABLE
RETURN (SELECT jsonb_agg(ARRAY(SELECT 'v' || i + m FROM generate_series(0, members - 1) m))
        FROM generate_series(1, n - members + 1) i);

-- A square in which each variable is a child of those above it and to its left.
CREATE FUNCTION grid(side int) RETURNS jsonb IMMUTABLE
RETURN (SELECT jsonb_object_agg('v' || i, array_remove(ARRAY[CASE WHEN i > side THEN 'v' || i - side END,
                                  CASE WHEN (i - 1) % side > 0 THEN 'v' || i - 1 END], NULL))
        FROM generate_series(1, side * side) i);

-- Each variable has up to so many parents, from anywhere before it.
CREATE FUNCTION tangle(n int, parents int) RETURNS jsonb IMMUTABLE
RETURN (SELECT jsonb_object_agg('v' || i, ARRAY(SELECT DISTINCT 'v' || 1 + pick(i, p, i - 1)
                                                FROM generate_series(1, parents) p))
        FROM generate_series(2, n) i);

CREATE FUNCTION steps(n int, states int) RETURNS int[] IMMUTABLE
RETURN ARRAY(SELECT pick(0, i, states) FROM generate_series(1, n) i);

CREATE FUNCTION nested(depth int) RETURNS text IMMUTABLE
RETURN repeat('[', depth) || repeat(']', depth);
