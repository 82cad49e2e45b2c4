-- A table's columns can change while a call that has read its rows, or a row itself, lives on.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE TABLE changing (a int, b int, y text);
INSERT INTO changing SELECT i % 2, i % 3, 'y' || (i % 2 + i % 3) / 2 FROM generate_series(1, 60) i;
CREATE TABLE fitted AS SELECT bayes.naive_bayes(r, 'y') AS model FROM changing r;

-- PL/pgSQL keeps a call for the whole transaction. Evidence as JSON does not depend on the layout.
CREATE FUNCTION scores_after(changes text[]) RETURNS TABLE (change text, got float8, expected float8)
LANGUAGE plpgsql AS $$
DECLARE
  model bayes.model := (TABLE fitted);
  kept changing[];
BEGIN
  FOREACH change IN ARRAY changes LOOP
    kept := NULL;
    EXECUTE 'ALTER TABLE changing ' || change;
    kept := ARRAY(SELECT r FROM changing r WHERE a::text || b::text IN ('10', '01') ORDER BY a::text);
    got := bayes.probability(model, kept[1], 'y1');
    expected := bayes.probability(model, to_jsonb(kept[1]) - 'c', 'y1');
    RETURN NEXT;
  END LOOP;
END $$;
SELECT agree(change, got, expected)
FROM scores_after('{ADD c int, ALTER a TYPE int8, ALTER a TYPE text, ALTER b TYPE text}');

-- The server also drops its description of a type after changes that leave the columns alone.
CREATE FUNCTION disturbed(r changing) RETURNS changing LANGUAGE plpgsql AS $$
BEGIN
  IF r.b = '0' THEN
    GRANT SELECT ON changing TO PUBLIC;
  END IF;
  RETURN r;
END $$;
SELECT compare(bayes.tan(disturbed(r), 'y'), (SELECT bayes.tan(r, 'y') FROM changing r)) AS disturbed
FROM changing r;

-- Recent servers refuse a row that was formed before its type changed. Older ones cannot tell, so
-- this change keeps the layout.
CREATE FUNCTION read_stale(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  kept changing[] := ARRAY(SELECT r FROM changing r LIMIT 1);
BEGIN
  ALTER TABLE changing ALTER a TYPE bytea USING a::bytea;
  ALTER TABLE changing ALTER a TYPE text USING encode(a, 'escape');
  EXECUTE 'SELECT ' || expression USING kept[1];
  RETURN 'read';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLERRM;
END $$;
SELECT name, read_stale(expression) = read_stale('$1::text') AS as_the_server_does
FROM (VALUES ('scoring', 'bayes.predict((TABLE fitted), $1)'),
             ('learning', $$bayes.naive_bayes($1, 'y')$$)) e (name, expression);

\i sql/include/end.sql
