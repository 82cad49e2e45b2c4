-- EM on tables cuts its rows into pieces. bayes.expected_counts reads them once, so it gives each row
-- to the junction tree instead. Both must find the same counts and log likelihood.
\i sql/include/begin.sql

CREATE FUNCTION both_ways(source text, structure jsonb, options jsonb DEFAULT '{}',
                          OUT counts text, OUT log_likelihood boolean) LANGUAGE plpgsql AS $$
DECLARE
  model bayes.model;
  plain bayes.expectation;
BEGIN
  EXECUTE format('SELECT (bayes.em(r, $1, $2)).* FROM %I r', source) INTO model
  USING structure, '{"max_iterations": 2, "tolerance": 0, "restarts": 1, "intervals": false}' || options;
  EXECUTE format('SELECT (e).* FROM (SELECT bayes.expected_counts($1, r, $2) AS e FROM %I r) s', source) INTO plain
  USING model, options - '{hidden, columns, alpha}'::text[];
  counts := compare(ARRAY(SELECT c FROM contents(model) c), ARRAY(SELECT c FROM contents((plain).model) c));
  log_likelihood := near((model.meta ->> 'log_likelihood')::float8, plain.log_likelihood, 1e-12);
END $$;

-- Columns v1 to vN have two to four states, and often follow the row's number.
CREATE PROCEDURE make_rows(name text, n_columns int, n_rows int, gaps float8) LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE TABLE %I AS SELECT %s, 1 + pick(''w'', i, 5) AS w FROM generate_series(1, %s) i', name,
    (SELECT string_agg(format($c$CASE WHEN uniform('gap%1$s', i) >= %2$s THEN CASE WHEN uniform('echo%1$s', i) < 0.5
                                 THEN i %% %3$s ELSE pick('v%1$s', i, %3$s) END END::text AS v%1$s$c$, v, gaps, 2 + v % 3), ', ')
     FROM generate_series(1, n_columns) v), n_rows);
END $$;

-- Each column's parents are those so many places before it.
CREATE FUNCTION ladder(n int, VARIADIC distances int[]) RETURNS jsonb RETURN (
  SELECT jsonb_object_agg('v' || v, ARRAY(SELECT 'v' || v - d FROM unnest(distances) d WHERE d < v))
  FROM generate_series(1, n) v);

SET client_min_messages = error;
CALL make_rows('few_gaps', 14, 1500, 0.15);
CALL make_rows('many_gaps', 14, 600, 0.7);
SELECT source, distances, counts, log_likelihood
FROM unnest('{few_gaps, many_gaps}'::text[]) source, (VALUES ('{1}'::int[]), ('{3, 1}'), ('{2, 5, 3}')) d (distances),
     both_ways(source, ladder(14, VARIADIC distances), '{"weight": "w"}');

-- A hidden variable, and a column with one state.
CREATE VIEW constant AS SELECT v1, v2, v3, v4, v5, CASE WHEN v6 IS NOT NULL THEN 'x' END AS v6 FROM few_gaps;
SELECT * FROM both_ways('constant', '{"v1": ["h"], "v2": ["h", "v1"], "v3": ["v6", "h"], "v6": ["v4", "v5"]}', '{"hidden": {"h": 3}}');

-- Without smoothing, some probabilities come close to zero.
SELECT * FROM both_ways('many_gaps', ladder(14, 1, 2, 3), '{"weight": "w", "alpha": 0}');

-- The junction tree takes the rows whose pieces have too many cells or too many gaps, and the pieces take the rest.
SELECT * FROM both_ways('many_gaps', ladder(14, 1, 2, 4, 6, 7), '{"weight": "w"}');
CALL make_rows('long_gaps', 90, 400, 0.1);
INSERT INTO long_gaps (v1, v90, w) VALUES ('0', '0', 1), ('1', '1', 2);
SELECT * FROM both_ways('long_gaps', ladder(90, 1), '{"weight": "w"}');

-- So it does when the circuits fill their share of memory, and the pieces go to a temporary file.
CALL make_rows('many_rows', 14, 6000, 0.25);
SET bayes.max_memory = '1MB';
SELECT * FROM both_ways('many_rows', ladder(14, 1, 3), '{"weight": "w"}');
RESET bayes.max_memory;

-- A piece that underflows sends every row to the junction tree, which works in logs.
CALL make_rows('wide', 900, 30, 0.01);
SELECT * FROM both_ways('wide', (SELECT jsonb_object_agg('v' || v, CASE v WHEN 2 THEN '{h, v1}' ELSE '{h}' END::text[])
                                 FROM generate_series(1, 900) v) || '{"h": ["g"]}',
                        '{"weight": "w", "alpha": 100, "hidden": {"h": 2, "g": 2}}');

-- Under sampling weights, the unweighted bases are the counts that the same rows would have without them.
SELECT bayes.em(r, ladder(14, 1, 3), '{"sampling_weight": "w", "max_iterations": 2, "tolerance": 0}') AS model FROM few_gaps r \gset
SELECT agree(n.name, (SELECT sum(b::float8 * i) FROM jsonb_array_elements(n.meta -> 'base') WITH ORDINALITY b (b, i)),
             (SELECT sum(c * (1 + (i - 1) / cardinality(n.states)))
              FROM unnest((node((e).model, n.name)).counts) WITH ORDINALITY c (c, i)))
FROM unnest((:'model'::bayes.model).nodes) n, (SELECT bayes.expected_counts(:'model', r) AS e FROM few_gaps r) s;

\i sql/include/end.sql
