"""A class's bases in other packages."""

from collections.abc import Sequence

from catalog.model.ops.definition import CLASS_KINDS, Definition
from catalog.model.ops.paths import parts


def foreign_bases(
    owner: Definition, ancestors: Sequence[Definition | None], name: str
) -> list[str]:
    """Return the bases in other packages, if only those can give the class such a member."""
    if owner.kind not in CLASS_KINDS or (owner.file or "").endswith(".pyi"):
        return []
    line = [owner, *ancestors]
    if any(each is None or name in each.names for each in line):
        return []
    outside = [base for each in line if each for base in each.bases or () if base not in owner.mro]
    # With a compiled base of the same package, a method may have moved there.
    package = parts(owner.defined_at)[0]
    return [] if any(parts(base)[0] == package for base in outside) else outside
