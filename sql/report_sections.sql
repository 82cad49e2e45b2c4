-- The reports of a classifier, of segments and of a registered model.
\i sql/include/begin.sql
CREATE FUNCTION found(page text, pattern text) RETURNS text
RETURN (SELECT string_agg(m[1], '; ') FROM regexp_matches(page, pattern, 'g') m);
CREATE FUNCTION plain(markup text) RETURNS text
RETURN trim(regexp_replace(regexp_replace(regexp_replace(replace(markup, '&#8722;', '-'),
  '</?q>', '"', 'g'), '</?(strong|code)>', '', 'g'), '(<[^>]*>|\s)+', ' ', 'g'));
CREATE FUNCTION findings(page text) RETURNS SETOF text LANGUAGE sql
AS $$ SELECT plain(m[1]) FROM regexp_matches(page, '<li>(.*?)</li>', 'g') m $$;
-- The rows of the first table under a heading.
CREATE FUNCTION lines(page text, heading text) RETURNS SETOF text LANGUAGE sql
AS $$ SELECT plain(m[1]) FROM regexp_matches(substring(page, '>' || heading || '</h.*?</table>'), '<tr.*?>(.*?)</tr>', 'g') m $$;

-- Of 600 rows with x = 1, 480 say yes; of 400 with x = 2, 80 do. So guessing is right for 560, and
-- going by x for 800. The AUC is (480 * 320 + (480 * 120 + 80 * 320) / 2) / (560 * 440) = 0.792.
CREATE TABLE cells (x text, y text, n int);
INSERT INTO cells VALUES ('1', 'yes', 480), ('1', 'no', 120), ('2', 'yes', 80), ('2', 'no', 320);
CREATE TABLE people AS SELECT x, y FROM cells, generate_series(1, n);
\set words '{"labels": {"x": "Own a <car>?", "y": "Renews"}, "state_labels": {"x": {"1": "Owns", "2": "Does not"}}}'
CREATE TABLE models (name, model) AS VALUES
  ('classifier', (SELECT bayes.classifier(p, 'y', :'words') FROM people p)),
  ('tallied', (SELECT bayes.classifier(c, 'y', '{"weight": "n"}') FROM cells c)),
  ('logistic', (SELECT bayes.logistic(p, 'y', :'words') FROM people p)),
  ('naive_bayes', (SELECT bayes.naive_bayes(p, 'y') FROM people p));
CREATE FUNCTION model(text) RETURNS bayes.model RETURN (SELECT model FROM models WHERE name = $1);

-- The folds' slightly different fits break ties, which moves the AUC a little.
SELECT name, rows, accuracy::numeric(4, 3), base_accuracy::numeric(4, 3), near(auc, 0.792, 0.04) AS auc,
       (SELECT sum((g -> 1)::float8 * (g -> 2)::float8) FROM jsonb_array_elements(calibration) g)::int AS yes
FROM models, jsonb_to_record((model).meta -> 'held_out')
  h (rows int, accuracy float8, base_accuracy float8, auc float8, calibration jsonb)
WHERE (model).kind = 'classifier';
SELECT bayes.report(model('classifier')) AS page \gset
SELECT found(:'page', '<h2>([^<]*)') AS sections;
SELECT * FROM findings(:'page') WHERE findings !~ 'rated highest|probabilities';
SELECT * FROM lines(:'page', 'Base rates') UNION ALL SELECT * FROM lines(:'page', 'How well it predicts');
SELECT * FROM lines(:'page', 'Key drivers');
SELECT plain(found(:'page', '<p><small>(.*?)</small>')) AS offers;

-- With one input, an answer moves the chance from the base rate to the rate among its own rows, but
-- for shrinkage. That holds with two classes, with three, and with weights.
SELECT name, agree(label, found(l, '(\S+)$')::float8, points, 0.01)
FROM (VALUES ('Owns', 80 - 56), ('Does not', 20 - 56)) v (label, points), unnest('{classifier,logistic}'::text[]) name,
     lines(bayes.report(model(name)), 'What each answer does') l WHERE l ^@ label GROUP BY name ORDER BY name;
CREATE TABLE three AS SELECT x, (pick('y', i, 5) / 2 + x) % 3 AS y, 1 + 3 * x AS w FROM generate_series(1, 6000) i, pick('x', i, 2) x;
WITH fit AS (SELECT bayes.classifier(t, 'y', '{"categorical": ["x"], "sampling_weight": "w"}') AS m FROM three t),
  moved AS (SELECT x, y, 100.0 * sum(w) / sum(sum(w)) OVER (PARTITION BY x)
                         - 100.0 * sum(sum(w)) OVER (PARTITION BY y) / sum(sum(w)) OVER () AS points FROM three GROUP BY x, y)
SELECT count(*), max(abs(split_part(l, ' ', 4 + y)::float8 - points)) <= 0.5 AS agree
FROM moved, fit, lines(bayes.report(m), 'What each answer does') l WHERE l ^@ (x || ' Base');

-- A target whose gaps are a class says so first. A tick box does not.
SELECT answers, left(f, 37) AS caution FROM generate_series(1, 2) answers, findings(bayes.report((
  SELECT bayes.classifier(t, 'y', '{"missing_as_state": ["y"]}')
  FROM (SELECT i % 3 AS x, CASE WHEN i % 3 < answers THEN chr(97 + i % 3) END AS y FROM generate_series(1, 300) i) t))) f
WHERE f ~ 'as an outcome';

-- Of answers a and b, 1% and 39% say yes. Gaps that say so at the same 20% have log-odds 1.1 above
-- the answers' mean, yet are no finding. Gaps of which 90% say yes are one.
SELECT yes, as_state, (SELECT lower > 0 FROM bayes.effects(m) WHERE state = '(missing)') AS has_effect,
       EXISTS (SELECT FROM findings(bayes.report(m)) f WHERE f ~ 'No answer') AS is_finding
FROM unnest('{200,900}'::int[]) yes, unnest(ARRAY['[]', '["x"]']::jsonb[]) as_state,
     LATERAL (SELECT bayes.classifier(t, 'y', jsonb_build_object('missing_as_state', as_state)) AS m FROM (
       SELECT x, i <= n AS y FROM (VALUES ('a', 10), ('b', 390), (NULL, yes)) v (x, n), generate_series(1, 1000) i) t) fit;

-- A short report keeps the answers that matter, not the first.
SELECT split_part(l, ' ', 1) AS kept FROM lines(bayes.report((SELECT bayes.classifier(t, 'y') FROM (
  SELECT chr(97 + i % 4) AS x, i / 4 % 10 < ('{5,9,5,1}'::int[])[i % 4 + 1] AS y FROM generate_series(1, 400) i) t),
  '{"max_rows": 2}'), 'What each answer does') l;

-- Of eight classes, a box moves only the two rarest, which its table must therefore show.
SELECT regexp_replace(l, ' from \d+%| [-+]?\d+\.\d', '', 'g') ~ '^(.* g h|Ticked Base 80|Not ticked Base 800)$' AS shown
FROM lines(bayes.report((SELECT bayes.classifier(t, 'y', '{"missing_as_state": ["box"]}') FROM (
  SELECT y, box FROM (SELECT chr(97 + i % 6), NULL FROM generate_series(1, 780) i
                      UNION ALL SELECT chr(103 + i % 2), CASE WHEN i > 20 THEN 'x' END FROM generate_series(1, 100) i) v (y, box)) t)),
  'What each answer does') l;

-- Test rows in which x says less: 6 of 10 rows are as predicted, half say yes, and chances of 80% and
-- 20% come true 60% and 40% of the time.
CREATE TABLE tests AS SELECT x, y FROM (VALUES ('1', 'yes', 3), ('1', 'no', 2), ('2', 'yes', 2), ('2', 'no', 3)) v (x, y, n),
  generate_series(1, 100 * n);
CREATE FUNCTION tested(m bayes.model) RETURNS jsonb
RETURN (SELECT jsonb_build_object('evaluation', bayes.evaluate(m, t), 'curves', bayes.curves(m, t)) FROM tests t);
SELECT name, regexp_replace(f, '(19|20)\.\d points', 'about 20 points') AS finding
FROM models, findings(bayes.report(model, tested(model))) f WHERE name <> 'tallied' AND f ~ 'test rows|rated|probabilities';
SELECT name, plain(found(bayes.report(model), '<p><small>(.*?)</small>')) ~ 'evaluation and curves' AS offered FROM models;

-- Noise, and a leak.
SELECT found(f, '(does not clearly beat|nearly perfect)') AS verdict
FROM (SELECT bayes.classifier(t, 'y') AS m
      FROM (SELECT leak, pick('y', i, 2) AS y, pick(CASE WHEN leak THEN 'y' ELSE 'x' END, i, 2) AS x
            FROM generate_series(1, 300) i, unnest('{f,t}'::bool[]) leak) t GROUP BY leak ORDER BY leak) fits,
     findings(bayes.report(m)) f WHERE f ~ 'does not clearly beat|nearly perfect';

-- An answer of three rows is withheld with a partner. So is a class of three, with all that would give it away.
SELECT regexp_replace(l, ' [-+][0-9.]+$', '') AS shown FROM lines(bayes.report((SELECT bayes.classifier(p, 'y') FROM (
  TABLE people UNION ALL SELECT '3', 'yes' FROM generate_series(1, 3)) p), '{"min_count": 5}'), 'What each answer does') l;
SELECT page ~ '99\.|0\.3%|0\.5%|Log loss' AS given_away, ARRAY(SELECT lines(page, 'Base rates')) AS rates
FROM bayes.report((SELECT bayes.classifier(p, 'y') FROM (
  SELECT x, 'no' AS y FROM people UNION ALL SELECT '1', 'yes' FROM generate_series(1, 3)) p), '{"min_count": 5}') page;

-- Two segments, of 600 and 400 rows, whose four answers leave no doubt. Half the first has a dog, and a tenth of the second.
CREATE TABLE shoppers AS
SELECT first AS a, first AS b, first AS c, first AS d, i % CASE WHEN first THEN 2 ELSE 10 END = 0 AS dog
FROM generate_series(1, 1000) i, LATERAL (SELECT i <= 600 AS first) s;
INSERT INTO models SELECT 'segments', bayes.latent_class(s, 2,
  '{"exclude": ["dog"], "names": ["Keen", "Cool"], "labels": {"a": "Likes us"}}') FROM shoppers s;
SELECT jsonb_build_object('profile', bayes.profile(model('segments'), s, '{"columns": ["dog"]}')) AS profiled FROM shoppers s \gset
SELECT bayes.report(model('segments'), :'profiled') AS page \gset
SELECT found(:'page', '<h2>([^<]*)') AS sections;
SELECT regexp_replace(f, '(&gt;99|100)% answer "(true|false)" to "[^"]*"', 'all answer \2', 'g') AS finding FROM findings(:'page') f;
-- None of 600 and all of 400 are known to within 3.7 / 600 and 3.7 / 400 (Clopper and Pearson).
SELECT given, lower::numeric(4, 3), upper::numeric(4, 3) FROM bayes.crosstab(model('segments'))
WHERE variable = 'a' AND state = 'false' AND given <> '{}' ORDER BY estimate;
SELECT DISTINCT regexp_replace(regexp_replace(l, '^.* (true|false) ', '\1 '), '&lt;1%', '0%') AS glance
FROM lines(replace(:'page', '&gt;99%', '100%'), 'What sets them apart') l ORDER BY 1;
SELECT * FROM lines(:'page', 'Sizes of the segments');
SELECT regexp_replace(l, ' \d+&#8211;\d+', '', 'g') AS profile FROM lines(:'page', 'dog') l;
SELECT found(bayes.report(bayes.profile(model('segments'), s, '{"columns": ["dog"]}')), '<h2>([^<]*)') AS sections FROM shoppers s;
SELECT f FROM findings(bayes.report(model('segments'), :'profiled'::jsonb || '{"min_base": 500}')) f WHERE f ^@ 'Cool';

-- Nobody "answers" a gap. Of 400 rows, 100 have nothing in either column.
SELECT f ~ '% do not tick "box"' AS box, f ~ '% have no answer to "dish"' AS dish
FROM findings(bayes.report((SELECT bayes.latent_class(t, 2, '{"missing_as_state": ["box", "dish"]}') FROM (
  SELECT CASE WHEN i > 100 THEN 'pie' END AS box, CASE WHEN i > 100 THEN chr(97 + i % 2) END AS dish
  FROM generate_series(1, 400) i) t))) f WHERE f ^@ 'Segment 2';

-- Means without sampling errors still tell the segments apart.
SELECT findings(bayes.report(bayes.latent_class(t, 2, '{"intervals": false}')))
FROM (SELECT (i % 2 + CASE WHEN i <= 60 THEN 10 ELSE 20 END)::float8 AS spend FROM generate_series(1, 100) i) t;

-- Three runs. In the last, x = 1 has risen from 60% to 90%: a distance of sqrt(1 - sqrt(0.54) - sqrt(0.04)) = 0.255.
CREATE TABLE nightly AS TABLE people;
SELECT bayes.train('renewal', 'nightly', 'classifier', 'y', :'words'), bayes.retrain('renewal');
INSERT INTO nightly SELECT '1', CASE WHEN i <= 1760 THEN 'yes' ELSE 'no' END FROM generate_series(1, 3000) i;
SELECT bayes.retrain('renewal');
SELECT v -> 'version' AS version, (v #> '{changes,x,distance}')::numeric(4, 3) AS distance
FROM jsonb_array_elements(bayes.history('renewal') #> '{history,versions}') v;
SELECT bayes.report(bayes.load('renewal'), bayes.history('renewal')) AS page \gset
SELECT f FROM findings(:'page') f WHERE f ~* 'version';
SELECT regexp_replace(l, '^[-0-9]+ [:0-9]+ | 0\.\d+$', '', 'g') AS run FROM lines(:'page', 'Over time') l;
SELECT found(:'page', '<h3>(Score[^<]*|Drift)') AS charts;

-- A failure, whose reason can quote the source, and so is left out of a page that withholds.
DELETE FROM nightly;
\set VERBOSITY terse
CALL bayes.run('renewal');
\set VERBOSITY default
SELECT f FROM findings(bayes.report(bayes.load('renewal'), bayes.history('renewal'))) f WHERE f ~ 'runs';
SELECT bayes.report(bayes.load('renewal'), bayes.history('renewal') || more) ~ 'has no rows' AS reason
FROM unnest('{"{}", "{\"min_count\": 5}"}'::jsonb[]) more;

-- Another role sees nothing, and a reader no reason.
CREATE ROLE regress_client;
GRANT USAGE ON SCHEMA regress TO regress_client;
SET ROLE regress_client;
SELECT error_of($$SELECT bayes.history('renewal')$$);
RESET ROLE;
SELECT bayes.grant_read('renewal', 'regress_client');
SET ROLE regress_client;
SELECT bayes.history('renewal') #>> '{history,runs,3,reason}' AS reason;
RESET ROLE;
SELECT bayes.drop_model('renewal');
DROP OWNED BY regress_client;
DROP ROLE regress_client;

-- A history written by hand, with parts of the wrong type.
SELECT page ~* '\mnan\M|<b>' AS faulty FROM bayes.report(model('logistic'), '{"history": {"name": "<b>", "status": "ok",
  "runs": [1, {"metric": "auc", "score": "x", "time": "<b>", "reason": "<b>"}, {"metric": "auc", "rows": -1}],
  "versions": [null, {"changes": 1}, {"changes": {"<b>": {"distance": 1}, "x": []}}]}}') page;

SELECT error_of(format('SELECT bayes.report(model(%L), %L)', name, options)) FROM (VALUES
  ('logistic', '{"evaluation": {}}'::jsonb),
  ('logistic', '{"curves": {"calibration": [["maybe", 1, 0, 0, 1]]}}'),
  ('logistic', '{"history": {}}'),
  ('logistic', :'profiled'),
  ('segments', '{"curves": {}}'),
  ('segments', '{"profile": {}}'),
  ('segments', jsonb_build_object('profile', model('logistic')))) v (name, options);
\i sql/include/end.sql
