"""Offering the tools: each reads one view of the catalog, and answers in a few lines."""

import inspect
from collections.abc import Callable, Iterable
from importlib.metadata import version
from itertools import accumulate
from textwrap import shorten
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from catalog.mcp.tools import TOOLS
from catalog.model.errors import OpcatError
from catalog.model.text import counted, printable
from catalog.query.catalog import Catalog

LONGEST_ANSWER = 6000
_LONGEST_LINE = 1000
_INSTRUCTIONS = (
    "A catalog of which releases of ML frameworks have which names, parameters and dtypes. Use "
    "`check` on code that you write, with the installed release, and `explain` on an error. "
    '"Unknown" and "not checked" do not mean that something works, or that it fails.'
)
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)


def create_server(catalog: Catalog) -> MCPServer:
    server = MCPServer(
        "opcat", instructions=_INSTRUCTIONS, version=version("opcat"), log_level="WARNING"
    )
    for tool in TOOLS:
        server.add_tool(_on(catalog, tool), annotations=_READ_ONLY, structured_output=False)
    return server


def _on(catalog: Catalog, tool: Callable[..., Iterable[str]]) -> Callable[..., str]:
    """Return the tool without its first parameter, the view."""

    def run(**arguments: Any) -> str:
        try:
            with catalog.session() as session:
                return _short(tool(session.view(), **arguments))
        except OpcatError as error:
            raise ToolError(_short(str(error).split("\n"))) from None

    _, *parameters = inspect.signature(tool).parameters.values()
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__name__, run.__doc__ = tool.__name__, tool.__doc__
    return run


def _short(answer: Iterable[str]) -> str:
    """Return the lines that fit. Past the limit the last ones stay too, since they sum up."""
    lines = [
        shorten(line, _LONGEST_LINE, placeholder=" …") if len(line) > _LONGEST_LINE else line
        for line in map(printable, answer)
    ]
    if _fitting(lines, LONGEST_ANSWER) == len(lines):
        return "\n".join(lines)
    head = _fitting(lines, LONGEST_ANSWER * 3 // 4)
    tail = len(lines) - _fitting(lines[::-1], LONGEST_ANSWER // 4)
    gap = f"[{counted(tail - head, 'line')} left out; ask a narrower question to see them]"
    return "\n".join([*lines[:head], gap, *lines[tail:]])


def _fitting(lines: list[str], room: int) -> int:
    return sum(total <= room for total in accumulate(len(line) + 1 for line in lines))
