"""Checking a folder of solutions, perhaps with a subfolder for each student, against a set of puzzles."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Literal, TypedDict

from puzzlemill.core.errors import InputError
from puzzlemill.core.safe_text import storable
from puzzlemill.core.text import Text
from puzzlemill.reading import Skipped, Source
from puzzlemill.reading.other_files import is_puzzle, judge_content, judge_name
from puzzlemill.reading.paths import File, find_files
from puzzlemill.solutions.file_names import Matcher, Place
from puzzlemill.solutions.solution_files import Replay, open_text, replay

Outcome = Literal["correct", "wrong", "unreadable", "unmatched", "missing"]
_NOT_SOLUTIONS = ("not text", "text without a board")


class Mark(TypedDict):
    """The public record of one solution file, or of its absence."""

    student: str | None
    source: str | None
    index: int | None
    name: str | None
    solution: str | None
    notation: str | None
    status: Outcome
    length: int | None
    legal_moves: int | None
    line: int | None
    problem: str | None


def mark_of(
    status: Outcome, source: Source | None, path: str | None, problem: str | None = None, line: int | None = None
) -> Mark:
    return Mark(
        student=None,
        source=source.path if source else None,
        index=source.index if source else None,
        name=source.name if source else None,
        solution=path,
        notation=None,
        status=status,
        length=None,
        legal_moves=None,
        line=line,
        problem=problem,
    )


def mark_replay(source: Source, path: str, played: Replay) -> Mark:
    verdict = played.verdict
    mark = mark_of("correct" if verdict else "wrong", source, path, verdict.problem, played.line)
    mark["notation"], mark["legal_moves"] = played.notation, verdict.length
    mark["length"] = verdict.length if verdict else None
    return mark


class Marking:
    """The marks of one folder, student by student in the order of the puzzles."""

    def __init__(self, sources: Sequence[Source], folder: str) -> None:
        self._sources, self._folder = sources, folder
        self._matcher = Matcher([Place(source.path, source.index, source.name) for source in sources])
        self._puzzle_folders = {part for path in {each.path for each in sources} for part in PurePath(path).parts[:-1]}
        self._marks: dict[str, dict[int | None, list[Mark]]] = {}
        """By student, then by the puzzle's position."""
        self.skipped: list[str] = []
        for found in find_files(folder):
            if isinstance(found, Skipped):
                self.skipped.append(found.path)
            elif isinstance(found, File):
                self._check(found.path)
            elif found.path != storable(folder):
                self._note(found.path, None, mark_of("unreadable", None, found.path, found.cause))

    def __iter__(self) -> Iterator[Mark]:
        for student in sorted({*self._marks, *self._students_with_folders()} or {""}, key=str.casefold):
            marks = self._marks.get(student, {})
            missing = self._expects_all(student)
            for position, source in enumerate(self._sources):
                absent = [mark_of("missing", source, None, source.puzzle.obstacle())] if missing else []
                yield from (_signed(mark, student) for mark in marks.get(position, absent))
            yield from (_signed(mark, student) for mark in marks.get(None, ()))

    def _check(self, path: str) -> None:
        positions = self._matcher.matches(self._inside(path))
        try:
            with open_text(path) as text:
                if not self._grade(path, text, positions):
                    self.skipped.append(text.path)
        except InputError as error:
            position = positions[0] if positions else None
            source = None if position is None else self._sources[position]
            self._note(path, position, mark_of("unreadable", source, error.path, error.cause, error.line))

    def _grade(self, path: str, text: Text, positions: list[int]) -> bool:
        """Mark the file, unless it is no solution at all. Of several namesakes, it goes to the one that it solves."""
        done = self._marks.get(self._student(path), {})
        tried: dict[int, Mark] = {}
        for position in sorted(positions, key=done.__contains__):
            source = self._sources[position]
            try:
                tried[position] = mark_replay(source, text.path, replay(source.puzzle, text))
            except InputError as error:
                tried[position] = mark_of("unreadable", source, text.path, error.cause, error.line)
            if tried[position]["status"] == "correct" and tried[position]["length"]:
                break
        best = max(
            tried, key=lambda at: (tried[at]["status"] == "correct", tried[at]["legal_moves"] or 0), default=None
        )
        mark = mark_of("unmatched", None, text.path, "its name matches no puzzle") if best is None else tried[best]
        if not mark["legal_moves"] and mark["notation"] in (None, "moves") and _is_something_else(text):
            return False
        self._note(path, best, mark)
        return True

    def _note(self, path: str, position: int | None, mark: Mark) -> None:
        self._marks.setdefault(self._student(path), {}).setdefault(position, []).append(mark)

    def _inside(self, path: str) -> PurePath:
        return PurePath(os.path.relpath(path, self._folder))

    def _student(self, path: str) -> str:
        """The first folder on the way to the file that does not just mirror one of the puzzles' own."""
        return next((part for part in self._inside(path).parts[:-1] if part not in self._puzzle_folders), "")

    def _students_with_folders(self) -> Iterator[str]:
        """Also those who handed in nothing."""
        with suppress(OSError):
            for entry in Path(self._folder).iterdir():
                if entry.is_dir() and not entry.is_symlink() and judge_name(entry.name) != "hidden":
                    yield from filter(None, [self._student(str(entry / "file"))])

    def _expects_all(self, student: str) -> bool:
        """A stray file beside the students' folders is not a student."""
        return bool(student) or set(self._marks) <= {""}


def _signed(mark: Mark, student: str) -> Mark:
    mark["student"] = storable(student) or None
    return mark


def _is_something_else(text: Text) -> bool:
    return is_puzzle(text) or judge_content(text) in _NOT_SOLUTIONS
