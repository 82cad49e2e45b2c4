-- Where the states of an ordinal item lie on its scale, and which lie off it.
\i sql/include/begin.sql

-- The states from lowest to highest, each with its position, and then those off the scale.
CREATE FUNCTION scale_of(answers anyarray, options jsonb DEFAULT '{}') RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(state || coalesce('@' || place, ''), ', ' ORDER BY place, state COLLATE "C")
  FROM (SELECT bayes.latent_class(r, 1, '{"ordinal": ["q"]}' || options) AS m FROM (SELECT unnest(answers) AS q) r) f,
       node(m, 'q') n, unnest(n.states) WITH ORDINALITY s (state, i),
       LATERAL (SELECT (n.meta -> 'scale' ->> i::int - 1)::int) p (place) $$;

SELECT scale_of('{1,2,3,4,8,9,-1}'::int[]);
SELECT scale_of('{1,2,3,4,50}'::int[]);
SET client_min_messages = error;
SELECT scale_of(answers::int[])
FROM unnest(ARRAY['{1,2,4,5}', '{1,2,5,10}', '{0,25,50,75,100,999}', '{1,2,3,4,5,6,7,8,9}', '{1,2,3,4,5,6,7,9}',
                  '{0,1,2,3,4,5,6,7,8,9,10,98,99}', '{-2,-1,0,1,2,9,-9}', '{-2,-1,1,2}', '{-1,0,1}', '{-1,0,1,2,3}',
                  '{-9,-8,1,2,3}', '{-2,-1,1,2,3,4,5}', '{-3,-2,-1}', '{1,2,9}', '{99}', '{NULL}']) answers;
SELECT scale_of('{1,1.5,2,99}'::float8[]) AS floats, scale_of('{2024-03-01,2023-12-01,2024-01-01}'::date[]) AS dates,
       scale_of('{true,false}'::boolean[]) AS booleans;
SELECT scale_of(answers)
FROM (VALUES (ARRAY['10', '9', '8', ' 8', '', 'N/A']),
             (ARRAY['Agree', 'Strongly agree', 'Disagree', 'Neither agree nor disagree', 'Don''t know', '-99']),
             (ARRAY['1 - Poor', '2', '3', '4 - Great', '9 Refused']), (ARRAY['65+', '18-64', 'Under 18'])) a (answers);

CREATE TYPE mood AS ENUM ('grim', 'not sure', 'glad', 'refused');
SELECT scale_of('{glad,grim}'::mood[]);
SELECT scale_of('{1,2,3,4,9,NULL}'::int[], options)
FROM (VALUES ('{"states": {"q": [9, 4, 3, 2, 1]}}'::jsonb), ('{"missing": [9]}'), ('{"missing": [9], "missing_as_state": ["q"]}'),
             ('{"state_labels": {"q": {"4": "No opinion"}}}'), ('{"bins": {"*": [2, 4]}}'), ('{"continuous": ["*"]}'),
             ('{"ordinal": ["*"], "categorical": ["q"]}'), ('{"ordinal": ["*"], "continuous": ["q"]}')) o (options);
SELECT scale_of(ARRAY['agree', 'AGREE ', 'Disagree', 'neutral'], '{"normalize": true}');
SELECT (node(bayes.latent_class(r, 1, '{"ordinal": ["q*"]}'), 'q1')).meta -> 'scale' AS from_jsonb
FROM jsonb_array_elements('[{"q1": 1}, {"q1": 2.0}, {"q1": "3"}, {"q1": "Refused"}]') e (r);

SELECT error_of($$SELECT scale_of(ARRAY['north', 'south', 'west'])$$);
SELECT error_of($$SELECT scale_of(ARRAY(SELECT generate_series(1, 102)))$$);
\i sql/include/end.sql
