-- The gate's comparison of two models, changes of columns, and what a rejected train leaves behind.
\i sql/include/begin.sql

CREATE FUNCTION respondents(first int, last int)
RETURNS TABLE (id int, day int, y int, a int, b int, x float8, z float8, w float8) LANGUAGE sql AS $$
  SELECT i, i / 500, y, CASE WHEN uniform('a', i) < 0.6 THEN y ELSE pick('a2', i, 3) END,
    CASE WHEN uniform('b', i) < 0.5 THEN y ELSE pick('b2', i, 3) END, x, 2 * x + normal('z', i), 0.5 + uniform('w', i)
  FROM generate_series(first, last) i, pick('y', i, 3) y, normal('x', i) x
$$;
CREATE TABLE d AS SELECT * FROM respondents(0, 1999);
CREATE TABLE fresh AS SELECT * FROM respondents(10000, 10399);
CREATE VIEW last_run AS
SELECT DISTINCT ON (name) name, outcome, reason, metrics, metrics -> 'gate' AS gate FROM bayes.runs ORDER BY name, started DESC;
SET client_min_messages = error;

\echo The difference and its standard error are those of a paired t test.
CREATE TABLE pair AS SELECT bayes.naive_bayes(d, 'y', '{"columns": ["a"]}') AS new, bayes.tan(d, 'y', '{"columns": ["a", "b"]}') AS old FROM d;
CREATE TABLE losses AS
SELECT fresh.*, ln(bayes.probability(old, fresh, y::text)) - ln(bayes.probability(new, fresh, y::text)) AS loss FROM pair, fresh;
SELECT agree(options::text, p.standard_error, expected)
FROM pair, (VALUES ('{}'::jsonb, (SELECT stddev(loss) / sqrt(count(*)) FROM losses)),
  ('{"weight": "day"}', (SELECT stddev(loss) / sqrt(count(*)) FROM losses, generate_series(1, day))),
  ('{"cluster": "a"}', (SELECT sqrt(sum(e ^ 2) * n / (n - 1)) / 400 FROM (
     SELECT sum(loss - (SELECT avg(loss) FROM losses)) AS e FROM losses GROUP BY a) c,
     (SELECT 400 ^ 2 / sum(k ^ 2) FROM (SELECT count(*) AS k FROM losses GROUP BY a) s) t (n) GROUP BY n))) v (options, expected),
  bayes_internal.paired_losses(new, old, 'log_loss', 'fresh', options, 'true', 'regress') p;
SELECT agree(metric, CASE metric WHEN 'accuracy' THEN 1 - new_loss ELSE new_loss END,
             (SELECT (bayes.evaluate(new, fresh, '{"sampling_weight": "w"}') ->> metric)::float8 FROM fresh))
FROM pair, unnest('{log_loss,brier,accuracy}'::text[]) metric,
  bayes_internal.paired_losses(new, old, metric, 'fresh', '{"sampling_weight": "w"}', 'true', 'regress');

-- A stand-in with two shards gives the same.
CREATE VIEW paired AS SELECT metric, p.* FROM pair, unnest('{brier,log_likelihood}'::text[]) metric,
  bayes_internal.paired_losses(new, old, metric, 'fresh', '{"sampling_weight": "w"}', 'true', 'regress') p;
CREATE TABLE on_one_node AS TABLE paired;
BEGIN;
CREATE OR REPLACE FUNCTION bayes.is_distributed(source regclass) RETURNS boolean RETURN true;
CREATE OR REPLACE FUNCTION bayes.on_shards(source regclass, call text, condition text DEFAULT 'true')
RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT %s::text FROM %s source WHERE %s GROUP BY id %% 2', call, source, condition);
END $$;
SELECT metric, compare(to_jsonb(s), to_jsonb(o)) FROM paired s JOIN on_one_node o USING (metric) ORDER BY 1;
ROLLBACK;
-- Two classes of 100 and 300 rows with an AUC of 0.8: sqrt(0.8 * 0.2 / 100).
SELECT near(bayes_internal.auc_error('{"weight": 400, "classes": {"a": {"auc": 0.8, "support": 100}, "b": {"auc": 0.8, "support": 300}}}'), 0.04);

\echo By every metric, good nights pass, though some are a little worse; a recipe without the best column does not.
CREATE TABLE growing AS TABLE d;
CREATE TABLE recipes AS SELECT * FROM (VALUES
  ('log_loss', 'tan', 'y', '["a", "b"]'::jsonb), ('brier', 'tan', 'y', '["a", "b"]'), ('accuracy', 'tan', 'y', '["a", "b"]'),
  ('auc', 'tan', 'y', '["a", "b"]'), ('rmse', 'linear', 'z', '["x", "w"]')) v (metric, method, target, columns),
  LATERAL (SELECT jsonb_build_object('gate', jsonb_build_object('key', 'id', 'metric', metric))) g (gate);
SELECT count(bayes.train(metric, 'growing', method, target, gate || jsonb_build_object('columns', columns))) FROM recipes;
DO $$ BEGIN FOR night IN 0..11 LOOP
  INSERT INTO growing SELECT * FROM respondents(2000 + 100 * night, 2099 + 100 * night);
  PERFORM bayes.retrain(metric) FROM recipes;
END LOOP; END $$;
SELECT count(*) AS runs, bool_and(outcome = 'promoted') AS all_promoted, bool_or((metrics #> '{gate,worse_by}')::float8 > 0) AS some_worse
FROM bayes.runs;
SELECT count(bayes.train(metric, 'growing', method, target, gate || jsonb_build_object('columns', columns - 0))) FROM recipes;
SELECT name, outcome FROM last_run;

\echo A rejected train leaves the recipe, its counts and its versions. Promoting it accepts its recipe.
SELECT bayes.train('trial', 'd', 'naive_bayes', 'y', '{"gate": {"key": "id"}, "columns": ["a", "b"], "incremental": "id"}'), bayes.retrain('trial');
CREATE TABLE counts_before AS SELECT * FROM bayes.kept_parts;
SELECT bayes.train('trial', 'growing', 'tan', 'y', '{"gate": {"key": "id"}, "columns": ["day"], "keep": 1}');
SELECT source, method, options, live_version, (SELECT count(*) FROM bayes.versions v WHERE v.name = m.name) AS versions,
  (SELECT array_agg(p::text) FROM bayes.kept_parts p) = (SELECT array_agg(p::text) FROM counts_before p) AS same_counts
FROM bayes.models m WHERE name = 'trial';
SELECT bayes.promote('trial', 3);
SELECT source, method, options, live_version FROM bayes.models WHERE name = 'trial';
SELECT bayes.train('trial', 'd', 'tan', 'a', '{"gate": {"key": "id"}, "columns": ["y"]}');
SELECT outcome, reason FROM last_run WHERE name = 'trial';

\echo The metric follows the kind of the target, and rmse leaves out its missing codes.
CREATE TABLE refusals AS SELECT x, CASE WHEN id % 10 = 0 THEN 999 ELSE z END AS z FROM fresh;
SELECT bayes.train('line', 'd', 'linear', 'z', '{"columns": ["x"], "missing": [999], "gate": {"holdout": "refusals"}}');
SELECT gate ->> 'metric' AS metric, near((gate -> 'score')::float8,
  (SELECT sqrt(avg((z - bayes.expect(bayes.load('line'), r)) ^ 2)) FROM refusals r WHERE z <> 999)) FROM last_run WHERE name = 'line';
SELECT error_of($$SELECT bayes.train('n', 'd', 'tan', 'y', '{"gate": {"key": "id", "metric": "rmse"}, "columns": ["a"]}')$$);
SELECT error_of($$SELECT bayes.train('n', 'd', 'linear', 'z', '{"gate": {"holdout": "refusals"}, "columns": ["w"]}')$$);

-- As version 1.0 would have left it.
SELECT bayes.train('old line', 'd', 'linear', 'z', '{"columns": ["x"], "gate": {"key": "id", "tolerance": 0.01, "metric": "log_likelihood"}}');
UPDATE bayes.model_store SET options = options #- '{gate,metric}' WHERE name = 'old line';
UPDATE bayes.version_store SET options = options #- '{gate,metric}' WHERE name = 'old line';
SELECT bayes.retrain('old line');
SELECT outcome, gate ->> 'metric' AS metric FROM last_run WHERE name = 'old line';

\echo Each label that a model has not seen has its price, however many rows have it.
CREATE TABLE brands AS SELECT 'p' AS brand, '{p,q}'::text[] AS said FROM generate_series(1, 10);
SELECT agree(brand, bayes_internal.likelihood_loss(m, r, '{"price": 7}'), 7 * unseen - bayes.log_likelihood(m, r))
FROM (SELECT bayes.chow_liu(b) AS m FROM brands b) learnt, generate_series(1, 1000),
  (VALUES ('p', '{p}'::text[], 0), ('new', '{q}', 1), ('new', '{p,r,s}', 3), (NULL, NULL, 0)) r (brand, said, unseen);

\echo So a new answer goes live, and a model that has lost one does not.
CREATE TABLE widened AS SELECT id, y, a, b FROM d;
SELECT bayes.train('widened', 'widened', 'latent_class', NULL, '{"k": 3, "exclude": ["id"], "gate": {"key": "id"}}');
INSERT INTO widened SELECT id, y, CASE WHEN a = 2 AND id % 2 = 0 THEN 3 ELSE a END, b FROM fresh;
SELECT bayes.retrain('widened');
SELECT outcome, (gate -> 'score')::float8 < (gate -> 'live_score')::float8 AS worse_if_unpriced FROM last_run WHERE name = 'widened';
SELECT bayes.train('lost', 'd', 'chow_liu', NULL, '{"columns": ["a", "b"], "gate": {"holdout": "fresh"}}');
CREATE VIEW merged AS SELECT least(a, 1) AS a, b FROM d;
SELECT bayes.train('lost', 'merged', 'chow_liu', NULL, '{"gate": {"holdout": "fresh"}}');
SELECT outcome, (gate -> 'score')::float8 > (gate -> 'live_score')::float8 AS better_if_unpriced FROM last_run WHERE name = 'lost';

\echo A window is judged on its own rows. Over all history, the live model would win.
CREATE TABLE moving AS SELECT id, day, y, a, b FROM d;
SELECT bayes.train('moving', 'moving', 'naive_bayes', 'y', '{"incremental": "day", "window": 2, "exclude": ["id"], "gate": {"key": "id"}}');
INSERT INTO moving SELECT id, day, y, a, CASE WHEN id % 2 = 0 THEN (y + 1) % 3 ELSE b END FROM respondents(2000, 2999);
SELECT bayes.retrain('moving');
SELECT (gate -> 'worse_by')::float8 < 0 AS better, near((gate -> 'score')::float8, inside) AS on_the_window, everywhere > live_everywhere AS worse_on_all
FROM last_run, (SELECT (bayes.evaluate(bayes.load('moving', 2), m) FILTER (WHERE day >= 4) -> 'log_loss')::float8 AS inside,
    (bayes.evaluate(bayes.load('moving', 2), m) -> 'log_loss')::float8 AS everywhere,
    (bayes.evaluate(bayes.load('moving', 1), m) -> 'log_loss')::float8 AS live_everywhere
  FROM moving m WHERE bayes.key_place(id::text) < 0.2) scores WHERE name = 'moving';

\echo Every learner can be trained again after a column is dropped, retyped or added.
CREATE TABLE changing AS SELECT id, y, a, b, x, w FROM d;
ALTER TABLE changing ADD PRIMARY KEY (id);
CREATE TABLE methods AS SELECT * FROM (VALUES ('tan', 'y', '{}'::jsonb), ('classifier', 'y', '{}'), ('logistic', 'y', '{}'),
  ('linear', 'x', '{}'), ('chow_liu', NULL, '{}'), ('latent_class', NULL, '{"k": 2, "restarts": 1}')) v (method, target, options);
CREATE FUNCTION after(change text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE change;
  PERFORM bayes.train(method, 'changing', method, target, options || '{"gate": {}}') FROM methods;
  RETURN QUERY SELECT concat_ws(': ', name, outcome, reason) FROM last_run JOIN methods ON name = method ORDER BY 1;
END $$;
SELECT count(*) FROM after('SELECT');
SELECT after('ALTER TABLE changing ALTER w TYPE text USING CASE WHEN w > 1 THEN ''high'' ELSE ''low'' END');
SELECT after('ALTER TABLE changing DROP w');
SELECT after('ALTER TABLE changing ADD v int; UPDATE changing SET v = pick(''v'', id, 2)');

\echo A class with one training row has no variance, and its held-out rows cost no more than if it were unknown.
CREATE TABLE newcomer AS SELECT i id, (i % 2)::text y, i % 2 + normal('newcomer', i) x FROM generate_series(1, 1000) i;
CREATE VIEW newcomer_in AS SELECT y, x FROM newcomer WHERE id % 5 > 0;
CREATE VIEW newcomer_out AS SELECT y, x FROM newcomer WHERE id % 5 = 0;
SELECT bayes.train('newcomer', 'newcomer_in', 'naive_bayes', 'y', '{"gate": {"holdout": "newcomer_out"}}');
INSERT INTO newcomer VALUES (1001, 'new', 0.5), (1005, 'new', 1.5);
SELECT bayes.retrain('newcomer');
SELECT outcome, (bayes.evaluate(bayes.load(name), n) -> 'log_loss')::float8 > 100 AS huge_if_uncapped,
  abs((metrics #> '{gate,score}')::float8 - avg(-ln(greatest(1e-15, bayes.probability(bayes.load(name), n, y))))) < 1e-9 AS capped
FROM last_run, newcomer_out n WHERE name = 'newcomer' GROUP BY name, outcome, metrics;

\echo Without a gate a change is a warning. Frozen columns stay as they were.
SELECT bayes.train('open', 'changing', 'latent_class', NULL, '{"k": 2, "restarts": 1}'),
  bayes.train('frozen', 'changing', 'tan', 'y', '{"freeze_columns": true, "exclude": ["v"]}'),
  bayes.train('frozen counts', 'changing', 'naive_bayes', 'y', '{"freeze_columns": true, "incremental": "id"}');
SELECT options FROM bayes.models WHERE name = 'frozen';
RESET client_min_messages;
ALTER TABLE changing ADD thanks int DEFAULT 1, ALTER a TYPE numeric, ALTER x TYPE text;
INSERT INTO changing (id, y, a, b, v, x) VALUES (5000, 1, 1, 1, 1, '0.5');
SELECT bayes.retrain('frozen'), bayes.retrain('frozen counts');
SELECT name, kind FROM contents(bayes.load('frozen'));
ALTER TABLE changing ALTER x TYPE float8 USING x::float8, ALTER a TYPE int, DROP b;
UPDATE changing SET thanks = y;
SELECT error_of($$SELECT bayes.retrain('frozen')$$);
SELECT bayes.retrain('open');
SELECT outcome, metrics ->> 'warning' AS warning FROM last_run WHERE name = 'open';

SELECT count(bayes.drop_model(name)) FROM bayes.models;
\i sql/include/end.sql
