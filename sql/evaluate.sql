-- evaluate and the charts, against the same figures in plain SQL.
\i sql/include/begin.sql
\i sql/include/survey.sql

CREATE TABLE models AS SELECT bayes.tan(r, 'y') AS m FROM survey r WHERE id <= 200;
CREATE TABLE held AS SELECT *, 1 + id % 3 AS w FROM survey WHERE id > 200;
CREATE TABLE scores AS
  SELECT id, y, w, class, value::float8 AS p, bayes.predict(m, r) AS predicted, (class = y)::int AS hit
  FROM models, held r, jsonb_each(bayes.predict_proba(m, r)) e (class, value) WHERE y IS NOT NULL;
CREATE TABLE got AS SELECT bayes.evaluate(m, r, '{"weight": "w"}') AS e, bayes.curves(m, r, '{"weight": "w"}') AS curves
  FROM models, held r;

CREATE VIEW by_class AS
  SELECT class, sum(w * hit) AS support,
         sum(w * hit) FILTER (WHERE predicted = class)::float8 / sum(w) FILTER (WHERE predicted = class) AS precision,
         sum(w * hit) FILTER (WHERE predicted = class)::float8 / sum(w * hit) AS recall,
         (SELECT sum(a.w * b.w * (sign(a.p - b.p) + 1) / 2) / sum(a.w * b.w) FROM scores a JOIN scores b USING (class)
          WHERE class = s.class AND a.hit > b.hit) AS auc
  FROM scores s GROUP BY class;
SELECT compare(e - 'classes' - 'confusion', (
    SELECT jsonb_build_object('rows', sum(hit), 'weight', sum(w * hit), 'ruled_out', 0,
      'accuracy', sum(w * hit) FILTER (WHERE predicted = y)::float8 / sum(w * hit),
      'log_loss', -sum(w * hit * ln(p)) / sum(w * hit), 'brier', sum(w * (p - hit) ^ 2) / sum(w * hit),
      'auc', (SELECT avg(auc) FROM by_class)) FROM scores)) AS totals,
  compare(e -> 'classes', (SELECT jsonb_object_agg(class, to_jsonb(c) - 'class'
    || jsonb_build_object('f1', 2 / (1 / precision + 1 / recall))) FROM by_class c)) AS classes
FROM got;
SELECT agree(y || predicted, (e -> 'confusion' -> y -> predicted)::float8, n)
FROM got, (SELECT y, predicted, sum(w * hit) AS n FROM scores GROUP BY 1, 2) cells;

SELECT agree(class, true_positive_rate, gained), agree(class, false_positive_rate, alarms)
FROM got, bayes.roc(curves) r, LATERAL (
  SELECT coalesce(sum(w * hit) FILTER (WHERE p >= threshold), 0)::float8 / sum(w * hit) AS gained,
         coalesce(sum(w * (1 - hit)) FILTER (WHERE p >= threshold), 0)::float8 / sum(w * (1 - hit)) AS alarms
  FROM scores WHERE class = r.class) s;
SELECT agree(class, lift, expected) FROM got, bayes.lift(curves) l, LATERAL (
  SELECT sum(w * hit) FILTER (WHERE p >= threshold)::float8 / sum(w) FILTER (WHERE p >= threshold)
         / (sum(w * hit)::float8 / sum(w)) AS expected FROM scores WHERE class = l.class) s;
SELECT compare((SELECT jsonb_agg(c ORDER BY class, bin) FROM got, bayes.calibration(curves) c),
  (SELECT jsonb_agg(c ORDER BY class, bin) FROM (
    SELECT class, width_bucket(p, 0, 1, 10) AS bin, sum(w * p) / sum(w) AS predicted,
           sum(w * hit)::float8 / sum(w) AS observed, sum(w) AS weight FROM scores GROUP BY 1, 2) c));

-- Weights are repeated rows; sampling weights have no scale; jsonb rows and workers change nothing.
SELECT compare(e, (SELECT bayes.evaluate(m, r) FROM models, held r, generate_series(1, w)), '^/rows') FROM got;
SELECT compare(bayes.evaluate(m, r, '{"sampling_weight": "w"}'), bayes.evaluate(m, r, '{"sampling_weight": "big"}')),
       compare(bayes.evaluate(m, r), bayes.evaluate(m, to_jsonb(r)))
FROM models, (SELECT *, w * 1e6 AS big FROM held) r;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT bayes.evaluate(NULL, r) FROM held r;
CREATE TABLE in_workers AS SELECT bayes.evaluate((SELECT m FROM models), r, '{"weight": "w"}') AS e FROM held r;
SELECT compare(got.e, in_workers.e) FROM got, in_workers;
RESET parallel_setup_cost;

-- By hand. The scores of yes are 0.8, 0.8 and 0; the label maybe is not a class; the last row has none.
-- Brier: (0.04 + 0.64 + 1 + (1 + 0.64 + 0.04) / 2) / 4. Log loss: -ln(0.8 * 0.2 * 1e-30) / 4.
CREATE TABLE coin AS SELECT bayes.assemble(n, 'y') AS m FROM unnest(ARRAY[
  bayes.cpt('y', '{no,yes}', '{}', '{0.5,0.5}'), bayes.cpt('x', '{a,b}', '{y}', '{0.25,0.75,1,0}')]) n;
CREATE TABLE tosses AS SELECT * FROM (VALUES ('a', 'yes'), ('a', 'no'), ('b', 'yes'), ('a', 'maybe'), ('a', NULL)) v (x, y);
SELECT key, round(value::numeric, 6) FROM jsonb_each((
  SELECT bayes.evaluate(m, t, '{"costs": {"yes": 3}}') - 'classes' - 'confusion' FROM coin, tosses t)) ORDER BY key;
SELECT bayes.evaluate(m, t) AS no_labels FROM coin, tosses t WHERE y IS NULL;
SELECT error_of($$SELECT bayes.evaluate(m, t) FROM coin, (SELECT x FROM tosses) t$$);
SELECT error_of($$SELECT bayes.evaluate(m, t, '{"strict": false}')
  FROM (TABLE coin UNION ALL TABLE models) both_models, (SELECT y FROM tosses) t$$);
SELECT error_of($$SELECT bayes.roc(e) FROM got$$);
\i sql/include/end.sql
