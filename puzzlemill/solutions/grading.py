"""Checking a folder of solutions, perhaps with a subfolder for each student, against a set of puzzles."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Literal, TypedDict

from puzzlemill.core import registry
from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.text import Text
from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.result import Result, Status
from puzzlemill.core.units import plural
from puzzlemill.reading import Skipped, Source
from puzzlemill.reading.detection import has_legal_puzzle, is_puzzle, judge_content, judge_name
from puzzlemill.reading.paths import File, find_files
from puzzlemill.solutions.file_names import Matcher, Place
from puzzlemill.solutions.solution_files import CLAIM, CheckedSolution, holds_moves, open_text, replay

Outcome = Literal["correct", "wrong", "undecided", "unreadable", "unmatched", "missing"]
_NOT_SOLUTIONS = ("not text", "text without a board")
_MOST_TRIED = 1000
"""A file whose name says nothing is replayed on so many puzzles."""
_JUDGED_LINES = 50
_UNMATCHED = "its name matches no puzzle, and it solves none"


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


def mark_replay(source: Source, path: str, played: CheckedSolution) -> Mark:
    verdict = played.verdict
    mark = mark_of("correct" if verdict else "wrong", source, path, verdict.problem, played.line)
    mark["notation"], mark["legal_moves"] = played.notation, verdict.length
    mark["length"] = verdict.length if verdict else None
    return mark


class Claims:
    """Checks the files which say that their puzzle has no solution. Each puzzle is searched at most once."""

    def __init__(self, solve: Callable[[Puzzle], Result]) -> None:
        self._solve = solve
        self._results: dict[str, Result] = {}

    def checked(self, puzzle: Puzzle, mark: Mark) -> Mark:
        """The mark, with the claim's outcome if it is of a claim."""
        if mark["notation"] != CLAIM:
            return mark
        status, but = self._outcome(puzzle)
        if but is None:
            return mark | {"status": status, "line": None, "problem": None}
        return mark | {"status": status, "problem": f"{mark['problem']}, but {but}"}

    def _outcome(self, puzzle: Puzzle) -> tuple[Outcome, str | None]:
        if puzzle.obstacle():
            return "correct", None
        if registry.family(puzzle.family).explain:  # The family has a test that needs no search.
            return "wrong", "the puzzle has one"
        if (key := puzzle.family + puzzle.encode()) not in self._results:
            self._results[key] = self._solve(puzzle)
        result = self._results[key]
        if result.moves is not None:
            return "wrong", f"the puzzle has one of {plural(len(result.moves), 'move')}"
        if result.status == Status.UNSOLVABLE:
            return "correct", None
        return "undecided", "a short search neither found one nor ruled it out; `solve` can search for longer"


class Pairing:
    """Finds the puzzle that a solution file is for."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.matcher = Matcher([Place(source.path, source.index, source.name) for source in sources])
        built_in = (source.puzzle for source in sources if not registry.family(source.puzzle.family).plugin)
        self._samples = list({puzzle.family: puzzle for puzzle in sorted(built_in, key=lambda it: it.size)}.values())
        """The largest puzzle of each built-in family."""

    def mark(self, path: PurePath, text: Text, done: Container[int | None] = ()) -> tuple[int | None, Mark]:
        """The position of the file's puzzle, and its mark. Puzzles that are not yet `done` are tried first.

        A file that names a puzzle is marked on that puzzle. Any other is marked on a puzzle that it solves, or else
        on one whose number is in its name.
        """
        named = self.matcher.matches(path)
        likely = sorted(named or self.matcher.numbered_like(path), key=done.__contains__)
        others = [] if named or self.is_something_else(text) else range(min(len(self.sources), _MOST_TRIED))
        tried: dict[int, Mark] = {}
        for position in dict.fromkeys([*likely, *sorted(others, key=done.__contains__)]):
            mark = tried[position] = _try(self.sources[position], text)
            if mark["status"] == "correct" and mark["length"]:
                return position, mark
        best = max(
            likely, key=lambda at: (tried[at]["status"] == "correct", tried[at]["legal_moves"] or 0), default=None
        )
        return best, mark_of("unmatched", None, text.path, _UNMATCHED) if best is None else tried[best]

    def is_something_else(self, text: Text) -> bool:
        """Whether the text is a puzzle or prose. Moves such as `7 4 1` or `B up 1` look much like those."""
        if not (is_puzzle(text) or judge_content(text) in _NOT_SOLUTIONS):
            return False
        lines = text.head[:_JUDGED_LINES]
        return has_legal_puzzle(text) or not any(holds_moves(each, line) for each in self._samples for line in lines)


class Marking:
    """The marks of one folder, student by student in the order of the puzzles."""

    def __init__(self, sources: Sequence[Source], folder: str, claims: Claims) -> None:
        self._sources, self._folder, self._claims = sources, folder, claims
        self._pairing = Pairing(sources)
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
            missing, name = self._expects_all(student), storable(student) or None
            for position, source in enumerate(self._sources):
                absent = [mark_of("missing", source, None, source.puzzle.obstacle())] if missing else []
                yield from (mark | {"student": name} for mark in marks.get(position, absent))
            yield from (mark | {"student": name} for mark in marks.get(None, ()))

    def _check(self, path: str) -> None:
        """Mark the file, unless it is no solution at all."""
        try:
            with open_text(path) as text:
                position, mark = self._pairing.mark(self._inside(path), text, self._marks.get(self._student(path), {}))
                no_moves = not mark["legal_moves"] and mark["notation"] in (None, "moves")
                if no_moves and self._pairing.is_something_else(text):
                    self.skipped.append(text.path)
                    return
            if position is not None:
                mark = self._claims.checked(self._sources[position].puzzle, mark)
        except InputError as error:
            position = next(iter(self._pairing.matcher.matches(self._inside(path))), None)
            source = None if position is None else self._sources[position]
            mark = mark_of("unreadable", source, error.path, error.cause, error.line)
        self._note(path, position, mark)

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


def _try(source: Source, text: Text) -> Mark:
    try:
        return mark_replay(source, text.path, replay(source.puzzle, text))
    except InputError as error:
        return mark_of("unreadable", source, text.path, error.cause, error.line)
