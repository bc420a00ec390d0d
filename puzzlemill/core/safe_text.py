"""Users' text, made harmless for a terminal, a spreadsheet or a database."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """The text with its control characters written as escapes, so that it can't steer a terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def storable(text: str) -> str:
    """The text with escapes for what no database takes: NUL, and bytes that were not UTF-8."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def as_text(text: str) -> str:
    """The text with escapes for control characters, and an apostrophe before what could be taken for a formula."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
