"""What a package is: its name, its version and its requirements."""

import re
from typing import NamedTuple

from packaging.metadata import parse_email

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput
from catalog.model.releases.versions import project_name, release_name
from ingest.sources.packaging import requirements
from ingest.sources.packaging.files import Packaging, table, texts

_NAME = re.compile(r"\s*[\w.+!-]{1,200}\s*")
_EGG_INFO = re.compile(r"([^/]+/)?[^/]+\.egg-info/(PKG-INFO|top_level\.txt)")


class Metadata(NamedTuple):
    """None is what is not stated."""

    project: str | None = None
    release: str | None = None
    requires: tuple[str, ...] | None = None
    shipped: frozenset[str] = frozenset()
    """Top-level packages and modules that are named as part of the build."""
    builds_python: bool = False
    extensions: frozenset[str] = frozenset()
    """The modules that it compiles, by dotted name."""
    description: str = ""
    requires_python: str | None = None

    def or_else(self, other: "Metadata") -> "Metadata":
        return Metadata(
            self.project or other.project,
            self.release or other.release,
            other.requires if self.requires is None else self.requires,
            self.shipped | other.shipped,
            self.builds_python or other.builds_python,
            self.extensions | other.extensions,
            self.description or other.description,
            other.requires_python if self.requires_python is None else self.requires_python,
        )

    def names(self, source: str) -> tuple[str, str]:
        """The project and the release, normalised."""
        if not self.project or not self.release:
            flags = {"--project": self.project, "--release": self.release}
            lacking = " and ".join(flag for flag, value in flags.items() if not value)
            raise BadInput(f"{source} has no metadata that says what it is; give {lacking}")
        return project_name(self.project), release_name(self.release)


def of_wheel(data: bytes) -> Metadata:
    """From a METADATA file, which is final: no requirement means none."""
    stated = _core_metadata(data)
    return stated._replace(requires=stated.requires or ())


def of_checkout(packaging: Packaging) -> Metadata:
    """Where files disagree, the one that a build would believe."""
    found = Metadata(requires=_requires(packaging), requires_python=requirements.python(packaging))
    if (data := packaging.read("PKG-INFO")) is not None:
        found = _core_metadata(data).or_else(found)
    # A pyproject.toml or a setup.cfg may hold only a linter's settings.
    for keys in ("project", "tool.poetry", "build-system"):
        if stated := table(packaging.toml(keys)):
            found = found.or_else(_stated(stated.get("name"), stated.get("version")))
    if (section := packaging.setup_cfg.get("metadata")) is not None:
        found = found.or_else(_stated(section.get("name"), section.get("version")))
    shipped, extensions = [], texts(packaging.toml("tool.maturin.module-name"))
    if "setup.py" in packaging.paths:
        # Its version is too often reworked by the build to be trusted.
        script = packaging.setup_py
        found = found.or_else(_stated(script.argument("name"), None))
        shipped += texts(script.argument("packages")) + texts(script.argument("py_modules"))
        extensions += script.extensions()
    for path in sorted(filter(_EGG_INFO.fullmatch, packaging.paths)):
        data = packaging.read(path) or b""
        if path.endswith("PKG-INFO"):
            found = found.or_else(_core_metadata(data))
        else:
            shipped += decoded(data, "replace").split()
    top_level = frozenset(each.partition(".")[0] for each in shipped)
    return found._replace(shipped=top_level, extensions=frozenset(extensions))


def _requires(packaging: Packaging) -> tuple[str, ...] | None:
    """None unless all of them are known, and each can be written as in a wheel."""
    lines = requirements.of_package(packaging)
    if lines is None:
        return () if table(packaging.toml("project")) else None
    # Poetry's tables may hold conditions, which the lines leave out.
    conditions = any(map(table, table(packaging.toml("tool.poetry.dependencies")).values()))
    several = any(each.variant and (conditions or each.variant != "0.0") for each in lines)
    if several or any(each.problem or each.is_constraint for each in lines):
        return None
    return tuple(each.text for each in lines if each.text)


def _stated(project: object, release: object) -> Metadata:
    """Drops what cannot be a name, such as the `attr: demo.VERSION` that a build resolves."""

    def usable(value: object) -> str | None:
        return value.strip() if isinstance(value, str) and _NAME.fullmatch(value) else None

    return Metadata(usable(project), usable(release), builds_python=True)


def _core_metadata(data: bytes) -> Metadata:
    fields, _ = parse_email(data)
    requires = fields.get("requires_dist")
    stated = _stated(fields.get("name"), fields.get("version"))
    return stated._replace(
        requires=None if requires is None else tuple(requires),
        description=fields.get("description", ""),
        requires_python=fields.get("requires_python", ""),
    )
