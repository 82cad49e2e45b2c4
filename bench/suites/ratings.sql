-- Latent classes of 20 five-point ratings, as nominal and as ordinal items: 5 classes on 100,000 rows, and
-- on 2,000, where the M step counts for more. Iterations are plain ones from one start, less the set-up.
-- A whole fit has the default starts, acceleration and intervals.

SELECT setseed(0.5) \gset
SELECT string_agg(format('width_bucket(0.6 * (i %% 5 * %s %% 7 - 3) + 1.5 * ln(1 / (1 - random()) - 1 + 1e-9),
                          ''{-Infinity, -2.4, -0.8, 0.8, 2.4}''::float8[]) AS q%s', 1 + q % 6, q), ', ') AS questions
FROM generate_series(1, 20) q \gset
CREATE TABLE large AS SELECT :questions FROM generate_series(1, bench.scaled(100000)) i;
CREATE TABLE small AS SELECT :questions FROM generate_series(1, 2000) i;
VACUUM (FREEZE, ANALYZE) large, small;

CREATE FUNCTION fit(source text, options jsonb) RETURNS text
  RETURN format('SELECT bayes.latent_class(r, 5, %L) FROM %I r', options, source);

SELECT format('CALL bench.query(%L, %L, %L, %L, set_up => %L)', kind || ', ' || task,
              fit(source, items || options), baseline || ', ' || task, at_most,
              CASE WHEN options <> '{}' THEN fit(source, items || options || '{"max_iterations": 1}') END)
FROM (VALUES ('{"tolerance": 0, "restarts": 1, "intervals": false}'::jsonb)) p (plain),
     LATERAL (VALUES (1, '100 iterations on 100,000 rows', 'large', plain || '{"max_iterations": 101}'),
                     (2, '2,000 iterations on 2,000 rows', 'small', plain || '{"max_iterations": 2001}'),
                     (3, 'whole fit on 2,000 rows', 'small', '{}')) t (position, task, source, options),
     (VALUES ('nominal', '{}'::jsonb, NULL, NULL), ('ordinal', '{"ordinal": ["*"]}', 'nominal', 1.5)) k (kind, items, baseline, at_most)
ORDER BY position, kind \gexec
