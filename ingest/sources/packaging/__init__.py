"""What a project's packaging files say. They are only parsed: setup.py is never run."""
