-- Fuzzes the suites of :target with libFuzzer's :arguments, from its seeds and the inputs in the
-- folder :corpus. :length is "quick", or the seconds of a long run. The server ends the connection
-- when it is done.
SET search_path = regress;
SET client_min_messages = error;
SET log_min_messages = error;
SET jit = off;
SET bayes.max_memory = '16MB';

-- A serialised state holds documents, like those of the other targets.
SELECT count(fuzz_learn(syntax, seed)) FROM suites, unnest(seeds) seed
WHERE target = :'target' OR :'target' IN ('partial_state', 'evaluation') AND target IN ('model', 'learner_options');

-- The document without each of its keys in turn, and without each object in an array. Random changes
-- take long to come upon every one.
CREATE FUNCTION pg_temp.removals(seed bytea) RETURNS SETOF bytea LANGUAGE sql AS $$
  WITH RECURSIVE parts (path, part) AS (
    SELECT '{}'::text[], convert_from(seed, 'UTF8')::jsonb
    UNION ALL
    SELECT path || key, value FROM parts, LATERAL (
      SELECT key, value FROM jsonb_each(CASE jsonb_typeof(part) WHEN 'object' THEN part END)
      UNION ALL
      SELECT (i - 1)::text, value
      FROM jsonb_array_elements(CASE jsonb_typeof(part -> 0) WHEN 'object' THEN part END) WITH ORDINALITY e (value, i)) inside)
  SELECT convert_to((convert_from(seed, 'UTF8')::jsonb #- path)::text, 'UTF8') FROM parts WHERE path <> '{}'
$$;

CREATE TEMP TABLE numbered AS
  SELECT fuzz_suite(syntax, open_ended, type, queries) AS number,
         seeds || ARRAY(SELECT pg_temp.removals(unnest(seeds)) WHERE syntax = 0 AND :'length' <> 'quick') AS seeds
  FROM (SELECT * FROM suites WHERE target = :'target' ORDER BY position) s;
CREATE TEMP TABLE files AS
  SELECT lo_from_bytea(0, input) AS content, :'corpus' || '/seed-' || md5(input) AS path
  FROM numbered, unnest(seeds) seed, LATERAL (SELECT set_byte('\x00', 0, number) || seed) i (input);
SELECT count(lo_export(content, path)) FROM files;

-- The server keeps its signals and its one thread. The mutator stacks its own changes, and the
-- entropic schedule would cost more than the queries.
SELECT fuzz_run('{fuzz, -max_len=16384, -timeout=0, -rss_limit_mb=0, -malloc_limit_mb=2048, -detect_leaks=0, -reload=0,
                  -mutate_depth=1, -entropic=0, -len_control=0, -verbosity=0,
                  -handle_int=0, -handle_term=0, -handle_usr1=0, -handle_usr2=0, -handle_segv=0}'::text[]
                || string_to_array(:'arguments', ' ') || :'corpus'::text);
