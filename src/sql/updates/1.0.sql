-- What turns the types and tables of version 1.0 into the current ones, and drops what has gone.

-- registry/integrity.sql takes their place.
ALTER TABLE bayes.version_store DROP CONSTRAINT IF EXISTS version_store_name_fkey;
ALTER TABLE bayes.run_store DROP CONSTRAINT IF EXISTS run_store_name_fkey;
ALTER TABLE bayes.part_store DROP CONSTRAINT IF EXISTS part_store_name_fkey;

ALTER TABLE bayes.run_store REPLICA IDENTITY FULL;

-- A name that no role has now is that of a dropped role.
ALTER TABLE bayes.model_store ADD owner_ref bayes_internal.role_ref, ADD reader_refs bayes_internal.role_ref[];
ALTER TABLE bayes.model_store ALTER owner_ref SET STATISTICS 0, ALTER reader_refs SET STATISTICS 0;
UPDATE bayes.model_store SET readers = ARRAY(
    SELECT r FROM unnest(readers) r WHERE r = 'public' OR EXISTS (SELECT FROM pg_roles WHERE rolname = r));
UPDATE bayes.model_store SET reader_refs = readers::bayes_internal.role_ref[],
    owner_ref = coalesce((SELECT rolname FROM pg_roles WHERE rolname = owner), '')::bayes_internal.role_ref;
