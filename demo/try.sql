-- What "make try" runs on the table survey. :asked is the target as typed, :title the file's name,
-- and :report the path to write.
\set SHOW_CONTEXT never
\pset pager off
\pset footer off
CREATE EXTENSION bayes;
SET client_min_messages = warning;
CREATE TABLE IF NOT EXISTS survey_metadata (metadata jsonb);
RESET client_min_messages;

CREATE FUNCTION column_called(asked text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  names text[];
BEGIN
  SELECT coalesce(array_agg(attname ORDER BY attnum) FILTER (WHERE attname = lower(asked)),
                  array_agg(attname ORDER BY attnum) FILTER (WHERE lower(col_description(attrelid, attnum)) = lower(asked)))
  INTO names FROM pg_attribute WHERE attrelid = 'survey'::regclass AND attnum > 0;
  IF cardinality(names) = 1 THEN
    RETURN names[1];
  END IF;
  RAISE undefined_column USING
    MESSAGE = format('the file has %s column called "%s"', CASE WHEN names IS NULL THEN 'no' ELSE 'more than one' END, asked),
    HINT = 'Set TARGET to one of: ' || array_to_string(coalesce(names, ARRAY(
      SELECT attname::text FROM pg_attribute WHERE attrelid = 'survey'::regclass AND attnum > 0 ORDER BY attnum)), ', ');
END $$;
SELECT column_called(btrim(:'asked')) AS target \gset
SELECT jsonb_build_object('target', :'target') || coalesce((SELECT to_jsonb(m) FROM survey_metadata m), '{}') AS given \gset

\echo
\echo 'What the columns seem to be (bayes.codebook):'
-- Every column that is left out is named.
SELECT finding, count(*) AS columns,
       CASE WHEN count(*) <= 3 OR bool_or(options ? 'exclude') THEN string_agg(variable, E'\n' ORDER BY ordinality)
            ELSE array_to_string((array_agg(variable ORDER BY ordinality))[:3], E'\n') || E'\n...' END AS names,
       regexp_replace((array_agg(advice ORDER BY ordinality))[1], '(.{45,}?) ', E'\\1\n', 'g') AS "advice for the first"
FROM bayes.codebook('survey', :'given') WITH ORDINALITY WHERE finding IS NOT NULL GROUP BY finding ORDER BY min(ordinality);

SELECT bayes.suggest('survey', :'given') - 'target' AS options \gset
SELECT count(DISTINCT :"target") > 20 AND min(pg_typeof(:"target")::text) <> 'text' AS is_measure FROM survey \gset
\if :is_measure
  \echo 'The target is a number with over 20 values, so its quartile is predicted.'
  SELECT :'options'::jsonb || jsonb_build_object('bins', coalesce(:'options'::jsonb -> 'bins', '{}') || jsonb_build_object(:'target', 4)) AS options \gset
\endif
CREATE TABLE fitted AS SELECT bayes.classifier(s.*, :'target', :'options') AS model FROM survey s;

\echo 'How well' :target 'is predicted on rows that the model has not seen (bayes.cross_validate):'
-- The folds would repeat the fit's notices.
SET client_min_messages = error;
SELECT 'classifier' AS predictor, (sum(weight * accuracy) / sum(weight))::numeric(4, 3) AS accuracy,
       round((sum(weight * log_loss) / sum(weight))::numeric, 3) AS log_loss
FROM bayes.cross_validate('survey', 'classifier', :'target', :'options'::jsonb || '{"folds": 5}')
UNION ALL
SELECT 'base rates alone', max(share)::numeric(4, 3), round(-sum(share * ln(share))::numeric, 3)
FROM (SELECT n / sum(n) OVER () AS share FROM fitted, unnest((model).nodes) node, unnest(node.counts) n
      WHERE node.name = :'target' AND n > 0) shares;

\echo 'What predicts it most (bayes.importance):'
SELECT variable, share::numeric(3, 2), CASE WHEN length(label) > 70 THEN left(label, 35) || ' ... ' || right(label, 30) ELSE label END AS label
FROM fitted, bayes.importance(model) i LEFT JOIN LATERAL (SELECT label FROM bayes.labels(model) l WHERE l.variable = i.variable LIMIT 1) l ON true
WHERE share > 0 ORDER BY i.share DESC LIMIT 8;

SELECT bayes.report(model, jsonb_build_object('title', :'target' || ' in ' || :'title')) FROM fitted \g (format=unaligned tuples_only=on) :report
\echo 'The report is in' :report
