"""The catalog's questions as tools for a coding assistant, by the Model Context Protocol."""
