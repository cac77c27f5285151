-- A role for `opcat serve` that can only SELECT, from today's tables and from later ones.
-- Run it with psql 15 or later, in the catalog's database, as the role that migrates it.
\getenv password OPCAT_READER_PASSWORD
CREATE ROLE opcat_reader LOGIN PASSWORD :'password';
GRANT SELECT ON ALL TABLES IN SCHEMA public TO opcat_reader;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO opcat_reader;
