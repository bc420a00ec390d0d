"""Users' text in files that a spreadsheet may open."""

from puzzlemill.wording import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_text(text: str) -> str:
    """The text with escapes for control characters, and an apostrophe before what could be taken for a formula."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
