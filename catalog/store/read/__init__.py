"""The statements that answer questions."""
