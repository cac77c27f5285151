"""Ascend chips: one name for each, however a source or a person writes it."""

import re

_RENAMED = {"ascend910_95": "ascend950", "mc62cm12a": "mc62"}
_PRODUCTS = {
    "atlasa2": "ascend910b",
    "atlasa3": "ascend910_93",
    "atlastraining": "ascend910",
    "atlasinference": "ascend310p",
    "atlas200i": "ascend310b",
}
_DEVICES = {
    r"910b\d[\w-]*|910b2c": "ascend910b",
    r"910_?93\d*|910c": "ascend910_93",
    r"910_?95\w*|950\w*": "ascend950",
    r"910(a|pro[ab]|premiuma)?": "ascend910",
    r"310p\d?": "ascend310p",
    r"310b\d?": "ascend310b",
}
PRODUCT_NAMES = {
    "ascend910b": "Atlas A2",
    "ascend910_93": "Atlas A3",
    "ascend910": "Atlas training series",
    "ascend310p": "Atlas inference series",
}


def current_name(target: str) -> str:
    """For a target from a source: a chip's new name is no change."""
    return _RENAMED.get(target, target)


def target_key(text: str) -> str:
    """The same for `910b`, `Ascend910B1`, `Atlas A2` and `ascend910b`; and for `CPU` and `cpu`."""
    if text.strip() == "Ascend910B":  # With no digit, that device is of the first generation.
        return "ascend910"
    plain = "".join(text.split()).lower()
    for product, chip in _PRODUCTS.items():
        if plain.startswith(product):
            return chip
    if plain in ("a2", "a3"):
        return _PRODUCTS[f"atlas{plain}"]
    number = plain.removeprefix("ascend")
    for device, chip in _DEVICES.items():
        if re.fullmatch(device, number):
            return chip
    return current_name(f"ascend{number}" if number[:1].isdigit() else plain)
