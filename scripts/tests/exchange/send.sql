-- Exports a network with up to three parents of unequal sizes and some tiny probabilities, under
-- three sets of labels. Each peer gets those that its reader can take.
CREATE EXTENSION IF NOT EXISTS bayes;

CREATE TABLE sent AS
SELECT name, (SELECT bayes.network(r, '{"c": ["b", "a"], "d": ["a", "c", "b"]}', '{"alpha": 0.0001}')
              FROM (SELECT labels[1 + abs(hashint4(i)) % 2] AS a, labels[1 + abs(hashint4(-i)) % 3] AS b,
                           labels[1 + i * i % 7 % 4] AS c, labels[1 + i % 11 % 3] AS d
                    FROM generate_series(1, 300) i) r) AS model
FROM (VALUES ('plain', ARRAY['low', 'mid_2', '10', 'a-b']),
             ('spaced', ARRAY['very high', '<5', '12+', 'n/a']),
             ('marked', ARRAY['[1,5)', 'R&D <x>', 'say "so"', 'café'])) l (name, labels);

\pset format unaligned
\pset tuples_only on
SELECT bayes.export(model, 'bif') FROM sent WHERE name = 'plain' \g plain.bif
SELECT bayes.export(model, 'bif') FROM sent WHERE name = 'spaced' \g spaced.bif
SELECT bayes.export(model, 'xmlbif') FROM sent WHERE name = 'plain' \g plain.bifxml
SELECT bayes.export(model, 'xmlbif') FROM sent WHERE name = 'marked' \g marked.bifxml
