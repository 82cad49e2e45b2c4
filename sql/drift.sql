-- Drift against plain SQL and small cases worked by hand.
\i sql/include/begin.sql
\i sql/include/survey.sql
SET client_min_messages = error;

CREATE TABLE before AS SELECT y, a, b, x, z, 1 + id % 3 AS w FROM respondents(300) WHERE y IS NOT NULL;
CREATE TABLE after AS SELECT y, CASE WHEN id % 7 = 0 THEN 'new' ELSE a END AS a, b + id % 2 AS b, 2 * x + 1 AS x,
                             1 + id % 5 AS w FROM respondents(500);
CREATE TABLE found AS SELECT * FROM bayes.drift(
  (SELECT bayes.tan(t, 'y', '{"sampling_weight": "w"}') FROM before t), 'after', '{"weight": "w"}');
SELECT variable, kind, status, examples FROM found;

CREATE VIEW shares AS
SELECT side, name, label, sum(w)::float8 / sum(sum(w)) OVER (PARTITION BY side, name) AS p
FROM (SELECT 0, y, a, b, w FROM before UNION ALL SELECT 1, y, a, b, w FROM after) t (side),
     LATERAL (VALUES ('y', y), ('a', a), ('b', b::text)) cells (name, label)
WHERE label IS NOT NULL GROUP BY 1, 2, 3;
SELECT agree(variable, distance, sqrt(1 - overlap)) AS distance, agree(variable, unseen, 1 - seen) AS unseen
FROM found JOIN (SELECT name, sum(sqrt(old.p * new.p)) AS overlap, sum(new.p) AS seen
                 FROM shares old JOIN shares new USING (name, label)
                 WHERE old.side = 0 AND new.side = 1 GROUP BY name) s ON name = variable;
SELECT near(unknown, (SELECT sum(w * (x IS NULL)::int)::float8 / sum(w) FROM after)) AS unknown,
       near(training_unknown, (SELECT sum(w * (x IS NULL)::int)::float8 / sum(w) FROM before)) AS training_unknown,
       near(mean, (SELECT sum(w * x) / sum(w) FILTER (WHERE x IS NOT NULL) FROM after)) AS mean,
       near(distance, (SELECT sqrt(1 - sum(exp((log_normal(i / 50.0, mean, sd ^ 2)
                                                + log_normal(i / 50.0, training_mean, training_sd ^ 2)) / 2)) / 50)
                       FROM generate_series(-1000, 1000) i), 1e-6) AS integrated
FROM found WHERE variable = 'x';

-- No model has drifted from its own rows.
CREATE VIEW whole AS SELECT y, a, b FROM before WHERE (a, b) IS NOT NULL;
SELECT (m).kind, count(*), bool_and(distance < 1e-6) AS still, max(training_unknown) < 1e-9 AS complete
FROM (SELECT unnest(ARRAY[bayes.naive_bayes(t, 'y'), bayes.tan(t, 'y', '{"per_class": true}'), bayes.latent_class(t, 2),
        bayes.learn_network(t), bayes.markov_network(t, '[["y", "a"], ["a", "b"]]'),
        bayes.linear(t, 'b', '{"continuous": ["b"]}'),
        bayes.average(ARRAY[bayes.naive_bayes(t, 'y'), bayes.tan(t, 'y')])]) AS m FROM whole t) models,
     bayes.drift(m, 'whole')
GROUP BY 1 ORDER BY 1;

-- The model's codes, bins and folding apply. Words go from (3/4, 1/4, 0) to (1/4, 1/4, 1/2), which
-- is 0.563; the item "u" goes from all rows to half of them, which is 0.541.
CREATE TABLE old (y text, age float8, said text[], chose text[], blank text, level float8);
CREATE TABLE new (LIKE old);
INSERT INTO old VALUES ('p', 20, '{u,u}', '{u}', NULL, 1), ('q', 60, '{u,v}', '{u,v}', NULL, 2);
INSERT INTO new VALUES (' P', 25, '{u,New}', '{u}', 'k', NULL), ('Q', 70, '{v,new}', '{v}', 'k', 99), ('99', 99, NULL, NULL, 'k', NULL);
SELECT variable, status, distance::numeric(4, 3), unknown::numeric(4, 3), unseen::numeric(4, 3), examples
FROM bayes.drift((SELECT bayes.naive_bayes(t, 'y',
  '{"normalize": true, "missing": [99], "bins": {"age": [40]}, "sets": ["chose"]}') FROM old t), 'new');

-- A new word counts each time: 6 of 10 here. Dropped words are no drift, and nor is a proportion.
CREATE VIEW repeated AS SELECT '{u,new,new,v,new}'::text[] AS said FROM generate_series(1, 2);
SELECT unseen FROM bayes.drift((SELECT bayes.naive_bayes(t, 'y') FROM old t), 'repeated') WHERE variable = 'said';
CREATE VIEW mixed AS SELECT y, said, age / 100 AS share FROM old;
SELECT variable, kind, distance::numeric(4, 3), unseen, training_mean::float4, training_sd::float4
FROM bayes.drift((SELECT bayes.naive_bayes(t, 'y', '{"max_words": 1, "proportions": ["share"]}') FROM mixed t), 'mixed');

CREATE VIEW many AS SELECT chr(122 - i % 9) AS y FROM generate_series(1, 30) i;
CREATE TABLE written AS SELECT bayes.assemble(bayes.cpt('y', '{s,z}', '{}', '{0.5,0.5}')) AS m;
SELECT status, distance, training_unknown, unseen::numeric(4, 3), examples FROM written, bayes.drift(m, 'many');

CREATE VIEW nothing AS SELECT * FROM many WHERE false;
SELECT error_of(format('SELECT bayes.drift(%s) FROM written', arguments)) FROM (VALUES
  ($$m, 'nothing'$$), ($$NULL, 'many'$$), ($$m, 'many', '{"weight": "n"}'$$), ($$m, 'many', '{"wieght": "n"}'$$),
  ($$(SELECT bayes.hmm(said, 2) FROM old), 'old'$$)) t (arguments);

\i sql/include/end.sql
