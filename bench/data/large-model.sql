-- Table large: a TAN on the ALARM rows with 60 unused states added to each feature. It does the same
-- work for a row as the plain TAN, but is hundreds of times its size.

-- Its size draws a warning.
SET client_min_messages = error;
CREATE TABLE large AS
  SELECT bayes.tan(t, 'BP', (
           SELECT jsonb_build_object('states', jsonb_object_agg(
                    name, states || ARRAY(SELECT 'unused' || generate_series(1, 60))))
           FROM network, unnest((model).nodes) WHERE name <> 'BP')) AS model
  FROM (TABLE alarm LIMIT 10000) t;
RESET client_min_messages;

INSERT INTO bench.notes (note)
  SELECT format('The large TAN has %s parameters.', to_char(parameters, 'FM9,999,999'))
  FROM large, bayes.summary(model);
