-- Sets the password of the role that runs it. PostgreSQL's image does so only for a new volume.
\set ON_ERROR_STOP on
\getenv password OPCAT_WRITER_PASSWORD
ALTER ROLE CURRENT_USER PASSWORD :'password';
