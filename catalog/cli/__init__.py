"""The `opcat` command."""
