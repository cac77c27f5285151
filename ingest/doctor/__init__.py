"""Which of an environment's packages do not fit each other.

Each file that imports another package is scanned alone. Only the packages that those files use are
read, and only the files with a use that would fail have their guards evaluated. The import graph
then tells when each failure comes.
"""
