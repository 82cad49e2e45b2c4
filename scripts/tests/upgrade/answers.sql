-- Answers that must be the same, bit for bit, before and after an upgrade. A NULL would hide a
-- difference, so it is an error.
CREATE DOMAIN pg_temp.digest AS text NOT NULL;
REFRESH MATERIALIZED VIEW learnt;

SELECT subject, md5(string_agg(answer, ' ' ORDER BY answer))::pg_temp.digest
FROM (
  SELECT 'stored models', model::text FROM models
  UNION ALL
  SELECT 'summaries', s::text FROM models, bayes.summary(model) s
  UNION ALL
  SELECT 'scores from ' || (model).kind, (id, bayes.log_likelihood(model, r))::text
  FROM models, answers r WHERE (model).kind NOT IN ('hmm', 'markov_mixture')
  UNION ALL
  SELECT 'scores from ' || (model).kind, (id, bayes.log_likelihood(model, steps))::text
  FROM models, visits WHERE (model).kind IN ('hmm', 'markov_mixture')
  UNION ALL
  SELECT 'tree from stored counts', bayes.fit(counts)::text FROM pairs
  UNION ALL
  SELECT 'rows of a view that scores', s::text FROM scored s
  UNION ALL
  SELECT 'model in a refreshed view', model::text FROM learnt
  UNION ALL
  SELECT 'registered models', m::text FROM bayes.models m
  UNION ALL
  SELECT 'versions', v::text FROM bayes.versions v
  UNION ALL
  SELECT 'runs', r::text FROM bayes.runs r
) a (subject, answer)
GROUP BY subject ORDER BY subject;
