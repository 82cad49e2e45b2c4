\set ECHO none
-- Closes a test that begin.sql opened.
SET client_min_messages = warning;
DROP SCHEMA regress CASCADE;
