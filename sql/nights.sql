-- Sixty nights of a survey that grows, drifts and is sometimes damaged. With the gate's default limits,
-- no bad night goes live and no good one is shut out.
\i sql/include/begin.sql
SET client_min_messages = error;

-- Each answer follows the vote with some chance. Night by night the vote moves, "b" weakens and the
-- respondents age. From night 20 "a" has a new option, and from night 40 the vote has.
CREATE FUNCTION arrivals(seed text, night int, size int)
RETURNS TABLE (id int, day int, y text, a text, b text, c text, age float8) LANGUAGE sql AS $$
  SELECT i, night, CASE WHEN night >= 40 AND uniform(seed || 'other', i) < 0.03 THEN 'other' ELSE v::text END,
    CASE WHEN night >= 20 AND uniform(seed || 'new', i) < 0.1 THEN 'new'
         WHEN uniform(seed || 'a', i) < 0.7 THEN v::text ELSE pick(seed || 'A', i, 3)::text END,
    CASE WHEN uniform(seed || 'b', i) < 0.6 - night / 400.0 THEN v ELSE pick(seed || 'B', i, 3) END::text,
    CASE WHEN uniform(seed || 'gap', i) < 0.15 THEN NULL
         WHEN uniform(seed || 'c', i) < 0.4 THEN v ELSE pick(seed || 'C', i, 5) END::text,
    40 + 4 * v + night / 15.0 + 12 * normal(seed || 'age', i)
  FROM generate_series(night * 10000, night * 10000 + size - 1) i,
    LATERAL (SELECT CASE WHEN uniform(seed || 'swing', i) < night / 400.0 THEN 0 ELSE pick(seed || 'y', i, 3) END OFFSET 0) vote (v)
$$;

-- Recipes that read all history meet the damage in all of it; the others only in the night's rows.
CREATE TABLE damage (night int, what text, change text, rereading_only boolean);
INSERT INTO damage SELECT first + 30 * half, what, change, rereading_only FROM generate_series(0, 1) half, (VALUES
  (3, 'swapped votes', $$UPDATE @ SET y = translate(y, '01', '10') WHERE #$$, false),
  (6, 'lost rows', 'DELETE FROM @ WHERE id % 25 > 0', true),
  (9, 'blanked column', 'UPDATE @ SET c = NULL WHERE #', false),
  (12, 'overwritten column', $$UPDATE @ SET b = 'ERROR' WHERE #$$, false),
  (15, 'leaking new column', 'ALTER TABLE @ ADD thanks text; UPDATE @ SET thanks = y', true),
  (16, 'constant column', $$UPDATE @ SET a = '0' WHERE #$$, false),
  (21, 'age in months', 'UPDATE @ SET age = 12 * age WHERE #', false),
  (24, 'swapped answers', $$UPDATE @ SET a = translate(a, '01', '10')$$, true),
  (27, 'half the rows', 'DELETE FROM @ WHERE id % 2 = 0', true),
  (29, 'age as text', 'ALTER TABLE @ ALTER age TYPE text USING (age > 45)::text', true)) v (first, what, change, rereading_only);

-- A bad night is undone after its run, as if someone had mended the source.
CREATE FUNCTION live_through(model text, method text, target text, options jsonb, seed text, size int)
RETURNS TABLE (night int, what text, outcome text, reason text) LANGUAGE plpgsql AS $$
DECLARE
  folds_in boolean := options ? 'incremental';
  change text;
  made int;
BEGIN
  EXECUTE format('CREATE TABLE %I AS SELECT a.* FROM generate_series(-4, 0) n, arrivals($1, n, $2) a', model) USING seed, size;
  EXECUTE format('ALTER TABLE %I ADD PRIMARY KEY (id)', model);
  PERFORM bayes.train(model, quote_ident(model)::regclass, method, target, '{"gate": {}, "keep": 2, "exclude": ["id", "day"]}' || options);
  FOR tonight IN 1 .. 60 LOOP
    night := tonight;
    EXECUTE format('INSERT INTO %I SELECT * FROM arrivals($1, $2, $3)', model) USING seed, night, size + size * night / 60;
    SELECT d.what, d.change INTO what, change FROM damage d WHERE d.night = tonight AND NOT (folds_in AND rereading_only);
    BEGIN
      EXECUTE replace(replace(coalesce(change, 'SELECT'), '@', quote_ident(model)), '#', format('day = %s OR %L', night, NOT folds_in));
      made := bayes.retrain(model);
      SELECT r.outcome, r.reason INTO outcome, reason FROM bayes.runs r WHERE name = model AND version = made;
      IF change IS NOT NULL THEN
        RAISE SQLSTATE 'UNDO1';
      END IF;
    EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
    END;
    RETURN NEXT;
  END LOOP;
END $$;

CREATE TABLE recipes (model, method, target, options, size) AS VALUES
  ('whole', 'tan', 'y', '{}'::jsonb, 150),
  ('unsupervised', 'chow_liu', NULL, '{}', 150),
  ('folding', 'naive_bayes', 'y', '{"incremental": "id"}', 400),
  ('sliding', 'tan', 'y', '{"incremental": "day", "window": 5}', 400);

\set seed nights
CREATE TABLE log AS SELECT model, l.* FROM recipes, live_through(model, method, target, options, :'seed', size) l;
SELECT model, count(*) FILTER (WHERE what IS NULL) AS good, count(*) FILTER (WHERE what IS NULL AND outcome = 'promoted') AS promoted,
       count(what) AS bad, count(what) FILTER (WHERE outcome = 'rejected') AS rejected
FROM log GROUP BY model ORDER BY model;
SELECT * FROM log WHERE (what IS NULL) <> (outcome = 'promoted') ORDER BY model, night;
-- The limits that stopped each kind of damage.
SELECT what, string_agg(DISTINCT named[1], ', ') AS limits
FROM log, regexp_matches(reason, '\("(\w+)"\)', 'g') named WHERE model = 'whole' GROUP BY what ORDER BY what;

SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models OFFSET 0) m;
\i sql/include/end.sql
