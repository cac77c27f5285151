"""Does this use work on that release, and what replaces it? `check` and `explain` both ask here.

Start at `compatibility.Compatibility.outcome` and `replacements.replacement`.
"""
