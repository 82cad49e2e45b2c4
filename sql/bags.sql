-- Bags of words and sets of ticks against plain SQL.
\i sql/include/begin.sql

CREATE TABLE post AS
SELECT i AS id, i % 3 AS y, CASE WHEN i % 10 > 0 THEN ARRAY(
  SELECT 'w' || pick('word' || j, i, 6 + 3 * (i % 3)) FROM generate_series(1, pick('length', i, 7)) j) END AS bag
FROM generate_series(1, 120) i;
ALTER TABLE post ADD PRIMARY KEY (id);
CREATE TABLE estimate AS
SELECT y, word, (uses + 1) / (sum(uses + 1) OVER (PARTITION BY y)) AS as_word, (posts + 1.0) / (answered + 2) AS as_tick
FROM (SELECT y, word, sum(cardinality(array_positions(bag, word))) AS uses,
             count(*) FILTER (WHERE word = ANY (bag)) AS posts, count(bag) AS answered
      FROM post, (SELECT DISTINCT unnest(bag) FROM post) v (word) GROUP BY y, word) c;
SELECT bayes.naive_bayes(r, 'y') AS words, bayes.naive_bayes(r, 'y', '{"sets": ["bag"]}') AS ticks FROM post r \gset

-- An empty set says that nothing was ticked; NULL says nothing.
SELECT agree(id::text, bayes.log_likelihood(:'words', r), ln(1 / 3.0) + coalesce(as_words, 0)) AS words,
       agree(id::text, bayes.log_likelihood(:'ticks', r), ln(1 / 3.0) + coalesce(as_ticks, 0)) AS ticks,
       bool_or(bag = '{}') AS some_empty
FROM post r, LATERAL (
  SELECT sum(cardinality(array_positions(bag, word)) * ln(as_word)) AS as_words,
         sum(ln(CASE WHEN word = ANY (bag) THEN as_tick ELSE 1 - as_tick END)) AS as_ticks
  FROM estimate WHERE y = r.y AND bag IS NOT NULL) e;

-- A tsvector counts a lexeme once for each position. Trees put bags under the class alone.
SELECT compare(bayes.naive_bayes(r, 'y'), :'words') AS tsvector, compare((bayes.tan(r, 'y')).nodes, (:'words'::bayes.model).nodes) AS tan
FROM (SELECT y, to_tsvector('simple', array_to_string(bag, ' ')) AS bag FROM post) r;

-- Parts with different vocabularies merge.
SELECT compare(bayes.merge(words), :'words') AS words, compare(bayes.merge(ticks), :'ticks') AS ticks
FROM (SELECT bayes.naive_bayes(r, 'y') AS words, bayes.naive_bayes(r, 'y', '{"sets": ["bag"]}') AS ticks
      FROM post r GROUP BY y, id % 4) p;

-- New words, NULLs and blanks are passed over; shape and order do not matter.
SELECT agree(bag::text, bayes.probability(:'words', r, '0'), bayes.probability(:'words', '{"bag": ["w1", "w7"]}', '0'))
FROM (VALUES ('{w7,w1}'::text[]), ('{new,w1,NULL," ",w7}'), ('{{w1},{w7}}'), ('[5:6]={w1,w7}')) r (bag);

-- max_words keeps the commonest, as if the rest had never been written.
SELECT array_agg(word) AS kept
FROM (SELECT word FROM post, unnest(bag) word GROUP BY word ORDER BY count(*) DESC, word LIMIT 4) w \gset
SELECT compare((SELECT bayes.naive_bayes(r, 'y', '{"max_words": 4}') FROM post r), bayes.naive_bayes(r, 'y'), 'truncated')
FROM (SELECT y, CASE WHEN bag IS NOT NULL THEN ARRAY(SELECT w FROM unnest(bag) w WHERE w = ANY (:'kept')) END AS bag FROM post) r;
SELECT error_of($$SELECT bayes.merge(m) FROM (SELECT bayes.naive_bayes(r, 'y', '{"max_words": 4}') AS m FROM post r GROUP BY y) p$$);

-- Arrays of other types. The first count is of the rows that answered: a lone refusal did not.
SELECT * FROM contents((SELECT bayes.naive_bayes(r, 'y', '{"sets": ["ticks"], "words": ["codes"], "missing": [99]}')
  FROM (VALUES ('k', '{10,9,9}'::int[], '{10,9,9}'::int[]), ('k', '{99}', '{99}'), ('k', '{9,99}', '{}'),
               ('k', '{}', NULL)) r (y, ticks, codes)));

-- A vocabulary is not limited by max_states.
SELECT cardinality((node(model, 'bag')).states) AS words, bayes.predict(model, '{"bag": ["w49999"]}')
FROM (SELECT bayes.naive_bayes(r, 'y') AS model
      FROM (SELECT i % 2 AS y, ARRAY['w' || i] AS bag FROM generate_series(1, 50000) i) r) m;

SELECT error_of($$SELECT bayes.naive_bayes(r, 'bag') FROM post r$$);
SELECT error_of($$SELECT bayes.network(r, '{"y": ["bag"]}') FROM post r$$);

\i sql/include/end.sql
