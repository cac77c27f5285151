"""What a source says of something that is on its way out."""

from collections.abc import Sequence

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
    indirect: bool = False
    """It is stated away from the op, as in a helper's warning, or in a message that is computed."""
    refused: bool = False
    """Of a removal: the module refuses the name, so it cannot even be imported."""

    @classmethod
    def naming(cls, message: str | None, replacements: Sequence[str]) -> "Deprecation":
        return cls(message, next(iter(replacements), None), tuple(replacements[1:]))

    @property
    def replacements(self) -> tuple[str, ...]:
        return (self.replacement, *self.alternatives) if self.replacement else ()
