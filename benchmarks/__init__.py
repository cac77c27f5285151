"""opcat measured beside griffe: `make bench`."""
