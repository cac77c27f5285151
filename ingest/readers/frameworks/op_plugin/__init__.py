"""op-plugin's files."""
