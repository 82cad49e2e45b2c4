-- Readies a database that a test has just created and connected to.
\encoding UTF8
CREATE EXTENSION bayes;
\i sql/include/begin.sql
\i sql/include/recipes.sql
\i sql/include/outcomes.sql
