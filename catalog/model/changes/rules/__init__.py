"""How much a difference matters: one module for each kind of op."""
