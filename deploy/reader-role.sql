-- A role for `opcat serve` that can only SELECT, from today's tables and from later ones.
-- Run it with psql 15 or later, in the catalog's database, as the role that migrates it.
-- Running it again sets the password anew.
\set ON_ERROR_STOP on
\getenv password OPCAT_READER_PASSWORD
BEGIN;
SELECT 'CREATE ROLE opcat_reader LOGIN' WHERE to_regrole('opcat_reader') IS NULL \gexec
ALTER ROLE opcat_reader PASSWORD :'password';
GRANT SELECT ON ALL TABLES IN SCHEMA public TO opcat_reader;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO opcat_reader;
COMMIT;
