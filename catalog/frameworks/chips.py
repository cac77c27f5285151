"""Ascend chips: one name for each, however a source or a person writes it."""

import re
from functools import lru_cache

_RENAMED = {"ascend910_95": "ascend950", "mc62cm12a": "mc62"}
# The first to match counts: the small A2 products have another chip than the servers and cards.
_PRODUCTS = {
    r"atlas(200isoca1|300(iduo|ipro|v)|inference|推理)": "ascend310p",
    r"atlas(200i|500a2)": "ascend310b",
    r"(atlas(\d+[a-z]?)?)?a2(?!\d)": "ascend910b",
    r"(atlas(\d+[a-z]?)?)?a3(?!\d)": "ascend910_93",
    r"(atlas)?a5(?!\d)": "ascend950",
    r"atlas(training|训练)": "ascend910",
}
_DEVICES = {
    r"910b\d[\w-]*|910b2c": "ascend910b",
    r"910_?93\d*|910c": "ascend910_93",
    r"910_?95\w*|950\w*": "ascend950",
    r"910(a|pro[ab]|premiuma)?": "ascend910",
    r"310p\d?": "ascend310p",
    r"310b\d?": "ascend310b",
}
CHIP_IN_TEXT = re.compile(
    r"(?i)\b(?:ascend ?)?(?:910[a-c_]\w*|310[pb]\d?)\b|\bascend ?950\w*|Atlas A[23]"
)
PRODUCT_NAMES = {
    "ascend910b": "Atlas A2",
    "ascend910_93": "Atlas A3",
    "ascend910": "Atlas training series",
    "ascend310p": "Atlas inference series",
}
CHIPS = (*dict.fromkeys(_PRODUCTS.values()), "ascend310", "kirin9030", "kirinx90", "mc62")


def is_chip(text: str) -> bool:
    return target_key(text) in _DEVICES.values()


def current_name(target: str) -> str:
    """For a target from a source: a chip's new name is no change."""
    return _RENAMED.get(target, target)


@lru_cache(maxsize=256)
def target_key(text: str) -> str:
    """The same for `910b`, `Ascend910B1`, `Atlas A2` and `ascend910b`; and for `CPU` and `cpu`."""
    plain = "".join(text.split()).lower()
    for product, chip in _PRODUCTS.items():
        if re.match(product, plain):
            return chip
    number = plain.removeprefix("ascend")
    for device, chip in _DEVICES.items():
        if re.fullmatch(device, number):
            return chip
    return current_name(f"ascend{number}" if number[:1].isdigit() else plain)
