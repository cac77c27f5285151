"""Changes: between two releases, of one op, through all of history, and their evidence."""
