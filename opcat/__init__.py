"""The `opcat` program, which stands above `ingest` and `catalog`."""
