"""A tree's kernels, from its tables and its C++ together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from catalog.model.ops.definition import Entry
from ingest.readers.cpp.syntax import source_text
from ingest.readers.cpp.values import Unfollowable
from ingest.readers.frameworks.cann.findings import Findings
from ingest.readers.frameworks.cann.kernels import op_defs, ops_info
from ingest.readers.frameworks.cann.kernels.forms import AI_CPU, KernelForm, kernel
from ingest.readers.frameworks.cann.kernels.includes import included_texts
from ingest.readers.frameworks.cann.kernels.op_def_api import Config
from ingest.readers.frameworks.cann.layout import (
    KernelFiles,
    chip_of_table,
    is_for_ai_cpu,
    op_folder,
)
from ingest.readers.tree import FilesInMemory, Tree

_MAY_REGISTER = re.compile(r"OP_ADD\b|REGISTER_OP_AICORE_CONFIG|(?i:op_?def)")


class _Statement(NamedTuple):
    """What one file says of one kernel. `forms` is why not, where it could not be read."""

    name: str
    path: str
    forms: Mapping[str | None, KernelForm | None] | str
    unnamed_chip: str | None = None


def find_kernels(tree: Tree, layout: KernelFiles, findings: Findings) -> None:
    tabled = list(_from_tables(tree, layout, findings))
    built = {each.name for each in tabled}
    # A table is what was built, so the C++ beside it cannot overrule it.
    written = [each for each in _from_sources(tree, layout) if each.name not in built]
    by_name: dict[str, list[_Statement]] = defaultdict(list)
    for each in (*tabled, *written, *_from_ai_cpu_tables(tree, layout, findings)):
        by_name[each.name].append(each)
        findings.folders.setdefault(op_folder(each.path), set()).add(each.name)
    for name, statements in by_name.items():
        forms = _agreed(statements, findings)
        if name in findings.unsure:
            continue
        _, file, _, unnamed_chip = min(statements, key=lambda each: AI_CPU in each.forms)
        found = kernel(name, file, forms)
        if unnamed_chip:
            findings.warnings.append(f"{file}: one chip of {name} is unknown: {unnamed_chip}.")
        if unnamed_chip or not findings.whole:
            found = found.changed(unsupported=())  # It may have further chips.
        findings.entries[name] = Entry(found)


def _agreed(
    statements: list[_Statement], findings: Findings
) -> dict[str | None, KernelForm | None]:
    forms: dict[str | None, KernelForm | None] = {}
    files: dict[str | None, str] = {}
    for name, path, stated, _ in statements:
        if isinstance(stated, str):
            findings.give_up(name, path, stated)
        elif other := next((files[c] for c in stated if forms.get(c, stated[c]) != stated[c]), ""):
            findings.give_up(name, path, f"{other} defines it in another way")
        else:
            forms |= stated
            files |= dict.fromkeys(stated, path)
    return forms


def _from_tables(tree: Tree, layout: KernelFiles, findings: Findings) -> Iterator[_Statement]:
    for path, table in tree.parsed(layout.tables, ops_info.read_table).items():
        chip = chip_of_table(path)
        if table.failure:
            findings.give_up_file(path, table.failure)
        yield from (_Statement(name, path, {chip: form}) for name, form in table.forms.items())
        for name, cause in table.unread.items():
            if name in table.forms:
                findings.give_up_signature(name, path, cause)
            else:
                yield _Statement(name, path, cause)


def _from_ai_cpu_tables(
    tree: Tree, layout: KernelFiles, findings: Findings
) -> Iterator[_Statement]:
    for path, names in tree.parsed(layout.ai_cpu_tables, ops_info.read_ai_cpu_table).items():
        if isinstance(names, str):
            findings.give_up_file(path, names)
        else:
            yield from (_Statement(name, path, {AI_CPU: None}) for name in names)


def _from_sources(tree: Tree, layout: KernelFiles) -> Iterator[_Statement]:
    parsed = tree.parsed(layout.host_sources, _registering_text)
    texts = {path: text for path, text in parsed.items() if text}
    for path in list(filter(is_for_ai_cpu, texts)):
        # The AI CPU's classes leave out the attributes, and their lists are not combinations.
        names = op_defs.added_names(texts.pop(path))
        yield from (_Statement(name, path, {AI_CPU: None}) for name in names)
    whole = {
        path: f"{included}{op_defs.END_OF_INCLUDES}{texts[path]}".encode()
        for path, included in included_texts(tree, texts).items()
    }
    # As a tree of their own, so that a file is followed again only if it or an include changed.
    units = Tree(tree.project, FilesInMemory(whole), {}, tree.workspace)
    registered = units.parsed(texts, op_defs.read_op_defs)
    configs: dict[str, dict[str, Config]] = defaultdict(dict)
    for each in registered.values():
        for name, by_chip in each.configs.items():
            configs[name] |= by_chip
    for path, each in registered.items():
        yield from (_Statement(name, path, cause) for name, cause in each.unread.items())
        for name, found in each.classes.items():
            try:
                yield _Statement(
                    name, path, op_defs.forms_of(found, configs[name]), found.unnamed_chip
                )
            except Unfollowable as error:
                yield _Statement(name, path, str(error))


def _registering_text(data: bytes) -> str | None:
    text = source_text(data)
    return text if _MAY_REGISTER.search(text) else None
