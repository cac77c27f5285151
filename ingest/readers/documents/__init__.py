"""The text of a single file, and places in it."""
