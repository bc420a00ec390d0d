"""Recognises files that are plainly not puzzles. Each `judge_` function says what a file is instead, or gives None."""

import re
from pathlib import PurePath

from puzzlemill.core.puzzle.text import CHUNK_BYTES, Text
from puzzlemill.reading.detection import MIN_FIT, advised_format
from puzzlemill.reading.known_formats import all_formats, is_solution
from puzzlemill.reading.lines import words_in

_NAMES = {
    "hidden": r"\..*|__MACOSX|__pycache__|~\$.*|.*~",
    "documentation": r"(readme|licen[cs]e|copying|changelog)(\..*)?",
    "source code": r"makefile|dockerfile|.*\.(py[ci]?|ipynb|[ch](pp)?|cc|cs|java|kt|scala|[jt]sx?|go|rs|rb|hs|sh|bat)",
    "a settings file": r"requirements.*\.txt|.*\.(toml|ini|cfg|lock|ya?ml)",
    "a document or a picture": r".*\.(html?|css|tex|pdf|svg|png|jpe?g|gif|bmp|ico|docx?|pptx?|odt)",
    "a sound or a film": r".*\.(wav|mp[34]|ogg|flac|midi?|avi|mov|webm)",
    "a build file": r"cmake.*\.txt|.*\.(cmake|make|gradle|iml|sln|vcxproj|o|obj|class|jar|whl|exe|dll|so)",
}
_UNPRINTABLE = re.compile(r"[\x01-\x08\x0e-\x1f\ufffd]")


def judge_name(path: str) -> str | None:
    """What the name alone gives away."""
    name = PurePath(path).name
    return next((kind for kind, names in _NAMES.items() if re.fullmatch(names, name, re.IGNORECASE | re.DOTALL)), None)


def is_puzzle(text: Text) -> bool:
    """Whether some format fits, even if the puzzle is damaged."""
    return any(format.fit(text.head) > MIN_FIT for format in all_formats())


def is_binary(text: Text) -> bool:
    content = "\n".join(line.text for line in text.head).strip()
    return len(_UNPRINTABLE.findall(content)) > len(content) / 50


def judge_content(text: Text) -> str | None:
    """What the content gives away. A puzzle that only the options rule out is still a puzzle."""
    if is_puzzle(text):
        return None
    content = "\n".join(line.text for line in text.head).strip()
    if not content and text.size <= CHUNK_BYTES:
        return "empty"
    if is_binary(text):
        return "not text"
    if is_solution(content):
        return "a solution"
    if sum(map(len, words_in(content))) > 0.4 * len("".join(content.split())) and not advised_format(text):
        return "text without a board"
    return None
