"""What a source says of something that is on its way out."""

from catalog.model.value import Value


class Deprecation(Value, frozen=True):
    message: str | None = None
    """The source's own words."""
    replacement: str | None = None
    """The path, or for a parameter the name, that the source says to use instead."""
