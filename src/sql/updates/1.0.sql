-- What turns the types and tables of version 1.0 into the current ones, and drops what has gone.

-- registry/integrity.sql takes their place.
ALTER TABLE bayes.version_store DROP CONSTRAINT IF EXISTS version_store_name_fkey;
ALTER TABLE bayes.run_store DROP CONSTRAINT IF EXISTS run_store_name_fkey;
ALTER TABLE bayes.part_store DROP CONSTRAINT IF EXISTS part_store_name_fkey;

ALTER TABLE bayes.run_store REPLICA IDENTITY FULL;
