-- The HTML report. scripts/tests/check-report loads the same pages in a browser.
\i sql/include/begin.sql
\i sql/include/reported.sql
CREATE TABLE pages AS SELECT name, model, bayes.report(model) AS page FROM reported;
CREATE FUNCTION found(page text, pattern text) RETURNS text
RETURN (SELECT string_agg(m[1], '; ') FROM regexp_matches(page, pattern, 'g') m);

-- Each form has its own sections.
SELECT name, found(page, '<h2>([^<]*)') AS sections FROM pages;

-- No page has a NaN, anything that runs or loads, or more than 200 kB.
SELECT name FROM pages
WHERE page ~* '\mnan\M|<script|<link|<img|<b>|<i>|<!--|href=|url\(' OR octet_length(page) > 200000;
SELECT page ~ '&lt;b&gt;bold' AS escaped, page ~ '&amp;amp; "caf&#233;"' AS twice, page ~ '(&#233;){120}&#8230;' AS cut
FROM pages WHERE name = 'markup';
SELECT found(bayes.report(model, '{"title": "R&D <2>"}'), '(?n)^<(?:title|h1)>([^<]*)</(?:h1>|title>$)') AS titles FROM pages WHERE name = 'imported';

-- Every probability and its interval, driver and coefficient is what the queries give.
SELECT name, count(*), bool_and(strpos(page, format('>%s%%<small>%s%% to %s%%<', round(100 * probability::numeric, 1),
         round(100 * lower::numeric, 1), round(100 * upper::numeric, 1))) > 0) AS shown
FROM pages, bayes.tables(model) WHERE name IN ('naive_bayes', 'per_class', 'chow_liu') AND lower > 0.001 AND upper < 0.999
GROUP BY name ORDER BY name;
SELECT name, agree(variable, found(page, '>' || variable || '</td><td>([^<]*)</td><td class="bar"')::float8, information, 1e-4)
FROM pages, bayes.drivers(model) WHERE name IN ('naive_bayes', 'markov_network', 'assembled') GROUP BY name ORDER BY name;
SELECT agree(state, found(page, '>' || state || '</td><td>([^<]*)')::float8, mean, 1e-3)
FROM pages, bayes.coefficients(model) WHERE name = 'linear' AND state IS NOT NULL;
SELECT agree(name, found(page, '<dt>BIC</dt><dd>([^<]*)')::float8, bic, 0.051)
FROM pages, bayes.summary(model) WHERE bic IS NOT NULL AND name <> 'average';
SELECT name, found(page, 'noise is ([0-9.]*[0-9])')::numeric = round(((model).meta ->> 'noise_sd')::numeric, 3) AS noise
FROM pages WHERE name = 'linear';
SELECT found(bayes.report(bayes.linear(t, 'y', '{"noise_sd": "<sd>"}')), 'noise is ([^.]*)') AS noise
FROM (SELECT i::float8 AS x, (i + i % 3)::float8 AS y, (1 + i % 2)::float8 AS "<sd>" FROM generate_series(1, 20) i) t;
SELECT found(page, '\)">([^<]*)') AS cells FROM pages WHERE name = 'assembled';

-- Only the impossible reads 0%, and only the certain 100%.
SELECT found(bayes.report(bayes.assemble(bayes.cpt('x', '{a,b,c,d}', '{}', '{0,0.00001,0.0005,0.99949}'))), '\)">([^<]*)') AS cells;

-- What is left out is said.
SELECT name, found(page, 'Left out: ([^.]*)') AS left_out FROM pages WHERE page ~ 'Left out';
SELECT found(bayes.report(model, '{"max_rows": 1, "max_tables": 0}'), 'Left out: ([^.]*)') FROM pages WHERE name = 'latent_class';
SELECT found(bayes.report(bayes.average(array_fill(model, '{5}'))), 'Left out: ([^.]*)') FROM pages WHERE name = 'chow_liu';

-- Whatever the options, the tables stop at about 1 MB.
SELECT octet_length(page) BETWEEN 1e6 AND 1.1e6 AS stopped, page ~ 'Left out: \d+ of 30 tables' AS said
FROM bayes.report((SELECT bayes.tan(answers, 'q1') FROM (
  SELECT jsonb_object_agg('q' || q, chr(97 + pick('q' || q, i, 12))) AS answers
  FROM generate_series(1, 100) i, generate_series(1, 30) q GROUP BY i) t), '{"max_rows": 1000}') page;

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
\i sql/include/end.sql
