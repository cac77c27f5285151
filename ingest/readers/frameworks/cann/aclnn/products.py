"""The products that CANN's docs name, and their chips."""

import re

# The first to match a name, once its spaces are gone, names its chip.
_PRODUCTS = {
    "ascend310b": "atlas200i",
    "ascend310": "atlas200/300/500",
    "ascend910_93": "atlasa3",
    "ascend910b": "atlasa2",
    "ascend310p": "atlas(推理|inference)",
    "ascend910": "atlas(训练|training)",
    "ascend950": "(ascend|昇腾)950",
    "ascend910_95": "910_95",
    "kirinx90": "kirinx90",
    "kirin9030": "kirin9030",
}


def chip_named(text: str) -> str | None:
    plain = "".join(text.split()).lower()
    return next((chip for chip, words in _PRODUCTS.items() if re.search(words, plain)), None)


def chips_named(text: str) -> tuple[str, ...]:
    """Return the chip of each `<term>` that names a known product."""
    return tuple(filter(None, map(chip_named, text.split("</term>"))))
