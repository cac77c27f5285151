"""opcat's own file format."""
