\set ECHO none
-- A model of every kind and form, for sql/report.sql and scripts/tests/check-report. Needs begin.sql.
CREATE TABLE polled AS
  SELECT ('{left,centre,right}'::text[])[k + 1] AS vote,
         ('{agree,neutral,disagree}'::text[])[(k + pick('tax', i, 7) / 5) % 3 + 1] AS tax,
         CASE WHEN i % 10 > 0 THEN uniform('health', i) < 0.9 - 0.35 * k END AS health,
         uniform('urban', i) < 0.7 - 0.1 * k AS urban,
         35 + 10 * k + 6 * normal('age', i) AS age
  FROM generate_series(1, 600) i, pick('k', i, 3) k;
CREATE VIEW ticked AS SELECT vote, tax, health, urban FROM polled WHERE health IS NOT NULL;
CREATE TABLE walks AS
  SELECT array_agg(chr(97 + i % 2 + pick('step', 10 * i + j, 2)) ORDER BY j) AS steps
  FROM generate_series(1, 40) i, generate_series(1, 8) j GROUP BY i;

CREATE TABLE reported (name text, model bayes.model);
INSERT INTO reported VALUES
  ('naive_bayes', (SELECT bayes.naive_bayes(t, 'vote') FROM ticked t)),
  ('tan', (SELECT bayes.tan(p, 'vote') FROM polled p)),
  ('per_class', (SELECT bayes.tan(t, 'vote', '{"per_class": true}') FROM ticked t)),
  ('chow_liu', (SELECT bayes.chow_liu(t) FROM ticked t)),
  ('learn_network', (SELECT bayes.learn_network(t) FROM ticked t)),
  ('em', (SELECT bayes.em(t, '{"tax": ["h"], "health": ["h"], "vote": ["h"]}', '{"hidden": {"h": 2}}') FROM ticked t)),
  ('latent_class', (SELECT bayes.latent_class(p, 3) FROM polled p)),
  ('markov_network', (SELECT bayes.markov_network(t, '[["vote", "tax"], ["vote", "health"], ["tax", "urban"]]',
                                                  '{"target": "vote"}') FROM ticked t)),
  ('hmm', (SELECT bayes.hmm(steps, 2) FROM walks)),
  ('markov_mixture', (SELECT bayes.markov_mixture(steps, 2) FROM walks)),
  ('linear', (SELECT bayes.linear(p, 'age') FROM (SELECT vote, urban, age FROM polled) p)),
  ('average', (SELECT bayes.average(ARRAY[bayes.naive_bayes(t, 'vote'), bayes.tan(t, 'vote')]) FROM ticked t)),
  ('scales', (SELECT bayes.tan(answers, 'q1') FROM (
     SELECT jsonb_object_agg('q' || q, ((pick('mood', i, 8) + pick('q' || q, i, 4)) % 11)::text) AS answers
     FROM generate_series(1, 200) i, generate_series(1, 4) q GROUP BY i) t)),
  ('assembled', (SELECT bayes.assemble(node, 'ill') FROM (VALUES
     (bayes.cpt('ill', '{no,yes}', '{}', '{0.99,0.01}')),
     (bayes.cpt('test', '{negative,positive}', '{ill}', '{0.95,0.05, 0.1,0.9}'))) t (node))),
  ('imported', bayes.import('variable rain { type discrete [ 2 ] { yes, no }; }
                             probability ( rain ) { table 0.2, 0.8; }', 'bif')),
  ('bags', (SELECT bayes.naive_bayes(t, 'y') FROM (
     SELECT i % 2 AS y, ARRAY['w' || i % 20, 'w' || i % 2] AS words, NULL::text AS unasked
     FROM generate_series(1, 100) i) t)),
  ('markup', (SELECT bayes.naive_bayes(t, '</title><script>y</script>') FROM (VALUES
     ('<b>bold</b>', '<img src=x>'), ('&amp; "café"', '</table><!--'), (repeat('é', 5000), '<img src=x>'))
     t ("<i>x</i>", "</title><script>y</script>"))),
  ('wide', (SELECT bayes.naive_bayes(answers, 'q1') FROM (
     SELECT jsonb_object_agg('q' || q, chr(97 + pick('q' || q, i, 3))) AS answers
     FROM generate_series(1, 20) i, generate_series(1, 1000) q GROUP BY i) t)),
  ('wide_tree', (SELECT bayes.chow_liu(answers) FROM (
     SELECT jsonb_object_agg('q' || q, chr(97 + pick('q' || q, i, 2))) AS answers
     FROM generate_series(1, 20) i, generate_series(1, 200) q GROUP BY i) t)),
  ('tall', (SELECT bayes.network(t, '{"b": ["a"]}') FROM (
     SELECT 'a' || i AS a, 'b' || i AS b FROM generate_series(1, 300) i) t));
\set ECHO all
