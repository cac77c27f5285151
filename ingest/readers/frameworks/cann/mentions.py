"""Names that a repository shows to exist without defining them.

CANN's repositories open up a few kernels with each release, and the rest ship in a closed package.
So a name that they mention is not ABSENT, and its first definition there is no addition.
"""

import re

from catalog.model.decoding import decoded
from ingest.readers.cpp.syntax import source_text

_IN_CPP = re.compile(r"\b(?:OP_TYPE_REGISTER|REG_OP)\s*+\(\s*+(\w{1,200})\s*+\)", re.ASCII)
_IN_LIST = re.compile(
    r"""(?: "name"\s*+:\s*+" | \[(?=aclnn) | ^[ \t]*+(?=[A-Z]\w*+[ \t]*+(?:=|\r?$)) )(\w{1,200})""",
    re.ASCII | re.MULTILINE | re.VERBOSE,
)


def mentioned_in(cpp: str) -> frozenset[str]:
    return frozenset(_IN_CPP.findall(cpp))


def read_graph_header(data: bytes) -> frozenset[str]:
    return mentioned_in(source_text(data))


def read_name_list(data: bytes) -> frozenset[str]:
    """Build settings in JSON or INI, or the docs' index of aclnn functions."""
    return frozenset(_IN_LIST.findall(decoded(data, "replace")))
