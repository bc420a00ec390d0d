"""Help with a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggestion(word: str, names: Iterable[str]) -> str:
    """The end of an error message, `; did you mean astar?`, or nothing if no name is like the word."""
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(word.lower(), by_lower_case, 1)
    return f"; did you mean {by_lower_case[close[0]]}?" if close else ""
