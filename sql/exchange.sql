-- BIF and XMLBIF, in and out. make check-exchange tries the same against the real tools.
\i sql/include/begin.sql

CREATE FUNCTION cells(model bayes.model) RETURNS text
RETURN (SELECT string_agg(format('%s %s | %s: %s', name, states, parents,
                                 ARRAY(SELECT p::numeric(5, 4) FROM unnest(params) p)), E'\n')
        FROM unnest((model).nodes));
CREATE FUNCTION refusal(content text, format text) RETURNS text
RETURN error_of(format('SELECT bayes.import(%L, %L)', content, format));

-- One network as pyAgrum 2.3.2 wrote it in both formats, and one from bnlearn.
SELECT $$network "unnamedBN" {
// written by aGrUM 2.3.2
}
variable a {
   type discrete[2] {x, y};
}
variable c {
   type discrete[2] {n, m};
}
variable b {
   type discrete[3] {p, q, r};
}
probability (a) {
   table 0.36139851314851645 0.6386014868514834;
}
probability (c | a, b) {
   (x, p) 0.472360441615077 0.527639558384923;
   (y, p) 0.5809206410194049 0.4190793589805951;
   (x, q) 0.38847958600019705 0.611520413999803;
   (y, q) 0.25117561008170136 0.7488243899182987;
   (x, r) 0.19398799773975894 0.8060120022602412;
   (y, r) 0.5118720548854968 0.4881279451145033;
}
probability (b) {
   table 0.4465786494425039 0.28874596465711166 0.26467538590038436;
}$$ AS agrum_bif, $$<?xml version="1.0" ?>
<BIF VERSION="0.3">
<NETWORK>
<NAME>unnamedBN</NAME>
<PROPERTY>software aGrUM</PROPERTY>
<!-- Variables -->
<VARIABLE TYPE="nature">
	<NAME>a</NAME>
	<PROPERTY>description = a</PROPERTY>
	<PROPERTY>fast = a{x|y}</PROPERTY>
<!--OUTCOME are not used in pyAgrum BIFXML (see fast property) but are kept for compatibility-->
	<OUTCOME>x</OUTCOME>
	<OUTCOME>y</OUTCOME>
</VARIABLE>
<VARIABLE TYPE="nature">
	<NAME>c</NAME>
	<PROPERTY>description = c</PROPERTY>
	<PROPERTY>fast = c{n|m}</PROPERTY>
<!--OUTCOME are not used in pyAgrum BIFXML (see fast property) but are kept for compatibility-->
	<OUTCOME>n</OUTCOME>
	<OUTCOME>m</OUTCOME>
</VARIABLE>
<VARIABLE TYPE="nature">
	<NAME>b</NAME>
	<PROPERTY>description = b</PROPERTY>
	<PROPERTY>fast = b{p|q|r}</PROPERTY>
<!--OUTCOME are not used in pyAgrum BIFXML (see fast property) but are kept for compatibility-->
	<OUTCOME>p</OUTCOME>
	<OUTCOME>q</OUTCOME>
	<OUTCOME>r</OUTCOME>
</VARIABLE>
<!-- Probability distributions -->
<DEFINITION>
	<FOR>a</FOR>
	<TABLE>
		0.361399 0.638601
	</TABLE>
</DEFINITION>
<DEFINITION>
	<FOR>c</FOR>
	<GIVEN>a</GIVEN>
	<GIVEN>b</GIVEN>
	<TABLE>
		0.47236 0.52764
		0.38848 0.61152
		0.193988 0.806012
		0.580921 0.419079
		0.251176 0.748824
		0.511872 0.488128
	</TABLE>
</DEFINITION>
<DEFINITION>
	<FOR>b</FOR>
	<TABLE>
		0.446579 0.288746 0.264675
	</TABLE>
</DEFINITION>
</NETWORK>
</BIF>$$ AS xml, $$network unknown {
}
variable a {
  type discrete [ 2 ] { _0.991_5.5], _5.5_10] };
}
variable b {
  type discrete [ 2 ] { very high, x _y_ };
}
variable c {
  type discrete [ 2 ] { u, v };
}
probability ( a ) {
  table 0.5, 0.5;
}
probability ( b ) {
  table 0.5, 0.5;
}
probability ( c | a, b ) {
  (_0.991_5.5], very high) 0.96153846, 0.03846154;
  (_5.5_10], very high) 0.94444444, 0.05555556;
  (_0.991_5.5], x _y_) 0.05555556, 0.94444444;
  (_5.5_10], x _y_) 0.03846154, 0.96153846;
}$$ AS bnlearn \gset
SELECT cells(bayes.import(:'agrum_bif', 'bif'));
SELECT cells(bayes.import(:'agrum_bif', 'BIF')) = cells(bayes.import(:'xml', 'XmlBif')) AS same;
SELECT cells(bayes.import(:'bnlearn', 'bif'));

-- As people write it. pyAgrum also reads P(c = n | a = z, b = q) = 0.2 in this table.
SELECT $$network "Two words" { property url = http://example.org/{x} ; }
probability ( "c" "a" "b" ) { table .1 .2 .3 .4 .9 .8 .7 6e-1 ; }
variable "a" { type discrete[2] { "z" "y" }; property "position = (1; 2)" ; }
VARIABLE b { /* two
  lines */ type discrete [ 2 ] { p q }; }
variable c { type discrete [ 2 ] { n, m }; } // note
variable my d { type discrete [ 3 ] { <5, 5-12, 12 or more }; }
probability ( a ) { table 0.25, 0.75; }
probability ( b ) { default 1 0; }
probability ( my d | b, a ) { (q, y) 0.5, 0.25, 0.25;
  default 0.33, 0.33, 0.33; (p z) 0, 0, 1; }$$ AS bif \gset
SELECT cells(bayes.import(:'bif', 'bif'));
SELECT kind, target, bayes.probability(m, '{"b": "p", "c": "n"}', 'z')::numeric(5, 4) AS "0.025 / 0.25"
FROM bayes.import(:'bif', 'bif', '{"target": "a"}') m;

-- A byte order mark and line ends change neither the network nor the line of a fault.
SELECT format, bayes.import(saved, format)::text = bayes.import(content, format)::text AS same,
       split_part(refusal(replace(saved, good, '7'), format), E'\n', 1)
FROM (VALUES (:'bif', 'bif', '0.75'), (:'xml', 'xmlbif', '0.288746')) f (content, format, good),
     unnest(ARRAY[E'\n', E'\r\n', E'\r']) ending, concat(U&'\FEFF', replace(content, E'\n', ending)) saved;

-- An internal DTD, another declared encoding, and an external DTD, which is not loaded.
SELECT bayes.import(replace(:'xml', '<?xml version="1.0" ?>', head), 'xmlbif')::text = bayes.import(:'xml', 'xmlbif')::text AS same
FROM (VALUES (''), (E'\n<?xml version="1.0" encoding="UTF-16"?>'), ('<!DOCTYPE BIF SYSTEM "absent.dtd">'),
  ('<?xml version="1.0" encoding="US-ASCII"?><!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*>
    <!ATTLIST VARIABLE TYPE (nature|decision|utility) "nature"> ]>')) h (head);

-- Bad files.
SELECT refusal(replace(:'bif', good, bad), 'bif') FROM (VALUES
  ('0.75', '0.7'), ('0.75', 'NaN'), ('0.75', '-0.75'), ('0.25, 0.75', '0,0 0,1'), ('(q, y)', '(q, yy)'), ('(q, y)', '(q)'),
  ('(q, y)', '(p, z)'), ('default 0.33, 0.33, 0.33;', ''), ('| b, a', '| b, e'), ('| b, a', '| b, b'), ('[ 3 ]', '[ 4 ]'),
  ('n, m', 'n, n'), ('n, m', 'n, ""'), ('variable c', 'variable b'), ('( b )', '( a )'), ('( b )', '( b | c )'),
  ('probability ( b ) { default 1 0; }', ''), ('*/', ''), ('"y"', '"y'), ('discrete[2]', 'continuous'),
  ('// note', 'note'), ('variable c', U&'variable\00A0c')) e (good, bad);
SELECT refusal(replace(:'xml', good, bad), 'xmlbif') FROM (VALUES
  ('0.638601', ''), ('<FOR>b</FOR>', ''), ('<GIVEN>b', '<GIVEN>e'), ('nature', 'decision'), ('>q<', '>q&eacute;<'),
  ('<BIF ', '<!DOCTYPE BIF [<!ENTITY e SYSTEM "absent.txt">]><BIF '), ('</BIF>', '<NETWORK/></BIF>')) e (good, bad);
SELECT refusal(content, format) FROM (VALUES
  ('', 'bif'), (:'xml', 'bif'), (:'bif', 'xmlbif'), (:'bif', 'biff'), (left(:'bif', 100), 'bif')) e (content, format);
SELECT error_of(format($$SELECT bayes.import(%L, 'bif', '{"target": "e"}')$$, :'bif'));

-- The wording here is the server's and libxml2's.
SELECT left(error, 5), error ~ 'line \d' AS has_line, error !~ 'NO HINT' AS has_hint
FROM unnest(ARRAY[left(:'xml', 700), repeat('<a>', 5000) || repeat('</a>', 5000)]) content, refusal(content, 'xmlbif') error;

-- No file that was cut short is accepted.
SELECT format, count(*) FILTER (WHERE refusal(left(content, n), format) !~ '^(22P02|2200M)') AS accepted
FROM (VALUES (:'bif', 'bif'), (:'xml', 'xmlbif')) f (content, format), generate_series(0, length(content) - 1) n
GROUP BY 1 ORDER BY 1;

-- A short file that asks for a huge table.
SELECT refusal(string_agg(format('variable v%s { type discrete [2] {a, b}; }', i), '') ||
               format('probability (v1 | %s) { default 1 0; }', string_agg('v' || i, ',') FILTER (WHERE i > 1)), 'bif')
FROM generate_series(1, 70) i;

-- Export.
SELECT bayes.export(bayes.import(:'bif', 'bif'), format) FROM unnest('{bif,xmlbif}'::text[]) format;
CREATE FUNCTION labelled(label text) RETURNS bayes.model
RETURN (SELECT bayes.assemble(n) FROM unnest(ARRAY[
  bayes.cpt('p' || label, ARRAY[label, 'other'], '{}', ARRAY[1e-300, 1]),
  bayes.cpt('c', ARRAY[label], ARRAY['p' || label], '{1,1}'),
  bayes.cpt('d', '{u,v}', ARRAY['c', 'p' || label], ARRAY[1 / 3::float8, 2 / 3::float8, 0.1, 0.9])]) n);
CREATE FUNCTION round_trip(model bayes.model, format text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN NOT EXISTS (SELECT name, states, parents, params FROM unnest(model.nodes) EXCEPT
                     SELECT name, states, parents, params FROM unnest((bayes.import(bayes.export(model, format), format)).nodes));
EXCEPTION WHEN feature_not_supported THEN
  RETURN 'refused';
END $$;
SELECT to_json(label), round_trip(labelled(label), 'bif') AS bif, round_trip(labelled(label), 'xmlbif') AS xmlbif
FROM unnest(ARRAY['a  b', 'table', 'property', '[1,5)', 'a//b', 'R&D <x>', ']]>', U&'caf\00E9', 'a"b', E'a\r\nb', ' a', E'a\x01']) label;
SELECT error_of(format($$SELECT bayes.export(bayes.%s, 'bif') FROM (VALUES
  ('a', 'p', 'r', 1.5, '{u}'::text[]), ('b', 'q', 's', 2.5, '{v}'), ('a', 'q', 's', 0.5, '{v}')) t (y, a, b, x, tags)$$, learner))
FROM unnest(ARRAY[$$naive_bayes(t, 'y', '{"columns": ["x"]}')$$, $$naive_bayes(t, 'y', '{"columns": ["tags"]}')$$,
                  $$tan(t, 'y', '{"columns": ["a", "b"], "per_class": true}')$$]) learner;

\i sql/include/end.sql
