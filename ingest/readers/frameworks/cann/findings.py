"""What has been found in a tree so far."""

from dataclasses import dataclass, field

from catalog.model.ops.definition import Entry


@dataclass
class Findings:
    entries: dict[str, Entry] = field(default_factory=dict)
    unsure: set[str] = field(default_factory=set)
    """Names that may exist although no definition was read: never ABSENT."""
    folders: dict[str, set[str]] = field(default_factory=dict)
    """The kernels that each op's folder defines."""
    warnings: list[str] = field(default_factory=list)
    unparsed: list[str] = field(default_factory=list)
    """Files that failed, and could have named any kernel."""
    _unsigned: set[str] = field(default_factory=set)

    @property
    def whole(self) -> bool:
        return not self.unparsed

    def give_up(self, name: str, path: str, cause: str) -> None:
        if name not in self.unsure:
            self.unsure.add(name)
            self.warnings.append(f"{path}: {name} is unknown: {cause}.")

    def give_up_signature(self, name: str, path: str, cause: str) -> None:
        if name not in self._unsigned:
            self._unsigned.add(name)
            self.warnings.append(f"{path}: the signature of {name} is unknown: {cause}.")

    def give_up_file(self, path: str, cause: str) -> None:
        self.unparsed.append(path)
        self.warnings.append(f"{path} was not read, so its kernels are unknown: {cause}.")
