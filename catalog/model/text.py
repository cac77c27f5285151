"""Keeping text from a source harmless where it is shown."""


def printable(text: str) -> str:
    """One line, with control and direction characters spelled out as escapes."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
