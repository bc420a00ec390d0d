"""Reading the puzzles of a command line, and telling the user what was refused, skipped or assumed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import click
from puzzlemill.cli.terminal import note
from puzzlemill.scheduler.request import Plan

from puzzlemill.core.errors import InputError, UsageError
from puzzlemill.core.units import plural, puzzle_label
from puzzlemill.reading import ReadOptions, Skipped, Source, read_data, read_paths

_MOST_WARNINGS = 20
_NAMED_FILES = 3


class Intake:
    """Iterate once for the sources; then `close` prints the closing notes."""

    def __init__(self, paths: Sequence[str], boards: Sequence[str], options: ReadOptions, *, warn: bool = True) -> None:
        if not paths and not boards:
            raise click.UsageError("name a file, a folder, or - for standard input")
        typed = [read_data(board, "--board", options) for board in boards]
        self._items = chain(read_paths(paths, options), *typed)
        self._skipped: list[str] = []
        self._warn, self._warnings = warn, 0
        self.families: Counter[str] = Counter()
        self.refused = 0

    def __iter__(self) -> Iterator[Source]:
        for item in self._items:
            if isinstance(item, InputError):
                self.refused += 1
                note(str(item), "red")
            elif isinstance(item, Skipped):
                self._skipped.append(item.path)
            else:
                self.families[item.puzzle.family] += 1
                for warning in item.warnings if self._warn else ():
                    self._warnings += 1
                    if self._warnings <= _MOST_WARNINGS:
                        note(f"{puzzle_label(item.path, item.index, item.name)}: {warning}", "yellow")
                yield item

    def numbered(self, index: int) -> list[Source]:
        """The puzzle at this place in each file. What is wrong with the others does not count."""
        places, chosen, last = Counter[str](), [], None
        for last in (item for item in self._items if not isinstance(item, Skipped)):
            places[last.path] += 1
            if places[last.path] == index:
                chosen.append(last)
        if not chosen and isinstance(last, Source):
            raise UsageError(f"--index is {index}, but the last puzzle is number {max(places.values())}")
        self._items = chain(chosen or filter(None, [last]))
        return list(self)

    def close(self, plan: Plan | None = None) -> bool:
        """Whether there were puzzles, none was refused, and each has a solver in the plan."""
        if self._warnings > _MOST_WARNINGS:
            note(
                f"{plural(self._warnings - _MOST_WARNINGS, 'more warning')}; `submit --dry-run` lists them all.",
                "yellow",
            )
        note_skipped(self._skipped, "puzzle")
        if not self.families and not self.refused:
            note("No puzzle was found.", "red")
        for fitting in plan.solvers if plan else ():
            if unfit := [family for family in self.families if family not in fitting]:
                puzzles = plural(sum(self.families[family] for family in unfit), "puzzle")
                spec = next(iter(fitting.values())).spec
                note(f"{spec} does not fit {' or '.join(unfit)}, so it skips {puzzles}.", "yellow")
        covered = not plan or all(plan.solvers_for(family) for family in self.families)
        return bool(self.families) and not self.refused and covered


def note_skipped(paths: Sequence[str], wanted: str) -> None:
    if paths:
        named = ", ".join(paths[:_NAMED_FILES]) + (", …" if len(paths) > _NAMED_FILES else "")
        note(f"Skipped {plural(len(paths), 'file')} with no {wanted}: {named}", "dim")
