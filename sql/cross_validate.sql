-- Cross-validation against learning and scoring each fold by hand.
\i sql/include/begin.sql
\i sql/include/survey.sql
SET client_min_messages = error;

CREATE TABLE "Wave; 1" AS SELECT *, 1 + id % 4 AS source FROM respondents(240);
ALTER TABLE "Wave; 1" ADD PRIMARY KEY (id);

CREATE FUNCTION by_hand(method text, target text, options jsonb, learner text, metric text, score text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE format($sql$
    WITH dealt AS MATERIALIZED (%s)
    SELECT agree(v.fold::text, v.%I, (SELECT %s FROM dealt WHERE fold = v.fold), 1e-6)
    FROM bayes.cross_validate('"Wave; 1"', $1, $2, $3) v,
         LATERAL (SELECT bayes.%s AS m FROM dealt WHERE fold <> v.fold) learnt$sql$,
    bayes.fold_query('"Wave; 1"'), metric, score, learner)
  INTO result USING method, target, options || '{"folds": 4}', 4, options;
  RETURN result;
END $$;

SELECT method, options, by_hand(method, 'y', options, method || '(r, $2, $5)', 'log_loss',
         $$-sum(w * ln(bayes.probability(m, r, (r).y))) / sum(w) FILTER (WHERE (r).y IS NOT NULL)$$)
FROM unnest('{naive_bayes,tan}'::text[]) method,
     unnest(ARRAY['{}', '{"weight": "source"}', '{"sampling_weight": "source"}', '{"bins": {"x": 3}}',
                  '{"bins": {"x": 3}, "sampling_weight": "source"}']::jsonb[]) options;
SELECT by_hand('chow_liu', 'y', '{"exclude": ["x", "z"]}', 'chow_liu(r, $5)', 'accuracy',
               $$avg((bayes.predict(m, r, '{"target": "y"}') = (r).y)::int)$$);
SELECT by_hand('em', 'y', '{"structure": {"a": ["y"], "b": ["a"]}}', $$em(r, $5 -> 'structure', '{"target": "y"}')$$,
               'log_loss', '-avg(ln(bayes.probability(m, r, (r).y)))');
SELECT by_hand('learn_network', 'y', '{"exclude": ["x", "z"]}', $$learn_network(r, $5 || '{"target": "y"}')$$,
               'log_loss', '-avg(ln(bayes.probability(m, r, (r).y)))');
SELECT by_hand('markov_network', NULL, '{"cliques": [["y", "a"], ["a", "b"]]}', $$markov_network(r, $5 -> 'cliques')$$,
               'log_likelihood', 'avg(bayes.log_likelihood(m, r))');
SELECT by_hand('latent_class', 'z', '{"k": 2, "columns": ["x", "z"]}', $$latent_class(r, 2, $5 - 'k')$$, 'mae',
               $$avg(abs((r).z - bayes.expect(m, r, '{"target": "z"}')))$$);
SELECT by_hand('linear', 'z', '{"columns": ["x", "a"], "sampling_weight": "source"}', 'linear(r, $2, $5)', 'mae',
               'sum(w * abs((r).z - bayes.expect(m, r))) / sum(w) FILTER (WHERE (r).z + bayes.expect(m, r) IS NOT NULL)');
SELECT by_hand('linear', 'z', '{"columns": ["x", "a"]}', 'linear(r, $2, $5)', 'rmse',
               'sqrt(avg(((r).z - bayes.expect(m, r)) ^ 2))');
SELECT by_hand('latent_class', NULL, '{"k": 2, "columns": ["a", "b", "d"]}', $$latent_class(r, 2, $5 - 'k')$$,
               'log_likelihood', 'avg(bayes.log_likelihood(m, r))');
CREATE TABLE paths AS SELECT ARRAY[a, d, a] AS steps FROM respondents(40);
SELECT sum(rows), bool_and(log_likelihood < 0) FROM bayes.cross_validate('paths', 'hmm', NULL, '{"k": 2, "folds": 2}');

-- Row order and spelling change nothing, a frequency equals that many rows, and the seed matters.
CREATE TABLE plain AS SELECT y, a, b FROM "Wave; 1";
CREATE TABLE messy AS
SELECT b, a, coalesce(CASE WHEN id % 2 = 0 THEN upper(y) ELSE y END, 'n/a') AS y FROM "Wave; 1" ORDER BY id DESC;
CREATE TABLE tallied AS SELECT y, a, b, count(*) AS n FROM plain GROUP BY 1, 2, 3;
CREATE FUNCTION losses(source regclass, options jsonb) RETURNS float8[]
RETURN ARRAY(SELECT log_loss FROM bayes.cross_validate(source, 'naive_bayes', 'y', options));
BEGIN READ ONLY;
SELECT compare(l, losses('messy', '{"normalize": true, "missing": ["n/a"]}')) AS messy,
       compare(l, losses('tallied', '{"weight": "n"}')) AS tallied, l <> losses('plain', '{"seed": 2}') AS seeded
FROM losses('plain', '{}') l;
COMMIT;

-- Identical rows are spread, so each fold has 6 p and 2 q. The one r is never in its own training rows.
CREATE TABLE rare AS SELECT 'same' AS a, CASE WHEN i <= 18 THEN 'p' WHEN i <= 24 THEN 'q' ELSE 'r' END AS y
FROM generate_series(1, 25) i;
SELECT fold, rows, accuracy::numeric(4, 3), log_loss::float4 FROM bayes.cross_validate('rare', 'tan', 'y', '{"folds": 3}');

CREATE VIEW nothing AS SELECT * FROM plain WHERE y IS NULL;
SELECT error_of(format('SELECT bayes.cross_validate(%s)', arguments)) FROM (VALUES
  ($$'nothing', 'tan', 'y'$$), ($$'rare', 'tan', 'y', '{"folds": 30}'$$), ($$'rare', 'tan', 'y', '{"folds": 1}'$$),
  ($$'rare', 'tan', 'y', '{"fold": 3}'$$), ($$'rare', 'tan', 'yy'$$), ($$'rare', 'tan', NULL$$),
  ($$'rare', 'latent_class', NULL$$), ($$'rare', 'pair_counts', 'y'$$), ($$NULL, 'tan', 'y'$$)) t (arguments);

CREATE ROLE regress_bayes_validator;
GRANT USAGE ON SCHEMA regress TO regress_bayes_validator;
SET ROLE regress_bayes_validator;
SELECT error_of($$SELECT bayes.cross_validate('rare', 'tan', 'y')$$) LIKE '42501 %' AS denied;
RESET ROLE;
GRANT SELECT ON rare TO regress_bayes_validator;
ALTER TABLE rare ENABLE ROW LEVEL SECURITY;
CREATE POLICY common ON rare USING (y <> 'r');
SET ROLE regress_bayes_validator;
SET search_path = '';
SELECT sum(rows) AS visible FROM bayes.cross_validate('regress.rare', 'tan', 'y');
RESET ROLE;
SET search_path = regress;
DROP OWNED BY regress_bayes_validator;
DROP ROLE regress_bayes_validator;

\i sql/include/end.sql
