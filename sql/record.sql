-- The gate's checks against the live version's record.
\i sql/include/begin.sql
SET client_min_messages = error;

CREATE TABLE truth AS SELECT id, (id - 1) / 1000 AS day, (id % 2)::text AS y,
  CASE WHEN uniform('a', id) < 0.8 THEN id % 2 ELSE 1 - id % 2 END::text AS a, (id / 2 % 4)::text AS b,
  10 + id % 2 + normal('x', id) AS x, 0.5 + uniform('w', id) AS w
FROM generate_series(1, 4000) id;

-- The figures, by hand. Shares of 1/2 and 1/2 against 1/5 and 4/5 are sqrt(1 - sqrt(0.1) - sqrt(0.4)) apart,
-- and normal curves one deviation apart are sqrt(1 - exp(-1/8)). The second model has the rows of the first too.
CREATE TABLE cells (night, a, x, n) AS VALUES
  (1, 'p', -1.0::float8, 50), (1, 'q', 1, 50), (2, 'p', 0, 10), (2, 'q', 0, 40), (2, 'r', 2, 25), (2, NULL, 2, 25);
CREATE FUNCTION upto(first int, last int) RETURNS bayes.model RETURN (
  SELECT bayes.network(c, '{"a": [], "x": []}', '{"weight": "n"}') FROM cells c WHERE night BETWEEN first AND last);
SELECT agree(concat_ws(' ', added, variable, figure), (c -> figure)::float8, expected)
FROM (VALUES (false, upto(2, 2)), (true, upto(1, 2))) m (added, model),
  jsonb_array_elements(bayes_internal.record_changes(upto(1, 1), model, added)) c
  JOIN (VALUES ('a', 'distance', sqrt(1 - sqrt(0.1) - sqrt(0.4))), ('a', 'unseen', 1 / 3.0), ('a', 'answered', 0.75),
               ('a', 'answered_then', 1), ('x', 'distance', sqrt(1 - exp(-1 / 8.0)))) e (variable, figure, expected)
  ON c ->> 'variable' = variable;
SELECT near(bayes_internal.guessing_loss(upto(1, 1), 'log_likelihood'), ln(2) + (1 + ln(2 * pi())) / 2) AS entropy;

-- Trains on a fresh copy, makes the change and retrains.
CREATE FUNCTION verdict(model text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  made int := bayes.retrain(model);
BEGIN
  RETURN (SELECT coalesce(reason, outcome) FROM bayes.runs WHERE name = model AND version = made);
END $$;
CREATE FUNCTION night(model text, change text, options jsonb DEFAULT '{}', method text DEFAULT 'naive_bayes', target text DEFAULT 'y')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE %1$I AS TABLE truth; ALTER TABLE %1$I ADD PRIMARY KEY (id)', model);
  PERFORM bayes.train(model, quote_ident(model)::regclass, method, target, '{"gate": {}, "exclude": ["id", "day", "w"]}' || options);
  EXECUTE replace(change, '@', quote_ident(model));
  RETURN verdict(model);
END $$;
CREATE FUNCTION limits(reason text) RETURNS text
RETURN coalesce((SELECT string_agg(m[1], ', ') FROM regexp_matches(reason, '\("(\w+)"\)', 'g') m), reason);

-- Each limit stops its fault, and lets it pass once it is widened. After promote, the change is the record.
CREATE TABLE faults (name, wide, change) AS VALUES
  ('max_rows_lost', '0.6'::jsonb, 'DELETE FROM @ WHERE id > 2000'),
  ('max_growth', '20', 'INSERT INTO @ SELECT id + 4000 * i, day, y, a, b, x FROM truth, generate_series(1, 11) i'),
  ('same_columns', 'false', 'ALTER TABLE @ DROP b'),
  ('max_answers_lost', '0.6', 'UPDATE @ SET b = NULL WHERE id > 2000'),
  ('max_unseen', '0.6', $$UPDATE @ SET b = 'n/a' WHERE id > 2000$$),
  ('max_drift', '0.7', $$UPDATE @ SET b = '0' WHERE b = '1'$$),
  ('max_score_lost', '10', $$UPDATE @ SET a = translate(a, '01', '10')$$),
  ('max_score_gain', '1', 'UPDATE @ SET a = y');
SELECT night(name, change) FROM faults;
SELECT near((bayes.evaluate(bayes.load('max_score_lost'), t) -> 'log_loss')::float8, 1.0694, 1e-4) AS as_the_reason_says
FROM max_score_lost t WHERE bayes.key_place(id::text) < 0.2;
SELECT name, night(name || ' widened', change, jsonb_build_object('gate', jsonb_build_object(name, wide))) FROM faults;
SELECT count(bayes.promote(name, 2)) FROM faults;
SELECT verdict(name), count(*) FROM faults GROUP BY 1;
SELECT error_of($$SELECT bayes.train('wrong', 'truth', 'tan', 'y', '{"gate": {"key": "id", "max_drift": 15}}')$$);

-- Other learners, metrics and kinds of column: an unchanged night, and then a bad one.
SELECT name, night(name, 'SELECT', options::jsonb, method, target) AS unchanged,
       limits(night(name || ' damaged', change, options::jsonb, method, target)) AS damaged
FROM (VALUES ($$UPDATE @ SET y = translate(y, '01', '10')$$)) s (swap), LATERAL (VALUES
  ('accuracy', 'tan', 'y', '{"gate": {"metric": "accuracy"}}', swap),
  ('auc', 'tan', 'y', '{"gate": {"metric": "auc"}}', swap),
  ('brier', 'tan', 'y', '{"gate": {"metric": "brier"}}', swap),
  ('weighted', 'tan', 'y', '{"sampling_weight": "w", "exclude": ["id", "day"]}', swap),
  ('classifier', 'classifier', 'y', '{}', 'UPDATE @ SET b = NULL'),
  ('logistic', 'logistic', 'y', '{}', swap),
  ('linear', 'linear', 'x', '{}', swap),
  ('classes', 'latent_class', NULL, '{"k": 2}', swap),
  ('quantiles', 'naive_bayes', 'y', '{"bins": {"w": 5}, "exclude": ["id", "day"]}', 'UPDATE @ SET w = 100 * w')
) v (name, method, target, options, change);

-- A saved version has no score on record, and learnt from the held-out rows too.
SELECT night('saved', $$SELECT bayes.save('saved', bayes.naive_bayes(t, 'y', '{"exclude": ["id", "day", "w"]}')) FROM truth t$$);
SELECT limits(night('saved and swapped', $$UPDATE @ SET y = translate(y, '01', '10');
  SELECT bayes.save('saved and swapped', bayes.naive_bayes(t, 'y', '{"exclude": ["id", "day", "w"]}')) FROM truth t$$));

-- A new recipe is meant to differ; the same one, given to train again, is held to the record.
SELECT night('again', 'SELECT');
DELETE FROM again WHERE id > 2000;
SELECT bayes.train('again', 'again', method, 'y', '{"gate": {}, "exclude": ["id", "day", "w"]}') FROM unnest('{naive_bayes,tan}'::text[]) method;
SELECT version, limits(coalesce(reason, outcome)) FROM bayes.runs WHERE name = 'again' AND version > 2 ORDER BY version;

-- A question is dropped from the form. A night's rows show it long before the model does, and once that is
-- accepted they are not rejected again.
CREATE FUNCTION without_b(day int) RETURNS text
RETURN format('INSERT INTO @ SELECT id + 1000 * %1$s, %1$s, y, a, NULL, x FROM truth WHERE id <= 300', day);
SELECT night('folded', without_b(4), '{"incremental": "id"}'), night('window', without_b(4), '{"incremental": "day", "window": 4}');
SELECT bayes.promote('folded', 2), bayes.promote('window', 2);
SELECT verdict('folded'), verdict('window');
SELECT replace(without_b(5), '@', name) FROM unnest(ARRAY['folded', '"window"']) name \gexec
SELECT verdict('folded'), verdict('window');

-- A few odd rows in a night prove nothing.
SELECT method, night(method || ' trickle', $$INSERT INTO @ SELECT i, 4, '0', '1', NULL, 13 FROM generate_series(5001, 5004) i$$, options::jsonb, method)
FROM (VALUES ('naive_bayes', '{"incremental": "id"}'), ('tan', '{"incremental": "day", "window": 5}')) v (method, options);

-- Small samples differ widely by chance: twenty fresh ones of 60 rows break no limit.
CREATE TABLE small AS SELECT * FROM truth WHERE id <= 60;
SELECT bayes.train('small', 'small', 'naive_bayes', 'y', '{"gate": {"key": "id", "tolerance": 100}, "exclude": ["id", "day", "w"]}');
CREATE FUNCTION resampled(i int) RETURNS text LANGUAGE sql AS $$
  TRUNCATE small;
  INSERT INTO small SELECT * FROM truth ORDER BY uniform(i::text, id) LIMIT 60;
  SELECT verdict('small');
$$;
SELECT resampled(i), count(*) FROM generate_series(1, 20) i GROUP BY 1;

SELECT count(bayes.drop_model(name)) FROM (SELECT name FROM bayes.models OFFSET 0) m;
\i sql/include/end.sql
