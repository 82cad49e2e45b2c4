-- imputations and pool. imputation_coverage.sql checks their intervals by simulation.
\i sql/include/begin.sql

-- The expected figures are from pool.scalar in R's mice, with n = Inf and with n = 21, k = 1.
CREATE TABLE five (estimate, error) AS VALUES (1.2, 0.3), (1.5, 0.35), (0.9, 0.28), (1.35, 0.31), (1.1, 0.4), (NULL, NULL);
SELECT agree(key, (pooled -> key)::float8, expected) FROM (
  SELECT bayes.pool(estimate, error), '{1.21,0.415932686862,0.36006603904,2.05993396096,29.5963371702,0.406430119227}'::float8[] FROM five
  UNION ALL
  SELECT bayes.pool(estimate, error, '{"df": 20, "level": 0.9}'), '{1.21,0.415932686862,0.440238242977,1.97976175702,8.3066235155,0.479488375422}' FROM five) _ (pooled, figures),
  unnest('{estimate,standard_error,lower,upper,df,missing_information}'::text[], figures) u (key, expected);

-- Equal estimates have lost nothing, so the interval is the normal one.
SELECT p - 'lower' - 'upper' AS pooled, near((p -> 'upper')::float8, 3 + 2 * 1.959963985) AS normal
FROM (SELECT bayes.pool(3, 2) FROM five) _ (p);
SELECT bayes.pool(estimate, 0, '{"df": 9}') - 'estimate' - 'standard_error' AS all_lost FROM five;
SELECT bayes.pool(1, 1) AS of_no_rows WHERE false;

-- Only workers are asked their hours and sector, and only adults whether they vote. A third of those
-- asked their hours refuse. The region's codes have no order, and decide the brand.
CREATE TYPE mood AS ENUM ('low', 'unused', 'high');
CREATE TABLE truth AS
SELECT i AS id, age, works, region, (ARRAY['b', 'a', 'c', 'a'])[region] AS brand,
       CASE WHEN works = 'yes' THEN round((10 + age / 2 + 10 * uniform('hours', i))::numeric, 1) END AS hours,
       CASE WHEN works = 'yes' THEN 1 + pick('sector', i, 3) END AS sector,
       CASE WHEN age >= 18 THEN uniform('votes', i) < 0.6 END AS votes,
       CASE WHEN uniform('mood', i) < 0.5 THEN 'low' ELSE 'high' END::mood AS mood
FROM generate_series(1, 1200) i,
  LATERAL (SELECT 12 + pick('age', i, 50), CASE WHEN uniform('works', i) < 0.6 THEN 'yes' ELSE 'no' END,
                  1 + pick('region', i, 4)) _ (age, works, region);
CREATE TABLE survey AS
SELECT id, 0 AS dropped, age, CASE WHEN id % 11 > 0 THEN works END AS works, region,
       CASE id % 7 WHEN 0 THEN ' ' WHEN 1 THEN 'Refused' ELSE brand END AS brand,
       CASE WHEN id % 3 > 0 THEN hours END AS hours, CASE WHEN id % 13 = 0 AND works = 'yes' THEN -1 ELSE sector END AS sector,
       CASE WHEN id % 17 > 0 THEN votes END AS votes, CASE WHEN id % 19 > 0 THEN mood END AS mood,
       CASE WHEN uniform('box', id) < 0.3 THEN 'Radio' END AS box,
       CASE WHEN id % 9 = 0 THEN 'I think ' || md5(id::text) END AS comment, point(id, 1) AS place
FROM truth;
ALTER TABLE survey DROP dropped, ADD PRIMARY KEY (id);
\set codes '''{"missing": ["refused", -1]}'''
CREATE TABLE filled AS SELECT imputation, (completed).* FROM bayes.imputations(NULL::survey, 5, :codes);

SELECT count(*) AS rows, count(DISTINCT imputation) AS copies,
       bool_and((f.age, f.region, f.box, f.comment, f.place::text) IS NOT DISTINCT FROM
                (s.age, s.region, s.box, s.comment, s.place::text)) AS passed_through,
       bool_and(f.works = s.works AND f.hours = s.hours AND f.mood = s.mood) AS answers_kept,
       bool_and((f.hours IS NOT NULL) = (f.works = 'yes') AND coalesce(f.sector > 0, false) = (f.works = 'yes')) AS workers_only,
       bool_and((f.votes IS NOT NULL) = (f.age >= 18)) AS adults_only,
       bool_and(f.hours IN (SELECT hours FROM survey) AND f.sector > 0) FILTER (WHERE f.works = 'yes') AS possible,
       array_agg(DISTINCT f.mood) AS moods, bool_and(f.brand = t.brand) AS brands_recovered,
       abs(corr(f.hours, f.age) - corr(t.hours, t.age)) < 0.01 AS relation_kept,
       avg((f.works = t.works)::int) FILTER (WHERE s.works IS NULL) > 0.9 AS filter_recovered
FROM filled f JOIN survey s USING (id) JOIN truth t USING (id);

SELECT count((completed).hours) AS all_asked FROM bayes.imputations(NULL::survey, 1, '{"keep_skips": false}');
SET client_min_messages = warning;
SELECT count((completed).hours) = (SELECT count(hours) FROM survey) AS hours_kept,
       count((completed).mood) = (SELECT count(mood) FROM survey) AS mood_kept, count((completed).works) AS works
FROM bayes.imputations(NULL::survey, 1, '{"missing_as_state": ["hours"], "exclude": ["mood"]}');

-- A copy follows from the seed and its number: not from the order of the rows, the spelling of the
-- answers, or how many copies there are.
CREATE VIEW shuffled AS
SELECT id, age, CASE WHEN id % 2 = 0 THEN upper(works) || ' ' ELSE works END AS works, region, brand, hours, sector, votes, mood, box
FROM survey ORDER BY uniform('order', id);
CREATE VIEW plain AS SELECT id, age, works, region, brand, hours, sector, votes, mood, box FROM survey;
SELECT seed, m, count(*) FILTER (WHERE ((a.completed).hours, (a.completed).votes, (a.completed).works) IS DISTINCT FROM
                                   ((b.completed).hours, (b.completed).votes, lower(trim((b.completed).works)))) = 0 AS same
FROM (VALUES (1, 2), (1, 3), (2, 2)) _ (seed, m), bayes.imputations(NULL::plain, 2, :codes) a,
  bayes.imputations(NULL::shuffled, m, :codes || jsonb_build_object('seed', seed)) b
WHERE (a.imputation, (a.completed).id) = (b.imputation, (b.completed).id) GROUP BY seed, m ORDER BY seed, m;

-- Scores follow the school and the weight. Ignoring either loses that in the imputed rows.
CREATE TABLE pupils AS
SELECT 's' || i % 40 AS school, 1.0::float8 + i % 7 AS wt, i % 100 > 0 AS sampled, score AS true_score,
       CASE WHEN uniform('lost', i) < 0.5 THEN score END AS score
FROM generate_series(1, 1200) i, LATERAL (SELECT 2 * normal('school', i % 40) + i % 7 + normal('pupil', i) / 3) _ (score);
SELECT options, round(corr((completed).score, (completed).true_score)::numeric, 1) AS agreement,
       count(*) FILTER (WHERE (completed).score IS NULL AND (completed).sampled) AS left_inside,
       bool_or((completed).score IS NULL) AS left_outside
FROM (VALUES ('{"exclude": ["school", "wt", "true_score"]}'::jsonb),
             ('{"columns": ["score"], "cluster": "school", "sampling_weight": "wt"}'),
             ('{"columns": ["score"], "strata": "school", "sampling_weight": "wt", "subgroup": "sampled"}')) _ (options),
  bayes.imputations(NULL::pupils, 5, options)
GROUP BY options ORDER BY 2, 4;

-- The people behind a frequency are imputed one by one. Three in four answers are yes.
CREATE TABLE counted (answer, n) AS VALUES ('yes', 300), ('no', 100), (NULL, 200), (NULL, 0);
SELECT count(*) / 50 AS rows, sum((completed).n) / 50 AS people,
       round(avg(((completed).answer = 'yes')::int) FILTER (WHERE (completed).n = 1), 2) BETWEEN 0.73 AND 0.77 AS share
FROM bayes.imputations(NULL::counted, 50, '{"weight": "n"}');

-- A box coded 1 or -1 is not ticked for everyone when -1 also means a refusal.
CREATE TABLE boxes AS SELECT i % 3 AS x, CASE WHEN i % 4 = 0 THEN 1 ELSE -1 END AS box FROM generate_series(1, 100) i;
SELECT count(*) AS ticked FROM bayes.imputations(NULL::boxes, 1, '{"missing": [-1]}') WHERE (completed).box = 1;

-- No donor is like the rows with a high x.
CREATE VIEW cut AS SELECT i / 7.0 AS x, CASE WHEN i <= 60 AND i % 6 > 0 THEN i / 3.0 END AS y FROM generate_series(0, 99) i;
SELECT max((completed).y) < 20 AS within_answers FROM bayes.imputations(NULL::cut, 2);

-- Of many columns, the one that matters is found.
SELECT format('CREATE TABLE wide AS SELECT %s, CASE WHEN i %% 4 > 0 THEN uniform(''77'', i) END AS y FROM generate_series(1, 200) i',
              string_agg(format('uniform(''%s'', i) AS x%s', c, c), ', ')) FROM generate_series(1, 90) c \gset make_
:make_format;
SELECT corr((completed).y, (completed).x77) > 0.99 AS found FROM bayes.imputations(NULL::wide, 2);

CREATE TABLE tiny (x float8, y text);
SELECT count(*) AS of_no_rows FROM bayes.imputations(NULL::tiny, 2);
INSERT INTO tiny VALUES (NULL, NULL), (1e100, 'a');
SELECT * FROM bayes.imputations(NULL::tiny, 1, '{"continuous": ["x"], "categorical": ["y"]}');

CREATE TYPE pair AS (a int, b int);
SELECT error_of('SELECT bayes.' || call) FROM unnest(ARRAY[
  'imputations(NULL::int, 2)', 'imputations(NULL::pair, 2)', 'imputations(t, 2) FROM tiny t', 'imputations(NULL::tiny, 0)',
  'imputations(NULL::tiny, NULL)', $$imputations(NULL::survey, 2, '{"exclude": ["hour"]}')$$,
  $$imputations(NULL::survey, 2, '{"iteration": 3}')$$,
  $$imputations(NULL::survey, 2, '{"columns": ["place"]}')$$,
  'pool(1, 1)', 'pool(1, NULL)', 'pool(1, -1)', $$pool('NaN', 1)$$,
  $$pool(1, 1, jsonb_build_object('level', error)) FROM five$$]) call;
ALTER TABLE counted ALTER n TYPE float8;
INSERT INTO counted VALUES ('no', 0.5);
SELECT error_of($$SELECT bayes.imputations(NULL::counted, 2, '{"weight": "n"}')$$);
UPDATE counted SET n = 1e8;
SELECT error_of($$SELECT bayes.imputations(NULL::counted, 2, '{"weight": "n"}')$$) ~ '^54000 the rows to impute' AS refused;

\i sql/include/end.sql
