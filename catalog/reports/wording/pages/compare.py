"""A comparison's page in words. Its entries are the changelog's own."""


def no_changes(filtered: bool) -> str:
    if filtered:
        return "No changes pass these filters."
    return "No changes were found in what both releases' sources cover."
