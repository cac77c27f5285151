"""How what runs on a chip, and in which dtypes, reads to a person."""
