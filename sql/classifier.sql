-- The classifier, on rows drawn from known probabilities. No model can beat those, so the measure is
-- how much of their gain over the base rate it recovers on rows that it has not seen.
\i sql/include/begin.sql

CREATE TABLE d AS
SELECT i, a, b, x, n, noise, p_added, uniform('added', i) < p_added AS added,
       p_crossed, uniform('crossed', i) < p_crossed AS crossed, uniform('coin', i) < 0.3 AS coin,
       CASE WHEN uniform('three', i) < 0.8 THEN (a + b) % 3 ELSE pick('other', i, 3) END AS three
FROM generate_series(1, 6000) i,
     LATERAL (SELECT pick('a', i, 3) AS a, pick('b', i, 2) AS b, normal('x', i) AS x,
                     CASE WHEN uniform('gap', i) > 0.2 THEN pick('n', i, 500) END AS n,
                     'place ' || pick('noise', i, 300) AS noise OFFSET 0) r,
     LATERAL (SELECT 1 / (1 + exp(1 - a / 2.0 - sin(2 * x) - coalesce(n / 250.0 - 1, 1.5))) AS p_added,
                     CASE WHEN (b = 1) = (x > 0.3) THEN 0.9 ELSE 0.15 END AS p_crossed) p;
CREATE TABLE models AS
SELECT target, bayes.classifier(d, target, '{"columns": ["a", "b", "x", "n", "noise"]}') AS model
FROM d, unnest('{added,crossed,coin,three}'::text[]) target WHERE i <= 3000 GROUP BY target;
CREATE FUNCTION m(text) RETURNS bayes.model STABLE RETURN (SELECT model FROM models WHERE target = $1);
CREATE FUNCTION loss(truth float8, p float8) RETURNS float8 IMMUTABLE
RETURN -truth * ln(p) - (1 - truth) * ln(1 - p);

CREATE TABLE scored AS
SELECT target, truth, bayes.probability(model, d, 'true') AS p, avg(truth) OVER (PARTITION BY target) AS base
FROM d, models, LATERAL (VALUES ('added', p_added), ('crossed', p_crossed), ('coin', 0.3)) t (name, truth)
WHERE i > 3000 AND name = target;

-- A wave, a slope and an informative gap; and two inputs that matter only together.
SELECT target, avg(loss(truth, base) - loss(truth, p)) > 0.93 * avg(loss(truth, base) - loss(truth, truth)) AS recovers
FROM scored WHERE target <> 'coin' GROUP BY target ORDER BY target;
SELECT ((m('crossed')).meta ->> 'trees')::int > 0 AS has_trees;

-- It is calibrated, and finds nothing in a coin.
SELECT target, max(abs(off)) < 0.05 AS calibrated
FROM (SELECT target, avg(p - truth) AS off FROM (SELECT *, ntile(5) OVER (PARTITION BY target ORDER BY p) AS fifth FROM scored) s
      GROUP BY target, fifth) fifths GROUP BY target ORDER BY target;
SELECT stddev(p) < 0.02 AS flat FROM scored WHERE target = 'coin';

-- Three classes: the right one has probability 0.8 + 0.2 / 3.
SELECT avg(abs(bayes.probability(model, d, ((a + b) % 3)::text) - 0.8667)) < 0.03 AS close,
       bool_and(bayes.predict(model, d)::int = (a + b) % 3) AS always_best
FROM d, models WHERE i > 3000 AND target = 'three';

-- The loss that it reports for its own folds is near the loss on new rows.
SELECT target, near((model).meta['held_out_log_loss']::float8, avg(loss(truth, p)), 0.03) AS honest
FROM scored JOIN models USING (target) GROUP BY target, (model).meta ORDER BY target;

-- A row's probability, from the stored arrays as docs/storage.md describes them. The inputs are b,
-- with slots 1 to 3 after the intercept, and x, whose bins follow.
CREATE TABLE small AS SELECT bayes.classifier(r, 'crossed') AS model FROM (SELECT b::text, x, crossed FROM d WHERE i <= 600) r;
CREATE FUNCTION stored(array_name text) RETURNS float8[] STABLE
RETURN (SELECT params FROM small, unnest((model).nodes) WHERE name = array_name AND kind = 'array');
CREATE FUNCTION by_hand(b int, x float8) RETURNS float8 LANGUAGE plpgsql AS $$
DECLARE
  effects float8[] := stored('effects');
  trees float8[] := stored('trees');
  cuts float8[] := (stored('cuts'))[2:];
  places int[] := ARRAY[b, width_bucket(x, cuts)];
  words int[] := ARRAY[1, (cardinality(cuts) + 2 + 31) / 32];
  score float8 := effects[1] + effects[2 + places[1]] + effects[5 + places[2]];
  reached boolean[] := '{}';
  at int := 1;
  input int;
  second boolean;
BEGIN
  WHILE at <= cardinality(trees) LOOP
    reached := CASE cardinality(reached) WHEN 0 THEN '{t}' ELSE reached END;
    input := trees[at] + 1;
    IF input = 0 THEN
      score := score + reached[1]::int * trees[at + 1];
      reached := reached[2:];
      at := at + 2;
    ELSE
      second := trees[at + 2 + places[input] / 32]::bigint >> places[input] % 32 & 1 = 1;
      reached := ARRAY[reached[1] AND NOT second, reached[1] AND second] || reached[2:];
      at := at + 2 + words[input];
    END IF;
  END LOOP;
  RETURN 1 / (1 + exp(-score));
END $$;
SELECT agree(i::text, bayes.probability(model, d, 'true'), by_hand(b, x)), cardinality(stored('trees')) > 0 AS has_trees
FROM d, small WHERE i > 5990;

-- The parts of an explanation add up to the log-odds, and the likelihood is that of the row's class.
SELECT agree(i::text, (SELECT sum(contribution) FROM bayes.explain(model, d)),
             (SELECT ln(p[1] / p[2]) FROM (SELECT array_agg(value::float8 ORDER BY value::float8 DESC) AS p
                                           FROM jsonb_each(bayes.predict_proba(model, d))) ranked))
FROM d, models WHERE i <= 10;
SELECT agree(i::text, bayes.log_likelihood(m('three'), d), ln(bayes.probability(m('three'), d, three::text))) FROM d WHERE i <= 10;
SELECT bayes.log_likelihood(m('three'), '{"a": 1}') AS without_a_class;

-- The smallest tables.
SELECT name, bayes.predict_proba(model, '{"x": "a"}') ?& '{y}' AS has_y, bayes.predict(model, '{"x": "a"}')
FROM (SELECT name, bayes.classifier(t, 'class', '{"columns": ["x"]}') AS model
      FROM (VALUES ('one row', 'a', 'y'), ('one class', 'a', 'y'), ('one class', 'b', 'y'),
                   ('three rows', 'a', 'y'), ('three rows', 'a', 'y'), ('three rows', 'b', 'n')) t (name, x, class) GROUP BY name) fits
ORDER BY name;
SELECT near(bayes.probability(bayes.classifier(t, 'y'), '{}', 'true'), 0.25, 0.005) AS no_inputs
FROM (SELECT i % 4 = 0 AS y FROM generate_series(1, 100) i) t;

-- Damaged arrays are refused.
CREATE FUNCTION damaged(array_name text, numbers float8[]) RETURNS bayes.model STABLE
RETURN (SELECT ROW((model).format, (model).kind, (model).target,
                   ARRAY(SELECT ROW(name, kind, states, parents, CASE name WHEN array_name THEN numbers ELSE params END, counts, meta)::bayes.node
                         FROM unnest((model).nodes)), (model).meta)::bayes.model FROM small);
SELECT name, split_part(error_of(format($$SELECT bayes.predict(damaged(%L, %L), '{}')$$, name, numbers)), E'\n', 1)
FROM (VALUES ('effects', '{1}'), ('counts', '{}'), ('cuts', '{2,5,4}'), ('trees', '{0,0.5,1,-1,0}'), ('trees', '{7,0.5,1}'),
             ('trees', '{-1,NaN}'), ('leaders', '{1,0}'), ('within', '{-1,0,1}'), ('alone_means', '{0,Infinity}')) v (name, numbers);
\i sql/include/end.sql
