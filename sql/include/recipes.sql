\set ECHO none
-- Rows with every kind of column, a recipe for every learner, and the questions that a model answers.
-- All text fits LATIN1, and sorts differently by bytes and by language. The functions name their
-- schema, so that they work under any search path.
SET client_min_messages = error;

CREATE TYPE humeur AS ENUM ('très bas', 'moyen', 'élevé', 'inouï');
CREATE FUNCTION known(stream text, i int) RETURNS boolean IMMUTABLE RETURN uniform('gap ' || stream, i) > 0.1;

CREATE TABLE mixed AS
SELECT i AS id,
       CASE WHEN known('y', i) THEN ('{Zoé,zut,Éva}'::text[])[y + 1] END AS y,
       CASE WHEN known('mood', i) THEN (enum_range(NULL::humeur))[mood + 1] END AS mood,
       CASE WHEN known('day', i) THEN ('{2024-02-01,2023-12-02,0044-03-15 BC}'::date[])[day + 1] END AS "journée",
       CASE WHEN known('flag', i) THEN (day > 0) <> (uniform('flag', i) < 0.2) END AS flag,
       CASE WHEN known('dose', i) THEN ((1 + (y + pick('dose', i, 4) / 3) % 3) / 7.0)::float4 END AS dose,
       (ARRAY['Mai', 'mAI ', no_break || 'hiver', 'HIVER', no_break, 'zut'])[1 + (2 * y + pick('season', i, 3)) % 6] AS season,
       CASE WHEN known('x', i) THEN x END AS x,
       CASE WHEN known('z', i) THEN round((5 - 2 * x + y + normal('z', i))::numeric, 6) END AS z,
       CASE WHEN known('share', i) THEN (y + uniform('share', i)) / 3 END AS share,
       CASE WHEN known('said', i) THEN ARRAY(
         SELECT ('{ça,va,Ärger,zèbre,øl}'::text[])[1 + y + pick('word', 9 * i + t, 3)]
         FROM generate_series(1, pick('said', i, 4)) t) END AS said,
       CASE WHEN known('ticks', i) THEN ('{thé,café,Eau}'::text[])[1 + mood:1 + pick('ticks', i, 3)] END AS ticks,
       ARRAY(SELECT CASE WHEN known('step', 9 * i + t) THEN ('{ñ,o,N}'::text[])[1 + (t * y + pick('step', 9 * i + t, 5) / 4) % 3] END
             FROM generate_series(1, 2 + pick('path', i, 5)) t) AS path,
       ARRAY(SELECT CASE WHEN known('level', 9 * i + t) THEN 3 * ((t + y) / 3 % 2) + normal('level', 9 * i + t) END
             FROM generate_series(1, 5) t) AS levels,
       1 + pick('n', i, 3) AS n, 0.25 + uniform('w', i) AS w
FROM generate_series(1, 120) i, convert_from('\xC2A0', 'UTF8') no_break,
     LATERAL (SELECT pick('y', i, 3) OFFSET 0) y (y),
     LATERAL (SELECT (y + pick('mood', i, 4) / 3) % 3 OFFSET 0) mood (mood),
     LATERAL (SELECT (mood + pick('day', i, 4) / 3) % 3 OFFSET 0) day (day),
     LATERAL (SELECT mood + y / 2.0 + normal('x', i) OFFSET 0) x (x);
ALTER TABLE mixed ADD PRIMARY KEY (id);

-- The options are those of bayes.train. "argument" names the one that is the learner's second argument.
CREATE TABLE recipes AS
WITH shared (every, few, short) AS (VALUES (
  '{"columns": ["y", "mood", "journée", "flag", "dose", "x", "z", "share", "said", "ticks"],
    "categorical": ["dose"], "proportions": ["share"], "sets": ["ticks"], "sampling_weight": "w"}'::jsonb,
  '{"columns": ["y", "mood", "journée", "x", "z"], "weight": "n"}'::jsonb,
  '{"max_iterations": 4, "tolerance": 0, "restarts": 2}'::jsonb))
SELECT concat_ws(' ', method, variant) AS recipe, method, argument, options, merges FROM shared, LATERAL (VALUES
  ('naive_bayes', NULL, 'target', true, every || '{"target": "y", "ess": "auto"}'),
  ('naive_bayes', 'normalized', 'target', true,
   '{"target": "flag", "columns": ["season", "x"], "normalize": true, "missing": ["ZUT"], "bins": {"x": [0.123456789]},
     "missing_as_state": ["season"]}'),
  ('naive_bayes', 'quantiles', 'target', false,
   '{"target": "y", "columns": ["x", "said"], "bins": {"x": 3}, "max_words": 3, "weight": "n"}'),
  ('naive_bayes', 'semi-supervised', 'target', false, few || '{"target": "y", "semi_supervised": true}'),
  ('tan', NULL, 'target', false, every || '{"target": "y"}'),
  ('tan', 'per class', 'target', false, few || '{"target": "y", "per_class": true}'),
  ('chow_liu', NULL, NULL, false, few || '{"root": "journée"}'),
  ('pair_counts', NULL, NULL, true, every || '{"target": "y"}'),
  ('network', NULL, 'structure', true,
   '{"structure": {"journée": ["mood", "y"], "flag": ["journée"]}, "target": "y", "weight": "n"}'),
  ('learn_network', NULL, NULL, false, few || '{"restarts": 2, "rounds": 2, "bootstrap": 2, "max_iterations": 3, "tolerance": 0}'),
  ('classifier', NULL, 'target', false, every || '{"target": "y"}'),
  ('logistic', NULL, 'target', false, few || '{"target": "y"}'),
  ('logistic', 'ordinal', 'target', false, '{"target": "mood", "columns": ["flag", "x"], "ordinal": true, "sampling_weight": "w"}'),
  ('linear', NULL, 'target', true, few || '{"target": "z"}'),
  -- The keys of "hidden" are in another order when é is one byte.
  ('em', NULL, 'structure', false, short ||
   '{"structure": {"y": ["éé", "abc"], "mood": ["éé"], "x": ["abc"], "z": ["x"], "said": ["y"]},
     "hidden": {"éé": 2, "abc": ["à", "b"]}, "target": "y", "sampling_weight": "w"}'),
  ('em', 'gradient', 'structure', false, short ||
   '{"structure": {"journée": ["mood"], "x": ["mood"]}, "method": "gradient", "check_gradient": true}'),
  ('em', 'mean field', 'structure', false, short ||
   '{"structure": {"journée": ["mood", "y"], "flag": ["journée"]}, "e_step": "mean_field", "fixed": {"y": [0.5, 0.3, 0.2]}}'),
  ('latent_class', NULL, 'k', false, every || short || '{"k": 2}'),
  ('latent_class', 'covariates', 'k', false, few || short || '{"k": 2, "covariates": ["journée", "x"]}'),
  ('latent_class', 'linked', 'k', false, few || short || '{"k": 2, "linked": [["journée", "mood"], ["x", "z"]]}'),
  ('latent_class', 'ordinal', 'k', false, few || short || '{"k": 2, "ordinal": ["journée", "mood"]}'),
  ('latent_class', 'response style', 'k', false, few || short ||
   '{"k": 2, "bins": {"x": [1, 2], "z": [2, 4]}, "ordinal": ["mood", "x", "z"], "response_style": true, "names": ["Âme", "Zoé"]}'),
  ('latent_class', 'hard', 'k', false, few || short || '{"k": 2, "method": "hard", "covariance": "tied"}'),
  ('latent_class', 'stochastic', 'k', false, few || short || '{"k": 2, "method": "stochastic", "covariance": "full"}'),
  ('latent_class', 'variational', 'k', false, few || short || '{"k": 3, "method": "variational"}'),
  ('markov_network', NULL, 'cliques', false, short ||
   '{"cliques": [["y", "mood"], ["mood", "journée"], ["journée", "y"], ["hé", "flag", "y"]], "hidden": {"hé": 2},
     "target": "y", "weight": "n"}'),
  ('rake', NULL, 'margins', false,
   '{"margins": {"y": {"Zoé": 3, "zut": 4, "Éva": 3}, "flag": {"true": 6, "false": 4}}, "sampling_weight": "w", "trim": [0.1, 5]}'),
  ('hmm', NULL, 'k', false, short || '{"k": 2, "steps": "path", "weight": "n"}'),
  ('hmm', 'gaussian', 'k', false, short || '{"k": 2, "steps": "levels"}'),
  ('markov_mixture', NULL, 'k', false, short || '{"k": 2, "steps": "path", "sampling_weight": "w"}')
) r (method, variant, argument, merges, options);

-- The aggregate's call on the alias r.
CREATE FUNCTION call_of(r recipes) RETURNS text STABLE RETURN CASE WHEN (r).argument IS NULL
  THEN format('bayes.%s(r, %L)', (r).method, (r).options)
  ELSE format('bayes.%s(r, %L, %L)', (r).method, (r).options ->> (r).argument, (r).options - (r).argument) END;

-- The same, but counts are fitted.
CREATE FUNCTION model_call_of(r recipes) RETURNS text STABLE
RETURN format(CASE (r).method WHEN 'pair_counts' THEN 'bayes.fit(%s)' ELSE '%s' END, call_of(r));

CREATE FUNCTION model_of(r recipes, OUT model bayes.model) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT (m).* FROM (SELECT %s FROM regress.mixed r OFFSET 0) learnt (m)', regress.model_call_of(r))
  INTO model;
END $$;

-- A value as a document, whatever the caller's settings.
CREATE FUNCTION exact(value anyelement) RETURNS jsonb STABLE LANGUAGE sql
SET extra_float_digits = 3 SET DateStyle = ISO AS 'SELECT to_jsonb(value)';

-- The rows of a query, which may use a model as $1 and its recipe as $2.
CREATE FUNCTION rows_of(query text, model bayes.model DEFAULT NULL, r recipes DEFAULT NULL, OUT answer jsonb)
LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT regress.exact(array_agg(q)) FROM (%s) q', query) INTO answer USING model, r;
END $$;
\set ECHO all
