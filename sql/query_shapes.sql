-- Generated queries give the same rows with the shortcuts on and off. Each group has one class, so
-- a row that is scored with another row's model gets another answer.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE TABLE t AS SELECT i % 3 AS g, chr(97 + i % 3) AS y, i % 2 AS x FROM generate_series(1, 9) i;
CREATE TABLE parted (LIKE t) PARTITION BY LIST (x);
CREATE TABLE part0 PARTITION OF parted FOR VALUES IN (0);
CREATE TABLE part1 (x int, y text, g int);
ALTER TABLE parted ATTACH PARTITION part1 FOR VALUES IN (1);
INSERT INTO parted TABLE t;
CREATE TABLE stored AS SELECT bayes.naive_bayes(t, 'y') AS m, g FROM t GROUP BY g ORDER BY g;
ANALYZE t, parted, stored;
CREATE FUNCTION inlined(m bayes.model, r t) RETURNS text STABLE LANGUAGE sql AS 'SELECT bayes.predict(m, r)';
CREATE FUNCTION models_up_to(g int) RETURNS TABLE (m bayes.model, g int) STABLE LANGUAGE sql
AS 'SELECT * FROM stored s WHERE s.g <= $1';

-- A query is a frame with one piece of each kind in place of its name. The outer row is "o", and
-- MODELS has the columns m and g.
CREATE TABLE pieces (kind text, n serial, piece text);
INSERT INTO pieces (kind, piece) VALUES
  ('FRAME', 'SELECT o.y, SCORE FROM OTHER, t o, MODELS k'),
  ('FRAME', 'SELECT o.y, SCORE FROM t o LEFT JOIN MODELS k ON k.g = o.g'),
  ('FRAME', 'SELECT o.y, k.g FROM OTHER, t o, MODELS k WHERE SCORE = o.y'),
  ('FRAME', 'SELECT o.y, EXISTS (SELECT FROM MODELS k WHERE SCORE = o.y) FROM OTHER, t o'),
  ('FRAME', 'SELECT o.y FROM OTHER, t o WHERE o.x = 5 OR EXISTS (SELECT FROM MODELS k WHERE SCORE = o.y)'),
  ('FRAME', 'SELECT o.y FROM OTHER, t o WHERE NOT EXISTS (SELECT FROM MODELS k WHERE SCORE = o.y)'),
  ('FRAME', 'SELECT o.y, o.y IN (SELECT SCORE FROM MODELS k) FROM OTHER, t o'),
  ('FRAME', 'SELECT o.y, (SELECT max(SCORE) FROM MODELS k WHERE k.g <= o.g) FROM OTHER, t o'),
  ('FRAME', 'SELECT o.y, (SELECT SCORE) FROM t o, MODELS k'),
  ('FRAME', 'SELECT o.y, s FROM OTHER, t o, LATERAL (SELECT SCORE FROM MODELS k OFFSET 0) l (s)'),
  ('FRAME', 'SELECT u.* FROM OTHER, (SELECT o.y, EXISTS (SELECT FROM MODELS k WHERE SCORE = o.y) FROM t o
             UNION ALL SELECT ''z'', false) u'),
  ('FRAME', 'SELECT o.y, max(SCORE) OVER (PARTITION BY k.g) FROM t o, MODELS k'),
  ('FRAME', 'SELECT o.y, k.g, max(SCORE) FROM t o, MODELS k GROUP BY ROLLUP (o.y, k.g)'),
  ('FRAME', 'SELECT o.y, p.* FROM OTHER, t o, MODELS k, bayes.posterior(k.m, ''{"x": 1}'') p'),
  ('FRAME', 'SELECT k.g, bayes.evaluate(k.m, o) -> ''rows'' FROM t o, MODELS k WHERE k.g = o.g GROUP BY k.g'),
  ('FRAME', 'SELECT o.y, (SELECT bayes.evaluate(k.m, r) FROM ROWS r WHERE r.g = k.g) FROM t o, MODELS k'),
  ('MODELS', 'stored'),
  ('MODELS', 'stored'),
  ('MODELS', '(TABLE stored OFFSET 0)'),
  ('MODELS', 'models_up_to(2)'),
  ('MODELS', 'one'),
  ('MODELS', 'several'),
  ('MODELS', '(SELECT LEARN m, 1 g FROM ROWS r WHERE g = 1)'),
  ('MODELS', '(SELECT LEARN m, g FROM ROWS r GROUP BY g)'),
  ('MODELS', '(SELECT LEARN m, coalesce(g, 0) g FROM ROWS r GROUP BY ROLLUP (g))'),
  ('MODELS', '(SELECT LEARN OVER (PARTITION BY g) m, g FROM ROWS r)'),
  ('MODELS', '(SELECT LEARN m, 0 g FROM ROWS r WHERE g = 0 UNION ALL SELECT LEARN, 2 FROM ROWS r WHERE g = 2)'),
  ('MODELS', '(SELECT (array_agg(m ORDER BY g))[generate_series(1, 3)] m, generate_series(0, 2) g FROM stored)'),
  ('MODELS', 'LATERAL (SELECT LEARN m, o.g FROM ROWS r WHERE r.g = o.g)'),
  ('MODELS', 'LATERAL (WITH own AS MATERIALIZED (SELECT LEARN m FROM ROWS r WHERE r.g = o.g) SELECT m, o.g FROM own)'),
  ('SCORE', 'bayes.predict(k.m, ''{"x": 1}'')'),
  ('SCORE', 'bayes.predict(k.m, ''{"x": 0}'')'),
  ('SCORE', 'bayes.predict(k.m, o)'),
  ('SCORE', 'inlined(k.m, ROW(0, ''a'', 1))'),
  ('SCORE', 'bayes.predict((SELECT k.m), ''{}'')'),
  ('SCORE', 'bayes.predict((SELECT m FROM several s WHERE s.g = k.g), ''{}'')'),
  ('SCORE', 'bayes.predict((SELECT m FROM one), ''{}'')'),
  ('OTHER', '(SELECT count(*) FROM t) other'),
  ('OTHER', '(SELECT LEARN m FROM ROWS r) other'),
  ('OTHER', 'one other'),
  ('OTHER', '(VALUES (1), (2)) other'),
  ('LEARN', 'bayes.naive_bayes(r, ''y'')'),
  ('LEARN', 'bayes.tan(r, ''y'')'),
  ('ROWS', 't'),
  ('ROWS', 'parted'),
  ('ROWS', '(SELECT g, y, x FROM t)');

CREATE FUNCTION generated(seed int, OUT query text) STABLE LANGUAGE plpgsql AS $$
DECLARE
  name text;
BEGIN
  query := 'WITH one AS MATERIALIZED (SELECT LEARN m, 2 g FROM ROWS r WHERE g = 2), several AS MATERIALIZED (TABLE stored) FRAME';
  FOREACH name IN ARRAY '{FRAME,MODELS,SCORE,OTHER,LEARN,ROWS}'::text[] LOOP
    query := replace(query, name, (SELECT piece FROM pieces WHERE kind = name ORDER BY uniform(name || n, seed) LIMIT 1));
  END LOOP;
END $$;

-- The planner's choices vary with the seed too.
CREATE FUNCTION answer(seed int, shortcuts boolean, OUT answer text) LANGUAGE plpgsql
SET bayes.enable_shortcuts = on SET enable_hashjoin = on SET enable_material = on SET enable_hashagg = on AS $$
BEGIN
  PERFORM set_config('bayes.enable_shortcuts', shortcuts::text, true);
  PERFORM set_config(setting, (uniform(setting, seed) < 0.7)::text, true)
  FROM unnest('{enable_hashjoin,enable_material,enable_hashagg}'::text[]) setting;
  EXECUTE format('SELECT array_agg(q::text ORDER BY q::text)::text FROM (%s) q', generated(seed)) INTO answer;
EXCEPTION WHEN invalid_parameter_value THEN
  answer := SQLERRM;  -- evaluate refuses models with different classes
END $$;

SELECT count(*) AS queries, count(DISTINCT shortened) > 100 AS answers_vary,
       (array_agg(generated(seed)) FILTER (WHERE shortened IS DISTINCT FROM plain))[:3] AS disagree
FROM generate_series(1, 1200) seed, answer(seed, true) shortened, answer(seed, false) plain;

\i sql/include/end.sql
