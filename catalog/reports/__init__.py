"""Changelogs, and checking a user's code."""
