\set ECHO none
-- Rows to spread over shards, and the recipes that must give one node's model. Follows survey.sql.

-- The last rows have a state, a word and a weight of their own, which most shards never see.
CREATE TABLE whole AS
SELECT id, y, CASE WHEN id > 398 THEN 'it''s 100%s' ELSE a END AS a, b, c, d, e, x, z,
       CASE WHEN id > 398 THEN 50 ELSE pick('w', id, 5) / 2.0 END::float8 AS w,
       CASE WHEN id % 9 > 0 THEN ARRAY[d, 'w' || pick('word', id, 3 + id / 100)] END AS words
FROM survey;
ALTER TABLE whole ADD PRIMARY KEY (id);

CREATE TABLE recipes (label text, method text, options jsonb);
INSERT INTO recipes VALUES
  ('naive Bayes', 'naive_bayes', '{"target": "y", "alpha": "auto"}'),
  ('sampling weights, few words', 'naive_bayes', '{"target": "y", "sampling_weight": "w", "max_words": 4}'),
  ('network', 'network', '{"structure": {"b": ["a", "y"], "z": ["a", "x"]}, "weight": "w"}'),
  ('tree', 'chow_liu', '{"bins": {"x": [1, 2]}, "missing_as_state": ["d"]}'),
  ('TAN', 'tan', '{"target": "y", "per_class": true, "sampling_weight": "w"}'),
  ('regression', 'linear', '{"target": "z", "columns": ["a", "x"], "sampling_weight": "w"}'),
  ('classifier', 'classifier', '{"target": "y", "weight": "w", "max_words": 4, "missing_as_state": ["d"]}'),
  ('classifier of frequencies', 'classifier', '{"target": "c", "weight": "w", "sets": ["words"], "bins": {"x": [1, 2]}}'),
  ('semi-supervised', 'naive_bayes', '{"target": "y", "semi_supervised": true}'),
  ('EM', 'em', '{"structure": {"b": ["a", "y"], "c": ["b"], "z": ["a", "x"]}, "sampling_weight": "w", "max_iterations": 9, "intervals": false, "tolerance": 0, "accelerate": true}'),
  ('EM without gaps', 'em', '{"structure": {"e": []}}'),
  ('hidden, tied, mean field', 'em', '{"structure": {"a": ["h"], "d": ["h"], "x": ["h"], "z": ["h"]}, "hidden": {"h": 2},
     "tied": [["x", "z"]], "e_step": "mean_field", "restarts": 2, "max_iterations": 4, "tolerance": 0}'),
  ('classes', 'latent_class', '{"k": 2, "columns": ["y", "a", "b", "d"], "restarts": 2, "tolerance": 1e-4, "weight": "w"}'),
  ('ordinal items', 'latent_class', '{"k": 2, "columns": ["y", "a", "b", "e"], "ordinal": ["b", "e"], "restarts": 2, "max_iterations": 8,
     "tolerance": 0, "accelerate": true}'),
  ('hard', 'latent_class', '{"k": 2, "columns": ["y", "a", "b", "d"], "restarts": 1, "method": "hard"}'),
  ('variational', 'latent_class', '{"k": 2, "columns": ["a", "b", "words"], "sets": ["words"], "restarts": 1, "method": "variational",
     "max_iterations": 5, "tolerance": 0}'),
  ('gradient', 'latent_class', '{"k": 2, "columns": ["a", "b", "words"], "restarts": 1, "method": "gradient", "max_iterations": 5, "tolerance": 0}'),
  ('Gaussian mixture', 'latent_class', '{"k": 2, "columns": ["x", "z"], "covariance": "full", "max_iterations": 5, "tolerance": 0,
     "init": {"class": [0.5, 0.5], "x": [0, 1, 3, 1], "z": [5, -2, 1, 6, -2, 1]}}');
\set ECHO all
