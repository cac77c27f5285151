"""Will this code run on that release?

`code` reads it, `meaning` finds its uses of a framework, `guards` tells which of them run on a
release, and `findings` asks `compat` about those. `checking.check` puts these together.
"""
