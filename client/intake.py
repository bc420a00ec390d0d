"""Reading the puzzles of a request, and telling the user what was refused, skipped or assumed."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from puzzlemill.client import options
from puzzlemill.core.errors import InputError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle, Rules
from puzzlemill.core.system import events
from puzzlemill.core.units import plural, puzzle_label
from puzzlemill.models.queries.record import Record
from puzzlemill.reading import RefusedPuzzle, Skipped, Source, read_data, read_paths
from puzzlemill.scheduler.submitting.request import Plan, Request, checked

__all__ = ["Intake", "Plan", "Puzzles", "Recognised", "note_skipped", "recognise", "with_puzzles"]

Puzzles = str | os.PathLike[str] | Puzzle | Iterable[str | os.PathLike[str] | Puzzle]

_IN_PYTHON = "python"
"""The source and the format of a puzzle that was given as an object."""
_MOST_WARNINGS = 20
_NAMED_FILES = 3


class Intake:
    """Iterate once for the sources; then `close` logs the closing notes."""

    def __init__(self, request: Request, more: Sequence[Source] = (), *, warn: bool = True) -> None:
        if not (request.paths or request.boards or request.puzzles or more):
            raise UsageError("name a file, a folder, or - for standard input")
        typed = [read_data(board, "--board", request.reading) for board in request.boards]
        stored = (puzzle.as_source() for puzzle in request.puzzles)
        self._items = chain(read_paths(request.paths, request.reading), *typed, stored, more)
        self._skipped: list[str] = []
        self._warn, self._warnings = warn, 0
        self.families: Counter[str] = Counter()
        self.refused: list[InputError] = []

    def __iter__(self) -> Iterator[Source]:
        for item in self._items:
            if isinstance(item, InputError):
                self.refused.append(item)
                events.error(str(item))
            elif isinstance(item, Skipped):
                self._skipped.append(item.path)
            else:
                self.families[item.puzzle.family] += 1
                for warning in item.warnings if self._warn else ():
                    self._warnings += 1
                    if self._warnings <= _MOST_WARNINGS:
                        events.warning(f"{puzzle_label(item.path, item.index, item.name)}: {warning}")
                yield item

    def numbered(self, index: int) -> list[Source]:
        """The puzzle at this place in each file. What is wrong with the others does not count."""
        chosen, last = [], 0
        for item in (item for item in self._items if not isinstance(item, Skipped)):
            place = item.index if isinstance(item, Source | RefusedPuzzle) else index
            chosen += [item] * (place == index)
            last = max(last, place)
        if last and not chosen:
            problem = f"the last puzzle is number {last}" if last < index else "that puzzle can't be read"
            raise UsageError(f"--index is {index}, but {problem}")
        self._items = chain(chosen)
        return list(self)

    def close(self, plan: Plan | None = None) -> bool:
        """Whether there were puzzles, none was refused, and each has a solver in the plan."""
        if self._warnings > _MOST_WARNINGS:
            more = plural(self._warnings - _MOST_WARNINGS, "more warning")
            events.warning(f"{more}; `submit --dry-run` lists them all.")
        note_skipped(self._skipped, "puzzle")
        if not self.families and not self.refused:
            events.error("No puzzle was found.")
        for fitting in plan.solvers if plan else ():
            if unfit := [family for family in self.families if family not in fitting]:
                puzzles = plural(sum(self.families[family] for family in unfit), "puzzle")
                spec = next(iter(fitting.values())).spec
                events.warning(f"{spec} does not fit {' or '.join(unfit)}, so it skips {puzzles}.")
        covered = not plan or all(plan.solvers_for(family) for family in self.families)
        return bool(self.families) and not self.refused and covered

    def why_nothing(self) -> InputError | UsageError:
        """Why the sources gave no run."""
        if self.families:
            return UsageError(f"none of the solvers fits {' or '.join(self.families)}")
        return self.refused[0] if self.refused else UsageError("no puzzle was found")


def with_puzzles(request: Request, items: Sequence[object]) -> tuple[Request, list[Source]]:
    """The request with the paths that were given to `submit`, and a source for each `Puzzle`."""
    if wrong := [item for item in items if not isinstance(item, str | os.PathLike | Rules)]:
        raise UsageError(f"submit takes paths or puzzles, not {wrong[0]!r}")
    puzzles = [item for item in items if isinstance(item, Rules)]
    sources = [
        Source(puzzle=puzzle, path=_IN_PYTHON, index=index, name=None, format=_IN_PYTHON)
        for index, puzzle in enumerate(puzzles, 1)
    ]
    paths = (*(options.path(item) for item in items if not isinstance(item, Rules)), *request.paths)
    if sources and not (paths or request.boards) and request.reading != Request().reading:
        raise UsageError("these puzzles are already read; give the reading options to load or parse")
    return replace(request, paths=paths), sources


def note_skipped(paths: Sequence[str], wanted: str) -> None:
    if paths:
        named = ", ".join(paths[:_NAMED_FILES]) + (", …" if len(paths) > _NAMED_FILES else "")
        events.notice(f"Skipped {plural(len(paths), 'file')} with no {wanted}: {named}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Recognised(Record):
    """One puzzle, as it was read."""

    source: str
    index: int
    name: str | None
    family: str
    format: str
    size: str
    goal: str
    runs: int
    warnings: list[str]


def recognise(sources: Iterable[Source], plan: Plan) -> Iterator[Recognised]:
    """What a submission would read and run, without storing anything."""
    for source in checked(sources, plan):
        puzzle = source.puzzle
        yield Recognised(
            source=source.path,
            index=source.index,
            name=source.name,
            family=puzzle.family,
            format=source.format,
            size="{}x{}".format(*puzzle.size),
            goal=puzzle.goal_name,
            runs=plan.runs_for(puzzle.family),
            warnings=list(source.warnings),
        )
