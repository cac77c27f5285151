"""What a source says of something that is on its way out."""

from catalog.model.value import Value


class Deprecation(Value, frozen=True):
    message: str | None = None
    """The source's own words."""
    replacement: str | None = None
    """The path, or for a parameter the name, that the source says to use instead."""
    alternatives: tuple[str, ...] = ()
    """Further replacements, where the source names several. Which one fits depends on the use."""
    renamed: bool = False
    """Of a parameter: the source shows that its value means the same to its replacement."""

    @property
    def replacements(self) -> tuple[str, ...]:
        return (self.replacement, *self.alternatives) if self.replacement else ()
