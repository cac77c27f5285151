"""The names that a module supplies on demand: by `__getattr__`, or by replacing itself."""
