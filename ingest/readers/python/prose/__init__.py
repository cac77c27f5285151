"""Facts that docstrings and messages state in words."""
