-- What the old server holds: a model of every kind, objects that depend on the extension, and a
-- registry with two roles.
SET client_min_messages = warning;
CREATE EXTENSION bayes;

CREATE TABLE answers (id int PRIMARY KEY, y text, a int, b boolean, x float8);
INSERT INTO answers
SELECT i, 'y' || i % 2, nullif(i % 2 + i % 7 / 3, 3), i % 2 = 0 OR i % 5 = 0, i % 2 + i % 11 / 4.0
FROM generate_series(1, 600) i;
CREATE TABLE visits AS
SELECT i AS id, ARRAY[i % 2, i % 3, i % 2, i % 5 / 2]::text[] AS steps FROM generate_series(1, 100) i;

-- Models are kept out of line, where a large one would be.
CREATE TABLE models (model bayes.model) WITH (toast_tuple_target = 128);
ALTER TABLE models ALTER model SET STORAGE EXTERNAL;
INSERT INTO models
SELECT v.model
FROM (SELECT bayes.naive_bayes(r, 'y'), bayes.tan(r, 'y'), bayes.chow_liu(r), bayes.learn_network(r),
             bayes.network(r, '{"a": ["y"], "x": ["y"]}'), bayes.latent_class(r, 2), bayes.linear(r, 'x'),
             bayes.em(r, '{"a": ["h"], "b": ["h"], "y": ["h"]}', '{"hidden": {"h": 2}}'),
             bayes.markov_network(r, '[["y", "a"], ["a", "b"], ["b", "y"]]')
      FROM answers r) r,
     (SELECT bayes.hmm(steps, 2), bayes.markov_mixture(steps, 2) FROM visits) s,
     LATERAL (VALUES (naive_bayes), (tan), (chow_liu), (learn_network), (network), (latent_class), (linear),
                     (em), (markov_network), (hmm), (markov_mixture)) v (model);
CREATE TABLE pairs AS SELECT bayes.pair_counts(r, '{"target": "y"}') AS counts FROM answers r;

CREATE ROLE analyst LOGIN;
CREATE ROLE dashboard LOGIN;
GRANT SELECT ON answers TO analyst;
SET ROLE analyst;
SELECT bayes.train('vote', 'answers', 'tan', 'y');
SELECT bayes.retrain('vote'), bayes.grant_read('vote', 'dashboard');
SELECT bayes.train('growing', 'answers', 'naive_bayes', 'y', '{"incremental": "id"}');
RESET ROLE;

CREATE VIEW scored AS SELECT id, bayes.probability((SELECT bayes.load('vote')), r, 'y1') FROM answers r;
CREATE MATERIALIZED VIEW learnt AS SELECT bayes.naive_bayes(r, 'y') AS model FROM answers r;
