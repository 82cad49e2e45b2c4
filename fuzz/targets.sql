-- What is fuzzed. A target has suites; a suite has seeds, and queries that read one value as $1.
-- The first query should accept whatever the others do, since its refusal skips them.
CREATE EXTENSION bayes;
\i sql/include/begin.sql
\set ECHO none
SET client_min_messages = error;

CREATE FUNCTION fuzz_suite(int, boolean, regtype, text[]) RETURNS int AS '$libdir/bayes', 'bayes_fuzz_suite' LANGUAGE c STRICT;
CREATE FUNCTION fuzz_learn(int, bytea) RETURNS void AS '$libdir/bayes', 'bayes_fuzz_learn' LANGUAGE c STRICT;
CREATE FUNCTION fuzz_run(text[]) RETURNS int AS '$libdir/bayes', 'bayes_fuzz_run' LANGUAGE c STRICT;

-- syntax is a Syntax of mutate.h. A suite is open-ended if its value can ask for hours of work.
CREATE TABLE suites (position serial, target text, syntax int, open_ended boolean, type regtype, queries text[], seeds bytea[]);
CREATE FUNCTION add(target text, type regtype, seeds text[], queries text[], open_ended boolean DEFAULT false)
RETURNS void LANGUAGE sql AS $$
  INSERT INTO suites (target, syntax, open_ended, type, queries, seeds)
  SELECT target, CASE type WHEN 'text'::regtype THEN 1 WHEN 'bytea'::regtype THEN 2 ELSE 0 END, open_ended, type,
    ARRAY(SELECT 'SELECT ' || query FROM unnest(CASE type
      WHEN 'bytea'::regtype THEN '$1'
      WHEN 'text'::regtype THEN 'convert_from($1, ''UTF8'')'
      WHEN 'jsonb'::regtype THEN 'convert_from($1, ''UTF8'')::jsonb'
      ELSE format('jsonb_populate_record(NULL::%s, convert_from($1, ''UTF8'')::jsonb)', type) END || queries) query),
    ARRAY(SELECT CASE type WHEN 'bytea'::regtype THEN seed::bytea ELSE convert_to(seed, 'UTF8') END FROM unnest(seeds) seed)
$$;

-- A model that the extension made must be one that it reads.
CREATE FUNCTION made(model bayes.model) RETURNS bayes.model STRICT LANGUAGE plpgsql AS $$
BEGIN
  PERFORM bayes.summary(model);
  RETURN model;
EXCEPTION WHEN invalid_parameter_value THEN
  RAISE internal_error USING MESSAGE = 'the result cannot be read: ' || SQLERRM;
END $$;

-- The extension returns NULL for what is undefined. Where nothing should be, this shows it as NaN.
CREATE FUNCTION defined(x float8) RETURNS float8 IMMUTABLE RETURN coalesce(x, 'NaN');

CREATE TABLE t AS
  SELECT i AS id, ('{no,yes}'::text[])[y + 1] AS y,
         CASE WHEN i % 7 > 0 THEN ('{p,q,r}'::text[])[(y + pick('a', i, 2)) + 1] END AS a,
         (y + pick('b', i, 4) / 3) % 2 AS b,
         CASE WHEN i % 5 > 0 THEN round((2 * y + normal('x', i))::numeric, 1)::float8 END AS x,
         round((y + normal('z', i))::numeric, 1)::float8 AS z,
         (1 + pick('p', i, 9)) / 10::float8 AS p,
         (1 + i % 3)::float8 AS w,
         ARRAY['w' || y, 'w' || pick('words', i, 3)] AS words,
         ARRAY['s' || pick('items', i, 2)] AS items,
         ARRAY(SELECT chr(112 + y + pick('step', 10 * i + j, 2)) FROM generate_series(1, 3) j) AS steps,
         ARRAY(SELECT y + pick('level', 10 * i + j, 20) / 10::float8 FROM generate_series(1, 3) j) AS levels
  FROM generate_series(1, 16) i, pick('y', i, 2) y;
ALTER TABLE t ADD PRIMARY KEY (id);
CREATE VIEW few AS SELECT * FROM t WHERE id BETWEEN 4 AND 7;
CREATE VIEW twice AS SELECT t.* FROM t, generate_series(1, 2);
CREATE TABLE two AS SELECT * FROM t WHERE id IN (1, 5);

-- Between them, these use every learner and every option of one.
CREATE TABLE recipes (name text, method text, options jsonb);
INSERT INTO recipes VALUES
  ('naive_bayes', 'naive_bayes', '{"target": "y", "columns": ["a", "x", "p", "words", "items"], "proportions": ["p"], "words": ["words"], "sets": ["items"], "alpha": "auto"}'),
  ('coded', 'naive_bayes', '{"target": "y", "columns": ["a", "b", "x", "z"], "bins": {"x": [0, 1], "z": 2}, "states": {"a": ["r", "q", "p", "o"]},
     "missing": {"b*": [9]}, "labels": {"a": "A?"}, "state_labels": {"*": {"1": "One"}}, "missing_as_state": ["a"], "normalize": true, "sampling_weight": "w", "max_states": 10, "ess": 2}'),
  ('truncated', 'naive_bayes', '{"target": "y", "exclude": ["steps", "levels", "items", "x", "z", "p"], "max_words": 2, "categorical": ["w"], "continuous": ["b"], "missing": ["p"]}'),
  ('semi_supervised', 'naive_bayes', '{"target": "a", "columns": ["b", "x"], "semi_supervised": true}'),
  ('clusters', 'naive_bayes', '{"target": "y", "columns": ["a", "x"], "sampling_weight": "w", "strata": "b", "cluster": "w", "single_cluster": "centre"}'),
  ('strata', 'naive_bayes', '{"target": "y", "columns": ["a", "x"], "strata": "p", "fpc": "p", "single_cluster": "centre", "subgroup": "b"}'),
  ('replicates', 'naive_bayes', '{"target": "y", "columns": ["a", "x"], "replicate_weights": ["w", "p"], "replicate_method": "brr"}'),
  ('tan', 'tan', '{"target": "y", "columns": ["a", "b", "x", "z"], "root": "b", "weight": "w"}'),
  ('per_class', 'tan', '{"target": "y", "columns": ["a", "b", "x"], "per_class": true}'),
  ('chow_liu', 'chow_liu', '{"columns": ["y", "a", "b"], "alpha": 0}'),
  ('network', 'network', '{"structure": {"a": ["y", "b"], "z": ["x", "y"]}, "target": "y"}'),
  ('learn_network', 'learn_network', '{"columns": ["y", "a", "b"], "score": "bdeu", "require": [["y", "a"]], "forbid": [["a", "b"]],
     "tiers": [["y"], ["a", "b"]], "max_parents": 2, "tabu": 2, "restarts": 1, "rounds": 1, "bootstrap": 2, "seed": 3}'),
  ('em', 'em', '{"structure": {"y": ["h"], "b": ["h"], "x": ["h"], "z": ["h"]}, "hidden": {"h": 2}, "tied": [["x", "z"]], "fixed": {"h": [0.4, 0.6]},
     "init": {"y": [0.9, 0.1, 0.2, 0.8]}, "target": "y", "restarts": 1, "max_iterations": 3, "tolerance": 0, "accelerate": true}'),
  ('keep_zeros', 'em', '{"structure": {"y": ["h"], "a": ["h"]}, "hidden": {"h": 2}, "init": {"y": [1, 0, 0.2, 0.8]}, "keep_zeros": true, "restarts": 2, "max_iterations": 3}'),
  ('mean_field', 'em', '{"structure": {"a": ["h", "y"]}, "hidden": {"h": ["low", "high"]}, "e_step": "mean_field", "antifreeze": 0.1, "intervals": true, "restarts": 1, "max_iterations": 3, "progress": true}'),
  ('gradient', 'em', '{"structure": {"a": ["y"], "z": ["x"]}, "method": "gradient", "check_gradient": true, "evidence": "laplace", "max_iterations": 4}'),
  ('latent_class', 'latent_class', '{"k": 2, "columns": ["y", "a", "words"], "method": "variational", "restarts": 1, "max_iterations": 3}'),
  ('mixture', 'latent_class', '{"k": 2, "columns": ["x", "z"], "covariance": "tied", "method": "stochastic", "restarts": 1, "max_iterations": 4}'),
  ('covariates', 'latent_class', '{"k": 2, "columns": ["y", "b"], "covariates": ["a", "x"], "restarts": 1, "tolerance": 0.01}'),
  ('linked', 'latent_class', '{"k": 2, "columns": ["y", "a", "x", "z"], "linked": [["y", "a"], ["x", "z"]], "restarts": 1, "max_iterations": 3}'),
  ('ordinal_items', 'latent_class', '{"k": 2, "columns": ["y", "a", "x"], "ordinal": ["a", "x"], "bins": {"x": 4}, "states": {"a": ["p", "q", "r"]}, "missing_as_state": ["a"], "restarts": 2, "max_iterations": 4}'),
  ('k_means', 'latent_class', '{"k": 2, "columns": ["x", "z"], "variance": 1, "equal_weights": true, "method": "hard", "restarts": 2, "max_iterations": 3}'),
  ('response_style', 'latent_class', '{"k": 2, "columns": ["p", "x", "z"], "bins": {"p": 3, "x": 3, "z": 3}, "ordinal": ["*"], "response_style": true,
     "names": ["one", "two"], "intervals": true, "restarts": 1, "tolerance": 0.01}'),
  ('rake', 'rake', '{"margins": {"y": {"yes": 0.5, "no": 0.5}}, "sampling_weight": "w", "trim": [0.2, 4]}'),
  ('markov_network', 'markov_network', '{"cliques": [["y", "a"], ["a", "b"], ["b", "h"]], "hidden": {"h": 2}, "target": "y", "method": "scaling", "restarts": 1, "max_iterations": 3}'),
  ('classifier', 'classifier', '{"target": "y", "columns": ["a", "b", "x", "words"], "seed": 1}'),
  ('linear', 'linear', '{"target": "z", "columns": ["a", "x"], "intercept": true, "standardize": true}'),
  ('logistic', 'logistic', '{"target": "a", "columns": ["y", "x"], "intercept": true, "standardize": true, "prior_precision": 1}'),
  ('ordinal', 'logistic', '{"target": "b", "columns": ["y", "x"], "ordinal": true, "weight": "w"}'),
  ('noise', 'linear', '{"target": "z", "columns": ["y", "x", "p"], "noise_sd": "p", "prior_precision": 1, "weight": "w"}'),
  ('hmm', 'hmm', '{"k": 2, "steps": "steps", "states": ["p", "q", "r"], "restarts": 1, "max_iterations": 3}'),
  ('series', 'hmm', '{"k": 2, "steps": "levels", "restarts": 1, "max_iterations": 3}'),
  ('markov_mixture', 'markov_mixture', '{"k": 2, "steps": "levels", "bins": [1, 2], "restarts": 1, "max_iterations": 3}');
CREATE TABLE models AS SELECT name, bayes.learn('t', method, options, 'true') AS model FROM recipes;
INSERT INTO models
  SELECT 'average', bayes.average(ARRAY[bayes.naive_bayes(r, 'y'), bayes.tan(r, 'y')]) FROM (SELECT y, a, b FROM t WHERE a IS NOT NULL) r
  UNION ALL SELECT 'average of numbers', bayes.average(ARRAY[bayes.naive_bayes(r, 'y', o), bayes.tan(r, 'y', o || '{"per_class": true}')])
    FROM (SELECT y, x, z, p FROM t WHERE x IS NOT NULL) r, CAST('{"proportions": ["p"]}' AS jsonb) o
  UNION ALL SELECT 'average of bags', bayes.average(ARRAY[bayes.naive_bayes(r, 'y', o), bayes.naive_bayes(r, 'y', o || '{"alpha": 2}')])
    FROM (SELECT y, x, words, items, NULL::text AS a FROM t) r, CAST('{"sets": ["items"]}' AS jsonb) o
  UNION ALL SELECT 'average of hidden', bayes.average(ARRAY[bayes.latent_class(r, 2, o), bayes.em(r, '{"y": ["a"], "x": ["y"]}', o)])
    FROM (SELECT y, a, x FROM t) r, CAST('{"restarts": 1, "max_iterations": 2}' AS jsonb) o
  UNION ALL SELECT 'average of graphs', bayes.average(ARRAY[bayes.markov_network(r, '[["y", "a"], ["a", "b"]]'), bayes.chow_liu(r)])
    FROM (SELECT y, a, b FROM t WHERE a IS NOT NULL) r
  UNION ALL SELECT 'profile', bayes.profile(model, t, '{"columns": ["y", "a", "p", "items"], "sets": ["items"], "sampling_weight": "w"}')
    FROM t, models WHERE name = 'mixture'
  UNION ALL SELECT 'json_rows', bayes.naive_bayes(to_jsonb(r), 'y') FROM (SELECT y, a, b, NULL AS x FROM t) r
  UNION ALL SELECT 'assembled', bayes.assemble(n, 'y') FROM unnest(ARRAY[
    bayes.cpt('y', '{no,yes}', '{}', '{0.9,0.1}'), bayes.cpt('a', '{p,q,r}', '{y}', '{1,0,0, 0.2,0.3,0.5}')]) n;
CREATE FUNCTION model(text) RETURNS bayes.model STABLE RETURN (SELECT model FROM models WHERE name = $1);

-- Files.
SELECT add(format, 'text', ARRAY[bayes.export(model('assembled'), format), bayes.export(model('chow_liu'), format), written],
  ARRAY[format('made(bayes.import($1, %L))', format), format($$made(bayes.import(bayes.export(bayes.import($1, %1$L), %1$L), %1$L))$$, format),
    format($$made(bayes.import(bayes.export(bayes.import($1, %1$L, '{"normalize": true}'), %1$L, '{"portable": true}'), %1$L))$$, format)])
FROM (VALUES
  ('bif', E'network "a b" { property x = "y;"; } // note\r\nvariable "a b" { type discrete [ 2 ] { "p, q", é }; property p; } /* c */
     variable c { type discrete[2] { 0 1 } property bayes_states = "%3C5 b"; property bayes_cuts = "5"; property bayes_name = "e%20f"; } variable d { type discrete [ 1 ] { <5 }; }
     probability ( c | "a b", d ) { ("p, q", <5) 0.5, 5e-1; default 1 0; } probability ( "a b" d ) { table .2 .8; } probability (d) { table 1 }'),
  ('xmlbif', E'<?xml version="1.0" encoding="US-ASCII"?>\r<!DOCTYPE BIF [<!ELEMENT BIF (NETWORK)*><!ATTLIST VARIABLE TYPE (nature|decision) "nature">]>
     <BIF VERSION="0.3"><NETWORK><!-- c --><VARIABLE TYPE="nature"><NAME>a&amp;&#233;</NAME><OUTCOME><![CDATA[<p>]]></OUTCOME><OUTCOME>q</OUTCOME>
     <PROPERTY/><PROPERTY>bayes_missing = "9 %00"</PROPERTY></VARIABLE><?p i?><DEFINITION><FOR>a&amp;é</FOR><TABLE>0.2 0.8</TABLE></DEFINITION></NETWORK></BIF>')) f (format, written);
SELECT add('json', 'text', ARRAY(SELECT bayes.export(model, 'json') FROM models WHERE name IN ('coded', 'average', 'ordinal', 'hmm')),
  ARRAY[$$bayes.import(bayes.export(bayes.import($1, 'json'), 'json'), 'json')$$]);

-- Stored values, through everything that reads them.
SELECT add('model', 'bayes.model', ARRAY[to_jsonb(model)::text], ARRAY[
    '* FROM bayes.summary($1)', '* FROM bayes.tables($1)', '* FROM bayes.edges($1)', '* FROM bayes.labels($1)', 'bayes.structure($1)', $$bayes.import(bayes.export($1, 'json'), 'json')$$, '* FROM bayes.trace($1)',
    format($$bayes.predict($1, %1$s), bayes.predict_proba($1, %1$s) FROM two r$$, evidence),
    format($$defined(value::float8) FROM two r, jsonb_each_text(bayes.predict_proba($1, %s))$$, evidence),
    format($$bayes.log_likelihood($1, %s) FROM two r$$, evidence),
    format($$bayes.expect($1, %s) FROM two r$$, evidence),
    '* FROM bayes.crosstab($1)',
    format($$bayes_internal.record_changes($1, %1$L, false), bayes_internal.record_changes(%1$L, $1, true),
             bayes_internal.guessing_loss($1, 'log_likelihood')$$, model),
    $$* FROM bayes.sample($1, 2)$$, $$bayes.report($1)$$, $$made(bayes.merge(m)) FROM (VALUES ($1), ($1)) v (m)$$,
    $$made(bayes.average(ARRAY[$1, $1]))$$, $$* FROM bayes.compare('{a,b}', ARRAY[$1, $1])$$]
  || CASE WHEN (model).kind IN ('hmm', 'markov_mixture') THEN ARRAY[
    format('bayes.decode($1, %s) FROM two r', evidence),
    format('defined(probability) FROM two r, bayes.state_posteriors($1, %s)', evidence), $$bayes.export($1, 'svg')$$]
  WHEN (model).kind IN ('classifier', 'logistic') THEN ARRAY[
    '* FROM bayes.coefficients($1)', '* FROM bayes.effects($1)', '* FROM bayes.importance($1)', 'e.* FROM two r, bayes.explain($1, r) e',
    $$* FROM bayes.posterior($1, '{"x": 1}')$$, 'bayes.evaluate($1, r), bayes.curves($1, r) FROM two r', 'bayes.shift($1, r) FROM two r']
  WHEN (model).kind = 'linear' THEN ARRAY[
    '* FROM bayes.coefficients($1)', '* FROM bayes.subsets($1)', '* FROM bayes.inclusion($1)', '* FROM bayes.importance($1)',
    'i.* FROM two r, bayes.predict_interval($1, r) i', $$bayes.drift_rows($1, r, '{}') FROM two r$$]
  ELSE ARRAY[
    $$*, defined(coalesce(probability, mean)) FROM bayes.posterior($1, '{"z": 1, "a": "q"}', '{"strict": false}')$$,
    $$* FROM bayes.posterior($1, '{"b": 1}', '{"strict": false, "method": "gibbs", "samples": 20, "burn_in": 2}')$$,
    $$* FROM bayes.posterior($1, '{"x": 1}', '{"strict": false, "method": "likelihood_weighting", "samples": 20}')$$,
    $$bayes.probability($1, '{}', 'yes', '{"target": "y"}')$$, $$bayes.expect($1, '{"z": 1}', '{"target": "x", "strict": false}')$$,
    $$bayes.expect($1, '{}', '{"target": "p"}')$$, $$bayes.predict_proba($1, '{"y": "no"}', '{"target": "a"}')$$,
    $$bayes.most_probable($1, '{}')$$, $$bayes.impute($1, r), bayes.impute($1, r, '{"draw": true}') FROM two r$$,
    $$e.* FROM two r, bayes.explain($1, r) e$$, $$* FROM bayes.drivers($1, '{"samples": 10}')$$, '* FROM bayes.boundary($1)',
    $$c.* FROM bayes.crosstab((SELECT bayes.profile($1, r, '{"columns": ["w"]}') FROM few r)) c$$,
    '* FROM bayes.scorecard($1)', $$* FROM bayes.short_form($1, 'few', '{"steps": 2}')$$,
    'bayes.evaluate($1, r), bayes.curves($1, r) FROM two r', $$bayes.drift_rows($1, r, '{}') FROM two r$$,
    'made(bayes.maximize(bayes.expected_counts($1, r))) FROM two r', '* FROM bayes.members($1)',
    $$bayes.markov_blanket($1, 'y'), bayes.d_separated($1, 'a', 'b', 'y')$$,
    $$bayes.export($1, 'dot'), bayes.export($1, 'mermaid'), bayes.export($1, 'bif'), bayes.export($1, 'xmlbif')$$,
    $$* FROM bayes.residuals($1, (SELECT bayes.pair_counts(r, '{"columns": ["y", "a", "x", "z"]}') FROM few r))$$,
    $$made(bayes.assemble(n)) FROM unnest(($1).nodes) n$$,
    $$bayes.cpt(name, states, parents, params) FROM unnest(($1).nodes)$$,
    format('made(bayes.merge(m)) FROM (VALUES ((SELECT model(%L))), ($1)) v (m)', name),
    format($$made(bayes.em(r, (SELECT bayes.structure(model(%L))), jsonb_build_object('init', $1, 'max_iterations', 1, 'restarts', 1))) FROM few r$$, name)] END)
FROM models, LATERAL (SELECT CASE name WHEN 'hmm' THEN 'r.steps' WHEN 'series' THEN 'r.levels' WHEN 'markov_mixture' THEN 'r.levels' ELSE 'r' END) e (evidence);

SELECT add('counts', 'bayes.counts', ARRAY[to_jsonb(counts)::text], ARRAY[
  'bayes.merge(c) FROM (VALUES ($1), ($1)) v (c)', 'made(bayes.fit($1))', $$made(bayes.fit($1, '{"per_class": true, "alpha": "auto"}'))$$,
  '* FROM bayes.chow_liu_edges($1)', '* FROM bayes.related($1)', $$* FROM bayes.residuals(model('linked'), $1)$$,
  format('made(bayes.fit(bayes.merge(c))) FROM (VALUES (%L::bayes.counts), ($1)) v (c)', counts)])
FROM (SELECT bayes.pair_counts(t, options) FROM t, unnest(ARRAY[
  '{"columns": ["y", "a", "b"], "root": "a", "ess": 1}', '{"target": "y", "columns": ["a", "x", "z"], "weight": "w", "per_class": true}',
  '{"columns": ["y", "a", "x"], "cluster": "b"}',
  '{"target": "y", "columns": ["a", "b", "x", "words"], "bins": {"x": [1]}, "sampling_weight": "w", "missing_as_state": ["a"], "normalize": true, "missing": [9]}'
  ]::jsonb[]) options GROUP BY options ORDER BY options) c (counts);

SELECT add('expectation', 'bayes.expectation', ARRAY[to_jsonb(e)::text], ARRAY[
  '(bayes.merge(e)).log_likelihood FROM (VALUES ($1), ($1)) v (e)', 'made(bayes.maximize($1))',
  format('made(bayes.maximize(bayes.merge(e))) FROM (VALUES (%L::bayes.expectation), ($1)) v (e)', e)])
FROM models, LATERAL (SELECT bayes.expected_counts(model, t) FROM t) e (e)
WHERE name IN ('naive_bayes', 'coded', 'tan', 'em', 'latent_class', 'ordinal_items', 'mixture', 'k_means');

SELECT add('curves', 'jsonb', ARRAY[bayes.curves(model('tan'), r)::text, bayes.evaluate(model('tan'), r)::text],
  ARRAY['1', '* FROM bayes.roc($1)', '* FROM bayes.lift($1)', '* FROM bayes.calibration($1)']) FROM few r;

-- Options. Those of learners include structures and cliques.
CREATE FUNCTION learn(method text, options jsonb) RETURNS bayes.model
  RETURN made(bayes.learn('t', method, options, 'true'));
SELECT add('learner_options', 'jsonb', array_agg(options::text ORDER BY name), ARRAY[format('learn(%L, $1)', method)], true)
FROM recipes GROUP BY method ORDER BY method;
SELECT add('learner_options', 'jsonb', ARRAY[seed], ARRAY[query], true) FROM (VALUES
  ('{"target": "y", "columns": ["a", "x"], "per_class": true}', 'made(bayes.fit(bayes.pair_counts(t, $1))) FROM t'),
  ('{"columns": ["a"], "class_prior": {"no": 0.9, "yes": 0.1}}', $$made(bayes.naive_bayes(t, 'y', $1)), made(bayes.tan(t, 'y', $1)),
     bayes.predict_proba(bayes.logistic(t, 'y', $1), '{"y": {"no": 1, "yes": 3}}') FROM t$$),
  ('{"columns": ["a", "x"], "folds": 2, "seed": 1, "weight": "w"}', $$* FROM bayes.cross_validate('t', 'tan', 'y', $1)$$),
  ('{"columns": ["a", "x"], "folds": 2}', $$* FROM bayes.cross_validate('t', 'linear', 'z', $1)$$),
  ('{"columns": ["a", "b"], "restarts": 1, "max_iterations": 2}', $$* FROM bayes.compare_classes('t', 1, 2, $1)$$),
  ('{"columns": ["a", "b"], "restarts": 1, "max_iterations": 2, "simulations": 2, "bootstrap": 2}',
   $$* FROM bayes.validate_classes('twice', 1, 2, $1)$$),
  ('{"columns": ["a"], "keep": 2, "warm_start": false, "freeze_columns": true, "gate": {"share": 0.3, "key": "id", "metric": "accuracy", "tolerance": 0.1}}',
   $$bayes.train('m', 't', 'naive_bayes', 'y', $1), bayes.retrain('m')$$),
  ('{"columns": ["a"], "incremental": "id", "window": 2}', $$bayes.train('m', 't', 'tan', 'y', $1), bayes.retrain('m')$$)) o (seed, query);

-- %1$s stands for each of the models in turn.
SELECT add('query_options', 'jsonb', ARRAY[seed], ARRAY[format(query, format('%L::bayes.model', model(name)))], true) FROM (VALUES
  ('{tan,average}', '{"target": "y", "strict": false, "do": {"a": "p"}, "costs": {"no": {"yes": 5}, "yes": 2}}', 'bayes.predict(%s, r, $1) FROM two r'),
  ('{per_class}', '{"do": {"x": 1}}', $$bayes.probability(%1$s, r, 'no', $1), bayes.predict_proba(%1$s, r, $1), bayes.log_likelihood(%1$s, r, $1) FROM two r$$),
  ('{coded}', '{"target": "a", "values": {"o": 1, "p": 0, "q": 1, "r": 10}}', 'bayes.expect(%s, r, $1) FROM two r'),
  ('{network,markov_network,per_class,naive_bayes}', '{"variables": ["y", "a"], "joint": true, "method": "gibbs", "samples": 20, "burn_in": 2, "seed": 2}', $$* FROM bayes.posterior(%s, '{}', $1)$$),
  ('{tan}', '{"method": "likelihood_weighting", "samples": 20}', $$* FROM bayes.posterior(%s, '{"z": 1}', $1)$$),
  ('{em}', '{"do": {"x": 1}}', $$bayes.most_probable(%s, '{}', $1)$$),
  ('{tan,naive_bayes}', '{"draw": true, "seed": 1}', 'bayes.impute(%s, r, $1) FROM two r'),
  ('{network,markov_network}', '{"evidence": {"a": ["p", "q"]}, "method": "exact", "seed": 1}', '* FROM bayes.sample(%s, 2, $1)'),
  ('{tan}', '{"target": "a"}', 'e.* FROM two r, bayes.explain(%s, r, $1) e'),
  ('{network}', '{"target": "y", "samples": 10}', '* FROM bayes.drivers(%s, $1)'),
  ('{tan}', '{"costs": [[0, 1], [5, 0]], "sampling_weight": "w"}', 'bayes.evaluate(%1$s, r, $1), bayes.curves(%1$s, r, $1) FROM few r'),
  ('{tan,naive_bayes}', '{"steps": 3, "include": ["a"], "exclude": ["x*"], "sampling_weight": "w"}', $$* FROM bayes.short_form(%s, 'few', $1)$$),
  ('{tan,naive_bayes}', '{"variables": ["a", "x*"], "target": "y"}', '* FROM bayes.scorecard(%s, $1)'),
  ('{coded}', '{"weight": "w"}', $$* FROM bayes.drift(%s, 'few', $1)$$),
  ('{em,mixture,naive_bayes}', '{"method": "hard", "e_step": "exact", "pass": "all", "offsets": {"class": [-0.1, 0], "h": [0, -1]}}', 'bayes.expected_counts(%s, r, $1) FROM few r'),
  ('{linear}', '{"level": 0.9, "noise": false}', 'i.* FROM two r, bayes.predict_interval(%s, r, $1) i'),
  ('{tan}', '{"target": "y", "metadata": {"variables": [{"name": "A", "label": "A?", "categories": [{"code": "p", "label": "Refused"}]},
     {"name": "b", "categories": [{"code": 1, "label": "Yes"}], "missing": {"values": [0]}}, {"name": "x", "missing": {"low": 2, "high": 9, "discrete-value": 0}}]}}',
   $$bayes.suggest('t', $1), c.* FROM bayes.codebook('t', $1) c$$),
  ('{linear}', '{"level": 0.8}', '* FROM bayes.importance(%s, $1)'),
  ('{tan}', '{"iterations": 2, "keep_skips": true, "seed": 3, "sampling_weight": "w", "missing": [0], "missing_as_state": ["b"]}', '* FROM bayes.imputations(NULL::t, 2, $1)'),
  ('{tan}', '{"df": 4, "level": 0.9}', 'bayes.pool(i, 1, $1) FROM generate_series(1, 3) i'),
  ('{linear,ordinal,covariates}', '{"level": 0.5}', '* FROM bayes.coefficients(%s, $1)'),
  ('{classifier,logistic}', '{"level": 0.5}', '* FROM bayes.effects(%s, $1)'),
  ('{tan,classifier}', '{"class": "yes"}', 'e.* FROM two r, bayes.explain(%s, r, $1) e'),
  ('{linear}', '{"prior_inclusion": 0.2, "method": "search", "sweeps": 10, "top": 2}', '* FROM bayes.subsets(%s, $1)'),
  ('{noise}', '{"method": "all"}', '* FROM bayes.inclusion(%s, $1)'),
  ('{hmm}', '{"strict": false}', 'bayes.decode(%1$s, steps, $1), p.* FROM two, bayes.state_posteriors(%1$s, steps, $1) p'),
  ('{per_class}', '{"class": "yes"}', '* FROM bayes.edges(%s, $1)'),
  ('{network}', '{"evidence": "bic"}', $$s.*, made(bayes.average(ARRAY[%1$s], '{}', $1)), c.* FROM bayes.summary(%1$s, $1) s, bayes.compare('{a}', ARRAY[%1$s], '{}', $1) c$$),
  ('{tan}', '{"title": "<é>", "max_rows": 2, "max_tables": 1}', 'bayes.report(%s, $1)'),
  ('{tan,classifier}', '{"evaluation": {"weight": 40, "accuracy": 0.7, "log_loss": 0.5, "auc": 0.8, "classes": {"no": {"support": 20}, "yes": {"support": 20}}},
    "curves": {"calibration": [["yes", 2, 0.15, 0.2, 20], ["yes", 9, 0.85, 0.8, 20]]}, "min_count": 2}', 'bayes.report(%s, $1)'),
  ('{mixture}', (SELECT jsonb_build_object('profile', model)::text FROM models WHERE name = 'profile'), 'bayes.report(%s, $1)'),
  ('{tan}', '{"history": {"name": "m", "status": "ok", "live_version": 2,
    "runs": [{"time": "a", "outcome": "promoted", "version": 1, "rows": 9, "metric": "auc", "score": 0.7},
             {"time": "b", "outcome": "rejected", "reason": "r", "metric": "auc", "score": 0.6, "live_score": 0.7}],
    "versions": [{"version": 1}, {"version": 2, "changes": {"y": {"distance": 0.2, "answered": 0, "answered_then": 1, "answered_chance": 0}}}]}}',
   'bayes.report(%s, $1)'),
  ('{assembled}', '{"target": "y"}', $$made(bayes.import(bayes.export(%1$s, 'bif'), 'bif', $1)), bayes.export(%1$s, 'dot', $1 - 'target')$$),
  ('{assembled}', '{"bins": {"y": [1]}, "normalize": true}', $$made(bayes.import(bayes.export(%s, 'bif'), 'bif', $1))$$),
  ('{assembled}', '{"portable": true}', $$bayes.export(%s, 'bif', $1)$$),
  ('{tan}', '[{"weight": 0.5, "dirichlet": [3, 10]}, {"weight": 0.5, "point": [0.5, 0.5]}]', $$bayes.log_evidence('{3,0}', $1)$$),
  ('{tan}', '{"alpha": 0.5}', $$r.* FROM (SELECT bayes.pair_counts(t, '{"columns": ["y", "a"]}') FROM t) c (c), bayes.related(c, $1) r$$),
  ('{tan}', '{"root": "a", "ess": 2}', $$made(bayes.fit(c, $1)), bayes.chow_liu_edges(c, $1 - 'ess') FROM (SELECT bayes.pair_counts(t, '{"columns": ["y", "a"]}') FROM t) c (c)$$)
) o (names, seed, query), unnest(names::text[]) name;

-- Evidence and rows, as jsonb.
SELECT add('evidence', 'jsonb', ARRAY['{"a": ["p", "q"], "y": {"no": 0.9, "yes": 0.3}}', '{"a": "p", "b": null}',
    '{"x": {"min": 0, "max": 1.5}, "a": []}', '{"x": {"min": -1}, "z": {"min": null, "max": "2"}, "b": {"min": 1}}',
    (SELECT jsonb_object_agg(key, value)::text FROM two r, jsonb_each(to_jsonb(r)) WHERE key = ANY (variables(model)))],
  ARRAY(SELECT format(query, format('%L::bayes.model', model)) FROM unnest(ARRAY[
    $$bayes.log_likelihood(%s, $1, '{"strict": false}')$$, 'defined(value::float8) FROM jsonb_each_text(bayes.predict_proba(%s, $1))',
    '*, defined(coalesce(probability, mean)) FROM bayes.posterior(%s, $1)', 'bayes.most_probable(%s, $1)', '* FROM bayes.explain(%s, $1)',
    $$* FROM bayes.posterior(%s, $1, '{"method": "gibbs", "samples": 20, "burn_in": 2}')$$, 'bayes.expect(%s, $1)',
    $$* FROM bayes.sample(%s, 1, jsonb_build_object('evidence', $1))$$, 'bayes.evaluate(%s, $1)', 'bayes.expected_counts(%s, $1)']) query))
FROM models WHERE name IN ('naive_bayes', 'coded', 'per_class', 'network', 'markov_network', 'linear', 'ordinal', 'average', 'json_rows');
SELECT add('evidence', 'jsonb', ARRAY['["p", null, "q"]', '[1, 0.5, null]', '{"steps": ["p"], "levels": [1]}'],
  ARRAY(SELECT format(query, format('%L::bayes.model', model)) FROM unnest(ARRAY[
    $$bayes.log_likelihood(%s, $1, '{"strict": false}')$$, 'bayes.predict_proba(%s, $1)', 'bayes.expect(%s, $1)', 'bayes.decode(%s, $1)',
    'defined(probability) FROM bayes.state_posteriors(%s, $1)']) query))
FROM models WHERE name IN ('hmm', 'series', 'markov_mixture');
SELECT add('evidence', 'jsonb', ARRAY[(SELECT jsonb_agg(to_jsonb(r) - '{id,steps,levels,items,p}'::text[])::text FROM few r)],
  ARRAY[format('made(bayes.%s) FROM jsonb_array_elements($1) r', learner)])
FROM unnest(ARRAY[$$naive_bayes(r, 'y', '{"continuous": ["x"], "bins": {"z": 2}, "weight": "w"}')$$,
  $$tan(r, 'y', '{"continuous": ["x", "z"], "sampling_weight": "w"}')$$, $$linear(r, 'z', '{"continuous": ["x", "z"], "exclude": ["words"]}')$$,
  $$latent_class(r, 2, '{"continuous": ["x", "z"], "restarts": 1, "max_iterations": 3}')$$]) learner;

-- Serialised states. One shard sends the input and, if its length is even, another sends a sound part.
CREATE FUNCTION shards(call text, part bytea) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  IF call LIKE 'bayes.%\_part(%' AND part IS NOT NULL THEN
    RETURN NEXT part;
  END IF;
  IF call NOT LIKE 'bayes.%\_part(%' OR part IS NULL OR length(part) % 2 = 0 THEN
    RETURN QUERY EXECUTE format('SELECT %s::text FROM t source', call);
  END IF;
END $$;
-- What a parallel worker would send, which unlike a shard's part holds rows.
CREATE AGGREGATE em_worker(anyelement, jsonb, jsonb) (SFUNC = bayes.em_step, STYPE = internal, FINALFUNC = bayes.learn_serialize);
SELECT add('partial_state', 'bytea',
  ARRAY(SELECT shards(regexp_replace(bayes.learner_call(method, options), '\(', '_part('), NULL)
        UNION ALL SELECT em_worker(r, options -> 'structure', options - 'structure')::text FROM few r WHERE method = 'em' HAVING count(*) > 0),
  ARRAY[format($$made(bayes.learn_shards(format('SELECT shards($1, %%L)', $1), %L, %L))$$, method, options)])
FROM recipes WHERE name IN ('naive_bayes', 'truncated', 'semi_supervised', 'tan', 'per_class', 'chow_liu', 'network', 'em', 'gradient',
                            'latent_class', 'k_means', 'linear', 'noise', 'classifier');

-- What a classifier's fit asks of a shard: a census, and a sample, of one row and two classes.
SELECT add('classifier_request', 'bytea',
  ARRAY(SELECT (question || int8send(0) || float8send(1) || float8send(1) || float8send(0.5) || '\x0100'::bytea)::text
        FROM unnest(ARRAY['\x00', '\x01']::bytea[]) question),
  ARRAY[$$bayes_internal.classifier_pass(r, (SELECT bayes.network(r, '{"x": ["y"]}', '{"target": "y"}') FROM few r), $1, '{}') FROM few r$$]);

SELECT add('evaluation', 'bytea', ARRAY[part::text], ARRAY[
  'bayes.merge_evaluation($1)', format('bayes.merge_evaluation(p) FROM (VALUES (%L::bytea), ($1)) v (p)', part)])
FROM (SELECT bayes.evaluate_part(model('tan'), r, options) FROM few r,
  unnest('{"{}", "{\"costs\": {\"no\": 2}, \"sampling_weight\": \"w\"}"}'::jsonb[]) options GROUP BY options ORDER BY options) p (part);
