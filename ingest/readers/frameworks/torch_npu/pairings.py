"""The table in torch-npu's description of the releases of CANN and PyTorch that go with each."""

import re
from collections.abc import Iterator

from catalog.frameworks import cann, op_plugin, pytorch, torch_npu
from catalog.model.releases.coverage import Coverage
from catalog.model.releases.snapshot import Pairings
from ingest.readers.reader import Reading
from ingest.readers.tree import Tree, TreeReader

READER_VERSION = 1
_OWN = torch_npu.FRAMEWORK.project
_PLUGIN = op_plugin.FRAMEWORK.project
# The first to match a heading counts: "PyTorch Extension" is torch-npu.
_COLUMNS = {
    _PLUGIN: "branch|分支",
    _OWN: "extension|torch.?npu|插件|adapter",
    cann.FRAMEWORK.project: "cann",
    pytorch.FRAMEWORK.project: "pytorch",
}
_VERSION = re.compile(r"\d++(?:\.?[A-Za-z]*+\d++|\.\d++){1,6}", re.ASCII)
_TABLE = re.compile(r"(?m)(?:^[ \t]*+\|.*+\n?)++")


def read_pairings(description: str) -> Pairings:
    found: Pairings = {}
    for table in _TABLE.findall("\n".join(description.splitlines())):
        for row in _rows(table):
            if (own := row.pop(_OWN, None)) and row:
                found.setdefault(own, row)
    return found


def _rows(table: str) -> Iterator[dict[str, str]]:
    """Yield each row's versions by project. An empty cell repeats the one above."""
    heading, *rows = (line.strip()[1:].split("|") for line in table.splitlines())
    projects = [
        next((name for name, words in _COLUMNS.items() if re.search(words, cell.lower())), None)
        for cell in heading
    ]
    cells: dict[str, str] = {}
    for row in rows:
        cells |= {p: cell for p, cell in zip(projects, row, strict=False) if p and cell.strip()}
        # A branch, `v2.8.0-7.3.0`, ends in op-plugin's release.
        texts = cells | {_PLUGIN: cells.get(_PLUGIN, "").partition("-")[2]}
        yield {name: found[0] for name, text in texts.items() if (found := _VERSION.search(text))}


def _read(tree: Tree, _: Reading) -> Reading | None:
    if tree.project != _OWN:
        return None
    return Reading({}, Coverage({}), pairings=read_pairings(tree.description))


READER = TreeReader("pairings", READER_VERSION, lambda _: (), _read)
