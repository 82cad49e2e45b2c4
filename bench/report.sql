-- A suite's results, as Markdown.

CREATE FUNCTION bench.three_digits(x numeric) RETURNS numeric IMMUTABLE
  RETURN round(x, 2 - floor(log(nullif(x, 0)))::int);

CREATE FUNCTION bench.line(VARIADIC cells text[]) RETURNS text IMMUTABLE
  RETURN '| ' || array_to_string(cells, ' | ', '') || E' |\n';

CREATE VIEW bench.results AS
  WITH timed AS (
    SELECT c.*, s.*
    FROM bench.cases c,
         LATERAL (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY run)::numeric AS median,
                         (max(run) - min(run))::numeric AS range
                  FROM unnest(c.seconds) run) s)
  SELECT c.position, c.name, c.baseline,
         CASE WHEN c.median < 0.1 THEN bench.three_digits(c.median * 1000) || ' ms'
              ELSE bench.three_digits(c.median) || ' s' END AS time,
         cardinality(c.seconds)
           || coalesce(' (' || round(100 * nullif(c.range, 0) / nullif(c.median, 0)) || '%)', '') AS runs,
         round(c.peak_kb / 1024.0) || ' MB' AS peak,
         bench.three_digits(ratio)::text AS ratio,
         concat_ws(' ', '≤ ' || c.at_most, '≥ ' || c.at_least,
                   CASE WHEN c.median IS NULL THEN 'not run'
                        WHEN ratio <= c.at_most OR ratio >= c.at_least THEN 'met'
                        WHEN ratio > c.at_most OR ratio < c.at_least THEN '**missed**' END,
                   CASE WHEN c.is_peer AND ratio < 1 THEN '**the peer is faster**' END) AS target
  FROM timed c
  LEFT JOIN timed b ON b.name = c.baseline,
  LATERAL (SELECT c.median / nullif(b.median, 0) AS ratio) r;

CREATE FUNCTION bench.report() RETURNS text
  RETURN rtrim(E'\n' || concat_ws(E'\n',
    (SELECT bench.line('Case', 'Time', CASE count(peak) WHEN 0 THEN 'Runs (range)' ELSE 'Peak memory' END,
                       'Ratio', 'To', 'Target')
            || E'|---|--:|--:|--:|---|---|\n'
            || string_agg(bench.line(name, time, coalesce(peak, runs), ratio, baseline, target), ''
                          ORDER BY position)
     FROM bench.results),
    (SELECT E'| Check | Values | Largest difference | Outcome |\n|---|--:|--:|---|\n'
            || string_agg(bench.line(name, compared::text,
                                     CASE WHEN difference IN (0, 'Infinity') THEN difference::text
                                          ELSE trim(to_char(difference, '9EEEE')) END,
                                     CASE WHEN agrees THEN 'agree' WHEN NOT agrees THEN '**disagree**'
                                          ELSE 'not run' END), '' ORDER BY position)
     FROM bench.checks),
    (SELECT string_agg(note || E'\n', '' ORDER BY position) FROM bench.notes)), E'\n');
