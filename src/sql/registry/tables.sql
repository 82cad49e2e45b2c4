-- The registry's tables. Roles and sources are dumped by name, so that a dump restores whether or not
-- they exist. There are no foreign keys, for the reason in integrity.sql. Every table needs a primary
-- key or a replica identity, or nothing can be deleted from it under a publication FOR ALL TABLES.

CREATE TABLE bayes.model_store (
    name text PRIMARY KEY,
    owner name NOT NULL,
    readers name[] NOT NULL DEFAULT '{}',
    source text,
    method text,
    options jsonb,
    live_version int,
    last_version int NOT NULL DEFAULT 0,
    owner_ref bayes_internal.role_ref,
    reader_refs bayes_internal.role_ref[]);
COMMENT ON TABLE bayes.model_store IS 'registry support: names, rights and recipes';

CREATE TABLE bayes.version_store (
    name text,
    version int,
    created timestamptz NOT NULL,
    source text,
    method text,
    options jsonb,
    rows bigint,
    metrics jsonb,
    model bayes.model NOT NULL,
    PRIMARY KEY (name, version));
COMMENT ON TABLE bayes.version_store IS 'registry support: the versions of each model';

CREATE TABLE bayes.run_store (
    name text NOT NULL,
    started timestamptz NOT NULL,
    duration interval NOT NULL,
    outcome text NOT NULL,
    version int,
    rows bigint,
    metrics jsonb,
    reason text);
CREATE INDEX run_store_name ON bayes.run_store (name, started);
ALTER TABLE bayes.run_store REPLICA IDENTITY FULL;
COMMENT ON TABLE bayes.run_store IS 'registry support: what each run did';

CREATE TABLE bayes.part_store (
    name text,
    position bigint,
    last_key text NOT NULL,
    model bayes.model,
    counts bayes.counts,
    PRIMARY KEY (name, position));
COMMENT ON TABLE bayes.part_store IS 'registry support: counts that later runs add to';

-- Statistics would show through the planner's estimates.
ALTER TABLE bayes.model_store ALTER readers SET STATISTICS 0, ALTER source SET STATISTICS 0,
    ALTER method SET STATISTICS 0, ALTER options SET STATISTICS 0, ALTER owner_ref SET STATISTICS 0,
    ALTER reader_refs SET STATISTICS 0;
ALTER TABLE bayes.version_store ALTER created SET STATISTICS 0, ALTER source SET STATISTICS 0,
    ALTER method SET STATISTICS 0, ALTER options SET STATISTICS 0, ALTER rows SET STATISTICS 0,
    ALTER metrics SET STATISTICS 0, ALTER model SET STATISTICS 0;
ALTER TABLE bayes.run_store ALTER started SET STATISTICS 0, ALTER duration SET STATISTICS 0,
    ALTER outcome SET STATISTICS 0, ALTER rows SET STATISTICS 0, ALTER metrics SET STATISTICS 0,
    ALTER reason SET STATISTICS 0;
ALTER TABLE bayes.part_store ALTER last_key SET STATISTICS 0, ALTER model SET STATISTICS 0,
    ALTER counts SET STATISTICS 0;

SELECT pg_catalog.pg_extension_config_dump('bayes.model_store', '');
SELECT pg_catalog.pg_extension_config_dump('bayes.version_store', '');
SELECT pg_catalog.pg_extension_config_dump('bayes.run_store', '');
SELECT pg_catalog.pg_extension_config_dump('bayes.part_store', '');
