"""A whole package, from a wheel or a folder: its Python API and its operator schemas together."""

from collections.abc import Callable
from typing import NamedTuple

from catalog.model.errors import BadInput
from catalog.model.releases.coverage import Coverage
from ingest.readers import python
from ingest.readers.reader import PackageFiles, Reading
from ingest.readers.schemas import reading as schemas


class PackageReader(NamedTuple):
    name: str
    version: int
    wants: Callable[[str], bool]


def is_module_file(path: str) -> bool:
    return path.endswith((".py", ".pyi", ".so", ".pyd"))


# A sum rises whenever either reader's version does.
WHOLE = PackageReader(
    "package",
    python.READER_VERSION + schemas.READER_VERSION,
    lambda path: is_module_file(path) or schemas.is_schema_file(path),
)
SCHEMAS_ONLY = PackageReader("package-schemas", schemas.READER_VERSION, schemas.is_schema_file)


def read_package(
    project: str,
    files: PackageFiles,
    summariser: python.Summariser,
    progress: Callable[[int, int], None] | None = None,
) -> Reading:
    # Schemas first: the summariser's workers are parsing the Python meanwhile.
    operators = schemas.read_schemas(files) or Reading({}, Coverage({}))
    api = python.read_python(project, module_files(files), summariser, progress)
    # Without a schema file the operators are compiled in, unseen, rather than absent.
    unseen = dict.fromkeys(schemas.NAMESPACES, False)
    return Reading(
        api.entries | operators.entries,
        Coverage({**api.coverage.rules, **unseen, **operators.coverage.rules}),
        api.warnings + operators.warnings,
    )


def read_schemas_only(files: PackageFiles) -> Reading | None:
    """None if the package has no schema file."""
    reading = schemas.read_schemas(files)
    if reading and not reading.entries:
        raise BadInput(" ".join(reading.warnings))
    return reading


def module_files(files: PackageFiles) -> PackageFiles:
    return {path: data for path, data in files.items() if is_module_file(path)}
