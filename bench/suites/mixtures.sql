-- Mixtures of 5 classes on 100,000 rows: 20 questions of 4 answers, and 10 overlapping Gaussians.
-- Every case runs 300 plain EM iterations from one start. Our times include reading the rows and
-- finishing the model. A peer runs fewer iterations, and its time for each is multiplied by 300.

SELECT setseed(0.5) \gset
SELECT string_agg(format('CASE WHEN random() < 0.35 THEN 1 + (i %% 5 * %s + i %% 5 / 4 * %s) %% 4
                          ELSE 1 + floor(4 * random())::int END AS q%s', 1 + q % 3, q, q), ', ') AS questions,
       string_agg(format('(i %% 5 * %s %% 7) / 3.0::float8 + sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())
                          AS x%s', q, q), ', ') FILTER (WHERE q <= 10) AS measures
FROM generate_series(1, 20) q \gset
CREATE TABLE answers AS SELECT :questions FROM generate_series(1, bench.scaled(100000)) i;
CREATE TABLE points AS SELECT :measures FROM generate_series(1, bench.scaled(100000)) i;
VACUUM (FREEZE, ANALYZE) answers, points;
\copy answers TO 'answers.csv' CSV HEADER
\copy points TO 'points.csv' CSV

\set plain '"tolerance": 0, "restarts": 1, "max_iterations": 300, "alpha": 0'
CALL bench.query('latent classes', format('SELECT bayes.latent_class(r, 5, %L) FROM answers r', '{' || :'plain' || '}'));
CALL bench.query('Gaussian, diagonal', format('SELECT bayes.latent_class(r, 5, %L) FROM points r', '{' || :'plain' || '}'));
CALL bench.query('Gaussian, full',
                 format('SELECT bayes.latent_class(r, 5, %L) FROM points r', '{"covariance": "full", ' || :'plain' || '}'));
CALL bench.query('Gaussian, tied',
                 format('SELECT bayes.latent_class(r, 5, %L) FROM points r', '{"covariance": "tied", ' || :'plain' || '}'));

\set seconds `:'peer' classes.R answers.csv 5 300`
CALL bench.peer('poLCA', :'seconds', baseline => 'latent classes', at_least => 10);
\set seconds `:'peer' gaussians.py points.csv diag 5 300`
CALL bench.peer('scikit-learn, diagonal', :'seconds', baseline => 'Gaussian, diagonal', at_least => 3);
\set seconds `:'peer' gaussians.py points.csv full 5 300`
CALL bench.peer('scikit-learn, full', :'seconds', baseline => 'Gaussian, full', at_least => 3);
\set seconds `:'peer' gaussians.py points.csv tied 5 300`
CALL bench.peer('scikit-learn, tied', :'seconds', baseline => 'Gaussian, tied', at_least => 3);
