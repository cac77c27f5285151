"""The log, its read tables, and the SQL that touches them."""
