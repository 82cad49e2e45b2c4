-- The HTML report. scripts/tests/check-report loads the same pages in a browser.
\i sql/include/begin.sql
\i sql/include/reported.sql
CREATE TABLE pages AS SELECT name, model, bayes.report(model) AS page FROM reported;
CREATE FUNCTION found(page text, pattern text) RETURNS text
RETURN (SELECT string_agg(m[1], '; ') FROM regexp_matches(page, pattern, 'g') m);

CREATE FUNCTION plain(markup text) RETURNS text
RETURN btrim(regexp_replace(regexp_replace(regexp_replace(markup, '</?q>', '"', 'g'), '</?strong>', '', 'g'), '(<[^>]*>|&#160;|\s)+', ' ', 'g'));
CREATE FUNCTION findings(page text) RETURNS SETOF text
BEGIN ATOMIC SELECT plain(m[1]) FROM regexp_matches(page, '<li>(.*?)</li>', 'g') m; END;
-- The lines of the first table under a heading, without small type.
CREATE FUNCTION lines(page text, heading text) RETURNS SETOF text
BEGIN ATOMIC
  SELECT plain(regexp_replace(m[1], '<small>[^<]*</small>', '', 'g'))
  FROM regexp_matches(split_part(split_part(page, '>' || heading || '</h', 2), '</table>', 1), '<tr.*?>(.*?)</tr>', 'g') m;
END;

-- Findings come first and the fit last, with each form's own sections between.
SELECT name, found(page, '<h2>([^<]*)') AS sections FROM pages;

-- No page has a NaN, anything that runs or loads, or more than 200 kB.
SELECT name FROM pages
WHERE page ~* '\mnan\M|<script|<link|<img|<b>|<i>|<!--|href=|url\(' OR octet_length(page) > 200000;
SELECT page ~ '&lt;b&gt;bold' AS escaped, page ~ '&amp;amp; "caf&#233;"' AS twice, page ~ '(&#233;){255}(&#233;){45}&#8230;' AS cut
FROM pages WHERE name = 'markup';
SELECT found(bayes.report(model, '{"title": "R&D <2>"}'), '(?n)^<(?:title|h1)>([^<]*)</(?:h1>|title>$)') AS titles FROM pages WHERE name = 'imported';

-- Counts that can be checked by eye, with wording, labels and a declared order.
CREATE TABLE tallied (region int, q1 text, n int);
INSERT INTO tallied VALUES (1, 'low', 60), (1, 'mid', 38), (1, 'high', 2), (2, 'low', 20), (2, 'mid', 50), (2, 'high', 30),
  (3, 'low', 10), (3, 'mid', 6), (3, 'high', 9);
CREATE VIEW rated AS SELECT region, q1 FROM tallied, generate_series(1, n);
SELECT bayes.naive_bayes(r, 'region', '{"alpha": 5, "states": {"q1": ["low", "mid", "high"]},
  "labels": {"q1": "Trust?", "region": "Region"}, "state_labels": {"region": {"1": "North", "2": "South", "3": "Isles"}}}') AS model
FROM rated r \gset
SELECT findings(bayes.report(:'model'));
SELECT lines(bayes.report(:'model'), 'Trust?');

-- The 2 is withheld with the cheapest rectangle that hides it. A small group takes another with it.
SELECT lines(bayes.report(:'model', '{"min_count": 5}'), 'Trust?');
SELECT lines(bayes.report(:'model', '{"min_base": 30}'), 'Trust?');
SELECT lines(page, 'Overall'), page ~ '>25<|11%' AS tells_the_size FROM bayes.report(:'model', '{"min_count": 26}') page;

-- Rows moved round that rectangle leave no trace in the tables or the findings.
UPDATE tallied SET n = n + CASE WHEN (region = 1) = (q1 = 'high') THEN 1 ELSE -1 END WHERE region <> 2 AND q1 <> 'low';
SELECT count(DISTINCT split_part(split_part(page, '>Tables<', 2), '>Network<', 1) || ARRAY(SELECT findings(page))::text) AS versions
FROM (SELECT :'model'::bayes.model UNION ALL
      SELECT bayes.naive_bayes(r, 'region', '{"alpha": 5, "states": {"q1": ["low", "mid", "high"]},
  "labels": {"q1": "Trust?", "region": "Region"}, "state_labels": {"region": {"1": "North", "2": "South", "3": "Isles"}}}') FROM rated r) m (model),
     bayes.report(model, '{"min_count": 5}') page;

-- A TAN's table by its target alone is that of naive Bayes, under weights and clusters too.
SELECT q, ARRAY(SELECT lines(bayes.report(tan), q)) = ARRAY(SELECT lines(bayes.report(naive), q)) AS same,
       (SELECT count(*) FROM lines(bayes.report(tan), q)) AS lines
FROM (SELECT bayes.tan(t, 'vote', o), bayes.naive_bayes(t, 'vote', o)
      FROM (SELECT vote, tax, urban, age, 1 + floor(age)::int % 3 AS w, floor(100 * age)::int % 20 AS c FROM polled) t,
           CAST('{"sampling_weight": "w", "cluster": "c"}' AS jsonb) o) m (tan, naive), unnest('{tax,urban,age}'::text[]) q;

-- Noise gives no finding of a difference, and eleven groups make two blocks.
SELECT f FROM pages, findings(page) f WHERE name = 'wide' AND f !~ '^The answers';
SELECT found(split_part(split_part(page, '>q2</h3>', 2), '<h3>', 1), '<small>([A-Z]|&#160;)</small>') AS columns FROM pages WHERE name = 'scales';

-- Tables within one class say nothing of how the classes differ. A blank box is not ticked.
SELECT f FROM pages, findings(page) f WHERE name = 'per_class' AND f ~ 'table';
SELECT lines(bayes.report(bayes.naive_bayes(t, 'y', '{"missing_as_state": ["box"]}')), 'box')
FROM (VALUES ('a', 'pie'), ('a', NULL), ('a', NULL), ('a', NULL)) t (y, box);

-- Every fitted probability, driver and coefficient is what the queries give.
SELECT name, bool_and(strpos(page, format('>%s%%<small>%s%% to %s%%<', round(100 * probability::numeric, 1),
         round(100 * lower::numeric), round(100 * upper::numeric))) > 0) AS shown
FROM pages, bayes.tables(model) WHERE name = 'markov_mixture' AND probability > 0.01 AND lower > 0.01 AND upper < 0.99 GROUP BY name;
SELECT name, agree(variable, btrim(split_part(l, ' ', 2), '&lt;%')::float8, 100 * information / entropy, 0.051)
FROM pages, bayes.drivers(model), lines(page, 'Key drivers') l,
     LATERAL (SELECT -sum(probability * ln(probability)) FROM bayes.posterior(model, '{}') p WHERE p.variable = (model).target) e (entropy)
WHERE name IN ('naive_bayes', 'markov_network', 'assembled') AND l ^@ (variable || ' ') GROUP BY name ORDER BY name;
SELECT agree(state, found(page, '(?n)<q>' || state || '</q> rather.*"figure">([^<]*)')::float8, mean, 0.051), count(*)
FROM pages, bayes.coefficients(model) WHERE name = 'linear' AND state IS NOT NULL AND sd > 0;
SELECT lines(bayes.report(bayes.linear(t, 'y'), '{"min_count": 5}'), 'Coefficients')
FROM (SELECT CASE WHEN i < 3 THEN 'a' ELSE 'b' END AS few, i::float8 AS y FROM generate_series(1, 50) i) t;

-- A quarter of the rows stand for half: weights of 2 and 2/3, and a design effect of 4/3.
SET client_min_messages = warning;
SELECT findings(page), lines(page, 'sex')
FROM bayes.report((SELECT bayes.rake(t, '{"sex": {"f": 0.5, "m": 0.5}}') FROM (
  SELECT CASE WHEN i <= 25 THEN 'f' ELSE 'm' END AS sex FROM generate_series(1, 100) i) t)) page;
RESET client_min_messages;

SELECT agree(name, found(page, '<dt>BIC</dt><dd>([^<]*)')::float8, bic, 0.051)
FROM pages, bayes.summary(model) WHERE bic IS NOT NULL AND name <> 'average';
SELECT name, found(page, 'noise is ([0-9.]*[0-9])')::numeric = round(((model).meta ->> 'noise_sd')::numeric, 3) AS noise
FROM pages WHERE name = 'linear';
SELECT found(bayes.report(bayes.linear(t, 'y', '{"noise_sd": "<sd>"}')), 'noise is ([^.]*)') AS noise
FROM (SELECT i::float8 AS x, (i + i % 3)::float8 AS y, (1 + i % 2)::float8 AS "<sd>" FROM generate_series(1, 20) i) t;
SELECT lines(page, 'test') FROM pages WHERE name = 'assembled';

-- 60 of the 600 rows lack "health". A crosstab's base leaves them out; a fitted table's says that it does not.
SELECT (model).kind, split_part(l, ' ', 2) AS base, page ~ 'A base can include rows with a gap' AS said
FROM (SELECT bayes.network(p, '{"health": ["vote"]}') FROM polled p UNION ALL
      SELECT bayes.markov_network(p, '[["vote", "health"]]') FROM polled p) m (model),
     bayes.report(model) page, lines(page, 'health') l WHERE l ^@ 'Base';

-- Only the impossible reads 0%, and only the certain 100%.
SELECT lines(bayes.report(bayes.assemble(bayes.cpt('x', '{a,b,c,d}', '{}', '{0,0.00001,0.0005,0.99949}'))), 'x');

-- What is left out is said.
SELECT name, found(page, 'Left out: ([^.]*)') AS left_out FROM pages WHERE page ~ 'Left out';
SELECT found(bayes.report(model, '{"max_rows": 1, "max_tables": 0}'), 'Left out: ([^.]*)') FROM pages WHERE name = 'naive_bayes';
SELECT found(bayes.report(bayes.average(array_fill(model, '{5}'))), 'Left out: ([^.]*)') FROM pages WHERE name = 'chow_liu';

-- Whatever the options, the tables stop at about 1 MB.
SELECT octet_length(page) BETWEEN 1e6 AND 1.2e6 AS stopped, page ~ 'Left out: \d+ of 99 tables' AS said
FROM bayes.report((SELECT bayes.naive_bayes(answers, 'q1') FROM (
  SELECT jsonb_object_agg('q' || q, chr(97 + pick('q' || q, i, 20))) AS answers
  FROM generate_series(1, 100) i, generate_series(1, 100) q GROUP BY i) t), '{"max_tables": 1000}') page;

-- Traces written by hand: with a gap, flat, as wide as a float, never finite, and very long.
CREATE FUNCTION traced(trace jsonb) RETURNS text RETURN (
  SELECT bayes.report(ROW(1, (model).kind, NULL, (model).nodes, jsonb_build_object('trace', trace))::bayes.model)
  FROM reported WHERE name = 'imported');
SELECT found(traced(trace), 'points="([^"]*) "')
FROM unnest('{"[null, -4, -1, 0, 0]", "[3]", "[-1e308, 1e308]", "[null]"}'::jsonb[]) trace;
SELECT length(traced(jsonb_agg(i))) < 20000 AS thinned FROM generate_series(1, 50000) i;

SELECT bayes.report(NULL);
SELECT error_of($$SELECT bayes.report(model, '{"titel": "x"}') FROM reported$$);
SELECT error_of($$SELECT bayes.report(model, '{"max_rows": 0}') FROM reported$$);
SELECT error_of($$SELECT bayes.report(model, '{"min_count": -1}') FROM reported$$);
\i sql/include/end.sql
