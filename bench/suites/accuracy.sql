-- Five-fold log loss (lower is better) and the time of the five fits, on tables from R's packages.
-- The classifier has its defaults. LightGBM has its own, but an inner five-fold cross-validation chooses
-- its rounds, and 4 or 31 leaves; its time leaves out the size that lost. scikit-learn's logistic
-- regression chooses among ten ridge penalties in the same way. Times are processor time, of one run.

CREATE TABLE tables (name text, package text);
\copy bench.reported FROM PROGRAM 'peer tables.R' CSV
SELECT current_setting('bench.peers') AS peers \gset
\if :peers
  \i tables.sql
\endif

-- Linux counts user and system time in hundredths of a second.
CREATE FUNCTION processor_seconds() RETURNS float8
  RETURN (SELECT (field[12]::float8 + field[13]::float8) / 100
          FROM string_to_array(split_part(pg_read_file('/proc/self/stat'), ') ', -1), ' ') field);

CREATE FUNCTION validate(name text, OUT size text, OUT base float8, OUT loss float8, OUT seconds float8)
LANGUAGE plpgsql AS $$
BEGIN
  seconds := -processor_seconds();
  EXECUTE format($sql$
    CREATE TEMP TABLE models AS
      SELECT held, (SELECT bayes.classifier(t, 'y', '{"exclude": ["fold"]}') FROM %I t WHERE fold <> held) AS model
      FROM generate_series(0, 4) held$sql$, name);
  seconds := seconds + processor_seconds();
  EXECUTE format($sql$
    SELECT format('%%s × %%s, %%s', to_char(count(*), 'FM9,999'), $1, count(DISTINCT y)),
           avg(-ln((of_class - of_both)::float8 / (of_all - of_fold))), avg(-ln(probability))
    FROM (SELECT y, bayes.probability(model, t, y),
                 count(*) OVER () AS of_all, count(*) OVER (PARTITION BY fold) AS of_fold,
                 count(*) OVER (PARTITION BY y) AS of_class, count(*) OVER (PARTITION BY fold, y) AS of_both
          FROM %I t JOIN models ON held = fold) scored$sql$, name)
  INTO size, base, loss
  USING (SELECT relnatts - 2 FROM pg_class WHERE oid = quote_ident(name)::regclass);
  DROP TABLE models;
END $$;

CREATE TABLE ours AS SELECT * FROM tables, validate(name);
INSERT INTO bench.cases (name, seconds) SELECT 'classifier', array_remove(ARRAY[sum(seconds)], NULL) FROM ours;

\copy bench.reported FROM PROGRAM 'peer classifiers.py' CSV
CALL bench.peer('LightGBM', 'classifier', at_least => 3);
CALL bench.peer('scikit-learn', 'classifier');
CALL bench.check('The same folds: log loss of the base rate', 'SELECT name, base FROM ours');

CREATE VIEW results AS
  SELECT ours.*, peers.*, loss / least(boosting, logistic) - 1 AS excess
  FROM ours,
       LATERAL (SELECT (bench.reported('LightGBM loss', name))[1] AS boosting,
                       (bench.reported('scikit-learn loss', name))[1] AS logistic,
                       (bench.reported('LightGBM seconds', name))[1] / seconds AS boosting_ratio,
                       (bench.reported('scikit-learn seconds', name))[1] / seconds AS logistic_ratio) peers;

INSERT INTO bench.notes (note)
  SELECT bench.line('Table', 'Rows × inputs, classes', 'Base rate', 'Classifier', 'LightGBM', 'Logistic',
                    'Over the better peer', 'Our time', 'LightGBM''s, to ours', 'Logistic''s, to ours')
         || '|---|---|--:|--:|--:|--:|--:|--:|--:|--:|'
  WHERE :'peers';
INSERT INTO bench.notes (note)
  SELECT rtrim(bench.line(format('%s (%s)', name, package), size, to_char(base, 'FM0.000'), to_char(loss, 'FM0.000'),
                          to_char(boosting, 'FM0.000'), to_char(logistic, 'FM0.000'),
                          to_char(100 * excess, 'FMS990.0%'), to_char(seconds, 'FM990.00 "s"'),
                          to_char(boosting_ratio, 'FM990.0'), to_char(logistic_ratio, 'FM990.0')), E'\n')
  FROM results ORDER BY lower(name);
