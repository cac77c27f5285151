"""A comparison's page in words. Its entries are the changelog's own."""


def no_changes(filtered: bool) -> str:
    if filtered:
        return "No changes pass these filters."
    return "No changes were found in what both releases' sources cover."


def section_size(on_page: int, whole: int) -> str:
    return f"{whole:,}" if on_page == whole else f"{whole:,}, with {on_page:,} on this page"
