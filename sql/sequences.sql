-- Questions to models of sequences, against sums over every path.
\i sql/include/begin.sql

CREATE FUNCTION by_hand(kind text, VARIADIC nodes bayes.node[]) RETURNS bayes.model
RETURN ROW(1, kind, NULL, nodes, '{}')::bayes.model;
CREATE TABLE models (name text, m bayes.model);
INSERT INTO models VALUES
  ('labels', by_hand('hmm', bayes.cpt('state', '{1,2,3}', '{}', '{.5,.3,.2}'),
    bayes.cpt('next_state', '{1,2,3}', '{state}', '{.7,.2,.1, .15,.6,.25, .32,.27,.41}'),
    bayes.cpt('step', '{0,1,2}', '{state}', '{.8,.13,.07, .11,.6,.29, .23,.19,.58}'))),
  ('forbidden moves', by_hand('hmm', bayes.cpt('state', '{1,2,3}', '{}', '{1,0,0}'),
    bayes.cpt('next_state', '{1,2,3}', '{state}', '{.7,.3,0, 0,.6,.4, 0,0,1}'),
    bayes.cpt('step', '{0,1,2}', '{state}', '{.8,.13,.07, .11,.6,.29, 0,.42,.58}'))),
  ('numbers', by_hand('hmm', bayes.cpt('state', '{1,2,3}', '{}', '{.5,.3,.2}'),
    bayes.cpt('next_state', '{1,2,3}', '{state}', '{.7,.2,.1, .15,.6,.25, .32,.27,.41}'),
    ROW('step', 'gaussian', '{}', '{state}', '{0,.5, 1.2,.3, 2,2}', '{}', '{}')::bayes.node));
CREATE TABLE seqs AS SELECT id, s::int[] FROM unnest(ARRAY['{0}', '{2,1}', '{0,0,1,2,2}',
  '{NULL,1,NULL,NULL,0}', '{1,2,NULL}', '{2,0,2,0,1,1}']) WITH ORDINALITY u (s, id);

CREATE FUNCTION paths(m bayes.model, s int[]) RETURNS TABLE (path int[], p float8) LANGUAGE sql AS $$
  WITH RECURSIVE walk (path, p) AS (
    SELECT '{}'::int[], 1::float8
    UNION ALL
    SELECT path || j, p * CASE t WHEN 1 THEN (node(m, 'state')).params[j]
                          ELSE (node(m, 'next_state')).params[3 * path[t - 1] - 3 + j] END
      * coalesce(CASE e.kind WHEN 'gaussian' THEN exp(log_normal(s[t], e.params[2 * j - 1], e.params[2 * j]))
                 ELSE e.params[3 * j - 2 + s[t]] END, 1)
    FROM walk, generate_series(1, 3) j, node(m, 'step') e, LATERAL (SELECT cardinality(path) + 1 t) t
    WHERE t <= cardinality(s))
  SELECT * FROM walk WHERE cardinality(path) = cardinality(s)
$$;
CREATE TABLE brute AS SELECT name, id, path, p, p / sum(p) OVER (PARTITION BY name, id) share
FROM models, seqs, paths(m, s);

SELECT agree(name || id, bayes.log_likelihood(m, s), ln(p)) AS likelihoods,
       bool_and(bayes.decode(m, s) = best) AS viterbi
FROM (SELECT name, id, sum(p) p, (array_agg(path::text ORDER BY p DESC))[1]::int[] best
      FROM brute GROUP BY 1, 2) b JOIN models USING (name) JOIN seqs USING (id);
SELECT agree(name || id, probability,
  (SELECT sum(share) FROM brute b WHERE (b.name, b.id, path[step]) = (x.name, q.id, state))) AS posteriors
FROM models x, seqs q, bayes.state_posteriors(m, s);
SELECT agree(name || id, bayes.probability(m, s, next::text),
  exp(bayes.log_likelihood(m, s || next) - bayes.log_likelihood(m, s))) AS next_steps
FROM models, seqs, generate_series(0, 2) next WHERE name <> 'numbers';
SELECT agree(id::text, bayes.expect(m, s), (SELECT sum(p * ('{0,1.2,2}'::float8[])[path[cardinality(path)]]) / sum(p)
  FROM paths(m, s || NULL::int))) AS next_means
FROM models, seqs WHERE name = 'numbers' AND id < 6;
SELECT agree(name || id, bayes.probability(m, s, '2', '{"target": "state"}'), probability) AS last_states
FROM models, seqs, bayes.state_posteriors(m, s) WHERE step = cardinality(s) AND state = 2;

-- The counts of an E step, under tables that are all fixed.
SELECT agree(name || cell, (node(fit, 'next_state')).counts[cell + 1],
  (SELECT sum(share) FROM brute b, generate_series(2, 6) t
   WHERE b.name = x.name AND id <> 5 AND 3 * path[t - 1] + path[t] - 4 = cell)) AS expected_moves
FROM (SELECT name, bayes.hmm(s, 3, jsonb_build_object('fixed', m)) fit FROM models, seqs
      WHERE name <> 'numbers' AND id <> 5 GROUP BY 1) x, generate_series(0, 8) cell;

-- Five states take the vector code. Splitting a state in three changes no likelihood.
SELECT agree(id::text, bayes.log_likelihood(split, s), bayes.log_likelihood(m, s), 1e-13) AS likelihoods,
       agree(id::text, (SELECT probability FROM bayes.state_posteriors(split, s) WHERE (step, state) = (1, 2)),
             (SELECT probability FROM bayes.state_posteriors(m, s) WHERE (step, state) = (1, 2)), 1e-13) AS posteriors
FROM models, (TABLE seqs UNION ALL VALUES (7, '{9,-30,400,1}'::int[])) q, (SELECT by_hand('hmm',
  bayes.cpt('state', '{1,2,3,4,5}', '{}', '{.5,.3,.1,.05,.05}'),
  bayes.cpt('next_state', '{1,2,3,4,5}', '{state}', '{.7,.2,.05,.03,.02, .15,.6,.1,.1,.05,
            .32,.27,.2,.2,.01, .32,.27,.01,.2,.2, .32,.27,.11,.1,.2}'),
  ROW('step', 'gaussian', '{}', '{state}', '{0,.5, 1.2,.3, 2,2, 2,2, 2,2}', '{}', '{}')::bayes.node) split) split
WHERE name = 'numbers';

-- Every form of evidence; an unseen label is unknown; no steps at all.
SELECT bayes.decode(m, '{0,NULL,2}') literal, bayes.decode(m, '[0,null,2]') json,
       bayes.decode(m, '{"steps": [0,null,2]}'::jsonb) object, bayes.decode(m, r) AS row,
       bayes.decode(m, ARRAY[0,7,2]) unseen, bayes.decode(m, '{}'::int[]) empty,
       bayes.log_likelihood(m, '{}'::int[]), bayes.predict(m, '{}'::int[]),
       (SELECT count(*) FROM bayes.state_posteriors(m, '{}'::int[]))
FROM models, (SELECT '[5:7]={0,NULL,2}'::int[] steps) r WHERE name = 'labels';

-- A state far too unlikely for a double is in the end the only one; and impossible steps.
INSERT INTO models VALUES ('stuck', by_hand('hmm', bayes.cpt('state', '{1,2}', '{}', '{.5,.5}'),
  bayes.cpt('next_state', '{1,2}', '{state}', '{1,0,0,1}'),
  bayes.cpt('step', '{0,1,2}', '{state}', '{1,0,0, .01,.99,0}')));
SELECT near(bayes.log_likelihood(m, s), ln(.5) + 1000 * ln(.01) + ln(.99)), (bayes.decode(m, s))[1],
       (SELECT min(probability) FROM bayes.state_posteriors(m, s) WHERE state = 2),
       bayes.log_likelihood(m, '{0,2}'), bayes.decode(m, '{0,2}'), bayes.predict(m, '{0,2}')
FROM models, (SELECT array_fill(0, '{1000}') || 1 s) s WHERE name = 'stuck';

-- A mixture: gaps against the sum over their completions.
INSERT INTO models VALUES ('mixture', by_hand('markov_mixture', bayes.cpt('class', '{1,2}', '{}', '{.6,.4}'),
  bayes.cpt('step', '{0,1,2}', '{class}', '{.5,.3,.2, .1,.2,.7}'),
  bayes.cpt('next_step', '{0,1,2}', '{class,step}',
            '{.7,.2,.1, .15,.6,.25, .32,.27,.41,  0,.9,.1, .1,.1,.8, .6,.3,.1}')));
CREATE TABLE completions AS
  WITH RECURSIVE walk (id, class, path, p) AS (
    SELECT id, c, '{}'::int[], ('{.6,.4}'::float8[])[c + 1] FROM seqs, generate_series(0, 1) c
    UNION ALL
    SELECT id, class, path || j, p * CASE path WHEN '{}' THEN (node(m, 'step')).params[3 * class + j + 1]
      ELSE (node(m, 'next_step')).params[9 * class + 3 * path[cardinality(path)] + j + 1] END
    FROM walk JOIN seqs USING (id), models, generate_series(0, 2) j
    WHERE name = 'mixture' AND cardinality(path) < cardinality(s) AND coalesce(s[cardinality(path) + 1], j) = j)
  SELECT walk.*, p / sum(p) OVER (PARTITION BY id) share
  FROM walk JOIN seqs USING (id) WHERE cardinality(path) = cardinality(s);
SELECT agree(id::text, bayes.log_likelihood(m, s), ln(p)) AS likelihoods,
       agree(id::text, bayes.probability(m, s, '1'), first) AS classes,
       agree(id::text, bayes.probability(m, s, '2', '{"target": "next_step"}'),
             exp(bayes.log_likelihood(m, s || 2)) / p) AS next_steps
FROM (SELECT id, sum(p) p, sum(share) FILTER (WHERE class = 0) first FROM completions GROUP BY 1) c
JOIN seqs USING (id), models WHERE name = 'mixture';
SELECT agree(cell::text, (node(fit, 'next_step')).counts[cell + 1],
  (SELECT coalesce(sum(share), 0) FROM completions, generate_series(2, 6) t
   WHERE id <> 5 AND 9 * class + 3 * path[t - 1] + path[t] = cell)) AS expected_moves
FROM (SELECT bayes.markov_mixture(s, 2, jsonb_build_object('fixed', m)) fit FROM models, seqs
      WHERE name = 'mixture' AND id <> 5) x, generate_series(0, 17) cell;

-- What has no meaning is refused.
SELECT error_of(format('SELECT %s FROM models, seqs WHERE name = %L', call, name)) FROM (VALUES
  ('labels', $$bayes.posterior(m, '{}')$$), ('labels', $$bayes.most_probable(m, '{}')$$),
  ('labels', 'bayes.sample(m, 1)'), ('labels', 'bayes.impute(m, seqs)'),
  ('mixture', 'bayes.explain(m, s)'), ('mixture', 'bayes.evaluate(m, seqs)'),
  ('mixture', $$bayes.drivers(m, '{"target": "class"}')$$), ('mixture', 'bayes.boundary(m)'),
  ('labels', $$bayes.markov_blanket(m, 'step')$$), ('labels', $$bayes.d_separated(m, 'step', 'state')$$),
  ('labels', $$bayes.export(m, 'bif')$$), ('labels', 'bayes.merge(m)'),
  ('labels', $$bayes.predict(m, s, '{"do": {"state": 1}}')$$), ('mixture', 'bayes.decode(m, s)'),
  ('labels', 'bayes.predict(m, id)'), ('labels', 'bayes.predict(m, seqs)'),
  ('labels', $$bayes.predict(m, '{{1},{2}}')$$), ('labels', $$bayes.predict(m, '[7]')$$),
  ('numbers', 'bayes.predict(m, s)'), ('numbers', $$bayes.expect(m, '{a}')$$),
  ('stuck', $$bayes.state_posteriors(m, '{2}')$$),
  ('labels', $$bayes.log_likelihood(by_hand('network', VARIADIC (m).nodes), s)$$),
  ('labels', $$bayes.decode(by_hand('network', VARIADIC (m).nodes), s)$$),
  ('labels', $$bayes.summary(by_hand('hmm', VARIADIC (m).nodes[:2]))$$),
  ('mixture', $$bayes.summary(by_hand('hmm', VARIADIC (m).nodes))$$),
  ('labels', $$bayes.summary(by_hand('hmm', (m).nodes[1], (m).nodes[3], bayes.cpt('next_state', '{1}', '{state}', '{1,1,1}')))$$),
  ('labels', $$bayes.summary(by_hand('hmm', (m).nodes[1], (m).nodes[2], bayes.cpt('step', '{1}', '{}', '{1}')))$$),
  ('labels', $$bayes.summary(by_hand('network', ROW('s', 'sequence', '{a}', '{}', '{1}', '{}', '{}')::bayes.node))$$)
) calls (name, call);
\i sql/include/end.sql
