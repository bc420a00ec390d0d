"""Naming solution files after their puzzles, and finding the puzzles again from such names.

Names are compared as runs of words and numbers, so `Board_01.csv` matches `alice-board1-final.txt`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

Words = tuple[str, ...]

_LONGEST_PART = 50
"""In bytes, so that a name made of several parts stays under a file system's 255."""
_FOLDERS = 3
_LONGEST_KEY = 60
_SIZE = re.compile(r"[0-9]+x[0-9]+", re.IGNORECASE)


class Place(NamedTuple):
    """Where a puzzle was read from."""

    path: str
    number: int
    """Its index in the file."""
    name: str | None = None


def file_stems(places: Sequence[Place]) -> list[str]:
    """For each puzzle a safe file name without its ending. No two are alike, even where case is ignored."""
    last = _last_numbers(places)
    folders = _folders_needed(list(last))
    stems, taken = [], Counter[str]()
    for path, number, _ in places:
        parts = _parts(path)[-1 - folders[path] :]
        numbered = [f"{number:0{len(str(last[path]))}}"] if last[path] > 1 else []
        stem = "-".join([*parts, *numbered, "solution"])
        taken[stem.casefold()] += 1
        stems.append(stem if (copy := taken[stem.casefold()]) == 1 else f"{stem}-{copy}")
    return stems


class Matcher:
    """Finds the puzzles that a solution's path may name, as positions in `places`."""

    def __init__(self, places: Sequence[Place]) -> None:
        self._count = len(places)
        self._by_words: dict[Words, list[int]] = defaultdict(list)
        self._by_numbers: dict[Words, list[int]] = defaultdict(list)
        self._by_own_number: dict[str, list[int]] = defaultdict(list)
        self._sizes = [_SIZE.findall(PurePath(place.path).stem.lower()) for place in places]
        last = _last_numbers(places)
        for position, place in enumerate(places):
            for key in set(_keys(place)):
                self._by_words[key].append(position)
            numbers = _numbers(_words(_parts(place.path)[-1]))
            self._by_numbers[(*numbers, str(place.number)) if last[place.path] > 1 else numbers].append(position)
            in_name = _numbers_besides_size(PurePath(place.path).stem)[-1:]
            for number in in_name if in_name and last[place.path] == 1 else [str(place.number)]:
                self._by_own_number[number].append(position)

    def matches(self, path: PurePath) -> list[int]:
        """The longest name in the path wins, the file's own before a folder's; failing that, the same numbers."""
        own = _words(path.stem)
        words = (*_words(" ".join(path.parent.parts)), *own)
        runs = [
            (end > len(words) - len(own), end - start, words[start:end])
            for end in range(1, len(words) + 1)
            for start in range(max(0, end - _LONGEST_KEY), end)
            if words[start:end] in self._by_words and not _is_followed_by_index(words, end)
        ]
        if runs:
            best = max(runs)[:2]
            return list(dict.fromkeys(at for run in runs if run[:2] == best for at in self._by_words[run[2]]))
        if self._count == 1:
            return [0]
        return self._by_numbers.get(_numbers(own), []) if _numbers(own) else []

    def numbered_like(self, path: PurePath) -> list[int]:
        """The puzzles whose own number is in the file's name, or else in its folder's. A size must agree too."""
        numbers = _numbers_besides_size(path.stem) or _numbers_besides_size(path.parent.name)
        positions = dict.fromkeys(at for number in numbers for at in self._by_own_number.get(number, ()))
        sizes = _SIZE.findall(path.stem.lower())
        return [at for at in positions if not sizes or self._sizes[at] == sizes]


def _keys(place: Place) -> Iterator[Words]:
    parts, name = _parts(place.path), _words(place.name or "")
    for folders in range(len(parts)):
        file = _words(" ".join(parts[-1 - folders :]))
        yield (*file, str(place.number))
        if place.number == 1:
            yield file
        if name != _numbers(name):
            yield (*file, *name)
    if name != _numbers(name):
        yield name


def _is_followed_by_index(words: Words, end: int) -> bool:
    """Whether a small number follows: `board` does not name `board-7`, but it names `board-20481234`."""
    return end < len(words) and words[end].isdecimal() and len(words[end]) < 4


def _folders_needed(paths: list[str]) -> dict[str, int]:
    """How many of its folders tell each file from the others of its name."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[_words(_parts(path)[-1])].append(path)
    needed: dict[str, int] = {}
    for group in namesakes.values():
        distinct = [
            len({_words(" ".join(_parts(path)[-1 - depth :])) for path in group}) for depth in range(_FOLDERS + 1)
        ]
        needed |= dict.fromkeys(group, distinct.index(max(distinct)))
    return needed


def _last_numbers(places: Sequence[Place]) -> dict[str, int]:
    return {place.path: place.number for place in sorted(places, key=lambda place: place.number)}


def _parts(path: str) -> list[str]:
    """The nearest folders and the file's stem, with nothing in them that a shell or a file system minds."""
    whole = PurePath(path)
    folders = [safe for part in whole.parent.parts if (safe := _safe(part))]
    return [*folders[-_FOLDERS:], _safe(whole.stem) or "puzzle"]


def _safe(part: str) -> str:
    return re.sub(r"[^\w-]+", "_", part).strip("_-").encode()[:_LONGEST_PART].decode(errors="ignore")


def _words(text: str) -> Words:
    words = re.findall(r"[0-9]+|[^\W0-9_]+", text.casefold())
    return tuple(word.lstrip("0") or "0" for word in words)


def _numbers(words: Words) -> Words:
    return tuple(word for word in words if word.isdecimal())


def _numbers_besides_size(name: str) -> Words:
    return _numbers(_words(_SIZE.sub(" ", name)))
