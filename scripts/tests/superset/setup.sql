-- The models and the role of docs/dashboards.md, with answers that are hard to quote.
CREATE EXTENSION bayes;
\ir ../../../demo/survey.sql
UPDATE survey SET region = 'Côte d''Or' WHERE region = 'west';
UPDATE survey SET education = '"A" levels; 50% :done -- {{ x }}' WHERE education = 'college';

SELECT bayes.train('vote', 'survey', 'classifier', 'vote', '{"exclude": ["id"]}');
SELECT bayes.train('segments', 'survey', 'latent_class', NULL,
                   '{"k": 3, "columns": ["cut_taxes", "fund_health", "climate", "immigration"]}');

CREATE ROLE dashboard LOGIN;
GRANT SELECT ON survey TO dashboard;
SELECT bayes.grant_read('vote', 'dashboard'), bayes.grant_read('segments', 'dashboard');
