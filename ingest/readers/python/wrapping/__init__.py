"""What decorators, metaclasses and `__init_subclass__` make of a signature.

Each is followed through its own source with a symbol for what it decorates, and its result is
then called with symbols for the caller's arguments. Nothing is run.
"""
