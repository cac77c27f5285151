"""The readers of what a wheel installs: its Python API and its operator schemas."""

from catalog.model.releases.coverage import Coverage
from ingest.readers.frameworks import packages as python
from ingest.readers.frameworks.pytorch import operators as schemas
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree, TreeReader

_WORTH_A_LINKER = 1_000_000
"""In bytes of source."""


def _is_module_file(path: str) -> bool:
    return path.endswith((".py", ".pyi", ".so", ".pyd"))


def _module_files(tree: Tree) -> list[str]:
    return [place for path, place in tree.installed.items() if _is_module_file(path)]


def _start_python(tree: Tree) -> None:
    files, summariser = tree.read_installed(_is_module_file), tree.workspace.tool(python.Summariser)
    python.prefetch(tree.project, files, summariser)
    if tree.linkers and sum(map(len, files.values())) >= _WORTH_A_LINKER:
        operators = _read_schemas(tree, python.NO_OPERATORS)
        found = operators or python.NO_OPERATORS
        api = python.start_reading(tree.project, files, summariser, found, tree.linkers)
        tree.started["schemas"] = lambda: operators
        tree.started["python"] = lambda: _with_unseen_operators(api(), found)


def _read_python(tree: Tree, found: Reading) -> Reading | None:
    files = tree.read_installed(_is_module_file)
    if not files:
        return None
    summariser = tree.workspace.tool(python.Summariser)
    api = python.read_python(tree.project, files, summariser, tree.progress, found)
    return _with_unseen_operators(api, found)


def _with_unseen_operators(api: Reading, found: Reading) -> Reading:
    # Without a schema file the operators are compiled in, unseen, rather than absent.
    unseen = {each: False for each in schemas.NAMESPACES if each not in found.coverage.rules}
    return api._replace(coverage=Coverage({**api.coverage.rules, **unseen}, api.coverage.unsought))


def _schema_files(tree: Tree) -> list[str]:
    return [place for path, place in tree.installed.items() if schemas.is_schema_file(path)]


def _read_schemas(tree: Tree, found: Reading) -> Reading | None:
    return schemas.read_schemas(tree.read_installed(schemas.is_schema_file))


SCHEMA_READERS = (TreeReader("schemas", schemas.READER_VERSION, _schema_files, _read_schemas),)
# Schemas first: the summariser's workers are parsing the Python meanwhile.
TREE_READERS = (
    *SCHEMA_READERS,
    TreeReader("python", python.READER_VERSION, _module_files, _read_python, _start_python),
)
FILE_READERS = (schemas.READER,)
