"""Which files of a tree may speak of kernels, by their paths alone."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_TABLE = re.compile(r"aic-(\w+)-ops-info(?:-[\w-]+)?\.json$", re.IGNORECASE)
_NOT_RELEASED = re.compile(
    r"(?:^|/)(?:experimental|examples?|samples?|tests?|ut|stubs?|third_party|(?:\w+_)?templates?)/",
    re.IGNORECASE,
)
_SIGN = re.compile(
    r"ops-info|(?:^|/)(?:op_host/|aclnnop/|op_api/(?:include/)?acl|docs/aclnn\w)|_def\.cpp$"
)
_AI_CPU_TABLE = re.compile(r"op_kernel_aicpu/[^/]+\.json$|aicpu_kernel\.json$")
_PAGE = re.compile(r"(?:^|/)acl(?:nn)?[A-Z][^/]*\.md$")
_NAME_LIST = re.compile(r"(?:^|/)(?:op_api_list\.md|ascendc_config\.json|binary_config/\w+\.ini)$")
_BUILD_FILE = "op_kernel/CMakeLists.txt"
_IN_API = re.compile(r"(?:^|/)(?:op_api/|aclnn[^/]*$)")
_DEVICE_CODE = re.compile(r"(?:^|/)(?:op_kernel|op_impl)/")
_INNER_FOLDER = re.compile(r"(?:^|/)(?:op_host|op_api|op_kernel\w*|op_graph|docs)/.*|/?[^/]*$")
_BUILT_IN = "built-in/op_impl/"
_SOURCES = (".cpp", ".cc", ".cxx")
_READ = (*_SOURCES, ".h", ".json", ".md", ".ini", _BUILD_FILE)


class KernelFiles(NamedTuple):
    tables: list[str]
    ai_cpu_tables: list[str]
    host_sources: list[str]
    """Any of them may register a kernel."""
    api_sources: list[str]
    headers: list[str]
    pages: list[str]
    graph_headers: list[str]
    name_lists: list[str]
    build_files: list[str]
    """Each op's own, which may name the chips that it is built for."""


def shows_kernels(paths: Iterable[str]) -> bool:
    return any(_SIGN.search(path) and is_released(path) for path in paths)


def layout_of(paths: Iterable[str]) -> KernelFiles:
    found = KernelFiles(*([] for _ in KernelFiles._fields))
    for path in _without_vendors(sorted(paths)):
        if not path.endswith(_READ) or not is_released(path):
            continue
        name, in_api = path.rpartition("/")[2], _IN_API.search(path)
        if chip_of_table(name):
            found.tables.append(path)
        elif _AI_CPU_TABLE.search(path):
            found.ai_cpu_tables.append(path)
        elif _PAGE.search(path):
            found.pages.append(path)
        elif name.endswith(_SOURCES) and not _DEVICE_CODE.search(path):
            (found.api_sources if in_api else found.host_sources).append(path)
        elif name.endswith(".h") and in_api:
            (found.headers if name.startswith("acl") else found.api_sources).append(path)
        elif name.endswith(".h") and "op_graph/" in path and "proto" in name:
            found.graph_headers.append(path)
        elif _NAME_LIST.search(path):
            found.name_lists.append(path)
        elif path.endswith(_BUILD_FILE):
            found.build_files.append(path)
    return found


def _without_vendors(paths: list[str]) -> list[str]:
    """In a toolkit, `vendors/` beside `built-in/` holds other projects' kernels."""
    roots = {path.partition(_BUILT_IN)[0] for path in paths if _BUILT_IN in path}
    vendors = tuple(f"{root}vendors/" for root in roots)
    return [path for path in paths if not path.startswith(vendors)]


def is_released(path: str) -> bool:
    return not _NOT_RELEASED.search(path)


def chip_of_table(path: str) -> str | None:
    """None for a file that is no ops-info table."""
    found = _TABLE.search(path)
    return found[1].lower() if found else None


def op_folder(path: str) -> str:
    """`norm/rms_norm` of `norm/rms_norm/op_host/op_api/rms_norm.cpp`."""
    return _INNER_FOLDER.sub("", path, count=1)


def is_for_ai_cpu(path: str) -> bool:
    return "op_kernel_aicpu/" in path or path.endswith("_aicpu_def.cpp")
