-- Pictures: the text of each format, and the geometry of the SVG.
\i sql/include/begin.sql

-- A network with this structure, fitted to coin tosses.
CREATE FUNCTION net(structure jsonb) RETURNS bayes.model
RETURN (SELECT bayes.network(r, structure) FROM (
  SELECT jsonb_object_agg(name, uniform(name, i) < 0.5) AS r
  FROM generate_series(1, 30) i, jsonb_object_keys(structure) name GROUP BY i) tosses);

CREATE FUNCTION boxes(svg text) RETURNS TABLE (name text, area box) LANGUAGE sql AS $$
  SELECT name, box(point(x, y), point(x + w, y + h))
  FROM xmltable(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s),
    '//s:g[starts-with(@class, "node")]' PASSING (svg::xml) COLUMNS name text PATH 's:title',
    x float8 PATH 's:rect/@x', y float8 PATH 's:rect/@y',
    w float8 PATH 's:rect/@width', h float8 PATH 's:rect/@height')
$$;

-- Each edge as a line through the points of its path, and the tip of its arrow.
CREATE FUNCTION arrows(svg text) RETURNS TABLE (title text, course path, tip point, width float8)
LANGUAGE sql AS $$
  SELECT title,
         popen(regexp_replace(regexp_replace(regexp_replace(
           substr(d, 2), ',([-\d.]+)H([-\d.]+)', ',\1,\2,\1', 'g'), 'C\S+ \S+ ', ',', 'g'),
           ' ', ',', 'g')::path),
         split_part(points, ' ', 1)::point, width
  FROM xmltable(XMLNAMESPACES('http://www.w3.org/2000/svg' AS s),
    '//s:g[@class = "edge"]' PASSING (svg::xml) COLUMNS title text PATH 's:title',
    d text PATH 's:path/@d', width float8 PATH 's:path/@stroke-width',
    points text PATH 's:polygon/@points')
$$;

CREATE FUNCTION geometry(model bayes.model)
RETURNS TABLE (boxes bigint, arrows bigint, reach_child bigint, overlapping bigint,
               through_boxes bigint, uncrossed boolean) LANGUAGE sql AS $$
  WITH b AS (SELECT * FROM boxes(bayes.export(model, 'svg'))),
       a AS (SELECT *, substring(title, '→ ([^:]*)') AS child FROM arrows(bayes.export(model, 'svg')))
  SELECT (SELECT count(*) FROM b), (SELECT count(*) FROM a),
         (SELECT count(*) FROM a JOIN b ON name = child WHERE tip <-> area < 0.2),
         (SELECT count(*) FROM b, b c WHERE b.name < c.name AND b.area && c.area),
         (SELECT count(*) FROM a, b WHERE course ?# path(polygon(
            box(area[0] - point(1, 1), area[1] + point(1, 1))))),
         NOT EXISTS (SELECT FROM a, a c WHERE a.title < c.title AND a.course ?# c.course)
$$;

-- b copies a, and c is independent of both: the widest edge and the thinnest.
SELECT bayes.naive_bayes(r, 'a') AS star
FROM (SELECT a, a AS b, c FROM unnest('{x,y}'::text[]) a, unnest('{x,y}'::text[]) c) r \gset
SELECT bayes.export(:'star', 'dot');
SELECT bayes.export(:'star', 'mermaid');
SELECT title, width FROM arrows(bayes.export(:'star', 'svg'));

-- One box; a tree, which needs no crossing; and a tangle with long edges and loose boxes.
SELECT * FROM geometry(net('{"alone": []}'));
SELECT * FROM geometry(net((
  SELECT jsonb_object_agg('v' || i, CASE i WHEN 1 THEN '[]' ELSE jsonb_build_array('v' || i / 2) END)
  FROM generate_series(1, 31) i)));
SELECT net(jsonb_object_agg('v' || i, to_jsonb(ARRAY(
  SELECT 'v' || j FROM generate_series(1, i - 1) j WHERE uniform('edge', 100 * i + j) < 0.07))))
  AS tangle FROM generate_series(1, 50) i \gset
SELECT *, (SELECT count(*) FROM bayes.edges(:'tangle')) AS edges FROM geometry(:'tangle');

-- A large star and a TAN are framed: the class's edges become bars.
CREATE TABLE wide AS SELECT jsonb_object_agg('q' || c, uniform('q' || c, i) < 0.5) AS r
FROM generate_series(1, 60) i, generate_series(1, 40) c GROUP BY i;
SELECT g.*, regexp_count(bayes.export(model, 'svg'), 'class="bar"') AS bars
FROM (SELECT unnest(ARRAY[bayes.naive_bayes(r, 'q1'), bayes.tan(r, 'q1')]) AS model FROM wide) m,
     geometry(model) g;

-- The classes' trees are a-b-c and a-c-b, so their union has a cycle. The class has no weights.
SELECT bayes.tan(r, 'y', '{"per_class": true}') AS multinet FROM (
  SELECT y, a, CASE WHEN y THEN near ELSE far END AS b, CASE WHEN y THEN far ELSE near END AS c
  FROM unnest('{t,f}'::bool[]) y, unnest('{t,f}'::bool[]) a, generate_series(0, 24) i,
       LATERAL (SELECT a <> (i % 5 = 0) AS near, (a <> (i % 5 = 0)) <> (i < 5) AS far) noisy) r \gset
SELECT * FROM geometry(:'multinet');
SELECT bayes.export(:'multinet', 'mermaid');

-- A hidden variable has a dashed outline.
SELECT bayes.em(r, '{"q1": ["h"], "q2": ["h"], "q3": ["h"]}', '{"hidden": {"h": 2}}') AS latent
FROM wide \gset
SELECT substring(bayes.export(:'latent', 'svg'), '<title>(\w+)</title><rect[^>]*dasharray') AS svg,
       substring(bayes.export(:'latent', 'dot'), 'label="(\w+)"[^\n]*dashed') AS dot;

-- Names stay text. What XML cannot hold is spelt out, and a long name keeps both its ends.
SELECT net(jsonb_object_agg(name, '[]'::jsonb)) AS odd FROM unnest(ARRAY[
  '<b>&amp;"]]>', 'back\N\', E'two\r\nlines\x01\uffff', '`$$#35;%%', 'direction TB', '',
  repeat('满意', 8), repeat('How good are ', 20) || 'schools?']) name \gset
SELECT to_json(left(name, 20)), length(name) FROM boxes(bayes.export(:'odd', 'svg'));
SELECT (regexp_matches(bayes.export(:'odd', 'dot'), 'label=(.*), fill', 'gn'))[1] AS dot;
SELECT bayes.export(:'odd', 'mermaid');

-- An undirected edge without counts has no weight, and is dotted.
SELECT substring(bayes.export(jsonb_populate_record(m, jsonb_build_object('nodes',
  (SELECT jsonb_agg(to_jsonb(n) - 'counts') FROM unnest((m).nodes) n))), 'mermaid'), 'n0 \S+ n1') AS link
FROM (SELECT bayes.markov_network(r, '[["a", "b"]]') AS m FROM (VALUES (1, 1), (2, 2)) r (a, b)) learnt;

-- Long edges take room in every layer that they pass.
SELECT net(jsonb_object_agg('v' || i, to_jsonb(ARRAY(
  SELECT DISTINCT 'v' || j FROM unnest(ARRAY[1, i - 1]) j WHERE i > 1))))
  AS ladder FROM generate_series(1, 100) i \gset
SET bayes.max_memory = '1MB';
SELECT regexp_replace(error_of(format('SELECT bayes.export(%L, ''svg'')', :'ladder')),
                      'need [^,]*', 'need ...');
RESET bayes.max_memory;

\i sql/include/end.sql
